//! What a worker is asked, and how it answers.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::error::DriverError;
use super::instance::{Instance, Setup};
use crate::dispatch::device::Device;
use crate::dispatch::job::{Enabled, Job, Outcome};
use crate::dispatch::limits;

#[derive(Serialize, Deserialize)]
pub enum DriverRequest<J = Box<Job>> {
    /// Answered with the devices.
    Describe(Setup),
    /// Apart from `Execute`, so that starting a driver does not count against a variant's time.
    Prepare {
        setup: Setup,
        device: usize,
        enabled: Enabled,
    },
    /// Answered with an [`Outcome`].
    Execute(J),
}

/// Untagged, so that the caller reads the answer to its own request directly.
#[derive(Serialize)]
#[serde(untagged)]
enum Answer {
    Devices(Vec<Device>),
    Prepared,
    Executed(Outcome),
}

#[derive(Serialize, Deserialize)]
pub struct Reply<T> {
    pub answer: Result<T, DriverError>,
    /// The time spent inside the loader, the layers and the driver.
    pub in_driver: Duration,
}

pub fn serve() -> ! {
    crate::support::workers::serve(limits::WORKER_MEMORY, || {
        let mut instance = None;
        move |request: DriverRequest| {
            let start = Instant::now();
            let mut own = Duration::ZERO;
            let answer = answer(request, &mut instance, &mut own);
            Reply {
                answer,
                in_driver: start.elapsed().saturating_sub(own),
            }
        }
    })
}

fn answer(
    request: DriverRequest,
    instance: &mut Option<Instance>,
    own: &mut Duration,
) -> Result<Answer, DriverError> {
    if let (None, DriverRequest::Describe(setup) | DriverRequest::Prepare { setup, .. }) =
        (&instance, &request)
    {
        *instance = Some(Instance::open(setup)?);
    }
    let instance = instance.as_mut().ok_or(DriverError::NotPrepared)?;
    match request {
        DriverRequest::Describe(_) => Ok(Answer::Devices(instance.devices.clone())),
        DriverRequest::Prepare {
            device, enabled, ..
        } => instance
            .prepare(device, &enabled)
            .map(|()| Answer::Prepared),
        DriverRequest::Execute(job) => {
            let outcome;
            (outcome, *own) = instance.execute(&job);
            Ok(Answer::Executed(outcome))
        }
    }
}
