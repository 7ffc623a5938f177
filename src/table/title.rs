//! Notices a title or export notes above the header, which would be taken for column names.
//!
//! Nothing is skipped on a guess: a finding only stops the file, with the flag to use.

use std::collections::HashSet;

use super::dialect::{COMMON_SEPARATORS, Dialect};
use super::error::Error;
use super::lines;
use super::row::Row;
use super::sniff::Sample;
use super::source::valid_prefix;

/// How much of a table is examined.
const WINDOW_LINES: u64 = 60;
const WINDOW_BYTES: usize = 128 * 1024;

/// Collects the start of a table as it arrives. Live input is converted meanwhile, and gets the
/// same verdict as a file, only later.
pub struct Watch {
    search: Search,
    window: Vec<u8>,
    first_line: u64,
}

impl Watch {
    pub fn new(search: Search, start: &[u8], first_line: u64) -> Self {
        let mut watch = Self { search, window: Vec::new(), first_line };
        watch.observe(start);
        watch
    }

    pub fn observe(&mut self, text: &[u8]) {
        let room = WINDOW_BYTES - self.window.len();
        self.window.extend_from_slice(&text[..text.len().min(room)]);
    }

    pub fn has_enough(&self) -> bool {
        self.window.len() == WINDOW_BYTES || lines::count(&self.window) > WINDOW_LINES
    }

    /// To be called once there is enough, or the input has ended.
    pub fn conclude(&self) -> Result<(), Error> {
        let length = (0..WINDOW_LINES).fold(0, |length, _| {
            length + lines::first_length(&self.window[length..], true).unwrap_or(0)
        });
        let text = valid_prefix(&self.window[..length]);
        self.search.check(Sample {
            text,
            is_whole: length < WINDOW_BYTES,
            first_line: self.first_line,
        })
    }
}

#[derive(Clone, Copy)]
pub struct Search {
    pub dialect: Dialect,
    /// The separator came from the supposed header, so a title may have misled it.
    pub is_separator_guessed: bool,
    /// Rows may be wider than the header, so that alone means nothing.
    pub is_ragged: bool,
    /// The user said where the header is, and is doubted only if the rows cannot fit it.
    pub is_header_placed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Empty,
    /// A number, date or time.
    Figure,
    Word,
}

/// What matters about a filled row.
struct Shape {
    line: u64,
    kinds: Vec<Kind>,
    filled: usize,
    /// Distinct words, with no gaps but at the ends.
    could_be_names: bool,
    /// It begins like `# Exported` or `Source: CRM`.
    is_note: bool,
    has_space: bool,
    follows_blank: bool,
}

impl Search {
    fn check(self, window: Sample) -> Result<(), Error> {
        let own = shapes(window, self.dialect);
        let mut found = self.find_header(&own).map(|header| header.line);
        if found.is_none() && self.is_separator_guessed {
            let is_one_cell = |line| own.iter().any(|row| row.line == line && row.kinds.len() == 1);
            found = COMMON_SEPARATORS
                .into_iter()
                .filter(|&other| {
                    other != self.dialect.separator && Some(other) != self.dialect.quote
                })
                .filter(|&other| window.text.contains(char::from(other)))
                .find_map(|other| {
                    let rows = shapes(window, Dialect::new(other, self.dialect.quote));
                    self.find_header(&rows)
                        .map(|header| header.line)
                        .filter(|&line| is_one_cell(line))
                });
        }
        match (own.first(), found) {
            (Some(first), Some(header_line)) => Err(Error::Title {
                line: first.line,
                header_line,
                is_one_cell: first.kinds.len() == 1,
            }),
            _ => Ok(()),
        }
    }

    fn find_header(self, rows: &[Shape]) -> Option<&Shape> {
        let index =
            (1..rows.len()).find(|&at| self.is_header(&rows[..at], &rows[at], &rows[at + 1..]))?;
        Some(&rows[index])
    }

