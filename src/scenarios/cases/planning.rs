//! Makes the scenario of a case for one variant.

use std::borrow::Cow;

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

/// The variant with each subgroup size that the case is to run at. A driver runs it at one, which is its own if it can be.
pub fn with_subgroup_sizes<'a>(
    case: &Case,
    subject: &'a Subject,
    device: &Device,
) -> Result<Vec<Cow<'a, Subject>>, Stop> {
    let sizes = &case.subgroup_sizes;
    let unchanged = Ok(vec![Cow::Borrowed(subject)]);
    let mut required = sizes
        .iter()
        .map(|&size| Cow::Owned(subject.requiring(size)));
    match subject.variant.required_subgroup_size {
        _ if sizes.is_empty() => unchanged,
        Some(size) if sizes.contains(&size) => unchanged,
        Some(size) => Err(Stop::BadInput(format!(
            "the variant requires subgroups of {size}, which is not the case's `subgroup_size`"
        ))),
        None if device.kind == DeviceKind::Simulator => Ok(required.collect()),
        None if sizes.contains(&device.subgroup_size) => unchanged,
        None => {
            let fitting = required
                .clone()
                .find(|subject| device.refuses(&subject.variant).is_none());
            Ok(Vec::from_iter(fitting.or_else(|| required.next())))
        }
    }
}

/// The variant as the case's constants make it, and its resources before the case has sized them.
pub fn planned(
    case: &Case,
    subject: &Subject,
    device: &Device,
    evaluator: &Evaluator,
) -> Result<(Subject, Plan), Stop> {
    let subject = &with_subgroup_sizes(case, subject, device)?.swap_remove(0);
    let entry = names::entry_point(&subject.variant, case).map_err(bad_input)?;
    let subject = with_structs(case, subject.for_entry(&entry.name)).map_err(bad_input)?;
    let mut plan = Plan::wished(&subject, entry, &case.wishes())?;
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
    let mut again = Plan::wished(&subject, entry, &case.wishes())?;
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
    let for_drivers = plan
        .obstacle_for_drivers
        .as_ref()
        .filter(|_| device.kind != DeviceKind::Simulator);
    if let Some(obstacle) = plan.obstacle.as_ref().or(for_drivers).cloned() {
        return Err(obstacle.into());
    } else if subject.usage.follows_addresses
        && plan.job.addresses.is_empty()
        && case.layout.addresses.is_empty()
        && device.kind != DeviceKind::Simulator
    {
        return Err(Obstacle::BufferAddresses.into());
    }
    let entry = names::entry_point(&subject.variant, case).map_err(bad_input)?;
    let bound = bind(case, &specialised, evaluator, entry, plan)?;
    Ok((specialised, bound))
}
