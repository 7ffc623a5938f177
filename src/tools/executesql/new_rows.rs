//! A query under `--cursor`.

use std::collections::HashSet;

use anyhow::{Context, anyhow, bail};
use jiff::SignedDuration;

use super::counter;
use crate::database::sql::{Bound, Query};
use crate::database::{Cell, Column, Database, Dialect, Kind};
use crate::json;
use crate::record::Value;
use crate::text::excerpt;
use crate::tools::shared::cursor::{Cursor, CursorFlags, Position, Since};

pub struct NewRows {
    pub cursor: Cursor,
    /// As the user's query gives them. Once that is wrapped, a server may forget that one is JSON.
    pub columns: Vec<Column>,
    /// Which of them is the cursor.
    pub column: usize,
    /// The server allows nothing but times in that column.
    is_time: bool,
    /// The database compares that column's text as text, even if it is digits.
    is_text: bool,
    row: Vec<u8>,
}

impl NewRows {
    /// Puts `query`, which gives `columns`, inside one that starts at the stored place.
    pub fn narrow(
        query: &mut Query,
        columns: Vec<Column>,
        flags: &CursorFlags,
        database: &mut Database,
    ) -> anyhow::Result<Option<Self>> {
        let (identity, dialect) = (database.identity(), database.dialect());
        let values: Vec<_> = query.values.iter().map(|value| value.cell().to_string()).collect();
        let source = ["executesql", &identity, &query.sql]
            .into_iter()
            .chain(values.iter().map(String::as_str));
        let Some(cursor) = flags.open(&Vec::from_iter(source))? else { return Ok(None) };
        let column = Column::find(&columns, cursor.field()).map_err(|cause| anyhow!(cause))?;
        let column = column
            .with_context(|| format!("--cursor: the result has no column {}", cursor.field()))?;
        let mut name = dialect.quote(&columns[column].name);
        // A join may give two columns one name, which the servers refuse in an inner query.
        let names: HashSet<_> = columns.iter().map(|it| it.name.to_lowercase()).collect();
        if names.len() < columns.len() {
            let list = Vec::from_iter((0..columns.len()).map(|at| format!("c{at}"))).join(", ");
            let sql = &query.sql;
            query.sql = format!("WITH flowfile_all ({list}) AS ({sql}) SELECT * FROM flowfile_all");
            name = format!("c{column}");
        }
        let Column { kind, turns_text_to_numbers, .. } = &columns[column];
        let is_text = match dialect {
            Dialect::Sqlite => !turns_text_to_numbers,
            Dialect::Postgres | Dialect::Mysql => matches!(kind, Kind::Text(_)),
        };
        if let Some(Since::Text(latest)) =
            cursor.since().filter(|_| is_text || dialect == Dialect::Sqlite)
        {
            let hidden = database
                .connection()
                .and_then(|it| counter::find_hidden(query, &name, latest, dialect, it));
            if let Some(hidden) = hidden.map_err(|error| database.outage(error))? {
                bail!(
                    "the cursor {} is text, in which {} comes before {}, so rows would be skipped; \
                     select its number as a column, with CAST, and make that the --cursor",
                    cursor.field(),
                    excerpt(&hidden),
                    excerpt(latest),
                );
            }
        }
        query.sql = format!("SELECT * FROM ({}) AS flowfile_rows", query.sql);
        let (from, or_else) = match cursor.since() {
            Some(Since::Number(least)) if matches!(kind, Kind::Text(_)) => {
                let digits = as_digits(&least, cursor.latest().unwrap_or_default());
                let width = digits.as_ref().map_or(0, String::len);
                (digits.map(Bound::Text), format!(" OR {} > {width}", dialect.length(&name)))
            }
            // SQLite may hold numbers as text here, and all text sorts after all numbers.
            Some(since @ Since::Number(_)) if is_text => {
                (Some(bound(since, kind, dialect)), format!(" OR {name} >= ''"))
            }
            since => (since.map(|since| bound(since, kind, dialect)), String::new()),
        };
        if let Some(from) = from {
            query.sql += &format!(" WHERE {name} IS NULL{or_else} OR {name} >= ");
            query.bind(from, dialect);
        }
        query.sql += &format!(" ORDER BY {name}");
        let is_time = dialect != Dialect::Sqlite
            && matches!(columns[column].kind, Kind::Date | Kind::Timestamp { .. });
        Ok(Some(NewRows { cursor, columns, column, is_time, is_text, row: Vec::new() }))
    }

    /// Whether the row of `cells`, whose cursor has this `value`, is new.
    pub fn admit(&mut self, value: &Value, cells: &[Cell]) -> anyhow::Result<bool> {
        self.row.clear();
        // A column that is added to the table does not make its rows new.
        let filled = cells.iter().rposition(|it| !matches!(it, Cell::Null)).map_or(0, |at| at + 1);
        cells[..filled].iter().for_each(|cell| cell.encode(&mut self.row));
        let text = value.text().unwrap_or_default();
        let position = match value.kind() {
            _ if self.is_time => Position::of_any_time(&text),
            json::Kind::Number => Position::of_number(&text),
            _ if self.is_text => return self.cursor.admit_text(&text, &self.row),
            _ => Position::of_text(&text),
        };
        self.cursor.admit(position, &self.row)
    }
}

/// The whole part of `least`, with the zeros of `sample`. Any greater number is longer, or sorts
/// after it as text. Below zero there is no such text.
fn as_digits(least: &str, sample: &str) -> Option<String> {
    let [whole, sample] = [least, sample].map(|it| it.split('.').next().unwrap_or_default());
    let width = if sample.starts_with('0') { sample.len() } else { 0 };
    (!whole.starts_with('-')).then(|| format!("{whole:0>width$}"))
}

fn bound(since: Since, kind: &Kind, dialect: Dialect) -> Bound {
    Bound::Text(match (since, kind, dialect) {
        (Since::Text(text), ..) => text.to_owned(),
        (Since::Number(digits), ..) => match Bound::number(digits.clone()) {
            Bound::Float(_) if dialect != Dialect::Sqlite => digits,
            number => return number,
        },
        (
            Since::Time(time),
            Kind::Timestamp { is_zoned, .. },
            Dialect::Postgres | Dialect::Mysql,
        ) => {
            let zone = if *is_zoned && dialect == Dialect::Postgres { "Z" } else { "" };
            format!("{}{zone}", time.strftime("%F %T%.6f"))
        }
        // However text spells a time, and in whatever zone, it sorts after the day before.
        (Since::Time(time), ..) => {
            let day_before = time.checked_sub(SignedDuration::from_hours(24)).unwrap_or(time);
            day_before.strftime("%F").to_string()
        }
    })
}
