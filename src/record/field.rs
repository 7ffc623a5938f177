//! A field as every flag and expression names it.

use std::str::FromStr;

use anyhow::{Context as _, ensure};
use smallvec::smallvec;

use super::fields::{Field, Record};
use super::path::{Context, LONGEST_PATH, Locations, Path, Step};
use super::schema::{DataType, Schema};
use super::value::{Location, Value};

/// A key or a column of just that name, if there is one. Otherwise a RecordPath, or a name such as
/// `a.b` or `a[0]`, whose keys may hold dots themselves.
#[derive(Clone)]
pub struct FieldName {
    pub spelling: String,
    pub(super) path: Path,
    form: Form,
    /// What it is called in the input, if this is the name that `--rename` gives it.
    former: Option<Box<FieldName>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Key,
    Dotted,
    Path,
}

impl FromStr for FieldName {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        Ok(Self::parse_start(text, "")?.0)
    }
}

impl FieldName {
    pub(super) fn of_path(spelling: String, path: Path) -> Self {
        FieldName { spelling, path, form: Form::Path, former: None }
    }

    /// The name at the start of `text`, up to `stop`, and what follows that.
    pub fn parse_start<'t>(
        text: &'t str,
        stop: &'static str,
    ) -> anyhow::Result<(Self, Option<&'t str>)> {
        let text = text.trim_start();
        if let Some(rest) = text.strip_prefix("$.") {
            let name = rest.split(|it| stop.contains(it)).next().unwrap_or(rest);
            anyhow::bail!(
                "a field is not named by a JsonPath; did you mean /{}?",
                name.replace('.', "/")
            );
        }
        let (path, form, rest) = if text.starts_with('/') || text.starts_with("../") {
            let (path, rest) =
                Path::parse_start(text, stop).with_context(|| format!("in {text:?}"))?;
            (path, Form::Path, rest)
        } else {
            let (name, rest) =
                text.split_at(text.find(|it| stop.contains(it)).unwrap_or(text.len()));
            let form = if name.contains(['.', '[']) { Form::Dotted } else { Form::Key };
            (Path::new(steps_of(name.trim())), form, rest)
        };
        let spelling = text[..text.len() - rest.len()].trim().to_owned();
        ensure!(!spelling.is_empty(), "{text:?} leaves out the name of a field");
        let after = rest.trim_start().strip_prefix(stop).filter(|_| !stop.is_empty());
        ensure!(after.is_some() || rest.trim().is_empty(), "{rest:?} cannot follow {spelling}");
        Ok((FieldName { spelling, path, form, former: None }, after))
    }

    /// Reads `A,B`.
    pub fn parse_list(text: &str) -> anyhow::Result<Vec<Self>> {
        let (mut names, mut rest) = (Vec::new(), Some(text));
        while let Some(text) = rest {
            let name;
            (name, rest) = Self::parse_start(text, ",")?;
            ensure!(!name.is_root(), "{text:?} leaves out the name of a field");
            names.push(name);
        }
        Ok(names)
    }

    pub(super) fn is_root(&self) -> bool {
        self.path.steps().is_empty()
    }

    /// Whether it is a RecordPath, which is taken at its word.
    pub(super) fn is_path(&self) -> bool {
        self.form == Form::Path
    }

    pub(super) fn was_called(&mut self, former: &FieldName) {
        self.former = Some(former.clone().into());
    }

    /// As the name of a column.
    pub fn label(&self) -> String {
        let keys = self.path.keys().filter(|_| self.is_path());
        keys.map_or_else(|| self.spelling.clone(), |keys| keys.join("."))
    }

    /// Where it is in `record`. A key after a list is looked for in each element.
    #[inline]
    pub(super) fn select(&self, record: &Value, context: &Context) -> Result<Locations, String> {
        self.select_from(record, &[], context)
    }

    /// As [`select`](Self::select). A relative path starts `here`.
    #[inline]
    pub(super) fn select_from(
        &self,
        record: &Value,
        here: &[u32],
        context: &Context,
    ) -> Result<Locations, String> {
        let found = match (self.form, record) {
            (Form::Key, Value::Record(fields)) if fields.is_narrow() => {
                let all = (0..).zip(fields.fields());
                let named =
                    all.filter(|(_, it)| it.name == self.spelling && !it.value.is_missing());
                named.map(|(at, _)| smallvec![at]).collect()
            }
            (Form::Dotted, _) => {
                let mut found = Locations::new();
                resolve(record, &self.spelling, &mut Location::new(), &mut found);
                found
            }
            (Form::Path, Value::Record(fields)) if let Some(at) = self.own_key(fields) => {
                smallvec![smallvec![at as u32]]
            }
            _ => self.path.select(record, here, context)?,
        };
        match &self.former {
            Some(former) if found.is_empty() => former.select(record, context),
            _ => Ok(found),
        }
    }

    /// The position of a key of just this name.
    #[inline]
    pub(super) fn own_key(&self, record: &Record) -> Option<usize> {
        record.position(&self.spelling).filter(|&at| !record.fields()[at].value.is_missing())
    }

    /// Where it is in the usual case: a plain key that `record` has once, if only as missing.
    #[inline]
    pub(super) fn sole_key(&self, record: &Value) -> Option<u32> {
        let is_plain = self.form == Form::Key && self.former.is_none();
        let fields = record.as_record().filter(|it| is_plain && it.is_narrow())?.fields();
        let mut named = (0..).zip(fields).filter(|(_, field)| field.name == self.spelling);
        named.next().map(|(at, _)| at).filter(|_| named.next().is_none())
    }

    /// As [`select`](Self::select), adding the field if it is missing.
    #[inline]
    pub(super) fn make<'a>(
        &'a self,
        record: &mut Value<'a>,
        context: &Context,
    ) -> Result<Locations, String> {
        let is_named = |fields: &Record| fields.position(&self.spelling);
        let found = match (self.form, record.as_record().and_then(is_named)) {
            (Form::Dotted, Some(at)) => smallvec![smallvec![at as u32]],
            (Form::Path, _) => Locations::new(),
            _ => self.select(record, context)?,
        };
        let may_miss_some = found.first().is_some_and(|at| self.is_in_each_element(record, at));
        match record {
            _ if !found.is_empty() && !may_miss_some => Ok(found),
            // With nothing to lead into, a name is a key as it stands.
            Value::Record(fields) if self.form == Form::Dotted && self.head(fields).is_none() => {
                fields.entry(Field::new(self.spelling.as_str(), Value::Missing));
                Ok(smallvec![smallvec![fields.fields().len() as u32 - 1]])
            }
            _ => self.path.make(record, self.form == Form::Dotted, context),
        }
    }

    /// Whether `location` lies in a list, where each step of the path is one key on the way to it.
    fn is_in_each_element(&self, record: &Value, location: &[u32]) -> bool {
        let is_key = |depth: &usize| matches!(record.at(&location[..*depth]), Value::Record(_));
        location.len() > self.path.steps().len()
            && self.former.is_none()
            && self.list_crossed(record, location).is_some()
            && (0..location.len()).filter(is_key).count() == self.path.steps().len()
    }

    /// The nested record of `table` that this name leads into, if that has no such column.
    pub(super) fn dead_end<'s>(&self, table: &'s Schema) -> Option<&'s Schema> {
        let is_checked = self.form == Form::Dotted && self.former.is_none();
        is_checked.then(|| dead_end(table, &self.spelling)).flatten()
    }

    /// Its first value in `record`.
    pub fn find<'r>(
        &self,
        record: &'r Value,
        flowfile: &dyn crate::flowfile::Scope,
        limit: usize,
    ) -> Result<Option<&'r Value<'r>>, String> {
        Ok(self.select(record, &Context::new(flowfile, limit))?.first().map(|at| record.at(at)))
    }

    /// All its values in `record`.
    pub fn find_all<'r>(
        &self,
        record: &'r Value,
        flowfile: &dyn crate::flowfile::Scope,
        limit: usize,
    ) -> Result<Vec<&'r Value<'r>>, String> {
        let found = self.select(record, &Context::new(flowfile, limit))?;
        Ok(found.iter().map(|at| record.at(at)).collect())
    }

    /// The field at the top of `record` that this is, or that it leads into.
    pub(super) fn head(&self, record: &Record) -> Option<usize> {
        let first = || match self.form {
            Form::Path => record.position(self.path.steps().first()?.key()?),
            _ => keys_at_start(&self.spelling).find_map(|(key, _)| record.position(key)),
        };
        (record.position(&self.spelling).or_else(first))
            .or_else(|| self.former.as_ref()?.head(record))
    }

    /// The list that `location` lies in, if this name does not say which of its elements it means.
    pub(super) fn list_crossed<'r>(&self, record: &'r Value, location: &[u32]) -> Option<&'r str> {
        let is_list = |depth: &usize| matches!(record.at(&location[..*depth]), Value::List(_));
        let lists: Vec<_> = (1..location.len()).filter(is_list).collect();
        let is_index = |step: &&Step| step.key().is_none_or(|key| key.parse::<u32>().is_ok());
        let indexes = self.path.steps().iter().filter(is_index).count();
        let crossed = lists.get(indexes).filter(|_| self.form == Form::Dotted);
        crossed.map(|depth| record.name_at(&location[..*depth]))
    }
}

