//! Records as a new document.

use std::borrow::Cow;
use std::io::Write;

use super::name;
use super::path::Path;
use crate::format::{Encoded, Encoder, Error, Spelling, WriteOptions, Writer};
use crate::record::{Field, Schema, Value};
use crate::text::excerpt;

#[derive(Clone, Default)]
pub struct Style {
    pub indents: bool,
    /// An element around those of a list.
    pub list_tag: Option<String>,
    /// A list is one element, and its children have this name.
    pub item_tag: Option<String>,
}

const INDENT: &str = "  ";

struct Layout {
    style: Style,
    /// How many elements are around a record.
    depth: usize,
    record: String,
    opening: String,
    closing: String,
    line_end: &'static str,
    /// The record is the root.
    holds_one: bool,
}

pub fn encoder(_: &Schema, options: &WriteOptions) -> Result<Box<dyn Encoder>, Error> {
    let path = Path::parse(options.records_at.as_deref().unwrap_or("//record"))?;
    let root = path.steps[0].is_at_any_depth && path.steps.len() == 1;
    let names = root.then_some("records").into_iter().chain(path.steps.iter().map(|it| &*it.name));
    let mut names: Vec<_> = names.map(name::of_key).collect();
    if path.steps.iter().any(|step| step.name == "*") {
        return Err(Error::invalid("--output-records-at takes names, as in /orders/order"));
    }
    let record = names.pop().unwrap_or_default().into_owned();
    let (declaration, line_end) = match options.leaves_line_open {
        true => (r#"<?xml version="1.0" ?>"#, ""),
        false => (r#"<?xml version="1.0" encoding="UTF-8"?>"#, "\n"),
    };
    let style = options.xml.clone();
    // An indented tag starts its own line, so the line before it needs no end.
    let (last_end, line_end) = (line_end, if style.indents { "" } else { line_end });
    let tag = |sign: &str, (depth, name): (usize, &Cow<str>)| {
        let start = if style.indents { format!("\n{}", INDENT.repeat(depth)) } else { "".into() };
        format!("{start}<{sign}{name}>{line_end}")
    };
    let opening: String = names.iter().enumerate().map(|it| tag("", it)).collect();
    let closing: String = names.iter().enumerate().rev().map(|it| tag("/", it)).collect();
    Ok(Box::new(Layout {
        record,
        opening: format!("{declaration}{line_end}{opening}"),
        closing: closing + if style.indents { last_end } else { "" },
        depth: names.len(),
        style,
        line_end,
        holds_one: names.is_empty(),
    }))
}

impl Encoder for Layout {
    fn encode(&self, record: &Value, _: Spelling, out: &mut Vec<u8>) -> Result<(), String> {
        let (start, mut record) = (out.len(), Cow::Borrowed(record));
        if self.style.list_tag.is_some() || self.style.item_tag.is_some() {
            self.style.wrap_lists(record.to_mut());
        }
        put_element(&self.record, &record, out)?;
        if self.style.indents {
            let element = out.split_off(start);
            indent(&element, self.depth, out);
        }
        out.extend_from_slice(self.line_end.as_bytes());
        Ok(())
    }

    fn writer(&self) -> Result<Box<dyn Writer + '_>, Error> {
        Ok(Box::new(Document { layout: self, count: None }))
    }
}

impl Style {
    fn wrap_lists(&self, value: &mut Value) {
        match value {
            Value::List(elements) => elements.iter_mut().for_each(|it| self.wrap_lists(it)),
            Value::Record(record) => {
                let mut fields = std::mem::take(record).into_fields();
                for field in &mut fields {
                    self.wrap_lists(&mut field.value);
                    if matches!(field.value, Value::List(_)) {
                        let name = |tag: &Option<String>| {
                            tag.clone().unwrap_or_else(|| field.name.to_string())
                        };
                        let (outer, inner) = (name(&self.list_tag), name(&self.item_tag));
                        let list = Field::new(inner, std::mem::take(&mut field.value));
                        *field = Field::new(outer, Value::Record(vec![list].into()));
                    }
                }
                *record = fields.into();
            }
            _ => {}
        }
    }
}

/// Starts a line at each tag but one that ends a text. Every `<` is a tag's, since text escapes it.
fn indent(element: &[u8], mut depth: usize, out: &mut Vec<u8>) {
    let mut follows_end = false;
    for piece in element.split(|it| *it == b'<').skip(1) {
        let is_end = piece.starts_with(b"/");
        depth -= usize::from(is_end);
        if !is_end || follows_end {
            put(&["\n", &INDENT.repeat(depth)], out);
        }
        out.push(b'<');
        out.extend_from_slice(piece);
        (depth, follows_end) = (depth + usize::from(!is_end), is_end);
    }
}

struct Document<'a> {
    layout: &'a Layout,
    /// None until the opening is written.
    count: Option<usize>,
}

