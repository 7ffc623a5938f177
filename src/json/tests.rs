//! The scanner, its fast path and `Records`, held against serde_json and each other.

use std::io::BufReader;

use fastrand::Rng;
use serde_json::value::RawValue;

use super::scan::Scanner;
use super::*;

const SCALARS: [&str; 9] = ["null", "true", "false", "0", "-0.50", "12", "1E5", "-3.25e-2", "7e+1"];
const STRING_PARTS: [&str; 14] = [
    "a",
    " ",
    "more than sixteen bytes",
    "é",
    "日😀",
    "],{:",
    r#"\""#,
    r"\\",
    r"\/",
    r"\n",
    r"\u00e9",
    r"\u001f",
    r"\u0022",
    r"\ud83d\ude00",
];

/// Valid JSON with distinct names from `a` on, and with white space if `spaced`.
pub fn random_json(rng: &mut Rng, depth: u32, spaced: bool) -> String {
    let gap = |rng: &mut Rng| ["", "", " ", "\r\n\t"][if spaced { rng.usize(..4) } else { 0 }];
    match rng.u8(if depth == 0 { 0..2 } else { 0..8 }) {
        0 => rng.choice(SCALARS).unwrap().to_owned(),
        1 => {
            let parts = (0..rng.u8(..4)).map(|_| rng.choice(STRING_PARTS).unwrap());
            format!("\"{}\"", parts.collect::<String>())
        }
        kind => {
            let part = |name| {
                let name =
                    if kind < 5 { String::new() } else { format!("\"{name}\"{}:", gap(rng)) };
                format!("{name}{}{}{}", gap(rng), random_json(rng, depth - 1, spaced), gap(rng))
            };
            let mut parts: Vec<_> = ('a'..='d').map(part).collect();
            parts.truncate(rng.usize(..5));
            let (open, close) = if kind < 5 { ('[', ']') } else { ('{', '}') };
            format!("{open}{}{}{close}", gap(rng), parts.join(","))
        }
    }
}

pub fn damage(rng: &mut Rng, json: &mut Vec<u8>) {
    let at = rng.usize(..json.len());
    let byte = *rng.choice(b"[]{},:\"\\0-.eEtu \n\x01\x80\xC3\xED\xFF").unwrap();
    match rng.u8(..4) {
        0 => json[at] = byte,
        1 => json.insert(at, byte),
        2 => drop(json.remove(at)),
        _ => json.truncate(at),
    }
}

fn parsed(json: &[u8]) -> serde_json::Value {
    serde_json::from_slice(json).unwrap()
}

#[test]
fn validation_agrees_with_serde_json_and_the_fast_path_with_the_scanner() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..6000 {
        let mut json = random_json(&mut rng, 3, true).into_bytes();
        damage(&mut rng, &mut json);
        let shown = String::from_utf8_lossy(&json).into_owned();
        let is_valid = serde_json::from_slice::<&RawValue>(&json).is_ok();
        assert_eq!(compact(&json).is_ok(), is_valid, "{shown}");

        let (value, mut scanner) = (json.trim_ascii_start(), Scanner::new(0));
        let scanned = scanner.feed(value).ok().flatten().map(|end| (end, scanner.redundancy));
        let found = quick::scan(value, 0).map(|found| (found.length, found.redundancy));
        assert_eq!(found, scanned, "{shown}");
    }
}

#[test]
fn every_way_of_rewriting_keeps_the_value() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..1000 {
        let json = random_json(&mut rng, 3, true).into_bytes();
        let document = Document::parse(&json).unwrap();
        assert_eq!(parsed(document.root().json().as_bytes()), parsed(&json));
        assert_eq!(parsed(&compact(&json).unwrap()), parsed(&json));
    }
}

