//! An Avro schema, as the types, defaults and required fields that it names.

use anyhow::{Context as _, bail, ensure};
use serde_json::Value as Json;

use super::field::FieldName;
use super::fields::Field;
use super::path::{Context, Path, Step};
use super::types::Type;
use super::value::Value;
use crate::text::excerpt;

/// Named types can be reused so often that spelling them out would not end.
const MOST_FIELDS: usize = 100_000;

#[derive(Clone, Default)]
pub struct AvroSchema {
    pub text: String,
    pub(super) members: Vec<Member>,
    /// A record or a list comes before what it holds.
    pub(super) types: Vec<(FieldName, Type)>,
    /// The arrays, the outer ones first, each with whether its elements are nested.
    lists: Vec<(Path, bool)>,
    /// No field is required, and null gives way to a default.
    is_loose: bool,
}

/// A field of some record in the schema.
#[derive(Clone)]
pub(super) struct Member {
    pub parent: Path,
    pub name: String,
    /// As JSON.
    default: Option<String>,
    is_nullable: bool,
}

#[derive(Default)]
struct Walk<'s> {
    named: Vec<&'s Json>,
    /// The records around the place in hand. One that holds itself is not followed.
    enclosing: Vec<&'s Json>,
    /// How many unions of several types are around it. Inside one, no field is sure to be there.
    choices: usize,
    steps: Vec<Step>,
    members: Vec<Member>,
    types: Vec<(FieldName, Type)>,
    lists: Vec<(Path, bool)>,
}

