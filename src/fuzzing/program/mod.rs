//! Writes a random shader whose every result is defined. Its choices come from a fuzzer's bytes.

mod expressions;
mod statements;
mod whole;
mod writer;

pub use self::whole::RandomProgram;
