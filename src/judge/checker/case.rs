//! Looks for faults in the run that a case gives. Its inputs are real, so every fault is believed.

use super::findings::Findings;
use super::rig::{Observation, Rig, Shader};
use super::subgroup_sizes;
use crate::devices::simulator::hazard::Hazard;
use crate::devices::simulator::machine::Use;
use crate::devices::simulator::observers::{Cause, Fault};
use crate::devices::simulator::program::Precision;
use crate::devices::simulator::{Budget, CASE_BUDGET};
use crate::judge::progress::Stop;
use crate::manifest::target::Stage;
use crate::report::{FindingKind, Severity};
use crate::scenarios::inputs::plan::Plan;

/// About a second. A case's author vouches for what comes after that.
const SCREENING_BUDGET: Budget = Budget {
    turns: CASE_BUDGET.turns,
    group: 1 << 29,
    run: 1 << 29,
};

fn report(
    rig: &Rig,
    seen: &Observation,
    findings: &mut Findings,
    is_wanted: impl Fn(&Fault) -> bool,
) {
    for fault in seen.log.faults.iter().filter(|fault| is_wanted(fault)) {
        // A program's fragment stage need not use all that it is given.
        let job = &rig.plan.job;
        let may_go_unused = job.stage == Stage::Vertex
            && job.has_real_partner()
            && matches!(
                (fault.cause, fault.consequence),
                (Cause::Unset(_), Some((Use::Output, _)))
            );
        let severity = if fault.cause.is_undefined() && !may_go_unused {
            Severity::Error
        } else {
            Severity::Warning
        };
        findings.add(rig.sighting(fault), severity);
    }
}

pub fn inspect(shader: &Shader, plan: &Plan, findings: &mut Findings) -> Result<(), Stop> {
    let run = || plan.job.runs[0].clone();
    let mut rig = shader.rig(plan, shader.subgroup_size, Precision::Declared)?;
    let seen = rig.run(run(), CASE_BUDGET)?;
    report(&rig, &seen, findings, |_| true);
    if seen.ran.stopped.is_some() {
        return Ok(());
    }
    // With other settings a loop may never end, and that must not take a minute each time.
    let most = seen
        .ran
        .cost
        .saturating_mul(64)
        .clamp(1 << 26, CASE_BUDGET.run);
    let budget = Budget {
        group: most.min(CASE_BUDGET.group),
        run: most,
        ..CASE_BUDGET
    };
    if shader.has_relaxed_precision() {
        let mut relaxed = shader.rig(plan, shader.subgroup_size, Precision::Relaxed)?;
        let seen = relaxed.run(run(), budget)?;
        report(&relaxed, &seen, findings, |fault| {
            fault.cause.kind() == FindingKind::NonFinite
        });
    }
    for size in subgroup_sizes::others(&rig) {
        let Ok(mut other) = shader.rig(plan, size, Precision::Declared) else {
            continue;
        };
        let theirs = other.run(run(), budget)?;
        report(&other, &theirs, findings, |_| true);
        if let Some(sighting) = subgroup_sizes::difference([(&rig, &seen), (&other, &theirs)]) {
            findings.add(sighting, Severity::Warning);
        }
    }
    Ok(())
}

/// Finds only what could hang or crash a device.
pub fn screen(shader: &Shader, plan: &Plan, findings: &mut Findings) -> Result<(), Stop> {
    let mut rig = shader.rig(plan, shader.subgroup_size, Precision::Declared)?;
    rig.is_strict = true;
    let seen = rig.run(plan.job.runs[0].clone(), SCREENING_BUDGET)?;
    let strays = seen.log.hazards.has(Hazard::StrayAddress);
    report(&rig, &seen, findings, |fault| match fault.cause {
        Cause::DivisionByZero { .. }
        | Cause::FixedIndex { .. }
        | Cause::DivergentBarrier { .. } => true,
        Cause::PastResource(_) | Cause::BeforeResource(_) => strays,
        _ => false,
    });
    Ok(())
}
