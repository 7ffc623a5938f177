//! Rewrites some cells of a row, and keeps the rest of its text.

use std::borrow::Cow;

use super::layout::Layout;
use super::quote::{Quoter, Unquotable};
use super::row::{Cell, Row};
use super::scan::Rows;
use crate::format::write::append;

/// A column with its new text. Added columns are numbered after the table's own.
pub type Change<'a> = (usize, Cow<'a, str>);

impl Layout {
    /// Visits the header row, if the file has one.
    pub fn with_header_row<T>(&self, visit: impl FnOnce(&Row) -> T) -> Option<T> {
        Rows::new(&self.header, true, &self.dialect, 1).next_row().ok()?.map(|row| visit(&row))
    }

    /// Appends just these `columns` of `row`, and perhaps the cells beyond the named ones.
    /// `changes` ascend.
    #[inline]
    pub(super) fn rearrange(
        &self,
        row: &Row,
        columns: impl Iterator<Item = usize>,
        changes: &[Change],
        keeps_extra: bool,
        quoter: &Quoter,
        out: &mut Vec<u8>,
    ) -> Result<(), Unquotable> {
        let (width, text) = (self.columns.names().len(), row.text.as_bytes());
        let extra = self.columns.expected()..if keeps_extra { row.filled_width() } else { 0 };
        let mut is_first = true;
        for column in columns {
            let cell = row.cells.get(column).filter(|_| column < width);
            let change = changes.binary_search_by_key(&column, |(at, _)| *at).ok();
            let change = change.map(|at| &*changes[at].1);
            self.write_next(row, cell, change, std::mem::take(&mut is_first), quoter, out)?;
        }
        for cell in extra.map(|column| row.cells.get(column)) {
            self.write_next(row, cell, None, std::mem::take(&mut is_first), quoter, out)?;
        }
        let line_end = text[row.span.clone()].iter().rev().take_while(|it| b"\r\n".contains(it));
        let length = line_end.count();
        append(out, &text[row.span.end - length..], length);
        Ok(())
    }

    #[inline(always)]
    fn write_next(
        &self,
        row: &Row,
        cell: Option<&Cell>,
        change: Option<&str>,
        is_first: bool,
        quoter: &Quoter,
        out: &mut Vec<u8>,
    ) -> Result<(), Unquotable> {
        if !is_first {
            quoter.write_separator(out);
        }
        let is_quoted = cell.is_some_and(|cell| cell.is_quoted);
        match (change, cell) {
            (Some(value), _) => quoter.write_cell(value, is_quoted, out)?,
            // At the start of a line its text might read as a comment.
            (None, Some(&cell)) if is_first && self.dialect.comment.is_some() => {
                quoter.write_cell(&row.value(cell), is_quoted, out)?
            }
            (None, Some(cell)) => {
                append(out, &row.text.as_bytes()[cell.extent().start..], cell.extent().len())
            }
            (None, None) => {}
        }
        Ok(())
    }

    /// Appends `row` with its `changes`, which ascend. Added columns go after the last named one,
    /// and so before a trailing separator or extra cells.
    #[inline]
    pub(super) fn rewrite(
        &self,
        row: &Row,
        changes: &[Change],
        quoter: &Quoter,
        out: &mut Vec<u8>,
    ) -> Result<(), Unquotable> {
        let (named_width, width) = (self.columns.expected(), self.columns.names().len());
        let (own, added) = changes.split_at(changes.partition_point(|(at, _)| *at < width));
        let (named, unnamed) = own.split_at(own.partition_point(|(at, _)| *at < named_width));
        let (text, mut copied, mut filled) = (row.text.as_bytes(), row.span.start, row.cells.len());
        for &(column, ref value) in [named, added, unnamed].into_iter().flatten() {
            if let Some(cell) = row.cells.get(column).filter(|_| column < width) {
                out.extend_from_slice(&text[copied..cell.extent().start]);
                copied = cell.extent().end;
                quoter.write_cell(value, cell.is_quoted, out)?;
                continue;
            }
            let before = if column < width { column } else { named_width };
            let last = row.cells[..before.min(row.cells.len())].last();
            let end = last.map_or(copied, |cell| cell.extent().end);
            out.extend_from_slice(&text[std::mem::replace(&mut copied, end)..end]);
            // A short row is filled only as far as it has to be.
            let is_quoted = row.cells.iter().all(|cell| cell.is_quoted);
            for value in (filled..before).map(|_| "").chain([&**value]) {
                quoter.write_separator(out);
                quoter.write_cell(value, is_quoted, out)?;
            }
            filled = filled.max(before + usize::from(column < width));
        }
        out.extend_from_slice(&text[copied..row.span.end]);
        Ok(())
    }
}
