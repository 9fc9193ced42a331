//! `spvkiln verify`.

use std::path::PathBuf;

use clap::Args;

use super::terminal;
use crate::diagnostic::{Diagnostic, Result, counted};
use crate::manifest::Manifest;
use crate::pipeline::write_whole;
use crate::verify::{Change, Lock, changes, check_folder};

#[derive(Args)]
pub struct Arguments {
    /// A folder that `spvkiln build` wrote
    #[arg(value_name = "OUT")]
    folder: PathBuf,
    /// Also check the modules against this lock file
    #[arg(long, value_name = "FILE")]
    lock: Option<PathBuf>,
    /// Write the lock file from this build
    #[arg(long, requires = "lock")]
    update: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let manifest = Manifest::read(&arguments.folder)?;
    check_folder(&arguments.folder, &manifest)?;
    let modules = counted(manifest.variants.len(), "module");
    let agree = if manifest.variants.len() == 1 { "matches" } else { "match" };
    let Some(path) = &arguments.lock else {
        return terminal::print(&format!("{modules} {agree} the manifest\n"));
    };
    let (built, locked, file) = (Lock::of(&manifest), Lock::read(path), path.display());

    if arguments.update {
        // An update is also how a missing or conflicted lock file is mended.
        list(&locked.map(|locked| changes(&locked, &built)).unwrap_or_default())?;
        write_whole(path, built.to_text().as_bytes())?;
        return terminal::print(&format!("locked {modules} in {file}\n"));
    }

    let locked = locked?;
    let changes = changes(&locked, &built);
    if !changes.is_empty() {
        list(&changes)?;
        let message = format!("the build differs from {file} in {}", counted(changes.len(), "variant"));
        return Err(Diagnostic::new(message).note("if that is meant, record it with `--update`").into());
    }
    if locked != built {
        terminal::say("note: inputs have changed, but no module has; `--update` records the new inputs\n");
    }
    terminal::print(&format!("{modules} {agree} the manifest and {file}\n"))
}

fn list(changes: &[Change]) -> Result<()> {
    terminal::print(&changes.iter().map(|change| format!("{change}\n")).collect::<String>())
}
