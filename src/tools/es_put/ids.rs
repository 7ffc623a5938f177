//! Where a document's id comes from.

use std::borrow::Cow;

use anyhow::{Context, ensure};

use super::fields::{self, DocumentScope};
use crate::elastic::check_id;
use crate::expression::Expression;
use crate::flowfile::identity;
use crate::json::{self, Document, Kind};
use crate::record::{FieldName, Value};
use crate::stage::Item;
use crate::tools::shared::unset;

pub enum Ids {
    /// A document's `_id`, or else its uuid.
    Default,
    Uuid,
    Expression(Expression),
    Fields(Vec<Field>),
    Hash,
    Auto,
}

pub struct Field {
    spelling: String,
    lookup: Lookup,
}

enum Lookup {
    JsonPath(json::Path),
    Name(FieldName),
}

/// A document as it will be sent.
pub struct Identified<'a> {
    pub id: Option<Cow<'a, str>>,
    /// The id follows from the document's uuid, so no other document can have it.
    pub is_derived: bool,
    pub body: Cow<'a, [u8]>,
}

impl Ids {
    pub fn new(
        id: Option<&str>,
        fields: Vec<String>,
        hash: bool,
        auto: bool,
    ) -> anyhow::Result<Self> {
        Ok(match id {
            Some("${uuid}") => Ids::Uuid,
            Some(id) => {
                ensure!(!id.is_empty(), "--id is empty; --auto-id lets the server choose");
                Ids::Expression(Expression::of_flag(id).context("--id")?)
            }
            _ if !fields.is_empty() => Ids::Fields(
                fields
                    .into_iter()
                    .map(Field::new)
                    .collect::<Result<_, _>>()
                    .context("--id-field")?,
            ),
            _ if hash => Ids::Hash,
            _ if auto => Ids::Auto,
            _ => Ids::Default,
        })
    }

    pub fn may_read(&self, name: &str) -> bool {
        match self {
            Ids::Default | Ids::Uuid => name == "uuid",
            Ids::Expression(expression) => fields::reads(expression, name),
            Ids::Fields(_) | Ids::Hash | Ids::Auto => false,
        }
    }

    pub fn expression(&self) -> Option<&Expression> {
        if let Ids::Expression(expression) = self { Some(expression) } else { None }
    }

    /// As `--id-field` spells them.
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        let fields = if let Ids::Fields(fields) = self { &fields[..] } else { &[] };
        fields.iter().map(|field| field.spelling.as_str())
    }

    /// The scope has the document's uuid if [`may_read`](Self::may_read) says so. `record` is the
    /// document parsed, and must be there for `--id-field` and if it may have an `_id`.
    #[inline]
    pub fn identify<'a>(
        &self,
        item: &Item,
        scope: DocumentScope<'a>,
        document: &'a [u8],
        record: Option<&Value>,
        limit: usize,
    ) -> Result<Identified<'a>, String> {
        let (body, uuid) = (Cow::Borrowed(document), scope.uuid.unwrap_or_default());
        let own = record.and_then(|it| it.as_record()?.get("_id")).filter(|id| !id.is_null());
        let id = match (self, own) {
            (Ids::Auto, _) => return Ok(Identified { id: None, is_derived: false, body }),
            (Ids::Default, Some(own)) => Cow::Owned(scalar("id", "_id", own)?),
            (Ids::Default | Ids::Uuid, _) => Cow::Borrowed(uuid),
            (Ids::Expression(expression), _) => {
                let mut id = String::new();
                let written = expression.write_required(&scope, limit, &mut id);
                written.map_err(|error| format!("--id: {}", unset::explain(error, item)))?;
                Cow::Owned(id)
            }
            (Ids::Hash, _) => Cow::Owned(identity::of_document(document).as_str().to_owned()),
            (Ids::Fields(fields), _) => {
                let record = record.expect("it is parsed for this");
                Cow::Owned(join_fields(fields, record, document, item, limit)?)
            }
        };
        check_id(&id)?;
        let is_derived = matches!(id, Cow::Borrowed(_)) || (!uuid.is_empty() && id.contains(uuid));
        Ok(Identified { id: Some(id), is_derived, body })
    }
}

/// The text of a `field` that is to be the document's `what`.
pub fn scalar(what: &str, field: &str, value: &Value) -> Result<String, String> {
    match value.kind() {
        kind @ (Kind::Null | Kind::Array | Kind::Object) => {
            Err(format!("its {what}, {field}, is {}", kind.described()))
        }
        _ => Ok(value.text().unwrap_or_default().into_owned()),
    }
}

impl Field {
    fn new(spelling: String) -> anyhow::Result<Self> {
        ensure!(!spelling.is_empty(), "it names no field");
        let is_path = spelling.starts_with("$.") || spelling.starts_with("$[");
        let lookup = if is_path {
            Lookup::JsonPath(spelling.parse()?)
        } else {
            Lookup::Name(spelling.parse()?)
        };
        ensure!(
            !matches!(&lookup, Lookup::JsonPath(path) if !path.is_definite()),
            "it must lead to one value"
        );
        Ok(Field { spelling, lookup })
    }

    fn read(
        &self,
        record: &Value,
        json: &[u8],
        item: &Item,
        limit: usize,
    ) -> Result<String, String> {
        let name = &self.spelling;
        let text = |value: &Value| scalar("id", name, value);
        let found = match &self.lookup {
            Lookup::Name(field) => field.find(record, item, limit)?.map(text),
            Lookup::JsonPath(path) => {
                let document = Document::parse(json).map_err(|error| error.to_string())?;
                path.read(&document, limit).ok().flatten().map(|json| text(&Value::parse(&json)))
            }
        };
        found.ok_or_else(|| format!("it has no field {name}; see --id-field"))?
    }
}

/// Several values are joined so that no two lists give one id. Users have stored these ids, so
/// that may never change.
fn join_fields(
    fields: &[Field],
    record: &Value,
    json: &[u8],
    item: &Item,
    limit: usize,
) -> Result<String, String> {
    let read = |field: &Field| field.read(record, json, item, limit);
    if let [only] = fields {
        return read(only);
    }
    let escaped = |field| read(field).map(|it| it.replace('\\', r"\\").replace('|', r"\|"));
    Ok(fields.iter().map(escaped).collect::<Result<Vec<_>, _>>()?.join("|"))
}
