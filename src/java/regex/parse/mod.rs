//! Java's pattern syntax: alternatives, groups, flags and repetition.

mod class;
mod escape;

use super::PatternError;
use super::property;
use super::tree::{
    Anchor, Case, Count, Node, RARE_TERMINATORS, Terminators, complement, set_of_chars,
};
use escape::Escape;

/// Everything that walks the tree recurses, so its depth is bounded here.
const MAX_NESTING: usize = 100;
/// A set may have hundreds of ranges, so a pattern from data could otherwise fill the memory.
const MAX_RANGES: usize = 1 << 20;
const MAX_LENGTH: usize = 100_000;

type Result<T> = std::result::Result<T, PatternError>;

/// The tree, and the name of each group from group 0 on.
pub fn parse(pattern: &str) -> Result<(Node, Vec<Option<String>>)> {
    if pattern.chars().nth(MAX_LENGTH).is_some() {
        let cause = format!("a regex may have at most {MAX_LENGTH} characters");
        return Err(PatternError { cause, position: MAX_LENGTH });
    }
    let mut parser = Parser {
        symbols: resolve_quotes(pattern),
        at: 0,
        flags: Flags::default(),
        names: vec![None],
        depth: 0,
        ranges: 0,
    };
    let tree = parser.alternatives()?;
    if parser.take().is_some() {
        return parser.refuse(r"this ) closes no group; write \) for the character");
    }
    Ok((tree, parser.names))
}

/// A character of the pattern, and its position there.
type Symbol = (char, usize);

/// Rewrites `\Q...\E` as escapes. Java does this first too, so it works inside sets and comments.
fn resolve_quotes(pattern: &str) -> Vec<Symbol> {
    let (mut symbols, mut is_quoted) = (Vec::new(), false);
    let mut rest = pattern.chars().zip(0..).peekable();
    while let Some((c, position)) = rest.next() {
        let toggle = if is_quoted { 'E' } else { 'Q' };
        if c == '\\' && rest.next_if(|(next, _)| *next == toggle).is_some() {
            is_quoted = !is_quoted;
        } else if is_quoted && c.is_ascii() && !c.is_ascii_alphabetic() {
            symbols.extend(format!(r"\x{:02x}", u32::from(c)).chars().map(|c| (c, position)));
        } else {
            symbols.push((c, position));
            symbols.extend(rest.next_if(|_| c == '\\'));
        }
    }
    symbols
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignores_case: bool,
    unicode_case: bool,
    unicode_classes: bool,
    multiline: bool,
    dot_matches_all: bool,
    unix_lines: bool,
    comments: bool,
}

impl Flags {
    fn case(self) -> Case {
        match (self.ignores_case, self.unicode_case) {
            (false, _) => Case::Exact,
            (true, false) => Case::FoldAscii,
            (true, true) => Case::FoldUnicode,
        }
    }

    fn terminators(self) -> Terminators {
        if self.unix_lines { Terminators::Unix } else { Terminators::All }
    }
}

struct Parser {
    symbols: Vec<Symbol>,
    at: usize,
    flags: Flags,
    names: Vec<Option<String>>,
    depth: usize,
    ranges: usize,
}

impl Parser {
    fn peek_raw(&self) -> Option<char> {
        self.symbols.get(self.at).map(|(c, _)| *c)
    }

    fn take_raw(&mut self) -> Option<char> {
        self.peek_raw().inspect(|_| self.at += 1)
    }

    /// The next character that counts, which under `(?x)` is past any space and comments.
    fn peek(&mut self) -> Option<char> {
        let mut in_comment = false;
        while let Some(c) = self.peek_raw().filter(|_| self.flags.comments) {
            in_comment = c == '#' || in_comment && !self.flags.terminators().include(c);
            if !in_comment && !matches!(c, ' ' | '\t'..='\r') {
                break;
            }
            self.at += 1;
        }
        self.peek_raw()
    }

    fn take(&mut self) -> Option<char> {
        self.peek().inspect(|_| self.at += 1)
    }

    fn eat(&mut self, wanted: char) -> bool {
        let is_next = self.peek() == Some(wanted);
        self.at += usize::from(is_next);
        is_next
    }

    fn digit(&mut self, radix: u32) -> Option<u32> {
        self.peek()?.to_digit(radix).inspect(|_| self.at += 1)
    }

    /// Fails at the character that was taken last.
    fn refuse<T>(&self, cause: impl Into<String>) -> Result<T> {
        self.refuse_at(self.at.saturating_sub(1), cause)
    }

