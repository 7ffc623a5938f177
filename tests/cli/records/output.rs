//! Formats in and out, one result from several inputs, and `-o`.

use super::{check, run};
use crate::support::Sandbox;

#[test]
fn what_is_written_is_read_back_whole() {
    let nulls = "{`a`:`1`,`b`:`2`}\n{`a`:null,`b`:null}\n{`a`:`a`,`b`:`b`}\n{`a`:`# x`,`b`:null}\n{`a`:` `,`b`:null}\n";
    check(&[
        ("json2csv | csv2json -F --ndjson --skip-rows 0 | flowcat -P", nulls, nulls),
        ("updaterecord --keep a,b | convertrecord", "a,b,c\n,,1\n", "{`a`:null,`b`:null}\n"),
        ("convertrecord --empty string", "n\n1\n\n3\n\n\n", "{`n`:`1`}\n{`n`:``}\n{`n`:`3`}\n"),
        ("convertrecord", "n\n1\n\n3\n", "{`n`:`1`}\n{`n`:`3`}\n"),
    ]);
}

#[test]
fn numbers_can_be_written_with_a_decimal_comma() {
    check(&[
        ("json2csv -d ';' --output-decimal-comma", "{`a`:1.5,`v`:`1.2`}", "a;v\n1,5;1.2\n"),
        (
            "convertrecord --infer --output-format csv --output-decimal-comma",
            "a\n1.5\n",
            "a\n`1,5`\n",
        ),
    ]);
}

#[test]
fn every_command_reads_every_format() {
    for format in ["csv", "json", "ndjson", "xml", "xlsx", "avro", "parquet"] {
        let made = format!("convertrecord --output-format {format} | gzip |");
        let table = "a,b\nx,y\n";
        check(&[
            (&format!("{made} csv2json"), table, "[{`a`:`x`,`b`:`y`}]\n"),
            (&format!("{made} json2csv"), table, table),
            (&format!("{made} updaterecord b=z | convertrecord"), table, "{`a`:`x`,`b`:`z`}\n"),
            (&format!("{made} splitrecord -F | convertrecord -P"), table, "{`a`:`x`,`b`:`y`}\n"),
        ]);
    }
    run("json2csv", "Internal Server Error\n").ends(1, "if this is not JSON");
}

#[test]
fn several_inputs_make_one_plain_result() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "id,n\n1,1\n").write("b.csv", "n,id,x\n1.5,2,y\n");
    let text = |script| sandbox.sh(script).ok().replace('"', "`");
    assert_eq!(text("convertrecord a.csv b.csv --output-format csv"), "id,n,x\n1,1,\n2,1.5,y\n");
    assert_eq!(
        text("convertrecord a.csv b.csv --output-format json --keep id"),
        "[{`id`:`1`},{`id`:`2`}]\n"
    );
    assert_eq!(text("csv2json --infer --keep n a.csv b.csv"), "[{`n`:1.0}]\n[{`n`:1.5}]\n");
}

#[test]
fn the_extension_of_a_file_gives_its_format() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "id;n\n1;x\n").write("b.ndjson", "{\"id\":\"2\",\"late\":true}\n");
    sandbox
        .sh("convertrecord a.csv b.ndjson -o all.parquet; convertrecord all.parquet -o all.tsv.gz")
        .ok();
    assert_eq!(sandbox.sh("zcat all.tsv.gz").ok(), "id\tn\tlate\n1\tx\t\n2\t\ttrue\n");
    assert_eq!(sandbox.sh("updaterecord n=y a.csv -o c.csv; cat c.csv").ok(), "id;n\n1;y\n");
    sandbox.sh("convertrecord a.csv -o no/such.csv").ends(2, "cannot write no/such.csv");
    let renamed =
        "convertrecord -F a.csv --output-format avro | el-eval '${filename} ${record.count}'";
    assert_eq!(sandbox.sh(renamed).ok(), "a.avro 1\n");
}

