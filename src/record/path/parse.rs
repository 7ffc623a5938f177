//! RecordPath's syntax.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use anyhow::{Context, Result, bail, ensure};

use super::functions::Call;
use super::{Formula, LONGEST_PATH, Path, Step};
use crate::expression::Part;

/// Stands for an expression in the text that is parsed. No argument of a command can hold it.
pub const EMBEDDED: &str = "\0";
const DEEPEST: usize = 64;
const COMPARISONS: [(&str, &[Ordering], bool); 6] = [
    ("!=", &[Equal], false),
    (">=", &[Greater, Equal], true),
    ("<=", &[Less, Equal], true),
    ("=", &[Equal], true),
    (">", &[Greater], true),
    ("<", &[Less], true),
];

pub struct Parser<'t, 'e> {
    pub rest: &'t str,
    /// Outside brackets a name may hold spaces and signs, and ends only at these.
    stops: &'static str,
    depth: usize,
    embedded: std::slice::Iter<'e, &'e Part>,
}

impl<'t, 'e> Parser<'t, 'e> {
    pub fn new(text: &'t str, stops: &'static str, embedded: &'e [&'e Part]) -> Self {
        Parser { rest: text, stops, depth: 0, embedded: embedded.iter() }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'t str {
        let taken;
        (taken, self.rest) =
            self.rest.split_at(self.rest.find(|it| !belongs(it)).unwrap_or(self.rest.len()));
        taken
    }

    fn nested<T>(
        &mut self,
        closer: &str,
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.depth += 1;
        ensure!(self.depth <= DEEPEST, "brackets may nest at most {DEEPEST} deep");
        let inside = inside(self)?;
        self.depth -= 1;
        match self.eat(closer) {
            true => Ok(inside),
            false if self.rest.is_empty() => bail!("a closing {closer} is missing"),
            false => bail!("expected {closer}, but found {:?}", self.rest),
        }
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn path(&mut self) -> Result<Path> {
        let mut steps = Vec::from_iter(self.eat("..").then_some(Step::Parent));
        let is_relative = !steps.is_empty() || self.eat(".");
        loop {
            ensure!(steps.len() <= LONGEST_PATH, "a path may have at most {LONGEST_PATH} steps");
            if self.eat("[") {
                steps.push(self.nested("]", Self::subscript)?);
            } else if self.eat("//") {
                steps.push(Step::Descendants(match self.name()? {
                    Some(Step::Key(name)) => Some(name),
                    Some(Step::EveryKey) => None,
                    _ => bail!("expected a field's name or * after //"),
                }));
            } else if self.eat("/") {
                let is_top = steps.is_empty() && !is_relative;
                match self.name()? {
                    Some(step) => steps.push(step),
                    None if is_top || self.eat(".") => {}
                    None => bail!("expected a field's name after each /, as in /a/b or /a[*]/b"),
                }
            } else {
                return Ok(Path { is_relative, steps });
            }
        }
    }

    fn name(&mut self) -> Result<Option<Step>> {
        if let Some(name) = self.quoted_name()? {
            return Ok(Some(Step::Key(name)));
        }
        let (start, stops, is_nested) = (self.rest, self.stops, self.depth > 0);
        let name = self.take_while(|it| match is_nested {
            true => !it.is_whitespace() && !"/[](),=<>!".contains(it),
            false => !"/[".contains(it) && !stops.contains(it),
        });
        ensure!(!name.contains(EMBEDDED), "an expression may give text, but not a field's name");
        Ok(match name.trim() {
            "" | "." => {
                self.rest = start;
                None
            }
            ".." => Some(Step::Parent),
            "*" => Some(Step::EveryKey),
            name => Some(Step::Key(name.to_owned())),
        })
    }

    fn quoted_name(&mut self) -> Result<Option<String>> {
        let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) else {
            return Ok(None);
        };
        let (name, rest) =
            self.rest.split_once(quote).with_context(|| format!("a {quote} is not closed"))?;
        ensure!(!name.contains(EMBEDDED), "an expression may give text, but not a field's name");
        self.rest = rest;
        Ok(Some(name.to_owned()))
    }

    fn subscript(&mut self) -> Result<Step> {
        const EXPECTED: &str =
            "expected *, indexes, 'keys' or a test such as . = 'x' between [ and ]";
        match self.rest.trim_start().chars().next() {
            _ if self.eat("*") => Ok(Step::EveryChild),
            Some('\'' | '"') => {
                let mut keys = self.list(|parser| parser.quoted_name()?.context(EXPECTED))?;
                Ok(if keys.len() == 1 { Step::Key(keys.remove(0)) } else { Step::Keys(keys) })
            }
            Some('0'..='9' | '-' | '+') => {
                let index = |parser: &mut Self| {
                    let digits = parser.take_while(|it| it.is_ascii_digit() || "+- ".contains(it));
                    digits.trim().parse::<i64>().ok().context(EXPECTED)
                };
                let range = |parser: &mut Self| {
                    let first = index(parser)?;
                    Ok((first, if parser.eat("..") { index(parser)? } else { first }))
                };
                self.list(range).map(Step::Elements)
            }
            _ => match self.formula().context(EXPECTED)? {
                test @ (Formula::Comparison(..) | Formula::Call(_)) => Ok(Step::Filter(test)),
                _ => bail!(EXPECTED),
            },
        }
    }

    pub fn formula(&mut self) -> Result<Formula> {
        let left = self.operand()?;
        match COMPARISONS.into_iter().find(|(sign, ..)| self.eat(sign)) {
            Some((_, orders, holds)) => {
                Ok(Formula::Comparison(Box::new([left, self.operand()?]), orders, holds))
            }
            None => Ok(left),
        }
    }

    fn operand(&mut self) -> Result<Formula> {
        self.rest = self.rest.trim_start();
        match self.rest.chars().next() {
            Some('/' | '.') => self.path().map(Formula::Path),
            Some(quote @ ('\'' | '"')) => self.text(quote),
            Some('0'..='9' | '-') => {
                let number = self.take_while(|it| it.is_ascii_digit() || "-.".contains(it));
                let json =
                    crate::record::number::to_json(number, crate::record::DecimalSeparator::Point);
                json.ok().map(Formula::Number).with_context(|| format!("{number} is not a number"))
            }
            _ if self.eat(EMBEDDED) => Ok(Formula::Text(vec![self.next_embedded()?])),
            _ => {
                let start = self.rest;
                let name = self.take_while(|it| it.is_ascii_alphanumeric());
                ensure!(
                    self.eat("("),
                    "expected a path such as /name, a 'text', a number or a function, but found {start:?}"
                );
                let arguments =
                    self.nested(")", |parser| match parser.rest.trim_start().starts_with(')') {
                        true => Ok(Vec::new()),
                        false => parser.list(Self::formula),
                    })?;
                Ok(Formula::Call(Box::new(Call::new(name, arguments)?)))
            }
        }
    }

    fn next_embedded(&mut self) -> Result<Part> {
        self.embedded.next().map(|&part| part.clone()).context("a NUL is not allowed")
    }

    fn text(&mut self, quote: char) -> Result<Formula> {
        let (mut parts, mut text) = (Vec::new(), String::new());
        let mut characters = self.rest[1..].chars();
        loop {
            match characters.next().with_context(|| format!("a {quote} is not closed"))? {
                '\0' => {
                    parts.extend([Part::Text(std::mem::take(&mut text)), self.next_embedded()?])
                }
                '\\' => match characters.clone().next().and_then(unescape) {
                    Some(escaped) => text.extend(characters.next().and(Some(escaped))),
                    None => text.push('\\'),
                },
                end if end == quote => break,
                other => text.push(other),
            }
        }
        self.rest = characters.as_str();
        parts.push(Part::Text(text));
        Ok(Formula::Text(parts))
    }
}

/// Before anything else a backslash stays, so that a regex can say `\d`.
fn unescape(character: char) -> Option<char> {
    match character {
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        '\\' | '\'' | '"' => Some(character),
        _ => None,
    }
}
