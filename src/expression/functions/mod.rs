//! Every function, declared by family.

mod logic;
mod search;
mod text;

use super::declaration::{Family, Function};

/// What the families' files have in common.
mod prelude {
    pub(super) use std::borrow::Cow;

    pub(super) use crate::expression::arguments::{Arguments, Compile};
    pub(super) use crate::expression::declaration::*;
    pub(super) use crate::expression::error::{EvalError, quoted};
    pub(super) use crate::expression::value::{Type, Value};
}

pub(crate) static FAMILIES: &[Family] = &[logic::FAMILY, search::FAMILY, text::FAMILY];

pub(crate) fn all() -> impl Iterator<Item = &'static Function> {
    FAMILIES.iter().flat_map(|family| family.functions)
}

pub(super) fn find(name: &str) -> Option<&'static Function> {
    all().find(|function| function.name == name)
}
