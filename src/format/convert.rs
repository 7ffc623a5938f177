//! Puts the records of a reader through a job on several threads, and gives the results in order.

use std::cell::Cell;
use std::ops::ControlFlow;

use super::{Batch, Encoded, Encoder, Entry, Error, Found, Next, Reader, Remarks, Spelling};
use crate::record::{Field, Job, Value, Way};
use crate::sys::parallel;

/// Work on a batch pauses when its results have grown this far, so that memory stays flat even if
/// records grow a thousandfold, or all fail.
const MOST_BYTES: usize = 2 << 20;
const MOST_FAILURES: usize = 2000;

/// What is made of each record, on any thread. An [`Encoder`] is one.
pub trait Convert: Sync {
    /// What it gathers from a batch, beside the bytes.
    type Extra: Default + Send;

    /// It is shown records as they were read, and the job leaves them alone.
    const IS_BEFORE_JOB: bool = false;

    /// Sees each entry before it is converted, and each that is broken.
    fn see(&self, _entry: &dyn Entry, _extra: &mut Self::Extra) {}

    /// An error fails the record alone, and what was added to `out` is taken back.
    fn record(
        &self,
        record: Value,
        source: Spelling,
        out: &mut Vec<u8>,
        extra: &mut Self::Extra,
    ) -> Result<(), String>;

    /// As [`Encoder::can_copy`].
    fn can_copy(&self, _source: Spelling) -> bool {
        false
    }

    /// As [`Encoder::copy`].
    fn copy(
        &self,
        _source: Spelling,
        _edited: &[Field],
        _out: &mut Vec<u8>,
        _extra: &mut Self::Extra,
    ) -> Result<bool, String> {
        Ok(false)
    }
}

impl Convert for dyn Encoder + '_ {
    type Extra = ();

    #[inline]
    fn record(
        &self,
        record: Value,
        source: Spelling,
        out: &mut Vec<u8>,
        _: &mut (),
    ) -> Result<(), String> {
        self.encode(&record, source, out)
    }

    #[inline]
    fn can_copy(&self, source: Spelling) -> bool {
        Encoder::can_copy(self, source)
    }

    #[inline]
    fn copy(
        &self,
        source: Spelling,
        edited: &[Field],
        out: &mut Vec<u8>,
        _: &mut (),
    ) -> Result<bool, String> {
        Encoder::copy(self, source, edited, out)
    }
}

/// Byte strings, one after the other.
#[derive(Default)]
pub struct Lane {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Lane {
    pub fn encoded(&self) -> Encoded<'_> {
        Encoded::new(&self.bytes, &self.ends)
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Adds what `write` appends as one more, or nothing if that fails.
    #[inline]
    pub fn push<E>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> Result<(), E>) -> Result<(), E> {
        write(&mut self.bytes).inspect_err(|_| self.truncate(self.len()))?;
        self.ends.push(self.bytes.len());
        Ok(())
    }

    pub fn truncate(&mut self, length: usize) {
        self.ends.truncate(length);
        self.bytes.truncate(self.ends.last().map_or(0, |end| *end));
    }
}

/// The results of some records that follow each other.
#[derive(Default)]
pub struct Converted<T> {
    pub matched: Lane,
    /// Those that `--where` has turned away, if they are wanted.
    pub unmatched: Lane,
    /// For each of `matched`, its packed keys, if the job has any.
    pub keys: Lane,
    /// The text between records, each with how many of `matched` come before it.
    pub fillers: Vec<(usize, String)>,
    /// How many records `--where` has turned away.
    pub turned_away: u64,
    pub failures: Vec<Failure>,
    pub remarks: Remarks,
    pub extra: T,
    /// It holds nothing, and says that the input has paused.
    pub is_idle: bool,
    batch: Option<Box<dyn Batch>>,
    /// For each of `matched`, where in the batch it comes from.
    origins: Vec<usize>,
    /// How far the batch has been walked, and how many records came before the next.
    passed: usize,
    before: u64,
    is_spent: bool,
}

/// A record that fails alone.
pub struct Failure {
    /// As [`Entry::position`].
    pub position: u64,
    /// As [`Entry::replayable`].
    pub content: Vec<u8>,
    /// With its place.
    pub reason: String,
}

impl Failure {
    fn of(entry: &dyn Entry, reason: &str) -> Self {
        let reason = match entry.place() {
            place if place.is_empty() => reason.to_owned(),
            place => format!("{place}: {reason}"),
        };
        Failure { position: entry.position(), content: entry.replayable(), reason }
    }
}

