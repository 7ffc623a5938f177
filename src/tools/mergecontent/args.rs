//! The flags of `mergecontent`, and the settings that they come to.

use std::borrow::Cow;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};

use super::records::Records;
use crate::cli::queues::ORIGINAL;
use crate::cli::{Common, values};
use crate::expression::{EvalError, Expression, Part};
use crate::flowfile::{Content, Scope};
use crate::format;
use crate::java::unescape;
use crate::stage::{self, Error, Item};
use crate::tools::shared::records::{self, StyleArgs};

#[derive(clap::Args)]
pub struct Args {
    /// Files or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// Keep a bin for each value of this attribute
    #[arg(long, value_name = "ATTRIBUTE")]
    pub by: Option<String>,

    /// Put the pieces of each split together again
    #[arg(long, conflicts_with_all = ["by", "max_entries", "min_entries", "max_size", "min_size"])]
    pub defragment: bool,

    /// Join the members as records, into one table
    ///
    /// Its format is csv, json, ndjson, xml, xlsx, avro or parquet. The members may have any formats
    /// and any columns, and are read as convertrecord reads them without flags. A bad record fails
    /// alone.
    #[arg(long, value_name = "FORMAT", value_parser = records::output_format(), hide_possible_values = true)]
    #[arg(conflicts_with_all = ["format", "header", "demarcator", "footer"])]
    pub output_format: Option<&'static format::Format>,

    #[command(flatten)]
    style: StyleArgs,

    /// The most FlowFiles in a bin [default: 1000]
    ///
    /// In plain output, a table or an archive takes any number by default.
    #[arg(long, value_name = "N")]
    pub max_entries: Option<NonZero<u64>>,

    /// The most content in a bin; a larger FlowFile goes alone
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    max_size: Option<u64>,

    /// Send a bin when it is this old
    #[arg(long, value_name = "TIME", value_parser = values::time_limit)]
    pub max_age: Option<Duration>,

    /// When the input idles, keep a bin that has fewer FlowFiles
    #[arg(long, value_name = "N", default_value = "1", hide_short_help = true)]
    pub min_entries: u64,

    /// When the input idles, keep a bin that has less content
    #[arg(long, value_name = "SIZE", default_value = "0", value_parser = values::size, hide_short_help = true)]
    pub min_size: u64,

    /// The most open bins; the oldest goes to make room
    #[arg(long, value_name = "N", default_value = "1000", hide_short_help = true)]
    pub max_bins: NonZero<usize>,

    /// Put this between two members, and nothing else; \n is a line break
    ///
    /// With '' the members are joined byte for byte. As --header and --footer, it is evaluated on
    /// the first member, and \r, \t and \\ work too.
    #[arg(long, value_name = "EXPR")]
    demarcator: Option<String>,

    /// Put this before the first member
    #[arg(long, value_name = "EXPR")]
    header: Option<String>,

    /// Put this after the last member
    ///
    /// Under --defragment without --demarcator, it takes the place of the last line end.
    #[arg(long, value_name = "EXPR")]
    footer: Option<String>,

    /// Take --header, --demarcator and --footer as the names of files that hold them
    #[arg(long, hide_short_help = true)]
    delimiter_files: bool,

    /// Count each member as its record.count, toward --min-entries and --max-entries
    #[arg(long, hide_short_help = true)]
    records: bool,

    /// Which attributes of the members a bin has
    #[arg(long, value_name = "WHICH", default_value = "common", hide_short_help = true)]
    pub keep_attributes: KeepAttributes,

    /// What the content of a bin is
    #[arg(long, value_name = "FORMAT", default_value = "concat")]
    pub format: Format,

    /// In a zip or tar, leave out the folders in path
    #[arg(long, hide_short_help = true)]
    pub flat: bool,

    /// Name a bin after its first member, as NiFi does, even if several then share a name
    ///
    /// Without it, only a bin that holds all of a file has that file's name. Any other has a tag
    /// from its uuid before the extension.
    #[arg(long, hide_short_help = true)]
    pub first_name: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum KeepAttributes {
    /// Those that all members have, with one value
    #[value(alias = "Keep Only Common Attributes")]
    Common,
    /// Those on which no two members disagree
    #[value(alias = "Keep All Unique Attributes")]
    Unique,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// The members' contents
    #[value(alias = "Binary Concatenation")]
    Concat,
    /// A FlowFile v3 stream, which keeps their attributes
    #[value(alias = "FlowFile Stream, v3", alias = "v3")]
    Stream,
    /// A zip archive, with a file for each member
    Zip,
    /// A tar archive, with a file for each member
    Tar,
}

impl Format {
    pub fn mime_type(self) -> Option<&'static str> {
        match self {
            Format::Concat => None,
            Format::Stream => Some("application/flowfile-v3"),
            Format::Zip => Some("application/zip"),
            Format::Tar => Some("application/x-tar"),
        }
    }

    pub fn extension(self) -> Option<&'static str> {
        match self {
            Format::Concat | Format::Stream => None,
            Format::Zip => Some("zip"),
            Format::Tar => Some("tar"),
        }
    }
}

