//! The fields of a document that `--index`, `--id` and `--routing` read.

use std::borrow::Cow;

use memchr::memmem::Finder;

use crate::expression::Expression;
use crate::flowfile::Scope;
use crate::json::{self, Kind};
use crate::record::{Field, FieldName, Schema, Value};
use crate::stage::Item;
use crate::text::excerpt;

const ATTRIBUTE: &str = "attribute.";

/// The names in the expressions that may be fields.
pub struct Names {
    names: Vec<Name>,
    /// With this, a key may spell its clue otherwise.
    escape: Finder<'static>,
    limit: usize,
}

struct Name {
    field: FieldName,
    /// Text that a document must hold to have the field. Most hold none, and are never parsed.
    clue: Finder<'static>,
    variable: Option<String>,
}

/// The names that only a document gives a value, each with that value.
pub type Values<'n> = Vec<(&'n str, String)>;

pub enum Fault {
    Document(String),
    FlowFile(String),
}

impl Names {
    pub fn of<'e>(expressions: impl Iterator<Item = &'e Expression>, limit: usize) -> Self {
        let mut spellings: Vec<_> =
            expressions.flat_map(Expression::names).map(|it| it.name).collect();
        spellings.sort_unstable();
        spellings.dedup();
        spellings.retain(|name| *name != "uuid" && !name.starts_with(ATTRIBUTE));
        let name = |spelling: &str| {
            let clue = spelling.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
            Some(Name {
                field: spelling.parse().ok()?,
                clue: Finder::new(clue).into_owned(),
                variable: std::env::var(spelling).ok(),
            })
        };
        let names = spellings.into_iter().filter_map(name).collect();
        Names { names, escape: Finder::new(br"\u00"), limit }
    }

    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|name| name.field.spelling.as_str())
    }

    #[inline]
    pub fn may_be_in(&self, document: &[u8]) -> bool {
        self.names.iter().any(|name| name.clue.find(document).is_some())
            || !self.names.is_empty() && self.escape.find(document).is_some()
    }

    /// Whether one document of `item` may give a name a value where another gives it none.
    pub fn may_differ(&self, item: &Item, table: Option<&Schema>) -> bool {
        self.names.iter().any(|name| {
            let spelling = name.field.spelling.as_str();
            let is_column =
                |table: &Schema| table.names().any(|column| spelling.starts_with(column));
            name.elsewhere(item).is_none()
                && (spelling.starts_with('/') || table.is_none_or(is_column))
        })
    }

    pub fn read(&self, record: &Value, item: &dyn Scope) -> Result<Values<'_>, Fault> {
        let mut values = Vec::new();
        for name in &self.names {
            let spelling = name.field.spelling.as_str();
            let found = name.field.find(record, item, self.limit).map_err(Fault::Document)?;
            let Some(found) = found else { continue };
            match (name.elsewhere(item), found.kind(), found.text()) {
                (Some(other), _, own) if *other == *own.as_deref().unwrap_or_default() => {}
                (Some(other), _, own) => {
                    return Err(Fault::FlowFile(format!(
                        "{spelling} is {} as a field, and {} as an attribute or variable; write \
                         ${{'/{}'}} for the field, or ${{{ATTRIBUTE}{spelling}}}",
                        own.map_or("null".to_owned(), |text| excerpt(&text)),
                        excerpt(&other),
                        spelling.replace('.', "/"),
                    )));
                }
                (None, kind @ (Kind::Array | Kind::Object), _) => {
                    let kind = kind.described();
                    return Err(Fault::Document(format!(
                        "{spelling} is {kind}, and not one value"
                    )));
                }
                (None, _, own) => values.extend(own.map(|text| (spelling, text.into_owned()))),
            }
        }
        Ok(values)
    }
}

impl Name {
    fn elsewhere<'a>(&'a self, item: &'a dyn Scope) -> Option<Cow<'a, str>> {
        item.get(&self.field.spelling).or(self.variable.as_deref().map(Cow::Borrowed))
    }
}

/// Keys at the top of a document, which can be read without parsing the rest.
pub struct Keys(Vec<String>);

impl Keys {
    /// Nothing if one of the `names` may lead deeper.
    pub fn of<'n>(names: impl Iterator<Item = &'n str>) -> Option<Self> {
        let key = |name: &str| (!name.contains(['.', '[', '/'])).then(|| name.trim().to_owned());
        let mut keys = names.map(key).collect::<Option<Vec<_>>>()?;
        keys.sort_unstable();
        keys.dedup();
        Some(Keys(keys))
    }

    /// `document`, a compact object, with only the first member of each of these names.
    #[inline]
    pub fn parse<'d>(&self, document: &'d str) -> Value<'d> {
        let (bytes, mut at) = (document.as_bytes(), 1);
        let mut fields = Vec::<Field>::with_capacity(self.0.len());
        while fields.len() < self.0.len() && bytes.get(at) == Some(&b'"') {
            let colon = json::end_of_string(bytes, at);
            let (name, end) =
                (json::bare(&document[at..colon]), json::end_of_value(bytes, colon + 1));
            if self.0.iter().any(|key| *key == name) && fields.iter().all(|it| it.name != name) {
                fields.push(Field::new(name, Value::parse(&document[colon + 1..end])));
            }
            at = end + 1;
        }
        Value::Record(fields.into())
    }
}

/// Whether `expression` may read the attribute `name`, in either spelling.
pub fn reads(expression: &Expression, name: &str) -> bool {
    expression.may_read(name) || expression.may_read(&[ATTRIBUTE, name].concat())
}

/// What an expression sees of one document.
#[derive(Clone, Copy)]
pub struct DocumentScope<'a> {
    pub item: &'a dyn Scope,
    pub values: &'a [(&'a str, String)],
    /// Set under `--sheet '*'`.
    pub sheet: Option<&'a str>,
    /// The document's own, in place of the FlowFile's.
    pub uuid: Option<&'a str>,
}

impl DocumentScope<'_> {
    pub fn has_field_of(&self, expression: &Expression) -> bool {
        self.values.iter().any(|(name, _)| expression.may_read(name))
    }
}

impl Scope for DocumentScope<'_> {
    #[inline]
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        let own = match name {
            "uuid" => self.uuid,
            "sheetname" | "attribute.sheetname" if self.sheet.is_some() => self.sheet,
            _ => self.values.iter().find(|(field, _)| *field == name).map(|(_, value)| &**value),
        };
        own.map(Cow::Borrowed).or_else(|| self.item.get(name)).or_else(|| {
            let name = name.strip_prefix(ATTRIBUTE)?;
            self.item.get(name).or_else(|| std::env::var(name).ok().map(Cow::Owned))
        })
    }

    fn names(&self) -> Vec<&str> {
        self.item.names()
    }
}
