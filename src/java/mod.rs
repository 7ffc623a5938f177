//! Java conventions that NiFi users paste: regexes, date patterns and numbers.

pub mod date;
pub mod decimal;
pub mod number;
pub mod regex;

/// Turns `\n`, `\r`, `\t` and `\\` into those characters. Any other backslash stays, as regexes need.
pub fn unescape(text: &str) -> String {
    let pieces = text
        .split(r"\\")
        .map(|piece| piece.replace(r"\n", "\n").replace(r"\r", "\r").replace(r"\t", "\t"));
    pieces.collect::<Vec<_>>().join("\\")
}
