//! What several commands need, but the loop does not.

pub mod content;
pub mod cursor;
pub mod done_marker;
pub mod file_attributes;
pub mod nifi;
pub mod null;
pub mod overwrites;
pub mod pages;
pub mod reader_tag;
pub mod records;
pub mod seams;
pub mod state;
pub mod unmatched;
pub mod unset;
pub mod watched;
