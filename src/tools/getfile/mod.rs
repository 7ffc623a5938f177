//! `getfile`: turns files into FlowFiles, and is where receipts start.

mod describe;
mod listing;
mod nifi;
mod remembered;
mod select;
mod snapshot;
mod unpack;

use std::fs::{self, Metadata};
use std::io::{self, IsTerminal};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use super::shared::reader_tag::ReaderTag;
use super::shared::state::{Note, Notes};
use super::shared::{overwrites, reader_tag};
use crate::cli::values;
use crate::cli::{Common, Manual};
use crate::flowfile::Content;
use crate::import;
use crate::stage::receipt::{Mark, Receipt};
use crate::stage::{self, Emitter, Framing, Item, Origin, Plan, Receipts, Source};
use crate::sys::atomic::folder_of;
use crate::sys::interrupt;
use crate::sys::os::Writers;
use crate::sys::version::{self, Version};
use describe::Describer;
use listing::{Listed, Memory};
use remembered::Remembered;
use select::{Candidate, Entry, Selection, Walk};

const MANUAL: Manual = Manual {
    name: "getfile",
    summary: "Read files and folders as FlowFiles",
    description: "Writes a FlowFile for each file under each PATH, in sorted order. It follows \
        links, and never removes a file: with --receipts, ackfile does that at the far end of the \
        pipeline.

        With --receipts or --watch, a file that changed in the last two seconds is waited for, \
        and left for later if it is still changing, or if a process has it open for writing. A run reads each version of a file once, even \
        if links give it several names.

        The folder of --failure, a folder that ackfile moves files to, and what \
        the same flow has stored under PATH with putfile, are skipped. --unpack reads \
        failure files, route folders and saved streams as the FlowFiles in them. With --receipts \
        and ackfile, that is the safe way to replay them.",
    examples: r#"
# See what a flow would pick up
$ getfile in --filter 'people.*\.csv' | el-eval '${filename}'
people_part_1.csv
people_part_2.csv

# Copy files, and remove each one once its copy is on disk
$ getfile in --receipts | putfile copies | ackfile in --delete
"#,
    writes: "uuid, filename, path (relative to PATH), absolute.path, file.owner, file.group, \
        file.permissions, file.lastModifiedTime, file.lastAccessTime and file.creationTime.",
    environment: &[("TZ", "The zone of the file times.")],
    ..Manual::SOURCE
};

const NEAR_MISS: &str = "no file was taken, since --filter must match a whole name, and matches \
    only a part of this one; put .* around it";
const OWN_RESULTS: &str = "the files that an earlier run wrote here are skipped; to have them \
    read, remove its .flowfile-notes";
const PARTLY_SENT: &str = "it is passed over, because an earlier run delivered part of it and \
    would do so again; take that part out, or touch the file to send all of it once more";

const MOST_TAGS: usize = 8;

/// While no folder changes, a watcher rests this many times as long as its last look took.
const REST: u32 = 50;

#[derive(clap::Args)]
struct Args {
    /// Folders or files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    selection: Selection,

    /// Take new and changed files until SIGTERM or SIGINT
    #[arg(long)]
    watch: bool,

    /// The polling interval of --watch
    #[arg(long, value_name = "TIME", default_value = "1s", requires = "watch")]
    #[arg(value_parser = values::duration, hide_short_help = true)]
    interval: Duration,

    /// Follow each file with a receipt, for ackfile
    #[arg(long, conflicts_with = "plain")]
    receipts: bool,

    /// Read saved streams and failure files as the FlowFiles in them
    #[arg(long)]
    unpack: bool,

    /// Skip the files that ackfile --state has noted here
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
}

impl Args {
    /// Whether the flow runs unattended, among files that others may still be writing.
    fn is_unattended(&self) -> bool {
        self.receipts || self.watch
    }
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run_source(&MANUAL, Getfile::new)
}

struct Getfile {
    args: Args,
    failure_dir: Option<PathBuf>,
    describer: Describer,
    /// The tags of the first few input folders, since a result from one may be stored in another.
    tags: Vec<ReaderTag>,
}

impl Getfile {
    fn new(args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        args.selection.check()?;
        ensure!(
            !args.paths.iter().any(|path| path.as_os_str() == "-"),
            "getfile reads files and folders; flowcat frames standard input"
        );
        if let Some(file) = &args.state {
            Notes::read(file).with_context(|| format!("--state {}", file.display()))?;
        }
        let receipts = if args.receipts { Receipts::Start } else { Receipts::Pass };
        let plan = Plan { framing: Framing::Framed, receipts, ..Plan::default() };
        let failure_dir = common.failure().map(Path::to_owned);
        let tags =
            args.paths.iter().filter_map(|root| args.selection.tag_of(root, args.is_unattended()));
        let tags = tags.take(MOST_TAGS).collect();
        Ok((Getfile { args, tags, failure_dir, describer: Describer::default() }, plan))
    }

