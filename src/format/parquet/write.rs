//! Puts encoded rows into the row groups of a file.

use std::io::Write;
use std::sync::{Arc, Mutex};

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_schema::{Field as ArrowField, SchemaRef};
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ArrowWriter, parquet_to_arrow_schema};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::{DEFAULT_DATA_PAGE_ROW_COUNT_LIMIT, DEFAULT_PAGE_SIZE};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::schema::types::SchemaDescriptor;

use super::arrays::{Builder, copy_row, put_row};
use super::pages::cause;
use super::schema;
use crate::format::binary::{check_record_size, misfit};
use crate::format::{Encoded, Encoder, Error, Spelling, WriteOptions, Writer};
use crate::record::{Field, Projection, Schema, Value};
use crate::sys::parallel::{Workers, warm};

/// The bytes of rows that become arrays at one time.
const BATCH_SIZE: usize = 512 << 10;

/// How many of those may wait to be encoded.
const MOST_WAITING: usize = 6;

/// The compressed bytes of a row group, which is held in memory until it ends.
const GROUP_SIZE: usize = 16 << 20;

/// The columns share these: the values in pages that are still open, each of which takes eight
/// bytes, and the bytes in dictionaries, whose hash tables take several times as many.
const OPEN_VALUES: usize = 1 << 20;
const DICTIONARY_BYTES: usize = 4 << 20;

/// Even an empty dictionary has a hash table of 36 KiB.
const MOST_DICTIONARIES: usize = 1024;

pub fn encoder(schema: &Schema, _: &WriteOptions) -> Result<Box<dyn Encoder>, Error> {
    let parquet = schema::of_columns(schema).map_err(failure)?;
    let physical = schema::physical(&parquet).map_err(failure)?;
    let arrow = Arc::new(parquet_to_arrow_schema(&physical, None).map_err(failure)?);
    Ok(Box::new(Table { schema: schema.clone(), parquet, arrow, projection: None }))
}

/// A file of one record. It is JSON if `schema` cannot hold the record, as with some INT96.
pub fn file_of(schema: &Schema, record: &Value) -> Vec<u8> {
    let parquet = || {
        let encoder = encoder(schema, &WriteOptions::default()).ok()?;
        let (mut row, mut file) = (Vec::new(), Vec::new());
        encoder.encode(record, Spelling::Unknown, &mut row).ok()?;
        let mut writer = encoder.writer().ok()?;
        writer.write(Encoded::new(&row, &[row.len()]), &mut file).ok()?;
        writer.finish(&mut file).ok()?;
        Some(file)
    };
    parquet().unwrap_or_else(|| (record.to_json() + "\n").into_bytes())
}

fn failure(error: impl std::error::Error) -> Error {
    Error::Invalid(format!("the Parquet file cannot be written: {}", cause(&error)))
}

struct Table {
    schema: Schema,
    parquet: SchemaDescriptor,
    arrow: SchemaRef,
    projection: Option<Projection>,
}

impl Encoder for Table {
    fn encode(&self, record: &Value, _: Spelling, out: &mut Vec<u8>) -> Result<(), String> {
        if self.schema.columns.is_empty() {
            return Err("no record has a field, and Parquet needs a column to hold rows".to_owned());
        }
        let start = out.len();
        put_row(&self.schema, record.as_record().ok_or_else(|| misfit(record, "record"))?, out)?;
        check_record_size(out.len() - start)
    }

    fn expect(&mut self, projection: &Projection) {
        let names = projection.outputs.iter().map(|(name, _)| name.as_str());
        let is_same = names.eq(self.schema.names()) && !self.schema.columns.is_empty();
        self.projection = is_same.then(|| projection.clone());
    }

    fn can_copy(&self, source: Spelling) -> bool {
        self.projection.is_some()
            && matches!(source, Spelling::Row(row, layout) if layout.is_even(row))
    }

