//! A FlowFile's content as text.

use std::io;
use std::path::PathBuf;

use clap::ValueEnum;

use crate::flowfile::Content;
use crate::stage::{Item, Output, Text};
use crate::text::{Charset, Compression, Opening};

/// NiFi's Evaluation Mode.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Mode {
    #[value(alias = "Line-by-Line")]
    Line,
    #[value(alias = "Entire text")]
    Entire,
}

/// Decompresses it where needed, and refuses what is binary.
#[inline]
pub fn text(item: &Item, charset: Option<Charset>) -> io::Result<Text<'_>> {
    Text::open(item.open(), item.content().map(Content::len), item.opening(charset))
}

/// Neither decompresses nor refuses anything.
pub fn raw_text(item: &Item, charset: Option<Charset>) -> io::Result<Text<'_>> {
    Text::open(item.open(), item.content().map(Content::len), Opening { charset, is_raw: true })
}

/// As [`text`], for a command that makes new content of it.
#[inline]
pub fn text_to_rewrite<'a>(
    item: &'a Item,
    charset: Option<Charset>,
    out: &mut Output,
) -> io::Result<Text<'a>> {
    text(item, charset).inspect(|text| name_as_uncompressed(item, text.compression, out))
}

/// New content is not compressed, so its name loses the extension that says so.
#[inline]
pub fn name_as_uncompressed(item: &Item, compression: Option<Compression>, out: &mut Output) {
    if let Some(name) = compression.and_then(|format| format.plain_name(&out.result_name(item))) {
        out.rename_result(&name);
    }
}

/// `name` without an extension such as `.gz`.
pub fn without_compression(name: PathBuf) -> PathBuf {
    let mut formats = Compression::value_variants().iter();
    formats.find_map(|format| format.plain_name(&name)).unwrap_or(name)
}
