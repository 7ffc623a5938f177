//! The loop itself: from each input to the command.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::rc::Rc;
use std::time::Instant;

use anyhow::{Context, anyhow};

use super::input::{self, Opened, Opener};
use super::plan::mixed_inputs;
use super::receipt::Receipt;
use super::{Batching, Drain, Framing, Input, Item, Open, Origin, Plan, Receipts, Tool};
use crate::cli::Common;
use crate::flowfile::{Content, Feed, Reader, is_cut_short, kept};
use crate::sys::idle::Idle;
use crate::sys::meter::Meter;
use crate::text::{Opening, Rewrite};

pub enum Worker<'a> {
    Tool(&'a mut dyn Tool),
    Batching(&'a mut dyn Batching),
}

pub struct Pump<'a> {
    worker: Worker<'a>,
    open: &'a mut Open,
    opener: Opener,
    plan: &'a Plan,
    /// The first input, and whether it was a stream.
    first_input: Option<(String, bool)>,
    /// The first damage met. Other inputs are still read, but no receipt is trusted after it.
    damage: Option<anyhow::Error>,
}

impl<'a> Pump<'a> {
    pub fn new(worker: Worker<'a>, open: &'a mut Open, common: &Common, plan: &'a Plan) -> Self {
        let opener = Opener {
            raw: common.raw_input,
            records: open.out.needs_input_again() || plan.framing == Framing::AlwaysFramed,
            outlet: open.out.outlet.clone(),
            progress: open.out.report.progress().cloned(),
        };
        Pump { worker, open, opener, plan, first_input: None, damage: None }
    }

    pub fn run(mut self) -> anyhow::Result<()> {
        match &self.plan.input {
            Input::Files(files) if self.plan.framing == Framing::InPlace => {
                // A file that is named twice, or also by a link, is edited once.
                let mut seen = HashSet::new();
                let is_new = |path: &&_| fs::canonicalize(path).map_or(true, |it| seen.insert(it));
                files.iter().filter(is_new).try_for_each(|path| self.rewrite(path))?;
            }
            Input::Files(files) => files.iter().try_for_each(|path| self.read(path))?,
            Input::Blank => self.offer_blank()?,
            Input::None => {}
        }
        self.end_input()?;
        if let Worker::Tool(tool) = &mut self.worker {
            tool.finish(&mut self.open.out)?;
        }
        self.open.out.close()
    }

    fn end_input(&mut self) -> anyhow::Result<()> {
        self.drain(Drain::End)?;
        assert!(!self.holds_work(), "a command finishes all its work at the end of the input");
        self.damage.take().map_or(Ok(()), Err)
    }

    fn offer_blank(&mut self) -> anyhow::Result<()> {
        let mut item = Item::unnamed("the empty FlowFile", Content::default());
        if self.plan.receipts != Receipts::Start {
            return self.offer(&mut Rc::new(item));
        }
        let run = self.open.out.run.clone();
        Origin::named(run.as_bytes()).write(&mut item.flowfile.attributes);
        item.read_envelope();
        self.offer(&mut Rc::new(item))?;
        self.receive(Receipt::for_generated(&run))?;
        self.receive(Receipt::for_end_of(&run, &BTreeSet::new()))
    }

    fn read(&mut self, path: &Path) -> anyhow::Result<()> {
        let name = input::name_of(path);
        let file = match input::open_file(path) {
            Ok(file) => file,
            Err(error) => {
                self.open.report().fail(name, error);
                return Ok(());
            }
        };
        match self.opener.open(path, file).with_context(|| format!("cannot read {name}"))? {
            Opened::Nothing => Ok(()),
            Opened::Stream(reader) => {
                self.choose_framing(&name, true)?;
                self.read_stream(path, reader)
            }
            Opened::Plain(mut item) => {
                // It lives until the FlowFile is done, and then moves the bar to the end of the file.
                let meter;
                item.set_raw(self.opener.raw);
                let size = item.content().map(Content::len);
                if size != Some(0) || self.plan.framing == Framing::InPlace {
                    self.choose_framing(&name, false)?;
                }
                if let Some((bar, size)) = self.opener.progress.as_ref().zip(size) {
                    meter = Meter::along(bar, size);
                    item.flowfile.content.show_reading_on(&meter);
                }
                self.offer(&mut Rc::new(item))
            }
        }
    }

    fn choose_framing(&mut self, name: &str, is_stream: bool) -> anyhow::Result<()> {
        match &self.first_input {
            _ if !matches!(self.plan.framing, Framing::AsInput | Framing::InPlace) => {}
            Some((first, true)) if !is_stream => return Err(mixed_inputs(first, name)),
            Some((first, false)) if is_stream => return Err(mixed_inputs(name, first)),
            Some(_) => {}
            None => {
                self.first_input = Some((name.to_owned(), is_stream));
                self.open.out.set_framed(is_stream);
            }
        }
        Ok(())
    }

