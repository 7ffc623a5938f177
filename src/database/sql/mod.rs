//! SQL with expressions in it. Their results are bound as values, and never become code.

mod arguments;
mod place;
mod statements;

use std::mem::take;

use anyhow::{anyhow, bail, ensure};

use super::{Cell, Connection, Dialect, Discard, Error, Receiver, Result};
use crate::expression::{Embedded, Expression, Part};
use crate::flowfile::Scope;
use crate::sql::lex::{self, Class, HOLE, Token};
use crate::text::excerpt;
use place::Place;

pub const UNBOUND: &str =
    "the statement has a placeholder with no value; write ${name} there, or give --sql-args for ?";

/// One or more statements.
pub struct Script {
    dialect: Dialect,
    statements: Vec<Statement>,
}

struct Statement {
    /// Its first word, in lower case.
    verb: String,
    has_limit: bool,
    pieces: Vec<Piece>,
}

enum Piece {
    Code(String),
    /// A name, or the inside of a quoted one.
    Name {
        parts: Vec<Part>,
        is_quoted: bool,
    },
    Value(Vec<Part>, Binding),
    /// A `?`, for NiFi's attributes of this number.
    Argument(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Binding {
    Text,
    /// As a number, if it is written as one.
    Number,
    /// As `Number`, and also if it has trailing zeros, as `10.50` has.
    Amount,
    /// Twice, in an `IN (...)`: as text, and as the number or boolean that it spells. SQLite
    /// converts between those only when it compares with a typed column.
    Both {
        is_of_column: bool,
    },
}

/// A statement that is ready to run.
pub struct Query {
    pub sql: String,
    pub values: Vec<Bound>,
}

pub enum Bound {
    Null,
    Integer(i64),
    Float(f64),
    Text(String),
    Bytes(Vec<u8>),
}

impl Script {
    /// With `has_arguments`, each `?` is a value too.
    pub fn of_expression(
        sql: &Expression,
        dialect: Dialect,
        has_arguments: bool,
    ) -> anyhow::Result<Self> {
        let (mut text, mut holes) = (String::new(), Vec::new());
        for part in sql.parts() {
            match part {
                Part::Text(literal) => text += literal,
                Part::Embedded(embedded) => {
                    text.push(HOLE);
                    holes.push(embedded);
                }
            }
        }
        Self::new(&text, &holes, dialect, has_arguments)
    }

    /// `${...}` means nothing here.
    pub fn of_text(sql: &str, dialect: Dialect, has_arguments: bool) -> anyhow::Result<Self> {
        Self::new(sql, &[], dialect, has_arguments)
    }

    fn new(
        sql: &str,
        holes: &[&Embedded],
        dialect: Dialect,
        has_arguments: bool,
    ) -> anyhow::Result<Self> {
        ensure!(sql.matches(HOLE).count() == holes.len(), "SQL cannot hold the character NUL");
        let tokens = lex::cut(sql, |start, _| lex::first_token(&sql[start..], dialect));
        let mut cutter = Cutter { sql, holes, dialect, arguments: has_arguments.then_some(0) };
        let statements = statements::split(&tokens).into_iter().map(|tokens| cutter.cut(tokens));
        let statements = statements.collect::<anyhow::Result<Vec<_>>>()?;
        ensure!(!statements.is_empty(), "there is no statement");
        Ok(Script { dialect, statements })
    }

    /// Whether every statement begins with one of `verbs`.
    pub fn has_only(&self, verbs: &[&str]) -> bool {
        self.statements.iter().all(|statement| verbs.contains(&statement.verb.as_str()))
    }

    pub fn has_any(&self, verbs: &[&str]) -> bool {
        self.statements.iter().any(|statement| verbs.contains(&statement.verb.as_str()))
    }

    pub fn is_single(&self) -> bool {
        self.statements.len() == 1
    }

    pub fn has_limit(&self) -> bool {
        self.statements.iter().any(|statement| statement.has_limit)
    }

    /// Whether the code itself differs from one FlowFile to another.
    pub fn has_names(&self) -> bool {
        let mut pieces = self.statements.iter().flat_map(|statement| &statement.pieces);
        pieces.any(|piece| matches!(piece, Piece::Name { .. }))
    }

    /// A query for each statement. No value may exceed `limit` bytes.
    pub fn fill(&self, scope: &dyn Scope, limit: usize) -> Result<Vec<Query>, String> {
        self.statements.iter().map(|statement| statement.fill(self.dialect, scope, limit)).collect()
    }

    /// Runs what [`fill`](Self::fill) gave. The result and the count are the last statement's.
    /// Several that only read and change rows are one transaction.
    pub fn run(
        &self,
        queries: &[Query],
        connection: &mut dyn Connection,
        receiver: &mut dyn Receiver,
    ) -> Result<u64> {
        const ON_ROWS: [&str; 7] =
            ["select", "with", "insert", "update", "delete", "replace", "merge"];
        let is_end =
            |statement: &Statement| ["commit", "end", "rollback"].contains(&&*statement.verb);
        let last = self.statements.iter().rposition(|statement| !is_end(statement));
        // MySQL tells that it has changed a bound value only after storing it.
        let may_be_refused_late = self.dialect == Dialect::Mysql
            && self.has_only(&["insert", "update", "delete", "replace", "call"])
            && queries.iter().any(|query| !query.values.is_empty());
        let is_wrapped = may_be_refused_late || !self.is_single() && self.has_only(&ON_ROWS);
        // A transaction that the script never ends would be rolled back with no error.
        let is_left_open = self.has_any(&["begin", "start"]) && !self.statements.iter().any(is_end);
        if is_wrapped {
            connection.execute(self.dialect.begin())?;
        }
        let mut count = 0;
        for (at, query) in queries.iter().enumerate() {
            let outcome = match Some(at) == last {
                true => query.run(connection, receiver).map(|rows| count = rows),
                false => query.run(connection, &mut Discard).map(drop),
            };
            if may_be_refused_late && matches!(outcome, Err(Error::Refused(_) | Error::Invalid(_)))
            {
                connection.execute("ROLLBACK")?;
            }
            outcome?;
        }
        if is_wrapped || is_left_open {
            connection.execute("COMMIT")?;
        }
        Ok(count)
    }
}

/// Cuts statements at their expressions.
struct Cutter<'a> {
    sql: &'a str,
    holes: &'a [&'a Embedded],
    dialect: Dialect,
    /// How many `?` there have been, if they are values.
    arguments: Option<usize>,
}

