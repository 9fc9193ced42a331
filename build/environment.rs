//! Keeps the environment of the build out of the programs, however Cargo was started.
//!
//! The build script of rustpython-vm 0.5 writes every environment variable into a function of that crate, for a Python
//! module that spvkiln never loads. A package cannot patch its dependencies, and Cargo may run this script before or
//! after it compiles that one. It does compile a program only once every library is whole. So each program expands a
//! macro of `hook.rs`, which starts this script again, and the script then erases that function from the library.

use std::path::Path;

use crate::{Result, erase};

/// Parts of the symbols of that function and of its only caller, into which it is inlined where the environment is small.
const FUNCTIONS: [&str; 2] = [
    "_sysconfigdata15build_time_vars",
    "_sysconfigdata11module_exec",
];

pub fn erase_for(rustc: &[String]) -> Result<()> {
    let is_lto = |argument: &String| {
        ["lto", "lto=fat", "lto=thin", "linker-plugin-lto"]
            .contains(&argument.trim_start_matches("-C"))
    };
    if rustc.iter().any(is_lto) {
        return Err("link-time optimisation would copy the environment of the build into spvkiln; turn `lto` off".into());
    }
    let library = rustc
        .iter()
        .filter_map(|argument| argument.strip_prefix("rustpython_vm="))
        .find(|path| path.ends_with(".rlib"))
        .ok_or("rustc is not given the library of rustpython-vm")?;
    erase::functions(Path::new(library), &FUNCTIONS)
        .map_err(|error| format!("{library}: {error}").into())
}
