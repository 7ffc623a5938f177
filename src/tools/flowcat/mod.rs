//! `flowcat`: packs, unpacks and inspects FlowFile streams.

mod nifi;

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use serde_json::{Map, json};
use walkdir::{DirEntry, WalkDir};

use crate::cli::{Common, MAIN, Manual, listing};
use crate::expression::Expression;
use crate::flowfile::kept;
use crate::import;
use crate::stage::receipt::Receipt;
use crate::stage::{
    self, Error, Framing, Input, Item, Outcome, Output, Plan, Receipts, Role, Tool,
};

const MANUAL: Manual = Manual {
    name: "flowcat",
    summary: "Pack, unpack and inspect FlowFile streams",
    description: "Frames each plain input as a FlowFile and passes streams on byte for byte, so \
        several can be joined. With -P it writes the content alone.

        --list and --json describe the FlowFiles of every queue instead, and leave out receipts and the \
        reserved attributes. They name the queue of a FlowFile that is not in main.",
    examples: r#"
# Pack a file, then unpack it
$ flowcat story.txt | flowcat -P
The wolf came at night.

# See what a stream holds
$ flowcat story.txt | flowcat --list
      SIZE  UUID                                  FILE
        24  5c65b18c-d856-861c-b64e-ea0444fb6174  story.txt
"#,
    reads: "All of them, for its listings.",
    writes: "For plain input: uuid, filename, path and absolute.path. With --copies: copy.index.",
    idle_flags: &["framed"],
    ..Manual::FILTER
};

#[derive(clap::Args)]
struct Args {
    /// Files, saved streams, or folders of streams such as that of --failure [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Print a table, one row per FlowFile
    #[arg(long, conflicts_with_all = ["json", "framed"])]
    list: bool,

    /// Print a line of JSON per FlowFile, with its attributes and size
    #[arg(long, conflicts_with = "framed")]
    json: bool,

    /// Describe each FlowFile on standard error and pass it on
    #[arg(long)]
    log: bool,

    /// Have --log show attributes only, with no content and no receipts
    #[arg(long, requires = "log", hide_short_help = true)]
    no_content: bool,

    /// Write this expression's result on standard error for each FlowFile, and pass it on
    #[arg(long, value_name = "EXPR")]
    message: Option<String>,

    /// Keep each FlowFile in this folder, with its attributes, rather than pass it on
    ///
    /// They are synced to DIR/flowcat/RUN.ff, which getfile --unpack reads back.
    #[arg(long, value_name = "DIR", conflicts_with_all = ["list", "json", "plain"])]
    keep: Option<PathBuf>,

    /// Pass each FlowFile on with N copies of it, numbered from 0 in copy.index
    #[arg(long, value_name = "N", conflicts_with_all = ["list", "json", "keep"], hide_short_help = true)]
    copies: Option<u32>,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, Flowcat::new)
}

struct Flowcat {
    args: Args,
    message: Option<Expression>,
    limit: usize,
    /// The table of `--list` has its heading.
    is_headed: bool,
}

impl Flowcat {
    fn new(args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        let lists = args.list || args.json;
        let message =
            args.message.as_deref().map(Expression::of_flag).transpose().context("--message")?;
        let describes = lists || args.log || message.is_some();
        let files = match args.files.as_slice() {
            [] => vec!["-".into()],
            paths => paths.iter().flat_map(|path| streams_in(path, lists)).collect(),
        };
        let (role, framing, receipts) = match (lists, args.keep.is_some() || args.copies.is_some())
        {
            (true, _) => (Role::Listing, Framing::Plain, Receipts::End),
            (_, true) => (Role::Filter, Framing::Framed, Receipts::Pass),
            _ => (Role::Relay, Framing::Framed, Receipts::Pass),
        };
        let (reads_uuid, reads_size) = (describes || args.copies.is_some(), describes);
        let plan = Plan { role, framing, receipts, reads_uuid, reads_size, ..Plan::default() };
        let flowcat = Flowcat { args, message, limit: common.max_buffer, is_headed: false };
        Ok((flowcat, Plan { input: Input::Files(files), ..plan }))
    }
}

