//! `getfile`: turns files into FlowFiles, and is where receipts start.

mod describe;
mod select;
mod snapshot;

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::ensure;

use crate::flowfile::identity;
use crate::stage::receipt::{self, Receipt, Version};
use crate::stage::{
    self, Batching, Common, Framing, Item, Manual, Outcome, Output, Plan, interrupt, values,
};
use describe::Describer;
use select::{Found, Selection};

const MANUAL: Manual = Manual {
    name: "getfile",
    summary: "Read files and folders as FlowFiles",
    description: "Writes a FlowFile for each file under each PATH, in sorted order. It follows \
        links, never unpacks what it reads, and never removes a file: with --receipts, ackfile \
        does that at the far end of the pipeline.

        With --receipts or --watch, a file that changed in the last two seconds is waited for, \
        and left for later if it is still changing. A run emits each version of a file once.

        The flow's own failure files, and a folder that ackfile moves files to, are passed over.",
    examples: r#"
# See what a flow would pick up
$ getfile in --filter 'people.*\.csv' | el-eval '${filename}'
people_part_1.csv
people_part_2.csv

# Copy files, and remove each one once its copy is on disk
$ getfile in --receipts | putfile copies | ackfile in --delete
"#,
    reads: "None.",
    writes: "uuid, filename, path (relative to PATH), absolute.path, file.owner, file.group, \
        file.permissions, file.lastModifiedTime, file.lastAccessTime and file.creationTime.",
    environment: &[("TZ", "The zone of the file times.")],
};

/// Each file that turns out to be still changing has cost a wait. After this many in one pass,
/// fresh files are left for later at once.
const MOST_VAIN_WAITS: u32 = 3;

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

    /// The pause between two looks
    #[arg(long, value_name = "TIME", default_value = "1s", requires = "watch")]
    #[arg(value_parser = values::time_limit)]
    interval: Duration,

    /// Follow each file with a receipt, for ackfile
    #[arg(long, conflicts_with = "plain")]
    receipts: bool,
}

pub fn main() -> ExitCode {
    stage::run(&MANUAL, Getfile::new)
}

struct Getfile {
    args: Args,
    run: String,
    failure_dir: Option<PathBuf>,
}

/// What a run remembers from file to file.
#[derive(Default)]
struct Pass {
    describer: Describer,
    /// What this pass and the one before have dealt with: a version, or `None` for an error.
    seen: HashMap<PathBuf, Option<Version>>,
    seen_before: HashMap<PathBuf, Option<Version>>,
    vain_waits: u32,
}

impl Pass {
    /// Notes `state` for `path`, and tells whether that is news.
    fn is_news(&mut self, path: &Path, state: Option<Version>) -> bool {
        let before = self.seen.insert(path.to_owned(), state);
        before.or_else(|| self.seen_before.remove(path)) != Some(state)
    }

    /// Forgets the files that have gone, so that memory follows the folder and not its history.
    fn start_anew(&mut self) {
        self.seen_before = std::mem::take(&mut self.seen);
        self.vain_waits = 0;
    }
}

impl Getfile {
    fn new(args: Args, common: &Common) -> anyhow::Result<(Self, Plan)> {
        args.selection.check()?;
        ensure!(
            !args.paths.iter().any(|path| path.as_os_str() == "-"),
            "getfile reads files and folders; flowcat frames standard input"
        );
        let failure_dir = common.failure().map(Path::to_owned);
        let plan = Plan { framing: Framing::Framed, ..Plan::default() };
        Ok((Getfile { args, run: identity::random(), failure_dir }, plan))
    }

    /// Whether the flow runs unattended, among files that others may still be writing.
    fn is_careful(&self) -> bool {
        self.args.receipts || self.args.watch
    }