impl<T> Converted<T> {
    /// Shows `visit` the entries that these of `matched` were made from, each with its index.
    /// `indexes` must not descend.
    pub fn each_origin(
        &self,
        indexes: impl IntoIterator<Item = usize>,
        mut visit: impl FnMut(usize, &dyn Entry),
    ) -> Result<(), Error> {
        let (mut wanted, mut at) = (indexes.into_iter().peekable(), 0);
        let Some(batch) = self.batch.as_ref().filter(|_| wanted.peek().is_some()) else {
            return Ok(());
        };
        batch.each(&mut Remarks::default(), &mut |found| {
            while let (Found::Record(entry), Some(index)) =
                (&found, wanted.next_if(|it| self.origins[*it] == at))
            {
                visit(index, *entry);
            }
            at += 1;
            if wanted.peek().is_some() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })
    }

    /// The failures for those of `matched` that a store has refused, given in their order with the
    /// reasons. Records that were exploded from one entry make one failure.
    pub fn refused(&self, refusals: &[(usize, String)]) -> Result<Vec<Failure>, Error> {
        let (mut failures, mut reasons) = (Vec::<Failure>::new(), refusals.iter());
        self.each_origin(refusals.iter().map(|(index, _)| *index), |_, entry| {
            failures.extend(reasons.next().map(|(_, reason)| Failure::of(entry, reason)));
        })?;
        failures.dedup_by_key(|failure| failure.position);
        Ok(failures)
    }
}

/// A job, with what is made of its results.
pub struct Conversion<'a, C: ?Sized> {
    pub job: &'a Job<'a>,
    pub convert: &'a C,
    pub wants_unmatched: bool,
}

