//! Chooses workgroup sizes where the host sets them, and how many workgroups to dispatch.

use rspirv::spirv::BuiltIn;

use crate::devices::simulator::program::{Program, Wire};
use crate::dispatch::data::{Number, Scalar};
use crate::scenarios::plan::Plan;
use crate::scenarios::plan::constants::set;
use crate::scenarios::trials::Workbench;

/// For one, two and three axes, with the likeliest first.
const SIZES: [&[[u32; 3]]; 3] = [
    &[
        [64, 1, 1],
        [32, 1, 1],
        [16, 1, 1],
        [128, 1, 1],
        [256, 1, 1],
        [8, 1, 1],
        [4, 1, 1],
    ],
    &[
        [4, 4, 1],
        [8, 8, 1],
        [16, 4, 1],
        [4, 16, 1],
        [32, 2, 1],
        [16, 16, 1],
        [64, 1, 1],
        [1, 64, 1],
        [2, 32, 1],
        [2, 2, 1],
    ],
    &[
        [4, 4, 4],
        [4, 4, 2],
        [8, 4, 2],
        [8, 2, 4],
        [8, 8, 4],
        [2, 2, 2],
    ],
];

/// The axes along which the program reads one of these built-in variables.
fn axes(program: &Program, wanted: &[BuiltIn]) -> Vec<usize> {
    let reads = |&axis: &usize| {
        let mut ports = program
            .ports
            .iter()
            .filter(|port| port.component as usize == axis);
        ports.any(|port| matches!(port.wire, Wire::BuiltIn(built_in) if wanted.contains(&built_in)))
    };
    (0..3).filter(reads).collect()
}

/// Invocations that differ only along an axis that the program never reads would race with each other.
pub fn grid(program: &Program) -> [u32; 3] {
    let used = axes(
        program,
        &[BuiltIn::GlobalInvocationId, BuiltIn::WorkgroupId],
    );
    [0, 1, 2].map(|axis| if used.contains(&axis) { 2 } else { 1 })
}

/// Whether its subgroups show no sign of working together. A host that sets the size can then make it one subgroup.
pub fn is_meant_as_one_subgroup(program: &Program) -> bool {
    program.shared.is_empty()
        || (program.local_size == [program.subgroup_size, 1, 1]
            && axes(program, &[BuiltIn::SubgroupId]).is_empty())
}

pub fn is_set_by_host(bench: &Workbench, plan: &Plan) -> bool {
    let kernels = bench
        .subject
        .variant
        .interface
        .opencl
        .iter()
        .flat_map(|program| &program.kernels);
    plan.job.stage.has_workgroups()
        && bench.subject.spec_set.is_none()
        && bench.entry(plan).local_size_ids.iter().any(Option::is_some)
        && kernels
            .into_iter()
            .all(|kernel| kernel.required_local_size.is_none())
}

/// Whether the host can set the size, and the author has chosen a default above 1. `program` is that of `plan`.
pub fn has_default(bench: &Workbench, plan: &Plan, program: &Program) -> bool {
    let ids = bench.entry(plan).local_size_ids;
    (0..3).any(|axis| ids[axis].is_some() && program.local_size[axis] > 1)
}

/// Plans with sizes that a host might set, with the likeliest first. `program` is that of `plan`.
pub fn candidates(bench: &Workbench, plan: &Plan, program: &Program) -> Vec<Plan> {
    if !is_set_by_host(bench, plan) {
        return vec![plan.clone()];
    }
    let ids = bench.entry(plan).local_size_ids;
    let has_default = has_default(bench, plan, program);
    let mut used = axes(program, &[BuiltIn::LocalInvocationId]);
    if used.is_empty() {
        used = axes(program, &[BuiltIn::GlobalInvocationId]);
        let tells_lanes_apart =
            program.uses_subgroups || !axes(program, &[BuiltIn::LocalInvocationIndex]).is_empty();
        // Its lanes then lie along the first axis, and the global id of another only numbers workgroups.
        if tells_lanes_apart && !used.contains(&0) {
            used = vec![0];
        }
    }
    used.retain(|&axis| ids[axis].is_some());
    let fixed: u32 = (0..3)
        .filter(|axis| !used.contains(axis))
        .map(|axis| program.local_size[axis])
        .fold(1, u32::saturating_mul);
    let sized = |sides: &[u32; 3]| {
        let mut other = plan.clone();
        for (id, &side) in used.iter().filter_map(|&axis| ids[axis]).zip(sides) {
            set(
                &mut other.job,
                id,
                Scalar::Uint(4),
                Number::Int(side.into()),
            );
        }
        other
    };
    let sizes = used
        .len()
        .checked_sub(1)
        .map_or(&[][..], |count| SIZES[count]);
    let fitting = Vec::from_iter(
        sizes
            .iter()
            .filter(|sides| sides.iter().product::<u32>().saturating_mul(fixed) <= 1024),
    );
    let own = (has_default || fitting.is_empty()).then(|| plan.clone());
    // One that never asks which subgroup it is in is likely to be meant for one.
    let is_one_subgroup = program.uses_subgroups
        && used == [0]
        && axes(program, &[BuiltIn::SubgroupId, BuiltIn::NumSubgroups]).is_empty();
    own.into_iter()
        .chain(is_one_subgroup.then(|| sized(&[program.subgroup_size, 1, 1])))
        .chain(fitting.into_iter().map(sized))
        .collect()
}
