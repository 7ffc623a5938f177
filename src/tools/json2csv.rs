//! `json2csv`: converts JSON objects to CSV.

use std::path::PathBuf;
use std::process::ExitCode;

use super::shared::records::{self, Converter, Destination, FileArgs, ReadArgs, Reading};
use super::shared::records::{RecipeArgs, SourceArgs, StyleArgs, ValueArgs, WriteArgs};
use crate::cli::{Common, Manual};
use crate::format::csv::dialect::{Token, parse_separator};
use crate::format::{csv, json};
use crate::import;
use crate::stage::{self, Plan};

const MANUAL: Manual = Manual {
    name: "json2csv",
    summary: "Convert a JSON array or NDJSON to CSV",
    description: "Each object becomes a row. Nested keys become columns such as address.city, \
        which csv2json --nest turns back. An array becomes JSON text, and null an empty cell.

        The columns are those of all the records, in the order in which they first appear, so the \
        input is read twice. --keep fixes the columns, and then each row is written as it arrives.",
    examples: r#"
# Every key of every record
$ echo '[{"id":1,"to":{"city":"Oslo"}},{"id":2,"tags":["a"]}]' | json2csv
id,to.city,tags
1,Oslo,
2,,"[""a""]"

# Two columns of the list inside a reply
$ splitjson -p '$.lines' order.json | json2csv --keep sku,qty -d ';' | head -n 1
sku;qty
"#,
    reads: "filename.",
    writes: "filename (with .csv for its extension), mime.type and record.count.",
    relationships: records::RELATIONSHIPS,
    ..Manual::FILTER
};

#[derive(clap::Args)]
struct Args {
    /// JSON files or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The separator: a character, or tab
    #[arg(short, long, alias = "output-delimiter", value_name = "CHAR", default_value = ",", value_parser = parse_delimiter)]
    delimiter: Token,

    /// Put quotes around every cell
    #[arg(long)]
    quote_all: bool,

    /// Write no header row
    #[arg(long)]
    no_header: bool,

    /// Add a byte order mark, and defuse formulas
    ///
    /// Text that starts with =, +, -, @, a tab or a carriage return gets a ' in front, unless it
    /// is a number.
    #[arg(long)]
    excel: bool,

    /// Write numbers as 1,5
    #[arg(long, hide_short_help = true)]
    output_decimal_comma: bool,

    #[command(flatten)]
    file: FileArgs,

    #[command(flatten)]
    recipe: RecipeArgs,

    #[command(flatten)]
    values: ValueArgs,

    #[command(flatten)]
    source: SourceArgs,

    /// Leave filename as it is
    #[arg(long, hide_short_help = true)]
    keep_name: bool,
}

fn parse_delimiter(text: &str) -> Result<Token, String> {
    let token = parse_separator(text)?;
    match token.bytes() {
        &[byte] if byte != b'"' => Ok(token),
        _ => Err("expected one ASCII character other than \", or tab".to_owned()),
    }
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, &[]);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, build)
}

fn build(args: Args, common: &mut Common) -> anyhow::Result<(Converter, Plan)> {
    let Args { recipe, values, source, .. } = args;
    let read = ReadArgs { recipe, values, source, ..ReadArgs::default() };
    let reading = Reading::new(read, Vec::new(), common)?.expecting(&json::FORMAT);
    let style = StyleArgs {
        output_delimiter: Some(args.delimiter),
        output_decimal_comma: args.output_decimal_comma,
        output_quote_all: args.quote_all,
        output_no_header: args.no_header,
        output_excel: args.excel,
        ..StyleArgs::default()
    };
    let write = WriteArgs { output_format: Some(&csv::FORMAT), style, keep_name: args.keep_name };
    let joins = args.file.output.is_some();
    let mut destination = Destination::new(write, args.file, Some(&csv::FORMAT))?;
    destination.joins = joins;
    Ok(Converter::new(reading, destination, args.files))
}
