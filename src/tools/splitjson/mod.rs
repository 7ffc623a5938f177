//! `splitjson`: makes a FlowFile, or a line, of each element of a JSON array.

mod held;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::flowfile::BLOCK;
use crate::json::{self, Kind, Miss, Path, PathError, Splitter};
use crate::stage::{self, Common, Error, Item, Manual, Outcome, Output, Plan, Tool};
use held::Held;

const MANUAL: Manual = Manual {
    name: "splitjson",
    summary: "Split JSON into the elements of an array, or the matches of a JsonPath",
    description:
        "A path of single names and indexes must lead to an array, whose elements are the \
        splits. With a wildcard, slice, union, scan or filter, each match is a split. Splits are \
        validated and put on one line, with numbers and key order as written.

        Plain output is NDJSON. Framed output has a FlowFile for each split, in which a string \
        comes without its quotes, as in NiFi.

        Of several values in a row each is split in turn, but without --path they must be arrays. \
        To make a FlowFile of each line of NDJSON, use splittext.

        Names, indexes, wildcards and filters on arrays work at any size of input. Other paths \
        read the value that they reach into memory, within --max-buffer.",
    examples: r#"
# Turn an array into NDJSON
$ echo '[{"id": 1}, {"id": 2, "price": 19.90}]' | splitjson
{"id":1}
{"id":2,"price":19.90}

# Pick from a nested array
$ splitjson -p '$.lines[?(@.qty > 2)]' order.json
{"sku":"B7","qty":5,"price":1.50}

# Make a FlowFile of each element
$ splitjson -F -p '$.lines' order.json | el-eval '${fragment.index} of ${fragment.count}'
0 of 2
1 of 2
"#,
    reads: "filename.",
    writes: "fragment.identifier, fragment.index (from 0), fragment.count, \
        segment.original.filename and a uuid that is the same on a replay.",
    environment: &[],
};

/// Part of every split's uuid, so its spelling must never change.
const DEFAULT_PATH: &str = "$.*";

const NDJSON_HINT: &str = "for NDJSON, splittext makes a FlowFile of each line, and es-put reads \
    it as it is";

#[derive(clap::Args)]
struct Args {
    /// Files or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The JsonPath of the array, or of the splits themselves [default: $.*]
    #[arg(short, long)]
    path: Option<Path>,

    /// What a split that is null becomes [default: empty in a frame, null in NDJSON]
    #[arg(long, value_name = "AS")]
    null: Option<Null>,
}

/// NiFi's Null Value Representation.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Null {
    #[value(alias = "empty string")]
    Empty,
    #[value(alias = "the string 'null'")]
    Null,
}

impl Null {
    /// Empties `json` if it is null and that is the choice.
    pub(super) fn apply(self, json: &[u8]) -> &[u8] {
        if self == Null::Empty && json == b"null" { b"" } else { json }
    }
}

pub fn main() -> ExitCode {
    stage::run(&MANUAL, SplitJson::new)
}

struct SplitJson {
    path: Path,
    path_was_given: bool,
    null: Option<Null>,
    limit: usize,
}

impl SplitJson {
    fn new(args: Args, common: &Common) -> anyhow::Result<(Self, Plan)> {
        let tool = SplitJson {
            path_was_given: args.path.is_some(),
            path: args.path.map_or_else(|| DEFAULT_PATH.parse(), Ok)?,
            null: args.null,
            limit: common.max_buffer,
        };
        Ok((tool, Plan::reading(args.files)))
    }

