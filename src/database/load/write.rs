//! Sends many rows at once, and still lets each fail alone.
//!
//! Rows go out in windows, each behind a savepoint. A refusal undoes the window and shrinks it,
//! down to the one row at fault, and each success doubles it.

use std::collections::HashSet;

use super::{Op, Target};
use crate::database::{Connection, Error, Result, Rows, Selection};

pub struct Writer {
    window: usize,
}

impl Default for Writer {
    fn default() -> Self {
        Writer { window: usize::MAX }
    }
}

impl Writer {
    /// Writes the rows in `chosen`, in a transaction that the caller has begun. Gives those that
    /// were refused, in order and each with its reason.
    pub fn write(
        &mut self,
        connection: &mut dyn Connection,
        target: &Target,
        from: &Rows,
        mut chosen: &[usize],
    ) -> Result<Vec<(usize, String)>> {
        let mut refused = Vec::new();
        while !chosen.is_empty() {
            let most = if target.table.has_transactions { self.window } else { 1 };
            let (rows, columns) = target.next_run(from, &chosen[..most.min(chosen.len())]);
            connection.execute("SAVEPOINT flowfile_rows")?;
            match target.send(connection, Selection { from, rows, columns: &columns }) {
                Ok(missing) => {
                    const MISSING: &str =
                        "no row has its key; give --op upsert, or --allow-missing";
                    refused.extend(missing.into_iter().map(|row| (row, MISSING.to_owned())));
                    self.window = self.window.max(2 * rows.len());
                    chosen = &chosen[rows.len()..];
                }
                Err(Error::Refused(reason)) => {
                    let undone = connection.execute("ROLLBACK TO SAVEPOINT flowfile_rows");
                    undone.map_err(|error| Error::Outage(format!("{reason}; then {error}")))?;
                    self.window = rows.len().div_ceil(4);
                    if let [row] = rows {
                        refused.push((*row, reason));
                        chosen = &chosen[1..];
                    }
                }
                Err(other) => return Err(other),
            }
            connection.execute("RELEASE SAVEPOINT flowfile_rows")?;
        }
        Ok(refused)
    }
}

impl Target {
    /// The first of `rows` that one statement can take, and its columns.
    fn next_run<'a>(&self, from: &Rows, rows: &'a [usize]) -> (&'a [usize], Vec<usize>) {
        let all = 0..self.table.columns.len();
        // Rows must agree on which columns they have, except where an insert has no default to
        // lose: there an absent value can be sent as null.
        let matters =
            |column: &usize| self.op != Op::Insert || self.table.columns[*column].has_default;
        let telling: Vec<_> = all.clone().filter(matters).collect();
        let is_alike = |row| telling.iter().all(|it| from.has(row, *it) == from.has(rows[0], *it));
        // A key that comes again ends the run, so that its row finds the one just added.
        let mut keys = HashSet::new();
        let mut is_new = |row| {
            let mut key = Vec::new();
            self.key.iter().for_each(|column| from.get(row, *column).encode(&mut key));
            keys.insert(key)
        };
        let adds_by_key = matches!(self.op, Op::Upsert | Op::InsertIgnore);
        let length =
            rows.iter().take_while(|row| is_alike(**row) && (!adds_by_key || is_new(**row)));
        let rows = &rows[..length.count()];
        (rows, all.filter(|column| rows.iter().any(|row| from.has(*row, *column))).collect())
    }

    /// Gives the rows that an update should have matched, and did not.
    ///
    /// An upsert is an update and then an insert. The servers' own forms need a unique index on
    /// just that key, and refuse a row that leaves out a required column even if it is there.
    fn send(&self, connection: &mut dyn Connection, rows: Selection) -> Result<Vec<usize>> {
        let table = &self.table;
        if self.op == Op::Insert {
            return connection.insert(table, rows).map(|()| Vec::new());
        }
        let is_changed = |column: &usize| {
            matches!(self.op, Op::Upsert | Op::Update) && !self.key.contains(column)
        };
        let changed: Vec<_> = rows.columns.iter().copied().filter(is_changed).collect();
        let columns = [&changed[..], &self.key].concat();
        let equations = columns.iter().enumerate();
        let equations = equations
            .map(|(at, it)| format!("{} = {}", table.list(&[*it]), table.dialect.place(at)));
        let equations: Vec<_> = equations.collect();
        let (changes, key) = equations.split_at(changed.len());
        let action = match self.op {
            Op::Delete => format!("DELETE FROM {}", table.sql),
            _ if changes.is_empty() => format!("SELECT 1 FROM {}", table.sql),
            _ => format!("UPDATE {} SET {}", table.sql, changes.join(", ")),
        };
        let sql = format!("{action} WHERE {}", key.join(" AND "));
        let counts = connection.query_each(&sql, Selection { columns: &columns, ..rows })?;
        let missing = rows.rows.iter().zip(counts).filter(|(_, count)| *count == 0);
        let missing: Vec<_> = missing.map(|(row, _)| *row).collect();
        match self.op {
            Op::Update if !self.allows_missing => return Ok(missing),
            Op::Upsert | Op::InsertIgnore if !missing.is_empty() => {
                connection.insert(table, Selection { rows: &missing, ..rows })?;
            }
            _ => {}
        }
        Ok(Vec::new())
    }
}
