//! UpdateAttribute.

use crate::flowfile::check_settable;
use crate::import::declaration::{flag, ignored, unsupported};
use crate::import::{Chain, Declaration, Processor, Settings, Step};

pub const PROCESSORS: &[Processor] = &[Processor {
    sets_attributes: true,
    translate,
    ..Processor::new(
        Declaration::new(
            &["UpdateAttribute"],
            &[&[
                flag("Delete Attributes Expression", "--delete").expression(),
                unsupported("Store State").default("Do not store state"),
                ignored("Stateful Variables Initial Value"),
                ignored("Cache Value Lookup Cache Size")
                    .was(&["canonical-value-lookup-cache-size"])
                    .default("100"),
            ]],
        )
        .with_dynamic("NAME=EXPR"),
    )
}];

fn translate(settings: &Settings, mut step: Step) -> Chain {
    if settings.component.annotation.contains("<rules>") {
        settings.refuse("The rules of its Advanced view", "no command supports them");
    }
    for (name, source) in settings.dynamic() {
        match check_settable(name) {
            Ok(()) => {
                _ = step
                    .operand(settings.assignment(name, settings.expression_or_secret(name, source)))
            }
            Err(cause) => settings.note(name, &format!("not honoured; {cause}")),
        }
    }
    match step.arguments.is_empty() {
        true => Chain { passes: vec!["success"], ..Chain::default() },
        false => step.into(),
    }
}