    fn look(&self, pass: &mut Pass, out: &mut Output) -> anyhow::Result<()> {
        for root in &self.args.paths {
            for found in
                self.args.selection.walk(root, self.failure_dir.as_deref(), self.is_careful())
            {
                if interrupt::stop_requested() {
                    return Ok(());
                }
                let taken = found.map_err(|(path, error)| (path, snapshot::Error::Source(error)));
                let taken = taken.and_then(|found| {
                    self.take(&found, pass, out).map_err(|error| (found.location, error))
                });
                match taken {
                    Ok(()) => {}
                    Err((_, snapshot::Error::Fatal(cause))) => return Err(cause),
                    Err((path, snapshot::Error::Source(error))) => {
                        let has_gone = error.kind() == ErrorKind::NotFound
                            && &path != root
                            && !path.is_symlink();
                        if !has_gone && pass.is_news(&path, None) {
                            out.fail_unread(format_args!("{}: {error}", path.display()));
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn take(&self, found: &Found, pass: &mut Pass, out: &mut Output) -> snapshot::Result<()> {
        let metadata = fs::metadata(&found.location)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is neither a regular file nor a folder").into());
        }
        if !self.args.selection.admits(&metadata) {
            return Ok(());
        }
        if !self.is_careful() {
            let content = snapshot::read(&found.location)?.content;
            return Ok(emit(found, &metadata, content, pass, out)?);
        }
        let (source, version) = (receipt::locate(&found.location)?, Version::of(&metadata));
        let dealt_with = pass.seen.get(&source).or(pass.seen_before.get(&source));
        if dealt_with != Some(&Some(version)) {
            let Some(content) = self.read_once_quiet(found, &metadata, pass, out)? else {
                out.log(format_args!(
                    "{}: still changing; left for later",
                    found.location.display()
                ));
                return Ok(());
            };
            emit(found, &metadata, content, pass, out)?;
            if self.args.receipts {
                out.forward(Receipt::for_source(&self.run, &source, version))?;
            }
        }
        pass.is_news(&source, Some(version));
        Ok(())
    }

    /// The content of the version that `metadata` describes, unless the file changes meanwhile.
    fn read_once_quiet(
        &self,
        found: &Found,
        metadata: &Metadata,
        pass: &mut Pass,
        out: &mut Output,
    ) -> snapshot::Result<Option<crate::flowfile::Content>> {
        let wait = snapshot::time_until_quiet(metadata);
        if !wait.is_zero() {
            if pass.vain_waits >= MOST_VAIN_WAITS || !pause(wait, out)? {
                return Ok(None);
            }
            if Version::of(&fs::metadata(&found.location)?) != Version::of(metadata) {
                pass.vain_waits += 1;
                return Ok(None);
            }
        }
        let snapshot = snapshot::read(&found.location)?;
        Ok((snapshot.version_after == Version::of(metadata)).then_some(snapshot.content))
    }
}

fn emit(
    found: &Found,
    metadata: &Metadata,
    content: crate::flowfile::Content,
    pass: &mut Pass,
    out: &mut Output,
) -> anyhow::Result<()> {
    out.show_progress(|| stage::printable(&found.location.to_string_lossy()).into_owned());
    out.advance_progress(content.len());
    let mut item = Item::of_file(&found.location, &found.folder, content);
    pass.describer.describe(metadata, item.attributes_mut());
    out.admit(&mut item)?;
    out.conclude(&item, Ok(Outcome::Passed))
}

/// Waits for `time`; false if the run was asked to stop meanwhile.
fn pause(time: Duration, out: &Output) -> anyhow::Result<bool> {
    const SIGNAL_LATENCY: Duration = Duration::from_millis(100);
    let started = Instant::now();
    while !interrupt::stop_requested() {
        match time.checked_sub(started.elapsed()) {
            Some(rest) => out.idle(rest.min(SIGNAL_LATENCY))?,
            None => return Ok(true),
        }
    }
    Ok(false)
}

impl Batching for Getfile {
    fn accept(&mut self, _: &Item, _: &mut Output) -> anyhow::Result<()> {
        unreachable!("the plan has no input")
    }

    fn finish(&mut self, out: &mut Output) -> anyhow::Result<()> {
        if self.args.watch {
            interrupt::stop_by_request()?;
        }
        let mut pass = Pass::default();
        self.look(&mut pass, out)?;
        while self.args.watch && pause(self.args.interval, out)? {
            pass.start_anew();
            self.look(&mut pass, out)?;
        }
        if self.args.receipts {
            out.forward(Receipt::for_end_of(&self.run))?;
        }
        Ok(())
    }
}
