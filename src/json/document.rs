//! One value in memory: its text, and an index of where each part lies.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::BufRead;
use std::ops::Range;

use super::cursor::Cursor;
use super::error::{Error, Invalid, Place};
use super::string::{end_of_string, unquote};
use super::tidy::{Style, restyle};

pub struct Document<'a> {
    /// In the canonical style.
    text: Cow<'a, str>,
    /// Every value and every member's name, in the order of the text.
    spans: Vec<Span>,
}

#[derive(Clone, Copy)]
struct Span {
    start: u32,
    end: u32,
    /// The index of the first span that is not inside this one.
    next: u32,
}

/// A value within a document.
#[derive(Clone, Copy)]
pub struct Node<'d> {
    text: &'d str,
    spans: &'d [Span],
    index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

impl Kind {
    /// The kind of the valid value that starts with `first`.
    pub fn of(first: u8) -> Kind {
        match first {
            b'n' => Kind::Null,
            b't' | b'f' => Kind::Bool,
            b'"' => Kind::String,
            b'[' => Kind::Array,
            b'{' => Kind::Object,
            _ => Kind::Number,
        }
    }

    pub fn is_container(self) -> bool {
        matches!(self, Kind::Array | Kind::Object)
    }

    /// For messages: `an array`.
    pub fn described(self) -> &'static str {
        match self {
            Kind::Null => "null",
            Kind::Bool => "a boolean",
            Kind::Number => "a number",
            Kind::String => "a string",
            Kind::Array => "an array",
            Kind::Object => "an object",
        }
    }
}

impl<'a> Document<'a> {
    /// Validates one value, and borrows it unless it has spaces or needless escapes.
    pub fn parse(json: &'a [u8]) -> Result<Self, Invalid> {
        Self::index(restyle(json, Style::Canonical)?)
    }

    /// Reads a stream that is one value of up to `limit` bytes.
    pub fn read(input: impl BufRead, limit: usize) -> Result<Self, Error> {
        let mut cursor = Cursor::new(input, limit);
        let json = cursor.take_owned(Style::Canonical)?;
        if cursor.peek_value()?.is_some() {
            let cause = "a second value starts here; for NDJSON, put splittext -F first";
            return Err(cursor.place().invalid(cause).into());
        }
        Ok(Self::index(json.into())?)
    }

    pub(super) fn of_canonical(json: &'a str) -> Result<Self, Invalid> {
        Self::index(json.as_bytes().into())
    }

    /// Takes a value that has been validated and is in the canonical style.
    pub(super) fn index(json: Cow<'a, [u8]>) -> Result<Self, Invalid> {
        if u32::try_from(json.len()).is_err() {
            return Err(Place::START.invalid("a value of 4 GB or more cannot be held in memory"));
        }
        let spans = find_spans(&json);
        let text = match json {
            Cow::Borrowed(json) => simdutf8::basic::from_utf8(json).expect("validated").into(),
            Cow::Owned(json) => String::from_utf8(json).expect("validated").into(),
        };
        Ok(Document { text, spans })
    }

    pub fn root(&self) -> Node<'_> {
        Node { text: &self.text, spans: &self.spans, index: 0 }
    }

    /// As NiFi reads it: a name that an object repeats keeps its first place and its last value.
    pub fn merge_repeated_names(self) -> Self {
        let repeats = |node: Node<'_>| {
            let mut names: Vec<_> = node.members().map(|(name, _)| name.json()).collect();
            names.sort_unstable();
            names.windows(2).any(|pair| pair[0] == pair[1])
        };
        if !self.root().containers().any(repeats) {
            return self;
        }
        let mut text = String::new();
        write_merged(self.root(), &mut text);
        Document { spans: find_spans(text.as_bytes()), text: text.into() }
    }
}

