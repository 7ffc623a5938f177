//! Records from any number of places, held in a spool until the schema of them all is known.

use std::io::{self, Read, Write};

use super::{Convert, Converted, Encoded, Encoder, Error, Format, Lane, Spelling, WriteOptions};
use crate::flowfile::{BLOCK, Spool};
use crate::json::{self, scalars_under};
use crate::record::{Field, Projection, Schema, Survey, Value, flatten};
use crate::sys::parallel;

/// Flattening repeats a key for each field under it, so the names can far outgrow their record.
const MOST_NAME_BYTES: usize = 64 << 20;

/// Finds the schema of the records that it is shown, and packs them if they are to be held.
#[derive(Default)]
pub struct Surveyor<'a> {
    /// Columns keep the types that they have here, where the values allow it.
    pub declared: Option<&'a Schema>,
    pub packs: bool,
    /// Types do not matter, so JSON with the keys of the record before it need not be decoded.
    pub wants_only_names: bool,
    /// With it, rows of text need not be decoded whole. They cannot be packed then.
    pub projection: Option<&'a Projection>,
}

#[derive(Default)]
pub struct Surveyed {
    pub survey: Survey,
    /// The keys of the first record, which most others share, if it had no null and no nesting.
    keys: Option<Vec<String>>,
    /// Which columns of a projection have text, about which there is no more to learn.
    has_text: Vec<bool>,
}

impl Convert for Surveyor<'_> {
    type Extra = Surveyed;

    fn record(
        &self,
        record: Value,
        source: Spelling,
        out: &mut Vec<u8>,
        found: &mut Surveyed,
    ) -> Result<(), String> {
        found.survey.add(&record, self.declared)?;
        if self.packs {
            record.pack(out);
        } else if self.wants_only_names
            && matches!(source, Spelling::Json(..))
            && let Some(record) = record.as_record()
        {
            // A key that has only been null might yet turn out to hold a record.
            let has_null = record
                .present()
                .any(|field| field.value.is_null() && !found.survey.has_filled(&field.name));
            if found.keys.is_none() || !has_null {
                found.keys = Some(record.present().map(|it| json::quote(&it.name) + ":").collect())
                    .filter(|_| !has_null);
            }
        }
        Ok(())
    }

    fn can_copy(&self, source: Spelling) -> bool {
        match source {
            _ if self.packs => false,
            Spelling::Json(..) => self.wants_only_names,
            Spelling::Row(row, layout) => self.projection.is_some() && layout.is_even(row),
            _ => false,
        }
    }

    fn copy(
        &self,
        source: Spelling,
        edited: &[Field],
        _: &mut Vec<u8>,
        found: &mut Surveyed,
    ) -> Result<bool, String> {
        let (Spelling::Row(row, layout), Some(projection)) = (source, self.projection) else {
            return Ok(matches!((source, &found.keys), (Spelling::Json(json, _), Some(keys))
                if scalars_under(json, keys, |at| json::end_of_value(json.as_bytes(), at))));
        };
        found.survey.count_record();
        found.has_text.resize(projection.outputs.len(), false);
        for (at, (name, column)) in projection.outputs.iter().enumerate() {
            match projection.changed(*column, edited) {
                Some(value) => found.survey.add_field(name, at, value, self.declared)?,
                None if found.has_text[at] => {}
                None => {
                    let value = layout.value(row, *column);
                    found.survey.add_field(name, at, &value, self.declared)?;
                    found.has_text[at] = !value.is_null();
                }
            }
        }
        Ok(true)
    }
}

#[derive(Default)]
pub struct Table {
    /// Each record is packed, after its length.
    spool: Spool,
    survey: Survey,
    pub records: u64,
    /// As [`Surveyor::declared`]. It is also the schema if there are no records.
    pub declared: Option<Schema>,
}

impl Table {
    /// Adds a record that is to be written in `format`.
    pub fn push(&mut self, record: Value, format: &Format) -> Result<(), Error> {
        let record = if format.flattens() {
            flatten(record, MOST_NAME_BYTES).map_err(Error::Invalid)?
        } else {
            record
        };
        self.survey.add(&record, self.declared.as_ref()).map_err(Error::Invalid)?;
        if self.records.is_power_of_two() {
            self.survey.check().map_err(Error::Invalid)?;
        }
        let mut packed = Vec::new();
        record.pack(&mut packed);
        Ok(self.add(Encoded::new(&packed, &[packed.len()]))?)
    }

    /// Adds what a [`Surveyor`] has packed, and what it has found.
    pub fn add_batch(&mut self, converted: &mut Converted<Surveyed>) -> Result<(), Error> {
        self.survey.merge(std::mem::take(&mut converted.extra.survey)).map_err(Error::Invalid)?;
        Ok(self.add(converted.matched.encoded())?)
    }

