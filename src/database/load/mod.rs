//! Records into a table.
//!
//! A [`Target`] turns records into [`Rows`], on any thread, and a [`Writer`] sends those.

mod create;
mod fit;
mod known_rows;
mod notes;
mod write;

pub use create::{NewTable, create_sql, exact_collation};
pub use fit::is_beyond_sqlite;
pub use known_rows::KnownRows;
pub use notes::{Note, Notes};
pub use write::Writer;

use super::{Cell, Column, Kind, Rows, Table};
use crate::record::{DecimalSeparator, Record, Value};
use crate::text::excerpt;
use fit::{Fault, Fitter};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Op {
    /// Add each row
    Insert,
    /// Add the rows whose key is new, and pass over the others
    #[value(alias = "insert_ignore")]
    InsertIgnore,
    /// Change the row with the same key, or else add one
    Upsert,
    /// Change the row with the same key
    Update,
    /// Remove the row with the same key
    Delete,
}

/// A table, and what is to be done to it.
pub struct Target {
    pub table: Table,
    pub op: Op,
    /// Empty for an insert.
    pub key: Vec<usize>,
    pub ignores_unknown: bool,
    /// An update may match no row.
    pub allows_missing: bool,
}

pub enum Misfit {
    /// This record does not fit.
    Record(String),
    /// The input is not meant for this table.
    File(String),
}

/// Rows in the making.
#[derive(Default)]
pub struct RowMaker {
    /// The name and the column of the field that was last seen in each place.
    fields: Vec<(String, Option<usize>)>,
    pub rows: Rows,
}

impl Target {
    /// The columns that `names` mean, or else the primary key.
    pub fn key_of(table: &Table, names: &[String]) -> Result<Vec<usize>, String> {
        if names.is_empty() && table.primary_key.is_empty() {
            return Err(format!("{} has no primary key; name the columns with --key", table.sql));
        }
        let find = |name: &String| {
            let missing = || format!("--key: {} has no column {name}", table.sql);
            Column::find(&table.columns, name)?.ok_or_else(missing)
        };
        if names.is_empty() {
            Ok(table.primary_key.clone())
        } else {
            names.iter().map(find).collect()
        }
    }
}

impl RowMaker {
    /// On an error no row is added. `decimal_separator` is that of numbers that are still text.
    #[inline]
    pub fn add(
        &mut self,
        target: &Target,
        record: &Record,
        decimal_separator: DecimalSeparator,
    ) -> Result<(), Misfit> {
        self.rows.add_row(target.table.columns.len());
        let fitter = Fitter { dialect: target.table.dialect, decimal_separator };
        self.fill(target, record, fitter).inspect_err(|_| self.rows.remove_last())
    }

    #[inline]
    fn fill(&mut self, target: &Target, record: &Record, fitter: Fitter) -> Result<(), Misfit> {
        let Target { table, op, key, ignores_unknown, .. } = target;
        let (mut has_any, mut misfit) = (false, None);
        for (at, field) in record.present().enumerate() {
            let (name, value) = (&*field.name, &field.value);
            let column = match self.column_of(table, name, at).map_err(Misfit::File)? {
                column if *op == Op::Delete && column.is_none_or(|it| !key.contains(&it)) => {
                    continue;
                }
                Some(column) => column,
                None if *ignores_unknown || value.text().is_none_or(|it| it.is_empty()) => continue,
                None => return Err(Misfit::File(no_column_for(table, name))),
            };
            has_any = true;
            match fitter.fit(value, &table.columns[column]) {
                Ok(fitted) if self.rows.set(column, fitted.cell()) => {}
                Ok(_) => {
                    let column = &table.columns[column].name;
                    return Err(Misfit::File(format!(
                        "two fields mean the column {column}; --drop one"
                    )));
                }
                Err(fault) => {
                    let kind = &table.columns[column].kind;
                    misfit = misfit.or_else(|| Some(describe(name, value, kind, fault)));
                }
            }
        }
        let row = self.rows.len() - 1;
        let keyless = key.iter().find(|column| self.rows.get(row, **column) == Cell::Null);
        Err(Misfit::Record(match (misfit, keyless) {
            (Some(misfit), _) => misfit,
            (None, Some(column)) => {
                format!("it has no value for the key {}", table.columns[*column].name)
            }
            (None, None) if has_any => return Ok(()),
            (None, None) => format!("it has no field for any column of {}", table.sql),
        }))
    }

    #[inline]
    fn column_of(&mut self, table: &Table, name: &str, at: usize) -> Result<Option<usize>, String> {
        if let Some((_, column)) = self.fields.get(at).filter(|(known, _)| known == name) {
            return Ok(*column);
        }
        let column = Column::find(&table.columns, name)?;
        match self.fields.get_mut(at) {
            Some(known) => *known = (name.to_owned(), column),
            None => self.fields.push((name.to_owned(), column)),
        }
        Ok(column)
    }
}

fn no_column_for(table: &Table, name: &str) -> String {
    let near = crate::expression::nearest(name, table.columns.iter().map(|it| it.name.as_str()));
    let advice = near.map_or("give".to_owned(), |near| format!("--rename it to {near}, or give"));
    format!(
        "{} has no column for the field {}; {advice} --drop or --ignore-unknown",
        table.sql,
        excerpt(name)
    )
}

fn describe(name: &str, value: &Value, kind: &Kind, Fault { cause, remedy }: Fault) -> String {
    let text = value.text().unwrap_or_default();
    let what = format!("{name}: {} {cause}", excerpt(&text));
    let held = match kind {
        _ if let Some(remedy) = remedy => return format!("{what}; {remedy}"),
        Kind::Integer => "INTEGER",
        Kind::Float { .. } => "floating-point",
        Kind::Decimal(_) => "DECIMAL",
        Kind::Boolean => "BOOLEAN",
        _ => return what,
    };
    let has_fraction = text.parse::<f64>().is_ok_and(|it| it.fract().abs() > 0.0);
    let wider = if has_fraction && *kind == Kind::Integer { "decimal:N" } else { "string" };
    format!(
        "{what}; its column is {held}: if the value is right, alter the column, or --create the \
         table anew with --type {name}={wider}"
    )
}