    fn is_header(self, above: &[Shape], row: &Shape, below: &[Shape]) -> bool {
        let first = &above[0];
        let width = row.kinds.len();
        if row.filled < 2 || row.kinds[0] == Kind::Figure {
            return false;
        }
        let is_fuller = above.iter().all(|note| note.filled < row.filled);
        if below.is_empty() {
            let stands_out = above.len() == 1 || row.follows_blank;
            return first.kinds.len() == 1
                && is_fuller
                && row.could_be_names
                && stands_out
                && !self.is_ragged;
        }
        let overflows = !self.is_ragged && first.kinds.len() < row.filled;
        if !(row.could_be_names || overflows && first.kinds.len() == 1)
            || self.is_header_placed && !overflows
        {
            return false;
        }
        let least = if is_fuller { first.filled + 1 } else { 2 };
        let fitting =
            below.iter().filter(|data| data.kinds.len() >= least && data.filled <= width).count();
        if fitting * 2 <= below.len() {
            return false;
        }

        let heads_figures = (0..width).any(|column| {
            let is = |shape: &Shape, kind| shape.kinds.get(column) == Some(&kind);
            is(row, Kind::Word)
                && below.iter().any(|data| is(data, Kind::Figure))
                && !below.iter().any(|data| is(data, Kind::Word))
        });
        if !is_fuller {
            let is_set_apart = above.len() == 1 && (row.follows_blank || first.kinds.len() > width);
            return heads_figures && (is_set_apart || above.iter().all(|note| note.is_note));
        }
        // Data frames are saved with an unnamed index column, which is no sign of a title.
        if first.kinds[0] == Kind::Empty && first.filled + 1 == width {
            return false;
        }
        let is_lone_title = first.filled == 1
            && (overflows || first.has_space || first.kinds.len() > 2 && !self.is_ragged);
        let nothing_fits =
            overflows && above.len() == 1 && below.len() > 1 && fitting == below.len();
        heads_figures || row.follows_blank || first.is_note || is_lone_title || nothing_fits
    }
}

/// The filled rows, as far as they can be read.
fn shapes(window: Sample, dialect: Dialect) -> Vec<Shape> {
    let mut rows = window.rows(dialect);
    let mut shapes = Vec::new();
    let mut follows_blank = false;
    while let Ok(Some(row)) = rows.next_row() {
        if !row.is_blank() {
            shapes.push(Shape::of(&row, follows_blank));
        }
        follows_blank = row.is_blank();
    }
    // Where every row is followed by a blank one, that sets no row apart.
    if shapes.len() > 2 && shapes[1..].iter().all(|shape| shape.follows_blank) {
        shapes.iter_mut().for_each(|shape| shape.follows_blank = false);
    }
    shapes
}

impl Shape {
    fn of(row: &Row, follows_blank: bool) -> Self {
        let kinds: Vec<Kind> = row.values().map(|value| Kind::of(&value)).collect();
        let filled = kinds.iter().filter(|&&kind| kind != Kind::Empty).count();
        let inner = kinds.iter().skip(usize::from(kinds[0] == Kind::Empty));
        let could_be_names = inner.take(filled).all(|&kind| kind == Kind::Word) && {
            let mut seen = HashSet::new();
            row.values().all(|value| value.trim().is_empty() || seen.insert(value))
        };
        let lead = row.value(row.cells[0]);
        let lead = lead.trim();
        let is_comment = lead.len() > 1 && lead.starts_with('#') || lead.starts_with("//");
        Self {
            line: row.line(),
            kinds,
            filled,
            could_be_names,
            is_note: is_comment || lead.ends_with(':') || lead.contains(": "),
            has_space: lead.contains(' '),
            follows_blank,
        }
    }
}

impl Kind {
    fn of(value: &str) -> Self {
        let value = value.trim();
        let is_figure_part = |byte: u8| byte.is_ascii_digit() || b"+-.,:/%$ TZ".contains(&byte);
        if value.is_empty() {
            Self::Empty
        } else if value.bytes().all(is_figure_part)
            && value.bytes().any(|byte| byte.is_ascii_digit())
            && !value.starts_with(['T', 'Z'])
        {
            Self::Figure
        } else {
            Self::Word
        }
    }
}
