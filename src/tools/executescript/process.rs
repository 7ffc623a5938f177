//! One run of a program. Its three pipes are served together, so no size of content deadlocks.

use std::fs::File;
use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::flowfile::{Content, Spool};
use crate::sys::interrupt::{self, Cleanup};

/// Of standard error the end is kept, which is where a traceback names its cause.
const KEPT_ERRORS: usize = 4000;
const PIPE_BUFFER: usize = 64 << 10;

pub struct Process {
    child: Child,
    deadline: Option<Instant>,
    _termination: Cleanup,
}

pub struct Finished {
    /// `None` if it was killed at its deadline.
    pub status: Option<ExitStatus>,
    pub output: Content,
    pub errors: String,
}

impl Process {
    pub fn start(mut command: Command, timeout: Option<Duration>) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // A group lets a time-out reach the program's children, but cuts it off from the
        // terminal, where ssh or gpg may want to ask for a passphrase.
        let grouped = timeout.is_some();
        if grouped {
            command.process_group(0);
        }
        let mut cleanups = interrupt::postpone()?;
        let child = command.spawn()?;
        let pid = Pid::from_child(&child);
        let kill = if grouped { kill_process_group } else { kill_process };
        let termination = cleanups.add(move || _ = kill(pid, Signal::TERM));
        let deadline = timeout.map(|timeout| Instant::now() + timeout);
        Ok(Process { child, deadline, _termination: termination })
    }

    /// Feeds the program `input` and waits for its end.
    pub fn converse(mut self, input: &Content) -> io::Result<Finished> {
        let (mut output, mut errors) = (Spool::default(), Vec::new());
        let status = self.serve_pipes(input, &mut output, &mut errors).and_then(|()| self.wait());
        if !matches!(status, Ok(Some(_))) {
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            self.child.kill().and_then(|()| self.child.wait())?;
        }
        Ok(Finished {
            status: status?,
            output: output.finish()?,
            errors: String::from_utf8_lossy(&errors).trim().to_owned(),
        })
    }

    /// Returns when the program has closed its output and has had its input, or at the deadline.
    fn serve_pipes(
        &mut self,
        input: &Content,
        output: &mut Spool,
        errors: &mut Vec<u8>,
    ) -> io::Result<()> {
        let mut stdin = non_blocking(self.child.stdin.take())?;
        let mut stdout = non_blocking(self.child.stdout.take())?;
        let mut stderr = non_blocking(self.child.stderr.take())?;
        let (mut input, mut buffer) = (input.reader(), vec![0; PIPE_BUFFER]);
        loop {
            let pipes =
                [(&stdin, PollFlags::OUT), (&stdout, PollFlags::IN), (&stderr, PollFlags::IN)];
            let open = pipes
                .into_iter()
                .filter_map(|(pipe, event)| Some(PollFd::new(pipe.as_ref()?, event)));
            let (mut open, timeout) = (open.collect::<Vec<_>>(), self.time_left());
            if open.is_empty() || timeout == Some(Duration::ZERO) {
                return Ok(());
            }
            let timeout = timeout.and_then(|time| Timespec::try_from(time).ok());
            match poll(&mut open, timeout.as_ref()) {
                Ok(_) | Err(Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
            write_some(&mut stdin, &mut input)?;
            output.write_all(read_some(&mut stdout, &mut buffer)?)?;
            errors.extend_from_slice(read_some(&mut stderr, &mut buffer)?);
            errors.drain(..errors.len().saturating_sub(KEPT_ERRORS));
        }
    }

    /// `None` if the deadline comes first.
    fn wait(&mut self) -> io::Result<Option<ExitStatus>> {
        let mut nap = Duration::from_micros(100);
        while let Some(left) = self.time_left() {
            if left.is_zero() {
                return Ok(None);
            }
            if let Some(status) = self.child.try_wait()? {
                return Ok(Some(status));
            }
            std::thread::sleep(nap.min(left));
            nap = (nap * 2).min(Duration::from_millis(50));
        }
        self.child.wait().map(Some)
    }

    fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }
}

fn non_blocking(pipe: Option<impl Into<OwnedFd>>) -> io::Result<Option<File>> {
    let pipe = pipe.map(|pipe| File::from(pipe.into()));
    pipe.iter().try_for_each(|pipe| rustix::io::ioctl_fionbio(pipe, true))?;
    Ok(pipe)
}

/// Closes the pipe at the end of `input`, or when the program wants no more, which is not an error.
fn write_some(pipe: &mut Option<File>, input: &mut impl BufRead) -> io::Result<()> {
    let Some(file) = pipe else { return Ok(()) };
    match file.write(input.fill_buf()?) {
        Ok(written @ 1..) => input.consume(written),
        Err(error) if error.kind() == ErrorKind::WouldBlock => {}
        Ok(0) | Err(_) => *pipe = None,
    }
    Ok(())
}

fn read_some<'a>(pipe: &mut Option<File>, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
    match pipe.as_mut().map(|file| file.read(buffer)) {
        Some(Ok(read @ 1..)) => return Ok(&buffer[..read]),
        Some(Err(error)) if error.kind() == ErrorKind::WouldBlock => {}
        Some(Err(error)) => return Err(error),
        Some(Ok(0)) | None => *pipe = None,
    }
    Ok(&[])
}
