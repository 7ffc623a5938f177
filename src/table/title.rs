//! Notices a title or export notes above the header, which would be taken for column names.
//!
//! Nothing is skipped on a guess: a finding only stops the file, with the flag to use.

use super::dialect::{COMMON_SEPARATORS, Dialect};
use super::error::Error;
use super::lines;
use super::shape::{Kind, Shape};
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

impl Search {
    fn check(self, window: Sample) -> Result<(), Error> {
        if is_regular(window, self.dialect) { Ok(()) } else { self.check_closely(window) }
    }

    fn check_closely(self, window: Sample) -> Result<(), Error> {
        let own = shapes(window, self.dialect);
        let Some(first) = own.first() else { return Ok(()) };
        let line = first.line;
        let found = self.find_header(&own).map(|at| own[at].line);
        if let Some(header_line) = found.or_else(|| self.find_foreign_header(window, &own)) {
            return Err(Error::Title {
                line,
                header_line,
                may_be_one_column: first.kinds.len() == 1,
            });
        }
        match self.find_lone_header(&own) {
            Some(header_line) => Err(Error::Title { line, header_line, may_be_one_column: false }),
            None => Ok(()),
        }
    }

    fn find_header(self, rows: &[Shape]) -> Option<usize> {
        (1..rows.len()).find(|&at| self.is_header(&rows[..at], &rows[at], &rows[at + 1..]))
    }

    /// The line of a header that has another separator than the title led us to.
    fn find_foreign_header(self, window: Sample, own: &[Shape]) -> Option<u64> {
        let Dialect { separator, quote, .. } = self.dialect;
        let is_one_cell = |line| own.iter().any(|row| row.line == line && row.kinds.len() == 1);
        let others = COMMON_SEPARATORS.into_iter().filter(|&other| {
            self.is_separator_guessed && other != separator && Some(other) != quote
        });
        others.map(|other| shapes(window, Dialect::new(other, quote))).find_map(|rows| {
            // One row with a semicolon in it is just text.
            let at = self.find_header(&rows).filter(|at| at + 1 < rows.len())?;
            Some(rows[at].line).filter(|&line| own[0].kinds.len() == 1 || is_one_cell(line))
        })
    }

    /// The line of the header of a single column, where only wording and blank rows can tell.
    fn find_lone_header(self, rows: &[Shape]) -> Option<u64> {
        if self.is_header_placed || !rows[0].has_space || rows.iter().any(|row| row.filled > 1) {
            return None;
        }
        let notes = rows.iter().take_while(|row| row.is_note).count();
        let (header, below @ [_, ..]) = rows[notes.max(1)..].split_first()? else { return None };
        let is_set_apart =
            header.follows_blank && !header.has_space && !below.iter().any(|row| row.follows_blank);
        (header.could_be_names && (notes > 0 || is_set_apart)).then_some(header.line)
    }

    /// Whether `row` is the header, and what stands above it a title.
    fn is_header(self, above: &[Shape], row: &Shape, below: &[Shape]) -> bool {
        let first = &above[0];
        let width = row.kinds.len();
        if row.filled < 2 {
            return false;
        }
        let is_fuller = above.iter().all(|note| note.filled < row.filled);
        let overflows = !self.is_ragged && first.kinds.len() < row.filled;
        let overflows_one_cell = overflows && is_fuller && first.kinds.len() == 1;
        let is_padded = first.kinds.len() > 2 && !self.is_ragged;
        let is_lone_title = first.filled == 1
            && (overflows || is_padded || first.has_space || !first.is_lower_case);
        let could_be_header = row.could_be_names || is_lone_title && is_fuller && !row.has_data;
        if row.kinds[0] == Kind::Figure && !could_be_header {
            // Figures can head columns, but `1,5` is more likely a decimal.
            let all_fit = below.len() > 1 && below.iter().all(|data| data.kinds.len() == width);
            return overflows_one_cell && width > 2 && all_fit;
        }
        if below.is_empty() {
            let stands_out = above.len() == 1 || row.follows_blank;
            return overflows_one_cell && row.could_be_names && stands_out;
        }
        if !(could_be_header || overflows_one_cell) || self.is_header_placed && !overflows {
            return false;
        }
        let least = if is_fuller { first.filled + 1 } else { 2 };
        let fitting =
            below.iter().filter(|data| data.kinds.len() >= least && data.filled <= width).count();
        if fitting * 2 <= below.len() || below.iter().all(|data| data.filled < least) {
            return false;
        }

        // Names that span the table are its header, whatever gaps they have.
        let spans_table = first.reach >= row.reach;
        if spans_table && first.is_lower_case && !first.has_figure() {
            return false;
        }
        if !is_fuller {
            return are_notes_of_full_width(above, row, below);
        }
        // Data frames are saved with an unnamed index column, which is no sign of a title.
        if first.kinds[0] == Kind::Empty && first.filled + 1 == width {
            return false;
        }
        let nothing_fits =
            overflows && above.len() == 1 && below.len() > 1 && fitting == below.len();
        let is_set_apart = row.follows_blank && !spans_table;
        is_set_apart || first.is_note || is_lone_title || nothing_fits || heads_figures(row, below)
    }
}

