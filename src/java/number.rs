//! Java's way of reading and printing numbers.
