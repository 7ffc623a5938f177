//! What every command shows its user: common flags, values, manuals and messages.

pub mod args;
pub mod exit;
pub mod listing;
pub mod manual;
pub mod queues;
pub mod report;
pub mod routes;
pub mod values;

pub use args::{Common, describe};
pub use manual::Manual;
pub use queues::{MAIN, Relationship, Routing, is_spelling_of};
pub use report::{Report, Subject, is_unprintable, printable, say_lines};
