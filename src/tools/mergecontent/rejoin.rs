//! Undoes a split, by what its pieces say of their [seams](crate::tools::shared::seams).
//!
//! Pieces may have been edited or converted on their way. Each function here gives `None` for
//! pieces that are no longer what was cut, and those are merged as any other members are.

use std::io::{self, Write};

use super::members::{Members, copy_part, name_of};
use super::tables;
use super::text::{self, LineEnds};
use crate::flowfile::{Content, FlowFile, Spool};
use crate::json;
use crate::stage::{self, Error};
use crate::sys::for_each_block;
use crate::text::{foreign, lines};
use crate::tools::shared::seams::{Gaps, Header, Pieces, Split, line_end_of};

/// An edited header is looked for this far.
const LONGEST_HEADER: u64 = 1 << 20;

pub fn rejoin(members: &Members, split: &Split) -> stage::Result<Option<Content>> {
    match split.into {
        Pieces::Values => return values(members, split),
        Pieces::Files => return Ok(None),
        Pieces::Lines | Pieces::Records | Pieces::Bytes => {}
    }
    let first = members.first()?;
    let start = first.content.part(0..LONGEST_HEADER.max(header_size(split)))?;
    let has_header = split.header.as_ref().is_some_and(|header| header.starts(&start));
    let holds_records = split.into == Pieces::Records || split.header.is_some();
    if !has_header && !is_as_cut(&first) && split.into != Pieces::Bytes {
        if holds_records && let Some(array) = arrays(members)? {
            return Ok(Some(array));
        }
        if foreign::identify(&start).is_some() {
            return Ok(None);
        }
    }
    let header = match &split.header {
        None => &[][..],
        Some(header) if has_header => &start[..header.size],
        Some(header) => match edited_header(&first, header, &start)? {
            Some(edited) => edited,
            None => return Ok(None),
        },
    };
    let mut joiner = Lines { split, header, ends: LineEnds::of(&first.content)?, is_open: false };
    let mut out = Spool::default();
    for (at, piece) in members.iter().enumerate() {
        if !joiner.add(&piece?, at == 0, &mut out)? {
            return Ok(None);
        }
    }
    Ok(Some(out.finish()?))
}

/// With its line end.
fn header_size(split: &Split) -> u64 {
    split.header.as_ref().map_or(0, |header| header.size + header.end.0.len()) as u64
}

/// Only the pieces of `splittext` can tell.
pub fn is_as_cut(piece: &FlowFile) -> bool {
    let size = piece.attributes.get("fragment.size").and_then(|size| size.parse().ok());
    piece.attributes.contains("text.line.count") && size == Some(piece.content.len())
}

/// The lines that stand where the header stood, if there is a sign that they are still one.
fn edited_header<'a>(
    piece: &FlowFile,
    header: &Header,
    start: &'a [u8],
) -> io::Result<Option<&'a [u8]>> {
    let Some(last) = lines::split(start).nth(header.lines as usize - 1) else { return Ok(None) };
    let is_header = match piece.attributes.get("text.line.count") {
        Some(count) if !tables::has_mime_type(&piece.attributes) => {
            let body =
                piece.content.slice(last.next as u64, piece.content.len() - last.next as u64);
            count.parse() == Ok(filled_lines(&body)?)
        }
        _ => tables::is_table(&piece.attributes, &piece.content)?,
    };
    Ok(is_header.then(|| &start[..last.end]))
}

pub fn filled_lines(text: &Content) -> io::Result<u64> {
    let (mut count, mut is_at_start) = (0, true);
    for_each_block(text.reader(), |block| {
        for byte in block {
            let ends_line = matches!(byte, b'\r' | b'\n');
            count += u64::from(is_at_start && !ends_line);
            is_at_start = ends_line;
        }
        io::Result::Ok(())
    })?;
    Ok(count)
}

fn gaps_of(piece: &FlowFile) -> stage::Result<Gaps> {
    let gaps = Gaps::of(&piece.attributes)?;
    if gaps.too_large {
        return Err(Error::Failed(format!(
            "the split left more than 1 MB out around {}, which cannot be put back; \
             --output-format or --demarcator joins the pieces alone",
            name_of(piece)
        )));
    }
    Ok(gaps)
}

struct Lines<'a> {
    split: &'a Split,
    /// As the first piece has it, without its line end.
    header: &'a [u8],
    ends: LineEnds,
    is_open: bool,
}

