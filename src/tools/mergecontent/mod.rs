//! `mergecontent`: joins FlowFiles into bins, or fragments into what they were split from.

mod archive;
mod args;
mod attributes;
mod bin;
mod fragments;
mod join;
mod members;
mod nifi;
mod records;
mod rejoin;
mod tables;
mod text;

use std::collections::{BTreeMap, HashMap};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use crate::cli::{Common, Manual, Relationship};
use crate::flowfile::Spill;
use crate::import;
use crate::stage::{self, Batching, Drain, Framing, Item, Open, Output, Plan};
use args::{Args, Settings};
use bin::Bin;
use fragments::Fragment;
use join::Plain;

const MANUAL: Manual = Manual {
    name: "mergecontent",
    summary: "Join FlowFiles into larger ones, or put split ones together again",
    description:
        "Gathers FlowFiles in bins, and writes each bin as one FlowFile. A bin is written when \
        it is full, at its --max-age, at the end of the input, or when the input has been idle for \
        a second and the bin has its minimum. Bins spill to disk, so they may have any size.

        Text that lacks its last line end gets one before the next member. CSV files with the same \
        columns are joined under one header, and a bin of tables that differ fails. Binary content \
        stays exact, and so does all content under --demarcator. A second workbook, Avro or Parquet \
        file in a bin fails, since no reader could take the two apart.

        With --defragment a bin is the pieces of one split, in the order of fragment.index, and \
        gives back the file that was split, with its line ends and one header. It is written when \
        it is complete. A set that is still incomplete at the end of the input fails.

        With --output-format the members are read as records of any format, and make one table \
        that has all their columns.

        With --format zip or tar each member is a file, named by its path and filename. A name \
        that comes twice gets a tag from the member's uuid.

        Receipts wait until every bin that holds their data is written. The uuid of a bin follows \
        from its members, and so does its name, so a replay gives the same ones.",
    examples: r#"
# One file of NDJSON for each kind of table
$ getfile in | csv2json | splitjson | mergecontent --by index_type |
    el-eval '${index_type}: ${merge.count} rows'
people: 3 rows
products: 1 rows

# Edit a file line by line, and put it together again
$ splittext -F in/people_part_2.csv | replacetext --prepend '${fragment.index},' |
    mergecontent --defragment -P
1,id,name,email,city
2,3,Chen,chen@example.com,Kyoto

# One table of files whose columns differ
$ mergecontent --output-format csv in/people_part_2.csv in/products_part_1.csv
id,name,email,city,sku,product,price
3,Chen,chen@example.com,Kyoto,,,
,,,,0017,Lamp,24.90

# Pack a folder
$ getfile in | mergecontent --format zip | putfile out --name in.zip
"#,
    reads: "That of --by, and those that the delimiters name. For --defragment, \
        fragment.identifier, fragment.index and fragment.count.",
    writes: "What the members share, merge.count, merge.bin.age (in milliseconds), merge.reason, \
        mime.type, filename and uuid; record.count under --output-format. Each original gains merge.uuid.",
    relationships: &[
        Relationship::new("merged", "Each bin"),
        Relationship::ORIGINAL,
        Relationship::FAILURE,
    ],
    ..Manual::FILTER
};

/// On top of the loop's own pause. A busy machine should not cut bins short.
const IDLE_TIMEOUT: Duration = Duration::from_millis(800);

/// NiFi's values of `merge.reason`, and one for an end that NiFi does not have.
const FULL_BY_COUNT: &str = "MAX_ENTRIES_THRESHOLD_REACHED";
const FULL_BY_SIZE: &str = "MAX_BYTES_THRESHOLD_REACHED";
const HAS_MINIMUM: &str = "MIN_THRESHOLDS_REACHED";
const TOO_OLD: &str = "TIMEOUT";
const NO_ROOM: &str = "BIN_MANAGER_FULL";
const END: &str = "END_OF_INPUT";

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run_batching(&MANUAL, MergeContent::new)
}

