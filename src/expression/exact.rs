//! Expressions on records, whose arithmetic is exact and whose numbers must be numbers.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::arguments::Arguments;
use super::declaration::Outcome;
use super::error::{EvalError, quoted};
use super::eval::Context;
use super::tree::{Call, Chain, Node, Subject};
use super::value::Value;
use super::{Embedded, Expression, Part};
use crate::flowfile::Scope;
use crate::java::date::{Instant, Zone};
use crate::java::decimal::Decimal;
use crate::java::number::Number;

/// A record, in front of the attributes that its [`Scope`] gives.
pub(crate) trait Fields: Scope {
    fn field(&self, name: &str) -> Found<'_>;

    /// Reads text that is not blank as the record's file writes numbers, or says why it is none.
    fn number(&self, text: &str, origin: Origin) -> Result<Decimal, String>;

    /// Reads ISO 8601 as nanoseconds since 1970, and tells whether it has an offset.
    fn time(&self, text: &str) -> Option<(i128, bool)>;

    /// The earliest year that two digits can mean.
    fn first_year(&self) -> i64;

    fn arithmetic(&self) -> Arithmetic;
}

pub(crate) enum Found<'a> {
    /// It is no field, and may be an attribute or a variable.
    Nothing,
    Null,
    Text(Cow<'a, str>),
    Number(Cow<'a, str>),
    Several(Vec<Found<'a>>),
}

/// Where the text of a number comes from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    /// A field that is a number.
    Number,
    /// A field that is text.
    Field,
    Other,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Arithmetic {
    #[default]
    Exact,
    /// Exact too, but a quotient of whole numbers is whole, and other results keep a `.0`.
    Nifi,
}

/// A number that prints in its shortest plain form.
#[derive(Clone, Debug)]
pub(super) struct Exact {
    pub number: Decimal,
    /// Java would have it as a `long`.
    pub is_whole: bool,
    pub keeps_point: bool,
}

impl Exact {
    pub fn text(&self) -> String {
        let text = self.number.plain();
        if self.keeps_point && !text.contains('.') { text + ".0" } else { text }
    }

    pub fn to_number(&self) -> Number {
        let whole = self.number.to_i64().filter(|_| self.is_whole);
        whole.map_or_else(|| Number::Decimal(self.number.to_f64()), Number::Whole)
    }
}

/// The result of an expression on a record.
pub(crate) struct Evaluated {
    pub text: String,
    /// It is the result of arithmetic and nothing else.
    pub is_number: bool,
    /// One of its `${...}` gave null.
    pub has_gap: bool,
}

/// A name that an expression looks up.
pub(crate) struct Name<'a> {
    pub name: &'a str,
    /// `replaceNull` or `replaceEmpty` follows it.
    pub has_fallback: bool,
}

impl Expression {
    #[inline]
    pub(crate) fn evaluate_for(
        &self,
        fields: &dyn Fields,
        limit: usize,
    ) -> Result<Evaluated, EvalError> {
        let context = Context::of_record(fields, limit);
        let mut result = Evaluated { text: String::new(), is_number: false, has_gap: false };
        for part in &self.parts {
            match part {
                Part::Text(text) => result.text.push_str(text),
                Part::Embedded(Embedded(node)) => match context.evaluate(node)? {
                    Value::Null => result.has_gap = true,
                    Value::Exact(exact) if self.parts.len() == 1 => {
                        (result.text, result.is_number) = (exact.text(), true)
                    }
                    Value::Text(Cow::Owned(text)) if result.text.is_empty() => result.text = text,
                    value => value.write(&mut result.text),
                },
            }
            context.admit(result.text.len())?;
        }
        Ok(result)
    }

    /// The names that are written out in it.
    pub(crate) fn names(&self) -> Vec<Name<'_>> {
        self.embedded().flat_map(|Embedded(node)| node.names()).collect()
    }
}

impl Node {
    pub(super) fn names(&self) -> Vec<Name<'_>> {
        let mut names = Vec::new();
        self.walk(&mut |node| {
            if let Node::Chain(chain) = node
                && let Some(name) = chain.name()
            {
                names.push(Name { name, has_fallback: chain.calls.iter().any(Call::is_fallback) });
            }
        });
        names
    }
}

