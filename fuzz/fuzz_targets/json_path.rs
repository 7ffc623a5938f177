#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| flowfile_tools::fuzzing::json_path(input));
