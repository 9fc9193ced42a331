//! `build --watch`: builds again whenever an input changes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use crate::diagnostic::Result;
use crate::digest::Digest;
use crate::files::Inputs;
use crate::source::{file_name, is_source};
use crate::terminal;

const PAUSE: Duration = Duration::from_millis(200);

/// Every file that could reach the build, with its digest if it can be read.
type Snapshot = BTreeMap<PathBuf, Option<Digest>>;

/// Compares contents, so an edit that keeps a file's size and time is seen, on any file system.
pub fn run(named: &Inputs, outputs: &[PathBuf], build: impl Fn(&mut Inputs) -> Result<()>) -> ! {
    let mut inputs = named.clone();
    loop {
        // Taken first, so that an edit during the build starts another.
        let (started, mut before) = (SystemTime::now(), snapshot(named, outputs, &inputs));
        if let Err(failure) = build(&mut inputs) {
            terminal::say(&failure.render());
        }
        // For a file that only this build brought into sight, its time is all that there is to go by.
        for (path, digest) in snapshot(named, outputs, &inputs) {
            let is_older =
                path.metadata().and_then(|found| found.modified()).is_ok_and(|time| time < started);
            if is_older && inputs.files.contains(&path) {
                before.entry(path).or_insert(digest);
            }
        }
        terminal::say("watching for changes\n");
        while snapshot(named, outputs, &inputs) == before {
            std::thread::sleep(PAUSE);
        }
    }
}

fn snapshot(named: &Inputs, outputs: &[PathBuf], inputs: &Inputs) -> Snapshot {
    let outputs: Vec<PathBuf> = outputs.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let wanted = |entry: &walkdir::DirEntry| {
        let ours = |path: &Path| path.canonicalize().is_ok_and(|real| outputs.contains(&real));
        entry.depth() == 0 || !(entry.file_name().to_string_lossy().starts_with('.') || ours(entry.path()))
    };
    // A named folder may not exist yet.
    let roots = named.folders.union(&named.files);
    let listed = roots
        .flat_map(|root| WalkDir::new(root).follow_links(true).into_iter().filter_entry(wanted).flatten());
    // An include finds a declared file by its bare name too.
    let sought: BTreeSet<String> = inputs.missed.iter().map(|path| file_name(path)).collect();
    let could_count = |path: &PathBuf| {
        let name = file_name(path);
        is_source(&name) || sought.contains(&name)
    };
    let paths = listed
        .map(walkdir::DirEntry::into_path)
        .filter(could_count)
        .chain(inputs.files.union(&inputs.missed).cloned());
    let files: BTreeSet<PathBuf> = paths.filter(|path| path.is_file()).collect();
    files.into_iter().map(|path| (path.clone(), Digest::of_file(&path).ok())).collect()
}
