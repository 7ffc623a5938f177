//! The loop itself: from each input, through the command, to the exit status.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, anyhow, ensure};

use super::atomic::{self, Draft};
use super::feed::Feed;
use super::input::{self, Opened, Opener};
use super::receipt::{Count, Receipt};
use super::{Batching, Common, Framing, Input, Item, Output, Pace, Plan, Role, Status};
use crate::flowfile::{Content, Reader, check_settable};

/// Receipts of empty sources fill no batch, and must not pile up behind one without end.
const MOST_WAITING_RECEIPTS: usize = 10_000;

struct Pump<'a> {
    tool: &'a mut dyn Batching,
    out: Output,
    opener: Opener,
    plan: Plan,
    /// Whether output is framed, where that does not depend on the input.
    fixed_framing: Option<bool>,
    /// The first input, and whether it was a stream.
    first_input: Option<(String, bool)>,
    /// The first damage met. Other inputs are still read, but no receipt is trusted after it.
    damage: Option<anyhow::Error>,
}

pub fn run(
    command: &'static str,
    common: &Common,
    mut plan: Plan,
    tool: &mut dyn Batching,
) -> Status {
    if let Input::Files(files) = &mut plan.input
        && files.is_empty()
    {
        files.push("-".into());
    }
    let fixed_framing = match check_usage(common, &plan) {
        Ok(framing) => framing,
        Err(mistake) => return super::refuse(command, &mistake),
    };
    let mut out = match Output::new(command, common, &plan) {
        Ok(out) => out,
        Err(error) => return super::abort(command, &error.into()),
    };
    out.set_framed(fixed_framing.unwrap_or(false));
    plan.warnings.iter().for_each(|warning| out.notice(format_args!("warning: {warning}")));
    if common.progress || plan.shows_progress {
        out.report.start_progress(match &plan.input {
            Input::Files(files) => files.iter().map(|path| input::size_of(path)).sum(),
            Input::Blank | Input::None => None,
        });
    }
    let opener = Opener {
        raw: common.raw_input,
        records: common.failure().is_some() || plan.framing == Framing::AlwaysFramed,
        outlet: out.outlet.clone(),
        progress: out.report.progress().cloned(),
    };
    Pump { tool, out, opener, plan, fixed_framing, first_input: None, damage: None }.run(command)
}

/// Finds the mistakes that need no input, and whether output is framed if that is already known.
fn check_usage(common: &Common, plan: &Plan) -> anyhow::Result<Option<bool>> {
    if !plan.allows_stand_ins {
        for (name, _) in &common.attr {
            check_settable(name).context("--attr")?;
        }
    }
    let files = if let Input::Files(files) = &plan.input { files.as_slice() } else { &[] };
    if plan.in_place {
        ensure!(
            !files.iter().any(|path| input::is_stdin(path)),
            "--in-place needs a FILE, not standard input"
        );
        ensure!(
            !common.framed && !common.plain,
            "--in-place keeps each file's form; drop -F and -P"
        );
        return Ok(None);
    }
    ensure!(
        !(common.plain && plan.framing == Framing::AlwaysFramed),
        "the result is attributes, which -P would throw away; pipe into el-eval or flowcat --json to see them"
    );
    let fixed = match plan.framing {
        _ if common.framed || common.plain => Some(common.framed),
        Framing::Framed | Framing::AlwaysFramed => Some(true),
        Framing::Plain => Some(false),
        Framing::AsInput if plan.role == (Role::Sink { tee: false }) => Some(true),
        Framing::AsInput => None,
    };
    if fixed.is_some() || common.raw_input || files.len() < 2 {
        return Ok(fixed);
    }
    let kinds: Vec<_> =
        files.iter().filter_map(|path| Some((path, input::is_stream(path)?))).collect();
    let first =
        |wanted| kinds.iter().find(|(_, is_stream)| *is_stream == wanted).map(|(path, _)| path);
    match (first(true), first(false)) {
        (Some(stream), Some(plain)) => {
            Err(mixed_inputs(&input::name_of(stream), &input::name_of(plain)))
        }
        _ => Ok(None),
    }
}

fn mixed_inputs(stream: &str, plain: &str) -> anyhow::Error {
    anyhow!("{stream} is a FlowFile stream and {plain} is not; choose the output with -F or -P")
}

