//! Gives a vertex or fragment variant its vertex buffers, its attachments and its partner stage.

use super::{IMAGE_SIDE, Part, Plan, VERTICES, partner};
use crate::manifest::{Dimension, ElementType, EntryPoint, Layout, StageVariable};
use crate::runner::data::{Format, Scalar, Shape};
use crate::runner::job::{Kind, Picture, Resource};
use crate::target::Stage;

/// More than any device has.
const MOST_LOCATIONS: usize = 256;

/// One scalar or vector of a stage's interface.
pub struct Lane {
    pub location: u32,
    pub component: u32,
    pub element: ElementType,
    pub components: u32,
}

/// Splits arrays, matrices and structures into the locations that they take.
pub fn lanes(variable: &StageVariable) -> Result<Vec<Lane>, String> {
    fn split(layout: &Layout, component: u32, next: &mut u32, lanes: &mut Vec<Lane>) -> Option<()> {
        let repeats =
            layout.lengths.iter().fold(layout.columns, |count, &length| count.saturating_mul(length));
        (repeats as usize + lanes.len() <= MOST_LOCATIONS && (*next as usize) < MOST_LOCATIONS)
            .then_some(())?;
        for _ in 0..repeats {
            if layout.element == ElementType::Struct {
                layout.members.iter().try_for_each(|member| split(&member.layout, 0, next, lanes))?;
            } else {
                lanes.push(Lane {
                    location: *next,
                    component,
                    element: layout.element,
                    components: layout.components,
                });
                *next += (layout.element.size() * layout.components.min(4)).div_ceil(16);
            }
        }
        Some(())
    }
    let mut lanes = Vec::new();
    split(&variable.layout, variable.component, &mut { variable.location }, &mut lanes)
        .ok_or_else(|| format!("`{}` goes past location {MOST_LOCATIONS}", variable.name))?;
    Ok(lanes)
}

pub fn add(plan: &mut Plan, entry: &EntryPoint) -> Result<(), String> {
    let all = |variables: &[StageVariable]| variables.iter().map(lanes).collect::<Result<Vec<_>, _>>();
    let partner = if entry.stage == Stage::Vertex {
        entry.inputs.iter().try_for_each(|input| attribute(plan, input))?;
        let color = Lane { location: 0, component: 0, element: ElementType::Float32, components: 4 };
        attachment(plan, "color".into(), &color)?;
        partner::fragment(all(&entry.outputs)?.iter().flatten())
    } else {
        for (output, lanes) in entry.outputs.iter().zip(all(&entry.outputs)?) {
            for (index, lane) in lanes.iter().enumerate() {
                let name =
                    if lanes.len() == 1 { output.name.clone() } else { format!("{}[{index}]", output.name) };
                attachment(plan, name, lane)?;
            }
        }
        partner::vertex(all(&entry.inputs)?.iter().flatten())
    };
    plan.job.partner =
        Some(partner.map_err(|cause| format!("the runner cannot make a partner stage: {cause}"))?);
    Ok(())
}

/// Values travel as 32 bits whatever the shader's type, since every device has those formats.
fn format(name: &str, lane: &Lane, components: u32) -> Result<Format, String> {
    let scalar = match Scalar::of(lane.element) {
        Scalar::Float(..=4) => Some(Scalar::Float(4)),
        Scalar::Int(..=4) => Some(Scalar::Int(4)),
        Scalar::Uint(..=4) => Some(Scalar::Uint(4)),
        _ => None,
    };
    (scalar.and_then(|scalar| Format::holding(scalar, components)))
        .ok_or_else(|| format!("the runner has no format for `{name}`"))
}

fn push(plan: &mut Plan, resource: Resource, shape: Shape, location: u32) {
    let (views, read) = (vec![(resource.name.clone(), shape.clone())], !resource.output);
    plan.parts.push(Part { shape, views, control: false, read, seed: 1 << 63 | u64::from(location) });
    plan.job.resources.push(resource);
}

fn attribute(plan: &mut Plan, input: &StageVariable) -> Result<(), String> {
    let lanes = lanes(input)?;
    let Some(first) = lanes.first().filter(|lane| lane.component == 0) else {
        return Err(format!("the runner does not feed `{}`, which shares its location", input.name));
    };
    let format = format(&input.name, first, first.components)?;
    let kind = Kind::Attribute { location: first.location, locations: lanes.len() as u32, format };
    let size = VERTICES as usize * lanes.len() * format.size();
    let resource = Resource { name: input.name.clone(), kind, size, output: false };
    push(plan, resource, Shape::texels(format, first.components), first.location);
    Ok(())
}

fn attachment(plan: &mut Plan, name: String, lane: &Lane) -> Result<(), String> {
    let &Lane { location, components, .. } = lane;
    let taken = |resource: &Resource| matches!(resource.kind, Kind::Attachment { location: used, .. } if used == location);
    if lane.component > 0 || plan.job.resources.iter().any(taken) {
        return Err(format!("the runner has no attachment for `{name}`, which shares its location"));
    }
    let other_mask = |resource: &Resource| matches!(resource.kind, Kind::Attachment { components: other, .. } if other != components);
    let gap = location as usize
        != plan.job.resources.iter().filter(|r| matches!(r.kind, Kind::Attachment { .. })).count();
    if gap || plan.job.resources.iter().any(other_mask) {
        plan.job.enabled.features.insert("independentBlend".into());
    }
    let format = format(&name, lane, 4)?;
    let picture =
        Picture { dimension: Dimension::D2, arrayed: false, format, extent: [IMAGE_SIDE, IMAGE_SIDE, 1] };
    let size = (IMAGE_SIDE * IMAGE_SIDE) as usize * format.size();
    let resource =
        Resource { name, kind: Kind::Attachment { location, components, picture }, size, output: true };
    push(plan, resource, Shape::texels(format, components), location);
    Ok(())
}
