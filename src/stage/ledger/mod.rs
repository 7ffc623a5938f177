//! Decides when a receipt may go on, and what it then says.
//!
//! Every stage keeps the order of FlowFiles and receipts, so a FlowFile belongs to the source of
//! the next receipt. Only a merge breaks that: receipts wait behind a [`Claim`], and whatever
//! overtakes them says which of the receipts that follow are its own.

mod backlog;
mod shares;
mod sources;
mod targets;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io;

use super::receipt::{Count, Mark, Receipt};
use backlog::Backlog;
use shares::Shares;
use sources::Sources;
pub use targets::Target;
use targets::Targets;

pub type Counts = [u64; Count::ALL.len()];

#[derive(Default)]
pub struct Ledger {
    /// How many source receipts have come in, and how many have gone on.
    arrived: u64,
    released: u64,
    backlog: Backlog,
    /// The sources of the FlowFile in hand, if it names them, and what has been counted for it.
    current: Option<(Claim, Tally)>,
    /// What has been counted for the source of the next receipt to arrive.
    next: Tally,
    /// Tallies that each belong to a run of sources, by the first and the last of those.
    ahead: BTreeMap<(u64, u64), Tally>,
    /// The tallies whose first receipt has gone on, by their last source.
    begun: BTreeMap<u64, Tally>,
    /// How many claims start at each source.
    claims: BTreeMap<u64, usize>,
    totals: Counts,
    /// Keeps all receipts waiting, claimed or not.
    pub is_paused: bool,
}

/// Keeps the receipts of some sources from going on until it is given back.
#[derive(Clone, Default)]
#[must_use]
pub struct Claim {
    sources: Sources,
    shares: Shares,
}

impl Claim {
    /// What a FlowFile that is made from it says of its records.
    pub(super) fn records(&self) -> String {
        self.shares.text(&self.sources)
    }
}

#[derive(Clone, Default)]
struct Tally {
    counts: Counts,
    marks: [Option<String>; Mark::ALL.len()],
    targets: Targets,
}

impl Tally {
    fn is_blank(&self) -> bool {
        self.counts == Counts::default()
            && self.marks.iter().all(Option::is_none)
            && self.targets == Targets::None
    }

    fn add(&mut self, other: &Tally) {
        self.counts
            .iter_mut()
            .zip(other.counts)
            .for_each(|(count, more)| *count = count.saturating_add(more));
        for (mark, other) in self.marks.iter_mut().zip(&other.marks) {
            *mark = mark.take().or_else(|| other.clone());
        }
        self.targets = self.targets.and(other.targets);
    }
}

impl Ledger {
    /// Starts on a FlowFile that names its sources. Any other needs no call.
    pub fn begin(&mut self, sources: &str, records: Option<&str>) {
        let sources = Sources::parse(sources, self.arrived);
        let shares = records.map(|text| Shares::parse(text, &sources)).unwrap_or_default();
        self.current = Some((Claim { sources, shares }, Tally::default()));
    }

    /// Starts on a FlowFile that is made from what `claim` holds.
    pub fn begin_claimed(&mut self, claim: &Claim) {
        self.current = Some((claim.clone(), Tally::default()));
    }

    #[inline]
    pub fn end(&mut self) {
        let Some((held, mut tally)) = self.current.take().filter(|(_, it)| !it.is_blank()) else {
            return;
        };
        // Where all the records of a merge had one fate, each source counts just its own.
        let whole = [Count::Delivered, Count::Kept, Count::Dropped].map(|count| count as usize);
        for count in whole {
            for (source, share) in held.shares.dividing(tally.counts[count]) {
                self.ahead.entry((source, source)).or_default().counts[count] += share;
                tally.counts[count] = 0;
            }
        }
        held.sources.runs().for_each(|run| self.ahead.entry(run).or_default().add(&tally));
    }

    #[inline]
    fn tally(&mut self) -> &mut Tally {
        self.current.as_mut().map_or(&mut self.next, |(_, tally)| tally)
    }

    #[inline]
    pub fn count(&mut self, count: Count, records: u64) {
        let add = |counts: &mut Counts| {
            counts[count as usize] = counts[count as usize].saturating_add(records);
        };
        add(&mut self.totals);
        add(&mut self.tally().counts);
    }

    pub fn total(&self, count: Count) -> u64 {
        self.totals[count as usize]
    }

    pub fn totals(&self) -> Counts {
        self.totals
    }

