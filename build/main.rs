//! Finds the source that other crates carry for the programs. Users of the library alone get none of this.

#[cfg(feature = "compiler")]
mod glslang;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build/main.rs");
    #[cfg(feature = "programs")]
    println!(
        "cargo::rustc-env=SPVKILN_PYTHON_LIBRARY={}",
        rustpython_pylib::LIB_PATH
    );
    #[cfg(feature = "compiler")]
    glslang::link()?;
    Ok(())
}
