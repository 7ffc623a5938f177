//! SQLite, which runs in this process.

use std::fs::File;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{CachedStatement, ErrorCode, OpenFlags, Statement};
use smallvec::SmallVec;

use super::rows::read_sized;
use super::{Cell, Column, Connection, Dialect, Discard, Error, Kind, Receiver, Result, Selection};
use super::{Table, TableName, go_on};
use crate::flowfile::Spool;

struct Sqlite {
    connection: rusqlite::Connection,
    /// Outside WAL mode, nobody can commit while a result is being read.
    readers_block_writers: bool,
    is_missing: bool,
}

pub fn open(path: &Path, new_mode: Option<u32>, timeout: Duration) -> Result<Box<dyn Connection>> {
    let is_new = !path.exists() && path != ":memory:";
    if let Some(mode) = new_mode.filter(|_| is_new) {
        let made = File::options().append(true).create(true).mode(mode).open(path);
        made.map_err(|error| Error::Outage(format!("cannot create it: {error}")))?;
    }
    // A misspelt name leaves no file behind: until something is created, it is an empty database.
    let is_missing = is_new && new_mode.is_none();
    let open = || {
        let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI;
        let path = if is_missing { Path::new(":memory:") } else { path };
        let connection = rusqlite::Connection::open_with_flags(path, flags)?;
        connection.busy_timeout(timeout.min(Duration::from_millis(i32::MAX as u64)))?;
        // Otherwise a misspelt "column" is a string.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, true)?;
        let mode: String = connection.query_row("PRAGMA journal_mode", [], |row| row.get(0))?;
        Ok(Sqlite { connection, readers_block_writers: mode != "wal", is_missing })
    };
    Ok(Box::new(open().map_err(|error| classify(error, Error::Outage))?))
}

/// `general` is what SQLite's code for all other errors means at this step.
fn classify(error: rusqlite::Error, general: fn(String) -> Error) -> Error {
    use ErrorCode::{ConstraintViolation, DatabaseBusy, TooBig, TypeMismatch, Unknown};
    match (error.sqlite_error_code(), error) {
        (_, rusqlite::Error::SqlInputError { msg, .. }) => general(msg),
        (Some(ConstraintViolation | TypeMismatch | TooBig), it) => Error::Refused(it.to_string()),
        (Some(DatabaseBusy), it) => Error::Outage(format!("{it}; --timeout says how long to wait")),
        (Some(Unknown) | None, other) => general(other.to_string()),
        (Some(_), other) => Error::Outage(other.to_string()),
    }
}

fn refused(error: rusqlite::Error) -> Error {
    classify(error, Error::Refused)
}

fn column(name: &str, declaration: &str) -> Column {
    let lower = declaration.to_ascii_lowercase();
    let keeps_text = ["", "any"].contains(&lower.as_str())
        || !lower.contains("int")
            && ["char", "clob", "text", "blob"].iter().any(|it| lower.contains(it));
    let kind = Kind::declared(declaration, Dialect::Sqlite);
    Column { turns_text_to_numbers: !keeps_text, ..Column::new(name, kind) }
}

fn columns_of(statement: &Statement) -> Vec<Column> {
    statement.columns().map(|it| column(it.name(), it.decl_type().unwrap_or_default())).collect()
}

impl Sqlite {
    fn prepare(&self, sql: &str) -> Result<CachedStatement<'_>> {
        self.connection.prepare_cached(sql).map_err(|error| match classify(error, Error::Invalid) {
            Error::Invalid(cause) if self.is_missing => {
                Error::Invalid(format!("{cause}; the file does not exist"))
            }
            other => other,
        })
    }

    fn run<'a>(
        &self,
        statement: &mut Statement,
        values: impl Iterator<Item = Cell<'a>>,
        receiver: &mut dyn Receiver,
    ) -> Result<u64> {
        for (at, value) in values.enumerate() {
            let value = match value {
                Cell::Null => ValueRef::Null,
                Cell::Integer(number) => ValueRef::Integer(number),
                Cell::Float(number) => ValueRef::Real(number),
                Cell::Text(text) => ValueRef::Text(text.as_bytes()),
                Cell::Bytes(bytes) => ValueRef::Blob(bytes),
            };
            statement.raw_bind_parameter(at + 1, value).map_err(refused)?;
        }
        let (width, before) = (statement.column_count(), self.connection.total_changes());
        let (mut rows, mut count) = (statement.raw_query(), 0);
        while let Some(row) = rows.next().map_err(refused)? {
            let mut cells = SmallVec::<[Cell; 32]>::new();
            for at in 0..width {
                cells.push(match row.get_ref(at).map_err(refused)? {
                    ValueRef::Null => Cell::Null,
                    ValueRef::Integer(number) => Cell::Integer(number),
                    ValueRef::Real(number) => Cell::Float(number),
                    ValueRef::Text(text) => {
                        str::from_utf8(text).map_or(Cell::Bytes(text), Cell::Text)
                    }
                    ValueRef::Blob(bytes) => Cell::Bytes(bytes),
                });
            }
            go_on(receiver.row(&cells))?;
            count += 1;
        }
        // What a view's trigger changes is counted only in the total.
        let changed = self.connection.total_changes() - before;
        Ok(if width > 0 { count } else { changed.min(self.connection.changes().max(1)) })
    }
}

