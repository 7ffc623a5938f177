//! NiFi's way to give values to a statement: `sql.args.N.value`, `.type` and `.format`.

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;

use super::Bound;
use crate::database::Dialect;
use crate::flowfile::Scope;
use crate::text::{excerpt, from_hex};

/// The types are the numbers of `java.sql.Types`. One with no value is null.
pub fn read(number: usize, scope: &dyn Scope, dialect: Dialect) -> Result<Bound, String> {
    let name = format!("sql.args.{number}");
    let get = |part| scope.get(&format!("{name}.{part}")).map(String::from);
    let (kind, format) = (get("type"), get("format").unwrap_or_default());
    let Some(text) = get("value") else {
        return kind.map(|_| Bound::Null).ok_or(format!("{name}.value is not set"));
    };
    let misfit = |what| format!("{name}.value is {}, which is not {what}", excerpt(&text));
    let time = |pattern| match text.parse().map(Timestamp::from_millisecond) {
        _ if !format.is_empty() && !format.starts_with("ISO_") => {
            Err(format!("{name}.format is not supported; give the value in ISO 8601"))
        }
        Ok(time) => {
            Ok(Bound::Text(time.map_err(|_| misfit("a time"))?.strftime(pattern).to_string()))
        }
        Err(_) => Ok(Bound::Text(text.clone())),
    };
    Ok(match kind.as_deref().unwrap_or_default().trim() {
        "-7" | "16" => match text.to_lowercase().as_str() {
            "1" | "t" | "true" => Bound::Integer(1),
            "0" | "f" | "false" => Bound::Integer(0),
            _ => return Err(misfit("a boolean")),
        },
        "-6" | "-5" | "4" | "5" => {
            Bound::Integer(text.parse().map_err(|_| misfit("a whole number"))?)
        }
        "6" | "7" | "8" => Bound::Float(text.trim().parse().map_err(|_| misfit("a number"))?),
        "2" | "3" if text.parse::<f64>().is_err() => return Err(misfit("a number")),
        "2" | "3" if dialect == Dialect::Sqlite => Bound::number(text),
        "91" => time("%F")?,
        "92" => time("%T%.f")?,
        "93" => time("%F %T%.f")?,
        "-2" | "-3" | "-4" | "2004" => Bound::Bytes(match format.as_str() {
            "base64" => BASE64_STANDARD.decode(&text).map_err(|_| misfit("Base64"))?,
            "hex" => from_hex(&text).ok_or_else(|| misfit("hexadecimal"))?,
            _ => text.into_bytes(),
        }),
        _ => Bound::Text(text),
    })
}
