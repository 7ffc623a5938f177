//! Decoding that can be undone. A byte that is not valid becomes a stand-in character from the end
//! of the last private-use plane, which `.` matches and which turns back into that byte.

use std::borrow::Cow;

use super::{Charset, Unencodable};

const FIRST_STAND_IN: u32 = 0x10_FF00;

fn stand_in(byte: u8) -> char {
    char::from_u32(FIRST_STAND_IN + u32::from(byte)).expect("within Unicode")
}

fn stands_for(c: char) -> Option<u8> {
    u32::from(c).checked_sub(FIRST_STAND_IN).map(|byte| byte as u8)
}

/// Turns text back into the bytes that it was decoded from.
#[derive(Clone, Copy)]
pub struct Reencoder {
    charset: Charset,
    has_stand_ins: bool,
}

impl Charset {
    pub fn decode_losslessly(self, bytes: &[u8]) -> (Cow<'_, str>, Reencoder) {
        let reencoder = |has_stand_ins| Reencoder { charset: self, has_stand_ins };
        let mut text = String::new();
        if self == Charset::UTF_8 {
            if let Ok(text) = simdutf8::basic::from_utf8(bytes) {
                return (text.into(), reencoder(false));
            }
        } else if self.decode_prefix(bytes, &mut text) == bytes.len() && self.spells(&text, bytes) {
            return (text.into(), reencoder(false));
        }
        text.clear();
        let mut rest = bytes;
        while let [first, ..] = rest {
            let length = if first.is_ascii() && self.unit_width() == 1 {
                text.push(char::from(*first));
                1
            } else {
                self.decode_character(rest, &mut text)
            };
            rest = &rest[length..];
        }
        (text.into(), reencoder(true))
    }

    /// Some legacy charsets have two spellings of a character, and write only one.
    fn spells(self, text: &str, bytes: &[u8]) -> bool {
        let mut again = Vec::with_capacity(bytes.len());
        self.encode(text, &mut again).is_ok() && again == bytes
    }

    /// Appends the first character of `bytes` or stand-ins for it, and gives its length.
    fn decode_character(self, bytes: &[u8], text: &mut String) -> usize {
        let start = text.len();
        let mut lengths = 1..=bytes.len().min(Charset::LONGEST_CHARACTER);
        let whole = lengths.find(|length| self.decode_prefix(&bytes[..*length], text) > 0);
        let bytes = &bytes[..whole.unwrap_or(self.unit_width().min(bytes.len()))];
        let decoded = &text[start..];
        if !self.spells(decoded, bytes) || decoded.chars().any(|c| stands_for(c).is_some()) {
            text.truncate(start);
            text.extend(bytes.iter().copied().map(stand_in));
        }
        bytes.len()
    }
}

impl Reencoder {
    /// Whether `c` stands for a byte that was not valid.
    pub fn is_stand_in(self, c: char) -> bool {
        self.has_stand_ins && stands_for(c).is_some()
    }

    /// Whether text is its own encoding.
    pub fn changes_nothing(self) -> bool {
        self.charset == Charset::UTF_8 && !self.has_stand_ins
    }

    pub fn encode(self, mut text: &str, bytes: &mut Vec<u8>) -> Result<(), Unencodable> {
        while self.has_stand_ins
            && let Some((at, c)) = text.char_indices().find(|(_, c)| self.is_stand_in(*c))
        {
            self.charset.encode(&text[..at], bytes)?;
            bytes.extend(stands_for(c));
            text = &text[at + c.len_utf8()..];
        }
        self.charset.encode(text, bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_come_back_as_they_were() {
        let mut random = fastrand::Rng::with_seed(1);
        let names = "UTF-8 US-ASCII ISO-8859-1 windows-1252 ISO-8859-7 UTF-16LE UTF-16BE UTF-32LE \
            Shift_JIS EUC-JP EUC-KR GBK GB18030 Big5 Cp850 IBM857";
        for charset in names.split(' ').map(|name| name.parse::<Charset>().unwrap()) {
            for _ in 0..300 {
                let mut bytes: Vec<u8> = (0..random.usize(..12)).map(|_| random.u8(..)).collect();
                // A real character from among the stand-ins must not turn into a byte.
                let _ = charset.encode("a\u{10FF41}", &mut bytes);
                let (text, reencoder) = charset.decode_losslessly(&bytes);
                let mut restored = Vec::new();
                reencoder.encode(&text, &mut restored).unwrap();
                assert_eq!(restored, bytes, "{charset}");
            }
        }
    }
}
