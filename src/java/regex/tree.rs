//! A parsed pattern, with its flags already applied.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

#[derive(Clone, Debug)]
pub enum Node {
    Char(char),
    Set(ClassUnicode),
    Anchor(Anchor),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Group(usize, Box<Node>),
    Repeat(Count, Box<Node>),
    Atomic(Box<Node>),
    Look { is_behind: bool, is_negated: bool, body: Box<Node> },
    Backreference(usize, Case),
}

#[derive(Clone, Copy, Debug)]
pub struct Count {
    pub min: u32,
    pub max: Option<u32>,
    pub is_lazy: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    TextStart,
    TextEnd,
    /// `\Z`, and `$` without `(?m)`: at the end, or before a final terminator.
    LastLineEnd(Terminators),
    LineStart(Terminators),
    LineEnd(Terminators),
    Word {
        is_unicode: bool,
        is_negated: bool,
    },
    /// `\G`
    PreviousMatch,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Terminators {
    All,
    /// Only LF, under `(?d)`.
    Unix,
}

/// What Java takes as the end of a line besides LF and CR.
pub const RARE_TERMINATORS: [char; 3] = ['\u{85}', '\u{2028}', '\u{2029}'];

impl Terminators {
    pub fn include(self, c: char) -> bool {
        c == '\n' || self == Terminators::All && (c == '\r' || RARE_TERMINATORS.contains(&c))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Case {
    Exact,
    FoldAscii,
    FoldUnicode,
}

pub fn set_of(ranges: &[(char, char)]) -> ClassUnicode {
    ClassUnicode::new(ranges.iter().map(|(first, last)| ClassUnicodeRange::new(*first, *last)))
}

pub fn set_of_chars(chars: impl IntoIterator<Item = char>) -> ClassUnicode {
    ClassUnicode::new(chars.into_iter().map(|c| ClassUnicodeRange::new(c, c)))
}

pub fn complement(mut set: ClassUnicode) -> ClassUnicode {
    set.negate();
    set
}

impl Node {
    pub fn literal(text: &str) -> Node {
        Node::Sequence(text.chars().map(Node::Char).collect())
    }

    pub fn repeated(self, min: u32, max: Option<u32>) -> Node {
        Node::Repeat(Count { min, max, is_lazy: false }, Box::new(self))
    }

    pub fn children(&self) -> &[Node] {
        match self {
            Node::Sequence(nodes) | Node::Choice(nodes) => nodes,
            Node::Group(_, body)
            | Node::Repeat(_, body)
            | Node::Atomic(body)
            | Node::Look { body, .. } => std::slice::from_ref(body),
            _ => &[],
        }
    }

    /// Whether `test` holds for this node or one inside it.
    pub fn has(&self, test: &impl Fn(&Node) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.has(test))
    }

    /// The fewest and the most characters in a match; `usize::MAX` stands for no bound.
    pub fn width(&self) -> (usize, usize) {
        let widths = self.children().iter().map(Node::width);
        match self {
            Node::Char(_) | Node::Set(_) => (1, 1),
            Node::Anchor(_) | Node::Look { .. } => (0, 0),
            Node::Backreference(..) => (0, usize::MAX),
            Node::Choice(_) => widths.fold((usize::MAX, 0), |a, b| (a.0.min(b.0), a.1.max(b.1))),
            Node::Repeat(count, body) => {
                let (least, most) = body.width();
                let max = count.max.map_or(usize::MAX, |max| max as usize);
                (least.saturating_mul(count.min as usize), most.saturating_mul(max))
            }
            Node::Sequence(_) | Node::Group(..) | Node::Atomic(_) => {
                widths.fold((0, 0), |a, b| (b.0.saturating_add(a.0), b.1.saturating_add(a.1)))
            }
        }
    }

    /// The set, if this node is just one character of it.
    pub fn as_set(&self) -> Option<ClassUnicode> {
        match self {
            Node::Char(c) => Some(set_of_chars([*c])),
            Node::Set(set) => Some(set.clone()),
            Node::Choice(branches) => {
                branches.iter().try_fold(ClassUnicode::empty(), |mut all, branch| {
                    all.union(&branch.as_set()?);
                    Some(all)
                })
            }
            _ => None,
        }
    }

    /// The text, if this node matches nothing else and captures nothing.
    pub fn as_literal(&self) -> Option<String> {
        match self {
            Node::Char(c) => Some(c.to_string()),
            Node::Sequence(nodes) => nodes.iter().map(Node::as_literal).collect(),
            _ => None,
        }
    }

    /// The longest text that is known to be in every match.
    pub fn required_text(&self) -> String {
        match self {
            Node::Char(c) => c.to_string(),
            Node::Group(_, body) | Node::Atomic(body) => body.required_text(),
            Node::Repeat(count, body) if count.min > 0 => body.required_text(),
            Node::Sequence(nodes) => nodes
                .chunk_by(|a, b| matches!((a, b), (Node::Char(_), Node::Char(_))))
                .map(|run| match run {
                    [node] => node.required_text(),
                    chars => chars.iter().filter_map(Node::as_literal).collect(),
                })
                .max_by_key(String::len)
                .unwrap_or_default(),
            _ => String::new(),
        }
    }

    /// Whether there can be no match in a text without LF and CR.
    pub fn needs_line_end(&self) -> bool {
        match self {
            Node::Char(c) => matches!(c, '\n' | '\r'),
            Node::Set(set) => {
                let mut members = set.iter().flat_map(|range| range.start()..=range.end());
                !set.ranges().is_empty() && members.all(|c| matches!(c, '\n' | '\r'))
            }
            // `\R` needs one too, for all that a user would mean by it.
            Node::Choice(branches) => {
                matches!(&branches[..], [crlf, Node::Set(set)]
                    if crlf.needs_line_end() && *set == super::property::vertical_space())
                    || branches.iter().all(Node::needs_line_end)
            }
            Node::Repeat(Count { min: 0, .. }, _) | Node::Look { is_negated: true, .. } => false,
            _ => self.children().iter().any(Node::needs_line_end),
        }
    }

    /// Adds the characters that a match can start with, and tells whether it can also be empty.
    pub fn add_first_chars(&self, first: &mut ClassUnicode) -> bool {
        match self {
            Node::Char(_) | Node::Set(_) => {
                first.union(&self.as_set().expect("one character"));
                false
            }
            Node::Anchor(_) | Node::Look { .. } => true,
            Node::Backreference(..) => {
                *first = complement(ClassUnicode::empty());
                true
            }
            Node::Choice(branches) => {
                branches.iter().filter(|branch| branch.add_first_chars(first)).count() > 0
            }
            Node::Repeat(count, body) => body.add_first_chars(first) || count.min == 0,
            _ => self.children().iter().all(|node| node.add_first_chars(first)),
        }
    }
}
