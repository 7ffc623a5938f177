//! An Avro schema, as the order and the types of the values in a record.
//!
//! It asks only for what decoding needs, since files with odd names or defaults are common.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexSet;
use serde_json::Value as Json;

use crate::format::binary::{MOST_DIGITS, in_field};
use crate::json;
use crate::record::{Column, DataType, Schema, Unit};
use crate::text::excerpt;

/// The property of a field that holds its name, if Avro cannot spell that.
pub const ORIGINAL_NAME: &str = "originalName";

/// Named types can be reused so often that spelling them out would not end.
const MOST_TYPES: usize = 1_000_000;

/// How deep values may nest. A record that holds itself has no limit of its own.
pub const DEEPEST: usize = 500;

pub struct Layout {
    pub text: Arc<str>,
    pub root: Node,
    pub records: Vec<RecordType>,
}

#[derive(Default)]
pub struct RecordType {
    /// The names of its fields. The types in this schema mean nothing.
    pub columns: Schema,
    /// Each name as JSON spells it.
    pub spellings: Vec<String>,
    pub nodes: Vec<Node>,
}

#[derive(Clone)]
pub enum Node {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    String,
    /// With a size, here and in a decimal, it is Avro's `fixed`.
    Bytes(Option<usize>),
    Decimal {
        size: Option<usize>,
        precision: u32,
        scale: u32,
    },
    /// Each value has a scale of its own.
    BigDecimal,
    Uuid,
    Duration,
    Date,
    Time(Unit),
    Timestamp {
        unit: Unit,
        is_utc: bool,
    },
    Enum(Arc<IndexSet<String>>),
    Array(Box<Node>),
    Map(Box<Node>),
    Union(Vec<Node>),
    /// Its position in [`Layout::records`].
    Record(usize),
}

impl Layout {
    pub fn parse(text: &str) -> Result<Self, String> {
        let json = serde_json::from_str(text)
            .map_err(|error| format!("the schema cannot be read as JSON: {error}"))?;
        let mut parser = Parser::default();
        let root = parser.node(&json, "").map_err(|cause| format!("in the schema, {cause}"))?;
        Ok(Layout { text: text.into(), root, records: parser.records })
    }

    /// None if the values at the top are not records of one type.
    pub fn schema(&self) -> Result<Option<Schema>, String> {
        let Node::Record(at) = self.root else { return Ok(None) };
        let mut typing = Typing { layout: self, enclosing: Vec::new(), types: 0, stand_ins: 0 };
        Ok(Some(Schema { avro: Some(self.text.clone()), ..typing.record(at, 0)? }))
    }
}

#[derive(Default)]
struct Parser {
    named: HashMap<String, Node>,
    records: Vec<RecordType>,
}

impl Parser {
    fn node(&mut self, json: &Json, namespace: &str) -> Result<Node, String> {
        let kind = match json {
            Json::Array(branches) => {
                let branches = branches.iter().map(|branch| self.node(branch, namespace));
                return branches.collect::<Result<_, _>>().map(Node::Union);
            }
            Json::String(kind) => kind,
            Json::Object(_) => match &json["type"] {
                Json::String(kind) => kind,
                inner => return self.node(inner, namespace),
            },
            _ => return Err("a type is missing".to_owned()),
        };
        let plain = match kind.as_str() {
            "null" => Node::Null,
            "boolean" => Node::Boolean,
            "int" => Node::Int,
            "long" => Node::Long,
            "float" => Node::Float,
            "double" => Node::Double,
            "string" => Node::String,
            "bytes" => Node::Bytes(None),
            "array" => Node::Array(self.node(&json["items"], namespace)?.into()),
            "map" => Node::Map(self.node(&json["values"], namespace)?.into()),
            "record" | "error" | "enum" | "fixed" if json.is_object() => {
                return self.define(kind, json, namespace);
            }
            name => {
                let known = self.named.get(&full_name(name, namespace)).or(self.named.get(name));
                return known.cloned().ok_or_else(|| format!("{} is no type", excerpt(name)));
            }
        };
        with_logical_type(plain, json)
    }

