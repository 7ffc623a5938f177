//! The scanner's fast path, for a valid value that lies whole in one buffer. It gives up on all
//! else, without a reason; the scanner then reads the same bytes again.

use super::scan::Redundancy;
use super::string::{STRIDE, stops_in, unescaped_run};
use super::{MAX_DEPTH, is_space};

#[derive(Clone, Copy, Default)]
pub struct Scanned {
    pub length: usize,
    pub redundancy: Redundancy,
    pub beyond_ascii: bool,
}

/// Finds the value at the very start of `bytes`, which lies within `depth` arrays and objects.
pub fn scan(bytes: &[u8], depth: usize) -> Option<Scanned> {
    if depth + u64::BITS as usize > MAX_DEPTH {
        return None;
    }
    let mut reader =
        Reader { bytes, at: 0, base: 0, stops: stops_in(bytes), found: Scanned::default() };
    reader.value()?;
    if reader.found.beyond_ascii {
        simdutf8::basic::from_utf8(&bytes[..reader.at]).ok()?;
    }
    Some(Scanned { length: reader.at, ..reader.found })
}

/// Whether `bytes` is one valid object of up to `limit` bytes, with no white space in or around it.
#[inline]
pub fn is_compact_object(bytes: &[u8], limit: usize) -> bool {
    let is_whole = |found: Scanned| found.length == bytes.len() && !found.redundancy.spaces;
    bytes.starts_with(b"{") && bytes.len() <= limit && scan(bytes, 0).is_some_and(is_whole)
}

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    /// The position that the lowest bit of `stops` stands for.
    base: usize,
    stops: u64,
    found: Scanned,
}

impl Reader<'_> {
    #[inline(always)]
    fn value(&mut self) -> Option<()> {
        // Below a leading 1, a bit for each open container: set for an object.
        let mut open = 1_u64;
        let in_object = |open: u64| open & 1 == 1;
        loop {
            match self.token()? {
                b'"' => self.rest_of_string()?,
                opener @ (b'{' | b'[') => {
                    let is_object = opener == b'{';
                    if !self.takes_token(if is_object { b'}' } else { b']' }) {
                        open = open.checked_mul(2)? | u64::from(is_object);
                        if is_object {
                            self.name()?;
                        }
                        continue;
                    }
                }
                b't' => self.word(b"rue")?,
                b'f' => self.word(b"alse")?,
                b'n' => self.word(b"ull")?,
                first => self.rest_of_number(first)?,
            }
            loop {
                if open == 1 {
                    return Some(());
                }
                match (self.token()?, in_object(open)) {
                    (b',', true) => break self.name()?,
                    (b',', false) => break,
                    (b'}', true) | (b']', false) => open >>= 1,
                    _ => return None,
                }
            }
        }
    }

    #[inline(always)]
    fn byte(&mut self) -> Option<u8> {
        let byte = *self.bytes.get(self.at)?;
        self.at += 1;
        Some(byte)
    }

    /// The next byte that is not white space.
    #[inline(always)]
    fn token(&mut self) -> Option<u8> {
        let mut byte = self.byte()?;
        while byte <= b' ' && is_space(byte) {
            self.found.redundancy.spaces = true;
            byte = self.byte()?;
        }
        Some(byte)
    }

    #[inline(always)]
    fn takes_token(&mut self, wanted: u8) -> bool {
        let token = self.token();
        self.at -= usize::from(token.is_some_and(|token| token != wanted));
        token == Some(wanted)
    }

    #[inline(always)]
    fn name(&mut self) -> Option<()> {
        (self.token()? == b'"').then_some(())?;
        self.rest_of_string()?;
        (self.token()? == b':').then_some(())
    }

    #[inline(always)]
    fn rest_of_string(&mut self) -> Option<()> {
        self.skip_ordinary_text();
        loop {
            match self.byte()? {
                b'"' => return Some(()),
                b'\\' => self.rest_of_escape()?,
                ..b' ' => return None,
                _ => {
                    self.found.beyond_ascii = true;
                    self.at += unescaped_run(&self.bytes[self.at..]);
                    continue;
                }
            }
            self.skip_ordinary_text();
        }
    }

    /// One mask serves several strings, most of which are short.
    #[inline(always)]
    fn skip_ordinary_text(&mut self) {
        let passed = self.at - self.base;
        let mut ahead = if passed < STRIDE { self.stops >> passed } else { 0 };
        while ahead == 0 {
            self.at = self.at.max(self.base + STRIDE);
            (self.base, self.stops) = (self.at, stops_in(&self.bytes[self.at..]));
            ahead = self.stops;
        }
        self.at += ahead.trailing_zeros() as usize;
    }

    #[inline(always)]
    fn rest_of_escape(&mut self) -> Option<()> {
        match self.byte()? {
            b'"' | b'\\' | b'b' | b'f' | b'n' | b'r' | b't' => return Some(()),
            b'/' => {}
            b'u' => (0..4).try_for_each(|_| self.byte()?.is_ascii_hexdigit().then_some(()))?,
            _ => return None,
        }
        self.found.redundancy.escapes = true;
        Some(())
    }

    #[inline(always)]
    fn word(&mut self, rest: &[u8]) -> Option<()> {
        self.bytes[self.at..].starts_with(rest).then(|| self.at += rest.len())
    }

    /// Gives up on a number at the end of the buffer, which may go on in the next.
    #[inline(always)]
    fn rest_of_number(&mut self, first: u8) -> Option<()> {
        let mut next = match if first == b'-' { self.byte()? } else { first } {
            b'0' => self.byte().filter(|next| !next.is_ascii_digit())?,
            digit => self.after_digits(digit)?,
        };
        if next == b'.' {
            let digit = self.byte()?;
            next = self.after_digits(digit)?;
        }
        if matches!(next, b'e' | b'E') {
            let sign = self.byte()?;
            let digit = if matches!(sign, b'+' | b'-') { self.byte()? } else { sign };
            self.after_digits(digit)?;
        }
        self.at -= 1;
        Some(())
    }

    /// Takes the digits that start with `first`, and the byte after them.
    #[inline(always)]
    fn after_digits(&mut self, first: u8) -> Option<u8> {
        let mut byte = first.is_ascii_digit().then_some(first)?;
        while byte.is_ascii_digit() {
            byte = self.byte()?;
        }
        Some(byte)
    }
}
