//! The simulator as a device that tests run on, and as the screen in front of other devices.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::hazard::Hazard;
use super::machine::{Spent, Unobserved};
use super::observers::{Cause, Checks};
use super::program::{Precision, Source};
use super::simulation::{Budget, Simulation};
use super::unsupported::Unsupported;
use crate::dispatch::device::{Device, DeviceKind};
use crate::dispatch::executor::Executor;
use crate::dispatch::job::{Job, Outcome};
use crate::dispatch::runtime;
use crate::judge::compare::{Screen, Screening};
use crate::manifest::profile::Profile;
use crate::manifest::target::Version;
use crate::report::Gap;

pub const SUBGROUP_SIZES: [u32; 6] = [4, 8, 16, 32, 64, 128];

/// Some seconds for a workgroup, and about a minute for a run.
pub const CASE_BUDGET: Budget = Budget {
    turns: 1 << 24,
    group: 1 << 31,
    run: 1 << 35,
};

/// The turns stay below the 65,535 at which some releases of lavapipe end loops by themselves.
const FILL_BUDGET: Budget = Budget {
    turns: 60_000,
    group: 1 << 27,
    run: 1 << 28,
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
        let mut simulation = prepare(job, self.device.subgroup_size)?;
        let mut outcome = Outcome {
            created: true,
            ..Outcome::default()
        };
        for run in &job.runs {
            let ran = simulation.run(job, run, CASE_BUDGET, &mut Unobserved);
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

fn prepare(job: &Job, subgroup_size: u32) -> Result<Simulation, Unsupported> {
    let size = job.subgroup_size.unwrap_or(subgroup_size);
    Simulation::new(&Source::of(&job.module)?, job, size, Precision::Declared)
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

impl Screen for Simulator {
    fn screen(&self, job: &Job, subgroup_size: u32) -> Result<Vec<Screening>, Gap> {
        let mut screenings = screen_own_stage(job, subgroup_size)?;
        if job.has_real_partner()
            && let Some(other) = job.for_partner()
        {
            for (ours, theirs) in screenings
                .iter_mut()
                .zip(screen_own_stage(&other, subgroup_size)?)
            {
                ours.hazards.0 |= theirs.hazards.0;
                ours.cost += theirs.cost;
            }
        }
        Ok(screenings)
    }
}

fn screen_own_stage(job: &Job, subgroup_size: u32) -> Result<Vec<Screening>, Gap> {
    let unscreened = |cause: &dyn ToString| Gap::Unscreened(cause.to_string());
    let job = runtime::supplied(job, subgroup_size).map_err(|cause| unscreened(&cause))?;
    let mut simulation = prepare(&job, subgroup_size).map_err(|cause| unscreened(&cause))?;
    let screen = |run| {
        let mut checks = Checks::new(simulation.program(), &job);
        let ran = simulation.run(&job, run, FILL_BUDGET, &mut checks);
        if ran.stopped.is_some() {
            checks.log.hazards.add(Hazard::LongLoop);
        }
        for fault in &checks.log.faults {
            match fault.cause {
                Cause::FixedIndex { .. } => checks.log.hazards.add(Hazard::StrayValue),
                Cause::Unset(_) => checks.log.hazards.add(Hazard::UnsetValue),
                _ => {}
            }
        }
        Screening {
            hazards: checks.log.hazards,
            cost: ran.cost,
        }
    };
    Ok(job.runs.iter().map(screen).collect())
}
