//! Where a command puts its results, and where each FlowFile is accounted for.

mod children;
mod concluding;
mod failures;
mod receipts;
mod sending;

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

pub use children::Children;
use concluding::InHand;
pub use failures::Part;

use super::envelope::RECORDS;
use super::ledger::Ledger;
use super::receipt::{Count, Mark, Receipt};
use super::wiring::Wiring;
use super::{Framing, Input, Item, Plan, Receipts, Target, input};
use crate::cli::routes::Routes;
use crate::cli::values::show_count;
use crate::cli::{Common, Report};
use crate::flowfile::kept::Keep;
use crate::flowfile::{Attributes, identity, raw_name};
use crate::sys::outlet::Outlet;
use crate::sys::unsynced;

pub struct Output {
    command: &'static str,
    form: Form,
    pub(super) outlet: Outlet,
    pub(super) report: Report,
    pub(super) ledger: Ledger,
    pub(super) routes: Rc<Routes>,
    wiring: Wiring,
    pending: sending::Pending,
    keep: Keep,
    failure_dir: Option<PathBuf>,
    receipts: Receipts,
    /// The id of the run, on the receipts that start here.
    pub(super) run: String,
    duplicates_on_rerun: bool,
    in_hand: InHand,
    /// End-of-run receipts, which go on only when this stage has ended well.
    endings: Vec<Receipt>,
    given_attributes: Attributes,
    reads_uuid: bool,
    reads_size: bool,
    received: u64,
    pub(super) concluded: u64,
    written: u64,
    has_made_content: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Plain,
    /// Plain, with the main relationship terminated.
    Muted,
    Framed,
    /// Frames that would have gone to a terminal.
    Listing,
}

/// What a command can ask about the run, and note about the FlowFile in hand.
impl Output {
    /// Whether results go out with their attributes.
    #[inline]
    pub fn is_framed(&self) -> bool {
        matches!(self.form, Form::Framed | Form::Listing)
    }

    /// Whether `--to` sends this relationship somewhere.
    pub fn is_connected(&self, relationship: &str) -> bool {
        self.routes.named(relationship).is_some_and(|route| !route.queues.is_empty())
    }

    /// The `filename` that new content made from `item` will have.
    pub fn result_name(&self, item: &Item) -> PathBuf {
        let name = |attributes| raw_name::get(attributes, "filename");
        name(&self.pending.of_results)
            .or_else(|| name(item.attributes()))
            .unwrap_or_default()
            .into()
    }

    /// Sets `filename` as [`set_on_result`](Self::set_on_result) does, to a name of any bytes.
    pub fn rename_result(&mut self, name: &Path) {
        raw_name::set(&mut self.pending.of_results, "filename", name.as_os_str());
    }

    /// As [`set`](Self::set), only on new content and not on the FlowFile as it came.
    pub fn set_on_result(&mut self, name: &str, value: &str) {
        self.pending.of_results.set(name, value);
    }

    /// Puts `mark` on the receipts of the FlowFile in hand. The reason for a hold is given the
    /// command's name.
    pub fn mark(&mut self, mark: Mark, text: impl Display) {
        match mark {
            Mark::Held => self.ledger.mark(mark, format_args!("{}: {text}", self.command)),
            _ => self.ledger.mark(mark, text),
        }
    }

    /// Says how many records the new content holds, so that whatever becomes of it counts for all.
    pub fn set_records(&mut self, records: u64) {
        if self.in_hand.has_receipt {
            self.pending.of_results.set(RECORDS, itoa::Buffer::new().format(records));
        }
        if records == 0 {
            self.mark(Mark::Empty, "true");
        }
    }

    /// Counts records of the FlowFile in hand that were stored durably, or dropped on purpose.
    #[inline]
    pub fn count(&mut self, count: Count, records: u64) {
        self.ledger.count(count, records);
        if self.duplicates_on_rerun && matches!(count, Count::Delivered) {
            self.mark(Mark::Unrepeatable, "true");
        }
    }

