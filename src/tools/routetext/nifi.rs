//! RouteText and RouteOnContent.

use super::MATCHED;
use crate::cli::Routing;
use crate::import::declaration::{flag, ignored, switch};
use crate::import::{Chain, Declaration, Holds, Processor, Settings, Step, Syntax};
use crate::java::regex::Regex;
use crate::tools::shared::nifi::{CHARACTER_SET, route_names};

const ROUTE_TEXT: Declaration = Declaration::new(
    &["RouteText"],
    &[&[
        flag("Matching Strategy", "--match"),
        flag("Routing Strategy", "--require").default("Route to each matching Property Name"),
        switch("Ignore Case", "false", "--ignore-case"),
        switch("Ignore Leading/Trailing Whitespace", "true", "--no-trim"),
        flag("Grouping Regular Expression", "--group"),
        CHARACTER_SET,
    ]],
);

const ROUTE_ON_CONTENT: Declaration = Declaration::new(
    &["RouteOnContent"],
    &[&[
        flag("Match Requirement", "--match").spelled_out("content must match exactly"),
        ignored("Content Buffer Size").default("1 MB"),
        CHARACTER_SET,
    ]],
);

pub const PROCESSORS: &[Processor] = &[
    Processor {
        writes: &["RouteText."],
        translate: route_text,
        ..Processor::new(ROUTE_TEXT.with_dynamic("NAME=PATTERN", Holds::Code))
    },
    Processor {
        writes: &["RouteOnContent.Route"],
        translate: route_on_content,
        ..Processor::new(
            ROUTE_ON_CONTENT.with_dynamic("NAME=PATTERN, with `--mode entire`", Holds::Code),
        )
    },
];

fn route_text(settings: &Settings, mut step: Step) -> Chain {
    let strategy = settings.present_value("Matching Strategy");
    let takes_regexes = strategy.is_some_and(|it| it.contains("Regular"));
    let renames = add_patterns(settings, &mut step, "RouteText.Route", takes_regexes);
    if !settings.is_changed("Routing Strategy") {
        return Chain { renames, ..step.into() };
    }
    step.relationships = vec![(MATCHED.to_owned(), Routing::OwnQueue)];
    step.main = Some(MATCHED.to_owned());
    step.into()
}

fn route_on_content(settings: &Settings, mut step: Step) -> Chain {
    let renames =
        add_patterns(settings, step.flag("--mode", "entire"), "RouteOnContent.Route", true);
    Chain { renames, ..step.into() }
}

/// Gives the names of the routes, NiFi's and ours.
fn add_patterns(
    settings: &Settings,
    step: &mut Step,
    attribute: &str,
    are_regexes: bool,
) -> Vec<(String, String)> {
    let names = route_names(settings, attribute);
    if names.is_empty() {
        settings.refuse("Its routes", "there are none");
    }
    for ((name, source), (_, ours)) in settings.dynamic().iter().zip(&names) {
        let pattern = settings.expand(name, source, Syntax::Expression);
        if are_regexes && !source.contains("${") {
            settings.check(name, &pattern, Regex::new);
        }
        step.operand(settings.assignment(ours, pattern));
        step.relationships.push((ours.clone(), Routing::OwnQueue));
    }
    names
}
