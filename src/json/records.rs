//! The documents of content that is one value, an array or NDJSON.

use std::io::{BufRead, Read};

use super::cursor::{Container, Cursor, hold, restyled};
use super::error::{Error, Invalid, Place, unexpected};
use super::quick::{self, Scanned};
use super::scan::Scanner;
use super::tidy::Style;
use crate::flowfile::BLOCK;
use crate::text::Input;

pub struct Records<R> {
    cursor: Cursor<R>,
    limit: usize,
    /// The whole input is in the cursor's buffer, so the end of that is the end of a line.
    all_buffered: bool,
    array: Option<Container>,
    saw_array: bool,
    enters_arrays: bool,
    /// The last top-level document took one line, so the next that is broken fails alone.
    by_lines: bool,
    position: u64,
    gathered: Vec<u8>,
    gathered_from: Place,
}

pub struct Record<'a> {
    /// Valid JSON on one line, with numbers, escapes and key order as written.
    pub document: Result<&'a [u8], BadLine<'a>>,
    /// From 0, counting bad lines too.
    pub position: u64,
    /// Where it starts, from 1.
    pub line: u64,
    pub shape: Shape,
}

impl<'a> Record<'a> {
    /// The document, be it good or bad.
    pub fn bytes(&self) -> &'a [u8] {
        self.document.as_ref().copied().unwrap_or_else(|bad| bad.bytes)
    }
}

/// A broken line of NDJSON, after which reading goes on.
pub struct BadLine<'a> {
    /// Without the white space around it.
    pub bytes: &'a [u8],
    pub error: Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// The whole content, or one of several values in a row.
    TopLevel,
    /// An element of a top-level array.
    Element,
}

impl Shape {
    /// That of content whose records all have this shape.
    pub fn mime_type(self) -> &'static str {
        match self {
            Shape::TopLevel => "application/x-ndjson",
            Shape::Element => "application/json",
        }
    }
}

impl<R: Input> Records<R> {
    /// Whether the next [`read`](Self::read) would start by waiting for the input.
    #[inline]
    pub fn is_idle(&mut self) -> Result<bool, Error> {
        self.cursor.is_idle()
    }
}

impl<R: BufRead> Records<R> {
    /// `limit` bounds one document. Giving the `size` of the input, where it is known, saves
    /// copying a last document that has no line end.
    #[inline]
    pub fn new(input: R, size: Option<u64>, limit: usize) -> Result<Self, Error> {
        let mut cursor = Cursor::new(input, limit);
        let buffered = cursor.buffer()?.len() as u64;
        Ok(Records { all_buffered: size == Some(buffered), ..Records::at(cursor, limit) })
    }

    fn at(cursor: Cursor<R>, limit: usize) -> Self {
        Records {
            all_buffered: false,
            cursor,
            limit,
            array: None,
            saw_array: false,
            enters_arrays: true,
            by_lines: false,
            position: 0,
            gathered: Vec::new(),
            gathered_from: Place::START,
        }
    }

    /// Makes a top-level array one document, in place of its elements.
    pub fn keep_arrays_whole(&mut self) {
        self.enters_arrays = false;
    }

    /// Whether there has been a top-level array so far, even an empty one.
    pub fn saw_array(&self) -> bool {
        self.saw_array
    }

