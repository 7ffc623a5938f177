//! One row: its cells as places in the text that was read.

use std::borrow::Cow;
use std::ops::Range;

use super::dialect::Dialect;
use crate::text::lines;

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

    /// Where it stands, with its quotes.
    pub fn extent(self) -> Range<usize> {
        let quotes = usize::from(self.is_quoted);
        self.start - quotes..self.end + quotes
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
        let line = line + lines::count_ends(&text.as_bytes()[known..position]);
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
    /// A quoted cell holds a line break.
    pub(super) spans_lines: bool,
    pub(super) dialect: &'a Dialect,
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

    #[inline]
    pub fn value(&self, cell: Cell) -> Cow<'a, str> {
        let written = &self.text[cell.start..cell.end];
        if cell.is_clean { written.into() } else { self.unescape(written, cell.is_quoted) }
    }

    fn unescape(&self, mut written: &'a str, is_quoted: bool) -> Cow<'a, str> {
        let Dialect { quote, escape, separator, trims, .. } = self.dialect;
        let [quote, escape] = [quote, escape].map(|special| special.map(char::from));
        if *trims {
            written = written.trim_matches(|character| character <= ' ');
        }
        let is_special = |it| Some(it) == escape || is_quoted && Some(it) == quote;
        if !written.contains(is_special) {
            return written.into();
        }
        let (mut value, mut characters) = (String::with_capacity(written.len()), written.chars());
        while let Some(character) = characters.next() {
            match is_special(character).then(|| characters.next()).flatten() {
                None => value.push(character),
                Some('n') => value.push('\n'),
                Some('r') => value.push('\r'),
                Some('t') => value.push('\t'),
                Some(next) => {
                    let is_escaped = [quote, escape, Some('\n'), Some('\r')].contains(&Some(next))
                        || separator.as_str().contains(next);
                    // Before anything else, as in \N, the escape is an ordinary character.
                    value.extend((!is_escaped).then_some(character));
                    value.push(next);
                }
            }
        }
        value.into()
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

    /// The number of cells up to the last that has more than white space, quoted or not.
    pub fn filled_width(&self) -> usize {
        let has_text = |&cell: &Cell| self.is_filled(Cell { is_quoted: false, ..cell });
        self.cells.iter().rposition(has_text).map_or(0, |last| last + 1)
    }

    /// Whether the row has only spaces and separators.
    #[inline]
    pub fn is_blank(&self) -> bool {
        let starts_filled = |cell: &Cell| {
            self.text.as_bytes()[cell.start..cell.end].first().is_some_and(u8::is_ascii_graphic)
        };
        !self.cells.first().is_some_and(starts_filled)
            && !self.cells.iter().any(|&cell| self.is_filled(cell))
    }
}
