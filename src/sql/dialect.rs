//! How the databases spell the same things.

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Sqlite,
    Postgres,
    /// MariaDB too.
    Mysql,
}

impl Dialect {
    /// A name in which any character is allowed.
    pub fn quote(self, name: &str) -> String {
        let mark = if self == Dialect::Mysql { "`" } else { "\"" };
        format!("{mark}{}{mark}", name.replace(mark, &mark.repeat(2)))
    }

    /// What stands for a bound value, after so many `earlier` ones.
    pub fn place(self, earlier: usize) -> String {
        if self == Dialect::Postgres { format!("${}", earlier + 1) } else { "?".to_owned() }
    }

    /// How many characters the text of `expression` has.
    pub fn length(self, expression: &str) -> String {
        format!("{}({expression})", if self == Dialect::Sqlite { "LENGTH" } else { "CHAR_LENGTH" })
    }

    /// Starts a transaction that will write.
    pub fn begin(self) -> &'static str {
        match self {
            // A reader that turns writer is refused at once if another writer is there.
            Dialect::Sqlite => "BEGIN IMMEDIATE",
            Dialect::Postgres | Dialect::Mysql => "BEGIN",
        }
    }
}
