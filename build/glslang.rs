//! Puts glslang 16.6 in place of the 15.3 that the shaderc-sys crate bundles.
//!
//! A `[patch]` would not survive `cargo package`. So glslang and shaderc's thin layer over it are compiled
//! again here, and linked whole, ahead of the older copies. SPIRV-Tools still comes from shaderc-sys.

use std::env;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

/// The folder name of the crate that `Cargo.toml` pins.
const CRATE: &str = "glslang-sys-0.9.2+e1b562a";
/// Our own C++. All but the first file stand in for files of glslang and shaderc.
const OWN: [&str; 4] = [
    "shaderc/linked.cpp",
    "shaderc/debug_info.cpp",
    "shaderc/no_contraction.cpp",
    "shaderc/parse_helper.cpp",
];
const REPLACED: [&str; 3] = [
    "compiler.cc",
    "propagateNoContraction.cpp",
    "ParseHelper.cpp",
];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub fn link() -> Result<()> {
    for file in OWN {
        println!("cargo::rerun-if-changed={file}");
    }
    match env::var_os("DEP_SHADERC_ROOT") {
        Some(built) => {
            let shaderc = shaderc_source(Path::new(&built))?;
            compile(&shaderc, &glslang_source(&shaderc)?)
        }
        // `scripts/shaderc` has built it all.
        None if env::var("DEP_SHADERC_GLSLANG").is_ok_and(|name| name == CRATE) => Ok(()),
        None => Err(
            "Cargo is set to use a shaderc with another glslang; run scripts/setup again".into(),
        ),
    }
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
    let mut candidates = [CRATE, "glslang-sys"]
        .into_iter()
        .map(|name| crates.join(name).join("native/glslang"));
    let missing = || {
        format!(
            "the source of {CRATE} is not beside that of shaderc-sys, in {}",
            crates.display()
        )
    };
    Ok(candidates
        .find(|folder| folder.is_dir())
        .ok_or_else(missing)?)
}

fn compile(shaderc: &Path, glslang: &Path) -> Result<()> {
    let generated = PathBuf::from(env::var("OUT_DIR")?);
    fs::create_dir_all(generated.join("glslang"))?;
    fs::write(generated.join("glslang/build_info.h"), build_info(glslang)?)?;

    let mut build = cc::Build::new();
    build
        .cpp(true)
        .std("c++17")
        .opt_level(2)
        .debug(false)
        .warnings(false);
    // Fused multiply-adds would make folded constants differ between processors.
    for flag in ["-ffp-contract=off", "-fno-exceptions", "-fno-rtti"] {
        build.flag_if_supported(flag);
    }
    for name in ["NDEBUG", "ENABLE_HLSL", "ENABLE_SPIRV", "ENABLE_OPT"] {
        build.define(name, "1");
    }
    build.include(&generated).include(glslang).files(OWN);
    for part in [
        "shaderc/libshaderc",
        "shaderc/libshaderc_util",
        "spirv-tools",
        "spirv-headers",
    ] {
        build.include(shaderc.join(part).join("include"));
    }
    let system = if env::var("CARGO_CFG_WINDOWS").is_ok() {
        "Windows"
    } else {
        "Unix"
    };
    for folder in [
        glslang.join("glslang/GenericCodeGen"),
        glslang.join("glslang/HLSL"),
        glslang.join("glslang/MachineIndependent"),
        glslang.join("glslang/MachineIndependent/preprocessor"),
        glslang.join("glslang/OSDependent").join(system),
        glslang.join("SPIRV"),
        shaderc.join("shaderc/libshaderc/src"),
        shaderc.join("shaderc/libshaderc_util/src"),
    ] {
        build.files(sources_in(&folder)?);
    }
    Ok(build
        .link_lib_modifier("+whole-archive")
        .try_compile("spvkiln_glslang")?)
}

/// Sorted, and without tests and the files that we replace.
fn sources_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if (name.ends_with(".cpp") || name.ends_with(".cc"))
            && !name.ends_with("_test.cc")
            && !REPLACED.contains(&name.as_str())
        {
            files.push(folder.join(name));
        }
    }
    files.sort();
    Ok(files)
}

/// The header with glslang's version, from its change log: the crate's own copy has a wrong one.
fn build_info(glslang: &Path) -> Result<String> {
    let changes = fs::read_to_string(glslang.join("CHANGES.md"))?;
    let mut headings = changes
        .lines()
        .filter_map(|line| line.strip_prefix("## ")?.split(' ').next());
    let version = headings
        .find(|word| word.contains('.'))
        .ok_or("glslang's change log has no version")?;
    let mut header = fs::read_to_string(glslang.join("build_info.h.tmpl"))?.replace("@flavor@", "");
    for (name, number) in ["@major@", "@minor@", "@patch@"]
        .into_iter()
        .zip(version.split('.'))
    {
        header = header.replace(name, number);
    }
    Ok(header)
}
