//! What the loop does before and after the command has worked on a FlowFile.

use std::io;

use super::Output;
use crate::cli::queues::ORIGINAL;
use crate::stage::envelope::{RECORDS, SOURCES};
use crate::stage::ledger::Counts;
use crate::stage::receipt::{Count, Mark};
use crate::stage::{Claim, Error, Item, Outcome, Result};

/// The FlowFile that the command is working on, and the counts from before it.
#[derive(Default)]
pub(super) struct InHand {
    pub records: u64,
    pub has_receipt: bool,
    totals: Counts,
    written: u64,
}

impl Output {
    /// Counts an incoming FlowFile and readies it for the command.
    #[inline]
    pub(in crate::stage) fn admit(&mut self, item: &mut Item) -> io::Result<()> {
        item.flowfile.position = self.received;
        self.received += 1;
        if self.ledger.is_paused {
            self.wiring.see_data_in(item.queue());
        }
        item.flowfile.attributes.merge(&self.given_attributes);
        if self.reads_uuid || self.is_framed() {
            item.identify()?;
        }
        if self.reads_size {
            item.measure()?;
        }
        Ok(())
    }

    /// From here to [`conclude`](Self::conclude), whatever happens counts for the sources of `item`.
    #[inline]
    pub(in crate::stage) fn begin(&mut self, item: &Item) {
        if item.envelope.has_sources {
            let attributes = item.attributes();
            self.ledger.begin(attributes.get(SOURCES).unwrap_or_default(), attributes.get(RECORDS));
        }
        self.take_in_hand(item);
    }

    #[inline]
    pub(in crate::stage) fn take_in_hand(&mut self, item: &Item) {
        self.in_hand = InHand {
            records: item.records(),
            has_receipt: item.envelope.has_origin,
            totals: self.ledger.totals(),
            written: self.written,
        };
    }

    /// Has the receipts of the FlowFile in hand wait until `claim` is given back.
    pub(in crate::stage) fn claim(&mut self, claim: &mut Claim) {
        self.ledger.claim(claim, self.in_hand.records);
    }

    /// Adds all the FlowFile's records to `count`, unless the command has already added to it.
    #[inline]
    fn count_whole(&mut self, count: Count) {
        if self.ledger.total(count) == self.in_hand.totals[count as usize] {
            self.count(count, self.in_hand.records);
        }
    }

    /// Acts on the command's result for an incoming FlowFile: sends it on, or fails it.
    #[inline]
    pub(in crate::stage) fn conclude(
        &mut self,
        item: &Item,
        result: Result<Outcome>,
    ) -> anyhow::Result<()> {
        self.concluded += 1;
        let result = result.and_then(|outcome| {
            self.carry_out(item, outcome)?;
            // A sink sets this mark when it counts a delivery.
            if self.duplicates_on_rerun && !self.routes.is_sink() {
                self.mark(Mark::Unrepeatable, "true");
            }
            if self.routes.sends_originals() && outcome != Outcome::Merged {
                self.send(item, ORIGINAL)?;
            }
            Ok(())
        });
        self.end(item, result)
    }

    /// As [`conclude`](Self::conclude), for a FlowFile that the command has made.
    pub(in crate::stage) fn conclude_made(
        &mut self,
        claim: &Claim,
        item: &Item,
        result: Result<Outcome>,
    ) -> anyhow::Result<()> {
        self.has_made_content = true;
        if matches!(result, Ok(Outcome::Passed | Outcome::Rewritten)) && self.in_hand.has_receipt {
            self.pending.of_results.set(RECORDS, &claim.records());
            self.mark(Mark::Merged, "true");
        }
        let result = result.and_then(|outcome| self.carry_out(item, outcome));
        self.end(item, result)
    }

    #[inline]
    fn end(&mut self, item: &Item, result: Result<()>) -> anyhow::Result<()> {
        match result {
            Ok(()) => {}
            Err(Error::Failed(reason)) => self.fail(item, &reason)?,
            Err(Error::Fatal(cause)) => return Err(cause),
        }
        self.pending.reset();
        self.outlet.commit();
        self.ledger.end();
        Ok(())
    }

    #[inline]
    fn carry_out(&mut self, item: &Item, outcome: Outcome) -> Result<()> {
        let word = match outcome {
            Outcome::Passed => self.pass(item, false).map(|()| "passed on")?,
            Outcome::Delivered => {
                self.count_whole(Count::Delivered);
                self.pass(item, true).map(|()| "delivered")?
            }
            Outcome::Rewritten => self.pass_rewritten(item).map(|()| "result written")?,
            Outcome::Replaced => {
                if (self.in_hand.written, self.in_hand.totals)
                    == (self.written, self.ledger.totals())
                {
                    self.count_whole(Count::Dropped);
                }
                "split or routed"
            }
            Outcome::Empty => {
                self.mark(Mark::Empty, "true");
                "no records"
            }
            Outcome::Merged => "merged",
            Outcome::Dropped => {
                self.count_whole(Count::Dropped);
                "dropped"
            }
        };
        if self.report.is_verbose() {
            self.report.say(format_args!("{}: {word}", item.name()));
        }
        Ok(())
    }
}
