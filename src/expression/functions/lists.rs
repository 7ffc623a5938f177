//! Text that is a list of items with a separator between them.

use std::collections::HashSet;

use super::prelude::*;
use super::search::slice;

pub(super) const FAMILY: Family = Family {
    title: "Delimited lists",
    functions: &[
        function("getDelimitedField", Type::String, Body::Text(delimited_field))
            .takes(&[
                number("index"),
                text("delimiter").optional(),
                text("quote").optional(),
                text("escape").optional(),
                boolean("strip").optional(),
            ])
            .on_null(OnNull::Empty)
            .dry_run_on("field")
            .summary("Field number `index`, from 1, of a CSV-like line. A missing field is empty. `delimiter`, `quote` and `escape` are three different characters, by default `,`, `\"` and `\\`. Quotes and escapes stay in the result unless `strip` is true.")
            .examples(&[
                ("row=7;Oslo;NO", "${row:getDelimitedField(2, ';')}", "Oslo"),
                ("row=\"Lee, Bo\",7", "${row:getDelimitedField(1, ',', '\"', '^', true)}", "Lee, Bo"),
            ]),
        list("unique", Body::Text(|s, args| keep_items(s, args, |item, seen| seen.insert(item))))
            .summary("The list without repeated items, in the order of their first appearance. Here and in the next two, `separator` is literal, and an empty or null one changes nothing.")
            .examples(&[("tags=b,a,b", "${tags:unique(',')}", "b,a")]),
        list("compactDelimitedList", Body::Text(|s, args| keep_items(s, args, |item, _| !item.is_empty())))
            .summary("The list without its empty items.")
            .examples(&[("dir=/var//log/", "${dir:compactDelimitedList('/')}", "var/log")]),
        list("trimDelimitedList", Body::Text(trim_list))
            .summary("The list without the empty items at its ends.")
            .examples(&[("dir=/var//log/", "${dir:trimDelimitedList('/')}", "var//log")]),
    ],
};

const fn list(name: &'static str, body: Body) -> Function {
    const SEPARATOR: &[Parameter] = &[text("separator")];
    function(name, Type::String, body).takes(SEPARATOR).on_null(OnNull::Empty)
}

fn delimited_field<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    if subject.is_empty() {
        return Ok(Value::EMPTY);
    }
    let wanted = args.required_whole(0)?;
    let (delimiter, quote, escape) =
        (character(args, 1, ',')?, character(args, 2, '"')?, character(args, 3, '\\')?);
    if delimiter == quote || delimiter == escape || quote == escape {
        return Err(EvalError::new("the delimiter, the quote and the escape must differ"));
    }
    let strips = args.value(4)?.to_boolean() == Some(true);

    let mut field = String::new();
    let (mut index, mut is_quoted, mut is_escaped) = (1, false, false);
    for c in subject.chars() {
        let is_quote = c == quote && !is_escaped;
        is_quoted ^= is_quote;
        if c == delimiter && !is_quoted && !is_escaped {
            index += 1;
            if index > wanted {
                break;
            }
        } else if index == wanted && !(strips && (is_quote || c == escape)) {
            field.push(c);
        }
        is_escaped = c == escape && !is_escaped;
    }
    Ok(field.into())
}

fn character(args: Arguments, index: usize, default: char) -> Result<char, EvalError> {
    if index >= args.count() {
        return Ok(default);
    }
    let text = args.required_text(index)?;
    text.parse().map_err(|_| args.bad(index, &format!("{} is not one character", quoted(&text))))
}

/// Decides on an item, with a set in which to remember earlier ones.
type Filter = for<'s> fn(&'s str, &mut HashSet<&'s str>) -> bool;

fn keep_items<'a>(subject: Cow<'a, str>, args: Arguments<'a>, keep: Filter) -> Outcome<'a> {
    let Some(separator) = separator(args)? else {
        return Ok(subject.into());
    };
    let (mut list, mut seen) = (String::new(), HashSet::new());
    let kept = subject.split(&*separator).filter(|item| keep(item, &mut seen));
    for (index, item) in kept.enumerate() {
        list += if index == 0 { "" } else { &separator };
        list += item;
    }
    Ok(list.into())
}

fn trim_list<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    let Some(separator) = separator(args)? else {
        return Ok(subject.into());
    };
    // Items are counted from the left, since a separator such as `::` can overlap itself.
    let (mut at, mut start, mut end) = (0, None, 0);
    for item in subject.split(&*separator) {
        if !item.is_empty() {
            start.get_or_insert(at);
            end = at + item.len();
        }
        at += item.len() + separator.len();
    }
    Ok(slice(subject, start.unwrap_or(0)..end))
}

fn separator(args: Arguments<'_>) -> Result<Option<Cow<'_, str>>, EvalError> {
    Ok(args.text(0)?.filter(|separator| !separator.is_empty()))
}
