//! What an expression can read from a FlowFile.

use std::borrow::Cow;

/// Attributes under this prefix carry properties and receipts across the pipe.
pub const RESERVED_PREFIX: &str = "flowfile.";

/// Named values. The environment is not part of a scope; the evaluator falls back on it.
pub trait Scope {
    /// The property or, failing that, the attribute called `name`.
    fn get(&self, name: &str) -> Option<Cow<'_, str>>;

    /// The names that attribute patterns are matched against: properties and attributes,
    /// without the reserved ones.
    fn names(&self) -> Vec<&str>;
}

/// Values that expressions read like attributes, but that nothing can set.
pub const PROPERTIES: [&str; 6] =
    ["flowFileId", "fileSize", "entryDate", "lineageStartDate", "lastQueueDate", "queueDateIndex"];

/// Refuses the names that users may not set or delete, with the reason.
pub fn check_settable(name: &str) -> anyhow::Result<()> {
    anyhow::ensure!(!name.is_empty(), "an attribute needs a name");
    anyhow::ensure!(name != "uuid", "uuid is read-only");
    anyhow::ensure!(!PROPERTIES.contains(&name), "{name} is a read-only property");
    anyhow::ensure!(
        !name.starts_with(RESERVED_PREFIX),
        "{name} cannot be set: names that start with '{RESERVED_PREFIX}' are reserved"
    );
    Ok(())
}
