//! `updateattribute`.
