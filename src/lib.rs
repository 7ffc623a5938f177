//! Apache NiFi's everyday data flows as small Unix commands.

mod elastic;
mod expression;
mod flowfile;
mod java;
mod json;
mod stage;
mod table;
mod text;
#[doc(hidden)]
pub mod tools;
