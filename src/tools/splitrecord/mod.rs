//! `splitrecord`: cuts records into pieces, by their number or by the value of a field.

mod groups;
mod nifi;
mod pieces;

use std::io::Write;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use indexmap::IndexMap;

use super::shared::records::{
    Counts, Destination, Input, Prepared, ReadArgs, Reading, UNMATCHED, WriteArgs,
};
use super::shared::seams::{self, Split};
use crate::cli::{Common, Manual, Relationship};
use crate::flowfile::{Spool, check_settable};
use crate::import;
use crate::record::{FieldName, Value, Way};
use crate::stage::{self, Error, Item, Outcome, Output, Plan, Tool};
use groups::{Groups, Held};
use pieces::Pieces;

const MANUAL: Manual = Manual {
    name: "splitrecord",
    summary: "Split records into pieces of N, or by the value of a field",
    description:
        "Each piece has the format of the input: CSV with the header on top, an array, a \
        Parquet file and so on. A cut never falls inside a quoted cell. CSV is read as csv2json reads it; titles, \
        comments and blank rows are left out.

        With --by there is one piece for each value, in the order in which they first appear, and \
        the value is in the attribute of that name. For null the attribute is not set.

        FlowFiles are written at the end of the input, so that they can carry fragment.count. A bad record \
        fails alone.",
    examples: r#"
# Files of two rows, each with the header
$ printf 'id,note\n1,"a\nb"\n2,c\n3,d\n' | splitrecord -F -n 2 |
    putfile parts --name '${fragment.index}.csv'; cat parts/1.csv
id,note
3,d

# A file for each city
$ printf 'id,city\n1,Oslo\n2,Lyon\n3,Oslo\n' | splitrecord -F --by city |
    putfile cities --name '${city}.csv'; cat cities/Oslo.csv
id,city
1,Oslo
3,Oslo

# An array in batches
$ echo '[{"a":1},{"a":2},{"a":3}]' | splitrecord -n 2
[{"a":1},{"a":2}]
[{"a":3}]
"#,
    reads: "filename and mime.type, where the content does not tell its format.",
    writes: "record.count, fragment.identifier, fragment.index (from 0), fragment.count, \
        segment.original.filename and a uuid of its own on each piece; the fields of --by.",
    relationships: &[
        Relationship::new("splits", "Each piece"),
        UNMATCHED,
        Relationship::ORIGINAL,
        Relationship::FAILURE,
    ],
    ..Manual::FILTER
};

#[derive(clap::Args)]
struct Args {
    /// Files of records, or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Records in a piece [default: 1; all with --by]
    #[arg(short = 'n', long, value_name = "N")]
    records: Option<NonZeroU64>,

    /// A piece for each value of these fields; NAME=FIELD gives the attribute another name
    #[arg(long, value_name = "A,B")]
    by: Vec<String>,

    #[command(flatten)]
    write: WriteArgs,

    #[command(flatten)]
    read: ReadArgs,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, SplitRecord::new)
}

struct SplitRecord {
    reading: Reading,
    destination: Destination,
    most: u64,
    /// The attribute for each field of `--by`.
    attributes: Vec<String>,
}

/// The packed values of each group, and how many records it has.
type Sizes = IndexMap<Vec<u8>, u64, foldhash::fast::RandomState>;

impl SplitRecord {
    fn new(args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        let (mut attributes, mut keys) = (Vec::new(), Vec::new());
        for text in &args.by {
            match text.split_once('=').filter(|(name, _)| !name.contains(['/', ','])) {
                Some((name, field)) => {
                    attributes.push(name.to_owned());
                    keys.push(field.parse().context("--by")?);
                }
                None => {
                    let fields = FieldName::parse_list(text).context("--by")?;
                    attributes.extend(fields.iter().map(FieldName::label));
                    keys.extend(fields);
                }
            }
        }
        for name in &attributes {
            check_settable(name).with_context(|| {
                format!("--by needs another name for its attribute, as in key={name}")
            })?;
        }
        let most = args.records.map_or(if keys.is_empty() { 1 } else { u64::MAX }, NonZeroU64::get);
        let mut reading = Reading::with_keys(args.read, Vec::new(), keys, common)?;
        let (plan, destination) =
            (reading.plan(args.files), Destination::new(args.write, Default::default(), None)?);
        Ok((Self { reading, destination, most, attributes }, plan))
    }

