//! Counts the bytes that a thread holds, which makes Python's memory limit the same on every machine.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

use super::failure::{Cause, Failure};

const UNLIMITED: isize = isize::MAX / 2;

thread_local! {
    static LEFT: Cell<isize> = const { Cell::new(UNLIMITED) };
}

/// The global allocator of a program that runs Python.
pub struct Counting<A>(pub A);

/// Runs `work`, and ends the worker if it ever holds over `bytes` more than now. Also returns how much
/// more is held afterwards.
pub(super) fn limited<T>(bytes: usize, work: impl FnOnce() -> T) -> (T, isize) {
    LEFT.set(bytes as isize);
    let result = work();
    (result, bytes as isize - LEFT.replace(UNLIMITED))
}

#[inline]
fn count(added: usize, removed: usize) {
    let left = LEFT
        .get()
        .wrapping_sub(added as isize)
        .wrapping_add(removed as isize);
    LEFT.set(left);
    if left < 0 {
        over_the_limit();
    }
}

#[cold]
fn over_the_limit() -> ! {
    LEFT.set(UNLIMITED);
    Failure::from(Cause::Memory).stop()
}

// SAFETY: every call goes to `A` unchanged, under the caller's own promises.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Counting<A> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        unsafe { self.0.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        unsafe { self.0.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(0, layout.size());
        unsafe { self.0.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size, layout.size());
        unsafe { self.0.realloc(pointer, layout, size) }
    }
}
