//! One value in memory: its text, and where its large arrays and objects end.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::BufRead;
use std::ops::Range;

use smallvec::SmallVec;

use super::cursor::Cursor;
use super::error::{Error, Invalid, Place};
use super::string::{end_of_string, unquote};
use super::tidy::{Style, restyle};

/// A shorter array or object is stepped over by reading it, which keeps the index small.
const LARGE: usize = 256;

pub struct Document<'a> {
    /// In the canonical style.
    text: Cow<'a, str>,
    /// The start and end of each large array and object, in the order of the text.
    large: Vec<[u32; 2]>,
}

/// A value within a document.
#[derive(Clone, Copy)]
pub struct Node<'d> {
    text: &'d str,
    large: &'d [[u32; 2]],
    start: usize,
    end: usize,
}

/// The elements of an array, by their positions.
pub(super) struct Elements<'d> {
    array: Node<'d>,
    starts: Vec<u32>,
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
        let large = find_large(&json);
        let text = match json {
            Cow::Borrowed(json) => simdutf8::basic::from_utf8(json).expect("validated").into(),
            Cow::Owned(json) => String::from_utf8(json).expect("validated").into(),
        };
        Ok(Document { text, large })
    }

    pub fn root(&self) -> Node<'_> {
        Node { text: &self.text, large: &self.large, start: 0, end: self.text.len() }
    }

    /// As NiFi reads it: a name that an object repeats keeps its first place and its last value.
    pub fn merge_repeated_names(self) -> Self {
        let repeats = |node: Node<'_>| {
            let mut names: SmallVec<[_; 16]> =
                node.members().map(|(name, _)| name.json()).collect();
            names.sort_unstable();
            names.windows(2).any(|pair| pair[0] == pair[1])
        };
        if !self.root().containers().any(repeats) {
            return self;
        }
        let mut text = String::new();
        write_merged(self.root(), &mut text);
        Document { large: find_large(text.as_bytes()), text: text.into() }
    }
}

/// The brackets of valid JSON from `start` on, with their positions.
#[inline]
fn brackets(json: &[u8], mut at: usize) -> impl Iterator<Item = (usize, u8)> {
    std::iter::from_fn(move || {
        loop {
            match *json.get(at)? {
                b'"' => at = end_of_string(json, at),
                byte @ (b'[' | b'{' | b']' | b'}') => {
                    at += 1;
                    return Some((at - 1, byte));
                }
                _ => at += 1,
            }
        }
    })
}

fn is_opener(byte: u8) -> bool {
    matches!(byte, b'[' | b'{')
}

#[inline]
fn find_large(json: &[u8]) -> Vec<[u32; 2]> {
    let (mut large, mut open) = (Vec::new(), Vec::new());
    for (at, bracket) in brackets(if json.len() < LARGE { &[] } else { json }, 0) {
        if is_opener(bracket) {
            open.push(at);
        } else if let Some(start) = open.pop().filter(|start| at - start >= LARGE) {
            large.push([start as u32, at as u32 + 1]);
        }
    }
    large.sort_unstable();
    large
}

/// Where the value at `start` of valid, compact JSON ends.
#[inline]
pub fn end_of_value(json: &[u8], start: usize) -> usize {
    // Most values are strings, which are worth stepping over without a call.
    if json[start] == b'"' { end_of_string(json, start) } else { end_of_other(json, start) }
}

fn end_of_other(json: &[u8], start: usize) -> usize {
    match json[start] {
        b'[' | b'{' => {
            let mut depth = 0;
            let closer = brackets(json, start).find(|(_, bracket)| {
                depth += if is_opener(*bracket) { 1 } else { -1 };
                depth == 0
            });
            closer.expect("valid JSON").0 + 1
        }
        _ => {
            start
                + json[start..]
                    .iter()
                    .take_while(|byte| !matches!(byte, b',' | b']' | b'}'))
                    .count()
        }
    }
}

/// Whether a valid, compact object has just these `keys` in this order, and no object as a value. A
/// key is given as JSON with its colon. `pass` gets the start of each value, and gives its end.
#[inline]
pub fn scalars_under(json: &str, keys: &[String], mut pass: impl FnMut(usize) -> usize) -> bool {
    let (bytes, mut at) = (json.as_bytes(), 1);
    for key in keys {
        let start = at + key.len();
        if !starts_with(&bytes[at..], key.as_bytes()) || bytes[start] == b'{' {
            return false;
        }
        at = pass(start) + 1;
    }
    at == bytes.len() && bytes[0] == b'{'
}

/// As [`slice::starts_with`], without its call to `memcmp` where two words cover `prefix`.
#[inline]
fn starts_with(bytes: &[u8], prefix: &[u8]) -> bool {
    fn has_same_ends<const N: usize>(one: &[u8], other: &[u8]) -> bool {
        one.first_chunk::<N>() == other.first_chunk() && one.last_chunk::<N>() == other.last_chunk()
    }
    bytes.get(..prefix.len()).is_some_and(|start| match prefix.len() {
        4..8 => has_same_ends::<4>(start, prefix),
        8..=16 => has_same_ends::<8>(start, prefix),
        _ => start == prefix,
    })
}

