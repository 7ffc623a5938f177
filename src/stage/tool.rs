//! The three shapes of a command, and what each answers to the loop.

use std::fmt::Display;
use std::io;
use std::time::Instant;

use super::receipt::Receipt;
use super::{Emitter, Item, Open, Output};
use crate::json;
use crate::text::Unreadable;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A filter or a sink that finishes with each FlowFile before it takes the next.
pub trait Tool {
    /// Works on one FlowFile. On an error the loop takes back what was written for it, as far as
    /// that has not left the process.
    fn process(&mut self, item: &Item, out: &mut Output) -> Result<Outcome>;

    /// Sees each receipt, with this stage's counts and holds already in it.
    fn see_receipt(&mut self, _receipt: &Receipt, _out: &mut Output) -> anyhow::Result<()> {
        Ok(())
    }

    /// Called once, when all input has been read whole.
    fn finish(&mut self, _out: &mut Output) -> anyhow::Result<()> {
        Ok(())
    }

    /// The closing line under `-v`, in place of the count of FlowFiles.
    fn summary(&self) -> Option<String> {
        None
    }
}

/// A filter that needs only `process` can be a closure.
impl<F: FnMut(&Item, &mut Output) -> Result<Outcome>> Tool for F {
    fn process(&mut self, item: &Item, out: &mut Output) -> Result<Outcome> {
        self(item, out)
    }
}

/// A command that has several FlowFiles in hand. They wait in [`Open`], which lets it finish only
/// the oldest. Any error ends the run.
pub trait Batching {
    /// Starts on `item`, which is the newest in `open`.
    fn accept(&mut self, item: &Item, open: &mut Open) -> anyhow::Result<()>;

    /// Finishes every open FlowFile, and at the end of the input every [`Claim`](super::Claim).
    fn drain(&mut self, why: Drain, open: &mut Open) -> anyhow::Result<()>;

    /// When to be drained even if no input arrives.
    fn deadline(&self) -> Option<Instant> {
        None
    }

    /// As [`Tool::summary`].
    fn summary(&self) -> Option<String> {
        None
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Drain {
    /// The input has paused.
    Idle,
    /// The deadline has come, or the loop cannot go on while FlowFiles are open.
    Due,
    End,
}

/// A command that makes FlowFiles and reads none. If it sends receipts, the last ends its run.
pub trait Source {
    fn produce(&mut self, out: &mut Emitter) -> anyhow::Result<()>;
}

/// What became of a FlowFile. Attributes from [`Output::set`] apply to whatever goes on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// It goes to the main relationship with the content it came with. A tool that has read that
    /// content must have asked for [`Item::rewindable`] first, unless it always frames.
    Passed,
    /// It goes to the main relationship with what was written to the [`Output`] as its content.
    Rewritten,
    /// Its children, copies or failed parts have been sent in its place.
    Replaced,
    /// It is part of a FlowFile that is yet to be made, under a [`Claim`](super::Claim).
    Merged,
    /// It holds no records, so there is nothing to send on and its source may be settled.
    Empty,
    /// It goes no further, on purpose. All its records count, unless the tool has counted some.
    Dropped,
    /// A sink has stored it durably. All its records count, unless the tool has counted some.
    Delivered,
}

/// Why a FlowFile came to nothing.
#[derive(Debug)]
pub enum Error {
    /// This FlowFile is bad. The text names the place, the cause and the flag that would help;
    /// the loop adds the command and the file.
    Failed(String),
    /// The run cannot go on.
    Fatal(anyhow::Error),
}

impl Error {
    pub fn failed(reason: impl Display) -> Self {
        Error::Failed(format!("{reason:#}"))
    }

    /// Fails the FlowFile if it `is_to_blame`, and otherwise ends the run.
    pub fn failed_if(is_to_blame: bool, reason: String) -> Self {
        if is_to_blame { Error::Failed(reason) } else { Error::Fatal(anyhow::anyhow!(reason)) }
    }

    /// Gives a failure another text, made of the one that it has. A fatal error stays as it is.
    pub fn reworded(self, reword: impl FnOnce(String) -> String) -> Self {
        match self {
            Error::Failed(reason) => Error::Failed(reword(reason)),
            fatal => fatal,
        }
    }

    /// For where there is no FlowFile to blame, so that any error ends the run.
    pub fn into_cause(self) -> anyhow::Error {
        match self {
            Error::Failed(reason) => anyhow::anyhow!(reason),
            Error::Fatal(cause) => cause,
        }
    }
}

/// Reading content or writing output failed, which is not the FlowFile's fault unless it says so.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        if Unreadable::is_in(&error) { Error::failed(error) } else { Error::Fatal(error.into()) }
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
