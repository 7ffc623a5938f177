//! Writes records as JSON: each followed by a line end or, for an array, preceded by a comma.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::format::csv::{Layout, Row};
use crate::format::write::{SHORT, append};
use crate::format::{Encoded, Encoder, Error, Spelling, WriteOptions, Writer};
use crate::json::{self, Shape};
use crate::record::{Field, Projection, Value};

pub struct JsonEncoder {
    /// Without one, records stay in an array if they came in one.
    shape: Option<Shape>,
    /// Whether no records at all are `[]`.
    is_array: Arc<AtomicBool>,
    leaves_line_open: bool,
    unwraps: bool,
    /// What stands before an array's elements, and after them.
    brackets: [String; 2],
    /// For the rows of a table.
    members: Option<Vec<Member>>,
}

struct Member {
    /// `,"name":"`, escaped once for all rows and followed by `SHORT` spare bytes.
    opening: Vec<u8>,
    length: usize,
    column: usize,
    /// Where it is among the fields that were edited.
    slot: Option<usize>,
}

pub fn encoder(shape: Option<Shape>, options: &WriteOptions) -> Box<dyn Encoder> {
    let is_array = Arc::new(AtomicBool::new(shape == Some(Shape::Element)));
    let keys = options.records_at.iter().flat_map(|path| path.split('/'));
    let keys: Vec<_> = keys.filter(|key| !key.is_empty()).map(json::quote).collect();
    let opening: String = keys.iter().map(|key| format!("{{{key}:")).collect();
    Box::new(JsonEncoder {
        shape,
        brackets: [opening + "[", format!("]{}\n", "}".repeat(keys.len()))],
        unwraps: options.unwraps,
        ..JsonEncoder::as_read(is_array, options)
    })
}

impl JsonEncoder {
    pub fn as_read(is_array: Arc<AtomicBool>, options: &WriteOptions) -> Self {
        JsonEncoder {
            shape: None,
            is_array,
            leaves_line_open: options.leaves_line_open,
            unwraps: false,
            brackets: ["[".into(), "]\n".into()],
            members: None,
        }
    }

    #[inline]
    fn delimit(&self, source: Spelling, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
        let is_element = matches!(
            (self.shape, source),
            (Some(Shape::Element), _) | (None, Spelling::Json(_, Shape::Element))
        );
        out.extend(is_element.then_some(b','));
        write(out);
        out.extend((!is_element).then_some(b'\n'));
    }
}

impl Encoder for JsonEncoder {
    #[inline]
    fn encode(&self, record: &Value, source: Spelling, out: &mut Vec<u8>) -> Result<(), String> {
        self.delimit(source, out, |out| record.write(out));
        Ok(())
    }

    fn expect(&mut self, projection: &Projection) {
        let member = |(name, column): &(String, usize)| {
            let mut opening = format!(",{}:\"", json::quote(name)).into_bytes();
            let length = opening.len();
            opening.resize(length + SHORT, 0);
            let slot = projection.slot_of_changed(*column);
            Member { opening, length, column: *column, slot }
        };
        self.members = Some(projection.outputs.iter().map(member).collect());
    }

    #[inline]
    fn can_copy(&self, source: Spelling) -> bool {
        match source {
            Spelling::Row(row, layout) => self.members.is_some() && layout.is_even(row),
            Spelling::Json(..) => true,
            Spelling::Xml(_) | Spelling::Unknown => false,
        }
    }

    #[inline]
    fn copy(&self, source: Spelling, edited: &[Field], out: &mut Vec<u8>) -> Result<bool, String> {
        self.delimit(source, out, |out| match (source, &self.members) {
            (Spelling::Row(row, layout), Some(members)) => {
                copy_row(row, layout, members, edited, out)
            }
            (Spelling::Json(json, _), _) => out.extend_from_slice(json.as_bytes()),
            _ => unreachable!("it can copy nothing else"),
        });
        Ok(true)
    }

    fn writer(&self) -> Result<Box<dyn Writer + '_>, Error> {
        let inner = JsonWriter {
            encoder: self,
            is_line_open: false,
            is_array_open: false,
            has_records: false,
        };
        Ok(if self.unwraps { Box::new(Unwrapping { inner, first: None }) } else { Box::new(inner) })
    }
}

