//! JSON as editors and PowerShell save it: with a byte order mark, or in UTF-16 or UTF-32.

use std::io::{self, BufRead, Chain, Read};

use crate::text::{Charset, Decoder};

/// The input as UTF-8, without its byte order mark.
pub enum Utf8<R> {
    Direct(R),
    Decoded(Box<Decoder<Chain<io::Cursor<Vec<u8>>, R>>>),
}

impl<R: BufRead> Utf8<R> {
    #[inline]
    pub fn open(mut input: R) -> io::Result<Self> {
        match input.fill_buf()? {
            [0 | 0xEF | 0xFE | 0xFF, ..] | [_, 0, ..] => Self::open_unusual(input),
            _ => Ok(Utf8::Direct(input)),
        }
    }

    fn open_unusual(mut input: R) -> io::Result<Self> {
        let length = if input.fill_buf()?.starts_with(&[0xEF]) { 3 } else { 4 };
        let mut head = Vec::new();
        input.by_ref().take(length).read_to_end(&mut head)?;
        let (charset, mark) = match Charset::of_mark(&head) {
            Some((Charset::UTF_8, _)) => return Ok(Utf8::Direct(input)),
            Some(marked) => marked,
            None => (unmarked_charset(&head), 0),
        };
        head.drain(..mark);
        Ok(Utf8::Decoded(Box::new(Decoder::new(io::Cursor::new(head).chain(input), charset))))
    }

    pub fn is_direct(&self) -> bool {
        matches!(self, Utf8::Direct(_))
    }
}

/// JSON starts with an ASCII character and never holds a zero byte, so the zeros tell.
fn unmarked_charset(head: &[u8]) -> Charset {
    let name = match head {
        [0, 0, 0, (1..)] => "UTF-32BE",
        [(1..), 0, 0, 0] => "UTF-32LE",
        [0, (1..), ..] => "UTF-16BE",
        [(1..), 0, ..] => "UTF-16LE",
        _ => "UTF-8",
    };
    name.parse().expect("a supported charset")
}

impl<R: BufRead> BufRead for Utf8<R> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        match self {
            Utf8::Direct(input) => input.fill_buf(),
            Utf8::Decoded(input) => input.fill_buf(),
        }
    }

    #[inline]
    fn consume(&mut self, length: usize) {
        match self {
            Utf8::Direct(input) => input.consume(length),
            Utf8::Decoded(input) => input.consume(length),
        }
    }
}

impl<R: BufRead> Read for Utf8<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        match self {
            Utf8::Direct(input) => input.read(into),
            Utf8::Decoded(input) => input.read(into),
        }
    }
}
