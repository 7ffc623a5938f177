//! ReplaceText.

use crate::import::declaration::{custom, flag};
use crate::import::{Chain, Declaration, Processor, Settings, Step, Syntax};
use crate::java::regex::Regex;
use crate::tools::shared::nifi::{CHARACTER_SET, MAXIMUM_BUFFER_SIZE};

const DEFAULT_SEARCH: &str = "(?s)(^.*$)";

pub const PROCESSORS: &[Processor] = &[Processor {
    translate,
    ..Processor::new(Declaration::new(
        &["ReplaceText"],
        &[&[
            custom("Replacement Strategy", "`--strategy`").default("Regex Replace"),
            custom("Search Value", "`--search`")
                .was(&["Regular Expression"])
                .default(DEFAULT_SEARCH),
            custom("Replacement Value", "`--replacement`").default("$1"),
            custom("Text to Prepend", "`--prepend`"),
            custom("Text to Append", "`--append`"),
            custom("Evaluation Mode", "`--mode`, and `--match-eol` for NiFi's reading of a line"),
            flag("Line-by-Line Evaluation Mode", "--lines").default("All"),
            CHARACTER_SET,
            MAXIMUM_BUFFER_SIZE,
        ]],
    ))
}];

fn translate(settings: &Settings, mut step: Step) -> Chain {
    let tuning = std::mem::take(&mut step.arguments);
    let text =
        |name| settings.expand(name, settings.source(name).unwrap_or_default(), Syntax::Expression);
    let strategy = settings.choice("Replacement Strategy").unwrap_or_default();
    let searches = ["Regex Replace", "Literal Replace"].contains(&strategy.as_str());
    match strategy.as_str() {
        "Regex Replace" => {
            let search = text("Search Value");
            settings.check("Search Value", &search, |it| {
                if it.contains("${") { Ok(()) } else { Regex::new(it).map(drop) }
            });
            step.flag("--search", search).flag("--replacement", text("Replacement Value"))
        }
        "Literal Replace" => (step.flag("--strategy", strategy))
            .flag("--search", text("Search Value"))
            .flag("--replacement", text("Replacement Value")),
        "Always Replace" => {
            step.flag("--strategy", strategy).flag("--replacement", text("Replacement Value"))
        }
        "Prepend" => step.flag("--prepend", text("Replacement Value")),
        "Append" => step.flag("--append", text("Replacement Value")),
        "Surround" => {
            let added = |name| settings.source(name).map(|_| text(name));
            (step.flag("--strategy", strategy))
                .flag_for("--prepend", added("Text to Prepend"))
                .flag_for("--append", added("Text to Append"))
        }
        _ => step.flag("--strategy", strategy),
    };
    let default =
        if settings.component.version <= (1, 12) { "Entire text" } else { "Line-by-Line" };
    let mode = settings.choice("Evaluation Mode").unwrap_or(default.to_owned());
    let is_by_line = mode.eq_ignore_ascii_case("Line-by-Line");
    step.flag("--mode", mode).switch_if(searches && is_by_line, "--match-eol");
    step.arguments.extend(tuning);
    step.into()
}
