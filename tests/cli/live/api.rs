//! `invokehttp` against httpbin, and settings that only a real index can refuse.

use serde_json::{Value, json};

use super::node::Node;
use super::services::Service;
use crate::support::Sandbox;

#[test]
#[ignore = "needs httpbin"]
fn requests_and_responses_pass_through_a_real_server() {
    let (httpbin, sandbox) = (Service::httpbin(), Sandbox::new());
    let run = |script: &str| sandbox.script(script).env("API", httpbin.url("http")).run();
    let seen: Value = serde_json::from_str(&run("echo '{\"a\":1}' | invokehttp -X put -a mime.type=application/json -a 'q=é &' -H 'X-Q: 1' $API'/anything?q=${q}'").ok()).unwrap();
    assert_eq!(
        [&seen["method"], &seen["json"], &seen["args"]["q"], &seen["headers"]["X-Q"]],
        [&json!("PUT"), &json!({ "a": 1 }), &json!("é &"), &json!("1")]
    );
    assert_eq!(run("invokehttp -n $API/stream-bytes/90000").stdout.len(), 90_000);
    assert_eq!(run("invokehttp -nF $API/relative-redirect/3 | el-eval '${invokehttp.response.url:substringAfterLast(\"/\")}'").ok(), "get\n");
    assert_eq!(
        run("invokehttp -n -X HEAD $API/html; invokehttp -n -X DELETE $API/status/204").ok(),
        ""
    );
    run("invokehttp -n http://ada:pw@${API#http://}/basic-auth/ada/pw").ok();
    run("invokehttp -n $API/basic-auth/ada/pw").ends(3, "HTTP 401");
    run("invokehttp -n $API/redirect/11").ends(1, "more than 10 times");
    run("invokehttp -n --timeout 200ms --retries 0 $API/delay/2").ends(3, "--timeout");
}

#[test]
#[ignore = "needs OpenSearch"]
fn settings_that_no_document_could_survive_end_the_run() {
    let (node, sandbox) = (Node::shared(), Sandbox::new());
    node.set_up(
        "PUT /_ingest/pipeline/calls",
        json!({ "processors": [{ "pipeline": { "name": "gone" } }] }),
    );
    node.set_up("PUT /appended", json!({ "settings": { "index.append_only.enabled": true } }));
    sandbox.write("in.json", "{\"n\":1}\n".repeat(200));
    for (flags, words) in [
        ("--index called --pipeline calls", "see --pipeline"),
        ("--index appended", "--auto-id"),
        ("--index '<logs-{now/x}>'", "see --index"),
    ] {
        node.script(&sandbox, &format!("es-put {flags} in.json")).run().ends(3, words);
        assert!(sandbox.files("errors").is_empty());
    }
}

#[test]
#[ignore = "needs OpenSearch"]
fn the_closing_count_tells_what_became_of_the_documents() {
    let (node, sandbox) = (Node::shared(), Sandbox::new());
    node.set_up(
        "PUT /_ingest/pipeline/drops",
        json!({ "processors": [{ "drop": { "if": "ctx.n == 3" } }] }),
    );
    let run = node
        .script(&sandbox, "es-put -v --index counted --pipeline drops --id-field n")
        .stdin(r#"[{"n":1},{"n":1},{"n":2},{"n":3}]"#)
        .run();
    run.ends(0, "2 created, 1 replaced, 1 dropped by a pipeline");
}
