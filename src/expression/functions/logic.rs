//! Tests for null, comparisons and Boolean logic.

use std::cmp::Ordering;

use super::prelude::*;
use crate::expression::exact;
use crate::java::number::Number;

pub(super) const FAMILY: Family = Family {
    title: "Comparison and logic",
    functions: &[
        function("isNull", Type::Boolean, Body::Raw(Kind::Any, |s, _| Ok(s.is_null().into())))
            .summary("Whether the subject is null, as a missing attribute is. Empty text is not.")
            .examples(&[("", "${owner:isNull()}", "true"), ("owner=", "${owner:isNull()}", "false")]),
        function("notNull", Type::Boolean, Body::Raw(Kind::Any, |s, _| Ok((!s.is_null()).into())))
            .summary("Whether the subject is not null.")
            .examples(&[("owner=", "${owner:notNull()}", "true")]),
        function("isEmpty", Type::Boolean, Body::Raw(Kind::Any, is_empty))
            .summary("Whether the subject is null, empty or only whitespace. A no-break space is not whitespace.")
            .examples(&[("", "${literal('  '):isEmpty()}", "true")]),
        function("replaceNull", Type::String, Body::Raw(Kind::Any, replace_null))
            .takes(&[text("fallback")])
            .summary("The subject, or `fallback` if it is null.")
            .examples(&[("", "${stage:replaceNull('dev')}", "dev")]),
        function("replaceEmpty", Type::String, Body::Raw(Kind::Any, replace_empty))
            .takes(&[text("fallback")])
            .summary("The subject, or `fallback` if it is null, empty or only whitespace.")
            .examples(&[("stage=", "${stage:replaceEmpty('dev')}", "dev")]),
        function("equals", Type::Boolean, Body::Raw(Kind::Any, equals))
            .takes(&[text("value")])
            .summary("Whether both sides print alike. So 5 is not 5.0. A Date counts as its epoch milliseconds, and null equals nothing, not even null.")
            .examples(&[("status=200", "${status:equals(200)}", "true")]),
        function("equalsIgnoreCase", Type::Boolean, Body::Text(equals_ignore_case))
            .takes(&[text("value")])
            .on_null(OnNull::False)
            .summary("Whether both sides are the same text apart from letter case. Characters are compared one to one.")
            .examples(&[("level=Warn", "${level:equalsIgnoreCase('WARN')}", "true")]),
        function("in", Type::Boolean, Body::Text(is_in))
            .takes(&[text("value").one_or_more()])
            .on_null(OnNull::False)
            .summary("Whether the subject's text equals one of the arguments.")
            .examples(&[("status=503", "${status:in(429, 503)}", "true")]),
        comparison("gt", Body::Number(|n, args| compare(n, args, Ordering::is_gt)))
            .summary("Whether the subject is greater than `number`. Like the next three, it is false if either side is not a number.")
            .examples(&[("rows=10", "${rows:gt(9)}", "true"), ("rows=many", "${rows:gt(9)}", "false")]),
        comparison("ge", Body::Number(|n, args| compare(n, args, Ordering::is_ge)))
            .summary("Whether the subject is at least `number`.")
            .examples(&[("rows=10", "${rows:ge(10.0)}", "true")]),
        comparison("lt", Body::Number(|n, args| compare(n, args, Ordering::is_lt)))
            .summary("Whether the subject is less than `number`.")
            .examples(&[("rows=10", "${rows:lt(10)}", "false")]),
        comparison("le", Body::Number(|n, args| compare(n, args, Ordering::is_le)))
            .summary("Whether the subject is at most `number`.")
            .examples(&[("rows=10", "${rows:le(10)}", "true")]),
        function("and", Type::Boolean, Body::Raw(Kind::Boolean, and))
            .takes(&[boolean("other")])
            .summary("`other` if the subject is true, else false. `other` is evaluated only if needed.")
            .examples(&[("status=204", "${status:ge(200):and(${status:lt(300)})}", "true")]),
        function("or", Type::Boolean, Body::Raw(Kind::Boolean, or))
            .takes(&[boolean("other")])
            .summary("True if the subject is, else `other`. `other` is evaluated only if needed.")
            .examples(&[("", "${tries:isNull():or(${tries:lt(3)})}", "true")]),
        function("not", Type::Boolean, Body::Raw(Kind::Boolean, not))
            .summary("The opposite of the subject. A null subject fails.")
            .examples(&[("filename=a.csv", "${filename:endsWith('.tmp'):not()}", "true")]),
        function("ifElse", Type::String, Body::Raw(Kind::Boolean, if_else))
            .takes(&[text("then"), text("else")])
            .summary("`then` if the subject is true, otherwise `else`, as text. Only the chosen one is evaluated.")
            .examples(&[("rows=1", "${rows:equals(1):ifElse('row', 'rows')}", "row")]),
    ],
};

