//! `ackfile`: the last stage, which settles the sources whose receipts arrive.

mod relocate;
mod report;
mod settler;

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};

use super::shared::cursor::Origin;
use super::shared::state::{self, Recorder};
use crate::cli::values::show_count;
use crate::cli::{Common, MAIN, Manual};
use crate::stage::receipt::{Count, Mark, Receipt};
use crate::stage::{self, Framing, Item, Outcome, Output, Plan, Receipts, Role, Tool};
use report::{Account, ReportFile};
use settler::Settler;

const MANUAL: Manual = Manual {
    name: "ackfile",
    summary: "Delete, move or record source files once their data is safe",
    description: "Ends a pipeline that starts with getfile --receipts, and settles each file that is fully processed. A file's receipt arrives \
        only when everything made from it has been delivered, dropped on purpose, or kept in a \
        failure or route folder; ackfile then deletes or moves the file, or notes it in a state \
        file. It touches only files inside a DIR that are unchanged since they were read.

        A source with no files, such as executesql, needs no DIR. Its receipts carry its cursor, \
        which --state stores, but never past a row that is unaccounted for.

        If a file has to stay after part of it went to a sink that would take it twice, that is \
        noted in the state file, or else in .flowfile-notes beside it. Later runs pass over the \
        file, with status 1, until it is changed or touched.

        Its exit status covers the whole pipeline, so no pipefail is needed: 3 if any stage \
        did not run to its end, 1 if any stage had failures or a source had to stay.",
    examples: r#"
# Convert each file, then move it to done/
$ getfile in --receipts | csv2json | putfile out | ackfile in --move-to done
$ ls done
people_part_1.csv
people_part_2.csv
products_part_1.csv

# Leave the folder as it is, and skip what an earlier run has settled
$ getfile in --receipts --state seen | putfile out | ackfile in --state seen
$ getfile in --state seen | el-eval '${filename}'
"#,
    reads: "The reserved ones of receipts.",
    relationships: &[],
    idle_flags: &[
        "framed",
        "plain",
        "from",
        "to",
        "terminate",
        "attr",
        "failure",
        "raw-input",
        "max-buffer",
    ],
    ..Manual::FILTER
};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("how").multiple(true))]
#[command(override_usage = "ackfile [OPTIONS] DIR... <--delete|--move-to DIR|--state FILE>
       ackfile [OPTIONS] [--state FILE]")]
struct Args {
    /// The folders that getfile reads
    #[arg(value_name = "DIR", requires = "how")]
    dirs: Vec<PathBuf>,

    /// Delete settled files
    #[arg(long, group = "how", requires = "dirs", conflicts_with = "move_to")]
    delete: bool,

    /// Move settled files here, keeping subfolders; a taken name gets a number
    #[arg(long, value_name = "DIR", group = "how", requires = "dirs")]
    move_to: Option<PathBuf>,

    /// Note settled files and cursors here, for the --state of the source
    ///
    /// Files stay in place, unless --delete or --move-to is given too.
    #[arg(long, value_name = "FILE", group = "how")]
    state: Option<PathBuf>,

    /// Also settle a file whose records were all filtered out
    #[arg(long)]
    allow_empty: bool,

    /// Append a line of JSON for each source to this file
    ///
    /// It has file, outcome (settled or stays), the numbers of records that were delivered, kept
    /// and dropped, and the reason for staying.
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

pub fn main() -> ExitCode {
    stage::run(&MANUAL, Ackfile::new)
}

struct Ackfile {
    settler: Settler,
    allow_empty: bool,
    report: Option<ReportFile>,
    /// The runs that have not ended, each with the account of its data that came from no file.
    runs: HashMap<String, Option<Account>>,
    /// The failures of all stages, known once a run has ended.
    failures: Option<u64>,
    settled: u64,
    left: u64,
}

impl Ackfile {
    fn new(args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        ensure!(!common.queues.chooses_queues(), "it checks every queue; drop --from");
        let settler = Settler::new(&args)?;
        let report = args.report.as_deref().map(ReportFile::open).transpose()?;
        if let Some(report) = &args.report {
            settler
                .shield(report)
                .context("--report lies inside DIR, and cannot be noted there")?;
        }
        let plan = Plan {
            framing: Framing::Plain,
            receipts: Receipts::End,
            role: Role::Listing,
            ..Plan::reading(Vec::new())
        };
        let (allow_empty, runs) = (args.allow_empty, HashMap::new());
        let ackfile =
            Ackfile { settler, allow_empty, report, runs, failures: None, settled: 0, left: 0 };
        Ok((ackfile, plan))
    }