/// As one bin has them. Each is `None` unless its flag was given.
pub struct Delimiters {
    header: Option<Vec<u8>>,
    pub demarcator: Option<Vec<u8>>,
    pub footer: Option<Vec<u8>>,
}

impl Delimiters {
    pub fn around(self, body: Content) -> Content {
        let [header, footer] = [self.header, self.footer].map(Option::unwrap_or_default);
        Content::joined(vec![header.into(), body, footer.into()])
    }
}

/// The flags, and what follows from them.
pub struct Settings {
    pub args: Args,
    by: Option<Expression>,
    pub max_entries: u64,
    pub max_size: u64,
    /// The header, the demarcator and the footer.
    delimiters: [Option<Delimiter>; 3],
    pub records: Records,
    /// Members are joined only at the end, or may have to be written again as they came.
    pub keeps_members: bool,
    pub sends_originals: bool,
    pub limit: usize,
}

enum Delimiter {
    Typed(Expression),
    FromFile(Vec<u8>),
}

const DELIMITER_FLAGS: [&str; 3] = ["--header", "--demarcator", "--footer"];

impl Settings {
    pub fn new(mut args: Args, common: &Common) -> anyhow::Result<Self> {
        let (max_entries, max_size) =
            (args.max_entries.map_or(1000, NonZero::get), args.max_size.unwrap_or(u64::MAX));
        ensure!(
            args.min_entries <= max_entries,
            "--min-entries is more than --max-entries, {max_entries}"
        );
        ensure!(args.min_size <= max_size, "--min-size is more than --max-size");
        let sources = [args.header.take(), args.demarcator.take(), args.footer.take()];
        ensure!(
            args.format == Format::Concat || sources.iter().all(Option::is_none),
            "--header, --demarcator and --footer need --format concat"
        );
        let compile = |at: usize| match (&sources[at], DELIMITER_FLAGS[at]) {
            (None, _) => Ok(None),
            (Some(path), flag) if args.delimiter_files && !path.is_empty() => std::fs::read(path)
                .map(|bytes| Some(Delimiter::FromFile(bytes)))
                .with_context(|| format!("{flag}: cannot read {path}")),
            (Some(source), flag) => Expression::of_flag(source)
                .map(|expression| Some(Delimiter::Typed(expression)))
                .context(flag),
        };
        let by = args.by.as_deref().map(Expression::of_flag).transpose().context("--by")?;
        Ok(Settings {
            by,
            max_entries,
            max_size,
            delimiters: [compile(0)?, compile(1)?, compile(2)?],
            records: Records::new(std::mem::take(&mut args.style), common)?,
            keeps_members: args.defragment
                || args.output_format.is_some()
                || args.format.extension().is_some()
                || common.queues.mention(ORIGINAL),
            sends_originals: common.queues.names_queue_for(ORIGINAL),
            limit: common.max_buffer,
            args,
        })
    }

    /// As in NiFi, an expression under `--by` gives the attribute's name. Here a result that
    /// names no attribute is the key itself, which is what `--by '${city}'` is meant to do.
    pub fn key_of<'a>(&self, item: &'a Item) -> stage::Result<Cow<'a, str>> {
        let name = match &self.by {
            None if self.args.defragment => "fragment.identifier",
            None => return Ok("".into()),
            Some(by) => match by.as_constant() {
                Some(name) => name,
                None => {
                    let name = by.text(item, self.limit).map_err(Error::failed)?;
                    return Ok(item.get(&name).unwrap_or(name.into()));
                }
            },
        };
        Ok(item.get(name).unwrap_or_default())
    }

    /// How much `item` counts toward the limits on entries. Its `records` may have been counted.
    pub fn entries_in(&self, item: &Item, records: Option<u64>) -> u64 {
        let stated = || item.attributes().get("record.count")?.parse().ok();
        self.args.records.then(|| records.or_else(stated)).flatten().unwrap_or(1)
    }

    pub fn delimiters_for(&self, item: &Item) -> stage::Result<Delimiters> {
        let [header, demarcator, footer] = [0, 1, 2].map(|at| {
            let bytes =
                self.delimiters[at].as_ref().map(|it| it.bytes_for(item, self.limit)).transpose();
            bytes.map_err(|error| Error::Failed(format!("{}: {error}", DELIMITER_FLAGS[at])))
        });
        Ok(Delimiters { header: header?, demarcator: demarcator?, footer: footer? })
    }
}

impl Delimiter {
    /// Escapes count only in the text as it was typed, never in a result.
    fn bytes_for(&self, item: &Item, limit: usize) -> Result<Vec<u8>, EvalError> {
        let expression = match self {
            Delimiter::Typed(expression) => expression,
            Delimiter::FromFile(bytes) => return Ok(bytes.clone()),
        };
        let mut text = String::new();
        for part in expression.parts() {
            match part {
                Part::Text(typed) => text.push_str(&unescape(typed)),
                Part::Embedded(embedded) => embedded.write(item, limit, &mut text)?,
            }
        }
        Ok(text.into_bytes())
    }
}
