//! Compiles a `DateTimeFormatter` pattern into the items that `format` and `parse` follow.

use super::Error;
use super::field::{Field, Style};

/// The most digits that a number in a pattern may have.
const MAX_WIDTH: usize = 19;

#[derive(Clone, Debug)]
pub struct Pattern {
    pub(super) items: Vec<Item>,
}

#[derive(Clone, Debug)]
pub(super) enum Item {
    Literal(char),
    Number(Number),
    Name(Field, Style),
    Offset(Offset),
    /// `GMT+5:30`, or in full `GMT+05:30`.
    GmtOffset(Style),
    ZoneId,
    ZoneName {
        style: Style,
        is_generic: bool,
    },
    Padded(usize, Box<Item>),
    /// Starts an optional section, which ends at the matching `Close`.
    Open,
    Close,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Number {
    pub field: Field,
    pub min: usize,
    pub max: usize,
    pub form: Form,
    pub run: Run,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    Unsigned,
    Signed,
    /// Signed, and with a plus if it has more digits than the pattern has letters.
    Year,
    TwoDigitYear,
    /// The leading digits of the nanoseconds.
    Fraction,
}

/// How a number shares a run of digits, as in `yyyyMMdd`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Run {
    /// It leaves this many digits to the fixed-width numbers that directly follow it.
    Leaves(usize),
    /// It keeps to its own widths even in lenient parsing.
    Fixed,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Offset {
    pub has_colons: bool,
    pub needs_minutes: bool,
    pub allows_seconds: bool,
    pub zero_is_z: bool,
}

impl Number {
    pub fn has_one_width(&self) -> bool {
        self.min == self.max && !matches!(self.form, Form::Signed | Form::Year)
    }
}

impl Pattern {
    fn has_any(&self, fields: &[Field]) -> bool {
        self.items.iter().any(|item| matches!(item, Item::Number(Number { field, .. }) | Item::Name(field, _) if fields.contains(field)))
    }

    /// Whether it has a month and a day of the year, but no day of the month.
    pub fn has_day_of_year_for_day(&self) -> bool {
        self.has_any(&[Field::Month])
            && self.has_any(&[Field::DayOfYear])
            && !self.has_any(&[Field::Day])
    }

    /// Whether it has a year or a day and no month, but minutes that belong to no hour.
    pub fn has_minutes_for_month(&self) -> bool {
        use Field::*;
        let has = |fields: &[Field]| self.has_any(fields);
        let minutes =
            self.items.iter().filter(|item| matches!(item, Item::Number(it) if it.field == Minute));
        let hours = usize::from(has(&[Hour, ClockHour, HalfDayHour, HalfDayClockHour]));
        minutes.count() > hours
            && has(&[Year, YearOfEra, WeekYear, Day])
            && !has(&[Month, DayOfYear])
    }