    /// Gives `emit` the splits of every top-level value, the first of which is a `first`.
    fn split_all(
        &self,
        splitter: &mut Splitter<'_, impl io::BufRead>,
        (first, mut line): (Kind, u64),
        mut emit: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> stage::Result<()> {
        let (mut kind, mut is_first) = (first, true);
        loop {
            let miss = splitter.split(&mut emit)?;
            let has_nothing = kind == Kind::Null || !(self.path_was_given || kind.is_container());
            if let Some(miss) = miss.or(has_nothing.then_some(Miss::NotAnArray(kind))) {
                let is_one_of_many = !is_first || splitter.peek()?.is_some();
                return Err(self.explain(miss, is_one_of_many.then_some(line)));
            }
            let Some(next) = splitter.peek()? else { return Ok(()) };
            (kind, line, is_first) = (next.0, next.1, false);
            if !self.path_was_given && (first, kind) != (Kind::Array, Kind::Array) {
                return Err(Error::Suspect(format!(
                    "line {line}: another value starts here, and several must all be arrays unless \
                     --path says what to split in each; {NDJSON_HINT}"
                )));
            }
        }
    }

    /// `line` is where the value starts, if it is one of several.
    fn explain(&self, miss: Miss, line: Option<u64>) -> Error {
        let path = self.path.as_str();
        let place = line.map(|line| format!("line {line}: ")).unwrap_or_default();
        let cause = match miss {
            Miss::NotFound => format!("the path {path} finds nothing; check --path"),
            Miss::NotAnArray(kind) if !self.path.is_definite() => {
                format!("the value is {}, which has nothing to split", kind.described())
            }
            Miss::NotAnArray(kind) => {
                format!("the path {path} leads to {}, not an array; check --path", kind.described())
            }
            Miss::Refused(PathError::Limit(cause)) => return Error::Failed(place + &cause),
            Miss::Refused(error) => format!("the path {path} does not fit: {error}"),
        };
        let hint = line.map(|_| format!("; {NDJSON_HINT}")).unwrap_or_default();
        Error::Suspect(format!("{place}{cause}{hint}"))
    }

    /// Lets `split` write NDJSON.
    fn write_lines(
        &self,
        out: &mut Output,
        split: impl FnOnce(&mut dyn FnMut(&[u8]) -> io::Result<()>) -> stage::Result<()>,
    ) -> stage::Result<()> {
        let (null, mut line, mut count) = (self.null.unwrap_or(Null::Null), Vec::new(), 0_u64);
        split(&mut |json| {
            count += 1;
            // A later failure takes back what has not left yet, which must be whole lines.
            if json.len() >= BLOCK {
                out.write(json)?;
                return out.write(b"\n").and_then(|()| out.flush());
            }
            null.apply(json).clone_into(&mut line);
            line.push(b'\n');
            out.write(&line)
        })?;
        (0..count).try_for_each(|_| out.end_child(&[]))
    }

    fn write_frames(&self, held: Held, item: &Item, out: &mut Output) -> stage::Result<()> {
        out.set("fragment.count", itoa::Buffer::new().format(held.count()))?;
        if let Some(filename) = item.attributes().get("filename") {
            out.set("segment.original.filename", filename)?;
        }
        out.begin_children(item, self.path.as_str(), &["fragment.index"])?;
        let (null, mut digits) = (self.null.unwrap_or(Null::Empty), itoa::Buffer::new());
        held.release(|index, json| {
            let own = [("fragment.index", digits.format(index))];
            match json {
                [b'"', ..] => {
                    out.child(&own, json::bare(&String::from_utf8_lossy(json)).as_bytes())
                }
                _ => out.child(&own, null.apply(json)),
            }
        })
    }
}

impl Tool for SplitJson {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let mut splitter = Splitter::new(item.open(), &self.path, self.limit)?;
        let first = splitter.peek()?.ok_or_else(|| Error::failed("it is empty, not JSON"))?;
        // Frames must wait for their count, and a first object may turn out to be NDJSON.
        if !out.is_framed() && (self.path_was_given || first.0 == Kind::Array) {
            self.write_lines(out, |line| self.split_all(&mut splitter, first, line))?;
            return Ok(Outcome::Split);
        }
        let mut held = Held::default();
        self.split_all(&mut splitter, first, |json| held.add(json))?;
        drop(splitter);
        if out.is_framed() {
            self.write_frames(held, item, out)?;
        } else {
            self.write_lines(out, |line| Ok(held.release(|_, json| line(json))?))?;
        }
        Ok(Outcome::Split)
    }
}
