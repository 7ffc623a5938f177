//! `updaterecord`: sets fields in each record of CSV or JSON.

mod assignment;
mod format;
mod objects;
mod rows;

use std::ffi::OsString;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;

use super::csv2json::input::CsvArgs;
use crate::stage::{self, Common, Item, Manual, Outcome, Output, Plan, Tool};
use crate::table::{Header, Options};
use assignment::{Assignment, Updates};
use format::Format;

const MANUAL: Manual = Manual {
    name: "updaterecord",
    summary: "Set fields in each record of CSV, a JSON array or NDJSON",
    description: "FIELD is a column or a top-level key, or a path such as /address/city, \
        /items[*]/sku, /tags[0] or /*. A missing field is added. EXPR is text with Expression \
        Language in it, which can read field.value, field.name, the record's other fields and \
        the attributes. Assignments run from left to right, and each sees those before it.

        The result has the format of the input, and untouched fields keep their text, type and \
        order. A changed JSON field keeps its type if the result is of that type, and is a string \
        otherwise. CSV is read as csv2json reads it.

        A bad record fails alone and is left out of the result.",
    examples: r#"
# Change a column and add another
$ printf 'id;email\n007;Ada@Example.COM\n' |
  updaterecord 'email=${field.value:toLower()}' 'key=u-${id}'
id;email;key
007;ada@example.com;u-007

# A field in every element; a number stays a number
$ echo '{"items":[{"qty":1},{"qty":4}]}' | updaterecord '/items[*]/qty=${field.value:plus(1)}'
{"items":[{"qty":2},{"qty":5}]}
"#,
    reads: "Those that the expressions name; filename and mime.type, to tell JSON.",
    writes: "record.count.",
    ..Manual::FILTER
};

#[derive(clap::Args)]
#[command(override_usage = "updaterecord [OPTIONS] FIELD=EXPR... [FILE]...")]
struct Args {
    /// The fields to set, then files or saved streams [default: standard input]
    ///
    /// A word with = in it is an assignment, unless it begins with ./ or ../ or follows an
    /// assignment and names a file.
    #[arg(value_name = "FIELD=EXPR", required = true)]
    words: Vec<OsString>,

    /// The format of the content [default: JSON if it starts or is named so, else CSV]
    #[arg(long, value_name = "FORMAT")]
    format: Option<Format>,

    #[command(flatten)]
    csv: CsvArgs,
}

pub fn main() -> ExitCode {
    stage::run(&MANUAL, UpdateRecord::new)
}

struct UpdateRecord {
    updates: Updates,
    format: Option<Format>,
    options: Options,
    /// The line end that plain output needs before more follows, if the last CSV had none.
    owed_line_end: Vec<u8>,
}

impl UpdateRecord {
    fn new(args: Args, common: &Common) -> anyhow::Result<(Self, Plan)> {
        let (mut assignments, mut files) = (Vec::new(), Vec::new());
        for word in args.words {
            let path = Path::new(&word);
            let is_file = path.starts_with(".")
                || path.starts_with("..")
                || !assignments.is_empty() && path.exists();
            match word.to_str().filter(|word| word.contains('=') && !is_file) {
                Some(text) => assignments.push(Assignment::parse(text)?),
                None => files.push(PathBuf::from(word)),
            }
        }
        ensure!(
            !assignments.is_empty(),
            "expected FIELD=EXPR, such as 'email=${{field.value:toLower()}}'"
        );
        let options = args.csv.into_options(Header::FirstRow, common)?;
        let format = args.format.or(options.separator.map(|_| Format::Csv));
        if format == Some(Format::Csv) {
            assignments.iter().try_for_each(|each| each.column().map(drop))?;
        }
        let plan = Plan::reading(files)
            .for_expressions(|name| assignments.iter().any(|each| each.expression.may_read(name)));
        let updates =
            Updates { assignments, limit: common.max_buffer, erasure: Default::default() };
        Ok((Self { updates, format, options, owed_line_end: Vec::new() }, plan))
    }
}

impl Tool for UpdateRecord {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let (mut body, mut start) = (item.open(), Vec::new());
        let format = match self.format {
            Some(format) => format,
            None => format::detect(item.attributes(), &mut body, &mut start)?,
        };
        let input = Cursor::new(start).chain(body);
        if !out.is_framed() {
            out.write(&self.owed_line_end)?;
        }
        let records;
        self.updates.erasure.take();
        (records, self.owed_line_end) = match format {
            Format::Csv => rows::update(input, &self.options, &self.updates, item, out)?,
            Format::Json => (objects::update(input, &self.updates, item, out)?, Vec::new()),
        };
        if let Some(warning) = self.updates.erasure.get() {
            out.warn(item, warning);
        }
        out.set("record.count", itoa::Buffer::new().format(records))?;
        Ok(Outcome::Rewritten)
    }
}
