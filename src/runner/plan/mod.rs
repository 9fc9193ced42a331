//! Works out, from reflection, the resources that a variant runs with.

pub mod constants;
pub mod fills;
mod partner;
mod stage_io;

use super::data::{Format, Scalar, Shape};
use super::job::{Job, Kind, Picture, Resource, Slot, Work};
use super::limits;
use super::subject::Subject;
use crate::manifest::{Binding, DescriptorType, Dimension, ElementType, EntryPoint, Image, Member};
use crate::target::Stage;

/// The open part of a buffer that no case has sized.
const BUFFER_BYTES: usize = 64 << 10;
const IMAGE_SIDE: u32 = 8;
/// The descriptors of an array whose length is open.
pub const OPEN_DESCRIPTORS: u32 = 64;
/// A longer array of descriptors goes round these resources.
const DISTINCT_DESCRIPTORS: u32 = 16;
const VERTICES: u32 = 48;

#[derive(Clone)]
pub struct Plan {
    /// Without any runs.
    pub job: Job,
    /// One for each of the job's resources.
    pub parts: Vec<Part>,
    pub push: Shape,
    pub local_size: [u32; 3],
    /// Why the pipeline can be created, but not run.
    pub obstacle: Option<String>,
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
    /// Depends on its place alone, since an optimiser may drop other bindings.
    pub seed: u64,
}

impl Plan {
    /// Fails, with the reason, when not even a pipeline can be made.
    pub fn new(subject: &Subject, entry: &EntryPoint) -> Result<Self, String> {
        let (variant, interface) = (&subject.variant, &subject.variant.interface);
        if !matches!(entry.stage, Stage::Compute | Stage::Vertex | Stage::Fragment) {
            return Err(format!("the runner makes no pipeline for the {} stage", entry.stage));
        }
        let job = Job {
            enabled: subject.enabled(),
            module: subject.module.clone(),
            stage: entry.stage,
            entry: entry.name.clone(),
            partner: None,
            constants: Vec::new(),
            subgroup_size: variant.required_subgroup_size,
            push_size: interface.push_constant_size.next_multiple_of(4),
            slots: Vec::new(),
            resources: Vec::new(),
            linear_filter: false,
            host: Default::default(),
            runs: Vec::new(),
        };
        let push = Shape::block(&interface.push_constants);
        let local_size = entry.local_size.unwrap_or([1; 3]);
        let mut plan = Self { job, parts: Vec::new(), push, local_size, obstacle: None };
        let usage = &subject.usage;
        for binding in &interface.bindings {
            plan.bind(binding, usage.reads(binding.set, binding.binding))?;
        }
        super::host::adopt(&mut plan, subject);
        constants::unify(&mut plan, interface, entry);
        let blocks = interface.bindings.iter().map(|binding| &binding.members);
        if blocks.chain([&interface.push_constants]).any(|members| holds_pointer(members))
            || usage.follows_addresses
        {
            plan.obstacle = Some("it follows buffer addresses, which the runner does not supply".into());
        }
        plan.obstacle = plan.obstacle.take().or_else(|| plan.over_limits());
        if entry.stage != Stage::Compute {
            stage_io::add(&mut plan, entry)?;
        }
        Ok(plan)
    }

