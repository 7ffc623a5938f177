//! A stream cut into blocks of whole lines, before it is decoded.

use std::io::{self, Read};

use super::Charset;
use crate::flowfile::BLOCK;

pub struct Chunks<R> {
    input: R,
    charset: Charset,
    longest_line: usize,
    holds_last_line: bool,
    /// What is left to read, if that is known.
    unread: Option<u64>,
    /// The bytes after the last cut.
    open: Chunk,
    has_ended: bool,
}

#[derive(Default)]
pub struct Chunk {
    /// Longer than the chunk, so that reading into it again needs no clearing.
    buffer: Vec<u8>,
    length: usize,
    pub is_first: bool,
    /// Sure to be set only if the last line is held.
    pub is_last: bool,
}

pub enum ChunkError {
    LineTooLong,
    Io(io::Error),
}

impl Chunk {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    /// Room for `wanted` more bytes, in a buffer that need never exceed `most`.
    fn room(&mut self, wanted: usize, most: usize) -> &mut [u8] {
        let needed = self.length + wanted;
        if needed > self.buffer.capacity() {
            let capacity = (self.buffer.capacity() * 2).min(most).max(needed);
            self.buffer.reserve_exact(capacity - self.buffer.len());
        }
        self.buffer.resize(needed.max(self.buffer.len()), 0);
        &mut self.buffer[self.length..needed]
    }
}

impl<R: Read> Chunks<R> {
    /// With `holds_last_line`, a line is given out only once it is known whether another follows.
    pub fn new(
        input: R,
        size: Option<u64>,
        charset: Charset,
        longest_line: usize,
        holds_last_line: bool,
    ) -> Self {
        let open = Chunk { is_first: true, ..Chunk::default() };
        Chunks {
            input,
            charset,
            longest_line,
            holds_last_line,
            unread: size,
            open,
            has_ended: false,
        }
    }

    pub fn get_ref(&self) -> &R {
        &self.input
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Reads once, and gives the lines that this completes. Buffers come from `spent` chunks.
    pub fn read(&mut self, spent: &mut Vec<Chunk>) -> Result<Option<Chunk>, ChunkError> {
        let longest = self.longest_line + 2 * self.charset.unit_width();
        let old_length = self.open.length;
        if old_length > longest {
            return Err(ChunkError::LineTooLong);
        }
        let wanted = self.unread.map_or(BLOCK, |unread| unread.min(BLOCK as u64) as usize);
        let room = self.open.room(wanted, longest + BLOCK);
        let read = self.input.read(room).map_err(ChunkError::Io)?;
        self.open.length += read;
        self.unread = self.unread.map(|unread| unread - read as u64);
        self.has_ended = read == 0 || self.unread == Some(0);
        let cut = if self.has_ended { Some(self.open.length) } else { self.last_cut(old_length) };
        let Some(cut @ 1..) = cut else { return Ok(None) };

        let buffer = spent.pop().unwrap_or_default().buffer;
        let mut chunk = std::mem::replace(&mut self.open, Chunk { buffer, ..Chunk::default() });
        let tail = &chunk.bytes()[cut..];
        self.open.room(tail.len(), longest + BLOCK).copy_from_slice(tail);
        self.open.length = tail.len();
        (chunk.length, chunk.is_last) = (cut, self.has_ended);
        Ok(Some(chunk))
    }

    /// The end of the last line that can be given out. None ended before `searched`.
    fn last_cut(&self, searched: usize) -> Option<usize> {
        let width = self.charset.unit_width();
        let unit_at = |index: usize| {
            let bytes = self.open.bytes().get(index * width..(index + 1) * width)?;
            char::from_u32(self.charset.unit(bytes)).or(Some(char::REPLACEMENT_CHARACTER))
        };
        let ends_line = |index: &usize| match unit_at(*index) {
            Some('\n') => !self.holds_last_line || unit_at(index + 1).is_some(),
            Some('\r') => unit_at(index + 1).is_some_and(|next| next != '\n'),
            _ => false,
        };
        let mut units = (searched / width).saturating_sub(1)..self.open.length / width;
        units.rfind(ends_line).map(|index| (index + 1) * width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::lines;

    /// Gives a few bytes at a time, as a slow pipe does.
    struct Trickle<'a>(&'a [u8], fastrand::Rng);

    impl Read for Trickle<'_> {
        fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
            self.0.read(&mut into[..self.1.usize(1..6)])
        }
    }

    fn lines_of(text: &str) -> Vec<String> {
        lines::split(text.as_bytes()).map(|line| text[line.start..line.next].to_owned()).collect()
    }

    #[test]
    fn however_the_bytes_arrive_the_lines_are_the_same() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let charset: Charset = random.choice(["UTF-8", "UTF-16LE"]).unwrap().parse().unwrap();
            let letters = ['a', '\n', '\r', '\u{A0D}'];
            let text: String = (0..12).map(|_| random.choice(letters).unwrap()).collect();
            let mut bytes = Vec::new();
            charset.encode(&text, &mut bytes).unwrap();
            let holds = random.bool();
            let mut chunks = Chunks::new(Trickle(&bytes, random.fork()), None, charset, 99, holds);
            let (mut found, mut spent, mut saw_last) = (Vec::new(), Vec::new(), false);
            while !chunks.has_ended() {
                let Ok(chunk) = chunks.read(&mut spent) else { panic!("{text:?}") };
                if let Some(chunk) = chunk {
                    assert_eq!(chunk.is_first, found.is_empty());
                    found.extend(lines_of(&charset.decode_losslessly(chunk.bytes()).0));
                    saw_last = chunk.is_last;
                    spent.push(chunk);
                }
            }
            assert_eq!(found, lines_of(&text));
            assert!(saw_last || !holds, "{text:?}");
        }
    }
}
