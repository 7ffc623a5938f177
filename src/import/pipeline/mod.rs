//! Arranges the translated processors as pipelines, one for each connected part of the flow and
//! each schedule in it.

mod nodes;
mod queues;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};
use petgraph::unionfind::UnionFind;

pub use nodes::knows;

use super::account::Account;
use super::declaration::Catalog;
use super::script::schedule::Schedule;
use super::step::{Argument, Settling, Step};
use super::translate::{Unit, keep_in};
use super::variables::Variables;
use super::word::Word;
use crate::cli::Routing;
use nodes::{Node, OutEdge};

/// The variable that every command reads for `--failure`.
pub const FAILURE_FOLDER: &str = "FLOWFILE_FAILURE";

/// The name of the stage that keeps the failures which a flow drops.
const KEEPER: &str = "keeping";

pub struct Stage {
    /// That of its processor.
    pub name: String,
    pub group: usize,
    pub comments: Vec<String>,
    pub step: Step,
    pub queue_flags: Vec<Argument>,
}

pub struct Pipeline {
    pub schedule: Schedule,
    pub sources: Vec<Stage>,
    pub stages: Vec<Stage>,
    pub ackfile: Step,
}

pub fn arrange(
    units: &[Unit],
    catalog: Catalog,
    variables: &mut Variables,
    account: &mut Account,
) -> Vec<Pipeline> {
    let failures = variables.with_default(FAILURE_FOLDER, "failed");
    let mut nodes = nodes::of(units, catalog, account);
    let mut parts = Vec::new();
    for mut connected in connected_parts(&nodes) {
        join_keepers(&mut nodes, &mut connected);
        keep_dropped_failures(&mut nodes, &mut connected, &failures, catalog);
        parts.extend(by_schedule(&nodes, &connected, account));
    }
    let mut pipelines = Vec::new();
    while let Some(part) = next_part(&mut parts, &nodes, variables) {
        let order = in_flow_order(&nodes, &part);
        let mut stages: Vec<_> = (order.iter().zip(queues::flags(&nodes, &order)))
            .map(|(at, queue_flags)| {
                let Node { name, group, comments, step, .. } = &nodes[*at];
                let (name, comments, step) = (name.clone(), comments.clone(), step.clone());
                Stage { name, group: *group, comments, step, queue_flags }
            })
            .collect();
        let count = order.iter().filter(|at| nodes[**at].is_source()).count();
        let mut sources: Vec<_> = stages.drain(..count).collect();
        let ackfile = settle(&mut sources, pipelines.len(), variables, account);
        let schedule = nodes[order[0]].schedule.clone().expect("a part starts with a source");
        pipelines.push(Pipeline { schedule, sources, stages, ackfile });
    }
    pipelines
}

/// For each schedule in a connected part, its sources with all that they lead to.
fn by_schedule(nodes: &[Node], connected: &[usize], account: &mut Account) -> Vec<Vec<usize>> {
    let schedules: IndexSet<_> =
        connected.iter().filter_map(|at| nodes[*at].schedule.as_ref()).collect();
    let part_for = |schedule| {
        reached(nodes, connected.iter().copied(), |node| node.schedule.as_ref() == Some(schedule))
    };
    let parts: Vec<_> = schedules.into_iter().map(part_for).collect();
    for at in connected.iter().filter(|at| nodes[**at].step.command == "mergecontent") {
        if parts.iter().filter(|part| part.contains(at)).count() > 1 {
            account.add(&nodes[*at].name, "what comes on different schedules is merged apart");
        }
    }
    parts
}

/// Those of `among`, which are in order, that are a start or that one leads to.
fn reached(
    nodes: &[Node],
    among: impl Iterator<Item = usize>,
    is_start: impl Fn(&Node) -> bool,
) -> Vec<usize> {
    let (mut is_reached, mut all) = (vec![false; nodes.len()], Vec::new());
    for at in among {
        if is_reached[at] || is_start(&nodes[at]) {
            nodes[at].destinations().for_each(|next| is_reached[next] = true);
            all.push(at);
        }
    }
    all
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
    let mut parts = IndexMap::<_, Vec<_>>::new();
    for at in reached(nodes, 0..nodes.len(), Node::is_source) {
        parts.entry(sets.find(at)).or_default().push(at);
    }
    parts.into_values().collect()
}

/// Of the stages that keep FlowFiles in one folder, the last is enough.
fn join_keepers(nodes: &mut [Node], part: &mut Vec<usize>) {
    let folder_of = |at: &usize| {
        let step = &nodes[*at].step;
        step.value_of("--keep").filter(|_| step.command == "flowcat").cloned()
    };
    let last: HashMap<_, _> = part.iter().filter_map(|at| Some((folder_of(at)?, *at))).collect();
    let heirs: HashMap<_, _> =
        part.iter().filter_map(|at| Some((*at, last[&folder_of(at)?]))).collect();
    part.retain(|at| heirs.get(at).is_none_or(|heir| heir == at));
    for at in part {
        for edge in &mut nodes[*at].edges {
            edge.destinations =
                edge.destinations.iter().map(|it| *heirs.get(it).unwrap_or(it)).collect();
        }
    }
}

