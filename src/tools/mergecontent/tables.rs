//! Whole CSV files, or pieces that each have the header, joined under one header.

use std::io;
use std::path::Path;

use super::members::{Members, name_of};
use super::rejoin::filled_lines;
use super::text::{self, Joiner};
use crate::flowfile::{Attributes, Content, FlowFile, Spool};
use crate::format::csv;
use crate::stage::{self, Error};
use crate::text::lines::Line;
use crate::text::{Charset, Input, Opening, Text};
use crate::tools::shared::seams::{Pieces, Split};

const LONGEST_LINE: u64 = 256 << 20;

pub fn has_mime_type(attributes: &Attributes) -> bool {
    let mime_type = attributes.get("mime.type").unwrap_or_default();
    mime_type.starts_with("text/csv") || mime_type.starts_with("text/tab-separated-values")
}

/// Whether this is CSV that starts where a table does, and not some lines of one.
pub fn is_table(attributes: &Attributes, content: &Content) -> io::Result<bool> {
    let split = Split::of(attributes).filter(|split| split.into != Pieces::Files);
    let header = split.as_ref().and_then(|split| split.header.as_ref());
    let is_of_records = split.as_ref().is_some_and(|split| split.into == Pieces::Records);
    let extension = attributes.get("filename").and_then(|name| Path::new(name).extension());
    let is_called_csv = has_mime_type(attributes)
        || is_of_records && header.is_some()
        || extension
            .is_some_and(|it| ["csv", "tsv"].iter().any(|ours| it.eq_ignore_ascii_case(ours)));
    if !is_called_csv
        || attributes.contains("RouteText.Group")
        || matches!(
            *content.part(0..2)?,
            [] | [b'<', ..] | [b'{' | b'[', b'"' | b'{' | b']' | b'\n']
        )
        || !text::is_text(content)?
    {
        return Ok(false);
    }
    if split.is_none() && !attributes.contains("text.line.count") {
        return Ok(true);
    }
    match header {
        Some(header) if header.starts(&content.part(0..header.size as u64)?) => {
            return Ok(true);
        }
        None if !has_mime_type(attributes) => return Ok(false),
        _ => {}
    }
    if split.as_ref().is_some_and(|split| split.into == Pieces::Values) {
        return Ok(true);
    }
    // A piece that was edited or converted has a header if it has more lines than records.
    let count = |name| attributes.get(name).and_then(|count| count.parse::<u64>().ok());
    let records = count("record.count").filter(|_| is_of_records || has_mime_type(attributes));
    Ok(filled_lines(content)? > records.or(count("text.line.count")).unwrap_or(0))
}

/// `None` unless the members that hold anything are several tables, of which the first has a header.
pub fn join(members: &Members, limit: usize) -> stage::Result<Option<Content>> {
    let mut tables = 0;
    for member in members.iter() {
        let member = member?;
        if !member.content.is_empty() && !is_table(&member.attributes, &member.content)? {
            return Ok(None);
        }
        tables += u64::from(!member.content.is_empty());
    }
    if tables < 2 {
        return Ok(None);
    }
    let (mut out, mut joiner, mut first) = (Spool::default(), Joiner::default(), None);
    for member in members.iter() {
        let member = member?;
        let rows = match &first {
            None => Top::of(&member, limit).map(|top| {
                first = top;
                member.content.clone()
            }),
            Some(top) => top.rows_of(&member, limit),
        };
        joiner.add(&rows.map_err(|error| blame(&member, error))?, &mut out)?;
    }
    Ok(Some(out.finish()?))
}

fn blame(member: &FlowFile, error: Error) -> Error {
    error.reworded(|cause| {
        format!(
            "the tables of its bin cannot go under one header: {}: {cause}; --output-format csv \
             makes one table of all their columns, and --demarcator '' joins them as they are",
            name_of(member)
        )
    })
}

