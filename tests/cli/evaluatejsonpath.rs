//! `evaluatejsonpath`.
