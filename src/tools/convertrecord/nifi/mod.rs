//! ConvertRecord, and the processors that check or reshape records.

mod older;

use serde_json::json;

use crate::expression::Expression;
use crate::import::declaration::{custom, ignored, unsupported};
use crate::import::{
    Chain, Declaration, Holds, Lead, Processor, Property, Settings, Step, Syntax, Word,
};
use crate::tools::shared::nifi::unless_empty;
use crate::tools::shared::records::nifi::{
    INFER, READER_AND_WRITER, Reader, SCHEMA, Schema, Writer, ZERO_RECORDS, convert_filled,
    from_json, processor, to_lines,
};

const CONVERT: &[&[Property]] = &[READER_AND_WRITER, &[ZERO_RECORDS]];
const INVALID_WRITER: &str = "Record Writer for Invalid Records";

const VALIDATE: &[Property] = &[
    custom("Allow Extra Fields", "`--validate fields` for false").default("true"),
    custom("Strict Type Checking", "`--validate types`").default("true"),
    custom(INVALID_WRITER, "Not supported, unless it is the other writer")
        .was(&["invalid-record-writer"]),
    unsupported("Force Types From Reader Schema").was(&["coerce-types"]).default("false"),
    unsupported("Validation Details Attribute Name"),
    ignored("Maximum Validation Details Length").default("1024"),
];

const FORK: &[Property] = &[
    custom("Mode", "A `jolttransform` after `--explode`").was(&["fork-mode"]).default("split"),
    custom("Include Parent Fields", "Its specification")
        .was(&["include-parent-fields"])
        .default("false"),
];

pub const PROCESSORS: &[Processor] = &[
    processor(Declaration::new(&["ConvertRecord"], CONVERT), convert),
    processor(
        Declaration::new(&["RemoveRecordField"], CONVERT).with_dynamic("`--drop`", Holds::Code),
        remove,
    ),
    processor(
        Declaration::new(&["RenameRecordField"], CONVERT).with_dynamic("`--rename`", Holds::Code),
        rename,
    ),
    processor(
        Declaration::new(&["ValidateRecord"], &[READER_AND_WRITER, SCHEMA, VALIDATE]),
        validate,
    ),
    processor(
        Declaration::new(&["ForkRecord"], &[READER_AND_WRITER, FORK])
            .with_dynamic("`--explode`, for one list at the top", Holds::Code),
        fork,
    ),
    processor(older::AVRO_TO_JSON, older::avro_to_json),
    processor(older::CSV_TO_AVRO, older::csv_to_avro),
    processor(older::JSON_TO_AVRO, older::json_to_avro),
    processor(older::AVRO_TO_AVRO, older::avro_to_avro),
    processor(older::AVRO_TO_PARQUET, older::avro_to_parquet).writing(&[
        "filename",
        "mime.type",
        "record.count",
    ]),
    processor(older::EXCEL_TO_CSV, older::excel_to_csv).writing(&[
        "filename",
        "mime.type",
        "sheetname",
        "numrows",
        "sourcefilename",
    ]),
];

fn convert(settings: &Settings, step: Step) -> Chain {
    Chain::from(convert_filled(settings, step)).giving("success")
}

fn remove(settings: &Settings, mut step: Step) -> Chain {
    for (name, source) in settings.dynamic() {
        step.flag("--drop", settings.expand(name, source, Syntax::Setting));
    }
    convert(settings, step)
}

fn rename(settings: &Settings, mut step: Step) -> Chain {
    for (path, source) in settings.dynamic() {
        let old = path
            .rsplit('/')
            .next()
            .filter(|it| it.chars().all(|c| c.is_alphanumeric() || "_- ".contains(c)));
        let source = match old {
            Some(old) => source.replace("${field.name", &format!("${{literal('{old}')")),
            None => source.to_string(),
        };
        let new = match Expression::compile(&source).ok().as_ref().and_then(Expression::as_constant)
        {
            Some(constant) if !source.contains("#{") => constant.into(),
            _ => settings.expand(path, &source, Syntax::Setting),
        };
        step.flag("--rename", Word::from(format!("{path}=")).then(new));
    }
    convert(settings, step)
}

