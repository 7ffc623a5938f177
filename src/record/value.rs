//! A record as a tree. What is not changed keeps the text that it was read from.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::collections::HashMap;

use smallvec::SmallVec;

use crate::json::{self, Kind};

/// The position of each child on the way from the top of a record to one value.
pub type Location = SmallVec<[u32; 4]>;

#[derive(Clone, Default)]
pub enum Value<'a> {
    /// Holds the position of a field or an element that is not there, and is never written.
    #[default]
    Missing,
    Null,
    Text(Cow<'a, str>),
    /// A number, a boolean or a string, as JSON spells it.
    Json(Cow<'a, str>),
    Array(Vec<Value<'a>>),
    Object(Object<'a>),
}

#[derive(Clone)]
pub struct Field<'a> {
    pub name: Cow<'a, str>,
    /// The name as JSON spells it, if that is at hand.
    pub spelling: Option<&'a str>,
    pub value: Value<'a>,
}

#[derive(Clone, Default)]
pub struct Object<'a> {
    fields: Vec<Field<'a>>,
    searches: Cell<u8>,
    /// Made only for a wide object that is searched often.
    #[expect(clippy::box_collection, reason = "keeps every value small")]
    index: OnceCell<Box<HashMap<String, usize>>>,
}

impl<'a> Field<'a> {
    pub fn new(name: impl Into<Cow<'a, str>>, value: Value<'a>) -> Self {
        Field { name: name.into(), spelling: None, value }
    }
}

impl<'a> Object<'a> {
    const WIDE: usize = 64;
    const OFTEN: u8 = 32;

    pub fn fields(&self) -> &[Field<'a>] {
        &self.fields
    }

    pub fn into_fields(self) -> Vec<Field<'a>> {
        self.fields
    }

    /// The fields that are not missing.
    pub fn present(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields.iter().filter(|field| !field.value.is_missing())
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value<'a>> {
        self.fields.iter_mut().map(|field| &mut field.value)
    }

    /// Of a repeated name the last counts, as it does for most readers of JSON.
    #[inline]
    pub fn position(&self, name: &str) -> Option<usize> {
        if self.fields.len() > Self::WIDE
            && self.searches.replace(self.searches.get().saturating_add(1)) > Self::OFTEN
        {
            let names = self.fields.iter().map(|field| field.name.to_string());
            return self
                .index
                .get_or_init(|| Box::new(names.zip(0..).collect()))
                .get(name)
                .copied();
        }
        self.fields.iter().rposition(|field| field.name == name)
    }

    #[inline]
    pub fn get(&self, name: &str) -> Option<&Value<'a>> {
        Some(&self.fields[self.position(name)?].value).filter(|value| !value.is_missing())
    }

    /// The value of that name, which is added as missing if there is none.
    pub fn entry(&mut self, field: Field<'a>) -> &mut Value<'a> {
        let at = self.position(&field.name).unwrap_or_else(|| {
            if let Some(index) = self.index.get_mut() {
                index.insert(field.name.to_string(), self.fields.len());
            }
            self.fields.push(field);
            self.fields.len() - 1
        });
        &mut self.fields[at].value
    }

    pub fn remove(&mut self, name: &str) {
        self.fields
            .iter_mut()
            .filter(|field| field.name == name)
            .for_each(|field| field.value = Value::Missing);
    }

    pub fn rename(&mut self, at: usize, name: &'a str) {
        (self.fields[at].name, self.fields[at].spelling) = (name.into(), None);
        self.index.take();
        self.searches.set(0);
    }
}

impl<'a> From<Vec<Field<'a>>> for Object<'a> {
    #[inline]
    fn from(fields: Vec<Field<'a>>) -> Self {
        Object { fields, ..Object::default() }
    }
}

impl<'a> Value<'a> {
    pub const MISSING: &'static Value<'static> = &Value::Missing;

    /// `json` must be valid and have no white space between its tokens.
    pub fn parse(json: &'a str) -> Self {
        Self::parse_at(json, &mut 0)
    }

