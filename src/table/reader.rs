//! Hands out a table's rows in blocks.

use std::time::{Duration, Instant};

use super::cut::Cutter;
use super::dialect::Dialect;
use super::error::Error;
use super::layout::{Block, Layout, Options};
use super::source::{Input, Source};
use super::{head, lines, title};

/// Large enough to be worth a thread's while, small enough to stay in its cache.
const BLOCK_BYTES: usize = 256 * 1024;
/// Every record repeats the column names. This bounds their share of one block's result.
const NAME_BYTES_PER_BLOCK: usize = 1 << 20;
/// What a column adds to a record besides its name, as in `,"":null`.
const BYTES_AROUND_NAME: usize = 8;
/// The first rows wait this long for more, so that a pipe too is refused for its title before
/// anything is written.
const TITLE_PATIENCE: Duration = Duration::from_millis(100);

#[derive(Debug, PartialEq)]
pub enum Next {
    /// The block has been filled.
    Rows,
    /// No whole row is at hand, and the next call will wait for the input.
    Idle,
    End,
}

pub struct Reader<R> {
    source: Source<R>,
    dialect: Dialect,
    limit: usize,
    lines_per_block: u64,
    title_watch: Option<title::Watch>,
    cutter: Cutter,
    /// How much of the pending text the cutter has been shown.
    shown: usize,
    may_wait: bool,
}

impl<R: Input> Reader<R> {
    pub fn open(input: R, options: &Options) -> Result<(Self, Layout), Error> {
        let mut source = Source::open(input, options)?;
        let (layout, title_watch) = head::read(&mut source, options)?;
        let name_bytes: usize =
            layout.columns.names().iter().map(|name| name.len() + BYTES_AROUND_NAME).sum();
        let mut reader = Self {
            source,
            dialect: layout.dialect,
            limit: options.limit,
            lines_per_block: (NAME_BYTES_PER_BLOCK / name_bytes.max(1)).max(1) as u64,
            title_watch,
            cutter: Cutter::default(),
            shown: 0,
            may_wait: false,
        };
        reader.top_up(TITLE_PATIENCE)?;
        Ok((reader, layout))
    }

    pub fn next_block(&mut self, block: &mut Block) -> Result<Next, Error> {
        loop {
            self.top_up(Duration::ZERO)?;
            let length = self.whole_rows()?;
            if length > 0 {
                block.first_line = self.source.line();
                block.bytes.clear();
                block.bytes.extend_from_slice(&self.source.pending()[..length]);
                self.source.consume(length);
                (self.cutter, self.shown, self.may_wait) = (Cutter::default(), 0, false);
                return Ok(Next::Rows);
            }
            if self.source.has_ended() {
                return Ok(Next::End);
            }
            if !self.may_wait && self.source.stalls_for(Duration::ZERO) {
                self.may_wait = true;
                return Ok(Next::Idle);
            }
            self.read()?;
        }
    }

    /// Reads a block's worth, or as much as can be had within `patience`.
    fn top_up(&mut self, patience: Duration) -> Result<(), Error> {
        let deadline = Instant::now() + patience;
        while self.source.pending().len() < BLOCK_BYTES
            && !self.source.has_ended()
            && !self.source.stalls_for(deadline.saturating_duration_since(Instant::now()))
        {
            self.read()?;
        }
        let is_due = |watch: &mut title::Watch| self.source.has_ended() || watch.has_enough();
        self.title_watch.take_if(is_due).map_or(Ok(()), |watch| watch.conclude())
    }

    fn read(&mut self) -> Result<(), Error> {
        let text = self.source.read()?;
        if let Some(watch) = &mut self.title_watch {
            watch.observe(text);
        }
        Ok(())
    }

    /// The length of the next block, or 0 if its first row has not all arrived.
    fn whole_rows(&mut self) -> Result<usize, Error> {
        let pending = self.source.pending();
        while self.shown < pending.len() {
            let mut stretch = &pending[self.shown..pending.len().min(self.shown + BLOCK_BYTES)];
            while lines::count(stretch) > self.lines_per_block {
                stretch = &stretch[..stretch.len() / 2];
            }
            self.shown += stretch.len();
            let length = self.cutter.whole_rows(&pending[..self.shown], self.dialect);
            if length > 0 {
                return Ok(length);
            }
            if self.shown > self.limit {
                return Err(Error::TooLong { line: self.source.line(), limit: self.limit });
            }
        }
        Ok(if self.source.has_ended() { pending.len() } else { 0 })
    }
}