/// A failure that is sent on counts as handled. If its branch only logs it, it is kept as well.
fn keep_dropped_failures(
    nodes: &mut Vec<Node>,
    part: &mut Vec<usize>,
    folder: &Word,
    catalog: Catalog,
) {
    let (keeper, mut delivers, mut is_needed) = (nodes.len(), vec![false; nodes.len()], false);
    let handles_failures =
        |it: &Node| it.edges.iter().any(|it| it.is_failure && !it.destinations.is_empty());
    let handled =
        part.iter().map(|at| &nodes[*at]).filter(|it| !it.step.is_sink && handles_failures(it));
    let handled: IndexSet<_> = handled.map(|it| it.kind.clone()).collect();
    for &at in part.iter().rev() {
        let goes_on = nodes[at].onward().any(|next| delivers[next]);
        delivers[at] = nodes[at].step.is_sink || nodes[at].is_stub || goes_on;
        // With no flag, a command keeps its own failures and fails the run. But if the flow handles
        // the failures of another processor of this type, it drops these on purpose. They then go
        // to the keeper, which raises no alarm.
        let is_meant = handled.contains(&nodes[at].kind)
            && !nodes[at].is_source()
            && !handles_failures(&nodes[at]);
        let is_sent = |it: &OutEdge| {
            is_meant && it.relationship == "failure"
                || !it.destinations.is_empty()
                || it.default != Routing::Unused
        };
        for edge in nodes[at].edges.iter_mut().filter(|it| it.is_failure && is_sent(it)) {
            if !edge.destinations.iter().any(|next| delivers[*next]) {
                edge.destinations.insert(keeper);
                is_needed = true;
            }
        }
    }
    if is_needed {
        let comments = vec!["Keep the failures that the flow dropped".to_owned()];
        let group = nodes[part[0]].group;
        nodes.push(Node { comments, group, ..Node::new(keep_in(folder.clone()), KEEPER, catalog) });
        part.push(keeper);
    }
}

/// Sources come first. After a fork come the side branches, then the main line, and then what
/// handles failures. A process group is finished before another is begun, where that can be.
fn in_flow_order(nodes: &[Node], part: &[usize]) -> Vec<usize> {
    let mut waiting_for = vec![0; nodes.len()];
    part.iter().flat_map(|at| nodes[*at].destinations()).for_each(|next| waiting_for[next] += 1);
    let mut ready: Vec<_> =
        part.iter().rev().copied().filter(|at| nodes[*at].is_source()).collect();
    let (mut after_sources, mut failures, mut order) = (Vec::new(), Vec::new(), Vec::new());
    loop {
        let last = order.last().map(|at: &usize| &nodes[*at]).filter(|it| !it.is_source());
        let is_near = |at: &usize| last.is_some_and(|last| last.group == nodes[*at].group);
        let mut lists = [&mut ready, &mut after_sources, &mut failures];
        let near =
            lists.iter_mut().find_map(|list| Some(list.remove(list.iter().rposition(is_near)?)));
        let Some(at) = near.or_else(|| lists.into_iter().find_map(Vec::pop)) else { break };
        order.push(at);
        let mut edges: Vec<_> = nodes[at].edges.iter().enumerate().collect();
        edges.sort_by_key(|(index, _)| (*index > 0, Reverse(*index)));
        for (_, edge) in edges {
            for &next in &edge.destinations {
                waiting_for[next] -= 1;
                match waiting_for[next] {
                    0 if edge.is_failure => failures.insert(0, next),
                    0 if nodes[at].is_source() => after_sources.insert(0, next),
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
    let leaves_files = !matches!(&ways[..], [] | [Settling::MoveAside | Settling::MoveTo(_)]);
    match &ways[..] {
        [Settling::MoveAside] => {
            _ = ackfile.flag("--move-to", variables.with_default("DONE_DIR", "done"))
        }
        [Settling::MoveTo(folder)] => _ = ackfile.flag("--move-to", folder.clone()),
        [] | [Settling::Leave] => {}
        _ => account.add(
            &sources[0].name,
            "its files and those of the sources beside it all stay in place, since the flow \
             treats them differently",
        ),
    }
    let has_state = |step: &Step| step.has_cursor || step.folder.is_some() && leaves_files;
    if sources.iter().any(|source| has_state(&source.step)) {
        let name = match pipeline {
            0 => "flow.state".to_owned(),
            _ => format!("flow-{}.state", pipeline + 1),
        };
        let state = variables.with_default("STATE_FILE", name);
        for source in sources.iter_mut().filter(|source| has_state(&source.step)) {
            source.step.flag("--state", state.clone());
        }
        ackfile.flag("--state", state);
    }
    // NiFi is done with a file even if the flow drops all of it.
    ackfile.switch("--allow-empty");
    ackfile
}
