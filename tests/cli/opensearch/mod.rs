//! Flows against a real server. They are ignored by `cargo test`; scripts/test-live runs them.

mod kills;
mod loading;
mod node;
mod pressure;

/// The flow that docs/cron.md prints, with more flags for `es-put`.
fn cron_flow(flags: &str) -> String {
    format!(
        r"getfile in --filter '[^\.].*\.csv$' --receipts | csv2json | splitjson |
          es-put --index '${{index_type}}' {flags} | ackfile in --move-to done"
    )
}
