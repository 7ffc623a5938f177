//! SplitRecord.

use crate::import::declaration::flag;
use crate::import::{Chain, Declaration, Processor, Settings, Step};
use crate::tools::shared::records::nifi::{Conversion, READER_AND_WRITER, SERVICES};

pub const PROCESSORS: &[Processor] = &[Processor {
    services: SERVICES,
    translate,
    ..Processor::new(Declaration::new(
        &["SplitRecord"],
        &[READER_AND_WRITER, &[flag("Records Per Split", "--records").setting()]],
    ))
}];

/// The whole is converted first, so that every piece has the same types and columns.
fn translate(settings: &Settings, mut step: Step) -> Chain {
    let Some(conversion) = Conversion::of(settings) else { return step.into() };
    let mut steps = conversion.around(None);
    step.arguments.extend(conversion.reading_of_result());
    steps.push(step);
    Chain { passes: vec!["original"], ..steps.into() }
}
