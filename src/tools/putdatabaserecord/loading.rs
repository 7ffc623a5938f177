//! One FlowFile into its table or tables, less what an earlier run has inserted.

use std::cell::RefCell;
use std::rc::Rc;

use indexmap::IndexMap;

use super::session::Session;
use super::tables::Tables;
use crate::cli::values::show_count;
use crate::database::TableName;
use crate::database::load::{KnownRows, Misfit, Note, Notes, RowMaker, Target};
use crate::format::{Convert, Converted, Spelling};
use crate::record::{DecimalSeparator, Value};
use crate::stage::{self, Count, Error, Item, Outcome, Output};
use crate::tools::shared::cursor;
use crate::tools::shared::records::{Counts, Reading};

pub struct Loading<'a> {
    pub session: &'a mut Session,
    pub tables: &'a Tables,
    pub targets: &'a IndexMap<TableName, Rc<Target>>,
    pub reading: &'a Reading,
    pub item: &'a Item,
    /// Part of the name of each note.
    pub stage: &'a str,
}

/// How a table knows what earlier runs have inserted.
enum Earlier {
    Unknown,
    /// The FlowFile comes from a file, and has the note `part`.
    Records {
        notes: Rc<Notes>,
        part: String,
        noted: Option<Note>,
    },
    /// By the rows that its source has given since the cursor last moved.
    Rows(Rc<Notes>, Rc<RefCell<KnownRows>>),
}

/// The records of the FlowFile that go to one table.
struct Share {
    earlier: Earlier,
    /// What has become of them so far.
    note: Note,
}

impl Share {
    /// What an earlier run has noted about them.
    fn noted(&self) -> Option<&Note> {
        if let Earlier::Records { noted, .. } = &self.earlier { noted.as_ref() } else { None }
    }

    fn was_loaded(&self, record: u64) -> bool {
        self.noted().is_some_and(|note| note.has_loaded(record))
    }

    /// Once all are read: whether an earlier run had other records.
    fn has_changed(&self) -> bool {
        let size = |note: &Note| (note.records, note.pieces);
        self.noted().is_some_and(|noted| size(noted) != size(&self.note))
    }
}

#[derive(Default)]
struct Totals {
    counts: Counts,
    /// By this run or an earlier one.
    stored: u64,
}

/// Makes rows, on the worker threads.
struct ToRows<'a> {
    target: &'a Target,
    decimal_separator: DecimalSeparator,
}

#[derive(Default)]
struct Made {
    maker: RowMaker,
    /// For each record, its row or why it does not fit. What is encoded for a record starts with
    /// its index in this list.
    results: Vec<Result<usize, String>>,
    /// Why the whole input does not fit.
    misfit: Option<String>,
}

impl Convert for ToRows<'_> {
    type Extra = Made;

    #[inline]
    fn record(
        &self,
        record: Value,
        _: Spelling,
        out: &mut Vec<u8>,
        made: &mut Made,
    ) -> Result<(), String> {
        let record = record.as_record().ok_or("it is not a record")?;
        let (row, size) = (made.maker.rows.len(), made.maker.rows.size());
        let result = match made.maker.add(self.target, record, self.decimal_separator) {
            Ok(()) => Ok(row),
            Err(Misfit::Record(reason)) => Err(reason),
            Err(Misfit::File(reason)) => return Err(made.misfit.get_or_insert(reason).clone()),
        };
        // The driver limits a batch by the length of what is encoded, so that is padded to the
        // size of the row.
        let length =
            result.as_ref().map_or_else(String::len, |_| 0) + made.maker.rows.size() - size;
        out.extend(made.results.len().to_le_bytes());
        out.resize(out.len() + length, 0);
        made.results.push(result);
        Ok(())
    }
}

