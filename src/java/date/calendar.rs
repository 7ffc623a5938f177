//! Points in time, and the proleptic Gregorian calendar with US weeks.

use std::fmt;

use jiff::{SignedDuration, civil};

use super::Error;

pub(super) const NANOS_PER_SECOND: i64 = 1_000_000_000;
pub(super) const SECONDS_PER_DAY: i64 = 86_400;
pub(super) const NANOS_PER_DAY: i64 = SECONDS_PER_DAY * NANOS_PER_SECOND;
/// The calendar repeats, weekdays included, every 400 years. So the years that jiff has can stand
/// in for Java's, which run far past 9999.
pub(super) const DAYS_PER_CYCLE: i64 = 146_097;
pub(super) const MAX_YEAR: i64 = 999_999_999;
const EPOCH: civil::Date = civil::date(1970, 1, 1);

/// A point in time. It prints as ISO 8601 in UTC, with 0, 3, 6 or 9 fraction digits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instant {
    pub(super) seconds: i64,
    pub(super) nanos: u32,
}

impl Instant {
    pub fn now() -> Instant {
        Instant::from_millis(jiff::Timestamp::now().as_millisecond())
    }

    pub fn from_millis(millis: i64) -> Instant {
        Instant {
            seconds: millis.div_euclid(1000),
            nanos: millis.rem_euclid(1000) as u32 * 1_000_000,
        }
    }

    pub fn from_nanos(nanos: i128) -> Result<Instant, Error> {
        let seconds = nanos.div_euclid(NANOS_PER_SECOND.into());
        if seconds.abs() > i128::from(MAX_YEAR * 365 * SECONDS_PER_DAY) {
            return Err(Error::out_of_range());
        }
        Ok(Instant {
            seconds: seconds as i64,
            nanos: nanos.rem_euclid(NANOS_PER_SECOND.into()) as u32,
        })
    }

    /// Since the epoch, rounded down.
    pub fn to_millis(self) -> Result<i64, Error> {
        i64::try_from(self.to_nanos().div_euclid(1_000_000)).map_err(|_| Error::out_of_range())
    }

    pub fn to_nanos(self) -> i128 {
        i128::from(self.seconds) * i128::from(NANOS_PER_SECOND) + i128::from(self.nanos)
    }

    /// What clocks show that are `offset` seconds ahead of UTC.
    pub(super) fn at_offset(self, offset: i32) -> Local {
        let seconds = self.seconds + i64::from(offset);
        Local {
            date: Date::from_epoch_day(seconds.div_euclid(SECONDS_PER_DAY)),
            nano_of_day: seconds.rem_euclid(SECONDS_PER_DAY) * NANOS_PER_SECOND
                + i64::from(self.nanos),
        }
    }
}

impl fmt::Display for Instant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}Z", self.at_offset(0))
    }
}

/// A date and time of day in no zone. It prints as ISO 8601.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Local {
    pub date: Date,
    pub nano_of_day: i64,
}

impl Local {
    pub(super) fn at_offset(self, offset: i32) -> Instant {
        let second_of_day = self.nano_of_day / NANOS_PER_SECOND;
        Instant {
            seconds: self.date.epoch_day() * SECONDS_PER_DAY + second_of_day - i64::from(offset),
            nanos: (self.nano_of_day % NANOS_PER_SECOND) as u32,
        }
    }
}

impl fmt::Display for Local {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}T{}", self.date, Time(self.nano_of_day))
    }
}

/// A time of day, in nanoseconds. It prints as ISO 8601.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Time(pub i64);

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let seconds = self.0 / NANOS_PER_SECOND;
        let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
        let digits = with_pairs(*b"00:00:00", [(0, hour), (3, minute), (6, second)]);
        f.write_str(str::from_utf8(&digits).expect("ASCII"))?;
        match self.0 % NANOS_PER_SECOND {
            0 => Ok(()),
            nanos if nanos % 1_000_000 == 0 => write!(f, ".{:03}", nanos / 1_000_000),
            nanos if nanos % 1000 == 0 => write!(f, ".{:06}", nanos / 1000),
            nanos => write!(f, ".{nanos:09}"),
        }
    }
}

/// A day. It prints as ISO 8601.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Date {
    pub year: i64,
    pub(super) month: i64,
    pub(super) day: i64,
}

impl Date {
    /// A day past the end of the month becomes its last.
    pub fn clamped(year: i64, month: i64, day: i64) -> Date {
        let last = Date { year, month, day: 1 }.in_first_cycle().days_in_month();
        Date { year, month, day: day.min(last.into()) }
    }

    pub fn from_epoch_day(epoch_day: i64) -> Date {
        let date = EPOCH
            + SignedDuration::from_secs(epoch_day.rem_euclid(DAYS_PER_CYCLE) * SECONDS_PER_DAY);
        let year = i64::from(date.year()) + 400 * epoch_day.div_euclid(DAYS_PER_CYCLE);
        Date { year, month: date.month().into(), day: date.day().into() }
    }

    /// The same day of the cycle that starts in year 0.
    fn in_first_cycle(self) -> civil::Date {
        civil::date(self.year.rem_euclid(400) as i16, self.month as i8, self.day as i8)
    }

    pub fn epoch_day(self) -> i64 {
        let days = self.in_first_cycle().duration_since(EPOCH).as_secs() / SECONDS_PER_DAY;
        days + self.year.div_euclid(400) * DAYS_PER_CYCLE
    }

    pub(super) fn plus_days(self, days: i64) -> Date {
        Date::from_epoch_day(self.epoch_day() + days)
    }

    /// From 1 for Sunday.
    pub(super) fn weekday(self) -> i64 {
        self.in_first_cycle().weekday().to_sunday_one_offset().into()
    }

    pub(super) fn day_of_year(self) -> i64 {
        self.in_first_cycle().day_of_year().into()
    }

    /// The Saturday that ends this day's week, whose year is the week's year.
    pub(super) fn end_of_week(self) -> Date {
        self.plus_days(7 - self.weekday())
    }

    /// As it prints, if its year has four digits.
    #[inline]
    pub fn to_ascii(self) -> Option<[u8; 10]> {
        let Date { year: year @ 0..=9999, month, day } = self else { return None };
        Some(with_pairs(*b"0000-00-00", [(0, year / 100), (2, year % 100), (5, month), (8, day)]))
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.to_ascii() {
            Some(digits) => f.write_str(str::from_utf8(&digits).expect("ASCII")),
            None => write!(f, "{:+05}-{:02}-{:02}", self.year, self.month, self.day),
        }
    }
}

/// `form` with numbers of two digits at the given places, far faster than `{:02}` makes them.
#[inline]
fn with_pairs<const LENGTH: usize, const PAIRS: usize>(
    mut form: [u8; LENGTH],
    pairs: [(usize, i64); PAIRS],
) -> [u8; LENGTH] {
    for (at, number) in pairs {
        (form[at], form[at + 1]) = (b'0' + number as u8 / 10, b'0' + number as u8 % 10);
    }
    form
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_in_any_cycle_agree_with_jiff() {
        for day in (-4_000_000..2_900_000).step_by(997) {
            let theirs = jiff::Timestamp::from_second(day * SECONDS_PER_DAY).unwrap();
            let theirs = jiff::tz::Offset::UTC.to_datetime(theirs);
            let ours = Date::from_epoch_day(day);
            let expected = (theirs.year().into(), theirs.month().into(), theirs.day().into());
            assert_eq!((ours.year, ours.month, ours.day), expected);
            assert_eq!(ours.epoch_day(), day);
        }
    }
}
