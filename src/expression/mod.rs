//! NiFi's Expression Language.
//!
//! `template` finds the expressions in a text, `parse` turns each into a `tree` that `check`
//! holds against the `declaration`s in `functions`, and `eval` walks it.

mod arguments;
mod check;
pub(crate) mod declaration;
mod error;
mod eval;
pub(crate) mod functions;
mod parse;
mod template;
mod tree;
mod value;

use std::str::FromStr;

pub use error::{EvalError, SyntaxError};

use crate::flowfile::Scope;
use eval::Context;
use template::Piece;
use tree::Node;
use value::Type;

/// How deep expressions may nest, counting those that `evaluateELString` finds in data.
const MAX_NESTING: usize = 256;

/// A compiled template: text with `${...}` expressions in it.
#[derive(Clone, Debug)]
pub struct Expression {
    source: String,
    parts: Vec<Part>,
}

/// A stretch of a template.
#[derive(Clone, Debug)]
pub(crate) enum Part {
    /// Literal text, with its `$$` and `##` escapes resolved. Never empty, never two in a row.
    Text(String),
    Embedded(Embedded),
}

/// One `${...}` or `#{...}` of a template.
#[derive(Clone, Debug)]
pub(crate) struct Embedded(Node);

impl Expression {
    /// Parses `source` and checks its calls, types and constant arguments.
    pub fn compile(source: &str) -> Result<Expression, SyntaxError> {
        Expression::compile_nested(source, 0)
    }

    fn compile_nested(source: &str, depth: usize) -> Result<Expression, SyntaxError> {
        let parts = template::split(source).into_iter().map(|piece| {
            Ok(match piece {
                Piece::Text(text) => Part::Text(text),
                Piece::Code(span) => Part::Embedded(Embedded(
                    parse::embedded(source, span, depth)
                        .map_err(|mistake| mistake.within(source))?,
                )),
            })
        });
        Ok(Expression { parts: parts.collect::<Result<_, _>>()?, source: source.to_owned() })
    }

    /// Appends the result to `out`. No value on the way may exceed `limit` bytes.
    pub(crate) fn write(
        &self,
        scope: &dyn Scope,
        limit: usize,
        out: &mut String,
    ) -> Result<(), EvalError> {
        self.write_in(&Context::new(scope, limit), out)
    }

    fn write_in(&self, context: &Context, out: &mut String) -> Result<(), EvalError> {
        let start = out.len();
        for part in &self.parts {
            match part {
                Part::Text(text) => out.push_str(text),
                Part::Embedded(Embedded(node)) => context.evaluate(node)?.write(out),
            }
            context.admit(out.len() - start)?;
        }
        Ok(())
    }

    /// Whether the result is `true`.
    pub(crate) fn test(&self, scope: &dyn Scope, limit: usize) -> Result<bool, EvalError> {
        let mut result = String::new();
        self.write(scope, limit, &mut result)?;
        Ok(result == "true")
    }

    /// Whether this is one Boolean expression with no text around it, as a route must be.
    pub(crate) fn is_condition(&self) -> bool {
        matches!(&self.parts[..], [Part::Embedded(Embedded(node))] if node.ty() == Type::Boolean)
    }

    /// The result, if the template is only text.
    pub(crate) fn as_constant(&self) -> Option<&str> {
        match &self.parts[..] {
            [] | [Part::Text(_)] => Some(self.literal_prefix()),
            _ => None,
        }
    }

    /// The text before the first expression.
    pub(crate) fn literal_prefix(&self) -> &str {
        match self.parts.first() {
            Some(Part::Text(text)) => text,
            _ => "",
        }
    }

    /// False only if no evaluation can look `name` up.
    pub(crate) fn may_read(&self, name: &str) -> bool {
        self.parts
            .iter()
            .any(|part| matches!(part, Part::Embedded(Embedded(node)) if node.may_read(name)))
    }

    pub(crate) fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The template as it was written.
    pub(crate) fn source(&self) -> &str {
        &self.source
    }
}

impl FromStr for Expression {
    type Err = SyntaxError;

    fn from_str(source: &str) -> Result<Expression, SyntaxError> {
        Expression::compile(source)
    }
}

impl Embedded {
    /// As [`Expression::write`], for this expression alone.
    pub(crate) fn write(
        &self,
        scope: &dyn Scope,
        limit: usize,
        out: &mut String,
    ) -> Result<(), EvalError> {
        Context::new(scope, limit).evaluate(&self.0)?.write(out);
        Ok(())
    }

    /// As [`Expression::may_read`], for this expression alone.
    pub(crate) fn may_read(&self, name: &str) -> bool {
        self.0.may_read(name)
    }
}
