//! The parser of one `${...}`, whose extent `template` has found.

use super::error::{ParseError, Span, quoted};
use super::tree::{Call, Chain, Node, Subject};
use super::value::Value;
use super::{MAX_NESTING, check, functions, template};
use crate::java::number::{Number, is_digits, without_sign};
use crate::java::unescape;

/// Parses the expression or parameter at `span`, which lies inside `depth` others.
pub(super) fn embedded(source: &str, span: Span, depth: usize) -> Result<Node, ParseError> {
    Parser::parse(source, span, depth, &|offset| offset)
}

struct Parser<'a> {
    /// Ends where the expression does.
    text: &'a str,
    at: usize,
    depth: usize,
    /// Maps offsets in `text`, which may be the unquoted inside of a string, to the template's.
    origin: &'a dyn Fn(usize) -> usize,
}

impl<'a> Parser<'a> {
    fn parse(
        text: &'a str,
        span: Span,
        depth: usize,
        origin: &'a dyn Fn(usize) -> usize,
    ) -> Result<Node, ParseError> {
        let mut parser = Parser { text: &text[..span.end], at: span.start, depth, origin };
        let node = parser.argument()?;
        if parser.at < span.end {
            return Err(parser.expected("no more after the closing '}'"));
        }
        Ok(node)
    }

    fn argument(&mut self) -> Result<Node, ParseError> {
        if self.rest().starts_with('$') {
            self.expression()
        } else if self.rest().starts_with("#{") {
            self.parameter()
        } else if self.rest().starts_with(template::is_quote) {
            self.string()
        } else {
            self.bare_literal().map(Node::Literal)
        }
    }

    fn expression(&mut self) -> Result<Node, ParseError> {
        let start = self.at;
        self.at += 1;
        if !self.eat('{')? {
            let message = "expected '${'; a name or text with a '$' in it needs quotes, as in '$1'";
            return Err(self.mistake(start..start + 1, message));
        }
        self.depth += 1;
        if self.depth > MAX_NESTING {
            let message = format!("expressions nest deeper than the limit of {MAX_NESTING} levels");
            return Err(self.mistake(start..self.at, message));
        }
        let mut chain = Box::new(Chain { subject: self.subject()?, calls: Vec::new() });
        while self.eat(':')? {
            let call = self.call()?;
            check::link(&chain, &call)?;
            chain.calls.push(call);
        }
        if !self.eat('}')? {
            return Err(self.unfinished(&chain));
        }
        self.depth -= 1;
        check::ending(&chain)?;
        Ok(Node::Chain(chain))
    }

    fn unfinished(&self, chain: &Chain) -> ParseError {
        self.expected(match (&chain.subject, chain.calls.is_empty()) {
            (Subject::Attribute { .. }, true) => {
                "':' and a function, or '}' (a name with blanks or punctuation needs quotes)"
            }
            _ => "':' and a function, or '}'",
        })
    }

    fn subject(&mut self) -> Result<Subject, ParseError> {
        self.skip_layout()?;
        let start = self.at;
        let name = if self.rest().starts_with(|c| matches!(c, '$' | '#') || template::is_quote(c)) {
            self.argument()?
        } else if let Some(name) = self.bare_name()? {
            Node::Literal(Value::from(name.to_owned()))
        } else {
            let call = self.call()?;
            check::opening(&call)?;
            return Ok(Subject::Call(call));
        };
        let span = self.span(start..self.at);
        Ok(Subject::Attribute { name, span })
    }

