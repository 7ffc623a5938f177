//! Where records go and in what format: into the new content of each input, or one result for all.

use std::io::Write;

use anyhow::{bail, ensure};

use super::converter::UNMATCHED;
use super::declared::{self, Attempt};
use super::out_file::OutFile;
use super::output_args::{FileArgs, WriteArgs};
use super::pass::{Counts, Pass};
use super::reading::{Input, Reading};
use crate::format::csv::dialect::Token;
use crate::format::{self, Encoder, Format, Table, WriteOptions};
use crate::record::Schema;
use crate::stage::{self, Error, Framing, Item, Outcome, Output, Plan};
use crate::tools::shared::content;

const NO_RECEIPTS: &str = "-o cannot take receipts, since the next run would replace rows whose \
    sources are gone; use putfile, after mergecontent if one file is wanted";

pub struct Destination {
    /// Without one, a result has the format of its input.
    pub format: Option<&'static Format>,
    pub options: WriteOptions,
    /// A result in the format of its input leaves all else as it was.
    pub rewrites: bool,
    /// Plain output is one file, however many inputs there are.
    pub joins: bool,
    pub is_in_place: bool,
    keeps_name: bool,
    file: Option<OutFile>,
    /// What waits for the end, to be written as one file.
    joined: Option<(&'static Format, Table)>,
    total: Option<Counts>,
}

/// A pass, and the encoder of its records if their schema could be found in advance.
pub struct Prepared<'a> {
    pub pass: Pass<'a>,
    pub encoder: Option<Box<dyn Encoder>>,
    /// The encoder keeps the text of the input.
    pub is_rewriter: bool,
    /// For an encoder that is made later.
    pub options: WriteOptions,
}

impl Destination {
    /// `usual` is the format when neither a flag nor the extension of `-o` names one.
    pub fn new(
        args: WriteArgs,
        file: FileArgs,
        usual: Option<&'static Format>,
    ) -> anyhow::Result<Self> {
        let path = file.output.filter(|path| path.as_os_str() != "-");
        let (file, name) = path.map(|path| OutFile::create(&path)).transpose()?.unzip();
        let named =
            name.as_deref().and_then(Format::of_name).filter(|_| args.output_format.is_none());
        let extension = name
            .as_ref()
            .and_then(|name| name.extension()?.to_str())
            .unwrap_or_default()
            .to_lowercase();
        if let Some(format) = named {
            let is_other_kind = format.is_binary && extension != format.extensions[0];
            ensure!(
                format.is_writable() && !is_other_kind,
                "-o: .{extension} is read, but not written"
            );
        }
        if let (None, None, Some(near)) = (args.output_format, named, near_extension(&extension)) {
            bail!(
                "-o: .{extension} names no format; did you mean .{near}? \
                 (if not, give --output-format)"
            );
        }
        let mut options = args.style.into_options();
        if extension == "tsv" {
            options.csv.delimiter = options.csv.delimiter.or(Token::new("\t"));
        }
        let format = args.output_format.or(named).or(usual);
        if let Some(format) = format.filter(|_| options.records_at.is_some()) {
            ensure!(
                matches!(format.name, "json" | "xml"),
                "--output-records-at is for json and xml, and this writes {}; see --output-format",
                format.name
            );
        }
        Ok(Destination {
            format,
            rewrites: usual.is_none()
                && options.csv == Default::default()
                && options.restyling.is_plain()
                && !options.unwraps
                && options.records_at.is_none(),
            options,
            joins: file.is_some() || format.is_some(),
            is_in_place: false,
            keeps_name: args.keep_name,
            file,
            joined: None,
            total: None,
        })
    }

    /// Completes `plan`, and has doubts fail if the result goes to a file.
    pub fn plan(&self, reading: &mut Reading, plan: Plan) -> Plan {
        reading.is_strict |= self.file.is_some() || self.is_in_place;
        match self.file {
            Some(_) => Plan { framing: Framing::Plain, ..plan },
            None if self.is_in_place => Plan { framing: Framing::InPlace, ..plan },
            None => plan,
        }
    }

