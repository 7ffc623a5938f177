//! NiFi's observed results for SplitJson.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::{Frame, Sandbox, case_bytes, cases, frame};
use crate::text_cases::arguments_of;

/// The splits of the quirks that record no wanted result. Each loses nothing.
const OUR_SPLITS: [(&str, &[&str]); 3] = [
    (r#"[{"a":1,"b":2,"a":3}]"#, &[r#"{"a":1,"b":2,"a":3}"#]),
    ("[1,2]\n[3,4]\n", &["1", "2", "3", "4"]),
    ("{\"r\":[\"a\"]}\n{\"r\":[\"b\"]}\n", &["a", "b"]),
];

fn attributes_of<'a>(case: &'a Value, more: &'a Value) -> BTreeMap<&'a str, &'a str> {
    let given = [&case["attrs"], more].into_iter().filter_map(Value::as_object).flatten();
    let given = given.map(|(name, value)| (name.as_str(), value.as_str().unwrap()));
    [("filename", "input"), ("path", "./")].into_iter().chain(given).collect()
}

/// The FlowFile that a case starts from.
pub fn input_of(case: &Value) -> Vec<u8> {
    let content = case_bytes(case, "input");
    frame(&Vec::from_iter(attributes_of(case, &Value::Null)), content)
}

/// Holds `frames` against the FlowFiles of one of a case's routes.
pub fn assert_route(case: &Value, route: &Value, frames: &[Frame]) {
    let expected = route.as_array().map_or(&[][..], Vec::as_slice);
    assert_eq!(frames.len(), expected.len(), "{case}");
    for (frame, expected) in frames.iter().zip(expected) {
        let is_recorded = |name: &str| {
            !matches!(name, "uuid" | "fragment.identifier") && !name.starts_with("flowfile.")
        };
        let attributes = frame.attributes.iter().map(|(name, value)| (&**name, &**value));
        let attributes: BTreeMap<_, _> = attributes.filter(|(name, _)| is_recorded(name)).collect();
        assert_eq!(attributes, attributes_of(case, &expected["attrs"]), "{case}");
        assert_eq!(frame.text(), expected["content"], "{case}");
    }
}

#[test]
fn every_case_passes() {
    let (sandbox, cases) = (Sandbox::new(), cases("splitjson"));
    assert_eq!(cases.len(), 189);
    for case in &cases {
        let run = sandbox.cmd("splitjson").args(arguments_of(case)).stdin(input_of(case)).run();
        let routes = case.get("wanted").unwrap_or(&case["routes"]);
        let status = match routes.get("failure") {
            _ if case["error"] == "invalid" => 2,
            failure => i32::from(failure.is_some()),
        };
        assert_eq!(run.status, status, "{case}: {}", run.stderr);
        match OUR_SPLITS.iter().find(|(input, _)| case["input"] == *input) {
            Some((_, ours)) => assert_eq!(super::contents(&run), *ours),
            None => assert_route(case, &routes["split"], &run.frames()),
        }
    }
}
