//! The properties of one processor or service, as its translation reads them.

mod attributes;
mod expand;

use std::cell::RefCell;
use std::collections::HashMap;

pub use expand::exports_for;

use super::declaration::{Catalog, Declaration, Effect, Property};
use super::flow::{Component, Flow};
use super::secrets;
use super::step::Argument;
use super::variables::{self, Value, Variables};
use super::wiring::{Trace, Wiring};
use super::word::Word;
use crate::cli::is_spelling_of;
use crate::flowfile::check_settable;
use crate::text::excerpt;

/// The translation of one processor, with the services that it uses.
pub struct Job<'a> {
    pub flow: &'a Flow,
    pub wiring: &'a Wiring,
    pub catalog: Catalog,
    pub processor: usize,
    pub variables: RefCell<&'a mut Variables>,
    /// What the script does not honour, or does in another way.
    pub notes: RefCell<Vec<String>>,
    /// What whoever looks after the script must know.
    pub cautions: RefCell<Vec<String>>,
    /// Why a person has to translate the processor.
    pub obstacles: RefCell<Vec<String>>,
}

pub struct Settings<'a, 'j> {
    job: &'a Job<'j>,
    pub component: &'a Component,
    declaration: &'static Declaration,
    /// By the declared name.
    values: HashMap<&'static str, &'a str>,
    added: Vec<(&'a str, &'a str)>,
    /// Those of the processor's own that are not declared.
    unknown: Vec<(&'a str, &'a str)>,
}

impl<'a, 'j> Settings<'a, 'j> {
    pub(super) fn new(
        job: &'a Job<'j>,
        component: &'a Component,
        declaration: &'static Declaration,
    ) -> Self {
        let (mut values, mut added, mut unknown) = (HashMap::new(), Vec::new(), Vec::new());
        for (key, value) in &component.properties {
            let is_added = declaration.dynamic.is_some()
                && !component.descriptors.get(key).is_some_and(|it| it.is_built_in);
            match declaration.find_in(component, key) {
                Some(property) => _ = values.insert(property.name, value.as_str()),
                None if is_added => added.push((key.as_str(), value.as_str())),
                None => unknown.push((key.as_str(), value.as_str())),
            }
        }
        Settings { job, component, declaration, values, added, unknown }
    }

    /// The flags that follow from the declaration alone. It also reports what has no flag.
    pub fn arguments(&self) -> Vec<Argument> {
        let mut arguments = Vec::new();
        for Property { name, effect, is_spelled_out, .. } in self.declaration.properties() {
            match effect {
                Effect::Operand => arguments.extend(self.required(name).map(Argument::Operand)),
                Effect::Custom(_) => {}
                _ if !self.is_changed(name) && !is_spelled_out => {}
                Effect::Flag(flag) => {
                    arguments.extend(self.word(name).map(|it| Argument::Flag(flag, it)))
                }
                Effect::Switch(flag) => {
                    let is_on = self.choice(name).is_some_and(|it| !self.is_default(name, &it));
                    arguments.extend(is_on.then_some(Argument::Switch(flag)));
                }
                Effect::Ignored => self.note(name, "not honoured; it cannot change the data"),
                Effect::Unsupported => self.refuse(name, "no command supports this"),
            }
        }
        for (name, _) in self.unknown.iter().filter(|(_, value)| !value.is_empty()) {
            self.refuse(name, "this property is unknown, and may change the data");
        }
        arguments
    }

