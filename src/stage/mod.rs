//! The one loop that every command runs: inputs, queues, framing, failures, receipts and exit status.
//!
//! A command hands [`run`] its [`Manual`] and a constructor. The constructor turns the parsed
//! flags into a [`Tool`] and a [`Plan`], compiling whatever it can; its errors are bad usage. It
//! may also adjust the [`Common`] flags before the loop acts on them. The loop then gives the tool
//! one [`Item`] after another, with an [`Output`] for the results.
//!
//! A command that works on several FlowFiles at once uses [`run_batching`], and one that makes
//! FlowFiles [`run_source`].

mod body;
mod emitter;
mod envelope;
mod input;
mod item;
mod ledger;
mod open;
mod output;
mod plan;
mod pump;
pub mod receipt;
mod tool;
mod wiring;

use std::process::ExitCode;
use std::time::Instant;

pub use body::Text;
pub use emitter::Emitter;
pub use envelope::{DELIVERED, Origin, put_in_queue, without_this_run};
pub use input::is_stream;
pub use item::Item;
pub use ledger::{Claim, Target};
pub use open::Open;
pub use output::{Children, Output, Part};
pub use plan::{Framing, Input, Plan, Receipts};
pub use receipt::{Count, Mark};
pub use tool::{Batching, Drain, Error, Outcome, Result, Source, Tool};

use crate::cli::exit::{Status, abort, print, refuse};
pub use crate::cli::routes::Role;
use crate::cli::{Common, Manual, args};
use pump::{Pump, Worker};

/// Runs a filter or a sink from its arguments to its exit status.
pub fn run<A: clap::Args, T: Tool>(
    manual: &Manual,
    build: impl FnOnce(A, &mut Common) -> anyhow::Result<(T, Plan)>,
) -> ExitCode {
    drive(manual, build, |tool, open, common, plan| {
        let result = Pump::new(Worker::Tool(tool), open, common, plan).run();
        (result, tool.summary())
    })
}

pub fn run_batching<A: clap::Args, T: Batching>(
    manual: &Manual,
    build: impl FnOnce(A, &mut Common) -> anyhow::Result<(T, Plan)>,
) -> ExitCode {
    drive(manual, build, |tool, open, common, plan| {
        let result = Pump::new(Worker::Batching(tool), open, common, plan).run();
        (result, tool.summary())
    })
}

pub fn run_source<A: clap::Args, T: Source>(
    manual: &Manual,
    build: impl FnOnce(A, &mut Common) -> anyhow::Result<(T, Plan)>,
) -> ExitCode {
    drive(manual, build, |source, open, _, _| (Emitter::run(source, &mut open.out), None))
}

/// `work` gives how the run ended, and the command's own closing line if it has one.
fn drive<A: clap::Args, T>(
    manual: &Manual,
    build: impl FnOnce(A, &mut Common) -> anyhow::Result<(T, Plan)>,
    work: impl FnOnce(&mut T, &mut Open, &Common, &Plan) -> (anyhow::Result<()>, Option<String>),
) -> ExitCode {
    let (flags, mut common) = match args::parse::<A, Common>(manual) {
        args::Request::Print(text) => return print(manual, &text).into(),
        args::Request::Run(flags, common) => (flags, common),
    };
    let prepared = build(flags, &mut common).and_then(|(command, mut plan)| {
        let routes = plan.complete(manual, &common)?;
        Ok((command, plan, routes))
    });
    let (mut command, plan, routes) = match prepared {
        Ok(prepared) => prepared,
        Err(mistake) => return refuse(manual.name, &mistake).into(),
    };
    let mut open = match Output::new(manual.name, &common, &plan, routes) {
        Ok(out) => Open::new(out),
        Err(error) => return abort(manual.name, &error.into()).into(),
    };
    let started = Instant::now();
    let (result, summary) = work(&mut command, &mut open, &common, &plan);
    open.out.end_run(result.is_ok(), summary, started.elapsed());
    match result {
        Err(cause) => abort(manual.name, &cause),
        Ok(()) if open.report().failures() > 0 => Status::SomeFailed,
        Ok(()) => Status::Success,
    }
    .into()
}
