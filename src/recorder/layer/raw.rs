//! Reads the arrays and chains that Vulkan passes as pointers.

use std::ffi::c_void;

use ash::vk;

pub type Allocator = *const vk::AllocationCallbacks<'static>;

/// The pointer may be anything if there are none.
pub unsafe fn slice<'a, T>(start: *const T, count: u32) -> &'a [T] {
    if count == 0 || start.is_null() {
        &[]
    } else {
        std::slice::from_raw_parts(start, count as usize)
    }
}

pub unsafe fn chain<'a>(next: *const c_void) -> impl Iterator<Item = &'a vk::BaseInStructure<'a>> {
    std::iter::successors(next.cast::<vk::BaseInStructure>().as_ref(), |structure| {
        structure.p_next.as_ref()
    })
}

pub unsafe fn find<'a, T: vk::TaggedStructure>(mut next: *const c_void) -> Option<&'a T> {
    while let Some(structure) = next.cast::<vk::BaseInStructure>().as_ref() {
        if structure.s_type == T::STRUCTURE_TYPE {
            return next.cast::<T>().as_ref();
        }
        next = structure.p_next.cast();
    }
    None
}