fn validate(settings: &Settings, mut step: Step) -> Chain {
    let strategy = settings.choice("Schema Access Strategy").unwrap_or("reader-schema".to_owned());
    let (mut reader, own) = (Reader::of(settings), Schema::of(settings, &strategy));
    let writer = Writer::of(settings, "Record Writer");
    if settings.is_set(INVALID_WRITER)
        && settings.source(INVALID_WRITER) != settings.source("Record Writer")
    {
        settings.refuse(INVALID_WRITER, "valid and invalid records are written in one way");
    }
    match (own, &reader.schema) {
        (Some(own), Some(read)) if own.word != read.word => {
            settings.refuse("Schema Access Strategy", "a command reads and validates by one schema")
        }
        (Some(own), None) => own.add_to(reader.flags.drop_switch(INFER), |_| None),
        _ => {}
    }
    if reader.flags.has("--schema") {
        let checks =
            [("Strict Type Checking", "true", "types"), ("Allow Extra Fields", "false", "fields")];
        let checks: Vec<_> =
            checks.iter().filter(|(name, on, _)| settings.is(name, on)).map(|it| it.2).collect();
        step.flag(
            "--validate",
            if checks.is_empty() { "values".to_owned() } else { checks.join(",") },
        );
    }
    // NiFi writes valid JSON as it was read, even "7" for an int.
    let is_json = reader.flags.value_of("--format") == Some(&"json".into());
    let is_lenient = step.has("--validate") && settings.is("Strict Type Checking", "false");
    step.switch_if(
        is_json && is_lenient && ["json", "ndjson"].contains(&writer.format),
        "--check-only",
    );
    reader.flags.drop_switch("--only-schema").drop_switch("--loose-schema");
    let has_times = reader.has_times;
    reader.start(&mut step);
    if !writer.is_only_flags(&step)
        || settings.is_connected("invalid") && ["avro", "parquet"].contains(&writer.format)
    {
        settings
            .refuse("Record Writer", "it must be able to write the invalid records as they are");
    }
    // A row that cannot be read fails alone, as an invalid one goes alone.
    step.drop_switch("--all-or-nothing").leads.push(("unmatched".to_owned(), Lead::Out("invalid")));
    let steps = [writer.finish(step, has_times), vec![unless_empty()]].concat();
    Chain::from(steps).giving("valid")
}

fn fork(settings: &Settings, _: Step) -> Chain {
    let is_key =
        |it: &&str| !it.is_empty() && it.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    let list = match settings.dynamic() {
        [(_, path)] => path.trim().strip_prefix('/').filter(is_key),
        _ => None,
    };
    let Some(list) = list else {
        settings.refuse("Its paths", "only one list at the top of a record is translated");
        return Chain::default();
    };
    let (mut read, mut reshape) = (to_lines(Reader::of(settings)), Step::new("jolttransform"));
    read.flag("--explode", format!("/{list}"));
    let shift = |spec| json!({ "operation": "shift", "spec": spec });
    let specification = if settings.is("Mode", "split") {
        json!([{ "operation": "cardinality", "spec": { list: "MANY" } }])
    } else if settings.is("Include Parent Fields", "true") {
        // Of two fields with one name, the element's is taken.
        json!([
            shift(json!({ list: { "*": "&.own" }, "*": "&.parent" })),
            { "operation": "modify-define", "spec": { "*": { "own": "@(1,parent)" } } },
            shift(json!({ "*": { "own": "&1" } })),
        ])
    } else {
        read.flag("--where", format!("${{'/{list}':notNull()}}"));
        read.drop_switch("--allow-empty").switch("--allow-empty");
        json!([shift(json!({ list: "" }))])
    };
    if !read.has("--where") {
        settings.remark("a record with an empty list is kept, where NiFi drops it");
    }
    reshape.operand(specification.to_string());
    let writing = Writer::of(settings, "Record Writer").finish(from_json(), false);
    Chain { passes: vec!["original"], ..[vec![read, reshape], writing].concat().into() }
        .giving("fork")
}
