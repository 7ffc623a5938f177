//! The documents that set out together, and the order that they must keep.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::Action;
use super::action::without_type;

#[derive(Default)]
pub struct Batch {
    body: Vec<u8>,
    entries: Vec<Entry>,
    /// The number of writes to each id, by its hash. The index is left out, because two names
    /// may be aliases of one; a false match only costs some waiting.
    writes: HashMap<u64, usize>,
}

struct Entry {
    lines: Range<usize>,
    /// The number of earlier writes to its id in this batch.
    wave: usize,
    id_is_derived: bool,
}

impl Batch {
    /// Adds a write. A derived id can belong to no other document. Returns where the document lies
    /// in the batch, if the action carries one.
    pub fn push(
        &mut self,
        action: &Action,
        id: Option<&str>,
        id_is_derived: bool,
        document: &[u8],
    ) -> Option<Range<usize>> {
        let start = self.body.len();
        let document_start = action.write(id, document, &mut self.body);
        let wave = id.map_or(0, |id| {
            let mut hasher = DefaultHasher::new();
            id.hash(&mut hasher);
            let writes = self.writes.entry(hasher.finish()).or_default();
            *writes += 1;
            *writes - 1
        });
        self.entries.push(Entry { lines: start..self.body.len(), wave, id_is_derived });
        document_start.map(|start| start..start + document.len())
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn body(&self) -> &[u8] {
        &self.body
    }

    /// Whether both write to some one id, so that they must not be in flight together.
    pub fn overlaps(&self, other: &Batch) -> bool {
        self.writes.keys().any(|id| other.writes.contains_key(id))
    }

    /// The positions of the documents, in groups that hold no id twice. A retried write could
    /// overtake a later one in its own request, so each group waits for the one before.
    pub(super) fn waves(&self) -> Vec<Vec<usize>> {
        let mut waves = vec![Vec::new(); self.writes.values().copied().max().unwrap_or(1)];
        for (position, entry) in self.entries.iter().enumerate() {
            waves[entry.wave].push(position);
        }
        waves
    }

    /// The request for the documents at `positions`, which ascend.
    pub(super) fn request(&self, positions: &[usize], with_types: bool) -> Cow<'_, [u8]> {
        if !with_types {
            return positions
                .iter()
                .flat_map(|position| without_type(self.lines(*position)))
                .collect();
        }
        if positions.len() == self.entries.len() {
            return Cow::Borrowed(&self.body);
        }
        Cow::Owned(
            positions.iter().map(|position| self.lines(*position)).collect::<Vec<_>>().concat(),
        )
    }

    pub(super) fn lines(&self, position: usize) -> &[u8] {
        &self.body[self.entries[position].lines.clone()]
    }

    pub(super) fn id_is_derived(&self, position: usize) -> bool {
        self.entries[position].id_is_derived
    }
}
