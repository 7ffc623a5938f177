//! Time zones, named as Java's `ZoneId` names them.

use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use jiff::tz::{self, AmbiguousOffset, TimeZone};

use super::calendar::{DAYS_PER_CYCLE, Local, SECONDS_PER_DAY};
use super::pattern::Offset;
use super::{Error, Instant};
use crate::java::number::is_digits;

#[derive(Clone, Debug)]
pub struct Zone {
    rules: TimeZone,
    id: Arc<str>,
}

impl Zone {
    pub(super) const MAX_OFFSET: i32 = 18 * 3600;

    /// The zone that `TZ` or the system names, else UTC.
    pub fn system() -> &'static Zone {
        static SYSTEM: LazyLock<Zone> = LazyLock::new(|| {
            let rules = TimeZone::try_system().unwrap_or(TimeZone::UTC);
            let id = match rules.iana_name() {
                Some(name) => name.into(),
                None => offset_id("GMT", rules.to_offset(Timestamp::now()).seconds()),
            };
            Zone { rules, id }
        });
        &SYSTEM
    }

    pub fn utc() -> &'static Zone {
        static UTC: LazyLock<Zone> = LazyLock::new(|| Zone::prefixed("UTC", 0));
        &UTC
    }

    pub(super) fn fixed(offset: i32) -> Zone {
        Zone::prefixed("", offset)
    }

    fn prefixed(prefix: &str, offset: i32) -> Zone {
        Zone {
            rules: tz::Offset::from_seconds(offset).map_or(TimeZone::UTC, TimeZone::fixed),
            id: offset_id(prefix, offset),
        }
    }

    /// Looks an IANA name up in any letter case.
    pub(super) fn region(name: &str) -> Option<Zone> {
        let rules = TimeZone::get(name).ok()?;
        let id = rules.iana_name()?.into();
        Some(Zone { rules, id })
    }

    pub(super) fn id(&self) -> &str {
        &self.id
    }

    /// Whether the zone was given as nothing but an offset.
    pub fn is_offset(&self) -> bool {
        self.id.starts_with(['+', '-']) || self.id() == "Z"
    }

    pub(super) fn offset_at(&self, instant: Instant) -> i32 {
        self.rules.to_offset(timestamp(instant)).seconds()
    }

    /// The zone database's abbreviation, and whether daylight time is in force.
    pub(super) fn season_at(&self, instant: Instant) -> (String, bool) {
        let info = self.rules.to_offset_info(timestamp(instant));
        (info.abbreviation().to_owned(), info.dst().is_dst())
    }

    /// The offset that turns `local` into an instant. A skipped time moves forward. A repeated
    /// one takes `preferred` if that fits, else the earlier instant.
    pub(super) fn offset_for(&self, local: Local, preferred: Option<i32>) -> i32 {
        match self.offsets_for(local) {
            AmbiguousOffset::Fold { after, .. } if Some(after.seconds()) == preferred => after,
            AmbiguousOffset::Fold { before, .. } | AmbiguousOffset::Gap { before, .. } => before,
            AmbiguousOffset::Unambiguous { offset } => offset,
        }
        .seconds()
    }

    /// The point in time at which its clocks show `local`. Both count nanoseconds since 1970.
    pub fn to_utc(&self, local: i128) -> Result<i128, Error> {
        let local = Instant::from_nanos(local)?.at_offset(0);
        Ok(local.at_offset(self.offset_for(local, None)).to_nanos())
    }

    pub(super) fn skips(&self, local: Local) -> bool {
        matches!(self.offsets_for(local), AmbiguousOffset::Gap { .. })
    }

    fn offsets_for(&self, local: Local) -> AmbiguousOffset {
        let civil = tz::Offset::UTC.to_datetime(timestamp(local.at_offset(0)));
        self.rules.to_ambiguous_timestamp(civil).offset()
    }
}

/// A timestamp within jiff's range at which every zone has the same offset as at `instant`.
fn timestamp(instant: Instant) -> Timestamp {
    const CYCLE: i64 = DAYS_PER_CYCLE * SECONDS_PER_DAY;
    let seconds = match instant.seconds {
        seconds if seconds > 2 * CYCLE => CYCLE + seconds % CYCLE,
        seconds => seconds.max(-2 * CYCLE),
    };
    Timestamp::from_second(seconds).unwrap_or_default()
}

fn offset_id(prefix: &str, offset: i32) -> Arc<str> {
    let mut id = prefix.to_owned();
    if offset != 0 || prefix.is_empty() {
        Offset { zero_is_z: true, ..Offset::PLAIN }.write(offset, &mut id);
    }
    id.into()
}

/// Reads `+h`, `+hh`, `+hh:mm` or `+hh:mm:ss`, the last two with or without their colons.
fn parse_offset(text: &str) -> Option<i32> {
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let unsigned = text.strip_prefix(['+', '-'])?;
    let digits = match unsigned.as_bytes() {
        [_] => format!("0{unsigned}"),
        [_, _, b':', _, _] | [_, _, b':', _, _, b':', _, _] => unsigned.replace(':', ""),
        _ => unsigned.to_owned(),
    };
    if !is_digits(&digits, 10) || !matches!(digits.len(), 2 | 4 | 6) {
        return None;
    }
    let hhmmss: i32 = format!("{digits:0<6}").parse().ok()?;
    let (minutes, seconds) = (hhmmss / 100 % 100, hhmmss % 100);
    let total = hhmmss / 10_000 * 3600 + minutes * 60 + seconds;
    (minutes < 60 && seconds < 60 && total <= Zone::MAX_OFFSET).then_some(sign * total)
}

impl FromStr for Zone {
    type Err = Error;

    fn from_str(name: &str) -> Result<Zone, Error> {
        for prefix in ["UTC", "GMT", "UT", ""] {
            let offset = match name.strip_prefix(prefix) {
                Some("") if !prefix.is_empty() => Some(0),
                Some("Z") if prefix.is_empty() => Some(0),
                rest => rest.and_then(parse_offset),
            };
            if let Some(offset) = offset {
                return Ok(Zone::prefixed(prefix, offset));
            }
        }
        // Java leaves these out, as they never change to daylight time and so surprise people.
        let is_left_out = |zone: &Zone| matches!(zone.id(), "EST" | "MST" | "HST");
        match Zone::region(name).filter(|zone| !is_left_out(zone)) {
            Some(zone) if zone.id() == name => Ok(zone),
            Some(zone) => Err(Error(format!("unknown time zone; did you mean {}?", zone.id()))),
            None => Err(Error::new(
                "unknown time zone; expected a name such as America/New_York or UTC, \
                 or an offset such as +02:00",
            )),
        }
    }
}
