//! The flags that stand for a record reader and a record writer.

mod reader;
mod schema;
mod writer;

use crate::import::declaration::custom;
use crate::import::{Chain, Declaration, Processor, Property, Settings, Step, Word};
use crate::tools::shared::nifi::unless_empty;
pub use reader::{INFER, Reader};
pub use schema::{SCHEMA, Schema};
pub use writer::{CSV_WRITING, PARQUET_LAYOUT, Writer, csv_charset, csv_style};

pub const READER_AND_WRITER: &[Property] = &[
    custom("Record Reader", "Its flags").was(&["record-reader", "jolt-record-record-reader"]),
    custom("Record Writer", "Its flags").was(&["record-writer", "jolt-record-record-writer"]),
];

pub const ZERO_RECORDS: Property =
    custom("Include Zero Record FlowFiles", "A `routeonattribute` for false")
        .was(&["include-zero-record-flowfiles"])
        .default("true");

const SERVICES: &[&Declaration] = &[
    &reader::CSV,
    &reader::JSON,
    &reader::AVRO,
    &reader::XML,
    &reader::EXCEL,
    &reader::GROK,
    &writer::CSV,
    &writer::JSON,
    &writer::AVRO,
    &writer::XML,
    &schema::REGISTRY,
];

/// One that reads and writes records.
pub const fn processor(
    declaration: Declaration,
    translate: fn(&Settings, Step) -> Chain,
) -> Processor {
    let writes = &["mime.type", "record.count"];
    Processor { writes, services: SERVICES, translate, ..Processor::new(declaration) }
}

/// Those of the processor.
pub fn reader_and_writer(settings: &Settings) -> (Reader, Writer) {
    let (mut reader, mut writer) = (Reader::of(settings), Writer::of(settings, "Record Writer"));
    let is_json = reader.flags.value_of("--format") == Some(&"json".into());
    let only_moves = ["ConvertRecord", "SplitRecord", "PartitionRecord", "MergeRecord"]
        .contains(&settings.component.type_name.as_str());
    if is_json && only_moves && writer.copies_json_of(reader.schema.as_ref()) {
        if reader.schema.is_some() || reader.has_times {
            settings.remark("JSON is checked and copied; NiFi does so too, but converts a record that holds a null");
        }
        reader.only_check();
        writer.schema = None;
    }
    // In NiFi a column has one type, so 3 beside 4.5 is 3.0. JSON that only moves has the same
    // values either way, and is spared the second reading.
    let shows_types = !only_moves || !["json", "ndjson"].contains(&writer.format);
    let infers = reader.flags.has(INFER);
    reader.flags.switch_if(infers && shows_types, "--infer");
    let is_untyped_json = is_json && reader.schema.is_none();
    writer
        .flags
        .switch_if(is_untyped_json && only_moves && writer.format == "csv", "--output-uniform");
    if writer.format == "csv"
        && reader.flags.value_of("--format").is_some_and(|it| !it.holds("xlsx"))
    {
        settings
            .remark("a nested value becomes columns or JSON, where NiFi writes Java's text for it");
    }
    (reader, writer)
}

/// `step` with the flags of the processor's reader and writer, and what more the writer needs.
pub fn convert(settings: &Settings, mut step: Step) -> Vec<Step> {
    let (reader, writer) = reader_and_writer(settings);
    let has_times = reader.has_times || step.words().any(|word| word.holds("toDate("));
    reader.start(&mut step);
    writer.finish(step, has_times)
}

/// As [`convert`], for a processor that has [`ZERO_RECORDS`].
pub fn convert_filled(settings: &Settings, step: Step) -> Vec<Step> {
    let mut steps = convert(settings, step);
    steps.extend(settings.is(ZERO_RECORDS.name, "false").then(unless_empty));
    steps
}

/// Undoes Java's escapes, which NiFi allows in the settings of CSV. One that Java lacks stays.
fn unescaped(word: Word) -> Word {
    let Some(mut rest) = word.as_text() else { return word };
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once('\\') {
        let code =
            after.strip_prefix('u').and_then(|it| u32::from_str_radix(it.get(..4)?, 16).ok());
        let (meant, length) = match (code.and_then(char::from_u32), after.chars().next()) {
            (Some(coded), _) => (coded, 5),
            (_, Some('t')) => ('\t', 1),
            (_, Some('n')) => ('\n', 1),
            (_, Some('r')) => ('\r', 1),
            (_, Some(sign)) if sign.is_ascii_punctuation() => (sign, 1),
            _ => ('\\', 0),
        };
        text += before;
        text.push(meant);
        rest = &after[length..];
    }
    (text + rest).into()
}

/// A step after which records are lines of JSON, for a command that takes no other.
pub fn to_lines(reader: Reader) -> Step {
    let mut step = Step::new("convertrecord");
    reader.start(&mut step);
    step.switch("--keep-name");
    step
}

/// A step that reads JSON, for a [`Writer`] to finish.
pub fn from_json() -> Step {
    let mut step = Step::new("convertrecord");
    step.flag("--format", "json").switch("--all-or-nothing");
    step
}