fn find_spans(json: &[u8]) -> Vec<Span> {
    const NO_PARENT: u32 = u32::MAX;
    let mut spans: Vec<Span> = Vec::with_capacity((json.len() / 8 + 1).min(1024));
    // While a container is open, its `next` leads to the one around it.
    let mut open = NO_PARENT;
    let mut at = 0;
    while let Some(&byte) = json.get(at) {
        let (start, count) = (at as u32, spans.len() as u32);
        at += 1;
        match byte {
            b',' | b':' => {}
            b'[' | b'{' => {
                spans.push(Span { start, end: 0, next: open });
                open = count;
            }
            b']' | b'}' => {
                let closed = &mut spans[open as usize];
                closed.end = at as u32;
                open = std::mem::replace(&mut closed.next, count);
            }
            _ => {
                at = match byte {
                    b'"' => end_of_string(json, at - 1),
                    _ => at + json[at..].iter().take_while(|b| !b",]}".contains(b)).count(),
                };
                spans.push(Span { start, end: at as u32, next: count + 1 });
            }
        }
    }
    spans
}

fn write_merged(node: Node<'_>, out: &mut String) {
    let (brackets, parts): (_, Vec<_>) = match node.kind() {
        Kind::Array => (['[', ']'], node.elements().map(|value| (None, value)).collect()),
        Kind::Object => {
            let mut last: HashMap<_, _> =
                node.members().map(|(name, value)| (name.json(), value)).collect();
            let names = node.members().map(|(name, _)| name.json());
            (['{', '}'], names.filter_map(|name| Some((Some(name), last.remove(name)?))).collect())
        }
        _ => return out.push_str(node.json()),
    };
    out.push(brackets[0]);
    for (index, (name, value)) in parts.into_iter().enumerate() {
        out.extend((index > 0).then_some(','));
        out.extend(name.into_iter().flat_map(|name| [name, ":"]));
        write_merged(value, out);
    }
    out.push(brackets[1]);
}

impl<'d> Node<'d> {
    /// The value as JSON, on one line.
    pub fn json(self) -> &'d str {
        &self.text[self.range()]
    }

    pub fn kind(self) -> Kind {
        Kind::of(self.text.as_bytes()[self.spans[self.index].start as usize])
    }

    /// A string without its quotes and escapes; anything else as JSON.
    pub fn bare(self) -> Cow<'d, str> {
        bare(self.json())
    }

    /// None unless this is an array.
    pub fn elements(self) -> impl Iterator<Item = Node<'d>> {
        self.parts_if(Kind::Array)
    }

    /// Names and values; none unless this is an object.
    pub fn members(self) -> impl Iterator<Item = (Node<'d>, Node<'d>)> {
        let mut parts = self.parts_if(Kind::Object);
        std::iter::from_fn(move || parts.next().zip(parts.next()))
    }

    /// The elements of an array, or the values of an object.
    pub(super) fn children(self) -> impl Iterator<Item = Node<'d>> {
        self.elements().chain(self.members().map(|(_, value)| value))
    }

    /// Its name, if it is the value of a member.
    pub(super) fn name(self) -> Option<Node<'d>> {
        self.text[..self.range().start]
            .ends_with(':')
            .then(|| Node { index: self.index - 1, ..self })
    }

    /// Where it lies in the text of its document.
    pub(super) fn range(self) -> Range<usize> {
        let span = self.spans[self.index];
        span.start as usize..span.end as usize
    }

    /// The arrays and objects from this one down, each before those inside it.
    pub(super) fn containers(self) -> impl Iterator<Item = Node<'d>> {
        let within = self.index..self.spans[self.index].next as usize;
        within.map(move |index| Node { index, ..self }).filter(|node| node.kind().is_container())
    }

    fn parts_if(self, kind: Kind) -> impl Iterator<Item = Node<'d>> {
        let end = if self.kind() == kind { self.spans[self.index].next as usize } else { 0 };
        let mut index = self.index + 1;
        std::iter::from_fn(move || {
            let part = (index < end).then_some(Node { index, ..self })?;
            index = self.spans[index].next as usize;
            Some(part)
        })
    }
}

/// Valid JSON as NiFi hands it on: a string without its quotes and escapes, all else as it is.
pub fn bare(json: &str) -> Cow<'_, str> {
    if json.starts_with('"') { unquote(json) } else { json.into() }
}
