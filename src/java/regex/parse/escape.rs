//! What follows a backslash.

use regex_syntax::hir::ClassUnicode;

use super::{Parser, Result};
use crate::java::regex::property;
use crate::java::regex::tree::{Anchor, Node, complement};

pub const LONE_SURROGATE: &str =
    r"half of a surrogate pair is not supported; write the whole character, as in \x{1F600}";

pub enum Escape {
    Char(char),
    /// A code point that no text can hold, but that may bound a range.
    Surrogate(u32),
    Set(ClassUnicode),
    /// Anything that cannot stand in a set.
    Other(Node),
}

impl Parser {
    pub(super) fn escape(&mut self) -> Result<Escape> {
        let Some(letter) = self.take_raw() else {
            return self.refuse(r"the regex ends in a backslash; write \\ for the character");
        };
        let is_unicode = self.flags.unicode_classes;
        let anchor = |anchor| Escape::Other(Node::Anchor(anchor));
        Ok(match letter {
            'a' => Escape::Char('\x07'),
            'e' => Escape::Char('\x1B'),
            'f' => Escape::Char('\x0C'),
            'n' => Escape::Char('\n'),
            'r' => Escape::Char('\r'),
            't' => Escape::Char('\t'),
            '0' | 'c' | 'u' | 'x' => {
                let code = self.code_point(letter)?;
                char::from_u32(code).map_or(Escape::Surrogate(code), Escape::Char)
            }
            '1'..='9' => self.numbered_reference(letter as usize - '0' as usize),
            'k' => self.named_reference()?,
            'A' => anchor(Anchor::TextStart),
            'z' => anchor(Anchor::TextEnd),
            'Z' => anchor(Anchor::LastLineEnd(self.flags.terminators())),
            'G' => anchor(Anchor::PreviousMatch),
            'b' if self.comes_next("{g}") => {
                return self.refuse(r"the grapheme boundary, \b{g}, is not supported");
            }
            'b' | 'B' => anchor(Anchor::Word { is_unicode, is_negated: letter == 'B' }),
            'N' => {
                return self.refuse(r"a character by name, \N{...}, is not supported; use \x{...}");
            }
            'R' => {
                let single = Node::Set(property::vertical_space());
                Escape::Other(Node::Choice(vec![Node::literal("\r\n"), single]))
            }
            'X' => {
                const RANGES_IN_A_GRAPHEME: usize = 3000;
                self.charge(RANGES_IN_A_GRAPHEME)?;
                Escape::Other(property::grapheme())
            }
            _ if letter.is_ascii_alphabetic() => Escape::Set(self.named_set(letter)?),
            _ => Escape::Char(letter),
        })
    }

    fn comes_next(&self, text: &str) -> bool {
        self.symbols[self.at..].iter().map(|(c, _)| *c).take(text.len()).eq(text.chars())
    }

    fn named_set(&mut self, letter: char) -> Result<ClassUnicode> {
        let set = match letter {
            'p' => self.property()?,
            'P' => complement(self.property()?),
            _ => match property::shorthand(letter, self.flags.unicode_classes) {
                Some(set) => set,
                None => return self.refuse(format!(r"\{letter} is not an escape that Java knows")),
            },
        };
        self.charge(set.ranges().len())?;
        Ok(set)
    }

    fn property(&mut self) -> Result<ClassUnicode> {
        let mut name = String::new();
        if self.eat('{') {
            while !self.eat('}') {
                let Some(c) = self.take_raw() else {
                    return self.refuse("the property's name is not closed with }");
                };
                name.push(c);
            }
        } else {
            name.extend(self.take());
        }
        match property::named(&name, self.flags.unicode_classes, self.flags.case()) {
            Some(set) => Ok(set),
            None => self.refuse(format!(
                "{name:?} is no property that Java knows; a script is written as in \
                 \\p{{IsGreek}}, and a block as in \\p{{InGreek}}"
            )),
        }
    }

    /// Takes further digits as long as they name a group that has been opened.
    fn numbered_reference(&mut self, mut group: usize) -> Escape {
        while let Some(digit) = self.peek().and_then(|c| c.to_digit(10)) {
            if group * 10 + digit as usize >= self.names.len() {
                break;
            }
            group = group * 10 + digit as usize;
            self.at += 1;
        }
        Escape::Other(Node::Backreference(group, self.flags.case()))
    }

    fn named_reference(&mut self) -> Result<Escape> {
        if !self.eat('<') {
            return self.refuse(r"\k needs a group's name, as in \k<name>");
        }
        let name = self.group_name()?;
        match self.group_named(&name) {
            Some(group) => Ok(Escape::Other(Node::Backreference(group, self.flags.case()))),
            None => self.refuse(format!("no group named {name} comes before this")),
        }
    }

    fn code_point(&mut self, letter: char) -> Result<u32> {
        let (code, expected) = match letter {
            '0' => (self.octal(), "octal digits"),
            'c' => (self.take().map(|c| u32::from(c) ^ 64), "a character"),
            'u' => (self.utf16(), "four hex digits"),
            _ => (self.hex(), "two hex digits, or a code point in braces"),
        };
        code.map_or_else(|| self.refuse(format!(r"\{letter} needs {expected}")), Ok)
    }

    fn octal(&mut self) -> Option<u32> {
        let first = self.digit(8)?;
        let more = if first < 4 { 2 } else { 1 };
        Some((0..more).map_while(|_| self.digit(8)).fold(first, |code, digit| code * 8 + digit))
    }

    fn hex_digits(&mut self, count: usize) -> Option<u32> {
        (0..count).try_fold(0, |code, _| Some(code * 16 + self.digit(16)?))
    }

    fn hex(&mut self) -> Option<u32> {
        if !self.eat('{') {
            return self.hex_digits(2);
        }
        let mut code = self.digit(16)?;
        while !self.eat('}') {
            code = Some(code * 16 + self.digit(16)?).filter(|code| *code <= char::MAX.into())?;
        }
        Some(code)
    }

    /// One code unit, or two that make a surrogate pair.
    fn utf16(&mut self) -> Option<u32> {
        let (first, after_first) = (self.hex_digits(4)?, self.at);
        if (0xD800..0xDC00).contains(&first) && self.eat('\\') && self.eat('u') {
            let pair = [first as u16, self.hex_digits(4)? as u16];
            if let Some(Ok(c)) = char::decode_utf16(pair).next() {
                return Some(c.into());
            }
        }
        self.at = after_first;
        Some(first)
    }
}
