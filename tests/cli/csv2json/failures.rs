//! What fails a row or a file, and replaying what was kept.

use super::{array, convert, utf16};
use crate::support::Sandbox;

#[test]
fn an_unclosed_quote_fails_its_file_and_no_other() {
    let broken = "a,b\r\n1,\"x\ny\"\r\n2,\"open\r\n3,z\r\n";
    let sandbox = Sandbox::new();
    sandbox.write("1.csv", "a\n1\n").write("2.csv", broken).write("3.csv", "a\n3\n");
    let run = sandbox.sh("csv2json --failure errors *.csv");
    run.ends(1, "2.csv: line 4: unclosed quote");
    assert_eq!(run.text(), "[{\"a\":\"1\"}]\n[{\"a\":\"3\"}]\n");
    let kept = sandbox.kept("errors");
    assert_eq!((kept.len(), kept[0].get("filename")), (1, Some("2.csv")));
    sandbox.sh("putfile --conflict replace back errors/csv2json/*.ff").ok();
    assert_eq!(sandbox.text("back/2.csv"), broken);
}

#[test]
fn a_long_pipe_with_an_unclosed_quote_is_kept_whole_and_none_of_it_is_framed() {
    let broken = format!("a,b\n{}2,\"open\n", "1,a cell to fill blocks\n".repeat(30_000));
    let sandbox = Sandbox::new();
    let run = sandbox.cmd("csv2json").args(["-F", "--failure", "errors"]).stdin(&broken).run();
    assert_eq!(run.ends(1, "line 30002: unclosed quote").text(), "");
    assert!(sandbox.kept("errors")[0].text() == broken);
}

#[test]
fn a_later_quote_does_not_hide_an_unclosed_one() {
    convert(&[], "a,b\n1,\"open\n2,plain\n3,\"quoted\"\n").ends(1, "line 2: unclosed quote");
}

#[test]
fn a_bad_row_fails_alone() {
    for (row, words) in [("x,y,z", "--ragged"), ("\"a \"b\" c\",y", "--quote none")] {
        let run = convert(&["--ndjson"], format!("a,b\n1,\"two\nlines\"\n{row}\n3,4\n"));
        assert_eq!(run.ends(1, "in.csv: line 4: ").says(words).text().lines().count(), 2);
    }
    assert_eq!(array(&["--ragged"], "a,b\n1,2,,4\n"), "[{'a':'1','b':'2','column_4':'4'}]");
    convert(&[], "price\n1\n1,5\n").ends(1, "line 3: ").says("--delimiter");
}

#[test]
fn a_kept_row_is_replayed_with_the_same_flags() {
    for (flags, csv) in [
        ("", "a,b\n1,2\né,4,5\n6,7\n".as_bytes()),
        ("", "a;b\r1;2\ré;4;5".as_bytes()),
        ("", "a, b\n1, 2\né, 4, 5\n".as_bytes()),
        ("", "sep=~\na~b\n1~2\né~4~5\n".as_bytes()),
        ("", &utf16("\u{FEFF}a\tb\r\n1\t2\r\né\t4\t5\r\n", u16::to_le_bytes)),
        ("--charset ISO-8859-1", b"a,b\n1,2\n\xE9,4,5\n"),
        ("--skip-rows 2", "Title\n\na,b\n1,2\né,4,5\n".as_bytes()),
        ("--header a,b", "1|2\né|4|5\n".as_bytes()),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("in.csv", csv);
        sandbox.sh(&format!("csv2json {flags} --failure errors in.csv")).ends(1, "--ragged");
        let replay = sandbox.sh(&format!("csv2json {flags} --ragged -P errors/csv2json/*.ff"));
        assert_eq!(replay.ok(), "[{\"a\":\"é\",\"b\":\"4\",\"column_3\":\"5\"}]\n", "{flags}");
    }
}

#[test]
fn a_kept_row_remembers_a_separator_that_other_rows_settled() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", "\nn;a,b\n1;2\nx;3,5\n");
    sandbox.sh("csv2json --type n=int --failure errors in.csv").ends(1, "line 4");
    let replay = sandbox.sh("csv2json -P errors/csv2json/*.ff");
    assert_eq!(replay.ok(), "[{\"n\":\"x\",\"a,b\":\"3,5\"}]\n");
}

/// Documents take their ids from these, so they must never change.
#[test]
fn kept_rows_have_fixed_uuids_of_their_own() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", "a,b\n1,2\n3,4,5\n6,7\n3,4,5\n");
    let frames = sandbox.sh("csv2json -F --failure errors in.csv").ends(1, "line 5").frames();
    assert_eq!(frames[0].get("record.count"), Some("2"));
    let kept = sandbox.kept("errors");
    assert_eq!(kept[0].text(), "a,b\n3,4,5\n");
    let uuids: Vec<_> = kept.iter().map(|row| row.get("uuid").unwrap()).collect();
    assert_eq!(
        uuids,
        ["eae34c6a-3a39-8770-93b1-b35de77b7ef7", "f23faa0b-0125-80dd-8146-972807374e8d"]
    );
}

#[test]
fn lines_are_counted_across_blocks() {
    let csv = format!("a,b\r\n{}1,2,3\r\n", "\"x\ry\",a cell to fill blocks\r\n".repeat(30_000));
    convert(&[], csv).ends(1, "line 60002: ");
}
