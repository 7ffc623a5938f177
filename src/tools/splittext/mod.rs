//! `splittext`: cuts text into pieces of so many lines or bytes.

mod cutter;
mod nifi;
mod separator;

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::ensure;
use smallvec::SmallVec;

use super::shared::content;
use super::shared::seams::{self, Bytes, Gaps, Split};
use crate::cli::{Common, Manual, Relationship, values};
use crate::flowfile::{BLOCK, Content, Spool};
use crate::import;
use crate::java::regex::Regex;
use crate::stage::{self, Children, Item, Outcome, Output, Plan, Text, Tool};
use crate::text::{Charset, Encoding, Input};
use cutter::{Header, Piece, Pieces, Remains, Rules};
use separator::{Keep, Separator};

const MANUAL: Manual = Manual {
    name: "splittext",
    summary: "Split text into pieces of N lines or bytes",
    description:
        "Lines end at LF, CRLF or CR. The line ends that close a piece are removed, and a \
        piece that is then empty is dropped. CSV quoting is not looked at. Bytes pass as they are, \
        except that UTF-16, UTF-32 and the text under --charset become UTF-8.

        With -F each piece is a FlowFile, which turns NDJSON or a log into one FlowFile a line. \
        Plain output has the pieces one after the other, each ending its line. \
        mergecontent --defragment joins the FlowFiles into the very text that was split.

        FlowFiles are written at the end of the text, so that they can carry fragment.count. A plain pipe \
        that brings less than 1 MB in a second, as tail -f does, is not waited for: its pieces go \
        on as they come, without that attribute.",
    examples: r#"
# Make a FlowFile of each line
$ printf 'ash\nbirch\n' | splittext -F | el-eval '${fragment.index}: ${fileSize} bytes'
1: 3 bytes
2: 5 bytes

# Cut a CSV file into files of one row, each with the header
$ splittext -F --header-lines 1 --keep-newlines in/people_part_1.csv |
    putfile parts --name '${fragment.index}.csv'; ls parts
1.csv
2.csv
"#,
    reads: "filename.",
    writes: "fragment.identifier, fragment.index (from 1), fragment.count, fragment.size, \
        text.line.count, segment.original.filename and a uuid that is the same on a replay.",
    relationships: &[
        Relationship::new("splits", "Each piece"),
        Relationship::ORIGINAL,
        Relationship::FAILURE,
    ],
    ..Manual::FILTER
};

#[derive(clap::Args)]
struct Args {
    /// Files or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Lines in a piece; 0 for any number [default: 1, or 0 with --max-size]
    #[arg(short, long, value_name = "N")]
    line_count: Option<u64>,

    /// Cut only before lines that start with REGEX
    ///
    /// Such a line and those up to the next are one record, as a log event with its stack trace
    /// is. --line-count then counts records.
    #[arg(long, value_name = "REGEX", value_parser = Regex::new)]
    starts_with: Option<Regex>,

    /// The most bytes in a piece, header included; a longer line goes alone
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    max_size: Option<u64>,

    /// Repeat the first N lines at the top of each piece
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    header_lines: u64,

    /// Repeat the leading lines that start with TEXT, unless --header-lines is given
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    header_marker: Option<String>,

    /// Keep the line ends that close a piece
    #[arg(long)]
    keep_newlines: bool,

    /// Cut at these bytes rather than at line ends; \n, \r, \t, \\ and \xNN are escapes
    ///
    /// The content is taken as bytes, and so is neither decompressed nor decoded.
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    #[arg(hide_short_help = true, conflicts_with_all = [
        "line_count", "starts_with", "max_size", "header_lines", "header_marker", "keep_newlines", "charset",
    ])]
    separator: Option<String>,

    /// Keep each separator in a piece
    #[arg(long, value_name = "WHERE", requires = "separator", hide_short_help = true)]
    keep_separator: Option<Keep>,

    /// The encoding, unless there is a byte order mark
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    charset: Option<Charset>,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, SplitText::new)
}

struct SplitText {
    rules: Rules,
    separator: Option<Separator>,
    selector: String,
    charset: Option<Charset>,
}