    /// Notes that a record was to replace whatever is stored under `target`.
    pub fn note_target(&mut self, target: Target) {
        self.ledger.note_target(target);
    }

    /// Sends what is buffered. A command does this before it waits for anything but its input.
    pub fn send_buffered(&self) -> io::Result<()> {
        self.outlet.flush()
    }

    /// For messages on standard error.
    pub fn report(&mut self) -> &mut Report {
        &mut self.report
    }
}

/// The start and the end of a run.
impl Output {
    pub(super) fn new(
        command: &'static str,
        common: &Common,
        plan: &Plan,
        routes: Routes,
    ) -> io::Result<Self> {
        let mut out = Output {
            command,
            form: Form::Plain,
            outlet: Outlet::stdout()?,
            report: Report::new(command, common.verbose),
            ledger: Ledger::default(),
            wiring: Wiring::of(&routes),
            routes: Rc::new(routes),
            pending: sending::Pending::default(),
            keep: Keep::new(command),
            failure_dir: common.failure().map(Path::to_owned),
            receipts: plan.receipts,
            run: identity::random(),
            duplicates_on_rerun: plan.duplicates_on_rerun,
            in_hand: InHand::default(),
            endings: Vec::new(),
            given_attributes: common.attr.iter().cloned().collect(),
            reads_uuid: plan.reads_uuid,
            reads_size: plan.reads_size,
            received: 0,
            concluded: 0,
            written: 0,
            has_made_content: false,
        };
        // A stage that only shows what passes may stand anywhere, even after the last sink.
        let only_shows =
            plan.role.only_looks() && !common.queues.chooses_queues() && !common.queues.redirects();
        out.ledger.is_paused = plan.receipts == Receipts::Pass && !only_shows;
        out.set_framed(matches!(plan.framing, Framing::Framed | Framing::AlwaysFramed));
        if !out.routes.ends_data() && plan.receipts != Receipts::End {
            out.outlet.expect_reader();
        }
        if common.progress {
            out.report.start_progress(match &plan.input {
                Input::Files(files) => files.iter().map(|path| input::size_of(path)).sum(),
                Input::Blank | Input::None => None,
            });
        }
        Ok(out)
    }

    pub(super) fn set_framed(&mut self, framed: bool) {
        self.form = match framed {
            true if self.outlet.is_terminal() => Form::Listing,
            true => Form::Framed,
            false if self.routes.main().is_some_and(|main| main.is_dropped) => Form::Muted,
            false => Form::Plain,
        };
    }

    /// Whether a FlowFile may have to be written as it arrived after the command has read it.
    pub(super) fn needs_input_again(&self) -> bool {
        self.failure_dir.is_some() || self.routes.sends_originals() || self.handles_failures()
    }

    /// The count for the whole run. Its failures include those that belong to no source.
    fn total(&self, count: Count) -> u64 {
        match count {
            Count::Failed => self.report.failures(),
            _ => self.ledger.total(count),
        }
    }

    /// Prints the closing messages.
    pub(super) fn end_run(&mut self, ended_well: bool, summary: Option<String>, time: Duration) {
        if !ended_well {
            // Whole results, and the receipts that vouch for them, are still worth passing on.
            self.outlet.roll_back();
            let _ = unsynced::sync_all().and_then(|()| self.send_buffered());
        }
        self.report.close();
        self.point_to_failures();
        let total = |count| self.total(count);
        let summary = summary.unwrap_or_else(|| {
            format!(
                "{} in, {} out, {} delivered, {} kept, {} dropped, {} failed",
                show_count(self.received, "FlowFile"),
                self.written,
                total(Count::Delivered),
                total(Count::Kept),
                total(Count::Dropped),
                total(Count::Failed),
            )
        });
        self.report.log(format_args!("{summary}, in {:.2} s", time.as_secs_f64()));
    }
}
