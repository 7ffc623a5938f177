//! Every function, declared by family.

mod arithmetic;
mod dates;
mod encode;
mod escape;
mod json;
mod lists;
mod logic;
mod math;
mod patterns;
mod search;
mod several;
mod system;
mod text;
mod url;

pub(crate) use system::rehearse;

use super::declaration::{Family, Function};

/// What the families' files have in common.
mod prelude {
    pub(super) use std::borrow::Cow;

    pub(super) use crate::expression::arguments::{Arguments, Compile, Compiled};
    pub(super) use crate::expression::declaration::*;
    pub(super) use crate::expression::error::{EvalError, quoted};
    pub(super) use crate::expression::value::{Type, Value};
}

pub(crate) static FAMILIES: &[Family] = &[
    logic::FAMILY,
    search::FAMILY,
    text::FAMILY,
    patterns::FAMILY,
    lists::FAMILY,
    several::FAMILY,
    arithmetic::FAMILY,
    dates::FAMILY,
    json::FAMILY,
    escape::FAMILY,
    url::FAMILY,
    encode::FAMILY,
    system::FAMILY,
];

pub(crate) fn all() -> impl Iterator<Item = &'static Function> {
    FAMILIES.iter().flat_map(|family| family.functions)
}

pub(crate) fn find(name: &str) -> Option<&'static Function> {
    all().find(|function| function.name == name)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::{Expression, FlowFile};

    #[test]
    fn each_function_of_nifi_is_declared_once() {
        let names: HashSet<_> = all().map(|function| function.name).collect();
        assert_eq!((names.len(), all().count()), (110, 110));
    }

    #[test]
    fn each_function_has_a_summary_and_examples_that_hold() {
        for function in all() {
            let Function { name, summary, examples, varies, .. } = function;
            assert!(summary.ends_with('.') && !examples.is_empty(), "{name}");
            for (attributes, source, result) in *examples {
                assert!(source.contains(&format!("{name}(")), "{source}");
                let expression = Expression::compile(source).unwrap();
                if !varies {
                    let pairs = attributes.lines().map(|line| line.split_once('=').unwrap());
                    let flowfile = FlowFile::new(pairs.collect(), Vec::new());
                    assert_eq!(expression.evaluate(&flowfile).unwrap(), *result, "{source}");
                }
            }
        }
    }
}