    /// Adds packed records that another table has surveyed.
    pub fn add(&mut self, packed: Encoded) -> io::Result<()> {
        self.records += packed.len() as u64;
        packed.iter().try_for_each(|record| {
            self.spool
                .write_all(&record.len().to_le_bytes())
                .and_then(|()| self.spool.write_all(record))
        })
    }

    /// Adds all the records of `later`.
    pub fn append(&mut self, mut later: Table) -> Result<(), Error> {
        if self.declared.is_none() && self.records == 0 {
            self.declared = later.declared.take();
        } else if self.declared != later.declared && later.records > 0 {
            // A column keeps its type unless the other side has values of another.
            let [one, other] =
                [&self.declared, &later.declared].map(|it| it.clone().unwrap_or_default());
            let sides = [(&one, &other, &later.survey), (&other, &one, &self.survey)];
            let kept = sides.into_iter().flat_map(|(own, other, survey)| {
                own.columns.iter().filter(|(name, column)| {
                    !survey.has_filled(name)
                        || other.columns.get(*name).is_some_and(|it| it.kind == column.kind)
                })
            });
            self.declared = Some(kept.map(|(name, column)| (name, column.kind.clone())).collect());
        }
        self.survey.merge(later.survey).map_err(Error::Invalid)?;
        self.records += later.records;
        // A copy, since a file for each input would soon be more than may be open.
        Ok(later.spool.finish()?.copy_to(&mut self.spool)?)
    }

    /// The schema that all the records fit. No more may be added.
    pub fn take_schema(&mut self, format: &Format) -> Schema {
        format.schema_of(std::mem::take(&mut self.survey), self.declared.as_ref())
    }

    /// Writes the records as one file. None may fail alone, since they are no longer as they were read.
    pub fn write(
        &mut self,
        format: &Format,
        schema: &Schema,
        options: &WriteOptions,
        out: &mut dyn Write,
    ) -> Result<(), Error> {
        let encoder = format.encoder(schema, options)?;
        let (mut writer, content) = (encoder.writer()?, self.spool.finish()?);
        let work = |mut chunk: Chunk| chunk.encode_more(&*encoder).map(|()| chunk);
        let mut deliver = |chunk: Result<Chunk, Error>| {
            let mut chunk = chunk?;
            writer.write(chunk.encoded.encoded(), out)?;
            while chunk.done < chunk.packed.len() {
                chunk.encode_more(&*encoder)?;
                writer.write(chunk.encoded.encoded(), out)?;
            }
            Ok::<_, Error>(())
        };
        parallel::with_pool(work, |pool| {
            let (mut input, mut before) = (content.reader(), 0);
            while before < self.records {
                let chunk = Chunk::read(&mut input, before, self.records - before)?;
                before += chunk.packed.len() as u64;
                pool.submit(chunk).map_or(Ok(()), &mut deliver)?;
            }
            std::iter::from_fn(|| pool.collect()).try_for_each(&mut deliver)
        })?;
        writer.finish(out)
    }
}

/// Some of a table's records, to be encoded on any thread.
#[derive(Default)]
struct Chunk {
    /// How many records come before it, and how many of its own have been encoded.
    before: u64,
    done: usize,
    packed: Lane,
    encoded: Lane,
}

impl Chunk {
    fn read(input: &mut impl Read, before: u64, most: u64) -> io::Result<Self> {
        let mut packed = Lane::default();
        while (packed.len() as u64) < most && packed.encoded().bytes().len() < BLOCK / 2 {
            let mut length = [0; size_of::<usize>()];
            input.read_exact(&mut length)?;
            packed.push(|bytes| {
                let start = bytes.len();
                bytes.resize(start + usize::from_le_bytes(length), 0);
                input.read_exact(&mut bytes[start..])
            })?;
        }
        Ok(Chunk { before, packed, ..Chunk::default() })
    }

    /// Replaces what is encoded. It pauses at a block, since a row of many columns can be far
    /// larger than its record.
    fn encode_more(&mut self, encoder: &dyn Encoder) -> Result<(), Error> {
        let mut records = self.packed.encoded();
        records.split_off(self.done);
        self.encoded.truncate(0);
        for mut record in records.iter() {
            self.done += 1;
            let encode = |bytes: &mut _| {
                encoder.encode(&Value::unpack(&mut record), Spelling::Unknown, bytes)
            };
            self.encoded.push(encode).map_err(|reason| {
                let number = self.before + self.done as u64;
                Error::Invalid(format!("record {number} of the result: {reason}"))
            })?;
            if self.encoded.encoded().bytes().len() >= BLOCK {
                break;
            }
        }
        Ok(())
    }
}
