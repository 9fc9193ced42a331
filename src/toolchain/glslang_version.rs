//! Asks the glslang that was really linked for its version, through `shaderc/linked.cpp`.

#![allow(unsafe_code)]

use std::ffi::c_int;

unsafe extern "C" {
    safe fn spvkiln_glslang_version(parts: &mut [c_int; 3]);
}

pub fn linked() -> String {
    let mut parts = [0; 3];
    spvkiln_glslang_version(&mut parts);
    parts.map(|part| part.to_string()).join(".")
}
