//! The syntax of a path's steps, with the loose forms that Jayway lets through.

use super::functions::Function;
use super::tree::{Inner, Operand, Slice, Step};
use super::{Path, PathError};
use crate::json::string::{quote, read_escape};

/// Evaluation recurses once for each step and each level of a filter.
const MOST_STEPS: usize = 1000;
const DEEPEST: usize = 64;

pub type Parsed<T> = Result<T, PathError>;

#[derive(Clone, Copy, PartialEq)]
pub enum UnknownFunctions {
    Refuse,
    Defer,
}

pub struct Parser<'a> {
    text: &'a str,
    pub rest: &'a str,
    unknown_functions: UnknownFunctions,
    inner_roots: usize,
    steps: usize,
    depth: usize,
}

pub fn path(text: &str, unknown_functions: UnknownFunctions) -> Parsed<Path> {
    let mut parser = Parser {
        text: text.trim_end(),
        rest: text.trim(),
        unknown_functions,
        inner_roots: 0,
        steps: 0,
        depth: 0,
    };
    if parser.rest.is_empty() {
        return Err(PathError::Syntax("the path is empty; $ is the whole document".to_owned()));
    }
    let has_root = parser.takes("$") || parser.takes("@");
    if has_root && !parser.rest.is_empty() && !parser.rest.starts_with(['.', '[']) {
        return parser.expected("'.' or '['");
    }
    let mut steps = Vec::new();
    // Without a root the text follows "$.", so one more dot makes a scan.
    if !has_root && parser.rest.starts_with('.') {
        if parser.rest.starts_with("..") {
            return parser.refuse("a scan needs $ before it, as in $..name");
        }
        steps.push(Step::Scan);
    }
    let steps = parser.steps(steps)?;
    Ok(Path { text: text.to_owned(), steps, inner_roots: parser.inner_roots })
}

impl<'a> Parser<'a> {
    /// A path that starts with `@` or `$`, in a filter or as an argument.
    pub fn inner(&mut self) -> Parsed<Inner> {
        let root = self.rest.starts_with('$').then_some(self.inner_roots);
        self.inner_roots += usize::from(root.is_some());
        self.rest = &self.rest[1..];
        if !self.at_end_of_path() && !self.rest.starts_with(['.', '[']) {
            return self.expected("'.' or '['");
        }
        Ok(Inner { steps: self.steps(Vec::new())?, root })
    }

    fn steps(&mut self, mut steps: Vec<Step>) -> Parsed<Vec<Step>> {
        while !self.at_end_of_path() {
            self.steps += 1;
            if self.steps > MOST_STEPS {
                return self.refuse("the path is longer than the limit of 1,000 steps");
            }
            if self.takes("..") {
                steps.push(Step::Scan);
            } else {
                self.takes(".");
            }
            match self.step()? {
                Step::Call(function, arguments) => add_call(&mut steps, function, arguments),
                step => steps.push(step),
            }
        }
        if let Some(last) = steps.last_mut()
            && let Step::Names(names) = last
        {
            *last = Step::Pick(std::mem::take(names));
        }
        Ok(steps)
    }

    fn at_end_of_path(&self) -> bool {
        self.ends_path(self.rest)
    }

    fn ends_path(&self, rest: &str) -> bool {
        let ends_inner = || {
            rest.starts_with(|c: char| c.is_whitespace() || "<>=!~),".contains(c))
                || rest.starts_with("&&")
                || rest.starts_with("||")
        };
        rest.is_empty() || (self.depth > 0 && ends_inner())
    }

    fn step(&mut self) -> Parsed<Step> {
        if self.takes("*") {
            return Ok(Step::Wildcard);
        }
        if self.takes("[") {
            let step = self.bracketed()?;
            return self.expect("]").map(|()| step);
        }
        let ends_name = |at: &usize| {
            self.rest[*at..].starts_with(['.', '[', '(', ' ']) || self.ends_path(&self.rest[*at..])
        };
        let length = self.rest.char_indices().map(|(at, _)| at).find(ends_name);
        let (name, after) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        if after.starts_with(' ') && self.depth == 0 {
            self.rest = after;
            return self.refuse("a name with a space needs brackets, as in $['line items']");
        } else if name.is_empty() {
            return self.expected("a name, '*' or '['");
        } else if after.starts_with('(') {
            return self.call(name);
        }
        self.rest = after;
        Ok(Step::Name(quote(name)))
    }

    fn call(&mut self, name: &str) -> Parsed<Step> {
        let function = Function::named(name);
        if let (Function::Unknown(cause), UnknownFunctions::Refuse) =
            (&function, self.unknown_functions)
        {
            return self.refuse(cause);
        }
        self.rest = &self.rest[name.len() + 1..];
        Ok(Step::Call(function, self.nested(|parser| parser.list(")", Self::operand))?))
    }

