//! Holds records on disk, and gives them back group by group, at flat memory.
//!
//! They are sorted in runs, and the runs are merged as they are read. A run is stored as blocks:
//! each is a [`Head`], the ends of some records of one group, and their bytes.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::Range;

use crate::flowfile::{Seekable, Spool};
use crate::format::Encoded;

const RUN_BYTES: usize = 8 << 20;
/// What the readers of all the runs may hold together.
const READ_BYTES: usize = 8 << 20;
/// A block is read whole, so it ends at this size.
const BLOCK_BYTES: usize = 128 << 10;
const WORD: usize = size_of::<usize>();

/// The group, the number of records and the number of bytes. With no records they are a filler.
type Head = [usize; 3];

pub enum Held<'a> {
    Records(Encoded<'a>),
    /// Text between records.
    Filler(&'a [u8]),
}

#[derive(Default)]
pub struct Groups {
    /// The run that is being filled.
    bytes: Vec<u8>,
    entries: Vec<Entry>,
    runs: Spool,
    ends: Vec<u64>,
}

struct Entry {
    group: u32,
    is_filler: bool,
    span: Range<usize>,
}

impl Groups {
    #[inline]
    pub fn add(&mut self, group: usize, record: &[u8]) -> io::Result<()> {
        self.push(group as u32, false, record)
    }

    /// Adds text after the records that the first group has so far.
    pub fn add_filler(&mut self, text: &[u8]) -> io::Result<()> {
        self.push(0, true, text)
    }

    #[inline]
    fn push(&mut self, group: u32, is_filler: bool, bytes: &[u8]) -> io::Result<()> {
        let span = self.bytes.len()..self.bytes.len() + bytes.len();
        self.bytes.extend_from_slice(bytes);
        self.entries.push(Entry { group, is_filler, span });
        let size = self.bytes.len() + self.entries.len() * size_of::<Entry>();
        if size > RUN_BYTES { self.end_run() } else { Ok(()) }
    }

    fn end_run(&mut self) -> io::Result<()> {
        self.entries.sort_by_key(|entry| entry.group);
        let (mut rest, mut block) = (&self.entries[..], Vec::new());
        while let Some(&Entry { group, is_filler, ref span }) = rest.first() {
            let (mut count, mut size) = (0, if is_filler { span.len() } else { 0 });
            block.resize(size_of::<Head>(), 0);
            for entry in rest.iter().take_while(|it| it.group == group && !it.is_filler) {
                (count, size) = (count + 1, size + entry.span.len());
                block.extend_from_slice(&size.to_ne_bytes());
                if size >= BLOCK_BYTES {
                    break;
                }
            }
            let head: Head = [group as usize, count, size];
            block[..size_of::<Head>()].copy_from_slice(head.map(usize::to_ne_bytes).as_flattened());
            self.runs.write_all(&block)?;
            for entry in rest.split_off(..count.max(1)).expect("they were counted") {
                self.runs.write_all(&self.bytes[entry.span.clone()])?;
            }
        }
        self.ends.push(self.runs.len());
        self.bytes.clear();
        self.entries.clear();
        Ok(())
    }

    /// Shows `visit` all that it holds: the groups from the lowest, and each in its order.
    pub fn each<E: From<io::Error>>(
        mut self,
        mut visit: impl FnMut(usize, Held) -> Result<(), E>,
    ) -> Result<(), E> {
        self.end_run()?;
        let (all, mut start) = (self.runs.finish()?, 0);
        let room = (READ_BYTES / self.ends.len()).clamp(4096, 16 << 10).min(all.len() as usize + 1);
        let mut runs = Vec::new();
        for end in self.ends {
            let mut run =
                BufReader::with_capacity(room, Seekable::new(all.slice(start, end - start)));
            runs.push((next_head(&mut run)?, run));
            start = end;
        }
        let (mut stored, mut ends) = (self.bytes, Vec::new());
        while let Some(group) = runs.iter().filter_map(|(head, _)| Some(head.as_ref()?[0])).min() {
            for (head, run) in &mut runs {
                while let Some([_, count, size]) = head.filter(|[next, ..]| *next == group) {
                    stored.resize(count * WORD + size, 0);
                    run.read_exact(&mut stored)?;
                    let (words, bytes) = stored.split_at(count * WORD);
                    ends.clear();
                    ends.extend(words.as_chunks().0.iter().copied().map(usize::from_ne_bytes));
                    match count {
                        0 => visit(group, Held::Filler(bytes))?,
                        _ => visit(group, Held::Records(Encoded::new(bytes, &ends)))?,
                    }
                    *head = next_head(run)?;
                }
            }
        }
        Ok(())
    }
}

fn next_head(run: &mut impl BufRead) -> io::Result<Option<Head>> {
    if run.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let mut head = [[0; WORD]; 3];
    run.read_exact(head.as_flattened_mut()).map(|()| Some(head.map(usize::from_ne_bytes)))
}
