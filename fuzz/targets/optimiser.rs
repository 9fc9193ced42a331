#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    spvkiln::fuzzing::optimiser(bytes);
});
