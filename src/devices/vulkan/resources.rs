//! Makes a job's buffers, images and samplers, and moves their bytes through one staging buffer.

use std::ops::BitOr;

use ash::vk::{
    self, BufferUsageFlags as BufferUsage, ImageUsageFlags as ImageUsage,
    MemoryPropertyFlags as Memory,
};

use super::context::Scope;
use super::error::{DriverError, During};
use super::sampler;
use crate::dispatch::data::{Format, changes};
use crate::dispatch::job::{Job, Kind, Picture, Resource, Run, Written};
use crate::manifest::{DescriptorType, Dimension};

/// Every image stays in the one layout that allows every use.
pub const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;
const ON_DEVICE: [Memory; 2] = [Memory::DEVICE_LOCAL, Memory::empty()];

/// The handles of one resource; those that its kind lacks are null.
#[derive(Default)]
pub struct Handles {
    pub buffer: vk::Buffer,
    pub buffer_view: vk::BufferView,
    pub image: vk::Image,
    pub image_view: vk::ImageView,
    pub sampler: vk::Sampler,
    /// Where its bytes are in `buffer`, which it shares with the resources that overlap it.
    pub start: u64,
    /// Where they are in the staging buffer.
    pub offset: usize,
}

pub struct Resources<'a> {
    scope: &'a Scope<'a>,
    job: &'a Job,
    pub handles: Vec<Handles>,
    staging: vk::Buffer,
    /// The staging buffer's bytes.
    mapped: &'a mut [u8],
}

impl<'a> Resources<'a> {
    pub fn new(scope: &'a Scope, job: &'a Job) -> Result<Self, DriverError> {
        let (mut handles, mut end) = (Vec::new(), 0);
        for (index, resource) in job.resources.iter().enumerate() {
            let first = resource
                .overlap
                .and_then(|overlap| handles.get(overlap.first));
            handles.push(Handles {
                offset: end,
                ..make(scope, job, index, first)?
            });
            end = (end + resource.size).next_multiple_of(64);
        }
        let visible = Memory::HOST_VISIBLE | Memory::HOST_COHERENT;
        let (staging, memory) = buffer(
            scope,
            end.max(4),
            BufferUsage::empty(),
            &[visible | Memory::HOST_CACHED, visible],
        )?;
        let start = unsafe { scope.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()) }
            .during("vkMapMemory")?;
        // SAFETY: the mapping lasts as long as the scope, and the device touches it only during a submission.
        let mapped = unsafe { std::slice::from_raw_parts_mut(start.cast(), end) };
        Ok(Self {
            scope,
            job,
            handles,
            staging,
            mapped,
        })
    }

    fn bytes_of(&mut self, index: usize) -> &mut [u8] {
        &mut self.mapped[self.handles[index].offset..][..self.job.resources[index].size]
    }

    /// Puts the run's contents into the staging buffer, and gives its push constants. Both get their buffer addresses.
    pub fn stage(&mut self, run: &Run) -> Vec<u8> {
        let mut push = run.push.clone();
        for (index, contents) in run.contents.iter().enumerate() {
            contents.write_to(self.bytes_of(index));
        }
        for link in &self.job.addresses {
            let address = {
                let target = &self.handles[link.target];
                self.scope.address_of(target.buffer) + target.start + link.distance as u64
            };
            let holder = match link.holder {
                Some(index) => self.bytes_of(index),
                None => &mut push,
            };
            if let Some(place) = holder.get_mut(link.offset..link.offset + 8) {
                place.copy_from_slice(&address.to_le_bytes());
            }
        }
        push
    }

    /// What `run` changed, after a download.
    pub fn written(&mut self, run: &Run) -> Written {
        let job = self.job;
        let of = |(index, resource): (usize, &Resource)| {
            if resource.output {
                changes(
                    &run.contents[index].after(resource.size, &[]),
                    self.bytes_of(index),
                )
            } else {
                Vec::new()
            }
        };
        job.resources.iter().enumerate().map(of).collect()
    }

    /// Those that have bytes, among the indexes that are `wanted`.
    fn some(&self, wanted: impl Fn(usize) -> bool) -> Vec<(&Resource, &Handles)> {
        let all = self.job.resources.iter().zip(&self.handles).enumerate();
        all.filter(|&(index, (resource, _))| resource.size > 0 && wanted(index))
            .map(|(_, pair)| pair)
            .collect()
    }

    pub fn upload(&self, commands: vk::CommandBuffer, wanted: impl Fn(usize) -> bool) {
        // Images that overlap are one image.
        let is_repeat = |index: usize| {
            let resource = &self.job.resources[index];
            resource.picture().is_some()
                && resource
                    .overlap
                    .is_some_and(|overlap| overlap.first != index)
        };
        let chosen = self.some(|index| wanted(index) && !is_repeat(index));
        let discard = |(resource, handles): (&Resource, &Handles)| {
            let barrier = vk::ImageMemoryBarrier::default()
                .image(handles.image)
                .subresource_range(whole(resource.picture()?))
                .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED);
            Some(
                barrier
                    .new_layout(LAYOUT)
                    .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE),
            )
        };
        self.scope.barrier(
            commands,
            &chosen
                .iter()
                .copied()
                .filter_map(discard)
                .collect::<Vec<_>>(),
        );
        for (resource, handles) in chosen {
            let copy = vk::BufferCopy {
                src_offset: handles.offset as u64,
                dst_offset: handles.start,
                size: resource.size as u64,
            };
            match resource.picture().map(|picture| [region(picture, handles)]) {
                Some(region) => unsafe {
                    self.scope.cmd_copy_buffer_to_image(
                        commands,
                        self.staging,
                        handles.image,
                        LAYOUT,
                        &region,
                    );
                },
                None => unsafe {
                    self.scope
                        .cmd_copy_buffer(commands, self.staging, handles.buffer, &[copy])
                },
            }
            if resource.overlap.is_some() {
                self.scope.barrier(commands, &[]);
            }
        }
        self.scope.barrier(commands, &[]);
    }

    pub fn download(&self, commands: vk::CommandBuffer) {
        self.scope.barrier(commands, &[]);
        for (resource, handles) in self.some(|index| self.job.resources[index].output) {
            let copy = vk::BufferCopy {
                src_offset: handles.start,
                dst_offset: handles.offset as u64,
                size: resource.size as u64,
            };
            match resource.picture().map(|picture| [region(picture, handles)]) {
                Some(region) => unsafe {
                    self.scope.cmd_copy_image_to_buffer(
                        commands,
                        handles.image,
                        LAYOUT,
                        self.staging,
                        &region,
                    );
                },
                None => unsafe {
                    self.scope
                        .cmd_copy_buffer(commands, handles.buffer, self.staging, &[copy])
                },
            }
        }
        self.scope.barrier(commands, &[]);
    }
}

