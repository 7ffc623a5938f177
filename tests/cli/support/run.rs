//! One process from start to end, and what it left behind.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};

use super::{Frame, Live, frames};

pub struct Invocation {
    command: Command,
    input: Option<Vec<u8>>,
}

impl Invocation {
    pub(super) fn new(command: Command) -> Self {
        Invocation { command, input: None }
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.command.arg(arg);
        self
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Gives `bytes` through a pipe. Without this, standard input is /dev/null.
    pub fn stdin(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.input = Some(bytes.as_ref().to_vec());
        self
    }

    pub fn run(mut self) -> Run {
        let stdin = if self.input.is_some() { Stdio::piped() } else { Stdio::null() };
        self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = self.command.spawn().unwrap();
        let pipe = child.stdin.take().zip(self.input);
        let output = std::thread::scope(|scope| {
            if let Some((mut pipe, input)) = pipe {
                // A command may refuse its input before the end.
                scope.spawn(move || drop(pipe.write_all(&input)));
            }
            child.wait_with_output().unwrap()
        });
        Run::new(output.status, output.stdout, &output.stderr)
    }

    /// Starts it with standard input held open.
    pub fn spawn(self) -> Live {
        Live::start(self.command)
    }

    pub(super) fn into_command(self) -> Command {
        self.command
    }
}

pub struct Run {
    /// As a shell reports it: 128 plus the number of a fatal signal.
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Run {
    pub(super) fn new(status: ExitStatus, stdout: Vec<u8>, stderr: &[u8]) -> Self {
        let stderr = String::from_utf8_lossy(stderr).into_owned();
        assert!(!stderr.contains("panicked at"), "{stderr}");
        let status = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap();
        Run { status, stdout, stderr }
    }

    /// Standard output, of a run that must have succeeded in silence.
    #[track_caller]
    pub fn ok(&self) -> String {
        assert_eq!((self.status, self.stderr.as_str()), (0, ""));
        self.text()
    }

    /// Asserts the exit status, and a part of what was said on standard error.
    #[track_caller]
    pub fn ends(&self, status: i32, saying: &str) -> &Self {
        assert_eq!(self.status, status, "standard error: {}", self.stderr);
        self.says(saying)
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.stderr.contains(words), "no {words:?} in: {}", self.stderr);
        self
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    /// Standard output as a stream.
    #[track_caller]
    pub fn frames(&self) -> Vec<Frame> {
        frames(&self.stdout)
    }
}
