//! A command that does no more than read, shape and write records.

use std::io::Write;
use std::path::PathBuf;

use super::declared::Attempt;
use super::destination::{Destination, Prepared};
use super::pass::{Counts, Pass};
use super::reading::{Input, Reading};
use crate::cli::{Relationship, Routing};
use crate::flowfile::Spool;
use crate::format::{Surveyor, Table};
use crate::stage::receipt::Receipt;
use crate::stage::{self, Error, Item, Outcome, Output, Plan, Tool};

pub const UNMATCHED: Relationship = Relationship::new(
    "unmatched",
    "The records that --where turns away; without --to they are dropped",
)
.by_default(Routing::Unused);

/// Those of a command that makes one FlowFile of another.
pub const RELATIONSHIPS: &[Relationship] =
    &[Relationship::SUCCESS, UNMATCHED, Relationship::FAILURE];

pub struct Converter {
    reading: Reading,
    destination: Destination,
    /// What plain output needs before more follows, if the last table left its line open.
    owed: Vec<u8>,
}

/// Where the bytes of one result go.
#[derive(Default)]
struct Written {
    /// In place of the FlowFile's new content.
    spool: Option<Spool>,
    unmatched: Spool,
}

impl Converter {
    pub fn new(
        mut reading: Reading,
        destination: Destination,
        files: Vec<PathBuf>,
    ) -> (Self, Plan) {
        let plan = reading.plan(files);
        let plan = destination.plan(&mut reading, plan);
        (Converter { reading, destination, owed: Vec::new() }, plan)
    }

    /// Reads, shapes and writes one FlowFile. `describe` may set more attributes on each result.
    pub fn convert(
        &mut self,
        item: &Item,
        out: &mut Output,
        describe: impl Fn(&mut Output) -> stage::Result<()>,
    ) -> stage::Result<Outcome> {
        let Converter { reading, destination, owed } = self;
        destination.admit(item, reading.is_only(item))?;
        if !out.is_framed() && !destination.is_in_place {
            reading.share_evidence(item);
        }
        let (mut counts, mut has_children) = (Counts::default(), false);
        let name = out.result_name(item);
        reading.each_input(item, |input| {
            let is_child = input.sheet.is_some() && out.is_framed();
            let mut written =
                Written { spool: is_child.then(Spool::default), ..Written::default() };
            let own = write(destination, owed, input, &mut written, out)?;
            counts += own;
            has_children |= is_child;
            out.rename_result(&name);
            destination.describe(input, out)?;
            describe(out)?;
            send_children(input, own, written, out)
        })?;
        out.set_on_result("record.count", itoa::Buffer::new().format(counts.matched));
        match destination.conclude(counts, reading.allows_empty, out)? {
            Outcome::Rewritten if has_children => Ok(Outcome::Replaced),
            outcome => Ok(outcome),
        }
    }
}

impl Tool for Converter {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        self.convert(item, out, |_| Ok(()))
    }

    fn see_receipt(&mut self, _: &Receipt, _: &mut Output) -> anyhow::Result<()> {
        self.destination.see_receipt()
    }

    fn finish(&mut self, out: &mut Output) -> anyhow::Result<()> {
        self.destination.finish(out)
    }
}

