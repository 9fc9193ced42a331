//! `spvkiln test` and `spvkiln devices`, which are the work of `spvkiln-test`. That program loads Vulkan
//! and so is linked dynamically; this one is static.

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use clap::Args;

use crate::diagnostic::{Diagnostic, Result};
use crate::output::Inputs;

#[derive(Args)]
pub struct Arguments {
    /// Passed to spvkiln-test
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub fn run(first: &[&str], arguments: &Arguments) -> Result<ExitCode> {
    let own = std::env::current_exe()
        .map_err(|error| Diagnostic::new(format!("cannot find this program's folder: {error}")))?;
    let runner = own.with_file_name(format!("spvkiln-test{}", std::env::consts::EXE_SUFFIX));
    let mut command = Command::new(&runner);
    for file in Inputs::of_command_line().files {
        command.arg("--argument-file").arg(file);
    }
    command.args(first).args(&arguments.arguments);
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
