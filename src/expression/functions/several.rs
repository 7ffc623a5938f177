//! Subjects that have several values, and the functions that make one result of them.

use super::patterns::REGEX;
use super::prelude::*;
use crate::java::number::trim;
use crate::java::regex::Regex;

pub(super) const FAMILY: Family = Family {
    title: "Several values",
    functions: &[
        function("anyAttribute", Type::String, Body::Several(Quantifier::Any, named))
            .takes(NAMES)
            .reads(Reads::Named)
            .summary("Whether the calls that follow hold for one of these attributes. The names are constants, and a missing attribute is null.")
            .examples(&[("to=ada\ncc=", "${anyAttribute('to', 'cc'):isEmpty()}", "true")]),
        function("allAttributes", Type::String, Body::Several(Quantifier::All, named))
            .takes(NAMES)
            .reads(Reads::Named)
            .summary("Whether the calls that follow hold for each of these attributes. They may end in `join` or `count` instead.")
            .examples(&[("to=ada\ncc=", "${allAttributes('to', 'cc'):isEmpty()}", "false")]),
        function("anyMatchingAttribute", Type::String, Body::Several(Quantifier::Any, matching))
            .takes(REGEXES)
            .reads(Reads::Anything)
            .summary("As `anyAttribute`, for those whose whole name matches a `regex`. Properties count, and environment variables do not.")
            .examples(&[("http.code=503", r"${anyMatchingAttribute('http\..*'):ge(500)}", "true")]),
        function("allMatchingAttributes", Type::String, Body::Several(Quantifier::All, matching))
            .takes(REGEXES)
            .reads(Reads::Anything)
            .summary("As `allAttributes`, for those whose whole name matches a `regex`. If none does, the calls run once, on null.")
            .examples(&[("tag.1=red\ntag.2=big", "${allMatchingAttributes('tag.*'):join('+')}", "red+big")]),
        function("anyDelineatedValue", Type::String, Body::Several(Quantifier::Any, pieces))
            .takes(PIECES)
            .summary("Whether the calls that follow hold for one of the pieces of `text` between matches of `regex`. Empty pieces at the end are left out.")
            .examples(&[("roles=dev,ops", "${anyDelineatedValue(${roles}, ','):equals('ops')}", "true")]),
        function("allDelineatedValues", Type::String, Body::Several(Quantifier::All, pieces))
            .takes(PIECES)
            .summary("Whether the calls that follow hold for each piece of `text` between matches of `regex`. They may end in `join` or `count` instead.")
            .examples(&[("ports=80|443", r"${allDelineatedValues(${ports}, '\|'):lt(1024)}", "true")]),
        function("join", Type::String, Body::Reduce(join))
            .takes(&[text("separator")])
            .summary("The values, with `separator` between them. Like `count`, it must be the last call; `literal` carries its result on.")
            .examples(&[("roles=dev,ops", "${allDelineatedValues(${roles}, ','):toUpper():join(' ')}", "DEV OPS")]),
        function("count", Type::Whole, Body::Reduce(count))
            .summary("The number of values that are neither null nor a false Boolean.")
            .examples(&[("sizes=3,14,15", "${allDelineatedValues(${sizes}, ','):gt(9):count()}", "2")]),
    ],
};

const NAMES: &[Parameter] = &[compiled::<Name>("name").one_or_more().fixed()];
const REGEXES: &[Parameter] = &[REGEX.one_or_more().fixed()];
const PIECES: &[Parameter] = &[text("text"), REGEX];

struct Name(String);

impl Compile for Name {
    fn compile(name: &str) -> Result<Name, String> {
        if trim(name).is_empty() { Err("it is blank".to_owned()) } else { Ok(Name(name.into())) }
    }
}

fn named(args: Arguments, visit: Visitor) -> Result<(), EvalError> {
    for index in 0..args.count() {
        if !visit(args.context.look_up(&args.required::<Name>(index)?.0))? {
            break;
        }
    }
    Ok(())
}

fn matching(args: Arguments, visit: Visitor) -> Result<(), EvalError> {
    let scope = args.context.scope;
    let names = scope.names();
    for index in 0..args.count() {
        let regex = args.required::<Regex>(index)?;
        for name in &names {
            if regex.is_whole_match(name)? && !visit(scope.get(name).into())? {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// The pieces of `String.split`, one at a time.
fn pieces(args: Arguments, visit: Visitor) -> Result<(), EvalError> {
    let (Some(text), Some(regex)) = (args.text(0)?, args.compiled::<Regex>(1)?) else {
        return Ok(());
    };
    if text.is_empty() {
        return visit(Value::EMPTY).map(drop);
    }
    let mut delimiters = regex.matches(&text);
    // Empty pieces wait for one that is not, so that those at the end are left out.
    let (mut start, mut waiting) = (0, 0);
    while start < text.len() {
        let delimiter = match delimiters.next_match()?.map(|groups| groups.range()) {
            Some(range) if range.end == 0 => continue,
            range => range.unwrap_or(text.len()..text.len()),
        };
        let piece = &text[start..delimiter.start];
        start = delimiter.end;
        if piece.is_empty() {
            waiting += 1;
            continue;
        }
        for piece in std::iter::repeat_n("", std::mem::take(&mut waiting)).chain([piece]) {
            if !visit(Cow::Borrowed(piece).into())? {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn join<'a>(total: Value<'static>, value: Value<'a>, args: Arguments<'a>) -> Outcome<'static> {
    let mut joined = String::new();
    if let Some(so_far) = total.into_text() {
        joined = so_far.into_owned();
        args.value(0)?.write(&mut joined);
    }
    value.write(&mut joined);
    args.context.admit(joined.len())?;
    Ok(joined.into())
}

fn count<'a>(total: Value<'static>, value: Value<'a>, _: Arguments<'a>) -> Outcome<'static> {
    let counts = !matches!(value, Value::Null | Value::Boolean(false));
    Ok((total.to_number()?.map_or(0, |total| total.to_whole()) + i64::from(counts)).into())
}
