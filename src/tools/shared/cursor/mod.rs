//! How a source with no files remembers its place.
//!
//! The source asks for every row from [`Cursor::since`] on, and for those whose field is null. It
//! shows each to [`Cursor::admit`], sends on the new ones, and calls [`Cursor::finish`] once it has
//! seen them all. Rows near the end are fetched again by the next run, since others may still join
//! them, and are then known by their hashes.

mod origin;
mod position;

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::state;
use crate::stage::{self, Output};
use crate::text::excerpt;
pub use origin::Origin;
use position::{Lookback, Scale};
pub use position::{Position, Since};

/// The most rows that are known by their hashes.
const MOST_KNOWN: usize = 250_000;

/// Names the source and the place from which a run started, with a dot between them. Until the
/// cursor moves, the next run gives the same rows under the same value.
pub const START: &str = "cursor.start";

/// No zone is a day ahead of UTC. A time further in the future is a mistake in the data, and does
/// not count as the furthest value.
const DAY: i128 = 86_400_000_000_000;

#[derive(clap::Args)]
pub struct CursorFlags {
    /// Fetch only what is new, by this growing field
    ///
    /// The place travels in the receipt (--receipts), and ackfile --state stores it. Without
    /// receipts, a run only shows what is new.
    #[arg(long, value_name = "FIELD", requires = "state")]
    pub cursor: Option<String>,

    /// Where ackfile --state keeps the place of --cursor
    #[arg(long, value_name = "FILE", requires = "cursor")]
    pub state: Option<PathBuf>,

    /// Also find rows that appear this far behind the cursor [default: 5m for a time, else 0]
    ///
    /// For a cursor that is a number, give a bare number.
    #[arg(long, value_name = "TIME", requires = "cursor", value_parser = Lookback::parse, hide_short_help = true)]
    pub lookback: Option<Lookback>,
}

pub struct Cursor {
    field: String,
    key: String,
    /// The value of [`START`].
    start: String,
    origin: Origin,
    lookback: Option<Lookback>,
    started: i128,
    stored: Option<Place>,
    /// How many rows with each hash earlier runs have sent, less those seen again.
    known: HashMap<u64, u32>,
    top: Option<Top>,
    /// The ranks and hashes of this run's rows that the next may fetch again.
    recent: Vec<(i128, u64)>,
    /// The highest rank for which `recent` had no room.
    forgotten: Option<i128>,
}

/// What the state file holds. Ranks are text, since JSON's numbers are too short for them.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Place {
    field: String,
    value: String,
    scale: Scale,
    top: String,
    since: String,
    /// Eight bytes for each row, in Base64.
    hashes: String,
    /// When a run first found more rows at this place than can be known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    crowded: Option<String>,
}

/// The furthest position so far.
struct Top {
    scale: Scale,
    rank: i128,
    text: String,
    /// Below this rank, earlier runs have dealt with everything.
    floor: i128,
    /// The highest rank of this run that the floor may follow.
    passed: i128,
    reach: i128,
}

impl CursorFlags {
    /// `source` names what is read, such as the command, the server and the query, and holds no
    /// secret. The place of any other source is not used.
    pub fn open(&self, source: &[&str]) -> anyhow::Result<Option<Cursor>> {
        let (Some(field), Some(path)) = (&self.cursor, &self.state) else { return Ok(None) };
        let context = || format!("--state {}", path.display());
        let key = digest(&(source, field));
        let stored = state::cursor(path, &key).with_context(context)?;
        let path = std::path::absolute(path).with_context(context)?;
        let flow = (&key, path.as_os_str());
        let mut cursor = Cursor {
            field: field.clone(),
            start: format!("{}.{}", digest(&flow), digest(&stored)),
            origin: Origin::new(&path, stored.is_some()),
            key,
            lookback: self.lookback,
            started: Timestamp::now().as_nanosecond(),
            stored: None,
            known: HashMap::new(),
            top: None,
            recent: Vec::new(),
            forgotten: None,
        };
        stored.map_or(Ok(()), |place| cursor.resume(place)).with_context(context)?;
        Ok(Some(cursor))
    }
}