impl Chain {
    /// Its subject, if that is a name which is written out.
    #[inline]
    pub(super) fn name(&self) -> Option<&str> {
        match &self.subject {
            Subject::Attribute { name: Node::Literal(Value::Text(name)), .. } => Some(name),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
enum Operation {
    Calculate(fn(&Decimal, &Decimal) -> Option<Decimal>),
    Divide,
    Remainder,
    Compare(fn(Ordering) -> bool),
    ToNumber,
    ToDecimal,
}

impl Operation {
    #[inline]
    fn of(call: &Call) -> Option<Self> {
        Some(match call.function.name {
            "plus" => Self::Calculate(Decimal::plus),
            "minus" => Self::Calculate(Decimal::minus),
            "multiply" => Self::Calculate(Decimal::times),
            "divide" => Self::Divide,
            "mod" => Self::Remainder,
            "gt" => Self::Compare(Ordering::is_gt),
            "ge" => Self::Compare(Ordering::is_ge),
            "lt" => Self::Compare(Ordering::is_lt),
            "le" => Self::Compare(Ordering::is_le),
            "toNumber" => Self::ToNumber,
            "toDecimal" => Self::ToDecimal,
            _ => return None,
        })
    }
}

/// The value of a field that starts a chain, or is an argument. Only here is it known to be a
/// field, so this is where it is read as a number, if one `is_wanted`.
#[inline]
pub(super) fn value_of<'a>(fields: &dyn Fields, found: Found<'a>, is_wanted: bool) -> Outcome<'a> {
    let (text, origin) = match found {
        Found::Nothing | Found::Null => return Ok(Value::Null),
        Found::Text(text) => (text, Origin::Field),
        Found::Number(text) => (text, Origin::Number),
        Found::Several(_) => {
            return Err(EvalError::new(
                "the field has several values; pick one, as with [0], or see --explode",
            ));
        }
    };
    if !is_wanted || text.trim_start().is_empty() {
        return Ok(text.into());
    }
    match fields.number(&text, origin) {
        Ok(number) => {
            Ok(Value::Exact(Exact { is_whole: number.is_whole(), number, keeps_point: false }))
        }
        Err(_) if fields.time(&text).is_some() => Ok(text.into()),
        Err(fault) => Err(EvalError::new(fault)),
    }
}

/// Whether `call` is `equals` or `in`, and one of its arguments is a number that has the value of
/// the field `found`, which is one too. As text, 0.00 would not be 0.
pub(super) fn is_same_number(fields: &dyn Fields, found: &Found, call: &Call) -> bool {
    let of_field = |found: &Found| match found {
        Found::Number(text) => fields.number(text, Origin::Number).ok(),
        _ => None,
    };
    let of_argument = |node: &Node| match node {
        Node::Literal(Value::Text(_)) => None,
        Node::Literal(value) => Some(number(fields, value).ok()??.number),
        Node::Chain(chain) if chain.calls.is_empty() => of_field(&fields.field(chain.name()?)),
        _ => None,
    };
    matches!(call.function.name, "equals" | "in")
        && fields.arithmetic() == Arithmetic::Exact
        && of_field(found).is_some_and(|left| {
            let mut others = call.arguments.iter().filter_map(|it| of_argument(&it.node));
            others.any(|right| left.compare(&right).is_eq())
        })
}

pub(super) fn takes_numbers(call: &Call) -> bool {
    matches!(call.function.body, super::declaration::Body::Number(_))
        || Operation::of(call).is_some()
}

/// Runs `args.call` if it is arithmetic or a comparison, and otherwise gives the subject back.
#[inline]
pub(super) fn apply<'a>(
    fields: &'a dyn Fields,
    subject: Value<'a>,
    args: Arguments<'a>,
) -> Result<Outcome<'a>, Value<'a>> {
    match Operation::of(args.call) {
        Some(operation) => Ok(operate(fields, operation, &subject, args)),
        None => Err(subject),
    }
}

