//! One record's elements, and the value that they stand for.

use std::borrow::Cow;
use std::ops::Range;

use quick_xml::XmlVersion;
use quick_xml::escape::{EscapeError, resolve_predefined_entity};
use quick_xml::events::{BytesRef, BytesStart, Event};

use super::shape::{self, Shapes};
use crate::record::{Field, Value};
use crate::text::excerpt;

const SPACES: [char; 4] = [' ', '\t', '\n', '\r'];

/// All positions are in the text of the record.
#[derive(Default)]
pub struct Element<'a> {
    pub name: &'a str,
    pub shape: usize,
    pub span: Range<usize>,
    /// Between its tags.
    pub content: Range<usize>,
    pub attributes: Vec<Attribute<'a>>,
    pub children: Vec<Element<'a>>,
    /// Without the white space at its ends, unless that is escaped or in CDATA.
    pub text: Cow<'a, str>,
}

pub struct Attribute<'a> {
    pub name: &'a str,
    pub value: Cow<'a, str>,
}

fn unexpanded(entity: &str) -> String {
    format!(
        "the entity {} is not one of XML's own, and those of a DTD are never expanded; write its \
         text in its place",
        excerpt(&format!("&{entity};"))
    )
}

/// What `&amp;` or `&#233;` stands for.
pub fn character_of(reference: &BytesRef) -> Result<char, String> {
    let predefined = || resolve_predefined_entity(reference)?.chars().next();
    let numbered = reference.resolve_char_ref().map_err(|error| error.to_string())?;
    numbered.or_else(predefined).ok_or_else(|| unexpanded(reference))
}

struct Parser<'a> {
    source: &'a str,
    xml: quick_xml::Reader<&'a [u8]>,
    shapes: &'a Shapes,
}

/// `source` has passed the survey that gave `shapes`, unless its file has changed since.
pub fn parse<'a>(source: &'a str, shapes: &'a Shapes) -> Result<Element<'a>, String> {
    let mut parser = Parser { source, xml: quick_xml::Reader::from_str(source), shapes };
    match parser.xml.read_event().map_err(|error| error.to_string())? {
        Event::Start(tag) => parser.element(&tag, 0, Shapes::RECORD, true),
        Event::Empty(tag) => parser.element(&tag, 0, Shapes::RECORD, false),
        _ => Err(CHANGED.to_owned()),
    }
}

pub const CHANGED: &str = "the file changed while it was being read";

impl<'a> Parser<'a> {
    fn position(&self) -> usize {
        self.xml.buffer_position() as usize
    }

    fn element(
        &mut self,
        tag: &BytesStart,
        start: usize,
        shape: usize,
        has_content: bool,
    ) -> Result<Element<'a>, String> {
        let (after_tag, inside) = (self.position(), &self.source[start + 1..][..tag.len()]);
        let name = &inside[..tag.name().into_inner().len()];
        let mut element = Element {
            name,
            shape,
            span: start..after_tag,
            content: after_tag..after_tag,
            attributes: attributes_of(inside, name.len())?,
            ..Element::default()
        };
        if has_content {
            self.read_content(&mut element)?;
        }
        Ok(element)
    }

    fn read_content(&mut self, element: &mut Element<'a>) -> Result<(), String> {
        let keeps_spaces =
            element.attributes.iter().any(|it| it.name == "xml:space" && it.value == "preserve");
        // How much of the text stays, whatever follows.
        let mut kept = 0;
        loop {
            let start = self.position();
            let event = self.xml.read_event().map_err(|error| error.to_string())?;
            let text = &mut element.text;
            match &event {
                Event::Start(tag) | Event::Empty(tag) => {
                    let shape = self.shapes[element.shape].child(tag.name().into_inner());
                    let has_content = matches!(event, Event::Start(_));
                    let child = self.element(tag, start, shape.ok_or(CHANGED)?, has_content)?;
                    element.children.push(child);
                }
                Event::Text(part) if keeps_spaces => {
                    *text += part.xml10_content();
                    kept = text.len();
                }
                Event::Text(part) if text.is_empty() => {
                    *text = match part.xml10_content() {
                        Cow::Borrowed(part) => part.trim_start_matches(SPACES).into(),
                        Cow::Owned(part) => part.trim_start_matches(SPACES).to_owned().into(),
                    };
                }
                Event::Text(part) => *text += part.xml10_content(),
                Event::CData(part) => {
                    *text += part.xml10_content();
                    kept = text.len();
                }
                Event::GeneralRef(reference) => {
                    text.to_mut().push(character_of(reference)?);
                    kept = text.len();
                }
                Event::End(_) => {
                    let length = text.trim_end_matches(SPACES).len().max(kept);
                    match text {
                        Cow::Borrowed(text) => *text = &text[..length],
                        Cow::Owned(text) => text.truncate(length),
                    }
                    (element.content.end, element.span.end) = (start, self.position());
                    return Ok(());
                }
                Event::Eof => return Err(CHANGED.to_owned()),
                _ => {}
            }
        }
    }
}

