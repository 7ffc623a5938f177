//! Reads the footer of a file, and cuts its row groups into batches.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{Array, StructArray};
use memchr::memmem;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::arrow::{ArrowBinaryType, FieldLevels, ProjectionMask, parquet_to_arrow_field_levels};
use parquet::basic::Type as Physical;
use parquet::errors::ParquetError;
use parquet::file::metadata::{FileMetaData, ParquetMetaData, ParquetMetaDataReader};
use parquet::file::metadata::{ParquetMetaDataOptions, ParquetStatisticsPolicy::SkipAll};

use super::columns::{Cells, Shape};
use super::leaf::Leaf;
use super::pages::{MOST_BYTES, RowGroup, cause, read_at};
use super::{ENCRYPTED_MAGIC, MAGIC, schema, write};
use crate::flowfile::{BLOCK, Content};
use crate::format::binary::Decoded;
use crate::format::{Batch, Error, Found, Head, Next, Opened, ReadOptions, Reader, Remarks};
use crate::format::{Source, Visit};

/// Rows grow by their names when they become text.
const BATCH_SIZE: usize = BLOCK / 2;

/// The most values in the average row of a group. A run of nulls can be as long as it likes in a
/// file of any size.
const MOST_VALUES: u128 = 4_000_000;

pub fn open<'a>(source: Source<'a>, _: &ReadOptions) -> Result<Opened<'a>, Error> {
    let content = Arc::new(source.into_content()?);
    let in_footer = |cause: &str| Error::Invalid(format!("the Parquet file's footer: {cause}"));
    let options = ParquetMetaDataOptions::new()
        .with_column_stats_policy(SkipAll)
        .with_encoding_stats_policy(SkipAll)
        .with_size_stats_policy(SkipAll);
    let footer = footer(&content)?;
    let metadata = ParquetMetaDataReader::decode_metadata_with_options(&footer, Some(&options))
        .map_err(|error| in_footer(&format!("it is damaged ({})", cause(&error))))?;
    check_is_one_file(&content, &metadata, content.len() - 8 - footer.len() as u64)?;
    let columns = metadata.file_metadata().schema_descr().columns();
    let leaves = columns.iter().map(|column| Leaf::of(column));
    let leaves = leaves.collect::<Result<Vec<_>, _>>().map_err(|cause| in_footer(&cause))?;
    let (shape, levels) = plan(&metadata, &leaves).map_err(|error| in_footer(&cause(&error)))?;

    let head = Head {
        selector: "parquet".to_owned(),
        schema: Some(shape.schema()),
        // No one unit of time holds both the nanoseconds and the years of INT96.
        is_loose: leaves.contains(&Leaf::Plain(Physical::INT96)),
        ..Head::default()
    };
    let shape = Arc::new(shape);
    let groups =
        Groups { content, metadata, levels, shape, opened: 0, group: None, rows: 0, rest: None };
    Ok((head, Box::new(groups)))
}

/// A file ends with its footer, the footer's length and the magic number.
fn footer(content: &Content) -> Result<Vec<u8>, Error> {
    let size = content.len();
    let start = read_at(content, 0, size.min(4) as usize)?;
    if start == ENCRYPTED_MAGIC {
        return Err(Error::invalid("the Parquet file is encrypted; decrypt it first"));
    }
    if start != MAGIC {
        return Err(Error::invalid("this is not a Parquet file, which starts with \"PAR1\""));
    }
    let end = if size < 12 { Vec::new() } else { read_at(content, size - 8, 8)? };
    let Some((length, MAGIC)) = end.split_first_chunk() else {
        return Err(Error::Invalid(format!(
            "the Parquet file is cut at byte {size}, before its footer ends"
        )));
    };
    let length = u64::from(u32::from_le_bytes(*length));
    if length > (size - 12).min(MOST_BYTES as u64) {
        return Err(Error::Invalid(format!("the Parquet file's footer: it claims {length} bytes")));
    }
    Ok(read_at(content, size - 8 - length, length as usize)?)
}

/// Files that were joined, as by `cat`, end with a footer that knows only of the last one. Its
/// pages then seem to stop short of it by at least the size of the others.
fn check_is_one_file(
    content: &Content,
    metadata: &ParquetMetaData,
    footer_start: u64,
) -> Result<(), Error> {
    /// The last byte of a footer, its length, and the magic number twice.
    const SEAM: usize = 13;
    let columns = metadata.row_groups().iter().flat_map(|group| group.columns());
    let sizes = columns.map(|column| column.compressed_size().cast_unsigned());
    let unexplained = sizes.fold(footer_start, u64::saturating_sub);
    for start in (0..unexplained).step_by(BLOCK) {
        let length =
            ((unexplained - start).min(BLOCK as u64) + SEAM as u64).min(content.len() - start);
        let bytes = read_at(content, start, length as usize)?;
        for at in memmem::find_iter(&bytes, b"PAR1PAR1") {
            if let Some(&[0, a, b, c, d]) = bytes[..at].last_chunk()
                && u64::from(u32::from_le_bytes([a, b, c, d])) < start + at as u64
            {
                return Err(Error::Invalid(format!(
                    "another Parquet file starts at byte {}; give each as a file of its own",
                    start + (at + MAGIC.len()) as u64
                )));
            }
        }
    }
    Ok(())
}

