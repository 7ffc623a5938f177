//! What only Linux offers, each with a fallback that any Unix can run.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// Renames `from` to `to`, unless that name is taken.
pub fn rename_unless_taken(from: &Path, to: &Path) -> io::Result<bool> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        use rustix::io::Errno;
        match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
            Ok(()) => return Ok(true),
            Err(Errno::EXIST) => return Ok(false),
            // NFS and many FUSE file systems have no such rename.
            Err(Errno::INVAL | Errno::NOSYS | Errno::OPNOTSUPP | Errno::PERM) => {}
            Err(error) => return Err(error.into()),
        }
    }
    portable::rename_unless_taken(from, to)
}

/// A larger pipe lets neighbouring stages run longer between switches. It is only a wish.
pub fn widen_pipe(_pipe: &File) {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(_pipe, 1 << 20);
}

/// Has the allocator keep a few freed megabytes, since batches would otherwise get fresh pages over
/// and over. glibc sets its thresholds by the largest block that has been freed: see mallopt(3).
pub fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(4 << 20)));
}

/// Whether the parent has told this process to ignore `signal`.
pub fn is_ignored(signal: i32) -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    match mask.and_then(|hex| u64::from_str_radix(hex.trim(), 16).ok()) {
        Some(mask) => mask >> (signal - 1) & 1 == 1,
        None => portable::is_ignored(signal),
    }
}

/// Gives `to` the extended attributes of `from`, which include its ACL.
pub fn copy_attributes(_from: &File, _to: &File) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fremovexattr, fsetxattr};
        /// The kernel's limit, on a value and on the list of names.
        const LARGEST: usize = 64 << 10;
        // A new file may have inherited an ACL from its folder.
        let _ = fremovexattr(_to, "system.posix_acl_access");
        let (mut names, mut value) = (vec![0; LARGEST], vec![0; LARGEST]);
        let length = flistxattr(_from, &mut names[..]).unwrap_or(0);
        for name in names[..length].split(|byte| *byte == 0).filter(|name| !name.is_empty()) {
            let length = fgetxattr(_from, name, &mut value[..])?;
            let set = fsetxattr(_to, name, &value[..length], XattrFlags::empty());
            // These take privileges, and the system labels a new file by itself.
            if !name.starts_with(b"security.") {
                set?;
            }
        }
    }
    Ok(())
}

/// The files that processes had open for writing at one moment, by device and inode. Only Linux
/// tells, and of other users' processes only to root.
#[derive(Default)]
pub struct Writers(HashSet<(u64, u64)>);

impl Writers {
    pub fn now() -> Self {
        let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
        let is_process = |it: &fs::DirEntry| it.file_name().as_encoded_bytes()[0].is_ascii_digit();
        let descriptors = entries("/proc".as_ref())
            .filter(is_process)
            .flat_map(|it| entries(&it.path().join("fd")));
        // The link's own mode is that of the descriptor.
        let writing =
            descriptors.filter(|it| it.metadata().is_ok_and(|link| link.mode() & 0o200 != 0));
        Writers(writing.filter_map(|descriptor| identity_at_hand(&descriptor.path())).collect())
    }

    pub fn have_open(&self, inode: (u64, u64)) -> bool {
        self.0.contains(&inode)
    }
}

/// Asks no file server, since a dead one must not stall a flow that has nothing to do with it.
fn identity_at_hand(_path: &Path) -> Option<(u64, u64)> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, StatxFlags, makedev, statx};
        let found = statx(CWD, _path, AtFlags::STATX_DONT_SYNC, StatxFlags::INO).ok()?;
        Some((makedev(found.stx_dev_major, found.stx_dev_minor), found.stx_ino))
    }
    #[cfg(not(target_os = "linux"))]
    None
}

mod portable {
    use std::io::IsTerminal;

    use super::*;

    /// Another process may take the name between the look and the rename.
    pub fn rename_unless_taken(from: &Path, to: &Path) -> io::Result<bool> {
        if to.symlink_metadata().is_ok() { Ok(false) } else { fs::rename(from, to).map(|()| true) }
    }

    /// `nohup` is the usual cause, and it also takes standard error off the terminal.
    pub fn is_ignored(signal: i32) -> bool {
        signal == signal_hook::consts::SIGHUP && !io::stderr().is_terminal()
    }
}

#[cfg(test)]
mod tests {
    use signal_hook::consts::{SIGPIPE, SIGTERM};

    use super::*;

    #[test]
    fn neither_rename_replaces_a_file() {
        for rename in [rename_unless_taken, portable::rename_unless_taken] {
            let dir = tempfile::tempdir().unwrap();
            let [old, taken, free] = ["old", "taken", "free"].map(|name| dir.path().join(name));
            fs::write(&old, "old").and(fs::write(&taken, "taken")).unwrap();
            assert!(!rename(&old, &taken).unwrap() && rename(&old, &free).unwrap());
            let left = [old, taken, free].map(|path| fs::read_to_string(path).unwrap_or_default());
            assert_eq!(left, ["", "taken", "old"]);
        }
    }

    #[test]
    fn sigterm_is_heeded_either_way() {
        assert!(!is_ignored(SIGTERM) && !portable::is_ignored(SIGTERM));
        // Rust's runtime ignores this one, which only Linux can tell us.
        assert_eq!(is_ignored(SIGPIPE), cfg!(target_os = "linux"));
    }
}
