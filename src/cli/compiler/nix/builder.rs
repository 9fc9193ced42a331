//! `spvkiln nix-builder`: does a shell's part in a Nix derivation, so that the library needs no other program.
//!
//! `nix/private/step.nix` writes the plan.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use serde::Deserialize;
use walkdir::WalkDir;

use crate::support::diagnostic::{Diagnostic, Failure, Result};
use crate::support::{json, terminal, text, workers};

/// Set for the command that is run, so that its advice names Nix's arguments.
pub const INSIDE_NIX: &str = "SPVKILN_INSIDE_NIX";

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Plan {
    command: Vec<String>,
    parallel: bool,
    folder: Option<PathBuf>,
    searched: Vec<PathBuf>,
    scripts: BTreeMap<PathBuf, String>,
    /// Whether a verdict against the shaders is kept in the output, and does not fail the derivation.
    keeps_failure: bool,
    /// The output of such a derivation. Its files are copied, unless it has kept a failure.
    gate: Option<PathBuf>,
}

/// What a failed command wrote, in the output of a derivation that keeps its failure.
const FAILURE_FILE: &str = "failure.txt";

/// Makes the output folder, writes the plan's scripts into it, and runs the plan's command.
pub fn run() -> Result<()> {
    let path_from_nix = |name: &str| {
        let unset =
            || Diagnostic::new(format!("${name} is not set")).note("only Nix runs this command");
        env::var_os(name).map(PathBuf::from).ok_or_else(unset)
    };
    let (plan_path, out) = (path_from_nix("planPath")?, path_from_nix("out")?);
    let text = fs::read_to_string(&plan_path)
        .map_err(|error| Diagnostic::io("read", &plan_path, &error))?;
    let plan: Plan = json::parse(&plan_path, &text, "plan")
        .map_err(|error| error.note("take the Nix library and the program from one release"))?;

    Failure::check(
        plan.searched
            .iter()
            .flat_map(|folder| broken_links(folder))
            .collect(),
    )?;
    fs::create_dir_all(&out).map_err(|error| Diagnostic::io("create", &out, &error))?;
    for (name, script) in &plan.scripts {
        let path = out.join(name);
        write_script(&path, script).map_err(|error| Diagnostic::io("write", &path, &error))?;
    }

    if let Some(report) = &plan.gate {
        return pass_on(report, &out);
    }
    let Some((program, arguments)) = plan.command.split_first() else {
        return Ok(());
    };
    let mut command = Command::new(program);
    command.args(arguments).env(INSIDE_NIX, "1");
    if plan.parallel {
        command.arg("-j").arg(cores().to_string());
    }
    if let Some(folder) = &plan.folder {
        command.current_dir(folder);
    }
    // Nix's own HOME cannot be written, and drivers keep caches there.
    command.env("HOME", env::temp_dir());
    let log = env::temp_dir().join(FAILURE_FILE);
    if plan.keeps_failure {
        let streams = fs::File::create(&log).and_then(|file| Ok((file.try_clone()?, file)));
        let (stdout, stderr) = streams.map_err(|error| Diagnostic::io("write", &log, &error))?;
        command.stdout(stdout).stderr(stderr);
    }
    let status = command.status().map_err(|error| {
        let failure = Diagnostic::io("run", Path::new(program), &error);
        if Path::new(program).exists() && error.kind() == io::ErrorKind::NotFound {
            failure
                .note("its dynamic linker is not in the sandbox; see Testing in docs/guides/nix.md")
        } else {
            failure
        }
    })?;
    if plan.keeps_failure {
        terminal::say(&text::read(&log)?);
        if status.code() == Some(1) {
            return copy(&log, &out);
        }
    }
    if status.success() {
        Ok(())
    } else {
        Err(Diagnostic::new(format!("{program} ended with {status}")).into())
    }
}

fn pass_on(report: &Path, out: &Path) -> Result<()> {
    if report.join(FAILURE_FILE).exists() {
        terminal::say(&text::read(&report.join(FAILURE_FILE))?);
        return Err(Diagnostic::new(format!(
            "the check has failed; its reports are in {}",
            report.display()
        ))
        .into());
    }
    let entries = fs::read_dir(report).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let entries = entries.map_err(|error| Diagnostic::io("read", report, &error))?;
    entries
        .iter()
        .try_for_each(|entry| copy(&entry.path(), out))
}

fn copy(file: &Path, folder: &Path) -> Result<()> {
    fs::copy(file, folder.join(file.file_name().unwrap_or_default()))
        .map_err(|error| Diagnostic::io("copy", file, &error))?;
    Ok(())
}

/// How many cores Nix allows. Its 0 means every one.
pub fn cores() -> usize {
    let allowed = env::var("NIX_BUILD_CORES")
        .ok()
        .and_then(|cores| cores.parse().ok());
    allowed
        .filter(|&cores| cores > 0)
        .unwrap_or_else(workers::default_count)
}

/// Nix copies a link and not its target, and a search would pass over a lost folder of shaders in silence.
fn broken_links(folder: &Path) -> impl Iterator<Item = Diagnostic> {
    let paths = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .map(|entry| entry.into_path());
    paths.filter(|path| !path.exists()).map(|link| {
        Diagnostic::new(format!(
            "the link {} leads outside the declared sources",
            link.display()
        ))
        .note("make it a relative link, and add its target to `includes`")
    })
}

fn write_script(path: &Path, script: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, script)?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::build::source::Language;
    use crate::manifest::target::Stage;

    #[test]
    fn the_nix_library_takes_every_kind_of_shader_that_a_search_finds() {
        let taken: Vec<&str> = include_str!("../../../../nix/private/fileNames.nix")
            .split(['"', '|'])
            .collect();
        let languages = Language::ALL
            .iter()
            .filter(|&&language| language != Language::Binary);
        let stages = Stage::ALL.iter().map(|stage| stage.extension());
        let missed: Vec<&str> = languages
            .map(|language| language.name())
            .chain(stages)
            .filter(|name| !taken.contains(name))
            .collect();
        assert_eq!(missed, [""; 0]);
    }
}
