//! Brings an output folder up to date, so that a fault at any moment loses nothing.
//!
//! Changed files are first written whole to a staging folder. Only then is the manifest taken away, the
//! rest moved in, and the manifest put back: a folder that has a manifest matches it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path};

use serde::Deserialize;

use crate::diagnostic::Diagnostic;
use crate::manifest::FILE_NAME as MANIFEST;

/// Lists the files that we wrote and the manifest does not name, one a line. Absent when there are none.
const LEDGER: &str = ".spvkiln-files";
const STAGING: &str = ".spvkiln-staging";
/// In the staging folder: every file that is ours, while an update is under way.
const JOURNAL: &str = "journal";

/// The files that a folder should hold, by their paths within it.
#[derive(Default)]
pub struct Output<'a> {
    files: BTreeMap<String, Cow<'a, [u8]>>,
    /// Added to the ledger's name.
    owner: String,
}

impl<'a> Output<'a> {
    /// Files that may share a folder with a build, or with those of another owner.
    pub fn owned_by(owner: &str) -> Self {
        Self { files: BTreeMap::new(), owner: format!("-{owner}") }
    }

    pub fn add(&mut self, path: &str, bytes: impl Into<Cow<'a, [u8]>>) {
        self.files.insert(path.to_owned(), bytes.into());
    }

