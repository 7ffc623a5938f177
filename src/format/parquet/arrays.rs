//! Turns records into rows of bytes on any thread, and those into Arrow's arrays on one.
//!
//! In a row each value starts with a byte that says whether it is there. A number follows as it
//! is stored, a string or a list after its length, and a group as its members.

use std::mem::take;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, BinaryArray, BooleanArray, FixedSizeBinaryArray, Float32Array};
use arrow_array::{Float64Array, Int32Array, Int64Array, ListArray, MapArray, StructArray};
use arrow_buffer::{Buffer, NullBufferBuilder, OffsetBuffer};
use arrow_schema::{ArrowError, DataType as ArrowType, Field as ArrowField};

use super::schema::DecimalStore;
use crate::format::binary::{self, in_field, misfit, unit_name};
use crate::format::csv;
use crate::format::write::append;
use crate::record::{Column, DataType, Date, Field, Projection, Record, Schema, Unit, Value};

const ABSENT: u8 = 0;
const PRESENT: u8 = 1;

pub fn put_row(schema: &Schema, record: &Record, out: &mut Vec<u8>) -> Result<(), String> {
    out.push(PRESENT);
    let mut cells = schema.columns.iter().zip(schema.cells(record)?);
    cells.try_for_each(|((name, column), cell)| put_cell(name, column, cell, out))
}

/// As [`put_row`], for a row of text. The outputs of `projection` are the columns of `schema`.
#[inline]
pub fn copy_row(
    schema: &Schema,
    projection: &Projection,
    (row, layout): (&csv::Row, &csv::Layout),
    edited: &[Field],
    out: &mut Vec<u8>,
) -> Result<(), String> {
    out.push(PRESENT);
    for ((name, column), &(_, at)) in schema.columns.iter().zip(&projection.outputs) {
        match (projection.changed(at, edited), row.cells.get(at)) {
            (Some(value), _) => put_cell(name, column, value, out)?,
            (None, Some(&cell))
                if matches!(column.kind, DataType::Text) && cell.is_clean && !cell.is_empty() =>
            {
                put_length(cell.end - cell.start, out);
                append(out, &row.text.as_bytes()[cell.start..], cell.end - cell.start);
            }
            (None, _) => put_cell(name, column, &layout.value(row, at), out)?,
        }
    }
    Ok(())
}

#[inline]
fn put_cell(name: &str, column: &Column, cell: &Value, out: &mut Vec<u8>) -> Result<(), String> {
    if column.is_required && cell.is_null() {
        return Err(in_field(name, misfit(cell, "")));
    }
    put(&column.kind, cell, out).map_err(|cause| in_field(name, cause))
}

#[inline]
fn put(kind: &DataType, value: &Value, out: &mut Vec<u8>) -> Result<(), String> {
    match (kind, value) {
        (_, Value::Missing | Value::Null) => out.push(ABSENT),
        (DataType::Record(schema), Value::Record(record)) => {
            put_row(schema, record, out)?;
            if schema.columns.is_empty() {
                // It is stored as a map with no entries.
                out.extend(0u32.to_ne_bytes());
            }
        }
        (DataType::List(kind), Value::List(elements)) => {
            put_length(elements.len(), out);
            elements.iter().try_for_each(|element| put(kind, element, out))?;
        }
        (DataType::Map(kind), Value::Record(record)) => {
            put_length(record.present().count(), out);
            for field in record.present() {
                out.push(PRESENT);
                put_string(field.name.as_bytes(), out);
                put(kind, &field.value, out).map_err(|cause| in_field(&field.name, cause))?;
            }
        }
        _ => put_scalar(kind, value, out).ok_or_else(|| misfit(value, &name_of(kind)))?,
    }
    Ok(())
}

