//! What is known about a table once its first rows are read, and the rows of a block.

use super::columns::Columns;
use super::dialect::{COMMON_SEPARATORS, Dialect};
use super::error::{BadRow, Error, MISQUOTED};
use super::row::Row;
use super::scan::{Halt, Rows};
use super::shape;
use super::source::{Encoding, valid_prefix};
use crate::text::Charset;

/// What the user has said about the input.
#[derive(Clone)]
pub struct Options {
    pub separator: Option<u8>,
    pub quote: Option<u8>,
    /// Applies unless there is a byte order mark.
    pub charset: Charset,
    pub skip_lines: Option<u64>,
    pub header: Header,
    /// Rows may have more cells than the header.
    pub is_ragged: bool,
    /// The most bytes in one row.
    pub limit: usize,
}

#[derive(Clone)]
pub enum Header {
    FirstRow,
    Given(Vec<String>),
    Numbered,
}

/// Whole rows, not yet checked to be UTF-8.
#[derive(Default)]
pub struct Block {
    pub(super) bytes: Vec<u8>,
    pub(super) first_line: u64,
}

pub struct Layout {
    pub dialect: Dialect,
    pub columns: Columns,
    pub encoding: Encoding,
    /// Skipped lines and a `sep=` line.
    pub preamble: String,
    /// The number of skipped lines that were too many to keep in `preamble`.
    pub forgotten_lines: u64,
    /// The blank rows between those and the header.
    pub blank_rows: String,
    /// The header row with its line end, or nothing if the file has none.
    pub header: String,
    pub(super) is_separator_stated: bool,
    pub(super) is_ragged: bool,
    pub(super) limit: usize,
}

impl Layout {
    /// Visits each row of `block`, blank ones too, up to any that fails the whole file.
    #[inline]
    pub fn try_each_row<E: From<Error>>(
        &self,
        block: &Block,
        mut visit: impl FnMut(&Row) -> Result<(), E>,
    ) -> Result<(), E> {
        let text = valid_prefix(&block.bytes);
        let mut rows =
            Rows::new(text, text.len() == block.bytes.len(), self.dialect, block.first_line);
        loop {
            match rows.next_row() {
                Ok(Some(row)) if row.span.len() > self.limit => {
                    return Err(Error::TooLong { line: row.line(), limit: self.limit }.into());
                }
                Ok(Some(row)) => visit(&row)?,
                Ok(None) => return Ok(()),
                Err(Halt::Broken(error)) => return Err(error.into()),
                Err(Halt::Unfinished) => {
                    return Err(self.encoding.failure_after(text, block.first_line).into());
                }
            }
        }
    }

    /// As [`try_each_row`](Self::try_each_row), for a visitor that cannot fail.
    #[inline]
    pub fn each_row(&self, block: &Block, mut visit: impl FnMut(&Row)) -> Result<(), Error> {
        self.try_each_row(block, |row| {
            visit(row);
            Ok(())
        })
    }

    /// Whether the file seems to have no header, so that its first record was taken for one.
    pub fn header_looks_like_data(&self) -> bool {
        !self.header.is_empty() && shape::is_data(&self.columns.names()[0])
    }

    /// Whether the row is a record. In a table of one column, `""` is how an empty one is written.
    #[inline]
    pub fn holds_record(&self, row: &Row) -> bool {
        !row.is_blank() || self.columns.names().len() == 1 && row.cells[0].is_quoted
    }

    /// Refuses a row whose cells cannot be matched with the columns.
    #[inline]
    pub fn check(&self, row: &Row) -> Result<(), String> {
        if let Some(index) = row.misquoted {
            return Err(format!("cell {} {MISQUOTED}", index + 1));
        }
        let width = self.columns.names().len();
        if row.cells.len() > width && !self.is_ragged && row.filled_width() > width {
            let (cells, model) =
                (row.filled_width(), if self.header.is_empty() { "table" } else { "header" });
            let remedy = match width {
                1 => "if the file has just one column, give a --delimiter that it does not contain",
                _ => "quote any cell that holds the separator",
            };
            return Err(format!(
                "the row has {cells} cells but the {model} has {width}; \
                 {remedy}, or keep the extra cells with --ragged"
            ));
        }
        Ok(())
    }

    /// A file of just `row`, which the same flags read as they read it here.
    pub fn file_of(&self, row: &BadRow) -> Vec<u8> {
        let mut text = "\n".repeat(self.forgotten_lines as usize) + &self.preamble;
        let first_row = if self.header.is_empty() { &row.source } else { &self.header };
        let is_rival = |byte| byte != self.dialect.separator && COMMON_SEPARATORS.contains(&byte);
        // It may have taken the other rows to tell which separator is meant.
        if !self.is_separator_stated && first_row.bytes().any(is_rival) {
            text += &format!("sep={}\n", char::from(self.dialect.separator));
        }
        self.encoding.file_of(&(text + &self.header + &row.source))
    }
}

impl BadRow {
    pub fn new(row: &Row, reason: String) -> Self {
        Self { line: row.line(), source: row.source().to_owned(), reason }
    }
}