impl SplitText {
    fn new(args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        let Args { files, max_size, header_lines, header_marker, keep_newlines, .. } = args;
        let line_count = args.line_count.unwrap_or(max_size.is_none().into());
        ensure!(line_count > 0 || max_size.is_some(), "--line-count 0 needs --max-size");
        let max_size = max_size.unwrap_or(u64::MAX);
        // Part of every piece's uuid, so its spelling must never change.
        let mut selector = format!(
            "splittext {line_count} {max_size} {header_lines} {keep_newlines} {}",
            header_marker.as_deref().unwrap_or_default()
        );
        let record_start = args.starts_with;
        selector.extend(record_start.iter().flat_map(|start| ["\n", start.as_str()]));
        if let Some(text) = &args.separator {
            let kept = args.keep_separator.map_or(0, |side| side as u8 + 1);
            selector = format!("splittext separator {kept} {text}");
        }
        let separator = args.separator.map(|text| Separator::new(&text, args.keep_separator));
        let header = match header_marker {
            Some(marker) if header_lines == 0 => Header::Marked(marker),
            _ => Header::Lines(header_lines),
        };
        let max_buffer = common.max_buffer;
        let rules = Rules { line_count, record_start, max_size, header, keep_newlines, max_buffer };
        Ok((SplitText { rules, separator, selector, charset: args.charset }, Plan::reading(files)))
    }

    /// As in NiFi, a UTF-8 byte order mark stays in the first piece.
    fn open<'a>(&self, item: &'a Item, out: &mut Output) -> stage::Result<Text<'a>> {
        if self.separator.is_some() {
            let mut bytes = content::raw_text(item, Some(Charset::UTF_8))?.with_bom_put_back()?;
            bytes.encoding.charset = Charset::UTF_8;
            return Ok(bytes);
        }
        let text = content::text_to_rewrite(item, self.charset, out)?;
        let keeps_bom = text.encoding.has_bom && text.encoding.charset == Charset::UTF_8;
        Ok(if keeps_bom { text.with_bom_put_back()? } else { text.decoded()? })
    }

    fn cut(
        &self,
        text: impl BufRead,
        size: Option<u64>,
        pieces: &mut impl Pieces,
    ) -> stage::Result<Remains> {
        match &self.separator {
            Some(separator) => separator.cut(text, pieces),
            None => self.rules.cut(text, size, pieces),
        }
    }

    fn survey(&self, text: impl BufRead, size: Option<u64>) -> stage::Result<Survey> {
        let mut counter = Counter::default();
        let remains = self.cut(text, size, &mut counter)?;
        Ok(Survey { count: counter.count, usual_end: counter.first_end, remains })
    }

    /// Gives the number of pieces.
    fn write(
        &self,
        text: impl BufRead,
        (size, encoding): (Option<u64>, Encoding),
        survey: Option<Survey>,
        item: &Item,
        out: &mut Output,
    ) -> stage::Result<u64> {
        let into =
            if self.separator.is_some() { seams::Pieces::Bytes } else { seams::Pieces::Lines };
        let mut split = Split::new(into, b"");
        if let Some(Survey { count, usual_end, remains }) = &survey {
            out.set("fragment.count", &count.to_string())?;
            let is_decoded = encoding.charset != Charset::UTF_8;
            split = Split {
                between: Bytes(usual_end.clone()),
                charset: is_decoded.then(|| encoding.charset.to_string()),
                bom: is_decoded && encoding.has_bom,
                ..Split::new(into, &remains.header)
            };
        }
        split.announce(out);
        let count = survey.as_ref().map(|survey| survey.count.to_string());
        let own =
            ["fragment.index", "fragment.size", "text.line.count", "fragment.count", seams::GAPS];
        let children = out.split(item, &self.selector, &own)?;
        let mut writer = Writer { children, survey, count, index: 0, unwritten: Vec::new() };
        self.cut(text, size, &mut writer).map(|_| writer.index)
    }
}

impl Tool for SplitText {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let is_whole = item.content().is_some();
        let mut text = self.open(item, out)?;
        let form = (text.size, text.encoding);
        let pieces = if !out.is_framed() {
            self.write(text, form, None, item, out)?
        } else if is_whole {
            let survey = self.survey(text, form.0)?;
            self.write(self.open(item, out)?, form, Some(survey), item, out)?
        } else {
            let (start, has_ended) = read_while_fast(&mut text)?;
            let survey = has_ended.then(|| self.survey(start.reader(), None)).transpose()?;
            self.write(start.reader().chain(text), (None, form.1), survey, item, out)?
        };
        Ok(if pieces == 0 { Outcome::Empty } else { Outcome::Replaced })
    }
}

