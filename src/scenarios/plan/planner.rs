//! Works out, from reflection, the resources that a variant runs with.

use std::collections::BTreeSet;

use super::layout::{IMAGE_SIDE, OPEN_DESCRIPTORS};
use super::obstacle::Obstacle;
use super::{Part, Plan, constants, runtime_resources, stage_io};
use crate::dispatch::data::{Format, Scalar, Shape};
use crate::dispatch::job::{Job, Kind, Picture, Resource, Slot};
use crate::dispatch::limits;
use crate::manifest::target::Stage;
use crate::manifest::{
    Binding, DescriptorType, Dimension, ElementType, EntryPoint, Image, Interface, Member,
};
use crate::scenarios::subject::Subject;
use crate::spirv::analysis::ResourceUsage;
use crate::spirv::binary::Module;

/// The open part of a buffer that no case has sized.
const BUFFER_BYTES: usize = 64 << 10;
/// A longer array of descriptors goes round these resources.
const DISTINCT_DESCRIPTORS: u32 = 16;

/// What a case says that changes which resources there are.
#[derive(Default)]
pub struct Wishes<'a> {
    /// The elements of arrays of descriptors that it names.
    pub elements: BTreeSet<u32>,
    /// The buffers that its addresses lead to. Without any, each address that reflection shows gets one.
    pub addressed: Vec<&'a str>,
    /// For images that the shader gives no format, by name.
    pub formats: Vec<(&'a str, Format)>,
}

/// What any binding can be called, whether or not the module has names.
pub fn name_of_slot((set, binding): (u32, u32)) -> String {
    format!("binding {set}.{binding}")
}

impl Plan {
    /// Fails, with the reason, when not even a pipeline can be made.
    pub fn new(subject: &Subject, entry: &EntryPoint) -> Result<Self, Obstacle> {
        Self::wished(subject, entry, &Wishes::default())
    }

    pub fn wished(
        subject: &Subject,
        entry: &EntryPoint,
        wishes: &Wishes,
    ) -> Result<Self, Obstacle> {
        let (variant, interface) = (&subject.variant, &subject.variant.interface);
        let mut earlier = subject.earlier.iter().map(|stage| stage.variant.stage);
        if let Some(stage) = earlier.find(|&stage| stage != Stage::Vertex) {
            return Err(Obstacle::Stage(stage));
        }
        if variant.needs.features.contains("descriptorHeap") {
            return Err(Obstacle::DescriptorHeap);
        }
        let mut plan =
            Self::of_interface(&subject.module, interface, &subject.usage, entry, wishes)?;
        plan.job.enabled = subject.enabled();
        plan.job.partner = subject.partner();
        plan.job.constants = subject.constants();
        plan.job.subgroup_size = variant.required_subgroup_size;
        runtime_resources::adopt(&mut plan, subject);
        constants::unify(&mut plan, interface, entry);
        plan.complete(interface, &subject.usage, wishes);
        if !entry.stage.has_workgroups() {
            let first = subject
                .earlier
                .iter()
                .flat_map(|stage| &stage.variant.interface.entry_points)
                .next();
            stage_io::add(&mut plan, entry, first)?;
        }
        Ok(plan)
    }

    /// For the first entry point of a module that belongs to no build.
    #[cfg(any(test, feature = "internals"))]
    pub fn of_module(module: &Module) -> Result<Self, Box<dyn std::error::Error>> {
        let interface = crate::spirv::reflect::reflect(&crate::spirv::ir::Index::new(module))?;
        let usage = ResourceUsage::of(module);
        let entry = interface
            .entry_points
            .first()
            .ok_or("the module has no entry point")?;
        let mut plan = Self::of_interface(module, &interface, &usage, entry, &Wishes::default())?;
        plan.complete(&interface, &usage, &Wishes::default());
        if !entry.stage.has_workgroups() {
            stage_io::add(&mut plan, entry, None)?;
        }
        Ok(plan)
    }

    fn of_interface(
        module: &Module,
        interface: &Interface,
        usage: &ResourceUsage,
        entry: &EntryPoint,
        wishes: &Wishes,
    ) -> Result<Self, Obstacle> {
        if !matches!(
            entry.stage,
            Stage::Compute | Stage::Vertex | Stage::Fragment | Stage::Task | Stage::Mesh
        ) {
            return Err(Obstacle::Stage(entry.stage));
        }
        let job = Job {
            purpose: Default::default(),
            enabled: Default::default(),
            module: module.clone(),
            stage: entry.stage,
            entry: entry.name.clone(),
            partner: None,
            constants: Vec::new(),
            subgroup_size: None,
            push_size: interface.push_constant_size.next_multiple_of(4),
            slots: Vec::new(),
            resources: Vec::new(),
            addresses: Vec::new(),
            robustness: Default::default(),
            runtime: Default::default(),
            runs: Vec::new(),
        };
        let push = Shape::block(&interface.push_constants);
        let mut plan = Self {
            job,
            parts: Vec::new(),
            push,
            local_size: entry.local_size.unwrap_or([1; 3]),
            obstacle: None,
            obstacle_for_drivers: matches!(entry.stage, Stage::Task | Stage::Mesh)
                .then_some(Obstacle::Stage(entry.stage)),
        };
        for binding in &interface.bindings {
            plan.bind(binding, usage, wishes)?;
        }
        Ok(plan)
    }