/// For rows that have as many cells as the supposed header, so that only their wording can tell.
fn are_notes_of_full_width(above: &[Shape], row: &Shape, below: &[Shape]) -> bool {
    let first = &above[0];
    let is_sentence = first.has_space && first.is_spaced && !row.is_spaced;
    let is_dated = first.has_figure() && heads_figures_in(0, row, below);
    let is_set_apart = above.len() == 1 && (is_dated || row.follows_blank);
    let is_list_of_names = first.filled > 2 && first.could_be_names;
    let look_like_notes =
        is_sentence || !is_list_of_names && (is_set_apart || above.iter().all(|note| note.is_note));
    look_like_notes && heads_figures(row, below) || is_sentence && first.has_year
}

fn heads_figures(row: &Shape, below: &[Shape]) -> bool {
    (0..row.kinds.len()).any(|column| heads_figures_in(column, row, below))
}

/// Whether `row` has a word in a column where the rows below have only figures.
fn heads_figures_in(column: usize, row: &Shape, below: &[Shape]) -> bool {
    let is = |shape: &Shape, kind| shape.kinds.get(column) == Some(&kind);
    is(row, Kind::Word)
        && below.iter().any(|data| is(data, Kind::Figure))
        && !below.iter().any(|data| is(data, Kind::Word))
}

/// A full row of names over rows of its width: the usual file, which needs no closer look.
fn is_regular(window: Sample, dialect: Dialect) -> bool {
    let mut rows = window.rows(dialect);
    let Ok(Some(first)) = rows.next_row() else { return false };
    let (width, first) = (first.cells.len(), Shape::of(&first, false));
    while let Ok(Some(row)) = rows.next_row() {
        if row.cells.len() != width || row.is_blank() {
            return false;
        }
    }
    let is_prose = first.is_note || first.has_space && first.is_spaced;
    width > 1 && first.filled == width && first.could_be_names && !is_prose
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closer_look_finds_no_title_in_a_regular_table() {
        let cells = ["a", "b", "C d", " c", "e;f", "# g", "h: i", "1", "2", ""];
        let dialect = Dialect::new(b',', Some(b'"'));
        let mut regular = 0;
        for seed in 0..5000 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut text = String::new();
            for _ in 0..rng.usize(1..6) {
                let width = [2, 2, 2, 2, 2, 1, 3][rng.usize(..7)];
                let row: Vec<_> = (0..width).map(|_| cells[rng.usize(..cells.len())]).collect();
                text += &(row.join(",") + "\n");
            }
            let window = Sample { text: &text, is_whole: true, first_line: 1 };
            let (is_ragged, is_header_placed) = (rng.bool(), rng.bool());
            let search =
                Search { dialect, is_separator_guessed: true, is_ragged, is_header_placed };
            assert_eq!(
                search.check(window).is_ok(),
                search.check_closely(window).is_ok(),
                "{text}"
            );
            regular += usize::from(is_regular(window, dialect));
        }
        assert!(regular > 300, "only {regular} tables were regular");
    }
}
