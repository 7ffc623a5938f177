//! `compresscontent`: compresses or decompresses content.

mod nifi;

use std::io::{BufRead, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;

use crate::cli::{Common, Manual};
use crate::import;
use crate::stage::{self, Error, Item, Outcome, Output, Plan, Tool};
use crate::sys::for_each_block;
use crate::text::{self, Compression, Decompressor};

const MANUAL: Manual = Manual {
    name: "compresscontent",
    summary: "Compress or decompress content with gzip, zstd, bzip2 or xz",
    description: "Compresses the content of each FlowFile, and adds the format's extension to its \
        name. With -d it detects the format, and removes the extension. Content that \
        is cut short, damaged or not compressed fails.

        The commands that read text, CSV or JSON need no such stage for gzip and zstd.",
    examples: r#"
# Store each file compressed
$ getfile in --filter 'products.*' | compresscontent | putfile archive; ls archive
products_part_1.csv.gz

# There and back
$ compresscontent --format xz story.txt | compresscontent -d
The wolf came at night.
"#,
    reads: "filename.",
    writes: "filename and mime.type, which -d removes.",
    idle_flags: &["max-buffer"],
    ..Manual::FILTER
};

#[derive(clap::Args)]
struct Args {
    /// Files or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Decompress
    #[arg(short, long)]
    decompress: bool,

    /// The format [default: gzip, or with -d any]
    #[arg(long)]
    format: Option<Compression>,

    /// 0 to 9, or to 22 for zstd [default: gzip 6, zstd 3, bzip2 9, xz 3]
    ///
    /// xz above 4 and zstd above 15 take more than 64 MB of memory.
    #[arg(long, value_name = "N", conflicts_with = "decompress")]
    level: Option<u32>,

    /// Leave filename as it is
    #[arg(long)]
    keep_name: bool,

    /// With -d, pass on content that is not compressed
    #[arg(long, requires = "decompress")]
    pass_plain: bool,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, CompressContent::new)
}

struct CompressContent(Args);

impl CompressContent {
    fn new(mut args: Args, _: &mut Common) -> anyhow::Result<(Self, Plan)> {
        let format = args.format.unwrap_or(Compression::Gzip);
        let (lowest, highest) = format.levels().into_inner();
        ensure!(
            args.level.is_none_or(|level| (lowest..=highest).contains(&level)),
            "the --level of {format} is from {lowest} to {highest}"
        );
        let plan = Plan::reading(std::mem::take(&mut args.files));
        Ok((CompressContent(args), plan))
    }

    /// Gives the new name, as [`decompress`](Self::decompress) does if there is one.
    fn compress(&self, item: &Item, out: &mut Output) -> stage::Result<Option<PathBuf>> {
        let format = self.0.format.unwrap_or(Compression::Gzip);
        format.compress(self.0.level.unwrap_or(format.default_level()), item.open(), &mut *out)?;
        out.set("mime.type", format.mime_type())?;
        Ok(Some(out.result_name(item).with_added_extension(format.extension())))
    }

    fn decompress(&self, item: &Item, out: &mut Output) -> stage::Result<Option<PathBuf>> {
        const LONGEST_MAGIC: usize = 10;
        let mut content = text::peek(item.open(), |start| start.len() >= LONGEST_MAGIC)?;
        match (Compression::of(content.fill_buf()?), self.0.format) {
            (None, _) if self.0.pass_plain => {
                for_each_block(content, |block| out.write_all(block))?;
                Ok(None)
            }
            (None, _) => Err(Error::failed(
                "it is not compressed with gzip, zstd, bzip2 or xz; --pass-plain lets it through",
            )),
            (Some(found), Some(wanted)) if found != wanted => Err(Error::Failed(format!(
                "it is compressed with {found}, not {wanted}; drop --format"
            ))),
            (Some(format), _) => {
                for_each_block(Decompressor::new(format, content)?, |block| out.write_all(block))?;
                out.remove("mime.type");
                Ok(format.plain_name(&out.result_name(item)))
            }
        }
    }
}

impl Tool for CompressContent {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let name =
            if self.0.decompress { self.decompress(item, out) } else { self.compress(item, out) };
        if let Some(name) = name?.filter(|_| !self.0.keep_name) {
            out.rename_result(&name);
        }
        Ok(Outcome::Rewritten)
    }
}