    pub fn contains(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// Whether an earlier run wrote to `folder`, and it holds nothing but outputs.
    pub fn holds_one(folder: &Path) -> bool {
        let Ok(ledger) = fs::read_to_string(folder.join(LEDGER)) else { return false };
        let ours: BTreeSet<&str> = ledger.lines().chain([LEDGER, STAGING, MANIFEST, "spv"]).collect();
        fs::read_dir(folder).is_ok_and(|entries| {
            entries.flatten().all(|entry| ours.contains(&*entry.file_name().to_string_lossy()))
        })
    }

    /// Unchanged files keep their time, files of ours that are no longer wanted go, and other files stay.
    pub fn write(mut self, folder: &Path) -> Result<(), Diagnostic> {
        let in_manifest =
            |path: &str| self.contains(MANIFEST) && (path == MANIFEST || path.starts_with("spv/"));
        let ledger: String =
            self.files.keys().filter(|path| !in_manifest(path)).map(|path| format!("{path}\n")).collect();
        let ledger_name = format!("{LEDGER}{}", self.owner);
        if !ledger.is_empty() {
            self.add(&ledger_name, ledger.into_bytes());
        }
        let _lock = fs::create_dir_all(folder)
            .and_then(|()| lock(folder))
            .map_err(|error| Diagnostic::io("create", folder, &error))?;
        let staging = folder.join(STAGING);
        let changed: Vec<&str> = self
            .files
            .iter()
            .filter(|(path, bytes)| !holds(&folder.join(path), bytes))
            .map(|(path, _)| path.as_str())
            .collect();
        let interrupted = fs::read_to_string(staging.join(JOURNAL)).unwrap_or_default();
        let mut ours: BTreeSet<String> = interrupted.lines().map(str::to_owned).collect();
        ours.extend(
            fs::read_to_string(folder.join(&ledger_name))
                .iter()
                .flat_map(|ledger| ledger.lines().chain([ledger_name.as_str()]))
                .map(str::to_owned),
        );
        if changed.contains(&MANIFEST) {
            ours.extend(modules_in_manifest(folder));
        }
        ours.retain(|path| Path::new(path).components().all(|part| matches!(part, Component::Normal(_))));
        let stale: Vec<&String> = ours.iter().filter(|path| !self.contains(path)).collect();
        if changed.is_empty() && stale.is_empty() && !staging.exists() {
            return Ok(());
        }

        let journal: String = ours.iter().chain(self.files.keys()).map(|path| format!("{path}\n")).collect();
        if let Err(error) = self.stage(folder, &changed, &journal) {
            // An earlier journal must outlive this failure, or the files that it lists would stay for ever.
            let leftovers = fs::read_dir(&staging).into_iter().flatten().flatten();
            leftovers
                .filter(|entry| interrupted.is_empty() || entry.file_name() != JOURNAL)
                .for_each(|entry| drop(fs::remove_file(entry.path())));
            let _ = fs::remove_dir(&staging);
            return Err(error);
        }
        self.commit(folder, &changed, &stale).map_err(|error| Diagnostic::io("update", folder, &error))
    }

    fn stage(&self, folder: &Path, changed: &[&str], journal: &str) -> Result<(), Diagnostic> {
        let staging = folder.join(STAGING);
        fs::create_dir_all(&staging).map_err(|error| Diagnostic::io("write to", folder, &error))?;
        let mut parents = BTreeSet::new();
        for (number, path) in changed.iter().enumerate() {
            let target = folder.join(path);
            let mut write = || {
                if target.is_dir() {
                    return Err(io::ErrorKind::IsADirectory.into());
                }
                target
                    .parent()
                    .filter(|&parent| parents.insert(parent.to_owned()))
                    .map_or(Ok(()), fs::create_dir_all)?;
                fs::write(staging.join(number.to_string()), &self.files[*path])
            };
            write().map_err(|error| Diagnostic::io("write", &target, &error))?;
        }
        write_whole(&staging.join(JOURNAL), journal.as_bytes())
    }

    fn commit(&self, folder: &Path, changed: &[&str], stale: &[&String]) -> io::Result<()> {
        let staging = folder.join(STAGING);
        let unless_missing = |result: io::Result<()>| {
            result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
        };
        let mut manifest = staging.join(MANIFEST);
        if self.contains(MANIFEST) {
            unless_missing(fs::rename(folder.join(MANIFEST), &manifest))?;
        }
        // Before the new files: where case is ignored, a stale name may be a new one too.
        stale.iter().try_for_each(|path| unless_missing(fs::remove_file(folder.join(path))))?;
        for (number, &path) in changed.iter().enumerate() {
            match path {
                MANIFEST => manifest = staging.join(number.to_string()),
                _ => fs::rename(staging.join(number.to_string()), folder.join(path))?,
            }
        }
        if self.contains(MANIFEST) {
            fs::rename(manifest, folder.join(MANIFEST))?;
        }
        fs::remove_dir_all(staging)
    }
}

/// Waits until no other build is writing to `folder`. The system frees the lock of a killed process.
fn lock(folder: &Path) -> io::Result<File> {
    let file = if cfg!(unix) { File::open(folder)? } else { File::create(folder.join(".spvkiln-lock"))? };
    // Some network file systems have no locks; builds there must not overlap.
    let _ = file.lock();
    Ok(file)
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    fs::metadata(path).is_ok_and(|found| found.len() == bytes.len() as u64)
        && fs::read(path).is_ok_and(|found| found == bytes)
}

/// Reads no more of the old manifest than its paths, so that any format will do.
fn modules_in_manifest(folder: &Path) -> Vec<String> {
    #[derive(Deserialize)]
    struct Listed {
        path: String,
    }
    #[derive(Deserialize)]
    struct Paths {
        variants: Vec<Listed>,
    }
    let old =
        fs::read(folder.join(MANIFEST)).ok().and_then(|json| serde_json::from_slice::<Paths>(&json).ok());
    let paths = old.into_iter().flat_map(|old| old.variants).map(|listed| listed.path);
    paths.filter(|path| path.starts_with("spv/") && path.ends_with(".spv")).collect()
}

/// Writes one file whole or not at all, and leaves it alone if it is right already.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    let write = || {
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            // A pipe or a device cannot be replaced.
            return fs::write(path, bytes);
        } else if holds(path, bytes) {
            return Ok(());
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(bytes)?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| Diagnostic::io("write", path, &error))
}
