//! An expression that decides something, as a route does.

use std::str::FromStr;

use super::error::{EvalError, ParseError, SyntaxError};
use super::eval::Context;
use super::tree::{Node, Subject};
use super::value::{Type, Value};
use super::{Embedded, Expression, Part};
use crate::flowfile::Scope;

/// One Boolean expression with no text around it.
#[derive(Clone)]
pub(crate) struct Condition(Node);

impl FromStr for Condition {
    type Err = SyntaxError;

    fn from_str(source: &str) -> Result<Condition, SyntaxError> {
        let source = source.trim();
        let expression = Expression::of_flag(source)?;
        let found = match expression.parts() {
            [Part::Embedded(Embedded(node))] if node.ty() == Type::Boolean => {
                return Ok(Condition(node.clone()));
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
}

impl Condition {
    /// Null counts as false.
    pub fn holds(&self, scope: &dyn Scope, limit: usize) -> Result<bool, EvalError> {
        Ok(Context::new(scope, limit).evaluate(&self.0)?.to_boolean() == Some(true))
    }

    /// The name that it starts from, as `a` in `${a:gt(1)}`.
    pub fn subject(&self) -> Option<&str> {
        let Node::Chain(chain) = &self.0 else { return None };
        let Subject::Attribute { name, .. } = &chain.subject else { return None };
        if let Value::Text(name) = name.as_literal()? { Some(name) } else { None }
    }

    /// As [`Expression::is_sequential`].
    pub fn is_sequential(&self) -> bool {
        Embedded(self.0.clone()).is_sequential()
    }

    /// As [`Expression::may_read`].
    pub fn may_read(&self, name: &str) -> bool {
        self.0.may_read(name)
    }
}
