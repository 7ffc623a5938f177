//! Lengths as a frame encodes them: in two bytes, or in four after two that are all ones.

use std::ops::Range;

pub(super) const LONG_LENGTH: u16 = u16::MAX;

/// Appends `text` after its length, and returns where the text lies.
#[inline]
pub(super) fn put_text(out: &mut Vec<u8>, text: &str) -> Range<usize> {
    put_length(out, text.len());
    out.extend_from_slice(text.as_bytes());
    out.len() - text.len()..out.len()
}

#[inline]
pub(super) fn put_length(out: &mut Vec<u8>, length: usize) {
    match u16::try_from(length) {
        Ok(short) if short != LONG_LENGTH => out.extend_from_slice(&short.to_be_bytes()),
        _ => {
            out.extend_from_slice(&LONG_LENGTH.to_be_bytes());
            out.extend_from_slice(&(length as u32).to_be_bytes());
        }
    }
}

/// The length at `at` and the position after it, or else how long `bytes` must be to tell.
#[inline]
pub(super) fn length_at(bytes: &[u8], at: usize) -> Result<(usize, usize), usize> {
    let rest = bytes.get(at..).unwrap_or_default();
    let (short, rest) = rest.split_first_chunk().ok_or(at + 2)?;
    match u16::from_be_bytes(*short) {
        LONG_LENGTH => {
            Ok((u32::from_be_bytes(*rest.first_chunk().ok_or(at + 6)?) as usize, at + 6))
        }
        short => Ok((usize::from(short), at + 2)),
    }
}