    fn complete(&mut self, interface: &Interface, usage: &ResourceUsage, wishes: &Wishes) {
        let blocks = interface.bindings.iter().map(|binding| &binding.members);
        if !wishes.addressed.is_empty() {
            for name in &wishes.addressed {
                self.add_addressed(name);
            }
        } else if usage.follows_addresses
            || blocks
                .chain([&interface.push_constants])
                .any(|members| holds_pointer(members))
        {
            self.supply_addresses(interface);
        }
        self.obstacle = self.over_limits();
    }

    fn bind(
        &mut self,
        binding: &Binding,
        usage: &ResourceUsage,
        wishes: &Wishes,
    ) -> Result<(), Obstacle> {
        use DescriptorType::*;
        let read = usage.reads(binding.slot());
        let compares = usage.compares_depths(binding.slot());
        let lacking = || Obstacle::Descriptor(binding.descriptor_type, binding.name.clone());
        match binding.descriptor_type {
            AccelerationStructure | Tensor => return Err(lacking()),
            InputAttachment => self.obstacle_for_drivers = Some(lacking()),
            _ => {}
        }
        if binding.count > limits::DESCRIPTORS {
            return Err(Obstacle::TooManyDescriptors(binding.name.clone()));
        }
        if binding
            .image
            .as_ref()
            .is_some_and(|image| image.multisampled)
        {
            self.obstacle_for_drivers = Some(Obstacle::Multisampled(binding.name.clone()));
        }
        let last_named = wishes
            .elements
            .last()
            .map_or(0, |&last| last.min(limits::DESCRIPTORS - 1));
        let count = if binding.count == 0 {
            OPEN_DESCRIPTORS.max(last_named + 1)
        } else {
            binding.count
        };
        let first = self.parts.len();
        let mut resources = Vec::new();
        for element in 0..count {
            if element >= DISTINCT_DESCRIPTORS && !wishes.elements.contains(&element) {
                resources.push(first + (element % DISTINCT_DESCRIPTORS) as usize);
                continue;
            }
            let named = |name: &str| {
                if binding.count == 1 {
                    name.to_owned()
                } else {
                    format!("{name}[{element}]")
                }
            };
            let by_slot = named(&name_of_slot(binding.slot()));
            let name = if binding.name.is_empty() {
                by_slot.clone()
            } else {
                named(&binding.name)
            };
            let wished = wishes
                .formats
                .iter()
                .find(|(wished, _)| *wished == name || *wished == by_slot);
            let (kind, shape, size) =
                kind_of(binding, compares, wished.map(|&(_, format)| format))?;
            let mut views = vec![(by_slot, shape.clone())];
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
            resources.push(self.parts.len());
            self.job
                .resources
                .push(Resource::new(name, kind, size, binding.is_writable()));
            let control = binding.descriptor_type == UniformBuffer;
            let seed = u64::from(binding.set) << 48
                | u64::from(binding.binding) << 16
                | u64::from(element);
            self.parts.push(Part {
                shape,
                views,
                control,
                read,
                is_touched: usage.touches(binding.slot()),
                is_counted: false,
                seed,
            });
        }
        self.job.slots.push(Slot {
            set: binding.set,
            binding: binding.binding,
            descriptor_type: binding.descriptor_type,
            resources,
        });
        Ok(())
    }
}

/// Also gives the resource's shape and its size. `wished` is the format that a case gives it.
fn kind_of(
    binding: &Binding,
    compares: bool,
    wished: Option<Format>,
) -> Result<(Kind, Shape, usize), Obstacle> {
    Ok(match &binding.image {
        Some(image) => {
            let format = wished
                .or_else(|| format_of(image, compares))
                .ok_or_else(|| Obstacle::NoFormat(binding.name.clone()))?;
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
        None if binding.descriptor_type == DescriptorType::Sampler => {
            (Kind::Sampler { compares }, Shape::Struct(Vec::new()), 0)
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
    })
}

fn holds_pointer(members: &[Member]) -> bool {
    members.iter().any(|member| {
        member.layout.element == ElementType::Pointer || holds_pointer(&member.layout.members)
    })
}

/// The declared format, or else one that holds any value of the sampled type.
fn format_of(image: &Image, compares: bool) -> Option<Format> {
    match (&image.format, Scalar::of(image.sampled_type)) {
        (Some(name), _) => Format::named(name),
        _ if image.depth || compares => Some(Format::DEPTH),
        (None, scalar) => Format::holding(scalar, 4).or_else(|| Format::holding(scalar, 1)),
    }
}

fn picture_of(image: &Image, format: Format) -> Picture {
    // Only the simulator runs with a multisampled image, and takes each sample for a layer.
    let layers = if image.arrayed { 2 } else { 1 }
        * if image.multisampled {
            limits::SAMPLES
        } else {
            1
        };
    let extent = match image.dimension {
        Dimension::D1 => [IMAGE_SIDE * IMAGE_SIDE, 1, layers],
        Dimension::D3 => [IMAGE_SIDE; 3],
        Dimension::Cube => [IMAGE_SIDE, IMAGE_SIDE, 6 * layers],
        _ => [IMAGE_SIDE, IMAGE_SIDE, layers],
    };
    Picture {
        dimension: image.dimension,
        arrayed: image.arrayed || image.multisampled,
        format,
        extent,
    }
}
