//! Brings an output folder up to date, so that a fault at any moment loses nothing.
//!
//! Changed files are first written whole to a staging folder. Only then is the manifest taken away, the
//! rest moved in, and the manifest put back: a folder that has a manifest matches it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::ownership::{LEDGER, MODULES, Records, is_module};
use crate::manifest::FILE_NAME as MANIFEST;
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::digest::Digest;
use crate::support::files::Contents;
use crate::support::files::write_whole;
use crate::support::files::{Reserved, real_path};
use crate::support::workers::{default_count, parallel_map};

const STAGING: &str = ".spvkiln-staging";
/// In the staging folder: every file that is ours, while an update is under way.
const JOURNAL: &str = "journal";

/// The files that a folder should hold, by their paths within it.
#[derive(Default)]
pub struct Output<'a> {
    files: BTreeMap<String, Contents<'a>>,
    /// Added to the ledger's name.
    owner: String,
    /// The modules that the last build wrote to the folder, as far as the cache knows.
    pub remembered: Vec<(String, Digest)>,
    pub witness: Option<Witness<'a>>,
}

/// Is told the files and folders that have been brought up to date, before another build can change them.
pub type Witness<'a> = &'a (dyn Fn(Vec<PathBuf>) + Sync);

/// A file that is missing or has other contents.
struct Change<'a> {
    path: &'a str,
    in_new_folder: bool,
}

impl Change<'_> {
    /// Where the change with this number waits.
    fn staged(&self, folder: &Path, number: usize) -> PathBuf {
        folder.join(STAGING).join(if self.in_new_folder {
            self.path.to_owned()
        } else {
            number.to_string()
        })
    }
}

/// More would only wait for one folder's lock.
fn threads() -> usize {
    default_count().min(8)
}

impl<'a> Output<'a> {
    /// Files that may share a folder with a build, or with those of another owner.
    pub fn owned_by(owner: &str) -> Self {
        Self {
            owner: format!("-{owner}"),
            ..Self::default()
        }
    }

    pub fn add(&mut self, path: &str, contents: Contents<'a>) {
        self.files.insert(path.to_owned(), contents);
    }

