//! Turns rows into JSON objects.

use super::error::{BadRow, Error, excerpt};
use super::infer::Evidence;
use super::layout::{Block, Layout};
use super::number::DecimalMark;
use super::row::{Cell, Row};
use super::types::Type;
use crate::json;

/// Most names and cells are shorter than this. Copying this many bytes and cutting off the
/// surplus is much faster than a copy of the exact length, which is a call with branches.
const SHORT: usize = 32;

/// What an empty cell becomes.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Empty {
    Null,
    String,
    Omit,
}

/// What the user has said about the output.
pub struct Style {
    pub is_ndjson: bool,
    pub empty: Empty,
    pub types: Vec<(String, Type)>,
}

/// What came of one block.
#[derive(Default)]
pub struct Converted {
    /// The objects, each followed by a line end or, for an array, preceded by a comma.
    pub json: Vec<u8>,
    pub records: u64,
    /// Only their lines: with reasons, a block of bad rows would take a hundred times its size.
    bad_lines: Vec<u64>,
    pub first_short_line: Option<u64>,
}

pub struct Converter<'a> {
    layout: &'a Layout,
    style: &'a Style,
    mark: DecimalMark,
    members: Vec<Member>,
}

struct Member {
    /// `,"name":"`, escaped once for all rows and followed by `SHORT` spare bytes.
    opening: Vec<u8>,
    length: usize,
    kind: Type,
}

impl<'a> Converter<'a> {
    /// Fails if a type is given for a column that the table lacks.
    pub fn new(
        layout: &'a Layout,
        style: &'a Style,
        mark: DecimalMark,
        evidence: &Evidence,
    ) -> Result<Self, String> {
        let names = layout.columns.names().iter().enumerate();
        let mut members: Vec<_> =
            names.map(|(column, name)| Member::new(name, evidence.type_of(column))).collect();
        for (name, kind) in &style.types {
            match layout.columns.position(name) {
                Some(column) => members[column].kind = kind.clone(),
                None if members.is_empty() => {}
                None => {
                    let guess = layout
                        .columns
                        .nearest(name)
                        .map(|near| format!("; did you mean {}?", excerpt(near)));
                    let guess = guess.unwrap_or_default();
                    return Err(format!(
                        "--type names the column {}, which this file does not have{guess}",
                        excerpt(name)
                    ));
                }
            }
        }
        Ok(Self { layout, style, mark, members })
    }

    /// Replaces `result`. On an error it holds the rows before the one at fault.
    pub fn convert(&self, block: &Block, result: &mut Converted) -> Result<(), Error> {
        result.json.clear();
        *result = Converted { json: std::mem::take(&mut result.json), ..Converted::default() };
        self.layout.each_row(block, |row| {
            if !self.layout.holds_record(row) {
                return;
            }
            let start = result.json.len();
            if self.write_row(row, &mut result.json).is_err() {
                result.json.truncate(start);
                result.bad_lines.push(row.line());
                return;
            }
            result.records += 1;
            if row.cells.len() < self.layout.columns.expected() {
                result.first_short_line.get_or_insert_with(|| row.line());
            }
        })
    }

    /// Visits the rows of `block` that failed when it was converted to `result`.
    pub fn each_bad_row<E: From<Error>>(
        &self,
        block: &Block,
        result: &Converted,
        mut visit: impl FnMut(BadRow) -> Result<(), E>,
    ) -> Result<(), E> {
        if result.bad_lines.is_empty() {
            return Ok(());
        }
        let mut lines = result.bad_lines.iter().peekable();
        self.layout.try_each_row(block, |row| {
            match lines.next_if_eq(&&row.line()).map(|_| self.write_row(row, &mut Vec::new())) {
                Some(Err(reason)) => visit(BadRow::new(row, reason)),
                _ => Ok(()),
            }
        })
    }

    #[inline]
    fn write_row(&self, row: &Row, out: &mut Vec<u8>) -> Result<(), String> {
        self.layout.check(row).and_then(|()| self.write_object(row, out))
    }

    fn write_object(&self, row: &Row, out: &mut Vec<u8>) -> Result<(), String> {
        if !self.style.is_ndjson {
            out.push(b',');
        }
        let start = out.len();
        let expected = &self.members[..self.layout.columns.expected()];
        for (column, (member, &cell)) in expected.iter().zip(row.cells).enumerate() {
            if cell.is_clean && !cell.is_empty() && matches!(member.kind, Type::String) {
                append(out, &member.opening, member.length);
                append(out, &row.text.as_bytes()[cell.start..], cell.end - cell.start);
                out.push(b'"');
            } else {
                self.write_member(member, row, cell, out)
                    .map_err(|reason| self.about(column, &reason))?;
            }
        }
        if row.cells.len() != expected.len() {
            self.write_uneven_end(row, out)?;
        }
        // Every member began with a comma, and the first needs a brace there instead.
        match out.get_mut(start) {
            Some(comma) => *comma = b'{',
            None => out.push(b'{'),
        }
        out.push(b'}');
        if self.style.is_ndjson {
            out.push(b'\n');
        }
        Ok(())
    }

    fn write_member(
        &self,
        member: &Member,
        row: &Row,
        cell: Cell,
        out: &mut Vec<u8>,
    ) -> Result<(), String> {
        let value = row.value(cell);
        let is_text = matches!(member.kind, Type::String);
        let value = if is_text { &value } else { value.trim() };
        if value.is_empty() && self.style.empty == Empty::Omit {
            return Ok(());
        }
        member.write_key(out);
        // An empty string would give a typed column a second type.
        if value.is_empty() && !(is_text && self.style.empty == Empty::String) {
            out.extend_from_slice(b"null");
            return Ok(());
        }
        member.kind.write(value, self.mark, out)
    }

    /// Writes nulls for the cells that a row lacks, or the filled ones that it has in excess.
    fn write_uneven_end(&self, row: &Row, out: &mut Vec<u8>) -> Result<(), String> {
        let expected = self.layout.columns.expected();
        if self.style.empty != Empty::Omit {
            for member in self.members[..expected].iter().skip(row.cells.len()) {
                member.write_key(out);
                out.extend_from_slice(b"null");
            }
        }
        for (column, &cell) in row.cells.iter().enumerate().skip(expected) {
            match self.members.get(column) {
                _ if !row.is_filled(cell) => {}
                Some(member) => self
                    .write_member(member, row, cell, out)
                    .map_err(|reason| self.about(column, &reason))?,
                None => {
                    let extra = Member::new(&self.layout.columns.extra_name(column), Type::String);
                    self.write_member(&extra, row, cell, out)?;
                }
            }
        }
        Ok(())
    }

    fn about(&self, column: usize, reason: &str) -> String {
        format!("column {}: {reason}", excerpt(&self.layout.columns.names()[column]))
    }
}

impl Member {
    fn new(name: &str, kind: Type) -> Self {
        let mut opening = vec![b','];
        json::write_string(name, &mut opening);
        opening.extend_from_slice(b":\"");
        let length = opening.len();
        opening.resize(length + SHORT, 0);
        Self { opening, length, kind }
    }

    fn write_key(&self, out: &mut Vec<u8>) {
        append(out, &self.opening, self.length - 1);
    }
}

/// Appends the first `length` bytes of `source`.
#[inline(always)]
fn append(out: &mut Vec<u8>, source: &[u8], length: usize) {
    match source.first_chunk::<SHORT>() {
        Some(chunk) if length <= SHORT => {
            let end = out.len() + length;
            out.extend_from_slice(chunk);
            out.truncate(end);
        }
        _ => out.extend_from_slice(&source[..length]),
    }
}
