//! One row: its cells as places in the text that was read.

use std::borrow::Cow;
use std::ops::Range;

use super::lines;

/// Windows' `copy *.csv all.csv` still ends its result with this.
const DOS_END_OF_FILE: char = '\x1A';

#[derive(Clone, Copy, Debug)]
pub struct Cell {
    /// Where the cell's text begins, inside its quotes and without its padding.
    pub start: usize,
    pub end: usize,
    pub is_quoted: bool,
    /// The text holds nothing that CSV or JSON escapes, so it can be copied as it stands.
    pub is_clean: bool,
}

impl Cell {
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// Turns positions into line numbers. Few rows are asked for theirs, so lines are counted on
/// demand, starting from the last answer.
pub struct LineCounter(std::cell::Cell<(usize, u64)>);

impl LineCounter {
    pub fn starting_at(line: u64) -> Self {
        Self((0, line).into())
    }

    /// `position` must not be before that of an earlier call.
    pub fn line_at(&self, text: &str, position: usize) -> u64 {
        let (known, line) = self.0.get();
        let line = line + lines::count(&text.as_bytes()[known..position]);
        self.0.set((position, line));
        line
    }
}

pub struct Row<'a> {
    /// The text that all positions refer to, which holds other rows too.
    pub text: &'a str,
    /// The row with its line end.
    pub span: Range<usize>,
    pub cells: &'a [Cell],
    /// The first cell whose quotes can be read in more than one way.
    pub misquoted: Option<usize>,
    pub(super) quote: Option<u8>,
    pub(super) lines: &'a LineCounter,
}

impl<'a> Row<'a> {
    /// The row as it stands in the file, with its line end.
    pub fn source(&self) -> &'a str {
        &self.text[self.span.clone()]
    }

    /// The line on which the row begins.
    pub fn line(&self) -> u64 {
        self.lines.line_at(self.text, self.span.start)
    }

    pub fn value(&self, cell: Cell) -> Cow<'a, str> {
        let written = &self.text[cell.start..cell.end];
        match self.quote.map(char::from) {
            Some(quote) if cell.is_quoted && !cell.is_clean && written.contains(quote) => {
                let mut value = String::with_capacity(written.len());
                // Inside quotes every quote is doubled, so every other piece is one to drop.
                value.extend(written.split_inclusive(quote).step_by(2));
                Cow::Owned(value)
            }
            _ => Cow::Borrowed(written),
        }
    }

    pub fn values(&self) -> impl Iterator<Item = Cow<'a, str>> {
        self.cells.iter().map(|&cell| self.value(cell))
    }

    /// Whether the cell holds more than the spaces of an untidy file.
    #[inline]
    pub fn is_filled(&self, cell: Cell) -> bool {
        let is_void = |character: char| character.is_whitespace() || character == DOS_END_OF_FILE;
        self.text[cell.start..cell.end]
            .chars()
            .any(|character| cell.is_quoted || !is_void(character))
    }

    /// The number of cells up to the last filled one.
    pub fn filled_width(&self) -> usize {
        self.cells.iter().rposition(|&cell| self.is_filled(cell)).map_or(0, |last| last + 1)
    }

    /// Whether the row has only spaces and separators.
    #[inline]
    pub fn is_blank(&self) -> bool {
        !self.cells.iter().any(|&cell| self.is_filled(cell))
    }
}