impl Pump<'_> {
    fn run(mut self, command: &str) -> Status {
        let started = Instant::now();
        let result = self.pump();
        if result.is_err() {
            // Whole results, and the receipts that vouch for them, are still worth passing on.
            self.out.outlet.roll_back();
            let _ = self.out.outlet.sync().and_then(|()| self.out.flush());
        }
        self.out.report.close();
        self.out.point_to_failures();
        let summary = self.tool.summary().unwrap_or_else(|| self.out.summary());
        self.out.log(format_args!("{summary}, in {:.2} s", started.elapsed().as_secs_f64()));
        match result {
            Err(cause) => super::abort(command, &cause),
            Ok(()) if self.out.ledger.total(Count::Failed) > 0 => Status::SomeFailed,
            Ok(()) => Status::Success,
        }
    }

    fn pump(&mut self) -> anyhow::Result<()> {
        match std::mem::take(&mut self.plan.input) {
            Input::Files(files) if self.plan.in_place => {
                files.iter().try_for_each(|path| self.rewrite(path))?
            }
            Input::Files(files) => files.iter().try_for_each(|path| self.read(path))?,
            Input::Blank => {
                self.offer(&mut Item::unnamed("the empty FlowFile", Content::default()))?
            }
            Input::None => {}
        }
        self.tool.drain(&mut self.out)?;
        if let Some(damage) = self.damage.take() {
            return Err(damage);
        }
        self.tool.finish(&mut self.out)?;
        self.out.close()
    }

    fn read(&mut self, path: &Path) -> anyhow::Result<()> {
        let name = input::name_of(path);
        let file = match input::open_file(path) {
            Ok(file) => file,
            Err(error) => return self.fail_input(&name, &error),
        };
        match self.opener.open(path, file).with_context(|| format!("cannot read {name}"))? {
            Opened::Nothing => Ok(()),
            Opened::Stream(reader) => {
                self.choose_framing(&name, true)?;
                self.read_stream(&name, reader)
            }
            Opened::Plain(mut item) => {
                let size = item.known_size();
                if size != Some(0) || self.plan.in_place {
                    self.choose_framing(&name, false)?;
                }
                let bar = self.opener.progress.clone().zip(size);
                let end = bar.map(|(bar, size)| {
                    item.show_reading_on(&bar);
                    (bar.position() + size, bar)
                });
                self.offer(&mut item)?;
                if let Some((position, bar)) = end {
                    bar.set_position(position);
                }
                Ok(())
            }
        }
    }

    fn fail_input(&mut self, name: &str, cause: &dyn std::fmt::Display) -> anyhow::Result<()> {
        // Failures count in order, so whatever is held back concludes first.
        self.tool.drain(&mut self.out)?;
        self.out.fail_unread(format_args!("{name}: {cause:#}"));
        Ok(())
    }

    fn choose_framing(&mut self, name: &str, is_stream: bool) -> anyhow::Result<()> {
        match &self.first_input {
            _ if self.fixed_framing.is_some() => {}
            Some((first, true)) if !is_stream => return Err(mixed_inputs(first, name)),
            Some((first, false)) if is_stream => return Err(mixed_inputs(name, first)),
            Some(_) => {}
            None => {
                self.first_input = Some((name.to_owned(), is_stream));
                self.out.set_framed(is_stream);
            }
        }
        Ok(())
    }

    fn read_stream(&mut self, name: &str, mut reader: Reader<Feed>) -> anyhow::Result<()> {
        let mut item = Item::default();
        let mut pace = Pace::default();
        loop {
            self.drain_if_idle(reader.input(), &mut pace)?;
            match reader.read_into(&mut item.flowfile) {
                Ok(true) => {}
                Ok(false) => return Ok(()),
                Err(error) if error.kind() == std::io::ErrorKind::InvalidData => {
                    if let Some(earlier) = self.damage.replace(anyhow!("{name}: {error}")) {
                        self.out.notice(earlier);
                    }
                    return Ok(());
                }
                Err(error) => return Err(error.into()),
            }
            if let Some(receipt) = Receipt::recognise(item.attributes()) {
                self.receive(receipt)?;
            } else {
                if !self.plan.verbatim {
                    item.flowfile.fill_defaults();
                }
                self.offer(&mut item)?;
            }
        }
    }

    fn offer(&mut self, item: &mut Item) -> anyhow::Result<()> {
        self.out.admit(item)?;
        self.tool.accept(item, &mut self.out)
    }

    fn receive(&mut self, receipt: Receipt) -> anyhow::Result<()> {
        if self.damage.is_none() {
            self.tool.receive(receipt, &mut self.out)?;
        }
        if self.out.ledger.waiting_receipts() > MOST_WAITING_RECEIPTS {
            self.tool.drain(&mut self.out)?;
        }
        Ok(())
    }

    fn drain_if_idle(&mut self, feed: &Feed, pace: &mut Pace) -> anyhow::Result<()> {
        let concluded = self.out.ledger.concluded;
        let holds_work = concluded < self.out.ledger.received;
        if holds_work && pace.is_due(concluded, |patience| feed.stalls_for(patience)) {
            self.tool.drain(&mut self.out)?;
        }
        Ok(())
    }

    /// Replaces the file at `path`, or behind it if it is a link, unless anything in it fails.
    fn rewrite(&mut self, path: &Path) -> anyhow::Result<()> {
        let (target, original, draft) = match prepare_rewrite(path) {
            Ok(prepared) => prepared,
            Err(cause) => return self.fail_input(&input::name_of(path), &cause),
        };
        let failures = self.out.ledger.total(Count::Failed);
        self.out.outlet.redirect(draft.file().try_clone()?, path)?;
        self.first_input = None;
        self.read(path)?;
        self.tool.drain(&mut self.out)?;
        if let Some(damage) = self.damage.take() {
            return Err(damage);
        }
        self.out.close()?;
        if self.out.ledger.total(Count::Failed) == failures {
            let context = || format!("cannot replace {}", path.display());
            // After the writes, which would clear a set-user-ID bit.
            draft.file().set_permissions(original.permissions()).with_context(context)?;
            draft.replace(&target).with_context(context)?;
        }
        Ok(())
    }
}

fn prepare_rewrite(path: &Path) -> anyhow::Result<(PathBuf, fs::Metadata, Draft)> {
    let target = fs::canonicalize(path)?;
    let original = fs::metadata(&target)?;
    ensure!(original.is_file(), "only a regular file can be edited in place");
    let draft = Draft::private(atomic::folder_of(&target)).context("cannot write beside it")?;
    draft.copy_owner(&original).context("cannot keep its owner and group")?;
    Ok((target, original, draft))
}
