//! Where a source puts its FlowFiles and receipts.

use std::time::{Duration, Instant};

use super::envelope::SOURCES;
use super::receipt::Receipt;
use super::{Item, Origin, Outcome, Output, Source};
use crate::cli::Report;
use crate::flowfile::Attributes;
use crate::sys::interrupt;

pub struct Emitter<'a> {
    out: &'a mut Output,
}

impl Emitter<'_> {
    pub(super) fn run(source: &mut dyn Source, out: &mut Output) -> anyhow::Result<()> {
        source.produce(&mut Emitter { out })?;
        out.close()
    }

    /// The id that this run's receipts carry.
    pub fn run_id(&self) -> &str {
        &self.out.run
    }

    /// Sends `item`, with `more` attributes, to the main relationship. `origin` is its source and
    /// the number of receipts that must follow: one for each name that the file has.
    pub fn emit(
        &mut self,
        mut item: Item,
        more: &Attributes,
        origin: Option<(Origin, usize)>,
    ) -> anyhow::Result<()> {
        item.flowfile.attributes.merge(more);
        if let Some((origin, receipts)) = origin {
            origin.write(&mut item.flowfile.attributes);
            if receipts > 1 {
                item.flowfile.attributes.set(SOURCES, &format!("0-{}", receipts - 1));
            }
        }
        item.read_envelope();
        self.out.admit(&mut item)?;
        self.out.begin(&item);
        self.out.conclude(&item, Ok(Outcome::Passed))
    }

    pub fn follow_with(&mut self, receipt: Receipt) -> anyhow::Result<()> {
        self.out.pass_receipt(receipt)
    }

    pub fn report(&mut self) -> &mut Report {
        self.out.report()
    }

    /// Flushes and waits for `time`; false if the run was asked to stop meanwhile. A closed
    /// standard output ends the process.
    pub fn pause(&mut self, time: Duration) -> anyhow::Result<bool> {
        const SIGNAL_LATENCY: Duration = Duration::from_millis(100);
        let started = Instant::now();
        while !interrupt::stop_requested() {
            match time.checked_sub(started.elapsed()) {
                Some(rest) => self.out.outlet.idle(rest.min(SIGNAL_LATENCY))?,
                None => return Ok(true),
            }
        }
        Ok(false)
    }
}
