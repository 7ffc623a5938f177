//! Records as the one sheet of an xlsx workbook.

use std::collections::HashMap;
use std::io::{self, Write};

use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use super::cell::{self, Address, MILLIS_PER_DAY, MOST_COLUMNS, MOST_ROWS, RECORD_MARK, UTC_MARK};
use crate::flowfile::Spool;
use crate::format::{Encoded, Encoder, Error, Spelling, WriteOptions, Writer};
use crate::record::{Schema, Time, Unit, Value};

/// Excel rounds a number to this many.
const MOST_DIGITS: usize = 15;
const MOST_PLACES: usize = 30;
const LONGEST_TEXT: usize = 32_767;
/// In characters. A date in a column that is too narrow shows as `####`.
const WIDTHS: std::ops::RangeInclusive<usize> = 8..=50;
/// More than the markup of any cell, and than what escaping makes of any byte.
const CELL_OVERHEAD: u64 = 100;
const ESCAPED_BYTE: u64 = 7;

pub fn encoder(schema: &Schema, options: &WriteOptions) -> Result<Box<dyn Encoder>, Error> {
    if schema.columns.len() > MOST_COLUMNS as usize {
        return Err(Error::invalid(format!(
            "there are {} columns, and a sheet holds {MOST_COLUMNS}; choose some with --keep, or \
             another --output-format",
            schema.columns.len()
        )));
    }
    Ok(Box::new(Cells { schema: schema.clone(), has_header: !options.csv.has_no_header }))
}

struct Cells {
    schema: Schema,
    has_header: bool,
}

impl Encoder for Cells {
    fn encode(&self, record: &Value, _: Spelling, out: &mut Vec<u8>) -> Result<(), String> {
        let record = record.as_record().ok_or("the record is not an object")?;
        self.schema.cells(record)?.iter().for_each(|value| value.pack(out));
        Ok(())
    }

    fn writer(&self) -> Result<Box<dyn Writer + '_>, Error> {
        let headings = self.schema.headings();
        let mut sheet = Sheet::new(headings.len())?;
        if self.has_header {
            sheet.put_header(headings)?;
        }
        Ok(Box::new(sheet))
    }
}

struct Sheet {
    workbook: Workbook,
    sheet: Worksheet,
    /// The one to be written next.
    row: u32,
    widths: Vec<usize>,
    /// Empty if there is no header.
    headings: Vec<String>,
    /// The most bytes that the sheet's XML may have.
    size: u64,
    /// Each number format so far, by its code.
    formats: HashMap<String, Format>,
}

fn failed(error: XlsxError) -> Error {
    Error::Io(io::Error::other(format!("cannot write the workbook: {error}")))
}

impl Sheet {
    fn new(width: usize) -> Result<Self, Error> {
        let mut workbook = Workbook::new();
        // The same records must give the same bytes.
        let created = ExcelDateTime::from_ymd(2000, 1, 1).map_err(failed)?;
        workbook.set_properties(&DocProperties::new().set_creation_datetime(&created));
        let sheet = workbook.new_worksheet_with_constant_memory().map_err(failed)?;
        Ok(Sheet {
            workbook,
            sheet,
            row: 0,
            widths: vec![0; width],
            headings: Vec::new(),
            size: 0,
            formats: HashMap::new(),
        })
    }

    fn put_header(&mut self, headings: Vec<String>) -> Result<(), Error> {
        self.reserve(headings.iter().map(String::len).sum(), 1)?;
        let bold = Format::new().set_bold();
        for (column, name) in (0..).zip(&headings) {
            self.check_length(column, name)?;
            self.widths[usize::from(column)] = name.chars().count();
            self.sheet.write_string_with_format(0, column, name, &bold).map_err(failed)?;
        }
        if headings.iter().all(|name| name.trim_start().is_empty()) {
            self.mark(headings.first().map_or("", String::as_str))?;
        }
        (self.row, self.headings) = (1, headings);
        self.sheet.set_freeze_panes(1, 0).map(drop).map_err(failed)
    }

    /// rust_xlsxwriter panics when its temporary file cannot grow.
    fn reserve(&mut self, bytes: usize, rows: usize) -> Result<(), Error> {
        let cells = (rows * (self.widths.len() + 1)) as u64;
        let needed = bytes as u64 * ESCAPED_BYTE + cells * CELL_OVERHEAD;
        self.size += needed;
        let folder = std::env::temp_dir();
        let space = rustix::fs::statvfs(&folder).map_err(io::Error::from)?;
        // File systems that do not count their blocks report none.
        if space.f_blocks > 0 && space.f_bavail.saturating_mul(space.f_frsize) < 2 * needed {
            return Err(Error::Io(io::Error::other(format!(
                "there is no room for the sheet in {}; TMPDIR sets another folder",
                folder.display()
            ))));
        }
        Ok(())
    }

    fn check_length(&self, column: u16, text: &str) -> Result<(), Error> {
        if text.len() > LONGEST_TEXT && text.encode_utf16().count() > LONGEST_TEXT {
            let cell = Address { row: self.row, column: column.into() };
            return Err(Error::invalid(format!(
                "the text for cell {cell} is longer than Excel's limit of {LONGEST_TEXT} \
                 characters; --drop its field, or choose another --output-format"
            )));
        }
        Ok(())
    }

