//! SQL in a flow, as tokens.

use crate::import::stretches;
use crate::sql::Dialect;
use crate::sql::lex::{self, Class, Token};

/// Together they are `sql`. A `${...}` or `#{...}` outside quotes is one [`Class::Expression`].
pub fn tokens(sql: &str) -> Vec<Token<'_>> {
    // An expression has quotes of its own, so it is blanked out while the ends are found.
    let blanked = stretches(sql).into_iter().map(|(text, is_expression)| match is_expression {
        true => format!("#{{{}}}", "x".repeat(text.len() - "${}".len())),
        false => text.to_owned(),
    });
    let blanked: String = blanked.collect();
    lex::cut(sql, |start, _| match &blanked[start..] {
        rest if rest.starts_with("#{") => {
            (Class::Expression, rest.find('}').map_or(rest.len(), |end| end + 1))
        }
        rest if rest.starts_with('[') => (Class::Mark, 1),
        rest => match lex::run(rest, |it| "<>=!|".contains(it)) {
            0 => lex::first_token(rest, Dialect::Sqlite),
            length => (Class::Mark, length),
        },
    })
}

/// NiFi pastes what an expression gives into the SQL, while the commands bind it as a value. This
/// gives SQL that means the same when bound, or says why there is none.
pub fn for_binding(sql: &str, is_variable: impl Fn(&str) -> bool) -> Result<String, &'static str> {
    /// After these a value or a name must follow.
    const BEFORE_A_VALUE: &str = "= < > <= >= <> != + - * / || , ( . like between limit offset \
        from join into update table then else when and exists";
    let tokens = tokens(sql);
    let (mut bound, mut before) = (String::new(), Vec::<Token>::new());
    for (at, token) in tokens.iter().enumerate() {
        let is_bound = token.text.starts_with("${") && !is_variable(token.text);
        if token.class == Class::Expression && is_bound {
            let back = |count| before.iter().nth_back(count);
            let is_in_name = tokens[..at].last().is_some_and(|it| it.class == Class::Word);
            let is_list =
                back(0).is_some_and(|it| it.is("(")) && back(1).is_some_and(|it| it.is("IN"));
            let is_condition = back(0).is_some_and(|it| it.is("AND"))
                && !back(2).is_some_and(|it| it.is("BETWEEN"))
                || stands_as_condition(&before, &tokens[at + 1..]);
            let writes_sql = ["\"'", "\\'", "'NULL'", "\"NULL\"", "'null'", "\"null\""]
                .iter()
                .any(|it| token.text.contains(it));
            let is_value = back(0).is_some_and(|it| it.is(BEFORE_A_VALUE));
            if is_list || is_condition || writes_sql || !is_value && !is_in_name {
                return Err("an expression gives SQL, where it can only give a value or a name");
            }
        }
        // A bound value needs its quotes doubled no more.
        let doubling = [r#":replace("'","''")"#, r#":replace("'", "''")"#];
        bound += &doubling.iter().fold(token.text.to_owned(), |text, it| text.replace(it, ""));
        before.extend((token.class != Class::Blank).then_some(*token));
    }
    Ok(bound)
}

/// Whether what is between these tokens is all of a condition in brackets, or its start or end.
fn stands_as_condition(before: &[Token], after: &[Token]) -> bool {
    let opener = before.iter().rev().find(|it| !it.is("("));
    let next = after.iter().find(|it| it.class != Class::Blank && !it.is(")"));
    opener.is_some_and(|it| it.is("WHERE HAVING ON OR NOT AND WHEN"))
        && before.last().is_some_and(|it| it.is("("))
        && next.is_none_or(|it| {
            it.is(";") || it.class == Class::Word && !it.is("IN IS NOT LIKE BETWEEN")
        })
}
