//! Atomic files, standard output, signals, threads, and what only Linux offers.

pub mod access;
pub mod atomic;
pub mod idle;
pub mod interrupt;
pub mod meter;
pub mod os;
pub mod outlet;
pub mod parallel;
pub mod unsynced;
pub mod version;

use std::io::{self, BufRead};

/// The unit of reads and writes: few system calls, yet within the processor's cache.
pub const BLOCK: usize = 256 << 10;

/// Gives `take` all that is left of `input`, straight from its buffer.
#[inline]
pub fn for_each_block<E: From<io::Error>>(
    mut input: impl BufRead,
    mut take: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    while let block @ [_, ..] = input.fill_buf()? {
        let length = block.len();
        take(block)?;
        input.consume(length);
    }
    Ok(())
}
