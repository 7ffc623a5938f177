//! Seeded comparisons of one way to a result with another.

use fastrand::Rng;

use super::replace;

fn text_of(random: &mut Rng, pieces: &[&str], count: usize) -> String {
    (0..count).map(|_| *random.choice(pieces).unwrap()).collect()
}

#[test]
fn a_literal_search_agrees_with_its_quoted_regex() {
    let pieces = ["a", "é", ".", r"\", "E", "Q", "(", "[", "*", "^", "|", " ", "#", "1"];
    let mut random = Rng::with_seed(1);
    for round in 0..40 {
        let search = text_of(&mut random, &pieces, 1 + round % 3);
        let input = text_of(&mut random, &[&pieces[..], &[&search, "\n"]].concat(), 200);
        let quoted = format!(r"(\Q{}\E)", search.replace(r"\E", r"\E\\E\Q"));
        let literal = replace(&["--strategy", "literal", "-s", &search, "-r", "_"], &input).ok();
        assert_eq!(literal, input.replace(&search, "_"), "{search}");
        assert_eq!(literal, replace(&["-s", &quoted, "-r", "_"], &input).ok(), "{quoted}");
    }
}

/// The input spans several chunks, which go to workers and are searched as blocks.
#[test]
fn blocks_of_lines_agree_with_one_line_at_a_time() {
    let pieces = ["ab", "a", "b", "é", ",", "a long stretch of other words", "\n", "\r\n", "\r"];
    let input = text_of(&mut Rng::with_seed(2), &pieces, 130_000);
    let line = regex::Regex::new(r"([^\r\n]*)(\r\n|\r|\n)|([^\r\n]+)()").unwrap();
    let lines: Vec<[&str; 2]> = line.captures_iter(&input).map(|it| it.extract().1).collect();
    for (search, replacement, choice, chosen) in [
        ("ab", "", "all", 0..lines.len()),
        ("é,", "<$0>", "except-first", 1..lines.len()),
        ("^a(b+)", "$1", "except-last", 0..lines.len() - 1),
        ("([^,]+),$", "$1;", "all", 0..lines.len()),
        ("^", ">", "last", lines.len() - 1..lines.len()),
    ] {
        let regex = regex::Regex::new(search).unwrap();
        let edit = |(number, [body, end]): (usize, &[&str; 2])| match chosen.contains(&number) {
            true => regex.replace_all(body, replacement).into_owned() + end,
            false => format!("{body}{end}"),
        };
        let run = replace(&["-s", search, "-r", replacement, "--lines", choice], &input);
        assert!(run.ok() == lines.iter().enumerate().map(edit).collect::<String>(), "{search}");
    }
}
