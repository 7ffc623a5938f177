//! Reads text by a pattern into fields, which `resolve` then makes a date of.

use super::field::{Field, Style};
use super::pattern::{Form, Item, Number, Offset, Run};
use super::resolve::Parsed;
use super::{Error, Pattern, Zone, zone_names};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// Any letter case, short or long names, and numbers of any width.
    Lenient,
    Strict,
}

impl Pattern {
    /// Reads the whole of `text`. Whether the fields make a date is for [`Parsed`] to say.
    pub fn parse(&self, text: &str, mode: Mode) -> Result<Parsed, Error> {
        let mut reader =
            Reader { rest: text, is_strict: mode == Mode::Strict, parsed: Parsed::default() };
        let mut before_sections = Vec::new();
        let mut items = self.items.iter();
        let position = |reader: &Reader| text[..text.len() - reader.rest.len()].chars().count() + 1;
        while let Some(item) = items.next() {
            let start = reader.rest;
            match item {
                Item::Open => before_sections.push(reader.clone()),
                Item::Close => drop(before_sections.pop()),
                _ if reader.read(item).is_some() => {}
                _ => {
                    let Some(before) = before_sections.pop() else {
                        reader.rest = start;
                        let (wanted, position) = (wanted(item), position(&reader));
                        return Err(Error(format!("expected {wanted} at character {position}")));
                    };
                    reader = before;
                    skip_section(&mut items);
                }
            }
        }
        if !reader.rest.is_empty() {
            let position = position(&reader);
            return Err(Error(format!("the pattern ends before character {position}")));
        }
        Ok(reader.parsed)
    }
}

fn skip_section<'a>(items: impl Iterator<Item = &'a Item>) {
    let mut depth = 1;
    for item in items {
        depth += i32::from(matches!(item, Item::Open)) - i32::from(matches!(item, Item::Close));
        if depth == 0 {
            return;
        }
    }
}

fn wanted(item: &Item) -> String {
    match item {
        Item::Literal(c) => format!("{c:?}"),
        Item::Number(Number { field, .. }) | Item::Name(field, _) => {
            format!("the {}", field.description().0)
        }
        Item::Offset(layout) if layout.has_colons => "an offset such as +02:00".to_owned(),
        Item::Offset(_) => "an offset such as +0200".to_owned(),
        Item::GmtOffset(_) => "an offset such as GMT+02:00".to_owned(),
        Item::Padded(_, item) => wanted(item),
        _ => "a time zone".to_owned(),
    }
}

#[derive(Clone)]
struct Reader<'a> {
    rest: &'a str,
    is_strict: bool,
    parsed: Parsed,
}

