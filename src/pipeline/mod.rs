//! The order of the stages. Three steps have plain data between them, so that Bazel can run each as an
//! action: [`expand`] gives a [`Unit`] for each template, [`compile`] a [`Fragment`] for each unit, and
//! [`link`] one [`Build`].

mod assemble;
mod cache;
mod choices;
mod compile;
mod conditions;
mod draft;
mod expand;
mod explain;
mod headers;
mod jobs;
mod link;
mod output;
mod ownership;
mod plan;
mod render;
mod roles;
mod timeline;
mod unit;
mod unread;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::cache::Cache;
pub use self::compile::{Fragment, compile};
pub use self::expand::expand;
pub use self::jobs::{WORKER_COMMAND, serve};
pub use self::link::{Build, link};
pub use self::output::Output;
pub use self::timeline::Timeline;
pub use self::unit::Unit;
use crate::compile::{External, ExternalKind};
use crate::diagnostic::{Diagnostic, counted, merge};
use crate::profile::Profile;
use crate::target::{Optimization, TargetEnv};
use crate::workers::{Launch, Pool};

/// Every option that can reach an output.
#[derive(Clone, Debug)]
pub struct Settings {
    pub env: BTreeMap<String, String>,
    /// Macros for every shader. A name may have a list of parameters.
    pub defines: BTreeMap<String, String>,
    pub preludes: Vec<PathBuf>,
    pub auto_use_mediump: bool,
    pub replace_u16vecn: bool,
    pub optimization: Optimization,
    pub target: TargetEnv,
    pub debug: bool,
    pub externals: BTreeMap<ExternalKind, External>,
    pub fit: Option<Fit>,
}

/// The device that every variant must fit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fit {
    pub profile: Profile,
    /// Whether a variant that does not fit is left out, rather than an error.
    pub leave_out: bool,
}

/// The means of doing the work. Nothing here reaches an output.
pub struct Workshop<'a> {
    pub pool: &'a Pool,
    pub cache: Cache,
    pub compile_limit: Duration,
    pub timeline: Timeline,
    warnings: Mutex<Vec<Diagnostic>>,
    /// Warnings that `--deny-warnings` lets pass.
    notices: Mutex<Vec<Diagnostic>>,
}

impl<'a> Workshop<'a> {
    pub fn new(pool: &'a Pool, cache: Cache, compile_limit: Duration, timeline: Timeline) -> Self {
        Self { pool, cache, compile_limit, timeline, warnings: Mutex::default(), notices: Mutex::default() }
    }

    pub fn warn(&self, warning: Diagnostic) {
        self.warnings.lock().expect("nothing panics under this lock").push(warning);
    }

    /// Warns of something that the user can do nothing about.
    pub fn notify(&self, notice: Diagnostic) {
        self.notices.lock().expect("nothing panics under this lock").push(notice);
    }

    /// Fails if there has been a warning.
    pub fn deny_warnings(&self) -> Result<(), Diagnostic> {
        let mut warnings = self.warnings.lock().expect("nothing panics under this lock");
        warnings.extend(self.cache.take_warning());
        match merge(warnings.iter().cloned()).len() {
            0 => Ok(()),
            count => Err(Diagnostic::new(format!(
                "--deny-warnings is given, and the build drew {}",
                counted(count, "warning")
            ))),
        }
    }

    /// The warnings so far, one for each cause.
    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        let take = |list: &Mutex<Vec<Diagnostic>>| {
            std::mem::take(&mut *list.lock().expect("nothing panics under this lock"))
        };
        merge(take(&self.warnings).into_iter().chain(self.cache.take_warning()).chain(take(&self.notices)))
    }
}

/// A pool of compiler workers.
pub fn pool(size: usize) -> Pool {
    Pool::new(Launch { arguments: vec![WORKER_COMMAND.into()], environment: Vec::new() }, size)
}
