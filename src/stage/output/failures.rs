//! Failures, and FlowFiles that leave the stream for a folder.

use std::fmt::Display;
use std::path::Path;
use std::rc::Rc;

use super::Output;
use super::sending::{Kind, check_size};
use crate::cli::queues::FAILURE;
use crate::cli::routes::Route;
use crate::cli::values::show_count;
use crate::flowfile::identity::Family;
use crate::flowfile::{Attributes, Content, ENTRY_DATE, FlowFile, now_millis};
use crate::stage::envelope::{RECORDS, records_in, without_this_run};
use crate::stage::receipt::{Count, Mark};
use crate::stage::{Error, Item, Result};

const LONGEST_REASON: usize = 4096;
const NOT_KEPT: &str =
    "a failure was not kept; give that command --failure DIR, or set FLOWFILE_FAILURE for all";

/// A piece of a FlowFile that fails alone, such as a row with its header.
pub struct Part<'a> {
    /// With `position` and the parent's uuid, this gives the part its uuid. Without it the part
    /// has its parent's.
    pub selector: Option<&'a str>,
    pub position: u64,
    /// What the command can be given again once the cause is fixed.
    pub content: &'a [u8],
}

impl Output {
    /// Reports and sets aside one part of `item`, whose work goes on.
    pub fn fail_part(&mut self, item: &Item, part: Part<'_>, reason: impl Display) -> Result<()> {
        let set_aside = self.set_aside(item, &reason.to_string(), |attributes| {
            if let Some(selector) = part.selector {
                attributes.remove(RECORDS);
                let uuid = Family::new(item.uuid()?, selector).child(part.position);
                attributes.set("uuid", uuid.as_str());
                attributes.set(ENTRY_DATE, &now_millis().to_string());
            }
            Ok(part.content.to_vec().into())
        });
        set_aside.map_err(Error::Fatal)
    }

    /// Sets an attribute that `item` has even if it fails, such as a server's reply.
    pub fn set_on_failure_too(&mut self, name: &str, value: &str) -> Result<()> {
        self.pending.evidence.push(name, value);
        self.set(name, value)
    }

    /// Keeps a copy of `item`, with the attributes set so far, durably under `dir`.
    pub fn keep(&mut self, item: &Item, dir: &Path) -> Result<()> {
        self.pending.apply_changes(item, false);
        self.pending.outgoing.set("uuid", item.uuid()?);
        check_size(self.pending.outgoing.encoded().1.len())?;
        self.keep_outgoing(dir, item.rewindable()?.clone()).map_err(Error::Fatal)
    }

    pub(super) fn fail(&mut self, item: &Item, reason: &str) -> anyhow::Result<()> {
        self.outlet.roll_back();
        self.set_aside(item, reason, |_| item.rewindable().cloned())
    }

    /// Whether `--to` or `--terminate` takes care of failures.
    pub(super) fn handles_failures(&self) -> bool {
        self.routes.named(FAILURE).is_some_and(Route::is_used)
    }

    fn set_aside(
        &mut self,
        item: &Item,
        reason: &str,
        content: impl FnOnce(&mut Attributes) -> std::io::Result<Content>,
    ) -> anyhow::Result<()> {
        let reason =
            reason.char_indices().nth(LONGEST_REASON).map_or(reason, |(cut, _)| &reason[..cut]);
        let routes = Rc::clone(&self.routes);
        let route = routes.named(FAILURE).filter(|route| route.is_used());
        let dir = self.failure_dir.clone();
        if route.is_some() {
            self.report.notice(item.name(), reason);
        } else {
            self.report.fail(item.name(), reason);
            self.ledger.count(Count::Failed, 1);
        }
        if route.is_none() && dir.is_none() {
            self.mark(Mark::Held, NOT_KEPT);
            return Ok(());
        }
        let outgoing = &mut self.pending.outgoing;
        outgoing.copy_from(item.attributes());
        outgoing.merge(&self.pending.evidence);
        outgoing.set("uuid", item.uuid()?);
        let content = content(outgoing)?;
        outgoing.set("failure.tool", self.command);
        outgoing.set("failure.reason", reason);
        match (route, dir) {
            (Some(route), _) => {
                self.send_outgoing(route, item, &content, Kind::Separate).map_err(Error::into_cause)
            }
            (None, dir) => self.keep_outgoing(&dir.unwrap_or_default(), content),
        }
    }

    fn keep_outgoing(&mut self, dir: &Path, content: Content) -> anyhow::Result<()> {
        let attributes = without_this_run(&self.pending.outgoing);
        self.keep.add(dir, &FlowFile::new(attributes, content))?;
        self.ledger.count(Count::Kept, records_in(&self.pending.outgoing));
        Ok(())
    }

    /// Says where this run's failures are.
    pub(super) fn point_to_failures(&self) {
        let path = self.failure_dir.as_ref().and_then(|dir| self.keep.path_under(dir));
        if let Some(path) = path.filter(|_| self.report.failures() > 0) {
            let failures = show_count(self.report.failures(), "failure");
            self.report.say(format_args!("{failures}; see {}", path.display()));
        }
    }
}
