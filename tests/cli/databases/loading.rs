//! `putdatabaserecord`: operations, names, refusals and reruns.

use super::{Database, Kind};
use crate::support::{Frame, wait_until};

on_each_database!(
    fields_find_their_columns,
    a_field_with_no_column_fails_the_file,
    each_operation_goes_by_the_key,
    refused_rows_fail_alone_among_many,
    all_or_nothing_undoes_the_file,
    a_missing_table_is_an_outage,
    a_rerun_inserts_only_what_is_missing,
    a_file_that_is_put_back_loads_again,
    rows_are_committed_when_the_input_pauses,
    two_sinks_share_a_database,
    each_sheet_can_go_to_a_table_of_its_own,
    a_folder_of_archives_is_checked_and_upserted,
);

const STOCK: &str = "CREATE TABLE stock (sku VARCHAR(9) PRIMARY KEY, unit_count INTEGER NOT NULL,
    bin VARCHAR(9) DEFAULT 'unset')";

fn put(db: &Database, flags: &str, input: &str) -> crate::support::Run {
    db.script(&format!("putdatabaserecord stock {flags}")).stdin(input).run()
}

fn stock(db: &Database) -> String {
    db.ask("SELECT * FROM stock ORDER BY sku").replace('\n', " ")
}

fn fields_find_their_columns(db: &Database) {
    db.ask(STOCK);
    put(db, "", "\u{FEFF}SKU,Unit Count,note\r\na,1,\r\n").ok();
    put(db, "", "{\"sku\":\"b\",\"unitCount\":2,\"bin\":null}\n{\"unit_count\":3,\"sku\":\"c\"}")
        .ok();
    put(db, "--rename n=unit_count --where '${n:gt(3)}'", "sku;n\nd;4\ne;0\n").ok();
    put(db, "", "sku,unit_count\n").ok();
    assert_eq!(stock(db), "a|1|unset b|2|NULL c|3|unset d|4|unset ");
}

