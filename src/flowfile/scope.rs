//! What an expression can read from a FlowFile.

use std::borrow::Cow;

pub const RESERVED_PREFIX: &str = "flowfile.";

/// Whether the commands use `name` to carry properties, queues or receipts across the pipe. Other
/// names under the prefix, such as NiFi's `flowfile.retries`, are ordinary.
pub fn is_reserved(name: &str) -> bool {
    const RESERVED: [&str; 10] = [
        "bytes",
        "delivered",
        "entryDate",
        "lineageStartDate",
        "mode",
        "origin",
        "queue",
        "receipt",
        "sources",
        // For whatever later releases need.
        "tools",
    ];
    let first_word = name.strip_prefix(RESERVED_PREFIX).and_then(|rest| rest.split('.').next());
    first_word.is_some_and(|word| RESERVED.contains(&word))
}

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
    anyhow::ensure!(!is_reserved(name), "{name} cannot be set: the name is reserved");
    Ok(())
}
