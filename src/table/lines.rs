//! Physical lines, which end in LF, CRLF or a lone CR.

use memchr::{memchr_iter, memchr2};

/// The number of line ends in `text`.
pub fn count(text: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', text).count() + lone_returns.count()) as u64
}

/// The length of the first line with its terminator, or `None` if only more text can tell.
pub fn first_length(text: &[u8], is_whole: bool) -> Option<usize> {
    match memchr2(b'\n', b'\r', text).map(|at| (at, &text[at..])) {
        Some((at, [b'\r', b'\n', ..])) => Some(at + 2),
        Some((_, [b'\r'])) | None => is_whole.then_some(text.len()),
        Some((at, _)) => Some(at + 1),
    }
}
