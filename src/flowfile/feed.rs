//! Input that is read once from start to end, and that may keep us waiting.

use std::fs::File;
use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::time::Duration;

use indicatif::ProgressBar;

use super::{BLOCK, Content, MAGIC, Spool};
use crate::sys::idle::Idle;
use crate::sys::outlet::Outlet;
use crate::sys::{for_each_block, os};

pub struct Feed {
    file: File,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    ended: bool,
    outlet: Outlet,
    progress: Option<ProgressBar>,
    idle: Idle,
    /// All that has been read, where it may be needed again.
    copy: Option<Spool>,
    consumed: bool,
}

impl Feed {
    pub fn new(file: File, outlet: Outlet, progress: Option<ProgressBar>) -> Self {
        os::widen_pipe(&file);
        Feed {
            file,
            buffer: vec![0; BLOCK],
            start: 0,
            end: 0,
            ended: false,
            outlet,
            progress,
            idle: Idle::OUTPUT,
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
        for_each_block(&mut *self, |_| io::Result::Ok(()))?;
        self.copy.take().unwrap_or_default().finish()
    }

    /// Whether a read would still have to wait after `timeout`.
    #[inline]
    pub fn stalls_for(&self, timeout: Duration) -> bool {
        self.start == self.end && !self.ended && !self.outlet.wait_for(&self.file, Some(timeout))
    }

    fn read_more(&mut self) -> io::Result<()> {
        let Feed { idle, outlet, file, .. } = self;
        let stalls_for = |timeout| !outlet.wait_for(file, Some(timeout));
        if !outlet.is_empty() && idle.is_reached(outlet.sends(), stalls_for) {
            outlet.flush()?;
        }
        let read = loop {
            self.outlet.wait_for(&self.file, None);
            match self.file.read(&mut self.buffer[self.end..]) {
                // A parent may have left a shared pipe or terminal non-blocking.
                Err(error)
                    if matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock) => {}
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
