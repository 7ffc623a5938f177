//! A recipe at work on one input.

use super::assignment::Setting;
use super::field::FieldName;
use super::fields::Field;
use super::infer::Evidence;
use super::names::Names;
use super::number::DecimalSeparator;
use super::path::Context;
use super::projection::Projection;
use super::recipe::Recipe;
use super::schema::{DataType, Schema};
use super::scope::RecordScope;
use super::types::{Conventions, Type};
use super::value::Value;
use crate::flowfile::Scope;
use crate::json::Kind;
use crate::text::excerpt;

/// What a job knows of its input and its output.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// How many of a table's last columns count only where they are filled.
    pub spare_columns: usize,
    /// A list of one looks like its element.
    pub has_lone_items: bool,
    pub conventions: Conventions<'a>,
    /// What `--infer` has found.
    pub evidence: Option<&'a Evidence>,
    pub flowfile: &'a (dyn Scope + Sync),
    /// The most bytes in a value.
    pub limit: usize,
    /// The result has columns, into which nested records are flattened.
    pub flattens: bool,
}

/// The most that a job does to a record.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Unchanged,
    /// It looks at values, but changes nothing.
    Filtered,
    /// It moves fields, but looks at no value.
    Shaped,
    Edited,
}

pub struct Job<'a> {
    pub recipe: &'a Recipe,
    pub conventions: Conventions<'a>,
    pub(super) evidence: Option<&'a Evidence>,
    flowfile: &'a (dyn Scope + Sync),
    pub limit: usize,
    pub flattens: bool,
    /// For the fields as they are read, and for those that are set.
    pub(super) types: [Vec<&'a (FieldName, Type)>; 2],
    pub(super) names: Names<'a>,
    is_table: bool,
    has_lone_items: bool,
    /// Null in it is an empty cell, and no value that somebody has chosen.
    pub(super) has_cells: bool,
    /// The columns that it adds to a table.
    pub(super) added: Vec<&'a str>,
    /// For a table, if every record of the result is made from the same columns.
    pub projection: Option<Projection>,
}

impl<'a> Job<'a> {
    /// `table` has the columns of an input that is one. Fails if the recipe names another.
    pub fn new(
        recipe: &'a Recipe,
        table: Option<&Schema>,
        input: Input<'a>,
    ) -> Result<Self, String> {
        let is_set = |(field, _): &&(FieldName, Type)| {
            recipe.assignments.iter().any(|each| each.sets(field))
        };
        let (set, read) = recipe.schema.types.iter().chain(&recipe.types).partition(is_set);
        let Input {
            spare_columns,
            has_lone_items,
            conventions,
            evidence,
            flowfile,
            limit,
            flattens,
        } = input;
        let is_text = |table: &Schema| table.columns.values().all(|it| it.kind == DataType::Text);
        let mut job = Job {
            recipe,
            conventions,
            evidence,
            flowfile,
            limit,
            flattens,
            types: [read, set],
            names: Names::new(recipe, flowfile),
            is_table: table.is_some(),
            has_lone_items,
            has_cells: table.is_some_and(is_text),
            added: Vec::new(),
            projection: None,
        };
        if let Some(table) = table {
            job.added = super::projection::added_columns(recipe, table);
            job.names.check_table(&job, table)?;
            job.projection = Projection::of(&job, table, spare_columns)?;
        }
        Ok(job)
    }

    pub fn way(&self) -> Way {
        let recipe = self.recipe;
        let keeps_values = recipe.changes_no_value()
            && self.conventions.null_strings.is_empty()
            && self.evidence.is_none();
        let is_blind =
            recipe.conditions.is_empty() && recipe.require.is_empty() && recipe.keys.is_empty();
        match (keeps_values, is_blind, recipe.shaping.is_empty()) {
            (true, true, true) => Way::Unchanged,
            (true, false, true) => Way::Filtered,
            (true, true, false) => Way::Shaped,
            _ => Way::Edited,
        }
    }

    /// Whether it judges names by the records as they come.
    pub fn watches_names(&self) -> bool {
        self.names.are_watched()
    }