    /// One pass over all the paths. Gives the time that it took to list them.
    fn look(&self, memory: &mut Memory, out: &mut Emitter) -> anyhow::Result<Duration> {
        let started = Instant::now();
        memory.begin_pass();
        self.list(memory, out)?;
        let (listed, listing_time) = (memory.end_listing(), started.elapsed());
        let writers = self.writers_of(&listed, out)?;
        for listed in listed {
            let is_open = writers.have_open(listed.inode);
            let wait = listed.quiet_at.saturating_duration_since(Instant::now());
            if interrupt::stop_requested()
                || self.args.is_unattended() && !is_open && !wait.is_zero() && !out.pause(wait)?
            {
                break;
            }
            match if is_open { Ok(false) } else { snapshot::split(self.take(&listed, out))? } {
                Ok(true) => memory.note_read(listed.version),
                Ok(false) => {
                    memory.note_unfinished();
                    let name = listed.file.location.display();
                    out.report().log(format_args!("{name}: still being written; left for later"));
                }
                Err(error) => memory.complain(listed.file.location, &error, out),
            }
        }
        Ok(listing_time)
    }

    /// Waits until a folder changes or `longest` has passed; false if the run was asked to stop.
    fn rest(&self, longest: Duration, memory: &Memory, out: &mut Emitter) -> anyhow::Result<bool> {
        const SHORTEST_INTERVAL: Duration = Duration::from_millis(10);
        let rested = Instant::now() + longest;
        while out.pause(self.args.interval.max(SHORTEST_INTERVAL))? {
            if Instant::now() >= rested || memory.is_outdated() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Goes through the paths. A run by hand sends each file as it finds it.
    fn list(&self, memory: &mut Memory, out: &mut Emitter) -> anyhow::Result<()> {
        let Args { paths, selection, unpack, state, .. } = &self.args;
        let walk = Walk {
            selection,
            failure_dir: self.failure_dir.as_deref(),
            state: state.as_deref(),
            is_unattended: self.args.is_unattended(),
            unpacks: *unpack,
        };
        // With a list made first, the waits for files to become quiet overlap, and files that this
        // run writes are not found.
        let lists_first = self.args.is_unattended() || *unpack || state.is_some();
        let mut remembered = Remembered::new(state.as_deref());
        let (mut has_found, mut near_miss) = (false, None);
        for entry in paths.iter().flat_map(|root| walk.entries(root)) {
            has_found |= matches!(entry, Entry::File(..));
            match entry {
                _ if interrupt::stop_requested() => return Ok(()),
                Entry::Folder(path) => {
                    // A link may lead outside the paths.
                    if path.is_symlink() {
                        memory.note_root(&path);
                    }
                    memory.note_folder(path);
                }
                Entry::NearMiss(path) => _ = near_miss.get_or_insert(path),
                Entry::Skipped(path, why) => memory.notice(path, why, out),
                Entry::Unreadable(path, error) => memory.complain(path, &error, out),
                Entry::File(_, metadata) if memory.knows(&metadata) => {}
                Entry::File(file, metadata) => {
                    let note = remembered.about(&file.location, &metadata)?;
                    if self.passes_over(note, &file, &metadata, memory, out)? {
                        memory.note_read(Version::of(&metadata));
                    } else if lists_first {
                        memory.list(file, &metadata);
                    } else if let Err(error) = snapshot::split(self.send(&file, &metadata, out))? {
                        memory.complain(file.location, &error, out);
                    }
                }
            }
        }
        if let Some(path) = near_miss.filter(|_| !has_found && io::stderr().is_terminal()) {
            memory.notice(path, NEAR_MISS, out);
        }
        Ok(())
    }

    /// Whether an earlier run's `note` keeps the file from being read.
    fn passes_over(
        &self,
        note: Option<Note>,
        file: &Candidate,
        metadata: &Metadata,
        memory: &mut Memory,
        out: &mut Emitter,
    ) -> anyhow::Result<bool> {
        let name = file.location.display();
        match note {
            Some(Note::Settled | Note::Report) => {}
            Some(Note::Database) if self.args.is_unattended() && file.tag.is_some() => {
                out.report().log(format_args!("{name}: a flow's database"));
            }
            // Just a receipt goes on, by which ackfile says that the file still needs attention.
            Some(Note::PartlySent) if self.args.receipts => {
                let path = version::locate(&file.location)?;
                let mut receipt = Receipt::for_source(out.run_id(), &path, Version::of(metadata));
                receipt.hold(PARTLY_SENT);
                out.follow_with(receipt)?;
            }
            Some(Note::Written(key)) if file.tag.is_some_and(|tag| tag.key == key) => {
                match self.args.is_unattended() {
                    true => out.report().log(format_args!("{name}: a result of this flow")),
                    false => memory.notice(folder_of(&file.location).into(), OWN_RESULTS, out),
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Who is writing to files. One who is just finishing gets a moment to do so.
    fn writers_of(&self, listed: &[Listed], out: &mut Emitter) -> anyhow::Result<Writers> {
        const GRACE: Duration = Duration::from_millis(250);
        if !self.args.is_unattended() || listed.is_empty() {
            return Ok(Writers::default());
        }
        let writers = Writers::now();
        let waits = listed.iter().any(|it| writers.have_open(it.inode)) && out.pause(GRACE)?;
        Ok(if waits { Writers::now() } else { writers })
    }

    fn send(
        &self,
        file: &Candidate,
        metadata: &Metadata,
        out: &mut Emitter,
    ) -> snapshot::Result<()> {
        let read = snapshot::read(&file.location)?;
        Ok(self.emit(file, metadata, read.content, None, out)?)
    }

    /// Sends a file and its receipts, unless it is no longer the version that was listed.
    fn take(&self, listed: &Listed, out: &mut Emitter) -> snapshot::Result<bool> {
        let metadata = fs::metadata(&listed.file.location)?;
        if self.args.is_unattended() && Version::of(&metadata) != listed.version {
            return Ok(false);
        }
        let names = if self.args.receipts { listed.names()? } else { Vec::new() };
        let origin = names.last().map(|name| (Origin::of_file(name, listed.version), names.len()));
        let mut verdict = unpack::Verdict::Whole;
        if self.args.unpack {
            verdict = unpack::emit_all(&listed.file, origin, out)?;
        } else {
            let read = snapshot::read(&listed.file.location)?;
            if self.args.is_unattended() && read.version_after != listed.version {
                return Ok(false);
            }
            self.emit(&listed.file, &metadata, read.content, origin, out)?;
        }
        // Settling one name of a file moves the change time of the others.
        let has_hard_links = names.len() > 1 && metadata.nlink() > 1;
        let version = if has_hard_links { Version::of_content(&metadata) } else { listed.version };
        for name in &names {
            if let Some(mut receipt) =
                verdict.apply(Receipt::for_source(out.run_id(), name, version))
            {
                if self.args.watch {
                    receipt.mark(Mark::Watched, "true");
                }
                out.follow_with(receipt)?;
            }
        }
        Ok(verdict != unpack::Verdict::InUse)
    }

    fn emit(
        &self,
        file: &Candidate,
        metadata: &Metadata,
        content: Content,
        origin: Option<(Origin, usize)>,
        out: &mut Emitter,
    ) -> anyhow::Result<()> {
        if let Some(bar) = out.report().progress() {
            bar.set_message(crate::cli::printable(&file.location.to_string_lossy()).into_owned());
            bar.inc(content.len());
        }
        let mut attributes = self.describer.describe(metadata);
        if self.args.watch && origin.is_none() {
            let origin = Origin::of_file(&file.location, Version::of(metadata));
            attributes.set(overwrites::WATCHED, &origin.to_string());
        }
        if let Some(tag) = file.tag {
            let others = self.tags.iter().filter(|other| **other != tag).map(|it| format!(",{it}"));
            attributes.set(reader_tag::ATTRIBUTE, &format!("{tag}{}", String::from_iter(others)));
        }
        let item = Item::of_file(&file.location, &file.folder, content, file.mode);
        out.emit(item, &attributes, origin)
    }
}

impl Source for Getfile {
    fn produce(&mut self, out: &mut Emitter) -> anyhow::Result<()> {
        if self.args.watch {
            interrupt::stop_by_request()?;
        }
        let mut memory = Memory::default();
        for path in &self.args.paths {
            memory.note_root(if path.is_dir() { path } else { folder_of(path) });
        }
        let mut listing_time = self.look(&mut memory, out)?;
        while self.args.watch && self.rest(listing_time * REST, &memory, out)? {
            listing_time = self.look(&mut memory, out)?;
        }
        if self.args.receipts {
            out.follow_with(Receipt::for_end_of(out.run_id(), &memory.roots))?;
        }
        Ok(())
    }
}