impl AvroSchema {
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let schema: Json = serde_json::from_str(text).context("the schema is not JSON")?;
        ensure!(schema["fields"].is_array(), "expected an Avro record, with its \"fields\"");
        let mut walk = Walk::default();
        walk.type_of(&schema)?;
        let Walk { members, types, mut lists, .. } = walk;
        lists.sort_by_key(|(path, _)| path.steps().len());
        Ok(AvroSchema { text: text.to_owned(), members, types, lists, is_loose: false })
    }

    /// Has it require no field.
    pub fn loosen(&mut self) {
        self.is_loose = true;
    }

    /// Has it convert no value.
    pub fn forget_types(&mut self) {
        self.types.clear();
    }

    /// The fields at the top.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.members.iter().filter(|it| it.parent.steps().is_empty()).map(|it| it.name.as_str())
    }

    /// Makes a list of each element that stands alone where an array belongs.
    pub(super) fn wrap_lone_items(
        &self,
        record: &mut Value,
        context: &Context,
    ) -> Result<(), String> {
        for (path, are_nested) in &self.lists {
            for location in path.select(record, &[], context)? {
                let is_item = |value: &&mut Value| match value {
                    Value::Record(_) => *are_nested,
                    // Text may also hold a whole list, as its JSON.
                    Value::Text(text) => !matches!(text.trim_start().as_bytes(), [] | [b'[', ..]),
                    _ => false,
                };
                if let Some(value) = record.at_mut(&location).filter(is_item) {
                    *value = Value::List(vec![std::mem::take(value)]);
                }
            }
        }
        Ok(())
    }

    /// A missing field gets its default, and so does null if it is an empty cell or not allowed.
    /// At the top, a missing field with no default is null.
    #[inline]
    pub(super) fn fill_defaults<'r>(
        &'r self,
        record: &mut Value<'r>,
        has_cells: bool,
        context: &Context,
    ) -> Result<(), String> {
        for Member { parent, name, default, is_nullable } in &self.members {
            let is_top = parent.steps().is_empty();
            let default = default.as_deref().filter(|json| *json != "null");
            let Some(default) = default.or(is_top.then_some("null")) else { continue };
            for location in parent.select(record, &[], context)? {
                let Some(Value::Record(fields)) = record.at_mut(&location) else { continue };
                let value = fields.entry(Field::new(name.as_str(), Value::Missing));
                let replaces_null = has_cells && is_top || !is_nullable || self.is_loose;
                if value.is_missing() || value.is_null() && replaces_null {
                    *value = Value::parse(default);
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn check_required(&self, record: &Value, context: &Context) -> Result<(), String> {
        for Member { parent, name, .. } in
            self.members.iter().filter(|it| !it.is_nullable && !self.is_loose)
        {
            for location in parent.select(record, &[], context)? {
                let fields = record.at(&location).as_record();
                if fields.is_some_and(|fields| fields.get(name).is_none_or(Value::is_null)) {
                    return Err(format!(
                        "{} has no value, which the schema requires; if it may be empty, make its \
                         type a union with \"null\"",
                        excerpt(name)
                    ));
                }
            }
        }
        Ok(())
    }
}

impl<'s> Walk<'s> {
    fn enter(&mut self, step: Step, schema: &'s Json) -> anyhow::Result<()> {
        ensure!(
            self.types.len() < MOST_FIELDS && self.steps.len() < 100,
            "the schema has too many fields"
        );
        self.steps.push(step);
        let spelling = self
            .steps
            .iter()
            .map(|step| step.key().map_or("[*]".to_owned(), |key| format!("/{key}")))
            .collect();
        let at = self.types.len();
        self.types.push((FieldName::of_path(spelling, Path::new(self.steps.clone())), Type::Json));
        self.types[at].1 = self.type_of(schema)?;
        self.steps.pop();
        Ok(())
    }

    fn type_of(&mut self, schema: &'s Json) -> anyhow::Result<Type> {
        if schema["name"].is_string() && !self.named.contains(&schema) {
            self.named.push(schema);
        }
        let name = match schema {
            Json::Array(choices) => {
                let choices = choices.iter().filter(|choice| *choice != "null");
                let has_several = usize::from(choices.clone().count() > 1);
                self.choices += has_several;
                let mut types = choices
                    .map(|choice| self.type_of(choice))
                    .collect::<anyhow::Result<Vec<_>>>()?;
                self.choices -= has_several;
                // Anything is a string, so that is tried last.
                types.sort_by_key(|kind| matches!(kind, Type::String));
                return Ok(if types.len() == 1 { types.remove(0) } else { Type::OneOf(types) });
            }
            Json::String(name) => name,
            _ if let Some(logical) = schema["logicalType"].as_str().and_then(Type::named) => {
                return Ok(logical);
            }
            _ if let Some(name) = schema["type"].as_str() => name,
            _ if schema["type"].is_null() => bail!("a field of the schema has no \"type\""),
            _ => return self.type_of(&schema["type"]),
        };
        match name {
            "record" if self.enclosing.contains(&schema) => {}
            "record" => {
                self.enclosing.push(schema);
                for field in schema["fields"].as_array().into_iter().flatten() {
                    let name =
                        field["name"].as_str().context("a field of the schema has no \"name\"")?;
                    // A logical type is often written beside the type, and not inside it.
                    let kind =
                        if field["logicalType"].is_string() { field } else { &field["type"] };
                    let choices = field["type"]
                        .as_array()
                        .map_or(std::slice::from_ref(&field["type"]), |it| it);
                    let default = field.get("default");
                    self.members.extend((self.choices == 0).then(|| Member {
                        parent: Path::new(self.steps.clone()),
                        name: name.to_owned(),
                        default: default.map(Json::to_string),
                        is_nullable: choices.iter().any(|it| it == "null")
                            || default == Some(&Json::Null),
                    }));
                    self.enter(Step::Key(name.to_owned()), kind)
                        .with_context(|| format!("in the field {name:?}"))?;
                }
                self.enclosing.pop();
            }
            "array" => {
                let items = self.types.len();
                self.enter(Step::EveryChild, &schema["items"])?;
                let are_nested = matches!(self.types[items].1, Type::Json);
                self.lists.extend(
                    (self.choices == 0).then(|| (Path::new(self.steps.clone()), are_nested)),
                );
            }
            "map" => self.enter(Step::EveryChild, &schema["values"])?,
            "enum" if let Some(symbols) = schema["symbols"].as_array() => {
                return Ok(Type::Enum(
                    symbols.iter().filter_map(Json::as_str).map(str::to_owned).collect(),
                ));
            }
            "bytes" | "fixed" => return Ok(Type::OneOf(Vec::new())),
            "null" => return Ok(Type::OneOf(Vec::new())),
            _ => {
                let is_meant = |known: &&&Json| {
                    known["name"]
                        .as_str()
                        .is_some_and(|it| it.rsplit('.').next() == name.rsplit('.').next())
                };
                return match (
                    Type::named(name),
                    self.named.iter().find(|known| {
                        (known["fields"].is_array() || known["symbols"].is_array())
                            && is_meant(known)
                    }),
                ) {
                    (Some(kind), _) => Ok(kind),
                    (None, Some(named)) => self.type_of(named),
                    _ if self.named.iter().any(|known| is_meant(&known)) => Ok(Type::String),
                    _ => bail!("the schema has the unknown type {name:?}"),
                };
            }
        }
        Ok(Type::Json)
    }
}