/// The steps that add a missing field of this name.
fn steps_of(name: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    for part in name.split('.') {
        let (key, mut rest) = part.split_at(part.find('[').unwrap_or(part.len()));
        steps.push(Step::Key(key.to_owned()));
        while let Some((index, after)) = index_at_start(rest) {
            steps.push(index.map_or(Step::EveryChild, |at| Step::Elements(vec![(at, at)])));
            rest = after;
        }
        if key.is_empty() || !rest.is_empty() || steps.len() > LONGEST_PATH {
            return vec![Step::Key(name.to_owned())];
        }
    }
    steps
}

/// Reads `[2]`, or `[*]` as none.
fn index_at_start(text: &str) -> Option<(Option<i64>, &str)> {
    let (index, rest) = text.strip_prefix('[')?.split_once(']')?;
    Some((if index == "*" { None } else { Some(index.parse().ok()?) }, rest))
}

/// Each key that `name` may start with, the longest first, and what follows it.
pub(super) fn keys_at_start(name: &str) -> impl Iterator<Item = (&str, &str)> {
    let cuts = name.rmatch_indices(['.', '[']).map(|(at, _)| at);
    std::iter::once(name.len()).chain(cuts).map(|at| name.split_at(at))
}

fn dead_end<'s>(schema: &'s Schema, name: &str) -> Option<&'s Schema> {
    let mut end = schema;
    for (key, rest) in keys_at_start(name) {
        let Some(column) = schema.columns.get(key) else { continue };
        let (mut kind, mut rest) = (&column.kind, rest.strip_prefix('.').unwrap_or(rest));
        while let DataType::List(elements) = kind {
            if rest.starts_with(|it: char| it == '[' || it.is_ascii_digit()) {
                rest = rest.split_once('.')?.1;
            }
            kind = elements;
        }
        match kind {
            DataType::Record(inner) if !rest.is_empty() => end = dead_end(inner, rest)?,
            _ => return None,
        }
    }
    Some(end)
}

