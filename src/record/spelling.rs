//! Values as JSON text, which is how a nested value stands in a cell or an expression.

use std::io::Write;

use super::fields::Field;
use super::value::Value;
use crate::json;

impl<'a> Value<'a> {
    /// `json` must be valid and have no white space between its tokens.
    pub fn parse(json: &'a str) -> Self {
        Self::parse_at(json, &mut 0)
    }

    /// About how many bytes [`parse`](Self::parse) would take for `json`.
    pub fn size_of_parsed(json: &str) -> usize {
        let (bytes, mut at, mut size) = (json.as_bytes(), 0, 0);
        while let Some(byte) = bytes.get(at) {
            size += if b",:{[".contains(byte) { size_of::<Field>() } else { 0 };
            at = if *byte == b'"' { json::end_of_string(bytes, at) } else { at + 1 };
        }
        size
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
                let mut fields = Vec::new();
                fields.reserve_exact(if start == 0 { 16 } else { 1 });
                while has_more(at) {
                    let key = &json[*at..json::end_of_string(bytes, *at)];
                    *at += key.len() + 1;
                    let value = Self::parse_at(json, at);
                    fields.push(Field { name: json::bare(key), spelling: Some(key), value });
                }
                Value::Record(fields.into())
            }
            b'[' => Value::List(
                std::iter::from_fn(|| has_more(at).then(|| Self::parse_at(json, at))).collect(),
            ),
            b'"' => {
                *at = json::end_of_string(bytes, start);
                Value::Quoted(json[start..*at].into())
            }
            first => {
                *at += bytes[start..].iter().take_while(|byte| !b",]}".contains(byte)).count();
                match first {
                    b'n' => Value::Null,
                    b't' | b'f' => Value::Boolean(first == b't'),
                    _ => Value::Number(json[start..*at].into()),
                }
            }
        }
    }

    pub fn to_json(&self) -> String {
        let mut json = Vec::new();
        self.write(&mut json);
        String::from_utf8(json).expect("made from text")
    }

    /// Appends it as JSON.
    pub fn write(&self, out: &mut Vec<u8>) {
        match self {
            Value::Missing | Value::Null => out.extend_from_slice(b"null"),
            Value::Text(text) => json::write_string(text, out),
            Value::Number(json) | Value::Decimal(json) | Value::Quoted(json) => {
                out.extend_from_slice(json.as_bytes())
            }
            Value::Boolean(truth) => out.extend_from_slice(if *truth { b"true" } else { b"false" }),
            Value::Integer(whole) => {
                out.extend_from_slice(itoa::Buffer::new().format(*whole).as_bytes())
            }
            Value::Float(float) if float.is_finite() => {
                serde_json::to_writer(out, float).expect("a Vec takes all")
            }
            Value::Date(date) if let Some(digits) = date.to_ascii() => {
                out.push(b'"');
                out.extend_from_slice(&digits);
                out.push(b'"');
            }
            Value::Timestamp(time) => write!(out, "\"{time}\"").expect("a Vec takes all"),
            Value::List(elements) => {
                out.push(b'[');
                for (at, element) in elements.iter().filter(|it| !it.is_missing()).enumerate() {
                    out.extend((at > 0).then_some(b','));
                    element.write(out);
                }
                out.push(b']');
            }
            Value::Record(record) => {
                out.push(b'{');
                for (at, field) in record.present().enumerate() {
                    if at > 0 {
                        out.push(b',');
                    }
                    match field.spelling {
                        Some(key) => out.extend_from_slice(key.as_bytes()),
                        None => json::write_string(&field.name, out),
                    }
                    out.push(b':');
                    match &field.value {
                        // The most common value is worth writing without a call.
                        Value::Text(text) => json::write_string(text, out),
                        other => other.write(out),
                    }
                }
                out.push(b'}');
            }
            other => json::write_string(&other.text().unwrap_or_default(), out),
        }
    }
}
