//! Standard output, buffered in large blocks and shared with the input side, which flushes it
//! before it waits.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::{BLOCK, interrupt, os, unsynced};

#[derive(Clone)]
pub struct Outlet(Rc<RefCell<State>>);

struct State {
    target: File,
    name: String,
    buffer: Vec<u8>,
    /// The buffer up to here belongs to FlowFiles that have succeeded.
    committed: usize,
    /// The buffer has a receipt, which must not leave before what it vouches for is synced.
    holds_receipt: bool,
    sends: u64,
    /// Whether the run is pointless once nobody reads it. A sink may never write at all.
    needs_reader: bool,
}

impl Outlet {
    pub fn stdout() -> io::Result<Self> {
        let target = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        os::widen_pipe(&target);
        Ok(Outlet(Rc::new(RefCell::new(State {
            target,
            name: "standard output".to_owned(),
            buffer: Vec::new(),
            committed: 0,
            holds_receipt: false,
            sends: 0,
            needs_reader: false,
        }))))
    }

    /// Sends all further output to `file`.
    pub fn redirect(&self, file: File, name: &Path) -> io::Result<()> {
        let mut state = self.0.borrow_mut();
        state.send_all()?;
        (state.target, state.name) = (file, name.display().to_string());
        Ok(())
    }

    pub fn is_terminal(&self) -> bool {
        self.0.borrow().target.is_terminal()
    }

    pub fn is_empty(&self) -> bool {
        self.0.borrow().buffer.is_empty()
    }

    #[inline]
    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        if bytes.len() >= BLOCK {
            let mut state = self.0.borrow_mut();
            state.send_all()?;
            return state.transmit(bytes);
        }
        self.append(|buffer| buffer.extend_from_slice(bytes))
    }

    /// Lets `fill` add to the buffer directly.
    #[inline]
    pub fn append(&self, fill: impl FnOnce(&mut Vec<u8>)) -> io::Result<()> {
        let mut state = self.0.borrow_mut();
        fill(&mut state.buffer);
        if state.buffer.len() < BLOCK { Ok(()) } else { state.make_room() }
    }

    #[inline]
    pub fn commit(&self) {
        let mut state = self.0.borrow_mut();
        state.committed = state.buffer.len();
    }

    /// Takes back what was written since the last commit and has not left yet.
    pub fn roll_back(&self) {
        let mut state = self.0.borrow_mut();
        let committed = state.committed;
        state.buffer.truncate(committed);
    }

    pub fn flush(&self) -> io::Result<()> {
        self.0.borrow_mut().send_all()
    }

    /// Flushes and waits for `time`, but ends the process as soon as nobody reads it any more.
    pub fn idle(&self, time: Duration) -> io::Result<()> {
        self.flush()?;
        let state = self.0.borrow();
        let mut target = [PollFd::new(&state.target, PollFlags::empty())];
        if poll(&mut target, Some(&Timespec::try_from(time).unwrap_or_default())) == Ok(1) {
            if target[0].revents().contains(PollFlags::ERR) {
                interrupt::die(signal_hook::consts::SIGPIPE);
            }
            std::thread::sleep(time);
        }
        Ok(())
    }

    /// Waits until `input` can be read, and tells whether it can. If meanwhile the next stage
    /// ends, so does this one, and with it the whole of an idle pipeline.
    pub fn wait_for(&self, input: &File, timeout: Option<Duration>) -> bool {
        let state = self.0.borrow();
        let timeout = timeout.and_then(|time| Timespec::try_from(time).ok());
        let mut both =
            [PollFd::new(input, PollFlags::IN), PollFd::new(&state.target, PollFlags::empty())];
        let _ = poll(&mut both[..1 + usize::from(state.needs_reader)], timeout.as_ref());
        if both[0].revents().is_empty() && !both[1].revents().is_empty() {
            if both[1].revents().contains(PollFlags::ERR) {
                interrupt::die(signal_hook::consts::SIGPIPE);
            }
            let _ = poll(&mut both[..1], timeout.as_ref());
        }
        !both[0].revents().is_empty()
    }

    pub fn expect_reader(&self) {
        self.0.borrow_mut().needs_reader = true;
    }

    /// How often something has been sent.
    pub fn sends(&self) -> u64 {
        self.0.borrow().sends
    }

    /// Announces that a receipt is about to be written.
    pub fn expect_receipt(&self) {
        self.0.borrow_mut().holds_receipt = true;
    }
}

impl Write for &Outlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Outlet::write(self, bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Outlet::flush(self)
    }
}

impl State {
    /// Sends what is committed first, so that a small result can still be taken back whole.
    fn make_room(&mut self) -> io::Result<()> {
        self.send(self.committed)?;
        if self.buffer.len() < BLOCK { Ok(()) } else { self.send_all() }
    }

    fn send_all(&mut self) -> io::Result<()> {
        self.send(self.buffer.len())
    }

    fn send(&mut self, length: usize) -> io::Result<()> {
        if length == 0 {
            return Ok(());
        }
        let sent = if self.holds_receipt { unsynced::sync_all() } else { Ok(()) };
        let sent = sent.and_then(|()| self.transmit(&self.buffer[..length]));
        self.buffer.drain(..if sent.is_ok() { length } else { self.buffer.len() });
        self.committed = 0;
        self.sends += 1;
        self.needs_reader = true;
        self.holds_receipt &= !self.buffer.is_empty();
        sent
    }

    fn transmit(&self, bytes: &[u8]) -> io::Result<()> {
        (&self.target).write_all(bytes).map_err(|error| match error.kind() {
            ErrorKind::BrokenPipe => interrupt::die(signal_hook::consts::SIGPIPE),
            _ => io::Error::other(format!("cannot write to {}: {error}", self.name)),
        })
    }
}
