//! XML documents whose elements are records.
//!
//! A `survey` checks the whole document, notes where its records are and learns their `shape`,
//! so that what repeats in one record is an array in all. The `reader` then only cuts the text,
//! and each `element` is parsed on a worker thread.

mod element;
mod findings;
mod name;
mod patch;
mod path;
mod reader;
mod rewrite;
mod shape;
mod survey;
mod write;

use std::io::{self, BufRead, ErrorKind};

use quick_xml::events::Event;

pub use element::character_of;
pub use reader::Original;
pub use shape::Naming;
pub use write::Style;

use super::{Error, Format, Head, Likeness, Opened, ReadOptions, Source, Writing};
use crate::flowfile::{Content, Spool};
use crate::text::{Charset, Encoding, Opening, Text, excerpt};

pub const FORMAT: Format = Format {
    name: "xml",
    extensions: &["xml", "rss", "atom"],
    mime_types: &["application/xml", "text/xml", "application/rss+xml", "application/atom+xml"],
    is_binary: false,
    likeness,
    open,
    writing: Writing::AnyRecords(write::encoder),
};

fn likeness(start: &[u8]) -> Likeness {
    let Some(tag) = start.trim_ascii_start().strip_prefix(b"<") else { return Likeness::None };
    let starts =
        |text: &[u8]| tag.get(..text.len()).is_some_and(|it| it.eq_ignore_ascii_case(text));
    if [&b"?xml"[..], b"!doctype", b"!--", b"html"].into_iter().any(starts) {
        return Likeness::Sure;
    }
    let is_named =
        tag.first().is_some_and(|it| it.is_ascii_alphabetic() || *it == b'_' || *it > 127);
    let after = memchr::memchr(b'>', tag).map_or(&[][..], |end| &tag[end + 1..]);
    match after.trim_ascii_start().first() {
        // Some programs write a header as <TICKER>,<DATE>.
        _ if !is_named || after.starts_with(b"\t<") && !after.contains(&b'/') => Likeness::None,
        Some(b',' | b';' | b'|') => Likeness::None,
        Some(b'<') if after.contains(&b'/') => Likeness::Sure,
        _ => Likeness::Likely,
    }
}

fn open<'a>(source: Source<'a>, options: &ReadOptions) -> Result<Opened<'a>, Error> {
    let path = options.records_at.as_deref().map(path::Path::parse).transpose()?;
    let (content, encoding) = decoded(source, options)?;
    let mut survey = survey::survey(&content, path.as_ref(), options)?;
    let head = Head {
        selector: format!("xml {}", options.records_at.as_deref().unwrap_or_default()),
        remarks: std::mem::take(&mut survey.remarks),
        is_untyped: true,
        has_lone_items: true,
        is_slow: true,
        ..Head::default()
    };
    Ok((head, Box::new(reader::Document::new(content, encoding, survey, options))))
}

/// All of it in UTF-8. A byte order mark and `--charset` both overrule the declaration.
fn decoded(source: Source, options: &ReadOptions) -> Result<(Content, Encoding), Error> {
    let encoding = source.text.encoding;
    let is_settled =
        encoding.has_bom || options.charset.is_some() || encoding.charset != Charset::UTF_8;
    let undecodable = |error: io::Error| match error.kind() {
        ErrorKind::InvalidData => {
            Error::invalid(format!("{error}; name its encoding with --charset"))
        }
        _ => error.into(),
    };
    let content = source.into_content().map_err(undecodable)?;
    let declared = if is_settled { None } else { declared_charset(&content)? };
    let Some(charset) = declared else { return Ok((content, encoding)) };
    let opening = Opening { charset: Some(charset), is_raw: true };
    let mut spool = Spool::default();
    io::copy(&mut Text::open(content.into_reader(), None, opening)?.decoded()?, &mut spool)
        .map_err(undecodable)?;
    Ok((spool.finish()?, Encoding { charset, has_bom: false }))
}

/// None for UTF-8, and for UTF-16 in a text that plainly is not, as .NET often declares.
fn declared_charset(content: &Content) -> Result<Option<Charset>, Error> {
    let mut input = content.reader();
    let mut xml = quick_xml::Reader::from_reader(input.fill_buf()?.trim_ascii_start());
    let Ok(Event::Decl(declaration)) = xml.read_event() else { return Ok(None) };
    let Some(Ok(name)) = declaration.encoding() else { return Ok(None) };
    let charset = name.parse::<Charset>().map_err(|_| {
        let name = excerpt(&name);
        Error::invalid(format!("it declares the unknown encoding {name}; name one with --charset"))
    })?;
    Ok(Some(charset).filter(|it| *it != Charset::UTF_8 && it.unit_width() == 1))
}
