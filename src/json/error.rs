//! What is wrong with some JSON, and where.

use std::{fmt, io};

#[derive(Debug)]
pub enum Error {
    Io(io::Error),
    Invalid(Invalid),
}

/// JSON that is broken or past a limit.
#[derive(Clone, Debug, PartialEq)]
pub struct Invalid {
    pub line: u64,
    pub column: u64,
    pub cause: String,
}

/// A position in text. Both numbers start at 1, and columns count characters.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub line: u64,
    pub column: u64,
}

impl Place {
    pub const START: Place = Place { line: 1, column: 1 };

    pub fn advance(&mut self, mut bytes: &[u8]) {
        if let Some(last_break) = memchr::memrchr(b'\n', bytes) {
            self.line += memchr::memchr_iter(b'\n', bytes).count() as u64;
            self.column = 1;
            bytes = &bytes[last_break + 1..];
        }
        // Sums that fit a byte are taken many at a time.
        for chunk in bytes.chunks(224) {
            let starts: u8 = chunk.iter().map(|byte| u8::from(byte & 0xC0 != 0x80)).sum();
            self.column += u64::from(starts);
        }
    }

    pub fn after(mut self, bytes: &[u8]) -> Place {
        self.advance(bytes);
        self
    }

    pub fn invalid(self, cause: impl fmt::Display) -> Invalid {
        Invalid { line: self.line, column: self.column, cause: cause.to_string() }
    }
}

/// Says that `found`, or the end of the input, stands where `expected` should.
pub(super) fn unexpected(expected: &str, found: Option<u8>) -> String {
    let found = match found {
        None => "the end of the input".to_owned(),
        Some(b'\n' | b'\r') => "the end of the line".to_owned(),
        Some(b' ') => "a space".to_owned(),
        Some(b'\'') => "a single quote; JSON has only double quotes".to_owned(),
        Some(b'/') => "'/'; JSON has no comments".to_owned(),
        Some(b'N') => "'N'; JSON has no NaN or None, and writes null in lower case".to_owned(),
        Some(b'I') => "'I'; JSON has no Infinity".to_owned(),
        Some(byte) if byte.is_ascii_graphic() => format!("'{}'", byte as char),
        Some(byte) => format!("the byte 0x{byte:02X}"),
    };
    format!("expected {expected}, found {found}")
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.line, self.column, self.cause)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Io(error) => error.fmt(f),
            Error::Invalid(invalid) => invalid.fmt(f),
        }
    }
}

impl std::error::Error for Invalid {}
impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Error::Io(error)
    }
}

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        Error::Invalid(invalid)
    }
}
