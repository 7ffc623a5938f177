//! What `--create` learns from a FlowFile.

use std::collections::BTreeSet;

use crate::database::load::{NewTable, is_beyond_sqlite};
use crate::expression::rehearse;
use crate::format::{self, Convert, Remarks, Spelling};
use crate::record::{Schema, Survey, Value};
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

/// The table that all the records of `item` fit, on all its sheets. Nothing if it has no fields.
pub fn survey(reading: &Reading, item: &Item, out: &mut Output) -> stage::Result<Option<NewTable>> {
    let (mut all, mut declared, mut unfilled) = (Found::default(), None, Vec::new());
    item.rewindable()?;
    let survey = |input: &Input| {
        let mut pass = input.pass(false)?;
        // A doubtful header must not name the columns.
        reading.remark(&mut Remarks::default(), &pass.head.remarks, item, out)?;
        let own = input.declared(&pass);
        if let Some(own) = own.clone() {
            let declared: &mut Schema = declared.get_or_insert_default();
            declared.fixed.extend(own.fixed);
            for (name, column) in own.columns {
                declared.columns.entry(name).or_insert(column);
            }
        }
        let mut is_empty = true;
        pass.each(&Surveyor { declared: declared.as_ref() }, |batch| {
            let found = std::mem::take(&mut batch.extra);
            is_empty &= found.survey.is_empty();
            all.long_numbers.extend(found.long_numbers);
            all.survey.merge(found.survey).map_err(Error::Failed)
        })?;
        if is_empty {
            unfilled.extend(pass.columns().or(own).into_iter().flat_map(|it| it.columns));
        }
        Ok(())
    };
    rehearse(|| reading.each_input(item, survey))?;
    let mut schema = match all.survey.is_empty() {
        true => Schema::default(),
        false => format::json::LINES.schema_of(all.survey, declared.as_ref()),
    };
    for (name, column) in unfilled {
        schema.columns.entry(name).or_insert(column);
    }
    Ok((!schema.columns.is_empty()).then_some(NewTable { schema, long_numbers: all.long_numbers }))
}