/// `first` holds the handles of an earlier resource that this one overlaps.
fn make(
    scope: &Scope,
    job: &Job,
    index: usize,
    first: Option<&Handles>,
) -> Result<Handles, DriverError> {
    use DescriptorType::*;
    let resource = &job.resources[index];
    let bound_as = |index: usize| {
        job.slots
            .iter()
            .find(|slot| slot.resources.contains(&index))
            .map(|slot| slot.descriptor_type)
    };
    let sharers = job.sharers(index);
    let mut handles = Handles {
        start: resource.overlap.map_or(0, |overlap| overlap.offset as u64),
        ..Handles::default()
    };
    if let Some(first) = first {
        (handles.buffer, handles.image, handles.image_view) =
            (first.buffer, first.image, first.image_view);
    } else if let Some(picture) = resource.picture() {
        let usage = sharers.iter().map(|&(index, _)| match bound_as(index) {
            Some(StorageImage) => ImageUsage::STORAGE,
            Some(_) => ImageUsage::SAMPLED,
            None if matches!(resource.kind, Kind::Depth(_)) => ImageUsage::DEPTH_STENCIL_ATTACHMENT,
            None => ImageUsage::COLOR_ATTACHMENT,
        });
        (handles.image, handles.image_view) = image(
            scope,
            picture,
            usage.fold(ImageUsage::empty(), BitOr::bitor),
        )?;
    } else if !matches!(resource.kind, Kind::Sampler { .. }) {
        let usage = sharers.iter().map(|&(index, _)| match bound_as(index) {
            Some(UniformBuffer) => BufferUsage::UNIFORM_BUFFER,
            Some(UniformTexelBuffer) => BufferUsage::UNIFORM_TEXEL_BUFFER,
            Some(StorageTexelBuffer) => BufferUsage::STORAGE_TEXEL_BUFFER,
            Some(_) => BufferUsage::STORAGE_BUFFER,
            None if matches!(resource.kind, Kind::Attribute { .. }) => BufferUsage::VERTEX_BUFFER,
            None if job.addresses.is_empty() => BufferUsage::STORAGE_BUFFER,
            None => BufferUsage::STORAGE_BUFFER | BufferUsage::SHADER_DEVICE_ADDRESS,
        });
        let size = sharers
            .iter()
            .map(|&(index, offset)| offset + job.resources[index].size)
            .max()
            .unwrap_or(0);
        handles.buffer = buffer(
            scope,
            size,
            usage.fold(BufferUsage::empty(), BitOr::bitor),
            &ON_DEVICE,
        )?
        .0;
    }
    if let Kind::TexelBuffer(format) = resource.kind {
        let info = vk::BufferViewCreateInfo::default()
            .buffer(handles.buffer)
            .format(format.vulkan())
            .offset(handles.start)
            .range(resource.size as u64);
        let made = unsafe { scope.create_buffer_view(&info, None) };
        handles.buffer_view =
            scope.own("vkCreateBufferView", made, ash::Device::destroy_buffer_view)?;
    }
    if matches!(bound_as(index), Some(Sampler | CombinedImageSampler)) {
        let made = unsafe { scope.create_sampler(&sampler::create_info(resource, job), None) };
        handles.sampler = scope.own("vkCreateSampler", made, ash::Device::destroy_sampler)?;
    }
    Ok(handles)
}

