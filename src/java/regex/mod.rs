//! Java's regex dialect.
