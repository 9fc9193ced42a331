//! A build's receipt in the cache: the stamps of all that it read and wrote, and what it said. While every stamp
//! holds, the same command has nothing to do.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::manifest::LeftOut;
use crate::support::diagnostic::Diagnostic;
use crate::support::files::{Inputs, Stamp, wait_for_next_tick};

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    pub stamps: Stamps,
    pub warnings: Vec<Diagnostic>,
    pub totals: Totals,
}

/// What a build's summary says, apart from the work that was done.
#[derive(Clone, Serialize, Deserialize)]
pub struct Totals {
    pub variants: usize,
    pub templates: usize,
    pub left_out: Vec<LeftOut>,
}

/// Paths are text, since only text can be stored.
#[derive(Serialize, Deserialize)]
pub struct Stamps(Vec<(String, Stamp)>);

impl Stamps {
    fn of(paths: impl IntoIterator<Item = PathBuf>) -> Option<Self> {
        let stamped = |path: PathBuf| Some((path.to_str()?.to_owned(), Stamp::of(&path)?));
        paths
            .into_iter()
            .map(stamped)
            .collect::<Option<_>>()
            .map(Self)
    }

    /// Of files that have just been written.
    pub fn of_outputs(paths: impl IntoIterator<Item = PathBuf>) -> Option<Self> {
        Self::of(paths).inspect(|_| wait_for_next_tick())
    }

    /// `None` if one of them may have changed since the build's `start`.
    pub fn of_inputs(inputs: &Inputs, start: SystemTime) -> Option<Self> {
        let read = Self::of(inputs.files.iter().chain(&inputs.folders).cloned())?;
        let is_lost = read.0.iter().any(|(_, stamp)| stamp.is_missing());
        let all = read.and(Self::of(inputs.missed.iter().cloned())?);
        if is_lost || !all.0.iter().all(|(_, stamp)| stamp.is_older_than(start)) {
            return None;
        }
        // A search passes over a folder for as long as it holds nothing but outputs.
        let entries = inputs
            .folders
            .iter()
            .flat_map(fs::read_dir)
            .flatten()
            .flatten();
        let passed_over = entries
            .filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()))
            .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
            .map(|entry| entry.path())
            .filter(|path| !inputs.folders.contains(path) && !inputs.files.contains(path));
        Some(all.and(Self::of(passed_over)?))
    }

    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    pub fn hold(&self) -> bool {
        self.0
            .iter()
            .all(|(path, stamp)| Stamp::of(path.as_ref()).as_ref() == Some(stamp))
    }
}
