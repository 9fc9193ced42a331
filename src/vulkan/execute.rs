//! Takes a job from its pipeline to what its runs wrote.

use std::time::{Duration, Instant};

use ash::vk;

use super::context::{Context, Scope};
use super::error::DriverError;
use super::graphics::Drawing;
use super::pipeline::Pipeline;
use super::resources::Resources;
use super::violations;
use crate::testing::data::changes;
use crate::testing::job::{Job, Outcome, Work};

/// Fills in `outcome` as far as the job gets, and adds the time spent outside Vulkan to `own`.
pub fn job(
    context: &Context,
    job: &Job,
    outcome: &mut Outcome,
    own: &mut Duration,
) -> Result<(), DriverError> {
    let scope = Scope::new(context);
    let pipeline = Pipeline::new(&scope, job)?;
    outcome.created = true;
    if job.runs.is_empty() || violations::any() {
        return Ok(());
    }
    let resources = Resources::new(&scope, job)?;
    let sets = pipeline.descriptor_sets(&scope, job, &resources.handles)?;
    let point = if job.partner.is_some() {
        vk::PipelineBindPoint::GRAPHICS
    } else {
        vk::PipelineBindPoint::COMPUTE
    };
    let spans: Vec<_> = (job.resources.iter().zip(&resources.handles))
        .map(|(resource, handles)| handles.offset..handles.offset + resource.size)
        .collect();
    for run in &job.runs {
        let start = Instant::now();
        for (contents, span) in run.contents.iter().zip(&spans) {
            contents.write_to(&mut resources.mapped[span.clone()]);
        }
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
        scope.submit(|commands| unsafe {
            resources.upload(commands);
            scope.cmd_bind_pipeline(commands, point, pipeline.handle);
            if !sets.is_empty() {
                scope.cmd_bind_descriptor_sets(commands, point, pipeline.layout, 0, &sets, &[]);
            }
            if !run.push.is_empty() {
                scope.cmd_push_constants(commands, pipeline.layout, pipeline.stage, 0, &run.push);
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
            resources.download(commands);
        })?;
        let start = Instant::now();
        let written = (job.resources.iter().zip(&run.contents).zip(&spans)).map(
            |((resource, contents), span)| {
                if resource.output {
                    changes(
                        &contents.after(resource.size, &[]),
                        &resources.mapped[span.clone()],
                    )
                } else {
                    Vec::new()
                }
            },
        );
        outcome.runs.push(written.collect());
        *own += start.elapsed();
    }
    Ok(())
}
