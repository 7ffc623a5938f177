//! The flags for writing records.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::nifi_args::NifiStyleArgs;
use crate::cli::Common;
use crate::format::csv::Style;
use crate::format::csv::dialect::{Token, parse_separator};
use crate::format::{FORMATS, Format, WriteOptions};

/// Reads the name of a format for which `is_allowed` holds, or one of its extensions.
pub(super) fn format_parser(
    is_allowed: fn(&Format) -> bool,
) -> impl TypedValueParser<Value = &'static Format> {
    let value = |format: &&Format| PossibleValue::new(format.name).aliases(format.extensions);
    PossibleValuesParser::new(FORMATS.iter().filter(|it| is_allowed(it)).map(value))
        .map(|name| Format::named(&name).expect("it was listed"))
}

/// Reads the value of `--output-format`.
pub fn output_format() -> impl TypedValueParser<Value = &'static Format> {
    format_parser(Format::is_writable)
}

#[derive(clap::Args, Default)]
pub struct WriteArgs {
    /// csv, json, ndjson, xml, xlsx, avro or parquet
    #[arg(long, value_name = "FORMAT", value_parser = output_format(), hide_possible_values = true)]
    pub output_format: Option<&'static Format>,

    #[command(flatten)]
    pub style: StyleArgs,

    /// Leave filename as it is
    #[arg(long, hide_short_help = true)]
    pub keep_name: bool,
}

impl WriteArgs {
    /// Refuses `--to csv`, which is how other converters are told a format.
    pub fn check_queues(&self, common: &Common) -> anyhow::Result<()> {
        if let ([to], None) = (&common.queues.to[..], self.output_format)
            && let (None, [name]) = (&to.relationship, &to.queues[..])
            && Format::named(name).is_some_and(Format::is_writable)
        {
            anyhow::bail!(
                "--to names a queue; for the format give --output-format {name}, and for a queue \
                 of that name --to success={name}"
            );
        }
        Ok(())
    }
}

#[derive(clap::Args, Default)]
pub struct FileArgs {
    /// Write one file, in the format of its extension
    ///
    /// It holds the records of all the inputs. It is written atomically, and only if nothing has failed. With .gz or .zst after the
    /// extension it is compressed.
    #[arg(short, long, value_name = "FILE", conflicts_with_all = ["framed", "to"])]
    pub output: Option<PathBuf>,
}

#[derive(clap::Args, Default)]
pub struct StyleArgs {
    /// The separator of CSV that is written, or the word tab
    #[arg(long, value_name = "TEXT", value_parser = output_delimiter, allow_hyphen_values = true, hide_short_help = true)]
    pub output_delimiter: Option<Token>,

    /// Write numbers in CSV as 1,5
    #[arg(long, hide_short_help = true)]
    pub output_decimal_comma: bool,

    /// Put quotes around every cell of CSV
    #[arg(long, hide_short_help = true)]
    pub output_quote_all: bool,

    /// Write CSV with no header row
    #[arg(long, hide_short_help = true)]
    pub output_no_header: bool,

    /// Write CSV with a byte order mark, and keep its text from being a formula
    #[arg(long, hide_short_help = true)]
    pub output_excel: bool,

    /// The elements of XML that is written [default: /records/record], or the keys around JSON's array
    #[arg(long, value_name = "PATH", hide_short_help = true)]
    pub output_records_at: Option<String>,

    /// End JSON without a line end, as NiFi does
    #[arg(long, hide_short_help = true)]
    pub no_final_newline: bool,

    #[command(flatten)]
    pub nifi: NifiStyleArgs,
}

fn output_delimiter(text: &str) -> Result<Token, String> {
    let token = parse_separator(text)?;
    if token.bytes().contains(&b'"') { Err("a separator cannot hold \"".into()) } else { Ok(token) }
}

impl StyleArgs {
    pub fn into_options(self) -> WriteOptions {
        WriteOptions {
            csv: Style {
                delimiter: self.output_delimiter,
                quotes_all: self.output_quote_all,
                has_no_header: self.output_no_header,
                is_for_excel: self.output_excel,
                has_decimal_comma: self.output_decimal_comma,
                rules: self.nifi.csv_rules(),
            },
            xml: self.nifi.xml_style(),
            records_at: self.output_records_at,
            leaves_line_open: self.no_final_newline,
            unwraps: self.nifi.output_unwrap,
            restyling: self.nifi.restyling(),
        }
    }
}
