//! What a command and the loop promise each other.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;

use super::receipt::Receipt;
use super::{Item, Output};
use crate::json;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A command that finishes with each FlowFile before it takes the next.
pub trait Tool {
    /// Works on one FlowFile. On an error the loop takes back what was written for it, as far as
    /// that has not left the process.
    fn process(&mut self, item: &Item, out: &mut Output) -> Result<Outcome>;
}

/// A command that may hold FlowFiles back. It must call [`Output::conclude`] once for each, in the
/// order of their arrival; receipts wait in the loop until then. Any error ends the run.
pub trait Batching {
    /// Takes a FlowFile, cloning it if its work is not done on return.
    fn accept(&mut self, item: &Item, out: &mut Output) -> anyhow::Result<()>;

    /// Concludes everything accepted so far. Called when the input goes idle or ends.
    fn drain(&mut self, _out: &mut Output) -> anyhow::Result<()> {
        Ok(())
    }

    /// Takes a receipt. Only the stage that settles sources does anything but pass it on.
    fn receive(&mut self, receipt: Receipt, out: &mut Output) -> anyhow::Result<()> {
        out.forward(receipt)
    }

    /// Called once, after the last `drain` and before the end-of-run receipt goes on.
    fn finish(&mut self, _out: &mut Output) -> anyhow::Result<()> {
        Ok(())
    }

    /// The closing line under `-v`, in place of the count of FlowFiles.
    fn summary(&self) -> Option<String> {
        None
    }
}

impl<T: Tool> Batching for T {
    fn accept(&mut self, item: &Item, out: &mut Output) -> anyhow::Result<()> {
        let result = self.process(item, out);
        out.conclude(item, result)
    }
}

/// What became of a FlowFile. Attributes from [`Output::set`] apply to whatever goes on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// It goes on with the content it came with. A tool that has read that content must have
    /// asked for [`Item::rewindable`] first, unless it always frames.
    Passed,
    /// It goes on with what was given to [`Output::write`] as its content.
    Rewritten,
    /// Its children, if any, go on in its place.
    Split,
    /// It goes no further, on purpose; [`Output::route`] may have kept copies.
    Dropped,
    /// A sink has stored it durably.
    Delivered,
}

/// Why a FlowFile came to nothing.
#[derive(Debug)]
pub enum Error {
    /// This FlowFile is bad. The text names the place, the cause and the flag that would help;
    /// the loop adds the command and the file.
    Failed(String),
    /// As `Failed`, but a mistyped setting would look the same. Until some FlowFile of the run
    /// has succeeded, its source is not settled even if the failure is kept.
    Suspect(String),
    /// The run cannot go on.
    Fatal(anyhow::Error),
}

impl Error {
    pub fn failed(reason: impl Display) -> Self {
        Error::Failed(format!("{reason:#}"))
    }

    /// For where there is no FlowFile to blame, so that any error ends the run.
    pub fn into_cause(self) -> anyhow::Error {
        match self {
            Error::Failed(reason) | Error::Suspect(reason) => anyhow::anyhow!(reason),
            Error::Fatal(cause) => cause,
        }
    }
}

/// Reading content or writing output failed, which is never the FlowFile's fault.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Error::Fatal(error.into())
    }
}

impl From<json::Error> for Error {
    fn from(error: json::Error) -> Self {
        match error {
            json::Error::Io(error) => error.into(),
            json::Error::Invalid(invalid) => Error::failed(invalid),
        }
    }
}

/// What a command needs from the loop. Start from [`Plan::reading`].
#[derive(Default)]
pub struct Plan {
    pub input: Input,
    pub framing: Framing,
    pub role: Role,
    /// An expression may read `uuid` or `flowFileId`, so a plain file is hashed first.
    pub reads_uuid: bool,
    /// An expression may read `fileSize`, so plain input from a pipe is spooled first.
    pub reads_size: bool,
    /// Each file is replaced by its result, or left untouched if anything in it fails.
    pub in_place: bool,
    /// `-a` may name a property or `uuid`. The loop passes over those; the tool looks them up.
    pub allows_stand_ins: bool,
    /// Frames that lack core attributes are not given defaults, so they pass byte for byte.
    pub verbatim: bool,
    /// Draws progress on a terminal without `--progress`.
    pub shows_progress: bool,
    /// About settings that are valid, but hardly what was meant.
    pub warnings: Vec<String>,
}

impl Plan {
    /// Reads `files`, or standard input if there are none, and frames as the input does.
    pub fn reading(files: Vec<PathBuf>) -> Self {
        Plan { input: Input::Files(files), ..Plan::default() }
    }

    /// Prepares plain input for expressions, given a test of whether they may read a name.
    pub fn for_expressions(mut self, may_read: impl Fn(&str) -> bool) -> Self {
        self.reads_uuid |= may_read("uuid") || may_read("flowFileId");
        self.reads_size |= may_read("fileSize");
        self
    }
}

#[derive(Default)]
pub enum Input {
    /// These files, where `-` or none at all is standard input.
    Files(Vec<PathBuf>),
    /// One new, empty FlowFile.
    Blank,
    /// Nothing: the command does its work in [`Batching::finish`].
    #[default]
    None,
}

/// Whether output is framed when neither `-F` nor `-P` says.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Framing {
    #[default]
    AsInput,
    Framed,
    Plain,
    /// The result is attributes, so `-P` is refused.
    AlwaysFramed,
}

/// How a command bears on receipts.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Filter,
    /// Stores FlowFiles, and passes the delivered ones on only with `tee`.
    Sink { tee: bool },
}
