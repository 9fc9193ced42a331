//! `spvkiln doctor`: what the compiler has. `spvkiln-test` then says what there is for running shaders.

use std::env;
use std::fs;
use std::process::ExitCode;

use super::hand_over;
use crate::build::toolchain::ExternalKind;
use crate::cli::runner::{Mode, tell_of};
use crate::support::diagnostic::Result;
use crate::support::environment::{own_cache, program_on_path};

fn cache() -> Result<String, String> {
    let advice = "builds work without one, but are slower; name a folder with --cache";
    let folder = own_cache().ok_or(format!("neither HOME nor XDG_CACHE_HOME is set; {advice}"))?;
    match fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)) {
        Ok(_) => Ok(folder.display().to_string()),
        Err(error) => Err(format!(
            "{} cannot be written ({error}); {advice}",
            folder.display()
        )),
    }
}

pub fn run() -> Result<ExitCode> {
    tell_of(
        "compiler",
        Ok(format!(
            "spvkiln {}, which is all that `build` and `check` need for GLSL",
            env!("CARGO_PKG_VERSION")
        )),
    )?;
    tell_of("cache", cache())?;
    for (kind, reads) in [
        (ExternalKind::Slangc, "Slang"),
        (ExternalKind::Dxc, "HLSL"),
        (ExternalKind::Clspv, "OpenCL C"),
    ] {
        let found = program_on_path(kind.name()).map(|path| {
            format!(
                "used only if you declare it: --compiler {kind}={}",
                path.display()
            )
        });
        tell_of(kind.name(), found.ok_or(format!("only {reads} needs it; get it from its makers, and declare it with --compiler {kind}=PATH")))?;
    }
    if hand_over::runner()?.exists() {
        return hand_over::run(Some(Mode::Doctor), &Default::default());
    }
    tell_of(
        "runner",
        Err("only the simulator can run shaders; put spvkiln-test beside spvkiln".into()),
    )?;
    Ok(ExitCode::SUCCESS)
}
