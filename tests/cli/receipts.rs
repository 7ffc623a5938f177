//! No source is settled unless its data is safe. Every flow runs under plain `sh`.

use crate::support::{Run, Sandbox, wait_until};

fn with_two_tables() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_table("in/a.csv", 3).write_table("in/b.csv", 3);
    sandbox
}

fn flow(middle: &str) -> String {
    format!("getfile in --receipts | {middle} | ackfile in --move-to done")
}

#[track_caller]
fn settles_nothing(middle: &str, status: i32, saying: &str) {
    let sandbox = with_two_tables();
    sandbox.script(&flow(middle)).env("FLOWFILE_FAILURE", "errors").run().ends(status, saying);
    assert_eq!(sandbox.files("in"), ["a.csv", "b.csv"], "{middle}");
}

#[test]
fn a_mistake_in_the_middle_settles_nothing() {
    let sink = "putfile out --name '${uuid}'";
    for (middle, status, saying) in [
        ("csv2json --ndjsno", 3, "--ndjson"),
        ("csv2jsno", 3, "not found"),
        ("csv2json | splitjson -p '$.[?('", 3, "end-of-run receipt did not arrive"),
        ("csv2json | splitjson -p '$..rwos'", 1, "has selected nothing so far"),
        ("executescript -- sh -c nosuchprogram", 3, "status 127"),
        ("csv2json -P", 3, "a receipt has reached plain output"),
        ("head -c 100", 3, "frame 1"),
        ("putfile first", 3, "give that sink --tee"),
    ] {
        settles_nothing(&format!("{middle} | {sink}"), status, saying);
    }
}

#[test]
fn data_that_is_stored_nowhere_settles_nothing() {
    settles_nothing("csv2json", 1, "its data reached ackfile undelivered");
    settles_nothing("putfile out --tee | csv2json", 1, "undelivered");
    settles_nothing("csv2json | es-put --index i --dry-run", 3, "end-of-run receipt");
    settles_nothing("updateattribute --delete 'abs.*' | putfile in", 1, "is the source itself");
    settles_nothing("routeonattribute '${filename:isNull()}' | putfile out", 1, "--allow-empty");
}

#[test]
fn files_that_are_dropped_whole_need_allow_empty() {
    let sandbox = with_two_tables();
    let dropping = flow("routeonattribute '${filename:isNull()}' | putfile out");
    sandbox.sh(&format!("{dropping} --allow-empty")).ok();
    assert_eq!(sandbox.files("done"), ["a.csv", "b.csv"]);
}

#[test]
fn a_failure_withholds_only_its_own_source_and_only_unless_kept() {
    let sandbox = with_two_tables();
    sandbox.write_old("in/ab.csv", "id\n1\n2,extra\n3\n4\n5\n");
    let converting = flow("csv2json | putfile out");
    sandbox
        .sh(&converting)
        .ends(1, "ab.csv stays: csv2json: a failure was not kept")
        .says("--id-field");
    assert_eq!(sandbox.files("in"), ["ab.csv"]);
    sandbox.script(&converting).env("FLOWFILE_FAILURE", "errors").run().ends(1, "1 failure");
    assert_eq!(sandbox.files("done"), ["a.csv", "ab.csv", "b.csv"]);
    assert_eq!(sandbox.kept("errors")[0].text(), "id\n2,extra\n");
}

#[test]
fn an_ignored_conflict_leaves_its_source() {
    let sandbox = with_two_tables();
    sandbox
        .write("out/a.csv", "other")
        .sh(&flow("putfile out --conflict ignore"))
        .ends(1, "ignored");
    assert_eq!(sandbox.files("in"), ["a.csv"]);
}

