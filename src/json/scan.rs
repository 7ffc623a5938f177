//! The validating scanner: it takes one value in pieces cut anywhere, and says what is wrong.

use super::error::unexpected;
use super::string::ordinary_run;
use super::{MAX_DEPTH, is_space};

/// What a valid value holds that its shortest spelling would not.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Redundancy {
    /// White space between tokens.
    pub spaces: bool,
    /// `\/` or `\uXXXX`.
    pub escapes: bool,
}

/// What is wrong, at which index of the last piece.
pub struct Fault {
    pub at: usize,
    pub cause: String,
}

pub struct Scanner {
    state: State,
    in_name: bool,
    /// The closing bracket of each open array and object.
    closers: Vec<u8>,
    depth_left: usize,
    pub redundancy: Redundancy,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Value,
    ValueOrClose,
    Name,
    NameOrClose,
    Colon,
    AfterValue,
    String,
    Escape,
    HexDigits(u8),
    /// Inside a character: how many bytes are left, and the bounds of the next.
    Utf8(u8, u8, u8),
    /// Inside `true`, `false` or `null`, after so many letters.
    Word(&'static str, usize),
    Number(Number),
}

/// The last part of a number that has been seen.
#[derive(Clone, Copy, PartialEq)]
enum Number {
    Minus,
    Zero,
    Whole,
    Point,
    Fraction,
    E,
    ExponentSign,
    Exponent,
}

impl Number {
    fn then(self, byte: u8) -> Option<Number> {
        use Number::*;
        Some(match (self, byte) {
            (Minus, b'0') => Zero,
            (Minus | Whole, b'0'..=b'9') => Whole,
            (Zero | Whole, b'.') => Point,
            (Point | Fraction, b'0'..=b'9') => Fraction,
            (Zero | Whole | Fraction, b'e' | b'E') => E,
            (E, b'+' | b'-') => ExponentSign,
            (E | ExponentSign | Exponent, b'0'..=b'9') => Exponent,
            _ => return None,
        })
    }

    fn may_end(self) -> bool {
        matches!(self, Number::Zero | Number::Whole | Number::Fraction | Number::Exponent)
    }
}

impl Scanner {
    /// For a value that lies within `depth` arrays and objects.
    pub fn new(depth: usize) -> Self {
        Scanner {
            state: State::Value,
            in_name: false,
            closers: Vec::new(),
            depth_left: MAX_DEPTH - depth,
            redundancy: Redundancy::default(),
        }
    }

    /// Takes the next piece. If the value ends within it, returns where.
    pub fn feed(&mut self, piece: &[u8]) -> Result<Option<usize>, Fault> {
        let mut at = 0;
        loop {
            match self.state {
                State::AfterValue if self.closers.is_empty() => return Ok(Some(at)),
                State::String => at += ordinary_run(&piece[at..]),
                _ => {}
            }
            let Some(&byte) = piece.get(at) else { return Ok(None) };
            if self.ends_number(byte) {
                self.state = State::AfterValue;
            } else {
                self.state = self.step(byte).map_err(|cause| Fault { at, cause })?;
                at += 1;
            }
        }
    }

    /// Takes the end of the input, which completes a bare number and nothing else.
    pub fn finish(&self) -> Result<(), String> {
        if self.closers.is_empty() && self.ends_number(b' ') {
            return Ok(());
        }
        Err(self.objection(None))
    }

    pub fn wants_value(&self) -> bool {
        matches!(self.state, State::Value | State::ValueOrClose)
    }

    /// Why `found` cannot come next.
    pub fn objection(&self, found: Option<u8>) -> String {
        let expected = match self.state {
            State::Value => "a value",
            State::ValueOrClose => "a value or ']'",
            State::Name => "a name in double quotes",
            State::NameOrClose => "a name in double quotes or '}'",
            State::Colon => "':'",
            State::Number(part) if !part.may_end() => "a digit",
            State::Number(_) if found.is_some() => return "a number has a leading zero".to_owned(),
            State::AfterValue | State::Number(_) => match self.closers.last() {
                Some(b'}') => "',' or '}'",
                _ => "',' or ']'",
            },
            State::String | State::Utf8(..) => return string_objection(found, self.state),
            State::Escape => r#"one of "\/bfnrtu after a backslash"#,
            State::HexDigits(_) => r"four hex digits after \u",
            State::Word(word, _) => word,
        };
        unexpected(expected, found)
    }

