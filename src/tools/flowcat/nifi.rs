//! LogAttribute and LogMessage.

use crate::import::declaration::{custom, ignored};
use crate::import::{Chain, Declaration, Processor, Settings, Step};

const LOG_ATTRIBUTE: Declaration = Declaration::new(
    &["LogAttribute"],
    &[&[
        custom("Log Prefix", "`--message`, beside `--log`").expression(),
        ignored("Log Level").default("info"),
        ignored("Log Payload").default("false"),
        ignored("Log FlowFile Properties").default("true"),
        ignored("Output Format").default("Line per Attribute"),
        ignored("Attributes to Log"),
        ignored("Attributes to Log Regular Expression")
            .was(&["attributes-to-log-regex"])
            .default(".*"),
        ignored("Attributes to Ignore"),
        ignored("Attributes to Ignore Regular Expression").was(&["attributes-to-ignore-regex"]),
        ignored("Character Set").default("UTF-8"),
    ]],
);

const LOG_MESSAGE: Declaration = Declaration::new(
    &["LogMessage"],
    &[&[
        custom("Log Prefix", "The start of `--message`").expression(),
        custom("Log Message", "`--message`").expression(),
        ignored("Log Level").default("info"),
    ]],
);

pub const PROCESSORS: &[Processor] = &[
    Processor { translate: log_attribute, ..Processor::new(LOG_ATTRIBUTE) },
    Processor { translate: log_message, ..Processor::new(LOG_MESSAGE) },
];

fn log_attribute(settings: &Settings, mut step: Step) -> Chain {
    step.switch("--log").flag_for("--message", settings.word("Log Prefix"));
    step.into()
}

fn log_message(settings: &Settings, mut step: Step) -> Chain {
    let [prefix, message] =
        ["Log Prefix", "Log Message"].map(|name| settings.word(name).unwrap_or_default());
    step.flag("--message", prefix.then(message));
    step.into()
}
