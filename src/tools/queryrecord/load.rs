//! Reads records for a table, with just the columns that the queries read.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::flowfile::{FlowFile, Spool};
use crate::format::{Convert, Converted, Remarks, Spelling};
use crate::json::Shape;
use crate::record::{Field, Schema, Value};
use crate::sql::{self, Census, Needs, Rows};
use crate::stage::{self, Error, Item};
use crate::tools::shared::records::{Pass, Reading, item_of};

/// Packs the fields that are needed, and takes their census.
pub struct Loader<'a> {
    needs: &'a Needs,
    reading: sql::Reading,
    /// For a row that need not be decoded whole: each column that is needed.
    cells: Option<Vec<Source>>,
    saw_lines: AtomicBool,
}

struct Source {
    name: String,
    column: usize,
    /// Its position among the edited fields, if a flag changes it.
    slot: Option<usize>,
}

impl<'a> Loader<'a> {
    /// Also gives the rows to which its results are to be added.
    pub fn new(pass: &Pass, needs: &'a Needs) -> (Self, Rows) {
        let reading = sql::Reading {
            separator: pass.job.conventions.decimal_separator,
            is_all_text: pass.head.is_untyped,
            typed: pass.job.recipe.typed_names(),
        };
        let (projection, mut census) = (pass.job.projection.as_ref(), Census::default());
        let known = projection.iter().flat_map(|it| &it.outputs).map(|(name, _)| name.as_str());
        known.for_each(|name| _ = census.column(name, 0, needs, &reading));
        let cells = projection.map(|projection| {
            let needed = projection.outputs.iter().filter(|(name, _)| needs.includes(name));
            let source = |&(ref name, column): &(String, usize)| {
                let slot = projection.slot_of_changed(column);
                Source { name: name.clone(), column, slot }
            };
            needed.map(source).collect()
        });
        let rows = Rows::new(census, reading.clone());
        (Loader { needs, reading, cells, saw_lines: AtomicBool::new(false) }, rows)
    }

    /// Whether the input was JSON that is not in an array.
    pub fn saw_lines(&self) -> bool {
        self.saw_lines.load(Relaxed)
    }

    /// `likely` is the position of its column.
    #[inline]
    fn pack(
        &self,
        name: &str,
        likely: usize,
        value: &Value,
        out: &mut Vec<u8>,
        census: &mut Census,
    ) {
        if !value.is_missing()
            && let Some(column) = census.column(name, likely, self.needs, &self.reading)
        {
            census.add(column, value, &self.reading);
            Value::pack_field(name, value, out);
        }
    }
}

impl Convert for Loader<'_> {
    type Extra = Census;

    fn record(
        &self,
        record: Value,
        source: Spelling,
        out: &mut Vec<u8>,
        census: &mut Census,
    ) -> Result<(), String> {
        if matches!(source, Spelling::Json(_, Shape::TopLevel)) && !self.saw_lines() {
            self.saw_lines.store(true, Relaxed);
        }
        let Value::Record(record) = record else {
            return Err(format!(
                "a row of a table must be an object, and this is {}",
                record.kind().described()
            ));
        };
        Value::pack_record(out, |out| {
            for (at, field) in record.present().enumerate() {
                self.pack(&field.name, at, &field.value, out, census);
            }
        });
        Ok(())
    }

    #[inline]
    fn can_copy(&self, source: Spelling) -> bool {
        matches!(source, Spelling::Row(row, layout) if self.cells.is_some() && layout.is_even(row))
    }

    #[inline]
    fn copy(
        &self,
        source: Spelling,
        edited: &[Field],
        out: &mut Vec<u8>,
        census: &mut Census,
    ) -> Result<bool, String> {
        let (Spelling::Row(row, layout), Some(cells)) = (source, &self.cells) else {
            return Ok(false);
        };
        Value::pack_record(out, |out| {
            for (at, Source { name, column, slot }) in cells.iter().enumerate() {
                match slot {
                    Some(slot) => self.pack(name, at, &edited[*slot].value, out, census),
                    None => self.pack(name, at, &layout.value(row, *column), out, census),
                }
            }
        });
        Ok(true)
    }
}

pub fn add_batch(rows: &mut Rows, converted: &mut Converted<Census>) -> stage::Result<()> {
    let (packed, census) = (converted.matched.encoded(), std::mem::take(&mut converted.extra));
    Ok(rows.add(packed, census)?)
}

/// The file of a `--table`.
pub struct Joined {
    pub name: String,
    pub item: Item,
    /// What is yet to be said about how it was read.
    pub remarks: Remarks,
    pub schema: Option<Schema>,
}

impl Joined {
    /// One bad record fails it, since a join would miss that record in silence.
    pub fn read(
        name: &str,
        path: &Path,
        reading: &Reading,
        needs: &Needs,
    ) -> stage::Result<(Self, Rows)> {
        let item = if path.is_file() { item_of(path)? } else { spooled(path)? };
        let (mut remarks, mut found) = (Remarks::default(), None);
        reading.each_input(&item, |input| {
            let mut pass = input.pass(false)?;
            let (loader, mut rows) = Loader::new(&pass, needs);
            remarks.absorb(&pass.head.remarks);
            pass.each(&loader, |converted| {
                remarks.absorb(&converted.remarks);
                let failure = converted.failures.first().map(|it| Error::failed(&it.reason));
                failure.map_or_else(|| add_batch(&mut rows, converted), Err)
            })?;
            found = Some((rows, input.declared(&pass)));
            Ok(())
        })?;
        let (rows, schema) = found.expect("there is one input");
        Ok((Joined { name: name.to_owned(), item, remarks, schema }, rows))
    }
}

/// A pipe, as `<(command)` gives.
fn spooled(path: &Path) -> std::io::Result<Item> {
    let mut spool = Spool::default();
    std::io::copy(&mut std::fs::File::open(path)?, &mut spool)?;
    let attributes = [("filename", &*path.to_string_lossy())].into_iter().collect();
    Ok(Item::made(FlowFile::new(attributes, spool.finish()?), None))
}
