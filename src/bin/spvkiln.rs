//! The compiler.

#[global_allocator]
static ALLOCATOR: spvkiln::cli::Allocator = spvkiln::cli::Allocator;

fn main() -> std::process::ExitCode {
    spvkiln::cli::main()
}
