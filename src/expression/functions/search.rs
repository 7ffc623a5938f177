//! Looking for literal text, and cutting at it or at a position.
//!
//! Positions and lengths count UTF-16 units, as Java's do.

use std::ops::Range;

use super::prelude::*;

pub(super) const FAMILY: Family = Family {
    title: "Searching and cutting",
    functions: &[
        test("startsWith", Body::Text(|s, args| holds(args, |part| s.starts_with(part))))
            .summary("Whether the subject begins with `text`.")
            .examples(&[("filename=people.csv", "${filename:startsWith('peo')}", "true")]),
        test("endsWith", Body::Text(|s, args| holds(args, |part| s.ends_with(part))))
            .summary("Whether the subject ends with `text`.")
            .examples(&[("filename=people.csv", "${filename:endsWith('.CSV')}", "false")]),
        test("contains", Body::Text(|s, args| holds(args, |part| s.contains(part))))
            .summary("Whether `text` occurs in the subject.")
            .examples(&[("filename=people_part_1.csv", "${filename:contains('_part')}", "true")]),
        function("length", Type::Whole, Body::Text(|s, _| Ok(units(&s).into())))
            .on_null(OnNull::Whole(0))
            .summary("The subject's length. Lengths and positions count UTF-16 units, so most emoji count as two.")
            .examples(&[("city=Malmö", "${city:length()}", "5")]),
        function("indexOf", Type::Whole, Body::Text(index_of))
            .takes(TEXT)
            .on_null(OnNull::Whole(-1))
            .summary("The position of the first `text`, from 0, or -1.")
            .examples(&[("filename=a.tar.gz", "${filename:indexOf('.')}", "1")]),
        function("lastIndexOf", Type::Whole, Body::Text(last_index_of))
            .takes(TEXT)
            .on_null(OnNull::Whole(-1))
            .summary("The position of the last `text`, from 0, or -1.")
            .examples(&[("filename=a.tar.gz", "${filename:lastIndexOf('.')}", "5")]),
        function("substring", Type::String, Body::Text(substring))
            .takes(&[number("from"), number("to").optional()])
            .on_null(OnNull::Empty)
            .dry_run_on("")
            .summary("The text from position `from` up to `to` or the end. A position out of range gives empty text, and one inside a character moves to its start.")
            .examples(&[("day=2031-08-17", "${day:substring(5, 7)}", "08"), ("day=2031", "${day:substring(0, 7)}", "")]),
        cut("substringBefore", Body::Text(|s, args| keep(s, args, before)))
            .summary("The text before the first `text`. Like the next three, it gives the whole subject if there is none.")
            .examples(&[("filename=a.tar.gz", "${filename:substringBefore('.')}", "a")]),
        cut("substringBeforeLast", Body::Text(|s, args| keep(s, args, before_last)))
            .summary("The text before the last `text`.")
            .examples(&[("filename=a.tar.gz", "${filename:substringBeforeLast('.')}", "a.tar")]),
        cut("substringAfter", Body::Text(|s, args| keep(s, args, after)))
            .summary("The text after the first `text`.")
            .examples(&[("filename=a.tar.gz", "${filename:substringAfter('.')}", "tar.gz")]),
        cut("substringAfterLast", Body::Text(|s, args| keep(s, args, after_last)))
            .summary("The text after the last `text`.")
            .examples(&[("filename=a.tar.gz", "${filename:substringAfterLast('.')}", "gz")]),
    ],
};

const TEXT: &[Parameter] = &[text("text")];

const fn test(name: &'static str, body: Body) -> Function {
    function(name, Type::Boolean, body).takes(TEXT).on_null(OnNull::False)
}

const fn cut(name: &'static str, body: Body) -> Function {
    function(name, Type::String, body).takes(TEXT).on_null(OnNull::Empty)
}

fn holds(args: Arguments<'_>, test: impl Fn(&str) -> bool) -> Outcome<'_> {
    Ok(args.text(0)?.is_some_and(|part| test(&part)).into())
}

/// The length in UTF-16 units.
pub(super) fn units(text: &str) -> i64 {
    let units = if text.is_ascii() { text.len() } else { text.encode_utf16().count() };
    units as i64
}

/// The byte offset of the character that holds UTF-16 unit `position`, or of the very end.
pub(super) fn offset_of(text: &str, position: i64) -> Option<usize> {
    let mut left = usize::try_from(position).ok()?;
    for (offset, c) in text.char_indices() {
        match left.checked_sub(c.len_utf16()) {
            Some(rest) => left = rest,
            None => return Some(offset),
        }
    }
    (left == 0).then_some(text.len())
}

/// Part of `text`, without a new allocation.
pub(super) fn slice(text: Cow<'_, str>, range: Range<usize>) -> Value<'_> {
    match text {
        Cow::Borrowed(text) => Cow::Borrowed(&text[range]).into(),
        Cow::Owned(mut text) => {
            text.truncate(range.end);
            text.drain(..range.start);
            text.into()
        }
    }
}

fn index_of<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    let found = subject.find(&*args.required_text(0)?);
    Ok(found.map_or(-1, |at| units(&subject[..at])).into())
}

fn last_index_of<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    let found = subject.rfind(&*args.required_text(0)?);
    Ok(found.map_or(-1, |at| units(&subject[..at])).into())
}

fn substring<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    let from = offset_of(&subject, args.required_whole(0)?);
    let to = match args.count() {
        1 => Some(subject.len()),
        _ => offset_of(&subject, args.required_whole(1)?),
    };
    Ok(match from.zip(to) {
        Some((from, to)) if from <= to => slice(subject, from..to),
        _ => Value::EMPTY,
    })
}

/// The part of a subject to keep, given a marker that is not empty.
type Selector = fn(&str, &str) -> Option<Range<usize>>;

fn keep<'a>(subject: Cow<'a, str>, args: Arguments<'a>, select: Selector) -> Outcome<'a> {
    let marker = args.text(0)?.filter(|marker| !marker.is_empty());
    Ok(match marker.and_then(|marker| select(&subject, &marker)) {
        Some(range) => slice(subject, range),
        None => subject.into(),
    })
}

fn before(subject: &str, marker: &str) -> Option<Range<usize>> {
    Some(0..subject.find(marker)?)
}

fn before_last(subject: &str, marker: &str) -> Option<Range<usize>> {
    Some(0..subject.rfind(marker)?)
}

fn after(subject: &str, marker: &str) -> Option<Range<usize>> {
    Some(subject.find(marker)? + marker.len()..subject.len())
}

fn after_last(subject: &str, marker: &str) -> Option<Range<usize>> {
    Some(subject.rfind(marker)? + marker.len()..subject.len())
}
