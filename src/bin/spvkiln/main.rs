//! The compiler.
//!
//! mimalloc replaces `malloc` in whatever names it, which speeds up the C++ compiler. So only this program does, and
//! not the library: `spvkiln-test` must leave a driver the system's allocator.

mod heap;

use mimalloc::MiMalloc;
use spvkiln::cli::{self, Counting};

#[global_allocator]
static ALLOCATOR: Counting<MiMalloc> = Counting(MiMalloc);

fn main() -> std::process::ExitCode {
    cli::provide_heaps(|| Box::new(heap::FreshHeap::enter()));
    cli::main()
}
