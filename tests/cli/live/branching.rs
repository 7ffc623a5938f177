//! SIGKILL for each stage of a flow that branches and merges.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use serde_json::{Value, json};

use super::kills::kill_one_stage;
use super::node::Node;
use crate::support::Sandbox;

const STAGES: [&str; 10] = [
    "getfile in --receipts",
    "csv2json",
    "splitjson",
    "evaluatejsonpath 'n=$.n'",
    "routeonattribute --when 'odd=${n:mod(2):equals(1)}'",
    r"mergecontent --max-entries 6 --demarcator '\n'",
    r"mergecontent --from odd --max-entries 6 --demarcator '\n'",
    "es-put --index branched --batch-size 6",
    "putfile out --from odd",
    "ackfile in --move-to done",
];
const RUNS: usize = 200;
const FILES_PER_RUN: usize = 9;

/// Every third file fills bins by itself. The others share theirs.
fn rows_of(file: usize) -> usize {
    [26, 2, 4][file % 3]
}

/// The rows of each stored bin, as file and row.
fn bins(documents: impl Iterator<Item = (String, Value)>) -> Vec<Vec<(usize, usize)>> {
    let mut bins = BTreeMap::<_, Vec<_>>::new();
    for (bin, row) in documents {
        let number = |name: &str| row[name].as_str().unwrap().parse().unwrap();
        bins.entry(bin).or_default().push((number("file"), number("n")));
    }
    bins.into_values().collect()
}

#[test]
#[ignore = "needs OpenSearch"]
fn no_kill_loses_a_row_and_only_sources_that_shared_a_bin_are_doubled() {
    let (node, sandbox) = (Node::shared(), Sandbox::new());
    node.set_up(
        "PUT /branched",
        json!({"mappings": {"dynamic": false, "_source": {"excludes": ["padding"]}}}),
    );
    let mut written = 0;
    let mut top_up = || {
        for _ in sandbox.files("in").len()..FILES_PER_RUN {
            // The padding fills the pipes, so that the first stages live as long as the last.
            let padding = "p".repeat(20_000);
            let rows: String =
                (0..rows_of(written)).map(|n| format!("{written},{n},{padding}\n")).collect();
            sandbox.write_old(format!("in/{written:05}.csv"), format!("file,n,padding\n{rows}"));
            written += 1;
        }
    };
    let whole_run = || {
        let started = Instant::now();
        node.script(&sandbox, &STAGES.join(" | ")).run().ok();
        started.elapsed()
    };
    let span = [(); 3].map(|()| (top_up(), whole_run()).1).into_iter().min().unwrap();
    let (mut random, mut hits) = (fastrand::Rng::with_seed(11), [0; STAGES.len()]);
    for stage in (0..STAGES.len()).cycle().take(RUNS) {
        top_up();
        let moment = span.mul_f64(random.f64() * (stage + 1) as f64 / STAGES.len() as f64);
        hits[stage] +=
            usize::from(kill_one_stage(&node, &sandbox, &STAGES, stage, moment).status > 1);
    }
    whole_run();
    assert_eq!((sandbox.files("in").len(), sandbox.files("done").len()), (0, written));
    assert!(sandbox.files("errors").is_empty() && !hits.contains(&0), "{hits:?}");

    let files = sandbox.files("out");
    assert!(!files.iter().any(|name| name.starts_with('.')), "a draft is left");
    let stored = bins(files.into_iter().flat_map(|name| {
        let text = sandbox.text(format!("out/{name}"));
        text.lines()
            .map(|line| (name.clone(), serde_json::from_str(line).unwrap()))
            .collect::<Vec<_>>()
    }));
    let indexed = bins(node.documents("branched").into_iter().map(|row| (String::new(), row)));
    let mut copies = BTreeMap::<_, usize>::new();
    stored.iter().chain(&indexed).flatten().for_each(|row| *copies.entry(*row).or_default() += 1);
    assert_eq!(copies.len(), (0..written).map(rows_of).sum::<usize>());
    let shared = stored.iter().filter(|bin| bin.iter().any(|row| row.0 != bin[0].0));
    let shared: BTreeSet<_> = shared.flatten().collect();
    let doubled: Vec<_> =
        copies.iter().filter(|(_, count)| **count > 1).map(|(row, _)| row).collect();
    for row @ (file, n) in &doubled {
        // The index does not tell bins apart, but only the last row of a large file can share one.
        let could_share = rows_of(*file) < 12 || *n >= 24;
        assert!(could_share && (n % 2 == 0 || shared.iter().any(|it| it.0 == *file)), "{row:?}");
    }
    println!(
        "kills that cut a run short, by stage: {hits:?}; {} of {} rows doubled",
        doubled.len(),
        copies.len()
    );
}