fn write(
    destination: &mut Destination,
    owed: &mut Vec<u8>,
    input: &Input,
    written: &mut Written,
    out: &mut Output,
) -> stage::Result<Counts> {
    let format = destination.format_for(input.format);
    let is_only = input.reading.is_only(input.item) && input.sheet.is_none();
    if destination.is_in_place && input.sheet.is_some() {
        return Err(Error::failed(
            "--sheet '*' makes several FlowFiles, which --in-place cannot hold",
        ));
    }
    if destination.must_join(is_only, format, out) {
        let format = destination.joined_format().unwrap_or(format);
        let (table, _, counts) = gather(input, input.pass(format.flattens())?, out)?;
        return destination.join(format, table).map(|()| counts);
    }
    let said = match destination.attempt(input, out)? {
        Attempt::Written(counts) => return Ok(counts),
        Attempt::GivenUp(said) => said,
    };
    let Prepared { mut pass, encoder, is_rewriter, options } =
        destination.prepare(input, true, out)?;
    pass.said = said;
    sink(destination, &mut written.spool, out).write_all(&std::mem::take(owed))?;
    let Some(encoder) = encoder else {
        let (mut table, mut unmatched, counts) = gather(input, pass, out)?;
        let schema = table.take_schema(format);
        table.write(format, &schema, &options, sink(destination, &mut written.spool, out))?;
        if unmatched.records > 0 {
            unmatched.write(format, &schema, &options, &mut written.unmatched)?;
        }
        return Ok(counts);
    };
    let (mut writer, frame) = (encoder.writer()?, encoder.frame());
    let mut other = pass.wants_unmatched.then(|| encoder.writer()).transpose()?;
    let mut missing = frame.map_or(&[][..], |frame| frame.missing_line_end(&frame.header));
    let mut note_end = |text: &[u8]| {
        missing =
            frame.filter(|_| !text.is_empty()).map_or(missing, |it| it.missing_line_end(text));
    };
    let counts = pass.run(&*encoder, out, |converted, out| {
        let (sink, mut records, mut done) =
            (sink(destination, &mut written.spool, out), converted.matched.encoded(), 0);
        for (at, text) in converted.fillers.iter().filter(|_| is_rewriter) {
            let (before, (filler, stays)) =
                (records.split_off(at - done), encoder.filler(text).map_err(Error::Failed)?);
            done = *at;
            writer.write(before, sink)?;
            note_end(before.bytes());
            if stays {
                writer.keep(&filler, sink)?;
                note_end(&filler);
            }
        }
        writer.write(records, sink)?;
        note_end(records.bytes());
        let unmatched = converted.unmatched.encoded();
        Ok(other.as_mut().map_or(Ok(()), |it| it.write(unmatched, &mut written.unmatched))?)
    })?;
    let trailer = if is_rewriter { pass.reader.trailer()? } else { Vec::new() };
    let sink = sink(destination, &mut written.spool, out);
    writer.finish(sink)?;
    sink.write_all(&trailer)?;
    note_end(&trailer);
    if let Some(other) = other {
        other.finish(&mut written.unmatched)?;
        written.unmatched.write_all(&trailer)?;
    }
    if !out.is_framed() && !destination.is_in_place {
        *owed = missing.to_vec();
    }
    Ok(counts)
}

fn sink<'s>(
    destination: &'s mut Destination,
    spool: &'s mut Option<Spool>,
    out: &'s mut Output,
) -> &'s mut dyn Write {
    match spool {
        Some(spool) => spool,
        None => destination.sink(out),
    }
}

/// Holds the records of an input until their schema is known: the matched ones, and the others.
fn gather(
    input: &Input,
    mut pass: Pass,
    out: &mut Output,
) -> stage::Result<(Table, Table, Counts)> {
    let declared = input.declared(&pass);
    let surveyor = Surveyor { declared: declared.as_ref(), packs: true, ..Surveyor::default() };
    let (mut table, mut unmatched) = (Table::default(), Table::default());
    let counts = pass.run(&surveyor, out, |converted, _| {
        table.add_batch(converted)?;
        Ok(unmatched.add(converted.unmatched.encoded())?)
    })?;
    table.declared = pass.columns().filter(|_| table.records == 0).or(declared);
    Ok((table, unmatched, counts))
}

/// Adds the name of the sheet to that of the result, if each sheet is a FlowFile.
pub fn name_after_sheet(input: &Input, out: &mut Output) {
    let (item, sheet) = (input.item, input.sheet.as_deref());
    if let Some(sheet) = sheet {
        let name = out.result_name(item);
        let (stem, extension) =
            (name.file_stem().unwrap_or_default(), name.extension().unwrap_or_default());
        let parts = [
            stem,
            "-".as_ref(),
            &std::ffi::OsString::from(sheet.replace(['/', '\0'], "_")),
            ".".as_ref(),
            extension,
        ];
        out.rename_result(parts.join("".as_ref() as &std::ffi::OsStr).as_ref());
    }
}

/// Sends what `--where` has turned away, and the result itself if it is that of one sheet.
fn send_children(
    input: &Input,
    counts: Counts,
    mut written: Written,
    out: &mut Output,
) -> stage::Result<()> {
    name_after_sheet(input, out);
    let is_left = !counts.is_all_filtered() || input.reading.allows_empty;
    let is_routed = counts.turned_away > 0 && out.is_connected(UNMATCHED.name);
    let results = [
        (Relationship::SUCCESS.name, counts.matched, written.spool.as_mut().filter(|_| is_left)),
        (UNMATCHED.name, counts.turned_away, Some(&mut written.unmatched).filter(|_| is_routed)),
    ];
    for (relationship, records, spool) in results {
        let Some(spool) = spool else { continue };
        send_records(input, relationship, records, spool, out)?;
    }
    Ok(())
}

/// Sends a file of some of the records of `input`, as a FlowFile of its own.
pub fn send_records(
    input: &Input,
    relationship: &str,
    records: u64,
    file: &mut Spool,
    out: &mut Output,
) -> stage::Result<()> {
    let (count, sheet) = (records.to_string(), input.sheet.as_deref());
    let selector = format!("records {relationship} {}", sheet.unwrap_or_default());
    let own: Vec<_> =
        [("record.count", &*count)].into_iter().chain(sheet.map(|it| ("sheetname", it))).collect();
    out.set_records(records);
    out.send_child(input.item, relationship, &selector, &own, &file.finish()?)
}
