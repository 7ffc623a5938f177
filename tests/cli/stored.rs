//! What earlier releases stored and documented still works. tests/stored/N has format N.

use crate::manuals::Transcript;
use crate::support::{Sandbox, project_file};

fn with_format_1() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.cmd("cp").arg("-R").arg(project_file("tests/stored/1/.")).arg(".").run().ok();
    sandbox.sh("touch -d @86400 *.ff").ok();
    sandbox
}

#[test]
fn streams_failures_and_routes_replay_with_the_same_ids() {
    let sandbox = with_format_1();
    for read in ["cat", "getfile --unpack"] {
        let script = format!(
            "load() {{ es-put --index i --dry-run; }}
             {read} split.ff | load
             {read} errors/csv2json/*.ff | csv2json --ragged | splitjson | load
             {read} errors/es-put/*.ff | replacetext -s 7 -r '{{}}' | load
             {read} routes/*/*.ff | load"
        );
        assert_eq!(sandbox.sh(&script).ok(), sandbox.text("bulk.ndjson"), "{read}");
    }
    let converted = sandbox.sh("csv2json read.ff | splitjson | es-put --index i --dry-run").text();
    assert!(converted.lines().count() == 6 && sandbox.text("bulk.ndjson").starts_with(&converted));
}

#[test]
fn their_receipts_still_say_what_became_of_the_data() {
    let sandbox = with_format_1();
    let ack = |middle: &str| sandbox.sh(&format!("{middle} | ackfile . --delete"));
    ack("cat read.ff").ends(1, "undelivered");
    ack("putfile out read.ff").ends(0, "more.csv: warning: it has gone already");
    ack("flowcat teed.ff").ends(0, "more.csv: warning: it has gone already");
    ack("replacetext -s a -r b teed.ff").ends(1, "undelivered");
    ack("putfile out sunk.ff").ends(3, "an earlier sink has taken the data");
}

#[test]
fn their_examples_give_the_same_results() {
    let transcripts = Transcript::of_page("tests/stored/1/examples.md");
    assert!(transcripts.len() > 40);
    Transcript::check_offline(transcripts);
}
