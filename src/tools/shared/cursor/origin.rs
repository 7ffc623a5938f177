//! Which state file a source has read, so that `ackfile` can tell if it writes another.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::sys::atomic::{folder_of, is_same_file};

/// It travels as this member of the place, and is not stored.
const MEMBER: &str = "origin";

#[derive(Serialize, Deserialize)]
pub struct Origin {
    /// Absolute.
    pub file: String,
    /// The device and inode of its folder.
    folder: Option<(u64, u64)>,
    had_place: bool,
}

fn folder_id(file: &Path) -> Option<(u64, u64)> {
    fs::metadata(folder_of(file)).ok().map(|found| (found.dev(), found.ino()))
}

impl Origin {
    pub(super) fn new(file: &Path, had_place: bool) -> Self {
        let folder = file.to_str().and_then(|_| folder_id(file));
        Origin { file: file.display().to_string(), folder, had_place }
    }

    pub(super) fn add_to(&self, place: &mut Value) {
        place[MEMBER] = serde_json::json!(self);
    }

    /// Parts the cursor of a receipt into its origin and the place to store.
    pub fn split(json: &str) -> Option<(Self, String)> {
        let mut place: Value = serde_json::from_str(json).ok()?;
        let origin = serde_json::from_value(place.as_object_mut()?.remove(MEMBER)?).ok()?;
        Some((origin, place.to_string()))
    }

    /// Whether the source reads another file than `state`, which exists, and `had_place` for it.
    pub fn is_other_than(&self, state: &Path, had_place: bool) -> bool {
        let file = PathBuf::from(&self.file);
        if self.folder.is_some() && self.folder == folder_id(&file) {
            return !is_same_file(&file, state);
        }
        // The source ran on another machine, so its path says nothing. But if our file had a place
        // that the source did not find, it read another.
        had_place && !self.had_place
    }
}
