mod values;

use crate::support::{Run, Sandbox, frame, frames};

fn query(sql: &str, input: &str) -> Run {
    Sandbox::new().cmd("queryrecord").arg(sql).stdin(input).run()
}

/// The rows of a result in CSV, with spaces between them.
fn answer(sql: &str, input: &str) -> String {
    Vec::from_iter(query(sql, input).ok().lines().skip(1)).join(" ")
}

const PEOPLE: &str = "id,name,city\n1,Ada,Graz\n2,Bo,Oslo\n";

#[test]
fn bad_sql_is_bad_usage_with_its_place() {
    query("SELECT a FROM FLOWFILE WHERE AND b", "")
        .ends(2, "\n  SELECT a FROM FLOWFILE WHERE AND b\n                               ^^^");
    query("SELECT a,\n  uper(b) FROM FLOWFILE", "")
        .ends(2, "no such function: uper")
        .says("line 2:")
        .says("^^^^");
    query("SELECT * FROM people", "").ends(2, "there is no table \"people\"").says("^^^^^^");
    query("SELECT 'a FROM FLOWFILE", "").ends(2, "never closed");
    query("SELECT a FROM FLOWFILE WHERE sum(a) > 1", "").ends(2, "misuse of aggregate");
    query("SELECT tags[0] FROM FLOWFILE", "").ends(2, "counts from 1");
    query("SELECT ?", "").ends(2, "${name}");
    query(&format!("SELECT {}1", "(".repeat(5000)), "").ends(2, "nests too deeply");
}

