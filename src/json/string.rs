//! JSON strings: finding their ends, escaping and unescaping.

use std::borrow::Cow;

use wide::i8x16;

/// Appends `text` in quotes, escaping only what JSON requires.
#[inline]
pub fn write_string(text: &str, out: &mut Vec<u8>) {
    out.push(b'"');
    match unescaped_run(text.as_bytes()) == text.len() {
        true => out.extend_from_slice(text.as_bytes()),
        false => write_escaped(text.as_bytes(), out),
    }
    out.push(b'"');
}

fn write_escaped(mut rest: &[u8], out: &mut Vec<u8>) {
    loop {
        let (run, after) = rest.split_at(unescaped_run(rest));
        out.extend_from_slice(run);
        let Some((&byte, after)) = after.split_first() else { break };
        out.extend_from_slice(spell(char::from(byte), &mut [0; 6]));
        rest = after;
    }
}

pub fn quote(text: &str) -> String {
    let mut json = Vec::with_capacity(text.len() + 2);
    write_string(text, &mut json);
    String::from_utf8(json).expect("escapes are ASCII")
}

/// The shortest spelling of a character in a string, as NiFi writes it.
pub fn spell(character: char, buffer: &mut [u8; 6]) -> &[u8] {
    match character {
        '"' => br#"\""#,
        '\\' => br"\\",
        '\u{8}' => br"\b",
        '\u{c}' => br"\f",
        '\n' => br"\n",
        '\r' => br"\r",
        '\t' => br"\t",
        ..' ' => {
            let hex = |digit: u8| b"0123456789ABCDEF"[usize::from(digit)];
            *buffer =
                [b'\\', b'u', b'0', b'0', hex(character as u8 >> 4), hex(character as u8 & 15)];
            buffer
        }
        _ => character.encode_utf8(buffer).as_bytes(),
    }
}

/// The text of a valid string, given with its quotes. Half a surrogate pair becomes U+FFFD.
#[inline]
pub fn unquote(quoted: &str) -> Cow<'_, str> {
    let inside = &quoted[1..quoted.len() - 1];
    let has_escape = inside.bytes().fold(false, |found, byte| found | (byte == b'\\'));
    if has_escape { unescape(inside).into() } else { inside.into() }
}

fn unescape(mut rest: &str) -> String {
    let mut text = String::with_capacity(rest.len());
    while let Some(at) = rest.find('\\') {
        let (character, length) = read_escape(&rest.as_bytes()[at..]);
        text.push_str(&rest[..at]);
        text.push(character.unwrap_or(char::REPLACEMENT_CHARACTER));
        rest = &rest[at + length..];
    }
    text + rest
}

/// The character of the escape that starts `bytes`, and its length. There is none for half a
/// surrogate pair, or for `\u` without its digits.
pub fn read_escape(bytes: &[u8]) -> (Option<char>, usize) {
    let unit_at = |at: usize| {
        let digits = bytes.get(at..at + 6)?.strip_prefix(br"\u")?;
        let add = |unit, digit: &u8| Some(unit << 4 | char::from(*digit).to_digit(16)? as u16);
        digits.iter().try_fold(0, add)
    };
    let character = match bytes[1] {
        b'u' => {
            let units = [0, 6].into_iter().map_while(unit_at);
            let character = char::decode_utf16(units).next().and_then(Result::ok);
            return (character, 6 * character.map_or(1, char::len_utf16));
        }
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        same => char::from(same),
    };
    (Some(character), 2)
}

/// Where the valid string that opens at `start` ends, past its closing quote.
#[inline]
pub fn end_of_string(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    loop {
        at += unescaped_run(&bytes[at..]);
        if bytes[at] == b'"' {
            return at + 1;
        }
        at += 2;
    }
}

/// How many leading bytes need no escape in a string.
#[inline(always)]
pub fn unescaped_run(bytes: &[u8]) -> usize {
    run_until(bytes, |lanes| (lanes & i8x16::splat(!0x1F)).simd_eq(i8x16::ZERO), |byte| byte < b' ')
}

/// How many bytes lead up to a quote, a backslash or `stop`.
#[inline(always)]
pub fn run_before(bytes: &[u8], stop: u8) -> usize {
    run_until(bytes, |lanes| lanes.simd_eq(i8x16::splat(stop.cast_signed())), |byte| byte == stop)
}

/// How many leading bytes need no escape and are ASCII.
#[inline(always)]
pub fn ordinary_run(bytes: &[u8]) -> usize {
    run_until(bytes, is_not_printable_ascii, |byte| byte.cast_signed() < 0x20)
}

pub const STRIDE: usize = u64::BITS as usize;

/// A bit for each of the first [`STRIDE`] bytes that needs an escape, is not ASCII or is missing.
#[inline(always)]
pub fn stops_in(bytes: &[u8]) -> u64 {
    let stretch: [u8; STRIDE] = padded(bytes);
    let blocks = stretch.as_chunks().0.iter();
    blocks.rfold(0, |mask, block| mask << 16 | u64::from(mask_of(block, is_not_printable_ascii)))
}

/// As signed numbers, the bytes beyond ASCII are below the space too.
#[inline(always)]
fn is_not_printable_ascii(lanes: i8x16) -> i8x16 {
    lanes.simd_lt(i8x16::splat(0x20))
}

/// Counts up to the first quote, backslash or byte that `stops`, sixteen bytes at a time. Where
/// there are fewer, `is_stop` says the same of one.
#[inline(always)]
fn run_until(bytes: &[u8], stops: impl Fn(i8x16) -> i8x16, is_stop: impl Fn(u8) -> bool) -> usize {
    let Some(last) = bytes.last_chunk() else {
        return bytes.iter().take_while(|&&it| it != b'"' && it != b'\\' && !is_stop(it)).count();
    };
    let mut at = 0;
    while let Some(block) = bytes[at..].first_chunk() {
        match mask_of(block, &stops) {
            0 => at += 16,
            mask => return at + mask.trailing_zeros() as usize,
        }
    }
    bytes.len() - 16 + (mask_of(last, stops) | 1 << 16).trailing_zeros() as usize
}

/// A bit for each quote, backslash and byte that `stops`.
#[inline(always)]
fn mask_of(block: &[u8; 16], stops: impl Fn(i8x16) -> i8x16) -> u32 {
    let lanes: i8x16 = wide::bytemuck::cast(*block);
    let is = |byte: u8| lanes.simd_eq(i8x16::splat(byte.cast_signed()));
    (is(b'"') | is(b'\\') | stops(lanes)).to_bitmask()
}

/// The first `N` bytes. The padding is a control character, which ends every run.
#[inline(always)]
fn padded<const N: usize>(bytes: &[u8]) -> [u8; N] {
    bytes.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; N];
        padded[..bytes.len()].copy_from_slice(bytes);
        padded
    })
}
