//! Splits text into rows and cells.
//!
//! Well-formed CSV reads as it does with the `csv` crate. That crate accepts any quoting
//! without a word, though, so that one missing quote swallows the rows after it, and it does
//! not say where a cell stood, which is needed to rewrite one cell and keep the rest.

use memchr::memchr2;

use super::dialect::{Dialect, Padding};
use super::error::Error;
use super::row::{Cell, LineCounter, Row};
use super::specials::Specials;
use crate::text::lines::Line;

/// Bounds the memory that a row of nothing but separators can claim.
const MAX_CELLS: usize = 1_000_000;

/// Why no further row can be read.
#[derive(Debug)]
pub enum Halt {
    /// The text ends before the next row does.
    Unfinished,
    Broken(Error),
}

pub struct Rows<'a> {
    text: &'a str,
    /// No text follows, so the last row needs no line end.
    is_whole: bool,
    dialect: &'a Dialect,
    specials: Specials<'a>,
    position: usize,
    cells: Vec<Cell>,
    misquoted: Option<usize>,
    spans_lines: bool,
    lines: LineCounter,
}

impl<'a> Rows<'a> {
    /// `text` begins at the start of a row, on line `first_line`.
    pub fn new(text: &'a str, is_whole: bool, dialect: &'a Dialect, first_line: u64) -> Self {
        Self {
            text,
            is_whole,
            dialect,
            specials: Specials::new(text.as_bytes(), dialect),
            position: 0,
            cells: Vec::new(),
            misquoted: None,
            spans_lines: false,
            lines: LineCounter::starting_at(first_line),
        }
    }

    /// Where the next row starts.
    pub fn position(&self) -> usize {
        self.position
    }

    /// The next row, blank or not.
    #[inline]
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, Halt> {
        let start = self.position;
        Ok(self.scan_row()?.then(|| self.row_from(start)))
    }

