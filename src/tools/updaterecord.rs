//! `updaterecord`.
