//! What a format implements to be read.
//!
//! A [`Reader`] only cuts its input into [`Batch`]es. Worker threads walk those, and decode an
//! [`Entry`] only if its values are needed.

use std::any::Any;
use std::borrow::Cow;
use std::io;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use super::remarks::Remarks;
use super::{Encoder, Error, WriteOptions, csv, grok, xml};
use crate::flowfile::{Content, Spool};
use crate::json::Shape;
use crate::record::{Job, Schema, Value};
use crate::text::{Charset, Input, Text};

/// What the flags say about the input. Each format takes what concerns it.
#[derive(Clone, Default)]
pub struct ReadOptions {
    pub charset: Option<Charset>,
    /// Titles, headers and empty cells, for CSV and for sheets.
    pub csv: csv::Options,
    pub records_at: Option<String>,
    pub sheet: Option<String>,
    pub grok: grok::Options,
    pub xml: super::xml::Naming,
    /// An error in a sheet's cell fails its row, unless it is one of these.
    pub null_strings: Vec<String>,
    /// `records_at` may select nothing.
    pub allows_empty: bool,
    /// The most bytes in one record.
    pub limit: usize,
}

/// Content that is about to be read.
pub struct Source<'a> {
    /// No longer compressed. For a text format it reads as UTF-8, not yet validated, from after
    /// any byte order mark.
    pub text: Text<'a, Box<dyn Input + 'a>>,
    /// The same bytes, if they are all at hand.
    pub(super) whole: Option<Cow<'a, Content>>,
    /// Which of [`Head::parts`] to read.
    pub part: usize,
    pub(super) kept: Kept,
}

/// What a format leaves for the next time that it opens the same content.
#[derive(Clone, Default)]
pub(super) struct Kept(Arc<Mutex<Option<Box<dyn Any + Send>>>>);

impl Kept {
    pub fn put(&self, value: impl Any + Send) {
        if let Ok(mut kept) = self.0.lock() {
            *kept = Some(Box::new(value));
        }
    }

    pub fn take<T: Any>(&self) -> Option<T> {
        Some(*self.0.lock().ok()?.take()?.downcast().ok()?)
    }
}

impl Source<'_> {
    /// For a format that must seek, or read twice. A pipe is spooled.
    pub fn into_content(mut self) -> io::Result<Content> {
        if let Some(whole) = self.whole {
            return Ok(whole.into_owned());
        }
        let mut spool = Spool::default();
        io::copy(&mut self.text, &mut spool)?;
        spool.finish()
    }
}

/// What is known before the first record.
#[derive(Default)]
pub struct Head {
    /// With an entry's position, this gives a record that fails its uuid. It may never change.
    pub selector: String,
    /// The columns, if every record has the same ones in the same order.
    pub schema: Option<Schema>,
    /// How many of the last columns have no heading. They count only in records that fill them.
    pub spare_columns: usize,
    /// Records may have fields that `schema` lacks, or values of other types than it gives.
    pub is_loose: bool,
    /// The format has no types, so its text may stand for numbers.
    pub is_untyped: bool,
    /// A list is told only by a repeat, so a list of one looks like its element.
    pub has_lone_items: bool,
    /// Holding its records in a temporary file costs less than reading them twice.
    pub is_slow: bool,
    /// The names of the sheets, if each is to be read as a FlowFile.
    pub parts: Vec<String>,
    /// That of CSV. With semicolons, decimals may well have a comma.
    pub delimiter: Option<csv::dialect::Token>,
    pub remarks: Remarks,
}

pub type Opened<'a> = (Head, Box<dyn Reader + 'a>);

pub enum Next {
    Batch(Box<dyn Batch>),
    /// No whole record is at hand, and the next call will wait for the input.
    Idle,
    End,
}

pub trait Reader {
    /// A batch should come from about [`BLOCK`](crate::flowfile::BLOCK) bytes.
    fn next(&mut self) -> Result<Next, Error>;

    /// An encoder that leaves all that `job` does not change as it is in this input.
    fn rewriter(
        &self,
        _job: &Job,
        _options: &WriteOptions,
    ) -> Result<Option<Box<dyn Encoder>>, Error> {
        Ok(None)
    }

    /// Once all is read, what a rewriter's result ends with, such as a footer.
    fn trailer(&self) -> Result<Vec<u8>, Error> {
        Ok(Vec::new())
    }
}

pub type Visit<'v> = &'v mut dyn FnMut(Found) -> ControlFlow<()>;

pub trait Batch: Send {
    /// Shows `visit` all that it holds, until that breaks; the same each time that it is called.
    /// An error fails the whole input.
    fn each(&self, remarks: &mut Remarks, visit: Visit) -> Result<(), Error>;
}

pub enum Found<'a> {
    Record(&'a dyn Entry),
    /// A record that fails alone, with the reason.
    Broken(&'a dyn Entry, String),
    /// Text between records, such as a blank row, for a rewriter to keep.
    Filler(&'a str),
}

/// One record, still in its format.
pub trait Entry {
    /// Unique in its input. As part of a uuid, it may never change.
    fn position(&self) -> u64;

    /// The line on which it starts, in a format that has lines.
    fn line(&self) -> Option<u64> {
        None
    }

    /// Where a person finds it, such as `line 3`.
    fn place(&self) -> String;

    /// A [`Value::Record`], or why this record fails.
    fn decode(&self) -> Result<Value<'_>, String>;

    /// As [`decode`](Self::decode), with just these columns of [`Head::schema`] in this order,
    /// and `room` for that many fields.
    /// It is asked only of an entry that has a [`Spelling::Row`].
    fn decode_columns(&self, _columns: &[usize], _room: usize) -> Option<Value<'_>> {
        None
    }

    /// A file of just this record, which the same command can be given again.
    fn replayable(&self) -> Vec<u8> {
        (self.decode().unwrap_or_default().to_json() + "\n").into_bytes()
    }

    fn spelling(&self) -> Spelling<'_> {
        Spelling::Unknown
    }
}

/// A record's own text, from which an encoder that knows it can copy.
#[derive(Clone, Copy)]
pub enum Spelling<'a> {
    Unknown,
    Row(&'a csv::Row<'a>, &'a csv::Layout),
    /// Valid, and with no white space between its tokens.
    Json(&'a str, Shape),
    Xml(&'a xml::Original<'a>),
}
