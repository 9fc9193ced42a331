//! A device, with the workers that drive it.

use std::sync::Mutex;
use std::time::Duration;

use super::cases::python::Program;
use super::data::Number;
use super::device::{Choice, Device};
use super::drivers::Source;
use super::job::{Job, Outcome};
use super::limits;
use super::worker::{Answer, Reply, Request};
use crate::diagnostic::Diagnostic;
use crate::python::Cause;
use crate::workers::{Death, Pool, Worker};

/// The devices of one source, or why it has none.
pub fn devices(source: &Source) -> Result<Vec<Device>, String> {
    let request = [Request::<()>::Describe(source.setup.clone())];
    let pool = Pool::new(source.launch.clone(), 1);
    let reply =
        pool.map(&request, |worker, request| worker.call::<Reply>(request, limits::START_TIME)).remove(0);
    match reply.map_err(|death| format!("the driver {death}"))?.answer? {
        Answer::Devices(devices) => Ok(devices),
        _ => Ok(Vec::new()),
    }
}

pub struct Bench {
    pub device: Device,
    /// The device's place in its source's list.
    index: usize,
    source: Source,
    pool: Pool,
    timeout: Duration,
    in_driver: Mutex<Duration>,
}

impl Bench {
    /// The best device that `choice` names, from the first source that has one.
    pub fn open(sources: &[Source], choice: &Choice, timeout: Duration) -> Result<Self, Diagnostic> {
        let mut error = Diagnostic::new(format!("there is no {choice}"));
        for source in sources {
            let found = devices(source).unwrap_or_else(|cause| {
                error.notes.push(cause);
                Vec::new()
            });
            error.notes.extend(found.iter().map(|device| format!("found {device}")));
            let matching = found.into_iter().enumerate().filter(|(_, device)| device.is(choice));
            if let Some((index, device)) = matching.min_by_key(|(_, device)| device.kind) {
                // A worker starts only when all others are busy, so there are as many as threads that ask.
                let pool = Pool::new(source.launch.clone(), usize::MAX);
                return Ok(Self {
                    device,
                    index,
                    source: source.clone(),
                    pool,
                    timeout,
                    in_driver: Mutex::default(),
                });
            }
        }
        error.notes.dedup();
        Err(error)
    }

    /// The time that all workers have spent in the driver.
    pub fn in_driver(&self) -> Duration {
        *self.in_driver.lock().expect("nothing panics under this lock")
    }

    /// Lends a worker. Each thread that asks gets its own.
    fn with_worker<T: Send>(&self, work: impl Fn(&mut Worker) -> T + Sync) -> T {
        self.pool.map(&[()], |worker, ()| work(worker)).remove(0)
    }

    fn ask(
        &self,
        worker: &mut Worker,
        request: &Request<&Job>,
        limit: Duration,
        subject: &str,
    ) -> Result<Answer, String> {
        let reply: Reply = worker.call(request, limit).map_err(|death| {
            match crate::python::Failure::in_last_words(&death).map(|failure| failure.cause) {
                Some(Cause::Time) => format!("{subject} {}", Death::TimedOut(limit)),
                Some(cause) => cause.to_string(),
                None => format!("{subject} {death}"),
            }
        })?;
        *self.in_driver.lock().expect("nothing panics under this lock") += reply.in_driver;
        reply.answer
    }

    /// Runs `job`. A crash, a hang or a lost device is its error, and the next job starts afresh.
    pub fn execute(&self, job: &Job) -> Outcome {
        super::host::run(job, self.device.subgroup_size, |job| self.send(job))
    }

    fn send(&self, job: &Job) -> Outcome {
        self.with_worker(|worker| {
            let setup = self.source.setup.clone();
            let prepare = Request::Prepare { setup, device: self.index, enabled: job.enabled.clone() };
            let answer = (self.ask(worker, &prepare, limits::START_TIME, "the driver"))
                .and_then(|_| self.ask(worker, &Request::Execute(job), self.timeout, "the driver"));
            let outcome = match answer {
                Ok(Answer::Executed(outcome)) => outcome,
                other => Outcome { error: Some(other.err().unwrap_or_default()), ..Outcome::default() },
            };
            if outcome.error.is_some() {
                worker.restart();
            }
            outcome
        })
    }

    /// Evaluates a case's expression, which may hang or eat memory as a shader may.
    pub fn evaluate(&self, program: Program) -> Result<Vec<Number>, String> {
        let request = Request::Evaluate(program, self.timeout);
        match self.with_worker(|worker| self.ask(worker, &request, self.timeout, "the expression"))? {
            Answer::Numbers(numbers) => Ok(numbers),
            _ => Ok(Vec::new()),
        }
    }
}