impl Tool for Flowcat {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        if let Some(message) = &self.message {
            out.report().say(message.text(item, self.limit).map_err(Error::failed)?);
        }
        if self.args.log {
            let (attributes, content) = (item.attributes(), item.rewindable()?);
            out.report().say_block(&match self.args.no_content {
                true => listing::describe_attributes(attributes, content.len()),
                false => listing::describe(attributes, content)?,
            });
        }
        if let Some(dir) = &self.args.keep {
            return out.keep(item, dir).map(|()| Outcome::Replaced);
        }
        if let Some(copies) = self.args.copies {
            for index in (0..=copies).map(|index| index.to_string()) {
                let (selector, own) = (format!("copy {index}"), [("copy.index", index.as_str())]);
                out.send_child(item, "success", &selector, &own, item.rewindable()?)?;
            }
            return Ok(Outcome::Replaced);
        }
        let line = match self.args {
            Args { list: true, .. } => {
                if !std::mem::replace(&mut self.is_headed, true) {
                    out.write_all(table_row("SIZE", "UUID", "FILE").as_bytes())?;
                }
                row_of(item, item.rewindable()?.len())
            }
            Args { json: true, .. } => json_of(item, item.rewindable()?.len()),
            _ => return Ok(Outcome::Passed),
        };
        out.write_all(line.as_bytes())?;
        Ok(Outcome::Rewritten)
    }

    fn see_receipt(&mut self, receipt: &Receipt, out: &mut Output) -> anyhow::Result<()> {
        if self.args.log && !self.args.no_content {
            out.report().say(receipt.describe());
        }
        Ok(())
    }
}

/// The streams under a folder. Only a listing may leave other files out; otherwise the folder
/// itself is given back, to be refused.
fn streams_in(path: &Path, is_listing: bool) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    let is_shown =
        |it: &DirEntry| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".");
    let (mut streams, mut has_others) = (Vec::new(), false);
    for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown) {
        match entry {
            Ok(entry) if !entry.path().is_file() => {}
            Ok(entry) => match stage::is_stream(entry.path()) {
                Some(true) => streams.push(entry.into_path()),
                // Reading it gives the message.
                None if File::open(entry.path()).is_err() => streams.push(entry.into_path()),
                _ => has_others |= !kept::is_kept_file(entry.path()),
            },
            Err(error) => streams.extend(error.path().map(Path::to_owned)),
        }
    }
    if has_others && (streams.is_empty() || !is_listing) { vec![path.to_owned()] } else { streams }
}

fn row_of(item: &Item, size: u64) -> String {
    let mut name = listing::shorten(&item.name().to_string());
    if item.queue() != MAIN {
        name += &format!(" [{}]", listing::shorten(item.queue()));
    }
    if let Some(reason) = item.attributes().get("failure.reason") {
        name += &format!(": {}", listing::shorten(reason));
    }
    let uuid = listing::shorten(item.attributes().get("uuid").unwrap_or("-"));
    table_row(&size.to_string(), &uuid, &name)
}

fn table_row(size: &str, uuid: &str, name: &str) -> String {
    format!("{size:>10}  {uuid:36}  {name}\n")
}

fn json_of(item: &Item, size: u64) -> String {
    let pairs = item.attributes().visible().map(|(name, value)| (name.to_owned(), value.into()));
    let mut described = json!({ "attributes": pairs.collect::<Map<_, _>>(), "size": size });
    if item.queue() != MAIN {
        described["queue"] = json!(item.queue());
    }
    // JSON itself leaves DEL and the C1 controls raw, and a terminal acts on some of them.
    let mut line = String::new();
    for c in described.to_string().chars() {
        if c.is_control() {
            line += &format!("\\u{:04x}", u32::from(c));
        } else {
            line.push(c);
        }
    }
    line + "\n"
}
