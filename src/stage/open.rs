//! The FlowFiles that a command has accepted and not finished, and all that waits behind them.

use std::collections::VecDeque;
use std::rc::Rc;

use super::receipt::Receipt;
use super::{Claim, Item, Outcome, Output, Result};
use crate::cli::Report;
use crate::flowfile::IN_MEMORY;

/// What may wait behind open FlowFiles before the command has to finish those.
const MOST_WAITING: usize = 2 * IN_MEMORY;
const RECEIPT_SIZE: usize = 1 << 10;
/// The buffers of a finished item up to this size serve again.
const SMALL_ITEM: usize = 4 << 10;

pub struct Open {
    pub(super) out: Output,
    /// In the order of arrival. The first is always the command's.
    entries: VecDeque<Entry>,
    has_begun_oldest: bool,
    /// The memory of the entries that are not the command's.
    waiting: usize,
    spare: Vec<Rc<Item>>,
}

enum Entry {
    Own(Rc<Item>),
    Passing(Rc<Item>),
    Receipt(Receipt),
}

impl Open {
    pub(super) fn new(out: Output) -> Self {
        let (entries, spare) = Default::default();
        Open { out, entries, has_begun_oldest: false, waiting: 0, spare }
    }

    /// The oldest open FlowFile, and where its results go.
    #[inline]
    pub fn oldest(&mut self) -> Option<(&Item, &mut Output)> {
        let Entry::Own(item) = self.entries.front()? else { unreachable!("the rest has left") };
        if !std::mem::replace(&mut self.has_begun_oldest, true) {
            self.out.begin(item);
        }
        Some((item, &mut self.out))
    }

    /// Finishes the oldest open FlowFile as `work` says, and passes on what waited for it.
    #[inline]
    pub fn finish_oldest(
        &mut self,
        work: impl FnOnce(&Item, &mut Output) -> Result<Outcome>,
    ) -> anyhow::Result<()> {
        let (item, out) = self.oldest().expect("a command finishes only what it has accepted");
        let result = work(item, out);
        out.conclude(item, result)?;
        self.has_begun_oldest = false;
        if let Some(Entry::Own(item)) = self.entries.pop_front() {
            self.recycle(item);
        }
        while let Some(entry) = self.entries.pop_front_if(|entry| !matches!(entry, Entry::Own(_))) {
            self.waiting -= entry.size();
            self.pass_on(entry)?;
        }
        Ok(())
    }

    /// Finishes the oldest open FlowFile as a part of one that is yet to be made. `work` gives
    /// the claim of that one, behind which the receipts of all its parts wait.
    #[inline]
    pub fn merge_oldest<'c>(
        &mut self,
        work: impl FnOnce(&Item, &mut Output) -> Result<&'c mut Claim>,
    ) -> anyhow::Result<()> {
        self.finish_oldest(|item, out| {
            let claim = work(item, out)?;
            out.claim(claim);
            Ok(Outcome::Merged)
        })
    }

    /// Sends on a FlowFile that is made from what `claim` holds, or fails it. Only while no
    /// FlowFile is open.
    pub fn produce(
        &mut self,
        claim: &Claim,
        item: &Item,
        work: impl FnOnce(&mut Output) -> Result<Outcome>,
    ) -> anyhow::Result<()> {
        assert!(self.is_empty(), "its results would mix with those of the oldest");
        self.out.ledger.begin_claimed(claim);
        self.out.take_in_hand(item);
        let result = work(&mut self.out);
        self.out.conclude_made(claim, item, result)
    }

    /// Lets the receipts go on that waited for `claim`.
    pub fn give_back(&mut self, claim: Claim) -> anyhow::Result<()> {
        self.out.ledger.give_back(claim);
        self.out.release_receipts()
    }

    /// Whether all the data of the sources in `claim` has been read.
    pub fn has_read_all_of(&self, claim: &Claim) -> bool {
        self.out.ledger.has_arrived(claim)
    }

    /// Whether a receipt or a FlowFile of another queue waits behind an open one.
    pub fn holds_others_back(&self) -> bool {
        self.waiting > 0
    }

    pub fn report(&mut self) -> &mut Report {
        self.out.report()
    }

    /// Sends what is buffered. A command does this before it waits for anything but its input.
    pub fn flush(&self) -> std::io::Result<()> {
        self.out.send_buffered()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn is_full(&self) -> bool {
        self.waiting > MOST_WAITING
    }

    /// Buffers for the next frame.
    pub(super) fn blank_item(&mut self) -> Rc<Item> {
        self.spare.pop().unwrap_or_default()
    }

    pub(super) fn add_own(&mut self, item: &Rc<Item>) {
        self.entries.push_back(Entry::Own(Rc::clone(item)));
    }

    #[inline]
    pub(super) fn add_passing(&mut self, item: &Rc<Item>) -> anyhow::Result<()> {
        if self.is_empty() {
            self.out.pass_through(item)
        } else {
            self.add(Entry::Passing(Rc::clone(item)))
        }
    }

    pub(super) fn add_receipt(&mut self, receipt: Receipt) -> anyhow::Result<()> {
        self.add(Entry::Receipt(receipt))
    }

    fn add(&mut self, entry: Entry) -> anyhow::Result<()> {
        if self.is_empty() {
            return self.pass_on(entry);
        }
        self.waiting += entry.size();
        self.entries.push_back(entry);
        Ok(())
    }

    fn pass_on(&mut self, entry: Entry) -> anyhow::Result<()> {
        match entry {
            Entry::Receipt(receipt) => self.out.pass_receipt(receipt),
            Entry::Own(item) | Entry::Passing(item) => {
                self.out.pass_through(&item).map(|()| self.recycle(item))
            }
        }
    }

    #[inline]
    fn recycle(&mut self, item: Rc<Item>) {
        if Rc::strong_count(&item) == 1 && item.arrived_framed() && item.footprint() < SMALL_ITEM {
            self.spare.push(item);
        }
    }
}

impl Entry {
    fn size(&self) -> usize {
        match self {
            Entry::Own(item) | Entry::Passing(item) => item.footprint(),
            Entry::Receipt(_) => RECEIPT_SIZE,
        }
    }
}
