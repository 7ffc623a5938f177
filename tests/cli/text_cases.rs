//! Runs the conformance cases of replacetext, extracttext and splittext.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::{Frame, Sandbox, case_bytes, cases, frame};

pub struct Processor {
    pub command: &'static str,
    /// Flags beyond those that stand for NiFi's properties.
    pub more_flags: &'static [&'static str],
    /// The relationship that is standard output.
    pub main_route: &'static str,
    /// Cases with a result of our own: id, reason, and that result in the shape of a case.
    pub exceptions: &'static [(&'static str, &'static str, &'static str)],
}

/// Content, and the attributes that were added or changed.
type Seen = (Vec<u8>, BTreeMap<String, String>);

impl Processor {
    /// Checks every case, and gives their number.
    pub fn check_cases(&self) -> usize {
        let all = cases(self.command);
        let wrong: Vec<_> = all.iter().filter_map(|case| self.check(case).err()).collect();
        assert!(wrong.is_empty(), "{} cases differ:\n{}", wrong.len(), wrong.join("\n"));
        all.len()
    }

    fn check(&self, case: &Value) -> Result<(), String> {
        let mut attributes = BTreeMap::from([("filename", "input"), ("path", "./")]);
        attributes.extend(strings(&case["attrs"]));
        let input = case_bytes(case, "input");
        let sandbox = Sandbox::new();
        let run = sandbox
            .cmd(self.command)
            .args(["--failure", "failure"])
            .args(self.more_flags)
            .args(arguments_of(case))
            .stdin(frame(&Vec::from_iter(attributes.clone()), &input))
            .run();
        let seen = |frames: Vec<Frame>| frames.into_iter().map(|it| changes(it, &attributes));
        let routes = [run.frames(), sandbox.kept("unmatched"), sandbox.kept("failure")];
        let actual = (run.status, routes.map(|frames| seen(frames).collect::<Vec<_>>()));

        let (nifi, id) = (self.expectation(case.get("wanted"), case, &input), &case["id"]);
        let expected = match self.exceptions.iter().find(|(listed, ..)| id == listed) {
            None => nifi,
            Some((_, reason, _)) if actual == nifi => {
                return Err(format!("{id} agrees with NiFi, though {reason}"));
            }
            Some((.., ours)) => {
                self.expectation(None, &serde_json::from_str(ours).unwrap(), &input)
            }
        };
        if actual == expected {
            return Ok(());
        }
        Err(format!("{id}: expected {expected:?}, got {actual:?} {}", run.stderr))
    }

    /// The exit status, and what is written, kept as unmatched and kept as failed.
    fn expectation(
        &self,
        wanted: Option<&Value>,
        case: &Value,
        input: &[u8],
    ) -> (i32, [Vec<Seen>; 3]) {
        let Some(routes) = wanted.or(case.get("routes")) else {
            let failed = (case["error"] == "failure").then(|| (input.to_vec(), BTreeMap::new()));
            return (
                if failed.is_some() { 1 } else { 2 },
                [vec![], vec![], Vec::from_iter(failed)],
            );
        };
        let route = |name| {
            let flowfiles = routes[name].as_array().into_iter().flatten();
            let owned = |(name, value): (&str, &str)| (name.to_owned(), value.to_owned());
            let attributes = |it: &Value| strings(&it["attrs"]).into_iter().map(owned).collect();
            flowfiles.map(|it| (case_bytes(it, "content"), attributes(it))).collect()
        };
        (
            routes.get("failure").is_some().into(),
            [self.main_route, "unmatched", "failure"].map(route),
        )
    }
}

/// What the command's declaration makes of the properties of a case.
pub fn arguments_of(case: &Value) -> Vec<String> {
    let properties = Vec::from_iter(strings(&case["properties"]));
    flowfile_tools::tools::flow2sh::arguments_for(case["processor"].as_str().unwrap(), &properties)
}

fn changes(mut frame: Frame, given: &BTreeMap<&str, &str>) -> Seen {
    frame.attributes.retain(|name, value| {
        given.get(name.as_str()) != Some(&value.as_str())
            && !matches!(name.as_str(), "uuid" | "fragment.identifier")
            && !name.starts_with("flowfile.")
            && !name.starts_with("failure.")
    });
    (frame.content, frame.attributes)
}

fn strings(object: &Value) -> BTreeMap<&str, &str> {
    let members = object.as_object().into_iter().flatten();
    members.map(|(name, value)| (name.as_str(), value.as_str().unwrap())).collect()
}
