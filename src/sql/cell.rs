//! A value as SQLite holds it.
//!
//! SQLite's own numbers lose digits and spellings, and it has no booleans or dates. So every value
//! but null and bytes is a text there: plain text as it is, and all else after a mark and its kind.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use rusqlite::types::{Assign, ToSql, ValueRef};

use super::culprit;
use crate::java::decimal::Decimal;
use crate::record::{self, DecimalSeparator, Time, Unit, Value};

const MARK: char = '\u{1}';
/// Stands between the number and the spelling of a [`Kind::Spelled`].
const BETWEEN: char = '\u{1f}';

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Kind {
    Null = b'0',
    Text = b't',
    /// Text that its file may mean as another number than JSON would, such as `1.234`.
    Doubtful = b'?',
    Number = b'n',
    Decimal = b'd',
    Float = b'f',
    /// A number that JSON would spell otherwise, such as `1,5`. It comes out as text.
    Spelled = b's',
    Boolean = b'b',
    /// A list or a record.
    Json = b'j',
    Date = b'D',
    Time = b'T',
    Timestamp = b'S',
    /// In base64.
    Bytes = b'x',
}

#[derive(Clone)]
pub struct Cell<'a> {
    pub kind: Kind,
    text: Cow<'a, str>,
}

impl Kind {
    #[inline]
    pub fn of(byte: u8) -> Option<Kind> {
        use Kind::*;
        [
            Number, Text, Decimal, Float, Spelled, Boolean, Json, Date, Time, Timestamp, Doubtful,
            Bytes,
        ]
        .into_iter()
        .find(|kind| *kind as u8 == byte)
    }

    #[inline]
    pub fn is_number(self) -> bool {
        matches!(self, Kind::Number | Kind::Decimal | Kind::Float | Kind::Spelled)
    }
}

/// Whether `text` is a number as JSON spells it.
#[inline]
pub fn is_json_number(text: &str) -> bool {
    fn after_digits(bytes: &[u8]) -> Option<&[u8]> {
        let count = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then(|| &bytes[count..])
    }
    let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let mut rest = unsigned.strip_prefix(b"0").or_else(|| after_digits(unsigned));
    if let Some([b'.', fraction @ ..]) = rest {
        rest = after_digits(fraction);
    }
    if let Some([b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..]) = rest {
        // With more digits it is a code, such as 12E4567.
        rest = after_digits(exponent).filter(|_| exponent.len() <= 3);
    }
    rest.is_some_and(<[u8]>::is_empty)
}

impl<'a> Cell<'a> {
    pub const NULL: Cell<'static> = Cell { kind: Kind::Null, text: Cow::Borrowed("") };

    #[inline]
    pub fn new(kind: Kind, text: impl Into<Cow<'a, str>>) -> Self {
        Cell { kind, text: text.into() }
    }

    pub fn of_text(text: impl Into<Cow<'a, str>>) -> Self {
        Cell::new(Kind::Text, text)
    }

    pub fn of_truth(truth: bool) -> Self {
        Cell::new(Kind::Boolean, if truth { "true" } else { "false" })
    }

    pub fn of_integer(whole: i64) -> Self {
        Cell::new(Kind::Number, whole.to_string())
    }

    /// With all its places, so that 1.50 and 2.50 make 4.00.
    pub fn of_decimal(number: &Decimal) -> Self {
        let places = match number {
            Decimal::Small(_, places) => u32::from(*places),
            Decimal::Big(big) => big.fractional_digit_count().try_into().unwrap_or(0),
        };
        Cell::new(Kind::Number, number.rounded(places))
    }

    /// Gives a computed number the type of a decimal, if an operand had it.
    pub fn typed(self, is_decimal: bool) -> Self {
        if is_decimal { Cell { kind: Kind::Decimal, ..self } } else { self }
    }

    pub fn of_float(float: f64) -> Self {
        Cell::new(Kind::Float, Value::Float(float).text().unwrap_or_default().into_owned())
    }

    pub fn of_spelled(number: &str, spelling: &str) -> Self {
        Cell::new(Kind::Spelled, format!("{number}{BETWEEN}{spelling}"))
    }

    #[inline]
    pub fn of_value(value: &'a Value) -> Self {
        let kind = match value {
            Value::Missing | Value::Null => return Cell::NULL,
            Value::Text(_) | Value::Quoted(_) => Kind::Text,
            Value::Integer(_) | Value::Number(_) => Kind::Number,
            Value::Decimal(_) => Kind::Decimal,
            Value::Float(_) => Kind::Float,
            Value::Boolean(_) => Kind::Boolean,
            Value::List(_) | Value::Record(_) => Kind::Json,
            Value::Date(_) => Kind::Date,
            Value::Time(_) => Kind::Time,
            Value::Timestamp(_) => Kind::Timestamp,
            Value::Bytes(_) => Kind::Bytes,
        };
        Cell::new(kind, value.text().unwrap_or_default())
    }

    /// What one of SQLite's own functions gave, in which a mark means nothing.
    #[inline]
    pub fn of_native(value: ValueRef<'a>) -> Self {
        match value {
            ValueRef::Null => Cell::NULL,
            ValueRef::Integer(whole) => Cell::of_integer(whole),
            ValueRef::Real(float) => Cell::of_float(float),
            ValueRef::Text(text) => match str::from_utf8(text) {
                Ok(text) => Cell::of_text(text),
                Err(_) => Cell::of_text(String::from_utf8_lossy(text)),
            },
            ValueRef::Blob(bytes) => Cell::new(Kind::Bytes, BASE64_STANDARD.encode(bytes)),
        }
    }

