//! Files and folders that must be on disk before this process vouches for them.
//!
//! Whoever writes one notes it here, and the [`Outlet`](super::outlet::Outlet) syncs them all
//! before a receipt leaves. That way the receipts of one block of output share one sync.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::atomic;

/// A folder has no handle.
static UNSYNCED: Mutex<BTreeMap<PathBuf, Option<Arc<File>>>> = Mutex::new(BTreeMap::new());

pub fn add_file(path: &Path, file: &Arc<File>) {
    add(path, Some(file));
}

pub fn add_folder(path: &Path) {
    add(path, None);
}

fn add(path: &Path, file: Option<&Arc<File>>) {
    let mut unsynced = UNSYNCED.lock().unwrap_or_else(PoisonError::into_inner);
    if !unsynced.contains_key(path) {
        unsynced.insert(path.to_owned(), file.cloned());
    }
}

pub fn sync_all() -> io::Result<()> {
    let mut unsynced = UNSYNCED.lock().unwrap_or_else(PoisonError::into_inner);
    while let Some((path, file)) = unsynced.pop_first() {
        let synced = file.map_or_else(|| atomic::sync_dir(&path), |file| file.sync_data());
        synced.map_err(|it| io::Error::other(format!("cannot sync {}: {it}", path.display())))?;
    }
    Ok(())
}