impl Reader<'_> {
    fn read(&mut self, item: &Item) -> Option<()> {
        match item {
            Item::Literal(c) => self.literal(*c),
            Item::Number(number) if number.form == Form::Fraction => self.fraction(number),
            Item::Number(number) => self.number(number),
            Item::Name(field, style) => self.name(*field, *style),
            Item::Offset(layout) => {
                let layout = Offset {
                    needs_minutes: layout.needs_minutes && self.is_strict,
                    allows_seconds: layout.allows_seconds || !self.is_strict,
                    ..*layout
                };
                self.parsed.offset = Some(self.offset(layout, 2)?);
                Some(())
            }
            Item::GmtOffset(style) => self.gmt_offset(*style),
            Item::ZoneId => self.zone(None),
            Item::ZoneName { style, .. } => self.zone(Some(*style)),
            Item::Padded(width, item) => self.padded(*width, item),
            Item::Open | Item::Close => Some(()),
        }
    }

    fn literal(&mut self, wanted: char) -> Option<()> {
        let matches = |c: char| {
            c == wanted || (!self.is_strict && c.to_lowercase().eq(wanted.to_lowercase()))
        };
        self.rest = self.rest.strip_prefix(matches)?;
        Some(())
    }

    fn starts_with(&self, word: &str) -> bool {
        let start = self.rest.get(..word.len());
        start.is_some_and(|s| s == word || (!self.is_strict && s.eq_ignore_ascii_case(word)))
    }

    fn eat(&mut self, word: &str) -> bool {
        let found = self.starts_with(word);
        self.rest = &self.rest[if found { word.len() } else { 0 }..];
        found
    }

    fn digits_ahead(&self, most: usize) -> usize {
        self.rest.bytes().take(most).take_while(u8::is_ascii_digit).count()
    }

    fn take_digits(&mut self, count: usize) -> Option<i64> {
        let (digits, rest) = self.rest.split_at(count);
        self.rest = rest;
        digits.parse().ok()
    }

    fn number(&mut self, number: &Number) -> Option<()> {
        let Number { field, min, max, form, run } = *number;
        let sign = ["+", "-"].into_iter().find(|sign| self.eat(sign));
        let allows_sign = match form {
            Form::Year => true,
            Form::Signed => sign == Some("-") || !self.is_strict,
            _ => !self.is_strict && min != max,
        };
        let (left_to_others, is_fixed) = match run {
            Run::Leaves(digits) => (digits, digits > 0 && number.has_one_width()),
            Run::Fixed => (0, true),
        };
        let keeps_widths = self.is_strict || (is_fixed && form != Form::TwoDigitYear);
        let (fewest, most) = if keeps_widths { (min, max) } else { (1, 9) };
        let ahead = self.digits_ahead(most + left_to_others);
        let count = ahead.saturating_sub(left_to_others).max(fewest);
        let is_misplaced_plus = form == Form::Year
            && self.is_strict
            && sign != Some("-")
            && sign.is_some() != (count > min);
        if count > ahead || (sign.is_some() && !allows_sign) || is_misplaced_plus {
            return None;
        }
        let value = self.take_digits(count)?;
        let value = match form {
            _ if sign == Some("-") => -value,
            Form::TwoDigitYear if count == 2 => {
                self.parsed.short_year = Some(field);
                2000 + value
            }
            _ => value,
        };
        self.parsed.set(field, value)
    }

    fn fraction(&mut self, number: &Number) -> Option<()> {
        let (fewest, most) = if self.is_strict { (number.min, number.max) } else { (0, 9) };
        match self.digits_ahead(most) {
            count if count < fewest => None,
            0 => Some(()),
            count => {
                let nanos = self.take_digits(count)? * 10i64.pow(9 - count as u32);
                self.parsed.set(Field::Nano, nanos)
            }
        }
    }

    fn name(&mut self, field: Field, style: Style) -> Option<()> {
        let styles =
            if self.is_strict { &[style][..] } else { &[Style::Full, Style::Short, style] };
        let mut names = styles.iter().flat_map(|style| field.names(*style));
        let value = match names.find(|(_, name)| self.eat(name)) {
            Some((value, _)) => value,
            None if self.is_strict || field == Field::DayPeriod => return None,
            None => match self.take_digits(self.digits_ahead(9))? {
                // In place of a name, Java counts days from Monday.
                day @ 1..=7 if field == Field::Weekday => day % 7 + 1,
                value => value,
            },
        };
        self.parsed.set(field, value)
    }

    /// Reads `+HH:MM:SS` or as much of it as `layout` allows, giving seconds.
    fn offset(&mut self, layout: Offset, fewest_hour_digits: usize) -> Option<i32> {
        if layout.zero_is_z && self.eat("Z") {
            return Some(0);
        }
        let sign = ["+", "-"].into_iter().find(|sign| self.eat(sign))?;
        let count = Some(self.digits_ahead(2)).filter(|count| *count >= fewest_hour_digits)?;
        let mut seconds = self.take_digits(count)? * 3600;
        match self.sixtieths(layout) {
            Some(minutes) if layout.allows_seconds => {
                seconds += minutes * 60 + self.sixtieths(layout).unwrap_or(0);
            }
            Some(minutes) => seconds += minutes * 60,
            None if layout.needs_minutes => return None,
            None => {}
        }
        let seconds = i32::try_from(seconds).ok().filter(|seconds| *seconds <= Zone::MAX_OFFSET)?;
        Some(if sign == "-" { -seconds } else { seconds })
    }

    fn sixtieths(&mut self, layout: Offset) -> Option<i64> {
        let text = self.rest.strip_prefix(if layout.has_colons { ":" } else { "" })?;
        let [b'0'..=b'5', b'0'..=b'9', ..] = text.as_bytes() else {
            return None;
        };
        self.rest = text;
        self.take_digits(2)
    }

    fn gmt_offset(&mut self, style: Style) -> Option<()> {
        self.eat("GMT").then_some(())?;
        let needs_minutes = style == Style::Full;
        self.parsed.offset = Some(if self.rest.starts_with(['+', '-']) {
            let layout = Offset { needs_minutes, ..Offset::PLAIN };
            self.offset(layout, if needs_minutes { 2 } else { 1 })?
        } else {
            0
        });
        Some(())
    }

    /// Reads an offset, an IANA name or, given a style, a name such as `EST`.
    fn zone(&mut self, names: Option<Style>) -> Option<()> {
        let has_prefix = ["UTC", "GMT", "UT"].into_iter().any(|prefix| self.eat(prefix));
        if has_prefix || self.rest.starts_with(['+', '-']) {
            let start = self.rest;
            let offset = self.offset(Offset::PLAIN, 2).or_else(|| {
                self.rest = start;
                has_prefix.then_some(0)
            });
            self.parsed.zone = Some(Zone::fixed(offset?));
            return Some(());
        }
        let named = names.and_then(|style| {
            let all = zone_names::all(style).filter(|(name, _)| self.starts_with(name));
            // Of equal names the first in the table wins.
            all.min_by_key(|(name, _)| std::cmp::Reverse(name.len()))
        });
        let is_in_id = |c: char| c.is_ascii_alphanumeric() || "/_+-".contains(c);
        let id = self.rest.split(|c| !is_in_id(c)).next()?;
        let (length, zone) = match named {
            Some((name, region)) if !id.contains('/') => (name.len(), Zone::region(region)?),
            _ if id.len() == 1 && self.starts_with("Z") => (1, Zone::fixed(0)),
            _ => (id.len(), Zone::region(id).filter(|zone| self.starts_with(zone.id()))?),
        };
        self.rest = &self.rest[length..];
        self.parsed.zone = Some(zone);
        Some(())
    }

    fn padded(&mut self, width: usize, item: &Item) -> Option<()> {
        let whole = self.rest;
        let cell = whole.get(..if self.is_strict { width } else { width.min(whole.len()) })?;
        self.rest = cell.trim_start_matches(' ');
        self.read(item)?;
        let unread = self.rest.len();
        self.rest = &whole[cell.len() - unread..];
        (unread == 0 || !self.is_strict).then_some(())
    }
}
