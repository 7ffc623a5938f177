//! What must hold for any input to each parser. The targets in fuzz/ call these functions, and the
//! test below keeps them working between fuzzing runs.
//!
//! An input of several texts has a NUL between them.

use std::io::{self, BufReader, Read};

use serde_json::value::RawValue;

use crate::flowfile::{FlowFile, Reader, Writer};
use crate::format::csv::dialect::{Special, Token};
use crate::format::csv::{Header, Options};
use crate::format::{self, Clues, Conversion, Detected, Format, ReadOptions};
use crate::java::date::{Amount, Instant, Mode, Pattern, Zone};
use crate::java::regex::{MatchError, Regex};
use crate::jolt::{self, Spec, Transform};
use crate::json::{Document, Edit, Path, Records, Splitter, compact};
use crate::record::{self, Assignment, Conventions, FieldName, Job, Recipe, Shaping};
use crate::text::{Input, Opening, Text};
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
    _ = Splitter::new(input, &path, LIMIT).split(|piece| {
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

/// A query is translated, or refused with a place that lies within it.
pub fn sql(input: &[u8]) {
    let [sql] = texts(input);
    let Ok(database) = crate::sql::Database::open(LIMIT, Default::default()) else { return };
    let checked = crate::sql::Query::translate(&sql, 0).and_then(|query| database.check(&query));
    if let Err(crate::sql::Mistake { span: Some(span), cause }) = checked {
        SyntaxError::at(&sql, span, cause);
    }
}

/// A Jolt specification and a document. As whichever kind it compiles, its result is JSON.
pub fn jolt(input: &[u8]) {
    let [spec, json] = texts(input);
    let json = compact(json.as_bytes()).unwrap_or(b"null".into());
    let (mut context, json) = (jolt::Context::default(), str::from_utf8(&json).unwrap());
    for transform in <Transform as clap::ValueEnum>::value_variants() {
        let Ok(spec) = Spec::compile(&spec, *transform, &[]) else { continue };
        let mut result = Vec::new();
        if spec.start(&mut context, LIMIT).transform(json, &mut result).is_ok() {
            assert!(result.len() <= LIMIT);
            serde_json::from_slice::<&RawValue>(&result).unwrap();
        }
    }
}

/// Converts `input` in memory, to NDJSON or else as it was read. Gives the records and why others
/// failed. Unless it `may_copy`, every record is decoded whole.
pub(crate) fn convert<'a>(
    input: impl Input + 'a,
    format: &'static Format,
    options: &ReadOptions,
    (recipe, conventions): (&Recipe, Conventions),
    (to_json, may_copy): (bool, bool),
) -> Result<(Vec<u8>, Vec<String>), format::Error> {
    let clues = Clues { stated: Some(format), ..Clues::default() };
    let mut detected = Detected::new(Box::new(input), None, Opening::default(), clues)?;
    let ((head, mut reader), flowfile) = (detected.open(options, 0)?, FlowFile::default());
    let (spare_columns, limit) = (head.spare_columns, options.limit);
    let input = record::Input {
        spare_columns,
        has_lone_items: head.has_lone_items,
        conventions,
        evidence: None,
        flowfile: &flowfile,
        limit,
        flattens: false,
    };
    let job = Job::new(recipe, head.schema.as_ref(), input).map_err(format::Error::Invalid)?;
    let mut encoder = match to_json {
        true => format::json::LINES.encoder(&Default::default(), &Default::default())?,
        false => reader.rewriter(&job, &Default::default())?.expect("the format has one"),
    };
    job.projection.iter().filter(|_| may_copy).for_each(|projection| encoder.expect(projection));
    let (mut bytes, mut reasons) = (Vec::new(), Vec::new());
    Conversion { job: &job, convert: &*encoder, wants_unmatched: false }.run(
        &mut *reader,
        |converted| {
            bytes.extend(converted.matched.encoded().bytes());
            reasons.extend(converted.failures.drain(..).map(|failure| failure.reason));
            Ok::<_, format::Error>(())
        },
    )?;
    Ok((bytes, reasons))
}

/// A byte of flags, then CSV. Each row gives valid JSON, and a table that is not changed is
/// written as it was read.
pub fn csv(input: &[u8]) {
    let Some((flags, csv)) = input.split_first() else { return };
    let has = |bit: u8| flags >> bit & 1 == 1;
    let options = Options {
        separator: Token::new("||").filter(|_| has(0)),
        escape: has(1).then_some(Special(Some(b'\\'))),
        comment: Token::new("#").filter(|_| has(2)),
        trims: has(3),
        footer_lines: has(4).into(),
        header: if has(5) { Header::Numbered } else { Header::FirstRow },
        is_ragged: has(6),
        limit: LIMIT,
        ..Options::default()
    };
    let options = ReadOptions { csv: options, limit: LIMIT, ..ReadOptions::default() };
    let mut text = Vec::new();
    let _ = Text::open(csv, None, Opening::default())
        .and_then(Text::decoded)
        .map(|mut it| it.read_to_end(&mut text));
    let convert = |input, to_json| {
        let job = (&Recipe::default(), Conventions::default());
        convert(input, &format::csv::FORMAT, &options, job, (to_json, true)).map(|(bytes, _)| bytes)
    };
    let Ok(json) = convert(csv, true) else { return };
    for line in str::from_utf8(&json).unwrap().split_terminator('\n') {
        serde_json::from_str::<&RawValue>(line).unwrap();
    }
    // The text may start with a second byte order mark, or look like another charset.
    let Ok(rows) = convert(&text[..], false) else { return };
    if text.contains(&0) {
        return;
    }
    let mut rest = text.iter();
    assert!(
        rows.iter().all(|byte| rest.any(|other| other == byte)),
        "rows may be left out, but not changed"
    );
}

/// `FIELD=FORMULA`, a field to keep, then JSON. The result is valid JSON.
pub fn record_path(input: &[u8]) {
    let [assignment, kept, json] = texts(input);
    // An expression could ask the resolver.
    let Some(assignment) =
        Assignment::parse(&assignment, true).ok().filter(|_| !assignment.contains("${"))
    else {
        return;
    };
    let shaping = Shaping {
        keep: FieldName::parse_list(&kept).unwrap_or_default(),
        nests: true,
        ..Shaping::default()
    };
    let recipe = Recipe { assignments: vec![assignment], shaping, ..Recipe::default() }.linked();
    let (options, job) =
        (ReadOptions { limit: LIMIT, ..ReadOptions::default() }, (&recipe, Conventions::default()));
    let (result, _) = convert(json.as_bytes(), &format::json::FORMAT, &options, job, (true, true))
        .unwrap_or_default();
    for line in str::from_utf8(&result).unwrap().split_terminator('\n') {
        serde_json::from_str::<&RawValue>(line).unwrap();
    }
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
    check(csv, "\0Title\n\nid;\"né\"\"\"\n1;\"a\\\"\n\"\n# x\n2;b;\n");
    check(record_path, "//a[0..1][. > 1]=concat(../b, 'é')\0/a[*],b\0{\"a\":[1,2],\"b\":\"x\"}");
    check(sql, "WITH t(é) AS (VALUES (1.5e3)) SELECT t.é.a, sum(-[é]) OVER (), 'a''' FROM t -- c");
    check(jolt, "{\"é*|[0]\":{\"@(1,a)\":\"&(1,1)[#2].@b\"}} // c\0{\"éé\":[1]}");
    check(json, "{\"a\": [1.50, \"\\u00e9\"]}\n[true]");
}
