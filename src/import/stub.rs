//! The shell function that stands for processors which a person has to translate.

use std::collections::HashSet;

use super::flow::{Component, Flow};
use super::secrets;
use super::settings::exports_for;
use super::step::{Chain, Step};
use super::variables::Variables;
use super::wiring::is_failure;
use super::word::{Word, slug};
use crate::cli::Routing;

pub struct Stub {
    pub function: String,
    /// Why it is not translated, and what may do the job.
    pub comments: Vec<String>,
    /// For the account: what each of its processors was set to.
    pub settings: Vec<Vec<String>>,
}

/// More lines of settings than this stand only in the account.
const MOST_SETTINGS: usize = 6;

/// By a part of the processor's type. The first that fits is taken.
const HINTS: [(&[&str], &str); 17] = [
    (&["ConsumeKafka", "GetKafka"], "kcat -C -e -b BROKER -G GROUP TOPIC"),
    (&["Kafka"], "kcat -P -b BROKER -t TOPIC"),
    (&["MQTT"], "mosquitto_sub, or mosquitto_pub -s"),
    (&["LookupRecord"], "queryrecord --table NAME=FILE, with a join"),
    (&["Hive", "Impala"], "beeline"),
    (
        &["SQL", "Database", "TableFetch"],
        "executesql or putdatabaserecord, or the database's own client",
    ),
    (&["Mongo"], "mongoimport or mongoexport"),
    (&["JSLT", "ValidateJson"], "jq or jolttransform"),
    (
        &["Xml", "XML", "XPath", "XQuery"],
        "xmllint --xpath or xsltproc; convertrecord reads XML as records",
    ),
    (&["S3", "SQS", "SNS", "Dynamo", "Kinesis", "Lambda"], "aws"),
    (&["Azure", "GCS"], "rclone"),
    (&["HDFS"], "hdfs dfs"),
    (&["FTP", "Email", "Solr", "Elasticsearch", "Slack"], "curl, or invokehttp for an HTTP API"),
    (&["Encrypt", "Decrypt"], "gpg, age or openssl"),
    (&["Listen", "HandleHttp"], "a server that writes each request to a folder, and getfile"),
    (&["TailFile", "Syslog"], "tail or logtail, and then splittext"),
    (&["Script"], "the script as a program of its own, with executescript"),
];

/// What a stub is made for.
pub struct Subject<'a> {
    pub members: Vec<&'a Component>,
    /// Why it is not translated, unless that is only for lack of a command.
    pub reasons: &'a [String],
    /// The commands that come nearest, if the processor has any.
    pub nearest: &'a [Step],
    /// Those that lead to other processors.
    pub relationships: Vec<&'a str>,
    pub is_source: bool,
    pub shows_scripts: bool,
}

pub fn name_for(subject: &Subject) -> String {
    let name = subject.members[0].short_name();
    match subject.members.len() {
        1 => function_name(&name, "stage"),
        _ => name + "_loop",
    }
}

/// No command or shell keyword has an underscore in its name, so such a function hides none.
pub fn function_name(name: &str, ending: &str) -> String {
    if name.contains('_') { name.to_owned() } else { format!("{name}_{ending}") }
}

pub fn make(
    subject: &Subject,
    function: &str,
    flow: &Flow,
    variables: &mut Variables,
) -> (Stub, Chain) {
    let mut step = Step::new(function);
    let describe = |member: &&Component| describe(member, subject, flow, variables, &mut step);
    let settings: Vec<_> = subject.members.iter().map(describe).collect();
    let is_short = settings.iter().flatten().count() <= MOST_SETTINGS;
    let mut comments = Vec::new();
    for (member, settings) in subject.members.iter().zip(&settings) {
        comments.push(flow.label(member));
        comments.extend(settings.iter().filter(|_| is_short).cloned());
        comments.extend(scripts(member, flow).into_iter().filter(|_| subject.shows_scripts));
    }
    if !is_short {
        comments
            .last_mut()
            .expect("it has a member")
            .push_str("; see the account for its settings");
    }
    comments.extend(subject.reasons.iter().map(|reason| format!("Not translated: {reason}")));
    let usual = subject.relationships.iter().filter(|name| !is_failure(name));
    let main = usual.min_by_key(|name| **name != "success").copied();
    step.is_sink = main.is_none();
    step.main = Some(main.filter(|name| !name.is_empty()).unwrap_or("success").to_owned());
    step.relationships.extend(step.main.clone().map(|name| (name, Routing::Stays)));
    let others = subject.relationships.iter().filter(|name| Some(**name) != main);
    step.relationships.extend(others.map(|name| (name.to_string(), Routing::Unused)));
    comments.extend(advice(subject, step.is_sink));
    let stub = Stub { function: step.command.clone(), comments, settings };
    let steps = subject.is_source.then(Step::trigger).into_iter().chain([step]);
    (stub, Chain::from(steps.collect::<Vec<_>>()).rename("", "success"))
}

