//! The English names of the most used zones, which the zone database lacks.

use std::sync::LazyLock;

use super::field::Style;
use super::offset::write_gmt_offset;
use super::{Instant, Zone};

struct Names {
    region: &'static str,
    standard_offset: i32,
    /// For standard time, daylight time and either.
    short: [&'static str; 3],
    full: [&'static str; 3],
}

static TABLE: LazyLock<Vec<Names>> = LazyLock::new(|| {
    let rows = include_str!("zone_names.txt").lines().filter(|line| !line.starts_with('#'));
    rows.filter_map(|row| {
        let cells: Vec<_> = row.split('|').collect();
        Some(Names {
            region: cells[0],
            standard_offset: cells[1].parse::<i32>().ok()? * 60,
            short: cells[2..5].try_into().ok()?,
            full: cells[5..].try_into().ok()?,
        })
    })
    .collect()
});

impl Names {
    fn in_style(&self, style: Style) -> [&'static str; 3] {
        if style == Style::Full { self.full } else { self.short }
    }

    /// 0 or 1 if these are the names of a zone that has this abbreviation at this offset.
    fn season(&self, abbreviation: &str, offset: i32) -> Option<usize> {
        let season = self.short[..2].iter().position(|name| *name == abbreviation)?;
        (offset == self.standard_offset + 3600 * season as i32).then_some(season)
    }
}

/// Every name in `style`, with the region that it stands for.
pub(super) fn all(style: Style) -> impl Iterator<Item = (&'static str, &'static str)> {
    TABLE.iter().flat_map(move |names| names.in_style(style).map(|name| (name, names.region)))
}

/// A zone that the table lacks goes by the database's abbreviation, or else by its offset.
pub(super) fn write(
    zone: &Zone,
    instant: Instant,
    style: Style,
    is_generic: bool,
    out: &mut String,
) {
    let offset = zone.offset_at(instant);
    let (abbreviation, is_daylight) = match zone.id() {
        "UTC" | "GMT" => (zone.id().to_owned(), false),
        id if id == "UT" || id == "Z" || (id.contains(':') && !id.contains('/')) => {
            return out.push_str(id);
        }
        _ => zone.season_at(instant),
    };
    let by_abbreviation =
        |names: &'static Names| Some((names, names.season(&abbreviation, offset)?));
    let found = match TABLE.iter().find(|names| names.region == zone.id()) {
        Some(names) => by_abbreviation(names).or(Some((names, usize::from(is_daylight)))),
        None => TABLE.iter().find_map(by_abbreviation),
    };
    match found {
        Some((names, season)) => *out += names.in_style(style)[if is_generic { 2 } else { season }],
        None if abbreviation.starts_with(char::is_alphabetic) => *out += &abbreviation,
        None => write_gmt_offset(offset, Style::Full, out),
    }
}
