//! Targets and ids that come from the documents, and documents that come from other formats.

use serde_json::{Value, json};

use super::{against, load};
use crate::support::mock::{Fault, Mock};
use crate::support::{Run, Sandbox, frame};

fn dry_run(flags: &str, input: impl AsRef<[u8]>) -> Run {
    Sandbox::new().script(&format!("es-put --dry-run {flags}")).stdin(input).run()
}

/// The value of `key` in each action line.
fn sent(run: &Run, key: &str) -> Vec<Value> {
    let action = |line| serde_json::from_str::<Value>(line).unwrap();
    let text = run.text();
    text.lines().step_by(2).map(|line| action(line)["index"][key].take()).collect()
}

#[test]
fn index_id_and_routing_read_each_document_in_any_spelling() {
    let input = r#"{"region":"eu","o":{"n":1.50},"t":["a"]}
                   {"\u0072egion":"us","o.n":2,"t":["b"]}"#;
    let run = dry_run(r#"--index 'x-${region}' --id '${o.n}' --routing "\${'/t[0]'}""#, input);
    run.ok();
    assert_eq!(
        [sent(&run, "_index"), sent(&run, "_id"), sent(&run, "routing")],
        [["x-eu", "x-us"], ["1.50", "2"], ["a", "b"]]
    );
    assert_eq!(dry_run("--index i --id '${k}'", r#"[{"k":1},{"k":1}]"#).ok().lines().count(), 4);
    assert_eq!(
        dry_run("--index i --op delete --id '${k}'", "k,v\n7,a\n").ok(),
        "{\"delete\":{\"_index\":\"i\",\"_id\":\"7\"}}\n"
    );
}

#[test]
fn a_document_that_lacks_the_field_fails_alone_and_a_table_that_lacks_it_whole() {
    let input = r#"[{"n":1},{"r":"a"},{"r":null},{"r":{}},{"r":"b"}]"#;
    let run = dry_run("--index 'x-${r}'", input);
    run.ends(1, "document 1 (line 1): --index").says("document 3").says("r is an object");
    assert_eq!(sent(&run, "_index"), ["x-a", "x-b"]);
    let run = dry_run(r#"--index 'x-${r:replaceNull("z")}'"#, r#"[{},{"r":"a"},{}]"#);
    assert_eq!(sent(&run, "_index"), ["x-z", "x-a", "x-z"]);
    let run = dry_run("--index 'x-${Region}'", "id,region\n1,a\n2,b\n");
    assert_eq!((run.ends(1, "is not set").stderr.lines().count(), &*run.text()), (1, ""));
}

#[test]
fn a_name_that_is_a_field_and_an_attribute_must_agree_or_be_spelled_out() {
    let input = frame(&[("kind", "a"), ("uuid", "ours")], r#"{"kind":"b","uuid":"theirs"}"#);
    dry_run("--index '${kind}'", &input).ends(1, "${'/kind'}").says("${attribute.kind}");
    let run = dry_run(r#"--index "\${'/kind'}-\${attribute.kind}" --id 'x${uuid}'"#, &input);
    assert_eq!([sent(&run, "_index"), sent(&run, "_id")], [["b-a"], ["xours"]]);
    dry_run("--index '${kind}'", frame(&[("kind", "a")], r#"{"kind":"a"}"#)).ok();
}

#[test]
fn a_top_level_id_and_routing_are_the_defaults_and_leave_the_body() {
    let input = r#"{"a":{"_id":1},"_id":7,"_routing":"r"}"#;
    let body = |action: &str| {
        format!("{{\"index\":{{\"_index\":\"i\",{action}}}}}\n{{\"a\":{{\"_id\":1}}}}\n")
    };
    assert_eq!(dry_run("--index i", input).ok(), body(r#""routing":"r","_id":"7""#));
    assert_eq!(
        dry_run("--index i --id x --routing s", input).ok(),
        body(r#""routing":"s","_id":"x""#)
    );
    let run = dry_run("--index i", format!("{input}\n{{\"_id\":null}}\n{{\"_id\":{{}}}}"));
    run.ends(1, "document 3 (line 3): its id, _id, is an object");
    assert_eq!(sent(&run, "routing"), [json!("r"), Value::Null]);
    assert_eq!(sent(&run, "_id")[1].as_str().unwrap().len(), 36);
}

#[test]
fn each_bad_index_name_is_reported_once() {
    let (mock, sandbox) = (Mock::healthy(), Sandbox::new());
    let rows: String = (0..90).map(|n| format!("{n},{}\n", ["EU", "US", "uk"][n % 3])).collect();
    sandbox.write("a.csv", format!("id,region\n{rows}"));
    let run = against(&mock, &sandbox, "es-put --index 'x-${region}' a.csv").run();
    run.ends(1, "'x-EU' must be in lower case").says("'x-US' must be in lower case");
    assert_eq!(run.stderr.matches("must be in lower case").count(), 2, "{}", run.stderr);
    assert_eq!((mock.state().documents.len(), sandbox.kept("errors").len()), (30, 60));
}

#[test]
fn every_format_gives_the_documents_and_ids_of_its_json() {
    let sandbox = Sandbox::new();
    sandbox.write_table("t.csv", 3);
    for extension in ["csv.gz", "avro", "parquet", "json"] {
        let name = format!("t.{extension}");
        sandbox.sh(&format!("convertrecord t.csv -o {name}")).ok();
        let direct = sandbox.sh(&format!("es-put --dry-run --index i {name}")).ok();
        let converted =
            format!("convertrecord -F --output-format json {name} | es-put --dry-run --index i");
        assert_eq!((direct.lines().count(), &direct), (6, &sandbox.sh(&converted).ok()), "{name}");
    }
    let run = dry_run("--index i --auto-id --records-at /data", r#"{"data":[{"a":1}]}"#);
    assert!(run.ok().ends_with("}}\n{\"a\":1}\n"));
}

#[test]
fn a_bad_row_and_a_rejected_one_fail_alone_and_the_rejected_one_keeps_its_id() {
    let mock =
        Mock::new(|n, _| if n == 0 { Fault::Items("\"c\"", 400, "bad") } else { Fault::None });
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "k;v\n1;a\n2;b;x\n3;c\n");
    load(&mock, &sandbox, "-d ';' a.csv", "")
        .ends(1, "a.csv: line 3")
        .says("document 2 (line 4): bad");
    let kept: Vec<_> = sandbox.kept("errors").iter().map(|part| part.text()).collect();
    assert_eq!(kept, ["k;v\n2;b;x\n", r#"{"k":"3","v":"c"}"#]);
    load(&mock, &sandbox, "-d ';' errors/es-put/*.ff", "");
    let state = mock.state();
    assert!(state.bulks()[0].body.ends_with(&state.bulks()[1].body));
}

#[test]
fn a_file_with_no_records_settles_and_text_that_is_no_records_does_not() {
    let (mock, sandbox) = (Mock::healthy(), Sandbox::new());
    for (name, content) in [("a.csv", "a,b\n"), ("b.json", "[]"), ("c.json", "")] {
        sandbox.write_old(format!("in/{name}"), content);
    }
    let flow = |middle| {
        let flow = format!(
            "getfile in --receipts | {middle} | es-put --url {} --index i | ackfile in --delete",
            mock.url
        );
        sandbox.sh(&flow)
    };
    flow("cat").ok();
    assert!(sandbox.files("in").is_empty());
    for (name, content, middle) in [
        ("a.log", "one, two\n", "cat"),
        ("a.log", "one\ntwo\n", "cat"),
        ("a.csv", "a,b\n1,2\n", "splittext"),
        ("a.csv", "1,5.5\n2,6.5\n", "cat"),
    ] {
        sandbox.sh("rm -f in/*").ok();
        sandbox.write_old(format!("in/{name}"), content);
        assert_eq!(
            (flow(middle).status, sandbox.files("in")),
            (1, vec![name.to_owned()]),
            "{content}"
        );
    }
    assert!(mock.state().documents.is_empty());
}

#[test]
fn each_of_many_documents_goes_to_the_index_that_its_own_fields_name() {
    let document = |n: u32| match n % 4 {
        0 => json!({"_routing": "own", "r": n % 50, "n": n}),
        1 => json!({"n": n}),
        _ => json!({"n": n, "r": n % 50}),
    };
    let input: String = (0..30_000).map(|n| format!("{}\n", document(n))).collect();
    let index = |n| if n % 4 == 1 { json!("x-none") } else { json!(format!("x-{}", n % 50)) };
    let routing = |n| if n % 4 == 0 { json!("own") } else { Value::Null };
    for id in ["--id-field n", "--id '${n}'"] {
        let run = dry_run(&format!(r#"--index 'x-${{r:replaceNull("none")}}' {id}"#), &input);
        assert!(sent(&run, "_index").into_iter().eq((0..30_000).map(index)), "{id}");
        assert!(sent(&run, "routing").into_iter().eq((0..30_000).map(routing)), "{id}");
        assert!(
            sent(&run, "_id").into_iter().eq((0..30_000).map(|n| json!(n.to_string()))),
            "{id}"
        );
    }
}
