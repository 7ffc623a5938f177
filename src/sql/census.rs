//! The columns of a table, and what their text has been so far.
//!
//! A format without types gives only text. A column counts as numbers, or as booleans, if all of
//! its text is that, so `007` keeps its whole column text.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::Needs;
use super::cell::{Cell, Kind, is_json_number};
use crate::record::{self, DecimalSeparator, Value};

/// SQLite's limit.
pub const MOST_COLUMNS: usize = 2000;
/// Columns that no query reads serve only for hints, and keys can be as many as records.
const MOST_UNREAD: usize = 500;

/// Each batch may have its own, to be merged in their order.
#[derive(Default)]
pub struct Census {
    pub(super) columns: IndexMap<String, Seen>,
    read: usize,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Seen {
    pub is_read: bool,
    text: Text,
    has_other_values: bool,
}

/// In the order in which one outweighs another, apart from booleans.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Text {
    #[default]
    None,
    Booleans,
    Numbers,
    /// Not all as JSON spells them.
    Spelled,
    Words,
}

/// How the text of a table is to be read.
#[derive(Clone)]
pub struct Reading {
    pub separator: DecimalSeparator,
    /// Its format has no types.
    pub is_all_text: bool,
    /// The columns to which a flag has given a type.
    pub typed: Vec<String>,
}

impl Reading {
    /// Whether JSON would read `text` as this table means it.
    #[inline]
    fn is_plain_number(&self, text: &str) -> bool {
        is_json_number(text)
            && (!self.may_have_comma() || self.number(text).as_deref() == Some(text))
    }

    fn may_have_comma(&self) -> bool {
        matches!(self.separator, DecimalSeparator::Comma | DecimalSeparator::Either)
    }

    /// A plus or a leading zero makes it a code, such as a telephone number.
    fn number(&self, text: &str) -> Option<String> {
        match text.trim_start_matches('-').as_bytes() {
            [b'+', ..] | [b'0', b'0'..=b'9', ..] => None,
            _ => record::to_json(text, self.separator).ok().filter(|it| is_json_number(it)),
        }
    }
}

impl Text {
    #[inline]
    fn of(text: &str, reading: &Reading) -> Text {
        match text {
            "" => Text::None,
            "true" | "false" => Text::Booleans,
            _ if reading.is_plain_number(text) => Text::Numbers,
            _ if reading.number(text).is_some() => Text::Spelled,
            _ => Text::Words,
        }
    }

    #[inline]
    fn and(self, other: Text) -> Text {
        let (low, high) = if self < other { (self, other) } else { (other, self) };
        if low == Text::Booleans && high != low { Text::Words } else { high }
    }
}

impl Census {
    fn insert(&mut self, name: &str, seen: Seen) -> Option<usize> {
        self.read += usize::from(seen.is_read);
        let has_room = seen.is_read || self.columns.len() - self.read < MOST_UNREAD;
        has_room.then(|| self.columns.insert_full(name.to_owned(), seen).0)
    }

    /// Notes a column, and gives its position if it is to be loaded.
    #[inline]
    pub fn column(
        &mut self,
        name: &str,
        likely: usize,
        needs: &Needs,
        reading: &Reading,
    ) -> Option<usize> {
        let at = record::find(&self.columns, name, likely).or_else(|| {
            let is_open =
                reading.is_all_text && !reading.typed.iter().any(|it| it == name || it == "/*");
            let text = if is_open { Text::None } else { Text::Words };
            self.insert(name, Seen { is_read: needs.includes(name), text, has_other_values: false })
        })?;
        self.columns[at].is_read.then_some(at)
    }

    #[inline]
    pub fn add(&mut self, column: usize, value: &Value, reading: &Reading) {
        let seen = &mut self.columns[column];
        match value {
            Value::Text(text) if seen.text != Text::Words => {
                seen.text = seen.text.and(Text::of(text, reading))
            }
            Value::Text(_) | Value::Missing | Value::Null => {}
            Value::Quoted(_) => seen.text = Text::Words,
            _ => seen.has_other_values = true,
        }
    }

    pub(super) fn merge(&mut self, later: Census) -> Result<(), String> {
        for (name, more) in later.columns {
            match self.columns.get_mut(&name) {
                Some(seen) => {
                    seen.text = seen.text.and(more.text);
                    seen.has_other_values |= more.has_other_values;
                }
                None => _ = self.insert(&name, more),
            }
        }
        match self.read <= MOST_COLUMNS {
            true => Ok(()),
            false => Err(format!(
                "a query can read at most {MOST_COLUMNS} columns; name those that it needs in place of *"
            )),
        }
    }
}

impl Seen {
    pub fn is_all_words(self) -> bool {
        self.text == Text::Words && !self.has_other_values
    }

    #[inline]
    pub fn cell<'a>(self, value: &'a Value, reading: &Reading) -> Cell<'a> {
        let Value::Text(text) = value else { return Cell::of_value(value) };
        let is_doubtful = || {
            let usual = record::to_json(text.trim(), DecimalSeparator::LikelyPoint).ok();
            usual.is_some() && usual != record::to_json(text.trim(), reading.separator).ok()
        };
        let kind = match self.text {
            _ if text.is_empty() => Kind::Text,
            Text::Booleans => Kind::Boolean,
            Text::Numbers => Kind::Number,
            Text::Spelled => {
                return Cell::of_spelled(&reading.number(text).unwrap_or_default(), text);
            }
            _ if reading.may_have_comma() && is_doubtful() => Kind::Doubtful,
            _ => Kind::Text,
        };
        Cell::new(kind, Cow::Borrowed(&**text))
    }
}
