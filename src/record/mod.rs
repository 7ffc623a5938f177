//! Records, whatever their format: typed values, schemas, paths and shaping.
//!
//! The flags of a command make a [`Recipe`]. For each input that becomes a [`Job`], which any
//! thread can put records through.

mod assignment;
mod avro_schema;
mod conformity;
mod field;
mod fields;
mod infer;
mod job;
mod names;
mod nesting;
mod number;
mod packed;
mod path;
mod projection;
mod recipe;
mod schema;
mod scope;
mod shaping;
mod spelling;
mod survey;
mod time;
mod types;
mod value;

pub use assignment::Assignment;
pub use avro_schema::AvroSchema;
pub use conformity::{Check, Conformity};
pub use field::FieldName;
pub use fields::{Field, Record};
pub use infer::Evidence;
pub use job::{Input, Job, Way};
pub use nesting::flatten;
pub use number::{DecimalSeparator, Digits, as_plain, to_json};
pub use projection::Projection;
pub use recipe::Recipe;
pub use schema::{Column, DataType, Schema, find};
pub use shaping::Shaping;
pub use survey::Survey;
pub use time::{Date, Time, Timestamp, Unit};
pub use types::{Conventions, Type, parse_typed_name};
pub use value::Value;
