//! Which files of an output folder we can show that we wrote.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path};

use serde::Deserialize;

use crate::manifest::FILE_NAME as MANIFEST;
use crate::support::digest::Digest;

/// Lists the files that we wrote, one a line. A folder with only a manifest and its modules has none.
pub const LEDGER: &str = ".spvkiln-files";
pub const MODULES: &str = "spv";

/// How every manifest of format 1 starts.
const MANIFEST_START: &str = "{\n  \"format\": 1,\n  \"toolchain\": {\n";

pub fn is_module(path: &str) -> bool {
    path.split_once('/')
        .is_some_and(|(folder, _)| folder == MODULES)
}

/// What a folder records about our earlier runs.
pub struct Records<'a> {
    folder: &'a Path,
    /// By paths within the folder; with the digest of what we wrote there, where that is known.
    listed: BTreeMap<String, Option<Digest>>,
    manifest: OldManifest,
}

#[derive(PartialEq)]
enum OldManifest {
    NotOurs,
    /// It was ours, and no longer lists every module.
    Damaged,
    Whole,
}

impl<'a> Records<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self {
            folder,
            listed: BTreeMap::new(),
            manifest: OldManifest::NotOurs,
        }
    }

    /// Adds paths that are known to be ours. One that leads out of the folder is not.
    pub fn add<'p>(&mut self, paths: impl IntoIterator<Item = &'p str>) {
        paths
            .into_iter()
            .for_each(|path| self.list(path.to_owned(), None));
    }

    fn list(&mut self, path: String, digest: Option<Digest>) {
        if Path::new(&path)
            .components()
            .all(|part| matches!(part, Component::Normal(_)))
        {
            let known = self.listed.entry(path).or_default();
            *known = digest.or(*known);
        }
    }

    /// Adds the modules of the folder's manifest. It reads so little of it that any format will do. Where that
    /// is lost or damaged, the modules that the cache `remembers` writing there count.
    pub fn add_manifest(&mut self, remembered: &[(String, Digest)]) {
        self.read_manifest(!remembered.is_empty());
        for (path, digest) in remembered
            .iter()
            .filter(|_| self.manifest != OldManifest::Whole)
            .collect::<Vec<_>>()
        {
            let is_unchanged =
                || Digest::of_file(&self.folder.join(path)).is_ok_and(|found| found == *digest);
            if self.manifest == OldManifest::Damaged || is_unchanged() {
                self.list(path.clone(), Some(*digest));
            }
        }
    }

    fn read_manifest(&mut self, is_remembered: bool) {
        #[derive(Deserialize)]
        struct Module {
            path: String,
            sha256: Option<Digest>,
        }
        #[derive(Deserialize)]
        struct Outline {
            #[serde(default)]
            toolchain: BTreeMap<String, String>,
            variants: Vec<Module>,
        }
        let Ok(bytes) = fs::read(self.folder.join(MANIFEST)) else {
            return;
        };
        let text = String::from_utf8_lossy(&bytes);
        let modules: Vec<(String, Option<Digest>)> =
            match serde_json::from_str::<Outline>(text.trim_start_matches('\u{feff}')) {
                Ok(old) if old.toolchain.contains_key("spvkiln") => {
                    self.manifest = OldManifest::Whole;
                    old.variants
                        .into_iter()
                        .map(|module| (module.path, module.sha256))
                        .collect()
                }
                Ok(_) if is_remembered => {
                    self.manifest = OldManifest::Damaged;
                    Vec::new()
                }
                Err(error)
                    if error.is_eof()
                        && (text.starts_with(MANIFEST_START)
                            || MANIFEST_START.starts_with(&*text)) =>
                {
                    self.manifest = OldManifest::Damaged;
                    let paths = text.lines().filter_map(|line| {
                        line.strip_prefix("      \"path\": ")?.strip_suffix(',')
                    });
                    paths
                        .filter_map(|path| Some((serde_json::from_str(path).ok()?, None)))
                        .collect()
                }
                _ => return,
            };
        for (path, digest) in modules
            .into_iter()
            .filter(|(path, _)| is_module(path) && path.ends_with(".spv"))
        {
            self.list(path, digest);
        }
    }

    /// The files of ours that `wanted` does not take, and that nobody has changed or replaced since.
    pub fn stale(&self, wanted: impl Fn(&str) -> bool) -> BTreeSet<&str> {
        let is_as_written = |path: &str, digest: &Option<Digest>| {
            let file = self.folder.join(path);
            file.symlink_metadata().is_ok_and(|found| found.is_file())
                && digest
                    .is_none_or(|digest| Digest::of_file(&file).is_ok_and(|found| found == digest))
        };
        let unwanted = self
            .listed
            .iter()
            .filter(|(path, digest)| !wanted(path) && is_as_written(path, digest));
        unwanted.map(|(path, _)| path.as_str()).collect()
    }

    /// Whether writing `path` destroys nothing but our own work.
    pub fn may_replace(&self, path: &str) -> bool {
        let Ok(found) = self.folder.join(path).symlink_metadata() else {
            return true;
        };
        // `spv.cpp` is taken over from the hosts' scripts. A folder in the way fails when it is written.
        if path == "spv.cpp" || path.starts_with(LEDGER) || found.is_dir() {
            return true;
        }
        let is_ours = || match path {
            _ if found.len() == 0 || self.listed.contains_key(path) => true,
            MANIFEST if self.manifest != OldManifest::NotOurs => true,
            _ if is_module(path) => false,
            _ => self.is_signed(path) || self.is_in_any_ledger(path),
        };
        found.is_file() && is_ours()
    }

    /// A copy of a built folder may lack the hidden ledgers. A registry's data goes by its source file.
    fn is_signed(&self, path: &str) -> bool {
        let source = match path.strip_suffix(".bin") {
            Some(source) if source.ends_with(".c") => source.to_owned(),
            Some(name) => format!("{name}.rs"),
            None => path.to_owned(),
        };
        String::from_utf8_lossy(&self.start_of(&source)).contains("Generated by spvkiln")
    }

    fn is_in_any_ledger(&self, path: &str) -> bool {
        let lists_it = |entry: fs::DirEntry| {
            entry.file_name().to_string_lossy().starts_with(LEDGER)
                && fs::read_to_string(entry.path())
                    .is_ok_and(|ledger| ledger.lines().any(|line| line == path))
        };
        fs::read_dir(self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .any(lists_it)
    }

    fn start_of(&self, path: &str) -> Vec<u8> {
        let mut start = Vec::new();
        // What cannot be read shows nothing.
        _ = File::open(self.folder.join(path))
            .and_then(|file| file.take(1024).read_to_end(&mut start));
        start
    }
}
