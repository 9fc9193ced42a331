//! The compiler.

#[global_allocator]
static ALLOCATOR: spvkiln::cli::Allocator = spvkiln::cli::ALLOCATOR;

fn main() -> std::process::ExitCode {
    spvkiln::cli::main()
}