    pub fn contains(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// Whether an earlier run wrote to `folder`, and it holds nothing but outputs.
    pub fn holds_one(folder: &Path) -> bool {
        let Ok(ledger) = fs::read_to_string(folder.join(LEDGER)) else {
            return false;
        };
        let ours: BTreeSet<&str> = ledger
            .lines()
            .chain([LEDGER, STAGING, MANIFEST, MODULES])
            .collect();
        fs::read_dir(folder).is_ok_and(|entries| {
            entries
                .flatten()
                .all(|entry| ours.contains(&*entry.file_name().to_string_lossy()))
        })
    }

    /// Fails if a file would land on a reserved one.
    pub fn check(&self, folder: &Path, reserved: &Reserved) -> Result<(), Diagnostic> {
        let (real, modules) = (real_path(folder), real_path(&folder.join(MODULES)));
        self.files
            .keys()
            .try_for_each(|path| match path.split_once('/') {
                Some((MODULES, name)) => {
                    reserved.check_real(&modules.join(name), &folder.join(path))
                }
                _ => reserved.check_real(&real.join(path), &folder.join(path)),
            })
    }

    /// Unchanged files keep their time, files of ours that are no longer wanted go, and other files stay.
    pub fn write(mut self, folder: &Path, reserved: &Reserved) -> Result<(), Diagnostic> {
        self.check(folder, reserved)?;
        let ledger_name = format!("{LEDGER}{}", self.owner);
        // It lists the modules too, since a build system's `clean` removes the manifest and leaves them.
        let listed = self
            .files
            .keys()
            .filter(|path| *path != MANIFEST || !self.owner.is_empty());
        if listed.clone().any(|path| !is_module(path)) {
            let ledger: String = listed.map(|path| format!("{path}\n")).collect();
            self.add(&ledger_name, Contents::of(ledger.into_bytes()));
        }
        let _lock = fs::create_dir_all(folder)
            .and_then(|()| lock(folder))
            .map_err(|error| Diagnostic::io("create", folder, &error))?;
        self.update(folder, reserved, &ledger_name)?;
        if let Some(witness) = self.witness {
            let paths = self.files.keys().map(String::as_str).chain(["", MODULES]);
            witness(paths.map(|path| folder.join(path)).collect());
        }
        Ok(())
    }

    fn update(
        &self,
        folder: &Path,
        reserved: &Reserved,
        ledger_name: &str,
    ) -> Result<(), Diagnostic> {
        let staging = folder.join(STAGING);
        // With no modules there yet, their folder is staged and moved in whole.
        let first_modules =
            self.contains(MANIFEST) && folder.join(MODULES).symlink_metadata().is_err();
        let paths: Vec<&str> = self.files.keys().map(String::as_str).collect();
        let changed = parallel_map(threads(), &paths, |&path| {
            let in_new_folder = first_modules && is_module(path);
            (in_new_folder || !self.files[path].are_in(&folder.join(path))).then_some(Change {
                path,
                in_new_folder,
            })
        });
        let changed: Vec<Change> = changed.into_iter().flatten().collect();
        let interrupted = fs::read_to_string(staging.join(JOURNAL)).unwrap_or_default();
        let mut records = Records::new(folder);
        records.add(interrupted.lines());
        if let Ok(ledger) = fs::read_to_string(folder.join(ledger_name)) {
            // Only a build looks after modules; `expand` may share its folder.
            let is_own = |path: &&str| self.contains(MANIFEST) || !is_module(path);
            records.add(ledger.lines().filter(is_own).chain([ledger_name]));
        }
        if changed.iter().any(|change| change.path == MANIFEST) {
            records.add_manifest(&self.remembered);
        } else if self.contains(MANIFEST) {
            records.add(paths.iter().copied().filter(|path| is_module(path)));
        }
        if let Some(change) = changed
            .iter()
            .find(|change| !change.in_new_folder && !records.may_replace(change.path))
        {
            let error =
                Diagnostic::new("spvkiln did not write this file, so it does not replace it");
            return Err(error
                .at(Location::of(&folder.join(change.path)))
                .note("name another output folder, or remove the file"));
        }
        let stale = records
            .stale(|path| self.contains(path) || reserved.check(&folder.join(path)).is_err());
        if changed.is_empty() && stale.is_empty() && !staging.exists() {
            return Ok(());
        }

        let journal: String = stale
            .iter()
            .chain(&paths)
            .map(|path| format!("{path}\n"))
            .collect();
        if let Err(error) = self.stage(folder, &changed, &journal) {
            // An earlier journal must outlive this failure, or the files that it lists would stay for ever.
            let leftovers = fs::read_dir(&staging).into_iter().flatten().flatten();
            leftovers
                .filter(|entry| interrupted.is_empty() || entry.file_name() != JOURNAL)
                .for_each(|entry| {
                    drop(
                        fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path())),
                    )
                });
            let _ = fs::remove_dir(&staging);
            return Err(error);
        }
        self.commit(folder, &changed, &stale)
            .map_err(|error| Diagnostic::io("update", folder, &error))
    }

    fn stage(&self, folder: &Path, changed: &[Change], journal: &str) -> Result<(), Diagnostic> {
        let staging = folder.join(STAGING);
        let prepare = || {
            // What a killed build staged must not be moved in with ours.
            unless_missing(fs::remove_dir_all(staging.join(MODULES)))?;
            fs::create_dir_all(staging.join(MODULES))
        };
        prepare().map_err(|error| Diagnostic::io("write to", folder, &error))?;
        let numbered: Vec<_> = changed.iter().enumerate().collect();
        let written = parallel_map(threads(), &numbered, |&(number, change)| {
            let target = folder.join(change.path);
            let write = || {
                if !change.in_new_folder {
                    if target.is_dir() {
                        return Err(io::ErrorKind::IsADirectory.into());
                    }
                    target
                        .parent()
                        .filter(|parent| !parent.is_dir())
                        .map_or(Ok(()), fs::create_dir_all)?;
                }
                self.files[change.path].write_to(File::create(change.staged(folder, number))?)
            };
            write().map_err(|error| Diagnostic::io("write", &target, &error))
        });
        written.into_iter().collect::<Result<(), _>>()?;
        write_whole(&staging.join(JOURNAL), journal.as_bytes())
    }

    fn commit(&self, folder: &Path, changed: &[Change], stale: &BTreeSet<&str>) -> io::Result<()> {
        let staging = folder.join(STAGING);
        let mut manifest = staging.join(MANIFEST);
        if self.contains(MANIFEST) {
            unless_missing(fs::rename(folder.join(MANIFEST), &manifest))?;
        }
        // Before the new files: where case is ignored, a stale name may be a new one too.
        stale
            .iter()
            .try_for_each(|path| unless_missing(fs::remove_file(folder.join(path))))?;
        if changed.iter().any(|change| change.in_new_folder) {
            fs::rename(staging.join(MODULES), folder.join(MODULES))?;
        }
        for (number, change) in changed
            .iter()
            .enumerate()
            .filter(|(_, change)| !change.in_new_folder)
        {
            match change.path {
                MANIFEST => manifest = change.staged(folder, number),
                path => fs::rename(change.staged(folder, number), folder.join(path))?,
            }
        }
        if self.contains(MANIFEST) {
            fs::rename(manifest, folder.join(MANIFEST))?;
        }
        fs::remove_dir_all(staging)
    }
}

fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| {
        if error.kind() == io::ErrorKind::NotFound {
            Ok(())
        } else {
            Err(error)
        }
    })
}

/// Waits until no other build is writing to `folder`. The system frees the lock of a killed process.
fn lock(folder: &Path) -> io::Result<File> {
    let file = if cfg!(unix) {
        File::open(folder)?
    } else {
        File::create(folder.join(".spvkiln-lock"))?
    };
    // Some network file systems have no locks; builds there must not overlap.
    let _ = file.lock();
    Ok(file)
}