#[test]
fn every_companion_passes_receipts_on() {
    let sandbox = with_two_tables();
    let middle = r#"putfile copies --tee | replacetext -s age -r years | updaterecord 'years=1' |
        executescript --jobs 2 -- cat | flowcat | splittext --header-lines 1 |
        extracttext 'first=\n(\w)' | csv2json | splitjson | evaluatejsonpath 'id=$.id' |
        updateattribute 'filename=${id}.json' |
        routeonattribute '${first:equals("a")}' --unmatched routed | putfile out"#;
    sandbox.sh(&flow(middle)).ok();
    assert_eq!(sandbox.files("done"), ["a.csv", "b.csv"]);
    assert_eq!(sandbox.text("out/a-2.json"), r#"{"id":"a-2","years":"1"}"#);
    assert_eq!((sandbox.files("out").len(), sandbox.kept("routed").len()), (3, 3));
}

#[test]
fn a_stream_cut_between_frames_is_not_taken_for_a_whole_run() {
    let sandbox = with_two_tables();
    let stream = sandbox.sh("getfile in --receipts").stdout;
    let last_frame = memchr::memmem::rfind(&stream, b"NiFiFF3").unwrap();
    let run =
        sandbox.script("putfile out | ackfile in --delete").stdin(&stream[..last_frame]).run();
    run.ends(3, "the end-of-run receipt did not arrive");
}

fn on_a_full_disk(content: String, middle: &str) -> (Sandbox, Run) {
    let sandbox = Sandbox::new();
    let script = format!("export FLOWFILE_FAILURE=errors; {}", flow(middle));
    let run = sandbox.write_old("in/a.csv", content).cramped(&script);
    assert_eq!(sandbox.files("in"), ["a.csv"]);
    (sandbox, run)
}

#[test]
fn a_full_disk_is_an_outage() {
    let table = |rows| format!("id\n{}", "0123456789\n".repeat(rows));
    for (content, middle, saying) in [
        (table(300_000), "TMPDIR=small csv2json | putfile out", "cannot spool content in small"),
        (table(20_000) + "\"open", "csv2json --failure small | putfile out", "small/csv2json"),
        (table(20_000), "putfile small", "cannot write small/a.csv"),
    ] {
        let (sandbox, run) = on_a_full_disk(content, middle);
        run.ends(3, saying);
        assert!(sandbox.files("errors").is_empty(), "{middle}");
    }
}

#[test]
fn a_kept_failure_that_comes_first_holds_no_source_of_which_the_rest_passes() {
    let sandbox = Sandbox::new();
    sandbox.write_old("in/a.json", r#"[{"x":1}, {"id":2}]"#);
    let picking =
        flow("splitjson | evaluatejsonpath --content '$.id' --failure errors | putfile out");
    sandbox.sh(&picking).ends(1, "finds nothing");
    assert_eq!(sandbox.files("done"), ["a.json"]);
}

#[test]
fn a_file_that_fails_whole_is_kept_and_settled_even_if_nothing_has_passed() {
    let sandbox = with_two_tables();
    sandbox
        .sh(&flow("csv2json | splitjson -p '$.rwos' --failure errors | putfile out"))
        .ends(1, "finds nothing");
    assert_eq!((sandbox.files("done").len(), sandbox.kept("errors").len()), (2, 2));
}

#[test]
fn an_idle_pipeline_ends_when_its_sink_dies() {
    let sandbox = with_two_tables();
    let sink = "sh -c 'echo $$ > pid; exec putfile out --name \"\\${uuid}\"'";
    let script =
        flow(&format!("csv2json | splitjson | {sink}")).replace("--receipts", "--receipts --watch");
    let live = sandbox.script(&format!("{script}; echo ended with $?")).spawn();
    wait_until("both are settled", || sandbox.files("done").len() == 2);
    sandbox.sh("kill -KILL $(cat pid)").ok();
    live.expect("ended with 3");
}

#[test]
fn a_file_with_several_names_is_read_once_and_settled_under_all() {
    for links in [
        "ln -s b.csv in/a.csv; ln -s a.csv in/c.csv",
        "ln in/b.csv in/c.csv",
        "ln in/b.csv in/c.csv; ln -s c.csv in/a.csv",
    ] {
        for how in ["--delete", "--move-to done"] {
            let sandbox = Sandbox::new();
            sandbox.write_table("in/b.csv", 1).sh(links).ok();
            let names = sandbox.files("in");
            let script = |sink: &str| format!("getfile in --receipts | {sink} | ackfile in {how}");
            sandbox.sh(&script("cat")).ends(1, "undelivered");
            assert_eq!(sandbox.files("in"), names);
            sandbox.sh(&script("putfile out")).ok();
            assert_eq!(
                (sandbox.files("in").len(), sandbox.files("out")),
                (0, vec!["b.csv".into()]),
                "{links}"
            );
        }
    }
    let sandbox = with_two_tables();
    sandbox.sh(&format!("ln -s gone in/latest; {}", flow("putfile out"))).ok();
}

#[test]
fn a_script_can_be_a_sink_keep_the_content_and_declare_an_outage() {
    settles_nothing("executescript --sink --outage-status 7 -- sh -c 'exit 7'", 3, "status 7");
    let sandbox = with_two_tables();
    let script = r#"executescript --keep-content -- echo |
        executescript --sink --failure errors -- sh -c 'grep a- >> all || { echo no >&2; exit 5; }'"#;
    sandbox.sh(&flow(script)).ends(1, "b.csv: sh exited with status 5: no");
    let kept = &sandbox.kept("errors")[0];
    assert_eq!(
        [kept.get("execution.status"), kept.get("execution.error")],
        [Some("5"), Some("no")]
    );
    assert_eq!((sandbox.files("done").len(), sandbox.text("all").lines().count()), (2, 3));
}
