//! What is known about a table once its first rows are read, and the rows of a block.

use std::ops::ControlFlow;

use super::columns::Columns;
use super::dialect::{Dialect, Special, Token};
use super::error::{Error, MISQUOTED};
use super::guess::COMMON_SEPARATORS;
use super::profile::Kind;
use super::row::Row;
use super::scan::{Halt, Rows};
use super::source::valid_prefix;
use super::topic;
use crate::format::Remarks;
use crate::text::{BOM, Encoding, excerpt, lines};

/// What the user has said about the input. What is `None` is guessed.
#[derive(Clone, Default)]
pub struct Options {
    pub separator: Option<Token>,
    pub quote: Option<Special>,
    pub escape: Option<Special>,
    pub comment: Option<Token>,
    pub trims: bool,
    pub skip: Skip,
    pub footer_lines: u16,
    pub header: Header,
    /// Rows may have more cells than the header, and the last may be short.
    pub is_ragged: bool,
    /// A short row is a doubt.
    pub is_strict: bool,
    /// No row is taken for a header, a comment or decoration, and no space for padding.
    pub is_verbatim: bool,
    /// An empty cell is empty text, and not null.
    pub keeps_empty: bool,
    /// The most bytes in one row.
    pub limit: usize,
}

impl Options {
    /// The reading of RFC 4180, as far as the options say nothing else.
    pub fn dialect(&self) -> Dialect {
        let plain = Dialect::separated_by(",");
        let quote = self.quote.map_or(plain.quote, |Special(quote)| quote);
        Dialect {
            separator: self.separator.unwrap_or(plain.separator),
            quote,
            // A quote that escapes itself is the usual doubling.
            escape: self
                .escape
                .and_then(|Special(escape)| escape)
                .filter(|escape| Some(*escape) != quote),
            comment: self.comment,
            trims: self.trims,
            ..plain
        }
    }
}

/// The lines above the header.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Skip {
    #[default]
    Unstated,
    Auto,
    Lines(u64),
}

#[derive(Clone, Default)]
pub enum Header {
    #[default]
    FirstRow,
    Given(Vec<String>),
    Numbered,
}

/// Whole rows, not yet checked to be UTF-8.
#[derive(Default)]
pub struct Block {
    bytes: Vec<u8>,
    line: u64,
}

impl Block {
    /// `bytes` start on `line`.
    pub(super) fn append(&mut self, bytes: &[u8], line: u64) {
        if self.is_empty() {
            self.line = line;
        }
        self.bytes.extend_from_slice(bytes);
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn is_blank(&self) -> bool {
        self.bytes.trim_ascii_end().is_empty()
    }

    /// Takes the blank lines that follow its last row.
    pub fn split_off_blank_end(&mut self) -> Block {
        let filled = self.bytes.trim_ascii_end().len();
        let rest_of_row = lines::first_length(&self.bytes[filled..], true).filter(|_| filled > 0);
        let bytes = self.bytes.split_off(filled + rest_of_row.unwrap_or(0));
        Block { bytes, line: self.line + lines::count_ends(&self.bytes) }
    }
}

pub struct Layout {
    pub dialect: Dialect,
    pub columns: Columns,
    pub encoding: Encoding,
    /// The lines under `--skip-rows N`, and a `sep=` line.
    pub preamble: String,
    /// The number of skipped lines that were too many to keep in `preamble`.
    pub forgotten_lines: u64,
    /// The title, comments and blank rows between those and the header.
    pub title: String,
    /// The header row with its line end, or nothing if the file has none.
    pub header: String,
    pub(super) options: Options,
}

impl Layout {
    /// Visits the rows of `block`, blank ones too, up to any that fails the whole file.
    #[inline]
    pub(super) fn each_row(
        &self,
        block: &Block,
        mut visit: impl FnMut(&Row) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let (bytes, limit) = (&block.bytes[..], self.options.limit);
        let text = valid_prefix(bytes);
        let mut rows = Rows::new(text, text.len() == bytes.len(), &self.dialect, block.line);
        loop {
            match rows.next_row() {
                Ok(Some(row)) if row.span.len() > limit => {
                    return Err(Error::TooLong { line: row.line(), limit });
                }
                Ok(Some(row)) if visit(&row).is_break() => return Ok(()),
                Ok(Some(_)) => {}
                Ok(None) => return Ok(()),
                Err(Halt::Broken(error)) => return Err(error),
                Err(Halt::Unfinished) => {
                    return Err(Error::undecodable(text, block.line, self.encoding));
                }
            }
        }
    }

    /// Whether the row is a record, or else why its cells cannot be matched with the columns.
    #[inline(always)]
    pub fn check(&self, row: &Row, remarks: &mut Remarks) -> Result<bool, String> {
        // Quotes tell an empty record from a row that is only there for the look of it.
        if row.is_blank()
            && !row.cells.first().is_some_and(|cell| cell.is_quoted)
            && !(self.options.is_verbatim && row.cells.len() > 1)
        {
            return Ok(false);
        }
        let first = row.text.as_bytes()[row.span.start];
        let is_usual = row.cells.len() == self.columns.expected()
            && row.misquoted.is_none()
            && !row.spans_lines;
        if is_usual && first != b'#' && !self.repeats_header(row) {
            return Ok(true);
        }
        self.check_unusual(row, remarks)
    }

