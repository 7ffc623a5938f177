//! What an expression can read from a FlowFile.

use std::borrow::Cow;

/// Attributes under this prefix carry properties and receipts across the pipe.
pub const RESERVED_PREFIX: &str = "flowfile.";

/// Named values. The environment is not part of a scope; the evaluator falls back on it.
pub trait Scope {
    /// The property or, failing that, the attribute called `name`.
    fn get(&self, name: &str) -> Option<Cow<'_, str>>;

    /// The names that attribute patterns are matched against: properties and attributes,
    /// without the reserved ones.
    fn names(&self) -> Vec<&str>;
}
