//! Where a command puts its results, and where each FlowFile is accounted for.

mod failures;
mod results;

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};

pub use failures::Part;

use super::keep::Keep;
use super::ledger::Ledger;
use super::outlet::Outlet;
use super::receipt::{Count, Receipt};
use super::report::Report;
use super::values::show_count;
use super::{Common, Error, Item, Outcome, Plan, Result, Role, printable};
use crate::flowfile::{Attributes, Content, check_settable};

pub struct Output {
    command: &'static str,
    role: Role,
    pub(super) form: Form,
    pub(super) outlet: Outlet,
    pub(super) report: Report,
    pub(super) ledger: Ledger,
    result: results::Pending,
    keep: Keep,
    failure_dir: Option<PathBuf>,
    given_attributes: Attributes,
    reads_uuid: bool,
    reads_size: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Plain,
    Framed,
    /// Frames that would have gone to a terminal.
    Listing,
}

impl Output {
    pub(super) fn new(command: &'static str, common: &Common, plan: &Plan) -> io::Result<Self> {
        let settable = common.attr.iter().filter(|(name, _)| check_settable(name).is_ok());
        Ok(Output {
            command,
            role: plan.role,
            form: Form::Plain,
            outlet: Outlet::stdout()?,
            report: Report::new(command, common.verbose),
            ledger: Ledger::new(plan.role),
            result: results::Pending::default(),
            keep: Keep::new(command),
            failure_dir: common.failure().map(Path::to_owned),
            given_attributes: settable.cloned().collect(),
            reads_uuid: plan.reads_uuid,
            reads_size: plan.reads_size,
        })
    }

    /// Whether results go out with their attributes.
    pub fn is_framed(&self) -> bool {
        self.form != Form::Plain
    }

    pub(super) fn set_framed(&mut self, framed: bool) {
        self.form = match framed {
            true if self.outlet.is_terminal() => Form::Listing,
            true => Form::Framed,
            false => Form::Plain,
        };
    }

    /// Counts an incoming FlowFile and readies it for the command. The loop does this for all
    /// that it reads; a command that makes its own FlowFiles does it for those.
    pub fn admit(&mut self, item: &mut Item) -> io::Result<()> {
        item.flowfile.position = self.ledger.received;
        self.ledger.received += 1;
        item.flowfile.attributes.merge(&self.given_attributes);
        if self.reads_uuid || self.is_framed() {
            item.identify()?;
        }
        if self.reads_size {
            item.measure()?;
        }
        Ok(())
    }

    /// Closes the account of the oldest FlowFile that is still open: writes it on or sets it
    /// aside, then passes on the receipts that waited for it.
    pub fn conclude(&mut self, item: &Item, result: Result<Outcome>) -> anyhow::Result<()> {
        match result.and_then(|outcome| self.carry_out(item, outcome)) {
            Ok(()) => self.ledger.any_succeeded = true,
            Err(Error::Failed(reason)) => self.fail(item, &reason)?,
            Err(Error::Suspect(reason)) => {
                self.doubt(&reason);
                self.fail(item, &reason)?;
            }
            Err(Error::Fatal(cause)) => return Err(cause),
        }
        self.result.reset();
        self.outlet.commit();
        self.ledger.concluded += 1;
        self.release_receipts()
    }

    fn carry_out(&mut self, item: &Item, outcome: Outcome) -> Result<()> {
        let word = match outcome {
            Outcome::Passed => self.pass(item).map(|()| "passed on")?,
            Outcome::Rewritten => self.pass_rewritten(item).map(|()| "rewritten")?,
            Outcome::Split => "split",
            Outcome::Dropped if self.result.routed => "routed",
            Outcome::Dropped => {
                self.ledger.count(Count::Dropped);
                "dropped"
            }
            Outcome::Delivered => {
                if self.role == (Role::Sink { tee: true }) {
                    self.pass(item)?;
                }
                "delivered"
            }
        };
        if self.report.verbose {
            self.report.say(format_args!("{}: {word}", item.name()));
        }
        Ok(())
    }

    /// Counts one file or document as durably stored, for the FlowFile that concludes next.
    pub fn count_delivery(&mut self) {
        self.ledger.count(Count::Delivered);
    }

    /// Keeps the source of the FlowFile that concludes next from being settled.
    pub fn withhold(&mut self, reason: impl Display) {
        self.ledger.withhold(|| format!("{}: {reason}", self.command));
    }

