//! A position in streaming JSON, from which values are taken whole, skipped or entered.

use std::io::{self, BufRead, ErrorKind};

use super::error::{Error, Invalid, Place, unexpected};
use super::quick::{self, Scanned};
use super::scan::{Redundancy, Scanner, closer_of, starts_value, too_deep};
use super::tidy::Style;
use super::{Kind, MAX_DEPTH, after_spaces, is_space};
use crate::flowfile::BLOCK;
use crate::text::Input;

pub struct Cursor<R> {
    input: R,
    /// Bytes that have been passed but not consumed, because the caller may be borrowing them.
    lent: usize,
    place: Place,
    depth: usize,
    limit: usize,
    /// A value that was cut by the edge of the buffer, or had to be rewritten.
    held: Vec<u8>,
}

/// An array or object that has been entered.
pub struct Container {
    closer: u8,
    started: bool,
}

impl<R: Input> Cursor<R> {
    /// Passes white space, and tells whether the byte after it would have to be waited for.
    #[inline]
    pub fn is_idle(&mut self) -> Result<bool, Error> {
        loop {
            self.input.consume(std::mem::take(&mut self.lent));
            if self.input.stalls_for(std::time::Duration::ZERO) {
                return Ok(true);
            }
            let buffer = self.buffer()?;
            match buffer.len() - after_spaces(buffer).len() {
                0 => return Ok(false),
                spaces => self.advance(spaces)?,
            };
        }
    }
}

impl<R: BufRead> Cursor<R> {
    /// `limit` bounds each value that is taken whole.
    pub fn new(input: R, limit: usize) -> Self {
        Self::resuming(input, limit, Place::START)
    }

    /// For a copy of the text that lies at `place` in other input.
    pub fn resuming(input: R, limit: usize, place: Place) -> Self {
        Cursor { input, lent: 0, place, depth: 0, limit, held: Vec::new() }
    }

    pub fn place(&self) -> Place {
        self.place
    }

    /// The bytes at hand, which are none only at the end of the input.
    #[inline]
    pub fn buffer(&mut self) -> Result<&[u8], Error> {
        if self.lent > 0 {
            self.input.consume(std::mem::take(&mut self.lent));
        }
        self.input.fill_buf().map_err(|error| match error.kind() {
            // From the decoder of UTF-16 or UTF-32.
            ErrorKind::InvalidData => self.place.invalid(error).into(),
            _ => error.into(),
        })
    }

    /// Passes so many bytes of the [`buffer`](Self::buffer), and gives them.
    pub fn advance(&mut self, length: usize) -> Result<&[u8], Error> {
        self.input.consume(std::mem::take(&mut self.lent));
        let bytes = &self.input.fill_buf()?[..length];
        self.place.advance(bytes);
        self.lent = length;
        Ok(bytes)
    }

    /// Passes white space, and shows the byte after it.
    #[inline]
    pub fn peek(&mut self) -> Result<Option<u8>, Error> {
        loop {
            match self.buffer()? {
                buffer @ [first, ..] if is_space(*first) => {
                    let spaces = buffer.len() - after_spaces(buffer).len();
                    self.advance(spaces)?;
                }
                buffer => return Ok(buffer.first().copied()),
            }
        }
    }

    /// Passes white space, and tells what kind of value starts after it unless the input ends.
    #[inline]
    pub fn peek_value(&mut self) -> Result<Option<Kind>, Error> {
        match self.peek()? {
            Some(byte) if !starts_value(byte) => Err(self.unexpected("a value", Some(byte))),
            first => Ok(first.map(Kind::of)),
        }
    }

    fn unexpected(&self, expected: &str, found: Option<u8>) -> Error {
        self.place.invalid(unexpected(expected, found)).into()
    }

    /// Passes the punctuation that `peek` has shown.
    #[inline]
    fn pass_punctuation(&mut self) {
        self.lent = 1;
        self.place.column += 1;
    }