impl Document<'_> {
    fn not_one(&self, count: &str) -> Error {
        Error::invalid(format!(
            "a document has one root, and there is {count} record for it; give \
             --output-records-at /records/{}",
            self.layout.record
        ))
    }
}

impl Writer for Document<'_> {
    fn write(&mut self, records: Encoded, out: &mut dyn Write) -> Result<(), Error> {
        let count = self.count.unwrap_or(0) + records.len();
        if self.layout.holds_one && count > 1 {
            return Err(self.not_one("more than one"));
        }
        if self.count.replace(count).is_none() {
            out.write_all(self.layout.opening.as_bytes())?;
        }
        Ok(out.write_all(records.bytes())?)
    }

    fn finish(mut self: Box<Self>, out: &mut dyn Write) -> Result<(), Error> {
        if self.layout.holds_one && self.count.unwrap_or(0) == 0 {
            return Err(self.not_one("no"));
        }
        self.write(Encoded::new(&[], &[]), out)?;
        Ok(out.write_all(self.layout.closing.as_bytes())?)
    }
}

/// Writes an element for `value`, or one for each in an array, with `indent` before each.
pub fn put_field(name: &str, value: &Value, indent: &str, out: &mut Vec<u8>) -> Result<(), String> {
    const NIL: &str = r#" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:nil="true""#;
    let all = match value {
        // One empty element would stand for a null in place of the array.
        Value::List(elements) if matches!(elements[..], [Value::Null]) => {
            put(&[indent, "<", name, NIL, "></", name, ">"], out);
            return Ok(());
        }
        Value::List(elements) => elements,
        _ => std::slice::from_ref(value),
    };
    all.iter().filter(|element| !element.is_missing()).try_for_each(|element| {
        put(&[indent], out);
        put_element(name, element, out)
    })
}

/// An array in an array is an element with children of its own name.
pub fn put_element(name: &str, value: &Value, out: &mut Vec<u8>) -> Result<(), String> {
    put(&["<", name, ">"], out);
    match value {
        Value::Record(record) => {
            for field in record.present() {
                put_field(&name::of_key(&field.name), &field.value, "", out)?;
            }
        }
        Value::List(_) => put_field(name, value, "", out)?,
        _ => put_text(name, &value.text().unwrap_or_default(), false, out)?,
    }
    put(&["</", name, ">"], out);
    Ok(())
}

#[inline]
pub fn put(parts: &[&str], out: &mut Vec<u8>) {
    parts.iter().for_each(|part| out.extend_from_slice(part.as_bytes()));
}

/// White space is escaped wherever a reader would change it or take it for layout.
pub fn put_text(name: &str, text: &str, is_quoted: bool, out: &mut Vec<u8>) -> Result<(), String> {
    let (bytes, mut copied) = (text.as_bytes(), 0);
    for (at, byte) in bytes.iter().enumerate() {
        let is_at_edge = || at == 0 || at + 1 == bytes.len();
        let escape = match byte {
            b'&' => "&amp;",
            b'<' => "&lt;",
            b'>' => "&gt;",
            b'\r' => "&#13;",
            b'"' if is_quoted => "&quot;",
            b'\n' if is_quoted || is_at_edge() => "&#10;",
            b'\t' if is_quoted || is_at_edge() => "&#9;",
            b' ' if !is_quoted && is_at_edge() => "&#32;",
            b'\n' | b'\t' => continue,
            ..b' ' => return Err(forbidden(name, &text[at..])),
            0xEF if text[at..].starts_with(['\u{FFFE}', '\u{FFFF}']) => {
                return Err(forbidden(name, &text[at..]));
            }
            _ => continue,
        };
        put(&[&text[copied..at], escape], out);
        copied = at + 1;
    }
    out.extend_from_slice(&bytes[copied..]);
    Ok(())
}

fn forbidden(name: &str, text: &str) -> String {
    format!(
        "field {}: XML cannot hold the character U+{:04X}; remove it with updaterecord and replaceAll",
        excerpt(&name::to_key(name)),
        text.chars().next().map_or(0, u32::from)
    )
}
