//! What must hold for any input to each parser. The targets in fuzz/ call these functions, and the
//! test below keeps them working between fuzzing runs.
//!
//! An input of several texts has a NUL between them.

use std::io::{self, BufReader};

use serde_json::value::RawValue;

use crate::flowfile::{FlowFile, Reader, Writer};
use crate::java::date::{Amount, Instant, Mode, Pattern, Zone};
use crate::java::regex::{MatchError, Regex};
use crate::json::{Document, Edit, Path, Records, Splitter, compact};
use crate::{Expression, SyntaxError};

/// Small, so that inputs which grow reach it quickly.
const LIMIT: usize = 16 << 10;

fn texts<const N: usize>(input: &[u8]) -> [String; N] {
    let mut pieces = input.splitn(N, |byte| *byte == 0);
    std::array::from_fn(|_| String::from_utf8_lossy(pieces.next().unwrap_or_default()).into())
}

/// A stream reads the same wherever buffers end, and what is written from it is a fixed point.
pub fn frames(input: &[u8]) {
    let rewrite = |stream: &[u8], capacity| -> io::Result<Vec<u8>> {
        let mut reader = Reader::new(BufReader::with_capacity(capacity, stream));
        let mut writer = Writer::new(Vec::new());
        while let Some(flowfile) = reader.read()? {
            for (name, value) in flowfile.attributes().iter() {
                assert_eq!(flowfile.attributes().get(name), Some(value));
            }
            writer.write(&flowfile)?;
        }
        Ok(writer.into_inner())
    };
    let rewritten = rewrite(input, 4096).ok();
    assert_eq!(rewritten, rewrite(input, 3).ok());
    if let Some(stream) = rewritten {
        assert_eq!(rewrite(&stream, 4096).unwrap(), stream);
    }
}

/// A template, then the attributes `a` and `b`. Results keep to the limit, and messages are safe
/// for a terminal.
pub fn expression(input: &[u8]) {
    let [source, a, b] = texts(input);
    // These two functions would ask the resolver.
    if [&source, &a, &b].iter().any(|text| text.contains("ip") || text.contains("hostname")) {
        return;
    }
    let flowfile = FlowFile::new([("a", &*a), ("b", &*b)].into_iter().collect(), Vec::new());
    let complaint = match Expression::compile(&source) {
        Err(mistake) => Some(mistake.to_string()),
        Ok(expression) => {
            let mut result = String::new();
            match expression.explain(&flowfile, LIMIT, &mut result).1 {
                Err(failure) => Some(failure.to_string()),
                Ok(()) => {
                    assert!(result.len() <= LIMIT);
                    expression.unclosed().as_ref().map(SyntaxError::to_string)
                }
            }
        }
    };
    let is_raw = |c: char| c.is_control() && c != '\n';
    assert_eq!(complaint.filter(|message| message.contains(is_raw)), None);
}

/// A regex, a text and a replacement. Both engines find the same matches.
pub fn regex(input: &[u8]) {
    let [pattern, text, replacement] = texts(input);
    let spans = |regex: &Regex| {
        let (mut matches, mut spans) = (regex.matches(&text), Vec::new());
        while let Some(groups) = matches.next_match()? {
            spans.push(groups.range());
        }
        Ok::<_, MatchError>((spans, regex.is_whole_match(&text)?))
    };
    let Ok(regex) = Regex::new(&pattern) else { return };
    _ = regex.replace_all(&text, &replacement, LIMIT);
    // A lookahead that always holds leaves the pattern to the backtracker.
    if let Ok(backtracking) = Regex::new(&format!("(?=){pattern}"))
        && let (Ok(found), Ok(backtracked)) = (spans(&regex), spans(&backtracking))
    {
        assert_eq!(found, backtracked);
    }
}

