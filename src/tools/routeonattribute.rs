//! `routeonattribute`.
