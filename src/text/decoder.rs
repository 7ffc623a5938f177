//! Strict, streaming conversion to UTF-8.

use std::io::{self, BufRead, ErrorKind, Read};

use super::Charset;
use super::input::{Input, Unreadable};

/// Reads its input as UTF-8. All the text before a bad byte is given first; the read that follows
/// fails with [`ErrorKind::InvalidData`].
pub struct Decoder<R> {
    input: R,
    charset: Charset,
    /// Read but not decoded: the start of a character, or bad bytes.
    undecoded: Vec<u8>,
    text: String,
    consumed: usize,
}

impl<R: BufRead> Decoder<R> {
    pub fn new(input: R, charset: Charset) -> Self {
        Decoder { input, charset, undecoded: Vec::new(), text: String::new(), consumed: 0 }
    }

    /// Whether the next read can be served without reading the input.
    fn has_text(&self) -> bool {
        self.consumed < self.text.len()
    }

    fn decode_more(&mut self) -> io::Result<()> {
        const MOST_AT_ONCE: usize = 256 << 10;
        self.text.clear();
        self.consumed = 0;
        while self.text.is_empty() {
            let is_stuck = self.undecoded.len() >= Charset::LONGEST_CHARACTER;
            let more = if is_stuck { &[] } else { self.input.fill_buf()? };
            let length = more.len().min(MOST_AT_ONCE);
            if length == 0 && self.undecoded.is_empty() {
                break;
            } else if length == 0 {
                let message = format!("the text is not valid {}", self.charset);
                return Err(Unreadable::error(ErrorKind::InvalidData, message));
            }
            self.undecoded.extend_from_slice(&more[..length]);
            self.input.consume(length);
            let decoded = self.charset.decode_prefix(&self.undecoded, &mut self.text);
            self.undecoded.drain(..decoded);
        }
        Ok(())
    }
}

impl<R: BufRead> BufRead for Decoder<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if !self.has_text() {
            self.decode_more()?;
        }
        Ok(&self.text.as_bytes()[self.consumed..])
    }

    fn consume(&mut self, length: usize) {
        self.consumed += length;
    }
}

impl<R: Input> Input for Decoder<R> {
    fn stalls_for(&self, timeout: std::time::Duration) -> bool {
        !self.has_text() && self.input.stalls_for(timeout)
    }
}

impl<R: BufRead> Read for Decoder<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(into)?;
        self.consume(length);
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text, read a byte at a time, and whether bad bytes ended it.
    fn decode(bytes: &[u8], charset: &str) -> (String, bool) {
        let input = io::BufReader::with_capacity(1, bytes);
        let mut text = Vec::new();
        let result = Decoder::new(input, charset.parse().unwrap()).read_to_end(&mut text);
        (String::from_utf8(text).unwrap(), result.is_err())
    }

    #[test]
    fn characters_may_be_cut_between_reads() {
        for name in ["utf8", "UTF-16", "UTF-16LE", "UTF-32LE", "GB18030"] {
            let mut bytes = Vec::new();
            name.parse::<Charset>().unwrap().encode("a é 日 😀", &mut bytes).unwrap();
            assert_eq!(decode(&bytes, name), ("a é 日 😀".to_owned(), false), "{name}");
        }
    }

    #[test]
    fn latin_1_and_ascii_are_not_windows_1252() {
        assert_eq!(decode(b"a\x80", "ISO-8859-1"), ("a\u{80}".to_owned(), false));
        assert_eq!(decode(b"a\x80", "Cp1252"), ("a€".to_owned(), false));
        assert_eq!(decode(b"a\x80", "US-ASCII"), ("a".to_owned(), true));
    }

    #[test]
    fn the_text_before_a_bad_byte_comes_first() {
        assert_eq!(decode(b"caf\xE9 au lait", "UTF-8"), ("caf".to_owned(), true));
        assert_eq!(decode(b"a\0\0\xD8b\0c\0", "UTF-16LE"), ("a".to_owned(), true));
        assert_eq!(decode(b"a\x93", "Shift_JIS"), ("a".to_owned(), true));
    }
}