#[inline]
fn copy_row(row: &Row, layout: &Layout, members: &[Member], edited: &[Field], out: &mut Vec<u8>) {
    let start = out.len();
    for member in members {
        let cell = row.cells.get(member.column).filter(|_| member.slot.is_none());
        if let Some(cell) = cell.filter(|cell| cell.is_clean && !cell.is_empty()) {
            append(out, &member.opening, member.length);
            append(out, &row.text.as_bytes()[cell.start..], cell.end - cell.start);
            out.push(b'"');
            continue;
        }
        let read;
        let value = match member.slot {
            Some(slot) => &edited[slot].value,
            None => {
                read = layout.value(row, member.column);
                &read
            }
        };
        if !value.is_missing() {
            append(out, &member.opening, member.length - 1);
            value.write(out);
        }
    }
    // Every member began with a comma, and the first needs a brace there instead.
    match out.get_mut(start) {
        Some(comma) => *comma = b'{',
        None => out.push(b'{'),
    }
    out.push(b'}');
}

/// Puts the brackets around records that are to be an array.
struct JsonWriter<'a> {
    encoder: &'a JsonEncoder,
    is_line_open: bool,
    is_array_open: bool,
    has_records: bool,
}

impl Writer for JsonWriter<'_> {
    /// The records of one call have one shape.
    fn write(&mut self, records: Encoded, out: &mut dyn Write) -> Result<(), Error> {
        self.has_records |= !records.is_empty();
        match records.bytes() {
            [] => {}
            elements @ [b',', ..] if self.is_array_open => out.write_all(elements)?,
            [b',', elements @ ..] => {
                self.close_line(out)?;
                self.is_array_open = true;
                out.write_all(self.encoder.brackets[0].as_bytes())?;
                out.write_all(elements)?
            }
            lines => self.close_array(out).and_then(|()| self.write_lines(lines, out))?,
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, out: &mut dyn Write) -> Result<(), Error> {
        Ok(match !self.has_records && self.encoder.is_array.load(Relaxed) {
            true => self.write_lines(self.encoder.brackets.concat().as_bytes(), out),
            false => self.close_array(out),
        }?)
    }
}

impl JsonWriter<'_> {
    fn close_array(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let closing = self.encoder.brackets[1].as_bytes();
        if std::mem::take(&mut self.is_array_open) {
            self.write_lines(closing, out)
        } else {
            Ok(())
        }
    }

    fn close_line(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if std::mem::take(&mut self.is_line_open) { out.write_all(b"\n") } else { Ok(()) }
    }

    fn write_lines(&mut self, lines: &[u8], out: &mut dyn Write) -> io::Result<()> {
        self.close_line(out)?;
        self.is_line_open = self.encoder.leaves_line_open;
        out.write_all(&lines[..lines.len() - usize::from(self.is_line_open)])
    }
}

/// Holds the first record back, until it is known whether it is the only one.
struct Unwrapping<'a> {
    inner: JsonWriter<'a>,
    first: Option<Vec<u8>>,
}

impl Writer for Unwrapping<'_> {
    fn write(&mut self, records: Encoded, out: &mut dyn Write) -> Result<(), Error> {
        if records.len() == 1 && self.first.is_none() && !self.inner.has_records {
            self.first = Some(records.bytes().to_vec());
            return Ok(());
        }
        if let Some(first) = self.first.take_if(|_| !records.is_empty()) {
            self.inner.write(Encoded::new(&first, &[first.len()]), out)?;
        }
        self.inner.write(records, out)
    }

    fn finish(mut self: Box<Self>, out: &mut dyn Write) -> Result<(), Error> {
        let line = match self.first.as_deref() {
            Some([b',', element @ ..]) => [element, b"\n"].concat(),
            Some(line) => line.to_vec(),
            None if self.inner.has_records => return Box::new(self.inner).finish(out),
            None => b"{}\n".to_vec(),
        };
        Ok(self.inner.write_lines(&line, out)?)
    }
}
