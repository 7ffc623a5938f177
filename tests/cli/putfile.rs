//! `putfile`.
