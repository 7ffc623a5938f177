//! `routeonattribute`.

use crate::support::{Frame, Sandbox, frame};

/// Routes the FlowFiles 1 to 4, which have that number as their content and as `n`.
fn route(sandbox: &Sandbox, args: &str) -> Vec<String> {
    let stream = ["1", "2", "3", "4"].map(|n| frame(&[("n", n)], n)).concat();
    let run = sandbox.script(&format!("routeonattribute {args}")).stdin(stream).run();
    run.ok();
    routes(run.frames())
}

fn routes(frames: Vec<Frame>) -> Vec<String> {
    let route = |f: &Frame| format!("{} {}", f.text(), f.get("RouteOnAttribute.Route").unwrap());
    frames.iter().map(route).collect()
}

#[test]
fn passes_on_what_matches() {
    let sandbox = Sandbox::new();
    assert_eq!(route(&sandbox, "'${n:gt(2)}'"), ["3 matched", "4 matched"]);
    assert_eq!(route(&sandbox, "--invert ' ${n:gt(2)} '"), ["1 matched", "2 matched"]);
    assert!(route(&sandbox, "'${n:gt(0):and(${missing})}'").is_empty());
}

#[test]
fn each_true_route_keeps_its_own_copy() {
    let sandbox = Sandbox::new();
    let args = "'${n:equals(4)}' --route '${n:gt(2)}' out/big/ --route '${n:in(2, 4)}' even \
        --route '${n:equals(2)}' even --unmatched rest";
    assert_eq!(route(&sandbox, args), ["4 matched"]);
    assert_eq!(routes(sandbox.kept("out/big")), ["3 big", "4 big"]);
    assert_eq!(routes(sandbox.kept("even")), ["2 even", "4 even"]);
    assert_eq!(routes(sandbox.kept("rest")), ["1 unmatched"]);
}

#[test]
fn without_an_expression_what_no_route_takes_goes_on_or_is_kept() {
    let sandbox = Sandbox::new();
    assert_eq!(route(&sandbox, "--route '${n:gt(1)}' big"), ["1 unmatched"]);
    assert!(route(&sandbox, "--route '${n:gt(1)}' big --unmatched rest").is_empty());
    assert_eq!(routes(sandbox.kept("rest")), ["1 unmatched"]);
}

#[test]
fn plain_input_stays_plain_and_is_kept_whole() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "a\n").write("b.txt", "b\n");
    let script = r#"routeonattribute --route '${filename:endsWith("csv")}' csv a.csv b.txt"#;
    assert_eq!(sandbox.sh(script).ok(), "b\n");
    assert_eq!(routes(sandbox.kept("csv")), ["a\n csv"]);
    let script =
        "echo piped | routeonattribute '${fileSize:equals(6)}' --route '${x:isNull()}' all";
    assert_eq!(sandbox.sh(script).ok(), "piped\n");
    assert_eq!(routes(sandbox.kept("all")), ["piped\n all"]);
}

#[test]
fn a_flowfile_that_fails_goes_to_no_route() {
    let sandbox = Sandbox::new();
    let script = "echo x | routeonattribute --failure errors --route '${x:isNull()}' first \
        --route '${x:not()}' second";
    sandbox.sh(script).ends(1, "route second: not(): the subject is null");
    assert!(sandbox.files("first").is_empty());
    assert_eq!(sandbox.kept("errors")[0].text(), "x\n");
}

#[test]
fn a_route_that_cannot_be_written_ends_the_run() {
    let sandbox = Sandbox::new();
    sandbox.write("taken", "");
    sandbox.sh("echo x | routeonattribute --route '${x:isNull()}' taken").ends(3, "taken");
}

#[test]
fn anything_but_one_test_is_refused() {
    for (args, message) in [
        ("'${n}'", "found a String; end it in a test"),
        ("true", "in single quotes"),
        ("'${n:gt(1)} && ${n:lt(3)}'", "and() and or()"),
        ("'${n:gt(1)'", "never closed"),
        ("--route big '${n:gt(1)}'", "--route: "),
        ("--route '${n:gt(1)}' ''", "DIR is empty"),
        ("--invert --route '${n:gt(1)}' big", "--invert needs an EXPR"),
        ("", "<EXPR>"),
    ] {
        Sandbox::new().sh(&format!("routeonattribute {args}")).ends(2, message);
    }
}
