//! The parts of dates, and arithmetic on them. A time with an offset counts in UTC.

use jiff::tz::TimeZone;

use super::{Call, Outcome};
use crate::record::{Date, Time, Timestamp, Unit, Value};
use crate::sql::cell::Cell;
use crate::sql::culprit;

const NANOS_PER_SECOND: i128 = 1_000_000_000;
const NANOS_PER_DAY: i128 = 86_400 * NANOS_PER_SECOND;
const OUT_OF_RANGE: &str = "the date is out of range";

/// The length of a unit.
enum Step {
    Months(i64),
    Nanos(i128),
}

impl Step {
    fn named(unit: &str) -> Result<Step, String> {
        Ok(match unit.to_ascii_lowercase().trim_end_matches('s') {
            "year" => Step::Months(12),
            "quarter" => Step::Months(3),
            "month" => Step::Months(1),
            "week" => Step::Nanos(7 * NANOS_PER_DAY),
            "day" => Step::Nanos(NANOS_PER_DAY),
            "hour" => Step::Nanos(3600 * NANOS_PER_SECOND),
            "minute" => Step::Nanos(60 * NANOS_PER_SECOND),
            "second" => Step::Nanos(NANOS_PER_SECOND),
            _ => return Err(format!("{} is no unit of time", culprit::name(unit))),
        })
    }
}

pub fn is_unit(name: &str) -> bool {
    Step::named(name).is_ok()
}

pub fn no_date(text: &str) -> String {
    format!(
        "{} is no date in ISO 8601; --type FIELD=date:PATTERN reads other forms",
        culprit::name(text)
    )
}

fn time_of(text: &str) -> Result<Timestamp, String> {
    Timestamp::parse(text.trim()).ok_or_else(|| no_date(text))
}

fn civil(time: Timestamp) -> Result<jiff::civil::DateTime, String> {
    let instant = jiff::Timestamp::from_second(time.seconds).map_err(|_| OUT_OF_RANGE)?;
    Ok(TimeZone::UTC.to_datetime(instant))
}

/// The months since the year 0, and the day of the month.
fn month_and_day(time: Timestamp) -> Result<(i64, i8), String> {
    civil(time).map(|it| (i64::from(it.year()) * 12 + i64::from(it.month()) - 1, it.day()))
}

/// The reverse, in nanoseconds. A shorter month gives its last day.
fn start_of(month: i64, day: i8) -> Result<i128, String> {
    let year = month.div_euclid(12).try_into().map_err(|_| OUT_OF_RANGE)?;
    let date = (1..=day).rev().find_map(|day| Date::of(year, month.rem_euclid(12) as i8 + 1, day));
    Ok(date.ok_or(OUT_OF_RANGE)?.at(Time(0)).to_nanos())
}

fn months_later(time: Timestamp, months: i64) -> Result<i128, String> {
    let (month, day) = month_and_day(time)?;
    Ok(start_of(month.saturating_add(months), day)? + time.to_nanos().rem_euclid(NANOS_PER_DAY))
}

/// A date stays a date for as long as it falls on midnight.
fn like(original: &str, nanos: i128) -> Outcome {
    i64::try_from(nanos / NANOS_PER_SECOND).map_err(|_| OUT_OF_RANGE)?;
    let time = Timestamp::of_nanos(nanos, time_of(original)?.is_utc);
    civil(time)?;
    let value = match day_and_time(time) {
        (day, Time(0)) if !original.contains(':') => Value::Date(day),
        _ => Value::Timestamp(time),
    };
    Ok(Cell::of_value(&value).into_owned())
}

/// Takes a unit, a count and a time.
pub fn add(call: &Call) -> Outcome {
    let (count, time) = (call.integer(1, 0)?, time_of(call.text(2))?);
    let nanos = match Step::named(call.text(0))? {
        Step::Months(months) => months_later(time, months.saturating_mul(count))?,
        Step::Nanos(nanos) => time.to_nanos() + nanos * i128::from(count),
    };
    like(call.text(2), nanos)
}

/// Takes a unit and two times, and counts the whole units from the first to the second.
pub fn difference(call: &Call) -> Outcome {
    let (start, end) = (time_of(call.text(1))?, time_of(call.text(2))?);
    let nanos = end.to_nanos() - start.to_nanos();
    Ok(Cell::of_integer(match Step::named(call.text(0))? {
        Step::Nanos(step) => (nanos / step) as i64,
        Step::Months(step) => {
            let months = month_and_day(end)?.0 - month_and_day(start)?.0;
            let is_short =
                (months_later(start, months)? - end.to_nanos()).signum() == nanos.signum();
            (months - i64::from(is_short) * months.signum()) / step
        }
    }))
}

/// Takes a unit and a time. A week starts on Monday.
pub fn truncate(call: &Call) -> Outcome {
    const A_MONDAY: i128 = 4 * NANOS_PER_DAY;
    let time = time_of(call.text(1))?;
    let nanos = match Step::named(call.text(0))? {
        Step::Months(step) => start_of(month_and_day(time)?.0.div_euclid(step) * step, 1)?,
        Step::Nanos(step) => time.to_nanos() - (time.to_nanos() - A_MONDAY).rem_euclid(step),
    };
    like(call.text(1), nanos)
}

pub fn day_and_time(time: Timestamp) -> (Date, Time) {
    let nanos = time.to_nanos();
    (Date(nanos.div_euclid(NANOS_PER_DAY) as i32), Time(nanos.rem_euclid(NANOS_PER_DAY) as i64))
}

/// Takes the name of a part and a date or time.
pub fn extract(call: &Call) -> Outcome {
    let (part, value) = (call.text(0), Value::Text(call.text(1).trim().into()));
    let of_day = || Some(Date(0).at(Time(value.to_time_count(Unit::Nanos)?)));
    let is_of_day = matches!(part, "hour" | "minute" | "second");
    let time =
        time_of(call.text(1)).or_else(|cause| of_day().filter(|_| is_of_day).ok_or(cause))?;
    let shown = civil(time)?;
    Ok(Cell::of_integer(match part {
        "year" => shown.year().into(),
        "quarter" => ((shown.month() + 2) / 3).into(),
        "month" => shown.month().into(),
        "week" => shown.iso_week_date().week().into(),
        "day" | "dayofmonth" => shown.day().into(),
        "doy" | "dayofyear" => shown.day_of_year().into(),
        "dayofweek" => shown.weekday().to_sunday_one_offset().into(),
        "isodow" => shown.weekday().to_monday_one_offset().into(),
        "hour" => shown.hour().into(),
        "minute" => shown.minute().into(),
        "second" => shown.second().into(),
        _ => time.seconds,
    }))
}
