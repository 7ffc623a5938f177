//! The one place that decides which cells get quotes.

use super::dialect::{Dialect, Padding};

pub struct Quoter {
    pub dialect: Dialect,
    /// A cell with one of these bytes needs quotes.
    is_special: [bool; 256],
}

/// A cell needs quotes, and the file has none.
pub struct Unquotable;

impl From<Unquotable> for String {
    fn from(_: Unquotable) -> Self {
        "a new cell needs quotes, which --quote none rules out".to_owned()
    }
}

impl Quoter {
    pub fn new(dialect: Dialect) -> Self {
        let mut is_special = [false; 256];
        let specials = b"\r\n"
            .iter()
            .chain(dialect.separator.bytes())
            .chain(&dialect.quote)
            .chain(&dialect.escape);
        specials.for_each(|byte| is_special[usize::from(*byte)] = true);
        Quoter { dialect, is_special }
    }

    #[inline(always)]
    pub fn write_separator(&self, out: &mut Vec<u8>) {
        match (self.dialect.padding, self.dialect.separator.bytes()) {
            (Padding::None, [byte]) => out.push(*byte),
            (padding, separator) => {
                out.extend((padding == Padding::Around).then_some(b' '));
                out.extend_from_slice(separator);
                out.extend((padding != Padding::None).then_some(b' '));
            }
        }
    }

    #[inline]
    pub fn write_cell(
        &self,
        value: &str,
        is_quoted: bool,
        out: &mut Vec<u8>,
    ) -> Result<(), Unquotable> {
        let dialect = &self.dialect;
        let needs_quotes = is_quoted
            || value.bytes().any(|byte| self.is_special[usize::from(byte)])
            || dialect.padding != Padding::None && value.trim_matches(' ') != value
            || dialect.is_comment(value.as_bytes());
        if !needs_quotes {
            out.extend_from_slice(value.as_bytes());
            return Ok(());
        }
        let quote = dialect.quote.ok_or(Unquotable)?;
        let (escape, mut rest) = (dialect.escape.unwrap_or(quote), value.as_bytes());
        out.push(quote);
        while let Some(at) = memchr::memchr2(quote, escape, rest) {
            out.extend_from_slice(&rest[..at]);
            out.extend([escape, rest[at]]);
            rest = &rest[at + 1..];
        }
        out.extend_from_slice(rest);
        out.push(quote);
        Ok(())
    }

    /// Quotes the first cell of the row that begins at `start`, if the row would not be read back
    /// as a record: because it is blank, or `is_mistakable` for something else.
    #[inline]
    pub fn guard_row(
        &self,
        start: usize,
        is_mistakable: bool,
        out: &mut Vec<u8>,
    ) -> Result<(), Unquotable> {
        let is_safe = |first: &u8| {
            first.is_ascii_alphanumeric() && !is_mistakable || Some(*first) == self.dialect.quote
        };
        match out.get(start).is_some_and(is_safe) {
            true => Ok(()),
            false => self.guard_odd_row(start, is_mistakable, out),
        }
    }

    fn guard_odd_row(
        &self,
        start: usize,
        is_mistakable: bool,
        out: &mut Vec<u8>,
    ) -> Result<(), Unquotable> {
        let (row, separator) = (&out[start..], self.dialect.separator.as_str());
        let text = str::from_utf8(row).expect("made from text");
        if is_mistakable || text.split(separator).all(|cell| cell.trim().is_empty()) {
            let first =
                text.split(separator).next().unwrap_or_default().trim_end_matches(['\r', '\n']);
            let (end, quote) = (start + first.len(), self.dialect.quote.ok_or(Unquotable)?);
            out.insert(end, quote);
            out.insert(start, quote);
        }
        Ok(())
    }
}
