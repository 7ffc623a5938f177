//! The further checks of an expression that is given to a command.

use std::cell::RefCell;

use super::error::{ParseError, SyntaxError, quoted};
use super::tree::{Call, Node};
use super::{Embedded, Expression};
use crate::java::date::Pattern;

thread_local! {
    /// Flags are compiled all over a command's set-up, and their warnings are said once at its end.
    static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// The warnings about the expressions that [`Expression::of_flag`] has compiled so far.
pub(crate) fn take_warnings() -> Vec<String> {
    WARNINGS.take()
}

impl Expression {
    /// As [`compile`](Self::compile), but each parameter must be set in the environment.
    pub(crate) fn of_flag(source: &str) -> Result<Expression, SyntaxError> {
        let (expression, mut unset) = (Expression::compile(source)?, None);
        for Embedded(node) in expression.embedded() {
            node.walk(&mut |node| match node {
                Node::Parameter(name, span) if std::env::var_os(name).is_none() => {
                    unset.get_or_insert((name.clone(), span.clone()));
                }
                Node::Chain(chain) => WARNINGS
                    .with_borrow_mut(|all| all.extend(chain.all_calls().filter_map(warning_for))),
                _ => {}
            });
        }
        let Some((name, span)) = unset else { return Ok(expression) };
        let message = format!(
            "the parameter {} is not set; give it as an environment variable, or write ##{{ for the text #{{",
            quoted(&name)
        );
        Err(ParseError::new(span, message).within(source))
    }
}

fn warning_for(call: &Call) -> Option<String> {
    text_as_number(call).or_else(|| minutes_as_month(call))
}

fn text_as_number(call: &Call) -> Option<String> {
    let name = Some(call.function.name).filter(|name| ["gt", "ge", "lt", "le"].contains(name))?;
    let value = call.arguments.first()?.node.as_literal()?;
    let text = value.borrowed().into_text().filter(|_| matches!(value.to_number(), Ok(None)))?;
    Some(format!(
        "{name}() compares numbers, so it is always false for {}; for dates, compare digits, as in \
         ${{day:replace('-', ''):{name}(20311201)}}",
        quoted(&text)
    ))
}

fn minutes_as_month(call: &Call) -> Option<String> {
    let (index, _) =
        call.function.parameters.iter().enumerate().find(|(_, it)| it.name == "pattern")?;
    let pattern = call.arguments.get(index)?.node.as_literal()?.borrowed().into_text()?;
    let is_mistaken = Pattern::compile(&pattern).ok()?.has_minutes_for_month();
    is_mistaken.then(|| format!("in {}, mm is minutes; the month is MM", quoted(&pattern)))
}
