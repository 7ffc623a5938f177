//! Log lines as records, by a Grok pattern or a regex with named groups.

mod entries;
mod pattern;

use std::borrow::Cow;
use std::sync::Arc;

pub use pattern::{Pattern, parse_start};

use super::{Batch, Entry, Error, Format, Found, Head, Likeness, Opened, ReadOptions};
use super::{Remarks, Source, Visit, Writing};
use crate::java::regex::Regex;
use crate::record::{DataType, Field, Value};
use crate::text::{Encoding, excerpt, lines};
use entries::{Entries, Span};

pub const FORMAT: Format = Format {
    name: "grok",
    extensions: &[],
    mime_types: &[],
    is_binary: false,
    likeness: |_| Likeness::None,
    open,
    writing: Writing::Unsupported,
};

#[derive(Clone, Default)]
pub struct Options {
    pub pattern: Option<Pattern>,
    /// A line that this does not match belongs to the record before it.
    pub starts_with: Option<Regex>,
    /// A field for the whole text of each record.
    pub raw_field: Option<String>,
    /// A field for the Java stack trace that follows a line.
    pub trace_field: Option<String>,
    pub unmatched: Unmatched,
}

/// What becomes of a line that the pattern does not match.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Unmatched {
    #[default]
    Fail,
    Append,
    Skip,
    Raw,
}

struct Log {
    pattern: Pattern,
    raw_field: Option<String>,
    trace_field: Option<String>,
    unmatched: Unmatched,
    encoding: Encoding,
}

fn open<'a>(source: Source<'a>, options: &ReadOptions) -> Result<Opened<'a>, Error> {
    let Options { pattern, starts_with, raw_field, trace_field, unmatched } = options.grok.clone();
    let pattern = pattern.ok_or_else(|| Error::invalid("give the pattern with --grok"))?;
    if unmatched == Unmatched::Raw && raw_field.is_none() {
        return Err(Error::invalid("--grok-unmatched raw needs --grok-raw to hold the line"));
    }
    let fields = pattern.fields.iter().map(|field| (field.name.as_str(), field.kind.clone()));
    let added = [("--grok-trace", &trace_field), ("--grok-raw", &raw_field)];
    let added = added.into_iter().filter_map(|(flag, name)| Some((flag, name.as_deref()?)));
    if let Some((flag, name)) =
        added.clone().find(|(_, own)| fields.clone().any(|(it, _)| it == *own))
    {
        let name = excerpt(name);
        return Err(Error::invalid(format!("{flag} and the pattern both name a field {name}")));
    }
    let head = Head {
        selector: format!("grok {}", pattern.source),
        schema: Some(fields.chain(added.map(|(_, it)| (it, DataType::Text))).collect()),
        is_loose: unmatched == Unmatched::Append
            || pattern.fields.iter().any(|it| it.groups.len() > 1),
        is_untyped: true,
        ..Head::default()
    };
    let joins =
        unmatched == Unmatched::Append || trace_field.is_some() && unmatched != Unmatched::Raw;
    let start = starts_with.or(joins.then(|| pattern.regex.clone()));
    let log = Arc::new(Log {
        pattern,
        raw_field,
        trace_field,
        unmatched,
        encoding: source.text.encoding,
    });
    Ok((head, Box::new(Entries::new(source.text, log, start, options.limit))))
}

impl Log {
    /// The text that the pattern reads, the lines that follow it, and the stack trace after those.
    fn split<'t>(&self, text: &'t str) -> (&'t str, &'t str, Option<&'t str>) {
        if self.unmatched != Unmatched::Append && self.trace_field.is_none() {
            return (text, "", None);
        }
        let (first, rest) = text.split_at(lines::Line::starting_at(text.as_bytes(), 0).end);
        let starts_trace = |at: &usize| {
            let word = rest[at + 1..].split_inclusive([' ', '\n']).next().unwrap_or_default();
            self.trace_field.is_some()
                && (word.ends_with("Exception: ") || word.ends_with("Error: "))
        };
        match rest.match_indices('\n').map(|(at, _)| at).find(starts_trace) {
            Some(at) => (first, &rest[..at], Some(&rest[at + 1..])),
            None => (first, rest, None),
        }
    }
}

struct Block {
    log: Arc<Log>,
    bytes: Vec<u8>,
    spans: Vec<Span>,
}