    #[inline]
    pub fn read(value: ValueRef<'a>) -> Self {
        match Cell::of_native(value) {
            Cell { kind: Kind::Text, text: Cow::Borrowed(stored) } => Cell::of_stored(stored),
            other => other,
        }
    }

    #[inline]
    pub fn of_stored(stored: &'a str) -> Self {
        match stored.strip_prefix(MARK).and_then(|rest| Kind::of(rest.bytes().next()?)) {
            Some(kind) => Cell::new(kind, &stored[2..]),
            None => Cell::of_text(stored),
        }
    }

    /// As SQLite holds it, unless it is null or bytes.
    #[inline]
    pub fn stored(&self) -> Cow<'_, str> {
        if self.kind == Kind::Text && !self.text.starts_with(MARK) {
            return Cow::Borrowed(&self.text);
        }
        let mut stored = String::with_capacity(self.text.len() + 2);
        stored.push(MARK);
        stored.push(char::from(self.kind as u8));
        (stored + &self.text).into()
    }

    pub fn into_owned(self) -> Cell<'static> {
        Cell::new(self.kind, self.text.into_owned())
    }

    #[inline]
    pub fn is_null(&self) -> bool {
        self.kind == Kind::Null
    }

    /// As it was written.
    #[inline]
    pub fn text(&self) -> &str {
        match self.kind {
            Kind::Spelled => self.text.split_once(BETWEEN).unwrap_or_default().1,
            _ => &self.text,
        }
    }

    /// As JSON spells it, if it is a number.
    #[inline]
    pub fn digits(&self) -> Option<&str> {
        match self.kind {
            Kind::Spelled => Some(self.text.split_once(BETWEEN)?.0),
            kind => kind.is_number().then_some(&self.text),
        }
    }

    /// As [`digits`](Self::digits), also for a boolean or a text that is a number. Blank text is null.
    #[inline]
    pub fn as_digits(&self) -> Result<Option<Cow<'_, str>>, String> {
        if let Some(digits) = self.digits() {
            return Ok(Some(digits.into()));
        }
        let text = self.text.trim();
        match self.kind {
            Kind::Null | Kind::Text if text.is_empty() => Ok(None),
            Kind::Boolean => Ok(Some(if text == "true" { "1" } else { "0" }.into())),
            Kind::Text if is_json_number(text) => Ok(Some(text.into())),
            Kind::Text if let Ok(json) = record::to_json(text, DecimalSeparator::LikelyPoint) => {
                Ok(Some(json.into()))
            }
            _ => Err(self.is_no_number()),
        }
    }

    #[cold]
    fn is_no_number(&self) -> String {
        let has_separators =
            self.text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b',' | b'.' | b'-'))
                && self.text.contains([',', '.']);
        let hint = match self.kind {
            Kind::Text | Kind::Doubtful if has_separators => {
                "; --decimal-comma or --decimal-point says how to read it"
            }
            Kind::Text => "; if it stands for no value, give it to --null-string",
            _ => "",
        };
        format!("{} is not a number{hint}", culprit::name(self.text()))
    }

    #[inline]
    pub fn as_decimal(&self) -> Result<Option<Decimal>, String> {
        let Some(digits) = self.as_digits()? else { return Ok(None) };
        let is_finite = digits.ends_with(|last: char| last.is_ascii_digit());
        match is_finite.then(|| Decimal::parse(&digits)).flatten() {
            None => Err(format!("{} is beyond what can be computed with", culprit::name(&digits))),
            number => Ok(number),
        }
    }

    pub fn as_float(&self) -> Result<Option<f64>, String> {
        Ok(self.as_digits()?.map(|digits| digits.parse().unwrap_or(f64::NAN)))
    }

    #[inline]
    pub fn as_truth(&self) -> Result<Option<bool>, String> {
        match self.text.trim() {
            text if text.eq_ignore_ascii_case("true") => Ok(Some(true)),
            text if text.eq_ignore_ascii_case("false") => Ok(Some(false)),
            text => match self.as_float() {
                Ok(number) => Ok(number.map(|number| number != 0.0)),
                Err(_) => Err(format!("{} is neither true nor false", culprit::name(text))),
            },
        }
    }

    pub fn to_value(&self) -> Value<'_> {
        let text = self.text();
        let plain = Value::Text(text.into());
        let typed = match self.kind {
            Kind::Null => Some(Value::Null),
            Kind::Text | Kind::Doubtful | Kind::Spelled => None,
            Kind::Number => Some(Value::Number(text.into())),
            Kind::Decimal => Some(Value::Decimal(text.into())),
            Kind::Float => text.parse().ok().map(Value::Float),
            Kind::Boolean => Some(Value::Boolean(text == "true")),
            Kind::Json => Some(Value::parse(text)),
            Kind::Date => plain.to_date().map(Value::Date),
            Kind::Time => plain.to_time_count(Unit::Nanos).map(|nanos| Value::Time(Time(nanos))),
            Kind::Timestamp => plain.to_timestamp().map(Value::Timestamp),
            Kind::Bytes => BASE64_STANDARD.decode(text).ok().map(|it| Value::Bytes(it.into())),
        };
        typed.unwrap_or(plain)
    }
}

impl ToSql for Cell<'_> {
    #[inline]
    fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
        match self.kind {
            Kind::Null => to.assign_null(),
            Kind::Bytes => {
                to.assign_transient_blob(BASE64_STANDARD.decode(self.text()).unwrap_or_default())
            }
            _ => to.assign_transient_text(self.stored()),
        }
    }
}
