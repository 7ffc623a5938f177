//! Deleting or moving just the version of a file that was read, and overwriting no other.
//!
//! A writer may replace a file at any moment. So the file is first renamed, then checked under its
//! new name, and put back if it is the wrong one.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::stage::receipt::Receipt;
use crate::sys::atomic::{self, Draft};
use crate::sys::version::Version;
use crate::sys::{access, os};
use crate::tools::shared::done_marker;

pub struct Source<'a> {
    path: &'a Path,
    metadata: Metadata,
    /// Of the link, if `path` is one.
    entry: Version,
}

fn changed() -> io::Error {
    io::Error::other("it has changed since it was read")
}

impl<'a> Source<'a> {
    pub fn as_read(path: &'a Path, receipt: &Receipt) -> io::Result<Self> {
        let entry = Version::of_content(&fs::symlink_metadata(path)?);
        let metadata = fs::metadata(path)?;
        if receipt.is_for(&metadata) {
            Ok(Source { path, metadata, entry })
        } else {
            Err(changed())
        }
    }

    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// Narrows the file's own mode if the `depth` folders above it keep out users whom those above
    /// `target` would let in.
    fn keep_private(&self, target: &Path, depth: usize) -> io::Result<()> {
        let mask_above = |file: &Path| {
            let mut folders = file.ancestors().take(depth).map(atomic::folder_of);
            folders
                .try_fold(0o777, |mask, it| fs::metadata(it).map(|it| mask & access::mask_of(&it)))
        };
        let let_in = self.metadata.mode() & !mask_above(self.path)? & mask_above(target)?;
        if let_in == 0 || self.path.is_symlink() {
            return Ok(());
        }
        let narrower = Permissions::from_mode(self.metadata.mode() & !let_in);
        atomic::set_mode(&File::open(self.path)?, narrower)
    }

    pub fn delete(&self) -> io::Result<()> {
        let aside = atomic::scrap_name(atomic::folder_of(self.path));
        fs::rename(self.path, &aside)?;
        self.confirm(&aside)?;
        fs::remove_file(aside)
    }

    /// Checks the file that now is at `moved`.
    fn confirm(&self, moved: &Path) -> io::Result<()> {
        if Version::of_content(&fs::symlink_metadata(moved)?) == self.entry {
            return Ok(());
        }
        with_free_name(self.path, |back| os::rename_unless_taken(moved, back))?;
        Err(changed())
    }
}

/// The folder of `--move-to`.
pub struct Archive {
    dir: PathBuf,
    /// The folders that the flow reads, until the archive has been made ready.
    input_dirs: Option<Vec<PathBuf>>,
}

impl Archive {
    pub fn new(dir: PathBuf, input_dirs: Vec<PathBuf>) -> Self {
        Archive { dir, input_dirs: Some(input_dirs) }
    }

    /// Moves `source` to `relative` within the archive, or to a numbered name beside that.
    pub fn take(&mut self, source: &Source, relative: &Path) -> io::Result<PathBuf> {
        self.make_ready()?;
        let wanted = self.dir.join(relative);
        let folder = atomic::folder_of(&wanted);
        atomic::create_dirs(folder)?;
        source.keep_private(&wanted, relative.components().count())?;
        match with_free_name(&wanted, |target| os::rename_unless_taken(source.path, target)) {
            Ok(target) => return source.confirm(&target).map(|()| target),
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {}
            Err(error) => return Err(error),
        }
        let mut copy = Some(copy_into(folder, source.path)?);
        let target = with_free_name(&wanted, |target| {
            copy = copy.take().expect("given back while the name is taken").publish(target)?;
            Ok(copy.is_none())
        })?;
        atomic::sync_dir(folder)?;
        if let Err(error) = source.delete() {
            // The source stays, so each run would add a copy.
            if source.path.exists() {
                fs::remove_file(&target)?;
            }
            return Err(error);
        }
        Ok(target)
    }

    /// An archive inside an input folder is marked, so that getfile stays out of it.
    fn make_ready(&mut self) -> io::Result<()> {
        if let Some(input_dirs) = &self.input_dirs {
            atomic::create_dirs(&self.dir)?;
            let dir = fs::canonicalize(&self.dir)?;
            if input_dirs.iter().any(|input| dir.starts_with(input)) {
                done_marker::write(&dir)?;
            }
            self.input_dirs = None;
        }
        Ok(())
    }
}

/// Offers `wanted`, then numbered names, until `claim` gets one. Numbers are tried by doubling
/// and then halving, since a folder may hold thousands.
fn with_free_name(
    wanted: &Path,
    mut claim: impl FnMut(&Path) -> io::Result<bool>,
) -> io::Result<PathBuf> {
    let name =
        |number| if number == 0 { wanted.to_owned() } else { atomic::tagged(wanted, number) };
    let is_taken = |number: u64| name(number).symlink_metadata().is_ok();
    let mut lowest = 0;
    loop {
        let mut free = lowest;
        while is_taken(free) {
            (lowest, free) = (free + 1, free * 2 + 1);
        }
        while lowest < free {
            let middle = lowest.midpoint(free);
            if is_taken(middle) { lowest = middle + 1 } else { free = middle }
        }
        if claim(&name(free))? {
            return Ok(name(free));
        }
        lowest = free + 1;
    }
}

fn copy_into(folder: &Path, file: &Path) -> io::Result<Draft> {
    let mut source = File::open(file)?;
    let original = source.metadata()?;
    let draft = Draft::private(folder)?;
    io::copy(&mut source, &mut draft.file())?;
    // As with mv: not everyone may set these everywhere, and the content is what matters.
    let mode =
        draft.copy_owner(&original).map_or(access::mode_of_copy(&original), |()| original.mode());
    let _ = os::copy_attributes(&source, draft.file());
    let _ = draft.file().set_modified(original.modified()?);
    atomic::set_mode(draft.file(), Permissions::from_mode(mode))?;
    Ok(draft)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_that_arrives_after_the_check_is_put_back() {
        for deletes in [true, false] {
            let dir = tempfile::tempdir().unwrap();
            let [path, newer, done] = ["a", "newer", "done"].map(|name| dir.path().join(name));
            fs::write(&path, "read").and(fs::write(&newer, "unread")).unwrap();
            let receipt = Receipt::for_source("run", &path, Version::of(&path.metadata().unwrap()));
            let source = Source::as_read(&path, &receipt).unwrap();
            fs::rename(newer, &path).unwrap();
            let mut archive = Archive::new(done.clone(), Vec::new());
            let result = if deletes {
                source.delete()
            } else {
                archive.take(&source, "a".as_ref()).map(drop)
            };
            assert_eq!(result.unwrap_err().to_string(), changed().to_string());
            assert_eq!(fs::read_to_string(&path).unwrap(), "unread");
            assert!(!done.join("a").exists());
        }
    }
}
