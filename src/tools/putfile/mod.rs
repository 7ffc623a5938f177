//! `putfile`: stores FlowFiles as files.

mod destination;
mod nifi;
mod ownership;
mod store;

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;

use super::shared::file_attributes::location;
use super::shared::overwrites::{Collision, Overwrites};
use crate::cli::{Common, Manual, Relationship};
use crate::expression::Expression;
use crate::flowfile::identity;
use crate::import;
use crate::stage::{self, Error, Item, Mark, Origin, Outcome, Output, Plan, Role, Target, Tool};
use crate::sys::{atomic, unsynced, version};
use destination::Destination;
use ownership::{Ownership, OwnershipArgs};
use store::{NewFile, OwnResults, Stored};

const MANUAL: Manual = Manual {
    name: "putfile",
    summary: "Store FlowFiles as files",
    description: "Writes each FlowFile's content to a hidden temporary file, syncs it and \
        renames it, so a file appears whole or not at all. A file that is already there with \
        equal content counts as delivered, so a replay is harmless. But two FlowFiles of one \
        run need a file each, even if they are equal. A file is no more readable than its source, \
        unless --permissions says so.

        No attribute can lead outside the part of DIR that comes before its first expression: \
        a FlowFile whose path would, by '..', a leading '/' or a link, fails. So does one that \
        lacks an attribute that DIR or --name reads, unless replaceNull says what to use instead.

        It writes only receipts to standard output, unless --tee is given.",
    examples: r#"
# Convert a folder, and sort the results by name
$ getfile in | csv2json | putfile 'out/${index_type}'
$ find out -type f | sort
out/people/people_part_1.json
out/people/people_part_2.json
out/products/products_part_1.json

# A file per record
$ csv2json -F in/people_part_1.csv | splitjson |
    putfile rows --name '${fragment.index}.json'
"#,
    reads: "filename, unless --name is given, and those that its expressions name.",
    relationships: &[
        Relationship::new("success", "What was stored, only with --tee or --to"),
        Relationship::FAILURE,
    ],
    ..Manual::FILTER
};

const RENAME: &str = "'DIR/${path}', --name or --conflict rename keeps both, and --conflict \
    overwrite only the last";

#[derive(clap::Args)]
struct Args {
    /// The folder, as an expression; 'out/${path}' keeps subfolders
    #[arg(value_name = "DIR")]
    dir: String,

    /// Files or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The file's name
    #[arg(long, value_name = "EXPR", default_value = "${filename}")]
    name: String,

    /// What to do when the name is taken [default: fail; rename for failures]
    #[arg(long, value_name = "HOW")]
    conflict: Option<Conflict>,

    /// Fail rather than create a missing folder
    #[arg(long)]
    no_create_dirs: bool,

    /// Let an expression at the start of DIR give an absolute path
    #[arg(long, hide_short_help = true)]
    allow_absolute: bool,

    #[command(flatten)]
    ownership: OwnershipArgs,

    /// Pass delivered FlowFiles on
    #[arg(long)]
    tee: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Conflict {
    /// Fail the FlowFile
    Fail,
    /// Replace the file, keeping its mode, unless this run has stored other records there
    Replace,
    /// Replace the file whatever it holds, so that the last record of a name wins
    Overwrite,
    /// Keep the file and drop the FlowFile; ackfile then leaves its source in place
    Ignore,
    /// Keep the file and drop the FlowFile on purpose, so that ackfile settles its source
    Skip,
    /// Put a tag before the extension, the same one on a replay
    Rename,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, Putfile::new)
}

struct Putfile {
    destination: Destination,
    ownership: Ownership,
    conflict: Option<Conflict>,
    creates_dirs: bool,
    overwrites: Overwrites,
    own_results: OwnResults,
}

impl Putfile {
    fn new(args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        anyhow::ensure!(!args.dir.is_empty(), "DIR is empty; '.' is the current folder");
        let dir = Expression::of_flag(&args.dir).context("DIR")?;
        let name = Expression::of_flag(&args.name).context("--name")?;
        let ownership = Ownership::new(&args.ownership, common.max_buffer)?;
        let plan = Plan {
            role: Role::Sink { tee: args.tee },
            duplicates_on_rerun: dir.varies() || name.varies(),
            ..Plan::reading(args.files)
        }
        .for_expressions(|it| dir.may_read(it) || name.may_read(it) || ownership.may_read(it));
        let putfile = Putfile {
            destination: Destination::new(dir, name, args.allow_absolute, common.max_buffer),
            ownership,
            conflict: args.conflict,
            creates_dirs: !args.no_create_dirs,
            overwrites: Overwrites::default(),
            own_results: OwnResults::default(),
        };
        Ok((putfile, plan))
    }

