//! What is read from a document, on any thread.

use memchr::memmem::Finder;

use super::fields::{DocumentScope, Keys, Names};
use super::ids::Ids;
use super::target::Targets;
use crate::expression::Expression;
use crate::flowfile::Scope;
use crate::record::Value;

/// A server refuses these in a document, so they go into its action.
pub const METADATA: [&str; 2] = ["_id", "_routing"];

/// A document's index and its routing value.
pub type Address<'a> = [&'a str; 2];

pub struct Lookups {
    pub names: Names,
    /// All that `names` and the ids read, if that is at the top of a document.
    keys: Option<Keys>,
    /// The start of any key in [`METADATA`].
    metadata: Finder<'static>,
    pub has_id_fields: bool,
    /// The expressions of an [`Address`], if they can be evaluated in any order and apart from the id.
    address: Option<[Expression; 2]>,
    limit: usize,
}

impl Lookups {
    pub fn new(targets: &Targets, ids: &Ids, limit: usize) -> Self {
        let expressions = targets.addresses();
        let names = Names::of(expressions.into_iter().chain(ids.expression()), limit);
        let is_apart =
            ids.expression().is_none() && !expressions.iter().any(|it| it.is_sequential());
        Lookups {
            keys: Keys::of(names.spellings().chain(ids.fields())),
            metadata: Finder::new(br#""_"#),
            has_id_fields: matches!(ids, Ids::Fields(_)),
            address: (is_apart && names.spellings().next().is_some())
                .then(|| expressions.map(Expression::clone)),
            names,
            limit,
        }
    }

    /// As much of `document` as its id and its target depend on.
    #[inline]
    pub fn parse<'d>(&self, document: &'d [u8]) -> Option<Value<'d>> {
        if self.metadata.find(document).is_some() {
            return Some(Value::parse(text_of(document)));
        }
        (self.has_id_fields || self.names.may_be_in(document)).then(|| self.parse_keys(document))
    }

    #[inline]
    fn parse_keys<'d>(&self, document: &'d [u8]) -> Value<'d> {
        match &self.keys {
            Some(keys) => keys.parse(text_of(document)),
            None => Value::parse(text_of(document)),
        }
    }

    /// Appends the [`Address`] of a document that has one from its fields, and gives where its
    /// parts end. Any other document, and any fault, is left to the main thread.
    #[inline]
    pub fn write_address(
        &self,
        document: &[u8],
        item: &dyn Scope,
        sheet: Option<&str>,
        out: &mut String,
    ) -> Option<[usize; 2]> {
        let [index, routing] = self.address.as_ref()?;
        if self.metadata.find(document).is_some() || !self.names.may_be_in(document) {
            return None;
        }
        let values =
            self.names.read(&self.parse_keys(document), item).ok().filter(|it| !it.is_empty())?;
        let scope = DocumentScope { item, values: &values, sheet, uuid: None };
        let mut write = |part: &Expression| {
            part.write_required(&scope, self.limit, out).ok().map(|()| out.len())
        };
        Some([write(index)?, write(routing)?])
    }
}

#[inline]
fn text_of(document: &[u8]) -> &str {
    simdutf8::basic::from_utf8(document).expect("valid JSON")
}
