//! A table's text as it arrives, in UTF-8.
//!
//! UTF-8 input is not validated here but where its rows are split, which is on many threads. Bad
//! bytes in another charset end the text with one that is bad in UTF-8, and so take the same road.

use std::io::{self, BufRead, Chain, Cursor, ErrorKind, Read};
use std::time::Duration;

use memchr::memchr2;

use super::error::Error;
use super::layout::Options;
use super::{foreign, lines};
use crate::text::{Charset, Decoder};

const NEVER_IN_UTF_8: u8 = 0xFF;
const MARK: &str = "\u{FEFF}";
/// Content that is all in memory is still taken in pieces.
const MOST_AT_ONCE: usize = 256 * 1024;

/// Bytes that may keep their reader waiting.
pub trait Input: BufRead {
    /// Whether the next read would still be waiting after `patience`.
    fn stalls_for(&self, patience: Duration) -> bool;
}

/// An input with its first bytes put back.
impl<R: Input> Input for Chain<Cursor<Vec<u8>>, R> {
    fn stalls_for(&self, patience: Duration) -> bool {
        let (start, rest) = self.get_ref();
        start.position() == start.get_ref().len() as u64 && rest.stalls_for(patience)
    }
}

/// How a file's text is stored.
#[derive(Clone, Copy)]
pub struct Encoding {
    pub charset: Charset,
    pub has_mark: bool,
}

impl Encoding {
    /// The bytes of a file that begins with `text`.
    pub fn file_of(self, text: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        let marked = [MARK, text].concat();
        match self.charset.encode(if self.has_mark { &marked } else { text }, &mut bytes) {
            Ok(()) => bytes,
            // Some charsets read characters that they do not write. A mark overrides --charset.
            Err(_) => marked.into_bytes(),
        }
    }

    /// The error for a bad byte that follows `text`, which begins on `first_line`.
    pub(super) fn failure_after(self, text: &str, first_line: u64) -> Error {
        let line = first_line + lines::count(text.as_bytes());
        Error::Undecodable { line, charset: self.charset }
    }
}

/// The text before the first bad or incomplete character.
pub fn valid_prefix(bytes: &[u8]) -> &str {
    simdutf8::compat::from_utf8(bytes)
        .unwrap_or_else(|error| valid_prefix(&bytes[..error.valid_up_to()]))
}

pub struct Source<R> {
    input: Text<R>,
    encoding: Encoding,
    buffer: Vec<u8>,
    consumed: usize,
    line: u64,
    has_ended: bool,
}

enum Text<R> {
    Direct(R),
    Decoded(Decoder<Chain<Cursor<Vec<u8>>, R>>),
}

impl<R: Input> Source<R> {
    pub fn open(mut input: R, options: &Options) -> Result<Self, Error> {
        let mut start = Vec::new();
        while start.len() < MARK.len() + foreign::SIGNATURE_LENGTH
            && memchr2(b'\n', b'\r', &start).is_none()
            && transfer(&mut input, &mut start)? > 0
        {}
        let (charset, mark) = Charset::of_mark(&start).unwrap_or((options.charset, 0));
        start.drain(..mark);
        if let Some(description) = foreign::identify(&start, options.separator.is_some()) {
            return Err(Error::Foreign(description));
        }
        let (input, buffer) = if charset == Charset::UTF_8 {
            (Text::Direct(input), start)
        } else {
            (Text::Decoded(Decoder::new(Cursor::new(start).chain(input), charset)), Vec::new())
        };
        let encoding = Encoding { charset, has_mark: mark > 0 };
        Ok(Self { input, encoding, buffer, consumed: 0, line: 1, has_ended: false })
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// What has been read and not consumed.
    pub fn pending(&self) -> &[u8] {
        &self.buffer[self.consumed..]
    }

    /// The line on which the pending text begins.
    pub fn line(&self) -> u64 {
        self.line
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub fn stalls_for(&self, patience: Duration) -> bool {
        match &self.input {
            Text::Direct(input) => input.stalls_for(patience),
            Text::Decoded(decoder) => !decoder.has_text() && decoder.get_ref().stalls_for(patience),
        }
    }

    /// `length` must not part a CR from its LF.
    pub fn consume(&mut self, length: usize) {
        self.line += lines::count(&self.pending()[..length]);
        self.consumed += length;
    }

    /// Adds to the pending text, and gives what was added.
    pub fn read(&mut self) -> io::Result<&[u8]> {
        self.buffer.drain(..std::mem::take(&mut self.consumed));
        let start = self.buffer.len();
        let length = match &mut self.input {
            Text::Direct(input) => transfer(input, &mut self.buffer)?,
            Text::Decoded(decoder) => match transfer(decoder, &mut self.buffer) {
                Err(error) if error.kind() == ErrorKind::InvalidData => {
                    self.buffer.push(NEVER_IN_UTF_8);
                    0
                }
                result => result?,
            },
        };
        self.has_ended = length == 0;
        Ok(&self.buffer[start..])
    }

    /// Reads for one who searches the pending text from its start each time. Doubling that text,
    /// or waiting about as long as a search takes, keeps the total time linear.
    pub fn read_on(&mut self, limit: usize) -> io::Result<()> {
        const SEARCH_NANOS_PER_BYTE: u64 = 10;
        let searched = self.pending().len();
        let patience = Duration::from_nanos(searched as u64 * SEARCH_NANOS_PER_BYTE);
        self.read()?;
        while self.pending().len() <= limit.min(2 * searched)
            && !self.has_ended
            && !self.stalls_for(patience)
        {
            self.read()?;
        }
        Ok(())
    }
}

fn transfer(input: &mut impl BufRead, buffer: &mut Vec<u8>) -> io::Result<usize> {
    let bytes = input.fill_buf()?;
    let length = bytes.len().min(MOST_AT_ONCE);
    buffer.extend_from_slice(&bytes[..length]);
    input.consume(length);
    Ok(length)
}
