//! Descriptor sets and their layouts, and the ways in which they are written.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Arc, Weak};

use ash::vk::{self, DescriptorBindingFlags as Flags, DescriptorType as Type};
use rustc_hash::FxHashMap;

use super::objects::{Buffer, BufferView, ImageView, Objects, SamplerState};
use super::raw::{find, slice};

pub struct Binding {
    pub kind: Type,
    pub count: u32,
    pub flags: Flags,
    pub samplers: Vec<Option<SamplerState>>,
}

impl Binding {
    pub fn is_dynamic(&self) -> bool {
        [Type::UNIFORM_BUFFER_DYNAMIC, Type::STORAGE_BUFFER_DYNAMIC].contains(&self.kind)
    }

    /// Whether its descriptors may be invalid or may change, though the module names the binding.
    pub fn is_loose(&self) -> bool {
        self.flags
            .intersects(Flags::PARTIALLY_BOUND | Flags::UPDATE_AFTER_BIND)
    }
}

pub type Layout = BTreeMap<u32, Binding>;

#[derive(Clone)]
pub enum Descriptor {
    Buffer {
        buffer: Weak<Buffer>,
        offset: u64,
        range: u64,
    },
    Texels(Weak<BufferView>),
    /// Either part may be missing.
    Image {
        view: Option<(Weak<ImageView>, vk::ImageLayout)>,
        sampler: Option<SamplerState>,
    },
    Inline(Vec<u8>),
}

#[derive(Clone)]
pub struct Set {
    pub layout: Arc<Layout>,
    /// By binding and element.
    pub descriptors: BTreeMap<(u32, u32), Descriptor>,
}

#[derive(Clone)]
pub enum BoundSet {
    /// With its dynamic offsets, by binding and element.
    Pooled(vk::DescriptorSet, BTreeMap<(u32, u32), u32>),
    Pushed(Set),
}

pub type BoundSets = BTreeMap<u32, BoundSet>;

/// Descriptors of one type in the application's memory.
#[derive(Clone, Copy)]
pub struct Update {
    binding: u32,
    element: u32,
    count: u32,
    kind: Type,
    /// An address; in a template, an offset from one.
    start: usize,
    stride: usize,
}

pub struct Template {
    updates: Vec<Update>,
    pub bind_point: vk::PipelineBindPoint,
}

#[derive(Default)]
pub struct Descriptors {
    pub layouts: FxHashMap<vk::DescriptorSetLayout, Arc<Layout>>,
    pub pipeline_layouts: FxHashMap<vk::PipelineLayout, Vec<Option<Arc<Layout>>>>,
    pub templates: FxHashMap<vk::DescriptorUpdateTemplate, Template>,
    pub sets: FxHashMap<vk::DescriptorSet, Set>,
    pools: FxHashMap<vk::DescriptorPool, rustc_hash::FxHashSet<vk::DescriptorSet>>,
}

impl Update {
    pub unsafe fn of(write: &vk::WriteDescriptorSet) -> Self {
        let (start, stride) = match write.descriptor_type {
            Type::UNIFORM_BUFFER
            | Type::STORAGE_BUFFER
            | Type::UNIFORM_BUFFER_DYNAMIC
            | Type::STORAGE_BUFFER_DYNAMIC => (
                write.p_buffer_info as usize,
                size_of::<vk::DescriptorBufferInfo>(),
            ),
            Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER => (
                write.p_texel_buffer_view as usize,
                size_of::<vk::BufferView>(),
            ),
            Type::INLINE_UNIFORM_BLOCK => (
                find::<vk::WriteDescriptorSetInlineUniformBlock>(write.p_next)
                    .map_or(0, |block| block.p_data as usize),
                1,
            ),
            _ => (
                write.p_image_info as usize,
                size_of::<vk::DescriptorImageInfo>(),
            ),
        };
        Self {
            binding: write.dst_binding,
            element: write.dst_array_element,
            count: write.descriptor_count,
            kind: write.descriptor_type,
            start,
            stride,
        }
    }

