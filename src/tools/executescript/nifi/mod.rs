//! ExecuteStreamCommand and ExecuteProcess, and the processors that a standard program stands for.

mod standard;

use super::NONZERO;
use crate::cli::Routing;
use crate::import::declaration::{custom, flag, unsupported};
use crate::import::{
    Chain, Declaration, Holds, Input, Processor, Property, Settings, Step, Syntax, stretches,
};
use crate::tools::shared::nifi::{add_jobs, set_attribute};

const SHARED: &[Property] = &[
    custom("Command Arguments", "ARG..., split once and not for each FlowFile")
        .holding(Holds::Arguments),
    flag("Working Directory", "--working-dir").expression(),
    custom("Output MIME Type", "An `updateattribute`")
        .was(&["MIME Type", "Output MIME type"])
        .expression(),
];

const STREAM_COMMAND: &[Property] = &[
    custom("Command Path", "COMMAND").holding(Holds::Arguments).expression(),
    custom("Command Arguments Strategy", "ARG... from command.argument.N")
        .was(&["argumentsStrategy"])
        .default("Command Arguments Property"),
    custom("Argument Delimiter", "Where the arguments are split").default(";"),
    custom("Ignore STDIN", "`--no-stdin`").default("false"),
    flag("Output Destination Attribute", "--output-attribute"),
    custom("Max Attribute Length", "Nothing: the output is not cut").default("256"),
];

const PROCESS: &[Property] = &[
    custom("Command", "COMMAND, after a `generateflowfile`").expression().holding(Holds::Arguments),
    custom("Argument Delimiter", "Where the arguments are split").default(" "),
    unsupported("Batch Duration"),
    custom("Redirect Error Stream", "`sh -c` with `2>&1`").default("false"),
];

const DYNAMIC: &str = "`--env NAME=VALUE`";

pub const PROCESSORS: &[Processor] = &[
    Processor {
        writes: &["mime.type", "execution."],
        translate: stream_command,
        ..Processor::new(
            Declaration::new(&["ExecuteStreamCommand"], &[STREAM_COMMAND, SHARED])
                .with_dynamic(DYNAMIC, Holds::Arguments),
        )
    },
    Processor {
        input: Input::Forbidden,
        translate: process,
        ..Processor::new(
            Declaration::new(&["ExecuteProcess"], &[PROCESS, SHARED])
                .with_dynamic(DYNAMIC, Holds::Arguments),
        )
    },
    standard::HASH,
    standard::CRYPTOGRAPHIC_HASH,
    standard::ENCODE,
    standard::CHARACTER_SET,
    standard::MODIFY_BYTES,
    standard::MIME_TYPE,
    standard::FLATTEN_JSON,
    standard::SPLIT_XML,
    standard::CONTROL_RATE,
];

fn stream_command(settings: &Settings, mut step: Step) -> Chain {
    step.operand(settings.required("Command Path").unwrap_or_default());
    step.switch_if(settings.is("Ignore STDIN", "true"), "--no-stdin");
    add_jobs(settings, &mut step);
    if settings.is_changed("Command Arguments Strategy") {
        let mut numbered: Vec<_> =
            settings.dynamic().iter().filter(|(name, _)| argument_number(name).is_some()).collect();
        numbered.sort_by_key(|(name, _)| argument_number(name));
        numbered.iter().for_each(|(name, source)| {
            _ = step.operand(settings.expand(name, source, Syntax::Place))
        });
    } else {
        add_arguments(settings, &mut step);
    }
    add_environment(settings, &mut step);
    if settings.is_set("Output Destination Attribute") {
        step.switch("--any-status");
        let unused = vec!["output stream", NONZERO];
        return Chain { unused, ..step.into() }.rename("original", "success");
    }
    // A program whose output the flow drops is run for what it does with its input.
    step.is_sink =
        !["output stream", "original", NONZERO].iter().any(|it| settings.is_connected(it));
    if settings.is_connected("original") && !settings.is_connected(NONZERO) {
        // The input goes on whatever the status, where the command would fail it.
        step.relationships.push((NONZERO.to_owned(), Routing::Stays));
    }
    step.switch_if(step.is_sink, "--sink");
    with_mime_type(settings, vec![step]).rename("output stream", "success")
}

fn process(settings: &Settings, mut step: Step) -> Chain {
    if settings.is("Redirect Error Stream", "true") {
        step.operand("sh").operand("-c").operand(r#"exec "$@" 2>&1"#).operand("sh");
    }
    step.operand(settings.required("Command").unwrap_or_default());
    add_arguments(settings, &mut step);
    add_environment(settings, &mut step);
    with_mime_type(settings, vec![Step::trigger(), step])
}

fn argument_number(name: &str) -> Option<u32> {
    name.strip_prefix("command.argument.")?.parse().ok()
}

fn add_environment(settings: &Settings, step: &mut Step) {
    for (name, source) in
        settings.dynamic().iter().filter(|(name, _)| argument_number(name).is_none())
    {
        step.flag(
            "--env",
            settings.assignment(name, settings.expand(name, source, Syntax::Expression)),
        );
    }
    step.switch_if(step.has("--working-dir"), "--create-dir").separates_operands = true;
}

fn with_mime_type(settings: &Settings, mut steps: Vec<Step>) -> Chain {
    let mime_type = settings.word("Output MIME Type").filter(|_| !steps[0].is_sink);
    steps.extend(mime_type.map(|it| set_attribute("mime.type", it)));
    steps.into()
}

/// Splits as NiFi does, at the delimiter and at line breaks outside double quotes, but never
/// inside an expression or its result.
fn add_arguments(settings: &Settings, step: &mut Step) {
    let Some(source) = settings.source("Command Arguments").filter(|it| !it.trim().is_empty())
    else {
        return;
    };
    let delimiter = settings.choice("Argument Delimiter").and_then(|it| it.chars().next());
    let splits = |c: char| Some(c) == delimiter || "\t\r\n".contains(c);
    let source = settings.inline(source, |value| value.contains(splits) || value.contains('"'));
    let (mut arguments, mut current) = (Vec::new(), String::new());
    let (mut is_quoted, mut is_in_parameter) = (false, false);
    for (text, is_expression) in stretches(&source) {
        for c in text.chars() {
            is_in_parameter =
                if is_in_parameter { c != '}' } else { c == '{' && current.ends_with('#') };
            match c {
                _ if is_expression || is_in_parameter => current.push(c),
                '"' => is_quoted = !is_quoted,
                _ if splits(c) && !is_quoted => arguments.push(std::mem::take(&mut current)),
                _ => current.push(c),
            }
        }
    }
    for argument in arguments.iter().chain([&current]) {
        step.operand(settings.expand("Command Arguments", argument, Syntax::Place));
    }
}
