//! Prints an instant by a pattern.

use super::calendar::Local;
use super::field::Style;
use super::pattern::{Form, Item, Number, Offset};
use super::{Error, Instant, Pattern, Zone, zone_names};

impl Pattern {
    /// Fails only if a field is wider than the padding given to it.
    pub fn format(&self, instant: Instant, zone: &Zone) -> Result<String, Error> {
        let offset = zone.offset_at(instant);
        let moment = Moment { instant, zone, offset, local: instant.at_offset(offset) };
        let mut out = String::with_capacity(32);
        for item in &self.items {
            moment.write(item, &mut out)?;
        }
        Ok(out)
    }
}

struct Moment<'a> {
    instant: Instant,
    zone: &'a Zone,
    offset: i32,
    local: Local,
}

impl Moment<'_> {
    fn write(&self, item: &Item, out: &mut String) -> Result<(), Error> {
        match item {
            Item::Literal(c) => out.push(*c),
            Item::Number(number) => write_number(number, number.field.of(self.local), out),
            Item::Name(field, style) => {
                let value = field.of(self.local);
                out.extend(field.names(*style).find(|name| name.0 == value).map(|name| name.1));
            }
            Item::Offset(layout) => layout.write(self.offset, out),
            Item::GmtOffset(style) => write_gmt_offset(self.offset, *style, out),
            Item::ZoneId => out.push_str(self.zone.id()),
            Item::ZoneName { style, is_generic } => {
                zone_names::write(self.zone, self.instant, *style, *is_generic, out);
            }
            Item::Padded(width, item) => {
                let start = out.len();
                self.write(item, out)?;
                let spaces = width.checked_sub(out.len() - start);
                let spaces =
                    spaces.ok_or_else(|| Error::new("a field is wider than its padding"))?;
                out.insert_str(start, &" ".repeat(spaces));
            }
            Item::Open | Item::Close => {}
        }
        Ok(())
    }
}

fn write_number(number: &Number, value: i64, out: &mut String) {
    let value = match number.form {
        Form::TwoDigitYear => value.abs() % 100,
        Form::Fraction => value / 10i64.pow(9 - number.min as u32),
        _ => value,
    };
    if value < 0 {
        out.push('-');
    } else if number.form == Form::Year && value.checked_ilog10() >= Some(number.min as u32) {
        out.push('+');
    }
    write_digits(value.unsigned_abs(), number.min, out);
}

fn write_digits(value: u64, width: usize, out: &mut String) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(value);
    out.extend(std::iter::repeat_n('0', width.saturating_sub(digits.len())));
    out.push_str(digits);
}

impl Offset {
    /// `+05:30`, with seconds only if there are any.
    pub const PLAIN: Offset =
        Offset { has_colons: true, needs_minutes: true, allows_seconds: true, zero_is_z: false };

    pub fn write(self, offset: i32, out: &mut String) {
        if offset == 0 && self.zero_is_z {
            out.push('Z');
        } else {
            self.write_signed(offset, 2, out);
        }
    }

    fn write_signed(self, offset: i32, hour_digits: usize, out: &mut String) {
        let total = u64::from(offset.unsigned_abs());
        let (minutes, seconds) = (total / 60 % 60, total % 60);
        let shows_seconds = self.allows_seconds && seconds > 0;
        let shows_minutes = self.needs_minutes || minutes > 0 || shows_seconds;
        out.push(if offset < 0 { '-' } else { '+' });
        write_digits(total / 3600, hour_digits, out);
        for (value, is_shown) in [(minutes, shows_minutes), (seconds, shows_seconds)] {
            if is_shown {
                out.extend(self.has_colons.then_some(':'));
                write_digits(value, 2, out);
            }
        }
    }
}

pub(super) fn write_gmt_offset(offset: i32, style: Style, out: &mut String) {
    out.push_str("GMT");
    if offset != 0 {
        let needs_minutes = style == Style::Full;
        let layout = Offset { needs_minutes, ..Offset::PLAIN };
        layout.write_signed(offset, if needs_minutes { 2 } else { 1 }, out);
    }
}
