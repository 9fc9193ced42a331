//! What runs jobs.

use super::device::{Device, DeviceKind};
use super::job::{Job, Outcome};
use super::runtime;
use super::subject::Subject;

pub trait Executor: Sync {
    fn device(&self) -> &Device;

    /// Runs `job` just as it is. A crash, a hang or a lost device is its error, and the next job starts afresh.
    fn dispatch(&self, job: &Job) -> Outcome;

    /// Runs `job` with all that its runtime supplies.
    fn execute(&self, job: &Job) -> Outcome {
        runtime::run(job, self.device().subgroup_size, |job| self.dispatch(job))
    }
}

/// A module, and the device that it runs on.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub executor: &'a dyn Executor,
    pub subject: &'a Subject,
}

impl Side<'_> {
    pub fn on_lavapipe(&self) -> bool {
        self.executor.device().kind == DeviceKind::Lavapipe
    }
}
