//! The engines agree with each other on random patterns and texts.

use fastrand::Rng;

use super::Regex;

fn pick(rng: &mut Rng, choices: &[&str]) -> String {
    choices[rng.usize(..choices.len())].to_owned()
}

fn random_pattern(rng: &mut Rng, depth: u32) -> String {
    const ATOMS: &[&str] =
        &["a", "b", "ab", "é", "#", ".", "(?s:.)", r"\w", r"\s", "[^a]", "[ab]", r"\n"];
    const ANCHORS: &[&str] = &["^", "$", r"\b", r"\B", "(?m:^)", "(?m:$)", r"\z"];
    const COUNTS: &[&str] = &["", "", "", "*", "+", "?", "*?", "+?", "{2}", "{1,2}"];
    let part = |rng: &mut Rng| match rng.u8(..if depth == 0 { 7 } else { 11 }) {
        0 => pick(rng, ANCHORS),
        1..7 => pick(rng, ATOMS) + &pick(rng, COUNTS),
        kind => {
            let mut inside = random_pattern(rng, depth - 1);
            inside.extend((kind == 7).then(|| format!("|{}", random_pattern(rng, depth - 1))));
            format!("{}{inside}){}", pick(rng, &["(", "(", "(?:"]), pick(rng, COUNTS))
        }
    };
    (0..rng.usize(1..4)).map(|_| part(rng)).collect()
}

fn random_text(rng: &mut Rng) -> String {
    let pieces = ["a", "a", "b", "ab", "é", "#", " ", "\n", "\r\n", "\u{2028}"];
    (0..rng.usize(..12)).map(|_| pick(rng, &pieces)).collect()
}

/// Where each group of each match lies.
fn spans(
    regex: &Regex,
    text: &str,
    backtracks_for_groups: bool,
) -> Vec<Option<std::ops::Range<usize>>> {
    let (mut matches, mut spans) = (regex.matches(text), Vec::new());
    matches.allowance *= usize::from(backtracks_for_groups);
    while let Some(groups) = matches.next_match().unwrap() {
        spans.extend((0..=regex.group_count()).map(|group| groups.span(group)));
    }
    spans
}

#[test]
fn the_automaton_and_the_backtracker_find_the_same_groups() {
    let mut matched = 0;
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let pattern = random_pattern(rng, 2);
        // A lookahead that always holds leaves the pattern to the backtracker.
        let [regex, backtracking] =
            ["", "(?=)"].map(|start| Regex::new(&format!("{start}{pattern}")).unwrap());
        for text in [(); 8].map(|()| random_text(rng)) {
            let expected = spans(&backtracking, &text, true);
            assert_eq!(spans(&regex, &text, false), expected, "{pattern} on {text:?}");
            assert_eq!(spans(&regex, &text, true), expected, "{pattern} on {text:?}");
            matched += usize::from(!expected.is_empty());
        }
    }
    assert!(matched > 4000, "{matched}");
}

#[test]
fn the_shortcuts_for_lookaround_find_what_the_long_way_does() {
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let (inside, rest) = (pick(rng, &["a", "é", "ab", "[^a]", "aa"]), random_pattern(rng, 1));
        let (look, guard) =
            (pick(rng, &["(?<=", "(?<!", "(?=", "(?!"]), pick(rng, &["(?!", "(?="]));
        // An atomic group or an upper bound hides the form that has the shortcut.
        let quick = format!("{look}{inside})(?:{guard}{inside}).)*{rest}");
        let long = format!("{look}(?>{inside}))(?:{guard}(?>{inside})).){{0,99}}{rest}");
        let [quick, long] = [quick, long].map(|pattern| Regex::new(&pattern).unwrap());
        for text in [(); 8].map(|()| random_text(rng)) {
            assert_eq!(
                spans(&quick, &text, true),
                spans(&long, &text, true),
                "{} on {text:?}",
                quick.as_str()
            );
        }
    }
}