    pub fn compile(pattern: &str) -> Result<Pattern, Error> {
        let mut items = Vec::new();
        let mut open_sections = 0usize;
        let mut rest = pattern;
        while let Some(c) = rest.chars().next() {
            if c.is_ascii_alphabetic() {
                items.push(letters(&mut rest)?);
                continue;
            }
            rest = &rest[c.len_utf8()..];
            match c {
                '\'' => items.extend(quoted(&mut rest)?.chars().map(Item::Literal)),
                '[' => {
                    open_sections += 1;
                    items.push(Item::Open);
                }
                ']' if open_sections == 0 => return Err(Error::new("a ']' has no '[' before it")),
                ']' => {
                    open_sections -= 1;
                    items.push(Item::Close);
                }
                '{' | '}' | '#' => return Err(needs_quotes(c, "is reserved")),
                _ => items.push(Item::Literal(c)),
            }
        }
        items.extend(std::iter::repeat_n(Item::Close, open_sections));
        share_digit_runs(&mut items);
        Ok(Pattern { items })
    }
}

fn needs_quotes(c: char, fault: &str) -> Error {
    Error(format!("{c} {fault}; as plain text it needs single quotes, '{c}'"))
}

/// Reads the text that follows a quote, in which two quotes stand for one.
fn quoted(rest: &mut &str) -> Result<String, Error> {
    if let Some(after) = rest.strip_prefix('\'').filter(|after| !after.starts_with('\'')) {
        *rest = after;
        return Ok("'".to_owned());
    }
    let mut text = String::new();
    loop {
        let (part, after) = rest.split_once('\'').ok_or(Error::new("a quote is never closed"))?;
        text += part;
        *rest = after.strip_prefix('\'').unwrap_or(after);
        if rest.len() == after.len() {
            return Ok(text);
        }
        text.push('\'');
    }
}

/// Reads a run of one letter, with any run of `p` that pads it.
fn letters(rest: &mut &str) -> Result<Item, Error> {
    let mut take_run = |letter: char| {
        let before = rest.len();
        *rest = rest.trim_start_matches(letter);
        (before - rest.len(), rest.chars().next())
    };
    let (padding, letter) = take_run('p');
    let Some(letter) = letter.filter(char::is_ascii_alphabetic) else {
        return Err(needs_quotes('p', "pads a field, but none follows"));
    };
    let item = item(letter, take_run(letter).0)?;
    Ok(if padding == 0 { item } else { Item::Padded(padding, Box::new(item)) })
}

fn item(letter: char, count: usize) -> Result<Item, Error> {
    let number = |field, min, max, form| {
        let run = Run::Leaves(0);
        Item::Number(Number { field, min, max, form, run })
    };
    let offset = |count: usize, zero_is_z| {
        Item::Offset(Offset {
            has_colons: matches!(count, 3 | 5),
            needs_minutes: count > 1,
            allows_seconds: count > 3,
            zero_is_z,
        })
    };
    let style = match count {
        4 => Style::Full,
        5 => Style::Narrow,
        _ => Style::Short,
    };
    let item = match (letter, count, field_of(letter)) {
        ('u' | 'y' | 'Y', 2, Some(field)) => number(field, 2, 2, Form::TwoDigitYear),
        ('u' | 'y' | 'Y', 4..=MAX_WIDTH, Some(field)) => {
            number(field, count, MAX_WIDTH, Form::Year)
        }
        ('u' | 'y' | 'Y' | 'g', ..=MAX_WIDTH, Some(field))
        | (
            'M' | 'L' | 'Q' | 'q' | 'F' | 'D' | 'd' | 'h' | 'H' | 'k' | 'K' | 'm' | 's',
            1,
            Some(field),
        ) => number(field, count, MAX_WIDTH, Form::Signed),
        (
            'M' | 'L' | 'Q' | 'q' | 'd' | 'h' | 'H' | 'k' | 'K' | 'm' | 's' | 'e' | 'w',
            ..=2,
            Some(field),
        )
        | ('c' | 'W', 1, Some(field)) => number(field, count, 2, Form::Unsigned),
        ('D', ..=3, Some(field)) => number(field, count, 3, Form::Unsigned),
        ('A' | 'n' | 'N', ..=MAX_WIDTH, Some(field)) => {
            number(field, count, MAX_WIDTH, Form::Unsigned)
        }
        ('S', ..=9, Some(field)) => number(field, count, count, Form::Fraction),
        ('M' | 'L' | 'Q' | 'q' | 'e' | 'c', 3..=5, Some(field))
        | ('E' | 'G', ..=5, Some(field))
        | ('B', 1 | 4 | 5, Some(field))
        | ('a', 1, Some(field)) => Item::Name(field, style),
        ('X' | 'x', ..=5, _) => offset(count, letter == 'X'),
        ('Z', ..=3, _) => offset(2, false),
        ('Z', 5, _) => offset(5, true),
        ('Z', 4, _) | ('O', 1 | 4, _) => Item::GmtOffset(style),
        ('V', 2, _) => Item::ZoneId,
        ('z', ..=4, _) | ('v', 1 | 4, _) => Item::ZoneName { style, is_generic: letter == 'v' },
        ('X' | 'x' | 'Z' | 'O' | 'V' | 'z' | 'v', ..) | (_, _, Some(_)) => {
            return Err(Error(format!("the letter {letter} has no meaning in a run of {count}")));
        }
        _ => return Err(needs_quotes(letter, "is not a pattern letter")),
    };
    Ok(item)
}

fn field_of(letter: char) -> Option<Field> {
    Some(match letter {
        'G' => Field::Era,
        'u' => Field::Year,
        'y' => Field::YearOfEra,
        'Y' => Field::WeekYear,
        'Q' | 'q' => Field::Quarter,
        'M' | 'L' => Field::Month,
        'w' => Field::WeekOfYear,
        'W' => Field::WeekOfMonth,
        'F' => Field::AlignedWeek,
        'g' => Field::JulianDay,
        'D' => Field::DayOfYear,
        'd' => Field::Day,
        'E' | 'e' | 'c' => Field::Weekday,
        'a' => Field::AmPm,
        'B' => Field::DayPeriod,
        'H' => Field::Hour,
        'k' => Field::ClockHour,
        'K' => Field::HalfDayHour,
        'h' => Field::HalfDayClockHour,
        'm' => Field::Minute,
        's' => Field::Second,
        'S' | 'n' => Field::Nano,
        'A' => Field::MilliOfDay,
        'N' => Field::NanoOfDay,
        _ => return None,
    })
}

/// Java's "adjacent value parsing": the first number of a run takes what the others leave.
fn share_digit_runs(items: &mut [Item]) {
    let mut leader: Option<&mut Number> = None;
    for item in items {
        let Item::Number(number) = item else {
            leader = None;
            continue;
        };
        match &mut leader {
            Some(Number { run: Run::Leaves(digits), .. }) if number.has_one_width() => {
                *digits += number.max;
                number.run = Run::Fixed;
            }
            _ => {
                if let Some(previous) = leader.replace(number) {
                    previous.run = Run::Fixed;
                }
            }
        }
    }
}
