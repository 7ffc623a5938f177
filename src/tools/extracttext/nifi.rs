//! ExtractText.

use crate::import::declaration::{custom, flag, switch, unsupported};
use crate::import::{Chain, Declaration, Holds, Processor, Property, Settings, Step, Syntax, Word};
use crate::java::regex::Regex;
use crate::tools::shared::nifi::{CHARACTER_SET, MAXIMUM_BUFFER_SIZE};

/// What each of [`INLINE_FLAGS`] puts at the start of the regex.
const PREFIXES: [&str; INLINE_FLAGS.len()] =
    ["(?i)", "(?s)", "(?m)", "(?d)", "(?u)", "(?U)", "(?x)", r"\Q"];

const INLINE_FLAGS: &[Property] = &[
    custom("Enable Case-insensitive Matching", "`(?i)`").default("false"),
    custom("Enable DOTALL Mode", "`(?s)`").default("false"),
    custom("Enable Multiline Mode", "`(?m)`").default("false"),
    custom("Enable Unix Lines Mode", "`(?d)`").default("false"),
    custom("Enable Unicode-aware Case Folding", "`(?u)`").default("false"),
    custom("Enable Unicode Predefined Character Classes", "`(?U)`").default("false"),
    custom("Permit Whitespace and Comments in Pattern", "`(?x)`").default("false"),
    custom("Enable Literal Parsing of the Pattern", r"`\Q`").default("false"),
];

const OTHERS: &[Property] = &[
    switch("Enable Repeating Capture Group", "false", "--repeat")
        .was(&["extract-text-enable-repeating-capture-group"]),
    switch("Enable Named Groups", "false", "--named-groups")
        .was(&["extract-text-enable-named-groups", "Enable named group support"]),
    switch("Include Capture Group 0", "true", "--no-group-zero"),
    flag("Maximum Capture Group Length", "--max-group-length").spelled_out("1024"),
    unsupported("Enable Canonical Equivalence").default("false"),
    CHARACTER_SET,
    MAXIMUM_BUFFER_SIZE,
];

pub const PROCESSORS: &[Processor] = &[Processor {
    translate,
    ..Processor::new(
        Declaration::new(&["ExtractText"], &[OTHERS, INLINE_FLAGS])
            .with_dynamic("NAME=REGEX", Holds::Code),
    )
}];

fn translate(settings: &Settings, mut step: Step) -> Chain {
    let set = INLINE_FLAGS.iter().zip(PREFIXES).filter(|(it, _)| settings.is(it.name, "true"));
    let prefix = Word::from(set.map(|(_, prefix)| prefix).collect::<String>());
    for (name, source) in settings.dynamic() {
        let regex = prefix.clone().then(settings.expand(name, source, Syntax::Setting));
        settings.check(name, &regex, Regex::new);
        step.operand(settings.attribute(name, regex));
    }
    match settings.dynamic() {
        [] => Chain { passes: vec!["unmatched"], unused: vec!["matched"], ..Chain::default() },
        _ => step.into(),
    }
}
