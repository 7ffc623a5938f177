//! Lines and charsets.
