//! Lines and charsets.

mod charset;
mod decoder;

pub use charset::Charset;
pub use decoder::Decoder;
