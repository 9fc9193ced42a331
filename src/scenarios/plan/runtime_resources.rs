//! Sets aside the resources of a plan that an OpenCL runtime, or the printf pass, takes care of.

use super::Plan;
use crate::dispatch::job::{Runtime, Sampler};
use crate::manifest::Filter;
use crate::scenarios::subject::{Subject, is_runtimes};

/// Gives the plan its runtime, and keeps what is the runtime's from cases and comparisons.
pub fn adopt(plan: &mut Plan, subject: &Subject) {
    let opencl = subject.variant.interface.opencl.clone();
    let printf = subject
        .debug_printf
        .clone()
        .or_else(|| opencl.as_ref()?.printf.clone());
    let data = opencl
        .iter()
        .flat_map(|program| &program.data)
        .map(|data| (data.place, data.hex.len() / 2));
    // One word is spare.
    for (place, size) in data.chain(
        printf
            .iter()
            .map(|printf| (printf.place, printf.buffer_size as usize + 4)),
    ) {
        if let Some(index) = plan.job.resource_at(place) {
            let resource = &mut plan.job.resources[index];
            (resource.size, resource.output) = (size.next_multiple_of(16).max(16), false);
        }
    }
    if opencl.is_some() || printf.is_some() {
        plan.parts.iter_mut().for_each(|part| {
            if part.views.iter().any(|(name, _)| is_runtimes(name)) {
                part.views
                    .retain(|(name, _)| !is_runtimes(name) && !name.starts_with("binding "))
            }
        });
    }
    for kernel in opencl.iter().flat_map(|program| &program.kernels) {
        let ids = kernel
            .interface
            .entry_points
            .iter()
            .flat_map(|entry| entry.local_size_ids);
        let sizes = ids.zip(kernel.required_local_size.into_iter().flatten());
        plan.job
            .constants
            .extend(sizes.filter_map(|(id, size)| Some((id?, size.to_le_bytes().to_vec()))));
    }
    plan.job.runtime = Runtime { opencl, printf };
    for slot in &plan.job.slots {
        if let Some(literal) = plan.job.runtime.literal_sampler((slot.set, slot.binding)) {
            plan.job.resources[slot.resources[0]].sampler = Sampler {
                is_linear: literal.filter == Filter::Linear,
                is_normalised: literal.normalized,
                addressing: literal.addressing,
            };
        }
    }
}
