//! Types arrive exactly, both ways, and what does not fit is refused.

use super::{Database, Kind};

on_each_database!(
    values_come_back_as_they_went_in,
    a_value_that_does_not_fit_fails_its_row,
    types_of_one_database_come_back_too,
    a_created_table_keeps_the_types,
    a_created_table_tells_all_texts_apart,
    a_created_table_holds_any_point_in_time,
);

const COLUMNS: [&str; 3] = [
    r#"big BIGINT, exact DECIMAL_TEXT(38,10), price DECIMAL(8,2), ratio DOUBLE, yes BOOLEAN, day DATE,
       clock TIME, local TIMESTAMP, instant TIMESTAMPTZ, doc JSON, id UUID, raw BLOB, "Select it" TEXT"#,
    r#"big BIGINT, exact NUMERIC(38,10), price NUMERIC(8,2), ratio FLOAT8, yes BOOLEAN, day DATE,
       clock TIME, local TIMESTAMP, instant TIMESTAMPTZ, doc JSONB, id UUID, raw BYTEA, "Select it" TEXT"#,
    r#"big BIGINT, exact DECIMAL(38,10), price DECIMAL(8,2), ratio DOUBLE, yes BOOLEAN, day DATE,
       clock TIME(6), local DATETIME(6), instant TIMESTAMP(6) NULL, doc JSON, id UUID, raw BLOB, "Select it" TEXT"#,
];

const ROWS: &str = concat!(
    r#"{"big":-9223372036854775808,"exact":1234567890123456789012345678.0123456789,"price":12.50,"#,
    r#""ratio":0.30000000000000004,"yes":true,"day":"2024-02-29","clock":"23:59:58.500","#,
    r#""local":"2024-03-31T02:30:00.123456","instant":"2024-03-31T01:30:00Z","doc":{"a":[1,null,"x"]},"#,
    r#""id":"123e4567-e89b-12d3-a456-426614174000","raw":"AP9cCg==","Select it":"\\N\t\"é\"\r\n😀\\."}"#,
    "\n",
    r#"{"big":9007199254740993,"exact":0.0000000001,"price":-3.00,"ratio":1e+300,"yes":false,"day":null,"#,
    r#""clock":null,"local":null,"instant":null,"doc":"12","id":null,"raw":"","Select it":""}"#,
    "\n",
    r#"{"big":9223372036854775807,"exact":null,"price":null,"ratio":null,"yes":null,"day":null,"clock":null,"#,
    r#""local":null,"instant":null,"doc":null,"id":null,"raw":null,"Select it":null}"#,
    "\n",
);