/// A date pattern, a text, a zone and epoch milliseconds. The text is also tried as an amount.
pub fn date(input: &[u8]) {
    let [pattern, text, zone, millis] = texts(input);
    let zone = zone.parse().unwrap_or_else(|_| Zone::utc().clone());
    let mut instants = vec![Instant::from_millis(millis.parse().unwrap_or_default())];
    instants.extend(Instant::parse_standard(&text));
    instants.extend(Instant::parse_date_text(&text));
    if let Ok(amount) = text.parse::<Amount>() {
        let shifted = [amount, amount.negated()].map(|amount| amount.add_to(instants[0], &zone));
        instants.extend(shifted.into_iter().flatten());
    }
    let Ok(pattern) = Pattern::compile(&pattern) else { return };
    for text in pattern.format(instants[0], &zone).into_iter().chain([text]) {
        for parsed in [Mode::Lenient, Mode::Strict].map(|mode| pattern.parse(&text, mode)) {
            let Ok(parsed) = parsed else { continue };
            _ = parsed.is_real_day() && parsed.is_real_time(&zone);
            instants.extend(parsed.to_instant(&zone));
        }
    }
    for instant in instants {
        _ = pattern.format(instant, &zone);
        if instant.to_millis().is_ok() {
            assert_eq!(Instant::parse_standard(&instant.to_string()), Some(instant));
        }
    }
}

/// A JsonPath and a document. Whatever is read, edited or split off is JSON.
pub fn json_path(input: &[u8]) {
    let [path, json] = texts(input);
    let (Ok(path), Ok(document)) = (Path::parse(&path), Document::parse(json.as_bytes())) else {
        return;
    };
    let check = |json: &[u8]| _ = serde_json::from_slice::<&RawValue>(json).unwrap();
    if let Ok(Some(result)) = path.read(&document, LIMIT) {
        check(result.as_bytes());
    }
    for edit in [Edit::Set("1"), Edit::Add("1"), Edit::Put { name: "a", json: "1" }, Edit::Delete] {
        if let Ok(Some(result)) = path.edit(&document, edit, LIMIT) {
            check(result.as_bytes());
        }
    }
    let input = BufReader::with_capacity(7, json.as_bytes());
    _ = Splitter::new(input, &path, LIMIT).unwrap().split(|piece| {
        check(piece);
        Ok(())
    });
}

/// The scanner takes what serde_json takes, and finds the same records wherever buffers end.
pub fn json(input: &[u8]) {
    // serde_json has no limit on depth here, so longer inputs could differ by right.
    if input.len() <= 2000 {
        assert_eq!(compact(input).is_ok(), serde_json::from_slice::<&RawValue>(input).is_ok());
    }
    if let Ok(document) = Document::parse(input) {
        serde_json::from_str::<&RawValue>(document.root().json()).unwrap();
    }
    let records = |capacity| {
        let mut records =
            Records::new(BufReader::with_capacity(capacity, input), None, LIMIT).ok()?;
        let mut seen = Vec::new();
        while let Ok(Some(record)) = records.read() {
            seen.push((record.line, record.document.ok().map(<[u8]>::to_vec)));
        }
        Some(seen)
    };
    assert_eq!(records(5), records(8192));
}

#[test]
fn the_checks_hold_for_each_start_of_a_sample() {
    let check = |target: fn(&[u8]), sample: &str| {
        (0..=sample.len()).for_each(|end| target(&sample.as_bytes()[..end]));
    };
    check(frames, "NiFiFF3\0\x01\0\x01a\0\x02é\0\0\0\0\0\0\0\x02hi");
    check(expression, "é ${a:append('${b:toNumber():divide(0)}')}\0x\x001");
    check(regex, "(?<n>é+)|\\b$\0éé a\0${n}$1");
    check(date, "d MMM y[ H:mm z]\x001 May 2031 2:30 CEST\0Asia/Tokyo\0-86400000");
    check(json_path, "$..a[?(@ > 1)]\0{\"a\":[1,2]}");
    check(json, "{\"a\": [1.50, \"\\u00e9\"]}\n[true]");
}