#[inline]
fn attributes_of(tag: &str, name_length: usize) -> Result<Vec<Attribute<'_>>, String> {
    let mut all = Vec::new();
    for attribute in
        quick_xml::events::attributes::Attributes::new(tag, name_length).with_checks(false)
    {
        let attribute = attribute.map_err(|error| error.to_string())?;
        let value =
            attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|error| match error {
                quick_xml::Error::Escape(EscapeError::UnrecognizedEntity(_, name)) => {
                    unexpanded(&name)
                }
                other => other.to_string(),
            })?;
        all.push(Attribute { name: attribute.key.into_inner(), value });
    }
    Ok(all)
}

impl<'a> Element<'a> {
    /// As a field has it. `empty` is the value of an element that holds nothing.
    pub fn value(&self, shapes: &'a Shapes, empty: &Value<'a>) -> Value<'a> {
        let is_leaf = shapes[self.shape].is_leaf();
        if is_leaf && !self.text.is_empty() {
            return Value::Text(self.text.clone());
        }
        match self.fields(shapes, empty) {
            fields if !fields.is_empty() => Value::Record(fields.into()),
            _ if is_leaf && !self.is_nil() => empty.clone(),
            _ => Value::Null,
        }
    }

    fn is_nil(&self) -> bool {
        self.attributes
            .iter()
            .any(|it| shape::is_nil(it.name) && matches!(&*it.value, "true" | "1"))
    }

    pub fn fields(&self, shapes: &'a Shapes, empty: &Value<'a>) -> Vec<Field<'a>> {
        let shape = &shapes[self.shape];
        let mut fields = Vec::with_capacity(self.attributes.len() + self.children.len().min(64));
        for Attribute { name, value } in &self.attributes {
            let field = shape.attributes.get(*name);
            fields
                .extend(field.map(|field| Field::new(field.as_str(), Value::Text(value.clone()))));
        }
        // Where the array of each shape that repeats is among the fields.
        let mut arrays = std::collections::BTreeMap::new();
        for child in &self.children {
            let (shape, value) = (&shapes[child.shape], child.value(shapes, empty));
            // One empty element is a null in place of the array, and with `xsi:nil` a null in it.
            let is_null_array = || {
                let mut alike = self.children.iter().filter(|it| it.shape == child.shape);
                value.is_null() && !child.is_nil() && alike.nth(1).is_none()
            };
            if !shape.repeats || !arrays.contains_key(&child.shape) && is_null_array() {
                fields.push(Field::new(shape.field.as_str(), value));
                continue;
            }
            let at = *arrays.entry(child.shape).or_insert_with(|| {
                fields.push(Field::new(shape.field.as_str(), Value::List(Vec::new())));
                fields.len() - 1
            });
            if let Value::List(elements) = &mut fields[at].value {
                elements.push(value);
            }
        }
        if shape.has_text && !self.text.is_empty() {
            fields.push(Field::new(shape.text_field.as_str(), Value::Text(self.text.clone())));
        }
        fields
    }
}
