//! Dates and times as counts since 1970, which is how typed formats store them.

use std::fmt;

use jiff::civil;
use jiff::fmt::temporal::Pieces;

use super::value::Value;
pub use crate::java::date::Time;
use crate::java::date::{self, Local};

const NANOS_PER_SECOND: i64 = 1_000_000_000;
const SECONDS_PER_DAY: i64 = 86_400;

/// Days since 1970. It prints as ISO 8601.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Date(pub i32);

/// It prints as ISO 8601, with 0, 3, 6 or 9 digits of a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timestamp {
    pub seconds: i64,
    pub nanos: u32,
    /// It is a point in time. Otherwise it is what a clock showed, in a zone that is not known.
    pub is_utc: bool,
}

/// How finely a format counts time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    Millis,
    Micros,
    Nanos,
}

impl Unit {
    /// The nanoseconds in one.
    pub fn nanos(self) -> i64 {
        match self {
            Unit::Millis => 1_000_000,
            Unit::Micros => 1000,
            Unit::Nanos => 1,
        }
    }

    /// `nanos` in this unit, unless that loses digits.
    fn count(self, nanos: i128) -> Option<i64> {
        let each = i128::from(self.nanos());
        i64::try_from(nanos / each).ok().filter(|_| nanos % each == 0)
    }
}

impl Date {
    /// None if there is no such day.
    pub fn of(year: i16, month: i8, day: i8) -> Option<Date> {
        civil::Date::new(year, month, day).ok().map(Date::from)
    }

    /// Reads `2024-01-31`.
    #[inline]
    pub fn parse(text: &str) -> Option<Date> {
        let number = |digits: &[u8]| {
            let add = |sum, digit: &u8| {
                digit.is_ascii_digit().then(|| sum * 10 + i16::from(digit - b'0'))
            };
            digits.iter().try_fold(0, add)
        };
        let text @ [_, _, _, _, b'-', _, _, b'-', _, _] = text.as_bytes() else { return None };
        Date::of(number(&text[..4])?, number(&text[5..7])? as i8, number(&text[8..])? as i8)
    }

    /// As it prints, if its year has four digits.
    #[inline]
    pub(super) fn to_ascii(self) -> Option<[u8; 10]> {
        date::Date::from_epoch_day(self.0.into()).to_ascii()
    }

    /// That time of this day, in no zone.
    pub fn at(self, Time(nanos): Time) -> Timestamp {
        let midnight = i128::from(self.0) * i128::from(SECONDS_PER_DAY * NANOS_PER_SECOND);
        Timestamp::of_nanos(midnight + i128::from(nanos), false)
    }
}

impl From<civil::Date> for Date {
    fn from(day: civil::Date) -> Self {
        Date((day.duration_since(civil::date(1970, 1, 1)).as_secs() / SECONDS_PER_DAY) as i32)
    }
}

fn time_of(time: civil::Time) -> Time {
    Time(time.duration_since(civil::Time::midnight()).as_nanos() as i64)
}

impl Timestamp {
    pub fn of_count(count: i64, unit: Unit, is_utc: bool) -> Self {
        Self::of_nanos(i128::from(count) * i128::from(unit.nanos()), is_utc)
    }

    pub fn of_nanos(nanos: i128, is_utc: bool) -> Self {
        let second = i128::from(NANOS_PER_SECOND);
        let (seconds, nanos) = (nanos.div_euclid(second) as i64, nanos.rem_euclid(second) as u32);
        Timestamp { seconds, nanos, is_utc }
    }

    pub fn to_nanos(self) -> i128 {
        i128::from(self.seconds) * i128::from(NANOS_PER_SECOND) + i128::from(self.nanos)
    }

    /// Reads `2024-01-31T09:30:00`, also with a space for the T, or with no time. With an offset
    /// it is a point in time.
    pub fn parse(text: &str) -> Option<Timestamp> {
        Date::parse(text.get(..10)?)?;
        let pieces = Pieces::parse(text).ok()?;
        let shown = Date::from(pieces.date()).at(time_of(pieces.time().unwrap_or_default()));
        Some(match pieces.to_numeric_offset() {
            Some(offset) => {
                let seconds = shown.seconds - i64::from(offset.seconds());
                Timestamp { seconds, is_utc: true, ..shown }
            }
            None => shown,
        })
    }
}

impl Value<'_> {
    /// A date, or ISO 8601 text of one. A whole number counts days.
    pub fn to_date(&self) -> Option<Date> {
        match (self, self.to_i64()) {
            (Value::Date(date), _) => Some(*date),
            (_, Some(days)) => days.try_into().ok().map(Date),
            (other, None) => Date::parse(&other.text()?),
        }
    }

    /// A time of day, or ISO 8601 text of one, as a count in `unit`. A whole number is that count.
    pub fn to_time_count(&self, unit: Unit) -> Option<i64> {
        let Time(nanos) = match (self, self.to_i64()) {
            (Value::Time(time), _) => *time,
            (_, Some(count)) => return Some(count),
            (other, None) => {
                let text = other.text().filter(|text| text.as_bytes().get(2) == Some(&b':'))?;
                time_of(text.parse().ok()?)
            }
        };
        unit.count(nanos.into())
    }

    /// A timestamp or a date, or ISO 8601 text of one.
    pub fn to_timestamp(&self) -> Option<Timestamp> {
        match self {
            Value::Timestamp(timestamp) => Some(*timestamp),
            Value::Date(date) => Some(date.at(Time(0))),
            other => Timestamp::parse(&other.text()?),
        }
    }

    /// As [`to_timestamp`](Self::to_timestamp), as a count in `unit`. A whole number is that count.
    pub fn to_timestamp_count(&self, unit: Unit) -> Option<i64> {
        self.to_i64().or_else(|| unit.count(self.to_timestamp()?.to_nanos()))
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        date::Date::from_epoch_day(self.0.into()).fmt(f)
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let local = Local {
            date: date::Date::from_epoch_day(self.seconds.div_euclid(SECONDS_PER_DAY)),
            nano_of_day: self.seconds.rem_euclid(SECONDS_PER_DAY) * NANOS_PER_SECOND
                + i64::from(self.nanos),
        };
        write!(f, "{local}{}", if self.is_utc { "Z" } else { "" })
    }
}
