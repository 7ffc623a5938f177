//! What a job does to the columns of a table, worked out once for all its rows.
//!
//! With that, only the cells that a step touches are decoded, and the others are copied.

use super::fields::{Field, Record};
use super::job::Job;
use super::recipe::Recipe;
use super::schema::{Column, DataType, Schema};
use super::types::Type;
use super::value::Value;

#[derive(Clone)]
pub struct Projection {
    /// The columns that a step touches. A record of just these is put through the job, which
    /// appends the columns that it adds.
    pub touched: Vec<usize>,
    /// How many fields that record then has.
    pub room: usize,
    /// For each of the table's columns and then each added one, its position in that record.
    pub slots: Vec<Option<usize>>,
    /// The name of each column of the result, and which one of `slots` it is made from.
    pub outputs: Vec<(String, usize)>,
    /// Every column stays where it is.
    pub keeps_order: bool,
    /// Cells that have no column stay too.
    pub keeps_others: bool,
    /// Which of `slots` may get other values than they were read with.
    pub is_changed: Vec<bool>,
}

/// A record whose values are the positions of its fields.
pub(super) fn numbered<'a>(names: impl Iterator<Item = &'a str>) -> Value<'a> {
    Value::Record(names.zip(0..).map(|(name, at)| Field::new(name, Value::Integer(at))).collect())
}

/// Whether a flag can lead into the values of this column.
pub(super) fn is_nested(job: &Job, table: &Schema, header: &Value, column: usize) -> bool {
    use DataType::{List, Map, Record};
    let context = &job.context();
    let is_it = |field: &super::FieldName| {
        let found = field.select(header, context).unwrap_or_default();
        found.iter().any(|location| location[..] == [column as u32])
    };
    let has_parts = |(_, it): (_, &Column)| matches!(it.kind, List(_) | Map(_) | Record(_));
    table.columns.get_index(column).is_none_or(has_parts)
        || job
            .types
            .iter()
            .flatten()
            .any(|(field, kind)| matches!(kind, Type::Json) && is_it(field))
        || job.recipe.explode.iter().any(is_it)
        || job.recipe.assignments.iter().any(|it| it.is_record_path() && is_it(&it.field))
}

pub(super) fn added_columns<'a>(recipe: &'a Recipe, table: &Schema) -> Vec<&'a str> {
    let header = numbered(table.names());
    let header = header.as_record().expect("a record");
    let set = recipe.assignments.iter().filter(|each| each.field.head(header).is_none());
    let mut added = Vec::new();
    for name in recipe.schema.names().chain(set.filter_map(|each| each.column().ok()?)) {
        if !table.columns.contains_key(name) && !added.contains(&name) {
            added.push(name);
        }
    }
    added
}

impl Projection {
    /// Where `column` is among the edited fields, unless it stays as it was read.
    #[inline]
    pub fn slot_of_changed(&self, column: usize) -> Option<usize> {
        self.slots[column].filter(|_| self.is_changed[column])
    }

