#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| _ = spvkiln::fuzzing::module(bytes));
