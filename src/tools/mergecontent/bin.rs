//! One bin, from its first member to the FlowFile that it becomes.

use std::path::Path;
use std::time::Instant;

use super::args::{Delimiters, Format, Settings};
use super::attributes::Agreement;
use super::fragments::{Fragment, Set};
use super::join::{self, Joiner, Plain};
use super::members::{Keeper, Members};
use super::{FULL_BY_COUNT, FULL_BY_SIZE, tables};
use crate::flowfile::identity::{self, Uuid};
use crate::flowfile::{Attributes, Content, FlowFile, Spill, SpillBuffer};
use crate::flowfile::{ENTRY_DATE, LINEAGE_START_DATE, MAX_ATTRIBUTE_BYTES};
use crate::format;
use crate::stage::{self, Claim, Error, Item, Mark, Open, Origin, Outcome, Output};
use crate::sys::atomic;
use crate::tools::shared::content::without_compression;
use crate::tools::shared::seams;

/// The last group of a uuid.
const TAG_LENGTH: usize = 12;

pub struct Bin {
    pub key: String,
    pub started: Instant,
    pub claim: Claim,
    /// The source of the latest member, if receipts follow.
    pub last_origin: Option<Origin>,
    /// Of the members' contents alone.
    pub size: u64,
    count: u64,
    /// The same as `count`, unless records are counted.
    entries: u64,
    /// It takes any number of members, because a second such bin in plain output would repeat the
    /// header or break the file.
    pub is_all_of_plain_output: bool,
    delimiters: Delimiters,
    body: Body,
    fragments: Option<Set>,
    uuids: identity::Members,
    agreement: Agreement,
    first: First,
    stated_records: u64,
    lineage_start: u64,
    mode: u32,
}

enum Body {
    Joined(Joiner, SpillBuffer),
    Kept(Keeper),
}

/// What a bin takes from its first member.
struct First {
    queue: String,
    filename: String,
    original_filename: Option<String>,
}

impl Bin {
    pub fn start(
        key: String,
        item: &Item,
        settings: &Settings,
        spill: &mut Spill,
        out: &Output,
    ) -> stage::Result<Self> {
        let attribute = |name| item.attributes().get(name).map(str::to_owned);
        let delimiters = settings.delimiters_for(item)?;
        let content = item.rewindable()?;
        let may_join_tables = settings.args.format == Format::Concat
            && delimiters.demarcator.is_none()
            && (content.is_empty() || tables::is_table(item.attributes(), content)?);
        let is_one_file = may_join_tables
            || settings.args.output_format.is_some()
            || settings.args.format.extension().is_some();
        let body = match settings.keeps_members || may_join_tables {
            true => Body::Kept(Keeper::start(spill)),
            false => Body::Joined(Joiner::new(settings.args.format, &delimiters), spill.start()),
        };
        Ok(Bin {
            key,
            started: Instant::now(),
            claim: Claim::default(),
            last_origin: None,
            size: 0,
            count: 0,
            entries: 0,
            is_all_of_plain_output: !out.is_framed()
                && settings.args.max_entries.is_none()
                && is_one_file,
            delimiters,
            body,
            fragments: settings.args.defragment.then(Set::default),
            uuids: identity::Members::default(),
            agreement: Agreement::default(),
            first: First {
                queue: item.queue().to_owned(),
                filename: attribute("filename").unwrap_or_default(),
                original_filename: attribute("segment.original.filename"),
            },
            stated_records: 0,
            lineage_start: u64::MAX,
            mode: u32::MAX,
        })
    }

    pub fn lacks(&self, fragment: Fragment) -> bool {
        self.fragments.as_ref().is_some_and(|set| set.lacks(fragment))
    }