#[test]
fn a_file_is_written_only_if_nothing_failed() {
    let sandbox = Sandbox::new();
    sandbox
        .write("out.csv", "old")
        .write("good.csv", "n\n1\n")
        .write_old("in/bad.csv", "n\n2\nx\n");
    sandbox
        .sh("convertrecord --type n=int good.csv in/bad.csv -o out.csv")
        .ends(1, "out.csv is not written");
    sandbox.sh("convertrecord good.csv missing.csv -o out.csv").ends(1, "out.csv is not written");
    sandbox
        .sh("getfile in --receipts | convertrecord -o out.csv")
        .ends(3, "-o cannot take receipts");
    assert_eq!(sandbox.sh("cat out.csv; ls -A").ok(), "oldgood.csv\nin\nout.csv\n");
}

#[test]
fn a_file_is_no_more_readable_than_its_sources() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "n\n1\n").write("b.csv", "n\n2\n");
    let script = "umask 022; convertrecord a.csv -o open.csv; chmod 600 b.csv
        convertrecord a.csv b.csv -o closed.csv; stat -c %a open.csv closed.csv";
    assert_eq!(sandbox.sh(script).ok(), "644\n600\n");
}

#[test]
fn records_are_split_by_their_values() {
    let table = "id,city,zone\n1,Oslo,a\n2,Lyon,a\n3,Oslo,b\n4,,a\n5,Oslo,a\n";
    let listed =
        "| el-eval '${city:replaceNull(`-`)} ${record.count} ${fragment.index}/${fragment.count}'";
    check(&[
        (
            &format!("splitrecord -F -a city=old --by city {listed}"),
            table,
            "Oslo 3 0/3\nLyon 1 1/3\n- 1 2/3\n",
        ),
        (
            &format!("splitrecord -F --by city -n 2 {listed}"),
            table,
            "Oslo 2 0/4\nOslo 1 1/4\nLyon 1 2/4\n- 1 3/4\n",
        ),
        ("splitrecord --by zone,city --keep id", table, "id\n1\n5\nid\n2\nid\n3\nid\n4\n"),
        (
            "splitrecord -F --by k=/a/b | el-eval '${k}'",
            "[{`a`:{`b`:1}},{`a`:{`b`:`1`}},{`a`:{`b`:2}}]",
            "1\n2\n",
        ),
    ]);
}

#[test]
fn a_hundred_thousand_values_take_little_memory_and_few_files() {
    let sandbox = Sandbox::new();
    let rows: String = (0..200_000).map(|row| format!("k{},{row:050}\n", row % 100_000)).collect();
    sandbox.write("a.csv", format!("key,n\n{rows}"));
    let script = "ulimit -n 32; splitrecord -F --by key a.csv >pieces; el-eval '${record.count}' pieces | uniq -c";
    assert_eq!(sandbox.capped(256, script).ok().trim(), "100000 2");
}

#[test]
fn a_mistyped_extension_is_bad_usage() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "n\n1\n");
    for (name, meant) in [
        ("o.parqet", "parquet"),
        ("o.parket", "parquet"),
        ("o.XSLX", "xlsx"),
        ("o.cvs.gz", "csv"),
        ("o.scv", "csv"),
        ("o.jsn", "json"),
    ] {
        let run = sandbox.sh(&format!("convertrecord a.csv -o {name}"));
        run.ends(2, &format!("did you mean .{meant}?"));
    }
    assert_eq!(sandbox.files("."), ["a.csv"]);
    for name in ["out", "o.txt", "o.dat", "o.tmp", "o.psv", "o.part", "o.cvs"] {
        let flag = if name == "o.cvs" { "--output-format ndjson" } else { "" };
        sandbox.sh(&format!("convertrecord a.csv -o {name} {flag}")).ok();
        assert_eq!(sandbox.text(name), "{\"n\":\"1\"}\n");
    }
}

#[test]
fn json_is_written_under_the_keys_of_output_records_at() {
    let command = "convertrecord --output-format json --output-records-at /data/items";
    check(&[
        (command, "a\n1\n2\n", "{`data`:{`items`:[{`a`:`1`},{`a`:`2`}]}}\n"),
        (command, "a\n", "{`data`:{`items`:[]}}\n"),
    ]);
    run("convertrecord --output-records-at /data", "a\n1\n").ends(2, "for json and xml");
}

