//! Cells as the values of records.

use super::{Cell, Dialect, Kind};
use crate::record::{DataType, Date, DecimalSeparator, Time, Timestamp, Unit, Value, as_plain};
use crate::text::from_hex;

impl Kind {
    /// What does not look as its column says, such as `infinity` or a date in SQLite that is
    /// written some other way, comes as it is.
    #[inline]
    pub fn value<'a>(&self, cell: Cell<'a>, dialect: Dialect) -> Value<'a> {
        let plain = match cell {
            Cell::Null => return Value::Null,
            Cell::Text(text) => {
                return self.read(text, dialect).unwrap_or(Value::Text(text.into()));
            }
            Cell::Integer(whole) => Value::Integer(whole),
            Cell::Float(float) => Value::Float(float),
            Cell::Bytes(bytes) => Value::Bytes(bytes.into()),
        };
        match (self, cell) {
            (Kind::Boolean, Cell::Integer(truth @ 0..=1)) => Value::Boolean(truth == 1),
            (Kind::Decimal(Some((_, scale))), _) => {
                let scale = (*scale).clamp(0, 100).cast_unsigned();
                plain.to_unscaled(scale).map_or(plain, |digits| Value::of_unscaled(&digits, scale))
            }
            _ => plain,
        }
    }

    #[inline]
    fn read<'a>(&self, text: &'a str, dialect: Dialect) -> Option<Value<'a>> {
        match self {
            Kind::Any | Kind::Text(_) | Kind::Other => None,
            Kind::Boolean => match text {
                "t" | "1" => Some(Value::Boolean(true)),
                "f" | "0" => Some(Value::Boolean(false)),
                _ => None,
            },
            Kind::Integer => text.parse().ok().map(Value::Integer).or_else(|| decimal(text)),
            Kind::Float { .. } => text.parse().ok().map(Value::Float),
            Kind::Decimal(_) => decimal(text),
            Kind::Bytes if dialect != Dialect::Postgres => None,
            Kind::Bytes => from_hex(text.strip_prefix("\\x")?).map(|it| Value::Bytes(it.into())),
            Kind::Date => Date::parse(text).map(Value::Date),
            Kind::Time { .. } => time_of_day(text).map(Value::Time),
            Kind::Timestamp { is_zoned, .. } => Timestamp::parse(text).map(|time| {
                Value::Timestamp(Timestamp { is_utc: time.is_utc || *is_zoned, ..time })
            }),
            Kind::Json => Value::parse_untidy(text).ok(),
            Kind::Array(element) => element.read_array(&mut text.strip_prefix('{')?),
        }
    }

    /// PostgreSQL's `{1,NULL,"a \"b\""}`, from after its opening brace.
    fn read_array(&self, rest: &mut &str) -> Option<Value<'static>> {
        let mut elements = Vec::new();
        loop {
            let mut characters = rest.chars();
            let text = match characters.next()? {
                first @ ('}' | ',' | '{') => {
                    *rest = characters.as_str();
                    match first {
                        '}' => return Some(Value::List(elements)),
                        '{' => elements.push(self.read_array(rest)?),
                        _ => {}
                    }
                    continue;
                }
                '"' => {
                    let mut text = String::new();
                    while let Some(character) = characters.next().filter(|it| *it != '"') {
                        text.push(if character == '\\' { characters.next()? } else { character });
                    }
                    *rest = characters.as_str();
                    Some(text)
                }
                _ => {
                    let (bare, after) = rest.split_at(rest.find([',', '}'])?);
                    *rest = after;
                    (bare != "NULL").then(|| bare.to_owned())
                }
            };
            let cell = text.as_deref().map_or(Cell::Null, Cell::Text);
            elements.push(self.value(cell, Dialect::Postgres).into_owned());
        }
    }

    /// Its type in a schema, if the declaration settles that.
    pub fn data_type(&self) -> Option<DataType> {
        let unit = |digits: u8| match digits {
            0..=3 => Unit::Millis,
            _ => Unit::Micros,
        };
        Some(match *self {
            Kind::Boolean => DataType::Boolean,
            Kind::Integer => DataType::Int64,
            Kind::Float { is_single: true } => DataType::Float32,
            Kind::Float { is_single: false } => DataType::Float64,
            Kind::Decimal(size) => {
                let (precision, scale) = size?;
                let scale = u32::try_from(scale).ok().filter(|scale| *scale <= precision)?;
                DataType::Decimal { precision, scale }
            }
            Kind::Text(_) | Kind::Json | Kind::Other => DataType::Text,
            Kind::Bytes => DataType::Bytes,
            Kind::Date => DataType::Date,
            Kind::Time { digits } => DataType::Time(unit(digits)),
            Kind::Timestamp { digits, is_zoned } => {
                DataType::Timestamp { unit: unit(digits), is_utc: is_zoned }
            }
            Kind::Array(ref element) => DataType::List(element.data_type()?.into()),
            Kind::Any => return None,
        })
    }
}

fn decimal(text: &str) -> Option<Value<'_>> {
    as_plain(text, DecimalSeparator::Point).map(|_| Value::Decimal(text.into()))
}

/// `09:30`, with any seconds and no offset.
pub(super) fn time_of_day(text: &str) -> Option<Time> {
    let is_plain = text.as_bytes().get(2) == Some(&b':')
        && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b':' || byte == b'.');
    let time: jiff::civil::Time = text.parse().ok().filter(|_| is_plain)?;
    Some(Time(time.duration_since(jiff::civil::Time::midnight()).as_nanos() as i64))
}
