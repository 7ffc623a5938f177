//! `es-put`.
