//! The filled rows of a sheet, from a thread of their own, since calamine's reader of cells
//! borrows its workbook and parsing is most of the work.

use std::collections::VecDeque;
use std::mem;
use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use super::book::{Workbook, damaged};
use super::cell::{Address, Cell, MOST_COLUMNS};
use crate::flowfile::BLOCK;
use crate::format::csv::Skip;
use crate::format::read::Kept;
use crate::format::{Error, ReadOptions};
use crate::record::Value;

#[derive(Default)]
pub struct Row {
    /// From 1, as the sheet shows it.
    pub number: u64,
    /// Each cell's column, and then its value, packed.
    cells: Vec<u8>,
    /// The cells that show an error. Their values are those texts.
    pub errors: Vec<(Address, String)>,
    is_filled: bool,
    is_marked: bool,
}

impl Row {
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = (usize, Value<'_>)> {
        let mut rest = self.cells.as_slice();
        std::iter::from_fn(move || {
            let (column, value) = rest.split_first_chunk()?;
            rest = value;
            Some((u16::from_le_bytes(*column).into(), Value::unpack(&mut rest)))
        })
    }

    pub fn repeats(&self, header: &Row) -> bool {
        !self.is_marked && self.cells == header.cells
    }

    /// About the memory that it takes.
    pub fn size(&self) -> usize {
        self.cells.len() + size_of::<Row>()
    }
}

/// The rows of a sheet, less those that `--skip-rows N` and `--skip-footer` leave out.
pub struct Rows {
    // Fields are dropped in order: closing the channel stops the thread, which is then joined.
    receiver: Receiver<Result<Vec<Row>, Error>>,
    _thread: Joined,
}

struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        let _ = self.0.take().map(JoinHandle::join);
    }
}

impl Rows {
    /// The workbook is `kept` again by the time that this is dropped.
    pub fn start(
        mut workbook: Workbook,
        sheet: usize,
        options: &ReadOptions,
        kept: Kept,
    ) -> Result<Self, Error> {
        let (sender, receiver) = sync_channel(2);
        let mut gatherer = Gatherer {
            sender,
            skipped: if let Skip::Lines(count) = options.csv.skip { count } else { 0 },
            footer: options.csv.footer_lines.into(),
            limit: options.limit,
            row: Row::default(),
            held: VecDeque::new(),
            ready: Vec::new(),
            ready_size: 0,
        };
        let thread = thread::Builder::new().spawn(move || {
            let mut outcome = ControlFlow::Continue(());
            let read = workbook.book.cells(&workbook.sheets[sheet], &mut |address, cell| {
                outcome = gatherer.add(address, cell);
                outcome
            });
            kept.put(workbook);
            if outcome.is_continue() {
                gatherer.finish(read);
            }
        })?;
        Ok(Rows { receiver, _thread: Joined(Some(thread)) })
    }

    /// About a block of them, or none at the end.
    pub fn next(&mut self) -> Result<Vec<Row>, Error> {
        self.receiver
            .recv()
            .unwrap_or_else(|_| Err(damaged("the sheet could not be read to its end")))
    }
}

struct Gatherer {
    sender: SyncSender<Result<Vec<Row>, Error>>,
    skipped: u64,
    footer: u64,
    limit: usize,
    row: Row,
    /// The footer, unless more rows follow.
    held: VecDeque<Row>,
    ready: Vec<Row>,
    ready_size: usize,
}

impl Gatherer {
    #[inline]
    fn add(&mut self, address: Address, cell: Cell) -> ControlFlow<()> {
        let number = u64::from(address.row) + 1;
        if number < self.row.number || address.column >= MOST_COLUMNS {
            return self.fail(damaged(format!("the cell {address} is out of place")));
        }
        if number > self.row.number {
            self.end_row()?;
            self.row.number = number;
        }
        let row = &mut self.row;
        row.is_filled = row.is_filled || !cell.is_blank();
        let mut put = |value: &Value| {
            row.cells.extend((address.column as u16).to_le_bytes());
            value.pack(&mut row.cells);
        };
        match cell {
            Cell::Value(value) => put(&value),
            Cell::Mark => row.is_marked = true,
            Cell::Error(shown) => {
                put(&Value::Text(shown.as_str().into()));
                row.errors.push((address, shown));
            }
        }
        if row.cells.len() > self.limit {
            return self.fail(Error::invalid(format!(
                "row {number} is longer than the limit of {} bytes; raise --max-buffer",
                self.limit
            )));
        }
        ControlFlow::Continue(())
    }

    fn end_row(&mut self) -> ControlFlow<()> {
        let cells = Vec::with_capacity(self.row.cells.len().min(BLOCK));
        let row = mem::replace(&mut self.row, Row { cells, ..Row::default() });
        let last = row.number;
        if !row.is_filled || last <= self.skipped {
            return ControlFlow::Continue(());
        }
        self.held.push_back(row);
        while let Some(row) = self.held.pop_front_if(|row| row.number + self.footer <= last) {
            self.ready_size += row.size();
            self.ready.push(row);
        }
        if self.ready_size < BLOCK { ControlFlow::Continue(()) } else { self.send_ready() }
    }

    fn send_ready(&mut self) -> ControlFlow<()> {
        self.ready_size = 0;
        match self.sender.send(Ok(mem::take(&mut self.ready))) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    }

    fn fail(&self, error: Error) -> ControlFlow<()> {
        // Nobody is left to tell if this fails.
        let _ = self.sender.send(Err(error));
        ControlFlow::Break(())
    }

    fn finish(mut self, read: Result<(), Error>) {
        if let Err(error) = read {
            let _ = self.fail(error);
            return;
        }
        let _ = self.end_row();
        if !self.ready.is_empty() {
            let _ = self.send_ready();
        }
        // An empty block marks the end, so that a thread that dies is not taken for one.
        let _ = self.send_ready();
    }
}
