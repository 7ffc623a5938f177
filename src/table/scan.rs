//! Splits text into rows and cells.
//!
//! Well-formed CSV reads as it does with the `csv` crate. That crate accepts any quoting
//! without a word, though, so that one missing quote swallows the rows after it, and it does
//! not say where a cell stood, which is needed to rewrite one cell and keep the rest.

use memchr::memchr2;

use super::dialect::{Dialect, Padding};
use super::error::Error;
use super::marks::Marks;
use super::row::{Cell, LineCounter, Row};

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
    dialect: Dialect,
    marks: Marks<'a>,
    position: usize,
    cells: Vec<Cell>,
    misquoted: Option<usize>,
    lines: LineCounter,
}

impl<'a> Rows<'a> {
    /// `text` begins at the start of a row, on line `first_line`.
    pub fn new(text: &'a str, is_whole: bool, dialect: Dialect, first_line: u64) -> Self {
        Self {
            text,
            is_whole,
            dialect,
            marks: Marks::new(text.as_bytes(), dialect),
            position: 0,
            cells: Vec::new(),
            misquoted: None,
            lines: LineCounter::starting_at(first_line),
        }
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
            quote: self.dialect.quote,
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
        self.misquoted = None;
        let mut start = self.position;
        let end = loop {
            let mut end = self.marks.advance();
            if self.ends_cell(end) {
                self.cells.push(Cell { start, end, is_quoted: false, is_clean: true });
            } else {
                end = self.scan_marked_cell(start, end)?;
            }
            if bytes.get(end) != Some(&self.dialect.separator) {
                break end;
            }
            if self.cells.len() == MAX_CELLS {
                let line = self.lines.line_at(self.text, self.position);
                return Err(Halt::Broken(Error::TooManyCells { line, limit: MAX_CELLS }));
            }
            start = end + 1;
        };
        self.position = match bytes[end..] {
            [b'\r', b'\n', ..] => self.marks.advance() + 1,
            [] | [b'\r'] if !self.is_whole => return Err(Halt::Unfinished),
            [] => end,
            _ => end + 1,
        };
        if self.dialect.padding != Padding::None {
            self.remove_padding();
        }
        Ok(true)
    }

    #[inline]
    fn ends_cell(&self, position: usize) -> bool {
        self.text.as_bytes().get(position).is_none_or(|&byte| self.dialect.ends_cell(byte))
    }

    fn is_quote(&self, position: usize) -> bool {
        self.text.as_bytes().get(position).is_some_and(|&byte| Some(byte) == self.dialect.quote)
    }

    fn is_filler(&self, start: usize, end: usize) -> bool {
        self.text.as_bytes()[start..end].iter().all(|&byte| self.dialect.is_filler(byte))
    }

    /// Moves to the next separator or line end, whatever quotes come before it.
    fn find_cell_end(&mut self) -> usize {
        loop {
            let mark = self.marks.advance();
            if self.ends_cell(mark) {
                return mark;
            }
        }
    }

    /// Adds a cell that has a quote or another special character at `mark`, and gives its end.
    fn scan_marked_cell(&mut self, start: usize, mark: usize) -> Result<usize, Halt> {
        if !self.is_quote(mark) || !self.is_filler(start, mark) {
            let end = self.find_cell_end();
            self.cells.push(Cell { start, end, is_quoted: false, is_clean: false });
            return Ok(end);
        }
        let quoted = self.scan_quoted(mark)?;
        let end = self.find_cell_end();
        if self.is_filler(quoted.end + 1, end) {
            self.cells.push(quoted);
        } else {
            self.add_overrun_cell(start, quoted, end)?;
        }
        Ok(end)
    }

    fn scan_quoted(&mut self, opening: usize) -> Result<Cell, Halt> {
        let mut is_clean = true;
        loop {
            let mark = self.marks.advance();
            if self.is_quote(mark) {
                if !self.is_quote(mark + 1) {
                    return Ok(Cell { start: opening + 1, end: mark, is_quoted: true, is_clean });
                }
                self.marks.advance();
            }
            match self.text.as_bytes().get(mark) {
                Some(&byte) => is_clean &= byte == self.dialect.separator && is_plain(byte),
                None if self.is_whole => return Err(self.unclosed(opening)),
                None => return Err(Halt::Unfinished),
            }
        }
    }

    /// Deals with text after a closing quote. `"Bob" Smith` is taken as written. After a line
    /// break or a separator, the supposed closing quote more likely opens a later cell.
    #[cold]
    fn add_overrun_cell(&mut self, start: usize, quoted: Cell, end: usize) -> Result<(), Halt> {
        let inside = &self.text.as_bytes()[quoted.start..quoted.end];
        if memchr2(b'\n', b'\r', inside).is_some() {
            return Err(self.unclosed(quoted.start));
        }
        let last = self.text[..end].trim_end_matches(' ').len() - 1;
        if inside.contains(&self.dialect.separator) || self.is_quote(last) {
            self.misquoted.get_or_insert(self.cells.len());
        }
        self.cells.push(Cell { start, end, is_quoted: false, is_clean: false });
        Ok(())
    }

    fn unclosed(&self, opening: usize) -> Halt {
        Halt::Broken(Error::UnclosedQuote { line: self.lines.line_at(self.text, opening) })
    }

    fn remove_padding(&mut self) {
        for cell in self.cells.iter_mut().filter(|cell| !cell.is_quoted) {
            let value = self.text[cell.start..cell.end].trim_start_matches(' ');
            cell.start = cell.end - value.len();
            if self.dialect.padding == Padding::Around {
                cell.end = cell.start + value.trim_end_matches(' ').len();
            }
        }
    }
}

/// Whether a JSON string can hold the byte unescaped.
fn is_plain(byte: u8) -> bool {
    byte >= b' ' && byte != b'"' && byte != b'\\'
}
