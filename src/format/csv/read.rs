//! Rows as records.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::blocks::{Blocks, Supply};
use super::layout::{Block, Layout};
use super::rewrite::Rewriter;
use super::row::Row;
use crate::format::{Batch, Encoder, Entry, Error, Found, Head, Next, Opened, ReadOptions};
use crate::format::{Reader, Remarks, Source, Spelling, Visit, WriteOptions};
use crate::json;
use crate::record::{DataType, Field, Job, Value};
use crate::text::Input;

pub fn open<'a>(source: Source<'a>, options: &ReadOptions) -> Result<Opened<'a>, Error> {
    let encoding = source.text.encoding;
    let (blocks, layout, remarks) = Blocks::open(source.text, encoding, &options.csv)?;
    let (names, expected) = (layout.columns.names(), layout.columns.expected());
    let head = Head {
        selector: "csv row".to_owned(),
        schema: Some(names.iter().map(|name| (name, DataType::Text)).collect()),
        spare_columns: names.len() - expected,
        is_loose: names.len() > expected || options.csv.is_ragged,
        is_untyped: true,
        delimiter: Some(layout.dialect.separator),
        remarks,
        ..Head::default()
    };
    let keys = names.iter().map(|name| json::quote(name)).collect();
    let table = Arc::new(Table { layout, keys });
    Ok((head, Box::new(CsvReader { blocks, table, blank_end: Block::default() })))
}

pub(super) struct Table {
    pub layout: Layout,
    /// The name of each column as JSON spells it.
    keys: Vec<String>,
}

struct CsvReader<R> {
    blocks: Blocks<R>,
    table: Arc<Table>,
    /// The blank lines at the end of the last block, which are rows only if more rows follow.
    blank_end: Block,
}

impl<R: Input> Reader for CsvReader<R> {
    fn next(&mut self) -> Result<Next, Error> {
        let mut block = std::mem::take(&mut self.blank_end);
        match self.blocks.append_next(&mut block)? {
            Supply::Rows if self.table.layout.has_blank_records() => {
                self.blank_end = block.split_off_blank_end()
            }
            Supply::Rows => {}
            Supply::End if !block.is_empty() => {}
            Supply::End => return Ok(Next::End),
            Supply::Idle => {
                self.blank_end = block;
                return Ok(Next::Idle);
            }
        }
        Ok(Next::Batch(Box::new(Rows { block, table: Arc::clone(&self.table) })))
    }

    fn rewriter(&self, job: &Job, _: &WriteOptions) -> Result<Option<Box<dyn Encoder>>, Error> {
        if !job.recipe.explode.is_empty() {
            return Ok(None);
        }
        Ok(Some(Box::new(Rewriter::new(Arc::clone(&self.table), job).map_err(Error::Invalid)?)))
    }

    fn trailer(&self) -> Result<Vec<u8>, Error> {
        let footer = str::from_utf8(self.blocks.footer()).map_err(|_| {
            Error::invalid("the lines under --skip-footer are not valid text; see --charset")
        })?;
        self.table.layout.encoded(footer).map_err(Error::Invalid)
    }
}

impl Layout {
    #[inline]
    pub fn value<'r>(&self, row: &Row<'r>, column: usize) -> Value<'r> {
        let is_named = column < self.columns.expected();
        match row.cells.get(column) {
            Some(&cell) if is_named || row.is_filled(cell) => match row.value(cell) {
                text if text.is_empty() && !self.options.keeps_empty => Value::Null,
                text => Value::Text(text),
            },
            None if is_named => Value::Null,
            _ => Value::Missing,
        }
    }

    /// Whether `row` fills no cell beyond the named columns.
    #[inline]
    pub fn is_even(&self, row: &Row) -> bool {
        row.cells.iter().skip(self.columns.expected()).all(|cell| cell.is_empty())
    }
}

struct Rows {
    block: Block,
    table: Arc<Table>,
}

impl Batch for Rows {
    fn each(&self, remarks: &mut Remarks, visit: Visit) -> Result<(), Error> {
        let (table, layout) = (&*self.table, &self.table.layout);
        let keeps_blank = layout.has_blank_records() && !self.block.is_blank();
        let each = |row: &Row| -> ControlFlow<()> {
            let entry = RowEntry { row, table };
            visit(match layout.check(row, remarks) {
                Ok(false) if !(keeps_blank && row.source().trim().is_empty()) => {
                    Found::Filler(row.source())
                }
                Ok(_) => Found::Record(&entry),
                Err(reason) => Found::Broken(&entry, reason),
            })
        };
        Ok(layout.each_row(&self.block, each)?)
    }
}

struct RowEntry<'a> {
    row: &'a Row<'a>,
    table: &'a Table,
}

impl<'a> RowEntry<'a> {
    #[inline(always)]
    fn push_field(&self, column: usize, fields: &mut Vec<Field<'a>>) {
        let (Table { layout, keys }, row) = (self.table, self.row);
        let (name, spelling) = (layout.columns.names()[column].as_str(), Some(&*keys[column]));
        // Plain text is made where it is to lie, which saves a slow move.
        match row.cells.get(column) {
            Some(cell)
                if cell.is_clean && !cell.is_empty() && column < layout.columns.expected() =>
            {
                let value = Value::Text(row.text[cell.start..cell.end].into());
                fields.push(Field { name: name.into(), spelling, value })
            }
            _ => {
                fields.push(Field { name: name.into(), spelling, value: layout.value(row, column) })
            }
        }
    }
}

impl Entry for RowEntry<'_> {
    fn position(&self) -> u64 {
        self.row.line()
    }

    fn line(&self) -> Option<u64> {
        Some(self.row.line())
    }

    fn place(&self) -> String {
        format!("line {}", self.row.line())
    }

    fn decode(&self) -> Result<Value<'_>, String> {
        let (row, width) = (self.row, self.table.keys.len());
        let extra = row.cells.iter().enumerate().skip(width).filter(|(_, it)| row.is_filled(**it));
        let extra = extra.map(|(at, &cell)| {
            let text = row.value(cell);
            let value = if text.is_empty() { Value::Null } else { Value::Text(text) };
            Field::new(self.table.layout.columns.extra_name(at), value)
        });
        let mut fields = Vec::with_capacity(width);
        (0..width).for_each(|column| self.push_field(column, &mut fields));
        fields.extend(extra);
        Ok(Value::Record(fields.into()))
    }

    #[inline]
    fn decode_columns(&self, columns: &[usize], room: usize) -> Option<Value<'_>> {
        let mut fields = Vec::with_capacity(room);
        columns.iter().for_each(|&column| self.push_field(column, &mut fields));
        Some(Value::Record(fields.into()))
    }

    fn replayable(&self) -> Vec<u8> {
        self.table.layout.file_of(self.row.source())
    }

    fn spelling(&self) -> Spelling<'_> {
        Spelling::Row(self.row, &self.table.layout)
    }
}
