//! Notes about rows from a source with a cursor.
//!
//! Until the cursor moves, each run gives the same rows again, but among new ones and in other
//! FlowFiles. So these rows are known by their hashes, and forgotten once it has moved.

use std::ops::ControlFlow;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Notes;
use crate::database::{Cell, Connection, Receiver, Result};

/// The most rows that are noted. A rerun holds twelve bytes in memory for each.
const MOST_KNOWN: usize = 4_000_000;

/// A note's key has so many digits for the source, for the cursor's place, and at random.
const DIGITS: [usize; 3] = [11, 10, 11];

/// The rows that have been inserted since a cursor was at one place.
#[derive(Default)]
pub struct KnownRows {
    /// Names the note that a run locks while it writes.
    source: String,
    /// The start of the key of each note from this source and place.
    prefix: String,
    /// From earlier runs, in order.
    hashes: Vec<u64>,
    /// For the first of equal hashes, how many of them this run has met.
    met: Vec<u32>,
    /// How many rows all runs have noted.
    noted: usize,
}

impl KnownRows {
    /// Within a transaction.
    pub fn read(
        connection: &mut dyn Connection,
        notes: &Notes,
        source: &str,
        place: &str,
    ) -> Result<Self> {
        let of_source = &notes.part(&[source, "rows"])[..DIGITS[0]];
        let prefix = format!("{of_source}{}", &notes.part(&[place])[..DIGITS[1]]);
        let mut known = KnownRows { source: source.to_owned(), prefix, ..KnownRows::default() };
        known.lock(connection, notes)?;
        let [all, current] = [of_source, &known.prefix].map(|start| format!("{start}%"));
        notes.select(connection, "detail", "part LIKE ?", &current, &mut known)?;
        let outdated = "DELETE FROM {} WHERE part LIKE ? AND part NOT LIKE ?";
        notes.run(connection, outdated, &[Cell::Text(&all), Cell::Text(&current)])?;
        known.hashes.sort_unstable();
        (known.noted, known.met) = (known.hashes.len(), vec![0; known.hashes.len()]);
        Ok(known)
    }

    /// Makes the next run wait for this transaction, which may still commit after a kill.
    pub fn lock(&self, connection: &mut dyn Connection, notes: &Notes) -> Result<()> {
        notes.begin(connection, &[&self.source]).map(drop)
    }

    /// Whether an earlier run has inserted the row with this hash. Each counts once.
    pub fn take(&mut self, hash: u64) -> bool {
        let first = self.hashes.partition_point(|other| *other < hash);
        let next = self.met.get(first).and_then(|met| self.hashes.get(first + *met as usize));
        let is_known = next == Some(&hash);
        if is_known {
            self.met[first] += 1;
        }
        is_known
    }

    /// Notes rows that have just been inserted, as far as there is room.
    pub fn add(
        &mut self,
        connection: &mut dyn Connection,
        notes: &Notes,
        hashes: impl Iterator<Item = u64>,
    ) -> Result<()> {
        let room = MOST_KNOWN.saturating_sub(self.noted);
        let hashes = Vec::from_iter(hashes.take(room).map(u64::to_be_bytes));
        if hashes.is_empty() {
            return Ok(());
        }
        self.noted += hashes.len();
        let chance = uuid::Uuid::new_v4().simple().to_string();
        let part = format!("{}{}", self.prefix, &chance[..DIGITS[2]]);
        notes.add(connection, &part, &BASE64_STANDARD.encode(hashes.as_flattened())).map(drop)
    }
}

impl Receiver for KnownRows {
    fn row(&mut self, cells: &[Cell]) -> ControlFlow<()> {
        let bytes = BASE64_STANDARD.decode(cells[0].to_string()).unwrap_or_default();
        self.hashes.extend(bytes.as_chunks().0.iter().copied().map(u64::from_be_bytes));
        ControlFlow::Continue(())
    }
}
