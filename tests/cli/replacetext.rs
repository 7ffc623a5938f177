//! `replacetext`.
