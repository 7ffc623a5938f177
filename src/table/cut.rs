//! Finds where rows end without splitting them, so that blocks can go to other threads.
//!
//! A line end closes a row unless it is inside quotes, so only the quotes need a closer look.

use memchr::{memchr, memrchr2};

use super::dialect::Dialect;

/// Remembers how far it has looked, so that a long row arriving in pieces is searched once.
#[derive(Default)]
pub struct Cutter {
    searched: usize,
    in_quotes: bool,
    rows_end: usize,
}

impl Cutter {
    /// The length of the whole rows in `text`, which begins at the start of a row and extends
    /// the text of earlier calls.
    pub fn whole_rows(&mut self, text: &[u8], dialect: Dialect) -> usize {
        // The meaning of a final CR depends on the byte after it.
        let limit = text.len() - usize::from(text.ends_with(b"\r"));
        while self.searched < limit {
            let rest = &text[self.searched..limit];
            let quote = dialect.quote.and_then(|quote| memchr(quote, rest));
            let stop = quote.map_or(limit, |offset| self.searched + offset);
            if !self.in_quotes
                && let Some(offset) = memrchr2(b'\n', b'\r', &text[self.searched..stop])
            {
                self.rows_end = self.searched + offset + 1;
            }
            self.searched = stop;
            if quote.is_none() {
                break;
            }
            if !self.in_quotes {
                self.in_quotes = dialect.opens_cell(&text[..stop]);
            } else if stop + 1 == text.len() {
                // So does that of a final quote, which may be the first of a pair.
                break;
            } else if text[stop + 1] == text[stop] {
                self.searched += 1;
            } else {
                self.in_quotes = false;
            }
            self.searched += 1;
        }
        self.rows_end
    }
}
