//! Updating JSON. An assignment rewrites a record's text along its path, and copies the rest.

use std::borrow::Cow;
use std::io::BufRead;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::assignment::{Assignment, Field, Record, Step, Updates, parse_path};
use crate::json::{self, Kind, Records, Shape};
use crate::stage::{self, Item, Output, Part};

/// Gives the number of records written.
pub fn update(
    input: impl BufRead,
    updates: &Updates,
    item: &Item,
    out: &mut Output,
) -> stage::Result<u64> {
    let mut records =
        Records::new(input, None, updates.limit).map_err(|error| blame(error, true))?;
    let (mut written, mut is_array_open) = (0, false);
    let mut is_first = true;
    while let Some(record) = records.read().map_err(|error| blame(error, is_first))? {
        if let (true, Ok(json @ [b'{', ..])) = (is_first, &record.document) {
            let root = members(as_text(json));
            let warnings = updates.assignments.iter().filter_map(|each| misspelling(each, &root));
            warnings.for_each(|warning| out.warn(item, warning));
        }
        is_first = false;
        let (original, result) = match record.document {
            Ok(json) => {
                let result = update_record(json, updates, item);
                (json, result.map_err(|reason| format!("line {}: {reason}", record.line)))
            }
            Err(bad) => (bad.bytes, Err(bad.error.to_string())),
        };
        match (result, record.shape) {
            (Ok(json), Shape::Element) => {
                out.write(if is_array_open { b"," } else { b"[" })?;
                out.write(&json)?;
                (written, is_array_open) = (written + 1, true);
            }
            (Ok(json), Shape::TopLevel) => {
                out.write(if is_array_open { b"]\n" } else { b"" })?;
                out.write(&json)?;
                out.write(b"\n")?;
                (written, is_array_open) = (written + 1, false);
            }
            (Err(reason), shape) => {
                let (content, reason) = match shape {
                    Shape::Element => (
                        [b"[", original, b"]\n"].concat(),
                        format!("record {}, {reason}", record.position + 1),
                    ),
                    Shape::TopLevel => ([original, b"\n"].concat(), reason),
                };
                let part = Part {
                    selector: Some("json record"),
                    position: record.position,
                    content: &content,
                };
                out.fail_part(item, part, reason)?;
            }
        }
    }
    if is_array_open {
        out.write(b"]\n")?;
    } else if written == 0 && records.saw_array() {
        out.write(b"[]\n")?;
    }
    Ok(written)
}

fn blame(error: json::Error, is_first: bool) -> stage::Error {
    match error {
        json::Error::Io(error) => error.into(),
        _ if is_first => {
            stage::Error::failed(format_args!("{error} (if this is not JSON, give --format csv)"))
        }
        _ => stage::Error::failed(error),
    }
}

fn misspelling(assignment: &Assignment, root: &[Member]) -> Option<String> {
    let Step::Key(name) = &assignment.path[0] else { return None };
    let present = root.iter().map(|member| member.name.as_ref());
    find(root, name).is_none().then(|| assignment.misspelling(name, present))?
}

fn as_text(json: &[u8]) -> &str {
    simdutf8::basic::from_utf8(json).expect("valid JSON")
}

fn update_record(json: &[u8], updates: &Updates, item: &Item) -> Result<Vec<u8>, String> {
    let kind = Kind::of(json[0]);
    if kind != Kind::Object {
        return Err(format!("the record is {}, not an object", kind.described()));
    }
    let mut json = Cow::Borrowed(json);
    for assignment in &updates.assignments {
        let root = members(as_text(&json));
        let mut out = Vec::with_capacity(json.len() + json.len() / 4);
        Rewriter { updates, assignment, item, root: &root }.object(
            &root,
            &assignment.path,
            &mut out,
        )?;
        json = Cow::Owned(out);
    }
    Ok(json.into_owned())
}

struct Member<'a> {
    /// As written, in its quotes.
    key: &'a str,
    name: Cow<'a, str>,
    value: &'a str,
}

/// The elements, or the keys and values, of a valid array or object that has no white space.
fn parts(container: &str) -> impl Iterator<Item = &str> {
    let mut rest = &container[1..];
    std::iter::from_fn(move || {
        let source = Some(rest).filter(|rest| rest.len() > 1)?;
        let part = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(source));
        let part = part.expect("valid JSON").get();
        rest = &rest[part.len() + 1..];
        Some(part)
    })
}

fn members(object: &str) -> Vec<Member<'_>> {
    let mut parts = parts(object);
    let pairs = std::iter::from_fn(|| parts.next().zip(parts.next()));
    pairs.map(|(key, value)| Member { key, name: json::bare(key), value }).collect()
}

fn kind_of(json: &str) -> Kind {
    Kind::of(json.as_bytes()[0])
}

/// A value as an expression reads it.
fn text_of(json: &str) -> Option<Cow<'_, str>> {
    (kind_of(json) != Kind::Null).then(|| json::bare(json))
}

fn element_index(index: isize, array: &str) -> Option<usize> {
    usize::try_from(index).ok().or_else(|| parts(array).count().checked_add_signed(index))
}

/// One assignment at work on one record.
struct Rewriter<'a> {
    updates: &'a Updates,
    assignment: &'a Assignment,
    item: &'a Item,
    root: &'a [Member<'a>],
}

