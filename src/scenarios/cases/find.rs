//! Finds and reads the case files that a command line names.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use super::case::{Case, DataFile};
use super::parse::cases_in;
use crate::build::source::{Leftover, is_case_file, walk};
use crate::dispatch::limits::RESOURCE_BYTES;
use crate::support::diagnostic::{Diagnostic, Failure, Location};
use crate::support::files::Inputs;
use crate::support::source_file::{SourceFile, file_name};
use crate::support::terminal;

/// The cases of the named files, and of the case files under the named folders.
pub fn read_all(paths: &[PathBuf], inputs: &mut Inputs) -> Result<Vec<Case>, Failure> {
    let files = paths
        .iter()
        .map(|path| files_under(path))
        .collect::<Result<Vec<_>, _>>()?
        .concat();
    inputs.add(&files);
    let declared: HashSet<PathBuf> = files.iter().cloned().collect();
    let (mut cases, mut errors, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for file in files
        .iter()
        .filter(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| (*file).clone())))
    {
        if let Some(leftover) = Leftover::among(file, &declared) {
            terminal::warn(&[leftover.warning()]);
            continue;
        }
        match cases_of(file) {
            Ok(found) => cases.extend(found),
            Err(error) => errors.push(error),
        }
    }
    inputs.add(cases.iter().flat_map(Case::files));
    Failure::check(errors).map(|()| cases)
}

fn cases_of(path: &Path) -> Result<Vec<Case>, Diagnostic> {
    let beside = |name: &str| {
        if !Path::new(name)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            return Err(Diagnostic::new(format!(
                "`{name}` is not in the folder of the case file, or below it"
            )));
        }
        let path = path.with_file_name("").join(name);
        let length = path
            .metadata()
            .map_err(|error| Diagnostic::io("read", &path, &error))?
            .len();
        if !path.is_file() || !(1..=RESOURCE_BYTES as u64).contains(&length) {
            return Err(Diagnostic::new(format!(
                "`{name}` must be a file of 1 byte to {} MiB",
                RESOURCE_BYTES >> 20
            )));
        }
        Ok(DataFile::Stored(path))
    };
    cases_in(&*SourceFile::read(path)?, &beside)
}

fn files_under(path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let listing = walk(path, &|_| false)?;
    let (files, others): (Vec<_>, Vec<_>) = listing
        .files
        .into_iter()
        .partition(|file| is_case_file(&file_name(file)));
    let misnamed = others.iter().filter(|file| holds_cases(file)).map(|file| {
        Diagnostic::new("these cases are not run, since the file's name does not end in .test.yaml")
            .at(Location::of(file))
    });
    terminal::warn(&Vec::from_iter(misnamed));
    let none = || {
        Diagnostic::new(format!(
            "there is no *.test.yaml or *.test.yml under {}",
            path.display()
        ))
    };
    if files.is_empty() {
        Err(none())
    } else {
        Ok(files)
    }
}

fn holds_cases(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "yaml" || extension == "yml")
        && SourceFile::read(path)
            .is_ok_and(|file| file.text.contains("expect") && cases_of(path).is_ok())
}
