//! JSON strings: finding their ends, escaping and unescaping.

use std::borrow::Cow;

use wide::i8x16;

/// Appends `text` in quotes, escaping only what JSON requires.
pub fn write_string(text: &str, out: &mut Vec<u8>) {
    out.push(b'"');
    let mut rest = text.as_bytes();
    loop {
        let (run, after) = rest.split_at(unescaped_run(rest));
        out.extend_from_slice(run);
        let Some((&byte, after)) = after.split_first() else { break };
        out.extend_from_slice(spell(char::from(byte), &mut [0; 6]));
        rest = after;
    }
    out.push(b'"');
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
    run_until(bytes, |lanes| (lanes & i8x16::splat(!0x1F)).simd_eq(i8x16::ZERO))
}

/// How many leading bytes need no escape and are ASCII.
#[inline(always)]
pub fn ordinary_run(bytes: &[u8]) -> usize {
    // As signed numbers, the bytes beyond ASCII are below the space too.
    run_until(bytes, |lanes| lanes.simd_lt(i8x16::splat(0x20)))
}

/// Counts up to the first quote, backslash or byte that `stops`, sixteen bytes at a time.
#[inline(always)]
fn run_until(bytes: &[u8], stops: impl Fn(i8x16) -> i8x16) -> usize {
    let hits = |block: &[u8; 16]| {
        let lanes = i8x16::new(block.map(u8::cast_signed));
        let is = |byte: u8| lanes.simd_eq(i8x16::splat(byte.cast_signed()));
        (is(b'"') | is(b'\\') | stops(lanes)).to_bitmask()
    };
    let mut at = 0;
    while let Some(block) = bytes[at..].first_chunk() {
        match hits(block) {
            0 => at += 16,
            hits => return at + hits.trailing_zeros() as usize,
        }
    }
    // The padding is a control character, which stops the run.
    let mut last = [0; 16];
    last[..bytes.len() - at].copy_from_slice(&bytes[at..]);
    at + hits(&last).trailing_zeros() as usize
}