    fn define(&mut self, kind: &str, json: &Json, namespace: &str) -> Result<Node, String> {
        let lacks = |key: &str| format!("a type {kind:?} lacks its {key:?}");
        let namespace = json["namespace"].as_str().unwrap_or(namespace);
        let name = full_name(json["name"].as_str().unwrap_or_default(), namespace);
        let node = match kind {
            "fixed" => {
                let size = json["size"].as_u64().and_then(|size| u32::try_from(size).ok());
                let size = size.ok_or_else(|| lacks("size"))?;
                with_logical_type(Node::Bytes(Some(size as usize)), json)?
            }
            "enum" => {
                let listed = json["symbols"].as_array().ok_or_else(|| lacks("symbols"))?;
                let symbols: IndexSet<_> =
                    listed.iter().filter_map(Json::as_str).map(str::to_owned).collect();
                if symbols.len() < listed.len() {
                    return Err("the symbols of an enum are not all different texts".to_owned());
                }
                Node::Enum(symbols.into())
            }
            _ => Node::Record(self.records.len()),
        };
        self.named.insert(name.clone(), node.clone());
        if let Node::Record(at) = node {
            self.records.push(RecordType::default());
            let fields = json["fields"].as_array().ok_or_else(|| lacks("fields"))?;
            let namespace = name.rsplit_once('.').map_or("", |(namespace, _)| namespace);
            self.records[at] = self.record(fields, namespace)?;
        }
        Ok(node)
    }

    fn record(&mut self, fields: &[Json], namespace: &str) -> Result<RecordType, String> {
        let mut record = RecordType::default();
        for field in fields {
            let name = field[ORIGINAL_NAME].as_str().or(field["name"].as_str());
            let name = name.ok_or("a field has no \"name\"")?;
            if record.columns.columns.insert(name.to_owned(), DataType::Null.into()).is_some() {
                return Err(format!("two fields are named {}", excerpt(name)));
            }
            record.spellings.push(json::quote(name));
            let node = self.node(&field["type"], namespace);
            record.nodes.push(node.map_err(|cause| in_field(name, cause))?);
        }
        Ok(record)
    }
}

fn full_name(name: &str, namespace: &str) -> String {
    if name.contains('.') || namespace.is_empty() {
        return name.to_owned();
    }
    format!("{namespace}.{name}")
}

/// As the specification says, a logical type that is unknown or misplaced leaves the plain one.
fn with_logical_type(plain: Node, json: &Json) -> Result<Node, String> {
    let timestamp = |unit, is_utc| Node::Timestamp { unit, is_utc };
    Ok(match (&plain, json["logicalType"].as_str().unwrap_or_default()) {
        (&Node::Bytes(size), "decimal") => {
            let count = |key| json.get(key).map_or(Some(0), Json::as_u64);
            let limited = |key| count(key).filter(|count| *count <= MOST_DIGITS.into());
            let (Some(precision @ 1..), Some(scale)) = (limited("precision"), limited("scale"))
            else {
                return Err(format!("a decimal needs a precision and a scale up to {MOST_DIGITS}"));
            };
            Node::Decimal { size, precision: precision as u32, scale: scale as u32 }
        }
        (Node::Bytes(None), "big-decimal") => Node::BigDecimal,
        (Node::Bytes(Some(16)), "uuid") => Node::Uuid,
        (Node::Bytes(Some(12)), "duration") => Node::Duration,
        (Node::Int, "date") => Node::Date,
        (Node::Int, "time-millis") => Node::Time(Unit::Millis),
        (Node::Long, "time-micros") => Node::Time(Unit::Micros),
        (Node::Long, "timestamp-millis") => timestamp(Unit::Millis, true),
        (Node::Long, "timestamp-micros") => timestamp(Unit::Micros, true),
        (Node::Long, "timestamp-nanos") => timestamp(Unit::Nanos, true),
        (Node::Long, "local-timestamp-millis") => timestamp(Unit::Millis, false),
        (Node::Long, "local-timestamp-micros") => timestamp(Unit::Micros, false),
        (Node::Long, "local-timestamp-nanos") => timestamp(Unit::Nanos, false),
        _ => plain,
    })
}

