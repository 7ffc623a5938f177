//! `--type` and `--infer`.

use super::{array, convert};

fn typed(kind: &str, cell: &str) -> crate::support::Run {
    convert(&["--ndjson", "--type", &format!("v={kind}")], format!("k\tv\nx\t{cell}\n"))
}

#[test]
fn cells_are_converted() {
    for (kind, cell, expected) in [
        ("int", " +007 ", "7"),
        ("int", "-12345678901234567890", "-12345678901234567890"),
        ("int", "1,234,567", "1234567"),
        ("int", " ", "null"),
        ("float", "1,234.50", "1234.50"),
        ("float", "-.5e3", "-0.5e3"),
        ("bool", "TRUE", "true"),
        ("bool", "no", "false"),
        ("json", r#"{"a": [1.10, null]}"#, r#"{"a":[1.10,null]}"#),
        ("date:dd/MM/yyyy", "31/01/2024", r#""2024-01-31""#),
        ("date:d MMM yyyy HH:mm", "1 Feb 2024 09:30", r#""2024-02-01T09:30:00""#),
        ("date:yyyy-MM-dd'T'HH:mmXXX", "2024-01-31T09:30+02:00", r#""2024-01-31T07:30:00Z""#),
        ("date:MM/yyyy", "03/2024", r#""2024-03-01""#),
    ] {
        assert_eq!(typed(kind, cell).ok(), format!("{{\"k\":\"x\",\"v\":{expected}}}\n"), "{cell}");
    }
}

#[test]
fn a_cell_that_does_not_fit_fails_its_row() {
    for (kind, cell, words) in [
        ("int", "1.5", "not an int"),
        ("int", "1e3", "not an int"),
        ("float", "NaN", "not a number"),
        ("float", "12,5", "--decimal-comma"),
        ("float", "1,234", "--decimal-point"),
        ("bool", "maybe", "not a bool"),
        ("json", "{a}", "not JSON"),
        ("json", "1 2", "not JSON"),
        ("date:dd/MM/yyyy", "30/02/2024", "no such day"),
        ("date:dd/MM/yyyy", "01/31/2024", "dd/MM/yyyy"),
        ("date:dd/MM/yyyy", "01/01/2024 noon", "dd/MM/yyyy"),
    ] {
        assert_eq!(typed(kind, cell).ends(1, "line 2: column \"v\"").says(words).text(), "");
    }
}

#[test]
fn decimal_commas_are_read_where_they_are_certain() {
    let float = ["--type", "v=float"];
    assert_eq!(array(&float, "v;\n12,5;\n1.234,5;\n"), "[{'v':12.5},{'v':1234.5}]");
    convert(&float, "v;\n1.234;\n").ends(1, "--decimal-comma");
    let stated = ["--type", "v=float", "--decimal-comma"];
    assert_eq!(array(&stated, "v;\n1.234;\n1,234;\n"), "[{'v':1234.0},{'v':1.234}]");
}

#[test]
fn a_type_for_a_missing_column_fails_the_file() {
    convert(&["--type", "Agee=int"], "age\n1\n").ends(1, "did you mean \"age\"");
}

#[test]
fn inference_converts_whole_columns_that_lose_nothing() {
    assert_eq!(
        array(&["--infer", "--type", "s=string"], "i,f,b,s\n-1,2,true,1\n,2.50,false,2\n"),
        "[{'i':-1,'f':2.0,'b':true,'s':'1'},{'i':null,'f':2.50,'b':false,'s':'2'}]"
    );
    for cell in ["007", "+49", "1e5", "4111111111111111", "NaN", "null", "true", ".5", " 1", "-0"] {
        assert_eq!(
            array(&["--infer"], format!("v\n1\n{cell}\n")),
            format!("[{{'v':'1'}},{{'v':'{cell}'}}]")
        );
    }
}

#[test]
fn inference_guesses_no_decimal_mark() {
    assert_eq!(array(&["--infer"], "a;b\n1.234;1,5\n"), "[{'a':'1.234','b':'1,5'}]");
    assert_eq!(array(&["--infer"], "a;\n1.234;\n1.5;\n"), "[{'a':1.234},{'a':1.5}]");
    assert_eq!(
        array(&["--infer", "--decimal-comma"], "a;b\n1.234;1,5\n"),
        "[{'a':'1.234','b':1.5}]"
    );
}

#[test]
fn the_last_row_of_a_long_pipe_still_counts_for_inference() {
    let csv = format!("v\n{}007\n", "123456789\n".repeat(60_000));
    let run = crate::support::Sandbox::new().cmd("csv2json").arg("--infer").stdin(csv).run();
    assert!(run.ok().starts_with(r#"[{"v":"123456789"},"#));
}

#[test]
fn a_date_that_would_be_misread_fails_its_row() {
    let run = |pattern: &str, cell: &str| {
        let flag = format!("--type=d=date:{pattern}");
        crate::support::Sandbox::new().cmd("csv2json").arg(flag).stdin(format!("d\n{cell}\n")).run()
    };
    run("MM/dd/yyyy", "12/31/24").ends(1, "a year of two digits is yy");
    run("yyyy-mm-dd", "2024-03-05").ends(1, "the month is MM");
    assert_eq!(run("yyyy-MM-dd", "0001-01-01").ok().trim(), r#"[{"d":"0001-01-01"}]"#);
}
