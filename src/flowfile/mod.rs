//! The FlowFile.

mod scope;

pub use scope::{RESERVED_PREFIX, Scope};
