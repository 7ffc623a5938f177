//! Gives an element a new value, and copies all of its text that the change does not touch.

use std::collections::{HashMap, HashSet};

use super::element::Element;
use super::name;
use super::reader::Layout;
use super::shape::{self, Shape};
use super::write::{put, put_element, put_field, put_text};
use crate::record::{Field, Record, Value};

pub struct Patch<'a> {
    /// The text of the record.
    pub source: &'a str,
    pub layout: &'a Layout,
    pub out: &'a mut Vec<u8>,
}

fn is_scalar(value: &Value) -> bool {
    !matches!(value, Value::List(_) | Value::Record(_))
}

/// XML has no types, so only the texts count.
fn is_same(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::List(old), Value::List(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_same(old, new))
        }
        (Value::Record(old), Value::Record(new)) => {
            old.present().count() == new.present().count()
                && old
                    .present()
                    .all(|it| new.get(&it.name).is_some_and(|new| is_same(&it.value, new)))
        }
        _ => {
            let [old_text, new_text] = [old, new].map(|it| it.text().unwrap_or_default());
            is_scalar(old) && is_scalar(new) && old_text == new_text
        }
    }
}

impl Patch<'_> {
    pub fn element(&mut self, element: &Element, new: &Value) -> Result<(), String> {
        let Patch { source, layout, .. } = *self;
        if is_same(&element.value(&layout.shapes, &layout.empty()), new) {
            put(&[&source[element.span.clone()]], self.out);
            return Ok(());
        }
        let (shape, none) = (&layout.shapes[element.shape], Record::default());
        let (record, text) = match new {
            Value::List(_) => return put_element(element.name, new, self.out),
            Value::Record(record) => {
                (record, record.get(&shape.text_field).filter(|it| shape.has_text && is_scalar(it)))
            }
            _ => (&none, Some(new)),
        };
        let mut placed = HashSet::new();
        placed.extend(text.map(|_| shape.text_field.as_str()));
        put(&["<", element.name], self.out);
        self.attributes(element, shape, record, new.is_null(), &mut placed)?;
        put(&[">"], self.out);
        let content_start = self.out.len();
        let text = text.and_then(Value::text).unwrap_or_default();
        let keeps_text = text == element.text;
        if !keeps_text {
            put_text(element.name, &text, false, self.out)?;
        }
        // Text that has changed is written anew, and layout and comments are copied.
        let between = |range: std::ops::Range<usize>| match &source[range] {
            gap if keeps_text || element.text.is_empty() && !element.children.is_empty() => gap,
            _ => "",
        };
        let (mut end, mut indent) = (element.content.start, "");
        let mut counts: HashMap<usize, (usize, usize)> = HashMap::new();
        element.children.iter().for_each(|child| counts.entry(child.shape).or_default().1 += 1);
        for child in &element.children {
            let gap = between(end..child.span.start);
            let (filler, spaces) = gap.split_at(gap.trim_ascii_end().len());
            (end, indent) = (child.span.end, spaces);
            put(&[filler], self.out);
            let field = layout.shapes[child.shape].field.as_str();
            placed.insert(field);
            let values = match record.get(field) {
                Some(Value::List(values)) => values.as_slice(),
                Some(value) => std::slice::from_ref(value),
                None => &[],
            };
            let (seen, all) = counts.entry(child.shape).or_default();
            if let Some(value) = values.get(*seen).filter(|value| !value.is_missing()) {
                put(&[indent], self.out);
                self.element(child, value)?;
            }
            *seen += 1;
            let added = values.iter().skip(*seen).filter(|value| !value.is_missing());
            for value in added.take(if seen == all { usize::MAX } else { 0 }) {
                put(&[indent], self.out);
                put_element(child.name, value, self.out)?;
            }
        }
        for field in record.present().filter(|field| !placed.contains(&*field.name)) {
            self.new_field(shape, field, indent)?;
        }
        put(&[between(end..element.content.end)], self.out);
        if self.out.len() == content_start && element.content.end == element.span.end {
            self.out.pop();
            put(&["/>"], self.out);
        } else {
            put(&["</", element.name, ">"], self.out);
        }
        Ok(())
    }

    /// Its own in their order, and then any that other records have and this one has gained.
    fn attributes<'s>(
        &mut self,
        element: &Element,
        shape: &'s Shape,
        record: &Record,
        is_null: bool,
        placed: &mut HashSet<&'s str>,
    ) -> Result<(), String> {
        let has_no_prefix = |name: &&str| !name.contains(':');
        let gained = shape.attributes.keys().map(String::as_str).filter(has_no_prefix);
        let own = element.attributes.iter().map(|it| (it.name, Some(&*it.value)));
        for (name, old) in own.chain(gained.map(|name| (name, None))) {
            let text = match shape.attributes.get(name) {
                None if shape::is_nil(name) && !is_null => None,
                None => old.map(Into::into),
                Some(field) => record
                    .get(field)
                    .filter(|value| is_scalar(value) && placed.insert(field))
                    .and_then(Value::text),
            };
            if let Some(text) = text {
                put(&[" ", name, "=\""], self.out);
                put_text(name, &text, true, self.out)?;
                put(&["\""], self.out);
            }
        }
        Ok(())
    }

    /// Under the name that other records give it, unless its prefix may be undeclared here.
    fn new_field(&mut self, parent: &Shape, field: &Field, indent: &str) -> Result<(), String> {
        let is_its = |(name, shape): &(&String, &usize)| {
            self.layout.shapes[**shape].field == field.name && !name.contains(':')
        };
        let known = parent.children.iter().find(is_its).map(|(name, _)| name.into());
        let name = known.unwrap_or_else(|| name::of_key(&field.name));
        put_field(&name, &field.value, indent, self.out)
    }
}
