//! The one loop that every command runs: inputs, framing, failures, receipts and exit status.
//!
//! A command hands [`run`] its [`Manual`] and a constructor. The constructor turns the parsed
//! flags into a [`Tool`] and a [`Plan`], compiling whatever it can; its errors are bad usage. The
//! loop then gives the tool one [`Item`] after another, with an [`Output`] for the results.

mod args;
pub mod atomic;
mod feed;
mod input;
pub mod interrupt;
mod item;
mod keep;
mod ledger;
pub mod listing;
pub mod manual;
mod outlet;
mod output;
mod pace;
pub mod parallel;
mod pump;
pub mod receipt;
mod report;
mod tool;
pub mod values;

use std::process::ExitCode;

pub use args::Common;
pub use item::{Body, Item};
pub use keep::is_kept_file;
pub use manual::Manual;
pub use output::{Output, Part};
pub use pace::Pace;
pub use report::printable;
pub use tool::{Batching, Error, Framing, Input, Outcome, Plan, Result, Role, Tool};

/// The exit statuses of every command.
#[derive(Clone, Copy)]
enum Status {
    Success = 0,
    SomeFailed = 1,
    BadUsage = 2,
    Aborted = 3,
}

/// Runs a command from its arguments to its exit status.
pub fn run<A: clap::Args, T: Batching>(
    manual: &Manual,
    build: impl FnOnce(A, &Common) -> anyhow::Result<(T, Plan)>,
) -> ExitCode {
    let status = match args::parse::<A>(manual) {
        args::Request::Print(text) => print(manual, &text),
        args::Request::Run(flags, common) => match build(flags, &common) {
            Ok((mut tool, plan)) => pump::run(manual.name, &common, plan, &mut tool),
            Err(mistake) => refuse(manual.name, &mistake),
        },
    };
    ExitCode::from(status as u8)
}

fn print(manual: &Manual, text: &[u8]) -> Status {
    let printed = outlet::Outlet::stdout().and_then(|outlet| {
        outlet.write(text)?;
        outlet.flush()
    });
    printed.map_or_else(|error| abort(manual.name, &error.into()), |()| Status::Success)
}

fn refuse(command: &str, mistake: &anyhow::Error) -> Status {
    report::say_lines(command, &format!("{mistake:#}"));
    Status::BadUsage
}

fn abort(command: &str, cause: &anyhow::Error) -> Status {
    report::say_lines(command, &printable(&format!("{cause:#}")));
    Status::Aborted
}
