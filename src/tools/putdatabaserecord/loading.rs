//! One FlowFile into one table, less what an earlier run has inserted.

use std::cell::RefCell;

use super::session::Session;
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
    pub target: &'a Target,
    pub reading: &'a Reading,
    pub item: &'a Item,
}

/// What earlier runs have inserted.
#[derive(Clone, Copy)]
enum Earlier<'a> {
    Nothing,
    /// Of this FlowFile, which comes from a file.
    Records(&'a Note),
    /// Of all that its source has given since the cursor last moved.
    Rows(&'a Notes, &'a RefCell<KnownRows>),
}

impl Earlier<'_> {
    fn has_loaded(self, record: u64) -> bool {
        matches!(self, Earlier::Records(note) if note.has_loaded(record))
    }
}

/// How far one reading of the FlowFile has come.
struct Progress<'a> {
    earlier: Earlier<'a>,
    note: Note,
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
    /// For each record its row, or why it does not fit. The record's bytes begin with its place here.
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
        // Batches are kept small by the length of these bytes, so they are as long as the row.
        let length =
            result.as_ref().map_or_else(String::len, |_| 0) + made.maker.rows.size() - size;
        out.extend(made.results.len().to_le_bytes());
        out.resize(out.len() + length, 0);
        made.results.push(result);
        Ok(())
    }
}

impl Loading<'_> {
    /// `stage` is part of the name of its note.
    pub fn run(
        mut self,
        name: &TableName,
        stage: &str,
        out: &mut Output,
    ) -> stage::Result<Outcome> {
        let result = self.load(name, stage, out);
        if !matches!(result, Err(Error::Fatal(_))) {
            self.session.end_flowfile(result.is_ok())?;
        }
        let (counts, stored) = result?;
        self.session.stored += stored;
        out.count(Count::Delivered, stored);
        Ok(match counts.matched + counts.turned_away + counts.failed {
            0 => Outcome::Empty,
            _ if stored == 0 => Outcome::Replaced,
            _ => Outcome::Delivered,
        })
    }

    fn load(
        &mut self,
        name: &TableName,
        stage: &str,
        out: &mut Output,
    ) -> stage::Result<(Counts, u64)> {
        let item = self.item;
        // Only a single file has a version, which tells it even from the same content put back.
        let version = item.origin().filter(|it| it.version != 0).map(|it| it.to_string());
        let start = item.origin().and(item.attributes().get(cursor::START));
        let is_noted = version.is_some() || start.is_some();
        let notes = if is_noted { self.session.notes(name, self.target)? } else { None };
        let known;
        let earlier = match (&notes, version, start) {
            (Some(notes), Some(version), _) => {
                return self.load_part(notes, &[item.uuid()?, &version, stage], out);
            }
            (Some(notes), None, Some(start)) => {
                known = self.session.known_rows(name, notes, start, stage)?;
                Earlier::Rows(notes, &known)
            }
            _ => Earlier::Nothing,
        };
        self.read(earlier, out).map(|done| (done.counts, done.stored))
    }

    /// Loads a part of a file, whose note has these `names`.
    fn load_part(
        &mut self,
        notes: &Notes,
        names: &[&str],
        out: &mut Output,
    ) -> stage::Result<(Counts, u64)> {
        let (part, noted) = self.session.note_with(|it| notes.begin(it, names))?;
        let mut done = self.read(noted.as_ref().map_or(Earlier::Nothing, Earlier::Records), out)?;
        match &noted {
            Some(noted)
                if (noted.records, noted.pieces) != (done.note.records, done.note.pieces) =>
            {
                self.session.end_flowfile(false)?;
                out.report().warn(self.item.name(), "an earlier run inserted other records from this file; in doubt, all are inserted");
                self.session.note_with(|it| notes.begin(it, names))?;
                done = self.read(Earlier::Nothing, out)?;
            }
            Some(_) => out
                .report()
                .log(format_args!("{}: an earlier run has inserted it", self.item.name())),
            None => {}
        }
        self.session.note_with(|it| notes.end(it, part, &done.note))?;
        Ok((done.counts, done.stored))
    }

    fn read<'n>(&mut self, earlier: Earlier<'n>, out: &mut Output) -> stage::Result<Progress<'n>> {
        let pieces = self.item.attributes().get("fragment.count").and_then(|it| it.parse().ok());
        let note = Note::new(pieces.unwrap_or(0));
        let mut progress = Progress { earlier, note, counts: Counts::default(), stored: 0 };
        self.reading.each_input(self.item, |input| {
            let mut pass = input.pass(false)?;
            let to_rows = ToRows {
                target: self.target,
                decimal_separator: pass.job.conventions.decimal_separator,
            };
            let counts = pass.run(&to_rows, out, |batch, out| match batch.is_idle {
                true if self.reading.is_all_or_nothing || self.item.arrived_framed() => Ok(()),
                true => self.session.commit(),
                false => self.write(batch, &mut progress).inspect(|()| {
                    let stored = self.session.stored + progress.stored;
                    out.report().progress().inspect(|it| it.set_message(summary(stored)));
                }),
            })?;
            progress.counts += counts;
            Ok(())
        })?;
        Ok(progress)
    }

    /// Adds what is refused to the failures of `batch`.
    fn write(&mut self, batch: &mut Converted<Made>, progress: &mut Progress) -> stage::Result<()> {
        if let Some(reason) = batch.extra.misfit.take() {
            return Err(Error::Failed(reason));
        }
        let (first, numbers) = (progress.note.records, numbers_in(batch)?);
        let (earlier, made) = (progress.earlier, &batch.extra.maker.rows);
        // Of the rows to send: each one's index in the batch, and its hash if that is noted.
        let (mut rows, mut indexes, mut hashes) = (Vec::new(), Vec::new(), Vec::new());
        let mut refused = Vec::new();
        for (index, bytes) in batch.matched.encoded().iter().enumerate() {
            match &batch.extra.results
                [usize::from_le_bytes(*bytes.first_chunk().expect("it was written"))]
            {
                _ if earlier.has_loaded(first + numbers[index]) => {}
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
        for (row, reason) in self.session.write(self.target, made, &rows)? {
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
            progress.note.add(is_stored || earlier.has_loaded(progress.note.records));
        }
        progress.stored += (numbers.len() - refused.len()) as u64;

        let failures = batch.refused(&refused)?;
        batch.failures.extend(failures);
        batch.failures.sort_by_key(|failure| failure.position);
        match batch.failures.first() {
            Some(failure) if self.reading.is_all_or_nothing => Err(Error::failed(&failure.reason)),
            _ => Ok(()),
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
