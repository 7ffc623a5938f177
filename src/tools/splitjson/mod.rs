//! `splitjson`: makes a FlowFile, or a line, of each element of a JSON array.

mod between;
mod held;
mod nifi;

use std::cell::Cell;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use super::shared::content;
use super::shared::null::Null;
use super::shared::seams;
use crate::cli::{Common, Manual, Relationship};
use crate::flowfile::{BLOCK, IN_MEMORY};
use crate::import;
use crate::json::{self, Kind, Miss, Path, PathError, Splitter};
use crate::stage::{self, Error, Item, Outcome, Output, Plan, Text, Tool};
use between::{Between, Tally};
use held::Held;

const MANUAL: Manual = Manual {
    name: "splitjson",
    summary: "Split JSON into the elements of an array, or the matches of a JsonPath",
    description:
        "A path of single names and indexes must lead to an array, whose elements are the \
        splits. With a wildcard, slice, union, scan or filter, each match is a split. Splits are \
        validated and put on one line, with numbers and key order as written.

        Plain output is NDJSON. Framed output has a FlowFile for each split, in which a string \
        comes without its quotes, as in NiFi. mergecontent --defragment puts them back into their \
        document, or into one array if the path has a filter, slice, union or scan.

        Of several values in a row each is split in turn, but without --path they must be arrays. \
        To make a FlowFile of each line of NDJSON, use splittext -F.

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
    relationships: &[
        Relationship::new("split", "Each split"),
        Relationship::ORIGINAL,
        Relationship::FAILURE,
    ],
    ..Manual::FILTER
};

/// Part of every split's uuid, so its spelling must never change.
const DEFAULT_PATH: &str = "$.*";

const NDJSON_HINT: &str = "for NDJSON, splittext -F makes a FlowFile of each line, and es-put reads \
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

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, SplitJson::new)
}

/// Takes one split, as JSON on one line.
type Emit<'a> = &'a mut dyn FnMut(&[u8]) -> io::Result<()>;

struct SplitJson {
    path: Path,
    path_was_given: bool,
    null: Option<Null>,
    limit: usize,
    has_split: Cell<bool>,
}

impl SplitJson {
    fn new(args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        if let (None, Some(first)) = (&args.path, args.files.first()) {
            let word = first.to_string_lossy();
            let is_like_a_path =
                word.starts_with('$') || word.starts_with('.') && word.ends_with(']');
            anyhow::ensure!(
                !is_like_a_path || first.exists(),
                "{word} is not a file; a JsonPath goes after -p, as in -p '$.rows'"
            );
        }
        let tool = SplitJson {
            path_was_given: args.path.is_some(),
            path: args.path.map_or_else(|| DEFAULT_PATH.parse(), Ok)?,
            null: args.null,
            limit: common.max_buffer,
            has_split: Cell::new(false),
        };
        Ok((tool, Plan::reading(args.files)))
    }

