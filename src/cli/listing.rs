//! FlowFiles described for people, with nothing in them that a terminal would act on.

use std::fmt::Write as _;
use std::io;

use unicode_width::UnicodeWidthStr;

use super::printable;
use super::values::show_size;
use crate::flowfile::{Attributes, Content};

const PREVIEW_BYTES: u64 = 1024;
const PREVIEW_LINES: usize = 10;
const VALUE_CHARACTERS: usize = 200;
const NAME_COLUMN: usize = 30;

/// A heading and the attributes.
pub fn describe_attributes(attributes: &Attributes, size: u64) -> String {
    let filename = shorten(attributes.get("filename").unwrap_or("FlowFile"));
    let mut text = format!("{filename} ({})\n", show_size(size));
    let mut rows: Vec<_> =
        attributes.visible().map(|(name, value)| (shorten(name), shorten(value))).collect();
    rows.sort();
    let width = rows.iter().map(|(name, _)| name.width()).max().unwrap_or(0).min(NAME_COLUMN);
    for (name, value) in rows {
        let gap = width.saturating_sub(name.width());
        let _ = writeln!(text, "  {name}{:gap$}  {value}", "");
    }
    text
}

/// A heading, the attributes and the start of the content.
pub fn describe(attributes: &Attributes, content: &Content) -> io::Result<String> {
    let mut text = describe_attributes(attributes, content.len());
    let head = content.part(0..PREVIEW_BYTES)?;
    let head = String::from_utf8_lossy(&head);
    let mut lines = head.lines();
    for line in lines.by_ref().take(PREVIEW_LINES) {
        let _ = writeln!(text, "  | {}", printable(line));
    }
    if lines.next().is_some() || content.len() > PREVIEW_BYTES {
        text.push_str("  | ...\n");
    }
    Ok(text)
}

/// Printable, and cut to a length that a screen can take.
pub fn shorten(value: &str) -> String {
    match value.char_indices().nth(VALUE_CHARACTERS) {
        Some((cut, _)) => format!("{}...", printable(&value[..cut])),
        None => printable(value).into_owned(),
    }
}
