//! Receipts: empty FlowFiles that follow a source's data down the pipe and gather its counts.

use std::collections::BTreeSet;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use crate::cli::MAIN;
use crate::flowfile::{Attributes, raw_name};
use crate::sys::version::Version;

pub(super) const KIND: &str = "flowfile.receipt";
const RUN: &str = "flowfile.receipt.run";
const FILE: &str = "flowfile.receipt.file";
const VERSION: &str = "flowfile.receipt.version";
const CURSOR_KEY: &str = "flowfile.receipt.cursor.key";
const CURSOR: &str = "flowfile.receipt.cursor";
const FED: &str = "flowfile.receipt.queues";
const FOLDERS: &str = "flowfile.receipt.folders";
const DRAINED: &str = "flowfile.receipt.drained";
/// Only saved streams of format 1 have these two.
const DATA: &str = "flowfile.receipt.data";
const EMPTIED: &str = "flowfile.receipt.emptied";

/// It is its attributes, so fields that a later release adds pass through this one.
#[derive(Clone)]
pub struct Receipt(Attributes);

/// What the stages count for a source: its records, and under `Failed` the failures.
#[derive(Clone, Copy)]
pub enum Count {
    Delivered,
    Kept,
    Dropped,
    Failed,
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

/// What the stages note about a source beside its counts, each with a text.
#[derive(Clone, Copy)]
pub enum Mark {
    /// It must stay, for the reason given.
    Held,
    /// Some of its data has come to the end of the flow, in the queue given.
    Undelivered,
    /// A command has read it and found no records.
    Empty,
    /// It may be settled even if all its records were dropped.
    MayBeEmpty,
    /// Reading it again would deliver its data a second time.
    Unrepeatable,
    /// Its data went into a bin. Beside other sources it would make another bin, under another name.
    Merged,
    /// It comes from a watcher, which runs until it is stopped, so no other source will follow.
    Watched,
}

impl Mark {
    pub const ALL: [Mark; 7] = [
        Mark::Held,
        Mark::Undelivered,
        Mark::Empty,
        Mark::MayBeEmpty,
        Mark::Unrepeatable,
        Mark::Merged,
        Mark::Watched,
    ];

    fn attribute(self) -> &'static str {
        match self {
            Mark::Held => "flowfile.receipt.withheld",
            Mark::Undelivered => "flowfile.receipt.undelivered",
            Mark::Empty => "flowfile.receipt.empty",
            Mark::MayBeEmpty => "flowfile.receipt.may-be-empty",
            Mark::Unrepeatable => "flowfile.receipt.unrepeatable",
            Mark::Merged => "flowfile.receipt.merged",
            Mark::Watched => "flowfile.receipt.watched",
        }
    }
}

/// What a receipt has learnt of the flow on its way.
pub(super) struct Queues {
    /// The queues that something can send to; `None` in a stream that an earlier release saved.
    pub fed: Option<BTreeSet<String>>,
    /// The queues that a stage has emptied, and that nothing has sent to since.
    pub drained: BTreeSet<String>,
}

impl Receipt {
    fn new(kind: &str, run: &str) -> Self {
        Receipt(Attributes::from_iter([(KIND, kind), (RUN, run), (FED, MAIN)]))
    }

    /// Follows the data of the file at the absolute path `file`, as it was read in `run`.
    pub fn for_source(run: &str, file: &Path, version: Version) -> Self {
        let Receipt(mut attributes) = Receipt::new("source", run);
        attributes.set(VERSION, &version.to_string());
        raw_name::set(&mut attributes, FILE, file.as_os_str());
        Receipt(attributes)
    }

    /// Follows data that came from no file, so that there is only its fate to report.
    pub fn for_generated(run: &str) -> Self {
        Receipt::new("source", run).allowing_empty()
    }

    /// `folders` are those that the run has looked in.
    pub fn for_end_of(run: &str, folders: &BTreeSet<String>) -> Self {
        let mut receipt = Receipt::new("end", run);
        receipt.0.set(FOLDERS, &serde_json::json!(folders).to_string());
        receipt
    }

    /// The folders that the run has looked in, unless an earlier release saved this.
    pub fn folders(&self) -> Option<Vec<PathBuf>> {
        serde_json::from_str(self.0.get(FOLDERS)?).ok()
    }

    /// For a source that is known to hold no data.
    pub fn allowing_empty(mut self) -> Self {
        self.mark(Mark::MayBeEmpty, "true");
        self
    }

