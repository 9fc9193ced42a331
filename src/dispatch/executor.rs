//! What runs jobs.

use std::time::Duration;

use super::device::{Device, DeviceKind};
use super::job::{Job, Outcome};
use super::runtime;
use crate::scenarios::subject::Subject;

pub trait Executor: Sync {
    fn device(&self) -> &Device;

    /// Runs `job` just as it is. A crash, a hang or a lost device is its error, and the next job starts afresh.
    fn dispatch(&self, job: &Job) -> Outcome;

    /// The time that all threads have spent in the device.
    fn busy(&self) -> Duration;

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

    pub fn on_simulator(&self) -> bool {
        self.executor.device().kind == DeviceKind::Simulator
    }

    /// Whether a bad input can hang or crash the device.
    pub fn is_fragile(&self) -> bool {
        !self.on_lavapipe() && !self.on_simulator()
    }

    pub fn subgroup_size(&self) -> u32 {
        (self.subject.variant.required_subgroup_size)
            .unwrap_or(self.executor.device().subgroup_size)
    }
}
