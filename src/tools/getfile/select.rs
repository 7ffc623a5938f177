//! Which files under a path are taken.

use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use walkdir::{DirEntry, WalkDir};

use crate::java::regex::Regex;
use crate::stage::atomic::is_same_file;
use crate::stage::receipt::DONE_MARKER;
use crate::stage::{is_kept_file, values};

#[derive(clap::Args)]
pub struct Selection {
    /// Only files whose whole name matches this Java regex
    #[arg(long, value_name = "REGEX", value_parser = name_pattern)]
    filter: Option<Regex>,

    /// Only subfolders, such as 2026/07, that match whole
    #[arg(long, value_name = "REGEX", value_parser = name_pattern, conflicts_with = "no_recurse")]
    path_filter: Option<Regex>,

    /// Stay out of subfolders
    #[arg(long)]
    no_recurse: bool,

    /// Also files and folders whose names start with a dot
    #[arg(long)]
    hidden: bool,

    /// Only files modified at least this long ago
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    min_age: Option<Duration>,

    /// Only files modified at most this long ago
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    max_age: Option<Duration>,

    /// Only files of at least this size
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    min_size: Option<u64>,

    /// Only files of at most this size
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    max_size: Option<u64>,
}

pub struct Found {
    pub location: PathBuf,
    /// The `path` attribute.
    pub folder: OsString,
}

fn name_pattern(text: &str) -> Result<Regex, String> {
    Regex::new(text).map_err(|error| match text.strip_prefix('*') {
        Some(rest) => format!("this is a regex, not a glob; try '.*{}'", rest.replace('.', r"\.")),
        None => error.to_string(),
    })
}

impl Selection {
    pub fn check(&self) -> anyhow::Result<()> {
        let ages = self.min_age.zip(self.max_age);
        ensure!(ages.is_none_or(|(min, max)| min <= max), "--min-age is more than --max-age");
        let sizes = self.min_size.zip(self.max_size);
        ensure!(sizes.is_none_or(|(min, max)| min <= max), "--min-size is more than --max-size");
        Ok(())
    }

    /// Whether the age and size are wanted.
    pub fn admits(&self, file: &Metadata) -> bool {
        let age = file.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default();
        let ages = self.min_age.unwrap_or_default()..=self.max_age.unwrap_or(Duration::MAX);
        let sizes = self.min_size.unwrap_or(0)..=self.max_size.unwrap_or(u64::MAX);
        ages.contains(&age) && sizes.contains(&file.len())
    }

    /// The files at or under `root` whose names are wanted, in sorted order.
    ///
    /// Failure files lie two levels below the folder given to `--failure`. Naming that folder as
    /// `root` is taken as asking for them, unless the flow is `unattended` or the folder is its own.
    pub fn walk<'a>(
        &'a self,
        root: &'a Path,
        failure_dir: Option<&'a Path>,
        unattended: bool,
    ) -> impl Iterator<Item = Result<Found, (PathBuf, io::Error)>> + 'a {
        let is_failure_dir =
            move |dir: &Path| failure_dir.is_some_and(|own| is_same_file(dir, own));
        let kept_depth = if unattended || is_failure_dir(root) { 2 } else { 3 };
        let wanted = move |entry: &DirEntry| match entry.depth() {
            0 => true,
            _ if self.hides(entry.path()) => false,
            _ if entry.file_type().is_dir() => {
                !is_failure_dir(entry.path()) && !entry.path().join(DONE_MARKER).exists()
            }
            depth => {
                entry.file_type().is_file()
                    && !(depth >= kept_depth && is_kept_file(entry.file_name()))
            }
        };
        WalkDir::new(root)
            .follow_links(true)
            .max_depth(if self.no_recurse { 1 } else { usize::MAX })
            .sort_by_file_name()
            .into_iter()
            .filter_entry(wanted)
            .filter_map(move |entry| match entry {
                Ok(entry) if entry.file_type().is_dir() => None,
                Ok(entry) => self.by_name(root, entry.into_path()),
                Err(error) => self.trouble(root, error).map(Err),
            })
    }

    /// Our own drafts and markers are never input, even under `--hidden`.
    fn hides(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        name.starts_with(if self.hidden { b".flowfile-" } else { b"." })
    }

    fn by_name(
        &self,
        root: &Path,
        location: PathBuf,
    ) -> Option<Result<Found, (PathBuf, io::Error)>> {
        let subfolder =
            location.strip_prefix(root).ok().and_then(Path::parent).unwrap_or(Path::new(""));
        let at_top = subfolder.as_os_str().is_empty();
        let fits = |filter: &Option<Regex>, text: &std::ffi::OsStr| match filter {
            Some(filter) => filter.is_whole_match(&text.to_string_lossy()),
            None => Ok(true),
        };
        let wanted =
            fits(&self.filter, location.file_name().unwrap_or_default()).and_then(|name_fits| {
                let in_place = self.path_filter.is_none() || !at_top;
                Ok(name_fits && in_place && fits(&self.path_filter, subfolder.as_os_str())?)
            });
        let folder = if at_top { "./".into() } else { subfolder.join("").into_os_string() };
        match wanted {
            Ok(wanted) => wanted.then_some(Ok(Found { location, folder })),
            Err(error) => Some(Err((location, io::Error::other(error.to_string())))),
        }
    }

    /// A link back to an ancestor holds nothing new, and a broken one matters only if it is wanted.
    fn trouble(&self, root: &Path, error: walkdir::Error) -> Option<(PathBuf, io::Error)> {
        let path = error.path().unwrap_or(root).to_owned();
        let error = error.into_io_error()?;
        if path != root {
            if self.hides(&path) {
                return None;
            }
            if fs::metadata(&path).is_err() {
                self.by_name(root, path.clone())?.ok()?;
            }
        }
        Some((path, error))
    }
}