fn resolve(value: &Value, name: &str, location: &mut Location, found: &mut Locations) {
    let known = found.len();
    let mut enter = |at: usize, child: &Value, rest: &str| {
        location.push(at as u32);
        match rest {
            _ if child.is_missing() => {}
            "" => found.push(location.clone()),
            _ => resolve(child, rest.strip_prefix('.').unwrap_or(rest), location, found),
        }
        location.pop();
        found.len() > known
    };
    match value {
        Value::Record(record) => {
            keys_at_start(name).any(|(key, rest)| {
                record.position(key).is_some_and(|at| enter(at, &record.fields()[at].value, rest))
            });
        }
        Value::List(elements) => {
            let numbered =
                |(key, rest): (&str, _)| Some((Some(key.parse::<u32>().ok()?.into()), rest));
            let (index, rest) = (index_at_start(name))
                .or_else(|| keys_at_start(name).find_map(numbered))
                .unwrap_or((None, name));
            let index = index.map(|at| if at < 0 { at + elements.len() as i64 } else { at });
            let range = index.map_or(0..elements.len() as i64, |at| at..at.saturating_add(1));
            for at in range.filter_map(|at| usize::try_from(at).ok()) {
                elements.get(at).map(|element| enter(at, element, rest));
            }
        }
        _ => {}
    }
}
