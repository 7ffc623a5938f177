//! The results observed from NiFi, in tests/conformance/expression.jsonl.

use serde_json::Value;

use super::eval;
use crate::support::cases;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Answer<'a> {
    Gives(&'a str),
    /// Refused before any input is read.
    Invalid,
    Fails,
}

use Answer::*;

/// The cases that contradict the design.
const EXCEPTIONS: &[(&str, Answer)] = &[
    // Every FlowFile has uuid, filename, path and six properties, which `.*` matches too.
    ("count-17", Gives("15")),
    // The name of a group may hold an underscore.
    ("regex-named-group-7", Gives("true")),
];

/// What a user would want in the cases marked as accidents of NiFi. In those that are not here,
/// NiFi crashes on a null argument, and we fail with a message that names it.
const CORRECTED_QUIRKS: &[(&str, Answer)] = &[
    ("substring-18", Gives("")),
    ("substring-24", Gives("a")),
    ("and-7", Gives("false")),
    ("toNumber-8", Gives("1000")),
    ("toDecimal-5", Gives("1000.0")),
    ("toRadix-13", Gives("-000ff")),
    ("literal-10", Gives("")),
    ("literal-11", Gives("true")),
    ("literal-12", Gives("")),
    ("join-6", Gives("redgreen")),
    ("name-40", Gives("")),
    ("string-5", Gives(r#"say "hi""#)),
    ("string-33", Gives("dir\\cat")),
    ("string-34", Gives("a\n'b")),
    ("comment-12", Gives("CAT")),
    ("arithmetic-13", Fails),
    ("arithmetic-14", Fails),
    ("arithmetic-15", Fails),
    ("coercion-20", Gives("2024")),
    ("short-circuit-5", Gives("false")),
    ("date-parse-34", Gives("2031-08-17 01:45:00.000")),
    ("date-parse-57", Gives("2031-08-17 00:00:00.000")),
    ("formatInstant-7", Gives("2024")),
    ("plusInstantDuration-14", Gives("2024-03-11T12:34:56.789Z")),
    ("isValidInstant-9", Gives("false")),
    ("regex-replacement-21", Gives("-a-😀-")),
    ("jsonpath-slice-12", Gives("[10,30,50]")),
    ("jsonpath-slice-14", Gives("[20,30,40]")),
    ("jsonpath-value-1", Gives("2.50")),
    ("jsonpath-value-2", Gives(r#"{"v":2.50}"#)),
    ("jsonpath-value-3", Gives("1e3")),
    ("jsonpath-value-4", Gives("12345678.9")),
    ("jsonpath-value-18", Fails),
    (
        "jsonPathDelete-4",
        Gives(r#"{"id":7,"tags":["p"],"geo":{"lat":1.5},"rows":[{"k":1,"l":[]},{"k":2,"l":[0]}]}"#),
    ),
    ("jsonPathDelete-19", Gives(r#"{"p":1.10}"#)),
    (
        "jsonPathPut-4",
        Gives(
            r#"{"id":7,"tags":["p","q"],"geo":{"lat":1.5,"lon":2.25},"rows":[{"k":1,"l":[]},{"k":2,"l":[0]}]}"#,
        ),
    ),
    (
        "jsonPathPut-5",
        Gives(
            r#"{"id":7,"tags":["p","q"],"geo":{"lat":1.5,"ok":true},"rows":[{"k":1,"l":[]},{"k":2,"l":[0]}]}"#,
        ),
    ),
];

fn listed(list: &[(&str, Answer<'static>)], case: &Value) -> Option<Answer<'static>> {
    list.iter().find(|(id, _)| case["id"] == *id).map(|(_, answer)| *answer)
}

fn observed(case: &Value) -> Answer<'_> {
    match case["result"].as_str() {
        Some(result) => Gives(result),
        None if case["error"] == "invalid" => Invalid,
        None => Fails,
    }
}

fn complaint(case: &Value) -> Option<String> {
    let wanted =
        listed(EXCEPTIONS, case).or(listed(CORRECTED_QUIRKS, case)).unwrap_or(observed(case));
    let pairs = case["attrs"].as_object().into_iter().flatten();
    let pairs: Vec<_> =
        pairs.map(|(name, value)| format!("{name}={}", value.as_str().unwrap())).collect();
    let run = eval(case["expr"].as_str()?, &Vec::from_iter(pairs.iter().map(String::as_str)));
    let text = run.text();
    let is_right = match wanted {
        Gives(result) => run.status == 0 && text.strip_suffix('\n') == Some(result),
        Invalid => run.status == 2 && run.stderr.contains('^'),
        // A mistake that no input could fix may be refused at the start.
        Fails => matches!(run.status, 1 | 2) && text.is_empty(),
    };
    let (id, expression) = (&case["id"], &case["expr"]);
    (!is_right)
        .then(|| format!("{id} {expression}: wanted {wanted:?}, got {text:?} {}", run.stderr))
}

#[test]
fn every_case_gives_the_result_of_nifi_or_the_listed_one() {
    let complaints: Vec<_> = cases("expression").iter().filter_map(complaint).collect();
    assert!(complaints.is_empty(), "{} cases:\n{}", complaints.len(), complaints.join("\n"));
}

#[test]
fn the_quirks_are_corrected_and_nothing_else_is_listed_as_one() {
    for case in cases("expression") {
        let is_crash = observed(&case) == Fails
            && case["quirk"].as_str().is_some_and(|quirk| quirk.contains("NullPointerException"));
        let is_listed = listed(CORRECTED_QUIRKS, &case).is_some();
        assert_eq!(is_listed || is_crash, case.get("quirk").is_some(), "{case}");
    }
}
