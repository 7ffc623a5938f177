//! Files that appear whole or not at all.

use std::fmt::Display;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::interrupt::{self, Chore};

/// A hidden temporary file that is removed unless it is published, even on an interrupt.
pub struct Draft {
    file: NamedTempFile,
    _removal: Chore,
}

impl Draft {
    /// An empty draft in `dir`, with the mode that the umask gives a new file.
    pub fn new(dir: &Path) -> io::Result<Self> {
        Self::with_mode(dir, 0o666)
    }

    /// An empty draft in `dir` that only its owner can read, until it takes on another's mode.
    pub fn private(dir: &Path) -> io::Result<Self> {
        Self::with_mode(dir, 0o600)
    }

    fn with_mode(dir: &Path, mode: u32) -> io::Result<Self> {
        let mut chores = interrupt::postpone()?;
        let file = tempfile::Builder::new()
            .prefix(".flowfile-")
            .suffix(".tmp")
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(dir)?;
        let path = file.path().to_owned();
        Ok(Draft { file, _removal: chores.add(move || drop(fs::remove_file(path))) })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Takes on the owner and group of `original`.
    pub fn copy_owner(&self, original: &Metadata) -> io::Result<()> {
        fchown(self.file(), Some(original.uid()), Some(original.gid()))
    }

    /// Syncs the draft and renames it over whatever is at `target`.
    pub fn replace(self, target: &Path) -> io::Result<()> {
        self.file().sync_all()?;
        self.file.persist(target).map(drop).map_err(|refusal| refusal.error)
    }

    /// Syncs the draft and renames it to `target`, or gives it back if that name is taken.
    pub fn publish(mut self, target: &Path) -> io::Result<Option<Self>> {
        self.file().sync_all()?;
        match self.file.persist_noclobber(target) {
            Ok(_) => Ok(None),
            Err(refusal) if refusal.error.kind() == ErrorKind::AlreadyExists => {
                self.file = refusal.file;
                Ok(Some(self))
            }
            Err(refusal) => Err(refusal.error),
        }
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The folder that holds `path`, which for a bare name is the current one.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// `path` with `tag` before its extension: `a.csv` becomes `a.TAG.csv`.
pub fn tagged(path: &Path, tag: impl Display) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!(".{tag}"));
    if let Some(extension) = path.extension() {
        name.extend([".".as_ref(), extension]);
    }
    path.with_file_name(name)
}

/// Whether both paths lead to one existing file or folder.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path| fs::metadata(path).ok().map(|found| (found.dev(), found.ino()));
    identity(one).is_some_and(|found| Some(found) == identity(other))
}

/// Makes the entries of `dir` survive a power cut.
pub fn sync_dir(dir: &Path) -> io::Result<()> {
    match File::open(dir).and_then(|dir| dir.sync_all()) {
        // Some network file systems cannot sync a folder, and a drop box cannot be opened.
        Err(error)
            if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::PermissionDenied) =>
        {
            Ok(())
        }
        result => result,
    }
}

/// Creates `dir` and its missing ancestors so that they survive a power cut.
pub fn create_dirs(dir: &Path) -> io::Result<()> {
    let missing = dir.ancestors().take_while(|dir| !dir.as_os_str().is_empty() && !dir.is_dir());
    let missing: Vec<_> = missing.collect();
    fs::create_dir_all(dir)?;
    missing.into_iter().try_for_each(|created| sync_dir(folder_of(created)))
}
