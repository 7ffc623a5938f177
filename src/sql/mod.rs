//! SQL over records, run by SQLite.
//!
//! SQLite plans, joins, groups and sorts, in a temporary database that spills to disk. Its values
//! and arithmetic are not used, since they give wrong answers on data from files: see [`cell`] for
//! how values are held, and [`translate`] for how a query comes to work on them.

mod cell;
mod census;
mod culprit;
mod dialect;
mod functions;
pub mod lex;
mod order;
mod table;
mod translate;

use std::io;
use std::ops::Range;

use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, Statement};

use cell::Cell;
pub use census::{Census, Reading};
pub use dialect::Dialect;
pub use table::Rows;
use table::{FILLER, TWIN};
use translate::{Key, quoted};
pub use translate::{Needs, Query};

use crate::expression::{Arithmetic, nearest};
use crate::record::{Field, Value};
use crate::text::excerpt;

/// Tables are temporary ones, with a page cache of 8 MB. The main database stays empty, and its cache
/// only sets the parts of a sort: 1 MB fits a processor's cache. A sort has no threads, since those
/// would put equal rows in another order on each run.
const SETTINGS: &str =
    "PRAGMA page_size = 4096; PRAGMA cache_size = -1024; PRAGMA temp_store = FILE;
    PRAGMA temp.page_size = 16384; PRAGMA temp.cache_size = -8192;
    PRAGMA temp.journal_mode = MEMORY; PRAGMA case_sensitive_like = ON; PRAGMA threads = 0";

/// What is wrong with a query.
#[derive(Debug)]
pub struct Mistake {
    pub cause: String,
    /// Where in its text, if that is known.
    pub span: Option<Range<usize>>,
}

impl Mistake {
    fn at(span: Range<usize>, cause: impl Into<String>) -> Self {
        Mistake { cause: cause.into(), span: Some(span) }
    }
}

pub enum Error {
    Io(io::Error),
    /// The query does not fit these records.
    Failed(String),
    /// The query has failed on a value of this table.
    BadValue {
        table: String,
        cause: String,
    },
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Error::Io(error)
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::{CannotOpen, DiskFull, OutOfMemory, SystemIoFailure, TooBig};
        match error.sqlite_error_code() {
            Some(CannotOpen | DiskFull | SystemIoFailure) => {
                Error::Io(io::Error::other(format!("cannot keep the tables in TMPDIR: {error}")))
            }
            Some(OutOfMemory) => Error::Io(io::ErrorKind::OutOfMemory.into()),
            Some(TooBig) => Error::Failed("a value or a row is larger than --max-buffer".into()),
            _ => Error::Failed(error.to_string()),
        }
    }
}

pub struct Database {
    connection: Connection,
    tables: Vec<Table>,
}

struct Table {
    name: String,
    /// Those that are not loaded too.
    columns: Vec<String>,
    /// Nothing tells what its columns are, so it has any that a query asks for.
    is_unknown: bool,
}

/// A query that fits the tables.
pub struct Prepared<'a> {
    database: &'a Database,
    statement: Statement<'a>,
    pub columns: Vec<Column>,
}

pub struct Column {
    pub name: String,
    /// The table and the column that it is selected from, unless it is computed.
    pub origin: Option<(String, String)>,
    position: usize,
}