#[test]
fn half_a_surrogate_pair_is_kept() {
    let json = br#"["\ud83d", "\ud83d\u0041"]"#;
    assert_eq!(Document::parse(json).unwrap().root().json(), r#"["\ud83d","\ud83dA"]"#);
}

#[test]
fn repeated_names_merge_to_the_first_place_and_the_last_value() {
    let document = Document::parse(br#"[{"v":1,"w":{"x":1,"x":[]},"\u0076":2}]"#).unwrap();
    assert_eq!(document.merge_repeated_names().root().json(), r#"[{"v":2,"w":{"x":[]}}]"#);
}

/// Each record as `LINE:TEXT`, with `!` for a bad line and `*` for an element, then any error.
/// The faults of the bad lines come second.
fn records_in(input: impl std::io::BufRead, size: Option<u64>, in_bulk: bool) -> [Vec<String>; 2] {
    let mut records = Records::new(input, size, 64).unwrap();
    let (mut seen, mut faults) = (Vec::new(), Vec::new());
    let mut note = |record: Record| {
        assert_eq!(record.position, seen.len() as u64);
        let (sign, bytes) = match record.document {
            Ok(json) => (if record.shape == Shape::Element { "*" } else { "" }, json),
            Err(bad) => {
                faults.push(bad.error.to_string());
                ("!", bad.bytes)
            }
        };
        seen.push(format!("{}:{sign}{}", record.line, String::from_utf8_lossy(bytes)));
    };
    loop {
        match records.read() {
            Ok(Some(record)) => note(record),
            Ok(None) => return [seen, faults],
            Err(error) => return [[seen, vec![error.to_string()]].concat(), faults],
        }
        if in_bulk {
            let mut batch = super::Batch::default();
            batch.add_lines_at_hand(&mut records).unwrap();
            (0..batch.len()).for_each(|index| note(batch.checker().get(index).0));
        }
    }
}

#[track_caller]
fn assert_records(input: impl AsRef<[u8]>, expected: &[&str]) {
    let input = input.as_ref();
    for in_bulk in [false, true] {
        assert_eq!(records_in(input, Some(input.len() as u64), in_bulk)[0], expected);
        for capacity in 2..=input.len() {
            let input = BufReader::with_capacity(capacity, input);
            assert_eq!(records_in(input, None, in_bulk)[0], expected);
        }
    }
}

#[test]
fn records_come_from_a_value_an_array_or_lines() {
    assert_records(" \n", &[]);
    assert_records(r#"{"a":1.50}"#, &[r#"1:{"a":1.50}"#]);
    assert_records("{\n \"a\": [\n{}]\n}\n{}{} {}", &[r#"1:{"a":[{}]}"#, "5:{}", "5:{}", "5:{}"]);
    assert_records("[1,\n{ }]\n[] [2]", &["1:*1", "2:*{}", "3:*2"]);
    assert_records("{}\r\n\r\n[1]\r\n5", &["1:{}", "3:[1]", "4:5"]);
}

#[test]
fn lines_read_in_bulk_are_those_read_one_by_one() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..2000 {
        let mut input = b"{}\n".to_vec();
        for _ in 0..8 {
            let is_spaced = rng.u8(..4) == 0;
            let value = random_json(&mut rng, 1, is_spaced);
            input.extend(if rng.bool() { format!("{{\"a\":{value}}}") } else { value }.bytes());
            input
                .extend(rng.choice(["\n", "\n", "\r\n", "\n\n", " \n", "\r", ""]).unwrap().bytes());
        }
        damage(&mut rng, &mut input);
        let [single, bulk] = [false, true].map(|in_bulk| records_in(&input[..], None, in_bulk));
        assert_eq!(single, bulk, "{}", String::from_utf8_lossy(&input));
    }
}

#[test]
fn a_bad_line_fails_alone() {
    for bad in [r#"{"a":1"#, r#"{"a":"x"#, r#"{"a":1}}"#, r#"{"a":1},"#, "oops", "12:30 up"] {
        assert_records(format!("{bad}\n{{}}\n"), &[&format!("1:!{bad}"), "2:{}"]);
        assert_records(format!("{{}}\r\n{bad}"), &["1:{}", &format!("2:!{bad}")]);
    }
    assert_records("{}\n{\"a\":\n{}\n[INFO] x\n", &["1:{}", "2:!{\"a\":", "3:{}", "4:![INFO] x"]);
}

#[test]
fn a_broken_document_is_not_taken_for_lines() {
    assert_records("{\n\"é\":1 2,\n{}\n}", &["line 2, column 7: expected ',' or '}', found '2'"]);
    assert_records("a,b\n1,2\n", &["line 1, column 1: expected a value, found 'a'"]);
    assert_records("[1,]", &["1:*1", "line 1, column 4: expected a value, found ']'"]);
    let too_large = "line 1, column 1: the value that starts here is larger than the limit of \
                     64 B; --max-buffer sets another";
    assert_records(format!("{{\"a\":\"{}\"}}\n", "x".repeat(64)), &[too_large]);
}
