//! Changing what a path leads to, by splicing the document's text.

use std::collections::BTreeMap;
use std::ops::Range;

use super::evaluate::{Evaluator, PathMatch};
use super::tree::Step;
use super::{Path, PathError};
use crate::json::string::quote;
use crate::json::{Document, Kind, Node};

/// New values are given as JSON.
#[derive(Clone, Copy)]
pub enum Edit<'a> {
    /// Replaces values that exist.
    Set(&'a str),
    /// Appends to arrays.
    Add(&'a str),
    /// Sets a member of objects.
    Put {
        name: &'a str,
        json: &'a str,
    },
    Delete,
}

/// Text to put in place of a stretch of the document; without any, the stretch is a part to drop.
type Splice<'a> = (Range<usize>, Option<[&'a str; 4]>);

impl Path {
    /// The whole new document, of up to `limit` bytes, or `None` if the path matches nothing.
    pub fn edit(
        &self,
        document: &Document<'_>,
        edit: Edit<'_>,
        limit: usize,
    ) -> Result<Option<String>, PathError> {
        let evaluator = Evaluator::new(self, document.root(), limit);
        let targets = self.targets(&evaluator, document.root())?;
        if targets.is_empty() {
            return Ok(None);
        }
        let name = if let Edit::Put { name, .. } = edit { quote(name) } else { String::new() };
        let splices = targets.into_iter().filter_map(|node| splice(node, edit, &name).transpose());
        let mut splices = splices.collect::<Result<Vec<_>, _>>()?;
        splices.sort_by_key(|(range, _)| range.start);

        let (old, mut new, mut copied) = (document.root().json(), String::new(), 0);
        for (range, replacement) in splices {
            // It lies inside something that has been replaced or dropped.
            if range.start < copied {
                continue;
            }
            evaluator.extend(&mut new, &old[copied..range.start])?;
            copied = range.end;
            match replacement {
                Some(parts) => {
                    parts.iter().try_for_each(|part| evaluator.extend(&mut new, part))?
                }
                None if old[copied..].starts_with(',') => copied += 1,
                None => new.truncate(new.strip_suffix(',').map_or(new.len(), str::len)),
            }
        }
        evaluator.extend(&mut new, &old[copied..])?;
        Ok(Some(new))
    }

    /// Each match once.
    fn targets<'d>(
        &self,
        evaluator: &Evaluator,
        root: Node<'d>,
    ) -> Result<Vec<Node<'d>>, PathError> {
        let mut steps = self.steps.clone();
        if let Some(last) = steps.last_mut()
            && let Step::Pick(names) = last
        {
            *last = Step::Names(std::mem::take(names));
        }
        let mut targets = BTreeMap::new();
        evaluator.visit(&steps, root, &mut |hit| {
            let PathMatch::Node(node) = hit else {
                return Err(
                    PathError::Unfit("a function's result cannot be changed".to_owned()).into()
                );
            };
            targets.insert(node.range().start, node);
            Ok(())
        })?;
        Ok(targets.into_values().collect())
    }
}

fn splice<'a>(
    node: Node<'_>,
    edit: Edit<'a>,
    name: &'a str,
) -> Result<Option<Splice<'a>>, PathError> {
    let Range { start, end } = node.range();
    let before_closer = end - 1..end - 1;
    let comma = if end - start > 2 { "," } else { "" };
    let needs = |wanted: &str| {
        let found = node.kind().described();
        Err(PathError::Unfit(format!("the path must lead to {wanted}, not to {found}")))
    };
    Ok(Some(match (edit, node.kind()) {
        (Edit::Set(_) | Edit::Delete, _) if start == 0 => {
            return Err(PathError::Unfit("the path must lead inside the document".to_owned()));
        }
        (Edit::Set(json), _) => (start..end, Some([json, "", "", ""])),
        (Edit::Delete, _) => (node.name().unwrap_or(node).range().start..end, None),
        (_, Kind::Null) => return Ok(None),
        (Edit::Add(json), Kind::Array) => (before_closer, Some([comma, json, "", ""])),
        (Edit::Add(_), _) => return needs("an array"),
        (Edit::Put { json, .. }, Kind::Object) => {
            match node.members().filter(|(other, _)| other.json() == name).last() {
                Some((_, value)) => (value.range(), Some([json, "", "", ""])),
                None => (before_closer, Some([comma, name, ":", json])),
            }
        }
        (Edit::Put { .. }, _) => return needs("an object"),
    }))
}
