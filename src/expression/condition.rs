//! An expression that decides something, as a route does.

use std::str::FromStr;

use super::error::{EvalError, ParseError, SyntaxError};
use super::eval::Context;
use super::tree::{Call, Node};
use super::value::Type;
use super::{Embedded, Expression, Fields, Name, Part};
use crate::flowfile::Scope;

/// One Boolean expression with no text around it.
#[derive(Clone)]
pub(crate) struct Condition(Node, String);

impl FromStr for Condition {
    type Err = SyntaxError;

    fn from_str(source: &str) -> Result<Condition, SyntaxError> {
        Condition::of(Expression::of_flag(source.trim())?)
    }
}

impl Condition {
    /// A condition on records.
    pub fn of_record_flag(source: &str) -> Result<Condition, SyntaxError> {
        Condition::of(Expression::of_record_flag(source.trim())?)
    }

    fn of(expression: Expression) -> Result<Condition, SyntaxError> {
        let source = expression.source();
        let found = match expression.parts() {
            [Part::Embedded(Embedded(node))] if node.ty() == Type::Boolean => {
                return Ok(Condition(node.clone(), source.to_owned()));
            }
            [Part::Embedded(Embedded(node))] => {
                format!("{}; end it in a test such as :equals('true')", node.ty().described())
            }
            [] | [Part::Text(_)] => "only text; write a test such as '${price:gt(100)}', in single quotes".to_owned(),
            _ => "more; a test is a function, as in ${price:gt(100)}, and tests join with and() and or()".to_owned(),
        };
        Err(expression.unclosed().unwrap_or_else(|| {
            let message = format!("expected one true-or-false expression, but found {found}");
            ParseError::new(0..source.len(), message).within(source)
        }))
    }

    /// Null counts as false.
    pub fn holds(&self, scope: &dyn Scope, limit: usize) -> Result<bool, EvalError> {
        Ok(Context::new(scope, limit).evaluate(&self.0)?.to_boolean() == Some(true))
    }

    /// As [`holds`](Self::holds), on a record.
    #[inline]
    pub fn holds_for(&self, fields: &dyn Fields, limit: usize) -> Result<bool, EvalError> {
        Ok(Context::of_record(fields, limit).evaluate(&self.0)?.to_boolean() == Some(true))
    }

    /// As [`Expression::names`].
    pub fn names(&self) -> Vec<Name<'_>> {
        self.0.names()
    }

    /// As [`Expression::is_sequential`].
    pub fn is_sequential(&self) -> bool {
        self.0.has_call(Call::is_sequential)
    }

    /// As it was written.
    pub fn source(&self) -> &str {
        &self.1
    }

    /// As [`Expression::may_read`].
    pub fn may_read(&self, name: &str) -> bool {
        self.0.may_read(name)
    }
}
