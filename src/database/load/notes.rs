//! A table of our own, which says what has been inserted from which version of which file.
//!
//! A note is written in the transaction of its rows, so a rerun after a kill finds both or neither.

use std::ops::Range;

use crate::database::{
    Cell, Connection, Dialect, Discard, Error, Receiver, Result, Table, TableName,
};

const NAME: &str = "flowfile_tools_loads";

/// A file that has not been seen for so long has been settled.
const KEPT_FOR: i64 = 30 * 86_400;

/// The notes about one table.
pub struct Notes {
    dialect: Dialect,
    sql: String,
    target: String,
}

/// What became of the records of one FlowFile.
pub struct Note {
    pub records: u64,
    /// How many pieces its source was split into, if it is one of them.
    pub pieces: u64,
    /// Which of them are not in the table, in order.
    refused: Vec<Range<u64>>,
}

impl Note {
    pub fn new(pieces: u64) -> Self {
        Note { records: 0, pieces, refused: Vec::new() }
    }

    /// Notes the next record.
    #[inline]
    pub fn add(&mut self, is_loaded: bool) {
        match self.refused.last_mut() {
            _ if is_loaded => {}
            Some(last) if last.end == self.records => last.end += 1,
            _ => self.refused.push(self.records..self.records + 1),
        }
        self.records += 1;
    }

    pub fn has_loaded(&self, record: u64) -> bool {
        let next = self.refused.get(self.refused.partition_point(|range| range.end <= record));
        record < self.records && next.is_none_or(|range| !range.contains(&record))
    }

    fn parse(records: &str, pieces: &str, refused: &str) -> Option<Self> {
        let range = |text: &str| {
            let (start, length) = text.split_once('+')?;
            let start: u64 = start.parse().ok()?;
            Some(start..start.checked_add(length.parse().ok()?)?)
        };
        let refused = refused.split_terminator(',').map(range).collect::<Option<_>>()?;
        Some(Note { records: records.parse().ok()?, pieces: pieces.parse().ok()?, refused })
    }
}

fn seconds_ago(seconds: i64) -> Cell<'static> {
    Cell::Integer(jiff::Timestamp::now().as_second() - seconds)
}

impl Notes {
    /// Makes the table if need be, beside `name`, and removes the notes that no longer hold. There
    /// must be no open transaction.
    pub fn open(connection: &mut dyn Connection, name: &TableName, table: &Table) -> Result<Self> {
        let (dialect, own) = (table.dialect, TableName { name: NAME.to_owned(), ..name.clone() });
        let found = connection.describe(&own)?;
        let sql = found.as_ref().map_or_else(|| own.sql(dialect), |found| found.sql.clone());
        if found.is_none() {
            let long_text = if dialect == Dialect::Mysql { "LONGTEXT" } else { "TEXT" };
            let columns = format!(
                "part CHAR(32) NOT NULL PRIMARY KEY, target TEXT NOT NULL, records BIGINT NOT NULL, \
                 pieces BIGINT NOT NULL, detail {long_text} NOT NULL, seen BIGINT NOT NULL"
            );
            match connection.execute(&format!("CREATE TABLE IF NOT EXISTS {sql} ({columns})")) {
                // Another run has just made it.
                Ok(()) | Err(Error::Refused(_)) => {}
                Err(other) => return Err(other),
            }
        }
        let notes = Notes { dialect, sql, target: table.sql.clone() };
        notes.run(connection, "DELETE FROM {} WHERE seen < ?", &[seconds_ago(KEPT_FOR)])?;
        // Whoever has emptied the table wants it loaded again.
        let delete = notes.statement("DELETE FROM {} WHERE target = ?");
        let sql = format!("{delete} AND NOT EXISTS (SELECT 1 FROM {})", table.sql);
        match connection.query(&sql, &[Cell::Text(&notes.target)], &mut Discard) {
            // The right to insert need not come with the right to look.
            Ok(_) | Err(Error::Invalid(_)) => Ok(notes),
            Err(other) => Err(other),
        }
    }

    /// Starts the note of the part that `names` name, and gives what an earlier run has noted. If
    /// that run is still committing, this waits for it.
    pub fn begin(
        &self,
        connection: &mut dyn Connection,
        names: &[&str],
    ) -> Result<(String, Option<Note>)> {
        let (part, mut found) = (self.part(names), Vec::<Vec<String>>::new());
        if !self.add(connection, &part, "")? {
            self.select(connection, "records, pieces, detail", "part = ?", &part, &mut found)?;
        }
        Ok((part, found.first().and_then(|row| Note::parse(&row[0], &row[1], &row[2]))))
    }

    /// The key of what `names` name, in 32 hexadecimal digits.
    pub(super) fn part(&self, names: &[&str]) -> String {
        let names = serde_json::to_vec(&(&self.target, names)).expect("strings are JSON");
        blake3::hash(&names).to_hex()[..32].to_owned()
    }

    /// Tells whether `part` is new. If it is not, its note stays as it is.
    pub(super) fn add(
        &self,
        connection: &mut dyn Connection,
        part: &str,
        detail: &str,
    ) -> Result<bool> {
        let sql = match self.dialect {
            Dialect::Mysql => "INSERT IGNORE INTO {} VALUES (?, ?, 0, 0, ?, ?)",
            _ => "INSERT INTO {} VALUES (?, ?, 0, 0, ?, ?) ON CONFLICT DO NOTHING",
        };
        let values =
            [Cell::Text(part), Cell::Text(&self.target), Cell::Text(detail), seconds_ago(0)];
        Ok(self.run(connection, sql, &values)? > 0)
    }

    /// Reads what is committed by now, and locks it. `value` is for the `?` in `condition`.
    pub(super) fn select(
        &self,
        connection: &mut dyn Connection,
        columns: &str,
        condition: &str,
        value: &str,
        receiver: &mut dyn Receiver,
    ) -> Result<u64> {
        let lock = if self.dialect == Dialect::Sqlite { "" } else { " FOR UPDATE" };
        let sql = self.statement(&format!("SELECT {columns} FROM {{}} WHERE {condition}{lock}"));
        connection.query(&sql, &[Cell::Text(value)], receiver)
    }

    pub fn end(&self, connection: &mut dyn Connection, part: &str, note: &Note) -> Result<()> {
        let ranges = note.refused.iter().map(|it| format!("{}+{},", it.start, it.end - it.start));
        let [records, pieces] =
            [note.records, note.pieces].map(|it| Cell::Integer(it.cast_signed()));
        let detail: String = ranges.collect();
        let sql = "UPDATE {} SET records = ?, pieces = ?, detail = ?, seen = ? WHERE part = ?";
        let values = [records, pieces, Cell::Text(&detail), seconds_ago(0), Cell::Text(part)];
        self.run(connection, sql, &values).map(drop)
    }

    /// In `template`, `{}` is our table and each `?` is a value.
    fn statement(&self, template: &str) -> String {
        let places = (0..template.matches('?').count()).map(|earlier| self.dialect.place(earlier));
        let code = template.split('?').zip(places.chain([String::new()]));
        code.map(|(code, place)| code.replace("{}", &self.sql) + &place).collect()
    }

    pub(super) fn run(
        &self,
        connection: &mut dyn Connection,
        template: &str,
        values: &[Cell],
    ) -> Result<u64> {
        connection.query(&self.statement(template), values, &mut Discard)
    }
}
