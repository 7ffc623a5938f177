//! What `es-put` asks of whatever takes its documents: a server, or standard output.

use super::account::{Account, Place, Rejection};
use super::ids::Identified;
use crate::elastic::{Action, Dialect, Target};
use crate::stage::values::show_count;
use crate::stage::{self, Item, Outcome, Output};

/// A document of the FlowFile in hand.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub item: &'a Item,
    pub place: Place,
    /// As it is kept if it is rejected.
    pub document: &'a [u8],
}

/// For each FlowFile: `begin`, then `send` or `refuse` for each document, then `end`.
pub trait Destination {
    /// Readies `target` for documents, and tells how to address it.
    fn prepare(&mut self, target: &Target, out: &mut Output) -> anyhow::Result<Dialect>;

    fn begin(&mut self, item: &Item, out: &mut Output) -> stage::Result<()>;

    fn send(
        &mut self,
        found: Found,
        action: &Action,
        identified: &Identified,
        out: &mut Output,
    ) -> stage::Result<()>;

    /// Takes a document that is not fit to be sent.
    fn refuse(&mut self, found: Found, why: Rejection, out: &mut Output) -> stage::Result<()>;

    /// Keeps the source of the FlowFile in hand from being settled. A rehearsal settles none.
    fn withhold(&mut self, _reason: String) {}

    fn end(
        &mut self,
        item: &Item,
        reading: stage::Result<()>,
        out: &mut Output,
    ) -> anyhow::Result<()>;

    /// Sees through all that it has been given.
    fn drain(&mut self, out: &mut Output) -> stage::Result<()>;

    /// A count that grows whenever held work ends.
    fn finished(&self) -> u64;

    fn summary(&self) -> String;
}

/// `--dry-run`: each FlowFile becomes its part of the bulk body.
#[derive(Default)]
pub struct Rehearsal {
    account: Account,
    lines: Vec<u8>,
}

impl Destination for Rehearsal {
    fn prepare(&mut self, _: &Target, _: &mut Output) -> anyhow::Result<Dialect> {
        Ok(Dialect::default())
    }

    fn begin(&mut self, _: &Item, out: &mut Output) -> stage::Result<()> {
        out.withhold("--dry-run sends nothing");
        Ok(())
    }

    fn send(
        &mut self,
        found: Found,
        action: &Action,
        identified: &Identified,
        out: &mut Output,
    ) -> stage::Result<()> {
        self.lines.clear();
        action.write(identified.id.as_deref(), &identified.body, &mut self.lines);
        out.write(&self.lines)?;
        self.account.deliver(found.item, out)
    }

    fn refuse(&mut self, found: Found, why: Rejection, out: &mut Output) -> stage::Result<()> {
        self.account.reject(found.item, found.place, found.document, why, out)
    }

    fn end(
        &mut self,
        item: &Item,
        reading: stage::Result<()>,
        out: &mut Output,
    ) -> anyhow::Result<()> {
        let printed = self.account.close(reading).map(|outcome| match outcome {
            Outcome::Delivered => Outcome::Rewritten,
            other => other,
        });
        out.conclude(item, printed)
    }

    fn drain(&mut self, _: &mut Output) -> stage::Result<()> {
        Ok(())
    }

    fn finished(&self) -> u64 {
        self.account.delivered
    }

    fn summary(&self) -> String {
        let Account { delivered, rejected, .. } = self.account;
        format!("{} printed, {rejected} rejected", show_count(delivered, "document"))
    }
}
