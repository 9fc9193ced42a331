//! `spvkiln test`, `bench`, `stats` and `devices`, which are the work of `spvkiln-test`. That program loads Vulkan
//! and so is linked dynamically; this one is static, and has only the simulator.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::sync::OnceLock;

use clap::{Args, Parser};

use crate::cli::runner::{self, Mode};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::environment::variable;
use crate::support::files::Inputs;

#[derive(Args, Default)]
pub struct Arguments {
    /// Passed to spvkiln-test
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

/// Set by the target `@rules_spvkiln//:spvkiln`, to the toolchain's lavapipe folder among the runfiles, or else to `.`.
const BAZEL_RUN: &str = "SPVKILN_BAZEL_RUN";

static BAZELS_LAVAPIPE: OnceLock<PathBuf> = OnceLock::new();

/// Under `bazel run`, goes to the folder that the user's paths start from.
pub fn leave_runfiles() -> Result<()> {
    if let (Some(lavapipe), Some(folder)) =
        (variable(BAZEL_RUN), variable("BUILD_WORKING_DIRECTORY"))
    {
        if let Ok(lavapipe) = std::path::absolute(lavapipe)
            && lavapipe.join("share/vulkan").exists()
        {
            BAZELS_LAVAPIPE.get_or_init(|| lavapipe);
        }
        std::env::set_current_dir(&folder)
            .map_err(|error| Diagnostic::io("enter", folder.as_ref(), &error))?;
    }
    Ok(())
}

fn line(mode: Option<Mode>, arguments: &Arguments) -> Vec<OsString> {
    let mut line = Vec::from_iter(mode.map(|mode| mode.name().into()));
    for file in Inputs::of_command_line().files {
        line.extend(["--argument-file".into(), file.into_os_string()]);
    }
    line.extend(arguments.arguments.iter().cloned());
    line
}

pub fn test(arguments: &Arguments) -> Result<ExitCode> {
    match runner::Arguments::try_parse_from(
        [OsString::new()].into_iter().chain(line(None, arguments)),
    ) {
        Ok(parsed) if parsed.needs_no_driver() => {
            runner::test_on_simulator(&parsed.checked()).map(|()| ExitCode::SUCCESS)
        }
        _ => run(None, arguments),
    }
}

pub fn runner() -> Result<PathBuf> {
    let own = std::env::current_exe()
        .map_err(|error| Diagnostic::new(format!("cannot find this program's folder: {error}")))?;
    Ok(own.with_file_name(format!("spvkiln-test{}", std::env::consts::EXE_SUFFIX)))
}

pub fn run(mode: Option<Mode>, arguments: &Arguments) -> Result<ExitCode> {
    let runner = runner()?;
    let mut command = Command::new(&runner);
    command.args(line(mode, arguments));
    command.envs(
        BAZELS_LAVAPIPE
            .get()
            .map(|folder| ("SPVKILN_LAVAPIPE", folder)),
    );
    #[cfg(unix)]
    let result: std::io::Result<std::process::ExitStatus> =
        Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    let result = command.status();
    let status = result.map_err(|error| {
        Diagnostic::io("run", &runner, &error).note("spvkiln-test must lie beside spvkiln")
    })?;
    Ok(ExitCode::from(
        status
            .code()
            .and_then(|code| code.try_into().ok())
            .unwrap_or(1u8),
    ))
}