    pub(super) fn with_cursor(mut self, key: &str, value: &serde_json::Value) -> Self {
        self.0.set(CURSOR_KEY, key);
        self.0.set(CURSOR, &value.to_string());
        self
    }

    /// Which query a source with no files has run, and as JSON how far it has come.
    pub fn cursor(&self) -> Option<(&str, &str)> {
        self.0.get(CURSOR_KEY).zip(self.0.get(CURSOR))
    }

    pub fn is_one(attributes: &Attributes) -> bool {
        attributes.contains(KIND)
    }

    pub(super) fn from_attributes(attributes: Attributes) -> Self {
        Receipt(attributes)
    }

    pub(super) fn into_attributes(self) -> Attributes {
        self.0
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

    pub fn file(&self) -> Option<PathBuf> {
        raw_name::get(&self.0, FILE).map(PathBuf::from)
    }

    /// Whether `file` is still as it was read.
    pub fn is_for(&self, file: &Metadata) -> bool {
        let read = self.0.get(VERSION).and_then(Version::parse);
        read.is_some_and(|read| read == Version::of(file) || read == Version::of_content(file))
    }

    pub fn count(&self, count: Count) -> u64 {
        self.0.get(count.attribute()).and_then(|text| text.parse().ok()).unwrap_or(0)
    }

    pub(super) fn add(&mut self, count: Count, more: u64) {
        if more > 0 {
            self.0.set(count.attribute(), &self.count(count).saturating_add(more).to_string());
        }
    }

    pub(super) fn queues(&self) -> Queues {
        let set = |names: &str| names.split_terminator(',').map(String::from).collect();
        let sunk = (self.0.get(DATA) == Some("sunk")).then_some(MAIN);
        let drained = self.0.get(DRAINED).or(sunk).unwrap_or_default();
        Queues { fed: self.0.get(FED).map(set), drained: set(drained) }
    }

    pub(super) fn set_queues(&mut self, queues: &Queues) {
        let text =
            |set: &BTreeSet<String>| Vec::from_iter(set.iter().map(String::as_str)).join(",");
        queues.fed.iter().for_each(|fed| self.0.set(FED, &text(fed)));
        self.0.set(DRAINED, &text(&queues.drained));
    }

    /// Format 1 says on the receipt, not on each FlowFile, that a sink has stored the data.
    pub fn is_teed(&self) -> bool {
        self.0.get(DATA) == Some("teed")
    }

    pub(super) fn forget_tee(&mut self) {
        if self.is_teed() {
            self.0.remove(DATA);
        }
    }

    pub fn marked(&self, mark: Mark) -> Option<&str> {
        self.0.get(mark.attribute())
    }

    /// A mark that is already there keeps its text.
    pub fn mark(&mut self, mark: Mark, text: &str) {
        self.0.set_default(mark.attribute(), || text.to_owned());
    }

    /// Keeps the source from being settled. Such a receipt still travels, to show where that
    /// source's data ends and to let the last stage say why.
    pub fn hold(&mut self, reason: &str) {
        self.mark(Mark::Held, reason);
    }

    /// Why nothing has come of the source, unless it had no records or that is meant.
    pub fn emptiness(&self) -> Option<&str> {
        let has_result = self.count(Count::Delivered) > 0 || self.count(Count::Kept) > 0;
        let had_nothing = self.marked(Mark::Empty).is_some() && self.count(Count::Dropped) == 0;
        let reason = (!has_result && !had_nothing).then_some("nothing of it was delivered or kept");
        self.0.get(EMPTIED).or(reason).filter(|_| self.marked(Mark::MayBeEmpty).is_none())
    }

    /// What it is for, in a message.
    pub fn subject(&self) -> String {
        match self.file() {
            Some(file) => file.display().to_string(),
            None if self.ends_run() => "the end of the run".to_owned(),
            None => "the generated data".to_owned(),
        }
    }

    /// One line for a listing.
    pub fn describe(&self) -> String {
        let [delivered, kept, dropped, failed] = Count::ALL.map(|count| self.count(count));
        format!(
            "receipt for {}: {delivered} delivered, {kept} kept, {dropped} dropped, {failed} failed{}",
            self.subject(),
            self.marked(Mark::Held)
                .map(|reason| format!("; withheld: {reason}"))
                .unwrap_or_default()
        )
    }
}
