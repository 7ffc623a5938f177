//! The columns of a table and their types, whatever its format.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::fields::Record;
use super::number::Digits;
use super::time::Unit;
use super::value::Value;
use crate::json::Kind;
use crate::text::excerpt;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    pub columns: IndexMap<String, Column>,
    /// The Avro schema that it was read from, which also names its records, enums and unions.
    pub avro: Option<Arc<str>>,
    /// The columns whose types a survey does not widen. A value that does not fit fails instead.
    pub fixed: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub kind: DataType,
    /// It is never null.
    pub is_required: bool,
}

/// The elements of a list and the values of a map may be null.
#[derive(Clone, Debug, PartialEq)]
pub enum DataType {
    /// No value has been anything else.
    Null,
    Boolean,
    Int32,
    Int64,
    Float32,
    Float64,
    Decimal {
        precision: u32,
        scale: u32,
    },
    /// Any value fits, as its [text](Value::text).
    Text,
    Bytes,
    Date,
    Time(Unit),
    Timestamp {
        unit: Unit,
        is_utc: bool,
    },
    List(Box<DataType>),
    /// Its values are records, with any keys.
    Map(Box<DataType>),
    Record(Schema),
}

impl From<DataType> for Column {
    fn from(kind: DataType) -> Self {
        Column { kind, is_required: false }
    }
}

impl<N: Into<String>, C: Into<Column>> FromIterator<(N, C)> for Schema {
    fn from_iter<I: IntoIterator<Item = (N, C)>>(columns: I) -> Self {
        let columns = columns.into_iter().map(|(name, column)| (name.into(), column.into()));
        Schema { columns: columns.collect(), ..Schema::default() }
    }
}

impl Schema {
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.columns.keys().map(String::as_str)
    }

    /// The value of `record` for each column. Only null may be left without one.
    #[inline]
    pub fn cells<'r>(&self, record: &'r Record<'r>) -> Result<Vec<&'r Value<'r>>, String> {
        let mut cells =
            place(record, |name, value, likely| match find(&self.columns, name, likely) {
                None if !value.is_null() => Err(format!(
                    "the field {} was not there when the columns were found; give --keep",
                    excerpt(name)
                )),
                found => Ok(found),
            })?;
        cells.resize(self.columns.len(), Value::MISSING);
        Ok(cells)
    }
}

/// Gives the value for each column. `column_of` finds the one for a field, given where it is
/// likely to be. A name that comes twice gains `_2`.
#[inline]
pub(super) fn place<'r>(
    record: &'r Record<'r>,
    mut column_of: impl FnMut(&str, &Value, usize) -> Result<Option<usize>, String>,
) -> Result<Vec<&'r Value<'r>>, String> {
    const MOST_REPEATS: usize = 100;
    let (mut cells, mut next) = (Vec::with_capacity(record.fields().len()), 0);
    for field in record.present() {
        let (mut found, mut suffix) = (column_of(&field.name, &field.value, next)?, 1);
        while found.and_then(|at| cells.get(at)).is_some_and(|cell: &&Value| !cell.is_missing()) {
            suffix += 1;
            if suffix > MOST_REPEATS {
                let name = excerpt(&field.name);
                return Err(format!("the key {name} is repeated more than {MOST_REPEATS} times"));
            }
            found = column_of(&format!("{}_{suffix}", field.name), &field.value, next)?;
        }
        if let Some(column) = found {
            cells.resize(cells.len().max(column + 1), Value::MISSING);
            (cells[column], next) = (&field.value, column + 1);
        }
    }
    Ok(cells)
}

/// Keys mostly come in the same order, so the `likely` place is tried before the hash.
#[inline]
pub fn find<T>(columns: &IndexMap<String, T>, name: &str, likely: usize) -> Option<usize> {
    match columns.get_index(likely) {
        Some((known, _)) if known == name => Some(likely),
        _ => columns.get_index_of(name),
    }
}

impl Column {
    /// Whether `value` is of this column's type, and can be stored in it with nothing lost.
    pub fn holds(&self, value: &Value) -> bool {
        if value.is_null() { !self.is_required } else { self.kind.holds(value) }
    }
}

impl DataType {
    fn holds(&self, value: &Value) -> bool {
        match (self, value) {
            (_, Value::Missing | Value::Null) => true,
            (DataType::Boolean, Value::Boolean(_)) | (DataType::Bytes, Value::Bytes(_)) => true,
            (DataType::Text, Value::Text(_) | Value::Quoted(_)) => true,
            (DataType::Int32, _) => value.to_i64().is_some_and(|it| i32::try_from(it).is_ok()),
            (DataType::Int64, _) => value.to_i64().is_some(),
            (DataType::Float32, _) => value.to_f64().is_some_and(|float| {
                float.is_nan() || Value::of_f32(float as f32).to_f64() == Some(float)
            }),
            (DataType::Float64, Value::Float(_)) => true,
            (DataType::Float64, _) => {
                let text = value.text().filter(|_| value.kind() == Kind::Number);
                text.is_some_and(|it| Digits::of(&it).is_some_and(|all| all.survives_double(&it)))
            }
            (&DataType::Decimal { precision: precision @ ..=18, scale }, _) => {
                value.to_short_unscaled(precision, scale).is_some()
            }
            (DataType::Decimal { precision, scale }, _) => value
                .to_unscaled(*scale)
                .is_some_and(|digits| digits.trim_start_matches('-').len() <= *precision as usize),
            (DataType::Date, _) => value.to_date().is_some(),
            (DataType::Time(unit), _) => value.to_time_count(*unit).is_some(),
            (DataType::Timestamp { unit, .. }, _) => value.to_timestamp_count(*unit).is_some(),
            (DataType::List(kind), Value::List(elements)) => {
                elements.iter().all(|element| kind.holds(element))
            }
            (DataType::Map(kind), Value::Record(record)) => {
                record.fields().iter().all(|field| kind.holds(&field.value))
            }
            (DataType::Record(schema), Value::Record(record)) => {
                let fits = |field: &super::Field| {
                    schema.columns.get(&*field.name).is_some_and(|it| it.holds(&field.value))
                };
                record.present().count() == schema.columns.len() && record.present().all(fits)
            }
            _ => false,
        }
    }
}
