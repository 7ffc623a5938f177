//! The columns of a file that is being read, and the values of a row in their arrays.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type, Int32Type, Int64Type};
use arrow_array::{Array, ArrayRef, BinaryViewArray, BooleanArray, FixedSizeBinaryArray};
use arrow_array::{StringArray, StructArray};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DataType as ArrowType, Fields};

use super::leaf::Leaf;
use crate::flowfile::BLOCK;
use crate::format::binary::{UniqueNames, in_field};
use crate::json;
use crate::record::{Column, DataType, Field, Schema, Value};
use crate::sys::parallel::warm;

pub enum Shape {
    Leaf(Leaf),
    List(Box<Shape>),
    /// Its keys and its values.
    Map(Box<[Shape; 2]>),
    Group(Vec<Member>),
}

pub struct Member {
    name: String,
    /// The name as JSON spells it.
    spelling: String,
    is_required: bool,
    shape: Shape,
}

impl Shape {
    /// `leaves` are the file's columns, in the order in which `fields` hold them.
    pub fn of_group(fields: &Fields, leaves: &mut dyn Iterator<Item = Leaf>) -> Option<Shape> {
        let mut names = UniqueNames::default();
        let members = fields.iter().map(|field| {
            let (name, shape) = (names.take(field.name()), Shape::of(field.data_type(), leaves)?);
            let (spelling, is_required) = (json::quote(&name), !field.is_nullable());
            Some(Member { name, spelling, is_required, shape })
        });
        members.collect::<Option<_>>().map(Shape::Group)
    }

    fn of(kind: &ArrowType, leaves: &mut dyn Iterator<Item = Leaf>) -> Option<Shape> {
        Some(match kind {
            ArrowType::Struct(fields) => Shape::of_group(fields, leaves)?,
            ArrowType::List(element) => Shape::List(Shape::of(element.data_type(), leaves)?.into()),
            ArrowType::Map(entry, _) => {
                let Shape::Group(pair) = Shape::of(entry.data_type(), leaves)? else { return None };
                let pair: Vec<_> = pair.into_iter().map(|member| member.shape).collect();
                Shape::Map(pair.try_into().ok()?)
            }
            _ => Shape::Leaf(leaves.next()?),
        })
    }

    /// The columns of `array`, which another thread has decoded, made quick to read on this one.
    pub fn localized(&self, array: &StructArray) -> Vec<ArrayRef> {
        let Shape::Group(members) = self else { return Vec::new() };
        let localize = |(member, column): (&Member, &ArrayRef)| match member.shape {
            Shape::Leaf(Leaf::Text) if let Some(text) = gathered(column.as_binary_view()) => {
                Arc::new(text)
            }
            _ => {
                column.as_primitive_opt::<Int32Type>().inspect(|it| warm(it.values()));
                column.as_primitive_opt::<Int64Type>().inspect(|it| warm(it.values()));
                column.as_primitive_opt::<Float64Type>().inspect(|it| warm(it.values()));
                Arc::clone(column)
            }
        };
        members.iter().zip(array.columns()).map(localize).collect()
    }

    pub fn schema(&self) -> Schema {
        let Shape::Group(members) = self else { return Schema::default() };
        let column = |it: &Member| Column { kind: it.shape.kind(), is_required: it.is_required };
        members.iter().map(|member| (&member.name, column(member))).collect()
    }

    fn kind(&self) -> DataType {
        match self {
            Shape::Leaf(leaf) => leaf.kind(),
            Shape::List(element) => DataType::List(element.kind().into()),
            Shape::Map(pair) => DataType::Map(pair[1].kind().into()),
            Shape::Group(_) => DataType::Record(self.schema()),
        }
    }
}

/// Short strings in one buffer, which is checked far faster than each of them. None if one is not
/// UTF-8, or if they are too large to copy.
fn gathered(strings: &BinaryViewArray) -> Option<StringArray> {
    let size: usize = strings.lengths().map(|length| length as usize).sum();
    let mut bytes = (size <= 4 * BLOCK).then(|| Vec::with_capacity(size))?;
    strings.bytes_iter().for_each(|string| bytes.extend_from_slice(string));
    let ends = OffsetBuffer::from_lengths(strings.lengths().map(|length| length as usize));
    StringArray::try_new(ends, bytes.into(), strings.nulls().cloned()).ok()
}

/// An array, with its type found once for all its rows.
pub struct Cells<'a> {
    nulls: Option<&'a NullBuffer>,
    values: Values<'a>,
}

