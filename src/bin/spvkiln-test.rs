//! The test runner. It loads Vulkan, so unlike the compiler it is linked dynamically.

fn main() -> std::process::ExitCode {
    spvkiln::runner::main()
}
