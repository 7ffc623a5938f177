//! Receipts: empty FlowFiles that follow a source's data down the pipe and gather its counts.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::atomic::folder_of;
use crate::flowfile::{Attributes, raw_name};

const KIND: &str = "flowfile.receipt";
const RUN: &str = "flowfile.receipt.run";
const FILE: &str = "flowfile.receipt.file";
const VERSION: &str = "flowfile.receipt.version";
const DATA: &str = "flowfile.receipt.data";
const EMPTIED: &str = "flowfile.receipt.emptied";
const WITHHELD: &str = "flowfile.receipt.withheld";

/// It is its attributes, so fields that a later release adds pass through this one.
#[derive(Clone)]
pub struct Receipt(Attributes);

/// What the stages count for a source.
#[derive(Clone, Copy)]
pub enum Count {
    Delivered,
    Kept,
    Dropped,
    Failed,
}

/// Where the data of a source stands, as of the stage that last wrote its receipt.
#[derive(Clone, Copy, PartialEq)]
pub enum Data {
    /// Ahead of the receipt in the stream, and stored nowhere yet.
    Flowing,
    /// Taken out of the stream by a sink.
    Sunk,
    /// Stored by a sink, which passed it on as well.
    Teed,
}

impl Count {
    pub const ALL: [Count; 4] = [Count::Delivered, Count::Kept, Count::Dropped, Count::Failed];

    fn attribute(self) -> &'static str {
        match self {
            Count::Delivered => "flowfile.receipt.delivered",
            Count::Kept => "flowfile.receipt.kept",
            Count::Dropped => "flowfile.receipt.dropped",
            Count::Failed => "flowfile.receipt.failed",
        }
    }
}

/// Marks a folder of settled sources that lies inside the folder which the flow reads.
pub const DONE_MARKER: &str = ".flowfile-done";

/// Tells one version of a file from another: any write changes at least its change time.
#[derive(Clone, Copy, PartialEq)]
pub struct Version([u8; 16]);

impl Version {
    pub fn of(file: &Metadata) -> Self {
        let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
        let facts =
            [file.dev(), file.ino(), file.len()].into_iter().chain(times.map(i64::cast_unsigned));
        let hash = blake3::hash(&facts.flat_map(u64::to_be_bytes).collect::<Vec<_>>());
        Version(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes"))
    }

    fn text(self) -> String {
        format!("{:032x}", u128::from_be_bytes(self.0))
    }
}

/// The absolute path by which receipts know a file. If the file is a link, this is the link.
pub fn locate(file: &Path) -> io::Result<PathBuf> {
    let name = file.file_name().ok_or_else(|| io::Error::other("it has no name"))?;
    Ok(fs::canonicalize(folder_of(file))?.join(name))
}

impl Receipt {
    /// Follows the data of the file at the absolute path `file`, as it was read in `run`.
    pub fn for_source(run: &str, file: &Path, version: Version) -> Self {
        let mut attributes =
            Attributes::from_iter([(KIND, "source"), (RUN, run), (VERSION, &version.text())]);
        raw_name::set(&mut attributes, FILE, file.as_os_str());
        Receipt(attributes)
    }

    pub fn for_end_of(run: &str) -> Self {
        Receipt(Attributes::from_iter([(KIND, "end"), (RUN, run)]))
    }

    pub(super) fn recognise(attributes: &Attributes) -> Option<Self> {
        attributes.contains(KIND).then(|| Receipt(attributes.clone()))
    }

    pub(super) fn attributes(&self) -> &Attributes {
        &self.0
    }

    pub fn ends_run(&self) -> bool {
        self.0.get(KIND) == Some("end")
    }

    pub fn run(&self) -> &str {
        self.0.get(RUN).unwrap_or_default()
    }

    pub fn file(&self) -> PathBuf {
        raw_name::get(&self.0, FILE).unwrap_or_default().into()
    }

    pub fn is_for(&self, version: Version) -> bool {
        self.0.get(VERSION) == Some(&version.text())
    }

    pub fn count(&self, count: Count) -> u64 {
        self.0.get(count.attribute()).and_then(|text| text.parse().ok()).unwrap_or(0)
    }

    pub(super) fn add(&mut self, count: Count, more: u64) {
        if more > 0 {
            self.0.set(count.attribute(), &self.count(count).saturating_add(more).to_string());
        }
    }

    pub fn data(&self) -> Data {
        match self.0.get(DATA) {
            Some("sunk") => Data::Sunk,
            Some("teed") => Data::Teed,
            _ => Data::Flowing,
        }
    }

    pub(super) fn set_data(&mut self, data: Data) {
        match data {
            Data::Flowing => self.0.remove(DATA),
            Data::Sunk => self.0.set(DATA, "sunk"),
            Data::Teed => self.0.set(DATA, "teed"),
        }
    }

    /// Why the source must stay. Such a receipt still travels, to mark where that source's data
    /// ends and to let the last stage say why.
    pub fn withheld(&self) -> Option<&str> {
        self.0.get(WITHHELD)
    }

    pub(super) fn withhold(&mut self, reason: &str) {
        self.0.set_default(WITHHELD, || reason.to_owned());
    }

    /// Why the source counts as empty, whatever other stages have delivered or kept of it.
    pub fn emptied(&self) -> Option<&str> {
        self.0.get(EMPTIED)
    }

    pub(super) fn mark_emptied(&mut self, reason: &str) {
        self.0.set_default(EMPTIED, || reason.to_owned());
    }

    /// One line for a listing.
    pub fn describe(&self) -> String {
        let subject = if self.ends_run() { "the end of the run".into() } else { self.file() };
        let [delivered, kept, dropped, failed] = Count::ALL.map(|count| self.count(count));
        format!(
            "receipt for {}: {delivered} delivered, {kept} kept, {dropped} dropped, {failed} failed{}",
            subject.display(),
            self.withheld().map(|reason| format!("; withheld: {reason}")).unwrap_or_default()
        )
    }
}