impl Loading<'_> {
    pub fn run(mut self, out: &mut Output) -> stage::Result<Outcome> {
        let result = self.load(out);
        if !matches!(result, Err(Error::Fatal(_))) {
            self.session.end_flowfile(result.is_ok())?;
        }
        let Totals { counts, stored } = result?;
        self.session.stored += stored;
        out.count(Count::Delivered, stored);
        Ok(match counts.matched + counts.turned_away + counts.failed {
            0 => Outcome::Empty,
            _ if stored == 0 => Outcome::Replaced,
            _ => Outcome::Delivered,
        })
    }

    fn load(&mut self, out: &mut Output) -> stage::Result<Totals> {
        let mut shares = self.begin(true)?;
        let mut totals = self.read(&mut shares, out)?;
        if shares.iter().any(Share::has_changed) {
            self.session.end_flowfile(false)?;
            out.report().warn(
                self.item.name(),
                "an earlier run inserted other records from this file; in doubt, all are inserted",
            );
            shares = self.begin(false)?;
            totals = self.read(&mut shares, out)?;
        } else if shares.iter().any(|share| share.noted().is_some()) {
            out.report().log(format_args!("{}: an earlier run has inserted it", self.item.name()));
        }
        for Share { earlier, note } in shares {
            if let Earlier::Records { notes, part, .. } = earlier {
                self.session.note_with(|it| notes.end(it, &part, &note))?;
            }
        }
        Ok(totals)
    }

    /// A share for each target, in their order.
    fn begin(&mut self, trusts_notes: bool) -> stage::Result<Vec<Share>> {
        let Loading { item, targets, stage, .. } = *self;
        // A file's version changes even if the same content is put back. A merge of files has none.
        let version = item.origin().filter(|it| it.version != 0).map(|it| it.to_string());
        let start = item.origin().and(item.attributes().get(cursor::START));
        let pieces = item.attributes().get("fragment.count").and_then(|it| it.parse().ok());
        let is_noted = version.is_some() || start.is_some();
        // Opening notes may commit, so all are opened before any is written.
        let mut opened = Vec::new();
        for (name, target) in targets {
            opened.push((name, if is_noted { self.session.notes(name, target)? } else { None }));
        }
        let mut shares = Vec::new();
        for (name, notes) in opened {
            let earlier = match (notes, &version, start) {
                (Some(notes), Some(version), _) => {
                    let names = [item.uuid()?, version, stage];
                    let (part, noted) = self.session.note_with(|it| notes.begin(it, &names))?;
                    Earlier::Records { notes, part, noted: noted.filter(|_| trusts_notes) }
                }
                (Some(notes), None, Some(start)) => {
                    let known = self.session.known_rows(name, &notes, start, stage)?;
                    Earlier::Rows(notes, known)
                }
                _ => Earlier::Unknown,
            };
            shares.push(Share { earlier, note: Note::new(pieces.unwrap_or(0)) });
        }
        Ok(shares)
    }

    fn read(&mut self, shares: &mut [Share], out: &mut Output) -> stage::Result<Totals> {
        let Loading { tables, targets, reading, item, .. } = *self;
        let mut totals = Totals::default();
        reading.each_input(item, |input| {
            // A sheet with no fields makes no table.
            let Some((at, _, target)) = targets.get_full(tables.name_for(input)?) else {
                return Ok(());
            };
            let mut pass = input.pass(false)?;
            let to_rows =
                ToRows { target, decimal_separator: pass.job.conventions.decimal_separator };
            let counts = pass.run(&to_rows, out, |batch, out| match batch.is_idle {
                true if reading.is_all_or_nothing || item.arrived_framed() => Ok(()),
                true => self.session.commit(),
                false => self.write(batch, target, &mut shares[at]).map(|stored| {
                    totals.stored += stored;
                    let in_run = self.session.stored + totals.stored;
                    out.report().progress().inspect(|it| it.set_message(summary(in_run)));
                }),
            })?;
            totals.counts += counts;
            Ok(())
        })?;
        Ok(totals)
    }

    /// Tells how many records of `batch` are now in the table, and adds the others to its failures.
    fn write(
        &mut self,
        batch: &mut Converted<Made>,
        target: &Target,
        share: &mut Share,
    ) -> stage::Result<u64> {
        if let Some(reason) = batch.extra.misfit.take() {
            return Err(Error::Failed(reason));
        }
        let (first, numbers) = (share.note.records, numbers_in(batch)?);
        let (earlier, made) = (&share.earlier, &batch.extra.maker.rows);
        // Of the rows to send: each one's index in the batch, and its hash if that is noted.
        let (mut rows, mut indexes, mut hashes) = (Vec::new(), Vec::new(), Vec::new());
        let mut refused = Vec::new();
        for (index, bytes) in batch.matched.encoded().iter().enumerate() {
            match &batch.extra.results
                [usize::from_le_bytes(*bytes.first_chunk().expect("it was written"))]
            {
                _ if share.was_loaded(first + numbers[index]) => {}
                Ok(row) => {
                    if let Earlier::Rows(_, known) = earlier {
                        let hash = made.hash(*row);
                        if known.borrow_mut().take(hash) {
                            continue;
                        }
                        hashes.push(Some(hash));
                    }
                    rows.push(*row);
                    indexes.push(index);
                }
                Err(reason) => refused.push((index, reason.clone())),
            }
        }
        for (row, reason) in self.session.write(target, made, &rows)? {
            let at = rows.partition_point(|other| *other < row);
            refused.push((indexes[at], reason));
            hashes.get_mut(at).map(Option::take);
        }
        if let Earlier::Rows(notes, known) = earlier {
            let hashes = hashes.into_iter().flatten();
            self.session.note_with(|it| known.borrow_mut().add(it, notes, hashes))?;
        }
        refused.sort_unstable();

        let mut is_stored = vec![false; numbers.len() + batch.failures.len()];
        numbers.iter().for_each(|number| is_stored[*number as usize] = true);
        refused.iter().for_each(|(index, _)| is_stored[numbers[*index] as usize] = false);
        for is_stored in is_stored {
            share.note.add(is_stored || share.was_loaded(share.note.records));
        }

        let failures = batch.refused(&refused)?;
        batch.failures.extend(failures);
        batch.failures.sort_by_key(|failure| failure.position);
        match batch.failures.first() {
            Some(failure) if self.reading.is_all_or_nothing => Err(Error::failed(&failure.reason)),
            _ => Ok((numbers.len() - refused.len()) as u64),
        }
    }
}

pub fn summary(stored: u64) -> String {
    format!("{} stored", show_count(stored, "record"))
}

/// The number within `batch` of each matched record. Those that could not be read are numbered
/// too, so that the others keep their numbers in a rerun that reads them.
fn numbers_in(batch: &Converted<Made>) -> stage::Result<Vec<u64>> {
    let mut numbers = Vec::from_iter(0..batch.matched.len() as u64);
    if !batch.failures.is_empty() {
        batch.each_origin(0..numbers.len(), |index, entry| {
            numbers[index] +=
                batch.failures.partition_point(|it| it.position < entry.position()) as u64;
        })?;
    }
    Ok(numbers)
}
