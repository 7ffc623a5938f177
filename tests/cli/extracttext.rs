//! `extracttext`.
