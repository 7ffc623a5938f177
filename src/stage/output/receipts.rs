//! Receipts on their way through a stage.

use std::io;

use anyhow::{Context, anyhow, ensure};

use super::{Form, Output};
use crate::cli::printable;
use crate::flowfile::{Content, MAX_ATTRIBUTE_BYTES};
use crate::stage::receipt::{Count, Mark, Receipt};
use crate::stage::{Receipts, wiring};
use crate::sys::unsynced;

impl Output {
    /// For a source with no files: follows what has been sent so far with a receipt, which lets
    /// `ackfile` store `value` as the cursor of the query `key`.
    pub fn checkpoint(&mut self, key: &str, value: &serde_json::Value) -> anyhow::Result<()> {
        if self.receipts != Receipts::Start {
            return Ok(());
        }
        let receipt = Receipt::for_generated(&self.run).with_cursor(key, value);
        ensure!(
            receipt.attributes().encoded().1.len() < MAX_ATTRIBUTE_BYTES / 2,
            "the cursor is larger than the limit of 8 MB"
        );
        self.pass_receipt(receipt)
    }

    /// As [`receive`](Self::receive), where the command has no interest in receipts.
    pub(in crate::stage) fn pass_receipt(&mut self, receipt: Receipt) -> anyhow::Result<()> {
        self.receive(receipt, |_, _| Ok(()))
    }

    /// Takes a receipt once all the FlowFiles before it have concluded. Unless it waits behind a
    /// claim, `see` is shown it on its way out.
    pub(in crate::stage) fn receive(
        &mut self,
        mut receipt: Receipt,
        see: impl FnOnce(&Receipt, &mut Output) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        ensure!(
            self.is_framed() || self.receipts == Receipts::End,
            "a receipt has reached plain output, where it would be lost; \
             keep the stream framed up to ackfile (-F), or drop --receipts from getfile"
        );
        if self.ledger.is_paused {
            self.wiring.see(&receipt, &self.routes);
            self.ledger.is_paused = !self.wiring.is_sound();
            self.release_receipts()?;
        }
        wiring::describe_on(&mut receipt, &self.routes);
        if self.has_made_content {
            receipt.forget_tee();
        }
        let is_hopeless = self.ledger.is_paused && receipt.marked(Mark::Watched).is_some();
        if receipt.ends_run() {
            see(&receipt, self)?;
            self.endings.push(receipt);
        } else if let Some(receipt) = self.ledger.arrive(receipt)? {
            see(&receipt, self)?;
            self.write_receipt(&receipt)?;
        }
        if is_hopeless { Err(self.release_as_miswired()?) } else { Ok(()) }
    }

    pub(in crate::stage) fn release_receipts(&mut self) -> anyhow::Result<()> {
        while let Some(mut receipt) = self.ledger.release()? {
            receipt.forget_tee();
            self.write_receipt(&receipt)?;
        }
        Ok(())
    }

    fn write_receipt(&mut self, receipt: &Receipt) -> io::Result<()> {
        match self.form {
            Form::Plain | Form::Muted => return Ok(()),
            Form::Listing => {
                self.outlet.write(format!("{}\n", printable(&receipt.describe())).as_bytes())?;
            }
            Form::Framed => {
                self.outlet.expect_receipt();
                self.write_frame(&[receipt.attributes()], &[], &Content::default())?;
            }
        }
        self.outlet.commit();
        Ok(())
    }

    /// Sends on the waiting receipts with a hold, so that `ackfile` keeps their sources and still
    /// learns what was delivered. Returns the error that ends the run.
    fn release_as_miswired(&mut self) -> io::Result<anyhow::Error> {
        let mistake = self.wiring.mistake(&self.routes);
        self.ledger.is_paused = false;
        while let Some(mut receipt) = self.ledger.release()? {
            receipt.hold(&format!("{}: {mistake}", self.command));
            self.write_receipt(&receipt)?;
        }
        Ok(anyhow!(mistake))
    }

    /// Ends a run that has gone through all of its input.
    pub(in crate::stage) fn close(&mut self) -> anyhow::Result<()> {
        unsynced::sync_all()?;
        if self.ledger.is_paused {
            let mistake = self.release_as_miswired()?;
            // Input that was cut short, or that has no receipts, proves nothing.
            ensure!(self.endings.is_empty(), mistake);
        }
        for mut receipt in std::mem::take(&mut self.endings) {
            Count::ALL.into_iter().for_each(|count| receipt.add(count, self.total(count)));
            self.write_receipt(&receipt).context("cannot pass on the end-of-run receipt")?;
        }
        Ok(self.outlet.flush()?)
    }
}
