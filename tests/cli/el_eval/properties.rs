//! Seeded property tests: nothing panics, and what is encoded or printed reads back.

use std::sync::LazyLock;

use flowfile_tools::{Expression, FlowFile};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::Sandbox;

/// Each function's name and number of parameters, but for the two that ask the resolver.
static FUNCTIONS: LazyLock<Vec<(String, usize)>> = LazyLock::new(|| {
    let listing = Sandbox::new().sh("el-eval --functions").ok();
    let functions = listing.lines().filter_map(|line| {
        let (name, rest) = line.strip_prefix("  ")?.split_once('(')?;
        Some((name.to_owned(), rest.split_once(')')?.0.split_terminator(',').count()))
    });
    functions.filter(|(name, _)| name != "ip" && name != "hostname").collect()
});

const TOKENS: &str = "${ ${ } } $ $$ #{ # : : ( ) ) , ' ' \" ‘ ’ “ \\ \n a é 😀 1 -2.5 null \
    append( literal( trim() allAttributes( join( evaluateELString()";
const ARGUMENTS: &str = "0 1 -1 2 36 1.5 -0.0 1e308 9223372036854775807 -9223372036854775808 \
    true null '' ',' 'é😀' '.*' '$1' '$' '$..*' 'yyyy' 'UTC' 'pow' 'abs' 'floorDiv' 'MD5' \
    ${a} ${a} ${b} ${none} ${a:toNumber()} ${a:toDate()} ${b:toInstant()}";
const VALUES: &[&str] = &[
    "",
    "7",
    "-9223372036854775808",
    "9223372036854775807",
    "NaN",
    "é😀,%e,\"\\u",
    "&#xD800;&#99999999999;&",
    "[[1],{\"a\":null}]",
    "2031-08-17T13:45:01Z",
    "+999999999-12-31T23:59Z",
    "999999999 years",
    "${b}",
];
const DATE_TOKENS: &str = "y yy yyyy uuuu YYYY G Q QQQ M MM MMM MMMMM w W F g D d dd E e c a B \
    H HH h k K m mm s S SSS A n N X XXX xxxxx Z ZZZZ O VV z zzzz v p pp [ ] ' - é \
    yyyyyyyyyyyyyyyyyyy";
const DATE_TEXTS: &str = "0 1 12 31 2031 999999999 9223372036854775807 + - : Z GMT PM Aug Sun \
    EST Europe/Oslo é";

/// Up to `most` of the space-separated `tokens`, run together.
fn soup(tokens: &'static str, most: usize) -> impl Strategy<Value = String> {
    vec(select(Vec::from_iter(tokens.split(' '))), 0..=most).prop_map(|tokens| tokens.concat())
}

fn call() -> impl Strategy<Value = String> {
    let arguments = vec(select(Vec::from_iter(ARGUMENTS.split(' '))), 7);
    (select(&FUNCTIONS[..]), arguments, 0..4usize).prop_map(|((name, count), arguments, cut)| {
        let count = if cut == 0 { count.saturating_sub(1) } else { count };
        format!("{name}({})", arguments[..count].join(", "))
    })
}

fn evaluate(source: &str, a: &str, b: &str) -> Result<String, String> {
    let flowfile = FlowFile::new([("a", a), ("b", b)].into_iter().collect(), Vec::new());
    let expression = Expression::compile(source).map_err(|error| error.to_string())?;
    expression.evaluate(&flowfile).map_err(|error| error.to_string())
}

/// An error may have line breaks, but no other control character.
fn ends_cleanly(source: &str, a: &str, b: &str) -> bool {
    let is_raw = |c: char| c.is_control() && c != '\n';
    evaluate(source, a, b).err().is_none_or(|error| !error.is_empty() && !error.contains(is_raw))
}

proptest! {
    #![proptest_config(Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn no_template_panics(inside in soup(TOKENS, 16)) {
        for source in [format!("${{{inside}}}"), format!("${{a:append('{inside}')}}"), inside] {
            prop_assert!(ends_cleanly(&source, &source, ""));
        }
    }

    #[test]
    fn no_call_panics(first in call(), second in call(), a in select(VALUES), b in select(VALUES)) {
        for chain in [format!("a:{first}"), format!("a:{first}:{second}"), format!("{first}:{second}")] {
            let source = format!("${{{chain}}}");
            prop_assert!(ends_cleanly(&source, a, b));
        }
    }

    #[test]
    fn no_date_pattern_panics(pattern in soup(DATE_TOKENS, 5), text in soup(DATE_TEXTS, 5), at: i64) {
        let printed = evaluate("${a:toNumber():format(${b}, 'Europe/Oslo')}", &at.to_string(), &pattern);
        for text in printed.into_iter().chain([text]) {
            for call in ["toDate(${b})", "toInstant(${b}, 'UTC')", "isValidDate(${b}, 'CET')"] {
                let source = format!("${{a:{call}}}");
                prop_assert!(ends_cleanly(&source, &text, &pattern));
            }
        }
    }

    #[test]
    fn a_printed_date_reads_back(at in -4_000_000_000_000_000..4_000_000_000_000_000i64) {
        let source = "${a:toNumber():format(${b}, 'America/St_Johns'):toDate(${b}):toNumber()}";
        let at = at.to_string();
        prop_assert_eq!(evaluate(source, &at, "EEE d MMM u h:mm:ss.SSS a XXXXX"), Ok(at));
    }

    #[test]
    fn decoding_undoes_encoding(text in "[ -~\u{a0}-\u{400}€😀\n]{0,12}") {
        for (encode, decode) in [
            ("urlEncode", "urlDecode"),
            ("base64Encode", "base64Decode"),
            ("escapeJson", "unescapeJson"),
            ("escapeXml", "unescapeXml"),
            ("escapeHtml3", "unescapeHtml3"),
            ("escapeHtml4", "unescapeHtml4"),
            ("escapeCsv", "unescapeCsv"),
        ] {
            let source = format!("${{a:{encode}():{decode}()}}");
            prop_assert_eq!(evaluate(&source, &text, ""), Ok(text.clone()));
        }
    }
}
