//! Makes the scenario of a case for one variant.

use super::bind::{Bound, bind, constants};
use super::case::Case;
use super::error::CaseError;
use super::evaluator::Evaluator;
use super::names;
use super::structs::with_structs;
use crate::dispatch::device::{Device, DeviceKind};
use crate::scenarios::plan::constants::specialised;
use crate::scenarios::plan::{Obstacle, Plan};
use crate::scenarios::stop::Stop;
use crate::scenarios::subject::Subject;
use crate::support::diagnostic::Diagnostic;

impl From<CaseError> for Stop {
    fn from(error: CaseError) -> Self {
        Self::BadInput(error.to_string())
    }
}

fn bad_input(error: Diagnostic) -> Stop {
    Stop::BadInput(error.message)
}

/// The variant as the case's constants make it, and its resources before the case has sized them.
pub fn planned(
    case: &Case,
    subject: &Subject,
    device: &Device,
    evaluator: &Evaluator,
) -> Result<(Subject, Plan), Stop> {
    let entry = names::entry_point(&subject.variant, case).map_err(bad_input)?;
    let subject = with_structs(case, subject.for_entry(&entry.name)).map_err(bad_input)?;
    let mut plan = Plan::new(&subject, entry)?;
    // Constants can size arrays, so the resources are planned again once they are known.
    plan.job.constants = constants(case, &subject, evaluator, entry, plan.clone())?;
    let variant = specialised(&subject.variant, &plan.job);
    if let Some(cause) = device.refuses(&variant) {
        return Err(Stop::Skipped(cause));
    }
    let subject = Subject {
        variant,
        ..subject.into_owned()
    };
    let mut again = Plan::new(&subject, entry)?;
    again.job.constants = plan.job.constants;
    Ok((subject, again))
}

/// The same variant, and the case's run with what it expects.
pub fn bound(
    case: &Case,
    subject: &Subject,
    device: &Device,
    evaluator: &Evaluator,
) -> Result<(Subject, Bound), Stop> {
    let (specialised, plan) = planned(case, subject, device, evaluator)?;
    if let Some(obstacle) = plan.obstacle {
        return Err(obstacle.into());
    } else if subject.usage.follows_addresses
        && plan.job.addresses.is_empty()
        && device.kind != DeviceKind::Simulator
    {
        return Err(Obstacle::BufferAddresses.into());
    }
    let entry = names::entry_point(&subject.variant, case).map_err(bad_input)?;
    let bound = bind(case, &specialised, evaluator, entry, plan)?;
    Ok((specialised, bound))
}
