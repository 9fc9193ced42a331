//! Shell completions and man pages, made from the command line's own definition when a release is packed.

use std::fs;
use std::path::Path;

use clap::Command;
use clap_complete::Shell;

use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::terminal;

pub fn print_completions(command: &Command, shell: Shell) -> Result<()> {
    // The generators would offer hidden commands too.
    let shown = command
        .get_subcommands()
        .filter(|command| !command.is_hide_set())
        .cloned();
    let mut offered = Command::new("spvkiln")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommands(shown);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut offered, "spvkiln", &mut script);
    terminal::print(&String::from_utf8_lossy(&script))
}

/// Writes `spvkiln.1`, and a page for each command.
pub fn write_man_pages(command: Command, folder: &Path) -> Result<()> {
    let written =
        fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(command, folder));
    Ok(written.map_err(|error| Diagnostic::io("write to", folder, &error))?)
}
