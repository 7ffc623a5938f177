//! Escapes for JSON, XML, HTML and CSV, as Apache Commons Text writes and reads them.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::LazyLock;

use super::prelude::*;
use crate::java::number::is_digits;

pub(super) const FAMILY: Family = Family {
    title: "Escaping",
    functions: &[
        codec("escapeJson", Body::Text(|s, args| escape(&s, args, json_escape)))
            .summary("The subject as the inside of a JSON string. `/` and everything beyond ASCII are escaped too.")
            .examples(&[("title=\"Café\"", "${title:escapeJson()}", r#"\"Caf\u00E9\""#)]),
        codec("unescapeJson", Body::Text(|s, _| unescape(&s, '\\', json_unescape)))
            .summary("The reverse of `escapeJson`. It also reads octal escapes, and drops a backslash that means nothing.")
            .examples(&[(r"title=Caf\u00e9", "${title:unescapeJson()}", "Café")]),
        codec("escapeXml", Body::Text(|s, args| escape(&s, args, xml_escape)))
            .summary("The subject with XML's five entities. Characters that XML 1.0 forbids are dropped.")
            .examples(&[("rule=a<b", "${rule:escapeXml()}", "a&lt;b")]),
        codec("unescapeXml", Body::Text(|s, _| unescape_markup(&s, Markup::Xml)))
            .summary("The subject with XML's five entities and numeric references resolved.")
            .examples(&[("rule=a&lt;&#98;", "${rule:unescapeXml()}", "a<b")]),
        codec("escapeHtml3", Body::Text(|s, args| escape_html(&s, args, Markup::Html3)))
            .summary("The subject with entities for `&`, `<`, `>`, `\"` and Latin-1.")
            .examples(&[("price=½ €", "${price:escapeHtml3()}", "&frac12; €")]),
        codec("unescapeHtml3", Body::Text(|s, _| unescape_markup(&s, Markup::Html3)))
            .summary("The reverse of `escapeHtml3`, with numeric references resolved too.")
            .examples(&[("city=Malm&ouml;", "${city:unescapeHtml3()}", "Malmö")]),
        codec("escapeHtml4", Body::Text(|s, args| escape_html(&s, args, Markup::Html4)))
            .summary("The subject with all the entities of HTML 4, which has none for `'`.")
            .examples(&[("price=½ €", "${price:escapeHtml4()}", "&frac12; &euro;")]),
        codec("unescapeHtml4", Body::Text(|s, _| unescape_markup(&s, Markup::Html4)))
            .summary("The reverse of `escapeHtml4`, with numeric references resolved too.")
            .examples(&[("price=5 &euro;", "${price:unescapeHtml4()}", "5 €")]),
        codec("escapeCsv", Body::Text(escape_csv))
            .summary("The subject as a CSV field. It is quoted if it holds a comma, a quote or a line break.")
            .examples(&[("name=Lee, Bo", "${name:escapeCsv()}", "\"Lee, Bo\"")]),
        codec("unescapeCsv", Body::Text(unescape_csv))
            .summary("The text of a quoted CSV field. Anything else stays as it is.")
            .examples(&[("size=\"5\"\" disk\"", "${size:unescapeCsv()}", "5\" disk")]),
    ],
};

const fn codec(name: &'static str, body: Body) -> Function {
    function(name, Type::String, body).on_null(OnNull::Empty)
}

/// Has `put` append each character's escaped form, and stops as soon as the result is too long.
pub(super) fn escape<'a>(
    subject: &str,
    args: Arguments,
    put: impl Fn(char, &mut String),
) -> Outcome<'a> {
    let mut escaped = String::with_capacity(subject.len());
    for c in subject.chars() {
        put(c, &mut escaped);
        args.context.admit(escaped.len())?;
    }
    Ok(escaped.into())
}

/// The code that an escape stands for, if any, and the text after the escape.
type Unescaped<'s> = Result<(Option<u32>, &'s str), EvalError>;

/// Has `read` resolve the text after each `opener`.
fn unescape<'a>(subject: &str, opener: char, read: impl Fn(&str) -> Unescaped) -> Outcome<'a> {
    // Two escapes may be the halves of one character.
    let mut units = Vec::with_capacity(subject.len());
    let mut rest = subject;
    while let Some((plain, escape)) = rest.split_once(opener) {
        units.extend(plain.encode_utf16());
        let (code, after) = read(escape)?;
        match code.and_then(char::from_u32) {
            Some(c) => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
            None => units.extend(code.map(|half| half as u16)),
        }
        rest = after;
    }
    units.extend(rest.encode_utf16());
    Ok(String::from_utf16_lossy(&units).into())
}

const JSON_ESCAPES: [(char, char); 8] = [
    ('"', '"'),
    ('\\', '\\'),
    ('/', '/'),
    ('\u{8}', 'b'),
    ('\u{c}', 'f'),
    ('\n', 'n'),
    ('\r', 'r'),
    ('\t', 't'),
];

