//! Lines and charsets.

mod charset;
mod chunks;
mod decoder;
pub mod lines;
mod lossless;
mod mark;

pub use charset::{Charset, Unencodable};
pub use chunks::{Chunk, ChunkError, Chunks};
pub use decoder::Decoder;
pub use lossless::Restorer;
pub use mark::Marked;