impl Batch for Block {
    fn each(&self, _: &mut Remarks, visit: Visit) -> Result<(), Error> {
        let log = &*self.log;
        for Span { range, line } in &self.spans {
            let bytes = &self.bytes[range.clone()];
            let entry = Lines { log, bytes, text: text_of(bytes), line: *line };
            let is_skipped = |text| log.pattern.regex.is_match(log.split(text).0) == Ok(false);
            if log.unmatched == Unmatched::Skip && entry.text.as_deref().is_some_and(is_skipped) {
                continue;
            }
            if visit(Found::Record(&entry)).is_break() {
                break;
            }
        }
        Ok(())
    }
}

/// With LF between its lines, however they ended.
fn text_of(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let text = simdutf8::basic::from_utf8(bytes).ok()?;
    Some(match text.contains('\r') {
        true => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        false => text.into(),
    })
}

/// One line, or several that are joined.
struct Lines<'a> {
    log: &'a Log,
    bytes: &'a [u8],
    text: Option<Cow<'a, str>>,
    line: u64,
}

impl Entry for Lines<'_> {
    fn position(&self) -> u64 {
        self.line
    }

    fn place(&self) -> String {
        format!("line {}", self.line)
    }

    fn decode(&self) -> Result<Value<'_>, String> {
        let Log { pattern, raw_field, trace_field, unmatched, .. } = self.log;
        let text = self.text.as_deref();
        let text = text.ok_or("the text is not valid UTF-8; name its encoding with --charset")?;
        let (searched, others, trace) = self.log.split(text);
        let (appended, text): (_, Cow<str>) = match unmatched {
            Unmatched::Skip if !others.is_empty() => {
                ("", Vec::from_iter([searched].into_iter().chain(trace)).join("\n").into())
            }
            Unmatched::Fail if !others.is_empty() => {
                return Err(format!(
                    "{} neither matches the pattern nor starts a stack trace",
                    excerpt(others.trim_start())
                ));
            }
            _ => (others, text.into()),
        };
        let mut matches = pattern.regex.matches(searched);
        let groups = matches.next_match().map_err(|error| error.to_string())?;
        if groups.is_none() && *unmatched != Unmatched::Raw {
            return Err(format!(
                "{} does not match the pattern; if it continues the line before it, give \
                 --starts-with, and to leave out such lines, --grok-unmatched skip",
                excerpt(searched)
            ));
        }
        let mut fields = Vec::with_capacity(pattern.fields.len() + 1);
        for field in &pattern.fields {
            let taken = field.groups.iter().filter_map(|&group| groups.as_ref()?.get(group));
            let mut values = taken.map(|text| typed(field, text));
            let value = match (values.next(), values.next()) {
                (None, _) => Value::Null,
                (Some(only), None) => only?,
                (Some(first), Some(second)) => Value::List(
                    [first, second].into_iter().chain(values).collect::<Result<_, _>>()?,
                ),
            };
            fields.push(Field::new(field.name.as_str(), value));
        }
        if let Some(last) = fields.last_mut().filter(|_| !appended.is_empty()) {
            last.value =
                Value::Text((last.value.text().unwrap_or_default().into_owned() + appended).into());
        }
        let trace = trace.map_or(Value::Null, |it| Value::Text(it.into()));
        fields.extend(trace_field.as_deref().map(|name| Field::new(name, trace)));
        fields.extend(raw_field.as_deref().map(|name| Field::new(name, Value::Text(text))));
        Ok(Value::Record(fields.into()))
    }

    fn replayable(&self) -> Vec<u8> {
        match str::from_utf8(self.bytes) {
            Ok(text) => self.log.encoding.file_of(&format!("{text}\n")),
            Err(_) => [self.bytes, b"\n"].concat(),
        }
    }
}

fn typed<'a>(field: &pattern::Field, text: &'a str) -> Result<Value<'a>, String> {
    let (value, expected) = match field.kind {
        DataType::Text => return Ok(Value::Text(text.into())),
        _ if text.is_empty() => return Ok(Value::Null),
        DataType::Int64 => (text.parse().ok().map(Value::Integer), "a whole number of 64 bits"),
        _ => (text.parse().ok().filter(|it: &f64| it.is_finite()).map(Value::Float), "a number"),
    };
    value.ok_or_else(|| {
        format!("field {}: {} is not {expected}", excerpt(&field.name), excerpt(text))
    })
}
