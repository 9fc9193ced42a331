//! Runs a case on one variant, and checks what came out.

use super::bind::{Bound, bind, constants};
use super::case::Case;
use super::error::CaseError;
use super::evaluator::Evaluator;
use super::expectation::Expectation;
use super::names;
use super::structs::with_structs;
use crate::dispatch::data::Contents;
use crate::dispatch::executor::Side;
use crate::dispatch::job::Written;
use crate::judge::compare::values::{Mismatches, place, shown};
use crate::judge::inspector::Inspector;
use crate::judge::progress::{Progress, Stop};
use crate::report::{Finding, FindingKind, Image, Severity, Step};
use crate::scenarios::inputs::Unsupported;
use crate::scenarios::inputs::constants::specialised;
use crate::scenarios::inputs::plan::Plan;
use crate::scenarios::subject::Subject;
use crate::support::diagnostic::Diagnostic;

impl From<CaseError> for Stop {
    fn from(error: CaseError) -> Self {
        Self::BadInput(error.to_string())
    }
}

/// The variant as the case's constants make it, and its resources before the case has sized them.
pub fn planned(case: &Case, side: Side, evaluator: &Evaluator) -> Result<(Subject, Plan), Stop> {
    let bad_input = |error: Diagnostic| Stop::BadInput(error.message);
    let entry = names::entry_point(&side.subject.variant, case).map_err(bad_input)?;
    let subject = with_structs(case, side.subject.for_entry(&entry.name)).map_err(bad_input)?;
    let mut plan = Plan::new(&subject, entry)?;
    // Constants can size arrays, so the resources are planned again once they are known.
    let constants = constants(case, &subject, evaluator, entry, plan.clone())?;
    plan.job.constants = constants;
    let variant = specialised(&subject.variant, &plan.job);
    if let Some(cause) = side.executor.device().refuses(&variant) {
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

/// What runs cases.
pub struct Verifier<'a> {
    pub inspector: &'a dyn Inspector,
    /// The kinds of finding that every case accepts.
    pub allowed: &'a [FindingKind],
    pub evaluator: &'a Evaluator,
    /// Whether a case that expects nothing is simulated to its end, since it would otherwise show nothing.
    pub inspects_shapes: bool,
}

/// Gives the plan that ran.
pub fn run(
    case: &Case,
    side: Side,
    verifier: &Verifier,
    progress: &mut Progress,
) -> Result<Plan, Stop> {
    let (subject, plan) = planned(case, side, verifier.evaluator)?;
    let entry = names::entry_point(&side.subject.variant, case)
        .map_err(|error| Stop::BadInput(error.message))?;
    let side = Side {
        subject: &subject,
        ..side
    };
    if let Some(obstacle) = plan.obstacle {
        return Err(obstacle.into());
    } else if subject.usage.follows_addresses
        && plan.job.addresses.is_empty()
        && !side.on_simulator()
    {
        return Err(Unsupported::BufferAddresses.into());
    }
    let bound = bind(case, side.subject, verifier.evaluator, entry, plan)?;
    let job = &bound.plan.job;
    inspect(case, side, &bound.plan, verifier, progress)?;
    let outcome = progress.execute(side.executor, job)?;
    let reports: Vec<String> = bound
        .expectations
        .iter()
        .filter_map(|expected| mismatch(&bound, expected, &outcome.runs[0], progress))
        .chain(
            case.prints
                .as_ref()
                .and_then(|prints| prints.mismatch(outcome.printed.first())),
        )
        .collect();
    progress
        .reached
        .extend(case.has_expectations().then_some(Step::Checked));
    if reports.is_empty() {
        return Ok(bound.plan);
    }
    progress.keep(job.clone());
    Err(Stop::Failed(reports.join("\n")))
}

/// Runs the case in the simulator, and fails on what Vulkan leaves undefined. Other devices meet only cases that
/// are safe for them, and a shape means nothing to them without this.
fn inspect(
    case: &Case,
    side: Side,
    plan: &Plan,
    &Verifier {
        inspector,
        allowed,
        inspects_shapes,
        ..
    }: &Verifier,
    progress: &mut Progress,
) -> Result<(), Stop> {
    let is_the_test = side.on_simulator() || (inspects_shapes && !case.has_expectations());
    if !is_the_test && !side.is_fragile() {
        return Ok(());
    }
    let mut findings =
        match inspector.inspect_case(side.subject, plan, side.subgroup_size(), is_the_test) {
            Ok(findings) => findings,
            // A case's author vouches for its inputs where the simulator cannot run them.
            Err(Stop::Skipped(_)) if !is_the_test => return Ok(()),
            Err(stop) => return Err(stop),
        };
    findings
        .retain(|finding| !case.allow.contains(&finding.kind) && !allowed.contains(&finding.kind));
    let error = findings
        .iter()
        .find(|finding| finding.severity == Severity::Error)
        .map(Finding::headline);
    if case.expected_failure(side.executor.device()).is_none() {
        progress.found(findings);
    }
    let Some(error) = error else { return Ok(()) };
    progress.keep(plan.job.clone());
    Err(if side.is_fragile() {
        Stop::Failed(format!("its inputs were not sent to the device: {error}"))
    } else {
        Stop::Faulty(error)
    })
}

fn mismatch(
    bound: &Bound,
    expected: &Expectation,
    written: &Written,
    progress: &mut Progress,
) -> Option<String> {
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
    let report = mismatches.report(&expected.name, expected.values.len())?;
    let mut right = bytes.to_vec();
    for &(offset, scalar, value) in &expected.values {
        scalar.write(value, &mut right[offset..]);
    }
    progress.keep_images(Image::pair(
        resource,
        &bound.plan.parts[index],
        [("got", &bytes), ("expected", &right)],
    ));
    Some(report)
}
