//! Tells JSON from CSV.

use std::io::{self, BufRead};
use std::path::Path;

use crate::flowfile::Attributes;

/// Bounds the white space that is held while looking for the first character.
const LONGEST_START: usize = 64 * 1024;
const STEP: usize = 1024;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Csv,
    #[value(alias = "ndjson")]
    Json,
}

/// What had to be read from `input` is left in `start`.
pub fn detect(
    attributes: &Attributes,
    input: &mut impl BufRead,
    start: &mut Vec<u8>,
) -> io::Result<Format> {
    if is_labelled_json(attributes) {
        return Ok(Format::Json);
    }
    loop {
        // Passing over zeros and the bytes of marks makes this hold for UTF-16 too.
        let is_filler =
            |byte: &u8| byte.is_ascii_whitespace() || b"\0\xEF\xBB\xBF\xFE\xFF".contains(byte);
        let mut characters = start.iter().filter(|byte| !is_filler(byte));
        let (first, second) = (characters.next().copied(), characters.next());
        match (first, second) {
            // SQL Server writes column names as `[id]`.
            (Some(b'['), Some(next)) if next.is_ascii_alphabetic() => return Ok(Format::Csv),
            (Some(b'{'), _) | (Some(b'['), Some(_)) => return Ok(Format::Json),
            (Some(b'[') | None, _) => {}
            _ => return Ok(Format::Csv),
        }
        let more = input.fill_buf()?;
        let length = more.len().min(STEP);
        if length == 0 || start.len() >= LONGEST_START {
            return Ok(if first.is_some() { Format::Json } else { Format::Csv });
        }
        start.extend_from_slice(&more[..length]);
        input.consume(length);
    }
}

fn is_labelled_json(attributes: &Attributes) -> bool {
    let extension = Path::new(attributes.get("filename").unwrap_or_default()).extension();
    let is_json = |known| extension.is_some_and(|extension| extension.eq_ignore_ascii_case(known));
    ["json", "ndjson", "jsonl"].into_iter().any(is_json)
        || attributes.get("mime.type").is_some_and(|mime| mime.contains("json"))
}
