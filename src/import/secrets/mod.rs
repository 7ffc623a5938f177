//! Takes the secrets out of a flow as soon as it is read, so that nothing later can print one.
//!
//! Each becomes a reference to a sensitive parameter, which the script requires from the
//! environment.

mod find;

use std::collections::{HashMap, HashSet};

use super::declaration::{Catalog, Holds};
use super::flow::{Component, Flow, Secret};
use super::references;
use super::word::{claim, slug};
use crate::text::is_secret_name;
use find::Place;

const MASK: &str = "(secret)";

/// Their values say nothing about who is asking.
const HARMLESS_HEADERS: [&str; 12] = [
    "accept",
    "cache-control",
    "connection",
    "content-",
    "host",
    "if-",
    "origin",
    "prefer",
    "range",
    "referer",
    "user-agent",
    "x-requested-with",
];

pub fn lift(flow: &mut Flow, catalog: Catalog) {
    let all = || flow.components.iter().chain(flow.services.values());
    flow.used_as_secrets = all().flat_map(|it| referenced_by(it, catalog)).collect();
    let mut lifter = Lifter { flow, catalog, keys: HashMap::new(), taken: HashSet::new() };
    let components = flow.components.iter().map(|it| lifter.without_secrets(it)).collect();
    let mut services: Vec<_> = flow.services.iter().collect();
    services.sort_by_key(|(id, service)| (&service.name, *id));
    let services = services.into_iter().map(|(id, it)| (id.clone(), lifter.without_secrets(it)));
    let services = services.collect();
    flow.secrets = lifter.keys.into_values().collect();
    (flow.components, flow.services) = (components, services);
}

struct Lifter<'a> {
    flow: &'a Flow,
    catalog: Catalog,
    /// For each name and value, the parameter that takes its place.
    keys: HashMap<(String, String), (String, Secret)>,
    taken: HashSet<String>,
}

impl Lifter<'_> {
    fn without_secrets(&mut self, component: &Component) -> Component {
        let mut clean = Component { name: masked(&component.name), ..component.clone() };
        for (name, value) in &component.properties {
            let places = self.examine(component, name, value);
            let edits = places.into_iter().map(|(span, name)| {
                let key = self.key_for(name, &value[span.clone()], &clean);
                // In an expression's string only another expression can read a parameter.
                match is_in_expression(value, span.start) {
                    true => (span, format!("${{#{{{key}}}}}")),
                    false => (span, format!("#{{{key}}}")),
                }
            });
            clean.properties[name] = references::replaced(value, edits);
        }
        clean
    }

    fn key_for(&mut self, name: &str, value: &str, owner: &Component) -> String {
        let (key, _) = self.keys.entry((name.to_owned(), value.to_owned())).or_insert_with(|| {
            let about = format!("the secret '{name}' of {}", self.flow.label(owner));
            let name = claim(&slug(name, "secret"), &mut self.taken);
            (format!("flow2sh.{name}"), Secret { name, about })
        });
        key.clone()
    }

    /// The secrets in one property.
    fn examine<'a>(&self, component: &Component, name: &'a str, value: &'a str) -> Vec<Place<'a>> {
        if self.flow.services.contains_key(value) {
            return Vec::new();
        }
        let holds = holds(component, name, self.catalog);
        let is_for_secrets = is_for_secrets(component, name, holds)
            || holds == Holds::Value && self.flow.used_as_secrets.contains(name);
        let is_doubtful = holds == Holds::Header && !is_harmless_header(name);
        let is_secret = |text: &String| is_for_secrets || is_doubtful && !is_ordinary(text);
        if value.starts_with("enc{") || own_texts(value).iter().any(is_secret) {
            return vec![(0..value.len(), name)];
        }
        let program =
            ["Command Path", "Command"].iter().find_map(|it| component.properties.get(*it));
        let mut places = in_text(value, holds, program.map_or("", String::as_str));
        places.retain(|(span, _)| !is_in_reference(value, span.start));
        places
    }
}

/// Nothing is known of a property that is not declared, so it is searched the hardest.
fn holds(component: &Component, name: &str, catalog: Catalog) -> Holds {
    let Some(declaration) = catalog.declaration(&component.type_name) else {
        return Holds::Arguments;
    };
    match (declaration.find_in(component, name), declaration.dynamic) {
        (Some(property), _) => property.holds,
        (None, Some((_, holds))) => holds,
        (None, None) => Holds::Arguments,
    }
}

fn is_for_secrets(component: &Component, name: &str, holds: Holds) -> bool {
    let is_described = component.descriptors.get(name).is_some_and(|it| it.is_sensitive);
    is_described || holds != Holds::Code && is_secret_name(name)
}

fn is_harmless_header(name: &str) -> bool {
    let name = name.to_lowercase();
    HARMLESS_HEADERS.iter().any(|start| name.starts_with(start)) || name.ends_with("version")
}