    unsafe fn descriptor(&self, number: usize, objects: &Objects) -> Option<Descriptor> {
        let at = self.start + number * self.stride;
        Some(match self.kind {
            Type::UNIFORM_BUFFER
            | Type::STORAGE_BUFFER
            | Type::UNIFORM_BUFFER_DYNAMIC
            | Type::STORAGE_BUFFER_DYNAMIC => {
                let info = (at as *const vk::DescriptorBufferInfo).read_unaligned();
                Descriptor::Buffer {
                    buffer: objects.weak_buffer(info.buffer),
                    offset: info.offset,
                    range: info.range,
                }
            }
            Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER => {
                Descriptor::Texels(Arc::downgrade(
                    objects
                        .buffer_views
                        .get(&(at as *const vk::BufferView).read_unaligned())?,
                ))
            }
            Type::SAMPLER
            | Type::COMBINED_IMAGE_SAMPLER
            | Type::SAMPLED_IMAGE
            | Type::STORAGE_IMAGE => {
                let info = (at as *const vk::DescriptorImageInfo).read_unaligned();
                let view = || {
                    (
                        objects
                            .image_views
                            .get(&info.image_view)
                            .map(Arc::downgrade)
                            .unwrap_or_default(),
                        info.image_layout,
                    )
                };
                let has_sampler =
                    [Type::SAMPLER, Type::COMBINED_IMAGE_SAMPLER].contains(&self.kind);
                Descriptor::Image {
                    view: (self.kind != Type::SAMPLER).then(view),
                    sampler: objects
                        .samplers
                        .get(&info.sampler)
                        .copied()
                        .filter(|_| has_sampler),
                }
            }
            _ => return None,
        })
    }
}

impl Template {
    pub fn updates(&self, data: *const c_void) -> impl Iterator<Item = Update> {
        self.updates.iter().map(move |update| Update {
            start: data as usize + update.start,
            ..*update
        })
    }
}

/// The places from this one on. What does not fit in a binding goes on in the next.
fn places(layout: &Layout, first: u32, element: u32) -> impl Iterator<Item = (u32, u32)> {
    let of_binding = move |(&number, binding): (&u32, &Binding)| {
        (if number == first { element } else { 0 }..binding.count)
            .map(move |element| (number, element))
    };
    layout.range(first..).flat_map(of_binding)
}

impl Set {
    pub fn new(layout: Arc<Layout>) -> Self {
        let mut descriptors = BTreeMap::new();
        for (&number, binding) in layout
            .iter()
            .filter(|(_, binding)| binding.kind == Type::SAMPLER)
        {
            descriptors.extend((0..).zip(&binding.samplers).map(|(element, &sampler)| {
                (
                    (number, element),
                    Descriptor::Image {
                        view: None,
                        sampler,
                    },
                )
            }));
        }
        Self {
            layout,
            descriptors,
        }
    }

    fn put(&mut self, place: (u32, u32), descriptor: Option<Descriptor>) {
        match descriptor {
            Some(descriptor) => self.descriptors.insert(place, descriptor),
            None => self.descriptors.remove(&place),
        };
    }

    fn put_bytes(&mut self, binding: u32, start: usize, new: &[u8]) {
        let size = self
            .layout
            .get(&binding)
            .map_or(0, |binding| binding.count as usize);
        if let Descriptor::Inline(bytes) = self
            .descriptors
            .entry((binding, 0))
            .or_insert_with(|| Descriptor::Inline(vec![0; size]))
        {
            for (byte, new) in bytes.iter_mut().skip(start).zip(new) {
                *byte = *new;
            }
        }
    }

    pub unsafe fn update(&mut self, update: Update, objects: &Objects) {
        if update.kind == Type::INLINE_UNIFORM_BLOCK {
            return self.put_bytes(
                update.binding,
                update.element as usize,
                slice(update.start as *const u8, update.count),
            );
        }
        let layout = self.layout.clone();
        for (number, place) in places(&layout, update.binding, update.element)
            .take(update.count as usize)
            .enumerate()
        {
            self.put(place, update.descriptor(number, objects));
        }
    }
}

impl Descriptors {
    pub unsafe fn add_layout(
        &mut self,
        handle: vk::DescriptorSetLayout,
        info: &vk::DescriptorSetLayoutCreateInfo,
        objects: &Objects,
    ) {
        let flags = find::<vk::DescriptorSetLayoutBindingFlagsCreateInfo>(info.p_next)
            .map_or(&[][..], |all| slice(all.p_binding_flags, all.binding_count));
        let binding = |(number, binding): (usize, &vk::DescriptorSetLayoutBinding)| {
            let has_samplers =
                [Type::SAMPLER, Type::COMBINED_IMAGE_SAMPLER].contains(&binding.descriptor_type);
            let samplers = slice(
                binding.p_immutable_samplers,
                if has_samplers {
                    binding.descriptor_count
                } else {
                    0
                },
            );
            let samplers = samplers
                .iter()
                .map(|sampler| objects.samplers.get(sampler).copied())
                .collect();
            (
                binding.binding,
                Binding {
                    kind: binding.descriptor_type,
                    count: binding.descriptor_count,
                    flags: flags.get(number).copied().unwrap_or_default(),
                    samplers,
                },
            )
        };
        self.layouts.insert(
            handle,
            Arc::new(
                slice(info.p_bindings, info.binding_count)
                    .iter()
                    .enumerate()
                    .map(binding)
                    .collect(),
            ),
        );
    }