/// Program text may hold a secret in any form, so it is shown only on request.
fn is_script(name: &str) -> bool {
    let name = slug(name, "");
    let is_other = ["engine", "file", "language"].iter().any(|end| name.ends_with(end));
    (name.contains("script") && !name.contains("description") || name.ends_with("code"))
        && !is_other
}

fn lines_for(name: &str, value: &str) -> Vec<String> {
    let value = value.trim_end();
    match value.contains('\n') {
        true => [format!("  {name}:")]
            .into_iter()
            .chain(value.lines().map(|it| format!("    | {it}")))
            .collect(),
        false => vec![format!("  {name}: {value}")],
    }
}

fn scripts(component: &Component, flow: &Flow) -> Vec<String> {
    let scripts = component.properties.iter().filter(|(name, _)| is_script(name));
    let scripts = scripts.map(|(name, value)| (name.as_str(), secrets::shown(flow, value)));
    let texts = [("Comments", &component.comments), ("Advanced", &component.annotation)];
    let all = texts.map(|(name, text)| (name, secrets::masked(text))).into_iter().chain(scripts);
    let all = all.filter(|(_, text)| !text.trim().is_empty());
    all.flat_map(|(name, text)| lines_for(name, &text)).collect()
}

/// Lists the properties of `component`, and those of the services that it uses.
fn describe(
    component: &Component,
    subject: &Subject,
    flow: &Flow,
    variables: &mut Variables,
    step: &mut Step,
) -> Vec<String> {
    let (mut pending, mut seen, mut lines) = (vec![component], HashSet::new(), Vec::new());
    while let Some(next) = pending.pop() {
        let owner =
            if std::ptr::eq(next, component) { String::new() } else { format!("{}: ", next.name) };
        for (name, value) in next.properties.iter().filter(|(_, value)| !value.is_empty()) {
            let service = flow.services.get(value);
            pending.extend(service.filter(|_| seen.insert(value)));
            let shown = match service {
                Some(service) => service.title(),
                None if is_script(name) && subject.shows_scripts && owner.is_empty() => continue,
                None if is_script(name) && !subject.shows_scripts => {
                    "(left out; --with-scripts copies it)".to_owned()
                }
                None => secrets::shown(flow, value),
            };
            lines.extend(lines_for(&format!("{owner}{name}"), &shown));
        }
        for (reference, export) in exports_for(flow, next, variables) {
            if !step.needs.contains(&export) {
                lines.push(format!("  {reference}: ${} in the script", export.variables()[0].0));
                step.needs.push(export);
            }
        }
    }
    lines
}

fn advice(subject: &Subject, is_sink: bool) -> Vec<String> {
    if !subject.nearest.is_empty() {
        let command = |step: &Step| {
            let words = Vec::from_iter(step.command_line(&[]).concat().iter().map(Word::to_string));
            format!("{} {}", step.command, words.join(" "))
        };
        let commands: Vec<_> = subject.nearest.iter().map(command).collect();
        let lines = commands.join(" |\n");
        let lines = lines.lines().map(|line| format!("  {}", line.trim_end()));
        return ["The nearest translation is:".to_owned()].into_iter().chain(lines).collect();
    }
    let fits = |parts: &[&str]| {
        subject.members.iter().any(|it| parts.iter().any(|part| it.type_name.contains(part)))
    };
    let hint = HINTS.iter().find(|(parts, _)| fits(parts)).map(|(_, hint)| format!("Hint: {hint}"));
    let role = match (subject.is_source, is_sink) {
        (true, _) => Some("It is given one empty FlowFile in each run."),
        (false, true) => Some("It ends its branch, so give executescript --sink."),
        (false, false) => None,
    };
    hint.into_iter().chain(role.map(str::to_owned)).collect()
}
