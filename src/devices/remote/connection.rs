//! The host's side of the talk with an agent.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::{agents, shell};
use crate::devices::agent::protocol::{Request, Settings};
use crate::devices::name::Machine;
use crate::dispatch::device::Device;
use crate::dispatch::executor::Executor;
use crate::dispatch::job::{Job, Outcome};
use crate::dispatch::limits::START_TIME;
use crate::support::diagnostic::Diagnostic;
use crate::support::digest::Digest;
use crate::support::terminal;
use crate::support::workers::{Death, Pool, Worker};

/// The agent enforces the time limits. The host waits this much longer, and then takes the connection for lost.
const GRACE: Duration = Duration::from_secs(15);
/// A job gets time to travel, with its results, at this many bytes a second.
const SLOWEST_LINK: usize = 256 << 10;
/// After this many tries in a row, with a longer pause before each, the machine counts as gone.
const TRIES: u32 = 5;

/// The way to a machine that has its agent.
pub struct Link {
    machine: Machine,
    settings: Settings,
    pool: Pool,
}

impl Link {
    /// Sends the agent unless the machine has it. `connections` is how many may be open at once.
    pub fn new(
        machine: &Machine,
        agent: Option<&Path>,
        settings: Settings,
        connections: usize,
    ) -> Result<(Self, Vec<Device>), Diagnostic> {
        let description = shell::describe(machine)?;
        let agent = agent.map_or_else(
            || agents::for_machine(&description),
            |named| Ok(named.to_owned()),
        )?;
        let digest =
            Digest::of_file(&agent).map_err(|error| Diagnostic::io("read", &agent, &error))?;
        let link = Self {
            machine: machine.clone(),
            settings,
            pool: Pool::new(shell::agent(machine, digest), connections),
        };
        let list = || {
            link.pool.with_worker(|worker| {
                worker.call::<Result<Vec<Device>, Diagnostic>>(
                    &Request::<&Job>::List(link.settings.clone()),
                    2 * START_TIME,
                )
            })
        };
        // One that was kept and does not start may have been damaged.
        let kept = description
            .agents
            .contains(&digest.to_string())
            .then(list)
            .and_then(Result::ok);
        let answer = match kept {
            Some(answer) => answer,
            None => {
                terminal::say(&format!("sending {} to {machine}\n", agent.display()));
                shell::send(machine, &agent, digest)?;
                list()
                    .map_err(|death| Diagnostic::new(format!("the agent on {machine} {death}")))?
            }
        };
        let devices = answer
            .map_err(|error| link.located(error))?
            .into_iter()
            .map(|device| link.own(device))
            .collect();
        Ok((link, devices))
    }

    fn own(&self, device: Device) -> Device {
        Device {
            host: Some(self.machine.to_string()),
            ..device
        }
    }

    fn located(&self, error: Diagnostic) -> Diagnostic {
        Diagnostic {
            message: format!("on {}, {}", self.machine, error.message),
            ..error
        }
    }

    fn ask<T: DeserializeOwned>(
        &self,
        worker: &mut Worker,
        request: Request<&Job>,
        limit: Duration,
    ) -> Result<T, Diagnostic> {
        let machine = &self.machine;
        match worker.call::<Result<T, Diagnostic>>(&request, limit + GRACE) {
            Ok(answer) => answer.map_err(|error| self.located(error)),
            Err(Death::TimedOut(limit)) => Err(Diagnostic::new(format!(
                "{machine} gave no answer within {} s",
                limit.as_secs()
            ))),
            Err(Death::Crashed(how)) => Err(Diagnostic::new(format!(
                "the connection to {machine} was lost ({how})"
            ))),
            Err(death) => Err(Diagnostic::new(format!("the agent on {machine} {death}"))),
        }
    }

    pub fn open(self) -> Result<Remote, Diagnostic> {
        let device = self.pool.with_worker(|worker| {
            self.ask(worker, Request::Open(self.settings.clone()), 2 * START_TIME)
        })?;
        Ok(Remote {
            device: self.own(device),
            link: self,
            failed_tries: AtomicU32::new(0),
            in_driver: Mutex::default(),
        })
    }
}

/// A device at the end of a [`Link`].
pub struct Remote {
    link: Link,
    device: Device,
    failed_tries: AtomicU32,
    in_driver: Mutex<Duration>,
}

impl Remote {
    /// Connects again if need be. Gives the driver's objection, if it has one.
    fn prepare(&self, worker: &mut Worker, job: &Job) -> Result<Option<String>, Diagnostic> {
        let mut last = Diagnostic::new(format!("{} could no longer be reached", self.link.machine));
        while let failed @ ..TRIES = self.failed_tries.load(Ordering::Relaxed) {
            std::thread::sleep(Duration::from_secs(
                u64::from(failed * failed.saturating_sub(1)) / 2,
            ));
            match self.link.ask(
                worker,
                Request::Prepare(self.link.settings.clone(), job.needs()),
                START_TIME,
            ) {
                Ok(objection) => {
                    self.failed_tries.store(0, Ordering::Relaxed);
                    return Ok(objection);
                }
                Err(error) => {
                    // Threads that fail side by side count as one try.
                    self.failed_tries.fetch_max(failed + 1, Ordering::Relaxed);
                    last = error;
                }
            }
        }
        Err(last)
    }

    fn run(&self, worker: &mut Worker, job: &Job) -> Result<Outcome, Diagnostic> {
        if let Some(objection) = self.prepare(worker, job)? {
            return Ok(Outcome::failed(objection));
        }
        let bytes: usize = job
            .resources
            .iter()
            .map(|resource| resource.size * job.runs.len())
            .sum();
        let limit = self.link.settings.timeout + Duration::from_secs((bytes / SLOWEST_LINK) as u64);
        let (outcome, busy): (Outcome, Duration) =
            self.link.ask(worker, Request::Execute(job), limit)?;
        *self
            .in_driver
            .lock()
            .expect("nothing panics under this lock") += busy;
        Ok(outcome)
    }
}

impl Executor for Remote {
    fn device(&self) -> &Device {
        &self.device
    }

    fn busy(&self) -> Duration {
        *self
            .in_driver
            .lock()
            .expect("nothing panics under this lock")
    }

    fn dispatch(&self, job: &Job) -> Outcome {
        let ran = self.link.pool.with_worker(|worker| self.run(worker, job));
        ran.unwrap_or_else(|error| Outcome {
            is_unreached: true,
            ..Outcome::failed(error.message)
        })
    }
}