/// None if the value does not fit.
#[inline]
fn put_scalar(kind: &DataType, value: &Value, out: &mut Vec<u8>) -> Option<()> {
    match (kind, value) {
        (DataType::Text, _) => put_string(value.text()?.as_bytes(), out),
        (DataType::Bytes, _) => put_string(&binary::bytes_of(value)?, out),
        (DataType::Boolean, Value::Boolean(truth)) => put_fixed(&[(*truth).into()], out),
        (DataType::Int32, _) => put_fixed(&i32::try_from(value.to_i64()?).ok()?.to_ne_bytes(), out),
        (DataType::Int64, _) => put_fixed(&value.to_i64()?.to_ne_bytes(), out),
        (DataType::Float32, _) => put_fixed(&binary::single_of(value)?.to_ne_bytes(), out),
        (DataType::Float64, _) => put_fixed(&binary::double_of(value)?.to_ne_bytes(), out),
        (DataType::Date, _) => put_fixed(&value.to_date().map(|Date(it)| it.to_ne_bytes())?, out),
        (DataType::Time(Unit::Millis), _) => {
            put_fixed(&(binary::time_count(value, Unit::Millis)? as i32).to_ne_bytes(), out);
        }
        (&DataType::Time(unit), _) => {
            put_fixed(&binary::time_count(value, unit)?.to_ne_bytes(), out)
        }
        (&DataType::Timestamp { unit, .. }, _) => {
            put_fixed(&value.to_timestamp_count(unit)?.to_ne_bytes(), out);
        }
        (&DataType::Decimal { precision, scale }, _) => {
            let digits = || binary::unscaled_of(value, precision.max(1), scale);
            let short = || value.to_short_unscaled(precision.max(1), scale);
            match DecimalStore::of(precision, scale) {
                DecimalStore::Int32 => put_fixed(&(short()? as i32).to_ne_bytes(), out),
                DecimalStore::Int64 => put_fixed(&short()?.to_ne_bytes(), out),
                DecimalStore::Fixed(size) => {
                    put_fixed(&binary::twos_complement(&digits()?, Some(size))?, out);
                }
                DecimalStore::Text => put_string(digits().and(value.text())?.as_bytes(), out),
            }
        }
        _ => return None,
    }
    Some(())
}

#[inline]
fn put_fixed(bytes: &[u8], out: &mut Vec<u8>) {
    out.push(PRESENT);
    out.extend_from_slice(bytes);
}

/// A row in which it would wrap is refused for its size.
#[inline]
fn put_length(length: usize, out: &mut Vec<u8>) {
    put_fixed(&(length as u32).to_ne_bytes(), out);
}

#[inline]
fn put_string(bytes: &[u8], out: &mut Vec<u8>) {
    put_length(bytes.len(), out);
    out.extend_from_slice(bytes);
}

fn name_of(kind: &DataType) -> String {
    let name = match *kind {
        DataType::Null => "null",
        DataType::Boolean => "boolean",
        DataType::Int32 => "int",
        DataType::Int64 => "long",
        DataType::Float32 => "float",
        DataType::Float64 => "double",
        DataType::Decimal { precision, scale } => return format!("decimal({precision},{scale})"),
        DataType::Text => "string",
        DataType::Bytes => "bytes (as base64)",
        DataType::Date => "date",
        DataType::Time(unit) => return format!("time-{}", unit_name(unit)),
        DataType::Timestamp { unit, .. } => return format!("timestamp-{}", unit_name(unit)),
        DataType::List(_) => "array",
        DataType::Map(_) => "map",
        DataType::Record(_) => "record",
    };
    name.to_owned()
}

/// Collects the values of one field.
pub struct Builder {
    field: ArrowField,
    form: Form,
    nulls: NullBufferBuilder,
    data: Vec<u8>,
    /// Where each string or list ends.
    ends: Vec<i32>,
    children: Vec<Builder>,
}

#[derive(Clone, Copy)]
enum Form {
    Fixed(usize),
    String,
    List,
    Group,
}

impl Builder {
    pub fn new(field: &ArrowField) -> Self {
        let (form, children) = match field.data_type() {
            ArrowType::Struct(fields) => (Form::Group, &fields[..]),
            ArrowType::List(it) | ArrowType::Map(it, _) => (Form::List, std::slice::from_ref(it)),
            ArrowType::Binary => (Form::String, &[][..]),
            &ArrowType::FixedSizeBinary(size) => (Form::Fixed(size as usize), &[][..]),
            other => (Form::Fixed(other.primitive_width().unwrap_or(1)), &[][..]),
        };
        Builder {
            field: field.clone(),
            form,
            nulls: NullBufferBuilder::new(0),
            data: Vec::new(),
            ends: vec![0],
            children: children.iter().map(|child| Builder::new(child)).collect(),
        }
    }

