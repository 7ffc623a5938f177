//! FlowFiles that leave the stream for a folder: failures and routes.

use std::fmt::Display;
use std::path::Path;

use super::Output;
use crate::flowfile::identity::Family;
use crate::flowfile::{Attributes, Content, ENTRY_DATE, FlowFile, now_millis};
use crate::stage::receipt::Count;
use crate::stage::values::show_count;
use crate::stage::{Error, Item, Result};

const LONGEST_REASON: usize = 4096;

/// A piece of a FlowFile that fails alone, such as a row with its header.
pub struct Part<'a> {
    /// With `position` and the parent's uuid, this gives the part its uuid. Without it the part
    /// has its parent's.
    pub selector: Option<&'a str>,
    pub position: u64,
    /// What the command can be given again once the cause is mended.
    pub content: &'a [u8],
}

impl Output {
    /// Reports and keeps one part of `item`, whose work goes on.
    pub fn fail_part(&mut self, item: &Item, part: Part<'_>, reason: impl Display) -> Result<()> {
        let set_aside = self.set_aside(item, &reason.to_string(), |attributes| {
            if let Some(selector) = part.selector {
                let uuid = Family::new(item.uuid()?, selector).child(part.position);
                attributes.set("uuid", uuid.as_str());
                attributes.set(ENTRY_DATE, &now_millis().to_string());
            }
            Ok(part.content.to_vec().into())
        });
        set_aside.map_err(Error::Fatal)
    }

    /// Reports a failure for which there is no FlowFile, such as a file that cannot be opened.
    pub fn fail_unread(&mut self, message: impl Display) {
        self.report.complain(message);
        self.ledger.count(Count::Failed);
    }

    /// Keeps a copy of `item`, with the attributes set so far, durably under `dir`.
    pub fn route(&mut self, item: &Item, dir: &Path) -> Result<()> {
        let mut flowfile =
            FlowFile::new(self.result.changed(item)?.clone(), item.rewindable()?.clone());
        flowfile.attributes.set("uuid", item.uuid()?);
        self.result.routed = true;
        self.keep_in(dir, &flowfile).map_err(Error::Fatal)
    }

    pub(super) fn fail(&mut self, item: &Item, reason: &str) -> anyhow::Result<()> {
        self.outlet.roll_back();
        self.set_aside(item, reason, |_| item.rewindable().cloned())
    }

    fn set_aside(
        &mut self,
        item: &Item,
        reason: &str,
        content: impl FnOnce(&mut Attributes) -> std::io::Result<Content>,
    ) -> anyhow::Result<()> {
        let reason =
            reason.char_indices().nth(LONGEST_REASON).map_or(reason, |(cut, _)| &reason[..cut]);
        self.fail_unread(format_args!("{}: {reason}", item.name()));
        let Some(dir) = self.failure_dir.clone() else {
            self.withhold(
                "a failure was not kept; --failure DIR or FLOWFILE_FAILURE keeps failures",
            );
            return Ok(());
        };
        let mut flowfile = FlowFile::new(item.attributes().clone(), Content::default());
        flowfile.attributes.set("uuid", item.uuid()?);
        flowfile.content = content(&mut flowfile.attributes)?;
        flowfile.attributes.set("failure.tool", self.command);
        flowfile.attributes.set("failure.reason", reason);
        self.keep_in(&dir, &flowfile)
    }

    fn keep_in(&mut self, dir: &Path, flowfile: &FlowFile) -> anyhow::Result<()> {
        let kept = self.keep.add(dir, flowfile)?;
        self.outlet.sync_later(&kept.path, Some(&kept.file));
        self.ledger.count(Count::Kept);
        Ok(())
    }

    /// Says where this run's failures are.
    pub(in crate::stage) fn point_to_failures(&self) {
        if let Some(path) = self.failure_dir.as_ref().and_then(|dir| self.keep.path_under(dir)) {
            let failures = show_count(self.ledger.total(Count::Failed), "failure");
            self.report.say(format_args!("{failures}; see {}", path.display()));
        }
    }
}
