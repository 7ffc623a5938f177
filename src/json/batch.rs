//! Documents that are read on one thread, and checked and worked on by another.

use std::io::BufRead;
use std::ops::Range;

use super::error::{Error, Invalid};
use super::records::{BadLine, Record, Records, Shape, check_line};
use crate::sys::parallel::warm;

#[derive(Default)]
pub struct Batch {
    json: Vec<u8>,
    documents: Vec<Document>,
}

struct Document {
    span: Range<usize>,
    position: u64,
    line: u64,
    shape: Shape,
    state: State,
}

enum State {
    Valid,
    Broken(Box<Invalid>),
    /// A line of NDJSON, with its line end.
    Unchecked,
}

impl Batch {
    pub fn len(&self) -> usize {
        self.documents.len()
    }

    pub fn is_empty(&self) -> bool {
        self.documents.is_empty()
    }

    /// The bytes of all its documents.
    pub fn size(&self) -> usize {
        self.json.len()
    }

    /// The position and the shape of its first document.
    pub fn first(&self) -> Option<(u64, Shape)> {
        self.documents.first().map(|first| (first.position, first.shape))
    }

    /// As [`warm`].
    pub fn warm(&self) {
        warm(&self.json);
    }

    pub fn clear(&mut self) {
        self.json.clear();
        self.documents.clear();
    }

    pub fn reserve(&mut self, bytes: usize) {
        self.json.reserve(bytes);
    }

    #[inline]
    pub fn add(&mut self, Record { document, position, line, shape }: Record) {
        let (json, state) = match document {
            Ok(json) => (json, State::Valid),
            Err(bad) => (bad.bytes, State::Broken(bad.error.into())),
        };
        let span = self.json.len()..self.json.len() + json.len();
        self.json.extend_from_slice(json);
        self.documents.push(Document { span, position, line, shape, state });
    }

    /// Within NDJSON, adds the further lines that are at hand. That is far faster than to read
    /// each, since they are checked only by [`get`](Self::get).
    pub fn add_lines_at_hand(&mut self, records: &mut Records<impl BufRead>) -> Result<(), Error> {
        let mut end = self.json.len();
        let lines = records.take_lines_at_hand(|length, position, line| {
            let (span, shape, state) = (end..end + length, Shape::TopLevel, State::Unchecked);
            end = span.end;
            self.documents.push(Document { span, position, line, shape, state });
        })?;
        self.json.extend_from_slice(lines);
        Ok(())
    }

    /// A document that had to be rewritten lies in `copy`.
    #[inline]
    pub fn get<'a>(&'a self, index: usize, copy: &'a mut Vec<u8>) -> Record<'a> {
        let &Document { ref span, position, line, shape, ref state } = &self.documents[index];
        let bytes = &self.json[span.clone()];
        let document = match state {
            State::Valid => Ok(bytes),
            State::Broken(error) => Err(BadLine { bytes, error: Invalid::clone(error) }),
            State::Unchecked => check_line(bytes, line, copy),
        };
        Record { document, position, line, shape }
    }
}
