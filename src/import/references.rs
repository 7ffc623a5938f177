//! Finds where a property's value refers to parameters, variables and attributes.

use std::ops::Range;

use crate::expression;

/// A `#{name}`, with the hashes before it.
pub struct ParameterReference<'a> {
    pub span: Range<usize>,
    pub name: &'a str,
    /// Each two stand for one as text, so only an odd number refers to the parameter.
    pub hashes: usize,
}

/// The name at the start of an expression, as in `${name:trim()}` or `${'name'}`.
pub struct Subject<'a> {
    /// With its quotes.
    pub span: Range<usize>,
    pub name: &'a str,
}

/// `is_defined` admits names that only newer versions of NiFi allow.
pub fn parameters(text: &str, is_defined: impl Fn(&str) -> bool) -> Vec<ParameterReference<'_>> {
    const LONGEST_NAME: usize = 256;
    let mut found: Vec<ParameterReference> = Vec::new();
    for (at, _) in text.match_indices("#{") {
        let done = found.last().map_or(0, |last| last.span.end);
        let rest = &text[at..text.floor_char_boundary(at + LONGEST_NAME)];
        let Some((inside, _)) = rest[2..].split_once('}').filter(|_| at >= done) else { continue };
        let name = inside.trim().trim_matches(['\'', '"']);
        if is_defined(name) || expression::parameter_at(rest).is_some() {
            let start = done + text[done..at].trim_end_matches('#').len();
            let span = start..at + inside.len() + "#{}".len();
            found.push(ParameterReference { span, name, hashes: at + 1 - start });
        }
    }
    found
}

/// Those of `source`, which is one `${...}`, and of the expressions inside it.
pub fn subjects(source: &str) -> Vec<Subject<'_>> {
    let is_name_end = |c: char| c.is_whitespace() || "$|{}()[],:;/*'\"#".contains(c);
    let subject = |(opener, _): (usize, &str)| {
        let rest = source[opener + 2..].trim_start();
        let (name, length) = match rest.chars().next()? {
            quote @ ('\'' | '"') => {
                rest[1..].split_once(quote).map(|(it, _)| (it, it.len() + 2))?
            }
            _ => rest.split(is_name_end).next().map(|name| (name, name.len()))?,
        };
        let start = source.len() - rest.len();
        let is_subject = length > 0 && rest[length..].trim_start().starts_with([':', '}']);
        is_subject.then_some(Subject { span: start..start + length, name })
    };
    let mut found: Vec<_> = source.match_indices("${").filter_map(subject).collect();
    found.dedup_by(|next, previous| next.span.start < previous.span.end);
    found
}

/// The name in an expression that is only `${name}`.
pub fn lone_subject(source: &str) -> Option<&str> {
    let Subject { span, name } = subjects(source).into_iter().next()?;
    (source[..span.start].trim_end() == "${" && source[span.end..].trim_start() == "}")
        .then_some(name)
}

/// `text` in stretches, each with whether it is a `${...}`.
pub fn stretches(text: &str) -> Vec<(&str, bool)> {
    let (mut stretches, mut at) = (Vec::new(), 0);
    for span in expression::spans(text) {
        stretches.extend([(&text[at..span.start], false), (&text[span.clone()], true)]);
        at = span.end;
    }
    stretches.push((&text[at..], false));
    stretches.retain(|(stretch, _)| !stretch.is_empty());
    stretches
}

/// `text` with something else in each of some spans, which are in order and do not overlap.
pub fn replaced(
    text: &str,
    edits: impl IntoIterator<Item = (Range<usize>, impl AsRef<str>)>,
) -> String {
    let (mut result, mut at) = (String::new(), 0);
    for (span, replacement) in edits {
        result.extend([&text[at..span.start], replacement.as_ref()]);
        at = span.end;
    }
    result + &text[at..]
}

/// Whether `at` of the expression `source` is text in a string, where `#{...}` is no parameter.
pub fn is_in_string(source: &str, at: usize) -> bool {
    let (mut open, mut chars) = (Vec::new(), source[..at].chars().peekable());
    while let Some(c) = chars.next() {
        let is_in_string = open.last().is_some_and(|innermost| *innermost != '{');
        match c {
            '\\' => _ = chars.next(),
            '\'' | '"' if open.last() == Some(&c) => _ = open.pop(),
            '$' if chars.next_if_eq(&'{').is_some() => open.push('{'),
            _ if is_in_string => {}
            '\'' | '"' | '{' => open.push(c),
            '}' => _ = open.pop(),
            _ => {}
        }
    }
    open.last().is_some_and(|innermost| *innermost != '{')
}
