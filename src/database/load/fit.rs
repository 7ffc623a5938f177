//! A value as its column takes it.
//!
//! Databases round, cut and guess in silence, and SQLite stores anything anywhere. So what would
//! not come back as it went in is refused here.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::database::values::time_of_day;
use crate::database::{Cell, Column, Dialect, Kind, postgres};
use crate::json;
use crate::record::{DecimalSeparator, Digits, Time, Timestamp, Value, as_plain, to_json};

const NANOS_PER_DAY: i128 = 86_400_000_000_000;
/// The integers of 64 bits that doubles do not tell apart.
const LOOSE_WHOLES: std::ops::Range<f64> = (1_u64 << 53) as f64..(1_u64 << 63) as f64;
const SQLITE_DIGITS: Fault =
    Fault::new("has more digits than SQLite keeps in a number", "a TEXT column keeps all");
const NOT_ISO: Fault =
    Fault::new("is not in ISO 8601", "--type NAME=date:PATTERN reads other dates");

/// How the input and the database spell values.
#[derive(Clone, Copy)]
pub struct Fitter {
    pub dialect: Dialect,
    pub decimal_separator: DecimalSeparator,
}

/// A [`Cell`] that may own its text.
pub enum Fitted<'a> {
    Plain(Cell<'a>),
    Text(String),
    Bytes(Vec<u8>),
}

impl<'a> From<Cow<'a, str>> for Fitted<'a> {
    #[inline]
    fn from(text: Cow<'a, str>) -> Self {
        match text {
            Cow::Borrowed(text) => Fitted::Plain(Cell::Text(text)),
            Cow::Owned(text) => Fitted::Text(text),
        }
    }
}

impl Fitted<'_> {
    #[inline]
    pub fn cell(&self) -> Cell<'_> {
        match self {
            Fitted::Plain(cell) => *cell,
            Fitted::Text(text) => Cell::Text(text),
            Fitted::Bytes(bytes) => Cell::Bytes(bytes),
        }
    }
}

/// Why a value does not fit.
pub struct Fault {
    /// The rest of a sentence about the value.
    pub cause: Cow<'static, str>,
    pub remedy: Option<&'static str>,
}

impl Fault {
    const fn new(cause: &'static str, remedy: &'static str) -> Self {
        Fault { cause: Cow::Borrowed(cause), remedy: Some(remedy) }
    }
}

impl<T: Into<Cow<'static, str>>> From<T> for Fault {
    fn from(cause: T) -> Self {
        Fault { cause: cause.into(), remedy: None }
    }
}

type Fit<'a> = Result<Fitted<'a>, Fault>;

fn integer<'a>(whole: i64) -> Fit<'a> {
    Ok(Fitted::Plain(Cell::Integer(whole)))
}

