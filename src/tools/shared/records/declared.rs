//! Writing rows of text under their declared types, in the hope that every value fits them.
//!
//! A survey would then find just those types, so this saves a pass over the input.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::converter::UNMATCHED;
use super::out_file::OutFile;
use super::pass::{Counts, Pass};
use super::reading::Input;
use crate::format::{Convert, Encoder, Format, Remarks, Spelling, WriteOptions};
use crate::record::{Column, Field, Record, Schema, Value};
use crate::stage::{self, Error, Output};

pub enum Attempt {
    Written(Counts),
    /// The file is empty, and nothing has been counted or set aside. These have been reported.
    GivenUp(Remarks),
}

/// Gives up at the first record that does not fit, or that fails.
pub fn attempt(
    input: &Input,
    format: &Format,
    options: &WriteOptions,
    file: &mut OutFile,
    out: &mut Output,
) -> stage::Result<Attempt> {
    let reading = input.reading;
    let is_worthwhile = format.needs_schema()
        && !format.flattens()
        && input.format.flattens()
        && !input.format.is_binary;
    let can_start_again =
        input.can_be_read_again() && !reading.recipe.is_sequential() && !reading.is_all_or_nothing;
    if !is_worthwhile || !can_start_again || out.is_connected(UNMATCHED.name) {
        return Ok(Attempt::GivenUp(Remarks::default()));
    }
    let mut pass = input.pass(false)?;
    let needs_survey = pass.known_schema()?.is_none() && !pass.head.is_loose;
    let declared = needs_survey.then(|| Declared::of(input, &pass, format, options)).flatten();
    match declared.map(|it| it.write(&mut pass, file, out)).transpose()?.flatten() {
        Some(counts) => Ok(Attempt::Written(counts)),
        None => Ok(file.clear().map(|()| Attempt::GivenUp(pass.said))?),
    }
}

struct Declared {
    encoder: Box<dyn Encoder>,
    schema: Schema,
    /// The type of each column that the job may change, and where it is among the edited fields.
    edited: Vec<(Column, usize)>,
    has_misfit: AtomicBool,
}

impl Declared {
    /// None unless the result of `pass` is a table with a type for each column.
    fn of(input: &Input, pass: &Pass, format: &Format, options: &WriteOptions) -> Option<Self> {
        let (projection, schema) = (pass.job.projection.as_ref()?, input.declared(pass)?);
        if !schema.names().eq(projection.outputs.iter().map(|(name, _)| name)) {
            return None;
        }
        let columns = schema.columns.values().zip(&projection.outputs);
        let edited = columns.filter_map(|(column, (_, at))| {
            Some((column.clone(), projection.slot_of_changed(*at)?))
        });
        let (edited, mut encoder) = (edited.collect(), format.encoder(&schema, options).ok()?);
        encoder.expect(projection);
        Some(Declared { encoder, schema, edited, has_misfit: AtomicBool::new(false) })
    }

    fn write(
        &self,
        pass: &mut Pass,
        file: &mut OutFile,
        out: &mut Output,
    ) -> stage::Result<Option<Counts>> {
        let mut writer = self.encoder.writer()?;
        let (mut is_given_up, mut has_records) = (false, false);
        let counts = pass.run(self, out, |converted, _| {
            // A result with no records has other types, so the first batch must have one.
            has_records |= !converted.matched.is_empty();
            is_given_up =
                !has_records || self.has_misfit.load(Relaxed) || !converted.failures.is_empty();
            match is_given_up {
                // An error is the one way to end a pass early.
                true => Err(Error::failed("given up")),
                false => Ok(writer.write(converted.matched.encoded(), file)?),
            }
        });
        match counts {
            Ok(counts) if has_records => Ok(writer.finish(file).map(|()| Some(counts))?),
            Err(error) if !is_given_up => Err(error),
            _ => Ok(None),
        }
    }

    fn fits<'v>(&self, mut cells: impl Iterator<Item = (&'v Column, &'v Value<'v>)>) -> bool {
        let fits = cells.all(|(column, value)| !value.is_missing() && column.holds(value));
        if !fits {
            self.has_misfit.store(true, Relaxed);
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
