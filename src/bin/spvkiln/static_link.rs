//! Lets a statically linked program do without /dev.
//!
//! Python seeds its hash tables through the `getrandom` crate. That looks for the C library's function with `dlsym`,
//! which finds nothing in a static program, and then reads /dev/urandom, which a bare sandbox lacks.

#![cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

/// # Safety
/// `name` must be a string that ends in NUL.
#[unsafe(no_mangle)]
unsafe extern "C" fn dlsym(_library: *mut c_void, name: *const c_char) -> *mut c_void {
    // SAFETY: the caller's promise.
    if unsafe { CStr::from_ptr(name) } == c"getrandom" {
        libc::getrandom as *mut c_void
    } else {
        null_mut()
    }
}
