//! Tar archives, plain or compressed.

use std::cell::Cell;
use std::collections::HashMap;
use std::io::{self, BufRead, Cursor, Read};
use std::ops::Range;

use jiff::Timestamp;
use tar::{Entry, EntryType, Header};

use super::files::{Files, Member, fault_in};
use crate::flowfile::Content;
use crate::stage::{self, Error};
use crate::text::{Compression, Decompressor, Unreadable, excerpt};
use crate::tools::shared::content::without_compression;

const BLOCK: u64 = 512;
/// Between two files, which the crate would read into memory without a limit.
const MOST_HEADER_BYTES: u64 = 1 << 20;
const MOST_PADDING: u64 = 64 << 20;

/// The archive's own bytes, if `content` is one. `name` is in lower case.
pub fn open(content: &Content, name: &str) -> stage::Result<Option<impl Read + use<>>> {
    let is_called_tar = without_compression(name.into()).extension() == Some("tar".as_ref());
    let mut stored = content.clone().into_reader();
    let mut input: Box<dyn BufRead> = match Compression::of(stored.fill_buf()?) {
        Some(format) => Box::new(Decompressor::new(format, stored)?),
        None => stored,
    };
    let mut start = Vec::new();
    match input.by_ref().take(BLOCK).read_to_end(&mut start) {
        // Whoever reads the data inside will say what is wrong with it.
        Err(error) if Unreadable::is_in(&error) && !is_called_tar => return Ok(None),
        read => read?,
    };
    let has_magic =
        matches!(start.get(257..263), Some(b"ustar\0" | b"ustar ")) && start.contains(&0);
    // The oldest format has no magic, an empty archive no header, and a cut one not all of it.
    let is_one = has_magic || has_checksum(&start) || is_called_tar && start.contains(&0);
    Ok(is_one.then(|| Cursor::new(start).chain(input)))
}

fn has_checksum(block: &[u8]) -> bool {
    block.len() as u64 == BLOCK && block.contains(&0) && {
        let mut header = Header::from_byte_slice(block).clone();
        let stated = header.cksum().ok();
        header.set_cksum();
        stated == header.cksum().ok()
    }
}

pub fn read(input: impl Read, files: &mut Files) -> stage::Result<()> {
    let meter = Meter::default();
    let mut archive = tar::Archive::new(Metered { input, meter: &meter });
    // Archives may have been joined with cat.
    archive.set_ignore_zeros(true);
    let (mut places, mut last) = (Places::default(), None::<Vec<u8>>);
    let fault = |last: &Option<Vec<u8>>, cause: &dyn std::fmt::Display| {
        let place = last.as_ref().map_or("at its start".to_owned(), |name| {
            format!("after the member {}", excerpt(&String::from_utf8_lossy(name)))
        });
        Error::Failed(format!("the tar archive is cut short or damaged {place} ({cause})"))
    };
    meter.start_headers();
    for entry in archive.entries()? {
        let mut entry = entry.map_err(|error| fault(&last, &error))?;
        let name = entry.path_bytes().into_owned();
        meter.headers_start.set(None);
        files.admit(entry.size())?;
        take(&mut entry, &name, files, &mut places)?;
        io::copy(&mut entry, &mut io::sink()).map_err(|error| fault_in(&name, error))?;
        meter.start_headers();
        last = Some(name);
    }
    let data_end = meter.headers_start.get().unwrap_or(0).next_multiple_of(BLOCK);
    if meter.position.get() < data_end + BLOCK {
        return Err(fault(&last, &"the mark of its end is missing"));
    }
    Ok(())
}

/// Where the content of each name is, for the hard links that may follow.
#[derive(Default)]
struct Places(HashMap<[u8; 16], Range<u64>>);

impl Places {
    fn key(name: &[u8]) -> [u8; 16] {
        *blake3::hash(name).as_bytes().first_chunk().expect("a hash has 32 bytes")
    }
}

fn take(
    entry: &mut Entry<impl Read>,
    name: &[u8],
    files: &mut Files,
    places: &mut Places,
) -> stage::Result<()> {
    let (header, kind) = (entry.header(), entry.header().entry_type());
    let seconds = header.mtime().ok().and_then(|seconds| seconds.try_into().ok());
    let modified = seconds.and_then(|seconds| Timestamp::from_second(seconds).ok());
    let member = Member { name, size: entry.size(), modified, mode: header.mode().ok() };
    let place = match kind {
        EntryType::Symlink => {
            files.note_link();
            return Ok(());
        }
        EntryType::Link => {
            let target = entry.link_name_bytes().unwrap_or_default();
            let place = places.0.get(&Places::key(&target)).cloned();
            let place = place.ok_or_else(|| fault_in(name, "it is a link to no earlier member"))?;
            files.admit(place.end - place.start)?;
            place
        }
        // The oldest format marks a folder by its name alone.
        EntryType::Regular if name.ends_with(b"/") && member.size == 0 => return Ok(()),
        EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
            let extensions = entry.pax_extensions().map_err(|error| fault_in(name, error))?;
            let mut extensions = extensions.into_iter().flatten().flatten();
            if extensions.any(|it| it.key_bytes().starts_with(b"GNU.sparse.")) {
                return Err(fault_in(
                    name,
                    "it is a sparse file in pax format; pack it without --sparse",
                ));
            }
            // Even a file that is not wanted may be one's content.
            files.store(&member, entry)?
        }
        _ if kind.as_byte() == b'M' => {
            return Err(fault_in(name, "it goes on from another volume of the archive"));
        }
        _ => return Ok(()),
    };
    places.0.insert(Places::key(name), place.clone());
    if files.wants(name)? { files.add(&member, place) } else { Ok(()) }
}

#[derive(Default)]
struct Meter {
    position: Cell<u64>,
    /// Where the last file ended, until the next one starts.
    headers_start: Cell<Option<u64>>,
    /// Since then, without the blocks of zeros.
    header_bytes: Cell<u64>,
}

impl Meter {
    fn start_headers(&self) {
        self.headers_start.set(Some(self.position.get()));
        self.header_bytes.set(0);
    }
}

struct Metered<'a, R> {
    input: R,
    meter: &'a Meter,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let (read, Meter { position, headers_start, header_bytes }) =
            (self.input.read(into)?, self.meter);
        position.update(|position| position + read as u64);
        let Some(start) = headers_start.get() else { return Ok(read) };
        if into[..read].iter().any(|byte| *byte != 0) {
            header_bytes.update(|bytes| bytes + read as u64);
        }
        if header_bytes.get() > MOST_HEADER_BYTES || position.get() - start > MOST_PADDING {
            return Err(io::Error::other("over the limit of 1 MB of headers or 64 MB of padding"));
        }
        Ok(read)
    }
}