    pub fn add(
        &mut self,
        item: &Item,
        fragment: Option<Fragment>,
        records: Option<u64>,
        settings: &Settings,
        spill: &mut Spill,
    ) -> stage::Result<()> {
        let (content, attributes) = (item.rewindable()?, item.attributes());
        match &mut self.body {
            Body::Joined(joiner, buffer) => {
                joiner.add(attributes, content, &mut spill.writer(buffer))?;
            }
            Body::Kept(keeper) => {
                let place = keeper.add(attributes, content, spill)?;
                if let Some((set, fragment)) = self.fragments.as_mut().zip(fragment) {
                    set.add(fragment, place);
                }
            }
        }
        self.uuids.add(item.uuid()?);
        self.agreement.add(attributes, settings.args.keep_attributes);
        let born = attributes.get(LINEAGE_START_DATE).and_then(|date| date.parse().ok());
        self.lineage_start = self.lineage_start.min(born.unwrap_or(u64::MAX));
        self.mode &= attributes.mode();
        self.last_origin = item.origin();
        self.size += content.len();
        self.count += 1;
        let stated = attributes.get("record.count").and_then(|count| count.parse().ok());
        self.stated_records = self.stated_records.saturating_add(stated.unwrap_or(0));
        self.entries = self.entries.saturating_add(settings.entries_in(item, records));
        Ok(())
    }

    pub fn has_minimum(&self, settings: &Settings) -> bool {
        self.fragments.is_none()
            && self.entries >= settings.args.min_entries
            && self.size >= settings.args.min_size
    }