impl Database {
    /// No value or row may exceed `limit` bytes.
    pub fn open(limit: usize, arithmetic: Arithmetic) -> Result<Self, Error> {
        let mut connection = Connection::open("")?;
        connection.execute_batch(SETTINGS)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        // The limit covers statements that make tables too.
        let length = limit.saturating_mul(2).max(1 << 20).try_into().unwrap_or(i32::MAX);
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, length)?;
        connection.create_collation(order::ORDERED, order::by_value)?;
        connection.create_collation(order::MATCHED, order::by_key)?;
        functions::register(&connection, arithmetic)?;
        connection.authorizer(Some(|asked: AuthContext| match asked.action {
            AuthAction::Attach { .. }
            | AuthAction::Pragma { .. }
            | AuthAction::Function { function_name: "load_extension" } => Authorization::Deny,
            _ => Authorization::Allow,
        }))?;
        Ok(Database { connection, tables: Vec::new() })
    }

    /// Makes the table `name`, in place of any that there is.
    pub fn load(&mut self, name: &str, rows: Rows, needs: &Needs) -> Result<(), Error> {
        let columns = Vec::from_iter(rows.names().cloned());
        let table = Table {
            name: name.to_owned(),
            is_unknown: columns.is_empty() && rows.count == 0,
            columns,
        };
        rows.store(name, needs, &self.connection)?;
        for shared in needs.shared.iter().filter(|_| table.is_unknown) {
            self.add_column(name, shared);
        }
        self.tables.retain(|it| it.name != name);
        self.tables.insert(0, table);
        Ok(())
    }

    /// False if the table has it already.
    fn add_column(&self, table: &str, column: &str) -> bool {
        let sql = format!("ALTER TABLE {} ADD COLUMN {}", quoted(table), quoted(column));
        self.connection.execute_batch(&sql).is_ok()
    }

    /// A key that does not fit its table gets no index, and the query then reports any real fault.
    /// The index is partial so that no scan takes it, which would change the order of the rows.
    fn add_index(&self, Key { table, sql }: &Key) {
        let (name, table) = (quoted(&format!("{table} by {sql}")), quoted(table));
        let index =
            format!("{name} ON {table} ({sql} COLLATE {}) WHERE {sql} IS NOT NULL", order::MATCHED);
        _ = self.connection.execute(&format!("CREATE INDEX IF NOT EXISTS {index}"), []);
    }

    /// Adds to a failure where the value that caused it stands, if a table has it.
    fn locate(&self, error: Error) -> Error {
        let Error::Failed(cause) = &error else { return error };
        let (cause, value) = culprit::take(cause);
        let in_table = |Table { name, .. }: &Table| {
            let (row, column) = self.find(name, value?).ok()??;
            let cause = format!("row {row} of {name}, column {}: {cause}", excerpt(&column));
            Some(Error::BadValue { table: name.clone(), cause })
        };
        self.tables.iter().find_map(in_table).unwrap_or(Error::Failed(cause))
    }

    /// The row and the column of the first text in `table` whose excerpt is `value`.
    fn find(&self, table: &str, value: &str) -> rusqlite::Result<Option<(u64, String)>> {
        let mut statement = self.connection.prepare(&format!("SELECT * FROM {}", quoted(table)))?;
        let columns = columns_of(&statement);
        let (mut rows, mut count) = (statement.raw_query(), 0);
        while let Some(row) = rows.next()? {
            count += 1;
            let has_value = |column: &&Column| {
                let cell = Cell::read(row.get_ref_unwrap(column.position));
                !cell.kind.is_number() && !cell.is_null() && excerpt(cell.text()) == value
            };
            if let Some(column) = columns.iter().find(has_value) {
                return Ok(Some((count, column.name.clone())));
            }
        }
        Ok(None)
    }

    pub fn prepare(&self, query: &Query) -> Result<Prepared<'_>, Mistake> {
        query.keys.iter().for_each(|key| self.add_index(key));
        loop {
            let (cause, span) = match self.connection.prepare(&query.sql) {
                Ok(statement) => {
                    return Ok(Prepared {
                        database: self,
                        columns: columns_of(&statement),
                        statement,
                    });
                }
                Err(rusqlite::Error::SqlInputError { msg, offset, .. }) => {
                    (msg, usize::try_from(offset).ok().and_then(|it| query.origin(it)))
                }
                Err(other) => (other.to_string(), None),
            };
            // SQLite has one code for all of these.
            if let Some(table) = cause.strip_prefix("no such table: ") {
                let known = Vec::from_iter(self.tables.iter().map(|it| &*it.name)).join(", ");
                let cause =
                    format!("there is no table {}, only {known}; --table adds one", excerpt(table));
                return Err(Mistake { cause, span: query.find(table) });
            }
            let Some(written) = cause.strip_prefix("no such column: ") else {
                return Err(Mistake { cause, span });
            };
            // SQLite gives no place inside an ON clause.
            let span = span.or_else(|| query.find(written));
            let name = span.clone().map_or_else(|| written.to_owned(), |span| query.name_at(span));
            if !self.tables.iter().any(|it| it.is_unknown && self.add_column(&it.name, &name)) {
                return Err(Mistake { cause: self.lacks(written, &name), span });
            }
        }
    }

    fn lacks(&self, written: &str, name: &str) -> String {
        const LISTED: usize = 12;
        let known = || self.tables.iter().flat_map(|it| &it.columns).map(String::as_str);
        let hint = match nearest(name, known().filter(|it| !it.eq_ignore_ascii_case(name))) {
            Some(near) => format!("; did you mean {}?", excerpt(near)),
            None if known().next().is_none() => String::new(),
            None => {
                let more = known().nth(LISTED).map(|_| "...".to_owned());
                let listed =
                    Vec::from_iter(known().take(LISTED).map(excerpt).chain(more)).join(", ");
                format!("; there are {listed}, and text takes single quotes")
            }
        };
        format!("there is no column {}{hint}", excerpt(written))
    }

    /// Finds the mistakes in `query` that do not depend on the columns of tables yet to be read.
    pub fn check(&self, query: &Query) -> Result<(), Mistake> {
        match self.prepare(query) {
            // How many columns a `*` stands for is not known, and SQLite gives such errors no place.
            Err(Mistake { span: None, .. }) if query.needs.takes_all => Ok(()),
            other => other.map(drop),
        }
    }
}

/// A name that comes again gains `_2`.
fn columns_of(statement: &Statement) -> Vec<Column> {
    let (mut columns, mut taken) = (Vec::new(), std::collections::HashSet::new());
    let plain = |name: &str| name.split(TWIN).next().unwrap_or_default().to_owned();
    for (position, column) in statement.columns_with_metadata().enumerate() {
        if column.name().starts_with(FILLER) {
            continue;
        }
        let first = plain(column.name());
        let mut names =
            [first.clone()].into_iter().chain((2..).map(|count| format!("{first}_{count}")));
        let name = names.find(|name| taken.insert(name.clone())).expect("there is no last one");
        let origin = column.table_name().map(str::to_owned).zip(column.origin_name().map(plain));
        columns.push(Column { name, origin, position });
    }
    columns
}

impl Prepared<'_> {
    /// Gives `take` each row as a record. `values` are those of the query's placeholders.
    pub fn run<E: From<Error>>(
        &mut self,
        values: &[Value],
        mut take: impl FnMut(Value) -> Result<(), E>,
    ) -> Result<(), E> {
        for (at, value) in values.iter().enumerate().take(self.statement.parameter_count()) {
            self.statement
                .raw_bind_parameter(at + 1, Cell::of_value(value))
                .map_err(Error::from)?;
        }
        let mut rows = self.statement.raw_query();
        while let Some(row) = rows.next().map_err(|error| self.database.locate(error.into()))? {
            let cells = Vec::from_iter(
                self.columns.iter().map(|it| Cell::read(row.get_ref_unwrap(it.position))),
            );
            let fields = self
                .columns
                .iter()
                .zip(&cells)
                .map(|(column, cell)| Field::new(&*column.name, cell.to_value()));
            take(Value::Record(fields.collect()))?;
        }
        Ok(())
    }
}