    /// Reads an attribute's name, or nothing if a call comes next.
    fn bare_name(&mut self) -> Result<Option<&'a str>, ParseError> {
        let (start, word) = (self.at, self.word());
        let end = start + word.len();
        if word.is_empty() {
            return Err(self.expected("an attribute name or a function such as literal()"));
        }
        self.at = end;
        let is_call = self.eat('(')?;
        self.at = if is_call { start } else { end };
        if is_call {
            return Ok(None);
        }
        let fault = if functions::find(word).is_some() {
            "is a function, which needs parentheses"
        } else if matches!(word, "true" | "false" | "null") || is_numeral(word) {
            "is a value, which needs literal() around it"
        } else if word.starts_with(|c: char| c.is_ascii_digit()) {
            "starts with a digit"
        } else {
            return Ok(Some(word));
        };
        let name = quoted(word);
        let message = format!("{name} {fault}; for the attribute write ${{{name}}}");
        Err(self.mistake(start..end, message))
    }

    fn call(&mut self) -> Result<Call, ParseError> {
        self.skip_layout()?;
        let (start, name) = (self.at, self.word());
        if name.is_empty() {
            return Err(self.expected("a function name"));
        }
        self.at += name.len();
        let function = check::function_named(name, self.span(start..self.at))?;
        if !self.eat('(')? {
            return Err(self.expected("'(' after the function name"));
        }
        let mut arguments = Vec::new();
        while !self.eat(')')? {
            if !arguments.is_empty() && !self.eat(',')? {
                return Err(self.expected("',' or ')'"));
            }
            self.skip_layout()?;
            let start = self.at;
            arguments.push((self.argument()?, self.span(start..self.at)));
        }
        check::call(function, arguments, self.span(start..self.at), self.depth)
    }

    fn parameter(&mut self) -> Result<Node, ParseError> {
        let start = self.at;
        let Some((name, length)) = template::parameter_at(self.rest()) else {
            return Err(self.mistake(start..start + 2, "expected a parameter name and '}'"));
        };
        self.at += length;
        Ok(Node::Parameter(name.to_owned(), self.span(start..self.at)))
    }

    fn bare_literal(&mut self) -> Result<Value<'static>, ParseError> {
        let (start, word) = (self.at, self.word());
        if word.is_empty() {
            return Err(self.expected("an argument"));
        }
        self.at += word.len();
        let message = match word {
            "true" | "false" => return Ok(Value::Boolean(word == "true")),
            "null" => return Ok(Value::Null),
            _ if is_digits(without_sign(word), 10) => match word.parse() {
                Ok(whole) => return Ok(Value::Number(Number::Whole(whole))),
                Err(_) => "this whole number does not fit 64 bits; add .0 for a decimal".to_owned(),
            },
            _ => match word.parse() {
                Ok(decimal) if is_numeral(word) => return Ok(Number::Decimal(decimal).into()),
                _ if self.rest().starts_with('(') => {
                    "a call needs ${...} around it to be an argument".to_owned()
                }
                _ => format!(
                    "expected a string, a number, true, false, null or ${{...}}; for text write {}",
                    quoted(word)
                ),
            },
        };
        Err(self.mistake(start..self.at, message))
    }

    fn string(&mut self) -> Result<Node, ParseError> {
        let Some((inside, end)) = template::string_at(self.text, self.at) else {
            return Err(self.mistake(self.at..self.text.len(), "this string has no closing quote"));
        };
        let raw = &self.text[inside.clone()];
        if let Some(offset) = raw.find(['\t', '\n', '\r']) {
            let at = inside.start + offset;
            let message = r"a string cannot hold a raw tab or line break; write \t, \n or \r";
            return Err(self.mistake(at..at + 1, message));
        }
        self.at = end;

        let (text, dropped) = unescape_quotes(raw);
        let origin = |offset: usize| {
            (self.origin)(inside.start + offset + dropped.partition_point(|&at| at < offset))
        };
        let literal = |span: Span, before_expression| {
            let text = template::halve_escapes(&text[span], before_expression);
            Node::Literal(Value::from(unescape(&text)))
        };
        let mut nodes = Vec::new();
        let mut at = 0;
        for span in template::expressions(&text).closed {
            if at < span.start {
                nodes.push(literal(at..span.start, true));
            }
            at = span.end;
            nodes.push(Parser::parse(&text, span, self.depth, &origin)?);
        }
        let tail = literal(at..text.len(), false);
        if nodes.is_empty() {
            return Ok(tail);
        }
        if at < text.len() {
            nodes.push(tail);
        }
        Ok(Node::Concatenation(nodes))
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The name or number that comes next, without consuming it.
    fn word(&self) -> &'a str {
        let is_delimiter = |c| "${}()[],:;/*' \t\r\n".contains(c);
        self.rest().split(is_delimiter).next().unwrap_or_default()
    }

    fn eat(&mut self, token: char) -> Result<bool, ParseError> {
        self.skip_layout()?;
        let found = self.rest().starts_with(token);
        self.at += usize::from(found);
        Ok(found)
    }

    fn skip_layout(&mut self) -> Result<(), ParseError> {
        loop {
            let rest = self.rest().trim_start_matches([' ', '\t', '\r', '\n']);
            self.at = self.text.len() - rest.len();
            if !rest.starts_with('#') || rest.starts_with("#{") {
                return Ok(());
            }
            let Some(length) = rest.find('\n') else {
                let message = "a comment must end with a line break before the closing '}'";
                return Err(self.mistake(self.at..self.text.len(), message));
            };
            self.at += length;
        }
    }

    fn span(&self, span: Span) -> Span {
        (self.origin)(span.start)..(self.origin)(span.end)
    }

    fn mistake(&self, span: Span, message: impl Into<String>) -> ParseError {
        ParseError::new(self.span(span), message)
    }

    fn expected(&self, wanted: &str) -> ParseError {
        let length = match self.word().len() {
            0 => self.rest().chars().next().map_or(0, char::len_utf8),
            length => length,
        };
        self.mistake(self.at..self.at + length, format!("expected {wanted}"))
    }
}

fn is_numeral(word: &str) -> bool {
    without_sign(word).starts_with(|c: char| c == '.' || c.is_ascii_digit())
        && word.parse::<f64>().is_ok()
}

/// Resolves only `\'` and `\"`, so that expressions inside a string can have strings of their
/// own. Also gives the offsets at which a backslash was dropped.
fn unescape_quotes(raw: &str) -> (String, Vec<usize>) {
    let mut text = String::with_capacity(raw.len());
    let mut dropped = Vec::new();
    let mut escaped = false;
    for c in raw.chars() {
        if escaped && matches!(c, '\'' | '"') {
            text.pop();
            dropped.push(text.len());
        }
        text.push(c);
        escaped = c == '\\' && !escaped;
    }
    (text, dropped)
}
