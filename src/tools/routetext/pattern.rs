//! One route's test, under each of NiFi's matching strategies.

use std::borrow::Cow;

use crate::expression::{Condition, Expression, Part};
use crate::flowfile::Scope;
use crate::java::regex::Regex;
use crate::stage::Item;

pub const HELP: &str = "What a PATTERN is

contains-regex and matches-regex take a Java regex, which a part of the text or all of it must \
match. contains, starts-with, ends-with and equals take plain text. satisfies takes a \
true-or-false expression, which reads ${line} and ${lineNo}.";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Match {
    #[value(alias = "Contains Regular Expression", alias = "content must contain match")]
    ContainsRegex,
    #[value(alias = "Matches Regular Expression", alias = "content must match exactly")]
    MatchesRegex,
    Contains,
    #[value(alias = "Starts With")]
    StartsWith,
    #[value(alias = "Ends With")]
    EndsWith,
    Equals,
    #[value(alias = "Satisfies Expression")]
    Satisfies,
}

pub struct Pattern {
    pub route: usize,
    test: Test,
}

enum Test {
    Condition(Condition),
    Text(Text),
}

struct Text {
    source: Expression,
    matching: Match,
    ignores_case: bool,
    quotes_results: bool,
    /// For the FlowFile in hand. Plain text becomes a regex too.
    regex: Regex,
}

pub struct Line<'a> {
    pub tested: &'a str,
    /// With its line end, as NiFi's `${line}` has it.
    pub whole: &'a str,
    pub number: u64,
    pub item: &'a Item,
}

impl Pattern {
    pub fn new(
        source: &str,
        route: usize,
        matching: Match,
        ignores_case: bool,
        quotes_results: bool,
    ) -> anyhow::Result<Self> {
        if matching == Match::Satisfies {
            return Ok(Pattern { route, test: Test::Condition(source.parse()?) });
        }
        let (source, regex) = (Expression::of_flag(source)?, Regex::literal(""));
        let mut text = Text { source, matching, ignores_case, quotes_results, regex };
        if let Some(constant) = text.source.as_constant() {
            text.regex = Regex::new(&text.regex_for(constant))?;
        }
        Ok(Pattern { route, test: Test::Text(text) })
    }

    pub fn may_read(&self, name: &str) -> bool {
        match &self.test {
            Test::Condition(condition) => condition.may_read(name),
            Test::Text(text) => text.source.may_read(name),
        }
    }

    pub fn prepare(&mut self, item: &Item, limit: usize) -> anyhow::Result<()> {
        let Test::Text(text) = &mut self.test else { return Ok(()) };
        let is_regex = matches!(text.matching, Match::ContainsRegex | Match::MatchesRegex);
        let mut value = String::new();
        for part in text.source.parts() {
            let start = value.len();
            match part {
                Part::Text(typed) => value.push_str(typed),
                Part::Embedded(embedded) => {
                    embedded.write(item, limit, &mut value)?;
                    if is_regex && text.quotes_results {
                        let result = value.split_off(start);
                        value.push_str(&Regex::quote(&result));
                    }
                }
            }
        }
        let source = text.regex_for(&value);
        if source != text.regex.as_str() {
            text.regex = Regex::new(&source)?;
        }
        Ok(())
    }

    pub fn matches(&self, line: &Line, limit: usize) -> Result<bool, String> {
        match &self.test {
            Test::Condition(condition) => {
                condition.holds(line, limit).map_err(|error| error.to_string())
            }
            Test::Text(Text { regex, matching, .. }) => match matching {
                Match::MatchesRegex | Match::Equals => regex.is_whole_match(line.tested),
                _ => regex.is_match(line.tested),
            }
            .map_err(|error| error.to_string()),
        }
    }
}

impl Text {
    fn regex_for(&self, value: &str) -> String {
        let (flags, pattern) = match self.matching {
            Match::ContainsRegex | Match::MatchesRegex => ("(?i)", value.to_owned()),
            Match::StartsWith => ("(?iu)", format!(r"\A{}", Regex::quote(value))),
            Match::EndsWith => ("(?iu)", format!(r"{}\z", Regex::quote(value))),
            _ => ("(?iu)", Regex::quote(value)),
        };
        if self.ignores_case { format!("{flags}{pattern}") } else { pattern }
    }
}

impl Scope for Line<'_> {
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        match name {
            "line" => Some(self.whole.into()),
            "lineNo" => Some(self.number.to_string().into()),
            _ => self.item.get(name),
        }
    }

    fn names(&self) -> Vec<&str> {
        self.item.names()
    }
}