    /// The next row that is not blank.
    pub fn next_filled_row(&mut self) -> Result<Option<Row<'_>>, Halt> {
        loop {
            let start = self.position;
            if !self.scan_row()? {
                return Ok(None);
            }
            if !self.row_from(start).is_blank() {
                return Ok(Some(self.row_from(start)));
            }
        }
    }

    #[inline]
    fn row_from(&self, start: usize) -> Row<'_> {
        Row {
            text: self.text,
            span: start..self.position,
            cells: &self.cells,
            misquoted: self.misquoted,
            spans_lines: self.spans_lines,
            dialect: self.dialect,
            lines: &self.lines,
        }
    }

    /// Fills `cells` and moves past the row. False at the end of the text.
    fn scan_row(&mut self) -> Result<bool, Halt> {
        let bytes = self.text.as_bytes();
        if self.position == bytes.len() {
            return if self.is_whole { Ok(false) } else { Err(Halt::Unfinished) };
        }
        self.cells.clear();
        (self.misquoted, self.spans_lines) = (None, false);
        let end = match self.dialect.is_comment(&bytes[self.position..]) {
            true => self.scan_comment(),
            false => self.scan_cells()?,
        };
        self.position = match bytes[end..] {
            [b'\r', b'\n', ..] => self.specials.advance() + 1,
            [] | [b'\r'] if !self.is_whole => return Err(Halt::Unfinished),
            [] => end,
            _ => end + 1,
        };
        if self.dialect.padding != Padding::None || self.dialect.trims {
            self.remove_padding();
        }
        Ok(true)
    }

    /// A comment reads as a blank row.
    #[cold]
    fn scan_comment(&mut self) -> usize {
        let end = Line::starting_at(self.text.as_bytes(), self.position).end;
        self.cells.push(Cell { start: end, end, is_quoted: false, is_clean: true });
        self.specials.skip_to(end + 1);
        end
    }

    /// Gives the end of the last cell.
    #[inline]
    fn scan_cells(&mut self) -> Result<usize, Halt> {
        let (bytes, step) = (self.text.as_bytes(), self.dialect.separator.bytes().len());
        let (mut start, separator) = (self.position, self.dialect.separator.bytes()[0]);
        loop {
            let mut end = self.specials.advance();
            while step == 1
                && bytes.get(end) == Some(&separator)
                && self.cells.len() + 1 < MAX_CELLS
            {
                self.cells.push(Cell { start, end, is_quoted: false, is_clean: true });
                (start, end) = (end + 1, self.specials.advance());
            }
            if self.dialect.ends_cell(&bytes[end..]) {
                self.cells.push(Cell { start, end, is_quoted: false, is_clean: true });
            } else {
                end = self.scan_special_cell(start, end)?;
            }
            if matches!(bytes.get(end), None | Some(b'\n' | b'\r')) {
                return Ok(end);
            }
            if self.cells.len() == MAX_CELLS {
                let line = self.lines.line_at(self.text, self.position);
                return Err(Halt::Broken(Error::TooManyCells { line, limit: MAX_CELLS }));
            }
            start = end + step;
            if step > 1 {
                self.specials.skip_to(start);
            }
        }
    }

    fn is(&self, special: Option<u8>, position: usize) -> bool {
        special.is_some() && self.text.as_bytes().get(position).copied() == special
    }

    fn is_filler(&self, start: usize, end: usize) -> bool {
        self.text.as_bytes()[start..end].iter().all(|&byte| self.dialect.is_filler(byte))
    }

    /// From the special byte `at` to the next separator or line end, whatever quotes come first.
    fn find_cell_end(&mut self, mut at: usize) -> usize {
        while !self.dialect.ends_cell(&self.text.as_bytes()[at..]) {
            if self.is(self.dialect.escape, at) {
                self.specials.skip_to(at + 2);
            }
            at = self.specials.advance();
        }
        at
    }

    /// Adds a cell that has a quote or another special byte `at`, and gives its end.
    fn scan_special_cell(&mut self, start: usize, mut at: usize) -> Result<usize, Halt> {
        while self.is(Some(b'\t'), at) && self.dialect.is_filler(b'\t') {
            at = self.specials.advance();
        }
        if !self.is(self.dialect.quote, at) || !self.is_filler(start, at) {
            let end = self.find_cell_end(at);
            self.cells.push(Cell { start, end, is_quoted: false, is_clean: false });
            return Ok(end);
        }
        let quoted = self.scan_quoted(at)?;
        let after = self.specials.advance();
        let end = self.find_cell_end(after);
        if self.is_filler(quoted.end + 1, end) {
            self.cells.push(quoted);
        } else {
            self.add_overrun_cell(start, quoted, end)?;
        }
        Ok(end)
    }

    fn scan_quoted(&mut self, opening: usize) -> Result<Cell, Halt> {
        let Dialect { quote, escape, .. } = *self.dialect;
        let mut is_clean = true;
        loop {
            let at = self.specials.advance();
            if self.is(quote, at) && !self.is(quote, at + 1) {
                return Ok(Cell { start: opening + 1, end: at, is_quoted: true, is_clean });
            }
            match self.text.as_bytes().get(at) {
                Some(_) if self.is(quote, at) || self.is(escape, at) => {
                    is_clean = false;
                    self.specials.skip_to(at + 2);
                }
                Some(&byte) => {
                    is_clean &= is_plain(byte);
                    self.spans_lines |= byte == b'\n' || byte == b'\r';
                }
                None if self.is_whole => return Err(self.unclosed(opening)),
                None => return Err(Halt::Unfinished),
            }
        }
    }

    /// Deals with text after a closing quote. `"Bob" Smith` is taken as written. After a line
    /// break or a separator, the supposed closing quote more likely opens a later cell.
    #[cold]
    fn add_overrun_cell(&mut self, start: usize, quoted: Cell, end: usize) -> Result<(), Halt> {
        let inside = &self.text[quoted.start..quoted.end];
        if memchr2(b'\n', b'\r', inside.as_bytes()).is_some() {
            return Err(self.unclosed(quoted.start));
        }
        let last = self.text[..end].trim_end_matches([' ', '\t']).len() - 1;
        if inside.contains(self.dialect.separator.as_str()) || self.is(self.dialect.quote, last) {
            self.misquoted.get_or_insert(self.cells.len());
        }
        self.cells.push(Cell { start, end, is_quoted: false, is_clean: false });
        Ok(())
    }

    fn unclosed(&self, opening: usize) -> Halt {
        Halt::Broken(Error::UnclosedQuote { line: self.lines.line_at(self.text, opening) })
    }

    fn remove_padding(&mut self) {
        let Dialect { padding, trims, .. } = *self.dialect;
        for cell in &mut self.cells {
            if !cell.is_quoted && padding != Padding::None {
                let value = self.text[cell.start..cell.end].trim_start_matches(' ');
                cell.start = cell.end - value.len();
                if padding == Padding::Around {
                    cell.end = cell.start + value.trim_end_matches(' ').len();
                }
            }
            // The cell keeps its place for those who rewrite it, and is trimmed when it is read.
            let value = &self.text[cell.start..cell.end];
            cell.is_clean &= !(trims && (value.starts_with(' ') || value.ends_with(' ')));
        }
    }
}

/// Whether a JSON string can hold the byte unescaped.
fn is_plain(byte: u8) -> bool {
    byte >= b' ' && byte != b'"' && byte != b'\\'
}