fn digest(value: &impl Serialize) -> String {
    blake3::hash(&serde_json::to_vec(value).expect("it is JSON")).to_hex()[..32].to_owned()
}

impl Cursor {
    fn resume(&mut self, place: serde_json::Value) -> anyhow::Result<()> {
        let place: Place = serde_json::from_value(place).context("its cursor is damaged")?;
        for hash in BASE64_STANDARD.decode(&place.hashes)?.as_chunks().0 {
            *self.known.entry(u64::from_be_bytes(*hash)).or_default() += 1;
        }
        self.top = Some(Top {
            scale: place.scale,
            rank: place.top.parse()?,
            text: place.value.clone(),
            floor: place.since.parse()?,
            passed: i128::MIN,
            reach: self.reach(place.scale)?,
        });
        self.stored = Some(place);
        Ok(())
    }

    fn reach(&self, scale: Scale) -> anyhow::Result<i128> {
        Lookback::reach(self.lookback, scale).map_err(|advice| {
            anyhow!("the cursor {} is {}; {advice}", self.field, scale.described())
        })
    }

    pub fn field(&self) -> &str {
        &self.field
    }

    /// Sets [`START`] on all that the source sends.
    pub fn mark(&self, out: &mut Output) -> stage::Result<()> {
        out.set(START, &self.start)
    }

