//! What runs jobs.

use std::time::Duration;

use super::device::Device;
use super::job::{Job, Outcome};
use super::runtime;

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