    fn property(&self, name: &str) -> &'static Property {
        let property = self.declaration.properties().find(|it| it.name == name);
        property.expect("a translation reads only what it declares")
    }

    /// The value as it was written, even if it is empty, or else NiFi's default.
    pub fn source(&self, name: &str) -> Option<&'a str> {
        self.values.get(name).copied().or(self.property(name).default)
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.values.get(name).is_some_and(|value| !value.is_empty())
    }

    /// Whether it is set to something other than NiFi's default.
    pub fn is_changed(&self, name: &str) -> bool {
        self.is_set(name) && !self.is_default(name, self.values[name])
    }

    fn is_default(&self, name: &str, value: &str) -> bool {
        // `0 B` equals `0B`, but a separator that is a space must not equal an empty one.
        let letters = |text: &str| match text.trim() {
            "" => text.to_owned(),
            _ => text.replace(' ', "").to_lowercase(),
        };
        self.property(name).default.is_some_and(|default| letters(default) == letters(value))
    }

    /// The value for a command line, unless it is empty.
    pub fn word(&self, name: &str) -> Option<Word> {
        let source = self.source(name).filter(|source| !source.is_empty())?;
        Some(self.expand(name, source, self.property(name).syntax))
    }

    pub fn required(&self, name: &str) -> Option<Word> {
        let word = self.word(name);
        if word.is_none() {
            self.refuse(name, "it is not set");
        }
        word
    }

    /// A value that decides what the script looks like, so that a parameter in it cannot vary.
    pub fn choice(&self, name: &str) -> Option<String> {
        let word = self.word(name)?;
        let text = self.default_of(&word);
        match text {
            None => self.refuse(name, "the flow does not give its value"),
            Some(_) if word.as_text().is_none() => self.note(name, "fixed at its present value"),
            Some(_) => {}
        }
        text
    }

    pub fn is(&self, name: &str, value: &str) -> bool {
        self.choice(name).is_some_and(|it| it.trim().eq_ignore_ascii_case(value))
    }

    /// The properties that the user has added, as they were written.
    pub fn dynamic(&self) -> &[(&'a str, &'a str)] {
        &self.added
    }

    /// `name=value`, for a command that takes such operands.
    pub fn assignment(&self, name: &str, value: Word) -> Word {
        if name.contains('=') || ["/", "./", "../"].iter().any(|start| name.starts_with(start)) {
            self.refuse(name, "a command cannot take such a name");
        }
        Word::from(format!("{name}=")).then(value)
    }

    /// As [`assignment`](Self::assignment), for an attribute.
    pub fn attribute(&self, name: &str, value: Word) -> Word {
        self.check(name, &name.into(), check_settable);
        self.assignment(name, value)
    }

    /// What `word` comes to with the flow's own values.
    pub fn default_of(&self, word: &Word) -> Option<String> {
        self.job.variables.borrow().default_of(word)
    }

    /// What the property `name` comes to with the flow's own values, though the script may vary it.
    pub fn present_value(&self, name: &str) -> Option<String> {
        self.default_of(&self.word(name)?)
    }

    /// Refuses the property if `parse` refuses the value that `word` has in the flow.
    pub fn check<T, E: std::fmt::Display>(
        &self,
        name: &str,
        word: &Word,
        parse: impl Fn(&str) -> Result<T, E>,
    ) {
        // The script's variables are not set here. An expression that reads one as a parameter would
        // be refused, so it is checked as if it read an attribute.
        let sample = self.default_of(word).map(|text| text.replace("#{FLOW_", "${FLOW_"));
        if let Some(Err(error)) = sample.map(|text| parse(&text)) {
            self.refuse(name, format!("{error:#}").lines().next().unwrap_or_default());
        }
    }

    /// Defines a variable of the script, and gives the name that it got.
    pub fn define(&self, name: &str, value: Value) -> String {
        self.job.variables.borrow_mut().define(name, value)
    }

    /// A variable that the environment must give, since the script may not hold its value.
    pub fn require(&self, name: &str, about: &str) -> String {
        self.define(&variables::name_for(name), Value::Required(about.to_owned()))
    }

    /// An expression for the secret property `name`, which keeps it off the command line.
    pub fn secret(&self, name: &str) -> Word {
        let owner = self.job.flow.label(self.component);
        parameter_for(&self.require(name, &format!("the secret '{name}' of {owner}")))
    }

    /// A `#{...}` for `value`, which can stand inside an expression whatever it holds.
    pub fn export(&self, name: &str, value: Word) -> Word {
        parameter_for(&self.define(&variables::name_for(name), Value::Default(value)))
    }

    /// The service that the property `name` refers to, if it is one of the `known` ones.
    pub fn service(&self, name: &str, known: &[&'static Declaration]) -> Option<Self> {
        let id = self.is_set(name).then(|| self.choice(name)).flatten();
        let Some(service) = id.as_ref().and_then(|id| self.job.flow.services.get(id)) else {
            let cause = "the file lacks this service; export the flow with its external services";
            self.refuse(name, if self.is_set(name) { cause } else { "it is not set" });
            return None;
        };
        let declaration = known.iter().find(|it| it.types.contains(&service.type_name.as_str()));
        if declaration.is_none() {
            self.refuse(name, "no command supports this kind of service");
        }
        Some(Settings::new(self.job, service, declaration?))
    }

    /// As [`service`](Self::service), for a property that need not be set.
    pub fn optional_service(&self, name: &str, known: &'static Declaration) -> Option<Self> {
        self.is_set(name).then(|| self.service(name, &[known]))?
    }

    /// The name of the service that the property `name` refers to, if the file lacks it.
    pub fn absent_service(&self, name: &str) -> Option<String> {
        let (id, flow) = (self.values.get(name).filter(|it| !it.is_empty())?, self.job.flow);
        let is_present = self.present_value(name).is_some_and(|id| flow.services.contains_key(&id));
        (!is_present).then(|| flow.absent_services.get(*id).cloned().unwrap_or(id.to_string()))
    }

    pub fn has_input(&self) -> bool {
        !self.job.wiring.incoming[self.job.processor].is_empty()
    }

    /// Whether the processor's `relationship` leads to another.
    pub fn is_connected(&self, relationship: &str) -> bool {
        self.successors(relationship).next().is_some()
    }

    /// The processors that this one's `relationship` leads to.
    pub fn successors(&self, relationship: &str) -> impl Iterator<Item = &'j Component> {
        let (flow, outgoing) = (self.job.flow, &self.job.wiring.outgoing[self.job.processor]);
        let meant = outgoing.iter().filter(move |(name, _)| is_spelling_of(relationship, name));
        meant.map(move |(_, next)| &flow.components[*next])
    }

    /// Whether NiFi tries the processor again after `relationship`.
    pub fn is_retried(&self, relationship: &str) -> bool {
        let looped = &self.job.wiring.self_loops[self.job.processor];
        let mut names = looped.iter().chain(&self.component.retried_relationships);
        names.any(|name| is_spelling_of(relationship, name))
    }

    /// The settings of another processor, if `declaration` is its own.
    pub fn of(&self, other: &'a Component, declaration: &'static Declaration) -> Option<Self> {
        let is_meant = declaration.types.contains(&other.type_name.as_str());
        is_meant.then(|| Settings::new(self.job, other, declaration))
    }

    /// The settings of the one processor that this one leads to, if `declaration` is its own.
    pub fn only_successor(&self, declaration: &'static Declaration) -> Option<Self> {
        let [(_, next)] = self.job.wiring.outgoing[self.job.processor][..] else { return None };
        self.of(&self.job.flow.components[next], declaration)
    }

    /// The one processor that `relationship` leads to, if nothing else leads there.
    pub fn partner(&self, relationship: &str) -> Option<&'j Component> {
        let Job { flow, wiring, processor, .. } = self.job;
        let outgoing = wiring.outgoing[*processor].iter();
        let mut meant = outgoing.filter(|(name, _)| is_spelling_of(relationship, name));
        let (Some((_, next)), None) = (meant.next(), meant.next()) else { return None };
        (wiring.incoming[*next].len() == 1).then(|| &flow.components[*next])
    }

    /// The processor right before this one, if it is of this type and the only one.
    pub fn predecessor(&self, type_name: &str) -> Option<&'j Component> {
        let (first, others) = self.job.wiring.incoming[self.job.processor].split_first()?;
        let found = &self.job.flow.components[*first];
        (others.iter().all(|it| it == first) && found.type_name == type_name).then_some(found)
    }

    /// The one value that `judge` finds on every way that leads to this processor.
    pub fn trace<T: PartialEq>(&self, judge: impl Fn(&'j Component) -> Trace<T>) -> Option<T> {
        self.job.wiring.trace(self.job.flow, self.job.processor, judge)
    }

    /// False only if no processor of the flow looks at `attribute`.
    pub fn may_be_read(&self, attribute: &str) -> bool {
        let lists_all = |it: &Component| it.type_name.starts_with("AttributesTo");
        self.is_mentioned(attribute) || self.job.flow.components.iter().any(lists_all)
    }

    /// Whether the name of a property of any processor starts with `start`.
    pub fn is_named(&self, start: &str) -> bool {
        let mut names = self.job.flow.components.iter().flat_map(|it| it.properties.keys());
        names.any(|name| name.starts_with(start))
    }

    /// Whether `source` stands for a secret that the flow held in plain text.
    pub fn is_lifted(&self, source: &str) -> bool {
        secrets::shown(self.job.flow, source) != source
    }

    /// Whether the flow has a processor of this type.
    pub fn flow_has(&self, type_name: &str) -> bool {
        self.job.flow.components.iter().any(|it| it.type_name == type_name)
    }

    /// Whether a property of any processor or service holds `text`.
    pub fn is_mentioned(&self, text: &str) -> bool {
        let all = self.job.flow.components.iter().chain(self.job.flow.services.values());
        all.flat_map(|it| it.properties.values()).any(|value| value.contains(text))
    }

    /// Tells the account how the property `name` fares.
    pub fn note(&self, name: &str, fate: &str) {
        add_once(&self.job.notes, format!("{}: {fate}", self.describe(name)));
    }

    /// Tells the account something about the processor as a whole.
    pub fn remark(&self, remark: &str) {
        add_once(&self.job.notes, remark.to_owned());
    }

    /// Tells the account, and the reader of the script too.
    pub fn caution(&self, caution: &str) {
        self.remark(caution);
        add_once(&self.job.cautions, caution.to_owned());
    }

    /// Leaves the processor to a person, because of the property `name`.
    pub fn refuse(&self, name: &str, cause: &str) {
        add_once(&self.job.obstacles, format!("{}: {cause}", self.describe(name)));
    }

    fn describe(&self, name: &str) -> String {
        let Job { flow, processor, .. } = self.job;
        let is_service = !std::ptr::eq(self.component, &flow.components[*processor]);
        let owner = if is_service { format!("{}: ", self.component.name) } else { String::new() };
        let undeclared = || self.component.properties.get(name).map(String::as_str);
        match self.values.get(name).copied().or_else(undeclared) {
            Some(id) if let Some(service) = flow.services.get(id) => {
                format!("{owner}{name} is {}", service.type_name)
            }
            Some(value) => {
                format!("{owner}{name} is {}", excerpt(&secrets::shown(flow, value)))
            }
            None => format!("{owner}{name}"),
        }
    }
}

/// The `#{...}` with which an expression reads a variable of the script.
pub fn parameter_for(variable: &str) -> Word {
    Word::from(format!("#{{{variable}}}")).then(Word::exported(variable))
}

fn add_once(list: &RefCell<Vec<String>>, text: String) {
    if !list.borrow().contains(&text) {
        list.borrow_mut().push(text);
    }
}