    fn ends_number(&self, byte: u8) -> bool {
        matches!(self.state, State::Number(part)
            if part.may_end() && !byte.is_ascii_digit() && part.then(byte).is_none())
    }

    #[inline]
    fn step(&mut self, byte: u8) -> Result<State, String> {
        use State::*;
        let closer = self.closers.last().copied();
        let next = match (self.state, byte) {
            (Value | ValueOrClose | Name | NameOrClose | Colon | AfterValue, _)
                if is_space(byte) =>
            {
                self.redundancy.spaces = true;
                Some(self.state)
            }
            (ValueOrClose | NameOrClose | AfterValue, _) if closer == Some(byte) => {
                self.closers.pop();
                Some(AfterValue)
            }
            (Value | ValueOrClose, b'[' | b'{') => {
                if self.closers.len() == self.depth_left {
                    return Err(too_deep());
                }
                self.closers.push(closer_of(byte));
                Some(if byte == b'[' { ValueOrClose } else { NameOrClose })
            }
            (Value | ValueOrClose, _) => start_scalar(byte),
            (Name | NameOrClose, b'"') => {
                self.in_name = true;
                Some(String)
            }
            (Colon, b':') => Some(Value),
            (AfterValue, b',') => Some(if closer == Some(b'}') { Name } else { Value }),
            (String, b'"') if std::mem::take(&mut self.in_name) => Some(Colon),
            (String, b'"') => Some(AfterValue),
            (String, b'\\') => Some(Escape),
            (String, _) => start_character(byte),
            (Escape, b'"' | b'\\' | b'b' | b'f' | b'n' | b'r' | b't') => Some(String),
            (Escape, b'/' | b'u') => {
                self.redundancy.escapes = true;
                Some(if byte == b'u' { HexDigits(4) } else { String })
            }
            (HexDigits(left), _) if byte.is_ascii_hexdigit() => {
                Some(if left == 1 { String } else { HexDigits(left - 1) })
            }
            (Utf8(left, low, high), _) if (low..=high).contains(&byte) => {
                Some(if left == 1 { String } else { Utf8(left - 1, 0x80, 0xBF) })
            }
            (Word(word, seen), _) if word.as_bytes()[seen] == byte => {
                Some(if seen + 1 == word.len() { AfterValue } else { Word(word, seen + 1) })
            }
            (Number(part), _) => part.then(byte).map(Number),
            _ => None,
        };
        next.ok_or_else(|| self.objection(Some(byte)))
    }
}

pub fn closer_of(opener: u8) -> u8 {
    if opener == b'[' { b']' } else { b'}' }
}

pub fn too_deep() -> String {
    "arrays and objects nest deeper than the limit of 1,000 levels".to_owned()
}

pub fn starts_value(byte: u8) -> bool {
    matches!(byte, b'[' | b'{') || start_scalar(byte).is_some()
}

fn start_scalar(byte: u8) -> Option<State> {
    Some(match byte {
        b'"' => State::String,
        b'-' => State::Number(Number::Minus),
        b't' => State::Word("true", 1),
        b'f' => State::Word("false", 1),
        b'n' => State::Word("null", 1),
        _ => State::Number(Number::Minus.then(byte)?),
    })
}

/// The narrower bounds rule out overlong forms, surrogates and what lies past U+10FFFF.
fn start_character(byte: u8) -> Option<State> {
    Some(match byte {
        0xC2..=0xDF => State::Utf8(1, 0x80, 0xBF),
        0xE0 => State::Utf8(2, 0xA0, 0xBF),
        0xED => State::Utf8(2, 0x80, 0x9F),
        0xE1..=0xEF => State::Utf8(2, 0x80, 0xBF),
        0xF0 => State::Utf8(3, 0x90, 0xBF),
        0xF1..=0xF3 => State::Utf8(3, 0x80, 0xBF),
        0xF4 => State::Utf8(3, 0x80, 0x8F),
        _ => return None,
    })
}

fn string_objection(found: Option<u8>, state: State) -> String {
    match found {
        None | Some(b'\n' | b'\r') => unexpected("the closing quote of a string", found),
        Some(byte @ ..b' ') if state == State::String => {
            format!(r"a string holds a raw control character, which JSON writes as \u{byte:04X}")
        }
        Some(_) => "the text is not UTF-8; convert it, as with iconv -f WINDOWS-1252".to_owned(),
    }
}
