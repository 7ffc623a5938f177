//! Kept FlowFiles, and reading them back with `getfile --unpack`.

use crate::support::{Sandbox, frame, wait_until};

const REPLAY: &str =
    "getfile errors --unpack --receipts | splitjson FLAGS | putfile out --name '${uuid}' |
    ackfile errors --delete";

fn with_two_failures() -> Sandbox {
    let sandbox = Sandbox::new();
    let input = [r#"{"a":[1]}"#, r#"{"b":[2]}"#].map(|content| frame(&[], content)).concat();
    sandbox.script("splitjson -p '$.c' --failure errors").stdin(input).run().ends(1, "2 failures");
    sandbox
}

#[test]
fn a_failure_file_goes_only_when_all_that_it_holds_is_safe() {
    let sandbox = with_two_failures();
    let replay = |flags: &str| sandbox.sh(&REPLAY.replace("FLAGS", flags));
    let first = sandbox.files("errors");
    replay("-p '$.a'").ends(1, "stays");
    assert_eq!(sandbox.files("errors"), first);
    replay("-p '$.a' --failure errors").ends(1, "1 failure");
    assert_eq!(
        sandbox.kept("errors").iter().map(|it| it.text()).collect::<Vec<_>>(),
        [r#"{"b":[2]}"#]
    );
    replay("-p '$.b'").ok();
    assert_eq!((sandbox.files("errors").len(), sandbox.files("out").len()), (0, 2));
}

#[test]
fn a_file_that_a_running_flow_keeps_failures_in_is_skipped() {
    let sandbox = Sandbox::new();
    let mut running = sandbox.script("splitjson --failure errors").spawn();
    running.send(frame(&[], "["));
    wait_until("it is kept", || sandbox.sh("flowcat -P errors/*/*.ff").text() == "[");
    assert_eq!(sandbox.sh("getfile errors --unpack").ok(), "");
    running.finish();
    assert_eq!(sandbox.sh("getfile errors --unpack -P").ok(), "[");
}

#[test]
fn a_failure_file_that_a_kill_has_cut_is_replayed_as_far_as_it_is_whole() {
    for (size, stored) in [("-3", 1), ("20", 0), ("0", 0)] {
        let sandbox = with_two_failures();
        sandbox.sh(&format!("truncate -s {size} errors/*/*.ff")).ok();
        assert_eq!(sandbox.sh("flowcat -P errors/*/*.ff").status, 0);
        assert_eq!(sandbox.sh(&REPLAY.replace("FLAGS", "")).status, 0);
        assert_eq!((sandbox.files("errors").len(), sandbox.files("out").len()), (0, stored));
    }
}

#[test]
fn any_other_damaged_stream_and_a_plain_file_stay() {
    let sandbox = Sandbox::new();
    sandbox
        .write_old("errors/cut.ff", &frame(&[], "[1]").repeat(2)[..30])
        .write_old("errors/plain", "[1]");
    let run = sandbox.sh(&REPLAY.replace("FLAGS", ""));
    run.ends(1, "cut.ff stays: getfile: damaged stream").says("plain: it is not a FlowFile stream");
    assert_eq!((sandbox.files("errors").len(), sandbox.files("out").len()), (2, 1));
}

#[test]
fn what_is_kept_is_no_more_readable_than_its_source() {
    for first in
        ["csv2json open.csv secret.csv", "getfile open.csv secret.csv | mergecontent | csv2json"]
    {
        let sandbox = Sandbox::new();
        sandbox.write("open.csv", "a\n\"").write("secret.csv", "a\n\"x");
        let script = format!(
            "umask 022; chmod 600 secret.csv; {first} --failure e -d , 2>&-; stat -c %a e/*/*"
        );
        assert!(sandbox.sh(&script).text().ends_with("600\n"), "{first}");
    }
}

#[test]
fn kept_files_and_a_copy_of_done_are_skipped_with_a_notice() {
    let sandbox = with_two_failures();
    sandbox.sh("getfile errors --receipts").ends(0, "getfile --unpack reads them");
    let flow = "getfile in --receipts | putfile out | ackfile in --move-to in/done";
    sandbox.write_old("in/a", "1").sh(flow).ok();
    sandbox.sh(flow).ok();
    sandbox.sh("cp -a in/done in/again").ok();
    sandbox.sh(flow).ends(0, "in/again: it is skipped as a folder of settled files");
}
