#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| popscape_fuzz::parsers::raw(bytes));
