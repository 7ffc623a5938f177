//! One typed value. What is not changed keeps the text that it was read from.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use smallvec::SmallVec;

use super::fields::{Field, Record};
use super::time::{Date, Time, Timestamp};
use crate::java::decimal::Decimal;
use crate::json::{self, Kind};

/// The position of each child on the way from the top of a record to one value.
pub type Location = SmallVec<[u32; 4]>;

#[derive(Clone, Default)]
pub enum Value<'a> {
    /// Holds the position of a field or an element that is not there, and is never written.
    #[default]
    Missing,
    Null,
    Boolean(bool),
    Integer(i64),
    /// A number from text that does not say which type it is, spelled as in JSON.
    Number(Cow<'a, str>),
    /// An exact decimal, spelled as in JSON, with as many places as its scale and no exponent.
    Decimal(Cow<'a, str>),
    Float(f64),
    Text(Cow<'a, str>),
    /// Text that still has JSON's quotes and escapes. Read it with [`text`](Self::text).
    Quoted(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
    Date(Date),
    Time(Time),
    Timestamp(Timestamp),
    List(Vec<Value<'a>>),
    Record(Record<'a>),
}

impl<'a> Value<'a> {
    pub const MISSING: &'static Value<'static> = &Value::Missing;

    /// The double that prints as `single` does, so that 0.1 does not become 0.10000000149.
    pub fn of_f32(single: f32) -> Self {
        Value::Float(single.to_string().parse().expect("a float prints as one"))
    }

    /// The decimal that is `unscaled`, a whole number as text, with `scale` places.
    pub fn of_unscaled(unscaled: &str, scale: u32) -> Value<'static> {
        Value::Decimal(crate::java::decimal::with_point(unscaled, scale as usize).into())
    }

    pub fn into_owned(self) -> Value<'static> {
        let own = |text: Cow<str>| Cow::Owned(text.into_owned());
        match self {
            Value::Missing => Value::Missing,
            Value::Null => Value::Null,
            Value::Boolean(truth) => Value::Boolean(truth),
            Value::Integer(whole) => Value::Integer(whole),
            Value::Number(text) => Value::Number(own(text)),
            Value::Decimal(text) => Value::Decimal(own(text)),
            Value::Float(float) => Value::Float(float),
            Value::Text(text) => Value::Text(own(text)),
            Value::Quoted(text) => Value::Quoted(own(text)),
            Value::Bytes(bytes) => Value::Bytes(bytes.into_owned().into()),
            Value::Date(date) => Value::Date(date),
            Value::Time(time) => Value::Time(time),
            Value::Timestamp(timestamp) => Value::Timestamp(timestamp),
            Value::List(elements) => {
                Value::List(elements.into_iter().map(Value::into_owned).collect())
            }
            Value::Record(record) => {
                let owned =
                    |field: Field| Field::new(field.name.into_owned(), field.value.into_owned());
                Value::Record(record.into_fields().into_iter().map(owned).collect())
            }
        }
    }

    #[inline]
    pub fn is_missing(&self) -> bool {
        matches!(self, Value::Missing)
    }

    /// Whether it is null or missing.
    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Missing | Value::Null)
    }

    /// What it is in JSON.
    #[inline]
    pub fn kind(&self) -> Kind {
        match self {
            Value::Missing | Value::Null => Kind::Null,
            Value::Boolean(_) => Kind::Bool,
            Value::Integer(_) | Value::Number(_) | Value::Decimal(_) => Kind::Number,
            Value::Float(float) if float.is_finite() => Kind::Number,
            Value::List(_) => Kind::Array,
            Value::Record(_) => Kind::Object,
            _ => Kind::String,
        }
    }

    /// As an expression or a cell has it: times in ISO 8601, bytes in base64, lists and records as
    /// JSON, and null as none.
    #[inline]
    pub fn text(&self) -> Option<Cow<'_, str>> {
        match self {
            Value::Missing | Value::Null => None,
            Value::Text(text) | Value::Number(text) | Value::Decimal(text) => {
                Some(Cow::Borrowed(text))
            }
            Value::Quoted(json) => Some(json::bare(json)),
            Value::Boolean(truth) => Some(if *truth { "true" } else { "false" }.into()),
            other => Some(other.spelled().into()),
        }
    }

    fn spelled(&self) -> String {
        match self {
            Value::Float(float) if float.is_nan() => "NaN".to_owned(),
            Value::Float(f64::INFINITY) => "Infinity".to_owned(),
            Value::Float(f64::NEG_INFINITY) => "-Infinity".to_owned(),
            Value::Bytes(bytes) => BASE64_STANDARD.encode(bytes),
            Value::Date(date) => date.to_string(),
            Value::Time(time) => time.to_string(),
            Value::Timestamp(timestamp) => timestamp.to_string(),
            other => other.to_json(),
        }
    }

    /// A whole number that fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self {
            Value::Integer(whole) => Some(*whole),
            Value::Number(text) | Value::Decimal(text) => text.parse().ok(),
            _ => None,
        }
    }

    /// Any number, as the nearest double.
    #[inline]
    pub fn to_f64(&self) -> Option<f64> {
        match self {
            Value::Integer(whole) => Some(*whole as f64),
            Value::Float(float) => Some(*float),
            Value::Number(text) | Value::Decimal(text) => text.parse().ok(),
            _ => None,
        }
    }

    /// A number times ten to the `scale`, as text, if that is whole: `"150"` for 1.5 and 2.
    pub fn to_unscaled(&self, scale: u32) -> Option<String> {
        let text = self.text().filter(|_| self.kind() == Kind::Number)?;
        super::number::Digits::of(&text)?.unscaled(scale)
    }

    /// As [`to_unscaled`](Self::to_unscaled), if that has at most `precision` digits, up to 18.
    #[inline]
    pub fn to_short_unscaled(&self, precision: u32, scale: u32) -> Option<i64> {
        if let Value::Decimal(text) = self
            && let Some(Decimal::Small(units, places)) = Decimal::parse(text)
            && u32::from(places) == scale
        {
            return (units.unsigned_abs() < 10u64.pow(precision)).then_some(units);
        }
        let text = self.text().filter(|_| self.kind() == Kind::Number)?;
        super::number::Digits::of(&text)?.short_unscaled(precision, scale)
    }

    #[inline]
    pub fn as_record(&self) -> Option<&Record<'a>> {
        if let Value::Record(record) = self { Some(record) } else { None }
    }

    /// `location` must have been found in this value.
    #[inline]
    pub fn at(&self, location: &[u32]) -> &Value<'a> {
        location.iter().fold(self, |value, &at| match value {
            Value::Record(record) => &record.fields()[at as usize].value,
            Value::List(elements) => &elements[at as usize],
            _ => unreachable!("a location leads through records and lists"),
        })
    }

    /// None if a value on the way has been replaced since `location` was found.
    #[inline]
    pub fn at_mut(&mut self, location: &[u32]) -> Option<&mut Value<'a>> {
        location.iter().try_fold(self, |value, &at| match value {
            Value::Record(record) => record.value_mut(at as usize),
            Value::List(elements) => elements.get_mut(at as usize),
            _ => None,
        })
    }

    /// The nearest key above `location`.
    pub fn name_at(&self, location: &[u32]) -> &str {
        let name = |depth| {
            Some(&*self.at(&location[..depth]).as_record()?.fields()[location[depth] as usize].name)
        };
        (0..location.len()).rev().find_map(name).unwrap_or("root")
    }
}
