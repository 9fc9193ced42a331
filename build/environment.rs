//! Keeps the environment of the build out of the programs, however Cargo was started.
//!
//! The build script of rustpython-vm 0.5 writes every environment variable into a function of that crate, for a Python
//! module that spvkiln never loads. A package cannot patch its dependencies, and Cargo may run this script before or
//! after it compiles that one. It does compile a program only once every library is whole. So each program expands the
//! macro of `hook.rs`, which starts this script again, and the script then erases that function from the library.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::{Result, erase, run};

/// The first argument with which the macro starts this script. Those of rustc follow it.
const ERASE: &str = "erase-environment";
/// Parts of the function's symbol.
const FUNCTION: [&str; 2] = ["_sysconfigdata", "15build_time_vars"];

/// Compiles the macro, and lets the programs find it.
pub fn provide_hook() -> Result<()> {
    let folder = Path::new(&env::var("OUT_DIR")?).join("hook");
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.args([
        "build/hook.rs",
        "--edition=2024",
        "--crate-name=spvkiln_hook",
    ]);
    rustc.args([
        "--crate-type=proc-macro",
        "--extern=proc_macro",
        "--out-dir",
    ]);
    rustc.arg(&folder);
    if let Ok(linker) = env::var("RUSTC_LINKER")
        && env::var("HOST") == env::var("TARGET")
    {
        rustc.arg(format!("-Clinker={linker}"));
    }
    // Cargo may keep this script elsewhere than it keeps the script's results.
    let script = folder.join(format!("erase{}", env::consts::EXE_SUFFIX));
    fs::create_dir_all(&folder)?;
    fs::copy(env::current_exe()?, &script)?;
    run(rustc.env("SCRIPT", script).env("COMMAND", ERASE))?;
    println!("cargo::rustc-link-search=crate={}", folder.display());
    Ok(())
}

/// `None` when it is Cargo that has started this script.
pub fn erase_if_asked() -> Option<Result<()>> {
    let mut arguments = env::args_os().skip(1);
    (arguments.next()? == ERASE).then(|| erase_for(&read_arguments(arguments)?))
}

/// Cargo puts a long command line into a file.
fn read_arguments(given: impl Iterator<Item = OsString>) -> Result<Vec<String>> {
    let mut all = Vec::new();
    for argument in given {
        let argument = argument.to_string_lossy();
        match argument.strip_prefix('@') {
            Some(file) => all.extend(fs::read_to_string(file)?.lines().map(str::to_owned)),
            None => all.push(argument.into_owned()),
        }
    }
    Ok(all)
}

fn erase_for(rustc: &[String]) -> Result<()> {
    let links = |argument: &String| argument.starts_with("--emit") && argument.contains("link");
    if !rustc.iter().any(links) {
        return Ok(());
    }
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
    erase::function(Path::new(library), &FUNCTION)
        .map_err(|error| format!("{library}: {error}").into())
}