    fn read_stream(&mut self, path: &Path, mut reader: Reader<Feed>) -> anyhow::Result<()> {
        let (mut slot, mut idle) = (self.open.blank_item(), Idle::BATCH);
        loop {
            self.drain_if_due(reader.input(), &mut idle)?;
            if Rc::strong_count(&slot) > 1 {
                slot = self.open.blank_item();
            }
            let item = Rc::get_mut(&mut slot).expect("a blank item is not shared");
            match reader.read_into(&mut item.flowfile) {
                Ok(true) => item.read_envelope(),
                Ok(false) => return Ok(()),
                Err(error) if error.kind() == ErrorKind::InvalidData => {
                    self.note_damage(path, &error);
                    return Ok(());
                }
                Err(error) => return Err(error.into()),
            }
            let content = &mut item.flowfile.content;
            if let Some(bar) =
                self.opener.progress.as_ref().filter(|_| content.in_memory().is_none())
            {
                content.show_reading_on(&Meter::beside(bar, content.len()));
            }
            if item.envelope.is_receipt {
                self.receive(Receipt::from_attributes(item.attributes().clone()))?;
            } else {
                self.offer(&mut slot)?;
            }
        }
    }

    fn note_damage(&mut self, path: &Path, error: &std::io::Error) {
        let name = input::name_of(path);
        if is_cut_short(error) && kept::is_kept_file(path) {
            self.open.report().say(format_args!("{name}: warning: {}", kept::CUT_BY_A_KILL));
        } else if let Some(earlier) = self.damage.replace(anyhow!("{name}: {error}")) {
            self.open.report().say(earlier);
        }
    }

    #[inline]
    fn offer(&mut self, slot: &mut Rc<Item>) -> anyhow::Result<()> {
        let item = Rc::get_mut(slot).expect("a new item is not shared");
        if !self.open.out.routes.reads(item.queue()) {
            item.make_whole()?;
            self.open.add_passing(slot)?;
            return self.drain_if_full();
        }
        if item.envelope.lacks_defaults() && item.arrived_framed() && !self.plan.role.only_looks() {
            item.flowfile.fill_defaults();
        }
        self.open.out.admit(item)?;
        match &mut self.worker {
            Worker::Tool(tool) => {
                let out = &mut self.open.out;
                out.begin(item);
                let result = tool.process(item, out);
                out.conclude(item, result)
            }
            Worker::Batching(batching) => {
                self.open.add_own(slot);
                batching.accept(slot, self.open)
            }
        }
    }

    fn receive(&mut self, receipt: Receipt) -> anyhow::Result<()> {
        match &mut self.worker {
            _ if self.damage.is_some() => Ok(()),
            Worker::Tool(tool) => {
                self.open.out.receive(receipt, |it, out| tool.see_receipt(it, out))
            }
            Worker::Batching(_) => {
                self.open.add_receipt(receipt).and_then(|()| self.drain_if_full())
            }
        }
    }

    #[inline]
    fn holds_work(&self) -> bool {
        !self.open.is_empty() || self.open.out.ledger.has_claims()
    }

    fn drain(&mut self, why: Drain) -> anyhow::Result<()> {
        match &mut self.worker {
            Worker::Tool(_) => Ok(()),
            Worker::Batching(batching) => batching.drain(why, self.open),
        }
    }

    #[inline]
    fn drain_if_full(&mut self) -> anyhow::Result<()> {
        if self.open.is_full() { self.drain(Drain::Due) } else { Ok(()) }
    }

    /// Before each frame: work in hand waits neither for idle input nor past its deadline.
    #[inline]
    fn drain_if_due(&mut self, feed: &Feed, idle: &mut Idle) -> anyhow::Result<()> {
        if !self.holds_work() {
            return Ok(());
        }
        if idle.is_reached(self.open.out.concluded, |timeout| feed.stalls_for(timeout)) {
            self.drain(Drain::Idle)?;
            self.open.flush()?;
        }
        while let Worker::Batching(batching) = &self.worker
            && let Some(deadline) = batching.deadline()
            && deadline.checked_duration_since(Instant::now()).is_none_or(|it| feed.stalls_for(it))
        {
            self.drain(Drain::Due)?;
            self.open.flush()?;
        }
        Ok(())
    }

    fn rewrite(&mut self, path: &Path) -> anyhow::Result<()> {
        let name = input::name_of(path);
        let rewrite = match Rewrite::begin(path) {
            Ok(rewrite) => rewrite,
            Err(cause) => {
                self.open.report().fail(name, format_args!("{cause:#}"));
                return Ok(());
            }
        };
        let failures = self.open.report().failures();
        self.open.out.outlet.redirect(rewrite.output()?, path)?;
        self.first_input = None;
        self.read(path)?;
        self.end_input()?;
        self.open.out.close()?;
        let opening = Opening { charset: None, is_raw: self.opener.raw };
        if self.open.report().failures() == failures
            && !rewrite.commit(opening).with_context(|| format!("cannot replace {name}"))?
        {
            self.open.report().fail(name, "it changed while it was read, so it is left alone");
        }
        Ok(())
    }
}
