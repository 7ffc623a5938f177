//! Where Java's anchors hold.

use std::sync::LazyLock;

use super::program::CharSet;
use super::property::known;
use super::tree::{Anchor, Terminators};

static MARKS: LazyLock<CharSet> = LazyLock::new(|| CharSet::new(known(r"\p{Mn}")));
static BASES: LazyLock<CharSet> = LazyLock::new(|| CharSet::new(known(r"[\pL\d]")));

/// Whether `c` is a combining mark, which `\b` counts to the letter or digit that it sits on.
pub fn is_combining_mark(c: char) -> bool {
    c >= '\u{300}' && MARKS.contains(c)
}

impl Anchor {
    #[inline]
    pub(super) fn holds(self, text: &str, at: usize, previous_match: usize) -> bool {
        let (before, after) = text.split_at(at);
        let splits_crlf =
            |ends| ends == Terminators::All && before.ends_with('\r') && after.starts_with('\n');
        let ends_line = |ends: Terminators| {
            after.is_empty() || after.starts_with(|c| ends.include(c)) && !splits_crlf(ends)
        };
        match self {
            Anchor::TextStart => at == 0,
            Anchor::TextEnd => after.is_empty(),
            Anchor::PreviousMatch => at == previous_match,
            Anchor::LineEnd(ends) => ends_line(ends),
            Anchor::LastLineEnd(ends) => {
                ends_line(ends) && (after == "\r\n" || after.chars().nth(1).is_none())
            }
            Anchor::LineStart(ends) => {
                let follows_line = before.ends_with(|c| ends.include(c)) && !splits_crlf(ends);
                !after.is_empty() && (at == 0 || follows_line)
            }
            Anchor::Word { is_unicode, is_negated } => {
                let through_next = &text[..at + after.chars().next().map_or(0, char::len_utf8)];
                let word_follows = !after.is_empty() && ends_in_word(through_next, is_unicode);
                (ends_in_word(before, is_unicode) != word_follows) != is_negated
            }
        }
    }
}

fn ends_in_word(text: &str, is_unicode: bool) -> bool {
    // Bounds the work on a text that is nothing but marks.
    const MOST_MARKS: usize = 64;
    match text.chars().next_back() {
        Some(c) if is_unicode => regex_syntax::is_word_character(c),
        Some(c) if is_combining_mark(c) => {
            let base = text.chars().rev().take(MOST_MARKS).find(|c| !is_combining_mark(*c));
            base.is_some_and(|base| BASES.contains(base))
        }
        last => last.is_some_and(|c| c.is_ascii_alphanumeric() || c == '_'),
    }
}
