//! Writing a table under its declared types, in the hope that every value fits them.
//!
//! A survey would then find just those types, so this saves a pass over the input. At the first
//! record that does not fit, or that fails, the result is thrown away.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::pass::{Counts, Pass};
use super::reading::Input;
use crate::flowfile::{Content, Spool};
use crate::format::{Convert, Encoder, Format, Spelling, WriteOptions};
use crate::record::{Column, Field, Record, Schema, Value};
use crate::stage::{self, Error, Output};

pub struct Declared {
    encoder: Box<dyn Encoder>,
    schema: Schema,
    /// The type of each column that the job may change, and where it is among the edited fields.
    edited: Vec<(Column, usize)>,
    is_refuted: AtomicBool,
}

impl Declared {
    /// None unless the result of `pass` is a table with a type for each column.
    pub fn of(input: &Input, pass: &Pass, format: &Format, options: &WriteOptions) -> Option<Self> {
        if pass.head.is_loose || pass.wants_unmatched || pass.job.recipe.is_sequential() {
            return None;
        }
        let projection = pass.job.projection.as_ref()?;
        let schema = input.declared(pass)?;
        if !schema.names().eq(projection.outputs.iter().map(|(name, _)| name)) {
            return None;
        }
        let columns = schema.columns.values().zip(&projection.outputs);
        let edited = columns.filter_map(|(column, (_, at))| {
            Some((column.clone(), projection.slot_of_changed(*at)?))
        });
        let (edited, mut encoder) = (edited.collect(), format.encoder(&schema, options).ok()?);
        encoder.expect(projection);
        Some(Declared { encoder, schema, edited, is_refuted: AtomicBool::new(false) })
    }

    /// The whole file. If there is none, nothing has been counted or set aside.
    pub fn write(
        &self,
        pass: &mut Pass,
        out: &mut Output,
    ) -> stage::Result<Option<(Content, Counts)>> {
        let (mut writer, mut file) = (self.encoder.writer()?, Spool::default());
        let (mut is_given_up, mut has_records) = (false, false);
        let counts = pass.run(self, out, |converted, _| {
            // A result with no records has other types, so the first batch must have one.
            has_records |= !converted.matched.is_empty();
            is_given_up =
                !has_records || self.is_refuted.load(Relaxed) || !converted.failures.is_empty();
            match is_given_up {
                true => Err(Error::failed("the declared types are given up")),
                false => Ok(writer.write(converted.matched.encoded(), &mut file)?),
            }
        });
        if is_given_up || counts.is_ok() && !has_records {
            return Ok(None);
        }
        let counts = counts?;
        writer.finish(&mut file)?;
        Ok(Some((file.finish_for_one_copy()?, counts)))
    }

    fn fits<'v>(&self, mut cells: impl Iterator<Item = (&'v Column, &'v Value<'v>)>) -> bool {
        let fits = cells.all(|(column, value)| !value.is_missing() && column.holds(value));
        if !fits {
            self.is_refuted.store(true, Relaxed);
        }
        fits
    }
}

impl Convert for Declared {
    type Extra = ();

    fn record(
        &self,
        record: Value,
        source: Spelling,
        out: &mut Vec<u8>,
        _: &mut (),
    ) -> Result<(), String> {
        // A record in another order than the columns reads as one that lacks them.
        let mut fields = record.as_record().into_iter().flat_map(Record::present);
        let cell = |(name, column): (&String, _)| {
            let field = fields.next().filter(|field| field.name == *name);
            (column, field.map_or(Value::MISSING, |field| &field.value))
        };
        match self.fits(self.schema.columns.iter().map(cell)) {
            true => self.encoder.encode(&record, source, out),
            false => Ok(()),
        }
    }

    #[inline]
    fn can_copy(&self, source: Spelling) -> bool {
        self.encoder.can_copy(source)
    }

    #[inline]
    fn copy(
        &self,
        source: Spelling,
        edited: &[Field],
        out: &mut Vec<u8>,
        _: &mut (),
    ) -> Result<bool, String> {
        match self.fits(self.edited.iter().map(|(column, slot)| (column, &edited[*slot].value))) {
            true => self.encoder.copy(source, edited, out),
            false => Ok(true),
        }
    }
}