impl Fitter {
    #[inline]
    pub fn fit<'a>(self, value: &'a Value, column: &Column) -> Fit<'a> {
        let fitted = self.as_kind(value, &column.kind)?;
        if column.turns_text_to_numbers
            && column.kind != Kind::Json
            && let Cell::Text(text) = fitted.cell()
            && text.trim().parse::<f64>().is_ok_and(f64::is_finite)
        {
            return match as_plain(text, DecimalSeparator::Point) {
                Some(_) => sqlite_number(text),
                None => Err(Fault::new("would be turned into a number", "a TEXT column keeps it")),
            };
        }
        Ok(fitted)
    }

    #[inline]
    fn as_kind<'a>(self, value: &'a Value, kind: &Kind) -> Fit<'a> {
        match (kind, value) {
            (_, Value::Null | Value::Missing) => return Ok(Fitted::Plain(Cell::Null)),
            (Kind::Integer | Kind::Any, Value::Integer(whole)) => return integer(*whole),
            (Kind::Boolean | Kind::Any, Value::Boolean(truth)) => return integer((*truth).into()),
            (Kind::Bytes | Kind::Any, Value::Bytes(bytes)) => {
                return Ok(Fitted::Plain(Cell::Bytes(bytes)));
            }
            (_, Value::Bytes(_)) => return Err("is bytes, which its column does not hold".into()),
            (Kind::Array(element), Value::List(_)) => return self.array(value, element),
            (Kind::Other, Value::List(_)) if self.dialect == Dialect::Postgres => {
                return self.array(value, kind);
            }
            // A cell can hold JSON only as text. A string that came from JSON is one in JSON.
            (Kind::Json, Value::Text(text)) => {
                return match json::compact(text.as_bytes()) {
                    Ok(_) => Ok(Fitted::Plain(Cell::Text(text))),
                    Err(error) => Err(format!("is not JSON: {}", error.cause).into()),
                };
            }
            (Kind::Json, _) => return Ok(Fitted::Text(value.to_json())),
            _ => {}
        }
        let text = value.text().unwrap_or_default();
        match *kind {
            Kind::Any if value.kind() == json::Kind::Number => sqlite_number(&text),
            Kind::Text(Some(most)) if is_longer(&text, most as usize) => {
                Err(format!("is longer than the {most} characters that its column holds").into())
            }
            Kind::Any | Kind::Text(_) | Kind::Other | Kind::Json => Ok(text.into()),
            Kind::Boolean => match text.trim().to_ascii_lowercase().as_str() {
                "true" | "t" | "yes" | "y" | "1" => integer(1),
                "false" | "f" | "no" | "n" | "0" => integer(0),
                _ => Err("is not a boolean, such as true, no or 1".into()),
            },
            Kind::Integer => match text.parse() {
                Ok(whole) => integer(whole),
                Err(_) => self.whole(&self.number(value, text)?),
            },
            Kind::Float { is_single } => self.float(value, text, is_single),
            Kind::Decimal(size) => self.decimal(value, text, size),
            Kind::Bytes => match BASE64_STANDARD.decode(&*text) {
                Ok(bytes) if value.kind() == json::Kind::String => Ok(Fitted::Bytes(bytes)),
                _ => Err("is not Base64, which is how text holds bytes".into()),
            },
            Kind::Date | Kind::Time { .. } | Kind::Timestamp { .. }
                if self.is_own_time(&text, kind) =>
            {
                Ok(text.into())
            }
            Kind::Date => date(text),
            Kind::Time { digits } => {
                let Time(nanos) = time_of_day(&text).ok_or("is not a time, such as 09:30:00")?;
                check_fraction(nanos, digits).map(|()| text.into())
            }
            Kind::Timestamp { digits, is_zoned } => self.timestamp(text, digits, is_zoned),
            Kind::Array(_) if is_own_array(&text) && value.as_record().is_none() => Ok(text.into()),
            Kind::Array(ref element) => match Value::parse_untidy(&text) {
                Ok(list @ Value::List(_)) => self.array(&list, element),
                _ => Err("is not an array".into()),
            },
        }
    }

    /// In JSON's spelling.
    #[inline]
    fn number<'a>(self, value: &Value, text: Cow<'a, str>) -> Result<Cow<'a, str>, Fault> {
        if as_plain(&text, self.decimal_separator).is_some() || value.kind() == json::Kind::Number {
            return Ok(text);
        }
        to_json(text.trim(), self.decimal_separator).map(Cow::Owned).map_err(|_| {
            match to_json(text.trim(), DecimalSeparator::Comma) {
                Ok(_) => Fault::new(
                    "may have a decimal comma",
                    "give --decimal-comma or --decimal-point",
                ),
                Err(_) => "is not a number".into(),
            }
        })
    }

    fn whole<'a>(self, number: &str) -> Fit<'a> {
        let digits =
            Digits::of(number).and_then(|it| it.unscaled(0)).ok_or("is not a whole number")?;
        match digits.parse() {
            Ok(whole) => integer(whole),
            Err(_) if self.dialect == Dialect::Mysql => Ok(Fitted::Text(digits)),
            Err(_) => Err("is too large for a whole number of 64 bits".into()),
        }
    }

    #[inline]
    fn float<'a>(self, value: &Value, text: Cow<'a, str>, is_single: bool) -> Fit<'a> {
        let is_special = matches!(&*text, "NaN" | "Infinity" | "-Infinity");
        let number = if is_special { text } else { self.number(value, text)? };
        // Even a single-precision column keeps six digits, and PostgreSQL parses the text itself.
        if self.dialect == Dialect::Postgres && (is_special || number.len() <= 6) {
            return Ok(number.into());
        }
        let double: f64 = number.parse().map_err(|_| "is not a number")?;
        let stored = if is_single { f64::from(double as f32) } else { double };
        let is_kept = match self.dialect {
            Dialect::Sqlite if is_special => !double.is_nan(),
            _ if !stored.is_finite() => false,
            _ if stored == 0.0 => !number
                .split(['e', 'E'])
                .next()
                .unwrap_or_default()
                .contains(|it| ('1'..='9').contains(&it)),
            // A fraction is bound to be rounded, but a whole number may be an id.
            _ if stored.abs() > 1e7 && !number.contains(['.', 'e', 'E']) => {
                format!("{stored:.0}") == number
            }
            _ => true,
        };
        match (is_kept, self.dialect) {
            (false, _) => Err("cannot be kept in this floating-point column".into()),
            (true, Dialect::Postgres) => Ok(number.into()),
            (true, _) => Ok(Fitted::Plain(Cell::Float(double))),
        }
    }

    #[inline]
    fn decimal<'a>(self, value: &Value, text: Cow<'a, str>, size: Option<(u32, i32)>) -> Fit<'a> {
        if self.dialect == Dialect::Postgres && matches!(&*text, "NaN" | "Infinity" | "-Infinity") {
            return Ok(text.into());
        }
        let number = self.number(value, text)?;
        let digits = Digits::of(&number).ok_or("is out of range")?;
        let (whole, places) = digits.size();
        let (precision, scale) = size.unwrap_or((u32::MAX, places.cast_signed()));
        let fits = i64::from(places) <= scale.into()
            && i64::from(whole) + i64::from(scale) <= precision.into();
        if fits && !number.contains(['e', 'E']) {
            return Ok(number.into());
        }
        // A negative scale rounds to tens or hundreds.
        let (places, zeros) = (scale.max(0).cast_unsigned(), scale.min(0).unsigned_abs() as usize);
        let unscaled =
            digits.unscaled(places).filter(|it| it == "0" || it.ends_with(&"0".repeat(zeros)));
        let unscaled = unscaled.ok_or_else(|| Fault {
            cause: format!("has more than the {scale} decimal places of its column").into(),
            remedy: Some("--type NAME=decimal:N rounds"),
        })?;
        if unscaled.trim_start_matches('-').len().saturating_sub(zeros) > precision as usize {
            return Err(format!(
                "is too large for a decimal of {precision} digits with {scale} places"
            )
            .into());
        }
        Ok(Fitted::Text(Value::of_unscaled(&unscaled, places).to_json()))
    }

    /// Whether it is a special value of the server's, such as `infinity`, which is passed on unchecked.
    #[inline]
    fn is_own_time(self, text: &str, kind: &Kind) -> bool {
        match (self.dialect, kind) {
            (Dialect::Postgres, Kind::Time { .. }) => text == "24:00:00",
            (Dialect::Postgres, _) => {
                let digits = text.bytes().take_while(u8::is_ascii_digit).count();
                let has_long_year = (5..=7).contains(&digits) && text[digits..].starts_with('-');
                has_long_year || text.ends_with("infinity") || text.ends_with(" BC")
            }
            // Its times are also lengths of time.
            (Dialect::Mysql, Kind::Time { .. }) => {
                let hours = text.split_once(':').and_then(|(hours, _)| hours.parse::<i32>().ok());
                hours.is_some_and(|hours| hours > 23 || text.starts_with('-'))
            }
            (Dialect::Mysql, _) => matches!(text, "0000-00-00" | "0000-00-00 00:00:00"),
            (Dialect::Sqlite, _) => false,
        }
    }

    #[inline]
    fn timestamp<'a>(self, text: Cow<'a, str>, digits: u8, is_zoned: bool) -> Fit<'a> {
        let time = Timestamp::parse(&text).ok_or(NOT_ISO)?;
        check_fraction(time.nanos.into(), digits)?;
        let is_shifted = time.is_utc
            && !["Z", "z", "+00", "+0000", "+00:00"].iter().any(|utc| text.ends_with(utc));
        let is_usual = text.as_bytes().get(13) == Some(&b':') && !text.contains([',', '[']);
        match self.dialect {
            Dialect::Sqlite => Ok(text.into()),
            _ if is_shifted && !is_zoned => {
                Err("has an offset from UTC, which its column cannot hold".into())
            }
            Dialect::Postgres if is_usual => Ok(text.into()),
            Dialect::Postgres => Ok(Fitted::Text(time.to_string())),
            Dialect::Mysql if is_usual && !time.is_utc => Ok(text.into()),
            Dialect::Mysql => Ok(Fitted::Text(Timestamp { is_utc: false, ..time }.to_string())),
        }
    }

    /// PostgreSQL's spelling of a list.
    fn array(self, list: &Value, kind: &Kind) -> Fit<'static> {
        let Value::List(elements) = list else { unreachable!("it is given a list") };
        let element = |value: &Value| match value {
            Value::List(_) if *kind != Kind::Json => {
                Ok(self.array(value, kind)?.cell().to_string())
            }
            Value::Null => Ok("NULL".to_owned()),
            _ => {
                let fitted = self.as_kind(value, kind).map_err(|fault| Fault {
                    cause: format!("has an element that {}", fault.cause).into(),
                    ..fault
                })?;
                let mut text = Vec::new();
                postgres::write_text(fitted.cell(), &mut |part| text.extend_from_slice(part));
                let text = String::from_utf8_lossy(&text).replace('\\', r"\\");
                Ok(format!("\"{}\"", text.replace('"', "\\\"")))
            }
        };
        let elements = elements.iter().filter(|it| !it.is_missing()).map(element);
        let elements = elements.collect::<Result<Vec<_>, Fault>>()?;
        Ok(Fitted::Text(format!("{{{}}}", elements.join(","))))
    }
}

