//! `evaluatejsonpath`.

use crate::splitjson::conformance::{assert_route, input_of};
use crate::support::{Run, Sandbox, cases};
use crate::text_cases::arguments_of;

#[test]
fn every_case_passes() {
    let cases = cases("evaluatejsonpath");
    assert_eq!(cases.len(), 56);
    for case in &cases {
        let (sandbox, flags) = (Sandbox::new(), arguments_of(case));
        let folders = ["--unmatched", "unmatched", "--failure", "failure"];
        let run =
            sandbox.cmd("evaluatejsonpath").args(folders).args(&flags).stdin(input_of(case)).run();
        // The one exception: NiFi accepts a processor with no path at all, which does nothing.
        if case["error"] == "invalid" || flags.is_empty() {
            assert_eq!(run.status, 2, "{case}");
            continue;
        }
        let routes = case.get("wanted").unwrap_or(&case["routes"]);
        assert_eq!(
            run.status,
            i32::from(routes.get("failure").is_some()),
            "{case}: {}",
            run.stderr
        );
        assert_route(case, &routes["matched"], &run.frames());
        assert_route(case, &routes["unmatched"], &sandbox.kept("unmatched"));
        let mut failures = sandbox.kept("failure");
        for failure in &mut failures {
            failure.attributes.retain(|name, _| !name.starts_with("failure."));
        }
        assert_route(case, &routes["failure"], &failures);
    }
}

fn evaluate(args: &[&str], input: impl AsRef<[u8]>) -> Run {
    Sandbox::new().cmd("evaluatejsonpath").args(args).stdin(input).run()
}

#[test]
fn plain_input_is_framed_with_its_content_untouched() {
    let input = "\u{feff}{\r\n \"a\": [{\"k\": 1, \"k\": \"é\"}]\r\n}\r\n";
    let frames = evaluate(&["v=$.a[?(@.k == 'é')].k", "--return-type", "JSON"], input).frames();
    assert_eq!((frames[0].get("v"), frames[0].text().as_str()), (Some(r#"["é"]"#), input));
    assert_eq!(evaluate(&["--content", "a[0]"], input).ok(), r#"{"k":"é"}"#);
}

#[test]
fn content_that_is_not_found_fails_unless_it_has_a_folder() {
    assert_eq!(evaluate(&["--content", "b"], "{}").ends(1, "--unmatched DIR").text(), "");
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.sh("echo '{ }' | evaluatejsonpath --content b --unmatched rest").ok(), "");
    assert_eq!(sandbox.kept("rest")[0].text(), "{ }\n");
}

#[test]
fn messages_name_the_flag_that_helps() {
    evaluate(&["v=$.a"], r#"{"a":[]}"#).ends(1, "--return-type json");
    evaluate(&["v=$.a"], "{}\n{}\n").ends(1, "line 2, column 1").says("splittext");
    evaluate(&["v=$.a", "--not-found", "warn"], "{}")
        .ends(0, "warning: the path $.a finds nothing");
    evaluate(&["v=$.a[*].n.sum()"], r#"{"a":[{"n":1}]}"#).ends(1, "as in $.sum(");
}

#[test]
fn bad_usage_is_refused_before_any_input() {
    evaluate(&["$.a"], "{}").ends(2, "NAME=PATH");
    evaluate(&["v=$.a", "--content", "$.b"], "{}").ends(2, "either");
    evaluate(&["uuid=$.a"], "{}").ends(2, "read-only");
    evaluate(&["v=$.a["], "{}").ends(2, "v: at character 5 of the path");
    evaluate(&["v=$.a", "-P"], "{}").ends(2, "attributes");
}
