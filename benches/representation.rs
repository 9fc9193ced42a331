//! Times reading and writing modules through the representation, against the time that glslang takes to make them.
//!
//! Usage: cargo bench --features internals --bench representation -- SRC... [build's flags] [--built OUT]

use mimalloc::MiMalloc;
use spvkiln::cli::compiler::Counting;

#[global_allocator]
static ALLOCATOR: Counting<MiMalloc> = Counting(MiMalloc);

fn main() -> std::process::ExitCode {
    spvkiln::cli::compiler::benchmark_representation()
}
