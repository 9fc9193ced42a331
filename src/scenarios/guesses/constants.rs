//! Specialisation constants: those that a host must set, and other values that turn on more code.

use std::collections::BTreeSet;

use rspirv::spirv::{Decoration, Op, Scope};

use crate::devices::simulator::number::Operation;
use crate::devices::simulator::program::{Action, Program, Site};
use crate::dispatch::data::{Number, Scalar};
use crate::manifest::SpecConstant;
use crate::scenarios::plan::Plan;
use crate::scenarios::plan::constants::{default_of, set, specialised};
use crate::scenarios::trials::Workbench;
use crate::spirv::binary::{Encoded, Id};
use crate::spirv::ir::Instruction;

/// A side of a cooperative matrix that most devices have.
const MATRIX_SIDE: i128 = 16;
/// A larger default is taken for a size, and a much larger one for packed fields.
const LARGEST_MODE: i128 = 3;
const LEAST_SIZE: i128 = LARGEST_MODE + 1;
const LARGEST_SIZE: i128 = 1024;

/// For a matrix that a whole workgroup holds.
const MATRIX_WORKGROUP: i128 = 128;

fn value_in(plan: &Plan, constant: &SpecConstant) -> Option<i128> {
    match plan.job.constants.iter().find(|(id, _)| *id == constant.id) {
        Some((_, bytes)) => Scalar::of(constant.element).read(bytes).whole(),
        None => default_of(constant).whole(),
    }
}

/// Whether some constant seems to tell the shader of the device's subgroups, so that it suits only one size: it has
/// the size of a subgroup, or their number.
pub fn tell_of_subgroups(bench: &Workbench, plan: &Plan, subgroup_size: u32) -> bool {
    let invocations: u32 = plan.local_size.into_iter().fold(1, u32::saturating_mul);
    let count = Some(invocations / subgroup_size).filter(|&count| count > 1);
    let numbers = numbers(bench);
    let constants = &bench.subject.variant.interface.spec_constants;
    constants.iter().any(|constant| {
        let value = value_in(plan, constant).and_then(|value| u32::try_from(value).ok());
        numbers.contains(&constant.id)
            && !bench
                .entry(plan)
                .local_size_ids
                .contains(&Some(constant.id))
            && value.is_some()
            && (value == Some(subgroup_size) || value == count)
    })
}

/// The ids of the constants that give a cooperative matrix its rows or columns.
fn matrix_sides(bench: &Workbench) -> Vec<u32> {
    let index = &bench.source.index;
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

/// Sets what no host leaves at its default.
pub fn settle(bench: &Workbench, plan: &mut Plan) {
    let (sides, constants) = (
        matrix_sides(bench),
        &bench.subject.variant.interface.spec_constants,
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
    let index = &bench.source.index;
    let mut matrices = index.module.every_global(Op::TypeCooperativeMatrixKHR);
    let is_of_workgroup = |matrix| matches!(matrix, Instruction::TypeCooperativeMatrixKHR { scope, .. } if index.constant(scope) == Some(Scope::Workgroup as u64));
    if matrices.any(is_of_workgroup)
        && bench.subject.spec_set.is_none()
        && plan.local_size == [1; 3]
        && let Some(id) = bench.entry(plan).local_size_ids[0]
    {
        set(
            &mut plan.job,
            id,
            Scalar::Uint(4),
            Number::Int(MATRIX_WORKGROUP),
        );
    }
}

/// Plans in which the chosen numbers that default to 1 or 2, as a placeholder does, are larger: each alone, and then all.
pub fn raised(bench: &Workbench, plan: &Plan, is_chosen: impl Fn(u32) -> bool) -> Vec<Plan> {
    let mut numbers = numbers(bench);
    numbers.retain(|&id| is_chosen(id));
    let mut small = free(bench, plan);
    small.retain(|constant| {
        numbers.contains(&constant.id)
            && matches!(default_of(constant), Number::Int(1 | 2))
            && !constant.default.is_boolean()
    });
    let mut plans = Vec::new();
    for value in [4, 16, 64, LARGEST_SIZE] {
        for group in small
            .chunks(1)
            .chain((small.len() > 1).then_some(&small[..]))
        {
            let mut other = plan.clone();
            for constant in group {
                set(
                    &mut other.job,
                    constant.id,
                    Scalar::of(constant.element),
                    Number::Int(value),
                );
            }
            plans.push(other);
        }
    }
    keep_descriptor_counts(bench, plan, &mut plans);
    plans
}

/// The constants that nothing has set yet.
fn free<'a>(bench: &Workbench<'a>, plan: &Plan) -> Vec<&'a SpecConstant> {
    let interface = &bench.subject.variant.interface;
    let is_free = |constant: &&SpecConstant| {
        interface.opencl.is_none()
            && !bench
                .entry(plan)
                .local_size_ids
                .contains(&Some(constant.id))
            && !plan.job.constants.iter().any(|(id, _)| *id == constant.id)
    };
    interface.spec_constants.iter().filter(is_free).collect()
}

/// What an instruction does, be it on specialisation constants or not.
fn op_of(encoded: Encoded) -> Option<Op> {
    match encoded.decode() {
        Instruction::SpecConstantOp { opcode, .. } => Some(opcode),
        _ => encoded.op(),
    }
}

