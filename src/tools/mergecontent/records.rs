//! Members read as records, and written as one table.
//!
//! Each member is read twice. When it arrives, what is wrong with it fails. When its bin is
//! written, the good records make the table; until then it waits as it came, with all other bins.

use super::members::Members;
use super::tables;
use crate::cli::Common;
use crate::flowfile::{Content, FlowFile, Spool};
use crate::format::{self, Format, Surveyor, Table, WriteOptions};
use crate::stage::{self, Error, Item, Output};
use crate::tools::shared::records::{Input, ReadArgs, Reading, StyleArgs};
use crate::tools::shared::seams::Split;

pub struct Records {
    reading: Reading,
    options: WriteOptions,
}

pub struct Joined {
    pub content: Content,
    pub records: u64,
}

impl Records {
    pub fn new(style: StyleArgs, common: &Common) -> anyhow::Result<Self> {
        let reading = Reading::new(ReadArgs::default(), Vec::new(), common)?;
        Ok(Records { reading, options: style.into_options() })
    }

    /// Fails the bad records of a member that arrives, or all of it, and counts the others.
    pub fn admit(&self, item: &Item, format: &Format, out: &mut Output) -> stage::Result<u64> {
        let mut records = 0;
        let admitted = self.reading.each_input(item, |input| {
            refuse_bare_lines(input)?;
            let surveyor = Surveyor { wants_only_names: true, ..Surveyor::default() };
            records += input.pass(format.flattens())?.run(&surveyor, out, |_, _| Ok(()))?.matched;
            Ok(())
        });
        let hint = |reason: String| match reason.contains(" --") {
            true => format!("{reason}; such a flag goes on a command before mergecontent"),
            false => reason,
        };
        admitted.map(|()| records).map_err(|error| error.reworded(hint))
    }

    /// The format of `member`, unless it is one whose pieces are joined as text.
    pub fn closed_format_of(&self, member: FlowFile) -> Option<&'static Format> {
        let mut found = None;
        let _ = self.reading.each_input(&Item::made(member, None), |input| {
            found = Some(input.format);
            Ok(())
        });
        let is_open = [&format::csv::FORMAT, &format::json::FORMAT, &format::json::LINES];
        found.filter(|format| format.is_writable() && !is_open.contains(format))
    }

    /// Unless the members were [admitted](Self::admit), a bad record fails them all.
    pub fn join(
        &self,
        members: &Members,
        format: &Format,
        are_admitted: bool,
    ) -> stage::Result<Joined> {
        let mut table = Table::default();
        for member in members.iter() {
            self.reading.each_input(&Item::made(member?, None), |input| {
                let (mut pass, mut own) = (input.pass(format.flattens())?, Table::default());
                let declared = input.declared(&pass);
                let surveyor =
                    Surveyor { declared: declared.as_ref(), packs: true, ..Surveyor::default() };
                pass.each(&surveyor, |converted| match converted.failures.first() {
                    Some(failure) if !are_admitted => Err(Error::failed(&failure.reason)),
                    _ => Ok(own.add_batch(converted)?),
                })?;
                own.declared = pass.columns().filter(|_| own.records == 0).or(declared);
                Ok(table.append(own)?)
            })?;
        }
        let (schema, mut out) = (table.take_schema(format), Spool::default());
        table.write(format, &schema, &self.options, &mut out)?;
        Ok(Joined { content: out.finish()?, records: table.records })
    }
}

/// Each would lose its first line as a header.
fn refuse_bare_lines(Input { item, format, .. }: &Input) -> stage::Result<()> {
    let attributes = item.attributes();
    let has_header = || Split::of(attributes).is_some_and(|split| split.header.is_some());
    if **format == format::csv::FORMAT
        && attributes.contains("text.line.count")
        && !has_header()
        && !tables::is_table(attributes, item.rewindable()?)?
    {
        return Err(Error::failed("these lines have no header; cut a table with splitrecord"));
    }
    Ok(())
}
