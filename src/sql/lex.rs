//! The tokens of SQL.
//!
//! [`first_token`] tells code from strings, names and comments, in any dialect. That is enough to
//! bind values. To translate a query, [`tokens`] also finds numbers and whole operators.

use std::ops::Range;

use super::{Dialect, Mistake};

/// Stands in the text for an expression, as a part of a word. SQL itself cannot hold it.
pub const HOLE: char = '\0';

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    /// White space or a comment.
    Blank,
    /// A keyword or a name. To [`first_token`], digits are one too.
    Word,
    QuotedName,
    /// With its quotes, and any letter before them.
    String,
    /// PostgreSQL's `$tag$ ... $tag$`.
    Body,
    /// All the rest, after a quote that is never closed.
    Unclosed,
    Mark,
    // Only `tokens` gives these.
    Number,
    Blob,
    /// `?`
    Parameter,
    End,
    /// In the SQL of a flow that is being translated.
    Expression,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub start: usize,
}

/// Words that name a column only in quotes.
pub const RESERVED: &str = "select from where group having order limit union intersect except join \
    on using and or when then else as in is between distinct";

const LONG_MARKS: [&str; 11] = ["->>", "->", "||", "<=", ">=", "<>", "!=", "==", "<<", ">>", "::"];

impl Token<'_> {
    /// Whether it is one of these keywords or marks, which have spaces between them.
    pub fn is(&self, words: &str) -> bool {
        words.split(' ').any(|word| self.text.eq_ignore_ascii_case(word))
    }

    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Whether a `[` right after it is a subscript. Elsewhere that starts a quoted name.
    fn takes_subscript(&self) -> bool {
        let is_name = matches!(self.class, Class::Word | Class::QuotedName) && !self.is(RESERVED);
        is_name || self.is(") ]")
    }

    /// The name or the text that it stands for.
    pub fn content(&self) -> String {
        if !matches!(self.class, Class::QuotedName | Class::String) {
            return self.text.to_owned();
        }
        let (inside, closer) = self.text[1..].split_at(self.text.len() - 2);
        inside.replace(&closer.repeat(2), closer)
    }
}

/// Cuts all of `sql`. `next` gives the class and the length of the token at a position, and is also
/// shown the token before it.
pub fn cut(sql: &str, next: impl Fn(usize, Option<&Token>) -> (Class, usize)) -> Vec<Token<'_>> {
    let (mut tokens, mut start) = (Vec::new(), 0);
    while start < sql.len() {
        let (class, length) = next(start, tokens.last());
        tokens.push(Token { class, text: &sql[start..start + length], start });
        start += length;
    }
    tokens
}

/// Those of a query, as SQLite cuts them. There are no blanks, and the last is [`Class::End`].
pub fn tokens(sql: &str) -> Result<Vec<Token<'_>>, Mistake> {
    let mut tokens = cut(sql, |start, last| {
        let rest = &sql[start..];
        match rest.as_bytes() {
            [b'[', ..] if last.is_some_and(Token::takes_subscript) => (Class::Mark, 1),
            [b'?', ..] => (Class::Parameter, 1),
            [b'x' | b'X', b'\'', ..] => quoted(Class::Blob, rest, 1, false),
            // Only the servers have N'...'.
            [b'n' | b'N', b'\'', ..] => (Class::Word, 1),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                let mut end = run(rest, |it| it.is_ascii_digit() || it == '.' || it == '_');
                if let [b'e' | b'E', b'+' | b'-', ..] = rest.as_bytes()[end..] {
                    end += 2;
                }
                (Class::Number, end + run(&rest[end..], is_in_word))
            }
            _ => match LONG_MARKS.iter().find(|mark| rest.starts_with(**mark)) {
                Some(mark) => (Class::Mark, mark.len()),
                None => first_token(rest, Dialect::Sqlite),
            },
        }
    });
    if let Some(&Token { class: Class::Unclosed, start, .. }) = tokens.last() {
        return Err(Mistake::at(start..start + 1, "this quote is never closed"));
    }
    tokens.retain(|token| token.class != Class::Blank);
    tokens.push(Token { class: Class::End, text: "", start: sql.trim_end().len() });
    Ok(tokens)
}

/// The class and the length of the token that starts `sql`. Each mark is one character.
pub fn first_token(sql: &str, dialect: Dialect) -> (Class, usize) {
    let (is_mysql, is_postgres) = (dialect == Dialect::Mysql, dialect == Dialect::Postgres);
    let through = |from: usize, end: &str| {
        sql[from..].find(end).map_or(sql.len(), |at| from + at + end.len())
    };
    match sql.as_bytes() {
        [b'-', b'-', next, ..] if is_mysql && !next.is_ascii_whitespace() => (Class::Mark, 1),
        [b'-', b'-', ..] => (Class::Blank, through(2, "\n")),
        [b'#', ..] if is_mysql => (Class::Blank, through(1, "\n")),
        [b'/', b'*', ..] => (Class::Blank, through(2, "*/")),
        [b'\'', ..] => quoted(Class::String, sql, 0, is_mysql),
        [b'"', ..] if is_mysql => quoted(Class::String, sql, 0, true),
        [b'n' | b'N', b'\'', ..] => quoted(Class::String, sql, 1, is_mysql),
        [b'e' | b'E', b'\'', ..] if is_postgres => quoted(Class::String, sql, 1, true),
        [b'"' | b'`', ..] => quoted(Class::QuotedName, sql, 0, false),
        [b'[', ..] if dialect == Dialect::Sqlite => {
            sql.find(']').map_or((Class::Unclosed, sql.len()), |end| (Class::QuotedName, end + 1))
        }
        [b'$', ..] if is_postgres && let Some(tag) = dollar_tag(sql) => {
            (Class::Body, through(tag.len(), tag))
        }
        _ if sql.starts_with(char::is_whitespace) => (Class::Blank, run(sql, char::is_whitespace)),
        _ if sql.starts_with(is_in_word) => (Class::Word, run(sql, is_in_word)),
        _ => (Class::Mark, 1),
    }
}

/// How many bytes at the start of `sql` pass `test`.
pub fn run(sql: &str, test: fn(char) -> bool) -> usize {
    sql.len() - sql.trim_start_matches(test).len()
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || matches!(character, '_' | '$' | HOLE)
        || !(character.is_ascii() || character.is_whitespace())
}

fn dollar_tag(sql: &str) -> Option<&str> {
    let end = 1 + run(&sql[1..], |it| it.is_alphanumeric() || it == '_');
    let is_tag = sql[end..].starts_with('$') && !sql[1..].starts_with(char::is_numeric);
    is_tag.then(|| &sql[..=end])
}

/// A token of `class`, whose quote opens at `start`. A doubled quote does not close it.
fn quoted(class: Class, sql: &str, start: usize, has_escapes: bool) -> (Class, usize) {
    let (bytes, mut at) = (sql.as_bytes(), start + 1);
    while let Some(byte) = bytes.get(at) {
        match *byte == bytes[start] {
            true if bytes.get(at + 1) != Some(byte) => return (class, at + 1),
            true => at += 2,
            false => at += if has_escapes && *byte == b'\\' { 2 } else { 1 },
        }
    }
    (Class::Unclosed, sql.len())
}
