//! Times reading and writing modules through the representation, against the time that glslang takes to make them.
//!
//! Usage: cargo bench --features internals --bench representation -- SRC... [build's flags] [--built OUT]

#[global_allocator]
static ALLOCATOR: spvkiln::cli::Allocator = spvkiln::cli::ALLOCATOR;

fn main() -> std::process::ExitCode {
    spvkiln::cli::benchmark_representation()
}
