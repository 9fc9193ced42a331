//! Builds the macros of `hook.rs`, and does their work when they start this script again.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::{Result, environment, layer, run};

/// Compiles the macros, and lets the programs find them.
pub fn provide() -> Result<()> {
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
    let script = folder.join(format!("script{}", env::consts::EXE_SUFFIX));
    fs::create_dir_all(&folder)?;
    fs::copy(env::current_exe()?, &script)?;
    run(rustc.env("SCRIPT", script))?;
    println!("cargo::rustc-link-search=crate={}", folder.display());
    Ok(())
}

/// `None` when it is Cargo that has started this script.
pub fn work_if_asked() -> Option<Result<()>> {
    let mut arguments = env::args_os().skip(1);
    let job = arguments.next()?;
    let work = || {
        let arguments = read_arguments(arguments)?;
        let (rustc, arguments) = arguments
            .split_first()
            .ok_or("the macro has not named rustc")?;
        match arguments
            .iter()
            .any(|argument| argument.starts_with("--emit") && argument.contains("link"))
        {
            false => Ok(()),
            true if job == "layer" => layer::print(rustc, arguments),
            true => environment::erase_for(arguments),
        }
    };
    Some(work())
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
