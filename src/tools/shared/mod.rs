//! What several commands need, but the loop does not.

pub mod done_marker;
pub mod nifi;
pub mod null;
pub mod records;
pub mod state;
pub mod unmatched;
