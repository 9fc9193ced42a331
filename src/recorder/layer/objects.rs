//! The memory, buffers, images and samplers of a device.
//!
//! Only these maps own the objects, so a weak reference ends when the application destroys one.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use ash::vk::{self, BufferUsageFlags as BufferUsage, ImageUsageFlags as ImageUsage};
use rustc_hash::FxHashMap;

use super::raw::{chain, find};
use super::traits::Traits;
use crate::dispatch::job::Sampler;
use crate::manifest::Addressing;

/// Lets a copy keep an object that the application is free to destroy, since its shader does not really use it.
#[derive(Default)]
pub struct Lifeline {
    /// Runs when the last copy lets go, if the application has destroyed the object by then.
    destroy: Mutex<Option<Box<dyn FnOnce() + Send>>>,
}

impl Lifeline {
    /// Gives whether it has taken over the destroying.
    pub fn defer(self: &Arc<Self>, destroy: impl FnOnce() + Send + 'static) -> bool {
        let is_held = Arc::strong_count(self) > 1;
        if is_held && let Ok(mut place) = self.destroy.lock() {
            *place = Some(Box::new(destroy));
        }
        is_held
    }
}

impl Drop for Lifeline {
    fn drop(&mut self) {
        if let Ok(destroy) = self.destroy.get_mut()
            && let Some(destroy) = destroy.take()
        {
            destroy();
        }
    }
}

pub struct Memory {
    pub number: u64,
    /// `None` if only the application's own allocator can free it.
    pub lifeline: Option<Arc<Lifeline>>,
}

pub struct Buffer {
    pub handle: vk::Buffer,
    pub number: u64,
    pub size: u64,
    pub can_copy: bool,
    /// With its offset there. A sparse buffer has none.
    pub memory: OnceLock<(Weak<Memory>, u64)>,
    pub address: OnceLock<u64>,
    pub lifeline: Option<Arc<Lifeline>>,
}

pub struct BufferView {
    pub buffer: Weak<Buffer>,
    pub format: vk::Format,
    pub offset: u64,
    pub range: u64,
}

pub struct Image {
    pub handle: vk::Image,
    pub number: u64,
    pub format: vk::Format,
    pub extent: vk::Extent3D,
    pub levels: u32,
    pub layers: u32,
    pub is_multisampled: bool,
    pub can_copy: bool,
    /// Whether other families of queues may be reading it, so that its layout must not change.
    pub is_concurrent: bool,
}

pub struct ImageView {
    pub image: Weak<Image>,
    pub format: vk::Format,
    pub is_3d: bool,
    pub range: vk::ImageSubresourceRange,
    pub is_swizzled: bool,
}

#[derive(Clone, Copy)]
pub struct SamplerState {
    pub sampler: Sampler,
    pub is_approximate: bool,
}

#[derive(Default)]
pub struct Objects {
    count: u64,
    pub memories: FxHashMap<vk::DeviceMemory, Arc<Memory>>,
    pub buffers: FxHashMap<vk::Buffer, Arc<Buffer>>,
    pub by_address: BTreeMap<u64, Weak<Buffer>>,
    pub buffer_views: FxHashMap<vk::BufferView, Arc<BufferView>>,
    pub images: FxHashMap<vk::Image, Arc<Image>>,
    pub image_views: FxHashMap<vk::ImageView, Arc<ImageView>>,
    pub samplers: FxHashMap<vk::Sampler, SamplerState>,
    /// What the images of each swapchain are like.
    pub swapchains: FxHashMap<vk::SwapchainKHR, (vk::Format, vk::Extent2D, u32)>,
}

/// Whether a structure of the chain ties the usage to something that the layer does not see.
unsafe fn is_external(next: *const std::ffi::c_void) -> bool {
    use vk::StructureType as Type;
    let tying = [
        Type::EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
        Type::EXTERNAL_MEMORY_IMAGE_CREATE_INFO,
        Type::IMAGE_SWAPCHAIN_CREATE_INFO_KHR,
        Type::IMAGE_DRM_FORMAT_MODIFIER_LIST_CREATE_INFO_EXT,
    ];
    chain(next).any(|structure| tying.contains(&structure.s_type))
}

