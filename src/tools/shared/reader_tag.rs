//! Keeps a flow from reading its own results. `getfile` tags each FlowFile with the folder that it
//! reads; `putfile` notes what it writes inside that folder; and `getfile` passes over those files.

use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub const ATTRIBUTE: &str = "flowfile.tools.in";

/// Two hashes, since every FlowFile of the flow carries them.
#[derive(Clone, Copy, PartialEq)]
pub struct ReaderTag {
    folder: u32,
    /// Of the folder and the choice of files in it, so that another flow may read the results.
    pub key: u32,
}

impl ReaderTag {
    /// `folder` is absolute and free of links.
    pub fn new(folder: &Path, recurses: bool, choice: &str) -> Self {
        let folder = hash_of_folder(folder, recurses);
        ReaderTag { folder, key: hash(&[&folder.to_be_bytes(), choice.as_bytes()]) }
    }

    /// Among the `tags` in [`ATTRIBUTE`], that of a flow which looks for files in `folder`.
    pub fn covering(tags: &str, folder: &Path) -> Option<Self> {
        tags.split(',').filter_map(Self::parse).find(|tag| tag.covers(folder))
    }

    fn parse(text: &str) -> Option<Self> {
        let number = u64::from_str_radix(text, 16).ok()?;
        Some(ReaderTag { folder: (number >> 32) as u32, key: number as u32 })
    }

    fn covers(self, folder: &Path) -> bool {
        hash_of_folder(folder, false) == self.folder
            || folder.ancestors().any(|above| hash_of_folder(above, true) == self.folder)
    }
}

impl fmt::Display for ReaderTag {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:x}{:08x}", self.folder, self.key)
    }
}

fn hash_of_folder(folder: &Path, recurses: bool) -> u32 {
    hash(&[&[u8::from(recurses)], folder.as_os_str().as_bytes()])
}

fn hash(parts: &[&[u8]]) -> u32 {
    let hash = blake3::hash(&parts.concat());
    u32::from_be_bytes(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes"))
}
