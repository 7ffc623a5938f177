//! `splitjson`.

pub mod conformance;
mod limits;

use crate::support::{Frame, Run, Sandbox, frame};

fn split(args: &[&str], input: impl AsRef<[u8]>) -> Run {
    Sandbox::new().cmd("splitjson").args(args).stdin(input).run()
}

fn contents(run: &Run) -> Vec<String> {
    run.ok();
    run.frames().iter().map(Frame::text).collect()
}

#[test]
fn plain_output_is_ndjson_and_frames_hold_strings_bare() {
    let input = r#"["a\nb", null, {"z": 1.10, "a": "\u00e9\/"}]"#;
    assert_eq!(split(&[], input).ok(), "\"a\\nb\"\nnull\n{\"z\":1.10,\"a\":\"é/\"}\n");
    assert_eq!(contents(&split(&["-F"], input)), ["a\nb", "", r#"{"z":1.10,"a":"é/"}"#]);
    assert_eq!(split(&["--null", "empty"], "[1,null]").ok(), "1\n\n");
    split(&["-v"], input).ends(0, "3 out");
}

#[test]
fn several_values_are_split_in_turn() {
    assert_eq!(split(&[], "[1,2]\n[]\n[3][4]").ok(), "1\n2\n3\n4\n");
    let frames = split(&["-F", "-p", "r"], "{\"r\":[1,2]}\n{\"r\":[3]}\n").frames();
    let places: Vec<_> = frames
        .iter()
        .map(|split| [split.get("fragment.index"), split.get("fragment.count")])
        .collect();
    assert_eq!(places, ["0", "1", "2"].map(|index| [Some(index), Some("3")]));
    split(&["-p", "r"], "{\"r\":[1]}\n{}\n").ends(1, "line 2: the path r finds nothing");
}

#[test]
fn ndjson_given_by_mistake_writes_nothing_and_names_the_way() {
    let large = format!("{{\"a\":\"{}\"}}\n{{}}\n", "x".repeat(600_000));
    for input in ["{\"a\":1}\n{\"a\":2}\n", "1\n2\n", "[1]\n{}\n", &large] {
        for args in [&[][..], &["-F"], &["-p", "$"]] {
            assert_eq!(split(args, input).ends(1, "splittext").text(), "");
        }
    }
}

#[test]
fn a_lone_object_splits_into_its_values_and_a_lone_scalar_fails() {
    assert_eq!(split(&[], r#"{"b":1,"a":[2]}"#).ok(), "1\n[2]\n");
    split(&[], "42").ends(1, "the value is a number, which has nothing to split");
    split(&["-p", "$[*]"], "null").ends(1, "null");
}

#[test]
fn errors_give_the_line_and_column() {
    for (input, message) in [
        (&b"[\r\n{\"\xC3\xA9\":1,}\r\n]"[..], "line 2, column 8: expected a name in double quotes"),
        (b"[1,\n2", "line 2, column 2: expected ',' or ']', found the end of the input"),
        (b"[1] x", "line 1, column 5: expected a value, found 'x'"),
        (b"[01]", "line 1, column 3: a number has a leading zero"),
        (b"['a']", "line 1, column 2: expected a value, found a single quote"),
        (b"[\"a\tb\"]", "line 1, column 4: a string holds a raw control character"),
        (b"[\"\xFC\"]", "line 1, column 3: the text is not UTF-8"),
        (b"\xFF\xFE[\0\"\0\0\xDC\"\0]\0", "line 1, column 3: the text is not valid UTF-16LE"),
    ] {
        assert_eq!(split(&[], input).ends(1, message).text(), "");
    }
    split(&["-p", "a"], r#"{"a":[1],"b":tru}"#).ends(1, "column 17: expected true");
    split(&["-p", "$.a[?(@.b = 1)]"], "").ends(2, "at character 11 of the path");
    split(&["-p", "$.a.lenght()"], "").ends(2, "there is no function lenght()");
}

#[test]
fn files_as_people_save_them_give_the_same_splits() {
    let text = "[\r\n\t{\"é\": \"😀\"},\r\n\t2\r\n]\r\n";
    for text in [text.to_owned(), format!("\u{feff}{text}")] {
        let utf16 = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
        for input in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), text.clone().into_bytes()] {
            assert_eq!(split(&[], input).ok(), "{\"é\":\"😀\"}\n2\n");
        }
    }
}

#[test]
fn uuids_follow_from_the_parent_the_path_and_the_position() {
    let uuids = |args: &[&str]| {
        let parent = frame(&[("uuid", "5c65b18c-d856-861c-b64e-ea0444fb6174")], "[1,1]");
        let frames = split(args, parent).frames();
        frames.iter().map(|split| split.get("uuid").unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(
        uuids(&[]),
        ["26d18c04-7fd0-8d02-b5ae-4cbe78b23b21", "3d00ce88-9dff-8f2a-b126-c54eac88b60b"]
    );
    assert_eq!(uuids(&["-p", "$.*"]), uuids(&[]));
    assert_ne!(uuids(&["-p", "$"]), uuids(&[]));
}

#[test]
fn broken_input_is_kept_whole_and_stops_no_other() {
    let (sandbox, broken) = (Sandbox::new(), format!("[{}x]", "\"0123456789\",".repeat(50_000)));
    sandbox.write("broken.json", &broken).write("good.json", "[1]");
    let framed = sandbox.sh("cat broken.json | splitjson -F --failure errors - good.json");
    assert_eq!(framed.ends(1, "column 650002").frames().len(), 1);
    assert_eq!(sandbox.kept("errors")[0].text(), broken);

    let plain = sandbox.sh("splitjson broken.json good.json");
    assert!(plain.ends(1, "broken.json").text().ends_with("\"0123456789\"\n1\n"));
}

#[test]
fn a_mistyped_path_settles_no_source_unless_it_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.write_old("in/a.json", r#"{"rows":[1],"n":1}"#);
    let flow = |path: &str| {
        sandbox.sh(&format!(
            "getfile in --receipts | splitjson -p {path} | putfile out |
             ackfile in --delete"
        ))
    };
    for path in ["rwos", "n", "rows[*].nope"] {
        assert_ne!(flow(&format!("'{path}'")).status, 0, "{path}");
        assert_eq!(sandbox.files("in"), ["a.json"]);
    }
    flow("rows").ok();
    assert!(sandbox.files("in").is_empty());
}

#[test]
fn plain_output_flows_while_the_input_is_open() {
    let sandbox = Sandbox::new();
    let mut live = sandbox.cmd("splitjson").args(["-p", "$.rows"]).spawn();
    live.send(r#"{"rows":[{"a":1}"#);
    live.expect("{\"a\":1}\n");
    live.send(",2]}\n");
    live.expect("2\n");
    live.finish().ok();
}

#[test]
fn a_path_without_its_flag_is_pointed_out() {
    for path in ["$.rows", ".rows[]"] {
        Sandbox::new().cmd("splitjson").arg(path).run().ends(2, "a JsonPath goes after -p");
    }
}

#[test]
fn a_filter_refuses_arithmetic() {
    let run = |path: &str| {
        Sandbox::new().cmd("splitjson").args(["-p", path]).stdin(r#"[{"a/b":5}]"#).run()
    };
    for path in ["$[?(@.k/10==5)]", "$[?(@.k*2 > 5)]", "$[?(5 == @.k+@.j)]"] {
        assert_eq!(run(path).status, 2, "{path}");
    }
    assert_eq!(run("$[?(@.a/b==5)]").ok(), "{\"a/b\":5}\n");
}
