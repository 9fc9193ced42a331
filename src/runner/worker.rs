//! What a worker is asked, and how it answers.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::cases::python::{self, Program};
use super::data::Number;
use super::device::Device;
use super::job::{Enabled, Job, Outcome};
use super::limits;
use super::vulkan::{Instance, Setup};

#[derive(Serialize, Deserialize)]
pub enum Request<J = Box<Job>> {
    Describe(Setup),
    /// Apart from `Execute`, so that starting a driver does not count against a variant's time.
    Prepare {
        setup: Setup,
        device: usize,
        enabled: Enabled,
    },
    Execute(J),
    Evaluate(Program, Duration),
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Devices(Vec<Device>),
    Prepared,
    Executed(Outcome),
    Numbers(Vec<Number>),
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub answer: Result<Answer, String>,
    /// The time spent inside the loader, the layers and the driver.
    pub in_driver: Duration,
}

pub fn serve() -> ! {
    crate::workers::serve(limits::WORKER_MEMORY, || {
        let mut instance = None;
        move |request: Request| {
            let (start, mut own) = (Instant::now(), Duration::ZERO);
            let answer = answer(request, &mut instance, &mut own);
            Reply { answer, in_driver: start.elapsed().saturating_sub(own) }
        }
    })
}

fn answer(request: Request, instance: &mut Option<Instance>, own: &mut Duration) -> Result<Answer, String> {
    if let (None, Request::Describe(setup) | Request::Prepare { setup, .. }) = (&instance, &request) {
        *instance = Some(Instance::open(setup)?);
    }
    match (request, instance) {
        (Request::Evaluate(program, limit), _) => {
            *own = Duration::MAX;
            python::run(program, limit).map(Answer::Numbers)
        }
        (_, None) => Err("Vulkan has not been started".into()),
        (Request::Describe(_), Some(instance)) => Ok(Answer::Devices(instance.devices.clone())),
        (Request::Prepare { device, enabled, .. }, Some(instance)) => {
            instance.prepare(device, &enabled).map(|()| Answer::Prepared)
        }
        (Request::Execute(job), Some(instance)) => {
            let outcome;
            (outcome, *own) = instance.execute(&job);
            Ok(Answer::Executed(outcome))
        }
    }
}
