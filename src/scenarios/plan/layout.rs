//! A job with no runs yet, and what is known of the values in its resources.

use super::obstacle::Obstacle;
use crate::dispatch::data::Shape;
use crate::dispatch::job::{Job, Kind, Resource, Slot, Work};
use crate::dispatch::limits;
use crate::manifest::target::Stage;

pub const IMAGE_SIDE: u32 = 8;
/// The descriptors of an array whose length is open.
pub const OPEN_DESCRIPTORS: u32 = 64;
pub const VERTICES: u32 = 48;

#[derive(Clone)]
pub struct Plan {
    /// Without any runs.
    pub job: Job,
    /// One for each of the job's resources.
    pub parts: Vec<Part>,
    pub push: Shape,
    pub local_size: [u32; 3],
    /// Why the pipeline can be created, but not run.
    pub obstacle: Option<Obstacle>,
    /// Why only the simulator can take it.
    pub obstacle_for_drivers: Option<Obstacle>,
}

/// What the runner knows of a resource, beyond what a worker needs.
#[derive(Clone, PartialEq)]
pub struct Part {
    pub shape: Shape,
    /// The names under which the shader declares it, each with its type.
    pub views: Vec<(String, Shape)>,
    /// Whether it holds sizes and settings rather than data.
    pub control: bool,
    /// Whether the shader may read it.
    pub read: bool,
    /// Whether any instruction reads or writes it.
    pub is_touched: bool,
    /// Whether a case has said how many values it has.
    pub is_counted: bool,
    /// Depends on its place alone, since an optimiser may drop other bindings.
    pub seed: u64,
}

impl Plan {
    pub fn over_limits(&self) -> Option<Obstacle> {
        let resources = &self.job.resources;
        if let Some(large) = resources
            .iter()
            .find(|resource| resource.size > limits::RESOURCE_BYTES)
        {
            return Some(Obstacle::ResourceTooLarge(large.name.clone()));
        }
        (resources
            .iter()
            .map(|resource| resource.size)
            .sum::<usize>()
            > limits::RUN_BYTES)
            .then_some(Obstacle::RunTooLarge)
    }

    /// Whether a module planned as `other` can run on this plan's resources.
    pub fn serves(&self, other: &Self) -> bool {
        let places = |shape: &Shape| shape.places(0, shape.size_for(shape.count(0) + 1));
        let served = |(theirs, part): (&Resource, &Part)| {
            let mut ours = self.job.resources.iter().zip(&self.parts);
            ours.any(|(ours, own)| {
                (own.seed, own.control, &ours.kind, ours.size)
                    == (part.seed, part.control, &theirs.kind, theirs.size)
                    && (own.shape == part.shape || places(&own.shape) == places(&part.shape))
            })
        };
        let bound = |theirs: &Slot| {
            let key = |slot: &Slot| {
                (
                    slot.set,
                    slot.binding,
                    slot.descriptor_type,
                    slot.resources.len(),
                )
            };
            self.job.slots.iter().any(|ours| key(ours) == key(theirs))
        };
        other.obstacle.is_none()
            && places(&self.push).starts_with(&places(&other.push))
            && (self.job.partner == other.job.partner || other.job.has_real_partner())
            && other.job.slots.iter().all(bound)
            && other.job.resources.iter().zip(&other.parts).all(served)
    }

    /// Whether the user's own vertex stage decides where the triangles land.
    pub fn places_vertices(&self) -> bool {
        self.job.stage == Stage::Vertex || self.job.has_real_partner()
    }

    /// The draw call of a graphics stage, over the whole of its attachments.
    pub fn drawing(&self) -> Work {
        let (mut extent, mut vertices) = (
            [IMAGE_SIDE; 2],
            if self.job.stage == Stage::Vertex {
                VERTICES
            } else {
                3
            },
        );
        for resource in &self.job.resources {
            if let Kind::Attachment { picture, .. } = resource.kind {
                extent = [picture.extent[0], picture.extent[1]];
            }
        }
        let held = |resource: &Resource| match resource.kind {
            Kind::Attribute {
                locations, format, ..
            } => Some((resource.size / format.size()) as u32 / locations),
            _ => None,
        };
        vertices = self
            .job
            .resources
            .iter()
            .filter_map(held)
            .min()
            .unwrap_or(vertices);
        Work::Draw { vertices, extent }
    }
}
