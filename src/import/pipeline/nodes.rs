//! The graph of single commands, with NiFi's relationships resolved to theirs.

use std::collections::HashSet;

use indexmap::IndexSet;

use crate::cli::{Routing, is_spelling_of};
use crate::import::account::Account;
use crate::import::declaration::Catalog;
use crate::import::script::schedule::Schedule;
use crate::import::step::{Chain, Lead, Step};
use crate::import::translate::Unit;
use crate::import::wiring::is_failure;

pub struct Node {
    pub step: Step,
    /// That of the processor.
    pub name: String,
    /// The processor's type.
    pub kind: String,
    /// The processor's process group.
    pub group: usize,
    pub comments: Vec<String>,
    /// The main relationship comes first.
    pub edges: Vec<OutEdge>,
    /// Only a source has one.
    pub schedule: Option<Schedule>,
    pub is_stub: bool,
}

pub struct OutEdge {
    pub relationship: String,
    /// The user's name for it, where the command has its own.
    pub label: Option<String>,
    aliases: &'static [&'static str],
    /// What the command does with it unless a flag says otherwise.
    pub default: Routing,
    pub is_failure: bool,
    /// Later nodes.
    pub destinations: IndexSet<usize>,
}

const FAILURE: &str = "failure";
const ORIGINAL: &str = "original";

impl Node {
    pub fn new(step: Step, name: &str, catalog: Catalog) -> Self {
        let command = catalog.command(&step.command);
        let edge = |name: &str, aliases, default| OutEdge {
            relationship: name.to_owned(),
            label: None,
            aliases,
            default,
            // A route that the user calls `errors` holds ordinary data.
            is_failure: default == Routing::Unused && is_failure(name),
            destinations: IndexSet::new(),
        };
        let declared = command.iter().flat_map(|command| command.manual.relationships);
        let mut edges: Vec<_> = declared.map(|it| edge(it.name, it.aliases, it.default)).collect();
        for (name, default) in &step.relationships {
            match edges.iter_mut().find(|it| it.relationship == *name) {
                Some(declared) => declared.default = *default,
                None => edges.push(edge(name, &[], *default)),
            }
        }
        if let Some(main) = edges.iter().position(|it| Some(&it.relationship) == step.main.as_ref())
        {
            edges[..=main].rotate_right(1);
        }
        let (name, comments) = (name.to_owned(), Vec::new());
        let is_stub = command.is_none();
        let mut node = Node {
            step,
            name,
            kind: String::new(),
            group: 0,
            comments,
            edges,
            schedule: None,
            is_stub,
        };
        for (edge, lead) in node.leads() {
            node.edges[edge].is_failure |= lead == Lead::Out(FAILURE);
        }
        node
    }

    pub fn is_source(&self) -> bool {
        self.schedule.is_some()
    }

    /// The edges for which the step itself says where they lead.
    fn leads(&self) -> Vec<(usize, Lead)> {
        self.step.leads.iter().filter_map(|(name, lead)| Some((self.edge(name)?, *lead))).collect()
    }

    /// Where its FlowFiles go if nothing fails.
    pub fn onward(&self) -> impl Iterator<Item = usize> {
        let usual = self.edges.iter().filter(|edge| !edge.is_failure);
        usual.flat_map(|edge| edge.destinations.iter().copied())
    }

    pub fn destinations(&self) -> impl Iterator<Item = usize> {
        self.edges.iter().flat_map(|edge| edge.destinations.iter().copied())
    }

    fn edge(&self, name: &str) -> Option<usize> {
        let is_meant = |it: &OutEdge| {
            it.aliases.iter().chain([&&*it.relationship]).any(|it| is_spelling_of(it, name))
        };
        let exact = self.edges.iter().position(|it| it.relationship == name);
        exact.or_else(|| self.edges.iter().position(is_meant))
    }
}