    /// As where files were joined with `cat`.
    #[inline]
    fn repeats_header(&self, row: &Row) -> bool {
        let first = row.text.as_bytes().get(row.span.start);
        (first == self.header.as_bytes().first() || first == BOM.as_bytes().first())
            && self.is_header(row)
    }

    fn is_header(&self, row: &Row) -> bool {
        let source = row.source().strip_prefix(BOM).unwrap_or(row.source());
        source.as_bytes().first() == self.header.as_bytes().first()
            && source.len().abs_diff(self.header.len()) <= 2
            && source.trim_end() == self.header.trim_end()
            && self.columns.expected() > 1
            && !self.options.is_verbatim
    }

    fn check_unusual(&self, row: &Row, remarks: &mut Remarks) -> Result<bool, String> {
        let (source, width) = (row.source(), self.columns.names().len());
        let place = || format!("line {}, {}", row.line(), excerpt(source.trim_end()));
        if self.repeats_header(row) {
            remarks.add(topic::REPEATED_HEADER, || {
                format!("line {}: skipped a repeat of the header", row.line())
            });
            return Ok(false);
        }
        let is_short = row.cells.len() < self.columns.expected();
        if self.dialect.comment.is_none()
            && !self.options.is_verbatim
            && (source.starts_with("# ") || source.starts_with('#') && is_short)
        {
            remarks.add(topic::COMMENT, || {
                format!("{}: it was read as a row; if it is a comment, give --comment '#'", place())
            });
        }
        let escape = if source.contains('\\') && self.dialect.escape.is_none() {
            "if backslashes are escapes give --escape '\\'; otherwise "
        } else {
            ""
        };
        if let Some(index) = row.misquoted {
            return Err(format!(
                "cell {} has text after its closing quote; {escape}{MISQUOTED}",
                index + 1
            ));
        }
        if row.filled_width() > width && !self.options.is_ragged {
            let (cells, model) =
                (row.filled_width(), if self.header.is_empty() { "table" } else { "header" });
            let remedy = match width {
                1 => "if the file has just one column, give a --delimiter that it does not contain",
                _ => "quote any cell that holds the separator",
            };
            return Err(format!(
                "the row has {cells} cells but the {model} has {width}; \
                 {escape}{remedy}, or keep the extra cells with --ragged"
            ));
        }
        if row.spans_lines && self.options.quote.is_none() && self.swallows_rows(row) {
            remarks.add(topic::SWALLOWED_ROWS, || {
                format!(
                    "{}: a quoted cell holds lines that look like rows; if quotes are ordinary text \
                     give --quote none, and if not --quote '\"'",
                    place()
                )
            });
        }
        let may_be_cut = !self.options.is_verbatim && !source.ends_with(['\n', '\r']);
        if is_short && !self.options.is_ragged && may_be_cut {
            return Err("the last row is short and has no line end, so the file may be cut; if it is whole, give --ragged".to_owned());
        }
        if is_short && !self.options.is_ragged && self.options.is_strict {
            remarks.add(topic::SHORT_ROW, || {
                format!("{}: the row is short; --ragged accepts that", place())
            });
        }
        Ok(true)
    }

    /// Whether each line of `row` would be a whole row if quotes meant nothing.
    fn swallows_rows(&self, row: &Row) -> bool {
        let (separator, width) = (self.dialect.separator.as_str(), self.columns.names().len());
        let lead =
            |line: &str| line.split(separator).next().map(|cell| Kind::of(cell).is_numeric());
        let mut lines = row.source().split(['\n', '\r']).filter(|line| !line.is_empty());
        width > 1
            && lines.all(|line| {
                line.split(separator).count() == width && lead(line) == lead(row.source())
            })
    }

    /// The top of a file of some of its rows, which the same flags read as they read them here.
    pub fn top_for(&self, row: &str) -> String {
        let mut top = "\n".repeat(self.forgotten_lines as usize) + &self.preamble;
        let first_row = if self.header.is_empty() { row } else { &self.header };
        let separator = self.dialect.separator.as_str();
        let has_rival = first_row.matches(COMMON_SEPARATORS).any(|found| found != separator);
        // It may have taken the other rows to tell which separator is meant.
        if self.options.separator.is_none() && separator.len() == 1 && has_rival {
            top += &format!("sep={separator}\n");
        }
        top + &self.header
    }

    /// In a table of one column whose empty cells are asked for, a blank line between rows is one.
    pub(super) fn has_blank_records(&self) -> bool {
        self.options.keeps_empty && self.columns.names().len() == 1
    }

    /// `text` in the file's charset.
    pub(super) fn encoded(&self, text: &str) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        self.encoding.charset.encode(text, &mut bytes).map_err(|error| error.to_string())?;
        Ok(bytes)
    }

    /// A file of just `row`, for the same flags.
    pub fn file_of(&self, row: &str) -> Vec<u8> {
        let footer = "-\n".repeat(self.options.footer_lines.into());
        self.encoding.file_of(&(self.top_for(row) + row + &footer))
    }
}
