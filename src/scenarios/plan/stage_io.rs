//! Gives a vertex or fragment variant its vertex buffers, its attachments and its partner stage.

use super::layout::{IMAGE_SIDE, VERTICES};
use super::obstacle::Obstacle;
use super::{Part, Plan, partner};
use crate::dispatch::data::{Format, Scalar, Shape};
use crate::dispatch::job::{Kind, Partner, Picture, Resource};
use crate::manifest::target::Stage;
use crate::manifest::{Dimension, ElementType, EntryPoint, Lane, StageVariable};

fn lanes(variable: &StageVariable) -> Result<Vec<Lane>, Obstacle> {
    variable
        .lanes()
        .ok_or_else(|| Obstacle::TooManyLocations(variable.name.clone()))
}

/// `before` is the real vertex stage of a program. Without one, a partner is generated.
pub fn add(
    plan: &mut Plan,
    entry: &EntryPoint,
    before: Option<&EntryPoint>,
) -> Result<(), Obstacle> {
    let all =
        |variables: &[StageVariable]| variables.iter().map(lanes).collect::<Result<Vec<_>, _>>();
    let partner = if entry.stage == Stage::Vertex {
        entry
            .inputs
            .iter()
            .try_for_each(|input| attribute(plan, input))?;
        let color = Lane {
            location: 0,
            component: 0,
            element: ElementType::Float32,
            components: 4,
        };
        attachment(plan, "color".into(), &color)?;
        partner::fragment(all(&entry.outputs)?.iter().flatten(), false)
    } else {
        for (output, lanes) in entry.outputs.iter().zip(all(&entry.outputs)?) {
            for (index, lane) in lanes.iter().enumerate() {
                let name = if lanes.len() == 1 {
                    output.name.clone()
                } else {
                    format!("{}[{index}]", output.name)
                };
                attachment(plan, name, lane)?;
            }
        }
        if let Some(before) = before {
            return before
                .inputs
                .iter()
                .try_for_each(|input| attribute(plan, input));
        }
        partner::vertex(all(&entry.inputs)?.iter().flatten())
    };
    plan.job.partner = Some(Partner {
        module: partner?,
        entry: "main".into(),
        constants: Vec::new(),
        is_real: false,
    });
    Ok(())
}

impl Plan {
    /// Makes a drawing show all that its stages hand on: each output of a vertex stage apart, and with `has_depth` the
    /// depth of each fragment.
    pub fn show_all_outputs(
        &mut self,
        entry: &EntryPoint,
        has_depth: bool,
    ) -> Result<(), Obstacle> {
        if let Some(generated) = self
            .job
            .partner
            .as_mut()
            .filter(|_| entry.stage == Stage::Vertex)
        {
            let outputs = entry
                .outputs
                .iter()
                .map(lanes)
                .collect::<Result<Vec<_>, _>>()?;
            generated.module = partner::fragment(outputs.iter().flatten(), true)?;
        }
        if has_depth && !entry.stage.has_workgroups() {
            let picture = target(Format::DEPTH);
            let size = (IMAGE_SIDE * IMAGE_SIDE) as usize * Format::DEPTH.size();
            let resource = Resource::new("the depth".into(), Kind::Depth(picture), size, true);
            push(self, resource, Shape::texels(Format::DEPTH, 1), u32::MAX);
        }
        Ok(())
    }
}

fn target(format: Format) -> Picture {
    Picture {
        dimension: Dimension::D2,
        arrayed: false,
        format,
        extent: [IMAGE_SIDE, IMAGE_SIDE, 1],
    }
}

/// Values travel as 32 bits whatever the shader's type, since every device has those formats.
fn format(name: &str, lane: &Lane, components: u32) -> Result<Format, Obstacle> {
    let scalar = match Scalar::of(lane.element) {
        Scalar::Float(..=4) => Some(Scalar::Float(4)),
        Scalar::Int(..=4) => Some(Scalar::Int(4)),
        Scalar::Uint(..=4) => Some(Scalar::Uint(4)),
        _ => None,
    };
    (scalar.and_then(|scalar| Format::holding(scalar, components)))
        .ok_or_else(|| Obstacle::NoFormat(name.to_owned()))
}

fn push(plan: &mut Plan, resource: Resource, shape: Shape, location: u32) {
    let (views, read) = (
        vec![(resource.name.clone(), shape.clone())],
        !resource.output,
    );
    // A program has both an input and an output at location 0.
    let is_second = plan.job.partner.is_some() && resource.output;
    plan.parts.push(Part {
        shape,
        views,
        control: false,
        read,
        is_touched: true,
        is_counted: false,
        seed: 1 << 63 | u64::from(is_second) << 62 | u64::from(location),
    });
    plan.job.resources.push(resource);
}

fn attribute(plan: &mut Plan, input: &StageVariable) -> Result<(), Obstacle> {
    let lanes = lanes(input)?;
    let Some(first) = lanes.first().filter(|lane| lane.component == 0) else {
        return Err(Obstacle::SharedInput(input.name.clone()));
    };
    let format = format(&input.name, first, first.components)?;
    let kind = Kind::Attribute {
        location: first.location,
        locations: lanes.len() as u32,
        format,
    };
    let size = VERTICES as usize * lanes.len() * format.size();
    let resource = Resource::new(input.name.clone(), kind, size, false);
    push(
        plan,
        resource,
        Shape::texels(format, first.components),
        first.location,
    );
    Ok(())
}

fn attachment(plan: &mut Plan, name: String, lane: &Lane) -> Result<(), Obstacle> {
    let &Lane {
        location,
        components,
        ..
    } = lane;
    let taken = |resource: &Resource| matches!(resource.kind, Kind::Attachment { location: used, .. } if used == location);
    if lane.component > 0 || plan.job.resources.iter().any(taken) {
        return Err(Obstacle::SharedOutput(name));
    }
    let other_mask = |resource: &Resource| matches!(resource.kind, Kind::Attachment { components: other, .. } if other != components);
    let gap = location as usize
        != plan
            .job
            .resources
            .iter()
            .filter(|r| matches!(r.kind, Kind::Attachment { .. }))
            .count();
    if gap || plan.job.resources.iter().any(other_mask) {
        plan.job.enabled.features.insert("independentBlend".into());
    }
    let format = format(&name, lane, 4)?;
    let picture = target(format);
    let size = (IMAGE_SIDE * IMAGE_SIDE) as usize * format.size();
    let resource = Resource::new(
        name,
        Kind::Attachment {
            location,
            components,
            picture,
        },
        size,
        true,
    );
    push(plan, resource, Shape::texels(format, components), location);
    Ok(())
}
