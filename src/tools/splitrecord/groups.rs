//! Holds records on disk, and gives them back group by group, at flat memory.
//!
//! They are written in runs that are in the order of the groups, and the runs are merged as they
//! are read.

use std::io::{self, BufRead, BufReader, Read, Write};

use crate::flowfile::{Seekable, Spool};
use crate::format::Encoded;

const RUN_BYTES: usize = 4 << 20;
/// What the readers of all the runs may hold together.
const READ_BYTES: usize = 4 << 20;
/// A block is read whole, so it ends at this size.
const BLOCK_BYTES: usize = 64 << 10;
const WORD: usize = size_of::<usize>();

pub enum Held<'a> {
    Records(Encoded<'a>),
    /// Text between records.
    Filler(&'a [u8]),
}

#[derive(Default)]
pub struct Groups {
    /// The run that is being filled, and its size.
    blocks: Vec<Block>,
    size: usize,
    /// For each group, where its last block is in that run, if it has one there.
    last: Vec<u32>,
    runs: Spool,
    ends: Vec<u64>,
}

/// Some records of one group, or else a filler. It is stored as its [`Head`], `ends` and `bytes`.
#[derive(Default)]
struct Block {
    group: usize,
    ends: Vec<usize>,
    bytes: Vec<u8>,
}

/// The group, the number of records and the number of bytes.
type Head = [usize; 3];

impl Groups {
    #[inline]
    pub fn add(&mut self, group: usize, record: &[u8]) -> io::Result<()> {
        let has_room = |block: &Block| {
            block.group == group && !block.ends.is_empty() && block.bytes.len() < BLOCK_BYTES
        };
        let last = self.last.get(group).map(|at| *at as usize);
        let open = last.filter(|at| self.blocks.get(*at).is_some_and(has_room));
        let at = open.unwrap_or_else(|| self.start_block(group));
        let block = &mut self.blocks[at];
        block.bytes.extend_from_slice(record);
        block.ends.push(block.bytes.len());
        self.grow(record.len() + WORD)
    }

    /// Adds text after the records that the first group has so far.
    pub fn add_filler(&mut self, text: Vec<u8>) -> io::Result<()> {
        let (at, size) = (self.start_block(0), text.len());
        self.blocks[at].bytes = text;
        self.grow(size)
    }

    fn start_block(&mut self, group: usize) -> usize {
        self.last.resize(self.last.len().max(group + 1), u32::MAX);
        self.last[group] = self.blocks.len() as u32;
        self.blocks.push(Block { group, ..Block::default() });
        self.size += 2 * size_of::<Block>();
        self.blocks.len() - 1
    }

    #[inline]
    fn grow(&mut self, bytes: usize) -> io::Result<()> {
        self.size += bytes;
        if self.size > RUN_BYTES { self.end_run() } else { Ok(()) }
    }

    fn end_run(&mut self) -> io::Result<()> {
        self.blocks.sort_by_key(|block| block.group);
        for Block { group, ends, bytes } in self.blocks.drain(..) {
            let head: Head = [group, ends.len(), bytes.len()];
            let words: Vec<_> = head.into_iter().chain(ends).map(usize::to_ne_bytes).collect();
            self.runs.write_all(words.as_flattened())?;
            self.runs.write_all(&bytes)?;
        }
        self.ends.push(self.runs.len());
        self.size = 0;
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
        let (mut stored, mut ends) = (Vec::new(), Vec::new());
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