    fn split(&self, input: &Input, out: &mut Output) -> stage::Result<Counts> {
        let format = self.destination.format_for(input.format);
        if format.is_binary && !out.is_framed() {
            return Err(Error::Failed(format!(
                "pieces of {} cannot follow each other in one file; give -F, and store them with putfile",
                format.name
            )));
        }
        let keeps_columns = self.destination.rewrites && self.reading.recipe.explode.is_empty();
        if self.destination.needs_schema(format)
            && (format.is_binary || format != input.format || !keeps_columns)
        {
            input.spool()?;
        }
        self.destination.describe(input, out)?;
        let Prepared { mut pass, encoder, .. } = self.destination.prepare(input, false, out)?;
        let encoder = encoder.expect("what needs a survey has been spooled");
        let (mut pieces, item) = (Pieces::new(&*encoder), input.item);
        // Only pieces with all the text of their input can be joined into it again.
        let frame = encoder.frame().filter(|_| pass.job.way() == Way::Unchanged && out.is_framed());
        let is_streamed = !out.is_framed() && self.attributes.is_empty();
        let (mut groups, mut sizes) = (Groups::default(), Sizes::default());
        let mut unmatched = pass
            .wants_unmatched
            .then(|| encoder.writer())
            .transpose()?
            .map(|it| (it, Spool::default()));
        let counts = pass.run(&*encoder, out, |converted, out| {
            if let Some((writer, spool)) = &mut unmatched {
                writer.write(converted.unmatched.encoded(), spool)?;
            }
            if is_streamed {
                let (mut records, mut children) =
                    (converted.matched.encoded(), out.split(item, "", &[])?);
                while !records.is_empty() {
                    pieces.fill(&mut records, self.most, &mut children)?;
                    if pieces.records == self.most {
                        pieces.close(&[], &mut children)?;
                    }
                }
                return pieces.hand_over(&mut children);
            }
            let (mut records, mut keys) =
                (converted.matched.encoded().iter(), converted.keys.encoded().iter());
            let mut fillers = converted.fillers.iter().filter(|_| frame.is_some()).peekable();
            for index in 0.. {
                while let Some((_, text)) = fillers.next_if(|(at, _)| *at == index) {
                    groups.add_filler(&encoder.filler(text).map_err(Error::Failed)?.0)?;
                }
                let (Some(record), key) = (records.next(), keys.next().unwrap_or_default()) else {
                    break;
                };
                let group =
                    sizes.get_index_of(key).unwrap_or_else(|| sizes.insert_full(key.to_vec(), 0).0);
                sizes[group] += 1;
                groups.add(group, record)?;
            }
            Ok(())
        })?;
        if let Some(frame) = frame {
            groups.add_filler(&pass.reader.trailer()?)?;
            match &frame.title {
                Some(title) => pieces.gaps.add_before(title),
                None => pieces.gaps.too_large = true,
            }
        }
        let sheet = input.sheet.as_deref();
        if let Some(sheet) = sheet {
            out.set_on_result("sheetname", sheet);
        }
        if let Some((writer, mut spool)) = unmatched.filter(|_| counts.turned_away > 0) {
            writer.finish(&mut spool)?;
            spool.write_all(&pass.reader.trailer()?)?;
            super::shared::records::send_records(
                input,
                UNMATCHED.name,
                counts.turned_away,
                &mut spool,
                out,
            )?;
        }
        let mut selector = format!("splitrecord {}", self.most);
        selector.extend(
            self.attributes.iter().map(String::as_str).chain(sheet).flat_map(|name| [" ", name]),
        );
        self.release(groups, &sizes, pieces, &selector, item, out)?;
        Ok(counts)
    }

    /// Sends the pieces, now that their number is known.
    fn release(
        &self,
        groups: Groups,
        sizes: &Sizes,
        mut pieces: Pieces,
        selector: &str,
        item: &Item,
        out: &mut Output,
    ) -> stage::Result<()> {
        let count: u64 = sizes.values().map(|records| records.div_ceil(self.most)).sum();
        out.set_on_result("fragment.count", &count.to_string());
        Split::new(seams::Pieces::Records, &pieces.header).announce(out);
        let names = self.attributes.iter().map(String::as_str);
        let own: Vec<_> =
            names.clone().chain(["fragment.index", "record.count", seams::GAPS]).collect();
        let (mut children, mut open) = (out.split(item, selector, &own)?, 0);
        let close = |group: usize, pieces: &mut Pieces, children: &mut stage::Children| {
            let mut packed = sizes.get_index(group).map_or(&[][..], |(key, _)| key);
            let values: Vec<_> = names
                .clone()
                .take(packed.len())
                .map(|name| (name, Value::unpack(&mut packed)))
                .collect();
            let own: Vec<_> = values
                .iter()
                .filter_map(|(name, value)| {
                    if let Value::Text(text) = value { Some((*name, &**text)) } else { None }
                })
                .collect();
            pieces.close(&own, children)
        };
        groups.each(|group, held| {
            match held {
                Held::Filler(text) => pieces.gaps.add_inside(pieces.size, text),
                Held::Records(mut records) => {
                    while !records.is_empty() {
                        if pieces.records == self.most || group != open {
                            close(std::mem::replace(&mut open, group), &mut pieces, &mut children)?;
                        }
                        pieces.fill(&mut records, self.most, &mut children)?;
                    }
                }
            }
            Ok::<_, Error>(())
        })?;
        close(open, &mut pieces, &mut children)
    }
}

impl Tool for SplitRecord {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let mut counts = Counts::default();
        self.reading.each_input(item, |input| self.split(input, out).map(|own| counts += own))?;
        let is_empty = counts.matched + counts.turned_away + counts.failed == 0;
        Ok(if is_empty { Outcome::Empty } else { Outcome::Replaced })
    }
}
