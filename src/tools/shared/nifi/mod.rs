//! What the declarations of several processors have in common.

pub mod pool;
pub mod sql;

use std::collections::HashSet;

use crate::cli::Routing;
use crate::import::declaration::{custom, flag, ignored};
use crate::import::{Declaration, Lead, Property, Settings, Step, Word, claim, slug};

pub const CHARACTER_SET: Property = flag("Character Set", "--charset").default("UTF-8").setting();
/// NiFi's default is not spelled out, since it would only make more FlowFiles fail.
pub const MAXIMUM_BUFFER_SIZE: Property =
    flag("Maximum Buffer Size", "--max-buffer").default("1 MB");
pub const MAX_STRING_LENGTH: Property = ignored("Max String Length").default("20 MB");
pub const NULL_VALUE_REPRESENTATION: Property =
    flag("Null Value Representation", "--null").default("empty string");

pub const SSL_CONTEXT_SERVICE: Property =
    custom("SSL Context Service", "`--ca-cert` and `--client-cert`")
        .was(&["el-cs-ssl-context-service"]);

/// Any other property is about the stores, which the script does not use.
pub const SSL_SERVICE: Declaration = Declaration::new(
    &["StandardSSLContextService", "StandardRestrictedSSLContextService"],
    &[&[
        custom("Truststore Filename", "`--ca-cert`, as a PEM file from the environment"),
        custom("Keystore Filename", "`--client-cert`, as a PEM file from the environment"),
    ]],
);

/// Java's key stores cannot be read, so the user has to give the same certificates as PEM.
pub fn add_certificates(settings: &Settings, step: &mut Step) {
    let Some(service) = settings.optional_service(SSL_CONTEXT_SERVICE.name, &SSL_SERVICE) else {
        return;
    };
    for (store, flag, variable, content) in [
        ("Truststore Filename", "--ca-cert", "CA cert", "the certificates"),
        ("Keystore Filename", "--client-cert", "client cert", "the certificate and key"),
    ] {
        // Java's own store, cacerts, stands for the system's.
        if let Some(file) =
            service.source(store).filter(|it| !it.is_empty() && !it.ends_with("cacerts"))
        {
            let about = format!("a PEM file with {content} of {file}");
            step.flag(flag, Word::variable(&service.require(variable, &about)));
        }
    }
}

/// Each dynamic property with the name of its route, which is also that of its queue unless the
/// flow may read NiFi's name from `attribute`.
pub fn route_names(settings: &Settings, attribute: &str) -> Vec<(String, String)> {
    let keeps_names = settings.may_be_read(attribute);
    let mut taken =
        HashSet::from(["matched", "unmatched", "original", "failure", "main"].map(String::from));
    let name_for = |(name, _): &(&str, &str)| {
        let ours =
            claim(&if keeps_names { name.to_string() } else { slug(name, "route") }, &mut taken);
        if keeps_names && ours != *name {
            settings.remark(&format!("the route '{name}' is called '{ours}' in {attribute}"));
        }
        (name.to_string(), ours)
    };
    settings.dynamic().iter().map(name_for).collect()
}

/// `--jobs`, for a processor that runs several tasks at once.
pub fn add_jobs(settings: &Settings, step: &mut Step) {
    step.flag("--jobs", settings.component.concurrent_tasks.clamp(1, 64).to_string());
}

/// The expression that reads the attribute `name`, and then calls `functions`, such as `:trim()`.
pub fn attribute(name: &str, functions: &str) -> String {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._".contains(c));
    match is_plain {
        true => format!("${{{name}{functions}}}"),
        false => format!("${{\"{}\"{functions}}}", name.replace('\\', r"\\").replace('"', "\\\"")),
    }
}

/// `text` for a flag that reads backslash escapes.
pub fn escaped(text: &str) -> String {
    text.replace('\\', r"\\").replace('\n', r"\n").replace('\r', r"\r").replace('\t', r"\t")
}

/// Gives a command the variables that it reads, each from a variable of the script or else empty.
/// Those of the first server are only exported, if they have the names that the command reads.
pub fn give_variables(
    step: &mut Step,
    is_first: bool,
    variables: &[(&'static str, Option<String>)],
) {
    if is_first && variables.iter().all(|(read, own)| own.as_ref().is_none_or(|it| it == read)) {
        step.needs
            .extend(variables.iter().filter_map(|(_, own)| own.as_deref().map(Word::exported)));
    } else {
        let value = |own: &Option<String>| own.as_deref().map(Word::variable).unwrap_or_default();
        step.environment.extend(variables.iter().map(|(read, own)| (*read, value(own))));
    }
}

/// A step that replaces the whole content.
pub fn set_content(text: Word) -> Step {
    let mut step = Step::new("replacetext");
    step.flag("--strategy", "Always Replace")
        .flag("--replacement", text)
        .flag("--mode", "Entire text");
    step
}

/// A step that sends each FlowFile along the routes whose test it passes, and the rest onward.
pub fn fork(routes: Vec<(&'static str, Word, Lead)>) -> Step {
    let mut step = Step { main: Some("unmatched".to_owned()), ..Step::new("routeonattribute") };
    step.relationships.push(("matched".to_owned(), Routing::Unused));
    for (name, test, lead) in routes {
        step.flag("--when", Word::from(format!("{name}=")).then(test));
        step.relationships.push((name.to_owned(), Routing::OwnQueue));
        step.leads.push((name.to_owned(), lead));
    }
    step
}

/// A step that drops each FlowFile with no records.
pub fn unless_empty() -> Step {
    let mut step = Step::new("routeonattribute");
    step.operand("${record.count:gt(0)}")
        .relationships
        .push(("unmatched".to_owned(), Routing::Dropped));
    step
}

/// The last name in a path, as a word for what is there.
pub fn last_name(path: &str) -> Option<String> {
    let is_word =
        |name: &&str| !name.contains(['$', '{', '}']) && name.contains(char::is_alphabetic);
    path.rsplit(['/', '\\']).find(is_word).map(str::to_owned)
}

/// A step that sets one attribute.
pub fn set_attribute(name: &str, value: Word) -> Step {
    let mut step = Step::new("updateattribute");
    step.operand(Word::from(format!("{name}=")).then(value));
    step
}

/// A step that changes the charset of the content.
pub fn iconv(settings: &Settings, from: Word, to: Word) -> Step {
    settings.remark("what either charset lacks fails the FlowFile, where NiFi writes '?'");
    if settings.default_of(&to).is_some_and(|it| it.eq_ignore_ascii_case("UTF-16")) {
        // Java writes it big-endian, and iconv in the machine's own order.
        let script = r#"printf '\376\377' && iconv -f "$1" -t UTF-16BE"#;
        let mut step = Step::program(&["sh", "-c", script, "sh"]);
        step.operand(from);
        return step;
    }
    let mut step = Step::program(&["iconv", "-f"]);
    step.operand(from).operand("-t").operand(to);
    step
}
