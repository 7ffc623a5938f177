//! Reading a file that someone else may be writing.

use std::fs::{File, Metadata};
use std::io::{self, BufReader, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::flowfile::{BLOCK, Content, Spool};
use crate::sys::for_each_block;
use crate::sys::version::Version;

/// A file that has not been written for this long is taken as complete.
const QUIET: Duration = Duration::from_secs(2);

pub type Result<T> = std::result::Result<T, Error>;

pub enum Error {
    /// This file cannot be read; others may.
    Source(io::Error),
    Fatal(anyhow::Error),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Error::Source(error)
    }
}

impl From<anyhow::Error> for Error {
    fn from(cause: anyhow::Error) -> Self {
        Error::Fatal(cause)
    }
}

/// The outer error ends the run. The inner one is only about one file.
pub fn split<T>(result: Result<T>) -> anyhow::Result<io::Result<T>> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(Error::Source(error)) => Ok(Err(error)),
        Err(Error::Fatal(cause)) => Err(cause),
    }
}

pub struct Snapshot {
    pub content: Content,
    pub version_after: Version,
}

/// Takes a copy, so that the uuid, the stated size and the content agree whatever becomes of the
/// file. What is appended during the copy is left out, or a busy log might never end.
pub fn read(path: &Path) -> Result<Snapshot> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    // The files of /proc state no size.
    let (limit, block) = if size == 0 { (u64::MAX, 4096) } else { (size, size.min(BLOCK as u64)) };
    let blocks = BufReader::with_capacity(block as usize, (&file).take(limit));
    let mut spool = Spool::default();
    for_each_block(blocks, |block| spool.write_all(block).map_err(|it| Error::Fatal(it.into())))?;
    let content = spool.finish().map_err(anyhow::Error::from)?;
    Ok(Snapshot { content, version_after: Version::of(&file.metadata()?) })
}

pub fn time_until_quiet(file: &Metadata) -> Duration {
    // A copy may carry a modification time from the future, but no write is later than the
    // change time.
    let changed = UNIX_EPOCH + Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32);
    let written = file.modified().map_or(changed, |modified| modified.min(changed));
    QUIET.saturating_sub(SystemTime::now().duration_since(written).unwrap_or_default())
}
