//! Specialisation constants: other values to try, and what a variant needs once they are set.

use std::collections::HashMap;

use rspirv::spirv::{Decoration, Op};

use super::plan::Plan;
use crate::manifest::{Binding, EntryPoint, Interface, Member, SpecConstant, Variant};
use crate::spirv::ir::{Index, Instruction};
use crate::spirv::passes::specialise;
use crate::spirv::reflect::reflect;
use crate::testing::data::{Number, Scalar};
use crate::testing::job::Job;

/// Plans that reach code which the defaults turn off. In the first, booleans are flipped and zeroes
/// become 1; in the second, zeroes become 2 and other integers grow by 1. The work group keeps its size.
pub fn alternatives(variant: &Variant, plan: &Plan) -> Vec<Plan> {
    let interface = &variant.interface;
    let free = |constant: &&SpecConstant| {
        // An OpenCL kernel's constants are all sizes that its host sets.
        interface.opencl.is_none()
            && !interface
                .entry_points
                .iter()
                .any(|entry| entry.local_size_ids.contains(&Some(constant.id)))
            && !plan.job.constants.iter().any(|(id, _)| *id == constant.id)
    };
    let alternative = |first: bool| {
        let changed = |constant: &SpecConstant| {
            let scalar = Scalar::of(constant.element);
            let value = match (
                constant.default.as_bool(),
                constant
                    .default
                    .as_i64()
                    .filter(|_| scalar.range().is_some()),
            ) {
                (Some(on), _) if first => i128::from(!on),
                (_, Some(0)) => 2 - i128::from(first),
                (_, Some(whole)) if !first => i128::from(whole) + 1,
                _ => return None,
            };
            let mut bytes = vec![0; scalar.size()];
            scalar.write(Number::Int(value), &mut bytes);
            Some((constant.id, bytes))
        };
        let mut other = plan.clone();
        other.job.constants.extend(
            interface
                .spec_constants
                .iter()
                .filter(free)
                .filter_map(changed),
        );
        // The plan's descriptors are counted by the defaults.
        let counts = |variant: &Variant| {
            Vec::from_iter(
                variant
                    .interface
                    .bindings
                    .iter()
                    .map(|binding| binding.count),
            )
        };
        let has_arrays = interface.bindings.iter().any(|binding| binding.count > 1);
        let keeps_counts =
            || !has_arrays || counts(&specialised(variant, &other.job)) == counts(variant);
        (other.job.constants.len() > plan.job.constants.len() && keeps_counts()).then_some(other)
    };
    [true, false].into_iter().filter_map(alternative).collect()
}

/// The constants that `job` sets, as a case file would give them.
pub fn described(variant: &Variant, job: &Job) -> String {
    let shown = |(id, bytes): &(u32, Vec<u8>)| {
        let declared = variant
            .interface
            .spec_constants
            .iter()
            .find(|constant| constant.id == *id);
        let scalar = declared.map_or(Scalar::Uint(4), |constant| Scalar::of(constant.element));
        format!("{id}: {}", scalar.read(bytes))
    };
    Vec::from_iter(job.constants.iter().map(shown)).join(", ")
}

/// Gives a constant this value, in place of any that it had.
pub fn set(job: &mut Job, id: u32, scalar: Scalar, value: Number) {
    let mut bytes = vec![0; scalar.size()];
    scalar.write(value, &mut bytes);
    job.constants.retain(|(known, _)| *known != id);
    job.constants.push((id, bytes));
}

pub fn default_of(constant: &SpecConstant) -> Number {
    let default = &constant.default;
    let whole = default
        .as_number()
        .and_then(|number| number.as_i128())
        .or(default.as_bool().map(i128::from));
    let float = || {
        default
            .as_f64()
            .or_else(|| default.as_str()?.parse().ok())
            .unwrap_or(f64::NAN)
    };
    whole.map_or_else(|| Number::Float(float()), Number::Int)
}

