//! A regex replacement. Its escapes and groups are found once, in the text as the user wrote it, so
//! nothing that comes from a group or an expression is ever interpreted.

use std::borrow::Cow;

use anyhow::bail;

use super::draft::Draft;
use crate::expression::{Embedded, EvalError, Expression, Part};
use crate::flowfile::Scope;
use crate::java::regex::{Groups, Regex, group_reference};
use crate::stage::{self, Error};

#[derive(Clone)]
pub struct Template {
    pieces: Vec<Piece>,
    /// The named groups that its expressions may read, with their numbers.
    pub named_groups: Vec<(String, usize)>,
}

/// What the expressions of one FlowFile read.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub scope: &'a (dyn Scope + Sync),
    /// Plain input has no attributes that could be optional, so a missing name is a mistake.
    pub are_required: bool,
}

impl Names<'_> {
    pub fn text_of(self, expression: &Embedded, limit: usize) -> stage::Result<String> {
        let mut text = String::new();
        let write = if self.are_required { Embedded::write_required } else { Embedded::write };
        write(expression, self.scope, limit, &mut text).map_err(Error::failed).map(|()| text)
    }

    pub fn evaluate(self, expression: &Expression, limit: usize) -> stage::Result<String> {
        let text = if self.are_required { Expression::required_text } else { Expression::text };
        text(expression, self.scope, limit).map_err(Error::failed)
    }
}

#[derive(Clone)]
enum Piece {
    Text(String),
    Group(usize),
    Expression(Embedded),
}

impl Template {
    /// Without `has_escapes`, a backslash is plain text.
    pub fn new(
        replacement: &Expression,
        search: &Regex,
        has_escapes: bool,
    ) -> anyhow::Result<Template> {
        let group_count = search.group_count();
        let named_groups = (1..=group_count).filter_map(|group| {
            let name = search.group_name(group).filter(|name| replacement.may_read(name))?;
            Some((name.to_owned(), group))
        });
        let mut template = Template { pieces: Vec::new(), named_groups: named_groups.collect() };
        for part in replacement.parts() {
            match part {
                Part::Text(text) => template.add_source(text, group_count, has_escapes)?,
                Part::Embedded(embedded) => {
                    template.pieces.push(Piece::Expression(embedded.clone()))
                }
            }
        }
        Ok(template)
    }

    pub fn of_text(text: String) -> Template {
        Template { pieces: vec![Piece::Text(text)], named_groups: Vec::new() }
    }

    /// A `$` that names no group, and a `\` with nothing to escape, stand for themselves.
    fn add_source(
        &mut self,
        source: &str,
        group_count: usize,
        has_escapes: bool,
    ) -> anyhow::Result<()> {
        let mut rest = source.chars();
        while let Some(c) = rest.next() {
            let reference = (c == '$').then(|| group_reference(rest.as_str(), group_count));
            if let Some((group, digits)) = reference.flatten().filter(|it| it.0 <= group_count) {
                self.pieces.push(Piece::Group(group));
                rest.nth(digits - 1);
                continue;
            }
            let c = match (has_escapes && c == '\\').then(|| rest.next()).flatten() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some(digit @ '0'..='9') => bail!(
                    r"--replacement: a group is written ${digit}, not \{digit}; for a backslash write \\"
                ),
                escaped => escaped.unwrap_or(c),
            };
            match self.pieces.last_mut() {
                Some(Piece::Text(text)) => text.push(c),
                _ => self.pieces.push(Piece::Text(c.to_string())),
            }
        }
        Ok(())
    }

    pub fn may_read(&self, name: &str) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Expression(it) if it.may_read(name)))
    }

    pub fn is_sequential(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Expression(it) if it.is_sequential()))
    }

    pub fn reads_group(&self, group: usize) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Group(it) if *it == group))
            || self.may_read(&format!("${group}"))
    }

    /// Whether the whole match is all that it can need.
    pub fn ignores_groups(&self) -> bool {
        self.pieces.iter().all(|piece| matches!(piece, Piece::Text(_) | Piece::Group(0)))
    }

    #[inline]
    pub fn expand(&self, groups: Groups, names: Names<'_>, draft: &mut Draft) -> stage::Result<()> {
        self.pieces.iter().try_for_each(|piece| match piece {
            Piece::Text(text) => draft.push(text),
            Piece::Group(group) => draft.push(groups.get(*group).unwrap_or_default()),
            Piece::Expression(embedded) => {
                let named = &self.named_groups;
                let scope = WithGroups { groups, named, flowfile: names.scope, unmatched: None };
                draft.push_result(|limit, out| match names.are_required {
                    true => scope.write_required(embedded, limit, out),
                    false => embedded.write(&scope, limit, out),
                })
            }
        })
    }

    /// The result of a template that reads no group.
    pub fn without_match(&self, names: Names<'_>, limit: usize) -> stage::Result<String> {
        let mut result = String::new();
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => result.push_str(text),
                Piece::Group(_) => {}
                Piece::Expression(embedded) => result += &names.text_of(embedded, limit)?,
            }
        }
        Ok(result)
    }
}

/// A FlowFile with the groups of a match as its attributes `$0`, `$1` and so on, and by their names.
#[derive(Clone, Copy)]
struct WithGroups<'a> {
    groups: Groups<'a, 'a>,
    named: &'a [(String, usize)],
    flowfile: &'a dyn Scope,
    /// What a group is that took no part in the match.
    unmatched: Option<&'static str>,
}

impl WithGroups<'_> {
    /// A group that took no part is null, but is no mistake.
    fn write_required(
        self,
        it: &Embedded,
        limit: usize,
        out: &mut String,
    ) -> Result<(), EvalError> {
        it.write_required(&self, limit, out).or_else(|_| {
            it.write_required(
                &WithGroups { unmatched: Some(""), ..self },
                limit,
                &mut String::new(),
            )?;
            it.write(&self, limit, out)
        })
    }
}

impl Scope for WithGroups<'_> {
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        let group = |number| self.groups.get(number).or(self.unmatched).map(Cow::Borrowed);
        match name.strip_prefix('$').and_then(|number| number.parse().ok()) {
            Some(number) => group(number),
            None => (self.flowfile.get(name))
                .or_else(|| group(self.named.iter().find(|(named, _)| named == name)?.1)),
        }
    }

    fn names(&self) -> Vec<&str> {
        self.flowfile.names()
    }
}
