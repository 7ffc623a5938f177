//! What `--create` learns from a FlowFile.

use std::collections::{BTreeSet, HashMap};

use super::tables::Tables;
use crate::database::TableName;
use crate::database::load::{NewTable, is_beyond_sqlite};
use crate::expression::rehearse;
use crate::format::{self, Convert, Remarks, Spelling};
use crate::record::{Column, Schema, Survey, Value};
use crate::stage::{self, Error, Item, Output};
use crate::tools::shared::records::{Input, Reading};

struct Surveyor<'a> {
    declared: Option<&'a Schema>,
}

#[derive(Default)]
struct Found {
    survey: Survey,
    long_numbers: BTreeSet<String>,
}

impl Convert for Surveyor<'_> {
    type Extra = Found;

    fn record(
        &self,
        record: Value,
        _: Spelling,
        _: &mut Vec<u8>,
        found: &mut Found,
    ) -> Result<(), String> {
        let fields = record.as_record().into_iter().flat_map(|it| it.present());
        let long = fields.filter(|field| is_beyond_sqlite(&field.value));
        found.long_numbers.extend(long.map(|field| field.name.to_string()));
        found.survey.add(&record, self.declared)
    }
}

/// What the sheets for one table have shown so far.
#[derive(Default)]
struct Draft {
    found: Found,
    declared: Option<Schema>,
    /// The columns of those that have no records.
    unfilled: Vec<(String, Column)>,
}

/// For each of `tables`, the one that all its records in `item` fit. One with no fields is left out.
pub fn survey(
    tables: &Tables,
    reading: &Reading,
    item: &Item,
    out: &mut Output,
) -> stage::Result<HashMap<TableName, NewTable>> {
    let mut drafts = HashMap::<_, Draft>::new();
    item.rewindable()?;
    let survey = |input: &Input| {
        let draft = drafts.entry(tables.name_for(input)?.clone()).or_default();
        let mut pass = input.pass(false)?;
        // A doubtful header must not name the columns.
        reading.remark(&mut Remarks::default(), &pass.head.remarks, item, out)?;
        let own = input.declared(&pass);
        if let Some(own) = own.clone() {
            let declared = draft.declared.get_or_insert_default();
            declared.fixed.extend(own.fixed);
            add_missing(declared, own.columns);
        }
        let mut is_empty = true;
        pass.each(&Surveyor { declared: draft.declared.as_ref() }, |batch| {
            let found = std::mem::take(&mut batch.extra);
            is_empty &= found.survey.is_empty();
            draft.found.long_numbers.extend(found.long_numbers);
            draft.found.survey.merge(found.survey).map_err(Error::Failed)
        })?;
        if is_empty {
            draft.unfilled.extend(pass.columns().or(own).into_iter().flat_map(|it| it.columns));
        }
        Ok(())
    };
    rehearse(|| reading.each_input(item, survey))?;
    Ok(drafts.into_iter().filter_map(|(name, draft)| Some((name, draft.finish()?))).collect())
}

impl Draft {
    fn finish(self) -> Option<NewTable> {
        let Found { survey, long_numbers } = self.found;
        let mut schema = match survey.is_empty() {
            true => Schema::default(),
            false => format::json::LINES.schema_of(survey, self.declared.as_ref()),
        };
        add_missing(&mut schema, self.unfilled);
        (!schema.columns.is_empty()).then_some(NewTable { schema, long_numbers })
    }
}

fn add_missing(schema: &mut Schema, columns: impl IntoIterator<Item = (String, Column)>) {
    for (name, column) in columns {
        schema.columns.entry(name).or_insert(column);
    }
}
