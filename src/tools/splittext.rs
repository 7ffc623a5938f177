//! `splittext`.
