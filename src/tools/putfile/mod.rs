//! `putfile`: stores FlowFiles as files.

mod destination;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::expression::Expression;
use crate::flowfile::{BLOCK, Content, identity};
use crate::stage::atomic::{self, Draft};
use crate::stage::{self, Common, Error, Item, Manual, Outcome, Output, Plan, Role, Tool};
use destination::Destination;

const MANUAL: Manual = Manual {
    name: "putfile",
    summary: "Store FlowFiles as files",
    description: "Writes each FlowFile's content to a hidden temporary file, syncs it and \
        renames it, so a file appears whole or not at all. A file that is already there with \
        equal content counts as delivered, whatever --conflict says, so a replay is harmless.

        No attribute can lead outside the part of DIR that comes before its first expression: \
        a FlowFile whose path would, by '..', a leading '/' or a link, fails.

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
    writes: "None.",
    environment: &[],
};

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

    /// What to do when the name is taken by other content
    #[arg(long, value_name = "HOW", default_value = "fail")]
    conflict: Conflict,

    /// Fail rather than create a missing folder
    #[arg(long)]
    no_create_dirs: bool,

    /// Pass delivered FlowFiles on
    #[arg(long)]
    tee: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Conflict {
    /// Fail the FlowFile
    Fail,
    /// Replace the file, keeping its mode, unless it is the split before this one
    Replace,
    /// Keep the file and drop the FlowFile; ackfile then leaves its source in place
    Ignore,
    /// Put a tag before the extension, the same one on a replay
    Rename,
}

pub fn main() -> ExitCode {
    stage::run(&MANUAL, Putfile::new)
}

struct Putfile {
    destination: Destination,
    conflict: Conflict,
    creates_dirs: bool,
    /// The `fragment.identifier`, uuid and file of the last split that was stored.
    last_split: Option<(String, String, PathBuf)>,
}

enum Stored {
    New,
    /// A file with equal content was there.
    Already(PathBuf),
    NameTaken,
}

impl Putfile {
    fn new(args: Args, common: &Common) -> anyhow::Result<(Self, Plan)> {
        use anyhow::Context;
        anyhow::ensure!(!args.dir.is_empty(), "DIR is empty; '.' is the current folder");
        let dir = Expression::compile(&args.dir).context("DIR")?;
        let name = Expression::compile(&args.name).context("--name")?;
        let plan = Plan { role: Role::Sink { tee: args.tee }, ..Plan::reading(args.files) }
            .for_expressions(|wanted| dir.may_read(wanted) || name.may_read(wanted));
        let destination = Destination::new(dir, name, common.max_buffer);
        Ok((
            Putfile {
                destination,
                conflict: args.conflict,
                creates_dirs: !args.no_create_dirs,
                last_split: None,
            },
            plan,
        ))
    }

    fn store(
        &self,
        target: &Path,
        content: &Content,
        uuid: &str,
        conflict: Conflict,
    ) -> io::Result<Stored> {
        if self.creates_dirs {
            atomic::create_dirs(atomic::folder_of(target))?;
        }
        let mut stored = store_as(target, content, conflict == Conflict::Replace)?;
        // A tag from the uuid finds a free name at once, and finds its own file on a replay.
        let mut tag = identity::whole_number(uuid);
        while matches!(stored, Stored::NameTaken) && conflict == Conflict::Rename {
            stored = store_as(&atomic::tagged(target, format_args!("{tag:014x}")), content, false)?;
            tag += 1;
        }
        Ok(stored)
    }

    /// Tells a bad name from a disk that will take nothing.
    fn blame(&self, target: &Path, error: &io::Error) -> Error {
        let message = format!("cannot write {}: {error}", target.display());
        match error.kind() {
            ErrorKind::InvalidFilename | ErrorKind::InvalidInput | ErrorKind::IsADirectory => {
                Error::Failed(message)
            }
            ErrorKind::NotFound if !self.creates_dirs => {
                Error::Suspect(format!("{message}; without --no-create-dirs its folder is made"))
            }
            ErrorKind::NotADirectory | ErrorKind::AlreadyExists | ErrorKind::PermissionDenied
                if self.destination.is_below_base(target) =>
            {
                Error::Suspect(message)
            }
            _ => Error::Fatal(anyhow::anyhow!(message)),
        }
    }
}

impl Tool for Putfile {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let target = self.destination.path_for(item)?;
        let (family, uuid) = (item.attributes().get("fragment.identifier"), item.uuid()?);
        let follows_sibling =
            self.last_split.as_ref().is_some_and(|(last_family, last_uuid, file)| {
                family == Some(last_family) && uuid != last_uuid && *file == target
            });
        // Splits inherit one filename, so replacing would keep only the last of them.
        let conflict = match self.conflict {
            Conflict::Replace if follows_sibling => Conflict::Fail,
            chosen => chosen,
        };
        let stored = self.store(&target, item.rewindable()?, uuid, conflict);
        match stored.map_err(|error| self.blame(&target, &error))? {
            Stored::New => {}
            Stored::Already(path) => out.rely_on(path),
            Stored::NameTaken => {
                let taken = format!("{} exists with other content", target.display());
                if conflict == Conflict::Fail {
                    let advice = match follows_sibling {
                        true => "each split needs a name of its own, such as --name '${uuid}'",
                        false => "see --conflict and --name",
                    };
                    return Err(Error::Failed(format!("{taken}; {advice}")));
                }
                out.withhold(format_args!("{taken}, and the conflict was ignored"));
                return Ok(Outcome::Dropped);
            }
        }
        out.sync_later(atomic::folder_of(&target));
        out.count_delivery();
        self.last_split = family.map(|family| (family.to_owned(), uuid.to_owned(), target));
        Ok(Outcome::Delivered)
    }
}

fn store_as(target: &Path, content: &Content, replace: bool) -> io::Result<Stored> {
    let existing = match fs::symlink_metadata(target) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        found => Some(found?),
    };
    let regular = existing.as_ref().filter(|found| found.is_file());
    if regular.is_some_and(|file| file.len() == content.len()) && holds(target, content)? {
        return Ok(Stored::Already(target.to_owned()));
    }
    if existing.is_some() && !replace {
        return Ok(Stored::NameTaken);
    }
    let mut draft = Draft::new(atomic::folder_of(target))?;
    if let Some(file) = regular {
        draft.file().set_permissions(file.permissions())?;
    }
    content.copy_to(&mut draft)?;
    if replace {
        return draft.replace(target).map(|()| Stored::New);
    }
    match draft.publish(target)? {
        None => Ok(Stored::New),
        // Another process has taken the name since we looked.
        Some(_) => store_as(target, content, replace),
    }
}

/// Whether the file, which has the right size, is `content`. If so it is synced, since it is about
/// to be vouched for.
fn holds(path: &Path, content: &Content) -> io::Result<bool> {
    let file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => return Ok(false),
        opened => opened?,
    };
    let (mut theirs, mut ours) = (BufReader::new(&file), content.reader());
    let mut block = Vec::new();
    while let expected @ [_, ..] = ours.fill_buf()? {
        let length = expected.len().min(BLOCK);
        block.clear();
        theirs.by_ref().take(length as u64).read_to_end(&mut block)?;
        if block != expected[..length] {
            return Ok(false);
        }
        ours.consume(length);
    }
    file.sync_data().map(|()| true)
}
