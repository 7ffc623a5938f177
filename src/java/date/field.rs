//! The fields that pattern letters stand for: their values, ranges and English names.

use std::ops::RangeInclusive;

use super::calendar::{Local, MAX_YEAR, NANOS_PER_DAY, NANOS_PER_SECOND};

/// The Modified Julian Day of 1970-01-01.
pub(super) const EPOCH_JULIAN_DAY: i64 = 40_587;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Field {
    Era,
    Year,
    YearOfEra,
    WeekYear,
    Quarter,
    Month,
    WeekOfYear,
    WeekOfMonth,
    /// Weeks counted from the first of the month, whatever weekday that is.
    AlignedWeek,
    JulianDay,
    DayOfYear,
    Day,
    Weekday,
    AmPm,
    DayPeriod,
    /// 0 to 23.
    Hour,
    /// 1 to 24.
    ClockHour,
    /// 0 to 11.
    HalfDayHour,
    /// 1 to 12.
    HalfDayClockHour,
    Minute,
    Second,
    Nano,
    MilliOfDay,
    NanoOfDay,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Style {
    Short,
    Full,
    Narrow,
}

impl Field {
    pub const DATE: [Field; 13] = {
        use Field::*;
        [
            Era,
            Year,
            YearOfEra,
            WeekYear,
            Quarter,
            Month,
            WeekOfYear,
            WeekOfMonth,
            AlignedWeek,
            JulianDay,
            DayOfYear,
            Day,
            Weekday,
        ]
    };
    pub const COUNT: usize = Field::NanoOfDay as usize + 1;

    pub fn of(self, local: Local) -> i64 {
        let Local { date, nano_of_day } = local;
        let seconds = nano_of_day / NANOS_PER_SECOND;
        let hour = seconds / 3600;
        match self {
            Field::Era => i64::from(date.year > 0),
            Field::Year => date.year,
            Field::YearOfEra => date.year.max(1 - date.year),
            Field::WeekYear => date.end_of_week().year,
            Field::Quarter => (date.month + 2) / 3,
            Field::Month => date.month,
            Field::WeekOfYear => (date.end_of_week().day_of_year() + 6) / 7,
            Field::WeekOfMonth => (date.day - date.weekday() + 13) / 7,
            Field::AlignedWeek => (date.day + 6) / 7,
            Field::JulianDay => date.epoch_day() + EPOCH_JULIAN_DAY,
            Field::DayOfYear => date.day_of_year(),
            Field::Day => date.day,
            Field::Weekday => date.weekday(),
            Field::AmPm => hour / 12,
            Field::DayPeriod => match seconds / 60 {
                0 => 0,
                360..720 => 1,
                720 => 2,
                721..1080 => 3,
                1080..1260 => 4,
                _ => 5,
            },
            Field::Hour => hour,
            Field::ClockHour => (hour + 23) % 24 + 1,
            Field::HalfDayHour => hour % 12,
            Field::HalfDayClockHour => (hour + 11) % 12 + 1,
            Field::Minute => seconds / 60 % 60,
            Field::Second => seconds % 60,
            Field::Nano => nano_of_day % NANOS_PER_SECOND,
            Field::MilliOfDay => nano_of_day / 1_000_000,
            Field::NanoOfDay => nano_of_day,
        }
    }

    /// What messages call the field, and the values that parsing accepts.
    pub fn description(self) -> (&'static str, RangeInclusive<i64>) {
        match self {
            Field::Era => ("era", 0..=1),
            Field::Year | Field::WeekYear => ("year", -MAX_YEAR..=MAX_YEAR),
            Field::YearOfEra => ("year", 1..=MAX_YEAR),
            Field::Quarter => ("quarter", 1..=4),
            Field::Month => ("month", 1..=12),
            Field::WeekOfYear => ("week", 1..=53),
            Field::WeekOfMonth | Field::AlignedWeek => ("week of the month", 1..=6),
            Field::JulianDay => ("Julian day", -MAX_YEAR * 365..=MAX_YEAR * 365),
            Field::DayOfYear => ("day of the year", 1..=366),
            Field::Day => ("day", 1..=31),
            Field::Weekday => ("day of the week", 1..=7),
            Field::AmPm => ("AM or PM", 0..=1),
            Field::DayPeriod => ("part of the day", 0..=5),
            Field::Hour | Field::ClockHour => ("hour", 0..=24),
            Field::HalfDayHour => ("hour", 0..=11),
            Field::HalfDayClockHour => ("hour", 0..=12),
            Field::Minute => ("minute", 0..=59),
            Field::Second => ("second", 0..=59),
            Field::Nano => ("fraction of a second", 0..=NANOS_PER_SECOND - 1),
            Field::MilliOfDay => ("millisecond of the day", 0..=NANOS_PER_DAY / 1_000_000 - 1),
            Field::NanoOfDay => ("nanosecond of the day", 0..=NANOS_PER_DAY - 1),
        }
    }

    /// Each value of a field that has names, with its name.
    pub fn names(self, style: Style) -> impl Iterator<Item = (i64, &'static str)> {
        let names = match (self, style) {
            (Field::Era, Style::Short) => "BC,AD",
            (Field::Era, _) => "Before Christ,Anno Domini",
            (Field::Quarter, Style::Short) => "Q1,Q2,Q3,Q4",
            (Field::Quarter, _) => "1st quarter,2nd quarter,3rd quarter,4th quarter",
            (Field::Month, _) => {
                "January,February,March,April,May,June,July,August,September,October,November,\
                 December"
            }
            (Field::Weekday, _) => "Sunday,Monday,Tuesday,Wednesday,Thursday,Friday,Saturday",
            (Field::AmPm, _) => "AM,PM",
            (_, Style::Narrow) => "mi,in the morning,n,in the afternoon,in the evening,at night",
            _ => "midnight,in the morning,noon,in the afternoon,in the evening,at night",
        };
        let cut = move |name: &'static str| match (self, style) {
            (Field::DayPeriod, _) => name,
            (_, Style::Narrow) => &name[..1],
            (Field::Month | Field::Weekday, Style::Short) => &name[..3],
            _ => name,
        };
        self.description().1.zip(names.split(',').map(cut))
    }
}
