//! QueryRecord, for the queries that mean the same here as in NiFi's Calcite.

use super::statement::Statement;
use super::{ROUTE, SUCCESS};
use crate::cli::Routing;
use crate::import::declaration::ignored;
use crate::import::{Chain, Declaration, Holds, Lead, Processor, Property, Settings, Step, Word};
use crate::sql::lex::{Class, Token};
use crate::tools::shared::nifi::sql::tokens;
use crate::tools::shared::nifi::{fork, pool, route_names};
use crate::tools::shared::records::nifi::{
    READER_AND_WRITER, ZERO_RECORDS, processor, reader_and_writer,
};

const QUERY_RECORD: &[Property] = &[
    ZERO_RECORDS,
    ignored("Default Decimal Precision").was(&["dbf-default-precision"]).default("10"),
    ignored("Default Decimal Scale").was(&["dbf-default-scale"]).default("0"),
    ignored("Cache Schema").was(&["cache-schema"]).default("true"),
];

pub const PROCESSORS: &[Processor] = &[processor(
    Declaration::new(&["QueryRecord"], &[READER_AND_WRITER, QUERY_RECORD])
        .with_dynamic("`--query NAME=SQL`, or SQL if it is the only one", Holds::Code),
    translate,
)
.writing(&[ROUTE, "mime.type", "record.count"])];

/// The functions that give the same in both, and the keywords that a bracket may follow.
const BEFORE_A_BRACKET: &str = "abs ceil ceiling floor round truncate mod sign power sqrt exp ln log10 \
    count sum avg min max stddev_pop var_pop any_value listagg upper lower initcap char_length \
    character_length substring position trim replace coalesce nullif cast cardinality rpath rpath_string \
    rpath_int rpath_long rpath_float rpath_double row_number rank dense_rank lag lead first_value \
    last_value ntile decimal numeric select distinct from join on using where and or not in exists \
    between like when then else case by having as over filter union intersect except all";

/// Calcite has dates as counts of milliseconds, pads a CHAR, and has clauses of its own.
const FOREIGN: &str = "interval current_date current_time current_timestamp localtime localtimestamp \
    lateral tablesample grouping match_recognize pivot unpivot multiset";
const FOREIGN_TYPES: &str = "date time timestamp char character binary varbinary";

fn translate(settings: &Settings, mut step: Step) -> Chain {
    let (reader, writer) = reader_and_writer(settings);
    let (has_times, keeps_empty) = (reader.has_times, settings.is(ZERO_RECORDS.name, "true"));
    let queries: Vec<_> =
        settings.dynamic().iter().map(|(name, sql)| query(settings, name, sql)).collect();
    if queries.is_empty() {
        return Chain::passing("original");
    }
    // The command would order a column of digits as numbers.
    step.flag_for("--type", reader.is_all_text.then(|| "/*=string".into()));
    reader.start(&mut step);
    let calculates = |sql: &str| tokens(sql).iter().any(|it| it.is("/ AVG"));
    step.switch_if(settings.dynamic().iter().any(|(_, sql)| calculates(sql)), "--nifi-arithmetic");
    step.drop_switch("--allow-empty").switch_if(keeps_empty, "--allow-empty");
    if let ([only], true, false) = (&queries[..], keeps_empty, settings.may_be_read(ROUTE)) {
        step.operand(only.clone());
        return Chain::from(writer.finish(step, has_times)).giving(settings.dynamic()[0].0);
    }
    let mut renames = route_names(settings, ROUTE);
    renames.iter_mut().filter(|(_, ours)| ours == SUCCESS).for_each(|(_, ours)| *ours += "_rows");
    step.relationships.push((SUCCESS.to_owned(), Routing::Unused));
    for ((_, ours), query) in renames.iter().zip(queries) {
        step.flag("--query", settings.assignment(ours, query));
        step.relationships.push((ours.clone(), Routing::OwnQueue));
    }
    let mut steps = writer.finish(step, has_times);
    if steps.len() > 1 {
        steps[0].leads.extend(renames.iter().map(|(_, ours)| (ours.clone(), Lead::Ahead(1))));
        steps.push(router(renames.iter().map(|(_, ours)| ours)));
    }
    Chain { renames, ..steps.into() }
}