impl Cutter<'_> {
    fn cut(&mut self, tokens: &[Token]) -> anyhow::Result<Statement> {
        let code: Vec<_> = tokens.iter().filter(|it| it.class != Class::Blank).copied().collect();
        let (places, mut seen) = (place::places(&code), 0_usize);
        let (mut pieces, mut text, mut end_of_code) = (Vec::new(), String::new(), 0);
        for token in tokens {
            seen += usize::from(token.class != Class::Blank);
            let mut after = String::new();
            let piece = match (token.class, &mut self.arguments) {
                (Class::Mark, Some(count)) if token.is("?") => {
                    *count += 1;
                    Piece::Argument(*count)
                }
                (Class::Blank, _) => {
                    text += &token.text.replace(HOLE, "");
                    continue;
                }
                _ if !token.text.contains(HOLE) => {
                    text += token.text;
                    end_of_code = text.len();
                    continue;
                }
                (Class::String, _) => {
                    // `DATE '...'` takes only a literal.
                    let types = match self.dialect {
                        Dialect::Postgres => {
                            "date time timestamp timestamptz interval uuid json jsonb"
                        }
                        _ => "date time timestamp",
                    };
                    if let Some(kind) =
                        seen.checked_sub(2).map(|at| code[at]).filter(|it| it.is(types))
                    {
                        text.truncate(text.rfind(kind.text).unwrap_or(text.len()));
                        text += "CAST(";
                        let is_datetime = self.dialect == Dialect::Mysql && kind.is("timestamp");
                        after =
                            format!(" AS {})", if is_datetime { "DATETIME(6)" } else { kind.text });
                    }
                    let inside =
                        statements::unquote(token.text, self.dialect).map_err(|it| anyhow!(it))?;
                    Piece::Value(self.parts(token, &inside), Binding::Text)
                }
                (Class::Word, _) => {
                    let parts = self.parts(token, token.text);
                    match (places[seen - 1], self.dialect) {
                        _ if parts.len() > 1 => Piece::Name { parts, is_quoted: false },
                        (Place::Name, _) => Piece::Name { parts, is_quoted: false },
                        // Beside a number, MySQL would read a whole column of text as numbers.
                        (place, Dialect::Mysql | Dialect::Postgres) if place != Place::Count => {
                            Piece::Value(parts, Binding::Text)
                        }
                        (Place::Threshold, _) => Piece::Value(parts, Binding::Amount),
                        (Place::Match { is_of_column }, _) => {
                            text.truncate(end_of_code);
                            open_list(&mut text);
                            after.push(')');
                            Piece::Value(parts, Binding::Both { is_of_column })
                        }
                        _ => Piece::Value(parts, Binding::Number),
                    }
                }
                (Class::QuotedName, _) => {
                    Piece::Name { parts: self.parts(token, token.text), is_quoted: true }
                }
                (Class::Unclosed, _) => bail!("a quote is never closed"),
                _ => bail!(
                    "a value cannot be bound between dollar quotes; write $${{ for the text ${{"
                ),
            };
            // PostgreSQL takes a literal there as text, but refuses a placeholder with no type.
            if self.dialect == Dialect::Postgres
                && places[seen - 1] == Place::Untyped
                && matches!(piece, Piece::Value(..))
            {
                after.insert_str(0, "::text");
            }
            pieces.extend([Piece::Code(take(&mut text)), piece]);
            text = after;
        }
        pieces.push(Piece::Code(text));
        let verb = code.iter().find(|it| !it.is("(")).map(|it| it.text.to_ascii_lowercase());
        ensure!(
            !code[0].text.contains(HOLE),
            "${{...}} is bound as a value, so it cannot be a statement; see --sql-from-content"
        );
        Ok(Statement { verb: verb.unwrap_or_default(), has_limit: place::has_limit(&code), pieces })
    }

    /// `text` is what `token` stands for, with the same holes.
    fn parts(&self, token: &Token, text: &str) -> Vec<Part> {
        let mut holes = self.holes[self.sql[..token.start].matches(HOLE).count()..].iter();
        let mut parts = Vec::new();
        for (at, literal) in text.split(HOLE).enumerate() {
            if at > 0 {
                parts.extend(holes.next().map(|hole| Part::Embedded((*hole).clone())));
            }
            parts.extend((!literal.is_empty()).then(|| Part::Text(literal.to_owned())));
        }
        parts
    }
}

