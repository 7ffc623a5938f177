//! What `es-put` asks of whatever takes its documents: a server, or standard output.

use std::io::Write;

use super::account::{Account, Place, Rejection};
use super::ids::Identified;
use crate::cli::Report;
use crate::cli::values::show_count;
use crate::elastic::{Action, Dialect, Target};
use crate::stage::{self, Item, Mark, Open, Outcome, Output};

/// A document of the FlowFile in hand.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub place: Place,
    /// As it is kept if it is rejected.
    pub document: &'a [u8],
    /// Set if `--id` may have given it the id of another.
    pub target: Option<stage::Target>,
}

/// For each FlowFile: `send` or `refuse` for each document, then `end`.
pub trait Destination {
    /// Readies `target` for documents, and tells how to address it.
    fn prepare(&mut self, target: &Target, report: &Report) -> anyhow::Result<Dialect>;

    fn send(
        &mut self,
        candidate: Candidate,
        action: &Action,
        identified: &Identified,
        open: &mut Open,
    ) -> stage::Result<()>;

    /// Takes a document that is not fit to be sent.
    fn refuse(&mut self, rejection: Rejection, open: &mut Open) -> stage::Result<()>;

    fn end(
        &mut self,
        item: &Item,
        reading: stage::Result<()>,
        open: &mut Open,
    ) -> anyhow::Result<()>;

    /// Sees through all that it has been given.
    fn drain(&mut self, open: &mut Open) -> stage::Result<()>;

    fn summary(&self) -> String;
}

/// `--dry-run`: each FlowFile becomes its part of the bulk body.
#[derive(Default)]
pub struct DryRun {
    account: Account,
    lines: Vec<u8>,
}

pub fn in_hand(open: &mut Open) -> (&Item, &mut Output) {
    open.oldest().expect("a FlowFile stays open until its end")
}

impl Destination for DryRun {
    fn prepare(&mut self, _: &Target, _: &Report) -> anyhow::Result<Dialect> {
        Ok(Dialect::default())
    }

    fn send(
        &mut self,
        _: Candidate,
        action: &Action,
        identified: &Identified,
        open: &mut Open,
    ) -> stage::Result<()> {
        let (item, out) = in_hand(open);
        self.lines.clear();
        action.write(identified.id.as_deref(), &identified.body, &mut self.lines);
        out.write_all(&self.lines)?;
        self.account.deliver(item, out)
    }

    fn refuse(&mut self, rejection: Rejection, open: &mut Open) -> stage::Result<()> {
        let (item, out) = in_hand(open);
        self.account.reject(item, rejection, out)
    }

    fn end(&mut self, _: &Item, reading: stage::Result<()>, open: &mut Open) -> anyhow::Result<()> {
        open.finish_oldest(|_, out| {
            out.mark(Mark::Held, "--dry-run sends nothing");
            let outcome = self.account.close(reading)?;
            Ok(if outcome == Outcome::Delivered { Outcome::Rewritten } else { outcome })
        })
    }

    fn drain(&mut self, _: &mut Open) -> stage::Result<()> {
        Ok(())
    }

    fn summary(&self) -> String {
        let Account { delivered, rejected, .. } = self.account;
        format!("{} printed, {rejected} rejected", show_count(delivered, "document"))
    }
}
