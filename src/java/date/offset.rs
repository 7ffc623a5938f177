//! Prints offsets from UTC.

use super::field::Style;
use super::pattern::Offset;

pub(super) fn write_digits(value: u64, width: usize, out: &mut String) {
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
