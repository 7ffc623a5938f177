//! Translates each processor, or each cycle of them, and keeps the account.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use super::account::{Account, Verdict};
use super::declaration::{Catalog, Input};
use super::flow::{Component, Flow, Group, Kind};
use super::script::schedule::{self, Schedule};
use super::settings::{Job, Settings};
use super::step::{Chain, Settling, Step};
use super::stub::{self, Stub, Subject};
use super::variables::{self, Variables};
use super::wiring::{Wiring, is_failure};
use super::word::{Word, claim, short_slug};
use super::{Options, secrets};
use crate::cli::is_spelling_of;

/// A processor, or a cycle of them, with the commands that stand for it.
pub struct Unit {
    pub label: String,
    /// The processor's name, if that tells anything, and what the script's reader must know.
    pub comments: Vec<String>,
    /// A short name for queues and functions.
    pub name: String,
    /// The processor's type.
    pub kind: String,
    pub group: usize,
    pub chain: Chain,
    pub stub: Option<Stub>,
    /// NiFi's relationships, each with a later unit.
    pub outgoing: Vec<(String, usize)>,
    /// Only a source has one.
    pub schedule: Option<Schedule>,
}

struct Translator<'a> {
    flow: &'a Flow,
    wiring: &'a Wiring,
    catalog: Catalog,
    options: &'a Options<'a>,
    variables: &'a mut Variables,
    /// By the ids and group of the processor that each stands for.
    functions: HashMap<(Vec<String>, usize), String>,
    function_names: HashSet<String>,
    account: Account,
}

/// What came of a processor's declaration.
#[derive(Default)]
struct Attempt {
    chain: Chain,
    notes: Vec<String>,
    cautions: Vec<String>,
    obstacles: Vec<String>,
    is_undeclared: bool,
}

pub fn units(
    flow: &Flow,
    wiring: &Wiring,
    catalog: Catalog,
    options: &Options,
    variables: &mut Variables,
) -> (Vec<Unit>, Account) {
    let mut unit_of = HashMap::new();
    for (unit, members) in wiring.reachable.iter().enumerate() {
        unit_of.extend(members.iter().map(|member| (*member, unit)));
    }
    let (functions, function_names, account) = Default::default();
    let mut translator = Translator {
        flow,
        wiring,
        catalog,
        options,
        variables,
        functions,
        function_names,
        account,
    };
    let mut units = Vec::new();
    for (unit, members) in wiring.reachable.iter().enumerate() {
        let outgoing = members.iter().flat_map(|member| &wiring.outgoing[*member]);
        let outgoing = outgoing.map(|(name, next)| (name.clone(), unit_of[next]));
        let (inner, outer): (Vec<_>, _) = outgoing.partition(|(_, next)| *next == unit);
        units.push(translator.unit(members, outer, !inner.is_empty()));
    }
    let mut account = translator.account;
    for (at, component) in flow.components.iter().enumerate() {
        if component.kind == Kind::Processor && !unit_of.contains_key(&at) {
            let reason = if wiring.dead_ends.contains(&at) {
                "it is disabled"
            } else {
                "no source leads to it"
            };
            account.enter(flow.label(component), Verdict::LeftOut(reason), Vec::new());
        }
    }
    (units, account)
}

/// The arguments of the first command that stands for a processor with these properties, whether
/// or not they are valid.
pub fn arguments_for(
    catalog: Catalog,
    type_name: &str,
    properties: &[(&str, &str)],
) -> Vec<String> {
    let properties =
        properties.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    let component = Component {
        type_name: type_name.to_owned(),
        version: (2, 11),
        properties,
        ..Component::default()
    };
    let flow =
        Flow { components: vec![component], groups: vec![Group::default()], ..Flow::default() };
    let mut variables = Variables::default();
    let steps =
        attempt(&flow, &Wiring::new(&flow, catalog), catalog, 0, &mut variables).chain.steps;
    let words = steps.iter().take(1).flat_map(|step| step.command_line(&[]).concat());
    words.filter_map(|word| variables.default_of(&word)).collect()
}

