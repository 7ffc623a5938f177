//! Java's regex dialect.
//!
//! `parse` makes a `tree`. Plain text is searched for as such, most other trees become an
//! `automaton`, and the rest a `program` for the `backtrack`er.

mod anchor;
mod automaton;
mod backtrack;
mod error;
mod parse;
mod program;
mod property;
mod replace;
#[cfg(test)]
mod tests;
mod tree;

use std::ops::Range;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use memchr::memmem::Finder;
use regex_automata::util::primitives::NonMaxUsize;

pub use error::{MatchError, PatternError};
pub use replace::group_reference;

use automaton::{Automata, Automaton};
use backtrack::{Scratch, Search};
use program::Program;
use tree::{Anchor, Node};

/// One end of a group, if that took part in the match.
type Slot = Option<NonMaxUsize>;

/// Once finding groups has taken this much, the automaton finds them, which keeps the time linear.
const GROUP_STEPS_PER_BYTE: usize = 16;

/// A compiled pattern. Clones share everything.
#[derive(Clone, Debug)]
pub struct Regex(Arc<Compiled>);

#[derive(Debug)]
struct Compiled {
    source: String,
    tree: Node,
    /// One entry for each group, from group 0 on.
    names: Vec<Option<String>>,
    /// Finds text that every match holds.
    required: Finder<'static>,
    /// That text is all there is to the pattern.
    is_literal: bool,
    automata: Automata,
    program: OnceLock<Program>,
    whole: OnceLock<Regex>,
}

impl Regex {
    pub fn new(pattern: &str) -> Result<Regex, PatternError> {
        let (tree, names) = parse::parse(pattern)?;
        Ok(Regex::of_tree(pattern, tree, names))
    }

    /// Matches just `text`.
    pub fn literal(text: &str) -> Regex {
        Regex::of_tree(text, Node::literal(text), vec![None])
    }

    /// A pattern that matches just `text`, also as part of another.
    pub fn quote(text: &str) -> String {
        format!(r"\Q{}\E", text.replace(r"\E", r"\E\\E\Q"))
    }

    fn of_tree(source: &str, tree: Node, names: Vec<Option<String>>) -> Regex {
        let literal = tree.as_literal();
        Regex(Arc::new(Compiled {
            source: source.to_owned(),
            is_literal: literal.is_some(),
            required: Finder::new(&literal.unwrap_or_else(|| tree.required_text())).into_owned(),
            automata: Automata::new(&tree, names.len() - 1),
            program: OnceLock::new(),
            whole: OnceLock::new(),
            tree,
            names,
        }))
    }

    pub fn as_str(&self) -> &str {
        &self.0.source
    }

    /// The number of groups, not counting group 0.
    pub fn group_count(&self) -> usize {
        self.0.names.len() - 1
    }

    pub fn group_name(&self, group: usize) -> Option<&str> {
        self.0.names.get(group)?.as_deref()
    }

    /// Whether it is of no use on a text without line ends.
    pub fn needs_line_end(&self) -> bool {
        self.0.tree.needs_line_end()
    }

    /// The first place in `text` that could lie in a match. Whatever part of `text` is then
    /// searched, no match ends before it.
    #[inline]
    pub fn first_candidate(&self, text: &str) -> Option<usize> {
        self.0.required.find(text.as_bytes())
    }

    /// Whether it matches somewhere, as Java's `find`.
    pub fn is_match(&self, text: &str) -> Result<bool, MatchError> {
        Ok(self.matches(text).without_groups().next_match()?.is_some())
    }

    /// Whether it matches all of `text`, as Java's `matches`.
    pub fn is_whole_match(&self, text: &str) -> Result<bool, MatchError> {
        if self.0.is_literal {
            return Ok(text.as_bytes() == self.0.required.needle());
        }
        self.anchored().is_match(text)
    }

    /// The groups, from group 0 on, if it matches all of `text`.
    pub fn whole_match<'t>(
        &self,
        text: &'t str,
    ) -> Result<Option<Vec<Option<&'t str>>>, MatchError> {
        let mut matches = self.anchored().matches(text);
        Ok(matches
            .next_match()?
            .map(|groups| (0..=self.group_count()).map(|at| groups.get(at)).collect()))
    }

    fn anchored(&self) -> &Regex {
        let Compiled { source, tree, names, whole, .. } = &*self.0;
        whole.get_or_init(|| {
            let [start, end] = [Anchor::TextStart, Anchor::TextEnd].map(Node::Anchor);
            Regex::of_tree(source, Node::Sequence(vec![start, tree.clone(), end]), names.clone())
        })
    }

    /// The matches in `text`, from left to right.
    pub fn matches<'r, 't>(&'r self, text: &'t str) -> Matches<'r, 't> {
        let mut matches = Matches {
            regex: &self.0,
            automaton: None,
            text,
            next_start: None,
            previous_end: 0,
            wants_groups: self.group_count() > 0,
            allowance: 0,
            slots: vec![None; (self.0.names.len() + 1) * 2],
            scratch: Scratch::default(),
        };
        matches.restart(text);
        matches
    }
}

