//! Amounts of time such as `3 days`, and adding them to an instant.

use std::str::FromStr;

use super::calendar::{Date, Local, MAX_YEAR, NANOS_PER_SECOND};
use super::{Error, Instant, Zone};
use crate::java::number::is_digits;

#[derive(Clone, Copy, Debug)]
pub struct Amount {
    count: i128,
    unit: Unit,
}

/// Days and months follow the calendar, so their length varies.
#[derive(Clone, Copy, Debug)]
enum Unit {
    Nanosecond,
    Day,
    Month,
}

impl FromStr for Amount {
    type Err = Error;

    fn from_str(text: &str) -> Result<Amount, Error> {
        let malformed = || {
            Error::new(
                "expected a whole number, a space and one of nanoseconds, seconds, minutes, \
                 hours, days, weeks, months and years",
            )
        };
        let (digits, unit) = text.trim().split_once(char::is_whitespace).ok_or_else(malformed)?;
        let unit = unit.trim_start().to_ascii_lowercase();
        let (unit, size) = match unit.strip_suffix('s').unwrap_or(&unit) {
            _ if !is_digits(digits, 10) => return Err(malformed()),
            "nanosecond" => (Unit::Nanosecond, 1),
            "second" => (Unit::Nanosecond, NANOS_PER_SECOND),
            "minute" => (Unit::Nanosecond, 60 * NANOS_PER_SECOND),
            "hour" => (Unit::Nanosecond, 3600 * NANOS_PER_SECOND),
            "day" => (Unit::Day, 1),
            "week" => (Unit::Day, 7),
            "month" => (Unit::Month, 1),
            "year" => (Unit::Month, 12),
            _ => return Err(malformed()),
        };
        let count: i64 = digits.parse().map_err(|_| Error::new("the number is too large"))?;
        let count = i128::from(count) * i128::from(size);
        Ok(Amount { count, unit })
    }
}

impl Amount {
    pub fn negated(self) -> Amount {
        Amount { count: -self.count, ..self }
    }

    /// Days and months keep the time that clocks in `zone` show, and stop at the month's end.
    pub fn add_to(self, instant: Instant, zone: &Zone) -> Result<Instant, Error> {
        let offset = zone.offset_at(instant);
        let local = instant.at_offset(offset);
        let date = match (self.unit, self.count) {
            (Unit::Nanosecond, count) => return Instant::from_nanos(instant.to_nanos() + count),
            (_, count) if count.abs() > MAX_YEAR.into() => return Err(Error::out_of_range()),
            (Unit::Day, count) => local.date.plus_days(count as i64),
            (Unit::Month, count) => {
                let months = local.date.year * 12 + local.date.month - 1 + count as i64;
                Date::clamped(months.div_euclid(12), months.rem_euclid(12) + 1, local.date.day)
            }
        };
        let local = Local { date, ..local };
        Instant::from_nanos(local.at_offset(zone.offset_for(local, Some(offset))).to_nanos())
    }
}
