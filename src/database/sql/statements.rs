//! Where statements end, and what their strings stand for.

use crate::database::Dialect;
use crate::sql::lex::{Class, Token};

/// The text that a string stands for.
pub fn unquote(string: &str, dialect: Dialect) -> Result<String, &'static str> {
    let has_escapes = dialect == Dialect::Mysql || string.starts_with(['e', 'E']);
    let mut characters = string.trim_start_matches(char::is_alphabetic).chars();
    let (quote, mut text) = (characters.next(), String::new());
    while let Some(character) = characters.next() {
        match character {
            // It is the closing quote, or else the first of two.
            _ if Some(character) == quote && characters.next().is_none() => {}
            '\\' if has_escapes => match characters.next() {
                Some('n') => text.push('\n'),
                Some('r') => text.push('\r'),
                Some('t') => text.push('\t'),
                Some(wildcard @ ('%' | '_')) if dialect == Dialect::Mysql => {
                    text.extend(['\\', wildcard])
                }
                Some(other) if !other.is_ascii_alphanumeric() => text.push(other),
                _ => {
                    return Err(
                        r"a string with ${...} in it can have only the escapes \n, \r and \t",
                    );
                }
            },
            _ => text.push(character),
        }
    }
    Ok(text)
}

/// The statements, without their semicolons. Those in the body of a trigger or a routine stay.
pub fn split<'a, 'b>(tokens: &'a [Token<'b>]) -> Vec<&'a [Token<'b>]> {
    let code = (0..tokens.len()).filter(|at| tokens[*at].class != Class::Blank);
    let (mut statements, mut code) = (Vec::new(), code.peekable());
    let (mut span, mut has_body, mut depth) = (None, false, 0_u32);
    while let Some(at) = code.next() {
        let token = tokens[at];
        if token.is(";") && depth == 0 {
            statements.extend(span.take().map(|(first, last)| &tokens[first..=last]));
            has_body = false;
            continue;
        }
        let (first, last) = span.get_or_insert((at, at));
        *last = at;
        has_body |= tokens[*first].is("create") && token.is("trigger procedure function event");
        if has_body && token.is("begin case") {
            depth += 1;
        } else if has_body && token.is("end") {
            let closed = code.next_if(|next| tokens[*next].is("if loop while repeat for case"));
            *last = closed.unwrap_or(at);
            if closed.is_none_or(|closed| tokens[closed].is("case")) {
                depth = depth.saturating_sub(1);
            }
        }
    }
    statements.extend(span.map(|(first, last)| &tokens[first..=last]));
    statements
}