    /// Why the whole input fails, going by the names in the records so far, or in all of them.
    pub fn check_names(&self, is_at_end: bool) -> Result<(), String> {
        self.names.verdict(is_at_end)
    }

    #[inline]
    pub(super) fn context(&self) -> Context<'a> {
        Context::new(self.flowfile, self.limit)
            .with_conventions(self.conventions, self.recipe.arithmetic)
            .with_nifi_nulls(self.recipe.conformity.has_nifi_nulls)
    }

    /// Gives `take` each record that `record` is exploded into, or else just itself.
    #[inline]
    pub fn explode<'r>(
        &self,
        record: Value<'r>,
        take: &mut impl FnMut(Value<'r>) -> Result<(), String>,
    ) -> Result<(), String> {
        match &self.recipe.explode[..] {
            [] => take(record),
            fields => self.explode_by(fields, record, take),
        }
    }

    fn explode_by<'r>(
        &self,
        fields: &[FieldName],
        mut record: Value<'r>,
        take: &mut impl FnMut(Value<'r>) -> Result<(), String>,
    ) -> Result<(), String> {
        let Some((field, others)) = fields.split_first() else { return take(record) };
        let found = field.select(&record, &self.context())?;
        let [location] = &found[..] else {
            return match found.is_empty() {
                true => self.explode_by(others, record, take),
                false => Err(format!(
                    "--explode finds {} in several places; explode the list around it first",
                    excerpt(&field.spelling)
                )),
            };
        };
        let elements = match std::mem::take(record.at_mut(location).expect("just found")) {
            Value::List(elements) => elements,
            // A cell can hold a list only as its JSON.
            cell => match cell.text().filter(|_| self.has_cells).map(|it| Value::parse_untidy(&it))
            {
                Some(Ok(Value::List(elements))) => elements,
                _ => vec![cell],
            },
        };
        let none = elements.is_empty().then_some(Value::Null);
        elements.into_iter().chain(none).try_for_each(|element| {
            let mut copy = record.clone();
            *copy.at_mut(location).expect("just found") = element;
            self.explode_by(others, copy, take)
        })
    }

    /// Adds what `record` shows of the fields that have no stated type.
    pub fn gather(&self, mut record: Value, evidence: &mut Evidence) -> Result<(), String> {
        self.replace_null_strings(&mut record);
        for (field, _) in self.types.iter().flatten() {
            for location in field.select(&record, &self.context())? {
                record.at_mut(&location).map(std::mem::take);
            }
        }
        evidence.add(&record, self.conventions.decimal_separator);
        Ok(())
    }

    #[inline]
    fn replace_null_strings(&self, record: &mut Value) {
        if !self.conventions.null_strings.is_empty() {
            self.replace_null_strings_in(record);
        }
    }

    fn replace_null_strings_in(&self, value: &mut Value) {
        match value {
            Value::Record(record) => {
                record.values_mut().for_each(|value| self.replace_null_strings_in(value))
            }
            Value::List(elements) => {
                elements.iter_mut().for_each(|value| self.replace_null_strings_in(value))
            }
            _ if value.kind() == Kind::String
                && value.text().is_some_and(|text| self.conventions.is_null(&text)) =>
            {
                *value = Value::Null
            }
            _ => {}
        }
    }

    /// Changes the values of `record`, and tells whether it meets the conditions. `index` counts
    /// from 1. Fields keep their positions, and a table's added columns follow its own.
    #[inline]
    pub fn edit<'r>(&self, record: &mut Value<'r>, index: u64) -> Result<bool, String>
    where
        'a: 'r,
    {
        let (recipe, context) = (self.recipe, &self.context());
        self.replace_null_strings(record);
        if let Some(evidence) = self.evidence {
            evidence.apply(record, self.conventions);
        }
        if let Value::Record(fields) = record {
            self.added.iter().for_each(|name| _ = fields.entry(Field::new(*name, Value::Missing)));
        }
        if recipe.conformity.is_empty() {
            self.give_types(record, context)?;
        } else if !self.conform(record, context)? {
            return Ok(false);
        }
        self.names.see(record, context)?;
        for assignment in &recipe.assignments {
            let is_typed = self.types[1].iter().any(|(field, _)| assignment.sets(field));
            assignment.apply(record, Setting { job: self, index, context, is_typed })?;
        }
        // A field may be set to a constant with a decimal point, or to a copy with a comma.
        let decimal_separator = match self.conventions.decimal_separator {
            DecimalSeparator::Comma => DecimalSeparator::Either,
            other => other,
        };
        let conventions = Conventions { decimal_separator, ..self.conventions };
        self.convert(record, &self.types[1], conventions, context)?;
        let is_wanted = self.meets_conditions(record, index, context)?;
        if is_wanted {
            self.check_required(record, context)?;
        }
        if let (true, Value::Record(fields)) = (recipe.omits_empty, record) {
            fields.values_mut().filter(|it| it.is_null()).for_each(|it| *it = Value::Missing);
        }
        Ok(is_wanted)
    }

    #[inline]
    pub(super) fn give_types<'r>(
        &self,
        record: &mut Value<'r>,
        context: &Context,
    ) -> Result<(), String>
    where
        'a: 'r,
    {
        if self.has_lone_items {
            self.recipe.schema.wrap_lone_items(record, context)?;
        }
        self.recipe.schema.fill_defaults(record, self.has_cells, context)?;
        self.convert(record, &self.types[0], self.conventions, context)
    }

    #[inline]
    fn meets_conditions(
        &self,
        record: &Value,
        index: u64,
        context: &Context,
    ) -> Result<bool, String> {
        let scope = RecordScope::new(self, record, index, None, context);
        for condition in &self.recipe.conditions {
            let holds = condition.holds_for(&scope, self.limit);
            if !holds.map_err(|error| format!("--where: {error}"))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    fn check_required(&self, record: &Value, context: &Context) -> Result<(), String> {
        for field in &self.recipe.require {
            let found = field.select(record, context)?;
            if found.is_empty() || found.iter().any(|at| record.at(at).is_null()) {
                return Err(format!(
                    "{} has no value, which --require asks for",
                    self.blame(field)
                ));
            }
        }
        self.recipe.schema.check_required(record, context)
    }

    /// Appends the packed value of each key of `record`, which has been edited.
    pub fn pack_keys(&self, record: &Value, out: &mut Vec<u8>) -> Result<(), String> {
        for field in &self.recipe.keys {
            let value = match field.sole_key(record) {
                Some(at) => record.at(&[at]),
                None => match &field.select(record, &self.context())?[..] {
                    [] => Value::MISSING,
                    [only] => record.at(only),
                    _ => {
                        return Err(format!(
                            "{} has several values; see --explode",
                            self.blame(field)
                        ));
                    }
                },
            };
            value.text().map_or(Value::Null, Value::Text).pack(out);
        }
        Ok(())
    }

    /// Gives a record that has been edited its final form.
    #[inline]
    pub fn shape<'r>(&self, record: Value<'r>) -> Result<Value<'r>, String>
    where
        'a: 'r,
    {
        self.recipe.shaping.apply(record, self.flattens, &self.context())
    }

    #[inline(always)]
    fn convert(
        &self,
        record: &mut Value,
        types: &[&(FieldName, Type)],
        conventions: Conventions,
        context: &Context,
    ) -> Result<(), String> {
        for (field, kind) in types {
            let convert = |value: Option<&mut Value>| {
                let converted = value.map_or(Ok(()), |value| kind.apply(value, conventions));
                converted.map_err(|reason| format!("{}: {reason}", self.blame(field)))
            };
            // No two columns of a table have one name, so there is no more to find.
            if let (true, Value::Record(fields)) = (self.is_table, &mut *record)
                && let Some(at) = field.own_key(fields)
            {
                convert(fields.value_mut(at))?;
                continue;
            }
            for location in field.select(record, context)? {
                convert(record.at_mut(&location))?;
            }
        }
        Ok(())
    }

    fn blame(&self, field: &FieldName) -> String {
        format!("{} {}", if self.is_table { "column" } else { "field" }, excerpt(&field.label()))
    }
}