    /// The next document; white space alone has none. An error ends the reading.
    #[inline]
    pub fn read(&mut self) -> Result<Option<Record<'_>>, Error> {
        let Some(shape) = self.seek()? else { return Ok(None) };
        let (position, line) = (self.position, self.cursor.place().line);
        self.position += 1;
        let document = match shape {
            Shape::Element => Ok(self.cursor.take(Style::Compact)?),
            Shape::TopLevel => match self.line_in_buffer()? {
                Some(found) => {
                    self.by_lines = true;
                    Ok(self.cursor.take_found(found, Style::Compact)?)
                }
                None => self.gather()?,
            },
        };
        Ok(Some(Record { document, position, line, shape }))
    }

    /// Within NDJSON, passes the lines at hand that are one record each, be it good or bad, and
    /// gives them all. `note` gets the length, the position and the number of each.
    pub(super) fn take_lines_at_hand(
        &mut self,
        mut note: impl FnMut(usize, u64, u64),
    ) -> Result<&[u8], Error> {
        if !self.by_lines {
            return Ok(&[]);
        }
        let (mut line, buffer) = (self.cursor.place().line, self.cursor.buffer()?);
        let line_end = match buffer {
            [b'\n', b'{', ..] => 1,
            [b'\r', b'\n', b'{', ..] => 2,
            _ => return Ok(&[]),
        };
        let (block, mut passed) = (&buffer[..buffer.len().min(BLOCK)], line_end);
        while let Some(length) = line_of_one(&block[passed..]).filter(|it| *it <= self.limit) {
            line += 1;
            note(length, self.position, line);
            (self.position, passed) = (self.position + 1, passed + length);
        }
        Ok(&self.cursor.advance(passed)?[line_end..])
    }

    /// Moves to the start of the next document.
    #[inline]
    fn seek(&mut self) -> Result<Option<Shape>, Error> {
        loop {
            if let Some(array) = &mut self.array {
                if self.cursor.has_next(array)? {
                    return Ok(Some(Shape::Element));
                }
                self.array = None;
            }
            match self.cursor.peek()? {
                // Within NDJSON a line is one document, be it an array or "[INFO] stray log line".
                Some(b'[') if self.enters_arrays && !self.by_lines => {
                    self.array = Some(self.cursor.enter(b'[')?);
                    self.saw_array = true;
                }
                next => return Ok(next.map(|_| Shape::TopLevel)),
            }
        }
    }

    /// The usual case: a valid document that ends the line on which it starts.
    #[inline]
    fn line_in_buffer(&mut self) -> Result<Option<Scanned>, Error> {
        let Some(found) = self.cursor.scan_buffer()? else { return Ok(None) };
        Ok(fills_line(self.cursor.buffer()?, &found, self.all_buffered).then_some(found))
    }

    /// Reads a top-level value line by line, so that a broken one takes no good line with it.
    fn gather(&mut self) -> Result<Result<&[u8], BadLine<'_>>, Error> {
        self.gathered.clear();
        self.gathered_from = self.cursor.place();
        let Some(error) = self.gather_value()? else {
            self.by_lines = self.is_on_first_line();
            Style::Compact.apply(&mut self.gathered);
            return Ok(Ok(&self.gathered));
        };
        // With no good line before it, a bad one is NDJSON only if an object starts a line next.
        // Otherwise this is a broken document or no JSON at all, and its pieces mean nothing.
        if !self.by_lines && error.line > self.gathered_from.line {
            return Err(error.into());
        }
        match self.gather_rest_of_line() {
            Err(Error::Invalid(_)) => return Err(error.into()),
            other => other?,
        }
        if self.by_lines || (self.cursor.peek()? == Some(b'{') && self.cursor.place().column == 1) {
            return Ok(Err(BadLine { bytes: self.gathered.trim_ascii_end(), error }));
        }
        Err(error.into())
    }

    /// Gathers a value and the blanks after it, or as much as lies before its fault.
    fn gather_value(&mut self) -> Result<Option<Invalid>, Error> {
        let mut scanner = Scanner::new(0);
        let mut line_end = self.gathered_from;
        let mut lines = 0;
        loop {
            let buffer = self.cursor.buffer()?;
            let Some(&first) = buffer.first() else {
                return Ok(scanner.finish().err().map(|cause| self.cursor.place().invalid(cause)));
            };
            let next_record = self.by_lines || (lines == 1 && !scanner.wants_value());
            if first == b'{' && next_record && self.gathered.ends_with(b"\n") {
                return Ok(Some(line_end.invalid(scanner.objection(Some(b'\n')))));
            }
            // Bounded, or many values on one long line would each search all of it.
            let piece = &buffer[..buffer.len().min(1024)];
            let line_break = memchr::memchr(b'\n', piece);
            let piece = line_break.map_or(piece, |at| &piece[..=at]);
            let length = piece.len();
            match scanner.feed(piece) {
                Ok(None) if line_break.is_some() => {
                    self.keep(length - 1)?;
                    line_end = self.cursor.place();
                    lines += 1;
                    self.keep(1)?;
                }
                Ok(None) => self.keep(length)?,
                Ok(Some(end)) => return self.keep(end).and_then(|()| self.gather_blanks()),
                Err(fault) => {
                    self.keep(fault.at)?;
                    return Ok(Some(self.cursor.place().invalid(fault.cause)));
                }
            }
        }
    }

    fn gather_blanks(&mut self) -> Result<Option<Invalid>, Error> {
        loop {
            match self.cursor.buffer()?.first().copied() {
                Some(b' ' | b'\t') => self.keep(1)?,
                None | Some(b'\r' | b'\n' | b'{') => return Ok(None),
                extra => {
                    let cause = unexpected("nothing more after the value", extra);
                    return Ok(Some(self.cursor.place().invalid(cause)));
                }
            }
        }
    }

    fn gather_rest_of_line(&mut self) -> Result<(), Error> {
        while !self.gathered.ends_with(b"\n")
            && let buffer @ [_, ..] = self.cursor.buffer()?
        {
            let length = memchr::memchr(b'\n', buffer).map_or(buffer.len(), |at| at + 1);
            self.keep(length)?;
        }
        Ok(())
    }

    fn is_on_first_line(&self) -> bool {
        self.cursor.place().line == self.gathered_from.line
    }

    fn keep(&mut self, length: usize) -> Result<(), Error> {
        Ok(hold(&mut self.gathered, self.cursor.advance(length)?, self.limit, self.gathered_from)?)
    }
}

