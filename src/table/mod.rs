//! CSV as people save it.