/// The start of the first table.
struct Top {
    layout: csv::Layout,
    lacks_header: bool,
    first_line: Vec<u8>,
    /// The first line is all there is above the rows.
    is_one_line: bool,
}

impl Top {
    /// `None` if `member` is blank.
    fn of(member: &FlowFile, limit: usize) -> stage::Result<Option<Self>> {
        let bytes = unmarked(&member.content)?;
        let csv::Table { layout, lacks_header, doubt, .. } = open(&bytes, limit)?;
        let is_sure = is_header_known(member);
        if doubt.is_some() && !is_sure && !lacks_header {
            return Err(Error::failed("its header or separator is in doubt"));
        }
        let (first_line, _) = first_line(&bytes)?;
        let is_one_line = layout.preamble.is_empty()
            && layout.title.is_empty()
            && !layout.header.trim_end().contains(['\r', '\n']);
        let top = Top { lacks_header: lacks_header && !is_sure, first_line, is_one_line, layout };
        Ok(Some(top).filter(|top| !top.layout.named_columns().is_empty()))
    }

    /// What `member` adds to the table.
    fn rows_of(&self, member: &FlowFile, limit: usize) -> stage::Result<Content> {
        let bytes = unmarked(&member.content)?;
        let (line, rest) = first_line(&bytes)?;
        let is_same = line == self.first_line;
        if is_same && self.is_one_line && !self.lacks_header {
            return Ok(bytes.slice(rest, bytes.len() - rest));
        }
        let table = open(&bytes, limit)?;
        let width = table.layout.named_columns().len();
        let lacks_header = table.lacks_header && !is_header_known(member);
        // A first row that both files have may well be a header after all.
        let may_be_header = is_same && line.iter().any(u8::is_ascii_alphabetic);
        let continues = width == self.layout.named_columns().len() || self.lacks_header;
        if width == 0 || lacks_header && continues && !may_be_header {
            return Ok(bytes);
        }
        if self.lacks_header || table.doubt.is_some() && !is_header_known(member) {
            return Err(Error::failed("its header or separator is in doubt"));
        }
        let order = table.order_of(&self.layout);
        let order = order.ok_or_else(|| Error::failed("it has other columns than the first"))?;
        let mut rows = Spool::default();
        table.write_as(&self.layout, &order, &mut rows)?;
        Ok(rows.finish()?)
    }
}

/// Whether a command has written the header, or has been told of it.
fn is_header_known(member: &FlowFile) -> bool {
    has_mime_type(&member.attributes) && member.attributes.contains("record.count")
        || Split::of(&member.attributes).is_some_and(|split| split.header.is_some())
}

/// Without a byte order mark, and in UTF-8 if that says UTF-16 or UTF-32.
fn unmarked(content: &Content) -> stage::Result<Content> {
    let encoding = text::marked_encoding(&content.part(0..4)?);
    if encoding.charset != Charset::UTF_8 {
        return text::recode(content, None, Charset::UTF_8);
    }
    let mark = encoding.bom().len() as u64;
    Ok(content.slice(mark, content.len() - mark))
}

/// With where the next line starts.
fn first_line(bytes: &Content) -> io::Result<(Vec<u8>, u64)> {
    let mut window = 4 << 10;
    loop {
        let start = bytes.part(0..window)?;
        let line = Line::starting_at(&start, 0);
        if line.next < start.len() || window >= bytes.len() || window >= LONGEST_LINE {
            return Ok((start[line.body()].to_vec(), line.next as u64));
        }
        window *= 16;
    }
}

/// A character for each byte, so that cells of any charset come out as they went in.
fn open(bytes: &Content, limit: usize) -> stage::Result<csv::Table<impl Input + use<>>> {
    let opening = Opening { charset: Some(Charset::LATIN_1), is_raw: true };
    let text = Text::open(bytes.clone().into_reader(), Some(bytes.len()), opening)?.decoded()?;
    let encoding = text.encoding;
    Ok(csv::Table::open(text, encoding, limit)?)
}
