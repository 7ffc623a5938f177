//! PostgreSQL. Values travel as text, which every type has, and rows are loaded by `COPY`.

mod copy;
mod login;
mod types;
mod wire;

use std::io;

use bytes::BytesMut;
use fallible_iterator::FallibleIterator;
use postgres_protocol::IsNull;
use postgres_protocol::message::backend::{CommandCompleteBody, Message, RowDescriptionBody};
use postgres_protocol::message::frontend;
use smallvec::SmallVec;

use super::address::{Host, Server};
use super::link::Dialer;
use super::{Cell, Column, Connection, Dialect, Error, Receiver, Result, Selection};
use super::{Table, TableName, go_on};
pub use copy::write_text;
use wire::Wire;

/// Has values written in the forms that we parse. Notices are turned off, since nobody reads them during a `COPY`.
const SESSION: &str = "SET datestyle = ISO; SET extra_float_digits = 3; SET bytea_output = hex; \
    SET standard_conforming_strings = on; SET client_min_messages = error";

/// How many statements are sent before any reply is read. Their replies fit in a socket's buffer.
const PIPELINE: usize = 1000;

/// Its name exactly, or else as the server folds a name without quotes.
const FIND_TABLE: &str = "SELECT oid, oid::regclass, relkind IN ('r', 'p') AND NOT relhasrules \
    AND NOT relrowsecurity FROM pg_class WHERE oid = coalesce(to_regclass($1), to_regclass(lower($1)))";

const FIND_COLUMNS: &str = "SELECT attgenerated = '', \
    atthasdef OR attidentity <> '' OR typdefault IS NOT NULL OR $2, \
    EXISTS (SELECT FROM pg_index WHERE indrelid = attrelid AND indisprimary \
        AND attnum = ANY (indkey[0:indnkeyatts - 1])) \
    FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid \
    WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum";

struct Postgres(Wire);

pub fn connect(server: &Server, host: &Host, dialer: &Dialer) -> Result<Box<dyn Connection>> {
    let mut connection = Postgres(login::log_in(server, host, dialer)?);
    connection.execute(SESSION)?;
    Ok(Box::new(connection))
}

impl Postgres {
    fn parse(&mut self, sql: &str) -> Result<()> {
        let parsed = frontend::parse("", sql, [], &mut self.0.output);
        parsed.map_err(|error| self.give_up(Error::Invalid(error.to_string())))
    }

    fn bind<'a>(&mut self, values: impl Iterator<Item = Cell<'a>>) -> Result<()> {
        let write = |value, out: &mut BytesMut| {
            copy::write_text(value, &mut |bytes| out.extend_from_slice(bytes));
            Ok(if value == Cell::Null { IsNull::Yes } else { IsNull::No })
        };
        let bound = frontend::bind("", "", [], values, write, [], &mut self.0.output);
        bound.map_err(|_| {
            self.give_up(Error::Refused("its values are too many or too large".into()))
        })
    }

    fn give_up(&mut self, error: Error) -> Error {
        self.0.output.clear();
        error
    }
}

fn columns_in(description: &RowDescriptionBody) -> io::Result<Vec<Column>> {
    let fields = description.fields();
    fields
        .map(|it| Ok(Column::new(it.name(), types::kind(it.type_oid(), it.type_modifier()))))
        .collect()
}

fn count_in(completion: &CommandCompleteBody) -> io::Result<u64> {
    Ok(completion.tag()?.rsplit(' ').next().and_then(|count| count.parse().ok()).unwrap_or(0))
}

impl Connection for Postgres {
    fn execute(&mut self, sql: &str) -> Result<()> {
        frontend::query(sql, &mut self.0.output)?;
        self.0.exchange(|_| Ok(()))
    }

    fn query(&mut self, sql: &str, values: &[Cell], receiver: &mut dyn Receiver) -> Result<u64> {
        self.parse(sql)?;
        self.bind(values.iter().copied())?;
        frontend::describe(b'P', "", &mut self.0.output)?;
        frontend::execute("", 0, &mut self.0.output)?;
        frontend::sync(&mut self.0.output);
        let mut count = 0;
        self.0.exchange(|message| match message {
            Message::DataRow(row) => {
                let (mut cells, mut ranges) = (SmallVec::<[Cell; 32]>::new(), row.ranges());
                while let Some(range) = ranges.next()? {
                    cells.push(range.map_or(Cell::Null, |range| {
                        let bytes = &row.buffer()[range];
                        str::from_utf8(bytes).map_or(Cell::Bytes(bytes), Cell::Text)
                    }));
                }
                go_on(receiver.row(&cells))
            }
            Message::RowDescription(description) => {
                go_on(receiver.start(columns_in(&description)?))
            }
            Message::CommandComplete(completion) => {
                count = count_in(&completion)?;
                Ok(())
            }
            Message::CopyInResponse(_) | Message::CopyOutResponse(_) => Err(Error::Outage(
                "COPY cannot use this command's input or output; use SELECT, or putdatabaserecord"
                    .to_owned(),
            )),
            _ => Ok(()),
        })?;
        Ok(count)
    }

    fn columns(&mut self, sql: &str) -> Result<Vec<Column>> {
        self.parse(sql)?;
        frontend::describe(b'S', "", &mut self.0.output)?;
        frontend::sync(&mut self.0.output);
        let mut columns = Vec::new();
        self.0.exchange(|message| {
            if let Message::RowDescription(description) = message {
                columns = columns_in(&description)?;
            }
            Ok(())
        })?;
        Ok(columns)
    }

    fn query_each(&mut self, sql: &str, rows: Selection) -> Result<Vec<u64>> {
        let mut counts = Vec::new();
        for rows in rows.chunks(PIPELINE) {
            self.parse(sql)?;
            for row in rows.iter() {
                self.bind(row)?;
                frontend::execute("", 0, &mut self.0.output)?;
            }
            frontend::sync(&mut self.0.output);
            self.0.exchange(|message| {
                if let Message::CommandComplete(completion) = message {
                    counts.push(count_in(&completion)?);
                }
                Ok(())
            })?;
        }
        Ok(counts)
    }

    fn insert(&mut self, table: &Table, rows: Selection) -> Result<()> {
        match table.is_plain {
            true => copy::load(&mut self.0, table, rows),
            false => self.query_each(&table.insert_sql(rows.columns, 1), rows).map(drop),
        }
    }

    fn describe(&mut self, name: &TableName) -> Result<Option<Table>> {
        let found = self.texts(FIND_TABLE, &[Cell::Text(&name.sql(Dialect::Postgres))])?;
        let Some([oid, sql, is_plain]) = found.first().map(Vec::as_slice) else { return Ok(None) };
        let mut table = Table {
            dialect: Dialect::Postgres,
            sql: sql.clone(),
            columns: Vec::new(),
            primary_key: Vec::new(),
            has_transactions: true,
            is_plain: is_plain == "t",
        };
        // A view does not show the defaults of the table behind it.
        let hides_defaults = Cell::Integer((!table.is_plain).into());
        let facts = self.texts(FIND_COLUMNS, &[Cell::Text(oid), hides_defaults])?;
        // A description gives the types behind domains, and needs no right to read.
        let columns = self.columns(&format!("SELECT * FROM {sql}"))?;
        for (column, facts) in columns.into_iter().zip(facts).filter(|(_, facts)| facts[0] == "t") {
            table.primary_key.extend((facts[2] == "t").then_some(table.columns.len()));
            table.columns.push(Column { has_default: facts[1] == "t", ..column });
        }
        Ok(Some(table))
    }
}
