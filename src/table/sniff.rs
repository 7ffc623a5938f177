//! Works out a file's separator and padding from its first rows.
//!
//! Each answer rests on the fewest rows that settle it, and never on how much text happens to
//! have arrived. So a file and a slow pipe agree, and live input is not kept waiting.

use super::dialect::{COMMON_SEPARATORS, Dialect, Padding};
use super::error::Error;
use super::row::{Cell, Row};
use super::scan::{Halt, Rows};

/// How many rows may be consulted when the first one holds several kinds of separator.
const TIE_BREAKING_ROWS: usize = 20;

/// The start of a table.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub text: &'a str,
    pub is_whole: bool,
    pub first_line: u64,
}

impl<'a> Sample<'a> {
    pub fn rows(self, dialect: Dialect) -> Rows<'a> {
        Rows::new(self.text, self.is_whole, dialect, self.first_line)
    }
}

/// A separator that splits the first row, and how the later rows bear it out.
struct Candidate<'a> {
    separator: u8,
    rows: Option<Rows<'a>>,
    width: usize,
    /// The width without what a trailing separator adds.
    least_width: usize,
    /// It leaves the first row with stray quotes or half a pair of brackets.
    tears_cells: bool,
    /// It is a comma, and the first row has it only between digits.
    is_decimal_mark: bool,
    /// The first row has a space after each, as prose does, and a later row has not.
    is_punctuation: bool,
    is_spaced: bool,
    /// Two for each later row that it splits to the right width, and one for each other it splits.
    score: usize,
}

/// The separator, for a table with `expected_width` columns if that is known.
pub fn separator(
    sample: Sample,
    quote: Option<u8>,
    expected_width: Option<usize>,
) -> Result<u8, Halt> {
    let mut candidates = Vec::new();
    for separator in COMMON_SEPARATORS.into_iter().filter(|&byte| Some(byte) != quote) {
        candidates.extend(Candidate::new(sample, Dialect::new(separator, quote))?);
    }
    prefer(&mut candidates, |candidate| !candidate.tears_cells);
    prefer(&mut candidates, |candidate| Some(candidate.width) == expected_width);

    let mut has_rows = false;
    for _ in 0..TIE_BREAKING_ROWS {
        if candidates.len() < 2 {
            break;
        }
        for candidate in &mut candidates {
            has_rows |= candidate.try_next_row()?;
        }
        // One ragged row does not put a separator out of the running.
        keep_best(&mut candidates, 1);
        prefer(&mut candidates, |candidate| !candidate.is_punctuation);
    }
    keep_best(&mut candidates, 0);
    prefer(&mut candidates, |candidate| !candidate.is_decimal_mark);
    prefer(&mut candidates, |candidate| !candidate.is_spaced);
    if candidates.len() > 1 && has_rows {
        let separators = candidates.iter().map(|candidate| candidate.separator).collect();
        return Err(Halt::Broken(Error::AmbiguousSeparator {
            line: sample.first_line,
            separators,
        }));
    }
    let widest = candidates.iter().rev().max_by_key(|candidate| candidate.width);
    Ok(widest.map_or(b',', |candidate| candidate.separator))
}

/// Keeps the candidates that pass `test`, unless none does.
fn prefer(candidates: &mut Vec<Candidate>, test: impl Fn(&Candidate) -> bool) {
    if candidates.iter().any(&test) {
        candidates.retain(test);
    }
}

fn keep_best(candidates: &mut Vec<Candidate>, tolerance: usize) {
    let best = candidates.iter().map(|candidate| candidate.score).max().unwrap_or(0);
    candidates.retain(|candidate| candidate.score + tolerance >= best);
}

/// The next filled row. Text that is broken under one guess only counts against that guess;
/// it is reported when the rows are read in earnest.
fn next_readable<'r>(rows: &'r mut Rows) -> Result<Option<Row<'r>>, Halt> {
    match rows.next_filled_row() {
        Err(Halt::Broken(_)) => Ok(None),
        other => other,
    }
}

impl<'a> Candidate<'a> {
    fn new(sample: Sample<'a>, dialect: Dialect) -> Result<Option<Self>, Halt> {
        let mut rows = sample.rows(dialect);
        let Some(first) = next_readable(&mut rows)?.filter(|row| row.cells.len() > 1) else {
            return Ok(None);
        };
        let tears_cells = first.cells.iter().any(|&cell| {
            let value = first.value(cell);
            let has = |wanted| value.bytes().any(|byte| byte == wanted);
            let is_torn = has(b'(') != has(b')') || has(b'[') != has(b']');
            !cell.is_quoted && (is_torn || dialect.quote.is_some_and(has))
        });
        let is_digit = |at: usize| first.text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
        let is_decimal_mark = dialect.separator == b','
            && first.cells.windows(2).all(|pair| {
                !pair[0].is_quoted
                    && !pair[0].is_empty()
                    && is_digit(pair[0].end - 1)
                    && is_digit(pair[0].end + 1)
            });
        Ok(Some(Self {
            separator: dialect.separator,
            width: first.cells.len(),
            least_width: first.filled_width().max(2),
            tears_cells,
            is_decimal_mark,
            is_punctuation: false,
            is_spaced: padding_shown(&first) != Padding::None,
            score: 0,
            rows: Some(rows),
        }))
    }

    /// False when the rows have run out.
    fn try_next_row(&mut self) -> Result<bool, Halt> {
        let Some(rows) = &mut self.rows else { return Ok(false) };
        let Some(row) = next_readable(rows)? else {
            self.rows = None;
            return Ok(false);
        };
        if row.cells.len() > 1 && row.misquoted.is_none() {
            let fits = row.filled_width() <= self.width && row.cells.len() >= self.least_width;
            self.score += 1 + usize::from(fits);
        }
        self.is_punctuation |= self.is_spaced && padding_allowed(&row) == Padding::None;
        Ok(true)
    }
}

/// Spaces are padding when the first row has them at every separator and the second agrees.
pub fn padding(sample: Sample, dialect: Dialect) -> Result<Padding, Halt> {
    let mut rows = sample.rows(dialect);
    let shown = next_readable(&mut rows)?.map_or(Padding::None, |row| padding_shown(&row));
    if shown == Padding::None {
        return Ok(shown);
    }
    Ok(next_readable(&mut rows)?.map_or(Padding::None, |row| padding_allowed(&row).min(shown)))
}

fn padding_shown(row: &Row) -> Padding {
    let bytes = row.text.as_bytes();
    // A quoted cell's padding lies outside its quotes.
    let has_space_before = row.cells[1..]
        .iter()
        .any(|cell| bytes.get(cell.start - 2 * usize::from(cell.is_quoted)) == Some(&b' '));
    let has_space_after = row.cells[..row.cells.len() - 1]
        .iter()
        .any(|&cell| !cell.is_quoted && row.value(cell).ends_with(' '));
    match (has_space_before, has_space_after) {
        (false, _) => Padding::None,
        (true, false) => padding_allowed(row).min(Padding::Before),
        (true, true) => padding_allowed(row),
    }
}

/// The most padding that no cell of the row contradicts.
fn padding_allowed(row: &Row) -> Padding {
    let all = |cells: &[Cell], test: fn(&str) -> bool| {
        cells.iter().all(|&cell| cell.is_quoted || cell.is_empty() || test(&row.value(cell)))
    };
    if !all(&row.cells[1..], |value| value.starts_with(' ')) {
        Padding::None
    } else if !all(&row.cells[..row.cells.len() - 1], |value| value.ends_with(' ')) {
        Padding::Before
    } else {
        Padding::Around
    }
}
