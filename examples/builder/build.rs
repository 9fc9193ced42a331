//! The same kernels from a build script, which ends with a Rust registry in `$OUT_DIR/kernels/kernels.rs`.

mod kernels;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let folder =
        PathBuf::from(env::var_os("OUT_DIR").ok_or("Cargo sets OUT_DIR for a build script")?);
    let mut files = Vec::new();
    for (name, module) in kernels::all()? {
        let (file, bytes) = (folder.join(format!("{name}.spv")), module.to_bytes());
        // Cargo watches the sources, so writing one again would run this script again.
        if fs::read(&file).ok().as_ref() != Some(&bytes) {
            fs::write(&file, bytes)?;
        }
        files.push(file);
    }
    spvkiln::build_script::build("kernels", files)?;
    Ok(())
}
