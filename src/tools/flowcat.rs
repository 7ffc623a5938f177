//! `flowcat`.
