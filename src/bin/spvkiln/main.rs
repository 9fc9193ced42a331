//! The compiler.
//!
//! mimalloc replaces `malloc` in whatever names it, which speeds up the C++ compiler. So only this program does, and
//! not the library: `spvkiln-test` must leave a driver the system's allocator.

mod heap;
mod static_link;

use mimalloc::MiMalloc;
use spvkiln::cli::compiler::{self, Counting};

// build/environment.rs says what this is for.
extern crate spvkiln_hook;
spvkiln_hook::erase_build_environment!();

#[cfg(all(target_os = "linux", target_env = "gnu"))]
static LAYER: &[u8] = spvkiln_hook::layer!();
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
static LAYER: &[u8] = &[];

#[global_allocator]
static ALLOCATOR: Counting<MiMalloc> = Counting(MiMalloc);

fn main() -> std::process::ExitCode {
    compiler::provide_heaps(|| Box::new(heap::FreshHeap::enter()));
    compiler::main(LAYER)
}
