//! Decides when a receipt may go on, and what it then says.
//!
//! Order is kept from stage to stage, so a source's data is whatever lies between its receipt and
//! the one before. FlowFiles conclude in order too, so one running tally serves.

use std::collections::VecDeque;
use std::path::PathBuf;

use super::Role;
use super::atomic::is_same_file;
use super::receipt::{Count, Data, Receipt};

#[derive(Default)]
pub struct Ledger {
    role: Role,
    pub received: u64,
    pub concluded: u64,
    /// Source receipts, each with the number of FlowFiles that came before it.
    waiting: VecDeque<(u64, Receipt)>,
    /// End-of-run receipts, which go on only when this stage has ended well.
    endings: Vec<Receipt>,
    source: Tally,
    pub any_succeeded: bool,
    /// FlowFiles that have gone on.
    pub written: u64,
    totals: [u64; Count::ALL.len()],
}

#[derive(Default)]
struct Tally {
    counts: [u64; Count::ALL.len()],
    withheld: Option<String>,
    doubt: Option<String>,
    vain_search: Option<String>,
    /// A file that was already there, and so stands for a delivery.
    relied_on: Option<PathBuf>,
    made_new_data: bool,
}

impl Ledger {
    pub fn new(role: Role) -> Self {
        Ledger { role, ..Ledger::default() }
    }

    /// Counts for the source of the FlowFile that concludes next.
    pub fn count(&mut self, count: Count) {
        self.source.counts[count as usize] += 1;
        self.totals[count as usize] += 1;
    }

    pub fn total(&self, count: Count) -> u64 {
        self.totals[count as usize]
    }

    pub fn withhold(&mut self, reason: impl FnOnce() -> String) {
        self.source.withheld.get_or_insert_with(reason);
    }

    /// As [`withhold`](Self::withhold), unless the stage has proved to work by the time that the
    /// receipt leaves.
    pub fn doubt(&mut self, reason: impl FnOnce() -> String) {
        self.source.doubt.get_or_insert_with(reason);
    }

    pub fn note_vain_search(&mut self, reason: impl FnOnce() -> String) {
        self.source.vain_search.get_or_insert_with(reason);
    }

    pub fn rely_on(&mut self, file: PathBuf) {
        self.source.relied_on = Some(file);
    }

    fn is_proven(&self) -> bool {
        match self.role {
            Role::Filter => self.any_succeeded,
            Role::Sink { .. } => self.total(Count::Delivered) > 0,
        }
    }

    /// What goes on from here is no longer what a sink before us has stored.
    pub fn note_new_data(&mut self) {
        self.source.made_new_data = true;
    }

    pub fn waiting_receipts(&self) -> usize {
        self.waiting.len()
    }

    pub fn enqueue(&mut self, receipt: Receipt) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.role == Role::Filter || receipt.data() != Data::Sunk,
            "an earlier sink has taken the data, so nothing reaches this one; give that sink --tee"
        );
        if receipt.ends_run() {
            self.endings.push(receipt);
        } else {
            self.waiting.push_back((self.received, receipt));
        }
        Ok(())
    }

    /// The next source receipt, if everything before it has concluded.
    pub fn release(&mut self) -> Option<Receipt> {
        self.waiting.front().filter(|(ahead, _)| *ahead <= self.concluded)?;
        let (_, mut receipt) = self.waiting.pop_front()?;
        let tally = std::mem::take(&mut self.source);
        for count in Count::ALL {
            receipt.add(count, tally.counts[count as usize]);
        }
        if let Some(reason) = tally.withheld.or(tally.doubt.filter(|_| !self.is_proven())) {
            receipt.withhold(&reason);
        }
        if let Some(reason) = tally.vain_search.filter(|_| self.written == 0) {
            receipt.mark_emptied(&reason);
        }
        if let Some(file) = tally.relied_on.filter(|file| is_same_file(file, &receipt.file())) {
            receipt.withhold(&format!("{} is the source itself, not a copy", file.display()));
        }
        if tally.made_new_data {
            receipt.set_data(Data::Flowing);
        }
        Some(self.sign(receipt))
    }

    pub fn release_endings(&mut self) -> Vec<Receipt> {
        let endings = std::mem::take(&mut self.endings).into_iter();
        let signed = endings.map(|mut receipt| {
            Count::ALL.into_iter().for_each(|count| receipt.add(count, self.total(count)));
            self.sign(receipt)
        });
        signed.collect()
    }

    fn sign(&self, mut receipt: Receipt) -> Receipt {
        if let Role::Sink { tee } = self.role {
            receipt.set_data(if tee { Data::Teed } else { Data::Sunk });
        }
        receipt
    }
}