/// Finds the type that other formats give a node. What they have no type for is text.
struct Typing<'a> {
    layout: &'a Layout,
    enclosing: Vec<usize>,
    types: usize,
    /// How often text has stood in for values of other types.
    stand_ins: usize,
}

impl Typing<'_> {
    fn kind(&mut self, node: &Node, depth: usize) -> Result<DataType, String> {
        self.types += 1;
        if self.types > MOST_TYPES || depth > DEEPEST {
            return Err(format!(
                "the schema has more than {MOST_TYPES} types, or nests more than {DEEPEST} deep"
            ));
        }
        Ok(match node {
            Node::Null => DataType::Null,
            Node::Boolean => DataType::Boolean,
            Node::Int => DataType::Int32,
            Node::Long => DataType::Int64,
            Node::Float => DataType::Float32,
            Node::Double => DataType::Float64,
            Node::Bytes(_) => DataType::Bytes,
            Node::String | Node::Enum(_) | Node::Uuid | Node::Duration => DataType::Text,
            Node::BigDecimal => self.stand_in(),
            &Node::Decimal { precision, scale, .. } => DataType::Decimal { precision, scale },
            Node::Date => DataType::Date,
            &Node::Time(unit) => DataType::Time(unit),
            &Node::Timestamp { unit, is_utc } => DataType::Timestamp { unit, is_utc },
            Node::Array(items) => DataType::List(self.kind(items, depth + 1)?.into()),
            Node::Map(values) => DataType::Map(self.kind(values, depth + 1)?.into()),
            Node::Union(branches) => {
                let filled = branches.iter().filter(|branch| !matches!(branch, Node::Null));
                let kinds = filled.map(|branch| self.kind(branch, depth + 1));
                let kinds = kinds.collect::<Result<Vec<_>, _>>()?;
                let mut kinds = kinds.into_iter();
                let first = kinds.next().unwrap_or(DataType::Null);
                kinds.try_fold(first, either).unwrap_or_else(|| self.stand_in())
            }
            Node::Record(at) if self.enclosing.contains(at) => self.stand_in(),
            &Node::Record(at) => DataType::Record(self.record(at, depth)?),
        })
    }

    fn record(&mut self, at: usize, depth: usize) -> Result<Schema, String> {
        let (record, mut schema) = (&self.layout.records[at], Schema::default());
        self.enclosing.push(at);
        for (name, node) in record.columns.names().zip(&record.nodes) {
            let (stand_ins, kind) = (self.stand_ins, self.kind(node, depth + 1)?);
            schema
                .columns
                .insert(name.to_owned(), Column { kind, is_required: !node.takes_null() });
            // The values are not really text. Unless the type is fixed, a survey would widen it,
            // and the Avro schema could not be written again.
            if self.stand_ins > stand_ins {
                schema.fixed.insert(name.to_owned());
            }
        }
        self.enclosing.pop();
        Ok(schema)
    }

    fn stand_in(&mut self) -> DataType {
        self.stand_ins += 1;
        DataType::Text
    }
}

/// The type for the values of two branches of a union, if there is one.
fn either(one: DataType, other: DataType) -> Option<DataType> {
    use DataType::{Float32, Float64, Int32, Int64};
    match (one, other) {
        (one, other) if one == other => Some(one),
        (Int32 | Int64, Int32 | Int64) => Some(Int64),
        (Int32 | Float32 | Float64, Int32 | Float32 | Float64) => Some(Float64),
        _ => None,
    }
}

impl Node {
    fn takes_null(&self) -> bool {
        match self {
            Node::Union(branches) => branches.iter().any(Node::takes_null),
            other => matches!(other, Node::Null),
        }
    }
}