/// Calls `create` with the same buffer as one that can be copied from, where that can be had.
pub unsafe fn with_copyable_buffer<T>(
    info: &vk::BufferCreateInfo,
    create: impl FnOnce(&vk::BufferCreateInfo) -> T,
) -> T {
    let mut info = *info;
    let mut newer = find::<vk::BufferUsageFlags2CreateInfoKHR>(info.p_next)
        .filter(|newer| std::ptr::addr_eq(*newer, info.p_next))
        .copied();
    if !is_external(info.p_next) {
        info.usage |= BufferUsage::TRANSFER_SRC;
        if let Some(newer) = &mut newer {
            newer.usage |= vk::BufferUsageFlags2KHR::TRANSFER_SRC;
            info.p_next = std::ptr::from_ref(newer).cast();
        }
    }
    create(&info)
}

/// The same image as one that can be copied from, if a shader can read it and the device has such images.
pub unsafe fn copyable_image<'a>(
    info: &vk::ImageCreateInfo<'a>,
    traits: &Traits,
) -> vk::ImageCreateInfo<'a> {
    let usage = info.usage | ImageUsage::TRANSFER_SRC;
    // An imageless framebuffer must name the very usage of its attachments.
    let is_tied = is_external(info.p_next)
        || (traits.has_imageless_framebuffers
            && info
                .usage
                .intersects(ImageUsage::COLOR_ATTACHMENT | ImageUsage::DEPTH_STENCIL_ATTACHMENT));
    let is_offered = || {
        traits
            .instance
            .get_physical_device_image_format_properties(
                traits.physical,
                info.format,
                info.image_type,
                info.tiling,
                usage,
                info.flags,
            )
            .is_ok()
    };
    let is_plain = info.samples == vk::SampleCountFlags::TYPE_1
        && info.tiling != vk::ImageTiling::DRM_FORMAT_MODIFIER_EXT;
    if info
        .usage
        .intersects(ImageUsage::SAMPLED | ImageUsage::STORAGE)
        && is_plain
        && !is_tied
        && is_offered()
    {
        info.usage(usage)
    } else {
        *info
    }
}

impl Objects {
    fn number(&mut self) -> u64 {
        self.count += 1;
        self.count
    }

    pub fn add_memory(&mut self, handle: vk::DeviceMemory, has_allocator: bool) {
        let memory = Memory {
            number: self.number(),
            lifeline: (!has_allocator).then(Arc::default),
        };
        self.memories.insert(handle, memory.into());
    }

    pub unsafe fn add_buffer(
        &mut self,
        handle: vk::Buffer,
        info: &vk::BufferCreateInfo,
        has_allocator: bool,
    ) {
        let newer = find::<vk::BufferUsageFlags2CreateInfoKHR>(info.p_next);
        let buffer = Buffer {
            handle,
            number: self.number(),
            size: info.size,
            can_copy: newer.map_or(info.usage.contains(BufferUsage::TRANSFER_SRC), |newer| {
                newer.usage.contains(vk::BufferUsageFlags2KHR::TRANSFER_SRC)
            }) && !info.flags.contains(vk::BufferCreateFlags::PROTECTED),
            memory: OnceLock::new(),
            address: OnceLock::new(),
            lifeline: (!has_allocator).then(Arc::default),
        };
        self.buffers.insert(handle, buffer.into());
    }

    pub fn remove_buffer(&mut self, handle: vk::Buffer) -> Option<Arc<Buffer>> {
        let buffer = self.buffers.remove(&handle)?;
        if let Some(address) = buffer.address.get()
            && self
                .by_address
                .get(address)
                .is_some_and(|known| known.as_ptr() == Arc::as_ptr(&buffer))
        {
            self.by_address.remove(address);
        }
        Some(buffer)
    }

    pub fn bind(&mut self, buffer: vk::Buffer, memory: vk::DeviceMemory, offset: u64) {
        if let (Some(buffer), Some(memory)) =
            (self.buffers.get(&buffer), self.memories.get(&memory))
        {
            buffer
                .memory
                .get_or_init(|| (Arc::downgrade(memory), offset));
        }
    }

    pub fn add_address(&mut self, buffer: vk::Buffer, address: u64) {
        if let Some(buffer) = self.buffers.get(&buffer).filter(|_| address != 0) {
            self.by_address.insert(
                *buffer.address.get_or_init(|| address),
                Arc::downgrade(buffer),
            );
        }
    }

