//! SplitRecord, PartitionRecord and SplitAvro.

use crate::import::declaration::{flag, ignored, unsupported};
use crate::import::{Chain, Declaration, Holds, Processor, Property, Settings, Step, Syntax, Word};
use crate::record::Assignment;
use crate::tools::shared::records::nifi::{self, READER_AND_WRITER, convert, reader_and_writer};

const SIZE: &str = "Records Per Split";

const SPLIT_AVRO: &[Property] = &[
    flag("Output Size", "--records").default("1"),
    unsupported("Output Strategy").default("Datafile"),
    unsupported("Split Strategy").default("Record"),
    ignored("Transfer Metadata").default("true"),
];

const fn processor(declaration: Declaration, translate: fn(&Settings, Step) -> Chain) -> Processor {
    let writes = &["mime.type", "record.count", "fragment.", "segment.original.filename"];
    nifi::processor(declaration, translate).writing(writes)
}

pub const PROCESSORS: &[Processor] = &[
    processor(
        Declaration::new(
            &["SplitRecord"],
            &[READER_AND_WRITER, &[flag(SIZE, "--records").setting()]],
        ),
        split,
    ),
    processor(
        Declaration::new(&["PartitionRecord"], &[READER_AND_WRITER])
            .with_dynamic("`--by NAME=PATH`", Holds::Code),
        partition,
    ),
    processor(Declaration::new(&["SplitAvro"], &[SPLIT_AVRO]), split_avro),
];

fn split(settings: &Settings, mut step: Step) -> Chain {
    let (reader, mut writer) = reader_and_writer(settings);
    // NiFi writes a single record without an array around it.
    if settings.present_value(SIZE).is_some_and(|size| size.trim() == "1") {
        writer.unwrap_single();
    }
    let has_times = reader.has_times;
    reader.start(&mut step);
    Chain::from(writer.finish(step, has_times)).giving("splits")
}

fn partition(settings: &Settings, mut step: Step) -> Chain {
    // What a function gives is held in a field of its own until the records are parted.
    let mut working = Step::new("updaterecord");
    for (at, (name, source)) in settings.dynamic().iter().enumerate() {
        let mut path = settings.expand(name, source, Syntax::Setting);
        if source.split('/').next().is_some_and(|start| start.contains('(')) {
            let field = format!("/partition_key_{at}");
            let assignment = Word::from(format!("{field}=")).then(path);
            settings.check(name, &assignment, |text| Assignment::parse(text, true));
            working.operand(assignment);
            step.flag("--drop", field.clone());
            path = field.into();
        }
        step.flag("--by", settings.attribute(name, path));
    }
    if settings.dynamic().is_empty() {
        settings.refuse("Its paths", "there are none");
    }
    if working.arguments.is_empty() {
        return Chain::from(convert(settings, step)).giving("success");
    }
    let (reader, writer) = reader_and_writer(settings);
    if reader.has_times {
        settings.refuse("Its paths", "a function is not translated where records hold dates");
    }
    reader.start(&mut working);
    working.switch("--record-path").switch("--nifi-arithmetic");
    working.flag("--output-format", "ndjson").switch("--keep-name");
    step.flag("--format", "json").switch("--all-or-nothing");
    Chain::from([vec![working], writer.finish(step, false)].concat()).giving("success")
}

fn split_avro(_: &Settings, mut step: Step) -> Chain {
    step.flag("--format", "avro").switch("--all-or-nothing").switch("--keep-name");
    Chain::from(step).giving("split")
}
