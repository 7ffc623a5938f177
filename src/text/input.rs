//! Bytes that may keep their reader waiting, or turn out to be unreadable.

use std::fmt;
use std::io::{self, BufRead, Chain, Cursor, ErrorKind, Read};
use std::time::Duration;

pub trait Input: BufRead {
    /// Whether the next read would still be waiting after `timeout`.
    fn stalls_for(&self, timeout: Duration) -> bool;
}

impl Input for &[u8] {
    fn stalls_for(&self, _: Duration) -> bool {
        false
    }
}

impl Input for Box<dyn BufRead + Send> {
    fn stalls_for(&self, _: Duration) -> bool {
        false
    }
}

impl Input for Box<dyn Input + '_> {
    fn stalls_for(&self, timeout: Duration) -> bool {
        (**self).stalls_for(timeout)
    }
}

/// An input with its first bytes put back.
pub type Peeked<R> = Chain<Cursor<Vec<u8>>, R>;

impl<R: Input> Input for Peeked<R> {
    fn stalls_for(&self, timeout: Duration) -> bool {
        let (start, rest) = self.get_ref();
        start.position() == start.get_ref().len() as u64 && rest.stalls_for(timeout)
    }
}

/// Reads until `is_enough` or the end, so that the first `fill_buf` shows all that was read.
pub fn peek<R: BufRead>(mut input: R, is_enough: impl Fn(&[u8]) -> bool) -> io::Result<Peeked<R>> {
    let mut start = Vec::new();
    if !is_enough(input.fill_buf()?) {
        while !is_enough(&start)
            && let more @ [_, ..] = input.fill_buf()?
        {
            let length = more.len().min(4096);
            start.extend_from_slice(&more[..length]);
            input.consume(length);
        }
    }
    Ok(Cursor::new(start).chain(input))
}

/// Inside an [`io::Error`], it says that the content is at fault and not the device.
#[derive(Debug)]
pub struct Unreadable(String);

impl Unreadable {
    pub fn error(kind: ErrorKind, cause: String) -> io::Error {
        io::Error::new(kind, Unreadable(cause))
    }

    pub fn is_in(error: &io::Error) -> bool {
        error.get_ref().is_some_and(|cause| cause.is::<Unreadable>())
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unreadable {}