    fn splitter<'a>(&'a self, text: Text<'a>) -> stage::Result<Splitter<'a, Text<'a>>> {
        Ok(Splitter::new(text.decoded()?, &self.path, self.limit))
    }

    /// Gives `emit` the splits of every top-level value.
    fn split_all(&self, mut splitter: Splitter<'_, Text<'_>>, emit: Emit<'_>) -> stage::Result<()> {
        let (first, mut line) =
            splitter.peek()?.ok_or_else(|| Error::failed("it is empty, not JSON"))?;
        let (mut kind, mut is_first) = (first, true);
        loop {
            let miss = splitter.split(&mut *emit)?;
            let has_nothing = kind == Kind::Null || !(self.path_was_given || kind.is_container());
            if let Some(miss) = miss.or(has_nothing.then_some(Miss::NotAnArray(kind))) {
                let is_one_of_many = !is_first || splitter.peek()?.is_some();
                return Err(self.explain(miss, is_one_of_many.then_some(line)));
            }
            let Some(next) = splitter.peek()? else { return Ok(()) };
            (kind, line, is_first) = (next.0, next.1, false);
            if !self.path_was_given && (first, kind) != (Kind::Array, Kind::Array) {
                return Err(Error::Failed(format!(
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
        Error::Failed(format!("{place}{cause}{hint}"))
    }

    /// Lets `split` write NDJSON.
    fn write_lines(
        &self,
        item: &Item,
        out: &mut Output,
        split: impl FnOnce(Emit<'_>) -> stage::Result<()>,
    ) -> stage::Result<Outcome> {
        let (null, mut line) = (self.null.unwrap_or(Null::Null), Vec::new());
        let mut children = out.split(item, self.path.as_str(), &[])?;
        split(&mut |json| {
            // A later failure takes back what has not left yet, which must be whole lines.
            let is_large = json.len() >= BLOCK;
            line.clear();
            if is_large {
                children.write(json)?
            } else {
                line.extend_from_slice(null.apply(json))
            }
            line.push(b'\n');
            children.add(&[], &line).map_err(|error| io::Error::other(error.into_cause()))?;
            if is_large { children.flush() } else { Ok(()) }
        })?;
        Ok(Outcome::Replaced)
    }

    /// Lets `split` write the frames that were tallied.
    fn write_frames(
        &self,
        tally: Tally,
        item: &Item,
        out: &mut Output,
        split: impl FnOnce(Emit<'_>) -> stage::Result<()>,
    ) -> stage::Result<Outcome> {
        let (null, mut digits) = (self.null.unwrap_or(Null::Empty), itoa::Buffer::new());
        let (count, mut between) = (tally.count, Between::find(item, &self.path, tally)?);
        // A mistyped path looks like a filter that nothing passes.
        if count == 0 && !between.is_empty && item.origin().is_some() && !self.has_split.get() {
            out.report().warn(
                item.name(),
                format_args!("the path {} has selected nothing so far", self.path.as_str()),
            );
        }
        self.has_split.set(self.has_split.get() || count > 0);
        out.set("fragment.count", digits.format(count))?;
        between.split.announce(out);
        let mut children = out.split(item, self.path.as_str(), &["fragment.index", seams::GAPS])?;
        let (mut index, mut refusal) = (0, None);
        let ended = split(&mut |json| {
            let is_string = json[0] == b'"';
            let quoted = if is_string { String::from_utf8_lossy(json) } else { "".into() };
            let bare = json::bare(&quoted);
            let content = if is_string { bare.as_bytes() } else { null.apply(json) };
            let gaps = if index < count { between.next(content.len(), is_string)? } else { None };
            let own = [
                ("fragment.index", digits.format(index)),
                (seams::GAPS, gaps.as_deref().unwrap_or_default()),
            ];
            index += 1;
            let written = children.add(&own[..1 + usize::from(gaps.is_some())], content);
            written.map_err(|error| {
                refusal = Some(error);
                io::ErrorKind::Other.into()
            })
        });
        refusal.map_or(ended, Err)?;
        if index != count {
            return Err(Error::failed("the file changed while it was being read"));
        }
        Ok(if between.is_empty { Outcome::Empty } else { Outcome::Replaced })
    }

    /// Counts the splits and then writes them, which is cheaper than a copy of them on disk.
    fn write_frames_in_two_passes(&self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let mut tally = Tally::default();
        self.split_all(self.splitter(content::text_to_rewrite(item, None, out)?)?, &mut |json| {
            tally.add(json);
            Ok(())
        })?;
        let again = self.splitter(content::text(item, None)?)?;
        self.write_frames(tally, item, out, |frame| self.split_all(again, frame))
    }

    fn write_in_one_pass(&self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let mut splitter = self.splitter(content::text_to_rewrite(item, None, out)?)?;
        // Frames must wait for their count, and a first object may turn out to be NDJSON.
        let starts_with_array = matches!(splitter.peek()?, Some((Kind::Array, _)));
        if !out.is_framed() && (self.path_was_given || starts_with_array) {
            return self.write_lines(item, out, |line| self.split_all(splitter, line));
        }
        let mut held = Held::default();
        self.split_all(splitter, &mut |json| held.add(json))?;
        if out.is_framed() {
            self.write_frames(held.tally(), item, out, |frame| Ok(held.release(frame)?))
        } else {
            self.write_lines(item, out, |line| Ok(held.release(line)?))
        }
    }
}

impl Tool for SplitJson {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        if out.is_framed() && item.rewindable()?.len() > IN_MEMORY as u64 {
            self.write_frames_in_two_passes(item, out)
        } else {
            self.write_in_one_pass(item, out)
        }
    }
}
