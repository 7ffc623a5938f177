//! Reads a bulk reply, and the errors in it.

use std::fmt;

use serde::Deserialize;
use serde_json::Value;

/// Keeps every item's place, and cuts the reply to a fraction. Commas and stars are encoded, since
/// signers disagree on whether to sign them as sent.
pub const FILTER: &str = "filter_path=errors%2Citems.%2A.status%2Citems.%2A.result%2C\
                          items.%2A.error%2Citems.%2A.failure_store";

#[derive(Deserialize)]
struct BulkReply {
    items: Vec<Named>,
}

#[derive(Deserialize)]
struct Named {
    #[serde(alias = "create", alias = "update", alias = "delete")]
    index: Item,
}

#[derive(Deserialize)]
pub struct Item {
    pub status: u16,
    pub result: Option<Done>,
    pub error: Option<Value>,
    pub failure_store: Option<String>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Done {
    Noop,
    #[serde(other)]
    Something,
}

/// An item for each of the `sent` documents, or else why the reply cannot be trusted.
pub fn items(body: &[u8], sent: usize) -> Result<impl Iterator<Item = Item>, String> {
    let reply: BulkReply = serde_json::from_slice(body)
        .map_err(|error| format!("the reply is unreadable: {error}"))?;
    if reply.items.len() != sent {
        return Err(format!("the reply accounts for {} of {sent} documents", reply.items.len()));
    }
    Ok(reply.items.into_iter().map(|named| named.index))
}

/// The `error` of a request or of an item.
pub struct ServerError {
    pub kind: String,
    /// The reasons, from the outermost to the root.
    pub causes: Vec<String>,
    /// A processor of an ingest pipeline raised it.
    pub is_from_processor: bool,
    /// The most bytes that a circuit breaker allows.
    pub bytes_limit: Option<u64>,
}

impl ServerError {
    pub fn of_request(body: &[u8]) -> Option<Self> {
        Some(Self::of(serde_json::from_slice::<Value>(body).ok()?.get("error")?))
    }

    pub fn of(error: &Value) -> Self {
        const LONGEST_CAUSE: usize = 500;
        let text = |value: &Value| {
            value.as_str().map(|text| text.chars().take(LONGEST_CAUSE).collect::<String>())
        };
        let chain = std::iter::successors(Some(error), |error| error.get("caused_by"));
        let mut causes: Vec<_> =
            chain.filter_map(|error| text(&error["reason"]).or_else(|| text(error))).collect();
        causes.dedup();
        ServerError {
            kind: text(&error["type"]).unwrap_or_else(|| "error".to_owned()),
            causes,
            is_from_processor: !error["header"]["processor_type"].is_null(),
            bytes_limit: error["bytes_limit"].as_u64(),
        }
    }
}

impl fmt::Display for ServerError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.kind)?;
        self.causes.iter().try_for_each(|cause| write!(f, ": {cause}"))
    }
}
