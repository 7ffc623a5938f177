//! Arranges the translated processors as pipelines, one for each connected part of the flow.

mod nodes;
mod queues;

use std::cmp::Reverse;
use std::path::PathBuf;

use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

pub use nodes::knows;

use super::account::Account;
use super::declaration::Catalog;
use super::step::{Argument, Settling, Step};
use super::translate::{Unit, keep_in};
use super::variables::Variables;
use super::word::Word;
use nodes::Node;

/// The variable that every command reads for `--failure`.
pub const FAILURE_FOLDER: &str = "FLOWFILE_FAILURE";

pub struct Stage {
    pub comments: Vec<String>,
    pub step: Step,
    pub queue_flags: Vec<Argument>,
}

pub struct Pipeline {
    pub sources: Vec<Stage>,
    /// The last is `ackfile`.
    pub stages: Vec<Stage>,
}

pub fn arrange(
    units: &[Unit],
    catalog: Catalog,
    variables: &mut Variables,
    account: &mut Account,
) -> Vec<Pipeline> {
    let failures = variables.with_default(FAILURE_FOLDER, "failed");
    let mut nodes = nodes::of(units, catalog, account);
    let mut parts = connected_parts(&nodes);
    let mut pipelines = Vec::new();
    while let Some(mut part) = next_part(&mut parts, &nodes, variables) {
        keep_dropped_failures(&mut nodes, &mut part, &failures, catalog);
        let order = in_flow_order(&nodes, &part);
        let queue_flags = queues::flags(&nodes, &order);
        let mut stages: Vec<_> = (order.iter().zip(queue_flags))
            .map(|(at, queue_flags)| Stage {
                comments: nodes[*at].comments.clone(),
                step: nodes[*at].step.clone(),
                queue_flags,
            })
            .collect();
        let count = order.iter().filter(|at| nodes[**at].is_source).count();
        let mut sources: Vec<_> = stages.drain(..count).collect();
        let step = settle(&mut sources, pipelines.len(), variables, account);
        stages.push(Stage { comments: Vec::new(), step, queue_flags: Vec::new() });
        pipelines.push(Pipeline { sources, stages });
    }
    pipelines
}

/// Takes the first of `parts` that reads no folder which another writes to, or else the first.
fn next_part(
    parts: &mut Vec<Vec<usize>>,
    nodes: &[Node],
    variables: &Variables,
) -> Option<Vec<usize>> {
    let path = |word: &Word| {
        variables.default_of(word).map(|it| PathBuf::from(it.trim_start_matches("./")))
    };
    let steps = parts
        .iter()
        .enumerate()
        .flat_map(|(part, members)| members.iter().map(move |at| (part, &nodes[*at].step)));
    let written: Vec<_> = steps
        .filter_map(|(part, step)| Some((part, path(step.target_folder.as_ref()?)?)))
        .collect();
    let is_ready = |own: &usize| {
        let mut read =
            parts[*own].iter().filter_map(|at| path(&nodes[*at].step.folder.as_ref()?.0));
        !read.any(|read| {
            written.iter().any(|(part, folder)| part != own && folder.starts_with(&read))
        })
    };
    let next = (0..parts.len()).find(is_ready).unwrap_or(0);
    (next < parts.len()).then(|| parts.remove(next))
}

fn connected_parts(nodes: &[Node]) -> Vec<Vec<usize>> {
    let mut sets = UnionFind::new(nodes.len());
    for (at, node) in nodes.iter().enumerate() {
        node.destinations().for_each(|next| _ = sets.union(at, next));
    }
    let (mut is_reached, mut parts) = (vec![false; nodes.len()], IndexMap::<_, Vec<_>>::new());
    for (at, node) in nodes.iter().enumerate() {
        if node.is_source || is_reached[at] {
            node.destinations().for_each(|next| is_reached[next] = true);
            parts.entry(sets.find(at)).or_default().push(at);
        }
    }
    parts.into_values().collect()
}