impl<C: Convert + ?Sized> Conversion<'_, C> {
    /// The records before a fault are given to `take` too, so that it makes no difference where
    /// batches end.
    pub fn run<E: From<Error>>(
        &self,
        reader: &mut dyn Reader,
        mut take: impl FnMut(&mut Converted<C::Extra>) -> Result<(), E>,
    ) -> Result<(), E> {
        let work = |mut out: Converted<C::Extra>| {
            let verdict = self.resume(&mut out);
            (out, verdict)
        };
        let taken = Cell::new(0);
        let mut finish = |mut done: (Converted<C::Extra>, Result<(), Error>)| loop {
            let (mut out, verdict) = done;
            self.job.check_names(false).map_err(Error::Invalid)?;
            take(&mut out)?;
            verdict?;
            if out.is_spent {
                taken.set(out.before);
                return Ok::<_, E>(out);
            }
            done = work(out);
        };
        // The first record settles what the names mean, so no other may overtake it.
        let (is_sequential, mut has_begun) =
            (self.job.recipe.is_sequential(), !self.job.watches_names());
        parallel::with_pool(work, |pool| {
            let mut spare: Vec<Converted<C::Extra>> = Vec::new();
            loop {
                let next = reader.next();
                if let Ok(Next::Batch(batch)) = next {
                    let mut out = spare.pop().unwrap_or_default();
                    (out.batch, out.passed, out.before) = (Some(batch), 0, taken.get());
                    let done = if is_sequential || !has_begun {
                        Some(work(out))
                    } else {
                        pool.submit(out)
                    };
                    spare.extend(done.map(&mut finish).transpose()?);
                    has_begun |= taken.get() > 0;
                    continue;
                }
                while let Some(done) = pool.collect() {
                    spare.push(finish(done)?);
                }
                if let Next::End = next? {
                    return Ok(self.job.check_names(true).map_err(Error::Invalid)?);
                }
                finish((
                    Converted {
                        is_idle: true,
                        is_spent: true,
                        before: taken.get(),
                        ..Default::default()
                    },
                    Ok(()),
                ))?;
            }
        })
    }

    /// Replaces the results in `out` with the next ones from its batch.
    fn resume(&self, out: &mut Converted<C::Extra>) -> Result<(), Error> {
        [&mut out.matched, &mut out.unmatched, &mut out.keys]
            .into_iter()
            .for_each(|lane| lane.truncate(0));
        out.origins.clear();
        out.fillers.clear();
        out.failures.clear();
        (out.turned_away, out.extra, out.is_spent) = (0, Default::default(), true);
        let batch = out.batch.take().expect("a batch is given with it");
        let (mut remarks, mut to_pass) = (Remarks::default(), out.passed);
        let way = self.job.way();
        let verdict = batch.each(&mut remarks, &mut |found| {
            if to_pass > 0 {
                to_pass -= 1;
                return ControlFlow::Continue(());
            }
            match found {
                Found::Filler(text) => match out.fillers.last_mut() {
                    Some((at, run))
                        if *at == out.matched.len()
                            && text.trim().is_empty()
                            && run.trim().is_empty()
                            && run.len() < 256 =>
                    {
                        run.push_str(text)
                    }
                    _ => out.fillers.push((out.matched.len(), text.to_owned())),
                },
                Found::Broken(entry, reason) => {
                    self.convert.see(entry, &mut out.extra);
                    out.before += 1;
                    out.failures.push(Failure::of(entry, &reason));
                }
                Found::Record(entry) => {
                    self.convert.see(entry, &mut out.extra);
                    out.before += 1;
                    let (matched, unmatched, turned_away) =
                        (out.matched.len(), out.unmatched.len(), out.turned_away);
                    if let Err(reason) = self.convert_entry(entry, way, out) {
                        out.matched.truncate(matched);
                        out.keys.truncate(matched);
                        out.unmatched.truncate(unmatched);
                        out.turned_away = turned_away;
                        out.failures.push(Failure::of(entry, &reason));
                    }
                    out.origins.resize(out.matched.len(), out.passed);
                }
            }
            out.passed += 1;
            out.is_spent = out.matched.bytes.len() + out.unmatched.bytes.len() <= MOST_BYTES
                && out.failures.len() < MOST_FAILURES;
            if out.is_spent { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        (out.batch, out.remarks) = (Some(batch), remarks);
        verdict
    }

    #[inline]
    fn convert_entry(
        &self,
        entry: &dyn Entry,
        way: Way,
        out: &mut Converted<C::Extra>,
    ) -> Result<(), String> {
        let (job, source) = (self.job, entry.spelling());
        if C::IS_BEFORE_JOB {
            return job.explode(entry.decode()?, &mut |record| {
                self.convert.record(record, source, &mut Vec::new(), &mut out.extra)
            });
        }
        // Only what a step touches is decoded, and the rest is copied from the text.
        let touched = match (source, &job.projection) {
            _ if !self.convert.can_copy(source) => None,
            (Spelling::Row(..), Some(_)) | (Spelling::Json(..), _) if way == Way::Unchanged => {
                if self.copy(true, source, &[], out)? {
                    return Ok(());
                }
                None
            }
            (Spelling::Row(..), Some(projection))
                if way == Way::Shaped && projection.touched.is_empty() =>
            {
                return self.copy(true, source, &[], out).map(drop);
            }
            (Spelling::Row(..), Some(projection)) => {
                entry.decode_columns(&projection.touched, projection.room)
            }
            (Spelling::Json(..), _) if way == Way::Filtered => Some(entry.decode()?),
            _ => None,
        };
        if let Some(mut record) = touched {
            let Some(is_matched) = self.edit(&mut record, out)? else { return Ok(()) };
            let edited = record.as_record().map_or(&[][..], |record| record.fields());
            return match self.copy(is_matched, source, edited, out)? {
                true => Ok(()),
                false => self.write(is_matched, job.shape(record)?, source, out),
            };
        }
        if way == Way::Unchanged && !job.flattens {
            return self.write(true, entry.decode()?, source, out);
        }
        job.explode(entry.decode()?, &mut |mut record| match self.edit(&mut record, out)? {
            Some(is_matched) => self.write(is_matched, job.shape(record)?, source, out),
            None => Ok(()),
        })
    }

    /// Tells whether the record is matched, or gives none if it is not to be written.
    #[inline]
    fn edit<'r>(
        &'r self,
        record: &mut Value<'r>,
        out: &mut Converted<C::Extra>,
    ) -> Result<Option<bool>, String> {
        let is_matched = self.job.edit(record, out.before)?;
        out.turned_away += u64::from(!is_matched);
        if is_matched && !self.job.recipe.keys.is_empty() {
            out.keys.push(|bytes| self.job.pack_keys(record, bytes))?;
        }
        Ok((is_matched || self.wants_unmatched).then_some(is_matched))
    }

    #[inline(always)]
    fn copy(
        &self,
        is_matched: bool,
        source: Spelling,
        edited: &[Field],
        out: &mut Converted<C::Extra>,
    ) -> Result<bool, String> {
        let lane = if is_matched { &mut out.matched } else { &mut out.unmatched };
        let copied =
            lane.push(|bytes| match self.convert.copy(source, edited, bytes, &mut out.extra) {
                Ok(true) => Ok(()),
                other => Err(other),
            });
        copied.map_or_else(|other| other, |()| Ok(true))
    }

    #[inline]
    fn write(
        &self,
        is_matched: bool,
        record: Value,
        source: Spelling,
        out: &mut Converted<C::Extra>,
    ) -> Result<(), String> {
        let lane = if is_matched { &mut out.matched } else { &mut out.unmatched };
        lane.push(|bytes| self.convert.record(record, source, bytes, &mut out.extra))?;
        // What one record is exploded into is held whole, since it fails or passes as one.
        let limit = self.job.limit.saturating_mul(4);
        match lane.bytes.len() > limit.saturating_add(2 * MOST_BYTES) {
            true => {
                Err(format!("its result is over the limit of {limit} bytes; raise --max-buffer"))
            }
            false => Ok(()),
        }
    }
}
