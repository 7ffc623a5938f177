//! Members one after the other, such that no line of text runs into the next member.

use std::io::{self, Read, Write};

use super::members::copy_part;
use crate::flowfile::{BLOCK, Content, Spool};
use crate::format::{FORMATS, Likeness};
use crate::stage::{self, Error};
use crate::text::{Charset, Encoding, Opening, Text, foreign};

/// So much of a member tells text from other data.
const SAMPLE: u64 = 4 << 10;

#[derive(Default)]
pub struct Joiner {
    /// Those of the first member, once there is one that is not empty.
    ends: Option<LineEnds>,
    has_binary: bool,
    /// Whether a member has been a whole file of a binary record format.
    has_whole_file: bool,
    is_line_open: bool,
    /// The kind of line end that the members have had last.
    end: usize,
}

impl Joiner {
    /// On a failure nothing has been written.
    pub fn add(&mut self, content: &Content, out: &mut impl Write) -> stage::Result<()> {
        if content.is_empty() {
            return Ok(());
        }
        let start = content.part(0..SAMPLE)?;
        let Some(encoding) = encoding_of(&start).filter(|_| !self.has_binary) else {
            self.admit_binary(&start)?;
            return Ok(content.copy_to(out)?);
        };
        let is_first = self.ends.is_none();
        let ends = self.ends.get_or_insert_with(|| LineEnds::new(encoding.charset));
        let (recoded, mut content, mut skipped) = (ends.charset != encoding.charset, content, 0);
        let recoded = recoded.then(|| recode(content, None, ends.charset)).transpose()?;
        if let Some(recoded) = &recoded {
            content = recoded;
        } else if encoding.has_bom && !is_first {
            skipped = encoding.bom().len() as u64;
        }
        if self.is_line_open {
            out.write_all(&ends.bytes[self.end])?;
        }
        copy_part(content, skipped..content.len(), out)?;
        let closing = ends.kind_closing(content)?;
        let is_bare = encoding.has_bom && start.len() == encoding.bom().len();
        self.is_line_open = closing.is_none() && !is_bare;
        let inner =
            || ends.bytes.iter().position(|end| memchr::memmem::find(&start, end).is_some());
        self.end = closing.or_else(inner).unwrap_or(if is_first { LineEnds::LF } else { self.end });
        Ok(())
    }

    /// Of two Parquet files or workbooks in a row, a reader sees only one, or a mix of both.
    fn admit_binary(&mut self, start: &[u8]) -> stage::Result<()> {
        let is_whole =
            FORMATS.iter().any(|it| it.is_binary && (it.likeness)(start) == Likeness::Sure);
        if is_whole && std::mem::replace(&mut self.has_whole_file, true) {
            return Err(Error::failed(
                "its format cannot be read after another such file; --output-format joins their \
                 records, --format zip packs them, and --demarcator '' joins their bytes",
            ));
        }
        self.has_binary = true;
        Ok(())
    }
}

/// CRLF, LF and CR in one charset.
pub struct LineEnds {
    charset: Charset,
    bytes: [Vec<u8>; 3],
}

impl LineEnds {
    const LF: usize = 1;

    pub fn new(charset: Charset) -> Self {
        let encoding = Encoding { charset, has_bom: false };
        LineEnds { charset, bytes: ["\r\n", "\n", "\r"].map(|end| encoding.file_of(end)) }
    }

    /// Those of the text that `content` is, going by its byte order mark.
    pub fn of(content: &Content) -> io::Result<Self> {
        Ok(Self::new(marked_encoding(&content.part(0..SAMPLE)?).charset))
    }

    pub fn line_feed(&self) -> &[u8] {
        &self.bytes[Self::LF]
    }

    #[inline]
    fn kind_closing(&self, content: &Content) -> io::Result<Option<usize>> {
        let tail = content.tail(self.bytes[0].len() as u64)?;
        Ok(self.bytes.iter().position(|end| tail.ends_with(end)))
    }

    /// The length of the line end that closes `content`.
    #[inline]
    pub fn closing(&self, content: &Content) -> io::Result<u64> {
        Ok(self.kind_closing(content)?.map_or(0, |kind| self.bytes[kind].len() as u64))
    }

    /// The length of the line end that `text` starts with.
    pub fn opening(&self, text: &[u8]) -> usize {
        self.bytes.iter().find(|end| text.starts_with(end)).map_or(0, Vec::len)
    }
}

#[inline]
pub fn marked_encoding(start: &[u8]) -> Encoding {
    let (charset, mark) = Charset::of_text(start, None, Some(Charset::UTF_8));
    Encoding { charset, has_bom: mark > 0 }
}

pub fn is_text(content: &Content) -> io::Result<bool> {
    Ok(encoding_of(&content.part(0..SAMPLE)?).is_some())
}

/// `None` unless `start` is the start of text, in any charset that keeps ASCII or has a mark.
fn encoding_of(start: &[u8]) -> Option<Encoding> {
    let encoding = marked_encoding(start);
    let is_control = |byte: u8| byte < b' ' && !matches!(byte, b'\x07'..=b'\r' | b'\x1A'..=b'\x1F');
    let has_control = |text: &[u8]| text.iter().fold(false, |has, byte| has | is_control(*byte));
    let is_text = if encoding.charset == Charset::UTF_8 {
        let is_legacy_text = || {
            start.iter().any(u8::is_ascii_whitespace)
                || start.iter().filter(|byte| byte.is_ascii()).count() * 2 > start.len()
        };
        let is_utf_8 = || str::from_utf8(start).err().is_none_or(|it| it.error_len().is_none());
        !has_control(start)
            && foreign::identify(start).is_none()
            && (start.is_ascii() || is_utf_8() || is_legacy_text())
    } else {
        let mut text = String::new();
        let decoded = encoding.charset.decode_prefix(start, &mut text);
        decoded + Charset::LONGEST_CHARACTER > start.len()
            && !has_control(text.as_bytes())
            && text.contains(|c: char| c.is_ascii())
    };
    is_text.then_some(encoding)
}

/// The text of `content` in the charset `to`, without a byte order mark.
pub fn recode(content: &Content, from: Option<Charset>, to: Charset) -> stage::Result<Content> {
    let opening = Opening { charset: from, is_raw: true };
    let mut text = Text::open(content.clone().into_reader(), None, opening)?.decoded()?;
    let (mut spool, mut read, mut decoded, mut encoded) =
        (Spool::default(), Vec::new(), String::new(), Vec::new());
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::Failed(format!("{cause}; --demarcator '' joins the bytes as they are"))
    };
    loop {
        let more = match text.by_ref().take(BLOCK as u64).read_to_end(&mut read) {
            Err(error) if error.kind() == io::ErrorKind::InvalidData => return Err(refuse(&error)),
            more => more?,
        };
        decoded.clear();
        encoded.clear();
        read.drain(..Charset::UTF_8.decode_prefix(&read, &mut decoded));
        if read.len() >= Charset::LONGEST_CHARACTER || more == 0 && !read.is_empty() {
            return Err(refuse(&format_args!("it is not UTF-8, so it cannot become {to}")));
        }
        to.encode(&decoded, &mut encoded).map_err(|lacking| refuse(&lacking))?;
        spool.write_all(&encoded)?;
        if more == 0 {
            return Ok(spool.finish()?);
        }
    }
}
