//! Records that wait in a spool until their columns are known, and then become a table.

use std::io::{self, Read, Write};

use indexmap::IndexMap;
use rusqlite::Connection;

use super::census::{Census, Reading};
use super::order::MATCHED;
use super::translate::quoted;
use super::{Error, Needs};
use crate::flowfile::Spool;
use crate::format::Encoded;
use crate::record::{Value, find};
use crate::text::excerpt;

/// One statement inserts about this many cells, which is faster than a statement for each row.
const CELLS_PER_INSERT: usize = 256;
const BYTES_PER_INSERT: usize = 1 << 20;

/// Starts the name of a column that is there only because SQLite needs one.
pub(super) const FILLER: char = '\u{1}';
/// SQLite takes names that differ in case for the same, so all but one get some of these after them.
pub(super) const TWIN: char = '\u{2}';

pub struct Rows {
    /// Batches of packed records, each after its length.
    spool: Spool,
    batches: u64,
    /// The size of the largest record.
    largest: usize,
    census: Census,
    reading: Reading,
    pub count: u64,
}

impl Rows {
    /// `census` has the columns that are known in advance.
    pub fn new(census: Census, reading: Reading) -> Self {
        Rows { spool: Spool::default(), batches: 0, largest: 0, census, reading, count: 0 }
    }

    /// Adds packed records, of which `census` was taken.
    pub fn add(&mut self, packed: Encoded, census: Census) -> Result<(), Error> {
        self.census.merge(census).map_err(Error::Failed)?;
        self.spool.write_all(&packed.bytes().len().to_le_bytes())?;
        self.spool.write_all(packed.bytes())?;
        self.largest = packed.iter().map(<[u8]>::len).fold(self.largest, usize::max);
        (self.batches, self.count) = (self.batches + 1, self.count + packed.len() as u64);
        Ok(())
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        self.census.columns.keys()
    }

    /// The name under which SQLite knows each column that is read.
    fn column_names(&self, needs: &Needs) -> Result<Vec<String>, Error> {
        let read = Vec::from_iter(
            self.census.columns.iter().filter(|(_, it)| it.is_read).map(|(name, _)| name),
        );
        let name_of = |(at, name): (usize, &&String)| {
            if read.iter().filter(|other| other.eq_ignore_ascii_case(name)).count() == 1 {
                return Ok(name.to_string());
            }
            match &Vec::from_iter(needs.names.iter().filter(|it| it.eq_ignore_ascii_case(name)))[..]
            {
                [only] if only == name => Ok(name.to_string()),
                [] => Ok(format!("{name}{TWIN}{at}")),
                [only] if read.contains(only) => Ok(format!("{name}{TWIN}{at}")),
                _ => Err(Error::Failed(format!(
                    "SQL cannot tell the column {} from one that differs only in case; --rename one",
                    excerpt(name)
                ))),
            }
        };
        read.iter().enumerate().map(name_of).collect()
    }

    /// Makes the table `name` of them, in place of any that there is.
    pub(super) fn store(
        mut self,
        name: &str,
        needs: &Needs,
        connection: &Connection,
    ) -> Result<(), Error> {
        let seen = self.census.columns.values().filter(|it| it.is_read);
        let mut columns =
            Vec::from_iter(self.column_names(needs)?.iter().zip(seen).map(|(name, seen)| {
                let is_plain = seen.is_all_words() && !needs.joins_by_name;
                format!("{} COLLATE {}", quoted(name), if is_plain { "BINARY" } else { MATCHED })
            }));
        if columns.is_empty() {
            columns.push(quoted(&format!("{FILLER}{name}")));
        }
        let (table, transaction) = (quoted(name), connection.unchecked_transaction()?);
        connection.execute_batch(&format!(
            "DROP TABLE IF EXISTS {table}; CREATE TEMP TABLE {table} ({})",
            columns.join(", ")
        ))?;
        self.insert(&table, columns.len(), connection)?;
        Ok(transaction.commit()?)
    }

    fn insert(&mut self, table: &str, width: usize, connection: &Connection) -> Result<(), Error> {
        let content = self.spool.finish()?;
        let read = self.census.columns.iter().filter(|(_, seen)| seen.is_read);
        let read: IndexMap<_, _> = read.map(|(name, seen)| (name.clone(), *seen)).collect();
        let prepare = |rows: u64| {
            let row = format!("({})", vec!["?"; width].join(","));
            connection.prepare(&format!(
                "INSERT INTO {table} VALUES {}",
                vec![&*row; rows.max(1) as usize].join(",")
            ))
        };
        let (mut left, mut bound) = (self.count, 0);
        let fitting = (CELLS_PER_INSERT / width).min(BYTES_PER_INSERT / self.largest.max(1));
        let mut height = left.min(fitting.max(1) as u64);
        let (mut insert, mut input, mut batch) = (prepare(height)?, content.reader(), Vec::new());
        for _ in 0..self.batches {
            read_batch(&mut input, &mut batch)?;
            let mut packed = &batch[..];
            while !packed.is_empty() {
                let mut likely = 0;
                while let Some((name, value)) = Value::unpack_field(&mut packed) {
                    let at = find(&read, name, likely).expect("it was counted");
                    let cell = read[at].cell(&value, &self.reading);
                    insert.raw_bind_parameter(bound as usize * width + at + 1, cell)?;
                    likely = at + 1;
                }
                (left, bound) = (left - 1, bound + 1);
                if bound == height {
                    insert.raw_execute()?;
                    insert.clear_bindings();
                    bound = 0;
                    if left < height && left > 0 {
                        (insert, height) = (prepare(left)?, left);
                    }
                }
            }
        }
        Ok(())
    }
}

fn read_batch(input: &mut impl Read, batch: &mut Vec<u8>) -> io::Result<()> {
    let mut length = [0; size_of::<usize>()];
    input.read_exact(&mut length)?;
    batch.resize(usize::from_le_bytes(length), 0);
    input.read_exact(batch)
}
