//! A regex replacement. Its escapes and groups are found once, in the text as the user wrote it, so
//! nothing that comes from a group or an expression is ever interpreted.

use std::borrow::Cow;

use anyhow::bail;

use super::draft::Draft;
use crate::expression::{Embedded, Expression, Part};
use crate::flowfile::Scope;
use crate::java::regex::{Groups, group_reference};
use crate::stage::{self, Error};

#[derive(Clone)]
pub struct Template(Vec<Piece>);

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
        group_count: usize,
        has_escapes: bool,
    ) -> anyhow::Result<Template> {
        let mut template = Template(Vec::new());
        for part in replacement.parts() {
            match part {
                Part::Text(text) => template.add_source(text, group_count, has_escapes)?,
                Part::Embedded(embedded) => template.0.push(Piece::Expression(embedded.clone())),
            }
        }
        Ok(template)
    }

    pub fn of_text(text: String) -> Template {
        Template(vec![Piece::Text(text)])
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
                self.0.push(Piece::Group(group));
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
            match self.0.last_mut() {
                Some(Piece::Text(text)) => text.push(c),
                _ => self.0.push(Piece::Text(c.to_string())),
            }
        }
        Ok(())
    }

    pub fn may_read(&self, name: &str) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Expression(it) if it.may_read(name)))
    }

    pub fn is_sequential(&self) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Expression(it) if it.is_sequential()))
    }

    pub fn reads_group(&self, group: usize) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Group(it) if *it == group))
            || self.may_read(&format!("${group}"))
    }

    /// Whether the whole match is all that it can need.
    pub fn ignores_groups(&self) -> bool {
        self.0.iter().all(|piece| matches!(piece, Piece::Text(_) | Piece::Group(0)))
    }

    #[inline]
    pub fn expand(
        &self,
        groups: Groups,
        flowfile: &dyn Scope,
        draft: &mut Draft,
    ) -> stage::Result<()> {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Text(text) => draft.push(text),
            Piece::Group(group) => draft.push(groups.get(*group).unwrap_or_default()),
            Piece::Expression(embedded) => {
                draft.push_result(embedded, &WithGroups { groups, flowfile })
            }
        })
    }

    /// The result of a template that reads no group.
    pub fn without_match(&self, flowfile: &dyn Scope, limit: usize) -> stage::Result<String> {
        let mut result = String::new();
        for piece in &self.0 {
            match piece {
                Piece::Text(text) => result.push_str(text),
                Piece::Group(_) => {}
                Piece::Expression(embedded) => {
                    embedded.write(flowfile, limit, &mut result).map_err(Error::failed)?;
                }
            }
        }
        Ok(result)
    }
}

/// A FlowFile with the groups of a match as its attributes `$0`, `$1` and so on.
struct WithGroups<'a> {
    groups: Groups<'a, 'a>,
    flowfile: &'a dyn Scope,
}

impl Scope for WithGroups<'_> {
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        match name.strip_prefix('$').and_then(|number| number.parse().ok()) {
            Some(group) => self.groups.get(group).map(Cow::Borrowed),
            None => self.flowfile.get(name),
        }
    }

    fn names(&self) -> Vec<&str> {
        self.flowfile.names()
    }
}
