//! `el-eval`, and through it the Expression Language.

mod command;
mod conformance;
mod limits;
mod properties;

use crate::support::{Run, Sandbox};

/// Evaluates `expression` on an empty FlowFile with these `NAME=VALUE` attributes.
fn eval(expression: &str, attributes: &[&str]) -> Run {
    let attributes = attributes.iter().flat_map(|pair| ["-a", pair]);
    Sandbox::new().cmd("el-eval").args(attributes).args(["-n", "--", expression]).run()
}
