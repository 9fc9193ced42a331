//! Works out the resources of one dispatch from what is bound.

use std::sync::Arc;

use ash::vk;

use super::descriptors::{Binding, BoundSet, BoundSets, Descriptor, Descriptors};
use super::objects::{Buffer, ImageView, Lifeline, Objects};
use super::pipelines::{Interface, Use, hash};
use crate::dispatch::data::Format;
use crate::recorder::spool::{Miss, Place, Resource};

const MOST_DESCRIPTORS: usize = 1024;
/// If all buffers with addresses are no larger together, they are copied, since any may be reached through another.
const ALL_ADDRESSED_BYTES: u64 = 1 << 20;

/// Where a resource's bytes can be had.
pub enum Source {
    Buffer {
        handle: vk::Buffer,
        offset: u64,
        /// What keeps it alive, if the dispatch itself does not.
        _lifelines: Vec<Arc<Lifeline>>,
    },
    Image {
        handle: vk::Image,
        layout: vk::ImageLayout,
        part: vk::ImageSubresourceLayers,
        extent: vk::Extent3D,
        is_bgra: bool,
    },
    Inline(Vec<u8>),
}

pub struct Bound {
    /// Without contents.
    pub resource: Resource,
    pub source: Option<Source>,
    pub reads: bool,
    pub writes: bool,
}

fn bare(place: Place) -> Resource {
    Resource {
        place,
        size: 0,
        memory: None,
        format: None,
        extent: None,
        sampler: None,
        is_approximate: false,
        before: None,
        after: None,
    }
}

/// `is_loose` says that the application may destroy it before the dispatch runs.
fn of_buffer(
    place: Place,
    buffer: &Buffer,
    offset: u64,
    range: u64,
    is_loose: bool,
) -> Option<(Resource, Option<Source>)> {
    let size = buffer.size.checked_sub(offset)?.min(range);
    let memory = match buffer.memory.get() {
        Some((memory, start)) => Some((memory.upgrade()?, *start)),
        None => None,
    };
    let lifelines = match &memory {
        _ if !is_loose => Some(Vec::new()),
        Some((memory, _)) => [&buffer.lifeline, &memory.lifeline]
            .into_iter()
            .cloned()
            .collect(),
        None => None,
    };
    let resource = Resource {
        size,
        memory: Some(memory.map_or((buffer.number, offset), |(memory, start)| {
            (memory.number, start + offset)
        })),
        ..bare(place)
    };
    Some((
        resource,
        lifelines
            .filter(|_| buffer.can_copy)
            .map(|_lifelines| Source::Buffer {
                handle: buffer.handle,
                offset,
                _lifelines,
            }),
    ))
    .filter(|_| size > 0)
}

/// The layout of an image that is not surely used may be any, so such a one is not copied.
fn of_image(
    place: Place,
    view: &ImageView,
    layout: vk::ImageLayout,
    is_loose: bool,
) -> Option<(Resource, Option<Source>)> {
    let image = view
        .image
        .upgrade()
        .filter(|image| !image.is_multisampled)?;
    let range = view.range;
    let level = range.base_mip_level;
    let side = |length: u32| (length >> level).max(1);
    let extent = vk::Extent3D {
        width: side(image.extent.width),
        height: side(image.extent.height),
        depth: side(image.extent.depth),
    };
    let layers = range
        .layer_count
        .min(image.layers.saturating_sub(range.base_array_layer));
    let is_slice = extent.depth > 1 && !view.is_3d;
    if range.level_count.min(image.levels - level) > 1 || is_slice {
        return Some((
            Resource {
                is_approximate: true,
                ..bare(place)
            },
            None,
        ));
    }
    let is_bgra = view.format == vk::Format::B8G8R8A8_UNORM;
    let format = Format::of_vulkan(if is_bgra {
        vk::Format::R8G8B8A8_UNORM
    } else {
        view.format
    })
    .filter(|_| !view.is_swizzled);
    let texels = [extent.width, extent.height, extent.depth * layers];
    let resource = Resource {
        size: texels
            .iter()
            .fold(format.map_or(0, Format::size) as u64, |size, &side| {
                size * u64::from(side)
            }),
        memory: format.map(|format| {
            (
                hash((
                    image.number,
                    level,
                    range.base_array_layer,
                    layers,
                    format.name(),
                )),
                0,
            )
        }),
        format,
        extent: Some(texels),
        is_approximate: format.is_none(),
        ..bare(place)
    };
    let may_copy =
        image.can_copy && !is_loose && (layout == vk::ImageLayout::GENERAL || !image.is_concurrent);
    let is_alike = image.format == view.format
        || Format::of_vulkan(image.format).map(Format::size) == format.map(Format::size);
    let part = vk::ImageSubresourceLayers {
        aspect_mask: range.aspect_mask,
        mip_level: level,
        base_array_layer: range.base_array_layer,
        layer_count: layers,
    };
    let source = Source::Image {
        handle: image.handle,
        layout,
        part,
        extent,
        is_bgra,
    };
    Some((
        resource,
        Some(source).filter(|_| may_copy && is_alike && format.is_some()),
    ))
}

