//! Notices splits that replace each other because `--id` gives them one id.
//!
//! Two splits may rightly share an id, so they are sent. If all of a family do, `--id` is taken to
//! be mistaken, and their source stays.

use super::destination::Destination;
use crate::stage::{Item, Output};

const ADVICE: &str = "--id reads attributes, and --id-field reads the document";

#[derive(Default)]
pub struct Overwrites {
    /// The `fragment.identifier` and the id of the latest splits, and how many in a row had both.
    family: String,
    id: String,
    run: u64,
    has_warned: bool,
}

impl Overwrites {
    pub fn note(
        &mut self,
        item: &Item,
        id: &str,
        destination: &mut dyn Destination,
        out: &mut Output,
    ) {
        let attribute = |name| item.attributes().get(name);
        let Some(family) = attribute("fragment.identifier") else { return };
        if self.id != id || self.family != family {
            family.clone_into(&mut self.family);
            id.clone_into(&mut self.id);
            self.run = 1;
            return;
        }
        self.run += 1;
        if !std::mem::replace(&mut self.has_warned, true) {
            let warning = format!(
                "--id gives it the id of the split before, '{id}', which it replaces; {ADVICE}"
            );
            out.warn(item, warning);
        }
        if attribute("fragment.count").and_then(|count| count.parse().ok()) == Some(self.run) {
            destination
                .withhold(format!("all of its {} splits got the id '{id}'; {ADVICE}", self.run));
        }
    }
}
