//! A flow as NiFi exported it, whatever the format of the file.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::word::{short_slug, slug};

#[derive(Default)]
pub struct Flow {
    pub name: String,
    pub comments: String,
    /// Sorted by name, so that the order in the file has no effect on the script.
    pub components: Vec<Component>,
    pub connections: Vec<Connection>,
    /// Controller services, under each of their ids.
    pub services: HashMap<String, Component>,
    /// A parent comes before its children.
    pub groups: Vec<Group>,
    /// The group that is translated.
    pub top_group: usize,
    pub contexts: HashMap<String, ParameterContext>,
    /// The parameters and variables that are used as secrets, whatever they are declared as.
    pub used_as_secrets: HashSet<String>,
    /// The secrets that were taken out of properties, by the parameters that stand in their place.
    pub secrets: HashMap<String, Secret>,
    /// The names of services that the file refers to but lacks, by id.
    pub absent_services: HashMap<String, String>,
}

pub struct Secret {
    pub name: String,
    pub about: String,
}

#[derive(Default)]
pub struct Group {
    pub name: String,
    pub comments: String,
    pub parent: Option<usize>,
    pub context: Option<String>,
    pub variables: IndexMap<String, String>,
}

pub struct ParameterContext {
    pub parameters: HashMap<String, Parameter>,
    pub inherits: Vec<String>,
}

pub struct Parameter {
    /// An export leaves out what is sensitive.
    pub value: Option<String>,
    pub is_sensitive: bool,
}

/// A processor, port, funnel or controller service.
#[derive(Clone, Default)]
pub struct Component {
    pub ids: Vec<String>,
    pub name: String,
    pub kind: Kind,
    /// The Java class without its package.
    pub type_name: String,
    /// NiFi's major and minor version. Exports before 1.2 do not state it.
    pub version: (u32, u32),
    pub group: usize,
    /// Those that are set, in the order of the file.
    pub properties: IndexMap<String, String>,
    pub descriptors: HashMap<String, Descriptor>,
    pub comments: String,
    pub schedule: String,
    pub is_cron_driven: bool,
    pub concurrent_tasks: u32,
    pub is_disabled: bool,
    /// What the processor's advanced view holds.
    pub annotation: String,
    pub retried_relationships: Vec<String>,
    pub attempt: Option<Try>,
}

/// What an export says about a property, beside its value.
#[derive(Clone)]
pub struct Descriptor {
    pub display_name: String,
    pub is_sensitive: bool,
    /// It is known not to be one that the user has added.
    pub is_built_in: bool,
}

/// Which time round a loop of retries a component stands for.
#[derive(Clone, Copy)]
pub struct Try {
    pub earlier: usize,
    pub is_last: bool,
    /// Another component stands for an earlier try of the same one.
    pub is_copy: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Processor,
    InputPort,
    OutputPort,
    Funnel,
}

#[derive(Clone)]
pub struct Connection {
    pub source: usize,
    pub destination: usize,
    /// A port or a funnel has one, with no name.
    pub relationships: Vec<String>,
    /// Its settings that change the order or the life of FlowFiles.
    pub settings: Vec<String>,
}

impl Flow {
    /// `group`, and then the groups around it.
    pub fn ancestry(&self, group: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(group), |group| self.groups[*group].parent)
    }

    pub fn parameter(&self, group: usize, name: &str) -> Option<&Parameter> {
        let context = self.ancestry(group).find_map(|group| self.groups[group].context.as_ref());
        let (mut pending, mut seen) = (Vec::from_iter(context), HashSet::new());
        while let Some(next) = pending.pop() {
            let Some(context) = self.contexts.get(next).filter(|_| seen.insert(next)) else {
                continue;
            };
            match context.parameters.get(name) {
                None => pending.extend(context.inherits.iter().rev()),
                found => return found,
            }
        }
        None
    }

    pub fn variable(&self, group: usize, name: &str) -> Option<&str> {
        let found = self.ancestry(group).find_map(|group| self.groups[group].variables.get(name));
        found.map(String::as_str)
    }

    /// A connection from `unmatched` back to its own processor only holds FlowFiles, since they will
    /// never match. It is led to a new funnel instead.
    pub fn end_futile_loops(&mut self) {
        for at in 0..self.connections.len() {
            let connection = &mut self.connections[at];
            let owner = &self.components[connection.source];
            let is_unmatched = |name: &String| name == "unmatched";
            if connection.source != connection.destination
                || !connection.relationships.iter().any(is_unmatched)
            {
                continue;
            }
            let (name, group) = (format!("unmatched in {}", owner.name), owner.group);
            let relationships =
                connection.relationships.extract_if(.., |it| is_unmatched(it)).collect();
            let exit = Connection {
                destination: self.components.len(),
                relationships,
                ..connection.clone()
            };
            self.connections.push(exit);
            self.components.push(Component {
                name,
                group,
                kind: Kind::Funnel,
                ..Component::default()
            });
        }
        self.connections.retain(|it| it.source != it.destination || !it.relationships.is_empty());
    }

    /// The component's name as a person finds it on the canvas: `Group/Name (Type)`.
    pub fn label(&self, component: &Component) -> String {
        let inner = self.ancestry(component.group).take_while(|group| *group != self.top_group);
        let mut path: Vec<_> = inner.map(|group| self.groups[group].name.as_str()).collect();
        path.reverse();
        path.into_iter().map(|name| format!("{name}/")).collect::<String>() + &component.title()
    }
}

impl Component {
    /// For queues and functions. Of `ExecuteScript-AddTotals`, the end says more.
    pub fn short_name(&self) -> String {
        let own = self.name.strip_prefix(&self.type_name).filter(|it| it.starts_with(['-', ':']));
        short_slug(own.unwrap_or(&self.name), &slug(&self.type_name, "stage"))
    }

    /// `Name (Type)`.
    pub fn title(&self) -> String {
        match self.name.contains(&self.type_name) {
            true => self.name.clone(),
            false => format!("{} ({})", self.name, self.type_name),
        }
    }
}
