//! Takes a job from its pipeline to what its runs wrote.

use std::time::{Duration, Instant};

use ash::vk;

use super::context::{Context, Scope};
use super::error::DriverError;
use super::graphics::Drawing;
use super::pipeline::Pipeline;
use super::resources::Resources;
use super::{statistics, timing, violations};
use crate::dispatch::job::{Job, Outcome, Purpose, Work};
use crate::manifest::DescriptorType;

/// Fills in `outcome` as far as the job gets, and adds the time spent outside Vulkan to `own`.
pub fn job(
    context: &Context,
    job: &Job,
    outcome: &mut Outcome,
    own: &mut Duration,
) -> Result<(), DriverError> {
    outcome.refusal = misaligned(job, &context.limits);
    if outcome.refusal.is_some() {
        return Ok(());
    }
    let scope = Scope::new(context);
    let pipeline = Pipeline::new(&scope, job)?;
    outcome.created = true;
    if job.purpose == Purpose::Statistics {
        outcome.statistics = statistics::of(context, &pipeline)?;
    }
    if job.runs.is_empty() || violations::any() {
        return Ok(());
    }
    let mut resources = Resources::new(&scope, job)?;
    let sets = pipeline.descriptor_sets(&scope, job, &resources.handles)?;
    let point = if job.partner.is_some() {
        vk::PipelineBindPoint::GRAPHICS
    } else {
        vk::PipelineBindPoint::COMPUTE
    };
    for run in &job.runs {
        let start = Instant::now();
        let push = resources.stage(run);
        *own += start.elapsed();
        let drawing = match run.work {
            Work::Draw { vertices, extent } => Some(Drawing::new(
                &scope,
                job,
                &resources.handles,
                pipeline.pass,
                vertices,
                extent,
            )?),
            _ => None,
        };
        let work = |commands| unsafe {
            scope.cmd_bind_pipeline(commands, point, pipeline.handle);
            if !sets.is_empty() {
                scope.cmd_bind_descriptor_sets(commands, point, pipeline.layout, 0, &sets, &[]);
            }
            if !push.is_empty() {
                scope.cmd_push_constants(commands, pipeline.layout, pipeline.stage, 0, &push);
            }
            match &run.work {
                &Work::Grid([x, y, z]) => scope.cmd_dispatch(commands, x, y, z),
                Work::Groups(groups) => groups.iter().for_each(|&[x, y, z]| {
                    scope.cmd_dispatch_base(commands, x, y, z, 1, 1, 1);
                    scope.barrier(commands, &[]);
                }),
                Work::Draw { .. } => drawing
                    .iter()
                    .for_each(|drawing| drawing.record(&scope, commands)),
            }
        };
        if let Purpose::Time { restored } = &job.purpose {
            scope.submit(|commands| resources.upload(commands, |_| true))?;
            let restore = |commands| resources.upload(commands, |index| restored.contains(&index));
            outcome.seconds = Some(timing::seconds(&scope, &restore, &work)?);
            continue;
        }
        scope.submit(|commands| {
            resources.upload(commands, |_| true);
            work(commands);
            resources.download(commands);
        })?;
        let start = Instant::now();
        outcome.runs.push(resources.written(run));
        *own += start.elapsed();
    }
    Ok(())
}

/// Why the device cannot bind some resource where the job has it overlap another.
fn misaligned(job: &Job, limits: &vk::PhysicalDeviceLimits) -> Option<String> {
    job.slots.iter().find_map(|slot| {
        let alignment = match slot.descriptor_type {
            DescriptorType::UniformBuffer => limits.min_uniform_buffer_offset_alignment,
            DescriptorType::StorageBuffer => limits.min_storage_buffer_offset_alignment,
            _ => limits.min_texel_buffer_offset_alignment,
        };
        let mut resources = slot.resources.iter().map(|&index| &job.resources[index]);
        let resource = resources.find(|resource| {
            resource
                .overlap
                .is_some_and(|overlap| !(overlap.offset as u64).is_multiple_of(alignment))
        })?;
        Some(format!(
            "needs `{}` at an offset that is no multiple of {alignment}",
            resource.name
        ))
    })
}
