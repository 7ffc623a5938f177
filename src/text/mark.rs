//! The start of a text, where a byte order mark may settle its charset.

use std::io::{self, BufRead, Chain, Cursor, Read};

use super::Charset;

/// A text whose byte order mark has been taken off, if that is no part of it.
pub struct Marked<R> {
    pub charset: Charset,
    pub mark: Vec<u8>,
    pub rest: Chain<Cursor<Vec<u8>>, R>,
}

impl<R: BufRead> Marked<R> {
    /// Reads in the `given` charset, or else in UTF-8 unless a mark says UTF-16 or UTF-32.
    ///
    /// As in Java, a mark that tells nothing new is an ordinary character, unless `takes_any_mark`.
    pub fn open(mut input: R, given: Option<Charset>, takes_any_mark: bool) -> io::Result<Self> {
        let mut head = Vec::new();
        // Any other text must not be held up for bytes that have yet to arrive.
        if let [0xEF | 0xFE | 0xFF | 0, ..] = input.fill_buf()? {
            input.by_ref().take(Charset::LONGEST_CHARACTER as u64).read_to_end(&mut head)?;
        }
        let assumed = given.unwrap_or(Charset::UTF_8);
        let is_open = |marked: Charset| match given {
            None => marked != Charset::UTF_8,
            Some(given) => given.needs_mark() && given.unit_width() == marked.unit_width(),
        };
        let (charset, length) = Charset::of_mark(&head)
            .filter(|(marked, _)| is_open(*marked) || takes_any_mark && *marked == assumed)
            .unwrap_or((assumed, 0));
        let rest = Cursor::new(head.split_off(length)).chain(input);
        Ok(Marked { charset, mark: head, rest })
    }

    /// All of the rest, unless it has more than `limit` bytes. `size` is that of the whole input.
    pub fn read_all(&mut self, size: Option<u64>, limit: usize) -> io::Result<Option<Vec<u8>>> {
        if size.is_some_and(|size| size > limit as u64) {
            return Ok(None);
        }
        let mut bytes = Vec::with_capacity(size.unwrap_or(0) as usize);
        self.rest.by_ref().take(limit as u64).read_to_end(&mut bytes)?;
        Ok(self.rest.fill_buf()?.is_empty().then_some(bytes))
    }
}
