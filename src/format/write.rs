//! What a format implements to be written.
//!
//! An [`Encoder`] turns each record into bytes of its own, on any thread. A [`Writer`] makes one
//! file of any selection of those, so that records can be split and routed in between.

use std::io::Write;

use super::{Error, Restyling, Spelling, csv};
use crate::record::{Field, Projection, Value};

/// What the flags say about the output. Each format takes what concerns it.
#[derive(Clone, Default)]
pub struct WriteOptions {
    pub csv: csv::Style,
    pub xml: super::xml::Style,
    pub records_at: Option<String>,
    /// JSON ends without a line end, as NiFi's does.
    pub leaves_line_open: bool,
    /// In JSON a single record has no array around it, and none at all is `{}`.
    pub unwraps: bool,
    pub restyling: Restyling,
}

pub trait Encoder: Sync {
    /// Appends `record`, which was read from `source`, in a form that only this format's writer
    /// need understand. An error fails the record alone, and what was appended is taken back.
    fn encode(&self, record: &Value, source: Spelling, out: &mut Vec<u8>) -> Result<(), String>;

    /// Starts a file.
    fn writer(&self) -> Result<Box<dyn Writer + '_>, Error>;

    /// Learns how the rows that it may be asked to copy are made into records.
    fn expect(&mut self, _projection: &Projection) {}

    /// Whether it has a faster way for this record than to have all of it decoded.
    fn can_copy(&self, _source: Spelling) -> bool {
        false
    }

    /// As [`encode`](Self::encode), from the record's own text. JSON is unchanged, and a row is
    /// changed as `edited` says, by the [`Projection`]. It may still give false for JSON.
    fn copy(
        &self,
        _source: Spelling,
        _edited: &[Field],
        _out: &mut Vec<u8>,
    ) -> Result<bool, String> {
        Ok(false)
    }

    /// For a rewriter whose records are lines of a file: what stands above them.
    fn frame(&self) -> Option<&Frame> {
        None
    }

    /// For a rewriter: the bytes of a [filler](super::Found::Filler), and whether they stay in a
    /// file that is rewritten whole.
    fn filler(&self, _text: &str) -> Result<(Vec<u8>, bool), String> {
        Ok((Vec::new(), false))
    }
}

/// The top of a table of text, in its charset.
#[derive(Default)]
pub struct Frame {
    pub bom: Vec<u8>,
    /// None if it was too long to keep.
    pub title: Option<Vec<u8>>,
    pub header: Vec<u8>,
    /// What a line may end with. The first closes one that is open.
    pub line_ends: Vec<Vec<u8>>,
}

impl Frame {
    /// The line end that `text` lacks, if it does.
    pub fn missing_line_end(&self, text: &[u8]) -> &[u8] {
        let is_closed = text.is_empty() || self.line_ends.iter().any(|end| text.ends_with(end));
        if is_closed { b"" } else { &self.line_ends[0] }
    }
}

pub trait Writer {
    /// `out` is the same in every call.
    fn write(&mut self, records: Encoded, out: &mut dyn Write) -> Result<(), Error>;

    /// Adds the bytes that [`Encoder::filler`] gave, in a file that is rewritten whole.
    fn keep(&mut self, filler: &[u8], out: &mut dyn Write) -> Result<(), Error> {
        Ok(out.write_all(filler)?)
    }

    /// Ends the file, which may have had no records.
    fn finish(self: Box<Self>, out: &mut dyn Write) -> Result<(), Error>;
}

/// Some records from an [`Encoder`], one after the other.
#[derive(Clone, Copy)]
pub struct Encoded<'a> {
    buffer: &'a [u8],
    start: usize,
    ends: &'a [usize],
}

impl<'a> Encoded<'a> {
    /// `ends` says where in `buffer` each record ends.
    pub fn new(buffer: &'a [u8], ends: &'a [usize]) -> Self {
        Encoded { buffer, start: 0, ends }
    }

    pub fn len(self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(self) -> bool {
        self.ends.is_empty()
    }

    /// All the records at once.
    pub fn bytes(self) -> &'a [u8] {
        &self.buffer[self.start..self.ends.last().map_or(self.start, |end| *end)]
    }

    pub fn iter(self) -> impl Iterator<Item = &'a [u8]> {
        let next = move |start: &mut usize, &end: &usize| {
            Some(&self.buffer[std::mem::replace(start, end)..end])
        };
        self.ends.iter().scan(self.start, next)
    }

    /// Takes the first `count` records, or all if there are fewer.
    pub fn split_off(&mut self, count: usize) -> Self {
        let (ends, rest) = self.ends.split_at(count.min(self.len()));
        let first = Encoded { ends, ..*self };
        (self.start, self.ends) = (self.start + first.bytes().len(), rest);
        first
    }
}

/// Most names and cells are shorter than this. Copying this many bytes and cutting off the
/// surplus is much faster than a copy of the exact length, which is a call with branches.
pub(super) const SHORT: usize = 32;

/// Appends the first `length` bytes of `source`.
#[inline(always)]
pub(super) fn append(out: &mut Vec<u8>, source: &[u8], length: usize) {
    match source.first_chunk::<SHORT>() {
        Some(chunk) if length <= SHORT => {
            let end = out.len() + length;
            out.extend_from_slice(chunk);
            out.truncate(end);
        }
        _ => out.extend_from_slice(&source[..length]),
    }
}
