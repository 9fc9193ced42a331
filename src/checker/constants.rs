//! Specialisation constants: those that a host must set, and other values that turn on more code.

use rspirv::spirv::{Decoration, Op};

use super::rig::Shader;
use crate::manifest::SpecConstant;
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
    let is_offered = |size: &u32| {
        shader.may_vary_subgroup_size && crate::simulator::SUBGROUP_SIZES.contains(size)
    };
    size.filter(is_offered).unwrap_or(shader.subgroup_size)
}

/// Plans that each differ from `plan` in one switch or mode.
pub fn alternatives(shader: &Shader, plan: &Plan) -> Vec<Plan> {
    let variant = &shader.subject.variant;
    let is_free = |constant: &&SpecConstant| {
        variant.interface.opencl.is_none()
            && !shader
                .entry(plan)
                .local_size_ids
                .contains(&Some(constant.id))
            && !plan.job.constants.iter().any(|(id, _)| *id == constant.id)
    };
    let mut plans = Vec::new();
    for constant in variant.interface.spec_constants.iter().filter(is_free) {
        let scalar = Scalar::of(constant.element);
        let values = match default_of(constant) {
            Number::Int(on) if constant.default.is_boolean() => vec![1 - on],
            Number::Int(mode @ -1..=LARGEST_MODE) if scalar.range().is_some() => {
                (0..=LARGEST_MODE).filter(|&other| other != mode).collect()
            }
            _ => Vec::new(),
        };
        for value in values {
            let mut other = plan.clone();
            set(&mut other.job, constant.id, scalar, Number::Int(value));
            plans.push(other);
        }
    }
    // The plan's descriptors are counted by the defaults.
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
        let usual = counts(plan);
        plans.retain(|other| counts(other) == usual);
    }
    plans
}
