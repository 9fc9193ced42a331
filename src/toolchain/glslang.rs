//! What shaderc does not offer of glslang, through our own C++ in the folder `shaderc`.

#![allow(unsafe_code)]

use std::ffi::c_int;

unsafe extern "C" {
    safe fn spvkiln_glslang_version(parts: &mut [c_int; 3]);
    /// Holds for each later compilation on this thread.
    pub safe fn spvkiln_want_full_debug_info(wanted: bool);
}

/// Of the glslang that was really linked.
pub fn version() -> String {
    let mut parts = [0; 3];
    spvkiln_glslang_version(&mut parts);
    parts.map(|part| part.to_string()).join(".")
}
