//! Specialisation constants: those that a host must set, and other values that turn on more code.

use std::collections::BTreeSet;

use rspirv::spirv::{Decoration, Op};

use super::rig::Shader;
use crate::manifest::SpecConstant;
use crate::simulator::SUBGROUP_SIZES;
use crate::simulator::number::Operation;
use crate::simulator::program::{Action, Program, Site};
use crate::spirv::ir::Instruction;
use crate::testing::data::{Number, Scalar};
use crate::testing::inputs::constants::{default_of, set, specialised};
use crate::testing::inputs::plan::Plan;

/// A side of a cooperative matrix that most devices have.
const MATRIX_SIDE: i128 = 16;
/// A larger default is taken for a size, and left alone.
const LARGEST_MODE: i128 = 3;

pub fn is_subgroup_size(constant: &SpecConstant) -> bool {
    let name = constant.name.to_lowercase().replace('_', "");
    name.ends_with("subgroupsize") || ["warp", "warpsize", "wavesize"].contains(&name.as_str())
}

/// The ids of the constants that give a cooperative matrix its rows or columns.
fn matrix_sides(shader: &Shader) -> Vec<u32> {
    let index = &shader.source.index;
    let sides = index
        .module
        .every_global(Op::TypeCooperativeMatrixKHR)
        .flat_map(|instruction| match instruction {
            Instruction::TypeCooperativeMatrixKHR { rows, columns, .. } => vec![rows, columns],
            _ => Vec::new(),
        });
    sides
        .filter_map(|side| index.decoration(side, None, Decoration::SpecId))
        .collect()
}

/// Sets what no host leaves at its default, and gives the subgroup size that the constants stand for.
pub fn settle(shader: &Shader, plan: &mut Plan) -> u32 {
    let (sides, constants) = (
        matrix_sides(shader),
        &shader.subject.variant.interface.spec_constants,
    );
    for constant in constants
        .iter()
        .filter(|constant| sides.contains(&constant.id))
    {
        if default_of(constant).whole().is_some_and(|side| side < 8) {
            set(
                &mut plan.job,
                constant.id,
                Scalar::of(constant.element),
                Number::Int(MATRIX_SIDE),
            );
        }
    }
    let told = constants.iter().find(|constant| is_subgroup_size(constant));
    let size = told.and_then(|constant| u32::try_from(default_of(constant).whole()?).ok());
    let is_offered = |size: &u32| shader.may_vary_subgroup_size && SUBGROUP_SIZES.contains(size);
    size.filter(is_offered).unwrap_or(shader.subgroup_size)
}

/// The constants that nothing has set yet.
fn free<'a>(shader: &Shader<'a>, plan: &Plan) -> Vec<&'a SpecConstant> {
    let interface = &shader.subject.variant.interface;
    let is_free = |constant: &&SpecConstant| {
        interface.opencl.is_none()
            && !shader
                .entry(plan)
                .local_size_ids
                .contains(&Some(constant.id))
            && !plan.job.constants.iter().any(|(id, _)| *id == constant.id)
    };
    interface.spec_constants.iter().filter(is_free).collect()
}

/// The ids of the constants that the module computes or indexes with. The others only choose between branches.
fn numbers(shader: &Shader) -> BTreeSet<u32> {
    let (index, mut ids) = (&shader.source.index, BTreeSet::new());
    for encoded in index.module.instructions() {
        let op = match encoded.decode() {
            Instruction::SpecConstantOp { opcode, .. } => Some(opcode),
            _ => encoded.op(),
        };
        let only_chooses = matches!(
            op,
            Some(
                Op::Name
                    | Op::Decorate
                    | Op::IEqual
                    | Op::INotEqual
                    | Op::SGreaterThan
                    | Op::UGreaterThan
                    | Op::Switch
            )
        );
        if !only_chooses {
            index.each_reference(encoded, |id| {
                ids.extend(index.decoration(id, None, Decoration::SpecId))
            });
        }
    }
    ids
}