    /// Why the source must stay, going by its receipt.
    fn objection(&self, receipt: &Receipt) -> Option<String> {
        let undelivered = || {
            let queue = receipt.marked(Mark::Undelivered).filter(|_| !receipt.is_teed())?;
            let from = if queue == MAIN { String::new() } else { format!(" with --from {queue}") };
            Some(format!(
                "its data reached ackfile undelivered, in the queue {queue}; put a sink such as \
                 es-put or putfile{from} before it"
            ))
        };
        let emptied = || {
            let reason = receipt.emptiness().filter(|_| !self.allow_empty)?;
            Some(format!("{reason}; --allow-empty settles such files"))
        };
        receipt.marked(Mark::Held).map(str::to_owned).or_else(undelivered).or_else(emptied)
    }

    fn see_file(&mut self, receipt: &Receipt, file: &Path, out: &mut Output) -> anyhow::Result<()> {
        let (name, objection) = (file.display(), self.objection(receipt));
        let is_objected = objection.is_some();
        let settled = objection
            .map_or_else(|| self.settler.settle(receipt, file), |why| Err(io::Error::other(why)));
        let mut account = Account::default();
        account.add(receipt);
        match settled {
            Ok(done) => {
                self.settled += 1;
                out.report().log(format_args!("{name}: {done}"));
            }
            Err(error)
                if error.kind() == ErrorKind::NotFound && file.symlink_metadata().is_err() =>
            {
                out.report().say(format_args!("{name}: warning: it has gone already"));
            }
            Err(error) if is_outage(&error) => bail!("cannot settle {name}: {error}"),
            Err(error) => {
                self.left += 1;
                let sequel = self.guard_rerun(receipt, file, is_objected);
                out.report().fail(format!("{name} stays"), format_args!("{error}{sequel}"));
                account.reason = Some(error.to_string());
            }
        }
        self.write_report(Some(file), &account)
    }

    /// For a file that stays though part of it was delivered: keeps the next run from delivering
    /// that part again, and gives a sentence about it for the message.
    fn guard_rerun(&mut self, receipt: &Receipt, file: &Path, is_objected: bool) -> String {
        if receipt.count(Count::Delivered) == 0 {
            return String::new();
        }
        let may_double = receipt.marked(Mark::Unrepeatable).or(receipt.marked(Mark::Merged));
        match may_double.map(|_| self.settler.note_sent(receipt, file)) {
            Some(Ok(true)) => ". Part of it has been delivered, so later runs pass over it until \
                it is changed or touched"
                .to_owned(),
            Some(Err(error)) => {
                format!(". The next run will deliver it again, as this cannot be noted: {error}")
            }
            None if is_objected => ". Part of the file has been delivered. If you edit it, that \
                part gets new uuids, so an index without --id-field would hold it twice"
                .to_owned(),
            _ => String::new(),
        }
    }

