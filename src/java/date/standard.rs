//! The layouts that need no pattern: ISO 8601, RFC 1123 and that of `java.util.Date`.

use std::sync::LazyLock;

use super::pattern::{Form, Item};
use super::{Instant, Mode, Pattern, Zone};

fn built_in(pattern: &str) -> Pattern {
    Pattern::compile(pattern).expect("the built-in patterns are valid")
}

static PRINTED_DATE: LazyLock<Pattern> = LazyLock::new(|| built_in("EEE MMM dd HH:mm:ss zzz y"));
static SLASHED_DATE: LazyLock<Pattern> = LazyLock::new(|| built_in("yyyy/MM/dd HH:mm:ss[.SSS]"));
static RFC_1123: LazyLock<Pattern> =
    LazyLock::new(|| built_in("[EEE, ]d MMM uuuu HH:mm[:ss] ['GMT'][xx]"));
static ISO_8601: LazyLock<Pattern> = LazyLock::new(|| {
    let mut pattern = built_in("uuuu-MM-dd'T'HH:mm[:ss[.S]]XXXXX");
    // No letters say "up to nine digits" or "minutes after a colon, if any".
    for item in &mut pattern.items {
        match item {
            Item::Number(number) if number.form == Form::Fraction => number.max = 9,
            Item::Offset(layout) => layout.needs_minutes = false,
            _ => {}
        }
    }
    pattern
});

impl Instant {
    /// Reads ISO 8601 with an offset, or RFC 1123. The day must exist.
    pub fn parse_standard(text: &str) -> Option<Instant> {
        let text = text.to_ascii_uppercase();
        let parsed = ISO_8601.parse(&text, Mode::Strict);
        let parsed = parsed.or_else(|_| RFC_1123.parse(&text, Mode::Lenient)).ok()?;
        let is_complete = parsed.is_real_day() && (parsed.has_zone() || text.ends_with("GMT"));
        parsed.to_instant(Zone::utc()).ok().filter(|_| is_complete)
    }

    /// Reads what [`Instant::to_date_text`] prints, or `yyyy/MM/dd HH:mm:ss[.SSS]`.
    pub fn parse_date_text(text: &str) -> Option<Instant> {
        let parsed = PRINTED_DATE.parse(text, Mode::Lenient);
        let parsed = parsed.or_else(|_| SLASHED_DATE.parse(text, Mode::Lenient)).ok()?;
        parsed.to_instant(Zone::system()).ok()
    }

    /// As `java.util.Date` prints itself, in the system's zone.
    pub fn to_date_text(self) -> String {
        // Only padding can make formatting fail.
        PRINTED_DATE.format(self, Zone::system()).unwrap_or_default()
    }
}
