//! Valid JSON put on one line.

use std::borrow::Cow;

use super::error::{Invalid, Place, unexpected};
use super::scan::{Redundancy, Scanner};
use super::string::{end_of_string, read_escape, spell};
use super::{after_spaces, is_space, quick};

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// No white space between tokens.
    Compact,
    /// Nor any escape that JSON does not require, so that equal strings have equal bytes.
    Canonical,
}

impl Style {
    pub fn changes(self, redundancy: Redundancy) -> bool {
        redundancy.spaces || (redundancy.escapes && self == Style::Canonical)
    }

    /// Rewrites one valid value in place; it never grows.
    pub fn apply(self, json: &mut Vec<u8>) {
        let (mut from, mut to) = (0, 0);
        while let Some(&byte) = json.get(from) {
            if byte != b'"' {
                json[to] = byte;
                to += usize::from(!is_space(byte));
                from += 1;
                continue;
            }
            let end = end_of_string(json, from);
            while self == Style::Canonical
                && let Some(run) = memchr::memchr(b'\\', &json[from..end])
            {
                json.copy_within(from..from + run, to);
                (from, to) = (from + run, to + run);
                let (character, length) = read_escape(&json[from..end]);
                let mut buffer = [0; 6];
                match character.map(|character| spell(character, &mut buffer)) {
                    Some(shortest) => {
                        json[to..to + shortest.len()].copy_from_slice(shortest);
                        to += shortest.len();
                    }
                    None => {
                        json.copy_within(from..from + length, to);
                        to += length;
                    }
                }
                from += length;
            }
            json.copy_within(from..end, to);
            (from, to) = (end, to + end - from);
        }
        json.truncate(to);
    }
}

/// Validates `json` as one value and gives it without white space, borrowed if it had none inside.
pub fn compact(json: &[u8]) -> Result<Cow<'_, [u8]>, Invalid> {
    restyle(json, Style::Compact)
}

pub fn restyle(json: &[u8], style: Style) -> Result<Cow<'_, [u8]>, Invalid> {
    let skip_spaces = |at: usize| json.len() - after_spaces(&json[at..]).len();
    let invalid = |at: usize, cause: String| Place::START.after(&json[..at]).invalid(cause);
    let start = skip_spaces(0);
    let (length, redundancy) = match quick::scan(&json[start..], 0) {
        Some(found) => (found.length, found.redundancy),
        None => {
            let mut scanner = Scanner::new(0);
            let end = scanner.feed(&json[start..]);
            let end = end.map_err(|fault| invalid(start + fault.at, fault.cause))?;
            if end.is_none() {
                scanner.finish().map_err(|cause| invalid(json.len(), cause))?;
            }
            (end.unwrap_or(json.len() - start), scanner.redundancy)
        }
    };
    let after = skip_spaces(start + length);
    if let Some(&extra) = json.get(after) {
        return Err(invalid(after, unexpected("nothing more after the value", Some(extra))));
    }
    let mut value = Cow::from(&json[start..start + length]);
    if style.changes(redundancy) {
        style.apply(value.to_mut());
    }
    Ok(value)
}
