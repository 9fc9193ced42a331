//! The order of the stages. Three steps have plain data between them, so that Bazel can run each as an
//! action: [`expand`] gives a [`Unit`] for each template, [`compile`] a [`Fragment`] for each unit, and
//! [`link`] one [`Build`].

mod assemble;
mod cache;
mod choices;
mod compile;
mod expand;
mod explain;
mod headers;
mod jobs;
mod link;
mod output;
mod plan;
mod render;
mod timeline;
mod unit;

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
use crate::diagnostic::{Diagnostic, merge};
use crate::profile::Profile;
use crate::target::{Optimization, TargetEnv};
use crate::workers::{Launch, Pool};

/// Every option that can reach an output.
#[derive(Clone, Debug)]
pub struct Settings {
    pub env: BTreeMap<String, String>,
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
}

impl<'a> Workshop<'a> {
    pub fn new(pool: &'a Pool, cache: Cache, compile_limit: Duration, timeline: Timeline) -> Self {
        Self { pool, cache, compile_limit, timeline, warnings: Mutex::default() }
    }

    pub fn warn(&self, warning: Diagnostic) {
        self.warnings.lock().expect("nothing panics under this lock").push(warning);
    }

    /// The warnings so far, one for each cause.
    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        let warnings = std::mem::take(&mut *self.warnings.lock().expect("nothing panics under this lock"));
        merge(warnings.into_iter().chain(self.cache.take_warning()))
    }
}

/// A pool of compiler workers.
pub fn pool(size: usize) -> Pool {
    Pool::new(Launch { arguments: vec![WORKER_COMMAND.into()], environment: Vec::new() }, size)
}