    /// Passes the bracket that is known to come next.
    pub fn enter(&mut self, opener: u8) -> Result<Container, Error> {
        self.peek()?;
        if self.depth == MAX_DEPTH {
            return Err(self.place.invalid(too_deep()).into());
        }
        self.depth += 1;
        self.pass_punctuation();
        Ok(Container { closer: closer_of(opener), started: false })
    }

    /// Moves to the next element or member, or else out of the container.
    #[inline]
    pub fn has_next(&mut self, container: &mut Container) -> Result<bool, Error> {
        let next = self.peek()?;
        if next == Some(container.closer) {
            self.depth -= 1;
            self.pass_punctuation();
            return Ok(false);
        }
        if std::mem::replace(&mut container.started, true) {
            self.expect(b',', if container.closer == b']' { "',' or ']'" } else { "',' or '}'" })?;
            self.peek()?;
        }
        Ok(true)
    }

    /// Enters the array that has been peeked at. `pass` gets the index of each element, and must
    /// pass it.
    #[inline]
    pub fn each_element(
        &mut self,
        mut pass: impl FnMut(&mut Self, i64) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (mut array, mut index) = (self.enter(b'[')?, 0);
        while self.has_next(&mut array)? {
            pass(self, index)?;
            index += 1;
        }
        Ok(())
    }

