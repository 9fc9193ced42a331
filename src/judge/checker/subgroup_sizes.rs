//! Finds a result that depends on the subgroup size.

use super::constants;
use super::findings::Sighting;
use super::rig::{Observation, Rig};
use crate::devices::simulator::SUBGROUP_SIZES;
use crate::devices::simulator::hazard::Hazard;
use crate::devices::simulator::observers::Words;
use crate::devices::simulator::program::{Action, Program, Site};
use crate::judge::compare::values::{Agreement, agreement};
use crate::manifest::target::Stage;
use crate::report::FindingKind;

/// The sizes that are worth trying beside that of `rig`.
pub fn others(rig: &Rig) -> Vec<u32> {
    let (shader, program) = (rig.shader, rig.program());
    let interface = &shader.subject.variant.interface;
    let is_told_the_size = interface.spec_constants.iter().any(|constant| {
        constants::is_subgroup_size(constant) || constants::is_subgroup_count(constant)
    });
    let may_meet_any = shader.may_vary_subgroup_size
        && program.uses_subgroups
        && rig.plan.job.stage == Stage::Compute
        && interface.cooperative_matrices.is_empty()
        && !is_told_the_size;
    SUBGROUP_SIZES
        .into_iter()
        .filter(|&size| may_meet_any && size != program.subgroup_size)
        .collect()
}

/// The first use of the subgroup size as a number, or else the first subgroup operation.
fn suspect(program: &Program, seen: &Observation) -> Site {
    let reached = || {
        program
            .steps
            .iter()
            .filter(|step| seen.reach.lanes_at(step.site) > 0)
    };
    let ports = Vec::from_iter(
        program
            .ports
            .iter()
            .filter(|port| port.is_subgroup_size())
            .map(|port| port.register),
    );
    let of_size = reached().find(|step| {
        program
            .inputs(step)
            .iter()
            .any(|input| ports.contains(input))
    });
    let operation = || reached().find(|step| matches!(step.action, Action::Subgroup(_)));
    of_size
        .or_else(operation)
        .or_else(|| reached().next())
        .map_or(0, |step| step.site)
}

/// Of one run at two sizes. A fault in either is the better explanation.
pub fn difference([(rig, seen), (other, theirs)]: [(&Rig, &Observation); 2]) -> Option<Sighting> {
    let is_sound = |seen: &Observation| {
        seen.ran.stopped.is_none()
            && !seen.log.hazards.has(Hazard::Race)
            && !seen
                .log
                .faults
                .iter()
                .any(|fault| fault.cause.is_undefined())
    };
    if !is_sound(seen) || !is_sound(theirs) {
        return None;
    }
    let written = [&theirs.ran.written, &seen.ran.written];
    let low_precision = rig.shader.subject.usage.low_precision;
    let Agreement::Different { report, .. } =
        agreement(&rig.plan, &rig.plan.job.runs[0], written, low_precision)
    else {
        return None;
    };
    let sizes = [other, rig].map(|rig| rig.program().subgroup_size);
    let label = format!(
        "with {} lanes in place of {}, {}",
        sizes[0],
        sizes[1],
        report.lines().next().unwrap_or_default()
    );
    Some(Sighting {
        kind: FindingKind::Subgroup,
        words: Words {
            message: "the result depends on the subgroup size".into(),
            labels: vec![(suspect(rig.program(), seen), label)],
            subject: String::new(),
        },
        inputs: other.inputs(),
    })
}
