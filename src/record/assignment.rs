//! `FIELD=EXPR`: which fields to set, and to what.

use anyhow::{Context as _, anyhow, ensure};
use smallvec::SmallVec;

use super::field::FieldName;
use super::job::Job;
use super::number::DecimalSeparator;
use super::path::{Context, Formula, Step};
use super::scope::RecordScope;
use super::time::{Date, Timestamp};
use super::value::Value;
use crate::expression::{Evaluated, Expression};
use crate::json::Kind;
use crate::text::excerpt;

pub struct Assignment {
    pub(super) field: FieldName,
    /// The keys of its path, by which it is matched with a field that another flag names.
    keys: String,
    pub(super) expression: Expression,
    /// The expression read as a RecordPath, if it is meant as one.
    formula: Option<Formula>,
    /// It works on the value of a nested field, as `a.b=${field.value:trim()}` does.
    edits_nested: bool,
}

/// What an assignment needs beside the record.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub job: &'a Job<'a>,
    pub index: u64,
    pub context: &'a Context<'a>,
    /// The field has a stated type.
    pub is_typed: bool,
}

impl Assignment {
    pub fn parse(text: &str, is_record_path: bool) -> anyhow::Result<Self> {
        ensure!(!text.trim_start().starts_with('='), "{text:?} names no field before its =");
        let (field, source) = FieldName::parse_start(text, "=")?;
        ensure!(is_record_path || !field.is_root(), "{text:?} names no field before its =");
        let name = &field.spelling;
        let source = source.with_context(|| format!("expected = after {name}, in {text:?}"))?;
        let expression = Expression::of_record_flag(source)
            .map_err(|error| anyhow!("in the value for {name}: {error}"))?;
        let formula = match (Formula::parse(&expression), is_record_path) {
            (formula, true) => {
                Some(formula.with_context(|| format!("in the RecordPath for {name}"))?)
            }
            (Ok(Formula::Call(_)), _) => return Err(anyhow!(taken_as_text(name, source))),
            (Ok(Formula::Path(_)), _) if source.starts_with("../") && field.is_path() => {
                return Err(anyhow!(taken_as_text(name, source)));
            }
            _ => None,
        };
        let edits_nested = !field.is_path()
            && field.path.steps().len() > 1
            && (expression.may_read("field.value") || expression.may_read(name));
        Ok(Self { keys: field.path.outline(), field, expression, formula, edits_nested })
    }

    pub(super) fn is_record_path(&self) -> bool {
        self.formula.is_some()
    }

    /// Whether it says what stands in for a field that is missing.
    pub(super) fn has_fallback(&self) -> bool {
        let names = self.expression.names();
        names.iter().filter(|it| it.name == "field.value").all(|it| it.has_fallback)
    }

    /// Refuses a constant that is the path of a field of `record`.
    #[inline]
    pub(super) fn check_constant(&self, record: &Value) -> Result<(), String> {
        let path = self.expression.as_constant().and_then(|text| text.strip_prefix('/'));
        let head =
            path.filter(|_| self.formula.is_none()).and_then(|it| it.split(['/', '[']).next());
        match head.and_then(|head| record.as_record()?.get(head)) {
            Some(_) => Err(taken_as_text(&self.field.spelling, self.expression.source())),
            None => Ok(()),
        }
    }

    /// The column that this adds to a table that lacks it.
    pub fn column(&self) -> anyhow::Result<Option<&str>> {
        match self.field.path.moves().collect::<Vec<_>>()[..] {
            _ if !self.field.is_path() => Ok(Some(&self.field.spelling)),
            [Step::Key(name)] => Ok(Some(name)),
            [Step::EveryKey | Step::Keys(_) | Step::Descendants(_)] => Ok(None),
            _ => Err(anyhow!(
                "cannot set {}: CSV has no nested fields; for a column of that name, drop the first /",
                self.field.spelling
            )),
        }
    }

    #[inline]
    pub(super) fn sets(&self, field: &FieldName) -> bool {
        self.field.spelling == field.spelling || field.path.has_outline(&self.keys)
    }

