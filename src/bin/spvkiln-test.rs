//! The test runner. It loads Vulkan, so unlike the compiler it is linked dynamically.

// build/environment.rs says what this is for.
extern crate spvkiln_hook;
spvkiln_hook::erase_build_environment!();

#[global_allocator]
static ALLOCATOR: spvkiln::cli::runner::Allocator = spvkiln::cli::runner::ALLOCATOR;

fn main() -> std::process::ExitCode {
    spvkiln::cli::runner::main()
}
