//! mimalloc, which also replaces `malloc` for the C++ compiler, with the count of live bytes by which
//! the Python sandbox enforces its memory limit.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use mimalloc::MiMalloc;
use monty_types::LIVE_MEMORY;

/// Only workers count: in the parent, many threads would fight over the one counter.
static COUNTING: AtomicBool = AtomicBool::new(false);

pub struct Allocator;

impl Allocator {
    pub(super) fn start_counting() {
        // What was allocated before may be freed after, and must not take the count below zero.
        LIVE_MEMORY.store(1 << 30, Relaxed);
        COUNTING.store(true, Relaxed);
    }
}

fn count(added: usize, removed: usize) {
    if COUNTING.load(Relaxed) {
        LIVE_MEMORY.fetch_add(added.wrapping_sub(removed), Relaxed);
    }
}

// SAFETY: every call goes to mimalloc unchanged, under the caller's own promises.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        unsafe { MiMalloc.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(0, layout.size());
        unsafe { MiMalloc.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size, layout.size());
        unsafe { MiMalloc.realloc(pointer, layout, size) }
    }
}