    /// Notes a failure that a mistyped setting would explain; see [`Error::Suspect`].
    pub fn doubt(&mut self, reason: &str) {
        let command = self.command;
        self.ledger.doubt(|| {
            format!("nothing had passed {command} yet, so a setting may be mistyped: {reason}")
        });
    }

    /// Notes that a setting selected nothing from a FlowFile. Until it has selected something in
    /// this run, the source counts as empty.
    pub fn note_vain_search(&mut self, reason: impl Display) {
        self.ledger.note_vain_search(|| format!("{}: {reason}", self.command));
    }

    /// Notes that a delivery is a file which was already there. That may be the source itself.
    pub fn rely_on(&mut self, file: PathBuf) {
        self.ledger.rely_on(file);
    }

    /// Has `dir` synced before the next receipt goes on, and at the end of the run.
    pub fn sync_later(&self, dir: &Path) {
        self.outlet.sync_later(dir, None);
    }

    /// Passes a receipt on, as soon as all the FlowFiles before it have concluded.
    pub fn forward(&mut self, receipt: Receipt) -> anyhow::Result<()> {
        if self.form == Form::Plain {
            bail!(
                "a receipt has reached plain output, where it would be lost; \
                 keep the stream framed up to ackfile (-F), or drop --receipts from getfile"
            );
        }
        self.ledger.enqueue(receipt)?;
        self.release_receipts()
    }

    fn release_receipts(&mut self) -> anyhow::Result<()> {
        while let Some(receipt) = self.ledger.release() {
            self.write_receipt(&receipt)?;
        }
        Ok(())
    }

    fn write_receipt(&mut self, receipt: &Receipt) -> io::Result<()> {
        self.outlet.expect_receipt();
        if self.form == Form::Listing {
            self.outlet.write(format!("{}\n", printable(&receipt.describe())).as_bytes())?;
        } else {
            results::write_frame(&self.outlet, receipt.attributes(), &[], &Content::default())?;
        }
        self.outlet.commit();
        Ok(())
    }

    /// Sends what is buffered. A command does this before it waits for anything but its input.
    pub fn flush(&self) -> io::Result<()> {
        self.outlet.flush()
    }

    /// Flushes and waits. A closed standard output ends the run meanwhile.
    pub fn idle(&self, time: Duration) -> io::Result<()> {
        self.outlet.idle(time)
    }

    /// Ends a run that has gone through all of its input.
    pub(super) fn close(&mut self) -> anyhow::Result<()> {
        self.outlet.sync()?;
        for receipt in self.ledger.release_endings() {
            self.write_receipt(&receipt).context("cannot pass on the end-of-run receipt")?;
        }
        Ok(self.outlet.flush()?)
    }

    /// A line about `item` that is no failure. Floods are summarised.
    pub fn warn(&mut self, item: &Item, message: impl Display) {
        self.report.complain(format_args!("{}: warning: {message}", item.name()));
    }

    /// A line about the run.
    pub fn notice(&self, message: impl Display) {
        self.report.say(message);
    }

    /// A line about the run, under `-v`.
    pub fn log(&self, message: impl Display) {
        if self.report.verbose {
            self.report.say(message);
        }
    }

    /// Several lines on standard error.
    pub fn tell(&self, lines: &str) {
        self.report.say_block(lines);
    }

    /// Sets the text beside the progress bar, if one is drawn.
    pub fn show_progress(&self, text: impl FnOnce() -> String) {
        if let Some(bar) = self.report.progress() {
            bar.set_message(text());
        }
    }

    /// Moves the progress bar, for a command that reads by itself.
    pub fn advance_progress(&self, bytes: u64) {
        self.report.progress().inspect(|bar| bar.inc(bytes));
    }

    /// A way for other threads to say why the run is waiting: beside the bar, and under `-v`.
    pub fn narrator(&self) -> impl Fn(&str) + Send + Sync + use<> {
        self.report.narrator()
    }

    pub(super) fn summary(&self) -> String {
        let total = |count| self.ledger.total(count);
        format!(
            "{} in, {} out, {} delivered, {} kept, {} dropped, {} failed",
            show_count(self.ledger.received, "FlowFile"),
            self.ledger.written,
            total(Count::Delivered),
            total(Count::Kept),
            total(Count::Dropped),
            total(Count::Failed),
        )
    }
}