fn attempt(
    flow: &Flow,
    wiring: &Wiring,
    catalog: Catalog,
    processor: usize,
    variables: &mut Variables,
) -> Attempt {
    let component = &flow.components[processor];
    let Some((command, declared)) = catalog.processor(&component.type_name) else {
        let obstacles = vec![format!("{} has no command", component.type_name)];
        return Attempt { obstacles, is_undeclared: true, ..Attempt::default() };
    };
    let (variables, (notes, cautions, obstacles)) = (RefCell::new(variables), Default::default());
    let job = Job { flow, wiring, catalog, processor, variables, notes, cautions, obstacles };
    let settings = Settings::new(&job, component, &declared.declaration);
    let step = Step { arguments: settings.arguments(), ..Step::new(command.manual.name) };
    let mut chain = (declared.translate)(&settings, step);
    let (notes, mut obstacles) = (job.notes.take(), job.obstacles.take());
    if declared.input == Input::Forbidden && settings.has_input() {
        obstacles
            .push(format!("{} takes no input, but a connection leads to it", component.type_name));
    }
    for step in &mut chain.steps {
        let command = catalog.command(&step.command).expect("a translation names real commands");
        step.tidy(command);
        if obstacles.is_empty() {
            obstacles.extend(step.check(command, &job.variables.borrow()).err());
        }
    }
    for (name, _) in &wiring.outgoing[processor] {
        if obstacles.is_empty() && !super::pipeline::knows(&chain, name, catalog) {
            obstacles.push(format!("no command has its relationship '{name}'"));
        }
    }
    if component.type_name.starts_with("Merge") {
        let feeding = flow.connections.iter().filter(|it| it.destination == processor);
        let reordering = feeding
            .flat_map(|it| &it.settings)
            .filter(|it| ["Newest", "PriorityAttribute"].iter().any(|start| it.starts_with(start)));
        obstacles.extend(reordering.map(|it| format!("{it} changes the order of what is merged")));
    }
    Attempt { chain, notes, cautions: job.cautions.take(), obstacles, is_undeclared: false }
}

