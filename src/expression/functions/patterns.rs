//! Tests and replacements by regular expression.

use super::prelude::*;
use crate::java::number::trim;
use crate::java::regex::{MatchError, Regex};

pub(super) const FAMILY: Family = Family {
    title: "Regular expressions",
    functions: &[
        function("find", Type::Boolean, Body::Text(|s, args| test(&s, args, Regex::is_match)))
            .takes(&[REGEX])
            .on_null(OnNull::False)
            .summary("Whether `regex` matches anywhere in the subject.")
            .examples(&[("filename=part-12.csv", r"${filename:find('\d+')}", "true")]),
        function("matches", Type::Boolean, Body::Text(|s, args| test(&s, args, Regex::is_whole_match)))
            .takes(&[REGEX])
            .on_null(OnNull::False)
            .summary("Whether `regex` matches the whole subject.")
            .examples(&[("filename=a.csv.gz", r"${filename:matches('.*\.csv')}", "false")]),
        function("replaceFirst", Type::String, Body::Text(|s, args| replace(s, args, Regex::replace_first)))
            .takes(&[REGEX, text("replacement")])
            .summary("The subject with the first match of `regex` replaced. `replacement` is read as in `replaceAll`.")
            .examples(&[("phone=+47 555", r"${phone:replaceFirst('^\+', '00')}", "0047 555")]),
        function("replaceAll", Type::String, Body::Text(|s, args| replace(s, args, Regex::replace_all)))
            .takes(&[REGEX, text("replacement")])
            .summary("The subject with each match of `regex` replaced. In `replacement`, `$1` is a group, `$${name}` a named one, and a backslash makes the next character plain.")
            .examples(&[("name=Lee, Bo", "${name:replaceAll('(.+), (.+)', '$2 $1')}", "Bo Lee")]),
        function("replaceByPattern", Type::String, Body::Text(replace_by_pattern))
            .takes(&[compiled::<Pairs>("pairs")])
            .summary("The text of the first `regex:text` pair that matches the whole subject, or else the subject. Commas separate the pairs, so neither side can hold a comma or a colon. A pair with a bad regex is skipped.")
            .examples(&[("type=image/png", "${type:replaceByPattern('text/.*:doc, image/.*:picture')}", "picture")]),
    ],
};

pub(super) const REGEX: Parameter = compiled::<Regex>("regex");

impl Compile for Regex {
    fn compile(text: &str) -> Result<Regex, String> {
        Regex::new(text).map_err(|error| format!("{}: {error}", quoted(text)))
    }
}

impl From<MatchError> for EvalError {
    fn from(error: MatchError) -> EvalError {
        EvalError::new(error)
    }
}

fn test<'a>(
    subject: &str,
    args: Arguments,
    matches: fn(&Regex, &str) -> Result<bool, MatchError>,
) -> Outcome<'a> {
    let regex = args.compiled::<Regex>(0)?;
    Ok(regex.map_or(Ok(false), |regex| matches(&regex, subject))?.into())
}

type Replacer = fn(&Regex, &str, &str, usize) -> Result<String, MatchError>;

fn replace<'a>(subject: Cow<'a, str>, args: Arguments<'a>, replacer: Replacer) -> Outcome<'a> {
    let regex = args.required::<Regex>(0)?;
    match args.text(1)? {
        Some(template) => Ok(replacer(&regex, &subject, &template, args.context.limit)?.into()),
        None if regex.is_match(&subject)? => {
            Err(args.bad(1, "it is null; for a named group write $${name}"))
        }
        None => Ok(subject.into()),
    }
}

struct Pairs(Vec<(Regex, String)>);

impl Compile for Pairs {
    fn compile(text: &str) -> Result<Pairs, String> {
        let mut pairs = Vec::new();
        for pair in text.trim_end_matches(',').split(',').filter(|_| !trim(text).is_empty()) {
            let mut sides = trim(pair).trim_end_matches(':').split(':');
            let (Some(regex), Some(result)) = (sides.next(), sides.next()) else {
                return Err(format!("expected regex:text, but found {}", quoted(pair)));
            };
            if !trim(regex).is_empty() && !trim(result).is_empty() {
                pairs.extend(Regex::new(regex).ok().map(|regex| (regex, result.to_owned())));
            }
        }
        Ok(Pairs(pairs))
    }
}

fn replace_by_pattern<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    for (regex, result) in args.compiled::<Pairs>(0)?.iter().flat_map(|pairs| &pairs.0) {
        if regex.is_whole_match(&subject)? {
            return Ok(result.clone().into());
        }
    }
    Ok(subject.into())
}
