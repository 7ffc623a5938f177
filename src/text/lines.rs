//! Lines, which end at LF, CRLF or a lone CR. A final terminator starts no further line.

use std::ops::Range;

use memchr::{memchr_iter, memchr2, memrchr2};

/// Where a line is in its text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    pub start: usize,
    /// Where its terminator starts.
    pub end: usize,
    /// Where its terminator ends.
    pub next: usize,
}

impl Line {
    /// The line from `start` on.
    #[inline]
    pub fn starting_at(text: &[u8], start: usize) -> Line {
        let end = memchr2(b'\n', b'\r', &text[start..]).map_or(text.len(), |length| start + length);
        let terminator = if text[end..].starts_with(b"\r\n") { 2 } else { 1 };
        Line { start, end, next: text.len().min(end + terminator) }
    }

    /// The line that holds the byte at `at`, which may be in its terminator.
    #[inline]
    pub fn around(text: &[u8], at: usize) -> Line {
        let at = at - usize::from(text[..=at].ends_with(b"\r\n"));
        let start = memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |before| before + 1);
        Line { start, ..Line::starting_at(text, at) }
    }

    pub fn body(self) -> Range<usize> {
        self.start..self.end
    }
}

pub fn split(text: &[u8]) -> impl Iterator<Item = Line> {
    let line_at = |start| (start < text.len()).then(|| Line::starting_at(text, start));
    std::iter::successors(line_at(0), move |line| line_at(line.next))
}

/// The number of terminators.
pub fn count_ends(text: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', text).filter(|at| text.get(at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', text).count() + lone_returns.count()) as u64
}

/// The length of the first line with its terminator, or `None` if only more text can tell.
pub fn first_length(text: &[u8], is_whole: bool) -> Option<usize> {
    let line = Line::starting_at(text, 0);
    (is_whole || line.next < text.len() || text.ends_with(b"\n")).then_some(line.next)
}