fn values_come_back_as_they_went_in(db: &Database) {
    let columns = db.pick(COLUMNS);
    db.ask(&format!(r#"CREATE TABLE "Order" ({columns}); CREATE TABLE copy ({columns})"#));
    db.script("putdatabaserecord Order")
        .stdin(ROWS.replace("01:30:00Z", "03:30:00+02:00"))
        .run()
        .ok();
    assert_eq!(db.sh("executesql -n --table Order").ok(), ROWS);
    assert_eq!(
        db.ask(r#"SELECT big, exact, day FROM "Order" WHERE yes"#),
        "-9223372036854775808|1234567890123456789012345678.0123456789|2024-02-29\n"
    );
    assert_eq!(db.count(r#""Order" WHERE "Select it" IS NULL"#), 1);
    for format in ["avro", "parquet", "json"] {
        db.ask("DELETE FROM copy");
        db.sh(&format!(
            "executesql -n --table Order --output-format {format} | putdatabaserecord copy"
        ))
        .ok();
        assert_eq!(db.sh("executesql -n --table copy").ok(), ROWS, "{format}");
    }
}

fn a_value_that_does_not_fit_fails_its_row(db: &Database) {
    db.ask(&format!("CREATE TABLE t ({}, code VARCHAR(3))", db.pick(COLUMNS)));
    let mut misfits = vec![
        ("big", r#""12abc""#),
        ("big", "1.5"),
        ("big", "9223372036854775808"),
        ("big", "true"),
        ("big", r#""""#),
        ("price", "1.005"),
        ("price", "1000000"),
        ("price", r#""1,5""#),
        ("ratio", r#""fast""#),
        ("ratio", "9007199254740993"),
        ("ratio", "1e999"),
        ("ratio", "1e-999"),
        ("yes", "2"),
        ("day", r#""2023-02-29""#),
        ("day", r#""01/02/2024""#),
        ("day", r#""2024-01-02T10:00:00""#),
        ("day", "20240102"),
        ("clock", r#""noon""#),
        ("local", r#""today""#),
        ("raw", r#""not Base64""#),
        ("code", r#""abc ""#),
        ("id", r#""007""#),
    ];
    if db.kind != Kind::Sqlite {
        misfits.extend([
            ("local", r#""2024-01-02T10:00:00.1234567""#),
            ("local", r#""2024-01-02T10:00:00+02:00""#),
        ]);
    }
    let bad = misfits.iter().map(|(name, value)| format!("{{\"{name}\":{value}}}\n"));
    let good =
        r#"{"big":"1e3","price":"1,200.500","yes":"No","day":"2024-01-02 00:00:00","code":"éèê"}"#;
    let input = bad.clone().collect::<String>() + good;
    db.script("putdatabaserecord t --failure errors")
        .stdin(input)
        .run()
        .ends(1, "big: \"12abc\" is not a number");
    let kept = db.sandbox.kept("errors");
    assert_eq!(
        Vec::from_iter(kept.iter().map(|it| it.text().trim_end().to_owned() + "\n")),
        Vec::from_iter(bad)
    );
    assert_eq!(
        db.query("SELECT big, price, yes, day, code FROM t", &["--output-format", "csv"]).ok(),
        "big,price,yes,day,code\n1000,1200.50,false,2024-01-02,éèê\n"
    );
    db.script("putdatabaserecord t")
        .stdin("big,doc\n1,{oops\n2,[1]\n")
        .run()
        .ends(1, "is not JSON");
    assert_eq!(db.query("SELECT doc FROM t WHERE big < 3", &[]).ok(), "{\"doc\":[1]}\n");
}

fn types_of_one_database_come_back_too(db: &Database) {
    let (columns, row) = db.pick([
        ("a, b, c, d REAL, e NUMERIC", r#"{"a":"007","b":7,"c":1.5,"d":"Infinity","e":0.1}"#),
        (
            "a INT[], b TEXT[], c INTERVAL, d REAL, e NUMERIC, f DATE, g TIMESTAMPTZ[], h INT4RANGE, i JSON[], j BYTEA[], k INT[], l DATE",
            concat!(
                r#"{"a":[[1,null],[3,4]],"b":["","NULL",null,"a,\"b\"\\{}"],"c":"1 day 02:00:00","d":0.1,"#,
                r#""e":"NaN","f":"infinity","g":["2024-01-01T00:00:00Z"],"h":"[1,5)","i":[{"k":[1]}],"j":["AP8="],"#,
                r#""k":"[0:1]={1,2}","l":"10000-01-01"}"#
            ),
        ),
        (
            "a BIGINT UNSIGNED, b ENUM('x','y'), c TIME, d FLOAT, e BIT(9), f YEAR, g INET6, h BIT(1), i DATE, j POINT",
            concat!(r#"{"a":18446744073709551615,"b":"y","c":"-100:00:00","d":0.1,"e":257,"f":2024,"g":"::1","h":true,"#,
r#""i":"0000-00-00","j":"AAAAAAEBAAAAAAAAAAAA8D8AAAAAAAAAQA=="}"#),
        ),
    ]);
    db.ask(&format!("CREATE TABLE t ({columns})"));
    db.script("putdatabaserecord t").stdin(row).run().ok();
    assert_eq!(db.sh("executesql -n --table t").ok().trim_end(), row);
    let misfit = db.pick([r#"{"e":0.12345678901234567891}"#, r#"{"a":[1.5]}"#, r#"{"b":"z"}"#]);
    db.script("putdatabaserecord t").stdin(misfit).run().ends(1, "");
    assert_eq!(db.count("t"), 1);
    if db.kind == Kind::Postgresql {
        db.ask("CREATE TABLE words (id INTEGER PRIMARY KEY, v TSVECTOR)");
        for op in ["insert", "upsert"] {
            let load = db.script(&format!("putdatabaserecord words --op {op}"));
            load.stdin("id,v\n1,'open\n2,shut\n").run().ends(1, "line 2: syntax error");
            assert_eq!(db.ask("SELECT * FROM words"), "2|'shut'\n");
        }
    }
}

fn a_created_table_keeps_the_types(db: &Database) {
    db.ask(&format!("CREATE TABLE t ({})", db.pick(COLUMNS)));
    db.script("putdatabaserecord t").stdin(ROWS).run().ok();
    let select = |table| {
        format!(
            "executesql -n 'SELECT big, exact, price, ratio, yes, day, clock, instant, raw FROM {table}'"
        )
    };
    db.sh(&format!("{} --output-format parquet | putdatabaserecord made --create", select("t")))
        .ok();
    assert_eq!(db.sh(&select("made")).ok(), db.sh(&select("t")).ok());

    let records =
        "{\"Key\":\"a\",\"n\":1,\"tags\":[\"x\"]}\n{\"Key\":\"A\",\"n\":2,\"zip\":\"007\"}\n";
    for _ in 0..2 {
        db.script("putdatabaserecord keyed --create --op upsert --key key")
            .stdin(records)
            .run()
            .ok();
    }
    assert_eq!(
        db.query("SELECT * FROM keyed ORDER BY n", &[]).ok(),
        "{\"Key\":\"a\",\"n\":1,\"tags\":[\"x\"],\"zip\":null}\n{\"Key\":\"A\",\"n\":2,\"tags\":null,\"zip\":\"007\"}\n"
    );
    db.script("putdatabaserecord keyed").stdin(records).run().ends(1, "");
    assert_eq!(db.count("keyed"), 2);
}

fn a_created_table_tells_all_texts_apart(db: &Database) {
    let load = |flags: &str, rows: &str| {
        db.script(&format!("putdatabaserecord t --create --type n=int {flags}"))
            .stdin(rows)
            .run()
            .ok()
    };
    load("--op upsert --key k", "k,other,n\na,x,1\n\"a \",\"x \",2\nA,X,3\ná,y,4\n");
    assert_eq!(db.ask("SELECT n FROM t ORDER BY n"), "1\n2\n3\n4\n");
    load("--op delete --key other", "other,n\nx,0\n");
    assert_eq!(db.ask("SELECT k, n FROM t ORDER BY n"), "a |2\nA|3\ná|4\n");
}

fn a_created_table_holds_any_point_in_time(db: &Database) {
    let load = |flags: &str, rows: &str| {
        db.script(&format!("putdatabaserecord t {flags}"))
            .stdin(format!("id,at\n{rows}"))
            .run()
            .ok()
    };
    load("--create --type at=date", "a,1950-01-01T00:00:00Z\nb,2040-01-01T00:00:00Z\n");
    load("", "c,9000-01-01T02:00:00+02:00\n");
    let rows = "id,at\na,1950-01-01T00:00:00Z\nb,2040-01-01T00:00:00Z\nc,9000-01-01T00:00:00Z\n";
    for cursor in ["", "--cursor at --state seen"] {
        let query =
            format!("executesql -n 'SELECT * FROM t ORDER BY id' --output-format csv {cursor}");
        assert_eq!(db.sh(&query).ok(), rows);
    }
}

#[test]
fn a_created_decimal_in_sqlite_is_a_number_unless_a_value_is_too_long() {
    let db = Database::new(super::Kind::Sqlite);
    let load = |rows: &str| {
        let flags = "--create --format csv --type price=decimal:2 --type long=decimal:2";
        db.script(&format!("putdatabaserecord t {flags}"))
            .stdin(format!("price,long\n{rows}"))
            .run()
    };
    load("9.50,1234567890123456.78\n100.00,1.00\n25.00,2.00\n").ok();
    assert_eq!(db.ask("SELECT max(price), sum(price > 50) FROM t"), "100|1\n");
    load("1234567890123456.78,3.00\n1234567890123456800.00,4.00\n").ends(1, "more digits");
    assert_eq!(
        db.query("SELECT * FROM t ORDER BY price", &["--output-format", "csv"]).ok(),
        "price,long\n9.50,1234567890123456.78\n25.00,2.00\n100.00,1.00\n1234567890123456800.00,4.00\n"
    );
}

#[test]
fn a_created_table_fits_all_sheets_and_a_later_misfit_names_the_remedy() {
    let (db, mut book) = (Database::new(super::Kind::Sqlite), rust_xlsxwriter::Workbook::new());
    for price in [2.0, 0.5] {
        let sheet = book.add_worksheet();
        sheet.write_row(0, 0, ["id", "price"]).unwrap().write_row(1, 0, [1.0, price]).unwrap();
    }
    book.save(db.sandbox.join("a.xlsx")).unwrap();
    db.sh("putdatabaserecord t a.xlsx --create --sheet '*'").ok();
    assert_eq!(db.ask("SELECT id, price FROM t"), "1|2\n1|0.5\n");
    let later = db.script("putdatabaserecord t").stdin("{\"id\":1.5}\n").run();
    later.ends(1, "its column is INTEGER").says("--type id=decimal:N");
}
