#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| flowfile_tools::fuzzing::expression(input));
