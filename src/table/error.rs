//! What can be wrong with a whole file, or with one row. Each message names the remedy.

use std::{fmt, io};

use super::dialect::spell_separator;
use crate::text::Charset;

#[derive(Debug)]
pub enum Error {
    Io(io::Error),
    /// Another format, with what to do about it.
    Foreign(&'static str),
    Undecodable {
        line: u64,
        charset: Charset,
    },
    NulInHeader,
    AmbiguousSeparator {
        line: u64,
        separators: Vec<u8>,
    },
    Title {
        line: u64,
        header_line: u64,
        may_be_one_column: bool,
    },
    MisquotedHeader {
        line: u64,
    },
    UnclosedQuote {
        line: u64,
    },
    TooLong {
        line: u64,
        limit: usize,
    },
    TooManyCells {
        line: u64,
        limit: usize,
    },
}

/// A row that fails alone.
#[derive(Debug, PartialEq)]
pub struct BadRow {
    pub line: u64,
    /// The row as it stands in the file.
    pub source: String,
    pub reason: String,
}

pub const MISQUOTED: &str = "has text after its closing quote; close each quoted cell and double the \
    quotes inside it, or give --quote none if quotes are ordinary text";

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(f),
            Self::Foreign(description) => write!(f, "this is not CSV but {description}"),
            Self::Undecodable { line, charset } => write!(
                f,
                "line {line}: the text is not valid {charset}; name the file's encoding with --charset \
                 (Excel in Western Europe and the Americas saves windows-1252)"
            ),
            Self::NulInHeader => f.write_str(
                "the first line holds NUL bytes, so this is a binary file or UTF-16 without a byte \
                 order mark; for the latter give --charset UTF-16LE or UTF-16BE",
            ),
            Self::AmbiguousSeparator { line, separators } => {
                let choices: Vec<_> =
                    separators.iter().map(|&byte| spell_separator(byte)).collect();
                let choices = choices.join(" or ");
                write!(
                    f,
                    "line {line}: the separator is ambiguous: it could be {choices}; choose with -d/--delimiter"
                )
            }
            Self::Title { line, header_line, may_be_one_column } => {
                write!(
                    f,
                    "line {line} looks like a title or a note, above a header on line {header_line}; \
                     pass over it with --skip-rows {}",
                    header_line - 1
                )?;
                if *may_be_one_column {
                    f.write_str(" (if the file has just one column, give a --delimiter that it does not contain)")
                } else {
                    write!(
                        f,
                        " (if line {line} is the header, say so with --skip-rows {} --ragged)",
                        line - 1
                    )
                }
            }
            Self::MisquotedHeader { line } => write!(f, "line {line}: a column name {MISQUOTED}"),
            Self::UnclosedQuote { line } => write!(
                f,
                "line {line}: unclosed quote: a quote opens here and is never closed; \
                 close it, or give --quote none if quotes are ordinary text"
            ),
            Self::TooLong { line, limit } => write!(
                f,
                "line {line}: the row is longer than the limit of {limit} bytes; \
                 look for an unclosed quote there, or raise --max-buffer"
            ),
            Self::TooManyCells { line, limit } => {
                write!(f, "line {line}: the row has more cells than the limit of {limit}")
            }
        }
    }
}

/// A cell or a name as a message shows it: quoted, escaped and not too long.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    match text.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{:?}...", &text[..cut]),
        None => format!("{text:?}"),
    }
}
