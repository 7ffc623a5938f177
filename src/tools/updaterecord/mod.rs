//! `updaterecord`: sets, drops and renames fields in each record.

mod nifi;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;

use super::shared::records::{
    self, Converter, Destination, FileArgs, ReadArgs, Reading, WriteArgs,
};
use crate::cli::{Common, Manual};
use crate::format::{Format, csv, json};
use crate::import;
use crate::record::Assignment;
use crate::stage::{self, Plan};

const MANUAL: Manual = Manual {
    name: "updaterecord",
    summary: "Set, drop and rename fields, and filter records, in any format",
    description: "FIELD is a name, a.b or a[0], or a RecordPath such as /address/city, \
        /items[*]/sku, //email or /name[../city = 'Oslo']. A missing field is added. EXPR is text \
        with Expression Language in it, which can read field.value, field.name, field.type, \
        record.index, the record's other fields and the attributes. Assignments run from left to \
        right, and each sees those before it. Then come --where, --drop, --keep and --rename.

        Arithmetic is exact in decimal, and a value that is no number fails its record.

        The result has the format of the input, unless --output-format names another. Untouched fields keep their text, type and \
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

# A value as NiFi's RecordPath
$ echo '{"first":"Ada","last":"King"}' |
  updaterecord --record-path "/name=concat(/first, ' ', /last)" --keep name
{"name":"Ada King"}
"#,
    reads: "Those that the expressions name; filename and mime.type, where the content does not tell its format.",
    writes: "record.count; filename and mime.type if the format changes.",
    relationships: records::RELATIONSHIPS,
    ..Manual::FILTER
};

#[derive(clap::Args)]
#[command(override_usage = "updaterecord [OPTIONS] [FIELD=EXPR]... [FILE]...")]
struct Args {
    /// The fields to set, then files [default: standard input]
    ///
    /// A word with = in it is an assignment, unless it begins with ./ or ../ or is the path of an
    /// existing file such as day=1/a.csv.
    #[arg(value_name = "FIELD=EXPR")]
    words: Vec<OsString>,

    /// Each EXPR is a RecordPath, like concat(/a, /b)
    #[arg(long)]
    record_path: bool,

    /// Rewrite each FILE, unless a record in it fails
    #[arg(short, long, conflicts_with_all = ["output", "output_format"])]
    in_place: bool,

    #[command(flatten)]
    file: FileArgs,

    #[command(flatten)]
    write: WriteArgs,

    #[command(flatten)]
    read: ReadArgs,

    /// As --output-format ndjson, but filename stays
    #[arg(long, conflicts_with_all = ["array", "output_format"], hide_short_help = true)]
    ndjson: bool,

    /// As --output-format json, but filename stays
    #[arg(long, conflicts_with = "output_format", hide_short_help = true)]
    array: bool,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, build)
}

/// A stray file named `b=9` must not swallow that assignment.
fn is_file(word: &str) -> bool {
    let path = Path::new(word);
    let is_named = |known| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(known));
    let has_extension =
        Format::of_name(path).is_some() || ["txt", "gz", "zst", "ff"].into_iter().any(is_named);
    word.split_once('=').is_none_or(|(_, value)| {
        path.starts_with(".")
            || path.starts_with("..")
            || (has_extension || value.contains('/')) && path.is_file()
    })
}

fn build(args: Args, common: &mut Common) -> anyhow::Result<(Converter, Plan)> {
    let (mut assignments, mut files) = (Vec::new(), Vec::new());
    for word in args.words {
        match word.to_str().filter(|word| !is_file(word)) {
            Some(text) => assignments.push(Assignment::parse(text, args.record_path)?),
            None => files.push(PathBuf::from(word)),
        }
    }
    let shape = args.ndjson.then_some(&json::LINES).or(args.array.then_some(&json::FORMAT));
    let write = WriteArgs {
        output_format: shape.or(args.write.output_format),
        keep_name: shape.is_some() || args.write.keep_name,
        ..args.write
    };
    let has_file = args.file.output.is_some();
    let reading = Reading::new(args.read, assignments, common)?;
    let mut destination = Destination::new(write, args.file, None)?;
    (destination.is_in_place, destination.joins) =
        (args.in_place, destination.joins && (shape.is_none() || has_file));
    ensure!(
        !reading.recipe.is_empty()
            || reading.infers
            || !destination.rewrites
            || destination.format.or(reading.stated_format()).is_some(),
        "expected FIELD=EXPR, such as 'email=${{field.value:toLower()}}', or a flag such as --keep"
    );
    if reading.stated_format() == Some(&csv::FORMAT) && destination.format.is_none() {
        reading.recipe.assignments.iter().try_for_each(|each| each.column().map(drop))?;
    }
    Ok(Converter::new(reading, destination, files))
}
