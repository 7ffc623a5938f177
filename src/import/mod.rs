//! Turns an exported NiFi flow into a shell script.
//!
//! `read` makes a [`Flow`] of the file, and `wiring` dissolves its groups, ports and funnels.
//! `translate` asks each processor's `declaration` for the commands that stand for it, `pipeline`
//! puts those in order and names their queues, and `script` writes them out.

mod account;
pub mod declaration;
mod flow;
mod pipeline;
mod read;
mod references;
mod script;
mod secrets;
mod settings;
mod step;
mod stub;
mod translate;
mod variables;
mod wiring;
mod word;

pub use account::Account;
pub use declaration::{Catalog, Command, Declaration, Effect, Input, Processor, Property, Syntax};
pub use references::stretches;
pub use settings::Settings;
pub use step::{Argument, Chain, Settling, Step};
pub use translate::arguments_for;
pub use variables::Value;
pub use wiring::Trace;
pub use word::{Word, claim, slug};

pub struct Translation {
    pub script: String,
    pub account: Account,
}

/// `group` picks one process group. An error means that `text` is no usable flow.
pub fn translate(text: &str, group: Option<&str>, catalog: Catalog) -> anyhow::Result<Translation> {
    let flow = read::flow(text, group)?;
    let wiring = wiring::Wiring::new(&flow, catalog);
    let mut variables = variables::Variables::default();
    let (units, mut account) = translate::units(&flow, &wiring, catalog, &mut variables);
    let pipelines = pipeline::arrange(&units, catalog, &mut variables, &mut account);
    let script = script::write(&flow, &units, &pipelines, &variables, &account);
    Ok(Translation { script, account })
}
