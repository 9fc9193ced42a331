//! `build --watch`: builds again whenever an input changes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use walkdir::WalkDir;

use crate::diagnostic::Result;
use crate::digest::Digest;
use crate::terminal;

const PAUSE: Duration = Duration::from_millis(200);

/// Every file in sight, with its digest if it was worth reading.
type Snapshot = BTreeMap<PathBuf, Option<Digest>>;

/// Compares contents, so an edit that keeps a file's size and time is seen, on any file system.
pub fn run(
    named: &[PathBuf],
    outputs: &[PathBuf],
    build: impl Fn(&mut BTreeSet<PathBuf>) -> Result<()>,
) -> ! {
    let mut read = BTreeSet::new();
    loop {
        // Taken first, so that an edit during the build starts another.
        let before = snapshot(named, outputs, &read);
        if let Err(failure) = build(&mut read) {
            terminal::say(&failure.render());
        }
        terminal::say("watching for changes\n");
        while snapshot(named, outputs, &read) == before {
            std::thread::sleep(PAUSE);
        }
    }
}

fn snapshot(named: &[PathBuf], outputs: &[PathBuf], read: &BTreeSet<PathBuf>) -> Snapshot {
    const LARGE: u64 = 1 << 20;
    let outputs: Vec<PathBuf> = outputs.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let wanted = |entry: &walkdir::DirEntry| {
        let ours = |path: &Path| path.canonicalize().is_ok_and(|real| outputs.contains(&real));
        entry.depth() == 0 || !(entry.file_name().to_string_lossy().starts_with('.') || ours(entry.path()))
    };
    let found = named
        .iter()
        .flat_map(|root| WalkDir::new(root).follow_links(true).into_iter().filter_entry(wanted).flatten());
    let paths: BTreeSet<PathBuf> = found
        .map(walkdir::DirEntry::into_path)
        .chain(read.iter().cloned())
        .filter(|path| path.is_file())
        .collect();
    // A large file that no build has read is unlikely to be a source, and dear to read five times a second.
    let digest = |path: &PathBuf| {
        let worth_it = read.contains(path) || path.metadata().is_ok_and(|found| found.len() < LARGE);
        worth_it.then(|| Digest::of_file(path).ok()).flatten()
    };
    paths.into_iter().map(|path| (path.clone(), digest(&path))).collect()
}
