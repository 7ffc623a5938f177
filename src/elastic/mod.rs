//! Bulk requests, replies and retries.