    /// Marks the sources of the FlowFile in hand.
    pub fn mark(&mut self, mark: Mark, text: impl Display) {
        self.tally().marks[mark as usize].get_or_insert_with(|| text.to_string());
    }

    pub fn note_target(&mut self, target: Target) {
        let tally = self.tally();
        tally.targets = tally.targets.and(Targets::One(target, 1));
    }

    /// Whether what is written now may need [`sources_ahead`](Self::sources_ahead).
    #[inline]
    pub fn is_displaced(&self) -> bool {
        self.current.is_some() || self.released < self.arrived
    }

    /// Which of the receipts that are yet to be written belong to the FlowFile in hand. `None` if
    /// that is only the next one.
    pub fn sources_ahead(&self) -> Option<String> {
        match &self.current {
            Some((held, _)) => held.sources.relative_to(self.released),
            None => {
                (self.released < self.arrived).then(|| (self.arrived - self.released).to_string())
            }
        }
    }

    /// Adds the sources of the FlowFile in hand to `claim`.
    pub fn claim(&mut self, claim: &mut Claim, records: u64) {
        let before = claim.sources.first();
        match &self.current {
            Some((held, _)) => {
                held.sources.runs().for_each(|(first, last)| claim.sources.add(first, last));
                claim
                    .shares
                    .add(records, held.sources.each().map(|at| (at, held.shares.of(at, records))));
            }
            None => {
                claim.sources.add(self.arrived, self.arrived);
                claim.shares.add(records, [(self.arrived, records)]);
            }
        }
        if let Some(first) = claim.sources.first().filter(|first| Some(*first) != before) {
            *self.claims.entry(first).or_default() += 1;
            self.forget_claim(before);
        }
    }

    pub fn give_back(&mut self, claim: Claim) {
        self.forget_claim(claim.sources.first());
    }

    fn forget_claim(&mut self, first: Option<u64>) {
        if let Some((first, count)) = first.and_then(|first| self.claims.remove_entry(&first))
            && count > 1
        {
            self.claims.insert(first, count - 1);
        }
    }

    pub fn has_claims(&self) -> bool {
        !self.claims.is_empty()
    }

    /// Whether the receipts of all the sources in `claim` are here, so that no more of them follows.
    pub fn has_arrived(&self, claim: &Claim) -> bool {
        claim.sources.last().is_none_or(|last| last < self.arrived)
    }

    /// Takes a source's receipt, once all the FlowFiles before it have ended. It comes back at once
    /// unless it has to wait.
    pub fn arrive(&mut self, receipt: Receipt) -> io::Result<Option<Receipt>> {
        let (position, tally) = (self.arrived, std::mem::take(&mut self.next));
        if !tally.is_blank() {
            self.ahead.entry((position, position)).or_default().add(&tally);
        }
        self.arrived += 1;
        if self.released == position && self.may_release() {
            return Ok(Some(self.sign(receipt)));
        }
        self.backlog.push(receipt).map(|()| None)
    }

    /// The oldest receipt that has waited, if nothing holds it back any more.
    pub fn release(&mut self) -> io::Result<Option<Receipt>> {
        let waiting = if self.may_release() { self.backlog.pop()? } else { None };
        Ok(waiting.map(|receipt| self.sign(receipt)))
    }

    fn may_release(&self) -> bool {
        let oldest_claimed = self.claims.keys().next().copied();
        !self.is_paused && self.released < self.arrived.min(oldest_claimed.unwrap_or(u64::MAX))
    }

    fn sign(&mut self, mut receipt: Receipt) -> Receipt {
        while let Some(entry) = self.ahead.first_entry().filter(|it| it.key().0 <= self.released) {
            let ((_, last), tally) = entry.remove_entry();
            self.begun.entry(last).or_default().add(&tally);
        }
        let mut sum = Tally::default();
        self.begun.values().for_each(|tally| sum.add(tally));
        self.begun.remove(&self.released);
        self.released += 1;
        Count::ALL.into_iter().for_each(|count| receipt.add(count, sum.counts[count as usize]));
        if let Targets::One(_, records @ 2..) = sum.targets {
            receipt.hold(&format!(
                "all of its {records} records were to be stored under one name or id, where only \
                 one can survive; give each its own, such as ${{uuid}}"
            ));
        }
        for (mark, text) in Mark::ALL.into_iter().zip(&sum.marks) {
            text.iter().for_each(|text| receipt.mark(mark, text));
        }
        receipt
    }
}