enum Values<'a> {
    Boolean(&'a BooleanArray),
    Int32(Leaf, &'a [i32]),
    Int64(Leaf, &'a [i64]),
    Float(&'a [f32]),
    Double(&'a [f64]),
    Text(&'a StringArray),
    Bytes(Leaf, &'a BinaryViewArray),
    Fixed(Leaf, &'a FixedSizeBinaryArray),
    List(&'a [i32], Box<Cells<'a>>),
    Map(&'a [i32], Box<[Cells<'a>; 2]>),
    Group(&'a [Member], Vec<Cells<'a>>),
}

impl<'a> Cells<'a> {
    /// `array` is of the type that `shape` was made from.
    pub fn new(shape: &'a Shape, array: &'a dyn Array) -> Self {
        let values = match shape {
            &Shape::Leaf(leaf) => match array.data_type() {
                ArrowType::Boolean => Values::Boolean(array.as_boolean()),
                ArrowType::Int32 => Values::Int32(leaf, array.as_primitive::<Int32Type>().values()),
                ArrowType::Int64 => Values::Int64(leaf, array.as_primitive::<Int64Type>().values()),
                ArrowType::Float32 => Values::Float(array.as_primitive::<Float32Type>().values()),
                ArrowType::Float64 => Values::Double(array.as_primitive::<Float64Type>().values()),
                ArrowType::Utf8 => Values::Text(array.as_string()),
                ArrowType::BinaryView => Values::Bytes(leaf, array.as_binary_view()),
                _ => Values::Fixed(leaf, array.as_fixed_size_binary()),
            },
            Shape::List(element) => {
                let list = array.as_list::<i32>();
                Values::List(list.value_offsets(), Cells::new(element, list.values()).into())
            }
            Shape::Map(pair) => {
                let map = array.as_map();
                let pair = [Cells::new(&pair[0], map.keys()), Cells::new(&pair[1], map.values())];
                Values::Map(map.value_offsets(), pair.into())
            }
            Shape::Group(_) => Self::of_columns(shape, array.as_struct().columns()).values,
        };
        Cells { nulls: array.nulls(), values }
    }

    /// For a group that is never null.
    pub fn of_columns(shape: &'a Shape, columns: &'a [ArrayRef]) -> Self {
        let members = if let Shape::Group(members) = shape { &members[..] } else { &[] };
        let cells = members.iter().zip(columns).map(|(it, column)| Cells::new(&it.shape, column));
        Cells { nulls: None, values: Values::Group(members, cells.collect()) }
    }

    /// The bytes in its strings, of which a dictionary may hold far fewer.
    pub fn string_bytes(&self) -> usize {
        match &self.values {
            Values::Bytes(_, array) => array.lengths().map(|length| length as usize).sum(),
            Values::List(_, elements) => elements.string_bytes(),
            Values::Map(_, pair) => pair.iter().map(Cells::string_bytes).sum(),
            Values::Group(_, columns) => columns.iter().map(Cells::string_bytes).sum(),
            _ => 0,
        }
    }

    #[inline]
    pub fn value(&self, row: usize) -> Result<Value<'a>, String> {
        if self.nulls.is_some_and(|nulls| nulls.is_null(row)) {
            return Ok(Value::Null);
        }
        match &self.values {
            Values::Boolean(array) => Ok(Value::Boolean(array.value(row))),
            Values::Int32(leaf, all) => leaf.of_whole(all[row].into()),
            Values::Int64(leaf, all) => leaf.of_whole(all[row]),
            Values::Float(all) => Ok(Value::of_f32(all[row])),
            Values::Double(all) => Ok(Value::Float(all[row])),
            Values::Text(array) => Ok(Value::Text(array.value(row).into())),
            Values::Bytes(leaf, array) => leaf.of_bytes(array.value(row)),
            Values::Fixed(leaf, array) => leaf.of_bytes(array.value(row)),
            Values::List(offsets, elements) => elements.list(span(offsets, row)),
            Values::Map(offsets, pair) => Cells::map(pair, span(offsets, row)),
            Values::Group(members, columns) => Cells::group(members, columns, row),
        }
    }

    fn list(&self, span: Range<usize>) -> Result<Value<'a>, String> {
        span.map(|at| self.value(at)).collect::<Result<_, _>>().map(Value::List)
    }

    /// A key of any type becomes its text.
    fn map([keys, values]: &[Self; 2], span: Range<usize>) -> Result<Value<'a>, String> {
        let fields = span.map(|at| {
            let key = match keys.value(at)? {
                Value::Text(text) => text,
                other => other.text().ok_or("a key is null")?.into_owned().into(),
            };
            Ok(Field::new(key, values.value(at)?))
        });
        fields.collect::<Result<_, String>>().map(Value::Record)
    }

    fn group(members: &'a [Member], columns: &[Self], row: usize) -> Result<Value<'a>, String> {
        let mut fields = Vec::with_capacity(members.len());
        for (Member { name, spelling, .. }, cells) in members.iter().zip(columns) {
            let mut add =
                |value| fields.push(Field { name: name.into(), spelling: Some(spelling), value });
            // The most common values are made where they are to lie, which saves slow moves.
            match &cells.values {
                _ if cells.nulls.is_some_and(|nulls| nulls.is_null(row)) => add(Value::Null),
                Values::Text(array) => add(Value::Text(array.value(row).into())),
                Values::Int64(Leaf::Plain(_), all) => add(Value::Integer(all[row])),
                _ => add(cells.value(row).map_err(|cause| in_field(name, cause))?),
            }
        }
        Ok(Value::Record(fields.into()))
    }
}

fn span(offsets: &[i32], row: usize) -> Range<usize> {
    offsets[row] as usize..offsets[row + 1] as usize
}