#[test]
fn editing_in_place_never_loses_what_is_around_the_records() {
    let (sandbox, reply) = (Sandbox::new(), r#"{"total":1,"data":[{"a":1}]}"#);
    sandbox.write("a.json", reply);
    sandbox.sh("updaterecord -i --records-at /data a=2 a.json").ends(1, "/data[*]/id");
    assert_eq!(sandbox.text("a.json"), reply);
    sandbox.sh("updaterecord -i '/data[*]/a=2' a.json").ok();
    assert_eq!(sandbox.text("a.json").trim(), r#"{"total":1,"data":[{"a":2}]}"#);
}

#[test]
fn a_kept_row_of_a_workbook_is_replayed_under_its_format() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "a,b\n1,x\n,y\n");
    let script = "convertrecord a.csv -o a.xlsx; convertrecord --format xlsx a.xlsx --require a --failure kept";
    sandbox.sh(script).ends(1, "1 failure");
    let replayed = sandbox.sh("convertrecord -P --format xlsx kept/*/*").ok();
    assert_eq!(replayed, "{\"a\":null,\"b\":\"y\"}\n");
}

#[test]
fn a_pass_that_finds_the_schema_uses_up_no_numbers() {
    let sandbox = Sandbox::new();
    sandbox.write("in.json", "{\"a\":1}\n{\"a\":2}\n{\"a\":3}\n").write("in.csv", "a\n1\n2\n3\n");
    for (input, format) in [("in.json", "csv"), ("in.csv", "avro"), ("in.csv", "parquet")] {
        for (counter, expected) in [("", "n\n0\n1\n2\n"), ("next", "n\n7\n8\n9\n")] {
            let script = format!(
                "FLOWFILE_COUNTER={counter} updaterecord 'n=${{nextInt()}}' {input} \
                 --output-format {format} | convertrecord --keep n --output-format csv"
            );
            assert_eq!(sandbox.write("next", "7\n").sh(&script).ok(), expected, "{format}");
        }
        assert_eq!(sandbox.text("next"), "10\n");
    }
    let script = "putdatabaserecord t in.csv --url sqlite:t.db --create \
        --where '${nextInt():lt(2)}' && executesql -n --url sqlite:t.db --table t";
    assert_eq!(sandbox.sh(script).ok(), "{\"a\":\"1\"}\n{\"a\":\"2\"}\n");
}

/// The file of `-o` is first tried under its declared types, and the records of a pipe are held and surveyed.
#[test]
fn a_file_and_a_pipe_give_the_same_typed_table_whatever_its_last_row() {
    let rows: String = (0..10_000).map(|row| format!("{row},2024-01-31,{row}.50,x\n")).collect();
    for (last, status) in [
        ("7,2024-02-29,1.25,y", 0),
        (",,,y", 0),
        ("123456789012345678901234,2024-02-29,1.25,y", 0),
        ("7,2024-02-29T10:00:00,1.25,y", 0),
        ("7,2024-02-29,12345678901234567890.25,y", 0),
        ("seven,2024-02-29,1.25,y", 1),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("t.csv", format!("n,day,sum,note\n{rows}n,day,sum,note\n{rows}{last}\n"));
        for format in ["parquet", "avro"] {
            let convert = format!(
                "convertrecord --type n=int --type day=date --type sum=decimal:2 --output-format {format}"
            );
            let pipe = sandbox.sh(&format!("cat t.csv | {convert}"));
            assert!(pipe.status == status && !pipe.stdout.is_empty(), "{last}: {}", pipe.stderr);
            for name in ["out", "out.gz"] {
                let run = sandbox.sh(&format!("{convert} t.csv -o {name} && gzip -dcf {name}"));
                let expected = if status == 0 { &pipe.stdout[..] } else { b"" };
                assert!(
                    run.status == status && run.stdout == expected,
                    "{last} as {format} in {name}"
                );
                assert_eq!(run.stderr.matches("a repeat of the header").count(), 1, "{last}");
                assert_eq!(run.stderr.matches("is not an int").count(), status as usize, "{last}");
            }
        }
    }
}

#[test]
fn a_format_given_as_a_queue_is_refused() {
    let query = "executesql 'SELECT 1' --url sqlite::memory:";
    for command in ["convertrecord", "queryrecord 'SELECT * FROM FLOWFILE'", query] {
        let run = |flags| Sandbox::new().write("a", "n\n1\n").sh(&format!("{command} a {flags}"));
        run("--to xlsx").ends(2, "--output-format xlsx");
        for flags in ["--to success=csv", "--to csv --output-format csv"] {
            assert_eq!(run(flags).frames().len(), 1, "{command} {flags}");
        }
    }
}
