//! The simulator as a device that tests run on.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::machine::Spent;
use super::program::Precision;
use super::simulation::{Budget, Simulation};
use super::stages::sample::Portion;
use super::unsupported::Unsupported;
use crate::dispatch::device::{Device, DeviceKind};
use crate::dispatch::executor::Executor;
use crate::dispatch::job::{Job, Outcome};
use crate::manifest::profile::Profile;
use crate::manifest::target::Version;

pub const SUBGROUP_SIZES: [u32; 6] = [4, 8, 16, 32, 64, 128];

/// Some seconds for a workgroup, and about a minute for a run.
pub const CASE_BUDGET: Budget = Budget {
    turns: 1 << 24,
    group: 1 << 31,
    run: 1 << 35,
};

pub struct Simulator {
    device: Device,
    busy: Mutex<Duration>,
}

impl Simulator {
    pub fn new(subgroup_size: u32) -> Self {
        let device = Device {
            kind: DeviceKind::Simulator,
            host: None,
            driver: concat!("spvkiln ", env!("CARGO_PKG_VERSION")).into(),
            subgroup_size,
            profile: Profile {
                name: "simulator".into(),
                ..Profile::baseline(Version(1, 4))
            },
            matrices: Vec::new(),
            formats: Default::default(),
        };
        Self {
            device,
            busy: Mutex::default(),
        }
    }

    fn run(&self, job: &Job) -> Result<Outcome, Unsupported> {
        let mut simulation = Simulation::new(job, self.device.subgroup_size, Precision::Declared)?;
        let mut outcome = Outcome {
            created: true,
            ..Outcome::default()
        };
        for run in &job.runs {
            let ran = simulation.unobserved(run, Portion::Whole, CASE_BUDGET);
            if let Some(spent) = ran.stopped {
                let what = if spent == Spent::Group {
                    "a workgroup"
                } else {
                    "the run"
                };
                outcome.error = Some(format!(
                    "{what} did not end within the simulator's budget of steps"
                ));
                break;
            }
            outcome.runs.push(ran.written);
        }
        Ok(outcome)
    }
}

impl Executor for Simulator {
    fn device(&self) -> &Device {
        &self.device
    }

    fn dispatch(&self, job: &Job) -> Outcome {
        let start = Instant::now();
        let outcome = self.run(job).unwrap_or_else(|cause| Outcome {
            refusal: Some(cause.to_string()),
            ..Outcome::default()
        });
        *self.busy.lock().expect("nothing panics under this lock") += start.elapsed();
        outcome
    }

    fn busy(&self) -> Duration {
        *self.busy.lock().expect("nothing panics under this lock")
    }
}