/// Spools a pipe until it ends or turns out to be a live feed, and tells whether it ended.
fn read_while_fast(pipe: &mut Text) -> io::Result<(Content, bool)> {
    const WINDOW: Duration = Duration::from_secs(1);
    const LEAST_PER_WINDOW: usize = 1 << 20;
    let (mut spool, mut since, mut arrived) = (Spool::default(), Instant::now(), 0);
    while !pipe.stalls_for(WINDOW.saturating_sub(since.elapsed())) {
        let block = pipe.fill_buf()?;
        if block.is_empty() {
            return Ok((spool.finish()?, true));
        }
        spool.write_all(block)?;
        let length = block.len();
        pipe.consume(length);
        arrived += length;
        if arrived >= LEAST_PER_WINDOW {
            (since, arrived) = (Instant::now(), 0);
        }
    }
    Ok((spool.finish()?, false))
}

/// What a first pass over the text finds out.
struct Survey {
    count: u64,
    /// The end that most pieces are expected to have lost.
    usual_end: Vec<u8>,
    remains: Remains,
}

#[derive(Default)]
struct Counter {
    count: u64,
    first_end: Vec<u8>,
}

impl Pieces for Counter {
    fn add(&mut self, _bytes: &[u8]) -> io::Result<()> {
        Ok(())
    }

    fn end(&mut self, piece: Piece<'_>) -> stage::Result<()> {
        if self.count == 0 {
            let is_line = piece.filled_lines.is_some();
            self.first_end =
                if is_line { seams::line_end_of(piece.after) } else { piece.after }.to_vec();
        }
        self.count += 1;
        Ok(())
    }
}

impl Survey {
    /// `index` counts from 1.
    #[inline]
    fn gaps_of(&self, piece: &Piece, index: u64) -> Option<String> {
        let dropped = if index == self.count { &self.remains.dropped[..] } else { &[] };
        if piece.before.is_empty() && piece.after == self.usual_end && dropped.is_empty() {
            return None;
        }
        let mut gaps = Gaps::default();
        gaps.add_inside(self.remains.header.len() as u64, piece.before);
        gaps.add_after(piece.after);
        gaps.add_after(dropped);
        gaps.finish(piece.size)
    }
}

struct Writer<'a> {
    children: Children<'a>,
    /// A live feed has none, and plain output needs none.
    survey: Option<Survey>,
    count: Option<String>,
    index: u64,
    /// The end of the piece, and usually all of it.
    unwritten: Vec<u8>,
}

impl Pieces for Writer<'_> {
    fn add(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.unwritten.len() >= BLOCK && !bytes.is_empty() {
            self.children.write(&self.unwritten)?;
            self.unwritten.clear();
        }
        self.unwritten.extend_from_slice(bytes);
        Ok(())
    }

    fn end(&mut self, piece: Piece<'_>) -> stage::Result<()> {
        if !self.children.are_framed() && !matches!(self.unwritten.last(), Some(b'\n' | b'\r')) {
            self.unwritten.push(b'\n');
        }
        self.index += 1;
        let [mut index, mut size, mut lines] = [itoa::Buffer::new(); 3];
        let gaps = self.survey.as_ref().and_then(|survey| survey.gaps_of(&piece, self.index));
        let mut own = SmallVec::<[_; 5]>::new();
        own.push(("fragment.index", index.format(self.index)));
        own.push(("fragment.size", size.format(piece.size)));
        own.extend(piece.filled_lines.map(|count| ("text.line.count", lines.format(count))));
        own.extend(self.count.as_deref().map(|count| ("fragment.count", count)));
        own.extend(gaps.as_deref().map(|gaps| (seams::GAPS, gaps)));
        if piece.filled_lines == Some(0)
            && self.survey.as_ref().is_some_and(|survey| survey.count == 1)
        {
            self.children.set_records(0);
        }
        self.children.add(&own, &self.unwritten)?;
        self.unwritten.clear();
        Ok(())
    }
}
