//! Specialisation constants: other values to try, and what a variant needs once they are set.

use super::Plan;
use crate::manifest::{SpecConstant, Variant};
use crate::runner::data::{Number, Scalar};
use crate::runner::job::Job;
use crate::runner::rewrite::tame;
use crate::spirv::{Index, reflect};

/// Plans that reach code which the defaults turn off. In the first, booleans are flipped and zeroes
/// become 1; in the second, zeroes become 2 and other integers grow by 1. The work group keeps its size.
pub fn alternatives(variant: &Variant, plan: &Plan) -> Vec<Plan> {
    let interface = &variant.interface;
    let free = |constant: &&SpecConstant| {
        // An OpenCL kernel's constants are all sizes that its host sets.
        interface.opencl.is_none()
            && !interface.entry_points.iter().any(|entry| entry.local_size_ids.contains(&Some(constant.id)))
            && !plan.job.constants.iter().any(|(id, _)| *id == constant.id)
    };
    let alternative = |first: bool| {
        let changed = |constant: &SpecConstant| {
            let scalar = Scalar::of(constant.element);
            let value = match (
                constant.default.as_bool(),
                constant.default.as_i64().filter(|_| scalar.range().is_some()),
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
        other.job.constants.extend(interface.spec_constants.iter().filter(free).filter_map(changed));
        (other.job.constants.len() > plan.job.constants.len()).then_some(other)
    };
    [true, false].into_iter().filter_map(alternative).collect()
}

/// The variant with the work group, shared memory and matrices that the job's constants give it.
pub fn specialised(variant: &Variant, job: &Job) -> Variant {
    let mut variant = variant.clone();
    if !job.constants.is_empty()
        && let Ok(new) = reflect(&Index::new(&tame::specialised(&job.module, &job.constants)))
    {
        let old = &mut variant.interface;
        (old.entry_points, old.shared_memory_size) = (new.entry_points, new.shared_memory_size);
        old.cooperative_matrices = new.cooperative_matrices;
    }
    variant
}
