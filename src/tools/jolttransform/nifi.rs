//! JoltTransformJSON and JoltTransformRecord.

use crate::import::declaration::{custom, flag, ignored, unsupported};
use crate::import::{
    Chain, Declaration, Holds, Processor, Property, Settings, Step, Syntax, stretches,
};
use crate::tools::shared::nifi::MAX_STRING_LENGTH;
use crate::tools::shared::records::nifi::{
    READER_AND_WRITER, Reader, Writer, from_json, processor, to_lines,
};

const SPECIFICATION: &str = "Jolt Specification";
const TRANSFORM: &str = "Jolt Transform";

const JOLT: &[Property] = &[
    custom(SPECIFICATION, "SPEC").was(&["jolt-spec", "jolt-record-spec"]).holding(Holds::Code),
    flag(TRANSFORM, "--transform")
        .was(&["jolt-transform", "jolt-record-transform", "Jolt Transformation DSL"])
        .default("jolt-transform-chain"),
    unsupported("Custom Transformation Class Name")
        .was(&["jolt-custom-class", "jolt-record-custom-class"]),
    unsupported("Custom Module Directory")
        .was(&["jolt-custom-modules", "jolt-record-custom-modules"]),
    ignored("Transform Cache Size").was(&["jolt-record-transform-cache-size"]).default("1"),
];

const JSON: &[Property] = &[
    unsupported("JSON Source").default("FLOW_FILE"),
    ignored("JSON Source Attribute"),
    ignored("Pretty Print").default("false"),
    ignored("Retain Unicode Escape Sequences").default("false"),
    MAX_STRING_LENGTH,
];

pub const PROCESSORS: &[Processor] = &[
    Processor {
        writes: &["mime.type"],
        translate: |settings, step| with_specification(settings, step).into(),
        ..Processor::new(Declaration::new(&["JoltTransformJSON"], &[JOLT, JSON]))
    },
    processor(Declaration::new(&["JoltTransformRecord"], &[JOLT, READER_AND_WRITER]), records),
];

fn records(settings: &Settings, step: Step) -> Chain {
    let mut step = with_specification(settings, step);
    step.drop_switch("--allow-null");
    settings.remark("every record keeps its fields, where NiFi writes only those of the first");
    let writing = Writer::of(settings, "Record Writer").finish(from_json(), false);
    let steps = [vec![to_lines(Reader::of(settings)), step], writing].concat();
    Chain { passes: vec!["original"], ..steps.into() }.giving("success")
}

fn with_specification(settings: &Settings, mut step: Step) -> Step {
    let mut source = settings.source(SPECIFICATION).unwrap_or_default().trim().to_owned();
    if source.starts_with("${") {
        source = settings.with_constants(&source).trim().to_owned();
    }
    if let [(expression, true)] = stretches(&source)[..]
        && !settings.is_variable(expression)
    {
        settings.refuse(SPECIFICATION, "an attribute can give a value, but not the specification");
    } else if source.contains("${") {
        settings.remark(
            "an expression gives plain text, so quotes, dots and * in its result stay text",
        );
    }
    let specification = settings.expand(SPECIFICATION, &source, Syntax::Expression);
    if source.is_empty() && !settings.is(TRANSFORM, "jolt-transform-sort") {
        settings.refuse(SPECIFICATION, "it is not set");
    }
    step.operand(specification).switch("--allow-null");
    step
}
