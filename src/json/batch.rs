//! Documents that are read on one thread, and checked and worked on by another.

use std::io::BufRead;
use std::ops::Range;

use super::error::{Error, Invalid};
use super::records::{BadLine, Record, Records, Shape, check_line};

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
    /// each, since they are checked only by a [`Checker`].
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

    pub fn checker(&self) -> Checker<'_> {
        Checker { batch: self, text: simdutf8::basic::from_utf8(&self.json).ok(), copy: Vec::new() }
    }
}

/// Gives out the documents of a batch.
pub struct Checker<'a> {
    batch: &'a Batch,
    /// All of the batch, which is faster to check at once. Only a bad line can fail that.
    text: Option<&'a str>,
    /// The last document that had to be rewritten.
    copy: Vec<u8>,
}

impl Checker<'_> {
    /// The record, and its document as text. That is empty for a bad line.
    #[inline]
    pub fn get(&mut self, index: usize) -> (Record<'_>, &str) {
        let &Document { ref span, position, line, shape, ref state } = &self.batch.documents[index];
        let bytes = &self.batch.json[span.clone()];
        let document = match state {
            State::Valid => Ok(bytes),
            State::Broken(error) => Err(BadLine { bytes, error: Invalid::clone(error) }),
            State::Unchecked => check_line(bytes, line, &mut self.copy),
        };
        let text = match (&document, self.text) {
            (Ok(json), Some(all)) if json.as_ptr() == bytes.as_ptr() => {
                &all[span.start..][..json.len()]
            }
            (Ok(json), _) => simdutf8::basic::from_utf8(json).expect("valid JSON"),
            (Err(_), _) => "",
        };
        (Record { document, position, line, shape }, text)
    }
}
