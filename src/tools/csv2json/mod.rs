//! `csv2json`: converts CSV to JSON objects.

pub(super) mod input;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::flowfile::{Attributes, raw_name};
use crate::stage::{self, Common, Error, Item, Manual, Outcome, Output, Plan, Tool};
use crate::table::{
    Converted, Converter, DecimalMark, Empty, Evidence, Header, Layout, Options, Reader, Style,
    Type, parse_typed_name,
};
use input::{CsvArgs, fail_row, map_blocks};

const MANUAL: Manual = Manual {
    name: "csv2json",
    summary: "Convert CSV to a JSON array or NDJSON",
    description: "Each row becomes an object whose keys are the column names. Cells stay strings \
        unless --type or --infer converts them.

        The separator, a byte order mark, Excel's sep= line, any kind of line end, blank rows and \
        spaces after separators need no flags. What cannot be told for certain, such as a title \
        above the header or a legacy charset, fails the file with the flag that mends it.

        No cell is dropped. Repeated names become name_2, name_3 and empty ones column_N. Short \
        rows are filled with null. A row with extra cells, or with a cell that does not fit its \
        type, fails alone and is kept together with its header. A quote that never closes fails \
        the whole file.",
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
"#,
    reads: "filename.",
    writes: "filename (with .json for its extension), mime.type, record.count, and index_type: the \
        file's name without its extension, in lower case, cut at the first _part.",
    ..Manual::FILTER
};

const HEADERLESS: &str = "the first row was taken as the header but looks like data; if it is, \
    give --header A,B or --no-header, and if not, --skip-rows 0";

#[derive(clap::Args)]
struct Args {
    /// CSV files or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Write one object per line instead of an array
    #[arg(long)]
    ndjson: bool,

    #[command(flatten)]
    csv: CsvArgs,

    /// Column names for a file that has no header row
    ///
    /// To replace the file's own header, add --skip-rows 1.
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    header: Option<Vec<String>>,

    /// Name the columns column_1, column_2...
    #[arg(long)]
    no_header: bool,

    /// What an empty cell becomes
    #[arg(long, value_name = "AS", default_value = "null")]
    empty: Empty,

    /// Convert to int, float, bool, json or date:PATTERN
    ///
    /// PATTERN is a Java date pattern such as dd/MM/yyyy, and the result is ISO 8601. The type
    /// string keeps a column out of --infer. A cell that does not fit fails its row. Give the
    /// flag once for each column.
    #[arg(long = "type", value_name = "COLUMN=TYPE", value_parser = parse_typed_name)]
    types: Vec<(String, Type)>,

    /// Convert columns that are all numbers or booleans
    ///
    /// A column is converted only if all its cells can be written back as they were, so 007, +49
    /// and digit strings longer than 15 stay text. This reads each input to its end before
    /// writing anything; for live input use --type.
    #[arg(long)]
    infer: bool,

    /// Numbers are written like 1.234,5
    #[arg(long, conflicts_with = "decimal_point")]
    decimal_comma: bool,

    /// Numbers are written like 1,234.5
    #[arg(long, hide_short_help = true)]
    decimal_point: bool,
}

pub fn main() -> ExitCode {
    stage::run(&MANUAL, Csv2json::new)
}

struct Csv2json {
    options: Options,
    style: Style,
    infers: bool,
    stated_mark: Option<DecimalMark>,
}

/// The rows of one input so far.
#[derive(Default)]
struct Tally {
    records: u64,
    has_short_rows: bool,
}

impl Csv2json {
    fn new(args: Args, common: &Common) -> anyhow::Result<(Self, Plan)> {
        let header = match args.header {
            Some(names) => Header::Given(names),
            None if args.no_header => Header::Numbered,
            None => Header::FirstRow,
        };
        let comma = args.decimal_comma.then_some(DecimalMark::Comma);
        let tool = Self {
            options: args.csv.into_options(header, common)?,
            style: Style { is_ndjson: args.ndjson, empty: args.empty, types: args.types },
            infers: args.infer,
            stated_mark: comma.or(args.decimal_point.then_some(DecimalMark::Point)),
        };
        Ok((tool, Plan::reading(args.files)))
    }

    fn decimal_mark(&self, layout: &Layout) -> DecimalMark {
        self.stated_mark.unwrap_or(match layout.dialect.separator {
            b';' => DecimalMark::Either,
            _ => DecimalMark::LikelyPoint,
        })
    }

    /// A first pass over all rows, since the last may be the one that makes a column text.
    fn gather_evidence(&self, item: &Item) -> stage::Result<Evidence> {
        item.rewindable()?;
        let (reader, layout) = Reader::open(item.open(), &self.options)?;
        let mark = self.decimal_mark(&layout);
        let mut evidence = Evidence::default();
        let gather = |block: &_, found: &mut Evidence| found.gather(&layout, block, mark);
        map_blocks(reader, gather, |_, found| {
            evidence.merge(found);
            Ok(())
        })?;
        Ok(evidence)
    }

    fn deliver(
        &self,
        block: &Converted,
        tally: &mut Tally,
        item: &Item,
        out: &mut Output,
    ) -> stage::Result<()> {
        match block.json.as_slice() {
            [b',', objects @ ..] if tally.records == 0 => {
                out.write(b"[")?;
                out.write(objects)?;
            }
            objects => out.write(objects)?,
        }
        if let (false, Some(line)) = (tally.has_short_rows, block.first_short_line) {
            tally.has_short_rows = true;
            let remedy =
                if self.style.empty == Empty::Omit { "left out" } else { "filled with null" };
            out.warn(item, format_args!("line {line}: the row is short; the cells that it and any later rows lack are {remedy}"));
        }
        tally.records += block.records;
        Ok(())
    }

    fn set_attributes(&self, records: u64, item: &Item, out: &mut Output) -> stage::Result<()> {
        let filename = raw_name::get(item.attributes(), "filename").unwrap_or_default();
        let filename = Path::new(&filename);
        let stem = filename.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        out.set("index_type", stem.split_once("_part").map_or(&stem, |(kind, _)| kind))?;
        let mut renamed = Attributes::new();
        raw_name::set(&mut renamed, "filename", filename.with_extension("json").as_os_str());
        renamed.iter().try_for_each(|(name, value)| out.set(name, value))?;
        out.set(
            "mime.type",
            if self.style.is_ndjson { "application/x-ndjson" } else { "application/json" },
        )?;
        out.set("record.count", &records.to_string())
    }
}

impl Tool for Csv2json {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let evidence = if self.infers { self.gather_evidence(item)? } else { Evidence::default() };
        let (reader, layout) = Reader::open(item.open(), &self.options)?;
        let converter = Converter::new(&layout, &self.style, self.decimal_mark(&layout), &evidence)
            .map_err(Error::Failed)?;
        if self.options.skip_lines.is_none() && layout.header_looks_like_data() {
            out.warn(item, HEADERLESS);
        }
        let mut tally = Tally::default();
        let convert = |block: &_, converted: &mut Converted| converter.convert(block, converted);
        map_blocks(reader, convert, |block, converted| {
            self.deliver(converted, &mut tally, item, out)?;
            converter.each_bad_row(block, converted, |row| fail_row(&row, &layout, item, out))
        })?;
        if !self.style.is_ndjson {
            out.write(if tally.records == 0 { b"[]\n" } else { b"]\n" })?;
        }
        self.set_attributes(tally.records, item, out)?;
        Ok(Outcome::Rewritten)
    }
}