    /// Sets the fields, each from the record as it was before.
    #[inline]
    pub(super) fn apply<'a>(&'a self, record: &mut Value<'a>, with: Setting) -> Result<(), String> {
        let context = with.context;
        let mut apply = || {
            if let (Some(at), None) = (self.field.sole_key(record), &self.formula) {
                let (value, _) = self.evaluate(record, &[at], with)?;
                if let Some((place, value)) = record.at_mut(&[at]).zip(value) {
                    *place = value;
                }
                return Ok(());
            }
            let is_missing = self.edits_nested && self.field.select(record, context)?.is_empty();
            let before = is_missing.then(|| record.clone());
            let original = (context.has_nifi_nulls && self.field.path.moves().count() > 1)
                .then(|| record.clone());
            let mut locations = self.field.make(record, context)?;
            if let Some(mut original) = original {
                locations.retain(|location| !unmake_parents(record, &mut original, location));
            }
            let (mut values, mut size) = (SmallVec::<[_; 2]>::new(), 0);
            for location in &locations {
                let (value, length) = match &self.formula {
                    Some(formula) => formula
                        .value(record, location, context)
                        .map(|(value, length)| (Some(value), length))?,
                    None => self.evaluate(record, location, with)?,
                };
                size += length;
                context.admit(size)?;
                values.push(value);
            }
            // No objects are made to hold the null of a field that was not there.
            if let Some(before) = before.filter(|_| values.iter().flatten().all(Value::is_null)) {
                *record = before;
                return Ok(());
            }
            // Inner fields first, since those that hold them may be replaced too.
            for (location, value) in locations.iter().zip(values).rev() {
                if let Some((place, value)) = record.at_mut(location).zip(value) {
                    *place = value;
                }
            }
            match record.kind() {
                Kind::Object => Ok(()),
                other => Err(format!("a record must be an object, not {}", other.described())),
            }
        };
        apply().map_err(|reason| format!("cannot set {}: {reason}", self.field.spelling))
    }

    /// The new value unless it is the old one, and its size.
    #[inline]
    fn evaluate(
        &self,
        record: &Value,
        location: &[u32],
        with: Setting,
    ) -> Result<(Option<Value<'static>>, usize), String> {
        let scope = RecordScope::new(with.job, record, with.index, Some(location), with.context);
        let evaluated = self.expression.evaluate_for(&scope, with.context.limit);
        let Evaluated { mut text, is_number, has_gap } = evaluated.map_err(|it| it.to_string())?;
        let (old, size) = (record.at(location), text.len());
        if is_number && matches!(old, Value::Decimal(_)) {
            return Ok((Some(Value::Decimal(text.into())), size));
        }
        if is_number && (with.is_typed || old.kind() == Kind::Number) {
            return Ok((Some(Value::Number(text.into())), size));
        }
        let has_comma = with.context.conventions.decimal_separator == DecimalSeparator::Comma;
        if is_number && (has_comma || scope.saw_comma.get()) {
            text = text.replace('.', ",");
        }
        let old_text = old.text().unwrap_or_default();
        if text.is_empty() && with.context.has_nifi_nulls && !with.is_typed {
            return Ok((Some(Value::Text(text.into())), 0));
        }
        if text == old_text && !old.is_missing() {
            return Ok((None, 0));
        }
        if text.is_empty() && !old_text.is_empty() && has_gap && !self.copies_null(record) {
            return Err(format!(
                "its expression gives null, which would erase {}; if that is meant, end it with \
                 replaceNull('')",
                excerpt(&old_text)
            ));
        }
        if text.is_empty() && has_gap {
            return Ok((Some(Value::Null), 0));
        }
        let keys = self.field.path.steps().iter().filter_map(|it| it.key());
        let usual = with.job.evidence.filter(|_| old.is_null()).and_then(|it| it.example(keys));
        Ok((
            Some(
                same_type(usual.as_ref().unwrap_or(old), &text).unwrap_or(Value::Text(text.into())),
            ),
            size,
        ))
    }

    /// Null that comes from another field is no accident.
    fn copies_null(&self, record: &Value) -> bool {
        record.as_record().into_iter().flat_map(|it| it.present()).any(|field| {
            field.value.text().is_none_or(|text| text.trim().is_empty())
                && self.expression.may_read(&field.name)
        })
    }
}

/// Takes back the objects that were made on the way to `location`, and tells if there were any.
fn unmake_parents<'a>(record: &mut Value<'a>, original: &mut Value<'a>, location: &[u32]) -> bool {
    let mut parents = (1..location.len()).map(|length| &location[..length]);
    let Some(made) = parents.find(|it| original.at_mut(it).is_none_or(|it| it.is_null())) else {
        return false;
    };
    if let Some(place) = record.at_mut(made) {
        *place = original.at_mut(made).map_or(Value::Missing, |it| it.clone());
    }
    true
}

/// `text` as a value of the type of `old`, if it is one.
#[inline]
fn same_type(old: &Value, text: &str) -> Option<Value<'static>> {
    match (old, old.kind()) {
        (Value::Date(_), _) => Date::parse(text).map(Value::Date),
        (Value::Timestamp(_), _) => Timestamp::parse(text).map(Value::Timestamp),
        (_, Kind::String | Kind::Null) => None,
        (_, kind) => Value::parse_untidy(text).ok().filter(|new| new.kind() == kind),
    }
}

fn taken_as_text(field: &str, source: &str) -> String {
    format!(
        "{field} would be set to the text {}; to compute it as a RecordPath, give --record-path, \
         and for that text, write it inside ${{literal(\"...\")}}",
        excerpt(source)
    )
}
