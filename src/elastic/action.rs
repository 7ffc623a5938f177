//! The lines of a bulk request.

use super::Dialect;
use crate::json::{end_of_string, write_string};

const LONGEST_ID: usize = 512;

#[derive(Clone, Copy, PartialEq, Hash, clap::ValueEnum)]
pub enum Op {
    Index,
    Create,
    Update,
    Upsert,
    Delete,
}

/// Where the documents of one FlowFile go. An empty text means none.
#[derive(Clone, Default)]
pub struct Target {
    pub index: String,
    pub doc_type: String,
    pub pipeline: String,
    pub routing: String,
}

impl Target {
    /// The type to send, if the server has types.
    pub fn type_in(&self, dialect: Dialect) -> Option<&str> {
        Some(self.doc_type.as_str())
            .filter(|given| !given.is_empty() && dialect.may_have_types())
            .or(dialect.default_type)
    }
}

/// An action line, encoded once for all the documents that share a target.
#[derive(Hash)]
pub struct Action {
    op: Op,
    /// All that comes before the id.
    opening: Vec<u8>,
}

impl Action {
    pub fn new(op: Op, target: &Target, dialect: Dialect, has_ids: bool) -> Self {
        let name = match op {
            Op::Index => "index",
            // The same thing, and the only spelling that these servers take without an id.
            Op::Create if dialect.has_types() && !has_ids => "index",
            Op::Create => "create",
            Op::Update | Op::Upsert => "update",
            Op::Delete => "delete",
        };
        let mut opening = format!(r#"{{"{name}":{{"_index":"#).into_bytes();
        write_string(&target.index, &mut opening);
        for (key, value) in [
            ("_type", target.type_in(dialect).unwrap_or_default()),
            ("pipeline", &target.pipeline),
            (dialect.routing_key(), &target.routing),
        ] {
            if !value.is_empty() {
                opening.extend_from_slice(format!(r#","{key}":"#).as_bytes());
                write_string(value, &mut opening);
            }
        }
        Action { op, opening }
    }

    /// At least as many bytes as [`write`](Self::write) adds for an id that needs no escapes.
    pub fn size(&self, id: Option<&str>, document: &[u8]) -> usize {
        const PUNCTUATION: usize = 44;
        self.opening.len() + id.map_or(0, str::len) + document.len() + PUNCTUATION
    }

    /// Appends the action and, unless it deletes, `document`, which must be one line. Returns
    /// where the document starts in `body`.
    #[inline]
    pub fn write(&self, id: Option<&str>, document: &[u8], body: &mut Vec<u8>) -> Option<usize> {
        body.extend_from_slice(&self.opening);
        if let Some(id) = id {
            body.extend_from_slice(br#","_id":"#);
            write_string(id, body);
        }
        body.extend_from_slice(b"}}\n");
        let (before, after): (&[u8], &[u8]) = match self.op {
            Op::Index | Op::Create => (b"", b"\n"),
            Op::Update => (br#"{"doc":"#, b"}\n"),
            Op::Upsert => (br#"{"doc":"#, b",\"doc_as_upsert\":true}\n"),
            Op::Delete => return None,
        };
        body.extend_from_slice(before);
        let start = body.len();
        body.extend_from_slice(document);
        body.extend_from_slice(after);
        Some(start)
    }
}

/// A bad id would fail its whole request, so it is never sent.
pub fn check_id(id: &str) -> Result<(), String> {
    match id.len() {
        0 => Err("its id is empty".to_owned()),
        1..=LONGEST_ID => Ok(()),
        bytes => Err(format!("its id is {bytes} bytes long, and the limit is {LONGEST_ID}")),
    }
}

/// The lines of one write, with no `_type` in its action.
pub(super) fn without_type(lines: &[u8]) -> Vec<u8> {
    const INDEX: &[u8] = br#""_index":"#;
    const TYPE: &[u8] = br#","_type":"#;
    let index = memchr::memmem::find(lines, INDEX).expect("every action names one") + INDEX.len();
    let (start, rest) = lines.split_at(end_of_string(lines, index));
    let skipped = if rest.starts_with(TYPE) { end_of_string(rest, TYPE.len()) } else { 0 };
    [start, &rest[skipped..]].concat()
}

/// Whether `document`, which is compact, is the action line of a bulk request.
#[inline]
pub fn is_action_line(document: &[u8]) -> bool {
    let is_address = |rest: &[u8]| {
        rest == b"}}"
            || [&br#""_index":"#[..], br#""_id":"#, br#""_type":"#]
                .iter()
                .any(|key| rest.starts_with(key))
    };
    [&br#"{"index":{"#[..], br#"{"create":{"#, br#"{"update":{"#, br#"{"delete":{"#]
        .iter()
        .any(|start| document.strip_prefix(*start).is_some_and(is_address))
        && serde_json::from_slice::<serde_json::Map<_, _>>(document)
            .is_ok_and(|object| object.len() == 1)
}
