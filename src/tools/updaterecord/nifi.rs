//! UpdateRecord.

use crate::import::declaration::custom;
use crate::import::{Chain, Declaration, Holds, Processor, Property, Settings, Step, Syntax};
use crate::record::Assignment;
use crate::tools::shared::records::nifi::{
    READER_AND_WRITER, ZERO_RECORDS, convert_filled, processor,
};

const STRATEGY: Property = custom("Replacement Value Strategy", "`--record-path`")
    .was(&["replacement-value-strategy"])
    .default("literal-value");

pub const PROCESSORS: &[Processor] = &[processor(
    Declaration::new(&["UpdateRecord"], &[READER_AND_WRITER, &[STRATEGY, ZERO_RECORDS]])
        .with_dynamic("FIELD=EXPR, with `attribute.` before each attribute", Holds::Code),
    translate,
)];

fn translate(settings: &Settings, mut step: Step) -> Chain {
    let has_paths = settings.is(STRATEGY.name, "record-path-value");
    for (field, source) in settings.dynamic() {
        let assignment =
            settings.expand(field, &format!("{field}={source}"), Syntax::RecordExpression);
        settings.check(field, &assignment, |text| Assignment::parse(text, has_paths));
        step.operand(assignment);
    }
    let uses =
        |functions: &[&str]| step.words().any(|word| functions.iter().any(|it| word.holds(it)));
    let calculates = uses(&[
        "plus(",
        "minus(",
        "multiply(",
        "divide(",
        "mod(",
        "add(",
        "subtract(",
        "toNumber(",
        "toDecimal(",
        "equals(",
        ":in(",
    ]);
    if has_paths && uses(&["toDate("]) {
        settings.remark(
            "text that is no date fails, where NiFi passes it on or makes 31 April the 30th",
        );
    }
    if has_paths && uses(&["concat(", "join("]) {
        settings.remark("concat and join leave null out, where NiFi writes the word null");
    }
    step.switch_if(has_paths, "--record-path").switch_if(calculates, "--nifi-arithmetic");
    let mut steps = convert_filled(settings, step);
    // Empty text would make text of a whole column of numbers.
    let is_typed = |it: &Step| {
        it.value_of("--output-format").is_some_and(|it| it.holds("avro") || it.holds("parquet"))
    };
    let keeps_null = is_typed(&steps[0]);
    steps[0].switch_if(!keeps_null, "--nifi-nulls");
    Chain::from(steps).giving("success")
}
