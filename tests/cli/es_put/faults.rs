//! Servers and networks that go wrong.

use std::sync::{Arc, Barrier};

use serde_json::json;

use super::{against, load, numbered};
use crate::support::mock::{Fault, Mock};
use crate::support::{Sandbox, frame, wait_until};

fn once(fault: fn() -> Fault) -> Arc<Mock> {
    Mock::new(move |earlier, _| if earlier == 0 { fault() } else { Fault::None })
}

fn page(status: &'static str) -> Fault {
    Fault::Answer(status, String::new(), "<html><h1>Proxy says no</h1></html>".to_owned())
}

#[test]
fn setbacks_are_retried_and_duplicate_nothing() {
    let faults: [fn() -> Fault; 7] = [
        || Fault::LoseReply,
        || Fault::ShortReply,
        || Fault::Silence,
        || Fault::error("429 Too Many Requests", "es_rejected_execution_exception"),
        || page("503 Service Unavailable"),
        || Fault::Answer("200 OK", String::new(), "{\"items\":[".to_owned()),
        || Fault::Items("\"n\":2", 503, "unavailable_shards_exception"),
    ];
    for (fault, op) in faults.into_iter().zip(["create", "index"].into_iter().cycle()) {
        let mock = once(fault);
        load(&mock, &Sandbox::new(), &format!("--timeout 2s --op {op}"), frame(&[], numbered(5)))
            .ok();
        assert_eq!(mock.state().documents.len(), 5);
        assert!(mock.state().bulks().len() > 1);
    }
}

#[test]
fn only_the_documents_that_were_put_off_are_resent() {
    let mock = once(|| Fault::Items("\"n\":2", 429, "rejected_execution_exception"));
    load(&mock, &Sandbox::new(), "--auto-id", frame(&[], numbered(5))).ok();
    assert_eq!(mock.state().bulks()[1].body, "{\"index\":{\"_index\":\"things\"}}\n{\"n\":2}\n");
    assert_eq!(mock.state().documents.len(), 5);
}

#[test]
fn a_lost_reply_ends_a_run_without_ids() {
    let mock = once(|| Fault::LoseReply);
    load(&mock, &Sandbox::new(), "--auto-id", frame(&[], numbered(3))).ends(3, "could duplicate");
    assert_eq!(mock.state().documents.len(), 3);
}

#[test]
fn after_a_lost_reply_a_taken_id_is_ours_only_if_the_document_is() {
    let (mock, sandbox) = (once(|| Fault::LoseReply), Sandbox::new());
    mock.state().documents.insert("1".to_owned(), json!({"someone": "else"}));
    load(&mock, &sandbox, "--op create --id-field n", frame(&[], numbered(3)))
        .ends(1, "version_conflict");
    assert_eq!(
        sandbox.kept("errors").iter().map(|kept| kept.text()).collect::<Vec<_>>(),
        ["{\"n\":1}"]
    );
}

#[test]
fn writes_to_one_id_keep_their_order_through_retries() {
    for flags in ["--batch-size 1", "--batch-size 2", "--batch-size 100"] {
        let mock = once(|| Fault::Items("\"v\":0", 429, "rejected_execution_exception"));
        let versions: String = (0..6).map(|v| format!("{{\"k\":{},\"v\":{v}}}\n", v % 2)).collect();
        load(
            &mock,
            &Sandbox::new(),
            &format!("--id-field k --concurrency 8 {flags}"),
            frame(&[], versions),
        )
        .ok();
        let documents = &mock.state().documents;
        assert_eq!((&documents["0"]["v"], &documents["1"]["v"]), (&json!(4), &json!(5)));
    }
}

#[test]
fn several_requests_are_in_flight_at_once() {
    let all_three = Barrier::new(3);
    let mock = Mock::new(move |_, _| {
        all_three.wait();
        Fault::None
    });
    load(
        &mock,
        &Sandbox::new(),
        "--batch-size 1 --concurrency 3 --retries 0",
        frame(&[], numbered(3)),
    )
    .ok();
    assert_eq!(mock.state().connections, 3);
}

