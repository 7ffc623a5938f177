//! One pass over the records of an input.

use super::reading::Reading;
use crate::format::{
    Conversion, Convert, Converted, Failure, Format, Head, Reader, Remarks, Topic,
};
use crate::record::{DataType, Job, Schema};
use crate::stage::receipt::Mark;
use crate::stage::{self, Count, Error, Item, Output, Part};

pub struct Pass<'a> {
    pub head: Head,
    pub job: Job<'a>,
    pub reader: Box<dyn Reader + 'a>,
    /// The records that `--where` turns away are converted too, and are not dropped.
    pub wants_unmatched: bool,
    /// The remarks that have been reported, here or in a pass that was given up.
    pub(super) said: Remarks,
    pub(super) reading: &'a Reading,
    pub(super) item: &'a Item,
    pub(super) format: &'static Format,
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub matched: u64,
    pub turned_away: u64,
    pub failed: u64,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, more: Self) {
        self.matched += more.matched;
        self.turned_away += more.turned_away;
        self.failed += more.failed;
    }
}

impl Counts {
    /// There were records, and `--where` has left none.
    pub fn is_all_filtered(self) -> bool {
        self.matched == 0 && self.turned_away > 0
    }
}

impl<'a> Pass<'a> {
    /// The schema of the result, if that is known before any record is read.
    pub fn known_schema(&self) -> stage::Result<Option<Schema>> {
        let table = self.head.schema.as_ref().filter(|_| !self.head.is_loose);
        self.job.schema_of_result(table).map_err(Error::Failed)
    }

    /// The input's own schema, under the names that its columns get.
    pub(super) fn own_schema(&self) -> Option<Schema> {
        let table = self.head.schema.as_ref()?;
        let Some(projection) = &self.job.projection else { return Some(table.clone()) };
        let column = |(name, at): &(String, usize)| {
            Some((name.clone(), table.columns.get_index(*at)?.1.clone()))
        };
        let schema: Schema = projection.outputs.iter().filter_map(column).collect();
        Some(if schema.columns == table.columns { table.clone() } else { schema })
    }

    /// The columns of a table's result, for when it has no records.
    pub fn columns(&self) -> Option<Schema> {
        let projection =
            self.job.projection.as_ref().filter(|_| self.job.recipe.schema.text.is_empty())?;
        let own = self.job.with_stated_types(Some(self.own_schema()?))?;
        let column = |(name, _): &(String, _)| {
            (name.clone(), own.columns.get(name).cloned().unwrap_or(DataType::Text.into()))
        };
        Some(projection.outputs.iter().map(column).collect())
    }

    /// Converts all records, and gives the results to `take` in order. Nothing is reported.
    pub fn each<C: Convert + ?Sized>(
        &mut self,
        convert: &C,
        mut take: impl FnMut(&mut Converted<C::Extra>) -> stage::Result<()>,
    ) -> stage::Result<()> {
        let conversion =
            Conversion { job: &self.job, convert, wants_unmatched: self.wants_unmatched };
        let mut has_begun = false;
        let result = conversion.run(&mut *self.reader, |converted| {
            has_begun |= !converted.is_idle;
            take(converted)
        });
        let is_guess = self.reading.clues.stated.is_none() && self.format.is_json();
        match result {
            Err(Error::Failed(fault))
                if !has_begun && is_guess && self.job.check_names(false).is_ok() =>
            {
                Err(Error::Failed(format!("{fault} (if this is not JSON, give --format csv)")))
            }
            other => other,
        }
    }

    /// As [`each`](Self::each), and it reports doubts, sets failures aside and counts what is dropped.
    pub fn run<C: Convert + ?Sized>(
        &mut self,
        convert: &C,
        out: &mut Output,
        mut deliver: impl FnMut(&mut Converted<C::Extra>, &mut Output) -> stage::Result<()>,
    ) -> stage::Result<Counts> {
        let (item, reading, selector) = (self.item, self.reading, self.head.selector.clone());
        let (mut said, mut counts) = (std::mem::take(&mut self.said), Counts::default());
        reading.remark(&mut said, &self.head.remarks, item, out)?;
        let result = self.each(convert, |converted| {
            reading.remark(&mut said, &converted.remarks, item, out)?;
            if let Some(failure) = converted.failures.first().filter(|_| reading.is_all_or_nothing)
            {
                return Err(Error::failed(&failure.reason));
            }
            counts += Counts {
                matched: converted.matched.len() as u64,
                turned_away: converted.turned_away,
                failed: converted.failures.len() as u64,
            };
            deliver(converted, out)?;
            converted
                .failures
                .iter()
                .try_for_each(|failure| Self::fail(&selector, failure, item, out))
        });
        self.said = said;
        result?;
        if !self.wants_unmatched && counts.turned_away > 0 {
            out.count(Count::Dropped, counts.turned_away);
        }
        if reading.allows_empty {
            out.mark(Mark::MayBeEmpty, "true");
        }
        Ok(counts)
    }

    /// Sets one record of `item` aside. `selector` is that of its [`Head`].
    pub fn fail(
        selector: &str,
        failure: &Failure,
        item: &Item,
        out: &mut Output,
    ) -> stage::Result<()> {
        let Failure { position, content, reason } = failure;
        out.fail_part(item, Part { selector: Some(selector), position: *position, content }, reason)
    }
}

impl Reading {
    /// Reports those of `remarks` that have not been `said`. A doubt fails where nobody is reading.
    pub fn remark(
        &self,
        said: &mut Remarks,
        remarks: &Remarks,
        item: &Item,
        out: &mut Output,
    ) -> stage::Result<()> {
        for remark in said.absorb(remarks) {
            match remark.topic {
                Topic::Doubt(_) if self.is_strict || out.is_framed() => {
                    return Err(Error::failed(&remark.text));
                }
                Topic::Doubt(_) => out.report().warn(item.name(), &remark.text),
                Topic::Notice(_) => out.report().notice(item.name(), &remark.text),
            }
        }
        Ok(())
    }
}
