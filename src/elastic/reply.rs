//! Reading a bulk reply, and telling a bad document from a server in trouble.

use std::fmt;

use serde::Deserialize;
use serde_json::Value;

/// Keeps every item's place, and cuts the reply to a seventh.
pub const FILTER: &str = "filter_path=errors,items.*.status,items.*.error,items.*.failure_store";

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
struct Item {
    status: u16,
    error: Option<Value>,
    failure_store: Option<String>,
}

/// What the server did with one document.
pub enum Judgement {
    Done,
    /// Not written, but it may be later.
    Later(String),
    /// Its id is taken, or another writer was quicker.
    Conflict(String),
    /// Its index does not exist and will not be created.
    NoIndex(String),
    Rejected(String),
    /// No document would fare better.
    Outage(String),
}

/// One judgement for each of the `sent` documents, or else why the reply cannot be trusted.
pub fn judge(body: &[u8], sent: usize) -> Result<Vec<Judgement>, String> {
    let reply: BulkReply = serde_json::from_slice(body)
        .map_err(|error| format!("the reply is unreadable: {error}"))?;
    if reply.items.len() != sent {
        return Err(format!("the reply accounts for {} of {sent} documents", reply.items.len()));
    }
    Ok(reply.items.into_iter().map(|named| named.index.judge()).collect())
}

impl Item {
    fn judge(self) -> Judgement {
        let error = match (&self.error, self.status) {
            _ if self.failure_store.as_deref() == Some("used") => {
                return Judgement::Rejected(
                    "the server put it in the data stream's failure store".to_owned(),
                );
            }
            // Deleting what is not there has the wanted result.
            (None, 200..300 | 404) => return Judgement::Done,
            (None, status) => ServerError { kind: format!("status {status}"), causes: Vec::new() },
            (Some(error), _) => ServerError::of(error),
        };
        let reason = error.to_string();
        match (self.status, error.kind.as_str()) {
            // The disk-full block is a 429, but lasts until someone lifts it.
            (401 | 403, _) | (_, "cluster_block_exception" | "index_closed_exception") => {
                Judgement::Outage(reason)
            }
            (429 | 502..=504, _) => Judgement::Later(reason),
            (500, _) if error.is_storage_trouble() => Judgement::Later(reason),
            (409, _) => Judgement::Conflict(reason),
            (_, "index_not_found_exception") => Judgement::NoIndex(reason),
            (_, "routing_missing_exception") => {
                Judgement::Rejected(format!("{reason}; see --routing"))
            }
            _ if error.mentions("Field [_id] is a metadata field") => {
                Judgement::Rejected(format!("{reason}; --id-field _id takes it as the id"))
            }
            _ => match error.faulty_setting() {
                Some(advice) => Judgement::Outage(format!("{reason}; {advice}")),
                None => Judgement::Rejected(reason),
            },
        }
    }
}

/// The `error` of a request or of an item.
pub struct ServerError {
    pub kind: String,
    /// The reasons, from the outermost to the root.
    causes: Vec<String>,
}

impl ServerError {
    pub fn of_request(body: &[u8]) -> Option<Self> {
        Some(Self::of(serde_json::from_slice::<Value>(body).ok()?.get("error")?))
    }

    fn of(error: &Value) -> Self {
        const LONGEST_CAUSE: usize = 500;
        let text = |value: &Value| {
            value.as_str().map(|text| text.chars().take(LONGEST_CAUSE).collect::<String>())
        };
        let chain = std::iter::successors(Some(error), |error| error.get("caused_by"));
        let mut causes: Vec<_> =
            chain.filter_map(|error| text(&error["reason"]).or_else(|| text(error))).collect();
        causes.dedup();
        ServerError { kind: text(&error["type"]).unwrap_or_else(|| "error".to_owned()), causes }
    }

    fn mentions(&self, words: &str) -> bool {
        self.causes.iter().any(|cause| cause.contains(words))
    }

    /// A request that the server would refuse even with nothing else to do.
    pub fn exceeds_indexing_memory(&self) -> bool {
        self.kind.ends_with("rejected_execution_exception") && self.mentions("all_bytes=0,")
    }

    /// A whole request fails like this only for what is in one of its entries.
    pub fn is_about_a_document(&self) -> bool {
        self.kind.contains("pars") || self.kind == "action_request_validation_exception"
    }

    fn is_storage_trouble(&self) -> bool {
        ["i_o_", "io_exception", "translog", "engine", "node_", "transport", "already_closed"]
            .iter()
            .any(|word| self.kind.contains(word))
            || self.mentions("No space left on device")
    }

    /// The server reports these item by item, with no type of their own.
    fn faulty_setting(&self) -> Option<&'static str> {
        if !matches!(self.kind.as_str(), "illegal_argument_exception" | "validation_exception") {
            return None;
        }
        let known = [
            ("only write ops with an op_type of create", "a data stream needs --op create"),
            ("pipeline with id [", "see --pipeline"),
            ("targeting data stream", "see --routing"),
            ("no write index is defined", "see --index"),
            ("shards open", "the cluster has no room for another index"),
        ];
        // Only the outermost reason: deeper ones may quote the document.
        let reason = self.causes.first()?;
        known.into_iter().find(|(words, _)| reason.contains(words)).map(|(_, advice)| advice)
    }
}

impl fmt::Display for ServerError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.kind)?;
        self.causes.iter().try_for_each(|cause| write!(f, ": {cause}"))
    }
}