#[test]
fn a_poison_document_never_sinks_its_batch() {
    for (status, kind) in
        [("400 Bad Request", "x_content_parse_exception"), ("413 Too Large", "size")]
    {
        let mock = Mock::new(move |_, bulk| {
            if bulk.body.contains("poison") { Fault::error(status, kind) } else { Fault::None }
        });
        let sandbox = Sandbox::new();
        let input =
            format!("{}{{\"poison\":\"{}\"}}\n{}", numbered(6), "x".repeat(500), numbered(9));
        load(&mock, &sandbox, "", frame(&[("filename", "f")], input))
            .ends(1, "f: document 7 (line 7): ")
            .says(kind);
        assert_eq!((mock.state().documents.len(), sandbox.kept("errors").len()), (15, 1));
    }
}

#[test]
fn an_outage_is_no_failure_and_settles_nothing() {
    type Outage = (fn() -> Fault, &'static str);
    let outages: [Outage; 9] = [
        (|| page("401 Unauthorized"), "401 Unauthorized: Proxy says no; set ES_USER"),
        (|| page("502 Bad Gateway"), "Proxy says no; gave up after 1 retry"),
        (|| page("200 OK"), "does --url lead to Elasticsearch"),
        (|| page("400 Bad Request"), "Proxy says no"),
        (
            || Fault::error("400 Bad Request", "illegal_argument_exception"),
            "every request is refused",
        ),
        (|| Fault::Items("", 403, "security_exception"), "security_exception"),
        (|| Fault::Items("", 429, "cluster_block_exception"), "cluster_block_exception"),
        (|| page("413 Too Large"), "every request is refused"),
        (|| Fault::LoseReply, "gave up after 1 retry"),
    ];
    for (fault, cause) in outages {
        let (mock, sandbox) = (Mock::new(move |_, _| fault()), Sandbox::new());
        let flow = "getfile in --receipts | csv2json | splitjson | es-put --index i --retries 1 | ackfile in --delete";
        against(&mock, sandbox.write_table("in/a.csv", 4), flow).run().ends(3, cause);
        assert_eq!(sandbox.files(""), ["in/a.csv"]);
    }
}

#[test]
fn a_document_in_the_failure_store_is_not_delivered() {
    let reply = r#"{"errors":false,"items":[{"create":{"status":201,"failure_store":"used"}}]}"#;
    let mock = Mock::new(|_, _| Fault::Answer("200 OK", String::new(), reply.to_owned()));
    load(&mock, &Sandbox::new(), "--op create", "{}").ends(1, "failure store");
}

#[test]
fn a_receipt_waits_for_the_reply_and_forces_no_batch() {
    let gate = Arc::new(Barrier::new(2));
    let held = Arc::clone(&gate);
    let mock = Mock::new(move |_, _| {
        held.wait();
        Fault::None
    });
    let sandbox = Sandbox::new();
    sandbox.write_table("in/a.csv", 2).write_table("in/b.csv", 2);
    sandbox.sh("getfile in --receipts | csv2json | splitjson > rows.ff").ok();
    let live = against(&mock, &sandbox, "es-put --index i rows.ff | ackfile in --delete").spawn();
    wait_until("the request arrives", || !mock.state().bulks().is_empty());
    assert_eq!(sandbox.files("in").len(), 2);
    gate.wait();
    live.finish().ok();
    assert_eq!((sandbox.files("in").len(), mock.state().bulks().len()), (0, 1));
}

#[test]
fn a_dry_run_or_failures_that_are_not_kept_settle_nothing() {
    for (flags, status) in
        [("--id-field ID --failure ''", 1), ("--dry-run", 3), ("--dry-run -F", 1)]
    {
        let (mock, sandbox) = (Mock::healthy(), Sandbox::new());
        let flow = format!(
            "getfile in --receipts | csv2json | es-put --index i {flags} | ackfile in --delete"
        );
        assert_eq!(against(&mock, sandbox.write_table("in/a.csv", 2), &flow).run().status, status);
        assert_eq!(sandbox.files("in"), ["a.csv"]);
    }
}

#[test]
fn a_server_that_starts_to_refuse_everything_drains_nothing() {
    let refusal = || Fault::error("400 Bad Request", "illegal_argument_exception");
    let mock = Mock::new(move |n, _| if n == 0 { Fault::None } else { refusal() });
    let sandbox = Sandbox::new();
    let flow = "getfile in --receipts | csv2json | splitjson |
        es-put --index i --batch-size 4 --concurrency 1 | ackfile in --delete";
    against(&mock, sandbox.write_table("in/a.csv", 12), flow)
        .run()
        .ends(3, "every request is refused");
    assert_eq!(sandbox.files(""), ["in/a.csv"]);
}

#[test]
fn a_source_whose_splits_all_got_one_id_stays() {
    let (mock, sandbox) = (Mock::healthy(), Sandbox::new());
    sandbox.write_old("in/a.json", r#"[{"k":1},{"k":1},{"k":2}]"#);
    sandbox.write_old("in/b.json", r#"[{"x":1},{"x":2}]"#);
    let flow = "getfile in --receipts | splitjson | evaluatejsonpath 'k=$.k' |
        es-put --index i --id 'p-${k}' | ackfile in --delete";
    against(&mock, &sandbox, flow)
        .run()
        .ends(1, "all of its 2 records were to be stored under one name or id");
    assert_eq!(sandbox.files("in"), ["b.json"]);
}

#[test]
fn a_source_is_judged_as_a_whole_however_it_was_split() {
    let filtered = "csv2json | splitjson | routeonattribute '${fragment.index:gt(0)}'";
    for middle in ["splittext --header-lines 1 | csv2json | splitjson", filtered] {
        for sink in ["es-put --index i --id '${filename}'", "putfile out --conflict replace"] {
            let (mock, sandbox) = (Mock::healthy(), Sandbox::new());
            let flow = format!("getfile in --receipts | {middle} | {sink} | ackfile in --delete");
            against(&mock, sandbox.write_table("in/a.csv", 3), &flow)
                .run()
                .ends(1, "under one name");
            assert_eq!(sandbox.files("in"), ["a.csv"], "{flow}");
        }
    }
}

#[test]
fn a_bad_file_is_kept_once_and_reported_once_wherever_it_stands() {
    let (mock, sandbox) = (Mock::healthy(), Sandbox::new());
    sandbox.write_table("in/A b.csv", 30).write_table("in/c.csv", 1).write_table("in/d e.csv", 30);
    let flow = "getfile in --receipts | csv2json | splitjson | es-put --index '${index_type}' |
        ackfile in --move-to done";
    let run = against(&mock, &sandbox, flow).run();
    run.ends(1, "A b.json: and 29 more").says("d e.json (fragment 0): ");
    against(&mock, &sandbox, flow).run().ok();
    assert_eq!((sandbox.files("done").len(), sandbox.kept("errors").len()), (3, 60));
}

#[test]
fn a_rejected_document_can_be_sent_to_a_queue() {
    let (mock, sandbox) = (Mock::new(|_, _| Fault::Items("a-1", 400, "bad")), Sandbox::new());
    let flow = "getfile in --receipts | csv2json | es-put --index i --to failure=bad |
        putfile rejected --from bad | ackfile in --delete";
    against(&mock, sandbox.write_table("in/a.csv", 3), flow).run().ends(0, "document 2");
    assert_eq!(sandbox.files(""), ["rejected/a.json"]);
    assert_eq!(sandbox.text("rejected/a.json"), r#"{"id":"a-1","age":"21"}"#);
}