impl FromStr for Regex {
    type Err = PatternError;

    fn from_str(pattern: &str) -> Result<Regex, PatternError> {
        Regex::new(pattern)
    }
}

pub struct Matches<'r, 't> {
    regex: &'r Compiled,
    automaton: Option<&'r Automaton>,
    text: &'t str,
    next_start: Option<usize>,
    previous_end: usize,
    wants_groups: bool,
    /// The steps that the backtracker may still spend on groups in this text.
    allowance: usize,
    slots: Vec<Slot>,
    scratch: Scratch,
}

impl<'t> Matches<'_, 't> {
    /// Promises to ask only for group 0, which is quicker to find.
    pub fn without_groups(self) -> Self {
        Matches { wants_groups: false, ..self }
    }

    /// Starts over on another text, with the memory that this one used.
    #[inline]
    pub fn restart(&mut self, text: &'t str) {
        let regex = self.regex;
        (self.text, self.next_start, self.previous_end) = (text, Some(0), 0);
        if !regex.is_literal {
            self.allowance = text.len().saturating_add(64).saturating_mul(GROUP_STEPS_PER_BYTE);
            self.automaton = regex.automata.for_text(&regex.tree, text);
        }
    }

    #[inline]
    pub fn next_match(&mut self) -> Result<Option<Groups<'_, 't>>, MatchError> {
        let Some(start) = self.next_start.take() else { return Ok(None) };
        if !self.find(start)? {
            return Ok(None);
        }
        let groups = Groups { text: self.text, slots: &self.slots[..self.regex.names.len() * 2] };
        let found = groups.range();
        self.previous_end = found.end;
        // As in Java, an empty match may follow another match, but not an empty one.
        self.next_start = if found.is_empty() {
            self.text[found.end..].chars().next().map(|c| found.end + c.len_utf8())
        } else {
            Some(found.end)
        };
        Ok(Some(groups))
    }

    #[inline]
    fn find(&mut self, mut start: usize) -> Result<bool, MatchError> {
        let (regex, text) = (self.regex, self.text);
        if let Some(automaton) = self.automaton {
            let backtracks = self.wants_groups && self.allowance > 0;
            let is_found =
                automaton.find(text, start, &mut self.slots, self.wants_groups && !backtracks);
            let reaches_end = self.slots[1] == NonMaxUsize::new(text.len());
            if !(is_found && reaches_end && automaton.is_loose_at_end) {
                if is_found && backtracks {
                    self.find_groups(automaton);
                }
                return Ok(is_found);
            }
            start = self.slots[0].map_or(start, |start| start.get());
        }
        let Some(offset) = regex.required.find(&text.as_bytes()[start..]) else {
            return Ok(false);
        };
        if regex.is_literal {
            let ends = [start + offset, start + offset + regex.required.needle().len()];
            self.slots[..2].copy_from_slice(&ends.map(NonMaxUsize::new));
            return Ok(true);
        }
        let search = Search::new(regex.program(), text, self.previous_end, &mut self.scratch);
        Ok(search.find(start, &mut self.slots)?)
    }

    /// For the match that `automaton` has just found.
    #[inline]
    fn find_groups(&mut self, automaton: &Automaton) {
        let start = self.slots[0].expect("a match has a start").get();
        let search =
            Search::new(self.regex.program(), self.text, self.previous_end, &mut self.scratch);
        if !search.find_groups(start, &mut self.slots, &mut self.allowance) {
            automaton.find(self.text, start, &mut self.slots, true);
        }
    }
}

impl Compiled {
    fn program(&self) -> &Program {
        self.program.get_or_init(|| Program::new(&self.tree, self.names.len() - 1))
    }
}

/// One match.
#[derive(Clone, Copy)]
pub struct Groups<'m, 't> {
    text: &'t str,
    slots: &'m [Slot],
}

impl<'t> Groups<'_, 't> {
    /// Where the whole match is.
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.span(0).expect("a match has both ends")
    }

    /// The text of a group, if it exists and took part.
    #[inline]
    pub fn get(&self, group: usize) -> Option<&'t str> {
        self.span(group).map(|span| &self.text[span])
    }

    #[inline]
    fn span(&self, group: usize) -> Option<Range<usize>> {
        let ends = self.slots.chunks_exact(2).nth(group)?;
        Some(ends[0]?.get()..ends[1]?.get())
    }
}