/// A few short words or numbers, which no key is.
fn is_ordinary(text: &str) -> bool {
    let is_number = |word: &str| word.len() <= 6 && word.bytes().all(|it| it.is_ascii_digit());
    let words: Vec<_> = text.split([' ', '-', '_', '/', '.', ',', ':']).collect();
    words.len() <= 3 && words.iter().all(|word| is_number(word) || find::is_plain_word(word))
}

/// The pieces of `value` that are neither references nor stand-ins.
fn own_texts(value: &str) -> Vec<String> {
    let mut texts = Vec::new();
    for (stretch, is_expression) in references::stretches(value) {
        if is_expression {
            let literals = stretch.split("literal(").skip(1);
            texts.extend(literals.map(|it| it.split(')').next().unwrap_or(it).to_owned()));
            continue;
        }
        let mut at = 0;
        for reference in references::parameters(stretch, |_| true) {
            texts.push(stretch[at..reference.span.start].to_owned());
            at = reference.span.end;
        }
        texts.push(stretch[at..].to_owned());
    }
    const HARMLESS: [&str; 8] = ["", ":", "true", "false", "basic", "bearer", "token", "apikey"];
    texts.retain(|text| {
        let text = text.trim().to_lowercase();
        !HARMLESS.contains(&text.as_str()) && !text.chars().all(|c| c == '*')
    });
    texts
}

fn is_in_expression(value: &str, at: usize) -> bool {
    crate::expression::spans(value).into_iter().any(|span| span.start < at && at < span.end)
}

/// Whether `at` is in the name of a parameter, or in an expression but outside its strings.
fn is_in_reference(value: &str, at: usize) -> bool {
    let mut expressions = crate::expression::spans(value).into_iter();
    references::parameters(value, |_| true).iter().any(|it| it.span.contains(&at))
        || expressions.any(|span| {
            span.contains(&at) && !references::is_in_string(&value[span.clone()], at - span.start)
        })
}

/// The secrets inside `text`, in order and apart from each other.
fn in_text<'a>(text: &'a str, holds: Holds, program: &str) -> Vec<Place<'a>> {
    let mut places = find::after_names(text);
    if holds == Holds::Code {
        // A pattern or a specification names such fields without giving their values.
        places.retain(|(span, _)| !find::keys(&text[span.clone()], false).is_empty());
    }
    places.extend(find::in_logins(text));
    if holds == Holds::Arguments {
        places.extend(find::in_options(program, text));
    }
    places.extend(find::keys(text, !matches!(holds, Holds::Value | Holds::Arguments)));
    places.retain(|(span, _)| !find::is_stand_in(&text[span.clone()]));
    places.sort_by_key(|(span, _)| span.start);
    places.dedup_by(|(next, _), (previous, _)| {
        let overlaps = next.start < previous.end;
        previous.end = previous.end.max(if overlaps { next.end } else { 0 });
        overlaps
    });
    places
}

/// The parameters, variables and attributes that `component` uses where a secret belongs.
fn referenced_by(component: &Component, catalog: Catalog) -> Vec<String> {
    let mut names = Vec::new();
    for (name, value) in &component.properties {
        let holds = holds(component, name, catalog);
        let places = match is_for_secrets(component, name, holds) {
            true => vec![(0..value.len(), "")],
            false if holds == Holds::Code => find::in_logins(value),
            false => {
                let options = find::in_options("", value);
                [find::in_logins(value), find::after_names(value), options].concat()
            }
        };
        for (span, _) in places {
            // A parameter's name may hold a space, at which the place ends.
            let parameters = references::parameters(value, |_| true).into_iter();
            let parameters = parameters.filter(|it| span.contains(&it.span.start));
            let subjects = references::subjects(value).into_iter();
            let subjects = subjects.filter(|it| span.contains(&it.span.start));
            let found = parameters.map(|it| it.name).chain(subjects.map(|it| it.name));
            names.extend(found.map(str::to_owned));
        }
    }
    names
}

/// Whether the value of a parameter or variable may be a secret, or hold one.
pub fn is_in(value: &str) -> bool {
    // The keys in a schema, a query or a sample of data are most likely its ids.
    let holds = match value.trim_start().starts_with(['{', '[']) {
        true => Holds::Code,
        false => Holds::Arguments,
    };
    let is_named = |(span, name): &Place| {
        let is_path = value[span.clone()].contains(['.', '&', '[']);
        name.to_lowercase().contains("pass") && !is_path && !find::is_stand_in(&value[span.clone()])
    };
    value.starts_with("enc{")
        || !in_text(value, holds, "").is_empty()
        || find::after_names(value).iter().any(is_named)
}

/// Free text, such as a name or a comment, without what looks like a secret.
pub fn masked(text: &str) -> String {
    let places = in_text(text, Holds::Arguments, "");
    references::replaced(text, places.into_iter().map(|(span, _)| (span, MASK)))
}

/// The value of a property, with a mark where a secret was.
pub fn shown(flow: &Flow, value: &str) -> String {
    let is_secret = |name: &str| flow.secrets.contains_key(name);
    let secrets =
        references::parameters(value, is_secret).into_iter().filter(|it| is_secret(it.name));
    references::replaced(value, secrets.map(|it| (it.span, MASK)))
}