/// `None` if it is null, or what it named is gone.
fn of_descriptor(
    place: Place,
    descriptor: &Descriptor,
    dynamic_offset: u32,
    is_loose: bool,
) -> Option<(Resource, Option<Source>)> {
    match descriptor {
        Descriptor::Buffer {
            buffer,
            offset,
            range,
        } => of_buffer(
            place,
            &*buffer.upgrade()?,
            offset + u64::from(dynamic_offset),
            *range,
            is_loose,
        ),
        Descriptor::Texels(view) => {
            let view = view.upgrade()?;
            let (resource, source) = of_buffer(
                place,
                &*view.buffer.upgrade()?,
                view.offset,
                view.range,
                is_loose,
            )?;
            Some(match Format::of_vulkan(view.format) {
                Some(format) => (
                    Resource {
                        format: Some(format),
                        size: resource.size - resource.size % format.size() as u64,
                        ..resource
                    },
                    source,
                ),
                None => (
                    Resource {
                        is_approximate: true,
                        ..bare(place)
                    },
                    None,
                ),
            })
        }
        Descriptor::Image {
            view: Some((view, layout)),
            ..
        } => of_image(place, &*view.upgrade()?, *layout, is_loose),
        Descriptor::Image { view: None, .. } => Some((bare(place), None)),
        Descriptor::Inline(bytes) => Some((
            Resource {
                size: bytes.len() as u64,
                ..bare(place)
            },
            Some(Source::Inline(bytes.clone())),
        )),
    }
}

pub struct Resolver<'a> {
    pub interface: &'a Interface,
    pub sets: &'a BoundSets,
    pub descriptors: &'a Descriptors,
    pub objects: &'a Objects,
}

impl Resolver<'_> {
    /// Also gives whether a descriptor may change before the dispatch is submitted.
    pub fn resources(&self, push: &[u8]) -> Result<(Vec<Bound>, bool), Miss> {
        let mut all = Vec::new();
        let mut may_change = false;
        for used in &self.interface.uses {
            match self.add_binding(used, &mut all) {
                Some(binding) => {
                    may_change |= binding
                        .flags
                        .contains(vk::DescriptorBindingFlags::UPDATE_AFTER_BIND)
                }
                None if self.interface.has_several_entries => {}
                None => return Err(Miss::Descriptor),
            }
            if all.len() > MOST_DESCRIPTORS {
                return Err(Miss::ManyDescriptors);
            }
        }
        if self.interface.follows_addresses {
            let buffers = || {
                self.objects
                    .by_address
                    .values()
                    .filter_map(|buffer| buffer.upgrade())
            };
            let mut sum = 0;
            let are_few = self.objects.by_address.len() < MOST_DESCRIPTORS
                && buffers().all(|buffer| {
                    sum += buffer.size;
                    sum <= ALL_ADDRESSED_BYTES
                });
            let reached = if are_few {
                buffers().collect()
            } else {
                addressed_in(push, self.objects)
            };
            all.extend(reached.iter().filter_map(|buffer| of_address(buffer)));
        }
        Ok((all, may_change))
    }

    /// `None` if it lacks a descriptor that it must have.
    fn add_binding(&self, used: &Use, all: &mut Vec<Bound>) -> Option<&Binding> {
        let (number, binding) = used.slot;
        let (set, offsets) = match self.sets.get(&number)? {
            BoundSet::Pooled(handle, offsets) => {
                (self.descriptors.sets.get(handle)?, Some(offsets))
            }
            BoundSet::Pushed(set) => (set, None),
        };
        let declared = set.layout.get(&binding)?;
        let is_loose = declared.is_loose() || self.interface.has_several_entries;
        let count = if used.count == 0 {
            declared.count
        } else {
            used.count.min(declared.count)
        };
        let before = all.len();
        for (&(_, element), descriptor) in set
            .descriptors
            .range((binding, 0)..(binding, count))
            .take(MOST_DESCRIPTORS + 1)
        {
            let place = Place::Descriptor {
                set: number,
                binding,
                element,
            };
            let offset = offsets
                .and_then(|offsets| offsets.get(&(binding, element)))
                .copied()
                .unwrap_or(0);
            if let Some((mut resource, source)) = of_descriptor(place, descriptor, offset, is_loose)
            {
                if let Descriptor::Image { sampler, .. } = descriptor
                    && let Some(state) = declared.samplers.get(element as usize).unwrap_or(sampler)
                {
                    resource.sampler = Some(state.sampler);
                    resource.is_approximate |= state.is_approximate;
                }
                all.push(Bound {
                    resource,
                    source,
                    reads: used.reads,
                    writes: used.writes,
                });
            }
        }
        (all.len() > before || declared.is_loose()).then_some(declared)
    }
}

pub fn of_address(buffer: &Buffer) -> Option<Bound> {
    let (resource, source) = of_buffer(
        Place::Address(*buffer.address.get()?),
        buffer,
        0,
        buffer.size,
        true,
    )?;
    Some(Bound {
        resource,
        source,
        reads: true,
        writes: true,
    })
}

/// The buffers that some eight of these bytes may be an address in.
pub fn addressed_in(bytes: &[u8], objects: &Objects) -> Vec<Arc<Buffer>> {
    let mut found = Vec::from_iter(
        bytes
            .array_windows()
            .step_by(4)
            .filter_map(|word| objects.at_address(u64::from_le_bytes(*word))),
    );
    found.sort_by_key(|buffer| buffer.number);
    found.dedup_by_key(|buffer| buffer.number);
    found
}
