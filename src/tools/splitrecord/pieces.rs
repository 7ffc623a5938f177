//! Makes files of records that come a few at a time.

use std::io::{self, Write};

use crate::flowfile::BLOCK;
use crate::format::{Encoded, Encoder, Lane, Writer};
use crate::stage::{self, Children};
use crate::tools::shared::seams::{self, Gaps};

pub struct Pieces<'a> {
    encoder: &'a dyn Encoder,
    /// What starts every piece of a table that keeps its text.
    pub header: Vec<u8>,
    /// What the input had around the records of the open piece.
    pub gaps: Gaps,
    /// The records in the open piece, and its bytes if it is such a table.
    pub records: u64,
    pub size: u64,
    index: u64,
    writer: Option<Box<dyn Writer + 'a>>,
    /// Records that the writer has yet to see, and its bytes that have yet to go out.
    waiting: Lane,
    written: Vec<u8>,
}

/// Lets a large piece go out as it grows.
struct Sink<'s, 'c>(&'s mut Vec<u8>, &'s mut Children<'c>);

impl Write for Sink<'_, '_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.extend_from_slice(bytes);
        if self.0.len() >= BLOCK {
            self.1.write(self.0)?;
            self.0.clear();
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<'a> Pieces<'a> {
    pub fn new(encoder: &'a dyn Encoder) -> Self {
        let header =
            encoder.frame().map(|frame| [&*frame.bom, &frame.header].concat()).unwrap_or_default();
        let (gaps, waiting, written) = Default::default();
        Pieces {
            encoder,
            size: header.len() as u64,
            header,
            gaps,
            records: 0,
            index: 0,
            writer: None,
            waiting,
            written,
        }
    }

    /// Takes as many of `records` as bring the open piece up to `most`.
    #[inline]
    pub fn fill(
        &mut self,
        records: &mut Encoded,
        most: u64,
        children: &mut Children,
    ) -> stage::Result<()> {
        let taken = records.split_off((most - self.records).try_into().unwrap_or(usize::MAX));
        let is_new = self.records == 0;
        self.records += taken.len() as u64;
        let Some(frame) = self.encoder.frame() else {
            return taken.iter().try_for_each(|record| self.hold(record, children));
        };
        // Only the last row of a table can lack its line end.
        let (rows, mut sink) = (taken.bytes(), Sink(&mut self.written, children));
        let line_end = frame.missing_line_end(rows);
        if is_new {
            sink.write_all(&self.header)?;
        }
        sink.write_all(rows).and_then(|()| sink.write_all(line_end))?;
        self.gaps.added_line_end = !line_end.is_empty();
        self.size += (rows.len() + line_end.len()) as u64;
        Ok(())
    }

    #[inline]
    fn hold(&mut self, record: &[u8], children: &mut Children) -> stage::Result<()> {
        // JSON may go from an array to lines, and its writer takes one kind at a time.
        let waiting = self.waiting.encoded().bytes();
        if waiting.len() >= BLOCK
            || waiting.first().is_some_and(|first| Some(first) != record.first())
        {
            self.hand_over(children)?;
        }
        Ok(self.waiting.push(|bytes| bytes.write_all(record))?)
    }

    /// Gives the writer the records that wait for it.
    pub fn hand_over(&mut self, children: &mut Children) -> stage::Result<()> {
        if !self.waiting.is_empty() {
            let writer = match &mut self.writer {
                Some(writer) => writer,
                none => none.insert(self.encoder.writer()?),
            };
            writer.write(self.waiting.encoded(), &mut Sink(&mut self.written, children))?;
            self.waiting.truncate(0);
        }
        if !children.are_framed() {
            children.write(&self.written)?;
            self.written.clear();
        }
        Ok(())
    }

    /// Ends the open piece, if there is one, with these attributes of its own.
    #[inline]
    pub fn close(&mut self, own: &[(&str, &str)], children: &mut Children) -> stage::Result<()> {
        if self.records == 0 {
            return Ok(());
        }
        self.hand_over(children)?;
        if let Some(writer) = self.writer.take() {
            writer.finish(&mut Sink(&mut self.written, children))?;
        }
        let (mut index, mut count, gaps) =
            (itoa::Buffer::new(), itoa::Buffer::new(), self.gaps.finish(self.size));
        let mut all = smallvec::SmallVec::<[_; 4]>::from_slice(&[
            ("fragment.index", index.format(self.index)),
            ("record.count", count.format(self.records)),
        ]);
        all.extend(own.iter().copied().chain(gaps.as_deref().map(|gaps| (seams::GAPS, gaps))));
        children.set_records(self.records);
        children.add(&all, &self.written)?;
        self.written.clear();
        (self.index, self.records, self.size) = (self.index + 1, 0, self.header.len() as u64);
        Ok(())
    }
}
