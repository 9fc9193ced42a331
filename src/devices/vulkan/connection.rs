//! A Vulkan device, with the workers that drive it.

use std::sync::Mutex;
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::drivers::DriverSet;
use super::error::DriverError;
use super::instance::Setup;
use super::worker::{DriverRequest, Reply};
use crate::dispatch::device::{Choice, Device};
use crate::dispatch::job::{Enabled, Job, Outcome};
use crate::dispatch::limits;
use crate::support::diagnostic::Diagnostic;
use crate::support::workers::{Pool, Worker};

/// Each device once, and why any set of drivers has none.
pub fn all_devices(sets: &[DriverSet]) -> (Vec<Device>, Vec<String>) {
    let (mut all, mut faults) = (Vec::new(), Vec::new());
    for drivers in sets {
        match devices(drivers) {
            Ok(found) => all.extend(Vec::from_iter(
                found.into_iter().filter(|new| !all.contains(new)),
            )),
            Err(cause) => faults.push(cause.to_string()),
        }
    }
    (all, faults)
}

fn devices(drivers: &DriverSet) -> Result<Vec<Device>, DriverError> {
    let request = DriverRequest::Describe(drivers.setup.clone());
    Pool::new(drivers.launch.clone(), 1)
        .with_worker(|worker| call(worker, &request, limits::START_TIME))?
        .answer
}

fn call<T: DeserializeOwned>(
    worker: &mut Worker,
    request: &DriverRequest<&Job>,
    limit: Duration,
) -> Result<Reply<T>, DriverError> {
    worker
        .call(request, limit)
        .map_err(|death| DriverError::Died(death.to_string()))
}

pub struct Connection {
    device: Device,
    /// The device's place in its drivers' list.
    index: usize,
    setup: Setup,
    pool: Pool,
    timeout: Duration,
    in_driver: Mutex<Duration>,
}

impl Connection {
    /// To the best device that `choice` names, from the first set of drivers that has one.
    pub fn open(
        sets: &[DriverSet],
        choice: &Choice,
        timeout: Duration,
    ) -> Result<Self, Diagnostic> {
        let mut error = Diagnostic::new(format!("there is no {choice}"));
        let mut has_driver = false;
        for drivers in sets {
            let found = devices(drivers).unwrap_or_else(|cause| {
                error.notes.push(cause.to_string());
                Vec::new()
            });
            has_driver |= !found.is_empty();
            error
                .notes
                .extend(found.iter().map(|device| format!("found {device}")));
            let matching = found
                .into_iter()
                .enumerate()
                .filter(|(_, device)| device.is(choice));
            if let Some((index, device)) = matching.min_by_key(|(_, device)| device.kind) {
                // A worker starts only when all others are busy, so there are as many as threads that ask.
                let pool = Pool::new(drivers.launch.clone(), usize::MAX);
                return Ok(Self {
                    device,
                    index,
                    setup: drivers.setup.clone(),
                    pool,
                    timeout,
                    in_driver: Mutex::default(),
                });
            }
        }
        if has_driver {
            // That would be true of one set, but reads as if it were of the machine.
            let none = DriverError::NoDriver.to_string();
            error.notes.retain(|note| *note != none);
        }
        error.notes.dedup();
        Err(error)
    }

    fn ask<T: DeserializeOwned>(
        &self,
        worker: &mut Worker,
        request: &DriverRequest<&Job>,
        limit: Duration,
    ) -> Result<T, DriverError> {
        let reply = call(worker, request, limit)?;
        *self
            .in_driver
            .lock()
            .expect("nothing panics under this lock") += reply.in_driver;
        reply.answer
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The time that all threads have spent in the driver.
    pub fn busy(&self) -> Duration {
        *self
            .in_driver
            .lock()
            .expect("nothing panics under this lock")
    }

    fn prepare_in(&self, worker: &mut Worker, enabled: Enabled) -> Result<(), DriverError> {
        let request = DriverRequest::Prepare {
            setup: self.setup.clone(),
            device: self.index,
            enabled,
        };
        self.ask(worker, &request, limits::START_TIME)
    }

    /// Starts the driver and the logical device, so that a job which needs `enabled` takes only its own time.
    pub fn prepare(&self, enabled: &Enabled) -> Result<(), DriverError> {
        self.pool
            .with_worker(|worker| self.prepare_in(worker, enabled.clone()))
    }

    pub fn dispatch(&self, job: &Job) -> Outcome {
        self.pool.with_worker(|worker| {
            let outcome = self
                .prepare_in(worker, job.needs())
                .and_then(|()| self.ask(worker, &DriverRequest::Execute(job), self.timeout))
                .unwrap_or_else(Outcome::failed);
            if outcome.error.is_some() {
                worker.restart();
            }
            outcome
        })
    }
}