    /// The `merge.reason`, if it is full.
    pub fn fullness(&self, settings: &Settings) -> Option<&'static str> {
        match &self.fragments {
            Some(set) => set.has_all().then_some(FULL_BY_COUNT),
            None if self.entries >= settings.max_entries && !self.is_all_of_plain_output => {
                Some(FULL_BY_COUNT)
            }
            None if self.agreement.bytes > MAX_ATTRIBUTE_BYTES / 4 => Some(FULL_BY_SIZE),
            None => (self.size >= settings.max_size).then_some(FULL_BY_SIZE),
        }
    }

    /// False while more of its latest source may come.
    pub fn has_whole_sources(&self, open: &Open) -> bool {
        self.last_origin.is_none() || open.has_read_all_of(&self.claim)
    }

    /// For a bin whose input was cut short. The next run fills it further, so writing it now
    /// would store its members twice.
    pub fn abandon(self, open: &mut Open) -> anyhow::Result<()> {
        let nothing = Item::made(FlowFile::default(), None);
        open.produce(&self.claim, &nothing, |out| {
            let cause =
                "the input ended before its receipt, so the last bin is left for the next run";
            out.mark(Mark::Held, cause);
            out.report().fail(&self.first.filename, cause);
            Ok(Outcome::Merged)
        })?;
        open.give_back(self.claim)
    }

    pub fn close(
        self,
        reason: &str,
        settings: &Settings,
        spill: &mut Spill,
        plain: &mut Option<Plain>,
        open: &mut Open,
    ) -> anyhow::Result<()> {
        let is_as_text = self.delimiters.demarcator.is_none() && self.delimiters.footer.is_none();
        let (uuid, mut attributes) = (self.uuids.uuid(), self.attributes(reason, settings));
        let (content, members) = match self.body {
            Body::Joined(_, buffer) => {
                (Ok((self.delimiters.around(spill.finish(buffer)), None)), None)
            }
            Body::Kept(keeper) => {
                let members = keeper.finish(spill);
                let fragments = self.fragments.as_ref();
                (join_in_order(&members, fragments, settings, self.delimiters), Some(members))
            }
        };
        let origin = self
            .last_origin
            .map(|_| Origin::read(&attributes).unwrap_or(Origin::named(uuid.as_str().as_bytes())));
        let content = content.and_then(|(content, records)| {
            records.inspect(|records| attributes.set("record.count", &records.to_string()));
            match plain {
                Some(plain) => plain.follow_with(content, settings, is_as_text),
                None => Ok(content),
            }
        });
        let refusal = match content {
            Ok(content) => {
                stage::put_in_queue(&mut attributes, &self.first.queue);
                attributes.restrict(self.mode);
                let merged = Item::made(FlowFile::new(attributes, content), origin);
                open.produce(&self.claim, &merged, |_| Ok(Outcome::Passed))?;
                None
            }
            Err(Error::Failed(reason)) => Some(reason),
            Err(Error::Fatal(cause)) => return Err(cause),
        };
        let members = members.filter(|_| refusal.is_some() || settings.sends_originals);
        for member in members.iter().flat_map(Members::iter) {
            let member = member?;
            let origin = Origin::read(&member.attributes);
            let member = Item::made(member, origin);
            open.produce(&self.claim, &member, |out| {
                refusal.clone().map_or(Ok(()), |reason| Err(Error::Failed(reason)))?;
                out.set("merge.uuid", uuid.as_str())?;
                out.send(&member, "original").map(|()| Outcome::Replaced)
            })?;
        }
        open.give_back(self.claim)
    }

    fn attributes(&self, reason: &str, settings: &Settings) -> Attributes {
        let (mut attributes, uuid) =
            (self.agreement.result(settings.args.keep_attributes), self.uuids.uuid());
        let mime_type = (settings.args.output_format.map(|format| format.mime_types[0]))
            .or(settings.args.format.mime_type())
            .or(self.agreement.common("mime.type"));
        let mut filename = self.filename(uuid, settings);
        filename
            .extend(settings.args.format.extension().iter().flat_map(|extension| [".", extension]));
        if let Some(format) = settings.args.output_format {
            filename = with_extension_of(format, &filename);
        }
        // One member's count is not the bin's.
        if self.count > 1 && self.agreement.common("record.count").is_some() {
            attributes.set("record.count", &self.stated_records.to_string());
        }
        attributes.retain(|name| ![ENTRY_DATE, seams::SPLIT, seams::GAPS].contains(&name));
        if self.lineage_start < u64::MAX {
            attributes.set(LINEAGE_START_DATE, &self.lineage_start.to_string());
        }
        attributes.set("uuid", uuid.as_str());
        attributes.set("filename", &filename);
        attributes.set("mime.type", mime_type.unwrap_or("application/octet-stream"));
        attributes.set("merge.count", &self.count.to_string());
        attributes.set("merge.bin.age", &self.started.elapsed().as_millis().to_string());
        attributes.set("merge.reason", reason);
        attributes
    }

    /// NiFi's name, with a tag where another bin could get it too.
    fn filename(&self, uuid: Uuid, settings: &Settings) -> String {
        let First { filename, original_filename: original, .. } = &self.first;
        let is_whole_split = self.agreement.common("fragment.identifier").is_some()
            && self.agreement.common("fragment.count") == Some(&self.count.to_string());
        let is_whole = is_whole_split || self.fragments.is_some();
        let (name, is_unique) = match original {
            Some(original) if self.count > 1 || is_whole && !settings.args.first_name => {
                (original, is_whole)
            }
            _ if self.count == 1 => (filename, original.as_ref() != Some(filename)),
            _ if is_whole && self.agreement.common("filename").is_some() => (filename, true),
            _ => return uuid.as_str().to_owned(),
        };
        if is_unique || settings.args.first_name {
            return name.clone();
        }
        let tag = uuid.as_str().rsplit('-').next().unwrap_or_default();
        atomic::tagged(Path::new(name), tag).display().to_string()
    }
}

/// `name` with the extension of `format`. A tag at its end is not taken for an old extension.
fn with_extension_of(format: &format::Format, name: &str) -> String {
    let name = without_compression(name.into());
    let has_extension = name.extension().is_some_and(|it| it.len() < TAG_LENGTH);
    let extension = format.extensions[0];
    let name = if has_extension {
        name.with_extension(extension)
    } else {
        name.with_added_extension(extension)
    };
    name.display().to_string()
}

fn join_in_order(
    members: &Members,
    fragments: Option<&Set>,
    settings: &Settings,
    delimiters: Delimiters,
) -> stage::Result<(Content, Option<u64>)> {
    let places = fragments.map(Set::order).transpose().map_err(Error::Failed)?;
    let ordered = places.map(|places| members.order(places));
    join::join(ordered.as_ref().unwrap_or(members), settings, delimiters)
}
