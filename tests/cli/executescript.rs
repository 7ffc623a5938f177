use crate::support::{Run, Sandbox, frame, wait_until};

fn execute(sandbox: &Sandbox, words: &[&str], attributes: &[(&str, &str)]) -> Run {
    sandbox.cmd("executescript").args(words).stdin(frame(attributes, "content")).run()
}

#[test]
fn each_argument_stays_one_and_no_shell_sees_it() {
    let (sandbox, value) = (Sandbox::new(), "a b; $(touch hit) 'c'\n*");
    let run =
        execute(&sandbox, &["-P", "--", "printf", "[%s]", "${v}", "${none}"], &[("v", value)]);
    assert_eq!(run.ok(), format!("[{value}][]"));
    assert!(sandbox.files(".").is_empty());
}

#[test]
fn attributes_arrive_under_a_prefix_and_overwrite_no_variable() {
    let script = r#"echo "$TZ $FLOWFILE_ATTR_TZ $FLOWFILE_ATTR_a_b"; cat "$FLOWFILE_ATTRIBUTES""#;
    let attributes = [("TZ", "theirs"), ("PATH", "/nowhere"), ("a.b", "dotted"), ("nul", "\0")];
    let said = execute(&Sandbox::new(), &["-P", "--", "sh", "-c", script], &attributes).ok();
    let (variables, json) = said.split_once('\n').unwrap();
    assert_eq!(variables, "UTC theirs dotted");
    assert_eq!(json.parse::<serde_json::Value>().unwrap()["nul"], "\0");
}

#[test]
fn attributes_are_set_by_lines_or_by_json() {
    let set = |text: &str| {
        let words = ["--", "sh", "-c", r#"printf %s "$0" > "$FLOWFILE_SET""#, text];
        execute(&Sandbox::new(), &words, &[("old", "1")])
    };
    let by_lines = &set("a=b=c\nold=2\n").frames()[0];
    assert_eq!((by_lines.get("a"), by_lines.get("old")), (Some("b=c"), Some("2")));
    let by_json = &set(r#"{"a": "x\ny", "old": null}"#).frames()[0];
    assert_eq!((by_json.get("a"), by_json.get("old")), (Some("x\ny"), None));
    set("uuid=1").ends(1, "FLOWFILE_SET");
    set("flowfile.receipt=end").ends(1, "FLOWFILE_SET");
    set("words").ends(1, "line 1 is not NAME=VALUE");
}

#[test]
fn a_bad_exit_fails_that_flowfile_with_what_the_script_said() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a", "bad").write("in/b", "good");
    let run = sandbox.sh("getfile in | executescript -P --failure errors -- \
        sh -c 'grep good || { echo half; echo no luck >&2; exit 4; }'");
    assert_eq!(run.ends(1, "a: sh exited with status 4: no luck").text(), "good\n");
    assert_eq!(sandbox.kept("errors")[0].text(), "bad");
    sandbox.sh("executescript -- no-such-program").ends(2, "cannot find the program");
}

#[test]
fn a_time_out_ends_the_script_and_what_it_started() {
    let sandbox = Sandbox::new();
    let words = ["--timeout", "2s", "--", "sh", "-c", "sleep 600 & echo $! > pid; wait"];
    execute(&sandbox, &words, &[("k", "v")]).ends(1, "timed out (--timeout)");
    let state = format!("/proc/{}/stat", sandbox.text("pid").trim());
    let has_gone = || std::fs::read_to_string(&state).map_or(true, |it| it.contains(") Z "));
    wait_until("the script's child has gone", has_gone);
}

#[test]
fn jobs_run_together_and_keep_their_order() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a", "1").write("in/b", "2");
    // The first can end only after the second has.
    let script =
        "if [ $0 = a ]; then until [ -e b-ended ]; do sleep 0.01; done; fi; cat; touch $0-ended";
    let flow = format!(
        "executescript in/a in/b --jobs 2 --timeout 60s -- sh -c '{script}' '${{filename}}'"
    );
    assert_eq!(sandbox.sh(&flow).ok(), "12");
}

#[test]
fn large_content_never_deadlocks() {
    for (program, size) in [("cat", "30000000"), ("true", "0"), ("head -c 5", "5")] {
        let flow = format!("head -c 30000000 /dev/zero | executescript -- {program} | wc -c");
        assert_eq!(Sandbox::new().capped(64, &flow).ok().trim(), size);
    }
}