    /// The format in which the records of an input in `read` are written.
    pub fn format_for(&self, read: &'static Format) -> &'static Format {
        self.format.or(Some(read).filter(|it| it.is_writable())).unwrap_or(&format::json::LINES)
    }

    pub fn needs_schema(&self, format: &Format) -> bool {
        format.needs_schema() || self.options.restyling.is_uniform
    }

    /// Whether what is written now is followed by more in the same file, which its format has to
    /// know of. Lines of JSON can simply follow each other.
    pub(super) fn must_join(&self, is_only: bool, format: &Format, out: &Output) -> bool {
        let is_one_file = (self.joins || format.is_binary) && !out.is_framed() && !self.is_in_place;
        is_one_file && !is_only && (*format != format::json::LINES || self.format.is_none())
    }

    /// Tries to write the file of `-o` in one pass.
    pub(super) fn attempt(&mut self, input: &Input, out: &mut Output) -> stage::Result<Attempt> {
        let format = self.format_for(input.format);
        match &mut self.file {
            Some(file) => declared::attempt(input, format, &self.options, file, out),
            None => Ok(Attempt::GivenUp(Default::default())),
        }
    }

    /// `can_hold` says that the caller can do without an encoder, by holding the records.
    pub fn prepare<'a>(
        &self,
        input: &'a Input,
        can_hold: bool,
        out: &Output,
    ) -> stage::Result<Prepared<'a>> {
        let format = self.format_for(input.format);
        let may_rewrite =
            self.rewrites && format == input.format && (self.format.is_none() || !format.is_json());
        let records_at = input.reading.options.records_at.as_deref();
        if self.is_in_place && input.format.is_json() && records_at.is_some_and(|path| path != "/")
        {
            return Err(Error::failed(
                "-i would lose what stands around the records; leave out --records-at and name \
                 the fields by their paths, as in /data[*]/id, or write a new file with -o",
            ));
        }
        let mut pass = input.pass(format.flattens())?;
        pass.wants_unmatched = out.is_connected(UNMATCHED.name);
        let mut options = self.options.clone();
        let rewriter =
            may_rewrite.then(|| pass.reader.rewriter(&pass.job, &options)).transpose()?.flatten();
        if rewriter.is_some() {
            return Ok(Prepared { pass, encoder: rewriter, is_rewriter: true, options });
        }
        if self.is_in_place
            && (format != input.format && self.format.is_none()
                || format.flattens() && (format.is_binary || may_rewrite))
        {
            return Err(Error::failed(
                "it cannot be rewritten with all else as it is; write a new file with -o",
            ));
        }
        if may_rewrite {
            options.csv.delimiter = pass.head.delimiter;
        }
        let schema = match self.needs_schema(format).then(|| pass.known_schema()).transpose()? {
            None => Some(Schema::default()),
            Some(None) if input.can_be_read_again() && !(can_hold && pass.head.is_slow) => {
                Some(input.survey(format, pass.wants_unmatched, options.restyling.is_uniform)?)
            }
            Some(known) => known,
        };
        let mut encoder = schema.map(|schema| format.encoder(&schema, &options)).transpose()?;
        if let (Some(encoder), Some(projection)) = (&mut encoder, &pass.job.projection) {
            encoder.expect(projection);
        }
        Ok(Prepared { pass, encoder, is_rewriter: false, options })
    }

    /// Gives new content the name and the `mime.type` of its format.
    pub fn describe(&self, input: &Input, out: &mut Output) -> stage::Result<()> {
        content::name_as_uncompressed(input.item, input.compression, out);
        let format = self.format_for(input.format);
        if self.format.is_some() || format != input.format || format.is_binary {
            self.describe_as(format, input.item, out)?;
        }
        Ok(())
    }

    /// As [`describe`](Self::describe), for content that is always new.
    pub fn describe_as(&self, format: &Format, item: &Item, out: &mut Output) -> stage::Result<()> {
        if !self.keeps_name {
            out.rename_result(&out.result_name(item).with_extension(format.extensions[0]));
        }
        out.set_on_result("mime.type", format.mime_types[0]);
        Ok(())
    }

    /// Checks a FlowFile whose records may go to the file of `-o`. `is_only` says that no
    /// other will, so that it may be that file itself.
    pub fn admit(&self, item: &Item, is_only: bool) -> stage::Result<()> {
        match &self.file {
            Some(_) if item.origin().is_some() => Err(Error::Fatal(anyhow::anyhow!(NO_RECEIPTS))),
            Some(file) if !is_only && file.is_read_as(item) => Err(Error::failed(
                "it is also the file of -o, so each run would add the other inputs to it again; \
                 leave it out, or write to another name",
            )),
            Some(file) => Ok(file.restrict(item.attributes().mode())?),
            None => Ok(()),
        }
    }

    /// What becomes of a FlowFile whose result has been written.
    pub fn conclude(
        &mut self,
        counts: Counts,
        allows_empty: bool,
        out: &mut Output,
    ) -> stage::Result<Outcome> {
        *self.total.get_or_insert_default() +=
            Counts { turned_away: if allows_empty { 0 } else { counts.turned_away }, ..counts };
        match counts.is_all_filtered() && !allows_empty {
            true if self.is_in_place => Err(Error::failed(all_filtered("the file"))),
            true if out.is_framed() => Ok(Outcome::Replaced),
            _ => {
                out.set_records(counts.matched);
                Ok(Outcome::Rewritten)
            }
        }
    }

    /// The format of the result that waits for the end, if there is one.
    pub(super) fn joined_format(&self) -> Option<&'static Format> {
        self.joined.as_ref().map(|(format, _)| *format)
    }

    /// The file of `-o`, or else the FlowFile's new content.
    pub(super) fn sink<'s>(&'s mut self, out: &'s mut Output) -> &'s mut dyn Write {
        match &mut self.file {
            Some(file) => file,
            None => out,
        }
    }

    pub(super) fn join(&mut self, format: &'static Format, table: Table) -> stage::Result<()> {
        Ok(self.joined.get_or_insert_with(|| (format, Table::default())).1.append(table)?)
    }

    /// Writes records that a command has made of a FlowFile, as its new content or as part of the
    /// one result. `is_only` says that no others will follow.
    pub fn put(
        &mut self,
        mut table: Table,
        format: &'static Format,
        is_only: bool,
        out: &mut Output,
    ) -> stage::Result<()> {
        if self.must_join(is_only, format, out) {
            return self.join(format, table);
        }
        let (schema, options) = (table.take_schema(format), self.options.clone());
        Ok(table.write(format, &schema, &options, self.sink(out))?)
    }

    pub fn see_receipt(&self) -> anyhow::Result<()> {
        if self.file.is_some() { bail!(NO_RECEIPTS) } else { Ok(()) }
    }

    /// Writes what has waited for the end, and puts the file of `-o` in its place.
    pub fn finish(&mut self, out: &mut Output) -> anyhow::Result<()> {
        let Some(total) = self.total else { return Ok(()) };
        if let Some(file) = &self.file {
            if out.report().failures() > 0 {
                out.report()
                    .say(format_args!("{} is not written, since something failed", file.name));
                return Ok(());
            } else if total.is_all_filtered() {
                out.report().fail(&file.name, all_filtered("it"));
                return Ok(());
            }
        }
        if let Some((format, table)) = self.joined.take() {
            match self.put(table, format, true, out) {
                Err(Error::Failed(reason)) => {
                    out.report()
                        .fail(self.file.as_ref().map_or("standard output", |it| &it.name), reason);
                    return Ok(());
                }
                other => other.map_err(Error::into_cause)?,
            }
        }
        Ok(self.file.take().map_or(Ok(()), OutFile::commit)?)
    }
}

/// The extension that `given` is probably a slip for. With another first letter it is rather
/// another kind of file, as .yml and .psv are.
fn near_extension(given: &str) -> Option<&'static str> {
    const WRITTEN: [&str; 9] =
        ["xlsx", "csv", "tsv", "json", "jsonl", "ndjson", "xml", "avro", "parquet"];
    let is_near = |known: &&str| {
        let is_shuffled = given.len() == known.len() && known.chars().all(|it| given.contains(it));
        strsim::osa_distance(given, known) <= if known.len() > 6 { 2 } else { 1 }
            && (given.starts_with(&known[..1]) || is_shuffled || known.ends_with(given))
    };
    WRITTEN.into_iter().find(is_near)
}

fn all_filtered(file: &str) -> String {
    format!(
        "no record is left, so {file} stays as it was; if an empty result is meant, give --allow-empty"
    )
}
