//! `spvkiln verify`.

use std::path::PathBuf;

use clap::Args;

use crate::build::verify::{Change, Lock, changes, check_folder};
use crate::manifest::Manifest;
use crate::support::diagnostic::{Diagnostic, Hint, Location, Result, counted};
use crate::support::files::write_whole;
use crate::support::{terminal, text};

#[derive(Args)]
pub struct Arguments {
    /// A folder that `spvkiln build` wrote
    #[arg(value_name = "OUT")]
    pub folder: PathBuf,
    /// Also check the modules against this lock file
    #[arg(long, value_name = "FILE")]
    pub lock: Option<PathBuf>,
    /// Write the lock file from this build
    #[arg(long, requires = "lock")]
    pub update: bool,
}

/// `updater` is the label of the Bazel target that writes the lock file, if there is one.
pub fn run(arguments: &Arguments, updater: Option<&str>) -> Result<()> {
    let manifest = Manifest::read(&arguments.folder)?;
    check_folder(&arguments.folder, &manifest)?;
    let modules = counted(manifest.variants.len(), "module");
    let agree = if manifest.variants.len() == 1 {
        "matches"
    } else {
        "match"
    };
    let Some(path) = &arguments.lock else {
        return terminal::print(&format!("{modules} {agree} the manifest\n"));
    };
    let (built, locked, file) = (Lock::of(&manifest), Lock::read(path), path.display());

    if arguments.update {
        // An update is also how a missing, conflicted or truncated lock file is mended.
        if locked.is_err()
            && path.exists()
            && !text::read(path).is_ok_and(|text| Lock::is_remnant(&text))
        {
            let error = Diagnostic::new("this is not a lock file, so it is not replaced")
                .at(Location::of(path));
            return Err(error.note("name another file, or remove this one").into());
        }
        list(
            &locked
                .map(|locked| changes(&locked, &built))
                .unwrap_or_default(),
        )?;
        write_whole(path, built.to_text().as_bytes())?;
        return terminal::print(&format!("locked {modules} in {file}\n"));
    }

    let update = Hint::UpdateLock(updater.map(str::to_owned));
    let locked = locked.map_err(|error| match updater {
        Some(label) => error.note(format!("`bazel run {label}` writes it anew")),
        None => error,
    })?;
    let changes = changes(&locked, &built);
    if !changes.is_empty() {
        list(&changes)?;
        let message = format!(
            "the build differs from {file} in {}",
            counted(changes.len(), "variant")
        );
        let mut error = Diagnostic::new(message);
        if locked.toolchain != built.toolchain {
            error = error.note("the lock file was made with another toolchain; `spvkiln test --against` an older build compares what they compute");
        }
        return Err(error.hint(update).into());
    }
    if locked != built {
        let how = updater.map_or("--update".into(), |label| format!("bazel run {label}"));
        terminal::say(&format!(
            "note: inputs have changed, but no module has; `{how}` records the new inputs\n"
        ));
    }
    terminal::print(&format!("{modules} {agree} the manifest and {file}\n"))
}

fn list(changes: &[Change]) -> Result<()> {
    terminal::print(
        &changes
            .iter()
            .map(|change| format!("{change}\n"))
            .collect::<String>(),
    )
}
