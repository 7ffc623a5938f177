//! The table for a FlowFile, or for each of its sheets.

use crate::database::TableName;
use crate::expression::Expression;
use crate::flowfile::Scope;
use crate::stage::{self, Error, Item};
use crate::tools::shared::records::{Input, Reading};

/// Each with its sheet, unless it takes the whole FlowFile.
pub struct Tables(Vec<(Option<String>, TableName)>);

impl Tables {
    /// `table` is the expression that names them, and may give up to `limit` bytes.
    pub fn new(
        table: &Expression,
        limit: usize,
        reading: &Reading,
        item: &Item,
    ) -> stage::Result<Self> {
        let name_in = |scope: &dyn Scope| {
            let name = table.required_text(scope, limit).map_err(Error::failed)?;
            TableName::parse(&name).map_err(Error::Failed)
        };
        if !reading.reads_each_sheet() || table.as_constant().is_some() {
            return Ok(Tables(vec![(None, name_in(item)?)]));
        }
        let mut tables = Vec::new();
        item.rewindable()?;
        reading.each_input(item, |input| {
            tables.push((input.sheet.clone(), name_in(input.scope())?));
            Ok(())
        })?;
        Ok(Tables(tables))
    }

    /// One that takes several sheets comes several times.
    pub fn names(&self) -> impl Iterator<Item = &TableName> {
        self.0.iter().map(|(_, name)| name)
    }

    pub fn name_for(&self, input: &Input) -> stage::Result<&TableName> {
        let found = self.0.iter().find(|(sheet, _)| sheet.is_none() || *sheet == input.sheet);
        found
            .map(|(_, name)| name)
            .ok_or_else(|| Error::failed("the file changed while it was being read"))
    }
}
