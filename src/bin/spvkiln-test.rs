//! The test runner. It loads Vulkan, so unlike the compiler it is linked dynamically.

#[global_allocator]
static ALLOCATOR: spvkiln::runner::Allocator = spvkiln::runner::ALLOCATOR;

fn main() -> std::process::ExitCode {
    spvkiln::runner::main()
}
