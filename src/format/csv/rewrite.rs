//! Writes rows back as they were read, with the text of every cell that has not changed.

use std::borrow::Cow;
use std::sync::Arc;

use smallvec::SmallVec;

use super::edit::Change;
use super::quote::Quoter;
use super::read::Table;
use super::row::Row;
use super::write::Topped;
use crate::format::{Encoder, Error, Frame, Spelling, Writer};
use crate::record::{Field, Job, Projection, Value};
use crate::text::{BOM, Charset};

pub struct Rewriter {
    table: Arc<Table>,
    quoter: Quoter,
    projection: Projection,
    /// The columns that may change, each with its position among the edited fields.
    edited: Vec<(usize, usize)>,
    null_strings: Vec<String>,
    frame: Frame,
}

impl Rewriter {
    pub(super) fn new(table: Arc<Table>, job: &Job) -> Result<Self, String> {
        for assignment in &job.recipe.assignments {
            assignment.column().map_err(|error| error.to_string())?;
        }
        let projection = job.projection.clone().ok_or(
            "CSV has the same plain columns in every row; to nest fields, or to pick \
             them by their values, give --output-format",
        )?;
        let (quoter, null_strings) =
            (Quoter::new(table.layout.dialect), job.conventions.null_strings.to_vec());
        let slot = |column| Some((column, projection.slot_of_changed(column)?));
        let edited = (0..projection.slots.len()).filter_map(slot).collect();
        let mut rewriter =
            Rewriter { table, quoter, projection, edited, null_strings, frame: Frame::default() };
        let layout = &rewriter.table.layout;
        let header =
            rewriter.header().map_err(|reason| format!("cannot write the header: {reason}"))?;
        rewriter.frame = Frame {
            bom: layout.encoding.bom(),
            title: (layout.forgotten_lines == 0)
                .then(|| layout.encoded(&[&*layout.preamble, &layout.title].concat()))
                .transpose()?,
            header,
            line_ends: [layout.encoded("\n")?, layout.encoded("\r")?].into(),
        };
        Ok(rewriter)
    }

    /// The header row of the result, or nothing if the input has none.
    fn header(&self) -> Result<Vec<u8>, String> {
        let (layout, mut header) = (&self.table.layout, Vec::new());
        let renamed = (self.projection.outputs.iter())
            .filter(|(name, column)| layout.columns.names().get(*column) != Some(name));
        let mut changes: Vec<Change> = renamed.map(|(name, at)| (*at, name.into())).collect();
        changes.sort();
        layout.with_header_row(|row| self.write(row, &changes, &mut header)).transpose()?;
        Ok(header)
    }

    /// The new text of a cell, if it has changed.
    #[inline]
    fn change<'v>(&self, row: &Row, column: usize, value: &'v Value) -> Option<Cow<'v, str>> {
        let text = value.text().unwrap_or_default();
        if column >= self.table.layout.columns.names().len() {
            return Some(text);
        }
        let old = row.cells.get(column).map(|cell| row.value(*cell)).unwrap_or_default();
        let is_still_null = || {
            text.is_empty()
                && (value.is_missing() && old.trim().is_empty()
                    || self.null_strings.iter().any(|null| *null == old))
        };
        (text != old && !is_still_null()).then_some(text)
    }

    #[inline]
    fn write(&self, row: &Row, changes: &[Change], out: &mut Vec<u8>) -> Result<(), String> {
        let (layout, projection, start) = (&self.table.layout, &self.projection, out.len());
        if !projection.keeps_order {
            let columns = projection.outputs.iter().map(|(_, column)| *column);
            layout.rearrange(row, columns, changes, projection.keeps_others, &self.quoter, out)?;
            self.quoter.guard_row(start, false, out)?;
        } else if !changes.is_empty() {
            layout.rewrite(row, changes, &self.quoter, out)?;
            self.quoter.guard_row(start, false, out)?;
        } else {
            out.extend_from_slice(row.source().as_bytes());
        }
        if layout.encoding.charset != Charset::UTF_8 {
            let text = String::from_utf8(out.split_off(start)).expect("made from text");
            out.extend(layout.encoded(&text)?);
        }
        Ok(())
    }
}

impl Encoder for Rewriter {
    fn encode(&self, _: &Value, _: Spelling, _: &mut Vec<u8>) -> Result<(), String> {
        unreachable!("it copies every row")
    }

    fn can_copy(&self, _: Spelling) -> bool {
        true
    }

    #[inline]
    fn copy(&self, source: Spelling, edited: &[Field], out: &mut Vec<u8>) -> Result<bool, String> {
        let Spelling::Row(row, _) = source else { unreachable!("it is made for rows") };
        if self.edited.is_empty() {
            return self.write(row, &[], out).map(|()| true);
        }
        let mut changes = SmallVec::<[Change; 4]>::new();
        for &(column, slot) in &self.edited {
            if let Some(text) = self.change(row, column, &edited[slot].value) {
                changes.push((column, text));
            }
        }
        self.write(row, &changes, out).map(|()| true)
    }

    fn writer(&self) -> Result<Box<dyn Writer + '_>, Error> {
        let Frame { bom, title, header, .. } = &self.frame;
        let title = title.as_deref().ok_or_else(|| {
            Error::invalid(
                "the lines under --skip-rows are over the limit of 1 MB that can be kept",
            )
        })?;
        Ok(Box::new(Topped([bom, title, header].concat())))
    }

    fn frame(&self) -> Option<&Frame> {
        Some(&self.frame)
    }

    fn filler(&self, text: &str) -> Result<(Vec<u8>, bool), String> {
        let layout = &self.table.layout;
        // A repeated header may no longer be the header.
        let is_header = text.trim_start_matches(BOM).trim_end() == layout.header.trim_end()
            && !layout.header.is_empty();
        Ok((layout.encoded(text)?, !is_header))
    }
}
