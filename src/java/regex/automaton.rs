//! The translation to the `regex` crate's engine, which matches in linear time.
//!
//! Its anchors mean what Java's do on most texts but not on all, so [`Automata::for_text`] decides
//! for each text.

use std::sync::OnceLock;

use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::{Input, meta};
use regex_syntax::hir::{Capture, Class, Hir, Look, Repetition};

use super::Slot;
use super::anchor::is_combining_mark;
use super::tree::{Anchor, Node, RARE_TERMINATORS, Terminators, set_of_chars};

#[derive(Debug)]
pub struct Automata {
    group_count: usize,
    has_last_line_end: bool,
    has_line_anchor: bool,
    has_line_start: bool,
    has_boundary: bool,
    has_non_boundary: bool,
    /// One for texts where `$` can only mean the very end, and one for the rest.
    built: [OnceLock<Option<Automaton>>; 2],
}

#[derive(Debug)]
pub struct Automaton {
    regex: meta::Regex,
    /// The slot that notes where `$` matched, if the automaton goes on over a final terminator.
    end_slot: Option<usize>,
    /// Java's `(?m)^` does not match at the end of the text, and this one's does.
    pub is_loose_at_end: bool,
}

impl Automata {
    pub fn new(tree: &Node, group_count: usize) -> Self {
        let has = |test: fn(Anchor) -> bool| {
            tree.has(&|node| matches!(node, Node::Anchor(anchor) if test(*anchor)))
        };
        Automata {
            group_count,
            has_last_line_end: has(|anchor| matches!(anchor, Anchor::LastLineEnd(_))),
            has_line_anchor: has(|a| matches!(a, Anchor::LineStart(_) | Anchor::LineEnd(_))),
            has_line_start: has(|anchor| matches!(anchor, Anchor::LineStart(_))),
            has_boundary: has(|anchor| matches!(anchor, Anchor::Word { is_unicode: false, .. })),
            has_non_boundary: has(|anchor| matches!(anchor, Anchor::Word { is_negated: true, .. })),
            built: Default::default(),
        }
    }

    /// The automaton that matches `text` as Java would, if there is one.
    #[inline]
    pub fn for_text(&self, tree: &Node, text: &str) -> Option<&Automaton> {
        let minds_characters = self.has_line_anchor || self.has_boundary || self.has_non_boundary;
        let is_misread = |c| {
            self.has_non_boundary
                || self.has_line_anchor && RARE_TERMINATORS.contains(&c)
                || self.has_boundary && is_combining_mark(c)
        };
        if minds_characters && !text.is_ascii() && text.chars().any(is_misread) {
            return None;
        }
        let is_terminated =
            self.has_last_line_end && text.ends_with(|c| Terminators::All.include(c));
        let build = || {
            let end_group = is_terminated.then_some(self.group_count + 1);
            let hir = translate(tree, end_group, true)?;
            Some(Automaton {
                // Only its size can fail, as with huge counts.
                regex: meta::Builder::new().build_from_hir(&hir).ok()?,
                end_slot: end_group.map(|group| group * 2),
                is_loose_at_end: self.has_line_start,
            })
        };
        self.built[usize::from(is_terminated)].get_or_init(build).as_ref()
    }
}

impl Automaton {
    /// Searches from `start`. There must be two `slots` more than the groups need.
    #[inline]
    pub fn find(&self, text: &str, start: usize, slots: &mut [Slot], wants_groups: bool) -> bool {
        let input = Input::new(text).range(start..);
        slots.fill(None);
        if !wants_groups && self.end_slot.is_none() {
            let Some(found) = self.regex.search(&input) else { return false };
            slots[..2].copy_from_slice(&[found.start(), found.end()].map(NonMaxUsize::new));
            return true;
        }
        let is_found = self.regex.search_slots(&input, slots).is_some();
        if let Some(end) = self.end_slot.and_then(|slot| slots[slot]) {
            slots.iter_mut().flatten().for_each(|position| *position = end.min(*position));
        }
        is_found
    }
}

/// `is_last` tells that nothing in the pattern follows this node.
fn translate(node: &Node, end_group: Option<usize>, is_last: bool) -> Option<Hir> {
    Some(match node {
        Node::Char(c) => Hir::literal(c.to_string().into_bytes()),
        Node::Set(set) => Hir::class(Class::Unicode(set.clone())),
        Node::Anchor(Anchor::LastLineEnd(ends)) => match end_group {
            None => Hir::look(Look::End),
            Some(group) if is_last => final_terminator(*ends, group),
            Some(_) => return None,
        },
        Node::Anchor(anchor) => Hir::look(look(*anchor)?),
        Node::Sequence(nodes) => {
            let parts = nodes.iter().zip(1..).map(|(node, position)| {
                translate(node, end_group, is_last && position == nodes.len())
            });
            Hir::concat(parts.collect::<Option<_>>()?)
        }
        Node::Choice(branches) => {
            let parts = branches.iter().map(|branch| translate(branch, end_group, is_last));
            Hir::alternation(parts.collect::<Option<_>>()?)
        }
        Node::Group(group, body) => capture(*group, translate(body, end_group, is_last)?),
        // Java leaves a loop after a round that matched nothing, where the automaton goes on.
        Node::Repeat(count, body) if count.max != Some(1) && body.width().0 == 0 => return None,
        Node::Repeat(count, body) => Hir::repetition(Repetition {
            min: count.min,
            max: count.max,
            greedy: !count.is_lazy,
            sub: Box::new(translate(body, end_group, false)?),
        }),
        Node::Atomic(_) | Node::Look { .. } | Node::Backreference(..) => return None,
    })
}

fn look(anchor: Anchor) -> Option<Look> {
    Some(match anchor {
        Anchor::TextStart => Look::Start,
        Anchor::TextEnd => Look::End,
        Anchor::LineStart(Terminators::All) => Look::StartCRLF,
        Anchor::LineStart(Terminators::Unix) => Look::StartLF,
        Anchor::LineEnd(Terminators::All) => Look::EndCRLF,
        Anchor::LineEnd(Terminators::Unix) => Look::EndLF,
        Anchor::Word { is_unicode: false, is_negated: false } => Look::WordAscii,
        Anchor::Word { is_unicode: false, is_negated: true } => Look::WordAsciiNegate,
        Anchor::Word { is_unicode: true, is_negated: false } => Look::WordUnicode,
        Anchor::Word { is_unicode: true, is_negated: true } => Look::WordUnicodeNegate,
        Anchor::LastLineEnd(_) | Anchor::PreviousMatch => return None,
    })
}

fn capture(group: usize, body: Hir) -> Hir {
    Hir::capture(Capture { index: group as u32, name: None, sub: Box::new(body) })
}

/// `$` without lookahead: an empty group, then any terminator, then the end.
fn final_terminator(ends: Terminators, group: usize) -> Hir {
    let one_of = |chars: &[char]| Hir::class(Class::Unicode(set_of_chars(chars.iter().copied())));
    let mut endings = vec![Hir::empty()];
    if ends == Terminators::Unix {
        endings.push(one_of(&['\n']));
    } else {
        let common = Hir::alternation(vec![Hir::literal(*b"\r\n"), one_of(&['\r', '\n'])]);
        endings.push(Hir::concat(vec![Hir::look(Look::EndCRLF), common]));
        endings.push(one_of(&RARE_TERMINATORS));
    }
    Hir::concat(vec![capture(group, Hir::empty()), Hir::alternation(endings), Hir::look(Look::End)])
}