impl Translator<'_> {
    fn unit(&mut self, members: &[usize], outgoing: Vec<(String, usize)>, is_cycle: bool) -> Unit {
        let (flow, first) = (self.flow, &self.flow.components[members[0]]);
        let mut unit = Unit {
            label: flow.label(first),
            comments: Vec::new(),
            name: first.short_name(),
            kind: first.type_name.clone(),
            group: first.group,
            chain: Chain::default(),
            stub: None,
            outgoing,
            schedule: (!self.wiring.is_fed(members)).then(|| Schedule::of(first)),
        };
        if self.wiring.dead_ends.contains(&members[0]) || first.kind != Kind::Processor {
            self.replace(first, &mut unit);
            return unit;
        }
        let mut attempt = match is_cycle {
            true => Attempt {
                obstacles: vec!["a pipeline cannot have a cycle".to_owned()],
                ..Attempt::default()
            },
            false => attempt(flow, self.wiring, self.catalog, members[0], self.variables),
        };
        attempt.notes.extend(schedule::note(first, unit.schedule.as_ref()));
        match attempt.obstacles.is_empty() {
            true => self.accept(members[0], attempt, &mut unit),
            false => self.leave_to_a_person(members, &attempt, &mut unit),
        }
        unit
    }

    fn accept(&mut self, processor: usize, attempt: Attempt, unit: &mut Unit) {
        let Attempt { chain, mut notes, cautions, .. } = attempt;
        let component = &self.flow.components[processor];
        let topic = chain.steps.iter().find_map(|step| step.topic.as_ref());
        // The command says as much as a name that is only the type.
        let has_own_name = component.name != component.type_name;
        if !has_own_name && component.type_name.starts_with("Log") {
            unit.name = "log".to_owned();
        }
        if let Some(topic) = topic.filter(|_| !has_own_name) {
            unit.name = short_slug(topic, &unit.name);
        }
        let is_program = chain.steps.iter().any(|step| step.command == "executescript");
        match component.attempt.filter(|it| it.earlier > 0) {
            Some(it) => {
                unit.comments.push(format!("{}, try {}", component.title(), it.earlier + 1))
            }
            None if has_own_name || is_program => unit.comments.push(component.title()),
            None => {}
        }
        if component.attempt.is_none_or(|it| !it.is_copy) {
            if self.options.copies_free_text {
                unit.comments.extend(component.comments.trim().lines().map(secrets::masked));
            }
            unit.comments.extend(cautions.iter().map(|it| format!("Note: {it}")));
            notes.extend(self.notes_on_wiring(processor, &chain));
            let commands = chain.steps.iter().map(|step| step.command.clone()).collect();
            self.account.enter(unit.label.clone(), Verdict::Translated(commands), notes);
        }
        unit.chain = chain;
    }

    fn leave_to_a_person(&mut self, members: &[usize], attempt: &Attempt, unit: &mut Unit) {
        let mut relationships: Vec<_> =
            unit.outgoing.iter().map(|(name, _)| name.as_str()).collect();
        relationships.sort();
        relationships.dedup();
        let subject = Subject {
            members: members.iter().map(|at| &self.flow.components[*at]).collect(),
            reasons: if attempt.is_undeclared { &[] } else { &attempt.obstacles },
            nearest: &attempt.chain.steps,
            relationships,
            is_source: unit.schedule.is_some(),
            shows_scripts: self.options.copies_free_text,
        };
        let first = subject.members[0];
        // Each try of a loop calls the same function.
        let key = (first.ids.clone(), first.group);
        let is_new = !self.functions.contains_key(&key) || first.attempt.is_none();
        if is_new {
            let name = claim(&stub::name_for(&subject), &mut self.function_names);
            self.functions.insert(key.clone(), name);
        }
        let (stub, chain) = stub::make(&subject, &self.functions[&key], self.flow, self.variables);
        unit.chain = chain;
        if !is_new {
            return;
        }
        for (member, settings) in subject.members.iter().zip(&stub.settings) {
            let verdict = Verdict::ToFillIn(stub.function.clone());
            let notes = [&attempt.obstacles[..], &attempt.notes, settings].concat();
            self.account.enter(self.flow.label(member), verdict, notes);
        }
        unit.stub = Some(stub);
    }

    /// Puts a folder in the place of a queue that NiFi would fill from outside, or never empty.
    fn replace(&mut self, component: &Component, unit: &mut Unit) {
        let name = short_slug(&component.name, "queue");
        let (step, verdict) = if unit.schedule.is_some() {
            let folder =
                self.variables.with_default(&variables::name_for(&format!("{name} dir")), name);
            let mut step = Step::new("getfile");
            step.operand(folder.clone()).switch("--unpack").switch("--receipts");
            step.folder = Some((folder, Settling::MoveAside));
            (step, Verdict::Other("nothing leads to it, so it reads saved streams from a folder"))
        } else {
            let folder = self.variables.with_default("KEPT_DIR", "kept").then(format!("/{name}"));
            let verdict = match component.kind {
                Kind::Processor => {
                    Verdict::LeftOut("it is disabled; what comes to it is kept in a folder")
                }
                _ => Verdict::Other("it leads nowhere, so what comes to it is kept in a folder"),
            };
            (keep_in(folder), verdict)
        };
        if let Verdict::Other(how) | Verdict::LeftOut(how) = verdict {
            unit.comments.push(format!("{}: {how}", component.title()));
        }
        unit.chain = Chain::from(step).rename("", "success");
        self.account.enter(self.flow.label(component), verdict, Vec::new());
    }

    fn notes_on_wiring(&self, processor: usize, chain: &Chain) -> Vec<String> {
        let retried = &self.flow.components[processor].retried_relationships;
        let note = |name: &String| {
            let instead = match chain.retrying {
                Some(instead) if is_spelling_of("retry", name) => instead,
                _ if is_failure(name) => "what fails is kept instead",
                _ => "each FlowFile is handled once",
            };
            format!("'{name}' does not lead back to it; {instead}")
        };
        let mut notes: Vec<_> =
            self.wiring.self_loops[processor].iter().chain(retried).map(note).collect();
        for (name, _) in &self.wiring.outgoing[processor] {
            let is_try = self.flow.components[processor].attempt.is_some();
            if !is_try && chain.unused.iter().any(|unused| is_spelling_of(unused, name)) {
                notes.push(format!("nothing is sent to '{name}'"));
            }
        }
        let has_failure_route =
            self.wiring.outgoing[processor].iter().any(|(name, _)| is_failure(name));
        if has_failure_route
            && chain.steps.iter().filter(|step| !step.command.ends_with("attribute")).count() > 1
            && self.wiring.is_fed(&[processor])
        {
            notes.push("what fails after its first command has been converted already".to_owned());
        }
        let connections = self.flow.connections.iter().filter(|it| it.source == processor);
        notes.extend(
            connections
                .flat_map(|it| &it.settings)
                .map(|it| format!("{it} on a connection from it: not honoured")),
        );
        notes.dedup();
        notes
    }
}

/// A stage that ends a branch by keeping its FlowFiles, with their attributes.
pub fn keep_in(folder: Word) -> Step {
    let mut step = Step { is_sink: true, ..Step::new("flowcat") };
    step.flag("--keep", folder);
    step
}
