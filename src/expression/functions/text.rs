//! Building new text from the subject.

use super::prelude::*;
use super::search::{offset_of, slice, units};
use crate::java::number;

pub(super) const FAMILY: Family = Family {
    title: "Changing text",
    functions: &[
        function("literal", Type::String, Body::Source(|args| Ok(args.text(0)?.into())))
            .takes(&[text("value")])
            .summary("`value` as text, to start a chain with. A Date loses its milliseconds.")
            .examples(&[("", "${literal(2):multiply(21)}", "42")]),
        function("toString", Type::String, Body::Text(|s, _| Ok(s.into())))
            .summary("The subject as it prints.")
            .examples(&[("rows=007", "${rows:toNumber():toString()}", "7")]),
        function("toUpper", Type::String, Body::Text(|s, _| Ok(s.to_uppercase().into())))
            .summary("The subject in upper case.")
            .examples(&[("street=Hauptstraße", "${street:toUpper()}", "HAUPTSTRASSE")]),
        function("toLower", Type::String, Body::Text(|s, _| Ok(s.to_lowercase().into())))
            .summary("The subject in lower case.")
            .examples(&[("filename=People.CSV", "${filename:toLower()}", "people.csv")]),
        function("trim", Type::String, Body::Text(trim))
            .summary("The subject without spaces and control characters at its ends. Other Unicode blanks stay.")
            .examples(&[("", "${literal('  two words '):trim()}", "two words")]),
        function("append", Type::String, Body::Raw(Kind::Any, |s, args| concatenate(s, args.value(0)?)))
            .takes(&[text("text")])
            .summary("The subject followed by `text`. Null on either side counts as empty.")
            .examples(&[("filename=a.csv", "${filename:append('.gz')}", "a.csv.gz")]),
        function("prepend", Type::String, Body::Raw(Kind::Any, |s, args| concatenate(args.value(0)?, s)))
            .takes(&[text("text")])
            .summary("`text` followed by the subject. Null on either side counts as empty.")
            .examples(&[("filename=a.csv", "${filename:prepend('old-')}", "old-a.csv")]),
        function("replace", Type::String, Body::Text(replace))
            .takes(&[text("text"), text("replacement")])
            .summary("The subject with each `text` replaced. Both arguments are literal.")
            .examples(&[("topic=eu.orders.v2", "${topic:replace('.', '/')}", "eu/orders/v2")]),
        function("padLeft", Type::String, Body::Text(pad_left))
            .takes(PADDING)
            .summary("The subject with `padding` before it, up to `length`. The default padding is `_`. As in NiFi, a `length` that is null or beyond 32 bits changes nothing.")
            .examples(&[("part=7", "${part:padLeft(4, '0')}", "0007")]),
        function("padRight", Type::String, Body::Text(pad_right))
            .takes(PADDING)
            .summary("The subject with `padding` after it, up to `length`. It is otherwise like `padLeft`.")
            .examples(&[("code=ab", "${code:padRight(5)}", "ab___")]),
        function("repeat", Type::String, Body::Text(repeat))
            .takes(&[number("count"), number("most").optional()])
            .on_null(OnNull::Empty)
            .dry_run_on("")
            .summary("`count` copies of the subject, or a random number from `count` to `most`. `count` must be at least 1.")
            .examples(&[("", "${literal('-='):repeat(3)}", "-=-=-=")]),
        function("evaluateELString", Type::String, Body::Text(evaluate))
            .reads(Reads::Anything)
            .summary("The result of the subject, evaluated as a template. The subject is data, so it cannot read the environment or parameters, and its work is limited.")
            .examples(&[("greeting=Hello ${who}\nwho=world", "${greeting:evaluateELString()}", "Hello world")]),
    ],
};

const PADDING: &[Parameter] = &[number("length"), text("padding").optional()];

fn trim<'a>(subject: Cow<'a, str>, _: Arguments<'a>) -> Outcome<'a> {
    let start = subject.find(|c| c > ' ').unwrap_or(0);
    let end = start + number::trim(&subject).len();
    Ok(slice(subject, start..end))
}

fn concatenate<'a>(first: Value<'a>, second: Value<'a>) -> Outcome<'a> {
    let mut text = first.into_text().unwrap_or_default().into_owned();
    second.write(&mut text);
    Ok(text.into())
}

fn replace<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    let (old, new) = (args.required_text(0)?, args.required_text(1)?);
    if let Some(growth @ 1..) = new.len().checked_sub(old.len()) {
        let added = subject.matches(&*old).count().saturating_mul(growth);
        args.context.admit(added.saturating_add(subject.len()))?;
    }
    Ok(subject.replace(&*old, &new).into())
}

fn pad_left<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    Ok((padding(&subject, args)? + &subject).into())
}

fn pad_right<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    let padding = padding(&subject, args)?;
    Ok((subject.into_owned() + &padding).into())
}

fn padding(subject: &str, args: Arguments) -> Result<String, EvalError> {
    let length = args.whole(0)?.filter(|length| i32::try_from(*length).is_ok());
    let missing = (length.unwrap_or(0) - units(subject)).max(0);
    let pattern = args.text(1)?.filter(|pattern| !pattern.is_empty());
    let pattern = pattern.as_deref().unwrap_or("_");
    let copies = (missing / units(pattern)) as usize;
    let partial = &pattern[..offset_of(pattern, missing % units(pattern)).unwrap_or(0)];
    args.context.admit(copies * pattern.len() + partial.len() + subject.len())?;
    Ok(pattern.repeat(copies) + partial)
}

fn repeat<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    let least = args.required_whole(0)?;
    if least < 1 {
        return Err(args.bad(0, &format!("{least} is less than 1")));
    }
    let count = match args.count() {
        1 => least,
        _ => match args.required_whole(1)? {
            most if most >= least => fastrand::i64(least..=most),
            most => return Err(args.bad(1, &format!("{most} is less than the count of {least}"))),
        },
    };
    let count = usize::try_from(count).unwrap_or(usize::MAX);
    args.context.admit(subject.len().saturating_mul(count))?;
    Ok(subject.repeat(count).into())
}

fn evaluate<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    Ok(args.context.evaluate_data(&subject, args.call.depth)?.into())
}
