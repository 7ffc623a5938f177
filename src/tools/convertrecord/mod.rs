//! `convertrecord`: converts records from any format to any other.

mod nifi;

use std::path::PathBuf;
use std::process::ExitCode;

use super::shared::records::{
    self, Converter, Destination, FileArgs, ReadArgs, Reading, WriteArgs,
};
use crate::cli::{Common, Manual};
use crate::stage::{self, Plan};
use crate::{format, import};

const MANUAL: Manual = Manual {
    name: "convertrecord",
    summary: "Convert, filter and check records of any format",
    description: "It reads CSV, JSON, NDJSON, XML, workbooks, Avro and Parquet, gzipped or not, and \
        tells which by the content. With --grok it reads lines of a log. The result is NDJSON, \
        unless --output-format or the extension of -o names another format.

        Values keep their types. The cells of CSV and the values of XML are strings, unless --type, \
        --schema or --infer converts them. The columns of a result are those of all its records.

        A bad record fails alone, and is left out of the result. Without -F, all the inputs make \
        one result.",
    examples: r#"
# CSV to NDJSON, with numbers
$ printf 'id,price\n1,4.5\n2,12\n' | convertrecord --infer
{"id":1,"price":4.5}
{"id":2,"price":12.0}

# To Parquet with exact money, and back
$ printf 'id,price\n1,4.5\n2,12\n' | convertrecord --type price=decimal:2 -o prices.parquet
$ convertrecord prices.parquet --where '${price:gt(10)}' --output-format csv
id,price
2,12.00

# A row for each element of a list
$ echo '{"id":7,"lines":[{"sku":"a"},{"sku":"b"}]}' |
  convertrecord --explode lines --output-format csv
id,lines.sku
7,a
7,b
"#,
    reads: "filename and mime.type, where the content does not tell its format.",
    writes: "filename (with the extension of the format), mime.type and record.count; sheetname \
        under --sheet '*'.",
    relationships: records::RELATIONSHIPS,
    ..Manual::FILTER
};

#[derive(clap::Args)]
struct Args {
    /// Files of records, or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    file: FileArgs,

    #[command(flatten)]
    write: WriteArgs,

    #[command(flatten)]
    read: ReadArgs,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, build)
}

fn build(args: Args, common: &mut Common) -> anyhow::Result<(Converter, Plan)> {
    args.write.check_queues(common)?;
    let reading = Reading::new(args.read, Vec::new(), common)?;
    let destination = Destination::new(args.write, args.file, Some(&format::json::LINES))?;
    Ok(Converter::new(reading, destination, args.files))
}
