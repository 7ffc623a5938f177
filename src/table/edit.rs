//! Rewrites some cells of a row, and keeps the rest of its text.

use super::dialect::{Dialect, Padding};
use super::layout::Layout;
use super::row::{Cell, Row};
use super::scan::Rows;

/// A cell needs quotes, and the file has none.
pub struct Unquotable;

impl Layout {
    /// The top of the file, down to a header that has gained the `added` names.
    pub fn top_with(&self, added: &[&str]) -> Result<String, Unquotable> {
        let mut top = [self.preamble.as_str(), &self.blank_rows].concat();
        if let Ok(Some(header)) = Rows::new(&self.header, true, self.dialect, 1).next_row() {
            let mut changes = vec![None; self.columns.names().len()];
            changes.extend(added.iter().map(|&name| Some(name.to_owned())));
            self.rewrite(&header, &changes, &mut top)?;
        }
        Ok(top)
    }

    /// Appends `row`. `changes` has an entry for each column and then for each added one. Those go
    /// after the last named column, and so before a trailing separator or extra cells.
    pub fn rewrite(
        &self,
        row: &Row,
        changes: &[Option<String>],
        out: &mut String,
    ) -> Result<(), Unquotable> {
        let (own, added) = changes.split_at(self.columns.names().len());
        let (named, unnamed) = own.split_at(self.columns.expected());
        let in_order = || named.iter().chain(added).chain(unnamed);
        // A short row is filled only as far as it has to be.
        let wanted = changes.len() - in_order().rev().take_while(|change| change.is_none()).count();
        let mut cells = row.cells.iter();
        let mut copied = row.span.start;
        let mut passed = copied;
        for (place, change) in in_order().take(wanted).enumerate() {
            let is_added = (named.len()..named.len() + added.len()).contains(&place);
            let cell = if is_added { None } else { cells.next() };
            let (start, end) = cell.map_or((passed, passed), |&cell| extent(cell));
            passed = end;
            if cell.is_some() && change.is_none() {
                continue;
            }
            out.push_str(&row.text[copied..start]);
            copied = end;
            let value = change.as_deref().unwrap_or_default();
            let is_quoted = match cell {
                // An empty line would be no record.
                Some(cell) => cell.is_quoted || changes.len() == 1 && value.trim().is_empty(),
                None => {
                    self.dialect.write_separator(out);
                    row.cells.iter().all(|cell| cell.is_quoted)
                }
            };
            self.dialect.write_cell(value, is_quoted, out)?;
        }
        out.push_str(&row.text[copied..row.span.end]);
        Ok(())
    }
}

/// Where a cell stands, with its quotes.
fn extent(cell: Cell) -> (usize, usize) {
    let quotes = usize::from(cell.is_quoted);
    (cell.start - quotes, cell.end + quotes)
}

impl Dialect {
    fn write_separator(self, out: &mut String) {
        out.extend((self.padding == Padding::Around).then_some(' '));
        out.push(char::from(self.separator));
        out.extend((self.padding != Padding::None).then_some(' '));
    }

    fn write_cell(self, value: &str, is_quoted: bool, out: &mut String) -> Result<(), Unquotable> {
        let needs_quotes = is_quoted
            || value.bytes().any(|byte| self.ends_cell(byte) || Some(byte) == self.quote)
            || self.padding != Padding::None && value.trim_matches(' ') != value;
        if !needs_quotes {
            out.push_str(value);
            return Ok(());
        }
        let quote = char::from(self.quote.ok_or(Unquotable)?);
        out.push(quote);
        for piece in value.split_inclusive(quote) {
            out.push_str(piece);
            out.extend(piece.ends_with(quote).then_some(quote));
        }
        out.push(quote);
        Ok(())
    }
}

impl std::fmt::Display for Unquotable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a new cell needs quotes, which --quote none rules out")
    }
}
