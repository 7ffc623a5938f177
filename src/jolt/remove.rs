//! `remove`: takes members and elements out.

use smallvec::SmallVec;

use super::source::Source;
use super::syntax::{Glob, index};
use super::tree::{Entry, Id, Text, Tree, Value};
use super::{Fault, Result};

/// A key with no rules under it is removed.
pub struct Rules(Vec<(Key, Option<Rules>)>);

enum Key {
    /// With the index that it spells.
    Literal(Text, Option<usize>),
    Glob(Glob),
}

impl Rules {
    pub fn compile(spec: Id, source: &mut Source) -> Result<Rules, Fault> {
        let mut rules = Vec::new();
        source.each_member(spec, |source, keys, value| {
            for key in keys.trim_end_matches('|').split('|') {
                let key = match key.contains('*') {
                    true => Key::Glob(Glob::without_escapes(key, source)),
                    false => Key::Literal(source.text(key)?, index(&source.fill(key))),
                };
                let inner = match value {
                    Value::Object(inner) => Some(Rules::compile(inner, source)?),
                    Value::Text(text) if source.tree.str(text).trim().is_empty() => None,
                    _ => return Err(r#"expected "" to remove this key, or more rules"#.into()),
                };
                rules.push((key, inner));
            }
            Ok(())
        })?;
        Ok(Rules(rules))
    }

    pub fn apply(&self, value: Value, tree: &mut Tree) {
        let Some(id) = value.container() else { return };
        let entries = SmallVec::<[Entry; 16]>::from_slice(tree.entries(id));
        let mut kept = SmallVec::<[Entry; 16]>::new();
        for (position, entry) in entries.into_iter().enumerate() {
            let mut stays = true;
            for (key, inner) in &self.0 {
                let matches = match (key, value) {
                    (Key::Literal(key, _), Value::Object(_)) => tree.are_equal(*key, entry.key),
                    (Key::Glob(glob), Value::Object(_)) => glob.matches(tree.str(entry.key)),
                    (Key::Literal(_, index), _) => *index == Some(position),
                    (Key::Glob(glob), _) => glob.takes_all(),
                };
                match inner {
                    Some(inner) if matches => inner.apply(entry.value, tree),
                    _ => stays &= !matches,
                }
            }
            kept.extend(stays.then_some(entry));
        }
        // A container that holds itself may have lost entries in the calls above. Those must not
        // come back.
        if kept.len() < tree.len(id) {
            tree.rearrange(value, &kept);
        }
    }
}
