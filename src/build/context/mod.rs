//! What the steps of a build work with: workers, the cache, a timeline and a list of warnings.

pub mod jobs;
mod timeline;

use std::sync::Mutex;
use std::time::Duration;

pub use self::jobs::{WORKER_COMMAND, serve};
pub use self::timeline::Timeline;
use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, counted, merge};
use crate::support::workers::{Launch, Pool};

/// The means of doing the work. Nothing here reaches an output.
pub struct BuildContext<'a> {
    pub pool: &'a Pool,
    pub cache: Cache,
    pub compile_limit: Duration,
    pub timeline: Timeline,
    /// Whether a compiler's warning is an error.
    pub refuses_compiler_warnings: bool,
    warnings: Mutex<Vec<Diagnostic>>,
    /// Warnings that `--deny-warnings` lets pass.
    notices: Mutex<Vec<Diagnostic>>,
}

impl<'a> BuildContext<'a> {
    pub fn new(pool: &'a Pool, cache: Cache, compile_limit: Duration, timeline: Timeline) -> Self {
        Self {
            pool,
            cache,
            compile_limit,
            timeline,
            refuses_compiler_warnings: false,
            warnings: Mutex::default(),
            notices: Mutex::default(),
        }
    }

    /// Does some work, and forgets the warnings that it gives.
    pub fn without_warnings<T>(&self, work: impl FnOnce() -> T) -> T {
        let lists = || {
            [&self.warnings, &self.notices]
                .map(|list| list.lock().expect("nothing panics under this lock"))
        };
        let counts = lists().map(|list| list.len());
        let result = work();
        for (mut list, count) in lists().into_iter().zip(counts) {
            list.truncate(count);
        }
        result
    }

    pub fn warn(&self, warning: Diagnostic) {
        self.warnings
            .lock()
            .expect("nothing panics under this lock")
            .push(warning);
    }

    /// Warns of something that is no fault of the input.
    pub fn notify(&self, notice: Diagnostic) {
        self.notices
            .lock()
            .expect("nothing panics under this lock")
            .push(notice);
    }

    /// Those so far that `--deny-warnings` fails on, one for each cause.
    pub fn deniable_warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = self
            .warnings
            .lock()
            .expect("nothing panics under this lock");
        warnings.extend(self.cache.take_warning());
        merge(warnings.iter().cloned())
    }

    /// Fails if there has been a warning.
    pub fn deny_warnings(&self) -> Result<(), Diagnostic> {
        match self.deniable_warnings().len() {
            0 => Ok(()),
            count => Err(Diagnostic::new(format!(
                "--deny-warnings is given, and the build drew {}",
                counted(count, "warning")
            ))),
        }
    }

    /// The warnings and notices so far, but those about the cache.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let copy = |list: &Mutex<Vec<Diagnostic>>| {
            list.lock().expect("nothing panics under this lock").clone()
        };
        [copy(&self.warnings), copy(&self.notices)].concat()
    }

    /// The warnings so far, one for each cause.
    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        let take = |list: &Mutex<Vec<Diagnostic>>| {
            std::mem::take(&mut *list.lock().expect("nothing panics under this lock"))
        };
        merge(
            take(&self.warnings)
                .into_iter()
                .chain(self.cache.take_warning())
                .chain(take(&self.notices)),
        )
    }
}

/// A pool of compiler workers.
pub fn pool(size: usize) -> Pool {
    Pool::new(Launch::of(WORKER_COMMAND), size)
}
