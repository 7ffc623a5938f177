//! CSV as people save it.
//!
//! A [`Reader`] decodes the input, works out its [`Layout`] from the first rows and then hands
//! out [`Block`]s of whole rows, which any thread can split into cells. What comes out never
//! depends on where the reads or the blocks happen to end.

mod columns;
mod cut;
pub mod dialect;
mod edit;
mod error;
mod foreign;
mod head;
mod infer;
mod layout;
mod lines;
mod marks;
mod number;
#[cfg(test)]
mod properties;
mod reader;
mod row;
mod scan;
mod shape;
mod sniff;
mod source;
mod title;
mod to_json;
mod types;

pub use error::{BadRow, Error};
pub use infer::Evidence;
pub use layout::{Block, Header, Layout, Options};
pub use number::DecimalMark;
pub use reader::{Next, Reader};
pub use row::Row;
pub use source::Input;
pub use to_json::{Converted, Converter, Empty, Style};
pub use types::{Type, parse_typed_name};