/// The nearest key above a value, and the object that has it.
#[derive(Clone, Copy)]
struct Place<'a> {
    name: &'a str,
    siblings: &'a [Member<'a>],
}

impl Rewriter<'_> {
    fn value(
        &self,
        json: &str,
        path: &[Step],
        place: Place,
        out: &mut Vec<u8>,
    ) -> Result<(), String> {
        let Some(step) = path.first() else { return self.set(Some(json), place, out) };
        let wanted = match step {
            Step::Key(_) | Step::EveryKey => Kind::Object,
            Step::Index(_) | Step::EveryElement => Kind::Array,
        };
        match kind_of(json) {
            Kind::Null if can_be_made(path) => self.object(&[], path, out),
            Kind::Null => {
                out.extend(json.as_bytes());
                Ok(())
            }
            found if found != wanted => {
                let (found, wanted) = (found.described(), wanted.described());
                Err(format!(
                    "cannot set {}: found {found} where the path needs {wanted}",
                    self.assignment.field
                ))
            }
            Kind::Object => self.object(&members(json), path, out),
            _ => self.array(json, path, place, out),
        }
    }

    fn object(&self, siblings: &[Member], path: &[Step], out: &mut Vec<u8>) -> Result<(), String> {
        let (step, rest) = (&path[0], &path[1..]);
        let mut is_missing = true;
        out.push(b'{');
        for (index, Member { key, name, value }) in siblings.iter().enumerate() {
            out.extend((index > 0).then_some(b','));
            out.extend(key.as_bytes());
            out.push(b':');
            if matches!(step, Step::Key(wanted) if wanted != name) {
                out.extend(value.as_bytes());
            } else {
                is_missing = false;
                self.value(value, rest, Place { name, siblings }, out)?;
            }
        }
        if let Step::Key(name) = step
            && is_missing
            && can_be_made(rest)
        {
            out.extend((!siblings.is_empty()).then_some(b','));
            json::write_string(name, out);
            out.push(b':');
            match rest {
                [] => self.set(None, Place { name, siblings }, out)?,
                _ => self.object(&[], rest, out)?,
            }
        }
        out.push(b'}');
        Ok(())
    }

    fn array(
        &self,
        json: &str,
        path: &[Step],
        place: Place,
        out: &mut Vec<u8>,
    ) -> Result<(), String> {
        let only = match path[0] {
            Step::Index(index) => Some(element_index(index, json)),
            _ => None,
        };
        out.push(b'[');
        for (index, element) in parts(json).enumerate() {
            out.extend((index > 0).then_some(b','));
            if only.is_none_or(|only| only == Some(index)) {
                self.value(element, &path[1..], place, out)?;
            } else {
                out.extend(element.as_bytes());
            }
        }
        out.push(b']');
        Ok(())
    }

    fn set(&self, old: Option<&str>, place: Place, out: &mut Vec<u8>) -> Result<(), String> {
        let value = old.and_then(text_of);
        let field = Field { name: place.name, value: value.as_deref() };
        let record = Fields { root: self.root, siblings: place.siblings };
        let result = self.updates.evaluate(self.assignment, field, &record, self.item)?;
        let same_type = |old| {
            let kind = Some(kind_of(old)).filter(|&kind| kind != Kind::String)?;
            json::compact(result.as_bytes()).ok().filter(|new| Kind::of(new[0]) == kind)
        };
        if let Some(old) = old.filter(|_| result == value.unwrap_or_default()) {
            out.extend(old.as_bytes());
        } else if let Some(new) = old.and_then(same_type) {
            out.extend(new.iter());
        } else {
            json::write_string(&result, out);
        }
        self.updates.admit(out.len())
    }
}

/// Objects are made where they are missing, but arrays and elements are not.
fn can_be_made(path: &[Step]) -> bool {
    path.iter().all(|step| matches!(step, Step::Key(_)))
}

struct Fields<'a> {
    root: &'a [Member<'a>],
    siblings: &'a [Member<'a>],
}

impl Record for Fields<'_> {
    fn field(&self, name: &str) -> Option<Option<Cow<'_, str>>> {
        let by_path = || {
            let (start, path) =
                name.strip_prefix("..").map_or((self.root, name), |path| (self.siblings, path));
            match parse_path(path).ok()? {
                (steps, "") => follow(start, &steps),
                _ => None,
            }
        };
        find(self.root, name).or_else(by_path).map(text_of)
    }

    fn field_names(&self) -> Vec<&str> {
        self.root.iter().map(|member| member.name.as_ref()).collect()
    }
}

/// Of a repeated name the last counts, as it does for most readers of JSON.
fn find<'a>(members: &[Member<'a>], name: &str) -> Option<&'a str> {
    members.iter().rfind(|member| member.name == name).map(|member| member.value)
}

fn follow<'a>(start: &[Member<'a>], path: &[Step]) -> Option<&'a str> {
    let (Step::Key(first), rest) = path.split_first()? else { return None };
    rest.iter().try_fold(find(start, first)?, |json, step| match (step, kind_of(json)) {
        (Step::Key(name), Kind::Object) => find(&members(json), name),
        (&Step::Index(index), Kind::Array) => parts(json).nth(element_index(index, json)?),
        _ => None,
    })
}
