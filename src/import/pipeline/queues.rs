//! Gives each stage the queue that it reads, with as few flags as possible.
//!
//! A queue is in use from the first stage that sends to it until the stage that reads it. That
//! stage then hands it on to its own main relationship, so a straight line needs no names.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::KEEPER;
use super::nodes::{Node, OutEdge};
use crate::cli::{MAIN, Routing};
use crate::import::step::Argument;
use crate::import::word::{claim, short_slug};

/// The queue flags of each node in `order`.
pub fn flags(nodes: &[Node], order: &[usize]) -> Vec<Vec<Argument>> {
    let mut names = Names::new(nodes, order);
    let mut queue_of: HashMap<usize, String> = HashMap::new();
    let mut all = Vec::new();
    for at in order {
        let node = &nodes[*at];
        let own = queue_of.remove(at).unwrap_or_else(|| MAIN.to_owned());
        let is_straight = node.destinations().count() == 1;
        let mut is_own_free = !queue_of.values().any(|queue| *queue == own);
        for edge in &node.edges {
            // The longest branch stays in the queue.
            let mut destinations = edge.destinations.clone();
            destinations.sort_by_key(|next| Reverse(names.lengths[next]));
            for next in &destinations {
                if queue_of.contains_key(next) {
                    continue;
                }
                let stays = edge.default == Routing::Stays || is_straight;
                // Where branches join, the name of one would be wrong for the others.
                let fits = own == MAIN || names.senders[next].len() == 1;
                let queue =
                    match stays && fits && !edge.is_failure && std::mem::take(&mut is_own_free) {
                        true => own.clone(),
                        false => names.claim_for(*next),
                    };
                queue_of.insert(*next, queue);
            }
        }
        let mut flags =
            Vec::from_iter((own != MAIN).then(|| Argument::Flag("--from", own.as_str().into())));
        for (index, edge) in node.edges.iter().enumerate() {
            let queues: Vec<_> =
                edge.destinations.iter().map(|next| queue_of[next].as_str()).collect();
            flags.extend(flag_for(node, edge, index == 0, &own, &queues.join(",")));
        }
        all.push(flags);
    }
    all
}

/// Names each queue after what is in it.
struct Names<'a> {
    nodes: &'a [Node],
    /// For each node, the edges that lead to it.
    senders: HashMap<usize, Vec<(&'a Node, &'a OutEdge)>>,
    /// For each node, the most stages that a FlowFile can pass from there on.
    lengths: HashMap<usize, usize>,
    taken: HashSet<String>,
}

impl<'a> Names<'a> {
    fn new(nodes: &'a [Node], order: &[usize]) -> Self {
        let mut senders = HashMap::<_, Vec<_>>::new();
        for node in order.iter().map(|at| &nodes[*at]) {
            for edge in &node.edges {
                edge.destinations
                    .iter()
                    .for_each(|it| senders.entry(*it).or_default().push((node, edge)));
            }
        }
        let mut lengths = HashMap::new();
        for at in order.iter().rev() {
            let longest = nodes[*at].onward().map(|next| lengths[&next]).max();
            lengths.insert(*at, longest.unwrap_or(0) + 1);
        }
        Names { nodes, senders, lengths, taken: HashSet::from([MAIN.to_owned()]) }
    }

    /// What kind of result it holds, or else where its FlowFiles are bound.
    fn claim_for(&mut self, reader: usize) -> String {
        let (senders, purpose) =
            (&self.senders[&reader], format!("for_{}", self.end_of(reader).name));
        let mut kinds: Vec<_> = senders.iter().map(|(_, edge)| kind_of(edge)).collect();
        kinds.dedup();
        if self.nodes[reader].name == KEEPER {
            return claim("to_keep", &mut self.taken);
        }
        if senders.iter().all(|(_, edge)| edge.is_failure) && kinds.len() > 1 {
            kinds = vec![Some("failed".to_owned())];
        }
        let name = match (&kinds[..], &senders[..]) {
            ([Some(kind)], _) if !self.taken.contains(kind) => kind.clone(),
            ([Some(kind)], [(sender, edge)]) if edge.destinations.len() == 1 => {
                format!("{}_{kind}", sender.name)
            }
            ([Some(kind)], _) => format!("{kind}_{purpose}"),
            _ => purpose,
        };
        claim(&name, &mut self.taken)
    }

    /// The last node of the line that starts at `at`, before it forks or joins another.
    fn end_of(&self, mut at: usize) -> &'a Node {
        loop {
            let node = &self.nodes[at];
            let [next] = Vec::from_iter(node.onward())[..] else { return node };
            // A log at the end says nothing of what the line is for.
            let is_last_log = self.nodes[next].name == "log" && self.lengths[&next] == 1;
            if is_last_log || node.step.is_sink || self.senders[&next].len() > 1 {
                return node;
            }
            at = next;
        }
    }
}

/// A word for what takes `edge`, unless that is just the command's result.
fn kind_of(edge: &OutEdge) -> Option<String> {
    match edge.relationship.as_str() {
        "failure" => Some("failed".to_owned()),
        "no-retry" => Some("refused".to_owned()),
        "retry" => Some("to_retry".to_owned()),
        _ if let Some(label) = &edge.label => Some(short_slug(label, "route")),
        "matched" if edge.default == Routing::Stays => None,
        name if edge.default != Routing::Stays || name == "unmatched" => {
            Some(short_slug(name, "route"))
        }
        _ => None,
    }
}

fn flag_for(
    node: &Node,
    edge: &OutEdge,
    is_main: bool,
    own: &str,
    queues: &str,
) -> Option<Argument> {
    let name = edge.relationship.as_str();
    match edge.default {
        _ if node.step.is_sink && is_main && queues.is_empty() => None,
        _ if node.step.is_sink && is_main && queues == own => Some(Argument::Switch("--tee")),
        Routing::Stays | Routing::OwnQueue if queues.is_empty() => {
            Some(Argument::Flag("--terminate", name.into()))
        }
        _ if queues.is_empty() => None,
        Routing::Stays if queues == own => None,
        Routing::OwnQueue if queues == name => None,
        _ if is_main => Some(Argument::Flag("--to", queues.into())),
        _ => Some(Argument::Flag("--to", format!("{name}={queues}").into())),
    }
}
