//! The first pass over a template: where its expressions are, and what its text stands for.
//!
//! As in NiFi, an expression ends where its braces balance outside quotes, before anything is
//! parsed, and one that never ends is text.

use super::error::Span;

pub(super) enum Piece {
    Text(String),
    /// A `${...}` or a `#{...}`.
    Code(Span),
}

/// Cuts a whole template into text and code.
pub(super) fn split(source: &str) -> Vec<Piece> {
    let live = expressions(source).closed;
    // Where nothing is live, NiFi starts a new stretch of text at each end of an escape.
    let escapes =
        if live.is_empty() { braces_after_dollars(source, Run::Even).closed } else { Vec::new() };
    let mut pieces = Vec::new();
    let mut at = 0;
    for span in &live {
        let text = unescape_stretch(&source[at..span.start], true);
        split_parameters(&text, at..span.start, source, &mut pieces);
        pieces.push(Piece::Code(span.clone()));
        at = span.end;
    }
    let rest = at..source.len();
    let mut text = String::new();
    for span in &escapes {
        text += &unescape_stretch(&source[at..span.end], false);
        at = span.end;
    }
    if at == 0 {
        text += source;
    } else {
        text += &unescape_stretch(&source[at..], false);
    }
    split_parameters(&text, rest, source, &mut pieces);
    pieces
}

pub(super) struct Braces {
    /// From the last `$` before each opening brace through its closing one.
    pub closed: Vec<Span>,
    /// The `${`, or the quote inside it, that is never closed. It makes text of all that follows.
    pub unclosed: Option<Span>,
}

/// Where `text` has a `${...}`.
pub(crate) fn spans(text: &str) -> Vec<Span> {
    expressions(text).closed
}

pub(super) fn expressions(text: &str) -> Braces {
    braces_after_dollars(text, Run::Odd)
}

/// An odd run of dollars before a brace opens an expression, and an even one escapes it.
#[derive(PartialEq)]
enum Run {
    Even,
    Odd,
}

fn braces_after_dollars(text: &str, wanted: Run) -> Braces {
    let mut closed = Vec::new();
    let mut at = 0;
    while let Some(found) = text[at..].find("${") {
        let brace = at + found + 1;
        at = brace + 1;
        if (trailing(&text[..brace], '$') % 2 == 1) != (wanted == Run::Odd) {
            continue;
        }
        match end_of_braces(text, brace) {
            Ok(end) => {
                closed.push(brace - 1..end);
                at = end;
            }
            Err(unclosed) => return Braces { closed, unclosed: Some(unclosed) },
        }
    }
    Braces { closed, unclosed: None }
}

fn end_of_braces(text: &str, brace: usize) -> Result<usize, Span> {
    let mut depth = 0;
    let mut at = brace;
    let mut previous = '$';
    while let Some(c) = text[at..].chars().next() {
        let start = at;
        at += c.len_utf8();
        match c {
            '{' => depth += 1,
            '}' if depth == 1 => return Ok(at),
            '}' => depth -= 1,
            '\'' | '"' if trailing(&text[..start], '\\').is_multiple_of(2) => {
                at = string_at(text, start).ok_or(start..at)?.1;
            }
            // In the middle of a name or comment, a typographic quote is an apostrophe.
            _ if is_quote(c) && matches!(previous, '{' | '(' | ',') => {
                at = string_at(text, start).map_or(at, |(_, end)| end);
            }
            _ => {}
        }
        if !c.is_whitespace() {
            previous = c;
        }
    }
    Err(brace - 1..brace + 1)
}

/// The quotes that may close a string. Web pages curl quotes either way, and turn one that
/// follows a digit into a prime.
fn closing_quotes(opening: char) -> &'static [char] {
    match opening {
        '\'' => &['\''],
        '"' => &['"'],
        '‘' | '’' => &['‘', '’', '′'],
        '“' | '”' => &['“', '”', '″'],
        _ => &[],
    }
}

pub(super) fn is_quote(c: char) -> bool {
    !closing_quotes(c).is_empty()
}

/// For the string whose quote is at `start`, its inside and the offset after its closing quote.
pub(super) fn string_at(text: &str, start: usize) -> Option<(Span, usize)> {
    let mut chars = text[start..].char_indices();
    let (_, opening) = chars.next()?;
    while let Some((offset, c)) = chars.next() {
        if c == '\\' {
            chars.next();
        } else if closing_quotes(opening).contains(&c) {
            let end = start + offset;
            return Some((start + opening.len_utf8()..end, end + c.len_utf8()));
        }
    }
    None
}

/// Halves the dollars that escape a brace, and with `before_expression` those at the end.
pub(super) fn halve_escapes(text: &str, before_expression: bool) -> String {
    let last_close = text.rfind('}').unwrap_or(0);
    let mut halved = String::with_capacity(text.len());
    let mut at = 0;
    for chunk in text.split_inclusive('{') {
        at += chunk.len();
        let (body, brace) = chunk.strip_suffix('{').map_or((chunk, ""), |body| (body, "{"));
        let dollars = trailing(body, '$');
        let is_escape = before_expression || (!brace.is_empty() && at <= last_close);
        let dropped = if is_escape && dollars.is_multiple_of(2) { dollars / 2 } else { 0 };
        halved += &body[..body.len() - dropped];
        halved += brace;
    }
    halved
}

/// Outside strings, NiFi also halves every `$$` up to the first brace of a stretch of text.
fn unescape_stretch(text: &str, before_expression: bool) -> String {
    let (head, tail) = text.split_at(text.find('{').unwrap_or(text.len()));
    head.replace("$$", "$") + &halve_escapes(tail, before_expression)
}

/// Cuts `text`, which is `source[span]` less some dollars, at its `#{name}` parameters.
fn split_parameters(text: &str, span: Span, source: &str, pieces: &mut Vec<Piece>) {
    let mut literal = String::new();
    let mut at = 0;
    let places = source[span.clone()].match_indices("#{");
    for ((start, _), (place, _)) in text.match_indices("#{").zip(places) {
        let Some((_, length)) = parameter_at(&text[start..]) else {
            continue;
        };
        let hashes = trailing(&text[..=start], '#');
        literal += &text[at..start + 1 - hashes.div_ceil(2)];
        at = start + 1;
        if hashes % 2 == 1 {
            if !literal.is_empty() {
                pieces.push(Piece::Text(std::mem::take(&mut literal)));
            }
            let place = span.start + place;
            pieces.push(Piece::Code(place..place + length));
            at = start + length;
        }
    }
    literal += &text[at..];
    if !literal.is_empty() {
        pieces.push(Piece::Text(literal));
    }
}

/// The name and length of the `#{name}` that starts `text`. A name needs a letter, so that the
/// regex `#{3}` stays text.
pub(crate) fn parameter_at(text: &str) -> Option<(&str, usize)> {
    let inside = text.strip_prefix("#{")?;
    let length = inside.find(|c: char| !c.is_ascii_alphanumeric() && !"-_. '\"".contains(c))?;
    let name = inside[..length].trim().trim_matches(['\'', '"']);
    let is_name = name.contains(|c: char| c.is_ascii_alphabetic());
    (is_name && inside[length..].starts_with('}')).then_some((name, length + 3))
}

fn trailing(text: &str, ascii: char) -> usize {
    text.len() - text.trim_end_matches(ascii).len()
}
