//! The value that a function has failed on, by which its row can be found.
//!
//! SQLite passes only the text of an error on, so the value travels in that text, between two marks.

use crate::text::excerpt;

/// A noncharacter, which an [`excerpt`] escapes.
const MARK: char = '\u{FFFF}';

/// `value` as a part of the cause of a failure.
pub fn name(value: &str) -> String {
    format!("{MARK}{}{MARK}", excerpt(value))
}

/// `cause` as the user is to read it, and the excerpt of the value that it names.
pub fn take(cause: &str) -> (String, Option<&str>) {
    (cause.replace(MARK, ""), cause.split(MARK).nth(1))
}