/// The nodes and edges from which NiFi's `relationship` leaves, among those of one chain.
fn edges_for(chain: &Chain, nodes: &[Node], relationship: &str) -> Vec<(usize, usize)> {
    if chain.result.as_ref().is_some_and(|it| is_spelling_of(it, relationship)) {
        return Vec::from_iter(nodes.len().checked_sub(1).map(|last| (last, 0)));
    }
    let renamed = |test: &dyn Fn(&str) -> bool| chain.renames.iter().find(|(nifi, _)| test(nifi));
    let renamed = renamed(&|it| it == relationship)
        .or_else(|| renamed(&|it| is_spelling_of(it, relationship)));
    let name = renamed.map_or(relationship, |(_, ours)| ours);
    let found =
        nodes.iter().enumerate().rev().filter_map(|(at, node)| Some((at, node.edge(name)?)));
    let is_taken = |(at, edge): &(usize, usize)| {
        *edge == 0 && at + 1 < nodes.len() || nodes[*at].leads().iter().any(|it| it.0 == *edge)
    };
    let mut usual: Vec<_> = found.filter(|it| !is_taken(it)).collect();
    if is_spelling_of(name, ORIGINAL) {
        usual.reverse();
    }
    usual.truncate(if is_spelling_of(name, FAILURE) { nodes.len() } else { 1 });
    let is_meant = |lead| matches!(lead, Lead::Out(out) if is_spelling_of(out, relationship));
    let led = nodes.iter().enumerate().flat_map(|(at, node)| {
        node.leads().into_iter().filter(|it| is_meant(it.1)).map(move |(edge, _)| (at, edge))
    });
    usual.into_iter().chain(led).collect()
}

fn is_among(names: &[&str], relationship: &str) -> bool {
    names.iter().any(|name| is_spelling_of(name, relationship))
}

/// Whether the chain says what becomes of NiFi's `relationship`.
pub fn knows(chain: &Chain, relationship: &str, catalog: Catalog) -> bool {
    let nodes: Vec<_> =
        chain.steps.iter().map(|step| Node::new(step.clone(), "", catalog)).collect();
    is_among(&chain.passes, relationship)
        || is_among(&chain.unused, relationship)
        || !edges_for(chain, &nodes, relationship).is_empty()
}

/// A node comes before those that it leads to.
pub fn of(units: &[Unit], catalog: Catalog, account: &mut Account) -> Vec<Node> {
    let (mut nodes, mut spans) = (Vec::new(), Vec::new());
    for unit in units {
        let start = nodes.len();
        let node = |step: &Step| Node {
            group: unit.group,
            kind: unit.kind.clone(),
            ..Node::new(step.clone(), &unit.name, catalog)
        };
        nodes.extend(unit.chain.steps.iter().map(node));
        if let Some(first) = nodes.get_mut(start) {
            (first.comments, first.schedule) = (unit.comments.clone(), unit.schedule.clone());
        }
        for at in start..nodes.len() {
            let mut leads = nodes[at].leads();
            if at + 1 < nodes.len() && leads.iter().all(|(edge, _)| *edge > 0) {
                leads.push((0, Lead::Ahead(1)));
            }
            for (edge, lead) in leads {
                if let Lead::Ahead(count) = lead {
                    nodes[at].edges[edge].destinations.insert(at + count);
                }
            }
        }
        if let Some((route, _)) = unit.chain.renames.iter().find(|(_, ours)| ours == "matched") {
            for edge in nodes[start..].iter_mut().flat_map(|node| &mut node.edges) {
                edge.label = match edge.relationship.as_str() {
                    "matched" => Some(route.clone()),
                    "unmatched" => Some(format!("not {route}")),
                    _ => None,
                };
            }
        }
        spans.push(start..nodes.len());
    }
    // For each unit, the nodes that get what is sent to it.
    let mut entries = vec![IndexSet::new(); units.len()];
    for (at, Unit { chain, outgoing, .. }) in units.iter().enumerate().rev() {
        let span = spans[at].clone();
        let mut own = IndexSet::<usize>::from_iter(span.clone().next());
        for (relationship, next) in outgoing {
            if is_among(&chain.passes, relationship) {
                own.extend(&entries[*next]);
            } else if !is_among(&chain.unused, relationship) {
                for (node, edge) in edges_for(chain, &nodes[span.clone()], relationship) {
                    nodes[span.start + node].edges[edge].destinations.extend(&entries[*next]);
                }
            }
        }
        let mut copies = outgoing.iter().flat_map(|(relationship, next)| {
            entries[*next].iter().map(move |entry| (relationship, entry))
        });
        let mut seen = HashSet::new();
        if !copies.all(|copy| seen.insert(copy)) {
            account.add(
                &units[at].label,
                "two of its connections lead to one place, which gets one copy and not two",
            );
        }
        entries[at] = own;
    }
    nodes
}