impl Connection for Sqlite {
    fn execute(&mut self, sql: &str) -> Result<()> {
        self.connection.execute_batch(sql).map_err(|error| classify(error, Error::Invalid))
    }

    fn query(&mut self, sql: &str, values: &[Cell], receiver: &mut dyn Receiver) -> Result<u64> {
        let mut statement = self.prepare(sql)?;
        if statement.parameter_count() != values.len() {
            return Err(Error::Invalid(super::sql::UNBOUND.to_owned()));
        }
        if statement.column_count() > 0 {
            go_on(receiver.start(columns_of(&statement)))?;
        }
        if !self.readers_block_writers {
            return self.run(&mut statement, values.iter().copied(), receiver);
        }
        // A later stage may be writing to this very file, and would never let the reading end.
        let mut held = Held::default();
        let count = self.run(&mut statement, values.iter().copied(), &mut held);
        held.release(receiver).and(count)
    }

    fn columns(&mut self, sql: &str) -> Result<Vec<Column>> {
        self.prepare(sql).map(|statement| columns_of(&statement))
    }

    fn query_each(&mut self, sql: &str, rows: Selection) -> Result<Vec<u64>> {
        let mut statement = self.prepare(sql)?;
        rows.iter().map(|row| self.run(&mut statement, row, &mut Discard)).collect()
    }

    fn insert(&mut self, table: &Table, rows: Selection) -> Result<()> {
        self.query_each(&table.insert_sql(rows.columns, 1), rows).map(drop)
    }

    fn describe(&mut self, name: &TableName) -> Result<Option<Table>> {
        const COLUMNS: &str = "SELECT name, type, dflt_value, pk FROM pragma_table_info(?, ?)";
        let names = [Cell::Text(&name.name), name.schema.as_deref().map_or(Cell::Null, Cell::Text)];
        let rows = self.texts(COLUMNS, &names)?;
        let columns = rows
            .iter()
            .map(|it| Column { has_default: !it[2].is_empty(), ..column(&it[0], &it[1]) });
        Ok((!rows.is_empty()).then(|| Table {
            dialect: Dialect::Sqlite,
            sql: name.sql(Dialect::Sqlite),
            columns: columns.collect(),
            primary_key: (0..rows.len()).filter(|at| rows[*at][3] != "0").collect(),
            has_transactions: true,
            is_plain: true,
        }))
    }
}

/// A result that is read to its end before any of it is handed on.
#[derive(Default)]
struct Held {
    spool: Spool,
    rows: u64,
    row: Vec<u8>,
    error: Option<io::Error>,
}

impl Receiver for Held {
    fn row(&mut self, cells: &[Cell]) -> ControlFlow<()> {
        self.row.clear();
        self.row.extend([0; 8]);
        cells.iter().for_each(|cell| cell.encode(&mut self.row));
        let length = self.row.len() as u64 - 8;
        self.row[..8].copy_from_slice(&length.to_le_bytes());
        self.rows += 1;
        self.error = self.spool.write_all(&self.row).err();
        if self.error.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl Held {
    fn release(mut self, receiver: &mut dyn Receiver) -> Result<()> {
        let outage = |error: io::Error| Error::Outage(error.to_string());
        let content = self.error.map_or_else(|| self.spool.finish(), Err).map_err(outage)?;
        let mut reader = content.reader();
        for _ in 0..self.rows {
            read_sized(&mut reader, &mut self.row).map_err(outage)?;
            let mut rest = &self.row[..];
            let cells: SmallVec<[Cell; 32]> =
                std::iter::from_fn(|| Cell::decode(&mut rest)).collect();
            go_on(receiver.row(&cells))?;
        }
        Ok(())
    }
}
