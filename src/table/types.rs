//! What a column's cells become in JSON.

use std::str::FromStr;
use std::sync::Arc;

use super::error::excerpt;
use super::number::{self, DecimalMark, Misfit};
use crate::java::date::{Mode, Pattern, Zone};
use crate::json;

#[derive(Clone)]
pub enum Type {
    String,
    Int,
    Float,
    Bool,
    Json,
    Date(Arc<DateFormat>),
    /// Every cell is known to be a JSON number or boolean, but for a decimal comma.
    Inferred,
}

pub struct DateFormat {
    source: String,
    pattern: Pattern,
}

impl FromStr for Type {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, pattern) = text.split_once(':').unwrap_or((text, ""));
        match (name.trim().to_ascii_lowercase().as_str(), pattern) {
            ("string", "") => Ok(Self::String),
            ("int", "") => Ok(Self::Int),
            ("float", "") => Ok(Self::Float),
            ("bool", "") => Ok(Self::Bool),
            ("json", "") => Ok(Self::Json),
            ("date", "") => Err("a date needs its pattern, as in date:dd/MM/yyyy".to_owned()),
            ("date", source) => match Pattern::compile(source) {
                Ok(pattern) => Ok(Self::Date(DateFormat { source: source.into(), pattern }.into())),
                Err(error) => Err(format!("bad date pattern: {error}")),
            },
            _ => Err("the type must be int, float, bool, json, date:PATTERN or string".to_owned()),
        }
    }
}

/// Names and date patterns may both hold `=`, so each place is tried.
pub fn parse_typed_name(text: &str) -> Result<(String, Type), String> {
    let mut parsed = Err("expected NAME=TYPE, such as age=int".to_owned());
    for (at, _) in text.match_indices('=') {
        parsed = parsed.or_else(|_| Ok((text[..at].trim().to_owned(), text[at + 1..].parse()?)));
    }
    parsed
}

impl Type {
    /// Appends `cell` as JSON, or says why it does not fit.
    pub fn write(&self, cell: &str, mark: DecimalMark, out: &mut Vec<u8>) -> Result<(), String> {
        self.convert(cell, mark, out).map_err(|fault| format!("{} {fault}", excerpt(cell)))
    }

    fn convert(&self, cell: &str, mark: DecimalMark, out: &mut Vec<u8>) -> Result<(), String> {
        match self {
            Self::String => json::write_string(cell, out),
            Self::Int => match number::to_json(cell, mark) {
                Ok(number) if !number.contains(['.', 'e', 'E']) => out.extend(number.as_bytes()),
                Err(Misfit::Ambiguous) => return Err(explain(Misfit::Ambiguous, mark).into()),
                _ => return Err("is not an int, as --type requires".into()),
            },
            Self::Float => {
                let number = number::to_json(cell, mark).map_err(|misfit| explain(misfit, mark))?;
                out.extend(number.as_bytes());
            }
            Self::Bool => {
                let truth = read_bool(cell).ok_or("is not a bool, such as true, no or 1")?;
                out.extend(if truth { "true" } else { "false" }.as_bytes());
            }
            Self::Json => {
                let value = json::compact(cell.as_bytes());
                out.extend(value.map_err(|error| format!("is not JSON: {}", error.cause))?.iter());
            }
            Self::Date(format) => {
                let misfit = |cause| format!("is not a date like {}: {cause}", format.source);
                json::write_string(&format.to_iso(cell).map_err(misfit)?, out);
            }
            Self::Inferred => {
                out.extend(cell.bytes().map(|byte| if byte == b',' { b'.' } else { byte }));
            }
        }
        Ok(())
    }
}

fn explain(misfit: Misfit, mark: DecimalMark) -> &'static str {
    match (misfit, mark) {
        (Misfit::Ambiguous, _) => {
            "is ambiguous; say which mark is the decimal one with --decimal-comma or --decimal-point"
        }
        (Misfit::NeedsComma, _) => "is a number only with --decimal-comma",
        (Misfit::NotANumber, DecimalMark::Comma) => "is not a number under --decimal-comma",
        (Misfit::NotANumber, _) => "is not a number, as --type requires",
    }
}

fn read_bool(cell: &str) -> Option<bool> {
    let is_among = |words: [&str; 5]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    let is_true = is_among(["true", "t", "yes", "y", "1"]);
    (is_true || is_among(["false", "f", "no", "n", "0"])).then_some(is_true)
}

impl DateFormat {
    /// With a time only if the cell has one, and in UTC only if it has a zone.
    fn to_iso(&self, cell: &str) -> anyhow::Result<String> {
        let parsed = self.pattern.parse(cell, Mode::Lenient)?;
        let local = parsed.local()?;
        anyhow::ensure!(parsed.is_real_day(), "there is no such day");
        anyhow::ensure!(
            parsed.has_time() || !parsed.has_minute(),
            "mm is minutes; the month is MM"
        );
        let year = local.date.year;
        anyhow::ensure!(
            !(0..1000).contains(&year) || cell.contains(&format!("{year:04}")),
            "its year would be {year}; a year of two digits is yy"
        );
        Ok(match (parsed.has_time(), parsed.has_zone()) {
            (true, true) => parsed.to_instant(Zone::utc())?.to_string(),
            (true, false) => local.to_string(),
            (false, _) => local.date.to_string(),
        })
    }
}
