//! SplitJson.

use crate::import::declaration::flag;
use crate::import::{Declaration, Processor};
use crate::tools::shared::nifi::{MAX_STRING_LENGTH, NULL_VALUE_REPRESENTATION};

pub const PROCESSORS: &[Processor] = &[Processor::new(Declaration::new(
    &["SplitJson"],
    &[&[
        flag("JsonPath Expression", "--path").default("$.*"),
        NULL_VALUE_REPRESENTATION,
        MAX_STRING_LENGTH,
    ]],
))];
