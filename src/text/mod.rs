//! Text: how it is opened, its charsets and its lines.

mod charset;
mod chunks;
mod compression;
mod decoder;
pub mod foreign;
mod gzip;
mod input;
pub mod lines;
mod lossless;
mod open;
mod rewrite;
mod secret;

pub use charset::{Charset, Unencodable};
pub use chunks::{Chunk, ChunkError, Chunks};
pub use compression::{Compression, Decompressor};
pub use input::{Input, Unreadable, peek};
pub use lossless::Reencoder;
pub use open::{BOM, Encoding, Opening, Text, read_file};
pub use rewrite::Rewrite;
pub use secret::is_secret_name;

/// A value or a name as a message shows it: quoted, escaped and not too long.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    match text.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{:?}...", &text[..cut]),
        None => format!("{text:?}"),
    }
}

/// The bytes that pairs of hexadecimal digits stand for.
pub fn from_hex(text: &str) -> Option<Vec<u8>> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let (pairs, []) = text.as_bytes().as_chunks() else { return None };
    pairs.iter().map(|[high, low]| Some((digit(*high)? << 4 | digit(*low)?) as u8)).collect()
}