    /// The value of `column` among the fields that were `edited`, unless it is as it was read.
    #[inline]
    pub fn changed<'e, 'a>(&self, column: usize, edited: &'e [Field<'a>]) -> Option<&'e Value<'a>> {
        self.slot_of_changed(column).map(|slot| &edited[slot].value)
    }

    /// None if the result's columns depend on the values.
    pub(super) fn of(job: &Job, table: &Schema, spare: usize) -> Result<Option<Self>, String> {
        let (recipe, context, width) = (job.recipe, &job.context(), table.columns.len());
        let header = numbered(table.names().chain(job.added.iter().copied()));
        let fields = header.as_record().expect("a record");
        let shaping = &recipe.shaping;
        let is_irregular = |field: &super::FieldName| {
            let is_inside = || field.select(&header, context).is_ok_and(|found| found.is_empty());
            field.path.has_filter()
                || field.path.is_search()
                    && (0..width).any(|column| is_nested(job, table, &header, column))
                || field.head(fields).is_some() && is_inside()
        };
        if !recipe.explode.is_empty()
            || !recipe.conformity.checks.is_empty()
            || shaping.nests
            || shaping.omits_nulls
            || shaping.renames.iter().any(|rename| rename.moves())
            || shaping.fields().any(is_irregular)
            || recipe.assignments.iter().any(|each| each.column().is_err())
        {
            return Ok(None);
        }

        let columns = fields.fields().len();
        let mark = |marks: &mut [bool], field: &super::FieldName| match field.head(fields) {
            Some(at) if !field.path.has_filter() => marks[at] = true,
            None if field.path.keys().is_some() => {}
            _ => marks.fill(true),
        };
        let changes_all = !job.conventions.null_strings.is_empty()
            || recipe.omits_empty
            || recipe.conformity.converts_any();
        let mut is_changed = vec![changes_all; columns];
        for (at, field) in fields.fields().iter().enumerate() {
            is_changed[at] |= at >= width
                || recipe.schema.names().any(|name| name == field.name)
                || job.evidence.is_some_and(|evidence| evidence.converts(&field.name));
        }
        let typed = job.types.iter().flatten().map(|(field, _)| field);
        let set = recipe.assignments.iter().map(|each| &each.field);
        typed.chain(set).for_each(|field| mark(&mut is_changed, field));

        let mut is_touched = is_changed.clone();
        let read = recipe.read.iter().map(|read| &read.field);
        read.chain(&recipe.require).chain(&recipe.keys).for_each(|it| mark(&mut is_touched, it));
        // Only an expression that computes its names can read this one.
        if recipe.may_read("\0") || recipe.assignments.iter().any(|each| each.is_record_path()) {
            is_touched.fill(true);
        }
        let mut positions = 0usize..;
        let slots = is_touched.iter().map(|it| it.then(|| positions.next()).flatten()).collect();
        let touched = (0..width).filter(|at| is_touched[*at]).collect();

        let (mut shown, keeps_others) = (header.clone(), shaping.keep.is_empty());
        for at in (width - spare..width).filter(|_| keeps_others) {
            shown.at_mut(&[at as u32]).map(std::mem::take);
        }
        let shaped = shaping.apply(shown, false, context)?;
        let output = |field: &Field| Some((field.name.to_string(), field.value.to_i64()? as usize));
        let outputs = shaped.as_record().into_iter().flat_map(Record::present).filter_map(output);
        let keeps_order = shaping.keep.is_empty() && shaping.drop.is_empty();
        let (outputs, room) = (outputs.collect(), positions.start);
        Ok(Some(Projection {
            touched,
            room,
            slots,
            outputs,
            keeps_order,
            keeps_others,
            is_changed,
        }))
    }
}

impl Job<'_> {
    /// Lets `--type` overrule `schema`, so that a column has its type even if it has no values.
    pub fn with_stated_types(&self, schema: Option<Schema>) -> Option<Schema> {
        let types = &self.recipe.types;
        if types.is_empty() {
            return schema;
        }
        let (mut schema, mut stated) = (schema.unwrap_or_default(), Vec::new());
        for (field, kind) in types {
            let label = field.label();
            schema.fixed.remove(&label);
            schema.fixed.remove(label.split(['.', '[']).next().unwrap_or_default());
            if field.path.keys().is_some_and(|keys| keys.len() == 1) {
                stated.extend(kind.usual_column().map(|kind| (label, kind)));
            }
        }
        let shaped = self.shape(numbered(stated.iter().map(|(label, _)| label.as_str())));
        for field in shaped.iter().filter_map(Value::as_record).flat_map(Record::present) {
            let Some(at) = field.value.to_i64() else { continue };
            let column = schema.columns.entry(field.name.to_string());
            let column = column.or_insert(DataType::Null.into());
            if column.kind != stated[at as usize].1 {
                (column.kind, schema.avro) = (stated[at as usize].1.clone(), None);
            }
        }
        Some(schema)
    }

    /// The schema of the result, if it is known without reading the records. `table` is that of
    /// the input, if every record fits it. Columns that are flattened are all given as text.
    pub fn schema_of_result(&self, table: Option<&Schema>) -> Result<Option<Schema>, String> {
        if self.flattens && !self.recipe.shaping.keep.is_empty() {
            let empty = self.shape(Value::Record(Record::default()))?;
            let names = empty.as_record().into_iter().flat_map(Record::present);
            return Ok(Some(names.map(|field| (&*field.name, DataType::Text)).collect()));
        }
        let (Some(table), Some(projection)) = (table, &self.projection) else { return Ok(None) };
        let header = numbered(table.names().chain(self.added.iter().copied()));
        let has_formula = self.recipe.assignments.iter().any(|each| each.is_record_path());
        let column = |(name, at): &(String, usize)| match table.columns.get_index(*at) {
            None if self.flattens && !has_formula => Some((name.clone(), DataType::Text.into())),
            _ if self.flattens && is_nested(self, table, &header, *at) => None,
            Some((_, column)) if self.flattens || !projection.is_changed[*at] => {
                Some((name.clone(), column.clone()))
            }
            _ => None,
        };
        let schema: Option<Schema> = projection.outputs.iter().map(column).collect();
        let is_same = |it: &Schema| it.columns.iter().eq(&table.columns);
        Ok(schema.map(|schema| if is_same(&schema) { table.clone() } else { schema }))
    }
}
