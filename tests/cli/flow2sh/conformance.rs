//! Whole flows, with the files that NiFi wrote for them.

use serde_json::Value;

use crate::support::{Sandbox, cases};

/// JSON and NDJSON are equal by value, and anything else byte for byte.
fn normalized(text: &str) -> Value {
    let values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    match values.collect::<Result<Vec<_>, _>>() {
        Ok(values) if text.starts_with(['[', '{']) => values.into(),
        _ => text.into(),
    }
}

fn check(case: &Value) -> Result<(), String> {
    let (sandbox, file) = (Sandbox::new(), case["file"].as_str().unwrap());
    sandbox.write(file, case["flow"].as_str().unwrap());
    for (name, content) in case["input"].as_object().into_iter().flatten() {
        sandbox.write_old(format!("in/{name}"), content.as_str().unwrap());
    }
    let run = sandbox.sh(&format!("flow2sh {file} > flow.sh && dash flow.sh"));
    let fail = |what| format!("{}: {what}\n{}{}", case["id"], sandbox.text("flow.sh"), run.stderr);
    if run.status != 0 || !sandbox.files("in").is_empty() {
        return Err(fail(format!("status {}, leaving {:?}", run.status, sandbox.files("in"))));
    }
    let read = |name| (format!("out/{name}"), normalized(&sandbox.text(format!("out/{name}"))));
    let mut written: Vec<_> = sandbox.files("out").into_iter().map(read).collect();
    let mut expected = case["output"].as_array().unwrap().clone();
    // Files with a name of their own are matched first.
    expected.sort_by_key(|file| file[0].as_str().unwrap().ends_with('*'));
    for file in expected {
        let (path, content) = (file[0].as_str().unwrap(), normalized(file[1].as_str().unwrap()));
        let is_named = |name: &str| match path.strip_suffix('*') {
            Some(folder) => name.strip_prefix(folder).is_some_and(|rest| !rest.contains('/')),
            None => name == path,
        };
        match written.iter().position(|(name, found)| is_named(name) && *found == content) {
            Some(at) => _ = written.remove(at),
            None => return Err(fail(format!("no {path} with {content} among {written:?}"))),
        }
    }
    if written.is_empty() { Ok(()) } else { Err(fail(format!("it also wrote {written:?}"))) }
}

#[test]
fn every_flow_writes_what_it_did_in_nifi() {
    let cases = cases("flows");
    assert_eq!(cases.len(), 100);
    let wrong: Vec<_> = cases.iter().filter_map(|case| check(case).err()).collect();
    assert!(wrong.is_empty(), "{} cases differ:\n{}", wrong.len(), wrong.join("\n"));
}
