//! How a file spells its rows: the separator, the quote and the spaces around cells.

/// The separators that are recognised without `--delimiter`.
pub const COMMON_SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];

/// The spaces beside an unquoted cell that belong to the layout rather than to the cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Padding {
    /// `a,b`
    None,
    /// `a, b`
    Before,
    /// `a | b`
    Around,
}

/// Both characters are ASCII, so cutting text at them never splits a UTF-8 sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    pub separator: u8,
    pub quote: Option<u8>,
    pub padding: Padding,
}

impl Dialect {
    pub fn new(separator: u8, quote: Option<u8>) -> Self {
        Self { separator, quote, padding: Padding::None }
    }

    /// Whether `byte` is a space that may stand between a separator and a quote.
    pub fn is_filler(self, byte: u8) -> bool {
        byte == b' ' && self.separator != b' '
    }

    /// Whether a quote that follows `before`, which begins at the start of a row, opens a cell.
    /// Anywhere else a quote is an ordinary character, as in `5" nail`.
    pub fn opens_cell(self, before: &[u8]) -> bool {
        let previous = before.iter().rfind(|&&byte| !self.is_filler(byte));
        previous.is_none_or(|&byte| self.ends_cell(byte))
    }

    pub fn ends_cell(self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n' || byte == b'\r'
    }
}

/// Reads the value of `--delimiter`.
pub fn parse_separator(text: &str) -> Result<u8, String> {
    match text.to_ascii_lowercase().as_str() {
        "comma" => Ok(b','),
        "semicolon" => Ok(b';'),
        "tab" | "\\t" => Ok(b'\t'),
        "bar" | "pipe" => Ok(b'|'),
        "space" => Ok(b' '),
        _ => parse_character(text).ok_or_else(|| {
            "expected one ASCII character, an escape such as \\u0001, \
             or comma, semicolon, tab, bar or space"
                .to_owned()
        }),
    }
}

/// The value of `--quote`: a character, or none when quotes are ordinary text.
#[derive(Clone, Copy, Debug)]
pub struct Quote(pub Option<u8>);

impl std::str::FromStr for Quote {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.is_empty() || text.eq_ignore_ascii_case("none") {
            return Ok(Self(None));
        }
        match parse_character(text) {
            Some(quote) if quote != b' ' => Ok(Self(Some(quote))),
            _ => Err("expected one ASCII character other than a space, or none"),
        }
    }
}

fn parse_character(text: &str) -> Option<u8> {
    let byte = match text.as_bytes() {
        &[byte] => byte,
        _ => u8::from_str_radix(text.strip_prefix("\\u").or(text.strip_prefix("\\x"))?, 16).ok()?,
    };
    (byte.is_ascii() && byte != b'\n' && byte != b'\r').then_some(byte)
}

/// A separator as it would be typed after `--delimiter`.
pub fn spell_separator(separator: u8) -> String {
    match separator {
        b'\t' => "tab".to_owned(),
        _ => format!("'{}'", separator.escape_ascii()),
    }
}
