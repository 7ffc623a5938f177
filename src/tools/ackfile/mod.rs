//! `ackfile`: the last stage, which settles the sources whose receipts arrive.

mod relocate;

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};

use crate::stage::receipt::{self, Count, Data, Receipt, Version};
use crate::stage::values::show_count;
use crate::stage::{self, Batching, Common, Framing, Item, Manual, Outcome, Output, Plan, atomic};
use relocate::Archive;

const MANUAL: Manual = Manual {
    name: "ackfile",
    summary: "Remove or move source files once their data is safe",
    description: "Ends a pipeline that starts with getfile --receipts. A file's receipt arrives \
        only when everything made from it has been delivered, dropped on purpose, or kept in a \
        failure or route folder; ackfile then deletes or moves the file. It touches only files \
        inside DIR that are unchanged since they were read.

        Its exit status speaks for the whole pipeline, so no pipefail is needed: 3 if any stage \
        did not run to its end, 1 if any stage had failures or a source had to stay.",
    examples: r#"
# Convert each file, then move it to done/
$ getfile in --receipts | csv2json | putfile out | ackfile in --move-to done
$ ls done
people_part_1.csv
people_part_2.csv
products_part_1.csv
"#,
    reads: "Those of receipts, under the reserved prefix.",
    writes: "None.",
    environment: &[],
};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("how").required(true))]
#[command(override_usage = "ackfile [OPTIONS] DIR <--delete|--move-to DIR>")]
struct Args {
    /// The folder that getfile reads
    #[arg(value_name = "DIR")]
    dir: PathBuf,

    /// Delete settled files
    #[arg(long, group = "how")]
    delete: bool,

    /// Move settled files here, keeping subfolders; a taken name gets a number
    #[arg(long, value_name = "DIR", group = "how")]
    move_to: Option<PathBuf>,

    /// Also settle a file of which nothing was delivered or kept
    #[arg(long)]
    allow_empty: bool,
}

pub fn main() -> ExitCode {
    stage::run(&MANUAL, Ackfile::new)
}

#[derive(Default)]
struct Ackfile {
    dir: PathBuf,
    archive: Option<Archive>,
    allow_empty: bool,
    /// FlowFiles have arrived since the last receipt.
    data_arrived: bool,
    unfinished_runs: HashSet<String>,
    /// The failures of all stages, known once a run has ended.
    failures: Option<u64>,
    settled: u64,
    left: u64,
}

impl Ackfile {
    fn new(args: Args, _: &Common) -> anyhow::Result<(Self, Plan)> {
        let dir = fs::canonicalize(&args.dir).with_context(|| args.dir.display().to_string())?;
        ensure!(dir.is_dir(), "{} is not a folder", args.dir.display());
        if let Some(done) = &args.move_to {
            ensure!(!atomic::is_same_file(done, &dir), "--move-to must be another folder than DIR");
            ensure!(
                done.is_dir() || !done.exists(),
                "--move-to: {} is not a folder",
                done.display()
            );
        }
        let archive = args.move_to.map(|done| Archive::new(done, dir.clone()));
        let plan = Plan { framing: Framing::Plain, ..Plan::reading(Vec::new()) };
        Ok((Ackfile { dir, archive, allow_empty: args.allow_empty, ..Ackfile::default() }, plan))
    }

    /// Why the pipeline's account of a source does not let it go.
    fn objection(&self, receipt: &Receipt) -> Option<String> {
        if let Some(reason) = receipt.withheld() {
            return Some(reason.to_owned());
        }
        if self.data_arrived && receipt.data() != Data::Teed {
            let advice = "put a sink, es-put or putfile, before it";
            return Some(format!("its data reached ackfile undelivered; {advice}"));
        }
        let is_empty = receipt.count(Count::Delivered) == 0 && receipt.count(Count::Kept) == 0;
        let reason =
            receipt.emptied().or(is_empty.then_some("nothing of it was delivered or kept"));
        let reason = reason.filter(|_| !self.allow_empty)?;
        Some(format!("{reason}; --allow-empty settles such files"))
    }

    /// Returns what was done with the file.
    fn settle(&mut self, receipt: &Receipt) -> io::Result<String> {
        if let Some(reason) = self.objection(receipt) {
            return Err(io::Error::other(reason));
        }
        let file = receipt::locate(&receipt.file())?;
        let Ok(relative) = file.strip_prefix(&self.dir) else {
            return Err(io::Error::other(format!("it is outside {}", self.dir.display())));
        };
        let check_unchanged = |file: &Path| match receipt.is_for(Version::of(&fs::metadata(file)?))
        {
            true => Ok(()),
            false => Err(io::Error::other("it has changed since it was read")),
        };
        check_unchanged(&file)?;
        match &mut self.archive {
            Some(archive) => {
                let target = archive.take(&file, relative, check_unchanged)?;
                Ok(format!("moved to {}", target.display()))
            }
            None => fs::remove_file(&file).map(|()| "deleted".to_owned()),
        }
    }
}

impl Batching for Ackfile {
    fn accept(&mut self, item: &Item, out: &mut Output) -> anyhow::Result<()> {
        self.data_arrived = true;
        // Reading to the end spares the stage before us a broken pipe, which would hide its errors.
        if item.known_size().is_none() {
            io::copy(&mut item.open(), &mut io::sink())?;
        }
        out.conclude(item, Ok(Outcome::Dropped))
    }

    fn receive(&mut self, receipt: Receipt, out: &mut Output) -> anyhow::Result<()> {
        if receipt.ends_run() {
            self.unfinished_runs.remove(receipt.run());
            self.failures = self.failures.max(Some(receipt.count(Count::Failed)));
            return Ok(());
        }
        self.unfinished_runs.insert(receipt.run().to_owned());
        let file = receipt.file();
        match self.settle(&receipt) {
            Ok(done) => {
                self.settled += 1;
                out.log(format_args!("{}: {done}", file.display()));
            }
            Err(error)
                if error.kind() == ErrorKind::NotFound && file.symlink_metadata().is_err() =>
            {
                out.notice(format_args!("{}: warning: it has gone already", file.display()));
            }
            Err(error) if is_outage(&error) => bail!("cannot settle {}: {error}", file.display()),
            Err(error) => {
                self.left += 1;
                out.fail_unread(format_args!("{} stays: {error}", file.display()));
            }
        }
        self.data_arrived = false;
        Ok(())
    }

    fn finish(&mut self, out: &mut Output) -> anyhow::Result<()> {
        let Some(failures) = self.failures.filter(|_| self.unfinished_runs.is_empty()) else {
            bail!(
                "the end-of-run receipt did not arrive: an earlier stage stopped short, or \
                 getfile has no --receipts; unsettled files stay for the next run"
            );
        };
        if failures > 0 {
            out.fail_unread(format_args!("earlier stages had {}", show_count(failures, "failure")));
        }
        Ok(())
    }

    fn summary(&self) -> Option<String> {
        Some(format!("{} settled, {} left in place", show_count(self.settled, "file"), self.left))
    }
}

fn is_outage(error: &io::Error) -> bool {
    use ErrorKind::{QuotaExceeded, ReadOnlyFilesystem, StorageFull};
    matches!(error.kind(), StorageFull | QuotaExceeded | ReadOnlyFilesystem)
}