fn json_escape(c: char, out: &mut String) {
    match JSON_ESCAPES.iter().find(|(plain, _)| *plain == c) {
        Some((_, letter)) => out.extend(['\\', *letter]),
        None if matches!(c, ' '..='~') => out.push(c),
        None => {
            c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(out, "\\u{unit:04X}"))
        }
    }
}

fn json_unescape(escape: &str) -> Unescaped<'_> {
    if escape.starts_with('u') {
        let hex = escape.trim_start_matches('u');
        let hex = hex.strip_prefix('+').unwrap_or(hex);
        return match hex.split_at_checked(4).filter(|(digits, _)| is_digits(digits, 16)) {
            Some((digits, rest)) => Ok((u32::from_str_radix(digits, 16).ok(), rest)),
            None => Err(EvalError::new(format_args!(
                "expected four hex digits after \\u, but found {}",
                quoted(hex)
            ))),
        };
    }
    let most_octal = if escape.starts_with(['0', '1', '2', '3']) { 3 } else { 2 };
    let octal = escape.bytes().take(most_octal).take_while(|b| matches!(b, b'0'..=b'7')).count();
    Ok(match JSON_ESCAPES.iter().find(|(_, letter)| escape.starts_with(*letter)) {
        Some((plain, _)) => (Some(u32::from(*plain)), &escape[1..]),
        None => (u32::from_str_radix(&escape[..octal], 8).ok(), &escape[octal..]),
    })
}

#[derive(Clone, Copy)]
enum Markup {
    Xml,
    Html3,
    Html4,
}

struct Entities {
    names: HashMap<char, &'static str>,
    characters: HashMap<&'static str, char>,
}

static ENTITIES: LazyLock<Entities> = LazyLock::new(|| {
    let basic = [('"', "quot"), ('&', "amp"), ('\'', "apos"), ('<', "lt"), ('>', "gt")];
    let runs = include_str!("html_entities.txt").lines().filter_map(|line| {
        let (first, names) = line.split_once(' ')?;
        Some((char::from_u32(first.parse().ok()?)?..).zip(names.split(' ')))
    });
    let names: HashMap<_, _> = basic.into_iter().chain(runs.flatten()).collect();
    Entities { characters: names.iter().map(|(c, name)| (*name, *c)).collect(), names }
});

impl Markup {
    fn may_name(self, c: char) -> bool {
        match self {
            _ if matches!(c, '"' | '&' | '<' | '>') => true,
            Markup::Xml => c == '\'',
            Markup::Html3 => matches!(c, '\u{a0}'..='\u{ff}'),
            Markup::Html4 => !c.is_ascii(),
        }
    }

    fn put(self, c: char, out: &mut String) {
        match self.may_name(c).then(|| ENTITIES.names.get(&c)).flatten() {
            Some(name) => out.extend(["&", name, ";"]),
            None => out.push(c),
        }
    }

    /// The code that `&reference;` stands for.
    fn resolve(self, reference: &str) -> Option<u32> {
        let Some(number) = reference.strip_prefix('#') else {
            let named = ENTITIES.characters.get(reference).filter(|c| self.may_name(**c));
            return named.copied().map(u32::from);
        };
        let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |hex| (hex, 16));
        u32::from_str_radix(digits, radix).ok().filter(|code| *code <= u32::from(char::MAX))
    }
}

fn xml_escape(c: char, out: &mut String) {
    match c {
        '\t' | '\n' | '\r' | '\u{85}' => out.push(c),
        '\0'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => {}
        '\u{7f}'..='\u{9f}' => _ = write!(out, "&#{};", u32::from(c)),
        _ => Markup::Xml.put(c, out),
    }
}

fn escape_html<'a>(subject: &str, args: Arguments, markup: Markup) -> Outcome<'a> {
    escape(subject, args, |c, out| markup.put(c, out))
}

fn unescape_markup<'a>(subject: &str, markup: Markup) -> Outcome<'a> {
    unescape(subject, '&', |escape| {
        let end = escape.find(|c: char| !c.is_ascii_alphanumeric() && c != '#');
        let (reference, rest) = escape.split_at(end.unwrap_or(escape.len()));
        Ok(match markup.resolve(reference).zip(rest.strip_prefix(';')) {
            Some((code, rest)) => (Some(code), rest),
            None => (Some(u32::from('&')), escape),
        })
    })
}

fn escape_csv<'a>(subject: Cow<'a, str>, _: Arguments<'a>) -> Outcome<'a> {
    if !subject.contains([',', '"', '\r', '\n']) {
        return Ok(subject.into());
    }
    Ok(format!("\"{}\"", subject.replace('"', "\"\"")).into())
}

fn unescape_csv<'a>(subject: Cow<'a, str>, _: Arguments<'a>) -> Outcome<'a> {
    Ok(match subject.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inside) => inside.replace("\"\"", "\"").into(),
        None => subject.into(),
    })
}