fn a_field_with_no_column_fails_the_file(db: &Database) {
    db.ask(STOCK);
    let good: String =
        (0..9000).map(|n| format!("{{\"sku\":\"s{n}\",\"unit_count\":1}}\n")).collect();
    db.sandbox.write_old("in/a.json", good + r#"{"sku":"z","unit_count":1,"bim":"top"}"#);
    db.sandbox.write_old("in/b.csv", "sku,unit_count\nb,2\n");
    let flow = |flags| {
        db.sh(&format!(
            "getfile in --receipts | putdatabaserecord stock {flags} | ackfile in --delete"
        ))
    };
    flow("").ends(1, "no column for the field \"bim\"; --rename it to bin");
    assert_eq!(
        (stock(db).as_str(), db.sandbox.files("in")),
        ("b|2|unset ", vec!["a.json".to_owned()])
    );
    flow("--ignore-unknown").ok();
    assert_eq!((db.count("stock"), db.sandbox.files("in").len()), (9002, 0));
    put(db, "", "sku,SKU,unit_count\nx,y,1\n").ends(1, "two fields mean the column sku");
}

fn each_operation_goes_by_the_key(db: &Database) {
    db.ask(STOCK);
    put(db, "--op upsert", "sku,unit_count,bin\na,1,low\nb,2,mid\na,3,top\n").ok();
    put(db, "--op upsert", "{\"sku\":\"b\",\"bin\":null}\n{\"sku\":\"c\",\"unit_count\":4}").ok();
    assert_eq!(stock(db), "a|3|top b|2|NULL c|4|unset ");
    put(db, "--op insert-ignore", "sku,unit_count\na,9\nd,5\nd,6\n").ok();
    put(db, "--op update", "sku,unit_count\nb,2\nz,0\nc,7\n").ends(1, "no row has its key");
    put(db, "--op update --allow-missing", "sku,unit_count\nz,0\n").ok();
    put(db, "--op update --key bin", "bin,unit_count\ntop,8\n").ok();
    assert_eq!(stock(db), "a|8|top b|2|NULL c|7|unset d|5|unset ");
    put(db, "--op delete", "sku,unit_count,other\nb,many,x\nz,,\n").ok();
    put(db, "--op delete", "sku,bin\n,unset\n").ends(1, "no value for the key sku");
    put(db, "--op upsert --key bin,sku", "sku,unit_count,bin\na,0,elsewhere\n").ends(1, "");
    assert_eq!(stock(db), "a|8|top c|7|unset d|5|unset ");
    db.ask("CREATE TABLE loose (n INTEGER)");
    db.script("putdatabaserecord loose --op upsert").stdin("n\n1\n").run().ends(3, "--key");
}

fn refused_rows_fail_alone_among_many(db: &Database) {
    db.ask("CREATE TABLE stock (sku INTEGER PRIMARY KEY, n INTEGER NOT NULL CHECK (n > 0))");
    let bad = [(0, "0,0"), (700, "699,1"), (701, "701,"), (702, "702,x"), (29_999, "29999,-1")];
    let row = |n| {
        bad.iter()
            .find(|(at, _)| *at == n)
            .map_or(format!("{n},1\n"), |(_, row)| format!("{row}\n"))
    };
    let input = "sku,n\n".to_owned() + &String::from_iter((0..30_000).map(row));
    put(db, "--failure errors", &input).ends(1, "line 702").says("5 failures");
    assert_eq!(db.count("stock"), 29_995);
    let kept = db.sandbox.kept("errors");
    assert_eq!(
        Vec::from_iter(kept.iter().map(Frame::text)),
        bad.map(|(_, row)| format!("sku,n\n{row}\n"))
    );
    let reason = kept[1].get("failure.reason").unwrap();
    assert!(
        reason.contains(db.pick(["UNIQUE constraint", "already exists", "Duplicate entry"])),
        "{reason}"
    );
}

fn all_or_nothing_undoes_the_file(db: &Database) {
    db.ask(STOCK);
    for bad in ["a,2", "b,x", "b,1,2,3"] {
        put(db, "--all-or-nothing", &format!("sku,unit_count\na,1\n{bad}\nc,3\n"))
            .ends(1, "line 3");
        assert_eq!(stock(db), "");
    }
}

fn a_missing_table_is_an_outage(db: &Database) {
    db.ask(STOCK);
    db.sandbox.write_table("in/a.csv", 2);
    let flow = "getfile in --receipts | { putdatabaserecord stok --failure errors; echo $? > status; } | ackfile in --delete";
    db.sh(flow).says("there is no table stok").says("--create");
    assert_eq!((db.sandbox.text("status").as_str(), db.sandbox.files("in").len()), ("3\n", 1));
    assert!(db.sandbox.files("errors").is_empty());
}

/// The receipts never reach `ackfile`, as if it had been killed.
const UNSETTLED: &str = "getfile in --receipts | putdatabaserecord log > /dev/null";

fn a_rerun_inserts_only_what_is_missing(db: &Database) {
    db.ask(
        "CREATE TABLE known (n INTEGER PRIMARY KEY); INSERT INTO known VALUES (1);
            CREATE TABLE log (n INTEGER, FOREIGN KEY (n) REFERENCES known (n))",
    );
    db.sandbox.write_old("in/a.csv", "n\n1\n2\n1\n");
    let flow = "getfile in --receipts | putdatabaserecord log | ackfile in --delete";
    for _ in 0..2 {
        db.sh(flow).ends(1, "line 3");
        assert_eq!((db.count("log"), db.sandbox.files("in").len()), (2, 1));
    }
    db.ask("INSERT INTO known VALUES (2)");
    db.sh(UNSETTLED).ok();
    db.sh(flow).ok();
    assert_eq!(
        (db.ask("SELECT n FROM log ORDER BY n").as_str(), db.sandbox.files("in").len()),
        ("1\n1\n2\n", 0)
    );
}

fn a_file_that_is_put_back_loads_again(db: &Database) {
    db.ask("CREATE TABLE log (id TEXT, age INTEGER)");
    db.sandbox.write_table("in/a.csv", 3);
    let count_after = |script: &str| (db.sh(script).ok(), db.count("log")).1;
    assert_eq!([UNSETTLED, UNSETTLED].map(count_after), [3, 3]);
    assert_eq!(
        count_after("getfile in --receipts | putdatabaserecord log | ackfile in --move-to done"),
        3
    );
    assert_eq!(count_after(&format!("mv done/a.csv in; {UNSETTLED}")), 6);
    db.ask("DELETE FROM log");
    assert_eq!([UNSETTLED, UNSETTLED].map(count_after), [3, 3]);
    assert_eq!(["putdatabaserecord log in/a.csv"; 2].map(count_after), [6, 9]);
    // An earlier stage that now gives other records has made it another FlowFile.
    let filtered = |age| {
        format!(
            "getfile in --receipts | convertrecord --where '${{age:ge({age})}}' | putdatabaserecord log > /dev/null"
        )
    };
    db.sandbox.write_table("in/a.csv", 4);
    assert_eq!([count_after(&filtered(23)), count_after(&filtered(23))], [10, 10]);
    db.sh(&filtered(20)).ends(0, "all are inserted");
    assert_eq!(db.count("log"), 14);
    if db.kind == Kind::Mariadb {
        db.ask("ALTER TABLE log ENGINE = MyISAM");
        db.sh(UNSETTLED).ends(3, "--at-least-once");
        assert_eq!(count_after(&UNSETTLED.replace("log", "log --at-least-once")), 18);
    }
}

fn rows_are_committed_when_the_input_pauses(db: &Database) {
    db.ask(STOCK);
    let mut plain = db.script("putdatabaserecord stock").spawn();
    plain.send("{\"sku\":\"a\",\"unit_count\":1}\n");
    wait_until("the row is there", || db.count("stock") == 1);
    let mut framed = db.script("putdatabaserecord stock").spawn();
    framed.send(crate::support::frame(&[], "sku,unit_count\nb,1\n"));
    wait_until("the FlowFile is there", || db.count("stock") == 2);
    assert_eq!([plain.finish().status, framed.finish().status], [0, 0]);
}

fn two_sinks_share_a_database(db: &Database) {
    db.ask("CREATE TABLE t_a (id TEXT, age INTEGER); CREATE TABLE t_b (id TEXT, age INTEGER)");
    db.sandbox
        .write_table("in/a.csv", 10)
        .write_table("in/b.csv", 20)
        .write_table("in/c.csv", 30_000);
    let flow = r#"getfile in --receipts | routeonattribute '${filename:equals("a.csv")}' --to unmatched=rest |
        putdatabaserecord 't_${filename:substringBefore(".")}' | putdatabaserecord t_b --from rest | ackfile in --delete"#;
    db.sh(flow).ok();
    assert_eq!([db.count("t_a"), db.count("t_b"), db.sandbox.files("in").len()], [10, 30_020, 0]);
}

fn each_sheet_can_go_to_a_table_of_its_own(db: &Database) {
    let save = |last_column| {
        let mut book = rust_xlsxwriter::Workbook::new();
        for (name, column) in [("a 1", "x"), ("b 1", "y"), ("a 2", last_column)] {
            let sheet = book.add_worksheet().set_name(name).unwrap();
            sheet.write_row(0, 0, ["id", column]).unwrap().write_row(1, 0, [name, "v"]).unwrap();
        }
        db.sandbox.write_old("in/a.xlsx", book.save_to_buffer().unwrap());
    };
    let put = r#"putdatabaserecord 't_${sheetname:substringBefore(" ")}' --sheet '*' --create"#;
    let load = || db.sh(&format!("getfile in --receipts | {put} > /dev/null"));
    save("z");
    for _ in 0..2 {
        load().ok();
        assert_eq!(db.ask("SELECT * FROM t_a ORDER BY id"), "a 1|v|NULL\na 2|NULL|v\n");
        assert_eq!(db.ask("SELECT * FROM t_b"), "b 1|v\n");
    }
    db.sh(&format!("cat in/a.xlsx | {put}")).ok();
    save("unknown");
    load().ends(1, "t_a").says("no column");
    assert_eq!([db.count("t_a"), db.count("t_b")], [4, 2]);
}

fn a_folder_of_archives_is_checked_and_upserted(db: &Database) {
    db.ask("CREATE TABLE sales (id INTEGER PRIMARY KEY, amount DECIMAL(8,2))");
    db.sandbox.write("a.csv", "id,amount\n1,4.005\n2,0\n3,7\n");
    db.sandbox.write("b.json", r#"[{"id":3,"amount":8.5}]"#);
    db.sandbox.write_old("in/c.csv", "id,amount\n,1\n4,1\n");
    db.sh("mergecontent -P --format zip a.csv b.json > in/a.zip; touch -t 202001010000 in/*").ok();
    let flow = "getfile in --receipts | unpackcontent |
        convertrecord --require id --type amount=decimal:2 --where '${amount:gt(0)}' |
        putdatabaserecord sales --op upsert --key id | ackfile in --move-to done";
    db.sh(flow).ends(1, "line 2");
    assert_eq!([db.sandbox.files("done"), db.sandbox.files("in")], [["a.zip"], ["c.csv"]]);
    let stored = db.query("SELECT * FROM sales ORDER BY id", &["--output-format", "csv"]);
    assert_eq!(stored.ok(), "id,amount\n1,4.01\n3,8.50\n4,1.00\n");
}

#[test]
fn progress_counts_rows_and_so_does_a_closing_line() {
    let db = Database::new(Kind::Sqlite);
    db.sandbox.write_table("rows.csv", 3);
    db.sh("putdatabaserecord t --create rows.csv -v").ends(0, "3 records stored");
    let shown = db.script("putdatabaserecord t rows.csv --progress").on_terminal();
    assert!(shown.contains("3 records stored"), "{shown}");
    let shown = db.script("executesql -n --table t --progress -o t.csv").on_terminal();
    assert!(shown.contains("1 row"), "{shown}");
}