/// The ids of the constants that the module computes or indexes with. The others only choose between branches.
fn numbers(bench: &Workbench) -> BTreeSet<u32> {
    let (index, mut ids) = (&bench.source.index, BTreeSet::new());
    for encoded in index.module.instructions() {
        let only_chooses = matches!(
            op_of(encoded),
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
pub fn guesses(bench: &Workbench, plan: &Plan) -> Vec<Plan> {
    let numbers = numbers(bench);
    let mut unset = free(bench, plan);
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
    // One that packs fields is likely to resemble another that does.
    let defaults = free(bench, plan)
        .into_iter()
        .filter_map(|constant| default_of(constant).whole());
    let packed = defaults.filter(|&value| value > LARGEST_SIZE).take(1);
    let mut plans = Vec::from_iter(
        [2, 8, 32]
            .into_iter()
            .chain(packed)
            .filter(|_| !unset.is_empty())
            .map(guess),
    );
    keep_descriptor_counts(bench, plan, &mut plans);
    plans
}

/// Plans that each differ from `plan` in one size, which is doubled or else halved. Defaults need not suit each other.
pub fn rescaled(bench: &Workbench, plan: &Plan) -> Vec<Plan> {
    let (numbers, mut plans) = (numbers(bench), Vec::new());
    let mut sizes = free(bench, plan);
    sizes.retain(|constant| numbers.contains(&constant.id));
    for scale in [|size| size * 2, |size: i128| size / 2] {
        for constant in &sizes {
            if let Number::Int(size @ LEAST_SIZE..=LARGEST_SIZE) = default_of(constant) {
                let mut other = plan.clone();
                set(
                    &mut other.job,
                    constant.id,
                    Scalar::of(constant.element),
                    Number::Int(scale(size)),
                );
                plans.push(other);
            }
        }
    }
    keep_descriptor_counts(bench, plan, &mut plans);
    plans
}

/// Ways to renumber four axes. The first two keep 1, which a field that holds a size often is.
const RENUMBERINGS: [[i128; 4]; 5] = [
    [2, 1, 3, 0],
    [3, 1, 0, 2],
    [1, 0, 2, 3],
    [1, 2, 3, 0],
    [2, 3, 0, 1],
];

/// A large default is often a layout, with an axis in each hexadecimal digit. These plans renumber the axes in all
/// such constants alike.
pub fn renumbered(bench: &Workbench, plan: &Plan) -> Vec<Plan> {
    let packed =
        Vec::from_iter(free(bench, plan).into_iter().filter_map(|constant| {
            match default_of(constant) {
                Number::Int(fields) if fields > LARGEST_SIZE => Some((constant, fields)),
                _ => None,
            }
        }));
    let with_axes = |axes: &[i128; 4]| {
        let mut other = plan.clone();
        for &(constant, fields) in &packed {
            let digit = |place: u32| {
                let digit = fields >> (4 * place) & 0xf;
                axes.get(digit as usize).unwrap_or(&digit) << (4 * place)
            };
            let value = (0..=fields.ilog(16)).map(digit).sum();
            set(
                &mut other.job,
                constant.id,
                Scalar::of(constant.element),
                Number::Int(value),
            );
        }
        other
    };
    let mut plans = Vec::from_iter(
        RENUMBERINGS
            .iter()
            .filter(|_| !packed.is_empty())
            .map(with_axes),
    );
    keep_descriptor_counts(bench, plan, &mut plans);
    plans
}

pub fn has_free_numbers(bench: &Workbench, plan: &Plan) -> bool {
    let numbers = numbers(bench);
    free(bench, plan)
        .iter()
        .any(|constant| numbers.contains(&constant.id))
}

pub struct Alternative {
    pub plan: Plan,
    /// Whether the constant only chooses between branches, so that any value makes sense.
    pub is_switch: bool,
    /// Whether the shader tests the constant for several values, and its default is none of them.
    pub has_stray_default: bool,
}

/// The values that the module tests a constant for.
fn tested_values(bench: &Workbench, constant: &SpecConstant) -> BTreeSet<u64> {
    let index = &bench.source.index;
    let mut values = BTreeSet::new();
    for encoded in index.module.instructions() {
        if op_of(encoded) == Some(Op::IEqual) {
            let mut operands = Vec::new();
            index.each_reference(encoded, |id| operands.push(id));
            let is_own =
                |&id: &Id| index.decoration(id, None, Decoration::SpecId) == Some(constant.id);
            if operands.iter().any(is_own) {
                values.extend(
                    operands
                        .iter()
                        .filter(|id| !is_own(id))
                        .filter_map(|&id| index.constant(id)),
                );
            }
        }
    }
    values
}

/// Plans that each differ from `plan` in one switch or mode.
pub fn alternatives(bench: &Workbench, plan: &Plan) -> Vec<Alternative> {
    let (mut all, numbers) = (Vec::new(), numbers(bench));
    for constant in free(bench, plan) {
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
        keep_descriptor_counts(bench, plan, &mut plans);
        let is_switch = constant.default.is_boolean() || !numbers.contains(&constant.id);
        let tested = if plans.is_empty() {
            BTreeSet::new()
        } else {
            tested_values(bench, constant)
        };
        let has_stray_default =
            tested.len() > 1 && !tested.iter().any(|&value| constant.default == value);
        all.extend(plans.into_iter().map(|plan| Alternative {
            plan,
            is_switch,
            has_stray_default,
        }));
    }
    all
}

/// The descriptors of `usual` were counted by its constants.
fn keep_descriptor_counts(bench: &Workbench, usual: &Plan, plans: &mut Vec<Plan>) {
    let variant = &bench.subject.variant;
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
