//! `spvkiln init`.

use std::path::PathBuf;

use clap::Args;

use super::starter::{BuildSystem, CiService};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::files::write_whole;
use crate::support::terminal;

#[derive(Args)]
pub struct Arguments {
    /// bazel, cmake or nix
    build_system: BuildSystem,
    /// Where to write the project
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Also write a job for github or gitlab, with a shared cache, annotations and the report; may be repeated
    #[arg(long, value_name = "SERVICE")]
    ci: Vec<CiService>,
}

/// Writes nothing if it would replace a file that has other contents.
pub fn run(
    Arguments {
        build_system,
        folder,
        ci,
    }: &Arguments,
) -> Result<()> {
    let mut files = build_system.files();
    files.extend(ci.iter().map(|&service| build_system.job(service)));
    let taken = files.iter().filter(|(name, text)| {
        let path = folder.join(name);
        path.symlink_metadata().is_ok()
            && !std::fs::read(&path).is_ok_and(|found| found == text.as_bytes())
    });
    let taken: Vec<&str> = taken.map(|(name, _)| *name).collect();
    if !taken.is_empty() {
        let message = format!(
            "{} already has its own {}",
            folder.display(),
            taken.join(", ")
        );
        return Err(Diagnostic::new(message)
            .note("nothing was written; name a new folder")
            .into());
    }
    for (name, text) in &files {
        write_whole(&folder.join(name), text.as_bytes())?;
    }
    let (count, steps) = (files.len(), build_system.next_steps());
    terminal::print(&format!(
        "wrote {count} files to {}\n{steps}\n",
        folder.display()
    ))
}