    /// A cursor is stored only while all the receipts of its run have been in order.
    fn see_generated(&mut self, receipt: &Receipt, out: &mut Output) -> anyhow::Result<()> {
        let mut objection = self.objection(receipt);
        let account =
            self.runs.entry(receipt.run().to_owned()).or_default().get_or_insert_default();
        account.add(receipt);
        if account.reason.is_some() {
            return Ok(());
        }
        if let Some((key, value)) = receipt.cursor().filter(|_| objection.is_none()) {
            match self.settler.state() {
                Some(state) => {
                    objection = store_cursor(state, key, value)
                        .context("cannot write the file of --state")?;
                }
                None => objection = Some("give ackfile the --state FILE of its source".to_owned()),
            }
        }
        if let Some(reason) = &objection {
            out.report().fail(
                receipt.cursor().map_or(receipt.subject(), |_| "the cursor stays".into()),
                reason,
            );
        }
        account.reason = objection;
        Ok(())
    }

    fn write_report(&mut self, file: Option<&Path>, account: &Account) -> anyhow::Result<()> {
        self.report.iter_mut().try_for_each(|report| report.add(file, account))
    }
}

impl Tool for Ackfile {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        if !item.attributes().contains(stage::DELIVERED) {
            out.mark(Mark::Undelivered, item.queue());
        }
        // Reading to the end spares the stage before us a broken pipe, which would hide its errors.
        if item.content().is_none() {
            io::copy(&mut item.open(), &mut io::sink())?;
        }
        // There is no relationship for it to go to, and nothing to count.
        Ok(Outcome::Passed)
    }

    fn see_receipt(&mut self, receipt: &Receipt, out: &mut Output) -> anyhow::Result<()> {
        self.settler.see(receipt);
        if receipt.ends_run() {
            self.failures = self.failures.max(Some(receipt.count(Count::Failed)));
            let generated = self.runs.remove(receipt.run()).flatten();
            return generated.map_or(Ok(()), |account| self.write_report(None, &account));
        }
        let Some(file) = receipt.file() else { return self.see_generated(receipt, out) };
        self.runs.entry(receipt.run().to_owned()).or_default();
        self.see_file(receipt, &file, out)
    }

    fn finish(&mut self, out: &mut Output) -> anyhow::Result<()> {
        const CUT_SHORT: &str = "the end-of-run receipt did not arrive";
        let Some(failures) = self.failures.filter(|_| self.runs.is_empty()) else {
            for mut account in std::mem::take(&mut self.runs).into_values().flatten() {
                account.reason.get_or_insert_with(|| CUT_SHORT.to_owned());
                self.write_report(None, &account)?;
            }
            bail!(
                "{CUT_SHORT}: an earlier stage stopped short, or the source has no --receipts; \
                 what is unsettled stays for the next run"
            );
        };
        self.settler.finish()?;
        for dir in &self.settler.unread {
            let cause = "no source has read it: its getfile did not run, or has no --receipts";
            out.report().fail(dir.display().to_string(), cause);
        }
        if failures > 0 {
            let failures = show_count(failures, "failure");
            out.report().fail("", format_args!("earlier stages had {failures}"));
        }
        Ok(())
    }

    fn summary(&self) -> Option<String> {
        Some(format!("{} settled, {} left in place", show_count(self.settled, "file"), self.left))
    }
}

/// Gives a reason if the source reads another state file, and so will not find the cursor.
fn store_cursor(state: &mut Recorder, key: &str, json: &str) -> io::Result<Option<String>> {
    let Some((origin, place)) = Origin::split(json) else {
        return state.note_cursor(key, json).map(|()| None);
    };
    let had_place = state::cursor(state.path(), key)?.is_some();
    state.note_cursor(key, &place)?;
    Ok(origin.is_other_than(state.path(), had_place).then(|| {
        format!(
            "its source reads {}, and so will send these rows again; give it the --state of \
             ackfile, {}",
            origin.file,
            state.path().display()
        )
    }))
}

fn is_outage(error: &io::Error) -> bool {
    use ErrorKind::{QuotaExceeded, ReadOnlyFilesystem, StorageFull};
    matches!(error.kind(), StorageFull | QuotaExceeded | ReadOnlyFilesystem)
}
