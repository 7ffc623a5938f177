//! Updating CSV.

use std::borrow::Cow;
use std::collections::HashMap;

use super::assignment::{Assignment, Field, Record, Updates};
use crate::stage::{self, Error, Item, Output};
use crate::table::{self, BadRow, Block, Layout, Next, Options, Reader, Row};
use crate::text::Charset;
use crate::tools::csv2json::input::fail_row;

/// Gives the number of records written, and the line end that the result lacks, if any.
pub fn update(
    input: impl table::Input,
    options: &Options,
    updates: &Updates,
    item: &Item,
    out: &mut Output,
) -> stage::Result<(u64, Vec<u8>)> {
    let (mut reader, layout) = Reader::open(input, options)?;
    if layout.forgotten_lines > 0 {
        return Err(Error::failed(
            "the lines under --skip-rows are over the limit of 1 MB that can be kept",
        ));
    }
    let mut editor =
        Editor::new(&layout, updates, item).map_err(|error| Error::Failed(error.to_string()))?;
    editor.misspellings().for_each(|warning| out.warn(item, warning));
    editor.top().map_err(|reason| Error::Failed(format!("cannot write the header: {reason}")))?;
    out.write(editor.result())?;
    let mut is_line_open = editor.leaves_line_open();
    let (mut block, mut records) = (Block::default(), 0);
    loop {
        match reader.next_block(&mut block)? {
            Next::Rows => {}
            Next::Idle => continue,
            Next::End => break,
        }
        layout.try_each_row(&block, |row| match editor.edit(row) {
            Ok(()) => {
                records += u64::from(layout.holds_record(row));
                is_line_open = editor.leaves_line_open();
                Ok(out.write(editor.result())?)
            }
            Err(reason) => fail_row(&BadRow::new(row, reason), &layout, item, out),
        })?;
    }
    let mut line_end = Vec::new();
    if is_line_open {
        layout.encoding.charset.encode("\n", &mut line_end).map_err(Error::failed)?;
    }
    Ok((records, line_end))
}

struct Editor<'a> {
    layout: &'a Layout,
    updates: &'a Updates,
    item: &'a Item,
    /// The file's columns, then the added ones.
    names: Vec<&'a str>,
    positions: HashMap<&'a str, usize>,
    /// Each assignment, with the columns that it sets.
    steps: Vec<(&'a Assignment, Vec<usize>)>,
    changes: Vec<Option<String>>,
    text: String,
    encoded: Vec<u8>,
}

impl<'a> Editor<'a> {
    fn new(layout: &'a Layout, updates: &'a Updates, item: &'a Item) -> anyhow::Result<Self> {
        let mut names: Vec<_> = layout.columns.names().iter().map(String::as_str).collect();
        let mut positions: HashMap<_, _> = names.iter().copied().zip(0..).collect();
        let width = names.len();
        let mut steps = Vec::new();
        for assignment in &updates.assignments {
            let columns = match assignment.column()? {
                Some(name) => vec![*positions.entry(name).or_insert_with(|| {
                    names.push(name);
                    names.len() - 1
                })],
                None => (0..layout.columns.expected()).chain(width..names.len()).collect(),
            };
            steps.push((assignment, columns));
        }
        let changes = vec![None; names.len()];
        let (text, encoded) = Default::default();
        Ok(Self { layout, updates, item, names, positions, steps, changes, text, encoded })
    }

    fn misspellings(&self) -> impl Iterator<Item = String> {
        let present = &self.names[..self.layout.columns.names().len()];
        self.steps.iter().filter_map(|(assignment, _)| {
            let missing = assignment.column().ok()?.filter(|name| !present.contains(name))?;
            assignment.misspelling(missing, present.iter().copied())
        })
    }

    fn top(&mut self) -> Result<(), String> {
        let added = &self.names[self.layout.columns.names().len()..];
        self.text = self.layout.top_with(added).map_err(|error| error.to_string())?;
        if self.layout.encoding.has_mark {
            self.text.insert(0, '\u{FEFF}');
        }
        self.encode()
    }

    fn edit(&mut self, row: &Row) -> Result<(), String> {
        self.changes.fill(None);
        if self.layout.holds_record(row) {
            self.layout.check(row)?;
            self.evaluate(row)?;
        }
        self.text.clear();
        self.layout
            .rewrite(row, &self.changes, &mut self.text)
            .map_err(|error| error.to_string())?;
        self.encode()
    }

    fn evaluate(&mut self, row: &Row) -> Result<(), String> {
        let width = self.layout.columns.names().len();
        let mut size = 0;
        for (assignment, columns) in &self.steps {
            for &column in columns {
                let record = Cells { editor: self, row, width };
                let value = record.at(column).flatten();
                let field = Field { name: self.names[column], value: value.as_deref() };
                let result = self.updates.evaluate(assignment, field, &record, self.item)?;
                if column >= width || result != value.unwrap_or_default() {
                    size += result.len();
                    self.updates.admit(size)?;
                    self.changes[column] = Some(result);
                }
            }
        }
        Ok(())
    }

    fn encode(&mut self) -> Result<(), String> {
        self.encoded.clear();
        match self.layout.encoding.charset {
            Charset::UTF_8 => Ok(()),
            charset => {
                charset.encode(&self.text, &mut self.encoded).map_err(|error| error.to_string())
            }
        }
    }

    /// The latest text, in the file's charset.
    fn result(&self) -> &[u8] {
        if self.encoded.is_empty() { self.text.as_bytes() } else { &self.encoded }
    }

    fn leaves_line_open(&self) -> bool {
        !self.text.is_empty() && !self.text.ends_with(['\n', '\r'])
    }
}

/// A row with the changes made so far.
struct Cells<'a> {
    editor: &'a Editor<'a>,
    row: &'a Row<'a>,
    width: usize,
}

impl Cells<'_> {
    /// An added column exists only once it is set. An empty cell is null, as for `csv2json`.
    fn at(&self, column: usize) -> Option<Option<Cow<'_, str>>> {
        let value = match &self.editor.changes[column] {
            Some(changed) => Some(Cow::Borrowed(changed.as_str())),
            None if column >= self.width => return None,
            None => self.row.cells.get(column).map(|&cell| self.row.value(cell)),
        };
        Some(value.filter(|value| !value.is_empty()))
    }
}

impl Record for Cells<'_> {
    fn field(&self, name: &str) -> Option<Option<Cow<'_, str>>> {
        let position = |name| self.editor.positions.get(name);
        let by_path = || position(name.strip_prefix('/').or(name.strip_prefix("../"))?);
        self.at(*position(name).or_else(by_path)?)
    }

    fn field_names(&self) -> Vec<&str> {
        let columns = self.editor.names.iter().enumerate();
        columns.filter(|&(column, _)| self.at(column).is_some()).map(|(_, &name)| name).collect()
    }
}
