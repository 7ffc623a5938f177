//! The reserved attributes by which the loop steers a FlowFile from stage to stage.

use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::receipt::KIND;
use crate::cli::MAIN;
use crate::flowfile::{Attributes, ENTRY_DATE, LINEAGE_START_DATE};
use crate::sys::version::Version;

/// Its queue, if that is not `main`.
pub const QUEUE: &str = "flowfile.queue";
/// Which of the receipts that follow are its sources', if not just the next: `0-3,7`.
pub const SOURCES: &str = "flowfile.sources";
/// A sink has stored this very content.
pub const DELIVERED: &str = "flowfile.delivered";
/// A receipt will follow. The value tells one source from another.
pub const ORIGIN: &str = "flowfile.origin";
/// How many of its sources' records it stands for, if not one. After a merge, the share of each
/// source follows: `10=3,5,2`.
pub const RECORDS: &str = "flowfile.tools.records";

/// What belongs to one run, and so is no part of a FlowFile that is stored.
pub const OF_ONE_RUN: [&str; 4] = [SOURCES, DELIVERED, ORIGIN, RECORDS];

pub fn put_in_queue(attributes: &mut Attributes, queue: &str) {
    if queue == MAIN { attributes.remove(QUEUE) } else { attributes.set(QUEUE, queue) }
}

pub fn records_in(attributes: &Attributes) -> u64 {
    attributes.get(RECORDS).and_then(|text| text.split('=').next()?.parse().ok()).unwrap_or(1)
}

/// What is stored is replayed into `main`, in a run of its own.
pub fn without_this_run(attributes: &Attributes) -> Attributes {
    let mut stored = attributes.clone();
    stored.retain(|name| name != QUEUE && !OF_ONE_RUN.contains(&name));
    stored
}

/// Which reserved attributes a frame has. One pass over its names finds them all.
#[derive(Clone, Copy, Default)]
pub struct Envelope {
    pub is_receipt: bool,
    pub has_queue: bool,
    pub has_sources: bool,
    pub has_origin: bool,
    pub has_records: bool,
    pub is_delivered: bool,
    /// A bit for each attribute that has a default.
    core: u8,
}

impl Envelope {
    #[inline]
    pub fn of(attributes: &Attributes) -> Self {
        let mut found = Envelope::default();
        for name in attributes.raw_names() {
            match name {
                b"uuid" => found.core |= 1,
                b"path" => found.core |= 2,
                b"filename" => found.core |= 4,
                [b'f', b'l', ..] => found.note_reserved(name),
                _ => {}
            }
        }
        found
    }

    #[inline]
    fn note_reserved(&mut self, name: &[u8]) {
        let is = |reserved: &str| name == reserved.as_bytes();
        match () {
            () if is(ENTRY_DATE) => self.core |= 8,
            () if is(LINEAGE_START_DATE) => self.core |= 16,
            () if is(ORIGIN) => self.has_origin = true,
            () if is(RECORDS) => self.has_records = true,
            () if is(QUEUE) => self.has_queue = true,
            () if is(SOURCES) => self.has_sources = true,
            () if is(DELIVERED) => self.is_delivered = true,
            () => self.is_receipt |= is(KIND),
        }
    }

    pub fn lacks_defaults(self) -> bool {
        self.core != 31
    }
}

/// Which source, and which version of it, a FlowFile was made from.
#[derive(Clone, Copy, PartialEq)]
pub struct Origin {
    pub source: u64,
    pub version: u64,
}

impl Origin {
    /// `file` is the path that its receipt has.
    pub fn of_file(file: &Path, version: Version) -> Self {
        Origin { version: version.short(), ..Origin::named(file.as_os_str().as_bytes()) }
    }

    /// For a source that is not a file, or for several.
    pub fn named(name: &[u8]) -> Self {
        let hash = blake3::hash(name);
        let leading = hash.as_bytes().first_chunk().expect("a hash has 32 bytes");
        Origin { source: u64::from_be_bytes(*leading), version: 0 }
    }

    pub fn is_of(self, file: &Path) -> bool {
        self.source == Origin::named(file.as_os_str().as_bytes()).source
    }

    pub fn read(attributes: &Attributes) -> Option<Self> {
        Origin::parse(attributes.get(ORIGIN)?)
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (source, version) = text.split_once('-')?;
        Some(Origin {
            source: u64::from_str_radix(source, 16).ok()?,
            version: u64::from_str_radix(version, 16).ok()?,
        })
    }

    pub(super) fn write(self, attributes: &mut Attributes) {
        attributes.set(ORIGIN, &self.to_string());
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:x}-{:x}", self.source, self.version)
    }
}