    /// Enters the array that has been peeked at, and [takes](Self::take) each element for `give`.
    pub fn take_elements(
        &mut self,
        style: Style,
        mut give: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> Result<(), Error> {
        self.each_element(|cursor, _| {
            give(cursor.take(style)?)?;
            cursor.take_buffered_elements(style, &mut give)
        })
    }

    /// Takes the further elements that lie whole in a block of the buffer, and moves past them all
    /// at once.
    #[inline]
    fn take_buffered_elements(
        &mut self,
        style: Style,
        mut give: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> Result<(), Error> {
        self.buffer()?;
        let buffer = self.input.fill_buf()?;
        let (block, mut passed) = (&buffer[..buffer.len().min(BLOCK)], 0);
        while let Some(rest) = after_spaces(&block[passed..]).strip_prefix(b",").map(after_spaces)
            && let Some(found) = quick::scan(rest, self.depth)
            && found.length <= self.limit
        {
            give(restyled(&rest[..found.length], found.redundancy, style, &mut self.held))?;
            passed = block.len() - rest.len() + found.length;
        }
        self.advance(passed).map(drop)
    }

    /// Enters the object that has been peeked at. `pass` learns whether each member has the `name`,
    /// given as canonical JSON, and must pass its value. Without a name, all have it.
    pub fn each_member(
        &mut self,
        name: Option<&str>,
        mut pass: impl FnMut(&mut Self, bool) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut object = self.enter(b'{')?;
        while self.has_next(&mut object)? {
            let found = match self.peek()? {
                Some(b'"') => self.take(Style::Canonical)?,
                other => return Err(self.unexpected("a name in double quotes", other)),
            };
            let is_wanted = name.is_none_or(|name| name.as_bytes() == found);
            self.expect(b':', "':'")?;
            pass(self, is_wanted)?;
        }
        Ok(())
    }

    #[inline]
    fn expect(&mut self, wanted: u8, described: &str) -> Result<(), Error> {
        match self.peek()? {
            Some(byte) if byte == wanted => self.pass_punctuation(),
            other => return Err(self.unexpected(described, other)),
        }
        Ok(())
    }

    /// Validates the next value and gives it on one line.
    #[inline]
    pub fn take(&mut self, style: Style) -> Result<&[u8], Error> {
        self.peek()?;
        if let Some(found) = self.scan_buffer()? {
            return self.take_found(found, style);
        }
        let (mut held, start, limit) = (std::mem::take(&mut self.held), self.place, self.limit);
        held.clear();
        let redundancy = self.scan(|piece| Ok(hold(&mut held, piece, limit, start)?))?;
        if style.changes(redundancy) {
            style.apply(&mut held);
        }
        self.held = held;
        Ok(&self.held)
    }

    /// As [`take`](Self::take), without a second copy of a large value.
    pub fn take_owned(&mut self, style: Style) -> Result<Vec<u8>, Error> {
        self.held.clear();
        self.take(style)?;
        if !self.held.is_empty() {
            return Ok(std::mem::take(&mut self.held));
        }
        Ok(self.input.fill_buf()?[..self.lent].to_vec())
    }

    /// Validates the next value, of any size.
    pub fn skip(&mut self) -> Result<(), Error> {
        self.peek()?;
        match self.scan_buffer()? {
            Some(found) => self.pass_found(found),
            None => self.scan(|_| Ok(())).map(drop),
        }
    }

    /// Finds the next value if it is valid, within the limit and wholly in the buffer.
    #[inline]
    pub fn scan_buffer(&mut self) -> Result<Option<Scanned>, Error> {
        let (depth, limit) = (self.depth, self.limit);
        let buffer = self.buffer()?;
        Ok(quick::scan(&buffer[..buffer.len().min(limit)], depth))
    }

    #[inline]
    fn pass_found(&mut self, found: Scanned) -> Result<(), Error> {
        if found.redundancy.spaces || found.beyond_ascii {
            return self.advance(found.length).map(drop);
        }
        self.lent = found.length;
        self.place.column += found.length as u64;
        Ok(())
    }

    #[inline]
    pub fn take_found(&mut self, found: Scanned, style: Style) -> Result<&[u8], Error> {
        self.pass_found(found)?;
        let value = &self.input.fill_buf()?[..found.length];
        Ok(restyled(value, found.redundancy, style, &mut self.held))
    }

    /// Validates the next value, of any size, giving its bytes as they are to `sink`.
    pub fn scan(
        &mut self,
        mut sink: impl FnMut(&[u8]) -> Result<(), Error>,
    ) -> Result<Redundancy, Error> {
        let mut scanner = Scanner::new(self.depth);
        loop {
            let buffer = self.buffer()?;
            let available = buffer.len();
            if available == 0 {
                scanner.finish().map_err(|cause| self.place.invalid(cause))?;
                return Ok(scanner.redundancy);
            }
            match scanner.feed(buffer) {
                Ok(None) => sink(self.advance(available)?)?,
                Ok(Some(end)) => return sink(self.advance(end)?).map(|()| scanner.redundancy),
                Err(fault) => {
                    self.advance(fault.at)?;
                    return Err(self.place.invalid(fault.cause).into());
                }
            }
        }
    }
}

/// `value` itself if it is in `style` already, or else a rewritten `copy`.
#[inline]
pub fn restyled<'a>(
    value: &'a [u8],
    redundancy: Redundancy,
    style: Style,
    copy: &'a mut Vec<u8>,
) -> &'a [u8] {
    if !style.changes(redundancy) {
        return value;
    }
    value.clone_into(copy);
    style.apply(copy);
    copy
}

/// Adds a piece to the value that starts at `start`, within `limit`.
pub fn hold(held: &mut Vec<u8>, piece: &[u8], limit: usize, start: Place) -> Result<(), Invalid> {
    if held.len() + piece.len() > limit {
        return Err(start.invalid(over_limit("the value that starts here", limit)));
    }
    held.extend_from_slice(piece);
    Ok(())
}

pub fn over_limit(what: &str, limit: usize) -> String {
    let size = match limit {
        _ if limit.is_multiple_of(1 << 20) => format!("{} MB", limit >> 20),
        _ if limit.is_multiple_of(1 << 10) => format!("{} KB", limit >> 10),
        _ => format!("{limit} B"),
    };
    format!("{what} is larger than the limit of {size}; --max-buffer sets another")
}