/// How the columns nest, for us and for the crate.
fn plan(metadata: &ParquetMetaData, leaves: &[Leaf]) -> Result<(Shape, FieldLevels), ParquetError> {
    let physical = Arc::new(schema::physical(metadata.file_metadata().schema_descr())?);
    let file = FileMetaData::new(1, 0, None, None, Arc::clone(&physical), None);
    // Views point into the pages, so a long string in a dictionary is not copied for each row.
    let options =
        ArrowReaderOptions::new().with_arrow_binary_type(Some(ArrowBinaryType::BinaryView));
    let arrow = ArrowReaderMetadata::try_new(ParquetMetaData::new(file, vec![]).into(), options)?;
    let fields = arrow.schema().fields();
    let levels = parquet_to_arrow_field_levels(&physical, ProjectionMask::all(), Some(fields))?;
    let mut leaves = leaves.iter().copied();
    let shape = Shape::of_group(fields, &mut leaves).filter(|_| leaves.len() == 0);
    let shape = shape.ok_or_else(|| ParquetError::General("its schema is malformed".to_owned()))?;
    Ok((shape, levels))
}

struct Groups {
    content: Arc<Content>,
    metadata: ParquetMetaData,
    levels: FieldLevels,
    shape: Arc<Shape>,
    /// How many row groups have been opened.
    opened: usize,
    /// The one that is open, and how many rows it has left.
    group: Option<(ParquetRecordBatchReader, u64)>,
    /// How many rows have been decoded.
    rows: u64,
    /// Those of them that are in no batch yet, and how many of them make one.
    rest: Option<(Rows, usize)>,
}

impl Groups {
    fn open_group(&mut self) -> Result<(), String> {
        let group = self.metadata.row_group(self.opened);
        self.opened += 1;
        let count = |number: i64| u128::try_from(number).map_err(|_| "a count is negative");
        let (rows, mut values, mut bytes) = (count(group.num_rows())?, 0u128, 0u128);
        for column in group.columns() {
            let (count, stored) = (count(column.num_values())?, count(column.uncompressed_size())?);
            // A null takes as much room in an array as a value does.
            let width = match column.column_type() {
                Physical::FIXED_LEN_BYTE_ARRAY => column.column_descr().type_length().max(8),
                _ => 8,
            };
            values += count;
            bytes += stored.max(count * width as u128);
        }
        if rows == 0 && values == 0 {
            return Ok(());
        }
        if rows == 0 || values < rows {
            return Err(format!("it claims {rows} rows with {values} values"));
        }
        if values / rows > MOST_VALUES || bytes / rows > MOST_BYTES as u128 {
            let limit = MOST_BYTES >> 20;
            return Err(format!("a row passes the limit of {MOST_VALUES} values or {limit} MiB"));
        }
        let batch_rows = (BATCH_SIZE as u128 / (bytes / rows)).clamp(1, rows) as usize;
        let (content, metadata) = (&self.content, &self.metadata);
        let pages = RowGroup { content, metadata, group, open_bytes: Arc::default() };
        let reader = ParquetRecordBatchReader::try_new_with_row_groups(
            &self.levels,
            &pages,
            batch_rows,
            None,
        );
        self.group = Some((reader.map_err(|error| cause(&error))?, rows as u64));
        Ok(())
    }

    fn decode(&mut self) -> Result<Option<StructArray>, String> {
        loop {
            match &mut self.group {
                Some((reader, left)) => match reader.next().transpose().map_err(|it| cause(&it))? {
                    Some(batch) if batch.num_rows() as u64 <= *left => {
                        *left -= batch.num_rows() as u64;
                        return Ok(Some(batch.into()));
                    }
                    None if *left == 0 => self.group = None,
                    _ => return Err("it does not have as many rows as the footer says".to_owned()),
                },
                None if self.opened == self.metadata.num_row_groups() => return Ok(None),
                None => self.open_group()?,
            }
        }
    }
}

impl Reader for Groups {
    fn next(&mut self) -> Result<Next, Error> {
        let (mut rows, most) = match self.rest.take() {
            Some(rest) => rest,
            None => {
                let decoded = self.decode().map_err(|cause| {
                    let (group, row) = (self.opened, self.rows + 1);
                    Error::Invalid(format!(
                        "row group {group} cannot be read from row {row}: {cause}"
                    ))
                })?;
                let Some(array) = decoded else { return Ok(Next::End) };
                let (shape, rows_before, count) = (Arc::clone(&self.shape), self.rows, array.len());
                self.rows += count as u64;
                let batches = Cells::new(&shape, &array).string_bytes() / BLOCK + 1;
                (Rows { shape, array, rows_before, range: 0..count }, count.div_ceil(batches))
            }
        };
        if rows.range.len() > most {
            let end = rows.range.start + most;
            self.rest = Some((Rows { range: end..rows.range.end, ..rows.clone() }, most));
            rows.range.end = end;
        }
        Ok(Next::Batch(Box::new(rows)))
    }
}

#[derive(Clone)]
struct Rows {
    shape: Arc<Shape>,
    array: StructArray,
    /// How many rows come before the array.
    rows_before: u64,
    range: Range<usize>,
}

impl Batch for Rows {
    fn each(&self, _: &mut Remarks, visit: Visit) -> Result<(), Error> {
        let Range { start, end } = self.range;
        let columns = self.shape.localized(&self.array.slice(start, end - start));
        let cells = Cells::of_columns(&self.shape, &columns);
        for row in 0..end - start {
            let number = self.rows_before + (start + row) as u64 + 1;
            let value = cells
                .value(row)
                .map_err(|cause| Error::Invalid(format!("row {number}: {cause}")))?;
            let entry = Decoded {
                noun: "row",
                number,
                value: Cell::new(Some(value)),
                decode_again: &|| cells.value(row),
                file_of_it: &|| {
                    write::file_of(&self.shape.schema(), &cells.value(row).unwrap_or_default())
                },
            };
            if visit(Found::Record(&entry)).is_break() {
                break;
            }
        }
        Ok(())
    }
}
