//! Input that is read once from start to end, and that may keep us waiting.

use std::fs::File;
use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::outlet::{Outlet, widen_pipe};
use crate::flowfile::{BLOCK, Content, MAGIC, Spool};

/// A pause this long makes the input idle.
const PAUSE: Duration = Duration::from_millis(20);
/// Input that trickles in without such a pause still lets output through this often.
const TRICKLE: Duration = Duration::from_millis(200);

pub struct Feed {
    file: File,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    ended: bool,
    outlet: Outlet,
    progress: Option<ProgressBar>,
    /// When we first had to wait with output still in hand.
    holding_since: Option<Instant>,
    /// All that has been read, where it may be needed again.
    copy: Option<Spool>,
    consumed: bool,
}

impl Feed {
    pub fn new(file: File, outlet: Outlet, progress: Option<ProgressBar>) -> Self {
        widen_pipe(&file);
        Feed {
            file,
            buffer: vec![0; BLOCK],
            start: 0,
            end: 0,
            ended: false,
            outlet,
            progress,
            holding_since: None,
            copy: None,
            consumed: false,
        }
    }

    /// The first bytes: enough to tell a stream, but a short line of text is never waited on.
    pub fn peek(&mut self) -> io::Result<&[u8]> {
        while !self.ended && self.end < MAGIC.len() && MAGIC.starts_with(&self.buffer[..self.end]) {
            self.read_more()?;
        }
        Ok(&self.buffer[..self.end])
    }

    /// Keeps a copy of all the input, from the first byte.
    pub fn record(&mut self) -> io::Result<()> {
        if self.copy.is_none() {
            if self.consumed {
                return Err(io::Error::other("the input has been read and cannot be read again"));
            }
            self.copy.insert(Spool::default()).write_all(&self.buffer[..self.end])?;
        }
        Ok(())
    }

    /// Reads to the end and gives all of the input.
    pub fn spool(&mut self) -> io::Result<Content> {
        self.record()?;
        self.skip_rest()?;
        self.copy.take().unwrap_or_default().finish()
    }

    fn skip_rest(&mut self) -> io::Result<()> {
        while let length @ 1.. = self.fill_buf()?.len() {
            self.consume(length);
        }
        Ok(())
    }

    /// Whether a read would still have to wait after `patience`.
    pub fn stalls_for(&self, patience: Duration) -> bool {
        if self.start < self.end || self.ended {
            return false;
        }
        let timeout = Timespec::try_from(patience).unwrap_or_default();
        poll(&mut [PollFd::new(&self.file, PollFlags::IN)], Some(&timeout)) != Ok(1)
    }

    fn flush_if_idle(&mut self) -> io::Result<()> {
        if self.outlet.is_empty() {
            self.holding_since = None;
        } else if self.stalls_for(Duration::ZERO) {
            let held = self.holding_since.get_or_insert_with(Instant::now).elapsed();
            if held > TRICKLE || self.stalls_for(PAUSE) {
                self.holding_since = None;
                self.outlet.flush()?;
            }
        }
        Ok(())
    }

    fn read_more(&mut self) -> io::Result<()> {
        self.flush_if_idle()?;
        let read = loop {
            match self.file.read(&mut self.buffer[self.end..]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                // A parent may have left a shared pipe or terminal non-blocking.
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    self.stalls_for(TRICKLE);
                }
                result => break result?,
            }
        };
        if let Some(copy) = &mut self.copy {
            copy.write_all(&self.buffer[self.end..][..read])?;
        }
        if let Some(bar) = &self.progress {
            bar.inc(read as u64);
        }
        self.end += read;
        self.ended = read == 0;
        Ok(())
    }
}

impl BufRead for Feed {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.start == self.end && !self.ended {
            (self.start, self.end) = (0, 0);
            self.read_more()?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    #[inline]
    fn consume(&mut self, length: usize) {
        self.start += length;
        self.consumed |= length > 0;
    }
}

impl Read for Feed {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(into)?;
        self.consume(length);
        Ok(length)
    }
}
