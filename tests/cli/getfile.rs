//! `getfile`.
