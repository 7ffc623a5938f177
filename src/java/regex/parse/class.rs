//! Sets in brackets, with their ranges, unions and intersections.

use regex_syntax::hir::ClassUnicode;

use super::escape::{Escape, LONE_SURROGATE};
use super::{Parser, Result};
use crate::java::regex::property;
use crate::java::regex::tree::{complement, set_of};

impl Parser {
    /// Parses what follows a `[`.
    pub(super) fn class(&mut self) -> Result<ClassUnicode> {
        let opening = self.at - 1;
        let is_negated = self.peek_raw() == Some('^');
        self.at += usize::from(is_negated);
        // What the operands before the last `&&` have in common, and the members since.
        let mut common = complement(ClassUnicode::empty());
        let (mut members, mut is_first) = (Vec::new(), true);
        loop {
            let member = match self.take() {
                None => {
                    let cause = r"this [ is never closed; write \[ for the character";
                    return self.refuse_at(opening, cause);
                }
                Some(']') if !is_first => break,
                Some('[') => self.nested(Self::class)?,
                Some('&') if self.eat('&') => {
                    // What Java makes of these depends on how it stored the members before.
                    if matches!(self.peek(), Some('&' | ']')) {
                        return self.refuse("&& without a set after it is not supported");
                    } else if !std::mem::take(&mut is_first) {
                        common.intersect(&ClassUnicode::new(members.drain(..)));
                    }
                    continue;
                }
                Some(c) => self.member(c)?,
            };
            members.extend(member.iter());
            is_first = false;
        }
        common.intersect(&ClassUnicode::new(members));
        Ok(if is_negated { complement(common) } else { common })
    }

    /// A character, a range or a named set, which starts with `c`.
    fn member(&mut self, c: char) -> Result<ClassUnicode> {
        let first = match self.element(c)? {
            Ok(code) => code,
            Err(set) => return Ok(set),
        };
        let mut last = first;
        let is_range = self.peek() == Some('-')
            && !matches!(self.symbols.get(self.at + 1), None | Some(('[' | ']', _)));
        if is_range {
            self.at += 1;
            let end = self.take().map(|c| self.element(c)).transpose()?;
            last = match end {
                Some(Ok(code)) if code >= first => code,
                _ => {
                    return self
                        .refuse("a range must end in a character that is not below its start");
                }
            };
        }
        // No text holds a surrogate, so a range that has other members just leaves them out.
        let first = char::from_u32(first).unwrap_or('\u{E000}');
        let last = char::from_u32(last).unwrap_or('\u{D7FF}');
        if first > last {
            return self.refuse(LONE_SURROGATE);
        }
        Ok(property::fold(set_of(&[(first, last)]), self.flags.case()))
    }

    /// A code point, or else a set.
    fn element(&mut self, c: char) -> Result<std::result::Result<u32, ClassUnicode>> {
        match if c == '\\' { self.escape()? } else { Escape::Char(c) } {
            Escape::Char(c) => Ok(Ok(c.into())),
            Escape::Surrogate(code) => Ok(Ok(code)),
            Escape::Set(set) => Ok(Err(set)),
            Escape::Other(_) => self.refuse("this escape cannot stand inside [...]"),
        }
    }
}
