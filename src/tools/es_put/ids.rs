//! Where a document's id comes from.

use std::borrow::Cow;

use anyhow::{Context, ensure};

use crate::elastic::check_id;
use crate::expression::Expression;
use crate::flowfile::Scope;
use crate::json::{self, Document, Kind, Node};
use crate::stage::Item;

pub enum Ids {
    Uuid,
    Expression(Expression),
    Field(Field),
    Auto,
}

pub struct Field {
    spelling: String,
    /// Without one, the spelling is a name or `/a/b`.
    path: Option<json::Path>,
}

/// A document as it will be sent.
pub struct Identified<'a> {
    pub id: Option<Cow<'a, str>>,
    /// The id follows from the document's uuid, so no other document can have it.
    pub is_derived: bool,
    pub body: Cow<'a, [u8]>,
}

impl Ids {
    pub fn new(id: Option<&str>, field: Option<String>, auto: bool) -> anyhow::Result<Self> {
        Ok(match (id, field) {
            (Some("${uuid}"), _) => Ids::Uuid,
            (Some(id), _) => {
                ensure!(!id.is_empty(), "--id is empty; --auto-id lets the server choose");
                Ids::Expression(Expression::compile(id).context("--id")?)
            }
            (_, Some(field)) => Ids::Field(Field::new(field).context("--id-field")?),
            _ if auto => Ids::Auto,
            _ => Ids::Uuid,
        })
    }

    pub fn may_read(&self, name: &str) -> bool {
        match self {
            Ids::Uuid => name == "uuid",
            Ids::Expression(expression) => expression.may_read(name),
            Ids::Field(_) | Ids::Auto => false,
        }
    }

    /// `uuid` is the document's own, and may be empty unless [`may_read`](Self::may_read) says so.
    #[inline]
    pub fn identify<'a>(
        &self,
        item: &Item,
        uuid: &'a str,
        document: &'a [u8],
        limit: usize,
    ) -> Result<Identified<'a>, String> {
        let mut body = Cow::Borrowed(document);
        let id = match self {
            Ids::Auto => return Ok(Identified { id: None, is_derived: false, body }),
            Ids::Uuid => Cow::Borrowed(uuid),
            Ids::Expression(expression) => {
                let mut id = String::new();
                let written = expression.write(&DocumentScope { item, uuid }, limit, &mut id);
                written.map_err(|error| format!("--id: {error}"))?;
                if id.is_empty() {
                    return Err("its id is empty; see --id".to_owned());
                }
                Cow::Owned(id)
            }
            Ids::Field(field) => Cow::Owned(field.take(&mut body, limit)?),
        };
        check_id(&id)?;
        let is_derived = matches!(self, Ids::Uuid) || (!uuid.is_empty() && id.contains(uuid));
        Ok(Identified { id: Some(id), is_derived, body })
    }
}

impl Field {
    fn new(spelling: String) -> anyhow::Result<Self> {
        ensure!(!spelling.is_empty(), "it names no field");
        let is_path = spelling.starts_with("$.") || spelling.starts_with("$[");
        let path: Option<json::Path> = is_path.then(|| spelling.parse()).transpose()?;
        ensure!(path.as_ref().is_none_or(json::Path::is_definite), "it must lead to one value");
        Ok(Field { spelling, path })
    }

    /// Reads the id. A field named `_id` is taken out, since a server refuses it in a document.
    fn take(&self, body: &mut Cow<'_, [u8]>, limit: usize) -> Result<String, String> {
        let name = &self.spelling;
        let document = Document::parse(body).map_err(|error| error.to_string())?;
        let value = match &self.path {
            Some(path) => path.read(&document, limit).ok().flatten(),
            None => find(document.root(), name).map(|value| value.json().into()),
        };
        let value = value.ok_or_else(|| format!("it has no field {name}; see --id-field"))?;
        let kind = Kind::of(value.as_bytes()[0]);
        if kind.is_container() || kind == Kind::Null {
            return Err(format!("its id, {name}, is {}", kind.described()));
        }
        let id = json::bare(&value).into_owned();
        if name.trim_start_matches(['$', '.', '/']).starts_with("_id") {
            let others = document.root().members().filter(|(name, _)| name.bare() != "_id");
            let others: Vec<_> =
                others.map(|(name, value)| [name.json(), value.json()].join(":")).collect();
            *body = format!("{{{}}}", others.join(",")).into_bytes().into();
        }
        Ok(id)
    }
}

/// A name with dots is a key if there is one like it, and otherwise a path, as it is to the server.
fn find<'d>(root: Node<'d>, name: &str) -> Option<Node<'d>> {
    let member = |object: Node<'d>, key: &str| {
        object.members().find(|(name, _)| name.bare() == key).map(|(_, value)| value)
    };
    match name.strip_prefix('/') {
        Some(path) => path.split('/').try_fold(root, member),
        None => member(root, name).or_else(|| name.split('.').try_fold(root, member)),
    }
}

/// The FlowFile, with the uuid of one of its documents.
struct DocumentScope<'a> {
    item: &'a Item,
    uuid: &'a str,
}

impl Scope for DocumentScope<'_> {
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        if name == "uuid" { Some(self.uuid.into()) } else { self.item.get(name) }
    }

    fn names(&self) -> Vec<&str> {
        self.item.names()
    }
}
