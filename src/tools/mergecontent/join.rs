//! How the members of a bin become its content.

use std::io::Write;

use super::args::{Delimiters, Format, Settings};
use super::members::Members;
use super::records::Joined;
use super::text::{self, LineEnds};
use super::{archive, rejoin, tables};
use crate::flowfile::{Attributes, Content, Spool, put_header};
use crate::stage::{self, Error, without_this_run};
use crate::text::{Charset, Encoding};
use crate::tools::shared::seams::{Pieces, Split};

/// A join that takes one member at a time.
pub enum Joiner {
    Text(text::Joiner),
    Demarcated { demarcator: Vec<u8>, has_started: bool },
    Stream,
}

impl Joiner {
    pub fn new(format: Format, delimiters: &Delimiters) -> Self {
        match (format, delimiters.demarcator.clone()) {
            (Format::Stream, _) => Joiner::Stream,
            (_, Some(demarcator)) => Joiner::Demarcated { demarcator, has_started: false },
            (_, None) => Joiner::Text(text::Joiner::default()),
        }
    }

    pub fn add(
        &mut self,
        attributes: &Attributes,
        content: &Content,
        out: &mut impl Write,
    ) -> stage::Result<()> {
        match self {
            Joiner::Text(joiner) => return joiner.add(content, out),
            Joiner::Demarcated { demarcator, has_started } => {
                out.write_all(if std::mem::replace(has_started, true) { demarcator } else { &[] })?;
            }
            Joiner::Stream => {
                let mut frame_header = Vec::new();
                put_header(&mut frame_header, &[&without_this_run(attributes)], &[], content.len());
                out.write_all(&frame_header)?;
            }
        }
        Ok(content.copy_to(out)?)
    }

    fn join(mut self, members: &Members) -> stage::Result<Content> {
        let mut out = Spool::default();
        for member in members.iter() {
            let member = member?;
            self.add(&member.attributes, &member.content, &mut out)?;
        }
        Ok(out.finish()?)
    }
}

/// The whole content of a bin whose members were kept, and its records if it was made of those.
pub fn join(
    members: &Members,
    settings: &Settings,
    delimiters: Delimiters,
) -> stage::Result<(Content, Option<u64>)> {
    if let Some(format) = settings.args.output_format {
        let Joined { content, records } = settings.records.join(members, format, true)?;
        return Ok((content, Some(records)));
    }
    let joiner = Joiner::new(settings.args.format, &delimiters);
    let body = match (settings.args.format, &joiner) {
        (Format::Zip, _) => archive::zip(members, !settings.args.flat)?,
        (Format::Tar, _) => archive::tar(members, !settings.args.flat)?,
        (_, Joiner::Text(_)) if settings.args.defragment => {
            return Ok((defragment(members, settings, delimiters)?, None));
        }
        (_, Joiner::Text(_)) => tables_or_text(members, settings)?,
        _ => joiner.join(members)?,
    };
    Ok((delimiters.around(body), None))
}

fn tables_or_text(members: &Members, settings: &Settings) -> stage::Result<Content> {
    let as_text = || Joiner::Text(text::Joiner::default()).join(members);
    tables::join(members, settings.limit)?.map_or_else(as_text, Ok)
}

fn defragment(
    members: &Members,
    settings: &Settings,
    delimiters: Delimiters,
) -> stage::Result<Content> {
    let first = members.first()?;
    let (attributes, split) = (first.attributes.clone(), Split::of(&first.attributes));
    // A piece in XML or a binary format is a whole file, which no other can simply follow.
    if split.as_ref().is_some_and(|split| split.into == Pieces::Records || split.header.is_some())
        && !rejoin::is_as_cut(&first)
        && let Some(format) = settings.records.closed_format_of(first)
    {
        return Ok(delimiters.around(settings.records.join(members, format, false)?.content));
    }
    let rejoined =
        split.as_ref().map(|split| rejoin::rejoin(members, split)).transpose()?.flatten();
    let charset = split.as_ref().and_then(|split| split.charset.as_ref()).filter(|_| {
        // JSON is UTF-8, whatever it was made from.
        rejoined.is_some() && !attributes.get("mime.type").is_some_and(|it| it.contains("json"))
    });
    let has_lines = split.is_some()
        || ["text.line.count", "record.count"].iter().any(|name| attributes.contains(name));
    let mut body = match rejoined {
        Some(body) => body,
        None if has_lines => tables_or_text(members, settings)?,
        // Other programs cut content at any byte.
        None => Joiner::Demarcated { demarcator: Vec::new(), has_started: true }.join(members)?,
    };
    if delimiters.footer.is_some() && text::is_text(&body)? {
        body = body.slice(0, body.len() - LineEnds::of(&body)?.closing(&body)?);
    }
    let whole = delimiters.around(body);
    let Some(charset) = charset else { return Ok(whole) };
    let charset: Charset = charset.parse().map_err(Error::Failed)?;
    let bom = Encoding { charset, has_bom: split.is_some_and(|split| split.bom) }.bom();
    Ok(Content::joined(vec![bom.into(), text::recode(&whole, Some(Charset::UTF_8), charset)?]))
}

/// Plain output, in which one bin follows another with nothing to tell them apart.
#[derive(Default)]
pub struct Plain {
    has_bin: bool,
    is_line_open: bool,
}

impl Plain {
    /// What to write for the next bin. If `is_as_text`, no flag has said what goes between.
    pub fn follow_with(
        &mut self,
        bin: Content,
        settings: &Settings,
        is_as_text: bool,
    ) -> stage::Result<Content> {
        let is_closed = |format: &crate::format::Format| *format != crate::format::json::LINES;
        if self.has_bin
            && (settings.args.format == Format::Zip
                || settings.args.output_format.is_some_and(is_closed))
        {
            return Err(Error::failed(
                "plain output can hold only one such bin; give -F, and putfile after it",
            ));
        }
        let is_text = is_as_text && settings.args.format == Format::Concat && text::is_text(&bin)?;
        let owed = if self.is_line_open && is_text { b"\n".to_vec() } else { Vec::new() };
        self.has_bin = true;
        self.is_line_open = is_text && !bin.is_empty() && LineEnds::of(&bin)?.closing(&bin)? == 0;
        Ok(Content::joined(vec![owed.into(), bin]))
    }
}