/// Plans in which the numbers that default to zero have values, as a host would give them.
pub fn guesses(shader: &Shader, plan: &Plan) -> Vec<Plan> {
    let numbers = numbers(shader);
    let mut unset = free(shader, plan);
    unset.retain(|constant| numbers.contains(&constant.id) && constant.default == 0);
    let guess = |value| {
        let mut other = plan.clone();
        unset.iter().for_each(|constant| {
            set(
                &mut other.job,
                constant.id,
                Scalar::of(constant.element),
                Number::Int(value),
            )
        });
        other
    };
    let mut plans = Vec::from_iter(
        [2, 8, 32]
            .into_iter()
            .filter(|_| !unset.is_empty())
            .map(guess),
    );
    keep_descriptor_counts(shader, plan, &mut plans);
    plans
}

pub fn has_free_numbers(shader: &Shader, plan: &Plan) -> bool {
    let numbers = numbers(shader);
    free(shader, plan)
        .iter()
        .any(|constant| numbers.contains(&constant.id))
}

pub struct Alternative {
    pub plan: Plan,
    /// Whether the constant only chooses between branches, so that any value makes sense.
    pub is_switch: bool,
}

/// Plans that each differ from `plan` in one switch or mode.
pub fn alternatives(shader: &Shader, plan: &Plan) -> Vec<Alternative> {
    let (mut all, numbers) = (Vec::new(), numbers(shader));
    for constant in free(shader, plan) {
        let scalar = Scalar::of(constant.element);
        let values = match default_of(constant) {
            Number::Int(on) if constant.default.is_boolean() => vec![1 - on],
            Number::Int(mode @ -1..=LARGEST_MODE) if scalar.range().is_some() => {
                (0..=LARGEST_MODE).filter(|&other| other != mode).collect()
            }
            _ => Vec::new(),
        };
        let with_value = |value| {
            let mut other = plan.clone();
            set(&mut other.job, constant.id, scalar, Number::Int(value));
            other
        };
        let mut plans = Vec::from_iter(values.into_iter().map(with_value));
        keep_descriptor_counts(shader, plan, &mut plans);
        let is_switch = constant.default.is_boolean() || !numbers.contains(&constant.id);
        all.extend(
            plans
                .into_iter()
                .map(|plan| Alternative { plan, is_switch }),
        );
    }
    all
}

/// The descriptors of `usual` were counted by its constants.
fn keep_descriptor_counts(shader: &Shader, usual: &Plan, plans: &mut Vec<Plan>) {
    let variant = &shader.subject.variant;
    if variant
        .interface
        .bindings
        .iter()
        .any(|binding| binding.count > 1)
    {
        let counts = |plan: &Plan| {
            Vec::from_iter(
                specialised(variant, &plan.job)
                    .interface
                    .bindings
                    .iter()
                    .map(|binding| binding.count),
            )
        };
        plans.retain(|other| counts(other) == counts(usual));
    }
}

/// The divisions whose divisors no input can change. `program` does not share its registers yet.
pub fn fixed_divisions(program: &Program) -> BTreeSet<Site> {
    let steps = || {
        program
            .steps
            .iter()
            .filter(|step| !matches!(step.action, Action::Forget))
    };
    let mut writers = vec![0u32; program.registers as usize];
    steps()
        .flat_map(|step| program.outputs(step))
        .for_each(|&output| writers[output as usize] += 1);
    let mut is_fixed = vec![false; writers.len()];
    program
        .constants
        .iter()
        .for_each(|&(register, _)| is_fixed[register as usize] = true);
    let mut sites = BTreeSet::new();
    for step in steps() {
        let inputs = program.inputs(step);
        if matches!(step.action, Action::Compute(Operation::Integer(op, _)) if op.divides() && is_fixed[inputs[1] as usize])
        {
            sites.insert(step.site);
        }
        if let (Action::Compute(_) | Action::Copy | Action::Read(_), &[output]) =
            (&step.action, program.outputs(step))
        {
            is_fixed[output as usize] = writers[output as usize] == 1
                && inputs.iter().all(|&input| is_fixed[input as usize]);
        }
    }
    sites
}