/// The number of a bin that has to go, and its `merge.reason`.
type Leaving = (u64, &'static str);

struct MergeContent {
    settings: Settings,
    spill: Spill,
    /// By a number that grows, so the oldest comes first.
    bins: BTreeMap<u64, Bin>,
    /// A key has several bins only where a fragment comes twice.
    by_key: HashMap<String, Vec<u64>>,
    opened: u64,
    /// Unless the output is framed.
    plain: Option<Plain>,
    idle_since: Option<Instant>,
}

impl MergeContent {
    fn new(mut args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        let plan = Plan::reading(std::mem::take(&mut args.files)).for_expressions(|_| true);
        // Without frames, several bins could not be told apart.
        let framing = if args.by.is_some() { Framing::Framed } else { Framing::AsInput };
        let (spill, bins, by_key) = Default::default();
        let settings = Settings::new(args, common)?;
        let tool = MergeContent {
            settings,
            spill,
            bins,
            by_key,
            opened: 0,
            plain: None,
            idle_since: None,
        };
        Ok((tool, Plan { framing, ..plan }))
    }

    /// Why the bin that `item` belongs in has to go before `item` can be added.
    fn overflow(&self, bin: &Bin, item: &Item) -> Option<&'static str> {
        let (Settings { max_entries, max_size, .. }, size) =
            (&self.settings, item.content()?.len());
        if bin.size + size > *max_size {
            return Some(FULL_BY_SIZE);
        }
        if bin.is_all_of_plain_output {
            return None;
        }
        // A source that can fill bins by itself starts a new one, so that a replay cuts it at the
        // same places, whether or not the sources before it have been settled by then.
        item.origin().filter(|origin| Some(*origin) != bin.last_origin)?;
        let pieces: u64 = item.attributes().get("fragment.count")?.parse().ok()?;
        let is_large = pieces >= *max_entries || pieces.saturating_mul(size) >= *max_size;
        (is_large && bin.has_minimum(&self.settings)).then_some(HAS_MINIMUM)
    }

    /// The bin that takes `item`, and another that has to go first.
    fn place(
        &mut self,
        item: &Item,
        out: &Output,
    ) -> stage::Result<(u64, Option<Fragment>, Option<Leaving>)> {
        let fragment = self.settings.args.defragment.then(|| Fragment::of(item)).transpose()?;
        let key = self.settings.key_of(item)?;
        let mut candidates = self.by_key.get(&*key).into_iter().flatten().copied();
        let mut leaving = None;
        if let Some(fragment) = fragment {
            if let Some(number) = candidates.find(|number| self.bins[number].lacks(fragment)) {
                return Ok((number, Some(fragment), None));
            }
        } else if let Some(number) = candidates.next() {
            let Some(reason) = self.overflow(&self.bins[&number], item) else {
                return Ok((number, None, None));
            };
            leaving = Some((number, reason));
        }
        if leaving.is_none() && self.bins.len() >= self.settings.args.max_bins.get() {
            leaving = self.bins.keys().next().map(|oldest| (*oldest, NO_ROOM));
        }
        self.opened += 1;
        let bin = Bin::start(key.to_string(), item, &self.settings, &mut self.spill, out)?;
        if !out.is_framed() {
            self.plain.get_or_insert_default();
        }
        self.bins.insert(self.opened, bin);
        self.by_key.entry(key.into_owned()).or_default().push(self.opened);
        Ok((self.opened, fragment, leaving))
    }

    fn close(&mut self, number: u64, reason: &str, open: &mut Open) -> anyhow::Result<()> {
        let bin = self.bins.remove(&number).expect("an open bin");
        let numbers = self.by_key.get_mut(&bin.key).expect("every bin is listed");
        numbers.retain(|other| *other != number);
        if numbers.is_empty() {
            self.by_key.remove(&bin.key);
        }
        bin.close(reason, &self.settings, &mut self.spill, &mut self.plain, open)
    }

    fn close_where(
        &mut self,
        open: &mut Open,
        reason: impl Fn(&Bin, &Settings, &Open) -> Option<&'static str>,
    ) -> anyhow::Result<()> {
        let leaving = self
            .bins
            .iter()
            .filter_map(|(at, bin)| Some((*at, reason(bin, &self.settings, open)?)));
        let leaving: Vec<_> = leaving.collect();
        leaving.into_iter().try_for_each(|(number, reason)| self.close(number, reason, open))
    }

    fn age_limit(&self) -> Option<(u64, Instant)> {
        let max_age = self.settings.args.max_age?;
        self.bins.first_key_value().map(|(number, oldest)| (*number, oldest.started + max_age))
    }
}

impl Batching for MergeContent {
    fn accept(&mut self, _: &Item, open: &mut Open) -> anyhow::Result<()> {
        self.idle_since = None;
        let mut leaving = [None; 2];
        open.merge_oldest(|item, out| {
            item.rewindable()?;
            let admit = |format| self.settings.records.admit(item, format, out);
            let records = self.settings.args.output_format.map(admit).transpose()?;
            let (number, fragment, first) = self.place(item, out)?;
            let bin = self.bins.get_mut(&number).expect("an open bin");
            leaving[0] = first;
            bin.add(item, fragment, records, &self.settings, &mut self.spill)?;
            leaving[1] = bin.fullness(&self.settings).map(|reason| (number, reason));
            Ok(&mut bin.claim)
        })?;
        leaving
            .into_iter()
            .flatten()
            .try_for_each(|(number, reason)| self.close(number, reason, open))
    }

    fn drain(&mut self, why: Drain, open: &mut Open) -> anyhow::Result<()> {
        let now = Instant::now();
        while let Some((number, _)) = self.age_limit().filter(|(_, limit)| *limit <= now) {
            self.close(number, TOO_OLD, open)?;
        }
        match why {
            Drain::End => {
                let is_cut = |_: &u64, bin: &mut Bin| !bin.has_whole_sources(open);
                for (_, bin) in self.bins.extract_if(.., is_cut).collect::<Vec<_>>() {
                    bin.abandon(open)?;
                }
                self.close_where(open, |bin, settings, _| {
                    Some(if bin.has_minimum(settings) { HAS_MINIMUM } else { END })
                })
            }
            _ if self.idle_since.take_if(|since| *since + IDLE_TIMEOUT <= now).is_some() => {
                // A pause in the middle of a source would not be there on a replay.
                self.close_where(open, |bin, settings, open| {
                    (bin.has_minimum(settings)
                        && bin.has_whole_sources(open)
                        && !bin.is_all_of_plain_output)
                        .then_some(HAS_MINIMUM)
                })
            }
            Drain::Idle => {
                self.idle_since.get_or_insert(now);
                Ok(())
            }
            Drain::Due => Ok(()),
        }
    }

    fn deadline(&self) -> Option<Instant> {
        let idle = self.idle_since.map(|since| since + IDLE_TIMEOUT);
        idle.into_iter().chain(self.age_limit().map(|(_, limit)| limit)).min()
    }
}