impl Lines<'_> {
    /// False if `piece` has another header than the first.
    fn add(&mut self, piece: &FlowFile, is_first: bool, out: &mut Spool) -> stage::Result<bool> {
        let (content, gaps) = (&piece.content, gaps_of(piece)?);
        let start = content.part(0..self.header.len() as u64 + 8)?;
        let Some(rest) = start.strip_prefix(self.header) else { return Ok(content.is_empty()) };
        let body_start = match &self.split.header {
            None if is_first && !gaps.before.is_empty() => {
                text::marked_encoding(&start).bom().len()
            }
            None => 0,
            Some(Header { end, .. }) if rest.starts_with(&end.0) => self.header.len() + end.0.len(),
            Some(_) if rest.is_empty() => self.header.len(),
            Some(_) => match self.ends.opening(rest) {
                0 => return Ok(false),
                end => self.header.len() + end,
            },
        };
        if is_first {
            let mark = text::marked_encoding(&start).bom().len().min(body_start);
            out.write_all(&start[..mark])?;
            out.write_all(&gaps.before.0)?;
            out.write_all(&start[mark..body_start])?;
        } else if self.is_open && self.split.into != Pieces::Bytes {
            out.write_all(self.ends.line_feed())?;
        }
        let closing = self.ends.closing(content)?;
        let (mut at, mut end) = (body_start as u64, content.len());
        if gaps.added_line_end {
            end = at.max(end - closing);
        }
        for (offset, gap) in &gaps.inside {
            let offset = match *offset {
                offset if offset <= header_size(self.split) => at,
                offset if gaps.size == Some(content.len()) => offset.clamp(at, end),
                // In an edited piece the place may now be inside a record.
                _ => content.len(),
            };
            copy_part(content, at..offset, out)?;
            out.write_all(&gap.0)?;
            (at, end) = (offset, end.max(offset));
        }
        copy_part(content, at..end, out)?;
        let mut after = &gaps.after.as_ref().unwrap_or(&self.split.between).0[..];
        let is_closed = closing > 0;
        if is_closed && self.split.into == Pieces::Lines && !is_as_cut(piece) {
            // A program has ended the line that the split left open.
            after = &after[self.ends.opening(after)..];
        }
        out.write_all(after)?;
        let has_body = end > body_start as u64 || is_first && end > 0;
        self.is_open = has_body && !is_closed && line_end_of(after).is_empty();
        Ok(true)
    }
}

/// Pieces that are JSON values go back into the document that they came from.
fn values(members: &Members, split: &Split) -> stage::Result<Option<Content>> {
    let (mut out, mut quoted) = (Spool::default(), Vec::new());
    for piece in members.iter() {
        let piece = piece?;
        let (content, gaps) = (&piece.content, gaps_of(&piece)?);
        out.write_all(&gaps.before.0)?;
        let start = || content.part(0..1);
        let is_string = gaps.unquoted
            && (gaps.size == Some(content.len())
                || !(matches!(*start()?, [b'{' | b'[']) && is_one_value(content)?));
        if is_string {
            let bytes = content.part(0..content.len())?;
            let Ok(text) = str::from_utf8(&bytes) else { return Ok(None) };
            quoted.clear();
            json::write_string(text, &mut quoted);
            out.write_all(&quoted)?;
        } else if content.is_empty() {
            out.write_all(b"null")?;
        } else if is_one_value(content)? {
            copy_part(content, 0..trimmed_length(content)?, &mut out)?;
        } else {
            return Ok(None);
        }
        out.write_all(&gaps.after.as_ref().unwrap_or(&split.between).0)?;
    }
    Ok(Some(out.finish()?))
}

/// Pieces that are JSON arrays become one, which ends as the last does.
fn arrays(members: &Members) -> stage::Result<Option<Content>> {
    let (mut out, mut ending) = (Spool::default(), Vec::new());
    out.write_all(b"[")?;
    for piece in members.iter() {
        let content = piece?.content;
        if *content.part(0..1)? != *b"[" || !is_one_value(&content)? {
            return Ok(None);
        }
        let closer = trimmed_length(&content)? - 1;
        let elements = content.slice(1, closer - 1);
        let length = trimmed_length(&elements)?;
        if length > 0 && out.len() > 1 {
            out.write_all(b",")?;
        }
        copy_part(&elements, 0..length, &mut out)?;
        ending = content.part(1 + length..content.len())?.into_owned();
    }
    out.write_all(&ending)?;
    Ok(Some(out.finish()?))
}

fn is_one_value(content: &Content) -> io::Result<bool> {
    content.in_memory().map_or_else(|| json::is_one_value(content.reader()), json::is_one_value)
}

/// Without the white space at its end.
fn trimmed_length(content: &Content) -> io::Result<u64> {
    let mut window = 64;
    loop {
        let tail = content.tail(window)?;
        let kept = tail.trim_ascii_end().len();
        if kept > 0 || window >= content.len() {
            return Ok(content.len() - (tail.len() - kept) as u64);
        }
        window *= 16;
    }
}
