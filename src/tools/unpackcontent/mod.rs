//! `unpackcontent`: makes a FlowFile of each file in a zip or tar archive.

mod files;
mod nifi;
mod tar;
mod zip;

use std::path::PathBuf;
use std::process::ExitCode;

use super::shared::content::without_compression;
use super::shared::seams::{self, Pieces, Split};
use crate::cli::{Common, Manual, Relationship, values};
use crate::import;
use crate::java::regex::Regex;
use crate::stage::{self, Error, Framing, Item, Outcome, Output, Plan, Tool};
use files::{Files, OWN_ATTRIBUTES};

const MANUAL: Manual = Manual {
    name: "unpackcontent",
    summary: "Make a FlowFile of each file in a zip or tar archive",
    description: "Tells an archive by its first bytes: zip, or tar, which may be compressed with \
        gzip, zstd, bzip2 or xz. Anything else passes unchanged, workbooks and other documents \
        included. An archive inside an archive needs a second unpackcontent.

        The whole archive is checked before its first file goes on, so one that is cut short, \
        damaged or encrypted gives nothing and fails. Its files wait in TMPDIR meanwhile.

        Files with one name are all kept. A name loses any leading / and any .., so none leads \
        outside a folder. Folders, symbolic links, devices and the metadata files of macOS give no \
        FlowFile.

        An archive may have a million members. It may expand to 1 GB or to 200 times its size, \
        whichever is more.",
    examples: r#"
# List an archive
$ tar czf in.tar.gz in/people_part_1.csv story.txt
$ unpackcontent in.tar.gz | el-eval '${path}${filename}'
in/people_part_1.csv
./story.txt

# Unpack the tables of each archive in a folder, and then move the archive
$ mkdir drop; tar cf drop/in.tar in story.txt
$ getfile drop --receipts | unpackcontent --filter '\.csv$' | putfile 'out/${path}' |
    ackfile drop --move-to done
$ ls out/in
people_part_1.csv
people_part_2.csv
products_part_1.csv
"#,
    reads: "filename and path.",
    writes: "filename, path (below the archive's own), file.lastModifiedTime, file.permissions, \
        fragment.identifier, fragment.index (from 1), fragment.count, segment.original.filename \
        and a uuid that is the same on a replay. mime.type is removed.",
    relationships: &[
        Relationship::new("success", "Each file, and what is no archive"),
        Relationship::ORIGINAL,
        Relationship::FAILURE,
    ],
    idle_flags: &["max-buffer"],
    ..Manual::FILTER
};

#[derive(clap::Args)]
struct Args {
    /// Archives, other files or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Only the files in whose path this regex is found
    #[arg(long, value_name = "REGEX", value_parser = Regex::new)]
    filter: Option<Regex>,

    /// Take all content for this format, and fail what is not
    #[arg(long)]
    format: Option<Format>,

    /// The most that one archive may expand to [default: 1 GB, or 200 times its size]
    #[arg(long, value_name = "SIZE", value_parser = values::size, hide_short_help = true)]
    max_size: Option<u64>,

    /// The most members in one archive
    #[arg(long, value_name = "N", default_value = "1000000", hide_short_help = true)]
    max_entries: u64,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Zip,
    Tar,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, UnpackContent::new)
}

struct UnpackContent {
    args: Args,
    selector: String,
}

impl UnpackContent {
    fn new(mut args: Args, _: &mut Common) -> anyhow::Result<(Self, Plan)> {
        // Part of every file's uuid, so its spelling must never change.
        let mut selector = "unpackcontent".to_owned();
        selector.extend(args.filter.iter().flat_map(|filter| ["\n", filter.as_str()]));
        // Without frames the files would lose their names and run together.
        let plan =
            Plan { framing: Framing::Framed, ..Plan::reading(std::mem::take(&mut args.files)) };
        Ok((UnpackContent { args, selector }, plan))
    }

    /// False if `item` is no archive.
    fn read(&self, item: &Item, files: &mut Files) -> stage::Result<bool> {
        let (content, format) = (item.rewindable()?, self.args.format);
        let name = item.attributes().get("filename").unwrap_or_default().to_ascii_lowercase();
        if format != Some(Format::Tar) && zip::is_one(content, &name)? {
            if format.is_none() && zip::is_document(content)? {
                return Ok(false);
            }
            return zip::read(content, files).map(|()| true);
        }
        if format != Some(Format::Zip)
            && let Some(archive) = tar::open(content, &name)?
        {
            return tar::read(archive, files).map(|()| true);
        }
        match format {
            None => Ok(false),
            Some(_) => Err(Error::failed("it is not an archive of that --format")),
        }
    }
}

impl Tool for UnpackContent {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let mut files = Files::new(&self.args, item)?;
        if !self.read(item, &mut files)? {
            return Ok(Outcome::Passed);
        }
        files.notices().iter().for_each(|notice| out.report().notice(item.name(), notice));
        let (count, passed_over) = (files.count, files.passed_over);
        out.count(stage::Count::Dropped, passed_over);
        out.set("fragment.count", &count.to_string())?;
        out.rename_result(&without_archive_extension(out.result_name(item)));
        Split::new(Pieces::Files, b"").announce(out);
        let not_inherited =
            ["mime.type", "record.count", "text.line.count", "fragment.size", seams::GAPS];
        let own = [&OWN_ATTRIBUTES[..], &not_inherited].concat();
        files.send(out.split(item, &self.selector, &own)?)?;
        Ok(if count + passed_over == 0 { Outcome::Empty } else { Outcome::Replaced })
    }
}

fn without_archive_extension(name: PathBuf) -> PathBuf {
    let name = without_compression(name);
    match name.extension().map(|it| it.to_ascii_lowercase()) {
        Some(extension) if extension == "zip" || extension == "tar" => name.with_extension(""),
        _ => name,
    }
}
