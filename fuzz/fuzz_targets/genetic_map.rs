#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| popscape_fuzz::parsers::genetic_map(bytes));