/// Turns the `=` or `<>` that `sql` ends in into the start of a list.
fn open_list(sql: &mut String) {
    let is_negated = sql.ends_with("!=") || sql.ends_with("<>");
    sql.truncate(sql.trim_end_matches(['=', '!', '<', '>']).len());
    *sql += if is_negated { " NOT IN (" } else { " IN (" };
}

impl Statement {
    fn fill(&self, dialect: Dialect, scope: &dyn Scope, limit: usize) -> Result<Query, String> {
        let mut query = Query { sql: String::new(), values: Vec::new() };
        for piece in &self.pieces {
            match piece {
                Piece::Code(code) => query.sql += code,
                Piece::Name { parts, is_quoted } => {
                    let name = join(parts, true, scope, limit)?;
                    if !is_quoted && !name.starts_with(|it: char| !it.is_numeric()) {
                        return Err(not_a_name(&name));
                    }
                    query.sql += &name;
                }
                Piece::Value(parts, binding) => {
                    let text = join(parts, false, scope, limit)?;
                    if let Binding::Both { .. } = binding {
                        query.bind(Bound::Text(text.clone()), dialect);
                        query.sql += ", ";
                    }
                    query.bind(binding.value_of(text), dialect);
                }
                Piece::Argument(number) => {
                    query.bind(arguments::read(*number, scope, dialect)?, dialect)
                }
            }
        }
        Ok(query)
    }
}

impl Binding {
    fn value_of(self, text: String) -> Bound {
        match (self, text.as_str()) {
            (Binding::Text, _) => Bound::Text(text),
            (Binding::Both { .. }, "true") => Bound::Integer(1),
            (Binding::Both { .. }, "false") => Bound::Integer(0),
            // A column of text would take the number 1.10 as `1.1`.
            (Binding::Number | Binding::Both { is_of_column: true }, _) => Bound::number(text),
            (Binding::Amount | Binding::Both { is_of_column: false }, _) => Bound::amount(text),
        }
    }
}

/// Evaluates `parts`. In a name, an expression may give only letters, digits and `_`.
fn join(parts: &[Part], is_name: bool, scope: &dyn Scope, limit: usize) -> Result<String, String> {
    let mut text = String::new();
    for part in parts {
        let start = text.len();
        match part {
            Part::Text(literal) => text += literal,
            Part::Embedded(embedded) => {
                embedded.write_required(scope, limit, &mut text).map_err(|it| it.to_string())?;
                if is_name && !text[start..].chars().all(|it| it.is_alphanumeric() || it == '_') {
                    return Err(not_a_name(&text[start..]));
                }
            }
        }
    }
    Ok(text)
}

fn not_a_name(text: &str) -> String {
    format!(
        "only a name can stand there in the SQL, and {} is not a plain identifier",
        excerpt(text)
    )
}

impl Query {
    /// Adds a placeholder for `value` to the end.
    pub fn bind(&mut self, value: Bound, dialect: Dialect) {
        self.sql += &dialect.place(self.values.len());
        self.values.push(value);
    }

    pub fn run(&self, connection: &mut dyn Connection, receiver: &mut dyn Receiver) -> Result<u64> {
        connection.query(&self.sql, &Vec::from_iter(self.values.iter().map(Bound::cell)), receiver)
    }
}

impl Bound {
    /// A number if that would print as `text` again, so that `007` stays as it is.
    pub fn number(text: String) -> Bound {
        let whole = text.parse().ok().map(Bound::Integer);
        let number =
            whole.or(text.parse().ok().filter(|it: &f64| it.is_finite()).map(Bound::Float));
        number.filter(|number| number.cell().to_string() == text).unwrap_or(Bound::Text(text))
    }

    /// Also a number if it has a fraction that would print otherwise, as that of `10.50` would.
    fn amount(text: String) -> Bound {
        let is_decimal = text.split_once('.').is_some_and(|(whole, _)| {
            whole == "-0" || matches!(Bound::number(whole.to_owned()), Bound::Integer(_))
        });
        text.parse().ok().filter(|_| is_decimal).map_or_else(|| Bound::number(text), Bound::Float)
    }

    pub fn cell(&self) -> Cell<'_> {
        match self {
            Bound::Null => Cell::Null,
            Bound::Integer(number) => Cell::Integer(*number),
            Bound::Float(number) => Cell::Float(*number),
            Bound::Text(text) => Cell::Text(text),
            Bound::Bytes(bytes) => Cell::Bytes(bytes),
        }
    }
}
