//! Records, whether they are rows of CSV or objects of JSON.
//!
//! A [`Reader`] hands out batches that any thread can put through a [`Convert`]. There each record
//! becomes a [`Value`], is changed as the [`Recipe`] says, and is written in some format.

mod assignment;
mod batch;
mod cells;
mod field;
mod infer;
mod number;
mod path;
#[cfg(test)]
mod properties;
mod reader;
mod recipe;
mod schema;
mod scope;
mod shaping;
mod to_csv;
mod to_json;
mod types;
mod value;

pub use assignment::Assignment;
pub use batch::{Batch, Convert, Converted, Raw};
pub use cells::{Cells, Empty};
pub use field::FieldName;
pub use infer::{ColumnStats, Inference};
pub use number::DecimalSeparator;
pub use reader::{Error, Format, Reader};
pub use recipe::{Job, Recipe};
pub use schema::Schema;
pub use shaping::Shaping;
pub use to_csv::CsvEditor;
pub use to_json::ToJson;
pub use types::{Conventions, Type, parse_typed_name};
pub use value::{Object, Value};
