//! Prints an instant by a pattern.

use super::calendar::Local;
use super::offset::{write_digits, write_gmt_offset};
use super::pattern::{Form, Item, Number};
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