fn write_merged(node: Node<'_>, out: &mut String) {
    let mut write = |parts: &mut dyn Iterator<Item = (Option<&str>, Node<'_>)>| {
        out.push_str(&node.json()[..1]);
        for (index, (name, value)) in parts.enumerate() {
            out.extend((index > 0).then_some(','));
            out.extend(name.into_iter().flat_map(|name| [name, ":"]));
            write_merged(value, out);
        }
        out.push_str(&node.json()[node.json().len() - 1..]);
    };
    match node.kind() {
        Kind::Array => write(&mut node.elements().map(|value| (None, value))),
        Kind::Object => {
            let mut last: HashMap<_, _> =
                node.members().map(|(name, value)| (name.json(), value)).collect();
            let names = node.members().map(|(name, _)| name.json());
            write(&mut names.filter_map(|name| Some((Some(name), last.remove(name)?))));
        }
        _ => out.push_str(node.json()),
    }
}

impl<'d> Elements<'d> {
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn get(&self, position: usize) -> Node<'d> {
        self.array.at(self.starts[position] as usize)
    }
}

impl<'d> Node<'d> {
    /// The value as JSON, on one line.
    #[inline]
    pub fn json(self) -> &'d str {
        &self.text[self.range()]
    }

    pub fn kind(self) -> Kind {
        Kind::of(self.text.as_bytes()[self.start])
    }

    /// A string without its quotes and escapes; anything else as JSON.
    pub fn bare(self) -> Cow<'d, str> {
        bare(self.json())
    }

    /// None unless this is an array.
    pub fn elements(self) -> impl Iterator<Item = Node<'d>> {
        self.parts_if(Kind::Array)
    }

    /// Also gives the [`cost`](Self::cost) of them all.
    pub(super) fn indexed_elements(self) -> (Elements<'d>, usize) {
        let mut cost = 0;
        let starts =
            self.elements().inspect(|it| cost += it.cost()).map(|it| it.start as u32).collect();
        (Elements { array: self, starts }, cost)
    }

    /// Names and values; none unless this is an object.
    #[inline]
    pub fn members(self) -> impl Iterator<Item = (Node<'d>, Node<'d>)> {
        let mut parts = self.parts_if(Kind::Object);
        std::iter::from_fn(move || Some((parts.next()?, parts.next()?)))
    }

    /// The elements of an array, or the values of an object.
    pub(super) fn children(self) -> impl Iterator<Item = Node<'d>> {
        self.elements().chain(self.members().map(|(_, value)| value))
    }

    /// Its name, if it is the value of a member.
    pub(super) fn name(self) -> Option<Node<'d>> {
        let inside = self.text[..self.start].strip_suffix("\":")?;
        // A quote within a name comes after a backslash, and the one before it does not.
        let mut quotes = inside.rmatch_indices('"').map(|(at, _)| at);
        quotes.find(|at| !inside[..*at].ends_with('\\')).map(|start| self.at(start))
    }

    /// Where it lies in the text of its document.
    pub(super) fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// How many bytes were read to step over it.
    #[inline]
    pub(super) fn cost(self) -> usize {
        let length = self.end - self.start;
        if length > LARGE && self.kind().is_container() { 0 } else { length }
    }

    /// The arrays and objects from this one down, each before those inside it.
    pub(super) fn containers(self) -> impl Iterator<Item = Node<'d>> {
        let all = brackets(&self.text.as_bytes()[..self.end], self.start);
        all.filter(|(_, bracket)| is_opener(*bracket)).map(move |(start, _)| self.at(start))
    }

    /// The value or name that begins at `start` of the document.
    #[inline]
    fn at(self, start: usize) -> Node<'d> {
        let bytes = self.text.as_bytes();
        let large = is_opener(bytes[start])
            .then(|| self.large.binary_search_by_key(&(start as u32), |it| it[0]));
        let end = match large {
            Some(Ok(found)) => self.large[found][1] as usize,
            _ => end_of_value(bytes, start),
        };
        Node { start, end, ..self }
    }

    /// The elements of an array, or the names and values of an object in turn.
    #[inline]
    fn parts_if(self, kind: Kind) -> impl Iterator<Item = Node<'d>> {
        let closer = if self.kind() == kind { self.end - 1 } else { 0 };
        let mut next = self.start + 1;
        std::iter::from_fn(move || {
            let part = (next < closer).then(|| self.at(next))?;
            next = part.end + 1;
            Some(part)
        })
    }
}

/// Valid JSON as NiFi hands it on: a string without its quotes and escapes, all else as it is.
#[inline]
pub fn bare(json: &str) -> Cow<'_, str> {
    if json.starts_with('"') { unquote(json) } else { json.into() }
}
