//! What can be known of the attributes that reach a processor, before the flow has run.

use std::collections::BTreeSet;

use super::Settings;
use crate::flowfile::PROPERTIES;
use crate::import::flow::Component;
use crate::import::references;
use crate::import::wiring::Trace;

/// Every FlowFile has these.
const CORE_ATTRIBUTES: [&str; 3] = ["filename", "path", "uuid"];

impl<'j> Settings<'_, 'j> {
    /// The text that the flow gives the attribute `name` on every way here.
    pub fn constant(&self, name: &str) -> Option<&'j str> {
        self.trace(|component| match component.properties.get(name) {
            Some(value) if self.sets_attributes(component) && !value.contains("${") => {
                Trace::Found((component.group, value.as_str()))
            }
            Some(_) => Trace::Unknown,
            None if self.may_change(component, name) => Trace::Unknown,
            None => Trace::Further,
        })
        .map(|(_, value)| value)
    }

    /// `source` with each `${name}` written out whose attribute is a [constant](Self::constant).
    pub fn with_constants(&self, source: &str) -> String {
        let stretches = references::stretches(source).into_iter().map(|(text, is_expression)| {
            let name = is_expression.then(|| references::lone_subject(text)).flatten();
            name.and_then(|name| self.constant(name)).unwrap_or(text)
        });
        stretches.collect()
    }

    /// Whether `${name}`, on its own, is a variable of the flow and no attribute.
    pub fn is_variable(&self, expression: &str) -> bool {
        let name = references::lone_subject(expression);
        name.is_some_and(|name| self.has_variable(name) && !self.is_set_anywhere(name))
    }

    pub(super) fn has_variable(&self, name: &str) -> bool {
        self.job.flow.variable(self.component.group, name).is_some()
    }

    /// The names that expressions of the flow read, and that no property sets.
    pub fn unset_names(&self) -> BTreeSet<&'j str> {
        let flow = self.job.flow;
        let read = flow.components.iter().flat_map(|component| {
            let subjects = component.properties.values().flat_map(|it| references::subjects(it));
            subjects.map(|it| it.name).filter(|name| flow.variable(component.group, name).is_none())
        });
        let mut names: BTreeSet<_> = read.collect();
        names.retain(|name| !self.is_set_anywhere(name));
        names
    }

    /// `source` with `replaceNull` where an attribute may be missing, which NiFi takes as empty.
    pub(super) fn with_empty_for_null(&self, source: &str) -> String {
        let may_be_null = |text: &str| {
            let subject = references::subjects(text).into_iter().next();
            let own = subject.filter(|it| text[..it.span.start].trim_end() == "${");
            own.is_some_and(|it| !self.is_always_set(it.name))
                && !["replaceNull", "replaceEmpty", "ifElse"].iter().any(|it| text.contains(it))
        };
        let stretches = references::stretches(source).into_iter().map(|(text, is_expression)| {
            match text.strip_suffix('}') {
                Some(start) if is_expression && may_be_null(text) => {
                    format!(r#"{start}:replaceNull("")}}"#)
                }
                _ => text.to_owned(),
            }
        });
        stretches.collect()
    }

    fn is_always_set(&self, name: &str) -> bool {
        let is_set = |component: &Component| {
            let is_named = component.properties.contains_key(name)
                && (self.sets_attributes(component) || component.type_name == "EvaluateJsonPath");
            is_named || name != "mime.type" && self.writes(component, name)
        };
        let judge = |component: &Component| match () {
            _ if deletes_attributes(component) || component.type_name.starts_with("Merge") => {
                Trace::Unknown
            }
            _ if is_set(component) => Trace::Found(()),
            _ => Trace::Further,
        };
        is_built_in(name) || self.has_variable(name) || self.trace(judge).is_some()
    }

    pub(super) fn may_be_attribute(&self, name: &str) -> bool {
        // Processors name their own attributes with a dot, as in file.owner.
        let is_dotted = name.contains('.') && !self.has_variable(name);
        self.has_input() && (self.is_set_anywhere(name) || is_built_in(name) || is_dotted)
    }

    /// Whether `component` is declared to set or remove the attribute `name` of its own accord.
    fn writes(&self, component: &Component, name: &str) -> bool {
        self.job.catalog.processor(&component.type_name).is_some_and(|it| it.1.may_write(name))
    }

    fn sets_attributes(&self, component: &Component) -> bool {
        self.job.catalog.processor(&component.type_name).is_some_and(|it| it.1.sets_attributes)
    }

    /// Whether `component` may overwrite or delete the attribute `name` without naming it.
    fn may_change(&self, component: &Component, name: &str) -> bool {
        deletes_attributes(component)
            || match self.job.catalog.processor(&component.type_name) {
                Some((_, processor)) => processor.may_write(name),
                None => CORE_ATTRIBUTES.contains(&name) || name == "mime.type",
            }
    }

    /// Whether a processor may set the attribute `name`, going by the properties of all.
    pub(super) fn is_set_anywhere(&self, name: &str) -> bool {
        self.job.flow.components.iter().any(|component| {
            self.writes(component, name)
                || component.properties.iter().any(|(key, value)| key == name || value == name)
        })
    }
}

fn is_built_in(name: &str) -> bool {
    CORE_ATTRIBUTES.contains(&name) || PROPERTIES.contains(&name)
}

fn deletes_attributes(component: &Component) -> bool {
    component.properties.get("Delete Attributes Expression").is_some_and(|it| !it.is_empty())
}