    fn put_row(&mut self, values: &[Value]) -> Result<(), Error> {
        (0..).zip(values).try_for_each(|(column, value)| self.put(column, value))?;
        let texts = || values.iter().map(|value| value.text().unwrap_or_default());
        let is_like_header = matches!(values.first(), Some(Value::Text(_) | Value::Quoted(_)))
            && values.len() == self.headings.len()
            && texts().zip(&self.headings).all(|(text, name)| text == name.as_str());
        if is_like_header || texts().all(|text| text.trim_start().is_empty()) {
            self.mark(&texts().next().unwrap_or_default())?;
        }
        self.row += 1;
        Ok(())
    }

    /// Writes the row's first cell again, with the [`RECORD_MARK`].
    fn mark(&mut self, text: &str) -> Result<(), Error> {
        let format = Format::new().set_num_format(RECORD_MARK);
        self.sheet.write_string_with_format(self.row, 0, text, &format).map(drop).map_err(failed)
    }

    fn put(&mut self, column: u16, value: &Value) -> Result<(), Error> {
        let Some(text) = value.text() else { return Ok(()) };
        let width = &mut self.widths[usize::from(column)];
        *width = text.len().max(*width);
        let written = match (value, number_of(value, &text)) {
            (Value::Boolean(truth), _) => self.sheet.write_boolean(self.row, column, *truth),
            (_, Some((number, code))) if code.is_empty() => {
                self.sheet.write_number(self.row, column, number)
            }
            (_, Some((number, code))) => {
                let format = self
                    .formats
                    .entry(code)
                    .or_insert_with_key(|code| Format::new().set_num_format(code));
                self.sheet.write_number_with_format(self.row, column, number, format)
            }
            (_, None) => {
                self.check_length(column, &text)?;
                self.sheet.write_string(self.row, column, text)
            }
        };
        written.map(drop).map_err(failed)
    }
}

/// The number that holds `value` with nothing lost, and its number format if it needs one.
fn number_of(value: &Value, text: &str) -> Option<(f64, String)> {
    let fraction = |nanos: i64| if nanos % 1_000_000_000 == 0 { "" } else { ".000" };
    match value {
        Value::Float(float) => float.is_finite().then(|| (*float, String::new())),
        Value::Integer(_) | Value::Number(_) | Value::Decimal(_) => {
            let number = value.to_f64()?;
            let digits = significant(text);
            // A double that was only printed in full loses nothing as one.
            let is_double = || {
                matches!(value, Value::Number(_))
                    && number.fract() != 0.0
                    && significant(&format!("{number:e}")) == digits
            };
            let is_in_range = number.is_normal() || digits.is_empty();
            let code = match (value, text.split_once('.')) {
                (Value::Decimal(_), Some((_, places))) if places.len() <= MOST_PLACES => {
                    format!("0.{}", "0".repeat(places.len()))
                }
                // Excel would show 1.23457E+11.
                (_, None) if (12..=MOST_DIGITS + 1).contains(&text.len()) => "0".to_owned(),
                _ => String::new(),
            };
            let is_too_long =
                text.trim_start_matches('-').bytes().take_while(u8::is_ascii_digit).count()
                    > MOST_DIGITS;
            (is_in_range && !is_too_long && (digits.len() <= MOST_DIGITS || is_double()))
                .then_some((number, code))
        }
        Value::Date(date) => Some((cell::serial_of(date.at(Time(0)))?, "yyyy-mm-dd".to_owned())),
        Value::Time(Time(nanos)) => {
            let days = value.to_time_count(Unit::Millis)? as f64 / MILLIS_PER_DAY as f64;
            Some((days, format!("hh:mm:ss{}", fraction(*nanos))))
        }
        Value::Timestamp(at) => {
            let mut code = format!("yyyy-mm-dd hh:mm:ss{}", fraction(at.nanos.into()));
            if at.is_utc {
                code = format!("{code} {UTC_MARK}");
            }
            Some((cell::serial_of(*at)?, code))
        }
        _ => None,
    }
}

/// The digits from the first to the last that is not 0.
fn significant(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    mantissa.trim_matches(['-', '0', '.']).replace('.', "")
}

impl Writer for Sheet {
    fn write(&mut self, records: Encoded, _: &mut dyn Write) -> Result<(), Error> {
        self.reserve(records.bytes().len(), records.len())?;
        for mut packed in records.iter() {
            if self.row == MOST_ROWS {
                return Err(Error::invalid(format!(
                    "a sheet holds {MOST_ROWS} rows, header included, and there are more; split \
                     the records with splitrecord, or choose another --output-format"
                )));
            }
            let values: Vec<_> = self.widths.iter().map(|_| Value::unpack(&mut packed)).collect();
            self.put_row(&values)?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>, out: &mut dyn Write) -> Result<(), Error> {
        let Sheet { mut workbook, mut sheet, widths, size, .. } = *self;
        for (column, width) in (0..).zip(widths) {
            let width = (width + 4).clamp(*WIDTHS.start(), *WIDTHS.end());
            sheet.set_column_width(column, width as f64).map_err(failed)?;
        }
        workbook.push_worksheet(sheet);
        workbook.use_zip_large_file(size > u64::from(u32::MAX));
        let mut file = Spool::default();
        workbook.save_to_writer(&mut file).map_err(failed)?;
        io::copy(&mut file.finish()?.reader(), out)?;
        Ok(())
    }
}
