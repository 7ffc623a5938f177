//! `splitjson`.
