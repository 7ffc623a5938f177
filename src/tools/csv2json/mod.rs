//! `csv2json`: converts CSV to JSON objects.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::shared::records::{
    self, Converter, Destination, FileArgs, ReadArgs, Reading, StyleArgs, WriteArgs,
};
use crate::cli::{Common, Manual};
use crate::format::{csv, json};
use crate::import;
use crate::stage::receipt::Receipt;
use crate::stage::{self, Item, Outcome, Output, Plan, Tool};

const MANUAL: Manual = Manual {
    name: "csv2json",
    summary: "Convert CSV to a JSON array or NDJSON",
    description: "Each row becomes an object whose keys are the column names. Cells stay strings \
        unless --type, --schema or --infer converts them.

        The separator, a title above the header, gzip or zstd, a byte order mark, any kind of line \
        end and blank rows need no flags. Where the reading is in doubt, a message quotes the line \
        and names the flag that settles it. That is a warning on plain standard output, and fails \
        the file anywhere else.

        No cell is dropped unasked. Repeated names become name_2, name_3 and empty ones column_N. \
        Short rows are filled with null. A row with extra cells, or with a cell that does not fit \
        its type, fails alone and is kept together with its header. A quote that never closes \
        fails the whole file.",
    examples: r#"
# One array per file; the separator is detected
$ printf 'id;name\n1;Ada\n2;Omar\n' | csv2json
[{"id":"1","name":"Ada"},{"id":"2","name":"Omar"}]

# One object per line, with numbers where nothing is lost
$ printf 'zip,qty\n01234,2\n90210,15\n' | csv2json --ndjson --infer
{"zip":"01234","qty":2}
{"zip":"90210","qty":15}

# A title, decimal commas and day-first dates
$ printf 'Orders\nday;total\n31.01.2024;1.234,50\n' |
  csv2json --skip-rows 1 --decimal-comma --type total=float --type day=date:dd.MM.yyyy
[{"day":"2024-01-31","total":1234.50}]

# Some rows and columns, under other names
$ printf 'id,qty,note\n1,0,x\n2,5,y\n' |
  csv2json --where '${qty:gt(0)}' --keep id,qty --rename qty=stock.count --nest
[{"id":"2","stock":{"count":"5"}}]
"#,
    reads: "filename.",
    writes: "filename (with .json for its extension), mime.type, record.count, and index_type: the \
        file's name without its extension, in lower case, cut at a _part that no letter follows.",
    relationships: records::RELATIONSHIPS,
    ..Manual::FILTER
};

#[derive(clap::Args)]
struct Args {
    /// CSV files or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Write one object per line instead of an array
    #[arg(long)]
    ndjson: bool,

    #[command(flatten)]
    file: FileArgs,

    #[command(flatten)]
    read: ReadArgs,

    /// Leave filename as it is
    #[arg(long, hide_short_help = true)]
    keep_name: bool,

    /// End the result without a line end, as NiFi does
    #[arg(long, hide_short_help = true)]
    no_final_newline: bool,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, &[]);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, Csv2json::new)
}

struct Csv2json {
    converter: Converter,
    keeps_name: bool,
}

impl Csv2json {
    fn new(args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        let reading = Reading::new(args.read, Vec::new(), common)?.expecting(&csv::FORMAT);
        let output_format = Some(if args.ndjson { &json::LINES } else { &json::FORMAT });
        let style = StyleArgs { no_final_newline: args.no_final_newline, ..StyleArgs::default() };
        let write = WriteArgs { output_format, style, keep_name: true };
        let joins = args.file.output.is_some();
        let mut destination = Destination::new(write, args.file, output_format)?;
        destination.joins = joins;
        let (converter, plan) = Converter::new(reading, destination, args.files);
        Ok((Self { converter, keeps_name: args.keep_name }, plan))
    }
}

impl Tool for Csv2json {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        self.converter.convert(item, out, |out| {
            let filename = out.result_name(item);
            if !self.keeps_name {
                out.rename_result(&filename.with_extension("json"));
            }
            out.set("index_type", &index_type(&filename))
        })
    }

    fn see_receipt(&mut self, receipt: &Receipt, out: &mut Output) -> anyhow::Result<()> {
        self.converter.see_receipt(receipt, out)
    }

    fn finish(&mut self, out: &mut Output) -> anyhow::Result<()> {
        self.converter.finish(out)
    }
}

/// `People_part_1.csv` gives `people`, and `third_party.csv` gives `third_party`.
fn index_type(filename: &Path) -> String {
    let mut stem = filename.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_suffix =
        |(at, part): &(usize, &str)| !stem[at + part.len()..].starts_with(char::is_alphabetic);
    stem.truncate(stem.match_indices("_part").find(is_suffix).map_or(stem.len(), |(at, _)| at));
    stem
}