    /// Where to start, this value included; nothing on the first run. Asking for more does no harm,
    /// unless the cursor is text.
    pub fn since(&self) -> Option<Since<'_>> {
        let (stored, top) = self.stored.as_ref().zip(self.top.as_ref())?;
        (top.floor > i128::MIN).then(|| top.scale.since(top.floor, &stored.value))
    }

    /// The furthest value less `--lookback`, for a source that cannot hold single rows back.
    pub fn before_latest(&self) -> Option<Since<'_>> {
        let top = self.top.as_ref()?;
        Some(top.scale.since(top.rank.saturating_sub(top.reach), &top.text))
    }

    /// The furthest value so far, as the source wrote it.
    pub fn latest(&self) -> Option<&str> {
        self.top.as_ref().map(|top| top.text.as_str())
    }

    /// Why a row with no position fails.
    pub fn null_reason(&self) -> String {
        let field = &self.field;
        format!("its cursor, {field}, is null, so no run could tell whether it is new")
    }

    /// As [`admit`](Self::admit), for a source that gives its rows in the order of their `text`.
    /// Plain numbers count as numbers, since 10 sorts before 9.
    pub fn admit_text(&mut self, text: &str, row: &[u8]) -> anyhow::Result<bool> {
        let is_text = self.top.as_ref().is_some_and(|top| top.scale == Scale::Text);
        let digits = text.strip_prefix('-').unwrap_or(text);
        let is_plain = digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let position =
            if is_plain && !is_text { Position::of_number(text) } else { Position::of_text(text) };
        // Codes of one width, such as hexadecimal ones, pass for numbers until one has a letter.
        // The cursor then starts again, as text.
        let is_code =
            position.scale == Scale::Text && text.starts_with(|it: char| it.is_ascii_digit());
        self.top
            .take_if(|top| is_code && top.scale == Scale::Number && top.text.len() == text.len());
        if self.top.is_none() {
            self.recent.clear();
        }
        self.admit(position, row)
    }

    /// Whether a row is new. `row` is all that it holds, in any form that is the same each time.
    pub fn admit(&mut self, position: Position, row: &[u8]) -> anyhow::Result<bool> {
        self.advance(position)?;
        if self.top.as_ref().is_some_and(|top| position.rank < top.floor) {
            return Ok(false);
        }
        let hash = blake3::hash(row);
        let hash = u64::from_be_bytes(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes"));
        self.recent.push((position.rank, hash));
        if self.recent.len() == 2 * MOST_KNOWN {
            self.prune();
        }
        let earlier = self.known.get_mut(&hash).filter(|count| **count > 0);
        Ok(earlier.map(|count| *count -= 1).is_none())
    }

    /// Moves past `position`. Alone, this is for a source that cannot hold single rows back.
    pub fn advance(&mut self, position: Position) -> anyhow::Result<()> {
        let Position { scale, rank, text } = position;
        // A row dated in the future must not raise the floor, since later rows will come before it.
        let passed = if scale == Scale::Time && rank > self.started { i128::MIN } else { rank };
        let Some(top) = &mut self.top else {
            let (text, reach) = (text.to_owned(), self.reach(scale)?);
            self.top = Some(Top { scale, rank, text, floor: i128::MIN, passed, reach });
            return Ok(());
        };
        ensure!(
            scale == top.scale,
            "the cursor {} is {} in one row, {}, and {} in another, {}; choose a field that \
             holds one kind of value, or leave the odd rows out of the query",
            self.field,
            top.scale.described(),
            excerpt(&top.text),
            scale.described(),
            excerpt(text),
        );
        top.passed = top.passed.max(passed);
        let order = |rank| (scale != Scale::Time || rank < self.started + DAY, rank);
        if scale == Scale::Text && text != top.text {
            self.recent.clear();
            self.forgotten = None;
        } else if order(rank) <= order(top.rank) {
            return Ok(());
        }
        top.rank = rank;
        text.clone_into(&mut top.text);
        Ok(())
    }

    fn prune(&mut self) {
        let Some(top) = &mut self.top else { return };
        // When so many rows are dated ahead of our clock, the source keeps time in another zone.
        if self.recent.iter().filter(|(rank, _)| *rank > top.passed).count() > MOST_KNOWN / 2 {
            top.passed = top.rank;
        }
        let since = top.next_floor();
        self.recent.retain(|(rank, _)| *rank >= since);
        if let Some(excess @ 1..) = self.recent.len().checked_sub(MOST_KNOWN) {
            let (_, (highest, _), _) = self.recent.select_nth_unstable(excess - 1);
            self.forgotten = self.forgotten.max(Some(*highest));
            self.recent.drain(..excess);
        }
    }

    /// Sends the new place after all that has gone out. Only for a source that was read to its end.
    pub fn finish(mut self, out: &mut Output) -> anyhow::Result<()> {
        self.prune();
        let Some(top) = &self.top else { return Ok(()) };
        let (mut since, mut crowded) = (top.next_floor(), None);
        if self.forgotten.is_some_and(|rank| rank >= since) {
            let earlier = self.stored.as_ref().filter(|place| place.value == top.text);
            let first = earlier.and_then(|place| place.crowded.as_ref()?.parse().ok());
            let first = first.unwrap_or(self.started);
            // By now, whatever was on its way to these rows has arrived.
            let has_aged = self.started - first > top.reach.max(Lookback::OF_TIME.ranks);
            if top.scale == Scale::Time && has_aged && top.text.contains(':') {
                since = since.max(top.passed + 1);
                self.recent.retain(|(rank, _)| *rank >= since);
            } else {
                crowded = Some(first.to_string());
                out.report().say(format_args!(
                    "warning: more than {MOST_KNOWN} rows are at the cursor or within --lookback \
                     of it, so the next run sends the others again"
                ));
            }
        }
        let mut hashes: Vec<_> = self.recent.iter().map(|(_, hash)| hash.to_be_bytes()).collect();
        hashes.sort_unstable();
        let place = Place {
            field: self.field,
            value: top.text.clone(),
            scale: top.scale,
            top: top.rank.to_string(),
            since: since.to_string(),
            hashes: BASE64_STANDARD.encode(hashes.as_flattened()),
            crowded,
        };
        if self.stored.as_ref() != Some(&place) {
            let mut place = serde_json::to_value(place)?;
            self.origin.add_to(&mut place);
            out.checkpoint(&self.key, &place)?;
        }
        Ok(())
    }
}

impl Top {
    fn next_floor(&self) -> i128 {
        self.passed.saturating_sub(self.reach).max(self.floor)
    }
}
