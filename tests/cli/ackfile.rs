//! `ackfile`.
