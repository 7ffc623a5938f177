//! MariaDB and MySQL, through prepared statements.

mod tunnel;
mod types;

use std::collections::hash_map::{Entry, HashMap};
use std::mem::ManuallyDrop;

use mysql::consts::{CapabilityFlags, ColumnType};
use mysql::prelude::Queryable;
use mysql::{Conn, OptsBuilder, Value};

use super::address::{Encryption, Host, Server};
use super::link::Dialer;
use super::{Cell, Column, Connection, Dialect, Discard, Error, Kind, Receiver, Result, Selection};
use super::{Table, TableName, go_on};
use crate::http::LONGEST_CONNECT;
use tunnel::Tunnel;

/// Values that do not fit are errors, an id of 0 stays 0, and a `TIMESTAMP` has a known zone. The
/// server waits for a reader that a later stage holds up.
const SESSION: &str = "SET NAMES utf8mb4, autocommit = 1, time_zone = '+00:00', \
    net_write_timeout = 86400, \
    sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO')";

const FIND_TABLE: &str = "SELECT table_type, transactions FROM information_schema.tables \
    LEFT JOIN information_schema.engines USING (engine) \
    WHERE table_schema = coalesce(?, database()) AND table_name = ?";

/// MariaDB's JSON is long text with a check.
const FIND_CHECKS: &str = "SELECT check_clause FROM information_schema.check_constraints \
    WHERE constraint_schema = coalesce(nullif(?, ''), database()) AND table_name = ?";

/// A `DATETIME` has no zone, unless its comment gives it one.
const FIND_IN_UTC: &str = "SELECT column_name FROM information_schema.columns \
    WHERE table_schema = coalesce(nullif(?, ''), database()) AND table_name = ? \
    AND column_comment = 'UTC'";

const MOST_VALUES: usize = u16::MAX as usize;
const ROWS_PER_INSERT: usize = 512;
const CANNOT_BE_PREPARED: u16 = 1295;

struct Mysql {
    connection: Conn,
    largest_packet: usize,
    is_mariadb: bool,
    /// What a query has found about a table, by the query, the schema and the table.
    facts: HashMap<[String; 3], Vec<String>>,
}

pub fn connect(server: &Server, host: &Host, dialer: &Dialer) -> Result<Box<dyn Connection>> {
    let tunnel = match dialer.encryption == Encryption::Off || host.is_socket() {
        true => None,
        false => Tunnel::open(&host.name, server.port_of(host), dialer)?,
    };
    let socket = tunnel.as_ref().map(|tunnel| tunnel.socket().display().to_string());
    let options = OptsBuilder::new()
        .ip_or_hostname(Some(host.name.as_str()).filter(|_| !host.is_socket()))
        .tcp_port(server.port_of(host))
        .socket(socket.or(host.is_socket().then(|| host.name.clone())))
        // Otherwise a connection to loopback moves to whatever socket the server names.
        .prefer_socket(false)
        .user(server.user.as_deref())
        .pass(server.password.as_deref())
        .db_name(server.database.as_deref())
        .tcp_connect_timeout(Some(dialer.timeout.min(LONGEST_CONNECT)))
        .read_timeout(Some(dialer.timeout))
        .write_timeout(Some(dialer.timeout))
        // An update counts the rows that it matched, changed or not.
        .additional_capabilities(CapabilityFlags::CLIENT_FOUND_ROWS);
    let connection = Conn::new(options);
    tunnel.map(Tunnel::finish).transpose()?;
    let mut connection =
        connection.map_err(|error| Error::Outage(Error::from(error).to_string()))?;
    connection.query_drop(SESSION)?;
    let facts =
        connection.query_first("SELECT @@max_allowed_packet, version() LIKE '%MariaDB%'")?;
    let (largest_packet, is_mariadb): (usize, bool) = facts.unwrap_or_default();
    Ok(Box::new(Mysql { connection, largest_packet, is_mariadb, facts: HashMap::new() }))
}

impl Mysql {
    /// Whether `query` finds `fact` about a table. The server is asked once.
    fn finds(&mut self, query: &str, schema: &str, table: &str, fact: &str) -> Result<bool> {
        let facts = match self.facts.entry([query, schema, table].map(str::to_owned)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(self.connection.exec(query, (schema, table))?),
        };
        Ok(facts.iter().any(|it| it == fact))
    }

    /// The kind of a table's column, if its check or its comment says more than its type.
    fn marked_kind(
        &mut self,
        [schema, table, column]: [&str; 3],
        kind: &Kind,
        is_long_text: bool,
    ) -> Result<Option<Kind>> {
        Ok(match *kind {
            _ if table.is_empty() => None,
            Kind::Timestamp { digits, is_zoned: false } => self
                .finds(FIND_IN_UTC, schema, table, column)?
                .then_some(Kind::Timestamp { digits, is_zoned: true }),
            _ if is_long_text && self.is_mariadb => {
                let check = format!("json_valid({})", Dialect::Mysql.quote(column));
                self.finds(FIND_CHECKS, schema, table, &check)?.then_some(Kind::Json)
            }
            _ => None,
        })
    }

    /// The [`marked_kind`](Self::marked_kind) of each column of a result.
    fn marked_kinds(&mut self, columns: &[mysql::Column]) -> Result<Vec<Option<Kind>>> {
        let marked = |it: &mysql::Column| {
            let place = [&*it.schema_str(), &it.org_table_str(), &it.org_name_str()];
            let is_long_text = it.column_type() == ColumnType::MYSQL_TYPE_BLOB;
            self.marked_kind(place, &types::kind(it), is_long_text)
        };
        columns.iter().map(marked).collect()
    }