    pub unsafe fn add_pipeline_layout(
        &mut self,
        handle: vk::PipelineLayout,
        info: &vk::PipelineLayoutCreateInfo,
    ) {
        let layouts = slice(info.p_set_layouts, info.set_layout_count)
            .iter()
            .map(|layout| self.layouts.get(layout).cloned());
        self.pipeline_layouts.insert(handle, layouts.collect());
    }

    pub unsafe fn add_template(
        &mut self,
        handle: vk::DescriptorUpdateTemplate,
        info: &vk::DescriptorUpdateTemplateCreateInfo,
    ) {
        let update = |entry: &vk::DescriptorUpdateTemplateEntry| Update {
            binding: entry.dst_binding,
            element: entry.dst_array_element,
            count: entry.descriptor_count,
            kind: entry.descriptor_type,
            start: entry.offset,
            stride: entry.stride,
        };
        let updates = slice(
            info.p_descriptor_update_entries,
            info.descriptor_update_entry_count,
        )
        .iter()
        .map(update)
        .collect();
        self.templates.insert(
            handle,
            Template {
                updates,
                bind_point: info.pipeline_bind_point,
            },
        );
    }

    pub unsafe fn allocate(
        &mut self,
        info: &vk::DescriptorSetAllocateInfo,
        handles: *const vk::DescriptorSet,
    ) {
        for (&handle, layout) in slice(handles, info.descriptor_set_count)
            .iter()
            .zip(slice(info.p_set_layouts, info.descriptor_set_count))
        {
            self.pools
                .entry(info.descriptor_pool)
                .or_default()
                .insert(handle);
            self.sets.extend(
                self.layouts
                    .get(layout)
                    .map(|layout| (handle, Set::new(layout.clone()))),
            );
        }
    }

    pub fn free(&mut self, pool: vk::DescriptorPool, handles: &[vk::DescriptorSet]) {
        for handle in handles {
            self.pools.entry(pool).or_default().remove(handle);
            self.sets.remove(handle);
        }
    }

    pub fn free_all(&mut self, pool: vk::DescriptorPool) {
        for handle in self.pools.remove(&pool).unwrap_or_default() {
            self.sets.remove(&handle);
        }
    }

    pub unsafe fn update(
        &mut self,
        writes: &[vk::WriteDescriptorSet],
        copies: &[vk::CopyDescriptorSet],
        objects: &Objects,
    ) {
        for write in writes {
            if let Some(set) = self.sets.get_mut(&write.dst_set) {
                set.update(Update::of(write), objects);
            }
        }
        for copy in copies {
            self.copy(copy);
        }
    }

    fn copy(&mut self, copy: &vk::CopyDescriptorSet) -> Option<()> {
        let from = self.sets.get(&copy.src_set)?;
        let count = copy.descriptor_count as usize;
        if let Some(Descriptor::Inline(bytes)) = from.descriptors.get(&(copy.src_binding, 0)) {
            let bytes = Vec::from_iter(
                bytes
                    .iter()
                    .copied()
                    .skip(copy.src_array_element as usize)
                    .take(count),
            );
            self.sets.get_mut(&copy.dst_set)?.put_bytes(
                copy.dst_binding,
                copy.dst_array_element as usize,
                &bytes,
            );
            return Some(());
        }
        let copied = Vec::from_iter(
            places(&from.layout, copy.src_binding, copy.src_array_element)
                .take(count)
                .map(|place| from.descriptors.get(&place).cloned()),
        );
        let to = self.sets.get_mut(&copy.dst_set)?;
        let layout = to.layout.clone();
        for (place, descriptor) in
            places(&layout, copy.dst_binding, copy.dst_array_element).zip(copied)
        {
            to.put(place, descriptor);
        }
        Some(())
    }

    pub unsafe fn update_by_template(
        &mut self,
        set: vk::DescriptorSet,
        template: vk::DescriptorUpdateTemplate,
        data: *const c_void,
        objects: &Objects,
    ) {
        if let (Some(set), Some(template)) =
            (self.sets.get_mut(&set), self.templates.get(&template))
        {
            for update in template.updates(data) {
                set.update(update, objects);
            }
        }
    }
}
