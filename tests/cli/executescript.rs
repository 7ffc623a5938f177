//! `executescript`.
