//! What tries a job before a device does, to learn which of its runs meet a hazard.

use crate::devices::simulator::hazard::{Hazard, Hazards};
use crate::dispatch::job::Job;
use crate::report::Gap;

pub trait Screen: Sync {
    /// The hazards of each run of `job`, or why they cannot be known.
    fn screen(&self, job: &Job, subgroup_size: u32) -> Result<Vec<Screening>, Gap>;
}

/// What the screen saw of one run.
pub struct Screening {
    pub hazards: Hazards,
    /// The steps that it took.
    pub cost: u64,
}

/// No optimiser changes the steps of a run by so large a factor.
const RUNAWAY_FACTOR: u64 = 100;

impl Screening {
    /// What shows that a variant differs from its reference, whatever a device would make of it.
    pub fn fault_beside(&self, reference: &Self) -> Option<&'static str> {
        if reference.hazards != Hazards::default() {
            None
        } else if self.hazards.has(Hazard::StrayValue) {
            Some("it uses an element outside a fixed length")
        } else {
            let is_runaway =
                self.hazards.has(Hazard::LongLoop) && self.cost / RUNAWAY_FACTOR > reference.cost;
            is_runaway.then_some("it runs on in a loop")
        }
    }
}
