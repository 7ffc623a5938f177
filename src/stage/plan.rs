//! What a command needs from the loop, and the mistakes that can be found before any input is read.

use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};

use super::input;
use crate::cli::routes::{Role, Routes};
use crate::cli::{Common, Manual, Routing};
use crate::flowfile::check_settable;

/// Start from [`Plan::reading`], or from the default for a source.
#[derive(Default)]
pub struct Plan {
    pub input: Input,
    pub framing: Framing,
    pub role: Role,
    pub receipts: Receipts,
    /// Relationships that the flags add to the manual's, or whose default they change.
    pub relationships: Vec<(String, Routing)>,
    /// The relationship that a bare `--to` means, if it is not the manual's first.
    pub main_relationship: Option<&'static str>,
    /// An expression may read `uuid` or `flowFileId`, so a plain file is hashed first.
    pub reads_uuid: bool,
    /// An expression may read `fileSize`, so plain input from a pipe is spooled first.
    pub reads_size: bool,
    /// Given a FlowFile again, it stores or sends it a second time, or has a later sink do so.
    pub duplicates_on_rerun: bool,
}

#[derive(Default)]
pub enum Input {
    /// These files, where `-` or none at all is standard input.
    Files(Vec<PathBuf>),
    /// One new, empty FlowFile.
    Blank,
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
    /// Each file is replaced by its result, in the form that it had. If anything in it fails, it
    /// is left untouched.
    InPlace,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Receipts {
    /// Those of the input go on.
    #[default]
    Pass,
    /// The command is a source, and its FlowFiles are followed by receipts.
    Start,
    /// They go no further, unless the output is framed.
    End,
}

impl Plan {
    /// Reads `files`, or standard input if there are none, and frames as the input does.
    pub fn reading(mut files: Vec<PathBuf>) -> Self {
        if files.is_empty() {
            files.push("-".into());
        }
        Plan { input: Input::Files(files), ..Plan::default() }
    }

    /// Prepares plain input for expressions, given a test of whether they may read a name.
    pub fn for_expressions(mut self, may_read: impl Fn(&str) -> bool) -> Self {
        self.reads_uuid |= may_read("uuid") || may_read("flowFileId");
        self.reads_size |= may_read("fileSize");
        self
    }

    pub(super) fn files(&self) -> &[PathBuf] {
        if let Input::Files(files) = &self.input { files } else { &[] }
    }

    /// Checks the common flags against the plan, and lets them decide the routes and the framing.
    pub(super) fn complete(&mut self, manual: &Manual, common: &Common) -> anyhow::Result<Routes> {
        ensure!(
            common.queues.from.is_empty() || matches!(self.input, Input::Files(_)),
            "it reads no stream, so there is nothing for --from to choose; --to names the queue \
             that it writes to"
        );
        let routes = Routes::new(
            manual,
            &self.relationships,
            self.main_relationship,
            self.role,
            &common.queues,
        )?;
        for (name, _) in &common.attr {
            check_settable(name).context("--attr")?;
        }
        if self.framing == Framing::InPlace {
            return self.check_in_place(common).map(|()| routes);
        }
        if common.plain {
            ensure!(
                self.framing != Framing::AlwaysFramed,
                "the result is attributes, which -P would throw away; pipe into el-eval or \
                 flowcat --json to see them"
            );
            if let Some(queue) = routes.side_queue() {
                return Err(anyhow!(
                    "plain output has no queues, so nothing can be sent to '{queue}'; drop -P, \
                     --terminate what is not wanted, and end with flowcat --from {queue} -P"
                ));
            }
        }
        self.framing = match self.framing {
            _ if common.plain => Framing::Plain,
            Framing::AlwaysFramed => Framing::AlwaysFramed,
            _ if common.framed || routes.side_queue().is_some() => Framing::Framed,
            _ if self.receipts == Receipts::Start => Framing::Framed,
            Framing::AsInput if routes.ends_data() => Framing::Framed,
            chosen => chosen,
        };
        if self.framing == Framing::AsInput && !common.raw_input && self.files().len() > 1 {
            let first = |wanted| {
                let found = self.files().iter().find(|path| input::is_stream(path) == Some(wanted));
                found.map(|path| input::name_of(path))
            };
            if let (Some(stream), Some(plain)) = (first(true), first(false)) {
                return Err(mixed_inputs(&stream, &plain));
            }
        }
        Ok(routes)
    }

    fn check_in_place(&self, common: &Common) -> anyhow::Result<()> {
        ensure!(
            !self.files().iter().any(|path| input::is_stdin(path)),
            "--in-place needs a FILE, not standard input"
        );
        ensure!(
            !common.framed && !common.plain,
            "--in-place keeps each file's form; drop -F and -P"
        );
        ensure!(
            !common.queues.redirects(),
            "--in-place writes everything back to its file; drop --to and --terminate"
        );
        Ok(())
    }
}

pub(super) fn mixed_inputs(stream: &str, plain: &str) -> anyhow::Error {
    anyhow!("{stream} is a FlowFile stream and {plain} is not; choose the output with -F or -P")
}