#[inline]
fn operate<'a>(
    fields: &'a dyn Fields,
    operation: Operation,
    subject: &Value,
    args: Arguments<'a>,
) -> Outcome<'a> {
    let operand = match args.call.arguments.first().map(|argument| &argument.node) {
        Some(Node::Chain(chain)) if chain.calls.is_empty() => {
            match chain.name().map(|name| fields.field(name)) {
                None | Some(Found::Nothing) => args.value(0)?,
                Some(found) => value_of(fields, found, true)?,
            }
        }
        _ => args.value(0)?,
    };
    if let Operation::Compare(holds) = operation {
        return Ok(compare(fields, subject, &operand)?.is_some_and(holds).into());
    }
    let Some(left) = number(fields, subject)? else { return Ok(Value::Null) };
    let is_nifi = fields.arithmetic() == Arithmetic::Nifi;
    let (number, is_whole) = match (operation, number(fields, &operand)?) {
        (Operation::ToNumber, _) => (Some(left.number.truncated()), true),
        (Operation::ToDecimal, _) => (Some(left.number), false),
        (_, None) => return Ok(Value::Null),
        (Operation::Calculate(calculate), Some(right)) => {
            (calculate(&left.number, &right.number), left.is_whole && right.is_whole)
        }
        (_, Some(right)) if right.number.is_zero() => {
            return Err(EvalError::new("division by zero"));
        }
        (Operation::Remainder, Some(right)) => {
            (left.number.remainder(&right.number), left.is_whole && right.is_whole)
        }
        (_, Some(right)) => {
            let is_whole = is_nifi && left.is_whole && right.is_whole;
            let quotient = left.number.divided_by(&right.number);
            (quotient.map(|it| if is_whole { it.truncated() } else { it }), is_whole)
        }
    };
    let number = number.ok_or_else(|| EvalError::new("the result has too many digits"))?;
    Ok(Value::Exact(Exact { number, is_whole, keeps_point: is_nifi && !is_whole }))
}

/// None for null and for blank text.
#[inline]
pub(super) fn number(fields: &dyn Fields, value: &Value) -> Result<Option<Exact>, EvalError> {
    let (number, is_whole) = match value {
        Value::Exact(exact) => return Ok(Some(exact.clone())),
        Value::Text(text) if text.trim_start().is_empty() => return Ok(None),
        Value::Text(text) => {
            let number = fields.number(text, Origin::Other).map_err(EvalError::new)?;
            let is_whole = number.is_whole();
            (number, is_whole)
        }
        Value::Boolean(truth) => {
            return Err(EvalError::new(format_args!("{truth} is not a number")));
        }
        other => match other.to_number()? {
            None => return Ok(None),
            Some(Number::Whole(whole)) => (whole.into(), true),
            Some(Number::Decimal(float)) => {
                let number = Decimal::of_f64(float);
                (
                    number
                        .ok_or_else(|| EvalError::new(format_args!("{float} is not a number")))?,
                    false,
                )
            }
        },
    };
    Ok(Some(Exact { number, is_whole, keeps_point: false }))
}

/// None if either side is null.
#[inline]
fn compare(
    fields: &dyn Fields,
    left: &Value,
    right: &Value,
) -> Result<Option<Ordering>, EvalError> {
    let written =
        |value: &Value| if let Value::Text(text) = value { fields.time(text) } else { None };
    if written(left).is_none() && written(right).is_none() {
        let both = number(fields, left)?.zip(number(fields, right)?);
        return Ok(both.map(|(left, right)| left.number.compare(&right.number)));
    }
    let time = |value: &Value| match (written(value), value) {
        (Some(time), _) => Ok(Some(time)),
        (_, Value::Null) => Ok(None),
        (_, Value::Text(text)) if text.trim_start().is_empty() => Ok(None),
        (_, Value::Date(millis)) => Ok(Some((Instant::from_millis(*millis).to_nanos(), true))),
        (_, Value::Instant(instant)) => Ok(Some((instant.to_nanos(), true))),
        _ => Err(EvalError::new(format_args!(
            "{} is no date in ISO 8601, as the other side is; read it with toDate(pattern) first",
            quoted(&value.borrowed().into_text().unwrap_or_default())
        ))),
    };
    let (Some((left, is_left_utc)), Some((right, is_right_utc))) = (time(left)?, time(right)?)
    else {
        return Ok(None);
    };
    // Beside a point in time, one with no offset is local time, as toDate() has it.
    let in_utc = |nanos, is_utc: bool| match !is_utc && is_left_utc != is_right_utc {
        true => Zone::system().to_utc(nanos).map_err(EvalError::new),
        false => Ok(nanos),
    };
    Ok(Some(in_utc(left, is_left_utc)?.cmp(&in_utc(right, is_right_utc)?)))
}
