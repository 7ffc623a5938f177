//! Splits that wait until the whole input has proved good, in memory or on disk.

use std::io::{self, BufRead, Write};

use crate::flowfile::Spool;

/// A split to a line: JSON on one line holds no raw line break.
#[derive(Default)]
pub struct Held {
    lines: Spool,
    count: u64,
}

impl Held {
    #[inline]
    pub fn add(&mut self, json: &[u8]) -> io::Result<()> {
        self.count += 1;
        self.lines.write_all(json)?;
        self.lines.write_all(b"\n")
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// Gives each split to `take`, with its index.
    pub fn release<E: From<io::Error>>(
        mut self,
        mut take: impl FnMut(u64, &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let content = self.lines.finish()?;
        let (mut lines, mut cut) = (content.reader(), Vec::new());
        for index in 0..self.count {
            let buffer = lines.fill_buf()?;
            if let Some(end) = memchr::memchr(b'\n', buffer) {
                take(index, &buffer[..end])?;
                lines.consume(end + 1);
            } else {
                cut.clear();
                lines.read_until(b'\n', &mut cut)?;
                take(index, cut.trim_ascii_end())?;
            }
        }
        Ok(())
    }
}