/// One id may stand on several constants, whose defaults may differ. Any host sets such an id, so the plan
/// does too, to the default that the manifest gives.
pub fn unify(plan: &mut Plan, interface: &Interface, entry: &EntryPoint) {
    if interface.spec_constants.is_empty() || interface.opencl.is_some() {
        return;
    }
    let index = Index::new(&plan.job.module);
    let mut defaults: HashMap<u32, Vec<Option<u64>>> = HashMap::new();
    for decoration in index.module.every_global(Op::Decorate) {
        if let Instruction::Decorate {
            target,
            decoration: Decoration::SpecId,
            parameters: &[id],
        } = decoration
        {
            defaults.entry(id).or_default().push(index.constant(target));
        }
    }
    for constant in &interface.spec_constants {
        let (value, scalar) = (default_of(constant), Scalar::of(constant.element));
        let axes = || (0..3).filter(|&axis| entry.local_size_ids[axis] == Some(constant.id));
        let size = value
            .whole()
            .and_then(|size| u32::try_from(size).ok())
            .filter(|&size| size > 0);
        let differ = defaults
            .get(&constant.id)
            .is_some_and(|all| all.iter().any(|other| *other != all[0]))
            || axes().any(|axis| Some(plan.local_size[axis]) != size);
        if differ && (size.is_some() || axes().next().is_none()) {
            axes().for_each(|axis| plan.local_size[axis] = size.unwrap_or(1));
            set(&mut plan.job, constant.id, scalar, value);
        }
    }
}

/// The variant with the work group, shared memory, matrices and array lengths that the job's constants give it.
pub fn specialised(variant: &Variant, job: &Job) -> Variant {
    let mut variant = variant.clone();
    if !job.constants.is_empty()
        && let Ok(before) = reflect(&Index::new(&job.module))
        && let Ok(after) = reflect(&Index::new(&specialise(&job.module, &job.constants)))
    {
        // An optimised module has no names, and may lack bindings, so only what has changed is taken from it.
        let own = &mut variant.interface;
        for (before, after) in before
            .bindings
            .iter()
            .zip(&after.bindings)
            .filter(|(before, after)| before != after)
        {
            let same_slot = |binding: &&mut Binding| {
                (binding.set, binding.binding) == (before.set, before.binding)
            };
            let Some(binding) = own.bindings.iter_mut().find(same_slot) else {
                continue;
            };
            for (before, after) in before.declarations().zip(after.declarations()) {
                binding
                    .aliases
                    .iter_mut()
                    .for_each(|alias| resize_binding(alias, before, after));
                resize_binding(binding, before, after);
            }
        }
        if before.push_constants != after.push_constants {
            resize(
                &mut own.push_constants,
                &before.push_constants,
                &after.push_constants,
            );
            own.push_constant_size = end_of(&own.push_constants).next_multiple_of(4);
        }
        (own.entry_points, own.shared_memory_size) = (after.entry_points, after.shared_memory_size);
        own.cooperative_matrices = after.cooperative_matrices;
    }
    variant
}

fn resize_binding(binding: &mut Binding, before: &Binding, after: &Binding) {
    if binding.count == before.count {
        binding.count = after.count;
    }
    resize(&mut binding.members, &before.members, &after.members);
    binding.size = end_of(&binding.members);
}

fn resize(members: &mut [Member], before: &[Member], after: &[Member]) {
    let place = |member: &Member| {
        (
            member.offset,
            member.layout.element,
            member.layout.stride,
            member.layout.lengths.clone(),
        )
    };
    for (before, after) in before.iter().zip(after) {
        for member in members
            .iter_mut()
            .filter(|member| place(member) == place(before))
        {
            member.layout.lengths.clone_from(&after.layout.lengths);
            resize(
                &mut member.layout.members,
                &before.layout.members,
                &after.layout.members,
            );
        }
    }
}

fn end_of(members: &[Member]) -> u32 {
    members
        .iter()
        .map(|member| member.offset.saturating_add(member.layout.size()))
        .max()
        .unwrap_or(0)
}
