//! `csv2json`.
