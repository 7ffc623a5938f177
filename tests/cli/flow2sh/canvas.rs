//! Builds flow definitions for tests.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

/// Components are known by their names, which are their ids too.
pub struct Canvas(pub Value);

impl Canvas {
    pub fn new() -> Self {
        Canvas(json!({ "flowContents": { "name": "Test", "parameterContextName": "Values" } }))
    }

    /// GetFile, as `in`, and PutFile, as `out`, each on the folder of that name.
    pub fn with_folders() -> Self {
        (Canvas::new().processor("in", "GetFile", json!({ "Input Directory": "in" }))).processor(
            "out",
            "PutFile",
            json!({ "Directory": "out" }),
        )
    }

    /// One processor between `in` and `out`.
    pub fn around(kind: &str, properties: Value, relationship: &str) -> Self {
        (Canvas::with_folders().processor("it", kind, properties))
            .connect("in", "success", "it")
            .connect("it", relationship, "out")
    }

    pub fn add(mut self, list: &str, member: Value) -> Self {
        let members = &mut self.0["flowContents"][list];
        *members = members.as_array().into_iter().flatten().cloned().chain([member]).collect();
        self
    }

    pub fn processor(self, name: &str, kind: &str, properties: Value) -> Self {
        self.add("processors", component(name, kind, properties))
    }

    pub fn service(self, name: &str, kind: &str, properties: Value) -> Self {
        self.add("controllerServices", component(name, kind, properties))
    }

    pub fn connect(self, from: &str, relationships: &str, to: &str) -> Self {
        let relationships: Vec<_> = relationships.split(',').collect();
        let connection = json!({ "identifier": format!("{from}-{to}"), "source": { "id": from },
            "destination": { "id": to }, "selectedRelationships": relationships });
        self.add("connections", connection)
    }

    /// Sets something of a processor other than its properties.
    pub fn set(mut self, name: &str, key: &str, value: Value) -> Self {
        let processors = self.0["flowContents"]["processors"].as_array_mut().unwrap();
        processors.iter_mut().find(|it| it["identifier"] == name).unwrap()[key] = value;
        self
    }

    pub fn parameters(mut self, parameters: Value) -> Self {
        self.0["parameterContexts"] = json!({ "Values": { "parameters": parameters } });
        self
    }

    /// Leaves the script in flow.sh, and gives it as the output.
    pub fn translate(&self, sandbox: &Sandbox) -> Run {
        let run = sandbox.write("flow.json", self.0.to_string()).sh("flow2sh flow.json");
        sandbox.write("flow.sh", &run.stdout).sh("sh -n flow.sh").ok();
        run
    }

    /// Translates it, runs it on one file, and gives the contents of what is then in `out`.
    #[track_caller]
    pub fn output_for(&self, name: &str, content: &str) -> Vec<String> {
        let sandbox = Sandbox::new();
        self.translate(sandbox.write_old(format!("in/{name}"), content)).ends(0, "translated");
        sandbox.sh("dash flow.sh").ends(0, "");
        let mut texts: Vec<_> =
            sandbox.files("out").iter().map(|it| sandbox.text(format!("out/{it}"))).collect();
        texts.sort();
        texts
    }
}

fn component(name: &str, kind: &str, properties: Value) -> Value {
    json!({ "identifier": name, "name": name, "type": format!("org.apache.nifi.{kind}"),
        "bundle": { "version": "2.11.0" }, "properties": properties })
}
