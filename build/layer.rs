//! Links the Vulkan layer, so that `spvkiln` can carry it: `cargo install` copies nothing but programs.
//!
//! The layer's code is part of the library, which is whole only when Cargo compiles the program. So the program expands
//! a macro of `hook.rs`, which starts this script again with rustc's arguments, and takes the bytes that it prints.

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

use crate::{Result, run};

/// The arguments that say where the libraries are, and for which machine.
const PASSED_ON: [&str; 4] = ["-L", "--target", "--sysroot", "--remap-path-prefix"];

/// `program` holds the arguments with which `rustc` is compiling the program.
pub fn print(rustc: &str, program: &[String]) -> Result<()> {
    let folder = env::current_exe()?.with_file_name(format!("layer-{}", std::process::id()));
    fs::create_dir_all(&folder)?;
    let library = folder.join("libspvkiln_layer.so");
    let mut command = Command::new(rustc);
    command
        .args([
            "build/layer_library.rs",
            "--edition=2024",
            "--crate-name=spvkiln_layer",
            "--crate-type=cdylib",
            "-Cstrip=symbols",
            // The loader passes over a layer with a missing symbol, unless the application happens to have it.
            "-Clink-arg=-Wl,-z,defs",
            "-o",
        ])
        .arg(&library);
    for [flag, value] in program.array_windows() {
        let is_linking =
            flag == "-C" && (value.starts_with("linker=") || value.starts_with("link-arg=-l"));
        if PASSED_ON.contains(&flag.as_str())
            || is_linking
            || (flag == "--extern" && value.starts_with("spvkiln="))
        {
            command.args([flag, value]);
        } else if value.starts_with("-Clinker=")
            || PASSED_ON
                .iter()
                .any(|passed| value.starts_with(&format!("{passed}=")))
        {
            command.arg(value);
        }
    }
    run(command.current_dir(Path::new(&env::var("CARGO_MANIFEST_DIR")?)))?;
    io::stdout().write_all(&fs::read(library)?)?;
    Ok(fs::remove_dir_all(folder)?)
}