/// The length of the first line of `text`, which starts with a brace, if that is sure to be one
/// record: no second value can start in it, and the next line starts an object.
#[inline]
fn line_of_one(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += 1 + memchr::memchr3(b'\n', b'\r', b'{', &text[at + 1..])?;
        match text[at..] {
            [b'\n', b'{', ..] => return Some(at + 1),
            [b'\r', b'\n', b'{', ..] => return Some(at + 2),
            [b'{', ..] if !text[..at].trim_ascii_end().ends_with(b"}") => {}
            _ => return None,
        }
    }
}

/// What [`Records::read`] would have made of a `line` that was taken unchecked.
#[inline]
pub(super) fn check_line<'a>(
    line: &'a [u8],
    number: u64,
    copy: &'a mut Vec<u8>,
) -> Result<&'a [u8], BadLine<'a>> {
    if let Some(found) = quick::scan(line, 0)
        && fills_line(line, &found, false)
    {
        return Ok(restyled(&line[..found.length], found.redundancy, Style::Compact, copy));
    }
    let place = Place { line: number, column: 1 };
    let cursor = Cursor::resuming(line.chain(&b"{"[..]), usize::MAX, place);
    let mut records = Records { by_lines: true, ..Records::at(cursor, usize::MAX) };
    match records.gather().expect("in NDJSON a line fails alone") {
        Ok(json) => json.clone_into(copy),
        Err(BadLine { error, .. }) => return Err(BadLine { bytes: line.trim_ascii_end(), error }),
    }
    Ok(copy)
}

/// Whether the value `found` at the start of `buffer` ends the line on which it starts.
#[inline]
fn fills_line(buffer: &[u8], found: &Scanned, is_all_input: bool) -> bool {
    let (value, after) = buffer.split_at(found.length);
    let ends_line = after.first().map_or(is_all_input, |next| b"\r\n".contains(next));
    ends_line && !(found.redundancy.spaces && memchr::memchr(b'\n', value).is_some())
}
