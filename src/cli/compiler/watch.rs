//! `build --watch`: builds again whenever an input changes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, SystemTime};

use notify::{Event, RecursiveMode, Watcher};
use walkdir::WalkDir;

use crate::build::source::is_source;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::Digest;
use crate::support::files::Inputs;
use crate::support::source_file::file_name;
use crate::support::terminal;

/// Lets an editor finish saving.
const SETTLE: Duration = Duration::from_millis(50);
/// Network file systems send no events.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// Every file that could reach the build, with its digest if it can be read.
type Snapshot = BTreeMap<PathBuf, Option<Digest>>;

/// Events only say when to look. Contents decide, so an edit that keeps a file's size and time is seen, and
/// our own output is not. It returns when a file of arguments has changed, and must be read again.
pub fn run(
    named: &Inputs,
    outputs: &[PathBuf],
    build: impl Fn(&mut Inputs) -> Result<()>,
) -> Result<()> {
    let (sender, events) = mpsc::channel();
    let wake = move |event: notify::Result<Event>| {
        if !event.is_ok_and(|event| event.kind.is_access()) {
            // The receiver lives as long as the watcher.
            _ = sender.send(());
        }
    };
    let mut watcher = notify::recommended_watcher(wake)
        .map_err(|error| Diagnostic::new(format!("cannot watch files: {error}")))?;
    let mut inputs = named.clone();
    let argument_files = || {
        Vec::from_iter(
            Inputs::of_command_line()
                .files
                .iter()
                .map(|path| Digest::of_file(path).ok()),
        )
    };
    let arguments = argument_files();
    while argument_files() == arguments {
        // Taken first, so that an edit during the build starts another.
        let (started, mut before) = (SystemTime::now(), snapshot(named, outputs, &inputs));
        if let Err(failure) = build(&mut inputs) {
            terminal::report(&failure);
        }
        // For a file that only this build brought into sight, its time is all that there is to go by.
        for (path, digest) in snapshot(named, outputs, &inputs) {
            let is_older = path
                .metadata()
                .and_then(|found| found.modified())
                .is_ok_and(|time| time < started);
            if is_older && inputs.files.contains(&path) {
                before.entry(path).or_insert(digest);
            }
        }
        let parents = inputs
            .files
            .union(&inputs.missed)
            .filter_map(|path| Some(std::path::absolute(path).ok()?.parent()?.to_owned()));
        for folder in parents
            .chain(inputs.folders.iter().cloned())
            .collect::<BTreeSet<_>>()
        {
            // A folder that does not exist yet is found by looking.
            _ = watcher.watch(&folder, RecursiveMode::NonRecursive);
        }
        terminal::say("watching for changes\n");
        while snapshot(named, outputs, &inputs) == before {
            _ = events.recv_timeout(LONGEST_WAIT);
            std::thread::sleep(SETTLE);
            events.try_iter().for_each(drop);
        }
    }
    Ok(())
}

fn snapshot(named: &Inputs, outputs: &[PathBuf], inputs: &Inputs) -> Snapshot {
    let outputs: Vec<PathBuf> = outputs
        .iter()
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    let wanted = |entry: &walkdir::DirEntry| {
        let ours = |path: &Path| {
            path.canonicalize()
                .is_ok_and(|real| outputs.contains(&real))
        };
        entry.depth() == 0
            || !(entry.file_name().to_string_lossy().starts_with('.') || ours(entry.path()))
    };
    // A named folder may not exist yet.
    let roots = named.folders.union(&named.files);
    let listed = roots.flat_map(|root| {
        WalkDir::new(root)
            .follow_links(true)
            .into_iter()
            .filter_entry(wanted)
            .flatten()
    });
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
    files
        .into_iter()
        .map(|path| (path.clone(), Digest::of_file(&path).ok()))
        .collect()
}