#[test]
fn a_column_that_is_not_there_is_an_error() {
    query(r#"SELECT "nmae" FROM FLOWFILE"#, PEOPLE).ends(1, r#"did you mean "name"?"#);
    query(r#"SELECT id FROM FLOWFILE WHERE city = "Paris""#, PEOPLE).ends(1, "single quotes");
    query("SELECT b FROM FLOWFILE", "{\"a\":1}\n").ends(1, r#"there is no column "b""#);
    assert_eq!(
        query("SELECT b FROM FLOWFILE", "{\"a\":1}\n{\"b\":2}\n").ok(),
        "{\"b\":null}\n{\"b\":2}\n"
    );
}

#[test]
fn a_query_reaches_no_other_file() {
    let sandbox = Sandbox::new();
    for sql in [
        "ATTACH 'made.db' AS other",
        "SELECT 1; ATTACH 'made.db' AS other",
        "VACUUM INTO 'made.db'",
        "WITH t AS (SELECT 1) DELETE FROM FLOWFILE",
        "SELECT load_extension('made')",
        "SELECT readfile('made.db')",
        "SELECT * FROM pragma_table_info('FLOWFILE')",
    ] {
        assert_eq!(sandbox.cmd("queryrecord").arg(sql).stdin(PEOPLE).run().status, 2, "{sql}");
    }
    assert!(!sandbox.join("made.db").exists());
}

#[test]
fn results_are_named_as_the_query_writes_them() {
    let sql = "SELECT a.ID, b.id, count(*), 1 + 1 two FROM flowfile a, flowfile b";
    assert_eq!(query(sql, PEOPLE).ok().lines().next(), Some("id,id_2,count(*),two"));
    let twins = "n,N,order\n1,2,3\n";
    assert_eq!(query("SELECT * FROM FLOWFILE", twins).ok(), twins);
    assert_eq!(query("SELECT N, \"order\" FROM FLOWFILE", twins).ok(), "N,order\n2,3\n");
    query("SELECT n, N FROM FLOWFILE", twins).ends(1, "only in case");
}

#[test]
fn input_with_no_records_has_any_column() {
    assert_eq!(query("SELECT count(a) AS n FROM FLOWFILE WHERE b > 1", "[]").ok(), "[{\"n\":0}]\n");
    assert_eq!(query("SELECT name FROM FLOWFILE", "id,name\n").ok(), "name\n");
    assert_eq!(query("SELECT * FROM FLOWFILE", "[]").ok(), "[]\n");
}

#[test]
fn expressions_are_bound_as_values() {
    let sandbox = Sandbox::new();
    let with = |name: &str| {
        let sql = "SELECT ${column:length()} AS n, \"${column}\" FROM FLOWFILE WHERE name = '${name}' OR id BETWEEN ${low} AND 9";
        let input = frame(&[("name", name), ("low", "2"), ("column", "city")], PEOPLE);
        sandbox.cmd("queryrecord").args(["-P", sql]).stdin(input).run().ok()
    };
    assert_eq!(with("Ada"), "n,city\n4,Graz\n4,Oslo\n");
    assert_eq!(with("x' OR 'a' = 'a"), "n,city\n4,Oslo\n");
}

#[test]
fn tables_of_any_format_are_joined_and_keep_their_types() {
    let sandbox = Sandbox::new();
    sandbox.write("people.csv", PEOPLE).write("paid.csv", "id,sum,day\n2,1.5,2031-01-02\n");
    sandbox.sh("convertrecord paid.csv --type id=int --type sum=decimal:2 --type day=date -o paid.parquet").ok();
    let sql = "'SELECT name, sum, day FROM FLOWFILE JOIN paid USING (id)'";
    for format in ["avro", "parquet", "ndjson"] {
        sandbox
            .sh(&format!("queryrecord --table paid=paid.parquet {sql} people.csv -o out.{format}"))
            .ok();
        let result = sandbox.sh(&format!(
            "queryrecord 'SELECT * FROM FLOWFILE' out.{format} --output-format ndjson"
        ));
        assert_eq!(result.ok(), "{\"name\":\"Bo\",\"sum\":1.50,\"day\":\"2031-01-02\"}\n");
    }
    let piped =
        sandbox.sh(&format!("cat paid.csv | queryrecord --table paid=/dev/stdin {sql} people.csv"));
    assert_eq!(piped.ok(), "name,sum,day\nBo,1.5,2031-01-02\n");
    sandbox.write("bad.csv", "id,sum\n1,2\n3,4,5\n");
    sandbox.sh("queryrecord --table paid=bad.csv 'SELECT 1' people.csv").ends(2, "line 3");
    sandbox
        .sh("queryrecord --table p=paid.csv 'SELECT p.dya FROM p' people.csv")
        .ends(2, r#""day""#);
}

#[test]
fn the_flags_for_reading_act_first() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", "id,zip,n\n1,8010,NA\n2,1234,5\n3,9,6\n");
    let flags = "--null-string NA --type zip=string --rename zip=code --where '${id:lt(3)}' --output-format ndjson";
    let run = sandbox.sh(&format!(
        "queryrecord 'SELECT max(code) AS code, sum(n) AS n FROM FLOWFILE' in.csv {flags}"
    ));
    assert_eq!(run.ok(), "{\"code\":\"8010\",\"n\":5}\n");
    let run = sandbox.sh("queryrecord 'SELECT 7 / 2 a, 7.0 / 2 b, avg(zip) c FROM FLOWFILE' in.csv --nifi-arithmetic");
    assert_eq!(run.ok(), "a,b,c\n3,3.5,3084\n");
    let flags = "--where '${id:lt(3)}' --to unmatched=rest";
    let run = sandbox.sh(&format!("queryrecord 'SELECT id FROM FLOWFILE' in.csv {flags}"));
    let texts = Vec::from_iter(run.frames().iter().map(|it| it.text()));
    assert_eq!(texts, ["id,zip,n\n3,9,6\n", "id\n1\n2\n"]);
}

#[test]
fn each_query_is_a_relationship() {
    let sandbox = Sandbox::new();
    sandbox.write("people.csv", PEOPLE);
    let queries = "--query 'one=SELECT name FROM FLOWFILE WHERE id = 1' --query 'none=SELECT id FROM FLOWFILE WHERE id > 5'";
    let sent = |more: &str| {
        let frames = sandbox.sh(&format!("queryrecord {queries} {more} people.csv")).frames();
        Vec::from_iter(frames.iter().map(|it| {
            let [route, count] =
                ["QueryRecord.Route", "record.count"].map(|name| it.get(name).unwrap());
            format!("{route} {count} {}", it.text())
        }))
    };
    assert_eq!(sent(""), ["one 1 name\nAda\n"]);
    assert_eq!(sent("--allow-empty"), ["one 1 name\nAda\n", "none 0 id\n"]);
    assert_eq!(
        sent("'SELECT count(*) n FROM FLOWFILE'"),
        ["one 1 name\nAda\n", "success 1 n\n2\n"]
    );
    let run = sandbox.sh(&format!(
        "queryrecord {queries} --query 'bad=SELECT name + 1 FROM FLOWFILE' people.csv"
    ));
    assert!(frames(&run.ends(1, "--query bad").stdout).is_empty());
}

#[test]
fn a_query_that_leaves_nothing_settles_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write_old("in/people.csv", PEOPLE);
    let none = "queryrecord 'SELECT * FROM FLOWFILE WHERE id > 5'";
    assert_eq!(sandbox.sh(&format!("{none} in/people.csv")).ok(), "id,name,city\n");
    sandbox.sh(&format!("{none} in/people.csv -o out.csv")).ends(1, "--allow-empty");
    let flow = |flag| {
        sandbox.sh(&format!(
            "getfile in --receipts | {none} {flag} | putfile out | ackfile in --delete"
        ))
    };
    flow("");
    assert_eq!(sandbox.files("in"), ["people.csv"]);
    flow("--allow-empty").ok();
    assert!(sandbox.files("in").is_empty());
}

#[test]
fn several_files_are_each_queried_into_one_result() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", PEOPLE).write("b.csv", "\u{feff}city;id\r\nLyon;7\r\n");
    assert_eq!(
        sandbox.sh("queryrecord 'SELECT max(id) AS id FROM FLOWFILE' a.csv b.csv").ok(),
        "id\n2\n7\n"
    );
}

#[test]
fn large_input_spills_to_tmpdir() {
    let sandbox = Sandbox::new();
    let rows = (0..40_000).map(|n| format!("{},{}\n", n * 7919 % 40_000, "x".repeat(2000)));
    sandbox.write("in.csv", "n,text\n".to_owned() + &String::from_iter(rows));
    sandbox
        .capped(
            80,
            "queryrecord 'SELECT * FROM FLOWFILE ORDER BY n DESC' in.csv | cut -d, -f1 >out",
        )
        .ok();
    assert!(sandbox.text("out").lines().skip(1).eq((0..40_000).rev().map(|n| n.to_string())));
    sandbox.sh("TMPDIR=absent queryrecord 'SELECT * FROM FLOWFILE' in.csv").ends(3, "TMPDIR");
}

#[test]
fn json_keeps_its_shape() {
    assert_eq!(query("SELECT a FROM FLOWFILE", "[{\"a\":1}]").ok(), "[{\"a\":1}]\n");
    assert_eq!(query("SELECT a FROM FLOWFILE", "{\"a\":1}").ok(), "{\"a\":1}\n");
}

#[test]
fn a_column_in_a_join_condition_is_checked_too() {
    let join =
        |key| format!("SELECT b.name FROM FLOWFILE a LEFT JOIN FLOWFILE b ON b.id = a.{key} + 1");
    assert_eq!(answer(&join("id"), PEOPLE), "Bo \"\"");
    query(&join("ctiy"), PEOPLE).ends(1, r#"did you mean "city"?"#);
}

#[test]
fn a_value_that_fails_is_found_in_its_table() {
    query("SELECT sum(n) FROM FLOWFILE", "k,n\na,1\nb,lost\n")
        .ends(1, r#"row 2 of FLOWFILE, column "n": sum: "lost""#);
    // The message ends as it would for the value in the first row.
    query("SELECT sum(n) FROM FLOWFILE", "k,n\nb,1\nc,\"a\"\"b\"\n")
        .ends(1, r#"row 2 of FLOWFILE, column "n": sum: "a\"b""#);
}

#[test]
fn rows_are_looked_up_without_a_scan_for_each() {
    // A scan would pair rows whose keys differ, and so divide by zero.
    let keys = "id,k\n3,C\n1,a\n2,B\n";
    let fails_in_a_scan = "1 / (a.id = b.id) = 1";
    for (sql, rows) in [
        (
            format!(
                "SELECT id FROM FLOWFILE a WHERE NOT EXISTS (SELECT 1 FROM FLOWFILE b WHERE {fails_in_a_scan} AND b.id = a.id AND b.id > 2)"
            ),
            "1 2",
        ),
        (
            format!(
                "SELECT (SELECT max(k) FROM FLOWFILE b WHERE {fails_in_a_scan} AND b.id = a.id) FROM FLOWFILE a"
            ),
            "C a B",
        ),
        (
            format!(
                "SELECT b.id FROM FLOWFILE a JOIN FLOWFILE b ON {fails_in_a_scan} AND lower(a.k) = lower(b.k) ORDER BY 1"
            ),
            "1 2 3",
        ),
        (
            format!(
                "SELECT b.id FROM FLOWFILE a FULL JOIN FLOWFILE b ON {fails_in_a_scan} AND a.id = b.id"
            ),
            "3 1 2",
        ),
    ] {
        assert_eq!(answer(&sql, keys), rows, "{sql}");
    }
    let no_index = "SELECT a.id FROM FLOWFILE a JOIN FLOWFILE b ON a.id + 0 = b.k + 0";
    query(no_index, keys).ends(1, r#""C" is not a number"#);
}

#[test]
fn names_without_end_are_refused() {
    let (sandbox, keys) =
        (Sandbox::new(), String::from_iter((0..20_000).map(|n| format!("\"k{n}\":1,"))));
    sandbox.write("long.json", format!("{{\"{}\":{{{keys}\"z\":1}}}}", "x".repeat(100_000)));
    sandbox
        .capped(1000, "queryrecord 'SELECT * FROM FLOWFILE' long.json --output-format csv")
        .ends(1, "over the limit");
}

#[test]
fn a_total_of_decimals_is_a_decimal() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", "qty,price\n1,0.10\n2,0.20\n");
    let sql = "'SELECT sum(price) a, sum(qty * price) b, round(sum(price), 3) c FROM FLOWFILE'";
    sandbox.sh(&format!("queryrecord {sql} in.csv --type price=decimal:2 -o out.parquet")).ok();
    assert_eq!(
        sandbox.sh("convertrecord out.parquet").ok(),
        "{\"a\":0.30,\"b\":0.50,\"c\":0.300}\n"
    );
}

#[test]
fn advice_about_a_table_says_where_its_flags_go() {
    let advice = "--table t=<(convertrecord FILE --infer FLAGS)";
    let ask = |table: &[u8]| {
        let sandbox = Sandbox::new();
        sandbox.write("t.csv", table).write("a.csv", "n\n1\n");
        sandbox.sh("queryrecord --table t=t.csv 'SELECT sum(b) + sum(n) FROM t, FLOWFILE' a.csv")
    };
    ask(b"a,b\nK\xF6ln,1\n").ends(2, "--charset").says(advice);
    ask(b"a,b\nx,1\ny,NA\n").ends(1, "--null-string").says(advice);
    let own = query("SELECT sum(b) FROM FLOWFILE", "a,b\nx,1\ny,NA\n");
    assert!(!own.ends(1, "--null-string").stderr.contains("convertrecord"));
}

#[test]
fn equal_rows_keep_their_order_in_a_large_sort() {
    let row = |id: usize| format!("{id},{},{}\n", ["a", "b", "c"][id % 3], "x".repeat(400));
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", "id,k,pad\n".to_owned() + &(0..60_000).map(row).collect::<String>());
    let sorted: String = (0..3).flat_map(|first| (first..60_000).step_by(3)).map(row).collect();
    let result = sandbox.sh("queryrecord 'SELECT * FROM FLOWFILE ORDER BY k' in.csv").ok();
    assert!(result.strip_prefix("id,k,pad\n") == Some(&sorted));
}