    fn bracketed(&mut self) -> Parsed<Step> {
        if self.takes_token("*") {
            return Ok(Step::Wildcard);
        }
        if self.takes("?") {
            self.expect("(")?;
            let filter = self.nested(Self::filter)?;
            return self.expect(")").map(|()| Step::Filter(filter));
        }
        if self.rest.starts_with(['\'', '"']) {
            let mut names = self.separated(",", Self::string)?;
            return Ok(if names.len() == 1 {
                Step::Name(names.remove(0))
            } else {
                Step::Names(names)
            });
        }
        let inside = self.rest.split(']').next().unwrap_or_default();
        if inside.contains(':') {
            return self.slice().map(Step::Slice);
        }
        let index = |parser: &mut Self| match parser.integer()? {
            Some(index) => Ok(index),
            None => parser.expected("an index, a name in quotes, '*' or '?('"),
        };
        self.separated(",", index).map(Step::Indexes)
    }

    fn slice(&mut self) -> Parsed<Slice> {
        let from = self.integer()?;
        self.expect(":")?;
        let to = self.integer()?;
        if from.is_none() && to.is_none() {
            return self.refuse("a slice needs a start or an end, as in [0:]");
        }
        let step = if self.takes_token(":") { self.integer()? } else { None };
        if step == Some(0) {
            return self.refuse("the step of a slice cannot be 0");
        }
        Ok(Slice { from, to, step: step.unwrap_or(1) })
    }

    fn integer(&mut self) -> Parsed<Option<i64>> {
        match self.word(|c| c.is_ascii_digit() || c == '-') {
            "" => Ok(None),
            digits => match digits.parse::<i32>() {
                Ok(integer) => Ok(Some(integer.into())),
                Err(_) => self.refuse(&format!("{digits} is not an index")),
            },
        }
    }

    /// A string in either kind of quotes, as canonical JSON.
    pub fn string(&mut self) -> Parsed<String> {
        self.skip_spaces();
        let Some(delimiter) = self.rest.chars().next().filter(|c| matches!(c, '\'' | '"')) else {
            return self.expected("a name in quotes");
        };
        let (mut rest, mut text) = (&self.rest[1..], String::new());
        while let Some(at) = rest.find([delimiter, '\\']) {
            text.push_str(&rest[..at]);
            rest = &rest[at..];
            if let Some(after) = rest.strip_prefix(delimiter) {
                self.rest = after;
                return Ok(quote(&text));
            }
            let (character, length) = match rest[1..].chars().next() {
                Some('b' | 'f' | 'n' | 'r' | 't' | 'u') => read_escape(rest.as_bytes()),
                Some(literal) => (Some(literal), 1 + literal.len_utf8()),
                None => break,
            };
            let Some(character) = character else {
                self.rest = rest;
                return self.refuse(r"\u needs the four hex digits of a character");
            };
            text.push(character);
            rest = &rest[length..];
        }
        self.refuse("this quote is never closed")
    }

    /// One or more items.
    pub fn separated<T>(
        &mut self,
        separator: &str,
        item: impl Fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.takes_token(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items between commas, and the `closer` after them.
    pub fn list<T>(
        &mut self,
        closer: &str,
        item: impl Fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        if self.takes_token(closer) {
            return Ok(Vec::new());
        }
        let items = self.separated(",", item)?;
        self.expect(closer).map(|()| items)
    }

    pub fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == DEEPEST {
            return self.refuse("the path nests deeper than the limit of 64 levels");
        }
        self.depth += 1;
        let parsed = inside(self);
        self.depth -= 1;
        parsed
    }

    /// After any spaces, the characters that `belong`.
    pub fn word(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        self.skip_spaces();
        let length = self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest;
        word
    }

    pub fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_start();
    }

    pub fn takes(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    pub fn takes_token(&mut self, token: &str) -> bool {
        self.skip_spaces();
        self.takes(token)
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.takes_token(token) { Ok(()) } else { self.expected(&format!("'{token}'")) }
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        match self.rest.chars().next() {
            Some(found) => self.refuse(&format!("expected {what}, found {found:?}")),
            None => self.refuse(&format!("expected {what}, found the end of the path")),
        }
    }

    pub fn refuse<T>(&self, cause: &str) -> Parsed<T> {
        let column = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        Err(PathError::Syntax(format!("at character {column} of the path: {cause}")))
    }
}

/// A function usually works on each match before it. But after a path that starts with a scan it
/// works on all the matches together, and `length` of such matches, or of an argument, counts what
/// is inside them.
fn add_call(steps: &mut Vec<Step>, function: Function, mut arguments: Vec<Operand>) {
    let is_length = matches!(function, Function::Length);
    let gathered = match (steps.first(), arguments.first()) {
        (Some(Step::Scan), _) => Some(Inner { steps: std::mem::take(steps), root: None }),
        (_, Some(Operand::Path(inner))) if is_length => Some(inner.clone()),
        _ => None,
    };
    if let Some(mut inner) = gathered {
        if is_length {
            inner.steps.push(Step::Wildcard);
            arguments.clear();
        }
        steps.push(Step::Gather(inner));
    }
    steps.push(Step::Call(function, arguments));
}
