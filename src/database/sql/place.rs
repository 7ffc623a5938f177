//! Whether a value can stand at some place in a statement, or only a name.

use crate::sql::lex::Token;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Value,
    /// A value beside `<`, `>` or `BETWEEN`.
    Threshold,
    /// All that is to the right of `=` or `<>`. To its left is a column, or else something computed.
    Match {
        is_of_column: bool,
    },
    /// A value whose surroundings take any type.
    Untyped,
    /// A number of rows, which MySQL does not take as text.
    Count,
    Name,
}

/// What the items between commas begin with.
#[derive(Clone, Copy, PartialEq)]
enum List {
    Values,
    Names,
    /// Names, each with `=` and its new value.
    Assignments,
    /// Those of a function that takes any type.
    Anything,
    /// Names, each of which a direction may follow.
    Order,
    Counts,
}

/// A statement, or what is between a pair of parentheses.
struct Level {
    list: List,
    /// Otherwise `FROM` is that of a function, as in `EXTRACT(day FROM ...)`.
    is_query: bool,
}

const TAKE_ANY_TYPE: &str = "concat concat_ws format to_json to_jsonb json_build_object \
    jsonb_build_object json_build_array jsonb_build_array";

/// What binds more tightly than `=`.
const OPERATORS: &str = "+ - * / % | & < > collate";

/// The place of each of `code`, which has no blanks.
pub fn places(code: &[Token]) -> Vec<Place> {
    let mut levels = vec![Level { list: List::Values, is_query: true }];
    let mut is_in_target = false;
    let mut places = Vec::new();
    for (at, token) in code.iter().enumerate() {
        let back = |steps, words| at.checked_sub(steps).is_some_and(|at| code[at].is(words));
        let precedes = |words| code.get(at + 1).is_some_and(|next| next.is(words));
        let second = |words| code.get(at + 2).is_some_and(|next| next.is(words));
        let third = |words| code.get(at + 3).is_some_and(|next| next.is(words));
        let is_tested = precedes("is") && (second("null") || second("not") && third("null"));
        let is_nested = levels.len() > 1;
        let level = levels.last_mut().expect("the statement's own level stays");
        let starts_item = back(1, ", ( from by set");
        places.push(match level.list {
            _ if back(1, ".") || precedes(". (") || back(1, ":") && back(2, ":") => Place::Name,
            _ if back(1, "join into update table view index exists truncate as collate") => {
                Place::Name
            }
            List::Counts => Place::Count,
            List::Names | List::Assignments | List::Order if starts_item => Place::Name,
            List::Order if !back(1, "+ - * / % = < > | and or not like when then else") => {
                Place::Name
            }
            List::Anything if back(1, "( ,") && precedes(") ,") => Place::Untyped,
            _ if is_tested && back(1, "( , select where and or not when") => Place::Untyped,
            list => match compared_with(&code[..at]) {
                Some(left) if list != List::Assignments && !precedes(OPERATORS) => {
                    Place::Match { is_of_column: ends_in_column(left) }
                }
                _ if back(1, "|") || precedes("|") || precedes("<") && second(">") => Place::Value,
                None if back(1, "< > = between") => Place::Threshold,
                _ if precedes("< > between") || back(1, "and") && back(3, "between") => {
                    Place::Threshold
                }
                _ => Place::Value,
            },
        });
        match token.text.to_ascii_lowercase().as_str() {
            "(" => {
                let list = match is_in_target {
                    true => List::Names,
                    false if back(1, TAKE_ANY_TYPE) => List::Anything,
                    false => List::Values,
                };
                levels.push(Level { list, is_query: false });
                is_in_target = false;
            }
            ")" if is_nested => drop(levels.pop()),
            "into" | "table" => is_in_target = true,
            "select" | "delete" | "values" | "value" => {
                *level = Level { list: List::Values, is_query: true };
                is_in_target = false;
            }
            "from" if level.is_query && !back(1, "distinct") => level.list = List::Names,
            "set" | "update" => (level.list, is_in_target) = (List::Assignments, false),
            "by" => level.list = List::Order,
            "limit" | "offset" | "fetch" => level.list = List::Counts,
            "where" | "having" | "returning" | "rows" | "range" => level.list = List::Values,
            _ => {}
        }
    }
    places
}

/// What comes before the `=`, `==`, `!=` or `<>` that `code` ends in.
fn compared_with<'a>(code: &'a [Token<'a>]) -> Option<&'a [Token<'a>]> {
    match code {
        [left @ .., a, b] if a.is("= !") && b.is("=") || a.is("<") && b.is(">") => Some(left),
        [.., a, b] if b.is("=") && !a.is("< >") => Some(&code[..code.len() - 1]),
        _ => None,
    }
}

fn ends_in_column(code: &[Token]) -> bool {
    match code {
        [.., last] if last.is(") end") => false,
        [rest @ .., dot, _] if dot.is(".") => ends_in_column(rest),
        [.., before, _] => !before.is(OPERATORS),
        _ => true,
    }
}

/// Whether the statement itself, and not only a query inside it, stops after some rows.
pub fn has_limit(code: &[Token]) -> bool {
    let mut depth = 0;
    code.windows(2).any(|pair| {
        depth += i32::from(pair[0].is("(")) - i32::from(pair[0].is(")"));
        let is_limit = !pair[0].is(". as") && pair[1].is("limit");
        depth == 0 && (is_limit || pair[0].is("fetch") && pair[1].is("first next"))
    })
}
