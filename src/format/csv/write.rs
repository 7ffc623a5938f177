//! Writes records as fresh CSV.

use std::io::Write;

use super::commons::{self, Rules};
use super::dialect::{Dialect, Token};
use super::quote::Quoter;
use crate::format::write::append;
use crate::format::{Encoded, Encoder, Error, Spelling, WriteOptions, Writer};
use crate::json::{self, Kind, scalars_under};
use crate::record::{Field, Projection, Schema, Value};
use crate::text::BOM;

#[derive(Clone, Default, PartialEq)]
pub struct Style {
    pub delimiter: Option<Token>,
    pub quotes_all: bool,
    pub has_no_header: bool,
    /// A byte order mark leads, and text is kept from being a formula.
    pub is_for_excel: bool,
    pub has_decimal_comma: bool,
    /// NiFi's rules for quotes, in the place of ours.
    pub rules: Option<Rules>,
}

struct CsvEncoder {
    schema: Schema,
    style: Style,
    quoter: Quoter,
    header: Vec<u8>,
    /// The keys of JSON that has just these columns, and so needs no decoding.
    keys: Vec<String>,
    /// The separator, if a JSON string without it and without escapes is a cell as it stands.
    only_special: Option<u8>,
    projection: Option<Projection>,
}

pub fn encoder(schema: &Schema, options: &WriteOptions) -> Result<Box<dyn Encoder>, Error> {
    if let Some(rules) = &options.csv.rules {
        return Ok(commons::encoder(schema, &options.csv, rules));
    }
    let (style, plain) = (options.csv.clone(), Dialect::separated_by(","));
    let quoter =
        Quoter::new(Dialect { separator: style.delimiter.unwrap_or(plain.separator), ..plain });
    let only_special = match quoter.dialect.separator.bytes() {
        &[separator] if !style.is_for_excel && !style.quotes_all => Some(separator),
        _ => None,
    };
    let keys = schema.names().map(|name| json::quote(name) + ":").collect();
    let mut encoder = CsvEncoder {
        schema: schema.clone(),
        style,
        quoter,
        header: Vec::new(),
        keys,
        only_special,
        projection: None,
    };
    if !encoder.style.has_no_header && !schema.columns.is_empty() {
        let mut header = Vec::new();
        schema
            .headings()
            .iter()
            .for_each(|name| encoder.write_cell(name, Kind::String, &mut header));
        encoder.end_row(0, &mut header);
        encoder.header = header;
    }
    Ok(Box::new(encoder))
}

impl Encoder for CsvEncoder {
    fn encode(&self, record: &Value, _: Spelling, out: &mut Vec<u8>) -> Result<(), String> {
        let start = out.len();
        for value in self.schema.cells(record.as_record().ok_or("it is no record")?)? {
            self.write_value(value, out);
        }
        self.end_row(start, out);
        Ok(())
    }

    fn expect(&mut self, projection: &Projection) {
        let names = projection.outputs.iter().map(|(name, _)| name.as_str());
        self.projection = names.eq(self.schema.names()).then(|| projection.clone());
    }

    #[inline]
    fn can_copy(&self, source: Spelling) -> bool {
        match source {
            Spelling::Row(row, layout) => self.projection.is_some() && layout.is_even(row),
            Spelling::Json(..) => true,
            Spelling::Xml(_) | Spelling::Unknown => false,
        }
    }

    #[inline]
    fn copy(&self, source: Spelling, edited: &[Field], out: &mut Vec<u8>) -> Result<bool, String> {
        let start = out.len();
        match (source, &self.projection) {
            (Spelling::Row(row, _), Some(Projection { outputs, slots, .. })) => {
                for &(_, column) in outputs {
                    match (slots[column], row.cells.get(column)) {
                        (Some(slot), _) => self.write_value(&edited[slot].value, out),
                        (None, cell) => {
                            let text = cell.map(|cell| row.value(*cell)).unwrap_or_default();
                            self.write_cell(&text, Kind::String, out)
                        }
                    }
                }
            }
            (Spelling::Json(json, _), _)
                if scalars_under(json, &self.keys, |at| self.write_json(json, at, out)) => {}
            _ => return Ok(false),
        }
        self.end_row(start, out);
        Ok(true)
    }

    fn writer(&self) -> Result<Box<dyn Writer + '_>, Error> {
        let bom = if self.style.is_for_excel { BOM } else { "" };
        Ok(Box::new(Topped([bom.as_bytes(), &self.header].concat())))
    }
}

impl CsvEncoder {
    #[inline]
    fn write_value(&self, value: &Value, out: &mut Vec<u8>) {
        self.write_cell(&value.text().unwrap_or_default(), value.kind(), out);
    }

    /// As [`write_cell`](Self::write_cell), for the value at `start` in `json`. Gives its end.
    #[inline]
    fn write_json(&self, json: &str, start: usize, out: &mut Vec<u8>) -> usize {
        if let (Some(separator), [b'"', text @ ..]) = (self.only_special, &json.as_bytes()[start..])
            && let length @ 1.. = json::run_before(text, separator)
            && text[length] == b'"'
        {
            append(out, text, length);
            out.push(separator);
            return start + length + 2;
        }
        let json = &json[start..json::end_of_value(json.as_bytes(), start)];
        let text = if json == "null" { "".into() } else { json::bare(json) };
        self.write_cell(&text, Kind::of(json.as_bytes()[0]), out);
        start + json.len()
    }

    /// Appends a cell and a separator.
    #[inline]
    fn write_cell(&self, text: &str, kind: Kind, out: &mut Vec<u8>) {
        let changed = match kind {
            Kind::String if self.style.is_for_excel && is_formula(text) => Some(format!("'{text}")),
            Kind::Number if self.style.has_decimal_comma => Some(text.replace('.', ",")),
            _ => None,
        };
        // This dialect always has a quote.
        let _ =
            self.quoter.write_cell(changed.as_deref().unwrap_or(text), self.style.quotes_all, out);
        self.quoter.write_separator(out);
    }

    /// Ends the row that begins at `start`, in the place of its last separator.
    #[inline]
    fn end_row(&self, start: usize, out: &mut Vec<u8>) {
        out.truncate(
            start.max(out.len().saturating_sub(self.quoter.dialect.separator.bytes().len())),
        );
        out.push(b'\n');
        let row = &out[start..];
        let is_mistakable = row.starts_with(b"# ") || self.keys.len() > 1 && *row == self.header;
        let _ = self.quoter.guard_row(start, is_mistakable, out);
    }
}

fn is_formula(text: &str) -> bool {
    let is_number =
        || text.ends_with(|it: char| it.is_ascii_digit()) && text.parse::<f64>().is_ok();
    (text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']))
        && !is_number()
}

/// Puts these bytes ahead of the rows.
pub(super) struct Topped(pub Vec<u8>);

impl Writer for Topped {
    fn write(&mut self, rows: Encoded, out: &mut dyn Write) -> Result<(), Error> {
        out.write_all(&std::mem::take(&mut self.0))?;
        Ok(out.write_all(rows.bytes())?)
    }

    fn finish(self: Box<Self>, out: &mut dyn Write) -> Result<(), Error> {
        Ok(out.write_all(&self.0)?)
    }
}
