//! Seeded properties of the reader as a whole.

use std::io::{self, BufRead, Read};
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Map, Value};

use super::cut::Cutter;
use super::dialect::{COMMON_SEPARATORS, Dialect};
use super::marks::Marks;
use super::scan::Rows;
use super::*;

/// Input that comes in pieces of random size, with random pauses.
struct Trickle<'a> {
    rest: &'a [u8],
    longest: usize,
    rng: Rng,
}

impl BufRead for Trickle<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        Ok(&self.rest[..self.rng.usize(1..=self.longest).min(self.rest.len())])
    }

    fn consume(&mut self, length: usize) {
        self.rest.consume(length);
    }
}

impl Read for Trickle<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(into)?;
        self.consume(length);
        Ok(length)
    }
}

impl Input for Trickle<'_> {
    fn stalls_for(&self, _: Duration) -> bool {
        self.longest != AT_ONCE && self.rng.clone().u8(..4) > 0
    }
}

const AT_ONCE: usize = usize::MAX;

fn options() -> Options {
    Options {
        separator: None,
        quote: Some(b'"'),
        charset: "UTF-8".parse().unwrap(),
        skip_lines: None,
        header: Header::FirstRow,
        is_ragged: false,
        limit: 1 << 20,
    }
}

/// The NDJSON and the bad rows, or the message for the file.
fn convert(csv: &[u8], options: &Options, longest: usize) -> Result<(String, Vec<BadRow>), String> {
    let input = Trickle { rest: csv, longest, rng: Rng::with_seed(csv.len() as u64) };
    let (mut reader, layout) = Reader::open(input, options).map_err(|error| error.to_string())?;
    let style = Style { is_ndjson: true, empty: Empty::String, types: Vec::new() };
    let converter = Converter::new(&layout, &style, DecimalMark::Point, &Evidence::default())?;
    let (mut block, mut result) = (Block::default(), Converted::default());
    let (mut json, mut bad_rows) = (String::new(), Vec::new());
    loop {
        match reader.next_block(&mut block).map_err(|error| error.to_string())? {
            Next::Rows => {
                converter.convert(&block, &mut result).map_err(|error| error.to_string())?
            }
            Next::Idle => continue,
            Next::End => return Ok((json, bad_rows)),
        }
        json += str::from_utf8(&result.json).unwrap();
        let keep = |row| {
            bad_rows.push(row);
            Ok::<_, super::Error>(())
        };
        converter.each_bad_row(&block, &result, keep).unwrap();
    }
}

fn random_text(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
}

const CELL_PIECES: &[&str] = &[
    "a",
    "word",
    "12",
    " ",
    ",",
    ";",
    "\t",
    "|",
    "\"",
    "'",
    "\\",
    "\n",
    "\r",
    "\r\n",
    "é",
    "漢",
    "🐺",
    "\0",
    "\x1B",
    "\x7F",
    "a run that is longer than any short copy",
];
const SOUP_PIECES: &[&str] =
    &["a", "b", "1", "é", " ", ",", ",", ",", ";", "\"", "\"", "\n", "\n", "\r", "\r\n", "\\"];

#[test]
fn tables_written_by_the_csv_crate_come_back_cell_for_cell() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let names: Vec<_> = (0..rng.usize(1..6)).map(|column| format!("näme\\{column}")).collect();
        let separator = COMMON_SEPARATORS[rng.usize(..4)];
        let mut writer = csv::WriterBuilder::new()
            .delimiter(separator)
            .quote_style([csv::QuoteStyle::Necessary, csv::QuoteStyle::Always][rng.usize(..2)])
            .terminator(match rng.u8(..3) {
                0 => csv::Terminator::CRLF,
                1 => csv::Terminator::Any(b'\r'),
                _ => csv::Terminator::Any(b'\n'),
            })
            .from_writer(Vec::new());
        writer.write_record(&names).unwrap();
        let mut expected = Vec::new();
        for _ in 0..rng.usize(..12) {
            let cells: Vec<_> = names.iter().map(|_| random_text(rng, CELL_PIECES, 4)).collect();
            if cells.iter().any(|cell| !cell.trim_matches([' ', '\t']).is_empty()) {
                writer.write_record(&cells).unwrap();
                let members = names.iter().cloned().zip(cells.into_iter().map(Value::from));
                expected.push(members.collect::<Map<_, _>>());
            }
        }
        let csv = writer.into_inner().unwrap();
        // With one column there is no separator to detect.
        let options = Options { separator: (names.len() == 1).then_some(separator), ..options() };
        for longest in [AT_ONCE, 7] {
            let (json, bad_rows) =
                convert(&csv, &options, longest).unwrap_or_else(|error| panic!("{seed}: {error}"));
            let objects: Vec<Map<_, _>> =
                json.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
            assert_eq!((&objects, bad_rows), (&expected, Vec::new()), "seed {seed}");
        }
    }
}

#[test]
fn any_input_gives_the_same_result_however_it_arrives() {
    let (mut converted, mut refused) = (0, 0);
    for seed in 0..2500 {
        let rng = &mut Rng::with_seed(seed);
        let start = ["", "a,b\n", "a, b\r\n", "\u{FEFF}sep=;\na;b\n", "a;b,c\n"][rng.usize(..5)];
        let text = start.to_owned() + &random_text(rng, SOUP_PIECES, 40);
        let mut csv = match rng.u8(..5) {
            0 => {
                [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
            }
            _ => text.into_bytes(),
        };
        if rng.u8(..10) == 0 {
            csv.insert(rng.usize(..=csv.len()), 0xE9);
        }
        let options = Options {
            header: if rng.u8(..5) == 0 { Header::Numbered } else { Header::FirstRow },
            skip_lines: (rng.u8(..5) == 0).then_some(1),
            is_ragged: rng.bool(),
            ..options()
        };
        // Of two faults in one file, either may be found first.
        let whole = convert(&csv, &options, AT_ONCE).ok();
        for longest in [1, 9] {
            assert_eq!(convert(&csv, &options, longest).ok(), whole, "seed {seed}");
        }
        *(if whole.is_some() { &mut converted } else { &mut refused }) += 1;
    }
    assert!(converted > 500 && refused > 500, "{converted} converted and {refused} refused");
}

#[test]
fn the_cutter_ends_rows_where_the_scanner_does() {
    let dialect = Dialect::new(b',', Some(b'"'));
    for seed in 0..2000 {
        let text = random_text(&mut Rng::with_seed(seed), SOUP_PIECES, 60);
        let mut rows = Rows::new(&text, false, dialect, 1);
        let mut end = 0;
        let halt = loop {
            match rows.next_row() {
                Ok(row) => end = row.unwrap().span.end,
                Err(halt) => break halt,
            }
        };
        if matches!(halt, scan::Halt::Unfinished) {
            assert_eq!(Cutter::default().whole_rows(text.as_bytes(), dialect), end, "{text:?}");
        }
    }
}

#[test]
fn marks_agree_with_a_plain_search() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let text: Vec<u8> = (0..seed).map(|_| rng.u8(..)).collect();
        let is_marked = |&at: &usize| text[at] < b' ' || b";'\"\\".contains(&text[at]);
        let mut marks = Marks::new(&text, Dialect::new(b';', Some(b'\'')));
        for expected in (0..text.len()).filter(is_marked).chain([text.len(); 2]) {
            assert_eq!(marks.advance(), expected, "seed {seed}");
        }
    }
}
