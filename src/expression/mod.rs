//! NiFi's Expression Language.
//!
//! `template` finds the expressions in a text, `parse` turns each into a `tree` that `check`
//! holds against the `declaration`s in `functions`, and `eval` walks it.

mod arguments;
mod check;
mod condition;
pub(crate) mod declaration;
mod error;
mod eval;
mod exact;
mod flags;
pub(crate) mod functions;
mod parse;
mod template;
mod trace;
mod tree;
mod value;

use std::str::FromStr;

pub(crate) use condition::Condition;
pub(crate) use error::nearest;
pub use error::{EvalError, SyntaxError};
pub(crate) use exact::{Arithmetic, Evaluated, Fields, Found, Name, Origin};
pub(crate) use functions::rehearse;
pub(crate) use template::{parameter_at, spans};
pub(crate) use trace::Step;

use crate::flowfile::{FlowFile, Scope};
use error::ParseError;
use eval::Context;
use template::Piece;
use trace::Trace;
use tree::{Call, Node};

/// How deep expressions may nest, counting those that `evaluateELString` finds in data.
const MAX_NESTING: usize = 256;

/// The most bytes that a value may have in [`Expression::evaluate`].
const DEFAULT_LIMIT: usize = 64 << 20;

/// A compiled template: text with `${...}` expressions in NiFi's Expression Language.
///
/// Compile it once and evaluate it on any number of FlowFiles, from any thread.
///
/// ```
/// use flowfile_tools::{Expression, FlowFile};
///
/// let expression = Expression::compile("${filename:substringBefore('.')}: ${fileSize} bytes")?;
/// let attributes = [("filename", "people.csv")].into_iter().collect();
/// let flowfile = FlowFile::new(attributes, b"name\nAda\n".to_vec());
/// assert_eq!(expression.evaluate(&flowfile)?, "people: 9 bytes");
///
/// let mistake = Expression::compile("${filename:toUppr()}").unwrap_err();
/// assert!(mistake.to_string().contains("did you mean toUpper()?"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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

    /// The result for `flowfile`, in which null is empty text.
    ///
    /// A name is looked up in the FlowFile's properties, then its attributes, then the process's
    /// environment. A value of more than 64 MB on the way is an error.
    pub fn evaluate(&self, flowfile: &FlowFile) -> Result<String, EvalError> {
        self.text(flowfile, DEFAULT_LIMIT)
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

    /// The result. No value on the way may exceed `limit` bytes.
    pub(crate) fn text(&self, scope: &dyn Scope, limit: usize) -> Result<String, EvalError> {
        let mut text = String::new();
        self.write(scope, limit, &mut text).map(|()| text)
    }

    /// What [`write_required`](Self::write_required) writes.
    pub(crate) fn required_text(
        &self,
        scope: &dyn Scope,
        limit: usize,
    ) -> Result<String, EvalError> {
        let mut text = String::new();
        self.write_required(scope, limit, &mut text).map(|()| text)
    }

    /// Appends the [result](Self::text) to `out`.
    pub(crate) fn write(
        &self,
        scope: &dyn Scope,
        limit: usize,
        out: &mut String,
    ) -> Result<(), EvalError> {
        self.write_in(&Context::new(scope, limit), out)
    }

    /// As [`write`](Self::write), for a name or an address, in which a gap would lead to the wrong
    /// place: a name that is not set is an error, unless a test or a fallback foresees that.
    pub(crate) fn write_required(
        &self,
        scope: &dyn Scope,
        limit: usize,
        out: &mut String,
    ) -> Result<(), EvalError> {
        self.write_in(&Context::requiring_names(scope, limit), out)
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

    /// As [`write`](Self::write), and gives the steps taken, up to any that failed.
    pub(crate) fn explain(
        &self,
        scope: &dyn Scope,
        limit: usize,
        out: &mut String,
    ) -> (Vec<Step>, Result<(), EvalError>) {
        let trace = Trace::new(&self.source);
        let mut context = Context::new(scope, limit);
        context.trace = Some(&trace);
        let result = self.write_in(&context, out);
        (trace.into_steps(), result)
    }

    /// Points at a `${` that never ends. That is not an error, since NiFi takes it as text.
    pub(crate) fn unclosed(&self) -> Option<SyntaxError> {
        let span = template::expressions(&self.source).unclosed?;
        let opener = if self.source[span.clone()].starts_with('$') { "'${'" } else { "quote" };
        let message = format!("this {opener} is never closed, so the expression is taken as text");
        Some(ParseError::new(span, message).within(&self.source))
    }

    /// Whether the result may depend on the order of evaluations, as that of `nextInt()` does.
    pub(crate) fn is_sequential(&self) -> bool {
        self.embedded().any(Embedded::is_sequential)
    }

    /// Whether another run may get another result for the same FlowFile, as from `now()`.
    pub(crate) fn varies(&self) -> bool {
        self.embedded().any(|Embedded(node)| node.has_call(|call| call.function.varies))
    }

    fn embedded(&self) -> impl Iterator<Item = &Embedded> {
        self.parts.iter().filter_map(|part| match part {
            Part::Text(_) => None,
            Part::Embedded(embedded) => Some(embedded),
        })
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
        self.embedded().any(|embedded| embedded.may_read(name))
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

    /// As [`Expression::write_required`], for this expression alone.
    pub(crate) fn write_required(
        &self,
        scope: &dyn Scope,
        limit: usize,
        out: &mut String,
    ) -> Result<(), EvalError> {
        Context::requiring_names(scope, limit).evaluate(&self.0)?.write(out);
        Ok(())
    }

    /// Whether the result may depend on the order of evaluations, as that of `nextInt()` does.
    pub(crate) fn is_sequential(&self) -> bool {
        self.0.has_call(Call::is_sequential)
    }

    /// Whether its last step is `urlEncode()`, apart from any fallback for a missing value.
    pub(crate) fn is_url_encoded(&self) -> bool {
        let Node::Chain(chain) = &self.0 else { return false };
        let last = chain.calls.iter().rfind(|call| !call.is_fallback());
        last.is_some_and(|call| call.function.name == "urlEncode")
    }

    /// Whether it says what a missing or empty value becomes.
    pub(crate) fn has_fallback(&self) -> bool {
        self.0.has_call(Call::is_fallback)
    }

    /// Whether it is a `#{name}`.
    pub(crate) fn is_parameter(&self) -> bool {
        matches!(self.0, Node::Parameter(..))
    }

    /// As [`Expression::may_read`], for this expression alone.
    pub(crate) fn may_read(&self, name: &str) -> bool {
        self.0.may_read(name)
    }
}
