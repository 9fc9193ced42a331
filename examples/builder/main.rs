//! Generates matrix products and reductions over several types: `builder FOLDER` writes a `.spv` file for each.

mod kernels;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("usage: builder FOLDER")?);
    fs::create_dir_all(&folder)?;
    for (name, module) in kernels::all()? {
        fs::write(folder.join(format!("{name}.spv")), module.to_bytes())?;
    }
    Ok(())
}
