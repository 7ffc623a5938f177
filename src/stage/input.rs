//! Opening an input, and telling a stream from a plain FlowFile.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::sync::Arc;

use indicatif::ProgressBar;

use super::Item;
use crate::flowfile::{Content, Feed, IN_MEMORY, MAGIC, Reader};
use crate::sys::access;
use crate::sys::outlet::Outlet;

pub enum Opened {
    /// Standard input that ended at once.
    Nothing,
    Stream(Reader<Feed>),
    Plain(Item),
}

pub struct Opener {
    pub raw: bool,
    /// Plain input from a pipe is copied as it is read, to be kept or passed on afterwards.
    pub records: bool,
    pub outlet: Outlet,
    pub progress: Option<ProgressBar>,
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn name_of(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() }
}

pub fn open_file(path: &Path) -> io::Result<File> {
    let file = if is_stdin(path) {
        io::stdin().as_fd().try_clone_to_owned()?.into()
    } else {
        File::open(path)?
    };
    if file.metadata()?.is_dir() {
        return Err(io::Error::new(
            ErrorKind::IsADirectory,
            "it is a folder; getfile reads folders",
        ));
    }
    Ok(file)
}

/// The size of an input that is a regular file. Anything else is not even opened ahead of time.
pub fn size_of(path: &Path) -> Option<u64> {
    let metadata =
        if is_stdin(path) { open_file(path).ok()?.metadata() } else { fs::metadata(path) };
    metadata.ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len())
}

/// Whether an input is a stream, where that can be told without consuming it. An empty file may
/// be either.
pub fn is_stream(path: &Path) -> Option<bool> {
    size_of(path).filter(|size| *size > 0)?;
    starts_with_magic(&open_file(path).ok()?).ok()
}

fn starts_with_magic(mut file: &File) -> io::Result<bool> {
    let mut head = [0; MAGIC.len()];
    let start = file.stream_position()?;
    Ok(file.read_exact_at(&mut head, start).is_ok() && &head == MAGIC)
}

impl Opener {
    pub fn open(&self, path: &Path, file: File) -> io::Result<Opened> {
        let metadata = file.metadata()?;
        if metadata.is_file() && (self.raw || !starts_with_magic(&file)?) {
            let (content, mode) = (load(file)?, access::mode_of_copy(&metadata));
            return Ok(match is_stdin(path) {
                true if content.is_empty() => Opened::Nothing,
                true => {
                    let mut item = Item::unnamed(&name_of(path), content);
                    // A here-document is a private file too, but an unlinked one.
                    if metadata.nlink() > 0 {
                        item.flowfile.attributes.restrict(mode);
                    }
                    Opened::Plain(item)
                }
                false => Opened::Plain(Item::of_file(path, OsStr::new("./"), content, mode)),
            });
        }
        let mut feed = Feed::new(file, self.outlet.clone(), self.progress.clone());
        let head = feed.peek()?;
        if head.is_empty() && is_stdin(path) {
            return Ok(Opened::Nothing);
        }
        if !self.raw && head.starts_with(MAGIC) {
            return Ok(Opened::Stream(Reader::new(feed)));
        }
        if self.records {
            feed.record()?;
        }
        let filename = path.file_name().filter(|_| !is_stdin(path));
        Ok(Opened::Plain(Item::arriving(&name_of(path), filename, feed)))
    }
}

/// The rest of a regular file. A small one is read to its real end, since the files of /proc and
/// /sys state no true size.
fn load(mut file: File) -> io::Result<Content> {
    let start = file.stream_position()?;
    let size = file.metadata()?.len().saturating_sub(start);
    if size <= IN_MEMORY as u64 {
        let mut bytes = Vec::with_capacity(size as usize);
        file.read_to_end(&mut bytes)?;
        return Ok(bytes.into());
    }
    // Standard input is shared: whoever reads it next must find it consumed.
    file.seek(SeekFrom::Start(start + size))?;
    Ok(Content::in_file(Arc::new(file), start, size))
}
