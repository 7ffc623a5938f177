//! The syntax inside `[?( )]`, and of the arguments of functions.

use super::parse::{Parsed, Parser};
use super::tree::{Filter, Operand, Operator};
use crate::java::regex::Regex;
use crate::json::compact;
use crate::json::string::quote;

const OPERATORS: [(&str, Operator); 17] = [
    ("==", Operator::Equal),
    ("!=", Operator::NotEqual),
    ("===", Operator::Identical),
    ("!==", Operator::NotIdentical),
    ("<", Operator::Less),
    ("<=", Operator::LessOrEqual),
    (">", Operator::Greater),
    (">=", Operator::GreaterOrEqual),
    ("in", Operator::In),
    ("nin", Operator::NotIn),
    ("contains", Operator::Contains),
    ("all", Operator::All),
    ("anyof", Operator::AnyOf),
    ("noneof", Operator::NoneOf),
    ("subsetof", Operator::SubsetOf),
    ("size", Operator::Size),
    ("empty", Operator::Empty),
];

const REGEX_FLAGS: &str = "dimsuUx";

impl<'a> Parser<'a> {
    pub fn filter(&mut self) -> Parsed<Filter> {
        let all = |parser: &mut Self| parser.separated("&&", Self::test).map(Filter::All);
        self.separated("||", all).map(Filter::Any)
    }

    fn test(&mut self) -> Parsed<Filter> {
        if self.takes_token("!") {
            return Ok(Filter::Not(self.nested(Self::test)?.into()));
        }
        if self.takes("(") {
            let filter = self.nested(Self::filter)?;
            return self.expect(")").map(|()| filter);
        }
        if self.rest.starts_with('/') {
            let regex = self.regex()?;
            self.expect("=~")?;
            return Ok(Filter::Matches(self.operand()?, regex));
        }
        let left = self.operand()?;
        self.skip_spaces();
        let at_operator = self.rest;
        match (self.operator().to_ascii_lowercase().as_str(), left) {
            ("", Operand::Path(inner)) => Ok(Filter::Exists(inner)),
            ("exists", Operand::Path(inner)) if self.takes_token("true") => {
                Ok(Filter::Exists(inner))
            }
            ("exists", Operand::Path(inner)) => {
                self.expect("false").map(|()| Filter::Not(Filter::Exists(inner).into()))
            }
            ("=~", left) => Ok(Filter::Matches(left, self.regex()?)),
            (spelling, left) => match OPERATORS.iter().find(|(known, _)| *known == spelling) {
                Some((_, operator)) => Ok(Filter::Compare(left, *operator, self.operand()?)),
                None => {
                    self.rest = at_operator;
                    let known = OPERATORS.map(|(known, _)| known).join(" ");
                    self.expected(&format!("an operator ({known} =~)"))
                }
            },
        }
    }

    fn operator(&mut self) -> &'a str {
        match self.word(|c| "<>=!~".contains(c)) {
            "" => self.word(|c| c.is_ascii_alphabetic()),
            symbols => symbols,
        }
    }

    /// `/pattern/flags`
    fn regex(&mut self) -> Parsed<Regex> {
        self.expect("/")?;
        let mut escaped = false;
        let ends = |c: char| {
            let ends = c == '/' && !escaped;
            escaped = c == '\\' && !escaped;
            ends
        };
        let Some((pattern, after)) = self.rest.split_once(ends) else {
            return self.refuse("this regex has no closing '/'");
        };
        let flags = &after[..after.find(|c| !REGEX_FLAGS.contains(c)).unwrap_or(after.len())];
        let inline = if flags.is_empty() { String::new() } else { format!("(?{flags})") };
        let regex = Regex::new(&(inline + pattern));
        let regex = regex.or_else(|error| self.refuse(&error.to_string()))?;
        self.rest = &after[flags.len()..];
        if self.rest.starts_with(char::is_alphabetic) {
            return self.expected(&format!("one of the flags {REGEX_FLAGS}"));
        }
        Ok(regex)
    }

    pub fn operand(&mut self) -> Parsed<Operand> {
        self.skip_spaces();
        if self.rest.starts_with(['@', '$']) {
            let (start, inner) = (self.rest, self.inner()?);
            let last_names = start[..start.len() - self.rest.len()].rsplit([']', ')']).next();
            let mut after_sign = last_names.unwrap_or_default().split(['/', '*', '+', '%']).skip(1);
            if after_sign
                .any(|rest| rest.starts_with(|c: char| c.is_ascii_digit() || "@$".contains(c)))
            {
                self.rest = start;
                return self.refuse("a filter cannot calculate; a name with such a sign in it needs brackets, as in @['a/1']");
            }
            return Ok(Operand::Path(inner));
        }
        let start = self.rest;
        let literal = self.literal()?;
        if literal.starts_with('"') && !start.starts_with(['\'', '"']) {
            self.rest = start;
            return self.refuse("text needs quotes, and a member starts with '@.'");
        }
        Ok(Operand::Literal(literal))
    }

    /// JSON, but with single quotes or none around strings; given as canonical JSON.
    fn literal(&mut self) -> Parsed<String> {
        if self.takes_token("[") {
            let elements = self.nested(|parser| parser.list("]", Self::literal))?;
            return Ok(format!("[{}]", elements.join(",")));
        }
        if self.takes("{") {
            let members = self.nested(|parser| parser.list("}", Self::member))?;
            return Ok(format!("{{{}}}", members.join(",")));
        }
        if self.rest.starts_with(['\'', '"']) {
            return self.string();
        }
        let word = self.word(|c| c.is_alphanumeric() || "+-._".contains(c));
        Ok(match word.parse::<f64>() {
            _ if word.is_empty() => return self.expected("a path or a value"),
            _ if compact(word.as_bytes()).is_ok() => word.to_owned(),
            // Forms that JSON lacks, such as .5 and 007.
            Ok(number) if number.is_finite() => number.to_string(),
            _ => quote(word),
        })
    }

    fn member(&mut self) -> Parsed<String> {
        let name = self.literal()?;
        self.expect(":")?;
        let name = if name.starts_with('"') { name } else { quote(&name) };
        Ok(format!("{name}:{}", self.literal()?))
    }
}
