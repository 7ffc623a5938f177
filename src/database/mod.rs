//! SQLite, PostgreSQL, and MariaDB or MySQL, behind one [`Connection`].
//!
//! Drivers exchange [`Cell`]s, whose meaning comes from their column's [`Kind`]. `values` turns
//! them into the values of records, and `load` goes the other way.

mod address;
mod kind;
mod link;
pub mod load;
mod mysql;
mod options;
mod postgres;
mod rows;
pub mod sql;
mod sqlite;
mod table;
mod values;

use std::fmt;
use std::ops::ControlFlow;

pub use crate::sql::Dialect;
pub use kind::Kind;
pub use options::{Database, DatabaseFlags, ENVIRONMENT};
pub use rows::{Cell, Rows, Selection};
pub use table::{Column, Table, TableName};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Error {
    /// The values are at fault, and others may do.
    Refused(String),
    /// The statement is at fault, whatever its values.
    Invalid(String),
    /// The connection is of no more use.
    Outage(String),
    /// The [`Receiver`] wanted no more rows. The connection is of no more use.
    Stopped,
}

/// Takes a result row by row.
pub trait Receiver {
    /// Called before the rows, for a statement that can give any.
    fn start(&mut self, _columns: Vec<Column>) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    fn row(&mut self, cells: &[Cell]) -> ControlFlow<()>;
}

pub trait Connection {
    /// Runs a statement of our own that has no values and gives no rows.
    fn execute(&mut self, sql: &str) -> Result<()>;

    /// Runs one statement, and tells how many rows it matched or gave.
    fn query(&mut self, sql: &str, values: &[Cell], receiver: &mut dyn Receiver) -> Result<u64>;

    /// The columns that a statement would give, without running it.
    fn columns(&mut self, sql: &str) -> Result<Vec<Column>>;

    /// As [`query`](Self::query), once for each of `rows`.
    fn query_each(&mut self, sql: &str, rows: Selection) -> Result<Vec<u64>> {
        let query = |row| self.query(sql, &Vec::from_iter(row), &mut Discard);
        rows.iter().map(query).collect()
    }

    /// Adds rows by the fastest means. After an error some may be in.
    fn insert(&mut self, table: &Table, rows: Selection) -> Result<()>;

    /// Nothing if there is no such table.
    fn describe(&mut self, name: &TableName) -> Result<Option<Table>>;

    /// A small result, as text in which null is empty.
    fn texts(&mut self, sql: &str, values: &[Cell]) -> Result<Vec<Vec<String>>> {
        let mut rows = Vec::new();
        self.query(sql, values, &mut rows).map(|_| rows)
    }
}

/// Wants no rows.
pub struct Discard;

impl Receiver for Discard {
    fn row(&mut self, _: &[Cell]) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

impl Receiver for Vec<Vec<String>> {
    fn row(&mut self, cells: &[Cell]) -> ControlFlow<()> {
        self.push(cells.iter().map(Cell::to_string).collect());
        ControlFlow::Continue(())
    }
}

fn go_on(flow: ControlFlow<()>) -> Result<()> {
    flow.continue_value().ok_or(Error::Stopped)
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Refused(cause) | Error::Invalid(cause) | Error::Outage(cause) => {
                f.write_str(cause)
            }
            Error::Stopped => f.write_str("the result was not read to its end"),
        }
    }
}

impl std::error::Error for Error {}
