//! Values, their static types and the conversions between them.

use std::borrow::Cow;
use std::fmt::Write;

use super::error::{EvalError, quoted};
use crate::java::number::{Number, trim};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Type {
    String,
    Boolean,
    Whole,
    Decimal,
    /// Whole or decimal, known only at evaluation.
    Number,
    Date,
    Instant,
}

impl Type {
    pub fn described(self) -> String {
        match self {
            Type::Instant => "an Instant".to_owned(),
            Type::Whole => "a Whole number".to_owned(),
            _ => format!("a {self:?}"),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Value<'a> {
    Null,
    Text(Cow<'a, str>),
    Boolean(bool),
    Number(Number),
}

impl<'a> Value<'a> {
    pub const EMPTY: Value<'static> = Value::Text(Cow::Borrowed(""));

    pub fn ty(&self) -> Type {
        match self {
            Value::Null | Value::Text(_) => Type::String,
            Value::Boolean(_) => Type::Boolean,
            Value::Number(Number::Whole(_)) => Type::Whole,
            Value::Number(Number::Decimal(_)) => Type::Decimal,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    /// A copy that shares its text.
    pub fn borrowed(&self) -> Value<'_> {
        match self {
            Value::Text(text) => Value::Text(Cow::Borrowed(text)),
            other => other.clone(),
        }
    }

    /// Appends the printed form, which for null is nothing.
    pub fn write(&self, out: &mut String) {
        // Writing to a String cannot fail.
        _ = match self {
            Value::Null => Ok(()),
            Value::Text(text) => out.write_str(text),
            Value::Boolean(boolean) => write!(out, "{boolean}"),
            Value::Number(number) => write!(out, "{number}"),
        };
    }

    pub fn into_text(self) -> Option<Cow<'a, str>> {
        match self {
            Value::Null => None,
            Value::Text(text) => Some(text),
            other => {
                let mut text = String::new();
                other.write(&mut text);
                Some(Cow::Owned(text))
            }
        }
    }

    pub fn to_boolean(&self) -> Option<bool> {
        match self {
            Value::Boolean(boolean) => Some(*boolean),
            Value::Text(text) => Some(trim(text).eq_ignore_ascii_case("true")),
            _ => None,
        }
    }

    /// `None` for null and for text that is not a number.
    pub fn to_number(&self) -> Result<Option<Number>, EvalError> {
        match self {
            Value::Null | Value::Boolean(_) => Ok(None),
            Value::Number(number) => Ok(Some(*number)),
            Value::Text(text) => Number::parse(text)
                .map_err(|_| EvalError::new(format_args!("{} does not fit 64 bits", quoted(text)))),
        }
    }
}

impl<'a> From<Cow<'a, str>> for Value<'a> {
    fn from(text: Cow<'a, str>) -> Self {
        Value::Text(text)
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Value::Text(Cow::Owned(text))
    }
}

impl From<bool> for Value<'_> {
    fn from(boolean: bool) -> Self {
        Value::Boolean(boolean)
    }
}

impl From<Number> for Value<'_> {
    fn from(number: Number) -> Self {
        Value::Number(number)
    }
}

impl From<i64> for Value<'_> {
    fn from(whole: i64) -> Self {
        Value::Number(Number::Whole(whole))
    }
}

impl From<f64> for Value<'_> {
    fn from(decimal: f64) -> Self {
        Value::Number(Number::Decimal(decimal))
    }
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Value::Null, Into::into)
    }
}