    fn copy(&self, source: Spelling, edited: &[Field], out: &mut Vec<u8>) -> Result<bool, String> {
        let (Spelling::Row(row, layout), Some(projection)) = (source, &self.projection) else {
            return Ok(false);
        };
        let start = out.len();
        copy_row(&self.schema, projection, (row, layout), edited, out)?;
        check_record_size(out.len() - start).map(|()| true)
    }

    fn writer(&self) -> Result<Box<dyn Writer + '_>, Error> {
        let columns = self.parquet.num_columns().max(1);
        let page_rows = (OPEN_VALUES / columns).clamp(1024, DEFAULT_DATA_PAGE_ROW_COUNT_LIMIT);
        let properties = WriterProperties::builder()
            .set_data_page_row_count_limit(page_rows)
            .set_dictionary_enabled(columns <= MOST_DICTIONARIES)
            .set_dictionary_page_size_limit((DICTIONARY_BYTES / columns).min(DEFAULT_PAGE_SIZE))
            .set_compression(Compression::SNAPPY)
            .set_max_row_group_bytes(Some(GROUP_SIZE))
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_offset_index_disabled(true);
        let options = ArrowWriterOptions::new()
            .with_properties(properties.build())
            .with_parquet_schema(self.parquet.clone())
            .with_skip_arrow_metadata(true);
        let file = ArrowWriter::try_new_with_options(Vec::new(), Arc::clone(&self.arrow), options);
        let rows = Builder::new(&ArrowField::new_struct("", self.arrow.fields().clone(), false));
        let file = Arc::new(Mutex::new(file.map_err(failure)?));
        Ok(Box::new(Groups { file, worker: None, rows, size: 0 }))
    }
}

struct Groups {
    file: Arc<Mutex<ArrowWriter<Vec<u8>>>>,
    /// It encodes batches while the next are gathered. A small file does without.
    worker: Option<Workers<RecordBatch, Result<Vec<u8>, ParquetError>>>,
    rows: Builder,
    /// The encoded bytes of `rows`.
    size: usize,
}

/// Gives the bytes of the file that are ready with these `rows`.
fn add(file: &Mutex<ArrowWriter<Vec<u8>>>, rows: &RecordBatch) -> Result<Vec<u8>, ParquetError> {
    let mut file = file.lock().expect("a job does not panic");
    file.write(rows).map(|()| std::mem::take(file.inner_mut()))
}

impl Groups {
    fn end_batch(&mut self, out: &mut dyn Write) -> Result<(), Error> {
        // Large records do not queue up, so that memory stays flat.
        let most = MOST_WAITING * BATCH_SIZE / std::mem::take(&mut self.size).max(BATCH_SIZE);
        let rows = self.rows.finish().map_err(failure)?.as_struct().into();
        match &mut self.worker {
            Some(worker) => worker.submit(rows),
            None => out.write_all(&add(&self.file, &rows).map_err(failure)?)?,
        }
        self.wait(most, out)
    }

    /// Returns when only so `many` batches are yet to be encoded.
    fn wait(&mut self, many: usize, out: &mut dyn Write) -> Result<(), Error> {
        while let Some(done) =
            self.worker.as_mut().filter(|it| it.pending() > many).and_then(Workers::collect)
        {
            out.write_all(&done.map_err(failure)?)?;
        }
        Ok(())
    }
}

impl Writer for Groups {
    /// Where a page ends depends on the records alone, and not on how they arrive.
    fn write(&mut self, records: Encoded, out: &mut dyn Write) -> Result<(), Error> {
        warm(records.bytes());
        for mut row in records.iter() {
            self.size += row.len();
            self.rows.push(&mut row);
            if self.size >= BATCH_SIZE {
                if self.worker.is_none() {
                    let file = Arc::clone(&self.file);
                    self.worker = Workers::start(1, move |rows| add(&file, &rows)).ok();
                }
                self.end_batch(out)?;
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, out: &mut dyn Write) -> Result<(), Error> {
        if self.size > 0 {
            self.end_batch(out)?;
        }
        self.wait(0, out)?;
        let mut file = self.file.lock().expect("a job does not panic");
        file.finish().map_err(failure)?;
        Ok(out.write_all(file.inner())?)
    }
}
