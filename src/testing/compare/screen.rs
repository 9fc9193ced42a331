//! What tries a job before a device does, to learn which of its runs meet a hazard.

use crate::testing::hazard::Hazards;
use crate::testing::job::Job;
use crate::testing::report::Gap;

pub trait Screen: Sync {
    /// The hazards of each run of `job`, or why they cannot be known.
    fn hazards(&self, job: &Job, subgroup_size: u32) -> Result<Vec<Hazards>, Gap>;
}
