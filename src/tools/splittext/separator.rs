//! Cuts at a sequence of bytes, and knows nothing of lines.

use std::io::BufRead;

use memchr::memmem::Finder;

use super::cutter::{Piece, Pieces, Remains};
use crate::java::unescape;
use crate::stage;
use crate::tools::shared::seams::MOST_GAP_BYTES;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Keep {
    /// At the end of the piece before it
    Trailing,
    /// At the start of the piece after it
    Leading,
}

pub struct Separator {
    finder: Finder<'static>,
    keep: Option<Keep>,
}

impl Separator {
    /// `text` may hold `\xNN` beside the usual escapes.
    pub fn new(text: &str, keep: Option<Keep>) -> Self {
        let (mut bytes, mut rest) = (Vec::new(), text);
        while let Some(c) = rest.chars().next() {
            let digits = rest.strip_prefix(r"\x").and_then(|after| after.get(..2));
            let length = match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
                Some(byte) => {
                    bytes.push(byte);
                    r"\xNN".len()
                }
                None => {
                    let length =
                        rest.chars().take(1 + usize::from(c == '\\')).map(char::len_utf8).sum();
                    bytes.extend(unescape(&rest[..length]).bytes());
                    length
                }
            };
            rest = &rest[length..];
        }
        Separator { finder: Finder::new(&bytes).into_owned(), keep }
    }

    pub fn cut(&self, mut input: impl BufRead, pieces: &mut impl Pieces) -> stage::Result<Remains> {
        let separator = self.finder.needle();
        let kept = |side| if self.keep == Some(side) { separator } else { &[] };
        let left_out = if self.keep.is_none() { separator } else { &[] };
        let (mut window, mut dropped, mut size) = (Vec::new(), Vec::new(), 0);
        loop {
            let block = input.fill_buf()?;
            let length = block.len();
            window.extend_from_slice(block);
            input.consume(length);
            let mut at = 0;
            for found in self.finder.find_iter(&window) {
                pieces.add(&window[at..found])?;
                pieces.add(kept(Keep::Trailing))?;
                size += (found - at + kept(Keep::Trailing).len()) as u64;
                if size > 0 {
                    pieces.end(Piece {
                        size,
                        filled_lines: None,
                        before: &dropped,
                        after: left_out,
                    })?;
                    dropped.clear();
                } else if dropped.len() <= MOST_GAP_BYTES {
                    dropped.extend_from_slice(left_out);
                }
                pieces.add(kept(Keep::Leading))?;
                (at, size) = (found + separator.len(), kept(Keep::Leading).len() as u64);
            }
            // The end of the window may be the start of a separator.
            let unsure = if length == 0 { 0 } else { separator.len() - 1 };
            let sure = window.len().saturating_sub(unsure).max(at);
            pieces.add(&window[at..sure])?;
            size += (sure - at) as u64;
            window.drain(..sure);
            if length == 0 {
                break;
            }
        }
        if size > 0 {
            pieces.end(Piece { size, filled_lines: None, before: &dropped, after: b"" })?;
            dropped.clear();
        }
        Ok(Remains { header: Vec::new(), dropped })
    }
}
