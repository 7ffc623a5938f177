//! Moving a settled file without overwriting another, across file systems too.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

use crate::stage::atomic::{self, Draft};
use crate::stage::receipt::DONE_MARKER;

/// The folder of `--move-to`.
pub struct Archive {
    dir: PathBuf,
    /// The folder that the flow reads, until the archive has been made ready.
    input_dir: Option<PathBuf>,
}

impl Archive {
    pub fn new(dir: PathBuf, input_dir: PathBuf) -> Self {
        Archive { dir, input_dir: Some(input_dir) }
    }

    /// Moves `file` to `relative` within the archive, or to a numbered name beside that.
    pub fn take(
        &mut self,
        file: &Path,
        relative: &Path,
        check_unchanged: impl Fn(&Path) -> io::Result<()>,
    ) -> io::Result<PathBuf> {
        self.make_ready()?;
        let wanted = self.dir.join(relative);
        let folder = atomic::folder_of(&wanted);
        atomic::create_dirs(folder)?;
        match with_free_name(&wanted, |target| rename_unless_taken(file, target)) {
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {}
            moved => return moved,
        }
        let mut copy = Some(copy_into(folder, file)?);
        check_unchanged(file)?;
        let target = with_free_name(&wanted, |target| {
            copy = copy.take().expect("given back while the name is taken").publish(target)?;
            Ok(copy.is_none())
        })?;
        atomic::sync_dir(folder)?;
        check_unchanged(file)?;
        fs::remove_file(file).map(|()| target)
    }

    /// An archive inside the input folder is marked, so that getfile stays out of it.
    fn make_ready(&mut self) -> io::Result<()> {
        if let Some(input_dir) = &self.input_dir {
            atomic::create_dirs(&self.dir)?;
            if fs::canonicalize(&self.dir)?.starts_with(input_dir) {
                File::create(self.dir.join(DONE_MARKER))?;
                atomic::sync_dir(&self.dir)?;
            }
            self.input_dir = None;
        }
        Ok(())
    }
}

/// Offers `wanted`, then numbered names, until `claim` gets one.
fn with_free_name(
    wanted: &Path,
    mut claim: impl FnMut(&Path) -> io::Result<bool>,
) -> io::Result<PathBuf> {
    let (mut target, mut number) = (wanted.to_owned(), 0_u64);
    while target.symlink_metadata().is_ok() || !claim(&target)? {
        number += 1;
        target = atomic::tagged(wanted, number);
    }
    Ok(target)
}

fn rename_unless_taken(file: &Path, target: &Path) -> io::Result<bool> {
    match renameat_with(CWD, file, CWD, target, RenameFlags::NOREPLACE) {
        Ok(()) => Ok(true),
        Err(Errno::EXIST) => Ok(false),
        // NFS has no such rename; the name was free a moment ago.
        Err(Errno::INVAL | Errno::NOSYS) => fs::rename(file, target).map(|()| true),
        Err(error) => Err(error.into()),
    }
}

fn copy_into(folder: &Path, file: &Path) -> io::Result<Draft> {
    let mut source = File::open(file)?;
    let original = source.metadata()?;
    let draft = Draft::private(folder)?;
    io::copy(&mut source, &mut draft.file())?;
    // As with mv: only root may give a file away, and the content is what matters.
    let _ = draft.copy_owner(&original);
    draft.file().set_permissions(original.permissions())?;
    draft.file().set_modified(original.modified()?)?;
    Ok(draft)
}
