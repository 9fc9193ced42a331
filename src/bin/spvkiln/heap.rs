//! Gives one job a mimalloc heap of its own.
//!
//! The optimiser makes and frees millions of small nodes. In a heap that earlier jobs have used, the free
//! lists are scattered and most allocations miss the processor's cache; a new heap saves a sixth of its time.

#![allow(unsafe_code)]

use mimalloc::sys::{
    mi_heap_delete, mi_heap_get_theap, mi_heap_new, mi_heap_t, mi_theap_set_default, mi_theap_t,
};

/// While it lives, this thread allocates from a new heap. What outlives it moves to the main heap.
pub struct FreshHeap {
    heap: *mut mi_heap_t,
    previous: *mut mi_theap_t,
}

impl FreshHeap {
    /// `None` when there is no memory for one.
    pub fn enter() -> Option<Self> {
        // SAFETY: the heap is checked before use, and becomes the default of this thread alone.
        unsafe {
            let heap = mi_heap_new();
            (!heap.is_null()).then(|| Self {
                heap,
                previous: mi_theap_set_default(mi_heap_get_theap(heap)),
            })
        }
    }
}

impl Drop for FreshHeap {
    fn drop(&mut self) {
        // SAFETY: the pointers keep this value on its thread, and deleting a heap frees none of its blocks.
        unsafe {
            mi_theap_set_default(self.previous);
            mi_heap_delete(self.heap);
        }
    }
}
