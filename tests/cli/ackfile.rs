use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::support::Sandbox;

const COPY: &str = "getfile in --receipts | putfile 'out/${path}' --conflict replace";

#[test]
fn moving_keeps_subfolders_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    for content in ["1", "2"] {
        sandbox.write_old("in/sub/a.csv", content);
        sandbox.sh(&format!("{COPY} | ackfile in --move-to done")).ok();
    }
    assert_eq!(sandbox.sh("cat done/sub/a.csv done/sub/a.1.csv").ok(), "12");
    assert!(sandbox.files("in").is_empty());
}

#[test]
fn moving_works_across_file_systems() {
    let (sandbox, other) = (Sandbox::new(), tempfile::tempdir_in("/dev/shm").unwrap());
    let device = |path: &Path| path.metadata().unwrap().dev();
    assert_ne!(device(sandbox.path()), device(other.path()), "TMPDIR must not be in /dev/shm");
    sandbox.write_old("in/a", "content").sh("chmod 640 in/a").ok();
    let before = sandbox.join("in/a").metadata().unwrap();
    sandbox.sh(&format!("{COPY} | ackfile in --move-to {}", other.path().display())).ok();
    let after = other.path().join("a").metadata().unwrap();
    assert_eq!((after.mode(), after.mtime()), (before.mode(), before.mtime()));
    assert_eq!(sandbox.text(other.path().join("a")), "content");
    assert!(sandbox.files("in").is_empty());
}

#[test]
fn a_file_that_changed_or_lies_elsewhere_stays() {
    let sandbox = Sandbox::new();
    sandbox.write_old("in/a", "1").write_old("other/b", "").sh(&format!("{COPY} > receipts")).ok();
    sandbox.sh("ackfile other --delete < receipts").ends(1, "a stays: it is outside");
    sandbox.write_old("in/a", "2");
    sandbox.sh("ackfile in --delete < receipts").ends(1, "it has changed since it was read");
    assert_eq!(sandbox.text("in/a"), "2");
}

#[test]
fn odd_names_survive_from_end_to_end() {
    let sandbox = Sandbox::new();
    let names: [&[u8]; 5] = [b"a b", b"line\nbreak", b"caf\xE9/\xFF", b"-n", b"${x}"];
    let under = |folder: &str, name| Path::new(folder).join(OsStr::from_bytes(name));
    for name in names {
        sandbox.write_old(under("in", name), name);
    }
    sandbox.sh(&format!("{COPY} | ackfile in --move-to done")).ok();
    for name in names {
        assert_eq!(
            [sandbox.read(under("out", name)), sandbox.read(under("done", name))],
            [name; 2]
        );
    }
    assert!(sandbox.files("in").is_empty());
}

#[test]
fn a_flow_does_not_read_its_own_done_or_failure_folder() {
    let sandbox = Sandbox::new();
    sandbox.write_table("in/a.csv", 1).write_old("in/b.csv", "id\n\"open\n");
    let flow = "getfile in --receipts | csv2json --failure in/errors | putfile out |
        ackfile in --move-to in/done -v";
    sandbox.sh(flow).ends(1, "2 files settled");
    sandbox.sh("find in -type f -exec touch -d @86400 {} +").ok();
    sandbox.sh(flow).ends(0, "0 files settled");
}

#[test]
fn a_free_name_is_found_among_many() {
    let sandbox = Sandbox::new();
    (1..=37).for_each(|number| _ = sandbox.write(format!("done/a.{number}.csv"), ""));
    sandbox.write("done/a.csv", "").write_old("in/a.csv", "new");
    sandbox.sh(&format!("{COPY} | ackfile in --move-to done")).ok();
    assert_eq!(sandbox.text("done/a.38.csv"), "new");
}

#[test]
fn a_state_file_skips_settled_versions_and_forgets_what_is_gone() {
    let sandbox = Sandbox::new();
    sandbox.write_old("in/a", "1").write_old("in/line\nbreak", "2").write_old("in/failing", "x");
    let run = || {
        let flow = "getfile in --receipts --state in/state | executescript --sink -- sh -c 'grep -v x >> log' |
            ackfile in --state in/state";
        sandbox.write("log", "").sh(flow).ends(1, "failing stays");
        sandbox.text("log")
    };
    assert_eq!([run(), run()], ["1\n2\n", ""]);
    sandbox
        .sh("touch -r in/a new; echo 3 >> new; touch -r in/a new; mv new in/a; rm in/line*")
        .ok();
    sandbox.sh("printf 0123abc >> in/state").ok();
    assert_eq!([run(), run()], ["3\n", ""]);
    let state = sandbox.text("in/state");
    assert!(state.starts_with("flowfile-tools state 1\n") && state.lines().count() == 2, "{state}");
    for (content, words) in
        [("flowfile-tools state 2\n", "later release"), ("notes\n", "not a state file")]
    {
        sandbox.write("other", content).sh("getfile in --state other").ends(2, words);
        sandbox.sh("ackfile in --state other").ends(2, words);
    }
}
