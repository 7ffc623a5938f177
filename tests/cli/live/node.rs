//! A real OpenSearch node on loopback.

use std::net::TcpListener;
use std::process::Command;

use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::Request;

use crate::support::{Invocation, Sandbox, project_file};

pub struct Node {
    pub url: String,
    agent: Agent,
    /// The port of a node that this test started, and so stops.
    own_port: Option<String>,
}

impl Node {
    /// The node that scripts/test-live has started.
    pub fn shared() -> Self {
        Self::at(std::env::var("LIVE_TEST_URL").expect("scripts/test-live runs this test"), None)
    }

    pub fn start(settings: &[&str]) -> Self {
        let free = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let port = free.port().to_string();
        assert!(script().args(["start", &port]).args(settings).status().unwrap().success());
        Self::at(format!("http://{free}"), Some(port))
    }

    fn at(url: String, own_port: Option<String>) -> Self {
        let agent = Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        Node { url, agent, own_port }
    }

    pub fn stop(&mut self) {
        if let Some(port) = self.own_port.take() {
            script().args(["stop", &port]).status().unwrap();
        }
    }

    /// A script whose `es-put` talks to this node, and keeps failures in `errors`.
    pub fn script(&self, sandbox: &Sandbox, script: &str) -> Invocation {
        sandbox.script(script).env("ES_URL", &self.url).env("FLOWFILE_FAILURE", "errors")
    }

    /// `target` is a method and a path.
    pub fn ask(&self, target: &str, body: Value) -> Value {
        let (method, path) = target.split_once(' ').unwrap();
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let reply = match body {
            Value::Null => self.agent.run(request.body(()).unwrap()),
            _ => self.agent.run(
                request.header("content-type", "application/json").body(body.to_string()).unwrap(),
            ),
        };
        serde_json::from_reader(reply.unwrap().into_body().into_reader()).unwrap()
    }

    #[track_caller]
    pub fn set_up(&self, target: &str, body: Value) {
        let reply = self.ask(target, body);
        assert_eq!(reply["acknowledged"], true, "{reply}");
    }

    pub fn count(&self, index: &str) -> u64 {
        self.ask(&format!("POST /{index}/_refresh"), Value::Null);
        self.ask(&format!("GET /{index}/_count"), Value::Null)["count"].as_u64().unwrap_or(0)
    }

    /// The documents of `index` that match `query`, in no order.
    pub fn search(&self, index: &str, query: Value) -> Vec<Value> {
        self.ask(&format!("POST /{index}/_refresh"), Value::Null);
        let found =
            self.ask(&format!("POST /{index}/_search"), json!({ "size": 10_000, "query": query }));
        found["hits"]["hits"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|hit| hit["_source"].clone())
            .collect()
    }

    pub fn documents(&self, index: &str) -> Vec<Value> {
        self.search(index, json!({ "match_all": {} }))
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        self.stop();
    }
}

fn script() -> Command {
    Command::new(project_file("scripts/opensearch-node"))
}
