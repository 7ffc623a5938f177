//! The FlowFile: string attributes plus content bytes, and its encoding as FlowFile Stream v3.

mod attributes;
mod codec;
mod content;
mod feed;
pub(crate) mod identity;
pub(crate) mod kept;
mod lengths;
mod mode;
pub(crate) mod raw_name;
mod scope;
mod seekable;
mod spill;
mod spool;

use std::borrow::Cow;
use std::time::{SystemTime, UNIX_EPOCH};

pub(crate) use crate::sys::BLOCK;
pub use attributes::Attributes;
pub(crate) use attributes::MAX_ATTRIBUTE_BYTES;
pub(crate) use codec::{MAGIC, is_cut_short, put_header};
pub use codec::{Reader, Writer};
pub use content::Content;
pub(crate) use content::IN_MEMORY;
pub(crate) use feed::Feed;
pub(crate) use scope::{PROPERTIES, Scope, check_settable, is_reserved};
pub(crate) use seekable::Seekable;
pub(crate) use spill::{Spill, SpillBuffer};
pub(crate) use spool::Spool;

pub(crate) const ENTRY_DATE: &str = "flowfile.entryDate";
pub(crate) const LINEAGE_START_DATE: &str = "flowfile.lineageStartDate";

/// String attributes plus content bytes.
#[derive(Clone, Debug, Default)]
pub struct FlowFile {
    pub(crate) attributes: Attributes,
    pub(crate) content: Content,
    /// When this process received it, in epoch milliseconds.
    pub(crate) received: u64,
    /// Its position in this process's input.
    pub(crate) position: u64,
}

impl FlowFile {
    /// A FlowFile with exactly these attributes.
    pub fn new(attributes: Attributes, content: impl Into<Content>) -> Self {
        FlowFile { attributes, content: content.into(), received: now_millis(), position: 0 }
    }

    /// The attributes, with those under the reserved prefix `flowfile.`.
    pub fn attributes(&self) -> &Attributes {
        &self.attributes
    }

    /// The attributes, to change them.
    pub fn attributes_mut(&mut self) -> &mut Attributes {
        &mut self.attributes
    }

    /// The content.
    pub fn content(&self) -> &Content {
        &self.content
    }

    /// Gives the core attributes and the dates their defaults, where they are missing.
    pub(crate) fn fill_defaults(&mut self) {
        let received = self.received;
        let attributes = &mut self.attributes;
        attributes.set_default("filename", || since_epoch().as_nanos().to_string());
        attributes.set_default("path", || "./".to_owned());
        attributes.set_default("uuid", identity::random);
        attributes.set_default(ENTRY_DATE, || received.to_string());
        attributes.set_default(LINEAGE_START_DATE, || received.to_string());
    }
}

impl Scope for FlowFile {
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        let number = |value: u64| Some(Cow::Owned(value.to_string()));
        let attribute = |name| self.attributes.get(name).map(Cow::Borrowed);
        match name {
            "fileSize" => number(self.content.len()),
            "entryDate" => attribute(ENTRY_DATE).or_else(|| number(self.received)),
            "lineageStartDate" => attribute(LINEAGE_START_DATE).or_else(|| self.get("entryDate")),
            "lastQueueDate" => number(self.received),
            "queueDateIndex" => number(self.position),
            "flowFileId" => number(identity::whole_number(&attribute("uuid").unwrap_or_default())),
            _ => attribute(name),
        }
    }

    fn names(&self) -> Vec<&str> {
        let attributes = self.attributes.visible().map(|(name, _)| name);
        let unshadowed = attributes.filter(|name| !PROPERTIES.contains(name));
        PROPERTIES.into_iter().chain(unshadowed).collect()
    }
}

fn since_epoch() -> std::time::Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

pub(crate) fn now_millis() -> u64 {
    let now = since_epoch();
    now.as_secs() * 1000 + u64::from(now.subsec_millis())
}
