//! What the `shaderc` crate does not offer, through our own C++ in the folder `shaderc`.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int};

unsafe extern "C" {
    safe fn spvkiln_glslang_version(parts: &mut [c_int; 3]);
    safe fn spvkiln_patches() -> *const c_char;
    /// Holds for each later compilation on this thread.
    pub safe fn spvkiln_want_full_debug_info(wanted: bool);
}

/// Of the glslang that was really linked.
pub fn version() -> String {
    let mut parts = [0; 3];
    spvkiln_glslang_version(&mut parts);
    parts.map(|part| part.to_string()).join(".")
}

/// The start of a digest of our patches to the C++ that was really linked.
pub fn patches() -> String {
    // SAFETY: it points at a string literal.
    let digest = unsafe { CStr::from_ptr(spvkiln_patches()) };
    digest.to_string_lossy().into_owned()
}
