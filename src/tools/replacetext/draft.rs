//! A result in the making. It moves to a spool as it grows, since no limit on the input bounds it.

use std::io::Write;

use crate::expression::EvalError;
use crate::flowfile::{BLOCK, Spool};
use crate::stage::{self, Error, Output};
use crate::text::{Reencoder, Unencodable};

const MOST_TEXT: usize = 4 * BLOCK;

pub struct Draft {
    /// What follows the spooled part, not yet encoded.
    text: String,
    spool: Option<Spool>,
    reencoder: Reencoder,
    longest_result: usize,
}

impl Draft {
    /// Starts a draft in the memory of `spent` text.
    pub fn new(mut spent: String, reencoder: Reencoder, longest_result: usize) -> Self {
        spent.clear();
        Draft { text: spent, spool: None, reencoder, longest_result }
    }

    #[inline]
    pub fn push(&mut self, text: &str) -> stage::Result<()> {
        if self.text.len() + text.len() > MOST_TEXT {
            return self.spill(text);
        }
        self.text.push_str(text);
        Ok(())
    }

    /// `write` is given the limit on a result.
    #[inline]
    pub fn push_result(
        &mut self,
        write: impl FnOnce(usize, &mut String) -> Result<(), EvalError>,
    ) -> stage::Result<()> {
        write(self.longest_result, &mut self.text).map_err(Error::failed)?;
        self.push("")
    }

    /// Moves the text, and then `more`, to the spool.
    #[cold]
    fn spill(&mut self, more: &str) -> stage::Result<()> {
        let (spool, mut bytes) = (self.spool.get_or_insert_default(), Vec::new());
        for mut text in [&self.text, more] {
            while !text.is_empty() {
                let (slice, rest) = (BLOCK.min(text.len())..)
                    .find_map(|length| text.split_at_checked(length))
                    .expect("the end is a boundary");
                bytes.clear();
                self.reencoder.encode(slice, &mut bytes).map_err(unencodable)?;
                spool.write_all(&bytes)?;
                text = rest;
            }
        }
        self.text.clear();
        Ok(())
    }

    /// Does what is left of the work that can fail.
    pub fn finish(&mut self) -> stage::Result<()> {
        if self.reencoder.changes_nothing() { Ok(()) } else { self.spill("") }
    }

    /// Writes a finished draft, and gives its memory back.
    pub fn deliver(self, out: &mut Output) -> stage::Result<String> {
        if let Some(mut spool) = self.spool {
            spool.finish()?.copy_to(out)?;
        }
        out.write_all(self.text.as_bytes())?;
        Ok(self.text)
    }
}

pub fn unencodable(lacking: Unencodable) -> Error {
    Error::failed(format_args!("{lacking}; change the new text, or name the right --charset"))
}
