//! The usual reason why an expression finds a name unset: the input was not a stream.

use crate::expression::{EvalError, Expression};
use crate::stage::{self, Error, Item};

pub const PLAIN_INPUT: &str = "; plain input carries no attributes, so give the first stage -F";

/// Why an expression has failed on `item`.
pub fn explain(error: EvalError, item: &Item) -> String {
    let hint = if error.is_unset_name() && !item.arrived_framed() { PLAIN_INPUT } else { "" };
    format!("{error}{hint}")
}

/// The result of an expression in which every name must be set.
pub fn required_text(expression: &Expression, item: &Item, limit: usize) -> stage::Result<String> {
    expression.required_text(item, limit).map_err(|error| Error::Failed(explain(error, item)))
}