/// PostgreSQL's `{1,2}`, or `[0:1]={1,2}` for one that does not count from 1.
fn is_own_array(text: &str) -> bool {
    text.starts_with('{') || text.starts_with('[') && text.ends_with('}')
}

#[inline]
fn is_longer(text: &str, most: usize) -> bool {
    text.len() > most && text.chars().count() > most
}

#[inline]
fn date(text: Cow<'_, str>) -> Fit<'_> {
    if crate::record::Date::parse(&text).is_some() {
        return Ok(text.into());
    }
    match Timestamp::parse(&text).ok_or(NOT_ISO)?.to_nanos() % NANOS_PER_DAY {
        0 if text[11..].starts_with("00") => Ok(Fitted::Text(text[..10].to_owned())),
        _ => Err("has a time of day, which its column cannot hold".into()),
    }
}

#[inline]
fn check_fraction(nanos: i64, digits: u8) -> Result<(), Fault> {
    match nanos % 10_i64.pow(9 - u32::from(digits.min(9))) {
        0 => Ok(()),
        _ => {
            Err(format!("is finer than the {digits} digits of a second that its column keeps")
                .into())
        }
    }
}

/// SQLite's numbers are whole ones of 64 bits, and doubles.
fn sqlite_number(number: &str) -> Fit<'static> {
    if let Ok(whole) = number.parse() {
        return integer(whole);
    }
    let digits = Digits::of(number).ok_or(SQLITE_DIGITS)?;
    match number.parse() {
        // A column turns a whole double into an integer, which shows the digits that it has lost.
        Ok(double)
            if digits.survives_double(number) && !LOOSE_WHOLES.contains(&f64::abs(double)) =>
        {
            Ok(Fitted::Plain(Cell::Float(double)))
        }
        _ => integer(digits.unscaled(0).and_then(|whole| whole.parse().ok()).ok_or(SQLITE_DIGITS)?),
    }
}

/// Whether it is a number that SQLite keeps exactly only as text.
pub fn is_beyond_sqlite(value: &Value) -> bool {
    matches!(value, Value::Number(text) | Value::Decimal(text) if sqlite_number(text).is_err())
}