    /// The buffer that an address lies in, or just past.
    pub fn at_address(&self, address: u64) -> Option<Arc<Buffer>> {
        let (start, buffer) = self.by_address.range(..=address).next_back()?;
        buffer
            .upgrade()
            .filter(|buffer| address - start <= buffer.size)
    }

    pub fn weak_buffer(&self, handle: vk::Buffer) -> Weak<Buffer> {
        self.buffers
            .get(&handle)
            .map(Arc::downgrade)
            .unwrap_or_default()
    }

    pub fn add_buffer_view(&mut self, handle: vk::BufferView, info: &vk::BufferViewCreateInfo) {
        let view = BufferView {
            buffer: self.weak_buffer(info.buffer),
            format: info.format,
            offset: info.offset,
            range: info.range,
        };
        self.buffer_views.insert(handle, view.into());
    }

    pub fn add_image(&mut self, handle: vk::Image, info: &vk::ImageCreateInfo) {
        let image = Image {
            handle,
            number: self.number(),
            format: info.format,
            extent: info.extent,
            levels: info.mip_levels,
            layers: info.array_layers,
            is_multisampled: info.samples != vk::SampleCountFlags::TYPE_1,
            can_copy: info.usage.contains(ImageUsage::TRANSFER_SRC)
                && !info.flags.intersects(
                    vk::ImageCreateFlags::PROTECTED | vk::ImageCreateFlags::SUBSAMPLED_EXT,
                ),
            is_concurrent: info.sharing_mode == vk::SharingMode::CONCURRENT,
        };
        self.images.insert(handle, image.into());
    }

    pub fn add_swapchain_images(&mut self, swapchain: vk::SwapchainKHR, handles: &[vk::Image]) {
        if let Some(&(format, extent, layers)) = self.swapchains.get(&swapchain) {
            let info = vk::ImageCreateInfo::default()
                .format(format)
                .extent(extent.into())
                .mip_levels(1)
                .array_layers(layers)
                .samples(vk::SampleCountFlags::TYPE_1);
            for &handle in handles {
                // Views may refer to what an earlier call has added.
                if self
                    .images
                    .get(&handle)
                    .is_none_or(|known| (known.format, known.extent) != (format, info.extent))
                {
                    self.add_image(handle, &info);
                }
            }
        }
    }

    pub fn add_image_view(&mut self, handle: vk::ImageView, info: &vk::ImageViewCreateInfo) {
        use vk::ComponentSwizzle as Swizzle;
        let vk::ComponentMapping { r, g, b, a } = info.components;
        let view = ImageView {
            image: self
                .images
                .get(&info.image)
                .map(Arc::downgrade)
                .unwrap_or_default(),
            format: info.format,
            is_3d: info.view_type == vk::ImageViewType::TYPE_3D,
            range: info.subresource_range,
            is_swizzled: [
                (r, Swizzle::R),
                (g, Swizzle::G),
                (b, Swizzle::B),
                (a, Swizzle::A),
            ]
            .iter()
            .any(|&(given, own)| given != own && given != Swizzle::IDENTITY),
        };
        self.image_views.insert(handle, view.into());
    }

    pub fn add_sampler(&mut self, handle: vk::Sampler, info: &vk::SamplerCreateInfo) {
        use vk::{BorderColor as Border, SamplerAddressMode as Mode};
        let is_black = [
            Border::FLOAT_TRANSPARENT_BLACK,
            Border::INT_TRANSPARENT_BLACK,
        ]
        .contains(&info.border_color);
        let (addressing, is_known) = match info.address_mode_u {
            Mode::REPEAT => (Addressing::Repeat, true),
            Mode::MIRRORED_REPEAT => (Addressing::MirroredRepeat, true),
            Mode::CLAMP_TO_BORDER => (Addressing::Clamp, is_black),
            other => (Addressing::ClampToEdge, other == Mode::CLAMP_TO_EDGE),
        };
        let is_plain = info.p_next.is_null()
            && info.address_mode_v == info.address_mode_u
            && (info.compare_enable == vk::FALSE || info.compare_op == vk::CompareOp::LESS)
            && info.mag_filter != vk::Filter::CUBIC_EXT;
        let sampler = Sampler {
            is_linear: info.mag_filter != vk::Filter::NEAREST,
            is_normalised: info.unnormalized_coordinates == vk::FALSE,
            addressing,
        };
        self.samplers.insert(
            handle,
            SamplerState {
                sampler,
                is_approximate: !is_known || !is_plain,
            },
        );
    }
}
