//! What a run remembers from file to file, and from one look at its folders to the next.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::select::Candidate;
use super::snapshot;
use crate::flowfile::kept;
use crate::stage::Emitter;
use crate::sys::version::{self, Version};

/// A version of a file that has yet to be read.
pub struct Listed {
    /// Its first name that is no symbolic link, or else its first.
    pub file: Candidate,
    other_names: Vec<PathBuf>,
    pub version: Version,
    /// With its device.
    pub inode: (u64, u64),
    /// When it will have been unchanged for long enough to count as complete.
    pub quiet_at: Instant,
}

impl Listed {
    /// The paths for its receipts. The name that it is read under comes last: if the run is killed
    /// among them, the next one reads the same name, and so gives the same uuids.
    pub fn names(&self) -> io::Result<Vec<PathBuf>> {
        let own = version::locate(&self.file.location)?;
        let others = self.other_names.iter().filter_map(|name| version::locate(name).ok());
        let mut names: Vec<_> = others.filter(|name| *name != own).collect();
        // A link has to go before what it leads to.
        names.sort_by_cached_key(|name| (Reverse(links_from(name)), name.clone()));
        names.dedup();
        names.push(own);
        Ok(names)
    }
}

/// How many symbolic links lie between `name` and a file.
fn links_from(name: &Path) -> usize {
    const MOST_FOLLOWED: usize = 40;
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(name.to_owned()), next).take(MOST_FOLLOWED).count() - 1
}

#[derive(Default)]
pub struct Memory {
    /// The real paths of the folders that the run reads, for its last receipt.
    pub roots: BTreeSet<String>,
    /// The versions that have been read or settled, and whether this pass has met them.
    known: HashMap<Version, bool>,
    listed: Vec<Listed>,
    positions: HashMap<Version, usize>,
    /// What this pass and the one before have said something about.
    mentioned: HashSet<PathBuf>,
    mentioned_before: HashSet<PathBuf>,
    folders: Vec<(PathBuf, Option<SystemTime>)>,
    has_unfinished: bool,
}

impl Memory {
    /// Forgets the files that have gone, so that memory follows the folder and not its history.
    pub fn begin_pass(&mut self) {
        self.known.retain(|_, was_met| std::mem::take(was_met));
        self.mentioned_before = std::mem::take(&mut self.mentioned);
        self.folders.clear();
        self.has_unfinished = false;
    }

    /// Whether this version of a file has been read or settled.
    pub fn knows(&mut self, metadata: &Metadata) -> bool {
        !self.known.is_empty()
            && self.known.get_mut(&Version::of(metadata)).map(|was_met| *was_met = true).is_some()
    }

    pub fn list(&mut self, mut file: Candidate, metadata: &Metadata) {
        let version = Version::of(metadata);
        if let Some(first) = self.positions.get(&version).map(|at| &mut self.listed[*at]) {
            if first.file.location.is_symlink() && !file.location.is_symlink() {
                std::mem::swap(&mut first.file, &mut file);
            }
            first.other_names.push(file.location);
        } else {
            // A lock tells whether a kept file is complete.
            let is_kept = kept::is_kept_file(&file.location);
            let wait = if is_kept { Duration::ZERO } else { snapshot::time_until_quiet(metadata) };
            self.positions.insert(version, self.listed.len());
            let quiet_at = Instant::now() + wait;
            let inode = (metadata.dev(), metadata.ino());
            self.listed.push(Listed { file, other_names: Vec::new(), version, inode, quiet_at });
        }
    }

    pub fn end_listing(&mut self) -> Vec<Listed> {
        self.positions = HashMap::new();
        std::mem::take(&mut self.listed)
    }

    pub fn note_read(&mut self, version: Version) {
        self.known.insert(version, true);
    }

    pub fn note_unfinished(&mut self) {
        self.has_unfinished = true;
    }

    pub fn note_root(&mut self, folder: &Path) {
        self.roots.extend(fs::canonicalize(folder).map(|real| real.to_string_lossy().into_owned()));
    }

    pub fn note_folder(&mut self, path: PathBuf) {
        let modified = fs::metadata(&path).and_then(|folder| folder.modified()).ok();
        self.folders.push((path, modified));
    }

    /// Whether another look is known to find something. A file that changes in place is not seen.
    pub fn is_outdated(&self) -> bool {
        let has_changed = |(path, modified): &(PathBuf, _)| {
            fs::metadata(path).and_then(|folder| folder.modified()).ok() != *modified
        };
        self.has_unfinished || self.folders.iter().any(has_changed)
    }

    pub fn notice(&mut self, path: PathBuf, why: &str, out: &mut Emitter) {
        let name = path.display().to_string();
        if self.is_new(path) {
            out.report().say(format_args!("{name}: {why}"));
        }
    }

    /// A file that has gone since it was listed is not a failure.
    pub fn complain(&mut self, path: PathBuf, error: &io::Error, out: &mut Emitter) {
        let name = path.display().to_string();
        let was_listed = self.folders.iter().any(|(folder, _)| path.parent() == Some(folder));
        let has_gone = error.kind() == ErrorKind::NotFound && was_listed && !path.is_symlink();
        if !has_gone && self.is_new(path) {
            out.report().fail(&name, error);
        }
    }

    fn is_new(&mut self, path: PathBuf) -> bool {
        !self.mentioned_before.contains(&path) & self.mentioned.insert(path)
    }
}
