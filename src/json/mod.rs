//! JSON that keeps its numbers and key order as written, and JsonPath over it.
//!
//! Nothing here rebuilds JSON from parsed values. Text is validated where it lies, and then passed
//! on or indexed as a [`Document`].

mod batch;
mod cursor;
mod document;
mod error;
mod path;
mod quick;
mod records;
mod scan;
mod string;
#[cfg(test)]
mod tests;
mod tidy;

pub use batch::Batch;
pub use document::{Document, Kind, Node, bare, end_of_value, scalars_under};
pub use error::{Error, Invalid};
pub use path::{Edit, Miss, Outline, Path, PathError, Splitter};
pub use quick::is_compact_object;
pub use records::{Record, Records, Shape};
pub use string::{end_of_string, quote, run_before, write_string};
pub use tidy::compact;

/// Whether `input` is one valid value, of any size.
pub fn is_one_value(input: impl std::io::BufRead) -> std::io::Result<bool> {
    let mut cursor = cursor::Cursor::new(input, usize::MAX);
    match cursor.skip().and_then(|()| cursor.peek()) {
        Ok(next) => Ok(next.is_none()),
        Err(Error::Invalid(_)) => Ok(false),
        Err(Error::Io(error)) => Err(error),
    }
}

/// How deep arrays and objects may nest.
pub const MAX_DEPTH: usize = 1000;

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

#[inline]
fn after_spaces(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|byte| is_space(**byte)).count()..]
}
