//! Java's date patterns.
