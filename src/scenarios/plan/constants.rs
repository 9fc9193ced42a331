//! Specialisation constants: other values to try, and what a variant needs once they are set.

use std::collections::HashMap;

use rspirv::spirv::{Decoration, Op};

use super::Plan;
use crate::dispatch::data::{Number, Scalar};
use crate::dispatch::job::Job;
use crate::manifest::{EntryPoint, Interface, SpecConstant, Variant};
use crate::spirv::ir::{Index, Instruction};
use crate::spirv::specialised::specialise_interface;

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

/// The variant as it is with the job's constants.
pub fn specialised(variant: &Variant, job: &Job) -> Variant {
    let mut variant = Variant {
        spec_sets: Vec::new(),
        ..variant.clone()
    };
    specialise_interface(&mut variant.interface, &job.module, &job.constants);
    variant
}