    fn refuse_at<T>(&self, at: usize, cause: impl Into<String>) -> Result<T> {
        let position = self.symbols.get(at).map_or(0, |(_, position)| *position);
        Err(PatternError { cause: cause.into(), position })
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return self.refuse(format!("groups and sets nest deeper than {MAX_NESTING} levels"));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn charge(&mut self, ranges: usize) -> Result<()> {
        self.ranges += ranges;
        if self.ranges > MAX_RANGES { self.refuse("the regex is too large") } else { Ok(()) }
    }

    fn alternatives(&mut self) -> Result<Node> {
        let mut branches = vec![self.sequence()?];
        while self.eat('|') {
            branches.push(self.sequence()?);
        }
        Ok(if branches.len() == 1 { branches.remove(0) } else { Node::Choice(branches) })
    }

    fn sequence(&mut self) -> Result<Node> {
        let mut nodes = Vec::new();
        while let Some(c) = self.peek().filter(|c| !matches!(c, '|' | ')')) {
            let start = self.at;
            // Java lets a count stand alone, where it repeats nothing.
            let atom = if c == '{' { Some(Node::literal("")) } else { self.atom()? };
            let is_line_break = c == '\\' && self.symbols[start + 1].0 == 'R';
            if let Some(atom) = atom {
                nodes.push(self.repetition(atom, is_line_break)?);
            }
        }
        Ok(if nodes.len() == 1 { nodes.remove(0) } else { Node::Sequence(nodes) })
    }

    /// Gives `None` for a group that only sets flags.
    fn atom(&mut self) -> Result<Option<Node>> {
        let (flags, terminators) = (self.flags, self.flags.terminators());
        Ok(Some(match self.take().expect("the sequence has peeked") {
            '(' => return self.nested(Self::group),
            '[' => Node::Set(self.nested(Self::class)?),
            '^' if flags.multiline => Node::Anchor(Anchor::LineStart(terminators)),
            '^' => Node::Anchor(Anchor::TextStart),
            '$' if flags.multiline => Node::Anchor(Anchor::LineEnd(terminators)),
            '$' => Node::Anchor(Anchor::LastLineEnd(terminators)),
            '.' => {
                let ends = ['\n', '\r'].into_iter().chain(RARE_TERMINATORS);
                let excluded = ends.filter(|c| !flags.dot_matches_all && terminators.include(*c));
                Node::Set(complement(set_of_chars(excluded)))
            }
            c @ ('*' | '+' | '?') => {
                return self
                    .refuse(format!(r"{c} has nothing to repeat; write \{c} for the character"));
            }
            '\\' => match self.escape()? {
                Escape::Char(c) => self.character(c),
                Escape::Set(set) => Node::Set(set),
                Escape::Other(node) => node,
                Escape::Surrogate(_) => return self.refuse(escape::LONE_SURROGATE),
            },
            c => self.character(c),
        }))
    }

    fn character(&self, c: char) -> Node {
        // Java leaves a letter alone if it has no capital of one character.
        if self.flags.case() == Case::Exact || c == 'ß' {
            return Node::Char(c);
        }
        let cases = property::fold(set_of_chars([c]), self.flags.case());
        if cases.literal().is_some() { Node::Char(c) } else { Node::Set(cases) }
    }

    fn repetition(&mut self, atom: Node, is_line_break: bool) -> Result<Node> {
        let (min, max) = match self.peek() {
            Some('{') => self.counts()?,
            _ if self.eat('?') => (0, Some(1)),
            _ if self.eat('*') => (0, None),
            _ if self.eat('+') => (1, None),
            _ => return Ok(atom),
        };
        let is_lazy = self.eat('?');
        let is_possessive = !is_lazy && self.eat('+');
        // Java never goes back into a round of these: a repeated `\R` keeps CRLF whole.
        let is_sealed = is_line_break || is_possessive && atom.as_set().is_none();
        let atom = if is_sealed { Node::Atomic(Box::new(atom)) } else { atom };
        let repeat = Node::Repeat(Count { min, max, is_lazy }, Box::new(atom));
        Ok(if is_possessive { Node::Atomic(Box::new(repeat)) } else { repeat })
    }

    fn counts(&mut self) -> Result<(u32, Option<u32>)> {
        self.at += 1;
        if !self.peek_raw().is_some_and(|c| c.is_ascii_digit()) {
            return self.refuse(r"{ starts a count such as {2,5}; write \{ for the character");
        }
        let min = self.count()?.unwrap_or_default();
        let max = if self.eat(',') { self.count()? } else { Some(min) };
        if !self.eat('}') {
            return self.refuse("the count is not closed with }");
        }
        if max.is_some_and(|max| max < min) {
            return self.refuse("the count's maximum is below its minimum");
        }
        Ok((min, max))
    }

    fn count(&mut self) -> Result<Option<u32>> {
        let mut count = None;
        while let Some(digit) = self.digit(10) {
            let longer = u64::from(count.unwrap_or(0_u32)) * 10 + u64::from(digit);
            if longer > i32::MAX as u64 {
                return self.refuse("the count is too large");
            }
            count = Some(longer as u32);
        }
        Ok(count)
    }

    fn group(&mut self) -> Result<Option<Node>> {
        let (opening, outer_flags) = (self.at - 1, self.flags);
        let look = |is_behind, sign, body| Node::Look { is_behind, is_negated: sign == '!', body };
        let node = if self.eat('?') {
            match self.take_raw() {
                Some(sign @ ('=' | '!')) => look(false, sign, Box::new(self.alternatives()?)),
                Some('>') => Node::Atomic(Box::new(self.alternatives()?)),
                Some('<') if matches!(self.peek(), Some('=' | '!')) => {
                    let sign = self.take().expect("just peeked");
                    let body = self.alternatives()?;
                    if hides_its_length(&body) {
                        return self
                            .refuse_at(opening, "a lookbehind needs a clear maximum length");
                    }
                    look(true, sign, Box::new(body))
                }
                Some('<') => {
                    let name = self.group_name()?;
                    if self.group_named(&name).is_some() {
                        return self.refuse(format!("two groups are named {name}"));
                    }
                    self.capture(Some(name))?
                }
                Some('P') => return self.refuse("Java names a group with (?<name>...), without P"),
                first => {
                    self.at -= usize::from(first.is_some());
                    self.set_flags()?;
                    match self.take() {
                        Some(')') => return Ok(None),
                        Some(':') => self.alternatives()?,
                        _ => return self.refuse("unknown flag or kind of group after (?"),
                    }
                }
            }
        } else {
            self.capture(None)?
        };
        if !self.eat(')') {
            return self.refuse_at(opening, r"this ( is never closed; write \( for the character");
        }
        self.flags = outer_flags;
        Ok(Some(node))
    }

    fn capture(&mut self, name: Option<String>) -> Result<Node> {
        self.names.push(name);
        Ok(Node::Group(self.names.len() - 1, Box::new(self.alternatives()?)))
    }

    fn group_name(&mut self) -> Result<String> {
        let mut name = String::new();
        while self.peek().is_some_and(|c| c.is_ascii_alphanumeric() || c == '_') {
            name.extend(self.take());
        }
        if self.take() != Some('>') || !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return self
                .refuse("a group's name is a letter, then letters, digits or _, and then >");
        }
        Ok(name)
    }