    /// With `is_reserved`, another FlowFile of this run has the name, even if they are equal.
    fn store(
        &mut self,
        path: &Path,
        item: &Item,
        conflict: Conflict,
        is_reserved: bool,
    ) -> stage::Result<io::Result<Stored>> {
        let (access, content, uuid) = (self.ownership.of(item)?, item.rewindable()?, item.uuid()?);
        let mut store = || {
            if self.creates_dirs {
                atomic::create_dirs(atomic::folder_of(path))?;
            }
            let notes = match edits_by_hand(item, path) {
                true => None,
                false => self.own_results.notes_for(item, atomic::folder_of(path)),
            };
            let mut file = NewFile { content, access: &access, notes };
            let mut stored = match conflict {
                Conflict::Overwrite => file.store_as(path, true)?,
                _ if is_reserved => Stored::NameTaken,
                _ => file.store_as(path, conflict == Conflict::Replace)?,
            };
            // A tag from the uuid finds a free name at once, and finds its own file on a replay.
            let mut tag = identity::whole_number(uuid);
            while matches!(stored, Stored::NameTaken) && conflict == Conflict::Rename {
                stored = file.store_as(&atomic::tagged(path, format_args!("{tag:014x}")), false)?;
                tag += 1;
            }
            Ok(stored)
        };
        Ok(store())
    }

    /// Tells a bad name from a disk that will take nothing.
    fn blame(&self, target: &Path, error: &io::Error) -> Error {
        use ErrorKind::*;
        let is_below = self.destination.is_below_base(target);
        let (is_bad_name, hint) = match error.kind() {
            InvalidFilename | InvalidInput | IsADirectory => (true, ""),
            NotFound if !self.creates_dirs => {
                (is_below, "; without --no-create-dirs its folder is made")
            }
            NotADirectory | AlreadyExists | PermissionDenied => (is_below, ""),
            _ => (false, ""),
        };
        Error::failed_if(is_bad_name, format!("cannot write {}: {error}{hint}", target.display()))
    }
}

impl Tool for Putfile {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let path = self.destination.path_for(item)?;
        atomic::remove_stale_drafts(atomic::folder_of(&path));
        let target = Target::named(&path);
        let collision = self.overwrites.collision(target, item)?;
        // The failed rows of a file all have its name.
        let is_failure = item.attributes().contains("failure.reason");
        let usual = if is_failure { Conflict::Rename } else { Conflict::Fail };
        let conflict = match self.conflict.unwrap_or(usual) {
            Conflict::Replace if collision.is_some() => Conflict::Fail,
            chosen => chosen,
        };
        let is_reserved = collision.is_some_and(|collision| collision != Collision::Itself);
        let stored = self.store(&path, item, conflict, is_reserved)?;
        let stored = stored.map_err(|error| self.blame(&path, &error))?;
        let is_replay = collision.is_some() && matches!(stored, Stored::Already(_));
        if self.conflict == Some(Conflict::Replace) && !is_replay {
            out.note_target(target);
        }
        let (Stored::New(file) | Stored::Already(file)) = &stored else {
            return turn_away(item, &path, conflict, collision, out);
        };
        if *file == path {
            self.overwrites.remember(target, item)?;
        }
        if matches!(stored, Stored::Already(_)) && is_source_of(item, file) {
            out.mark(
                Mark::Held,
                format_args!("{} is the source itself, not a copy", file.display()),
            );
        }
        unsynced::add_folder(atomic::folder_of(&path));
        Ok(Outcome::Delivered)
    }

    fn finish(&mut self, _: &mut Output) -> anyhow::Result<()> {
        self.own_results.prune();
        Ok(())
    }
}

fn turn_away(
    item: &Item,
    path: &Path,
    conflict: Conflict,
    collision: Option<Collision>,
    out: &mut Output,
) -> stage::Result<Outcome> {
    let content = item.rewindable()?;
    let is_equal =
        || File::open(path).and_then(|file| atomic::have_equal_content(file, content.reader()));
    let taken = match collision.is_some() && is_equal().unwrap_or(false) {
        true => format!("{} exists as the copy of another FlowFile", path.display()),
        false => format!("{} exists with other content", path.display()),
    };
    match (conflict, collision) {
        (Conflict::Skip, _) => Ok(Outcome::Dropped),
        (Conflict::Ignore, _) => {
            out.mark(Mark::Held, format_args!("{taken}, and the conflict was ignored"));
            Ok(Outcome::Dropped)
        }
        (_, None) => Err(Error::Failed(format!("{taken}; see --conflict and --name"))),
        (_, Some(Collision::Sibling)) => Err(Error::Failed(format!(
            "{taken}; each split needs a name of its own, such as --name '${{uuid}}', \
             or --conflict rename"
        ))),
        (_, Some(_)) => Err(Error::Failed(format!("{taken}, which this run has stored; {RENAME}"))),
    }
}

fn is_source_of(item: &Item, file: &Path) -> bool {
    let is_there = |origin: Origin| version::locate(file).is_ok_and(|file| origin.is_of(&file));
    item.origin().is_some_and(is_there)
}

/// Whether a run without receipts writes a file back to where it came from. It is still a source.
fn edits_by_hand(item: &Item, target: &Path) -> bool {
    item.origin().is_none()
        && location(item.attributes()).is_some_and(|source| atomic::is_same_file(&source, target))
}
