//! `FIELD=EXPR`: which fields to set, and what an expression sees while it runs.

use std::borrow::Cow;
use std::cell::OnceCell;

use anyhow::{Context, anyhow, bail, ensure};

use crate::expression::{Expression, nearest};
use crate::flowfile::Scope;
use crate::stage::listing::shorten;
use crate::stage::values::show_size;

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Key(String),
    EveryKey,
    /// Negative indexes count from the end.
    Index(isize),
    EveryElement,
}

pub struct Assignment {
    /// The field as it was written.
    pub field: String,
    pub path: Vec<Step>,
    pub expression: Expression,
}

/// As deep as JSON may nest.
const LONGEST_PATH: usize = 1000;

impl Assignment {
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let (path, rest) = if text.starts_with('/') {
            parse_path(text).with_context(|| format!("in {text:?}"))?
        } else {
            let (name, rest) = text.split_at(text.find('=').unwrap_or(text.len()));
            ensure!(!name.trim().is_empty(), "{text:?} names no field before its =");
            ensure!(!name.contains("[*]"), "a path begins with a slash: write /{name}");
            (vec![Step::Key(name.trim().to_owned())], rest)
        };
        let field = text[..text.len() - rest.len()].trim().to_owned();
        let source = rest
            .strip_prefix('=')
            .with_context(|| format!("expected = after {field}, in {text:?}"))?;
        let expression = Expression::compile(source)
            .map_err(|error| anyhow!("in the value for {field}: {error}"))?;
        Ok(Self { field, path, expression })
    }

    /// A warning for a field that is `missing`, beside one of a similar name. A mask
    /// that misses its field would otherwise let the data through without a word.
    pub fn misspelling<'a>(
        &self,
        missing: &str,
        present: impl Iterator<Item = &'a str>,
    ) -> Option<String> {
        // A field that is not read may well be new, unless only its case or punctuation differs.
        let is_read = self.expression.may_read("field.value");
        let path = missing.trim_start_matches(['$', '.']);
        let mut similar = present.filter(|name| name.len() <= 2 * missing.len());
        let head = path.split('.').next().unwrap_or_default();
        let near = match is_read && head == missing {
            true => format!("{:?}", nearest(missing, similar)?),
            false => {
                let name = similar.find(|name| {
                    name.eq_ignore_ascii_case(head) && !self.expression.may_read(name)
                })?;
                format!("/{name}{}", path[head.len()..].replace('.', "/"))
            }
        };
        Some(format!("there is no field {missing:?}, so it is added; did you mean {near}?"))
    }

    /// The column that this sets in CSV, or `None` for all of them.
    pub fn column(&self) -> anyhow::Result<Option<&str>> {
        match self.path.as_slice() {
            [Step::Key(name)] => Ok(Some(name)),
            [Step::EveryKey] => Ok(None),
            _ => bail!(
                "cannot set {}: CSV has no nested fields; for a column of that name, drop the first /",
                self.field
            ),
        }
    }
}

/// What is done to each record. An error is the reason why that record fails.
pub struct Updates {
    pub assignments: Vec<Assignment>,
    pub limit: usize,
    /// A warning about the first filled field of a FlowFile that null has emptied.
    pub erasure: OnceCell<String>,
}

/// The field being set.
pub struct Field<'a> {
    pub name: &'a str,
    pub value: Option<&'a str>,
}