    fn group_named(&self, wanted: &str) -> Option<usize> {
        self.names.iter().position(|name| name.as_deref() == Some(wanted))
    }

    fn set_flags(&mut self) -> Result<()> {
        let mut is_on = true;
        loop {
            match self.peek() {
                Some('-') if is_on => is_on = false,
                Some('i') => self.flags.ignores_case = is_on,
                Some('u') => self.flags.unicode_case = is_on,
                Some('U') => (self.flags.unicode_classes, self.flags.unicode_case) = (is_on, is_on),
                Some('m') => self.flags.multiline = is_on,
                Some('s') => self.flags.dot_matches_all = is_on,
                Some('d') => self.flags.unix_lines = is_on,
                Some('x') => self.flags.comments = is_on,
                Some('c') if is_on => {
                    return self
                        .refuse_at(self.at, "canonical equivalence, (?c), is not supported");
                }
                Some('c') => {}
                _ => return Ok(()),
            }
            self.at += 1;
        }
    }
}

/// What Java refuses in a lookbehind: it can measure a repeat only if all rounds are alike.
fn hides_its_length(node: &Node) -> bool {
    match node {
        Node::Backreference(..) => true,
        Node::Look { .. } => false,
        Node::Repeat(count, body) if count.max != Some(1) && !matches!(**body, Node::Atomic(_)) => {
            let (least, most) = body.width();
            let is_choice = |node: &Node| matches!(node, Node::Choice(_));
            least != most || most > 0 && body.has(&is_choice) || count.max.is_none() && most > 1
        }
        _ => node.children().iter().any(hides_its_length),
    }
}