fn buffer(
    scope: &Scope,
    size: usize,
    usage: BufferUsage,
    choices: &[Memory],
) -> Result<(vk::Buffer, vk::DeviceMemory), DriverError> {
    let usage = usage | BufferUsage::TRANSFER_SRC | BufferUsage::TRANSFER_DST;
    let info = vk::BufferCreateInfo::default()
        .size(size as u64)
        .usage(usage);
    unsafe {
        let buffer = scope.own(
            "vkCreateBuffer",
            scope.create_buffer(&info, None),
            ash::Device::destroy_buffer,
        )?;
        let memory = scope.allocate(
            scope.get_buffer_memory_requirements(buffer),
            choices,
            usage.contains(BufferUsage::SHADER_DEVICE_ADDRESS),
        )?;
        scope
            .bind_buffer_memory(buffer, memory, 0)
            .during("vkBindBufferMemory")?;
        Ok((buffer, memory))
    }
}

fn image(
    scope: &Scope,
    picture: &Picture,
    usage: ImageUsage,
) -> Result<(vk::Image, vk::ImageView), DriverError> {
    use vk::{ImageType as Type, ImageViewType as View};
    let (image_type, views) = match picture.dimension {
        Dimension::D1 => (Type::TYPE_1D, [View::TYPE_1D, View::TYPE_1D_ARRAY]),
        Dimension::D3 => (Type::TYPE_3D, [View::TYPE_3D; 2]),
        Dimension::Cube => (Type::TYPE_2D, [View::CUBE, View::CUBE_ARRAY]),
        _ => (Type::TYPE_2D, [View::TYPE_2D, View::TYPE_2D_ARRAY]),
    };
    let cube = picture.dimension == Dimension::Cube;
    let (extent, layers) = extent_and_layers(picture);
    let info = vk::ImageCreateInfo::default()
        .flags(if cube {
            vk::ImageCreateFlags::CUBE_COMPATIBLE
        } else {
            Default::default()
        })
        .image_type(image_type)
        .format(picture.format.vulkan())
        .extent(extent)
        .mip_levels(1)
        .array_layers(layers)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(usage | ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST);
    unsafe {
        let image = scope.own(
            "vkCreateImage",
            scope.create_image(&info, None),
            ash::Device::destroy_image,
        )?;
        let memory = scope.allocate(
            scope.get_image_memory_requirements(image),
            &ON_DEVICE,
            false,
        )?;
        scope
            .bind_image_memory(image, memory, 0)
            .during("vkBindImageMemory")?;
        let info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(views[usize::from(picture.arrayed)])
            .format(info.format)
            .subresource_range(whole(picture));
        let view = scope.create_image_view(&info, None);
        Ok((
            image,
            scope.own("vkCreateImageView", view, ash::Device::destroy_image_view)?,
        ))
    }
}

fn extent_and_layers(picture: &Picture) -> (vk::Extent3D, u32) {
    let [width, height, third] = picture.extent;
    let (depth, layers) = if picture.dimension == Dimension::D3 {
        (third, 1)
    } else {
        (1, third)
    };
    (
        vk::Extent3D {
            width,
            height,
            depth,
        },
        layers,
    )
}

fn whole(picture: &Picture) -> vk::ImageSubresourceRange {
    let depth = picture.format == Format::DEPTH;
    vk::ImageSubresourceRange::default()
        .aspect_mask(if depth {
            vk::ImageAspectFlags::DEPTH
        } else {
            vk::ImageAspectFlags::COLOR
        })
        .level_count(1)
        .layer_count(extent_and_layers(picture).1)
}

fn region(picture: &Picture, handles: &Handles) -> vk::BufferImageCopy {
    let (extent, layers) = extent_and_layers(picture);
    let part = vk::ImageSubresourceLayers::default()
        .aspect_mask(whole(picture).aspect_mask)
        .layer_count(layers);
    vk::BufferImageCopy::default()
        .buffer_offset(handles.offset as u64)
        .image_subresource(part)
        .image_extent(extent)
}
