//! A table for records of a known schema.

use std::collections::BTreeSet;

use crate::database::{self, Column, Connection, Dialect, Kind, TableName};
use crate::record::{DataType, Schema};

pub struct NewTable {
    pub schema: Schema,
    /// The fields with a number that [SQLite cannot hold](super::is_beyond_sqlite).
    pub long_numbers: BTreeSet<String>,
}

/// `key` names the fields that become its primary key.
pub fn create_sql(
    dialect: Dialect,
    name: &TableName,
    NewTable { schema, long_numbers }: &NewTable,
    key: &[String],
) -> Result<String, String> {
    let columns: Vec<_> = schema.names().map(|name| Column::new(name, Kind::Any)).collect();
    let find = |name: &String| {
        Column::find(&columns, name)?.ok_or(format!("--key: no field is called {name}"))
    };
    let key = key.iter().map(find).collect::<Result<Vec<_>, _>>()?;
    let mut parts = Vec::new();
    for (at, (name, column)) in schema.columns.iter().enumerate() {
        let is_key = key.contains(&at);
        let null = if is_key { "NOT NULL" } else { "NULL" };
        parts.push(format!(
            "{} {} {null}",
            dialect.quote(name),
            declare(&column.kind, dialect, is_key, long_numbers.contains(name))
        ));
    }
    if !key.is_empty() {
        let names = key.iter().map(|at| dialect.quote(&columns[*at].name));
        parts.push(format!("PRIMARY KEY ({})", Vec::from_iter(names).join(", ")));
    }
    Ok(format!("CREATE TABLE IF NOT EXISTS {} ({})", name.sql(dialect), parts.join(", ")))
}

/// What must follow [`create_sql`] in MariaDB and MySQL, where `a`, `A` and `a ` are otherwise
/// equal. Each has its own name for the collation that tells them apart.
pub fn exact_collation(connection: &mut dyn Connection) -> database::Result<String> {
    const UNPADDED: &str = "SELECT collation_name FROM information_schema.collations \
        WHERE collation_name IN ('utf8mb4_nopad_bin', 'utf8mb4_0900_bin') ORDER BY 1 DESC";
    let found = connection.texts(UNPADDED, &[])?;
    let name = found.first().map_or("utf8mb4_bin", |row| &row[0]);
    Ok(format!(" CHARACTER SET utf8mb4 COLLATE {name}"))
}

/// Types are wider than these records need, since others will follow.
fn declare(kind: &DataType, dialect: Dialect, is_key: bool, is_long: bool) -> String {
    let [sqlite, postgres, mysql] = match *kind {
        DataType::Boolean => ["BOOLEAN"; 3],
        DataType::Int32 | DataType::Int64 => ["INTEGER", "BIGINT", "BIGINT"],
        DataType::Float32 | DataType::Float64 => ["REAL", "DOUBLE PRECISION", "DOUBLE"],
        DataType::Decimal { precision, scale } => {
            return match dialect {
                Dialect::Postgres => "NUMERIC".to_owned(),
                Dialect::Mysql => format!("DECIMAL(65,{scale})"),
                Dialect::Sqlite if !is_long => format!("DECIMAL({},{scale})", precision.max(38)),
                // With TEXT in its name, SQLite keeps all the digits, but compares them as text.
                Dialect::Sqlite => format!("DECIMAL_TEXT({},{scale})", precision.max(38)),
            };
        }
        DataType::Null | DataType::Text if is_key => ["TEXT", "TEXT", "VARCHAR(255)"],
        DataType::Null | DataType::Text => ["TEXT", "TEXT", "LONGTEXT"],
        DataType::Bytes if is_key => ["BLOB", "BYTEA", "VARBINARY(255)"],
        DataType::Bytes => ["BLOB", "BYTEA", "LONGBLOB"],
        DataType::Date => ["DATE"; 3],
        DataType::Time(_) => ["TIME", "TIME", "TIME(6)"],
        // MySQL's TIMESTAMP holds only 1970 to 2038. Our driver reads the comment as the zone.
        DataType::Timestamp { is_utc: true, .. } => {
            ["TIMESTAMPTZ", "TIMESTAMPTZ", "DATETIME(6) COMMENT 'UTC'"]
        }
        DataType::Timestamp { is_utc: false, .. } => ["TIMESTAMP", "TIMESTAMP", "DATETIME(6)"],
        DataType::List(_) | DataType::Map(_) | DataType::Record(_) => ["JSON", "JSONB", "JSON"],
    };
    match dialect {
        Dialect::Sqlite => sqlite,
        Dialect::Postgres => postgres,
        Dialect::Mysql => mysql,
    }
    .to_owned()
}