    /// Even in strict mode, some values are changed with only a warning.
    fn check_warnings(&mut self) -> Result<()> {
        if self.connection.warnings() == 0 {
            return Ok(());
        }
        let warnings: Vec<(String, u16, Vec<u8>)> = self.connection.query("SHOW WARNINGS")?;
        let damage = warnings.into_iter().find(|(_, code, _)| types::DAMAGE.contains(code));
        damage
            .map_or(Ok(()), |(.., text)| Err(Error::Refused(String::from_utf8_lossy(&text).into())))
    }

    fn run(&mut self, sql: &str, values: &[Cell], receiver: &mut dyn Receiver) -> Result<u64> {
        let values: Vec<_> = values.iter().copied().map(types::value).collect();
        let size =
            |value: &Value| 16 + if let Value::Bytes(bytes) = value { bytes.len() } else { 0 };
        // The server would end the connection.
        if values.iter().map(size).sum::<usize>() > self.largest_packet {
            return Err(Error::Refused("it is larger than the server's max_allowed_packet".into()));
        }
        let statement = match self.connection.prep(sql) {
            Err(mysql::Error::MySqlError(it))
                if it.code == CANNOT_BE_PREPARED && values.is_empty() =>
            {
                return self.execute(sql).map(|()| 0);
            }
            other => other?,
        };
        // The connection is busy once the statement runs.
        let marked = self.marked_kinds(&statement.columns())?;
        // Dropping a result reads it to its end, which one that is given up on must not.
        let mut result = ManuallyDrop::new(self.connection.exec_iter(&statement, values)?);
        let (given, mut count) = (result.columns().as_ref().to_vec(), result.affected_rows());
        let columns = columns_of(&given, marked);
        if !columns.is_empty() {
            go_on(receiver.start(columns.clone()))?;
        }
        for row in result.by_ref() {
            let mut values = row?.unwrap();
            values
                .iter_mut()
                .zip(&given)
                .for_each(|(value, column)| types::simplify(value, column));
            let cells = values.iter().zip(&columns).map(|(value, it)| types::cell(value, &it.kind));
            go_on(receiver.row(&Vec::from_iter(cells)))?;
            count += 1;
        }
        // A procedure's own outcome follows its result.
        let mut result = ManuallyDrop::into_inner(result);
        while let Some(mut later) = result.iter() {
            if later.next().transpose()?.is_some() {
                return Err(Error::Invalid("the statement gave more than one result".to_owned()));
            }
        }
        Ok(count)
    }
}

fn columns_of(given: &[mysql::Column], marked: Vec<Option<Kind>>) -> Vec<Column> {
    // A procedure's columns are not known before it runs.
    let columns = given.iter().zip(marked.into_iter().chain(std::iter::repeat(None)));
    columns
        .map(|(it, kind)| Column::new(it.name_str(), kind.unwrap_or_else(|| types::kind(it))))
        .collect()
}

impl Connection for Mysql {
    fn execute(&mut self, sql: &str) -> Result<()> {
        Ok(self.connection.query_drop(sql)?)
    }

    fn query(&mut self, sql: &str, values: &[Cell], receiver: &mut dyn Receiver) -> Result<u64> {
        let count = self.run(sql, values, receiver)?;
        if !values.is_empty() {
            self.check_warnings()?;
        }
        Ok(count)
    }

    fn columns(&mut self, sql: &str) -> Result<Vec<Column>> {
        let statement = self.connection.prep(sql)?;
        Ok(columns_of(&statement.columns(), self.marked_kinds(&statement.columns())?))
    }

    fn insert(&mut self, table: &Table, rows: Selection) -> Result<()> {
        rows.chunks(ROWS_PER_INSERT.min(MOST_VALUES / rows.columns.len())).try_for_each(|rows| {
            let sql = table.insert_sql(rows.columns, rows.rows.len());
            self.query(&sql, &Vec::from_iter(rows.iter().flatten()), &mut Discard).map(drop)
        })
    }

    fn describe(&mut self, name: &TableName) -> Result<Option<Table>> {
        let schema = name.schema.as_deref();
        let names = [schema.map_or(Cell::Null, Cell::Text), Cell::Text(&name.name)];
        let found = self.texts(FIND_TABLE, &names)?;
        let Some([kind, transactions]) = found.first().map(Vec::as_slice) else { return Ok(None) };
        let mut table = Table {
            dialect: Dialect::Mysql,
            sql: name.sql(Dialect::Mysql),
            columns: Vec::new(),
            primary_key: Vec::new(),
            has_transactions: transactions != "NO",
            is_plain: kind != "VIEW",
        };
        let sql = format!("SHOW COLUMNS FROM {}", table.sql);
        for row in self.texts(&sql, &[])? {
            let [column, declaration, nullable, key, default, extra] = &row[..] else { continue };
            if extra.contains("VIRTUAL") || extra.contains("STORED") {
                continue;
            }
            let place = [schema.unwrap_or_default(), &name.name, column];
            let kind = Kind::declared(declaration, Dialect::Mysql);
            let kind = self.marked_kind(place, &kind, declaration == "longtext")?.unwrap_or(kind);
            // An empty default cannot be told from none here.
            let has_default = nullable == "NO"
                || !default.is_empty()
                || matches!(kind, Kind::Text(_) | Kind::Bytes | Kind::Other);
            table.primary_key.extend((key == "PRI").then_some(table.columns.len()));
            table.columns.push(Column { has_default, ..Column::new(column, kind) });
        }
        Ok(Some(table))
    }
}