const fn comparison(name: &'static str, body: Body) -> Function {
    const OPERAND: &[Parameter] = &[number("number")];
    function(name, Type::Boolean, body).takes(OPERAND).on_null(OnNull::False)
}

fn is_empty<'a>(subject: Value<'a>, _: Arguments<'a>) -> Outcome<'a> {
    Ok(subject.into_text().is_none_or(|text| is_blank(&text)).into())
}

/// `String.isBlank`.
pub(super) fn is_blank(text: &str) -> bool {
    text.chars().all(|c| match c {
        '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}' => false,
        '\u{1c}'..='\u{1f}' => true,
        _ => c.is_whitespace(),
    })
}

fn replace_null<'a>(subject: Value<'a>, args: Arguments<'a>) -> Outcome<'a> {
    match subject.into_text() {
        Some(text) => Ok(text.into()),
        None => Ok(args.text(0)?.into()),
    }
}

fn replace_empty<'a>(subject: Value<'a>, args: Arguments<'a>) -> Outcome<'a> {
    replace_null(subject.into_text().filter(|text| !is_blank(text)).into(), args)
}

fn equals<'a>(subject: Value<'a>, args: Arguments<'a>) -> Outcome<'a> {
    if subject.is_null() {
        return Ok(false.into());
    }
    let other = args.value(0)?;
    // A result of exact arithmetic has no spelling of its own to be compared by.
    if let Some(fields) = args.context.fields
        && matches!((&subject, &other), (Value::Exact(_), _) | (_, Value::Exact(_)))
        && let (Ok(Some(left)), Ok(Some(right))) =
            (exact::number(fields, &subject), exact::number(fields, &other))
    {
        return Ok(left.number.compare(&right.number).is_eq().into());
    }
    Ok((compared_form(other) == compared_form(subject)).into())
}

fn compared_form(value: Value<'_>) -> Option<Cow<'_, str>> {
    match value {
        Value::Date(millis) => Value::from(millis).into_text(),
        _ => value.into_text(),
    }
}

fn equals_ignore_case<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    // Java maps one character to one, to upper case and then to lower.
    fn fold(c: char) -> Option<char> {
        let mut upper = c.to_uppercase();
        let upper = if upper.len() == 1 { upper.next()? } else { c };
        upper.to_lowercase().next()
    }
    let same = |other: Cow<str>| subject.chars().map(fold).eq(other.chars().map(fold));
    Ok(args.text(0)?.is_some_and(same).into())
}

fn is_in<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    for index in 0..args.count() {
        if args.text(index)?.is_some_and(|candidate| candidate == subject) {
            return Ok(true.into());
        }
    }
    Ok(false.into())
}

fn compare(subject: Number, args: Arguments<'_>, holds: fn(Ordering) -> bool) -> Outcome<'_> {
    let order = args.number(0)?.and_then(|other| subject.compare(other));
    Ok(order.is_some_and(holds).into())
}

fn and<'a>(subject: Value<'a>, args: Arguments<'a>) -> Outcome<'a> {
    match subject.to_boolean() {
        Some(true) => Ok(args.value(0)?.to_boolean().into()),
        _ => Ok(false.into()),
    }
}

fn or<'a>(subject: Value<'a>, args: Arguments<'a>) -> Outcome<'a> {
    match subject.to_boolean() {
        Some(true) => Ok(true.into()),
        _ => Ok(args.value(0)?.to_boolean().into()),
    }
}

fn not<'a>(subject: Value<'a>, _: Arguments<'a>) -> Outcome<'a> {
    let subject = subject.to_boolean().ok_or_else(EvalError::null_subject)?;
    Ok((!subject).into())
}

fn if_else<'a>(subject: Value<'a>, args: Arguments<'a>) -> Outcome<'a> {
    let branch = usize::from(subject.to_boolean() != Some(true));
    Ok(args.text(branch)?.into())
}
