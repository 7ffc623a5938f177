//! Flat memory below the limits, and a quick refusal past them.

use crate::support::Sandbox;

/// In megabytes. The large input is bigger, so it cannot have been held.
const CAP: u32 = 20;
const ROWS: usize = 6000;

fn with_large_input() -> Sandbox {
    let row = format!(r#"{{"id":7,"text":"{}"}}"#, "x".repeat(4000));
    let sandbox = Sandbox::new();
    sandbox.write(
        "large.json",
        format!(r#"{{"pages":[0,{{"rows":[{}]}}]}}"#, vec![row; ROWS].join(",")),
    );
    sandbox
}

#[test]
fn names_indexes_wildcards_and_filters_run_at_flat_memory() {
    let sandbox = with_large_input();
    for path in ["$.pages[-1].rows", "$.*[1].rows[?(@.id == 7)].id"] {
        let run = sandbox.capped(CAP, &format!("splitjson -p '{path}' large.json | wc -l"));
        assert_eq!(run.ok().trim(), ROWS.to_string());
    }
}

#[test]
fn the_count_of_fragments_is_known_at_flat_memory_from_a_pipe() {
    let flow = "cat large.json | splitjson -F -p '$.pages[1].rows[*]' |
                el-eval '${fragment.index}/${fragment.count}/${fileSize}' | sed -n '1p;$p'";
    assert_eq!(with_large_input().capped(CAP, flow).ok(), "0/6000/4018\n5999/6000/4018\n");
}

#[test]
fn a_large_file_is_framed_without_a_copy_on_disk_and_only_if_it_is_whole() {
    let sandbox = with_large_input();
    let split = "TMPDIR=missing splitjson -F -p '$.pages[1].rows' large.json";
    let ends = "el-eval '${fragment.index}/${fragment.count}/${fileSize}' | sed -n '1p;$p'";
    let run = sandbox.capped(CAP, &format!("{split} | {ends}"));
    assert_eq!(run.ok(), "0/6000/4018\n5999/6000/4018\n");
    let run = sandbox.sh(&format!("echo x >> large.json; {split}"));
    assert_eq!(run.ends(1, "found 'x'").text(), "");
}

#[test]
fn what_has_to_be_held_stops_at_the_buffer_limit() {
    let sandbox = with_large_input();
    for (command, column) in
        [("splitjson", 10), ("splitjson -p '$..id'", 1), ("evaluatejsonpath 'n=$.pages[0]'", 1)]
    {
        let run = sandbox.capped(CAP, &format!("{command} --max-buffer 1MB large.json"));
        run.ends(1, &format!("line 1, column {column}: ")).says("limit of 1 MB; --max-buffer");
    }
    let endless = r#"(printf '["'; yes | tr -d '\n') | splitjson --max-buffer 1MB"#;
    sandbox.capped(CAP, endless).ends(1, "--max-buffer");
}

#[test]
fn nesting_stops_after_a_thousand_levels() {
    let sandbox = Sandbox::new();
    let nested = |depth: usize| "[".repeat(depth - 1) + r#"{"a":1,"a":1}"# + &"]".repeat(depth - 1);
    sandbox.write("deep.json", nested(1000)).write("deeper.json", nested(1_000_000));
    let long_path = format!("splitjson -p '${}'", "[*]".repeat(1000));
    for command in
        ["splitjson", "splitjson -p '$..a'", &long_path, "evaluatejsonpath --content '$..a'"]
    {
        assert!(sandbox.capped(CAP, &format!("{command} deep.json")).ok().contains('1'));
        let run = sandbox.capped(CAP, &format!("{command} deeper.json"));
        run.ends(1, "column 1001: arrays and objects nest deeper than the limit of 1,000");
    }
}

#[test]
fn a_path_that_multiplies_its_work_or_its_result_is_stopped() {
    let sandbox = Sandbox::new();
    let nested = format!("{}\"{}\"{}", "[".repeat(200), "x".repeat(300), "]".repeat(200));
    sandbox.write("deep.json", nested);
    let run = |command: String| sandbox.capped(CAP, &format!("{command} deep.json >/dev/null"));
    run(format!("splitjson -p '${}'", "[0,-1]".repeat(100))).ends(1, "more times than the limit");
    run(format!("splitjson -p '${}.x'", "..*".repeat(20))).ends(1, "more times than the limit");
    run("evaluatejsonpath --max-buffer 10KB --content '$..*'".into()).ends(1, "--max-buffer");
    run(format!("splitjson -p '${}'", ".a".repeat(1001))).ends(2, "limit of 1,000 steps");
    run(format!("splitjson -p '$[?{}'", "(".repeat(10_000))).ends(2, "limit of 64 levels");
}

#[test]
fn a_document_takes_a_small_multiple_of_its_size() {
    let sandbox = Sandbox::new();
    sandbox.write("zeros.json", format!("[7,{}0]", "0,".repeat(2_000_000)));
    assert_eq!(sandbox.capped(40, "evaluatejsonpath --content '$[0]' zeros.json").ok(), "7");
}

#[test]
fn a_long_list_is_looked_up_rather_than_searched() {
    let ids: Vec<_> = (0..40_000).map(|n| n * 2).collect();
    let rows: Vec<_> = (0..40_000).map(|n| serde_json::json!({ "n": n })).collect();
    let sandbox = Sandbox::new();
    sandbox.write("in.json", serde_json::json!({ "ids": ids, "a": rows }).to_string());
    let run = sandbox.capped(CAP, "splitjson -p '$.a[?(@.n in $.ids)]' in.json");
    assert_eq!(run.ok().lines().count(), 20_000);
}

#[test]
fn a_list_from_the_root_holds_the_same_values_as_one_that_is_written_out() {
    let list = r#"[80,"7.0",-0,"x",null,[1],{"a":1,"b":2}]"#;
    let values = r#"[8e1,"80","80.0",7,"7",0.0,"x","y",null,"null",true,[1.0],[2],{"b":2,"a":1}]"#;
    let sandbox = Sandbox::new();
    sandbox.write("in.json", format!(r#"{{"list":{list},"values":{values}}}"#));
    for list in ["$.list", list] {
        let run =
            sandbox.sh(&format!("evaluatejsonpath --content '$.values[?(@ in {list})]' in.json"));
        assert_eq!(run.ok(), r#"[8e1,"80",7,0.0,"x",null,[1.0],{"b":2,"a":1}]"#);
    }
}