impl Updates {
    pub fn evaluate(
        &self,
        assignment: &Assignment,
        field: Field,
        record: &impl Record,
        flowfile: &dyn Scope,
    ) -> Result<String, String> {
        let (scope, mut result) = (FieldScope { field, record, flowfile }, String::new());
        let Assignment { field, expression, .. } = assignment;
        let written = expression.write(&scope, self.limit, &mut result);
        written.map_err(|error| format!("cannot set {field}: {error}"))?;
        // Null that is copied from another field is no accident.
        let is_null = |name| record.field(name).flatten().is_none_or(|value| value.is_empty());
        if let Some(old) = scope.field.value.filter(|old| result.is_empty() && !old.is_empty())
            && self.erasure.get().is_none()
            && expression.has_gap(&scope, self.limit)
            && !record.field_names().iter().any(|name| is_null(name) && expression.may_read(name))
        {
            let _ = self.erasure.set(format!(
                "{field} is emptied where its expression gives null, first for '{}'; check its \
                 names and that numbers are plain, or end it with replaceNull('')",
                shorten(old)
            ));
        }
        Ok(result)
    }

    /// Refuses a record that has grown to `size` bytes, if that is too many.
    pub fn admit(&self, size: usize) -> Result<(), String> {
        if size > self.limit {
            let limit = show_size(self.limit as u64);
            return Err(format!(
                "the updated record is over the limit of {limit}; raise --max-buffer"
            ));
        }
        Ok(())
    }
}

/// The steps at the start of `text`, and the text after them.
pub fn parse_path(mut text: &str) -> anyhow::Result<(Vec<Step>, &str)> {
    let mut steps = Vec::new();
    while let Some(rest) = text.strip_prefix('/') {
        let (step, rest) = parse_name(rest)?;
        steps.push(step);
        text = rest;
        while let Some(rest) = text.strip_prefix('[') {
            let (inside, rest) = rest.split_once(']').context("a [ is not closed")?;
            steps.push(parse_subscript(inside.trim())?);
            text = rest;
        }
    }
    ensure!(steps.len() <= LONGEST_PATH, "a path may have at most {LONGEST_PATH} steps");
    Ok((steps, text))
}

fn parse_name(text: &str) -> anyhow::Result<(Step, &str)> {
    if let Some(quoted) = text.strip_prefix('\'') {
        let (name, rest) = quoted.split_once('\'').context("a ' is not closed")?;
        return Ok((Step::Key(name.to_owned()), rest));
    }
    let (name, rest) = text.split_at(text.find(['/', '[', '=']).unwrap_or(text.len()));
    match name.trim() {
        "" | "." | ".." => bail!("expected a field's name after each /, as in /a/b or /a[*]/b"),
        "*" => Ok((Step::EveryKey, rest)),
        name => Ok((Step::Key(name.to_owned()), rest)),
    }
}

fn parse_subscript(inside: &str) -> anyhow::Result<Step> {
    if let Some(key) = inside.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        return Ok(Step::Key(key.to_owned()));
    }
    match inside {
        "*" | "0..-1" => Ok(Step::EveryElement),
        _ => inside
            .parse()
            .map(Step::Index)
            .map_err(|_| anyhow!("expected *, an index or a 'key' between [ and ]")),
    }
}

/// A record as an expression reads it.
pub trait Record {
    /// `None` if there is no such field, and `Some(None)` if it is null.
    fn field(&self, name: &str) -> Option<Option<Cow<'_, str>>>;

    fn field_names(&self) -> Vec<&str>;
}

/// The field being set, then the record's other fields, then the FlowFile.
struct FieldScope<'a, R> {
    field: Field<'a>,
    record: &'a R,
    flowfile: &'a dyn Scope,
}

impl<R: Record> Scope for FieldScope<'_, R> {
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        match name {
            "field.value" => self.field.value.map(Cow::Borrowed),
            "field.name" => Some(Cow::Borrowed(self.field.name)),
            _ => match self.record.field(name) {
                None => self.flowfile.get(name),
                // Null would let a variable of the field's name, such as USER, into the data.
                Some(None) => std::env::var_os(name).map(|_| Cow::Borrowed("")),
                Some(value) => value,
            },
        }
    }

    fn names(&self) -> Vec<&str> {
        let mut names = self.record.field_names();
        names.extend(
            self.flowfile.names().into_iter().filter(|name| self.record.field(name).is_none()),
        );
        names
    }
}