/// Parts the results again, after the stages that they have all passed.
fn router<'a>(routes: impl Iterator<Item = &'a String>) -> Step {
    let mut step = fork(Vec::new());
    for route in routes {
        step.flag(
            "--when",
            format!("{route}=${{{ROUTE}:equals({})}}", serde_json::Value::from(route.as_str())),
        );
        step.relationships.push((route.clone(), Routing::OwnQueue));
    }
    step
}

fn query(settings: &Settings, name: &str, source: &str) -> Word {
    let sql = same_meaning(source.trim().trim_end_matches(';')).unwrap_or_else(|cause| {
        settings.refuse(name, &cause);
        source.to_owned()
    });
    let word = pool::statement(settings, name, &sql);
    settings.check(name, &word, |text| Statement::new(text, usize::MAX).map(drop));
    let words = tokens(source);
    let has = |word| words.iter().any(|it| it.is(word));
    if has("GROUP") && !has("ORDER") {
        settings.note(name, "with no ORDER BY, its groups may come in another order");
    }
    if has("CASE") {
        settings
            .note(name, "the results of CASE are not padded to one length, as they are in NiFi");
    }
    word
}

/// `sql` with Calcite's order of nulls and its names for columns, or why it may mean something else.
fn same_meaning(sql: &str) -> Result<String, String> {
    let all = tokens(sql);
    let mut rewritten = String::new();
    // For each open bracket, and the query itself: the place and tokens of the column in hand.
    let mut levels: Vec<Option<(usize, Vec<Token>)>> = vec![None];
    let mut last: Option<&Token> = None;
    for (at, token) in all.iter().enumerate() {
        if token.class == Class::Blank {
            rewritten += token.text;
            continue;
        }
        let next = all[at + 1..].iter().find(|it| it.class != Class::Blank);
        let is_call = token.class == Class::Word && next.is_some_and(|it| it.is("("));
        let is_type = last.is_some_and(|it| it.is("AS")) && next.is_some_and(|it| it.is("( )"))
            || next.is_some_and(|it| it.class == Class::String);
        if is_call && !token.is(BEFORE_A_BRACKET)
            || token.is(FOREIGN)
            || is_type && token.is(FOREIGN_TYPES)
        {
            return Err(format!("{} may mean something else in SQLite", token.text.to_uppercase()));
        }
        if token.is(") ]") && levels.len() > 1 {
            levels.pop();
        }
        let is_top = levels.len() == 1;
        let column = levels.last_mut().expect("the query is a level");
        let ends_column = token.is(", FROM");
        match column {
            _ if token.is("SELECT") => *column = Some((0, Vec::new())),
            Some((place, words)) if ends_column => {
                if is_top && !has_name(words) {
                    rewritten
                        .insert_str(rewritten.trim_end().len(), &format!(" AS \"EXPR${place}\""));
                }
                *column = token.is(",").then(|| (*place + 1, Vec::new()));
            }
            Some((_, words)) if !token.is("DISTINCT ALL") => words.push(*token),
            _ => {}
        }
        rewritten += token.text;
        if token.is("( [") {
            levels.push(None);
        } else if token.is("DESC") && !next.is_some_and(|it| it.is("NULLS")) {
            rewritten += " NULLS FIRST";
        }
        last = Some(token);
    }
    Ok(rewritten)
}

/// Whether a column of a SELECT is a field, or has an alias. `words` lack what is in brackets.
fn has_name(words: &[Token]) -> bool {
    let is_name = |it: &Token| match it.class {
        Class::Word => {
            !it.text.starts_with(|c: char| c.is_ascii_digit()) && !it.is("end null true false")
        }
        class => class == Class::QuotedName,
    };
    match words {
        [.., last] if last.is("*") => true,
        _ if words.iter().all(|it| is_name(it) || it.is(".")) => true,
        [.., before, last] => {
            let is_operator =
                before.class == Class::Mark && !before.is(") ]") || before.is("and or not like");
            is_name(last) && !is_operator
        }
        _ => false,
    }
}
