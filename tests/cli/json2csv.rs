//! `json2csv`.

use crate::support::{Run, Sandbox, frame};

fn convert(flags: &[&str], json: impl AsRef<[u8]>) -> Run {
    Sandbox::new().cmd("json2csv").args(flags).stdin(json).run()
}

#[test]
fn every_key_of_every_record_gets_a_column() {
    for (flags, json, expected) in [
        (
            &[][..],
            r#"[{"a":1.50,"o":{"b":null,"c":{}}},{"z":[1],"a":"x,\"y"}]"#,
            "a,o.b,o.c,z\n1.50,,{},\n\"x,\"\"y\",,,[1]\n",
        ),
        (&[], r#"{"a.b":1,"a":{"b":2}}"#, "a.b,a.b_2\n1,2\n"),
        (&[], "{\"a\":null}\n{\"a\":\"\\n\"}", "a\n\"\"\n\"\n\"\n"),
        (&[], "[]", ""),
        (
            &["--keep", "o.b,/l[0],o,no", "--rename", "o.b=b"],
            r#"{"l":[7],"o":{"b":2}}"#,
            "b,/l[0],o,no\n2,7,\"{\"\"b\"\":2}\",\n",
        ),
        (
            &["--drop", "o.c", "--rename", "/o/b=b", "--where", "${o.b:gt(1)}"],
            r#"[{"o":{"b":2,"c":3}},{"x":1}]"#,
            "b\n2\n",
        ),
        (&["-d", "tab", "--quote-all", "--no-header"], r#"{"a":1,"b":"x"}"#, "\"1\"\t\"x\"\n"),
        (
            &["--excel"],
            r#"{"=k":"=1+1","n":-5,"s":"-5","t":"@x"}"#,
            "\u{FEFF}'=k,n,s,t\n'=1+1,-5,-5,'@x\n",
        ),
    ] {
        assert_eq!(convert(flags, json).ok(), expected, "{json}");
    }
}

#[test]
fn a_key_that_only_the_last_of_many_records_has_is_not_lost() {
    let json = "{\"a\":1}\n".repeat(100_000) + "{\"b\":2}\n";
    let csv = convert(&[], json).ok();
    assert!(
        csv.starts_with("a,b\n1,\n")
            && csv.ends_with("\n1,\n,2\n")
            && csv.lines().count() == 100_002
    );
}

#[test]
fn a_bad_record_fails_alone_and_frames_are_relabelled() {
    let run = convert(&[], frame(&[("filename", "x.json")], "{\"a\":1}\n{\"a\"}\n7\n{\"a\":2}\n"));
    let frames = run.ends(1, "line 2").says("line 3: the record is a number").frames();
    assert_eq!(
        (frames[0].text(), frames[0].get("filename"), frames[0].get("record.count")),
        ("a\n1\n2\n".into(), Some("x.csv"), Some("2"))
    );
    assert_eq!(convert(&[], "[{\"a\":1},{").ends(1, "line 1, column").text(), "");
}

#[test]
fn with_fixed_columns_rows_come_out_as_they_arrive() {
    let mut live = Sandbox::new().cmd("json2csv").args(["--keep", "a"]).spawn();
    live.send("{\"a\":\"first\"}\n");
    live.expect("a\nfirst\n");
    live.finish().ok();
}

#[test]
fn a_key_that_differs_in_one_letter_gets_its_own_column() {
    for length in 1..20 {
        let usual = "k".repeat(length);
        let others: Vec<_> =
            (0..length).map(|at| format!("{}x{}", &usual[..at], &usual[at + 1..])).collect();
        let json: String =
            [&usual].into_iter().chain(&others).map(|key| format!("{{\"{key}\":1}}\n")).collect();
        let header = format!("{usual},{}", others.join(","));
        assert_eq!(convert(&[], json).ok().lines().next(), Some(&*header));
    }
}

#[test]
fn records_with_the_usual_keys_are_written_as_any_other() {
    let values = [
        "1.50",
        "null",
        "true",
        r#""""#,
        r#""a,\"b\"\n""#,
        r#""\u00e9""#,
        r#""=1""#,
        r#""plain é""#,
        r#""a;b""#,
        r#""a,b""#,
        "-1",
        "[1,{}]",
        "{}",
        r#"{"x":1}"#,
    ];
    let mut rng = fastrand::Rng::with_seed(15);
    for keys in [&["a"][..], &["a", "b", "c"], &["a", "a", "a_2"], &[]] {
        let mut record = || {
            let skipped = rng.usize(..12);
            let fields = keys.iter().enumerate().filter(|(at, _)| *at != skipped);
            let fields: Vec<_> = fields
                .map(|(_, key)| format!("\"{key}\":{}", values[rng.usize(..values.len())]))
                .collect();
            format!("{{{}}}\n", fields.join(","))
        };
        let json: String = (0..300).map(|_| record()).collect();
        for flags in ["", "-d ';'", "--excel", "--quote-all"] {
            // A null string that never occurs has every record built as a tree.
            let [quick, plain] = ["", "--null-string never"].map(|more| {
                Sandbox::new().script(&format!("json2csv {flags} {more}")).stdin(&json).run().ok()
            });
            assert_eq!(quick, plain);
        }
    }
}
