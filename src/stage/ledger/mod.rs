//! Decides when a receipt may go on, and what it then says.
//!
//! Every stage keeps the order of FlowFiles and receipts, so a FlowFile belongs to the source of
//! the next receipt. Only a merge breaks that: receipts wait behind a [`Claim`], and whatever
//! overtakes them says which of the receipts that follow are its own.

mod backlog;
mod sources;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io;

use super::Target;
use super::receipt::{Count, Receipt};
use backlog::Backlog;
use sources::Sources;

#[derive(Default)]
pub struct Ledger {
    /// How many source receipts have come in, and how many have gone on.
    arrived: u64,
    released: u64,
    backlog: Backlog,
    /// The sources of the FlowFile in hand, unless it is just that of the next receipt to arrive.
    current: Option<(Sources, Tally)>,
    next: Tally,
    /// Tallies of runs of sources: by the first and last of the run, and once it has begun by the last.
    ahead: BTreeMap<(u64, u64), Tally>,
    begun: BTreeMap<u64, Tally>,
    /// How many claims start at each source.
    claims: BTreeMap<u64, usize>,
    totals: [u64; Count::ALL.len()],
}

/// Keeps the receipts of some sources from going on until it is given back.
#[derive(Default)]
#[must_use]
pub struct Claim(Sources);

#[derive(Clone, Default)]
struct Tally {
    counts: [u64; Count::ALL.len()],
    hold: Option<String>,
    targets: Targets,
}

/// The names under which a sink was to store a source's records.
#[derive(Clone, Copy, Default, PartialEq)]
enum Targets {
    #[default]
    None,
    One(Target, u64),
    Several,
}

impl Targets {
    fn and(self, other: Targets) -> Targets {
        match (self, other) {
            (Targets::None, only) | (only, Targets::None) => only,
            (Targets::One(one, these), Targets::One(other, those)) if one == other => {
                Targets::One(one, these + those)
            }
            _ => Targets::Several,
        }
    }
}

impl Tally {
    fn is_blank(&self) -> bool {
        self.counts == [0; Count::ALL.len()] && self.hold.is_none() && self.targets == Targets::None
    }

    fn add(&mut self, other: &Tally) {
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
        self.hold = self.hold.take().or_else(|| other.hold.clone());
        self.targets = self.targets.and(other.targets);
    }
}

impl Ledger {
    /// Starts on a FlowFile that names its sources. Any other needs no call.
    pub fn begin(&mut self, sources: &str) {
        self.current = Some((Sources::parse(sources, self.arrived), Tally::default()));
    }

    /// Starts on a FlowFile that is made from what `claim` holds.
    pub fn begin_claimed(&mut self, claim: &Claim) {
        self.current = Some((claim.0.clone(), Tally::default()));
    }

    #[inline]
    pub fn end(&mut self) {
        if let Some((sources, tally)) = self.current.take().filter(|(_, tally)| !tally.is_blank()) {
            sources.runs().for_each(|run| self.ahead.entry(run).or_default().add(&tally));
        }
    }

    #[inline]
    fn tally(&mut self) -> &mut Tally {
        self.current.as_mut().map_or(&mut self.next, |(_, tally)| tally)
    }

    #[inline]
    pub fn count(&mut self, count: Count) {
        self.tally().counts[count as usize] += 1;
        self.totals[count as usize] += 1;
    }

    /// Counts a failure that is no source's.
    pub fn count_stray_failure(&mut self) {
        self.totals[Count::Failed as usize] += 1;
    }

    pub fn total(&self, count: Count) -> u64 {
        self.totals[count as usize]
    }

    /// Keeps the sources of the FlowFile in hand from being settled.
    pub fn hold(&mut self, reason: impl FnOnce() -> String) {
        self.tally().hold.get_or_insert_with(reason);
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

    /// The sources of the FlowFile in hand among the receipts that are yet to be written, unless
    /// it is just the next.
    pub fn sources_ahead(&self) -> Option<String> {
        match &self.current {
            Some((sources, _)) => sources.relative_to(self.released),
            None => {
                (self.released < self.arrived).then(|| (self.arrived - self.released).to_string())
            }
        }
    }

    /// Adds the sources of the FlowFile in hand to `claim`.
    pub fn claim(&mut self, claim: &mut Claim) {
        let before = claim.0.first();
        match &self.current {
            Some((sources, _)) => sources.runs().for_each(|(first, last)| claim.0.add(first, last)),
            None => claim.0.add(self.arrived, self.arrived),
        }
        if let Some(first) = claim.0.first().filter(|first| Some(*first) != before) {
            *self.claims.entry(first).or_default() += 1;
            self.forget_claim(before);
        }
    }

    pub fn give_back(&mut self, claim: Claim) {
        self.forget_claim(claim.0.first());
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
        claim.0.last().is_none_or(|last| last < self.arrived)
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
        self.released < self.arrived.min(oldest_claimed.unwrap_or(u64::MAX))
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
        sum.hold.inspect(|reason| receipt.hold(reason));
        receipt
    }

    /// Adds the whole run's counts to an end-of-run receipt.
    pub fn sign_ending(&self, receipt: &mut Receipt) {
        Count::ALL.into_iter().for_each(|count| receipt.add(count, self.total(count)));
    }
}
