//! A server that is too small for the load, and then goes away.

use serde_json::Value;

use super::cron_flow;
use super::node::Node;
use crate::support::{Sandbox, wait_until};

/// One test, because starting a node takes longer than all that is done to it.
#[test]
#[ignore = "needs OpenSearch"]
fn a_cramped_server_loses_nothing() {
    let mut node = Node::start(&[
        "http.max_content_length=20kb",
        "thread_pool.write.size=1",
        "thread_pool.write.queue_size=1",
    ]);
    a_small_request_limit_halves_batches(&node);
    a_full_write_queue_is_waited_out(&node);
    a_stop_in_mid_load_leaves_the_rest(&mut node);
}

fn a_small_request_limit_halves_batches(node: &Node) {
    let sandbox = Sandbox::new();
    sandbox.write_table("in/limit_part_1.csv", 1500);
    sandbox.write_old(
        "in/limit_part_2.csv",
        format!("id,age\nhuge,{}\nsmall,1\n", "x".repeat(30_000)),
    );
    node.script(&sandbox, &cron_flow(""))
        .run()
        .ends(1, "too large even for a request of its own")
        .says("413");
    assert_eq!(
        (node.count("limit"), sandbox.kept("errors").len(), sandbox.files("in").len()),
        (1501, 1, 0)
    );
}

fn a_full_write_queue_is_waited_out(node: &Node) {
    let refusals = || {
        let pools = node.ask("GET /_cat/thread_pool/write?format=json", Value::Null);
        pools[0]["rejected"].as_str().unwrap().parse::<u64>().unwrap()
    };
    let (sandbox, before) = (Sandbox::new(), refusals());
    let flags = "--auto-id --batch-size 20 --concurrency 16 --retries 30";
    node.script(sandbox.write_table("in/queue.csv", 2000), &cron_flow(flags)).run().ok();
    assert!(refusals() > before);
    assert_eq!(node.count("queue"), 2000);
}

fn a_stop_in_mid_load_leaves_the_rest(node: &mut Node) {
    const FILES: usize = 2000;
    let sandbox = Sandbox::new();
    for part in 0..FILES {
        sandbox.write_table(&format!("in/stop_part_{part}.csv"), 5);
    }
    let flags = "--batch-size 2 --concurrency 1 --retries 2";
    let flow = node.script(&sandbox, &cron_flow(flags)).spawn();
    wait_until("some files are settled", || !sandbox.files("done").is_empty());
    node.stop();
    flow.finish().ends(3, "cannot connect").says("the end-of-run receipt did not arrive");
    let (left, done) = (sandbox.files("in").len(), sandbox.files("done").len());
    assert!(left > 0 && left + done == FILES && sandbox.files("errors").is_empty());
}