/// A failure that is sent on counts as handled. If its branch only logs it, it is kept as well.
fn keep_dropped_failures(
    nodes: &mut Vec<Node>,
    part: &mut Vec<usize>,
    folder: &Word,
    catalog: Catalog,
) {
    let (keeper, mut delivers, mut is_needed) = (nodes.len(), vec![false; nodes.len()], false);
    for &at in part.iter().rev() {
        let goes_on = nodes[at]
            .edges
            .iter()
            .filter(|it| !it.is_failure)
            .flat_map(|it| &it.destinations)
            .any(|next| delivers[*next]);
        delivers[at] = nodes[at].step.is_sink || nodes[at].is_stub || goes_on;
        for edge in
            nodes[at].edges.iter_mut().filter(|it| it.is_failure && !it.destinations.is_empty())
        {
            if !edge.destinations.iter().any(|next| delivers[*next]) {
                edge.destinations.push(keeper);
                is_needed = true;
            }
        }
    }
    if is_needed {
        let comments = vec!["Keep the failures that the flow dropped".to_owned()];
        nodes.push(Node { comments, ..Node::new(keep_in(folder.clone()), "dropped", catalog) });
        part.push(keeper);
    }
}

/// Sources come first. After a fork come the side branches, then the main line, and then what
/// handles failures.
fn in_flow_order(nodes: &[Node], part: &[usize]) -> Vec<usize> {
    let mut waiting_for = vec![0; nodes.len()];
    part.iter().flat_map(|at| nodes[*at].destinations()).for_each(|next| waiting_for[next] += 1);
    let mut ready: Vec<_> = part.iter().rev().copied().filter(|at| nodes[*at].is_source).collect();
    let (mut after_sources, mut failures, mut order) = (Vec::new(), Vec::new(), Vec::new());
    while let Some(at) = ready.pop().or_else(|| after_sources.pop()).or_else(|| failures.pop()) {
        order.push(at);
        let mut edges: Vec<_> = nodes[at].edges.iter().enumerate().collect();
        edges.sort_by_key(|(index, _)| (*index > 0, Reverse(*index)));
        for (_, edge) in edges {
            for &next in &edge.destinations {
                waiting_for[next] -= 1;
                match waiting_for[next] {
                    0 if edge.is_failure => failures.insert(0, next),
                    0 if nodes[at].is_source => after_sources.insert(0, next),
                    0 => ready.push(next),
                    _ => {}
                }
            }
        }
    }
    order
}

/// The `ackfile` for these sources. It has one way to settle, so they stay unless all agree.
fn settle(
    sources: &mut [Stage],
    pipeline: usize,
    variables: &mut Variables,
    account: &mut Account,
) -> Step {
    let mut ackfile = Step::new("ackfile");
    let mut ways = Vec::new();
    for (folder, way) in sources.iter().filter_map(|source| source.step.folder.clone()) {
        if !ackfile.words().any(|word| *word == folder) {
            ackfile.operand(folder);
        }
        ways.push(way);
    }
    ways.dedup();
    match &ways[..] {
        [] => &mut ackfile,
        [Settling::MoveAside] => {
            ackfile.flag("--move-to", variables.with_default("DONE_DIR", "done"))
        }
        [Settling::MoveTo(folder)] => ackfile.flag("--move-to", folder.clone()),
        _ => {
            if ways.len() > 1 {
                account.add(&sources[0].comments[0], "its files and those of the sources beside it all stay in place, since the flow treats them differently");
            }
            let name = if pipeline == 0 {
                "flow.state".to_owned()
            } else {
                format!("flow-{}.state", pipeline + 1)
            };
            let state = variables.with_default("STATE_FILE", name);
            for source in sources.iter_mut().filter(|source| source.step.folder.is_some()) {
                source.step.flag("--state", state.clone());
            }
            ackfile.flag("--state", state)
        }
    }
    // NiFi is done with a file even if the flow drops all of it.
    .switch("--allow-empty");
    ackfile
}
