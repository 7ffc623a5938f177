//! Receipts that wait, in order and at flat memory.

use std::io::{self, BufRead};

use crate::flowfile::{Content, FlowFile, Reader, Spool, Writer};
use crate::stage::receipt::Receipt;

#[derive(Default)]
pub struct Backlog {
    older: Option<Reader<Box<dyn BufRead>>>,
    newer: Spool,
}

impl Backlog {
    pub fn push(&mut self, receipt: Receipt) -> io::Result<()> {
        let frame = FlowFile::new(receipt.into_attributes(), Content::default());
        Writer::new(&mut self.newer).write(&frame)
    }

    pub fn pop(&mut self) -> io::Result<Option<Receipt>> {
        let mut frame = self.older.as_mut().map(Reader::read).transpose()?.flatten();
        if frame.is_none() {
            frame = self.older.insert(Reader::new(self.newer.finish()?.into_reader())).read()?;
        }
        Ok(frame.map(|frame| Receipt::from_attributes(frame.attributes)))
    }
}
