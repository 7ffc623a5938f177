//! Any key as the name of an element, and back. What a name cannot hold is written as `_x0020_`,
//! as SQL/XML and .NET do.

use std::borrow::Cow;
use std::fmt::Write;

const EMPTY: &str = "_x_";

/// Without its namespace prefix.
pub fn local(name: &str) -> &str {
    name.split_once(':').map_or(name, |(_, local)| local)
}

/// Whether some edition of XML may allow it, prefix and all.
pub fn is_plausible(name: &str) -> bool {
    let is_letter = |it: char| it.is_ascii_alphabetic() || it == '_' || it == ':' || !it.is_ascii();
    name.starts_with(is_letter) && name.chars().all(|it| is_letter(it) || is_later(it))
}

/// The common letters of those that every edition allows. Many parsers know only the older ones.
fn is_first(character: char) -> bool {
    matches!(u32::from(character),
        0x41..=0x5A | 0x5F | 0x61..=0x7A | 0xC0..=0xD6 | 0xD8..=0xF6 | 0xF8..=0x131
        | 0x134..=0x13E | 0x141..=0x148 | 0x14A..=0x17E | 0x386 | 0x388..=0x38A | 0x38C
        | 0x38E..=0x3A1 | 0x3A3..=0x3CE | 0x401..=0x40C | 0x40E..=0x44F | 0x451..=0x45C
        | 0x45E..=0x481 | 0x490..=0x4C4 | 0x5D0..=0x5EA | 0x621..=0x63A | 0x641..=0x64A
        | 0x1EA0..=0x1EF9 | 0x3041..=0x3094 | 0x30A1..=0x30FA | 0x4E00..=0x9FA5 | 0xAC00..=0xD7A3)
}

fn is_later(character: char) -> bool {
    matches!(character, '0'..='9' | '-' | '.' | '\u{3005}' | '\u{30FC}')
}

#[inline]
pub fn of_key(key: &str) -> Cow<'_, str> {
    let stays = |(at, character): (usize, char)| match character {
        '_' => !is_escape_begun(&key[at..]) && key != EMPTY,
        _ => is_first(character) || at > 0 && is_later(character),
    };
    if key.char_indices().all(stays) {
        return if key.is_empty() { EMPTY } else { key }.into();
    }
    let mut name = String::new();
    for (at, character) in key.char_indices() {
        let _ = match u32::from(character) {
            _ if stays((at, character)) => name.write_char(character),
            code @ ..=0xFFFF => write!(name, "_x{code:04X}_"),
            code => write!(name, "_x{code:08X}_"),
        };
    }
    name.into()
}

/// Whether `text` starts as an escape does. It need not have the closing `_`, since the escape of
/// a later character could supply that.
fn is_escape_begun(text: &str) -> bool {
    let digits = text.strip_prefix("_x").and_then(|rest| rest.as_bytes().get(..4));
    digits.is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
}

/// The character whose escape starts `text`, and what follows it.
fn escaped_at(text: &str) -> Option<(char, &str)> {
    let (digits, rest) = text.strip_prefix("_x")?.split_once('_')?;
    let is_code = matches!(digits.len(), 4 | 8) && digits.bytes().all(|it| it.is_ascii_hexdigit());
    let code = u32::from_str_radix(digits, 16).ok().filter(|_| is_code)?;
    Some((char::from_u32(code)?, rest))
}

pub fn to_key(name: &str) -> String {
    let (mut key, mut rest) = (String::new(), if name == EMPTY { "" } else { name });
    while let Some(first) = rest.chars().next() {
        let (character, after) = escaped_at(rest).unwrap_or((first, &rest[first.len_utf8()..]));
        key.push(character);
        rest = after;
    }
    key
}
