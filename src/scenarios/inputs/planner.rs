//! Works out, from reflection, the resources that a variant runs with.

use super::plan::{IMAGE_SIDE, OPEN_DESCRIPTORS, Part, Plan};
use super::unsupported::Unsupported;
use super::{constants, runtime_resources, stage_io};
use crate::dispatch::data::{Format, Scalar, Shape};
use crate::dispatch::job::{Job, Kind, Picture, Resource, Slot};
use crate::dispatch::limits;
use crate::manifest::target::Stage;
use crate::manifest::{Binding, DescriptorType, Dimension, ElementType, EntryPoint, Image, Member};
use crate::scenarios::subject::Subject;

/// The open part of a buffer that no case has sized.
const BUFFER_BYTES: usize = 64 << 10;
/// A longer array of descriptors goes round these resources.
const DISTINCT_DESCRIPTORS: u32 = 16;

impl Plan {
    /// Fails, with the reason, when not even a pipeline can be made.
    pub fn new(subject: &Subject, entry: &EntryPoint) -> Result<Self, Unsupported> {
        let (variant, interface) = (&subject.variant, &subject.variant.interface);
        let stages = subject.earlier.iter().map(|stage| stage.variant.stage);
        let is_beyond =
            |stage: &Stage| !matches!(stage, Stage::Compute | Stage::Vertex | Stage::Fragment);
        if let Some(stage) = stages.chain([entry.stage]).find(is_beyond) {
            return Err(Unsupported::Stage(stage));
        }
        if variant.needs.features.contains("descriptorHeap") {
            return Err(Unsupported::DescriptorHeap);
        }
        let job = Job {
            purpose: Default::default(),
            enabled: subject.enabled(),
            module: subject.module.clone(),
            stage: entry.stage,
            entry: entry.name.clone(),
            partner: subject.partner(),
            constants: subject.constants(),
            subgroup_size: variant.required_subgroup_size,
            push_size: interface.push_constant_size.next_multiple_of(4),
            slots: Vec::new(),
            resources: Vec::new(),
            addresses: Vec::new(),
            linear_filter: false,
            runtime: Default::default(),
            runs: Vec::new(),
        };
        let push = Shape::block(&interface.push_constants);
        let local_size = entry.local_size.unwrap_or([1; 3]);
        let mut plan = Self {
            job,
            parts: Vec::new(),
            push,
            local_size,
            obstacle: None,
        };
        for binding in &interface.bindings {
            plan.bind(binding, subject.usage.reads(binding.slot()))?;
        }
        runtime_resources::adopt(&mut plan, subject);
        constants::unify(&mut plan, interface, entry);
        let blocks = interface.bindings.iter().map(|binding| &binding.members);
        if blocks
            .chain([&interface.push_constants])
            .any(|members| holds_pointer(members))
            || subject.usage.follows_addresses
        {
            plan.supply_addresses(subject);
        }
        plan.obstacle = plan.obstacle.take().or_else(|| plan.over_limits());
        if entry.stage != Stage::Compute {
            let first = subject
                .earlier
                .iter()
                .flat_map(|stage| &stage.variant.interface.entry_points)
                .next();
            stage_io::add(&mut plan, entry, first)?;
        }
        Ok(plan)
    }

    fn bind(&mut self, binding: &Binding, read: bool) -> Result<(), Unsupported> {
        use DescriptorType::*;
        if matches!(
            binding.descriptor_type,
            InputAttachment | AccelerationStructure | Tensor
        ) {
            return Err(Unsupported::Descriptor(
                binding.descriptor_type,
                binding.name.clone(),
            ));
        }
        if binding.count > limits::DESCRIPTORS {
            return Err(Unsupported::TooManyDescriptors(binding.name.clone()));
        }
        if binding
            .image
            .as_ref()
            .is_some_and(|image| image.multisampled)
        {
            self.obstacle = Some(Unsupported::Multisampled(binding.name.clone()));
        }
        let (kind, shape, size) = match &binding.image {
            Some(image) => {
                let format =
                    format_of(image).ok_or_else(|| Unsupported::NoFormat(binding.name.clone()))?;
                let (kind, texels) = match image.dimension {
                    Dimension::Buffer => (Kind::TexelBuffer(format), BUFFER_BYTES / 16),
                    _ => {
                        let picture = picture_of(image, format);
                        (
                            Kind::Image(picture),
                            picture.extent.iter().product::<u32>() as usize,
                        )
                    }
                };
                (
                    kind,
                    Shape::texels(format, format.components()),
                    texels * format.size(),
                )
            }
            None if binding.descriptor_type == Sampler => {
                (Kind::Sampler, Shape::Struct(Vec::new()), 0)
            }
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
        let count = if binding.count == 0 {
            OPEN_DESCRIPTORS
        } else {
            binding.count
        };
        let (first, distinct) = (self.parts.len(), count.min(DISTINCT_DESCRIPTORS));
        for element in 0..distinct {
            let named = |name: &str| {
                if binding.count == 1 {
                    name.to_owned()
                } else {
                    format!("{name}[{element}]")
                }
            };
            let mut views = Vec::new();
            for declared in binding.declarations() {
                let seen_as = if kind == Kind::Buffer {
                    Shape::block(&declared.members)
                } else {
                    shape.clone()
                };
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
            self.job.resources.push(Resource {
                name,
                kind: kind.clone(),
                size,
                output,
                is_exact: false,
            });
            let control = binding.descriptor_type == UniformBuffer;
            let seed = u64::from(binding.set) << 48
                | u64::from(binding.binding) << 16
                | u64::from(element);
            self.parts.push(Part {
                shape: shape.clone(),
                views,
                control,
                read,
                seed,
            });
        }
        let resources = (0..count)
            .map(|element| first + (element % distinct) as usize)
            .collect();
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
    members.iter().any(|member| {
        member.layout.element == ElementType::Pointer || holds_pointer(&member.layout.members)
    })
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
    Picture {
        dimension: image.dimension,
        arrayed: image.arrayed,
        format,
        extent,
    }
}
