//! Runs a case on one variant, and checks what came out.

use super::bind::{Bound, bind, constants};
use super::case::Case;
use super::error::CaseError;
use super::evaluator::Evaluator;
use super::expectation::Expectation;
use super::names;
use crate::spirv::passes::detect_hazards::Hazard;
use crate::testing::compare::Screen;
use crate::testing::compare::values::{Mismatches, place, shown};
use crate::testing::data::Contents;
use crate::testing::executor::Side;
use crate::testing::inputs::constants::specialised;
use crate::testing::inputs::plan::Plan;
use crate::testing::job::Written;
use crate::testing::progress::{Progress, Stop};
use crate::testing::report::Step;
use crate::testing::subject::Subject;

impl From<CaseError> for Stop {
    fn from(error: CaseError) -> Self {
        Self::BadInput(error.to_string())
    }
}

pub fn run(
    case: &Case,
    side: Side,
    screen: &Screen,
    evaluator: &Evaluator,
    progress: &mut Progress,
) -> Result<(), Stop> {
    let entry = names::entry_point(&side.subject.variant, case)
        .map_err(|error| Stop::BadInput(error.message))?;
    let side = Side {
        subject: &side.subject.for_entry(&entry.name),
        ..side
    };
    let mut plan = Plan::new(side.subject, entry)?;
    // Constants can size arrays, so the resources are planned again once they are known.
    let constants = constants(case, side.subject, evaluator, entry, plan.clone())?;
    plan.job.constants = constants;
    let variant = specialised(&side.subject.variant, &plan.job);
    side.executor
        .device()
        .refuses(&variant)
        .map_or(Ok(()), |cause| Err(Stop::Skipped(cause)))?;
    let side = Side {
        subject: &Subject {
            variant,
            ..side.subject.clone()
        },
        ..side
    };
    let (variant, plan) = (&side.subject.variant, Plan::new(side.subject, entry)?);
    if let Some(obstacle) = plan.obstacle {
        return Err(obstacle.into());
    }
    let bound = bind(case, side.subject, evaluator, entry, plan)?;
    let job = &bound.plan.job;
    // A case's author vouches for its inputs where lavapipe cannot run them, and for the length of its loops.
    if !side.on_lavapipe()
        && let Ok(hazards) = screen.hazards(variant, job, false, u32::MAX)
        && let Some(hazard) = hazards
            .iter()
            .find_map(|hazards| hazards.forbidding())
            .filter(|&hazard| hazard != Hazard::LongLoop)
    {
        progress.keep(job.clone());
        return Err(Stop::Failed(format!(
            "its inputs cause {hazard}, so they were not sent to the device"
        )));
    }
    let outcome = progress.execute(side.executor, job)?;
    let reports: Vec<String> = bound
        .expectations
        .iter()
        .filter_map(|expected| mismatch(&bound, expected, &outcome.runs[0]))
        .chain(
            case.prints
                .as_ref()
                .and_then(|prints| prints.mismatch(outcome.printed.first())),
        )
        .collect();
    progress
        .reached
        .extend((!bound.expectations.is_empty() || case.prints.is_some()).then_some(Step::Checked));
    if reports.is_empty() {
        return Ok(());
    }
    progress.keep(job.clone());
    Err(Stop::Failed(reports.join("\n")))
}

fn mismatch(bound: &Bound, expected: &Expectation, written: &Written) -> Option<String> {
    let (job, index) = (&bound.plan.job, expected.resource);
    let (resource, before) = (&job.resources[index], &job.runs[0].contents[index]);
    let (bytes, marked) = (
        before.after(resource.size, &written[index]),
        *before == Contents::marked(),
    );
    let mut mismatches = Mismatches::new();
    for (number, &(offset, scalar, value)) in expected.values.iter().enumerate() {
        if !bound
            .tolerance
            .accepts(scalar, value, scalar.read(&bytes[offset..]))
        {
            mismatches.add(|| {
                let place = place(&expected.name, resource, &bound.plan.parts[index], number);
                format!(
                    "{place}: expected {}, got {}",
                    scalar.stored(value),
                    shown(scalar, &bytes[offset..], marked)
                )
            });
        }
    }
    mismatches.report(&expected.name, expected.values.len())
}
