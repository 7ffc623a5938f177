//! Content that can be read any number of times, at flat memory whatever its size.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use crate::sys::BLOCK;
use crate::sys::meter::Meter;

/// Content up to this size stays in memory.
pub const IN_MEMORY: usize = 4 << 20;

/// The bytes of a FlowFile, in memory or in a file.
#[derive(Clone, Debug)]
pub struct Content(Store);

#[derive(Clone, Debug)]
enum Store {
    Memory(Vec<u8>),
    File(Region),
    /// Stretches of files and small pieces in memory, one after the other.
    Joined(Vec<Content>),
}

impl Content {
    /// `len` bytes of `file`, from `start`.
    pub(crate) fn in_file(file: Arc<File>, start: u64, len: u64) -> Self {
        Content(Store::File(Region { file, start, len, meter: None, is_last_use: false }))
    }

    pub(crate) fn joined(mut parts: Vec<Content>) -> Self {
        parts.retain(|part| !part.is_empty());
        if parts.len() == 1 { parts.remove(0) } else { Content(Store::Joined(parts)) }
    }

    /// `len` bytes from `start`, which must be there.
    pub(crate) fn slice(&self, mut start: u64, mut len: u64) -> Self {
        match &self.0 {
            Store::Memory(bytes) => bytes[start as usize..][..len as usize].to_vec().into(),
            Store::File(region) => {
                let start = region.start + start;
                Content(Store::File(Region { start, len, is_last_use: false, ..region.clone() }))
            }
            Store::Joined(parts) => {
                let parts = parts.iter().map(|part| {
                    let skipped = start.min(part.len());
                    let taken = len.min(part.len() - skipped);
                    (start, len) = (start - skipped, len - taken);
                    part.slice(skipped, taken)
                });
                Self::joined(parts.collect())
            }
        }
    }

    /// The bytes in `range`, as far as it has them.
    #[inline]
    pub(crate) fn part(&self, range: Range<u64>) -> io::Result<Cow<'_, [u8]>> {
        let (start, end) = (range.start.min(self.len()), range.end.min(self.len()));
        if let Some(bytes) = self.in_memory() {
            return Ok(bytes[start as usize..end as usize].into());
        }
        let mut bytes = Vec::new();
        self.slice(start, end - start).reader().read_to_end(&mut bytes)?;
        Ok(bytes.into())
    }

    /// The last bytes, up to `length` of them.
    #[inline]
    pub(crate) fn tail(&self, length: u64) -> io::Result<Cow<'_, [u8]>> {
        self.part(self.len().saturating_sub(length)..self.len())
    }

    /// The size in bytes.
    pub fn len(&self) -> u64 {
        match &self.0 {
            Store::Memory(bytes) => bytes.len() as u64,
            Store::File(region) => region.len,
            Store::Joined(parts) => parts.iter().map(Content::len).sum(),
        }
    }

    /// Whether there are no bytes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Reads from the first byte. Readers are independent of each other.
    pub fn reader(&self) -> impl BufRead + Send + '_ {
        let reader: Box<dyn BufRead + Send> = match &self.0 {
            Store::Memory(bytes) => Box::new(bytes.as_slice()),
            _ => self.clone().into_reader(),
        };
        reader
    }

    pub(crate) fn into_reader(self) -> Box<dyn BufRead + Send> {
        let block = self.len().min(BLOCK as u64) as usize;
        match self.0 {
            Store::Memory(bytes) => Box::new(io::Cursor::new(bytes)),
            Store::File(region) => Box::new(BufReader::with_capacity(block, region)),
            Store::Joined(parts) => {
                Box::new(JoinedReader { part: Box::new(io::empty()), rest: parts.into_iter() })
            }
        }
    }

    /// The bytes, if they are in memory.
    pub(crate) fn in_memory(&self) -> Option<&[u8]> {
        match &self.0 {
            Store::Memory(bytes) => Some(bytes),
            Store::File(_) | Store::Joined(_) => None,
        }
    }

    /// Has `meter` count what is read from files, by whichever reader or thread.
    pub(crate) fn show_reading_on(&mut self, meter: &Arc<Meter>) {
        self.each_region(&mut |region| region.meter = Some(Arc::clone(meter)));
    }

    fn each_region(&mut self, change: &mut impl FnMut(&mut Region)) {
        match &mut self.0 {
            Store::Memory(_) => {}
            Store::File(region) => change(region),
            Store::Joined(parts) => parts.iter_mut().for_each(|part| part.each_region(change)),
        }
    }

    /// For the files of a spool that nothing else shares: [`copy_to`](Self::copy_to) then gives
    /// back the room of each as soon as it has been copied.
    pub(super) fn copy_only_once(&mut self) {
        self.each_region(&mut |region| region.is_last_use = true);
    }

    pub(super) fn into_memory(self) -> Option<Vec<u8>> {
        if let Store::Memory(bytes) = self.0 { Some(bytes) } else { None }
    }

    /// Becomes `bytes` if that needs no new store.
    #[inline]
    pub(super) fn replace_in_memory(&mut self, bytes: &[u8]) -> bool {
        let (Store::Memory(memory), ..=IN_MEMORY) = (&mut self.0, bytes.len()) else {
            return false;
        };
        memory.clear();
        memory.extend_from_slice(bytes);
        true
    }

    #[inline]
    pub(crate) fn copy_to(&self, out: &mut impl Write) -> io::Result<()> {
        match &self.0 {
            Store::Memory(bytes) => out.write_all(bytes),
            Store::File(region) => {
                let block = region.len.min(BLOCK as u64) as usize;
                io::copy(&mut BufReader::with_capacity(block, region.clone()), out)?;
                if region.is_last_use { region.file.set_len(0) } else { Ok(()) }
            }
            Store::Joined(parts) => parts.iter().try_for_each(|part| part.copy_to(out)),
        }
    }
}

impl Default for Content {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        Content(Store::Memory(bytes))
    }
}

struct JoinedReader {
    part: Box<dyn BufRead + Send>,
    rest: std::vec::IntoIter<Content>,
}

impl BufRead for JoinedReader {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.part.fill_buf()?.is_empty()
            && let Some(next) = self.rest.next()
        {
            self.part = next.into_reader();
        }
        self.part.fill_buf()
    }

    fn consume(&mut self, length: usize) {
        self.part.consume(length);
    }
}

impl Read for JoinedReader {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.part.read(into)
    }
}

/// A stretch of a file. Reading consumes it and leaves the file's own position alone.
#[derive(Clone, Debug)]
struct Region {
    file: Arc<File>,
    start: u64,
    len: u64,
    meter: Option<Arc<Meter>>,
    /// It is all of a spool's file, which is emptied once it has been copied.
    is_last_use: bool,
}

impl Read for Region {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.len.min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        let read = self.file.read_at(&mut buffer[..wanted], self.start)?;
        if read == 0 {
            return Err(io::Error::other("the file shrank while it was being read"));
        }
        self.start += read as u64;
        self.len -= read as u64;
        self.meter.iter().for_each(|meter| meter.add(read as u64));
        Ok(read)
    }
}
