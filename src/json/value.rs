//! A tree to change at will, for work that is more than a path can say.

use super::document::{Document, Kind, Node};
use super::error::{Invalid, Place};
use super::string::{read_escape, write_string};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    /// As written. Whoever makes one sees to it that it is a JSON number.
    Number(String),
    String(String),
    Array(Vec<Value>),
    /// In the order written, with repeated names too.
    Object(Vec<(String, Value)>),
}

impl Value {
    pub fn parse(json: &[u8]) -> Result<Value, Invalid> {
        let document = Document::parse(json)?;
        // Such a string could not be written back as it was.
        let mut at = 0;
        while let Some(run) = memchr::memchr(b'\\', &json[at..]) {
            let (character, length) = read_escape(&json[at + run..]);
            if character.is_none() {
                let place = Place::START.after(&json[..at + run]);
                return Err(place.invalid("this escape is half of a surrogate pair"));
            }
            at += run + length;
        }
        Ok(Value::of(document.root()))
    }

    fn of(node: Node<'_>) -> Value {
        match node.kind() {
            Kind::Null => Value::Null,
            Kind::Bool => Value::Bool(node.json() == "true"),
            Kind::Number => Value::Number(node.json().to_owned()),
            Kind::String => Value::String(node.bare().into_owned()),
            Kind::Array => Value::Array(node.elements().map(Value::of).collect()),
            Kind::Object => Value::Object(
                node.members()
                    .map(|(name, value)| (name.bare().into(), Value::of(value)))
                    .collect(),
            ),
        }
    }

    /// Appends it as JSON on one line.
    pub fn write(&self, out: &mut Vec<u8>) {
        match self {
            Value::Null => out.extend_from_slice(b"null"),
            Value::Bool(true) => out.extend_from_slice(b"true"),
            Value::Bool(false) => out.extend_from_slice(b"false"),
            Value::Number(number) => out.extend_from_slice(number.as_bytes()),
            Value::String(text) => write_string(text, out),
            Value::Array(elements) => {
                out.push(b'[');
                for (index, element) in elements.iter().enumerate() {
                    out.extend((index > 0).then_some(b','));
                    element.write(out);
                }
                out.push(b']');
            }
            Value::Object(members) => {
                out.push(b'{');
                for (index, (name, value)) in members.iter().enumerate() {
                    out.extend((index > 0).then_some(b','));
                    write_string(name, out);
                    out.push(b':');
                    value.write(out);
                }
                out.push(b'}');
            }
        }
    }
}