    pub fn over_limits(&self) -> Option<String> {
        let resources = &self.job.resources;
        if let Some(large) = resources.iter().find(|resource| resource.size > limits::RESOURCE_BYTES) {
            return Some(format!(
                "`{}` is over the limit of {} MiB for a resource",
                large.name,
                limits::RESOURCE_BYTES >> 20
            ));
        }
        (resources.iter().map(|resource| resource.size).sum::<usize>() > limits::RUN_BYTES)
            .then(|| format!("its resources are over the limit of {} MiB for a run", limits::RUN_BYTES >> 20))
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
            let key = |slot: &Slot| (slot.set, slot.binding, slot.descriptor_type, slot.resources.len());
            self.job.slots.iter().any(|ours| key(ours) == key(theirs))
        };
        other.obstacle.is_none()
            && places(&self.push).starts_with(&places(&other.push))
            && self.job.partner == other.job.partner
            && other.job.slots.iter().all(bound)
            && other.job.resources.iter().zip(&other.parts).all(served)
    }

    /// The draw call of a graphics stage, over the whole of its attachments.
    pub fn drawing(&self) -> Work {
        let (mut extent, mut vertices) =
            ([IMAGE_SIDE; 2], if self.job.stage == Stage::Vertex { VERTICES } else { 3 });
        for resource in &self.job.resources {
            if let Kind::Attachment { picture, .. } = resource.kind {
                extent = [picture.extent[0], picture.extent[1]];
            }
        }
        let held = |resource: &Resource| match resource.kind {
            Kind::Attribute { locations, format, .. } => {
                Some((resource.size / format.size()) as u32 / locations)
            }
            _ => None,
        };
        vertices = self.job.resources.iter().filter_map(held).min().unwrap_or(vertices);
        Work::Draw { vertices, extent }
    }

    fn bind(&mut self, binding: &Binding, read: bool) -> Result<(), String> {
        use DescriptorType::*;
        if matches!(binding.descriptor_type, InputAttachment | AccelerationStructure) {
            return Err(format!(
                "the runner makes no {} for `{}`",
                binding.descriptor_type.name().replace('_', " "),
                binding.name
            ));
        }
        if binding.count > limits::DESCRIPTORS {
            return Err(format!(
                "`{}` is over the limit of {} descriptors",
                binding.name,
                limits::DESCRIPTORS
            ));
        }
        if binding.image.as_ref().is_some_and(|image| image.multisampled) {
            self.obstacle =
                Some(format!("the runner does not fill the multisampled image `{}`", binding.name));
        }
        let (kind, shape, size) = match &binding.image {
            Some(image) => {
                let format = format_of(image)
                    .ok_or_else(|| format!("the runner has no format for `{}`", binding.name))?;
                let (kind, texels) = match image.dimension {
                    Dimension::Buffer => (Kind::TexelBuffer(format), BUFFER_BYTES / 16),
                    _ => {
                        let picture = picture_of(image, format);
                        (Kind::Image(picture), picture.extent.iter().product::<u32>() as usize)
                    }
                };
                (kind, Shape::texels(format, format.components()), texels * format.size())
            }
            None if binding.descriptor_type == Sampler => (Kind::Sampler, Shape::Struct(Vec::new()), 0),
            None => {
                let size = |declared: &Binding| match Shape::block(&declared.members).open() {
                    Some((offset, stride, _)) => offset + BUFFER_BYTES.next_multiple_of(stride),
                    None => (declared.size as usize).next_multiple_of(16).max(16),
                };
                (
                    Kind::Buffer,
                    Shape::block(&binding.members),
                    binding.declarations().map(size).max().unwrap_or(16),
                )
            }
        };
        let count = if binding.count == 0 { OPEN_DESCRIPTORS } else { binding.count };
        let (first, distinct) = (self.parts.len(), count.min(DISTINCT_DESCRIPTORS));
        for element in 0..distinct {
            let named =
                |name: &str| if binding.count == 1 { name.to_owned() } else { format!("{name}[{element}]") };
            let mut views = Vec::new();
            for declared in binding.declarations() {
                let seen_as =
                    if kind == Kind::Buffer { Shape::block(&declared.members) } else { shape.clone() };
                views.extend(
                    [&declared.name]
                        .into_iter()
                        .chain(&declared.block)
                        .map(|name| (named(name), seen_as.clone())),
                );
            }
            let name = match binding.name.as_str() {
                "" => format!("binding {}.{}", binding.set, binding.binding),
                name => named(name),
            };
            let output = binding.is_writable();
            self.job.resources.push(Resource { name, kind: kind.clone(), size, output });
            let control = binding.descriptor_type == UniformBuffer;
            let seed = u64::from(binding.set) << 48 | u64::from(binding.binding) << 16 | u64::from(element);
            self.parts.push(Part { shape: shape.clone(), views, control, read, seed });
        }
        let resources = (0..count).map(|element| first + (element % distinct) as usize).collect();
        self.job.slots.push(Slot {
            set: binding.set,
            binding: binding.binding,
            descriptor_type: binding.descriptor_type,
            resources,
        });
        Ok(())
    }
}

fn holds_pointer(members: &[Member]) -> bool {
    members
        .iter()
        .any(|member| member.layout.element == ElementType::Pointer || holds_pointer(&member.layout.members))
}

/// The declared format, or else one that holds any value of the sampled type.
fn format_of(image: &Image) -> Option<Format> {
    match (&image.format, Scalar::of(image.sampled_type)) {
        (Some(name), _) => Format::named(name),
        _ if image.depth => Some(Format::DEPTH),
        (None, scalar) => Format::holding(scalar, 4).or_else(|| Format::holding(scalar, 1)),
    }
}

fn picture_of(image: &Image, format: Format) -> Picture {
    let layers = if image.arrayed { 2 } else { 1 };
    let extent = match image.dimension {
        Dimension::D1 => [IMAGE_SIDE * IMAGE_SIDE, 1, layers],
        Dimension::D3 => [IMAGE_SIDE; 3],
        Dimension::Cube => [IMAGE_SIDE, IMAGE_SIDE, 6 * layers],
        _ => [IMAGE_SIDE, IMAGE_SIDE, layers],
    };
    Picture { dimension: image.dimension, arrayed: image.arrayed, format, extent }
}
