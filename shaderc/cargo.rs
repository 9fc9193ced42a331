//! Compiles the recipe of `prepare.py` for a plain Cargo build.
//!
//! A `[patch]` would not survive `cargo package`, so shaderc-sys builds its stock libraries all the same. Ours is
//! linked whole and ahead of those, which leaves the linker nothing to take from them.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Result, run};

/// The folder name of the crate that `Cargo.toml` pins.
const GLSLANG_CRATE: &str = "glslang-sys-0.9.2+e1b562a";
/// What decides the library's behaviour. `scripts/shaderc` keeps a copy of these beside the library that it builds.
const RECIPE: [&str; 4] = ["prepare.py", "grammar.txt", "identity.cpp", "patches"];

pub fn link() -> Result<()> {
    for part in RECIPE {
        println!("cargo::rerun-if-changed=shaderc/{part}");
    }
    if let Some(built) = env::var_os("DEP_SHADERC_ROOT") {
        let shaderc = shaderc_source(Path::new(&built))?;
        return compile(&prepare(&shaderc, &glslang_source(&shaderc)?)?);
    }
    // Cargo's settings point at what `scripts/shaderc` has built.
    let is_current = |copy: PathBuf| {
        let is_same =
            |part| contents(&copy.join(part)) == contents(&Path::new("shaderc").join(part));
        RECIPE.into_iter().all(is_same)
    };
    if env::var_os("DEP_SHADERC_RECIPE").is_some_and(|copy| is_current(copy.into())) {
        Ok(())
    } else {
        Err("Cargo is set to use a shaderc that was built from another recipe; run scripts/setup again".into())
    }
}

/// Of a file, or of each file in a folder.
fn contents(path: &Path) -> Vec<Vec<u8>> {
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    let files = entries.map(|entry| entry.path()).chain([path.to_owned()]);
    let mut contents = Vec::from_iter(files.flat_map(fs::read));
    contents.sort();
    contents
}

/// CMake's record of the build that shaderc-sys has just made says where its source is.
fn shaderc_source(built: &Path) -> Result<PathBuf> {
    let record = built.join("build/CMakeCache.txt");
    let text =
        fs::read_to_string(&record).map_err(|error| format!("{}: {error}", record.display()))?;
    let folder = text
        .lines()
        .find_map(|line| line.strip_prefix("CMAKE_HOME_DIRECTORY:INTERNAL="));
    Ok(folder
        .ok_or_else(|| format!("{} names no source folder", record.display()))?
        .into())
}

/// Cargo unpacks crates side by side; `cargo vendor` leaves the version out of the name.
fn glslang_source(shaderc: &Path) -> Result<PathBuf> {
    let crates = shaderc.ancestors().nth(2).unwrap_or(shaderc);
    let mut candidates = [GLSLANG_CRATE, "glslang-sys"]
        .into_iter()
        .map(|name| crates.join(name).join("native/glslang"));
    let missing = || {
        format!(
            "the source of {GLSLANG_CRATE} is not beside that of shaderc-sys, in {}",
            crates.display()
        )
    };
    Ok(candidates
        .find(|folder| folder.is_dir())
        .ok_or_else(missing)?)
}

/// Gives the folder that holds the units.
fn prepare(shaderc: &Path, glslang: &Path) -> Result<PathBuf> {
    let work = Path::new(&env::var("OUT_DIR")?).join("shaderc");
    if work.exists() {
        fs::remove_dir_all(&work)?;
    }
    let system = match env::var_os("CARGO_CFG_WINDOWS") {
        Some(_) => "--system=Windows",
        None => "--system=Unix",
    };
    let mut python = Command::new(if cfg!(windows) { "python" } else { "python3" });
    python.args(["shaderc/prepare.py", system]);
    run(python.args([shaderc, glslang, &work]))?;
    Ok(work)
}

fn compile(work: &Path) -> Result<()> {
    let mut build = cc::Build::new();
    build
        .cpp(true)
        .std("c++17")
        .opt_level(2)
        .debug(false)
        .warnings(false);
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        // A unit has more sections than the usual object format can number.
        build.flag_if_supported("-Wa,-mbig-obj");
        build.flag_if_supported("/bigobj");
    }
    for line in fs::read_to_string(work.join("recipe.txt"))?.lines() {
        match line.split_once(' ') {
            Some(("unit", name)) => build.file(work.join(format!("{name}.cpp"))),
            Some(("include", folder)) => build.include(work.join(folder)),
            Some(("flag", flag)) => build.flag_if_supported(flag),
            _ => return Err(format!("the recipe has a line of an unknown kind: {line}").into()),
        };
    }
    build.link_lib_modifier("+whole-archive");
    Ok(build.try_compile("spvkiln_shaderc")?)
}