    /// Takes one value from the start of `row`.
    #[inline(always)]
    pub fn push(&mut self, row: &mut &[u8]) {
        if next(row, 1) == [ABSENT] {
            return self.push_null();
        }
        self.nulls.append_non_null();
        match self.form {
            Form::Fixed(8) => self.data.extend_from_slice(next(row, 8)),
            Form::Fixed(4) => self.data.extend_from_slice(next(row, 4)),
            Form::Fixed(size) => self.data.extend_from_slice(next(row, size)),
            Form::String => {
                let length = next_length(row);
                append(&mut self.data, row, length);
                next(row, length);
                self.ends.push(self.data.len() as i32);
            }
            Form::List => self.push_list(row),
            Form::Group => self.push_group(row),
        }
    }

    #[inline(never)]
    fn push_list(&mut self, row: &mut &[u8]) {
        let elements = &mut self.children[0];
        (0..next_length(row)).for_each(|_| elements.push(row));
        self.ends.push(elements.nulls.len() as i32);
    }

    #[inline(never)]
    fn push_group(&mut self, row: &mut &[u8]) {
        for child in &mut self.children {
            child.push(row);
        }
    }

    fn push_null(&mut self) {
        self.nulls.append_null();
        match self.form {
            Form::Fixed(size) => self.data.resize(self.data.len() + size, 0),
            Form::String | Form::List => self.ends.push(self.ends[self.ends.len() - 1]),
            Form::Group => self.children.iter_mut().for_each(Builder::push_null),
        }
    }

    /// The values so far. The builder is left empty.
    pub fn finish(&mut self) -> Result<ArrayRef, ArrowError> {
        // A required field has nulls only where the group around it is null.
        let nulls = self.nulls.finish().filter(|_| self.field.is_nullable());
        // A copy, which is aligned for any type.
        let data = Buffer::from_slice_ref(&self.data);
        self.data.clear();
        let offsets = OffsetBuffer::new(take(&mut self.ends).into());
        self.ends.reserve(offsets.len());
        self.ends.push(0);
        let children = self.children.iter_mut().map(Builder::finish);
        let mut children = children.collect::<Result<Vec<_>, _>>()?;
        Ok(match self.field.data_type().clone() {
            ArrowType::Boolean => {
                Arc::new(BooleanArray::new(data.iter().map(|byte| *byte != 0).collect(), nulls))
            }
            ArrowType::Int32 => Arc::new(Int32Array::try_new(data.into(), nulls)?),
            ArrowType::Int64 => Arc::new(Int64Array::try_new(data.into(), nulls)?),
            ArrowType::Float32 => Arc::new(Float32Array::try_new(data.into(), nulls)?),
            ArrowType::Float64 => Arc::new(Float64Array::try_new(data.into(), nulls)?),
            ArrowType::FixedSizeBinary(size) => {
                Arc::new(FixedSizeBinaryArray::try_new(size, data, nulls)?)
            }
            ArrowType::Struct(fields) => Arc::new(StructArray::try_new(fields, children, nulls)?),
            ArrowType::List(element) => {
                Arc::new(ListArray::try_new(element, offsets, children.remove(0), nulls)?)
            }
            ArrowType::Map(entry, is_sorted) => {
                let entries = children[0].as_struct().clone();
                Arc::new(MapArray::try_new(entry, offsets, entries, nulls, is_sorted)?)
            }
            _ => Arc::new(BinaryArray::try_new(offsets, data, nulls)?),
        })
    }
}

#[inline]
fn next<'a>(row: &mut &'a [u8], length: usize) -> &'a [u8] {
    row.split_off(..length).expect("a row that was put with the same schema")
}

#[inline]
fn next_length(row: &mut &[u8]) -> usize {
    u32::from_ne_bytes(next(row, 4).try_into().expect("four bytes")) as usize
}
