//! `flow2sh`.

mod conformance;
