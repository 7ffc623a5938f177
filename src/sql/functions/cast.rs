//! `CAST`, which fails on a value that is not of its type.

use bigdecimal::RoundingMode;

use super::dates::day_and_time;
use super::numbers::rounded;
use super::{Call, Outcome};
use crate::record::{Time, Unit, Value};
use crate::sql::cell::{Cell, Kind};
use crate::sql::culprit;

/// Each type with its other names.
const TYPES: [&str; 10] = [
    "integer int bigint smallint tinyint mediumint hugeint long int2 int4 int8 signed",
    "decimal numeric dec number",
    "double float real",
    "text varchar char character nchar nvarchar varchar2 clob string",
    "boolean bool",
    "date",
    "time",
    "timestamp datetime",
    "json",
    "blob binary varbinary",
];

/// The first name of the type that `name`, in lower case, stands for.
pub fn type_named(name: &str) -> Option<&'static str> {
    TYPES.iter().find(|names| names.split(' ').any(|it| it == name))?.split(' ').next()
}

/// Takes a value, the name of a type, and for a decimal its places.
pub fn cast(call: &Call) -> Outcome {
    let (cell, target) = (&call.arguments[0], call.text(1));
    let text = Value::Text(cell.text().trim().into());
    let misfit = || format!("{} is no {target} in ISO 8601", culprit::name(cell.text()));
    let typed = match target {
        "integer" => cell.as_decimal()?.map(|it| Value::Number(it.truncated().plain().into())),
        "decimal" => {
            let places = (call.arguments.len() > 2).then(|| call.integer(2, 0)).transpose()?;
            cell.as_decimal()?.map(|number| match places {
                Some(places) => {
                    Value::Decimal(rounded(&number, places, RoundingMode::HalfUp).into())
                }
                None => Value::Decimal(Cell::of_decimal(&number).text().to_owned().into()),
            })
        }
        "double" => cell.as_float()?.map(Value::Float),
        "boolean" => cell.as_truth()?.map(Value::Boolean),
        "timestamp" => Some(Value::Timestamp(text.to_timestamp().ok_or_else(misfit)?)),
        "date" => Some(Value::Date(day_and_time(text.to_timestamp().ok_or_else(misfit)?).0)),
        "time" => {
            let of_timestamp = || text.to_timestamp().map(|it| day_and_time(it).1);
            let time = text.to_time_count(Unit::Nanos).map(Time).or_else(of_timestamp);
            Some(Value::Time(time.ok_or_else(misfit)?))
        }
        "json" => Some(Value::parse_untidy(cell.text())?),
        _ if cell.kind == Kind::Bytes => match (cell.to_value(), target) {
            (Value::Bytes(bytes), "text") => {
                let text = String::from_utf8(bytes.into_owned());
                Some(Value::Text(text.map_err(|_| "these bytes are not UTF-8")?.into()))
            }
            (bytes, _) => Some(bytes),
        },
        "blob" => Some(Value::Bytes(cell.text().as_bytes().into())),
        _ => Some(Value::Text(cell.text().into())),
    };
    Ok(Cell::of_value(&typed.unwrap_or_default()).into_owned())
}

/// SQLite's names, and more for the types that it lacks.
pub fn type_of(cell: &Cell) -> &'static str {
    match cell.kind {
        Kind::Null => "null",
        Kind::Text | Kind::Doubtful => "text",
        Kind::Float => "real",
        Kind::Number | Kind::Decimal | Kind::Spelled => {
            if cell.digits().is_some_and(|it| it.contains(['.', 'e', 'E'])) {
                "real"
            } else {
                "integer"
            }
        }
        Kind::Boolean => "boolean",
        Kind::Json => "json",
        Kind::Date => "date",
        Kind::Time => "time",
        Kind::Timestamp => "timestamp",
        Kind::Bytes => "blob",
    }
}