    /// Any JSON text, or what is wrong with it.
    pub fn parse_untidy(text: &str) -> Result<Value<'static>, String> {
        let json = json::compact(text.as_bytes()).map_err(|error| error.cause.to_string())?;
        Ok(Value::parse(str::from_utf8(&json).expect("valid JSON")).into_owned())
    }

    fn parse_at(json: &'a str, at: &mut usize) -> Self {
        let (bytes, start) = (json.as_bytes(), *at);
        // Steps over the opener, a comma or the closer.
        let has_more = |at: &mut usize| {
            let is_empty = *at == start && matches!(bytes[start + 1], b']' | b'}');
            *at += 1 + usize::from(is_empty);
            !matches!(bytes[*at - 1], b']' | b'}')
        };
        match bytes[start] {
            b'{' => {
                let mut fields = Vec::with_capacity(if start == 0 { 16 } else { 0 });
                while has_more(at) {
                    let key = &json[*at..json::end_of_string(bytes, *at)];
                    *at += key.len() + 1;
                    fields.push(Field {
                        name: json::bare(key),
                        spelling: Some(key),
                        value: Self::parse_at(json, at),
                    });
                }
                Value::Object(fields.into())
            }
            b'[' => Value::Array(
                std::iter::from_fn(|| has_more(at).then(|| Self::parse_at(json, at))).collect(),
            ),
            first => {
                *at = match first {
                    b'"' => json::end_of_string(bytes, start),
                    _ => {
                        start
                            + bytes[start..]
                                .iter()
                                .take_while(|byte| !b",]}".contains(byte))
                                .count()
                    }
                };
                if first == b'n' { Value::Null } else { Value::Json(json[start..*at].into()) }
            }
        }
    }

    pub fn boolean(truth: bool) -> Self {
        Value::Json(if truth { "true" } else { "false" }.into())
    }

    pub fn number(number: impl ToString) -> Self {
        Value::Json(number.to_string().into())
    }

    pub fn into_owned(self) -> Value<'static> {
        match self {
            Value::Missing => Value::Missing,
            Value::Null => Value::Null,
            Value::Text(text) => Value::Text(text.into_owned().into()),
            Value::Json(json) => Value::Json(json.into_owned().into()),
            Value::Array(elements) => {
                Value::Array(elements.into_iter().map(Value::into_owned).collect())
            }
            Value::Object(object) => {
                let owned =
                    |field: Field| Field::new(field.name.into_owned(), field.value.into_owned());
                Value::Object(object.fields.into_iter().map(owned).collect::<Vec<_>>().into())
            }
        }
    }

    #[inline]
    pub fn is_missing(&self) -> bool {
        matches!(self, Value::Missing)
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        match self {
            Value::Missing | Value::Null => Kind::Null,
            Value::Text(_) => Kind::String,
            Value::Json(json) => Kind::of(json.as_bytes()[0]),
            Value::Array(_) => Kind::Array,
            Value::Object(_) => Kind::Object,
        }
    }

    /// As an expression or a cell has it: a string without quotes, the rest as JSON, null as none.
    #[inline]
    pub fn text(&self) -> Option<Cow<'_, str>> {
        match self {
            Value::Missing | Value::Null => None,
            Value::Text(text) => Some(Cow::Borrowed(text)),
            Value::Json(json) => Some(json::bare(json)),
            container => Some(container.to_json().into()),
        }
    }

    #[inline]
    pub fn as_object(&self) -> Option<&Object<'a>> {
        if let Value::Object(object) = self { Some(object) } else { None }
    }

    /// `location` must have been found in this value.
    #[inline]
    pub fn at(&self, location: &[u32]) -> &Value<'a> {
        location.iter().fold(self, |value, &at| match value {
            Value::Object(object) => &object.fields[at as usize].value,
            Value::Array(elements) => &elements[at as usize],
            _ => unreachable!("a location leads through objects and arrays"),
        })
    }

    /// None if a value on the way has been replaced since `location` was found.
    #[inline]
    pub fn at_mut(&mut self, location: &[u32]) -> Option<&mut Value<'a>> {
        location.iter().try_fold(self, |value, &at| match value {
            Value::Object(object) => Some(&mut object.fields.get_mut(at as usize)?.value),
            Value::Array(elements) => elements.get_mut(at as usize),
            _ => None,
        })
    }

    /// The nearest key above `location`.
    pub fn name_at(&self, location: &[u32]) -> &str {
        let name = |depth| {
            Some(&*self.at(&location[..depth]).as_object()?.fields[location[depth] as usize].name)
        };
        (0..location.len()).rev().find_map(name).unwrap_or("root")
    }

    pub fn to_json(&self) -> String {
        let mut json = Vec::new();
        self.write(&mut json);
        String::from_utf8(json).expect("made from text")
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        match self {
            Value::Missing | Value::Null => out.extend_from_slice(b"null"),
            Value::Text(text) => json::write_string(text, out),
            Value::Json(json) => out.extend_from_slice(json.as_bytes()),
            Value::Array(elements) => {
                out.push(b'[');
                for (at, element) in elements.iter().filter(|it| !it.is_missing()).enumerate() {
                    out.extend((at > 0).then_some(b','));
                    element.write(out);
                }
                out.push(b']');
            }
            Value::Object(object) => {
                out.push(b'{');
                for (at, field) in object.present().enumerate() {
                    out.extend((at > 0).then_some(b','));
                    match field.spelling {
                        Some(key) => out.extend_from_slice(key.as_bytes()),
                        None => json::write_string(&field.name, out),
                    }
                    out.push(b':');
                    field.value.write(out);
                }
                out.push(b'}');
            }
        }
    }
}
