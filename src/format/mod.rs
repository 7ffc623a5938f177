//! The formats that records are read from and written in: a module for each, and one table.

pub mod avro;
mod binary;
mod convert;
pub mod csv;
mod detect;
pub mod grok;
pub mod json;
mod parquet;
#[cfg(test)]
mod properties;
mod read;
mod remarks;
mod restyle;
mod table;
mod workbook;
mod write;
pub mod xml;

use std::path::Path;
use std::{fmt, io};

pub use convert::{Conversion, Convert, Converted, Failure, Lane};
pub use detect::{Clues, Detected};
pub use read::{Batch, Entry, Found, Head, Next, Opened, ReadOptions, Reader, Source};
pub use read::{Spelling, Visit};
pub use remarks::{Remarks, Topic};
pub use restyle::Restyling;
pub use table::{Surveyor, Table};
pub use write::{Encoded, Encoder, Frame, WriteOptions, Writer};

use crate::record::{Schema, Survey};

/// Every format. Of two that are equally likely, the first is taken.
pub const FORMATS: &[&Format] = &[
    &json::FORMAT,
    &json::LINES,
    &xml::FORMAT,
    &csv::FORMAT,
    &workbook::XLSX,
    &workbook::XLS,
    &workbook::ODS,
    &avro::FORMAT,
    &parquet::FORMAT,
    &grok::FORMAT,
];

pub struct Format {
    /// As `--format` and `--output-format` name it.
    pub name: &'static str,
    /// What it is written with comes first, here and in `mime_types`.
    pub extensions: &'static [&'static str],
    pub mime_types: &'static [&'static str],
    /// It is told by its raw bytes and has no charset.
    pub is_binary: bool,
    /// How much the start of some content looks like it.
    pub likeness: fn(&[u8]) -> Likeness,
    pub open: for<'a> fn(Source<'a>, &ReadOptions) -> Result<Opened<'a>, Error>,
    pub writing: Writing,
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Format {
    pub fn named(name: &str) -> Option<&'static Format> {
        Self::find(|format| format.name == name).or_else(|| Self::of_extension(name))
    }

    /// By the extension of a file's name.
    pub fn of_name(name: &Path) -> Option<&'static Format> {
        Self::of_extension(name.extension()?.to_str()?)
    }

    fn of_extension(extension: &str) -> Option<&'static Format> {
        Self::find(|format| format.extensions.iter().any(|it| it.eq_ignore_ascii_case(extension)))
    }

    /// A type such as `application/geo+json` is its suffix.
    pub fn of_mime_type(mime_type: &str) -> Option<&'static Format> {
        let essence = mime_type.split(';').next()?.trim();
        Self::find(|format| format.mime_types.iter().any(|it| it.eq_ignore_ascii_case(essence)))
            .or_else(|| Self::named(essence.rsplit_once('+')?.1))
    }

    fn find(test: impl Fn(&Format) -> bool) -> Option<&'static Format> {
        FORMATS.iter().copied().find(|format| test(format))
    }

    /// In an array or in lines.
    pub fn is_json(&self) -> bool {
        [json::FORMAT, json::LINES].contains(self)
    }

    pub fn is_writable(&self) -> bool {
        !matches!(self.writing, Writing::Unsupported)
    }

    pub fn needs_schema(&self) -> bool {
        matches!(self.writing, Writing::Typed(_) | Writing::Columns(_))
    }

    pub fn flattens(&self) -> bool {
        matches!(self.writing, Writing::Columns(_))
    }

    pub fn encoder(
        &self,
        schema: &Schema,
        options: &WriteOptions,
    ) -> Result<Box<dyn Encoder>, Error> {
        match self.writing {
            Writing::AnyRecords(make) | Writing::Typed(make) | Writing::Columns(make) => {
                restyle::encoder(make, schema, options)
            }
            Writing::Unsupported => {
                Err(Error::Invalid(format!("{} is only read; give --output-format", self.name)))
            }
        }
    }

    /// The schema in which it writes the records that were surveyed, or `declared` if there were none.
    pub fn schema_of(&self, survey: Survey, declared: Option<&Schema>) -> Schema {
        match declared {
            Some(declared) if survey.is_empty() => declared.clone(),
            _ if self.flattens() => survey.into_schema(declared).without_empty_branches(),
            _ => survey.into_schema(declared),
        }
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Likeness {
    None,
    /// Enough if nothing else tells.
    Likely,
    /// It outweighs the name and `mime.type`.
    Sure,
}

pub type MakeEncoder = fn(&Schema, &WriteOptions) -> Result<Box<dyn Encoder>, Error>;

/// What a format needs in order to write records, with the way to make its encoder.
#[derive(Clone, Copy)]
pub enum Writing {
    Unsupported,
    /// It takes any records as they come, and is given an empty schema.
    AnyRecords(MakeEncoder),
    /// It is given a schema that every record fits.
    Typed(MakeEncoder),
    /// It is given the names of the columns, into which nested records are flattened. It writes
    /// them as [`Schema::headings`], and each value by its own type.
    Columns(MakeEncoder),
}

/// What keeps the rest of some content from being read or written.
#[derive(Debug)]
pub enum Error {
    Io(io::Error),
    /// The place, the cause and the flag that would help.
    Invalid(String),
}

impl Error {
    pub fn invalid(cause: impl fmt::Display) -> Self {
        Error::Invalid(cause.to_string())
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Error::Io(error)
    }
}

impl From<crate::json::Error> for Error {
    fn from(error: crate::json::Error) -> Self {
        match error {
            crate::json::Error::Io(error) => Error::Io(error),
            crate::json::Error::Invalid(invalid) => Error::invalid(invalid),
        }
    }
}
