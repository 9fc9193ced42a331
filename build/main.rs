//! Builds what the programs need beside Rust code. Users of the library alone get none of this.

#[cfg(feature = "programs")]
mod environment;
#[cfg(feature = "programs")]
mod erase;
#[cfg(feature = "programs")]
mod layer;
#[cfg(feature = "programs")]
mod macros;
#[cfg(feature = "compiler")]
#[path = "../shaderc/cargo.rs"]
mod shaderc;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    #[cfg(feature = "programs")]
    if let Some(outcome) = macros::work_if_asked() {
        return outcome;
    }
    println!("cargo::rerun-if-changed=build");
    #[cfg(feature = "programs")]
    {
        println!(
            "cargo::rustc-env=SPVKILN_PYTHON_LIBRARY={}",
            rustpython_pylib::LIB_PATH
        );
        macros::provide()?;
    }
    #[cfg(feature = "compiler")]
    shaderc::link()?;
    Ok(())
}

#[cfg(feature = "programs")]
fn run(command: &mut std::process::Command) -> Result<()> {
    let status = command.status();
    match status.map_err(|error| format!("cannot run {command:?}: {error}"))? {
        status if status.success() => Ok(()),
        status => Err(format!("{command:?} failed: {status}").into()),
    }
}
