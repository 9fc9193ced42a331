//! A logical device with its queue, and the objects that one job makes on it.

use std::cell::RefCell;
use std::ffi::CString;
use std::ops::Deref;

use ash::prelude::VkResult;
use ash::vk;

use super::error::{DriverError, During};
use super::features::Chain;
use crate::dispatch::device::Device;
use crate::dispatch::job::Enabled;
use crate::manifest::profile::PORTABILITY_FEATURES;
use crate::manifest::target::Version;

/// Generated inputs make up their own sizes, so an access out of bounds must be harmless.
const ROBUSTNESS: [&str; 4] = [
    "robustBufferAccess",
    "robustBufferAccess2",
    "robustImageAccess2",
    "robustImageAccess",
];

pub struct Context {
    pub enabled: Enabled,
    /// The bits of a timestamp that count, and the nanoseconds in one step. With no bits, there are no timestamps.
    pub clock: (u32, f32),
    pub limits: vk::PhysicalDeviceLimits,
    pub executables: ash::khr::pipeline_executable_properties::Device,
    /// For a device that has buffer addresses only through the extension.
    address_extension: Option<ash::khr::buffer_device_address::Device>,
    device: ash::Device,
    queue: vk::Queue,
    pool: vk::CommandPool,
    memory: vk::PhysicalDeviceMemoryProperties,
}

impl Context {
    pub fn new(
        instance: &ash::Instance,
        handle: vk::PhysicalDevice,
        offered: &Device,
        enabled: Enabled,
    ) -> Result<Self, DriverError> {
        let families = unsafe { instance.get_physical_device_queue_family_properties(handle) };
        let with = |flags| {
            families
                .iter()
                .position(|family| family.queue_flags.contains(flags))
        };
        let family = with(vk::QueueFlags::COMPUTE | vk::QueueFlags::GRAPHICS)
            .or_else(|| with(vk::QueueFlags::COMPUTE));
        let family = family.ok_or(DriverError::NoComputeQueue)? as u32;

        let mut all = enabled.clone();
        all.features.extend(PORTABILITY_FEATURES.map(String::from));
        if !enabled.is_unguarded {
            all.features.extend(ROBUSTNESS.map(String::from));
        }
        all.extensions.insert("VK_KHR_portability_subset".into());
        if all.features.contains("cooperativeMatrix") && !enabled.is_unguarded {
            all.features
                .insert("cooperativeMatrixRobustBufferAccess".into());
        }
        let (mut chain, extensions) = Chain::enable(&all, &offered.profile);
        let names: Vec<CString> = extensions
            .into_iter()
            .filter_map(|name| CString::new(name).ok())
            .collect();
        let names: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names);
        info.p_next = chain.link();
        unsafe {
            let device = instance
                .create_device(handle, &info, None)
                .during("vkCreateDevice")?;
            let pool = vk::CommandPoolCreateInfo::default().queue_family_index(family);
            let limits = instance.get_physical_device_properties(handle).limits;
            Ok(Self {
                enabled,
                limits,
                clock: (
                    families[family as usize].timestamp_valid_bits,
                    limits.timestamp_period,
                ),
                executables: ash::khr::pipeline_executable_properties::Device::new(
                    instance, &device,
                ),
                address_extension: (offered.profile.api_version < Version(1, 2))
                    .then(|| ash::khr::buffer_device_address::Device::new(instance, &device)),
                queue: device.get_device_queue(family, 0),
                pool: device
                    .create_command_pool(&pool, None)
                    .during("vkCreateCommandPool")?,
                memory: instance.get_physical_device_memory_properties(handle),
                device,
            })
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        unsafe {
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_device(None);
        }
    }
}

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>);
type Cleanup = Box<dyn FnOnce(&ash::Device)>;

/// Destroys what was made through it, last first.
pub struct Scope<'a> {
    pub context: &'a Context,
    cleanups: RefCell<Vec<Cleanup>>,
}

impl<'a> Scope<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self {
            context,
            cleanups: RefCell::default(),
        }
    }

    pub fn own<T: Copy + 'static>(
        &self,
        call: &str,
        made: VkResult<T>,
        destroy: Destroy<T>,
    ) -> Result<T, DriverError> {
        let handle = made.during(call)?;
        self.cleanups
            .borrow_mut()
            .push(Box::new(move |device| unsafe {
                destroy(device, handle, None)
            }));
        Ok(handle)
    }

    /// Memory with the first of `choices` that the device has.
    pub fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        choices: &[vk::MemoryPropertyFlags],
        has_address: bool,
    ) -> Result<vk::DeviceMemory, DriverError> {
        let types = self.context.memory.memory_types_as_slice();
        let with = |&flags| {
            (0..types.len()).find(|&n| {
                needs.memory_type_bits & 1 << n != 0 && types[n].property_flags.contains(flags)
            })
        };
        let index = choices.iter().find_map(with).ok_or(DriverError::NoMemory)?;
        let mut flags =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let mut info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(index as u32);
        if has_address {
            info = info.push_next(&mut flags);
        }
        self.own(
            "vkAllocateMemory",
            unsafe { self.allocate_memory(&info, None) },
            ash::Device::free_memory,
        )
    }

    pub fn address_of(&self, buffer: vk::Buffer) -> u64 {
        let info = vk::BufferDeviceAddressInfo::default().buffer(buffer);
        match &self.context.address_extension {
            Some(extension) => unsafe { extension.get_buffer_device_address(&info) },
            None => unsafe { self.get_buffer_device_address(&info) },
        }
    }

    /// Records commands, runs them and waits. The parent enforces the time limit.
    pub fn submit(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result<(), DriverError> {
        let Context { queue, pool, .. } = *self.context;
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(pool)
            .command_buffer_count(1);
        unsafe {
            let buffers = self
                .allocate_command_buffers(&info)
                .during("vkAllocateCommandBuffers")?;
            self.begin_command_buffer(buffers[0], &Default::default())
                .during("vkBeginCommandBuffer")?;
            record(buffers[0]);
            self.end_command_buffer(buffers[0])
                .during("vkEndCommandBuffer")?;
            let submits = [vk::SubmitInfo::default().command_buffers(&buffers)];
            self.queue_submit(queue, &submits, vk::Fence::null())
                .during("vkQueueSubmit")?;
            self.queue_wait_idle(queue).during("vkQueueWaitIdle")?;
            self.free_command_buffers(pool, &buffers);
        }
        Ok(())
    }

    /// Makes everything before it visible to everything after it, the host included.
    pub fn barrier(&self, commands: vk::CommandBuffer, images: &[vk::ImageMemoryBarrier]) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stages};
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        let (before, after) = (Stages::ALL_COMMANDS, Stages::ALL_COMMANDS | Stages::HOST);
        unsafe {
            self.cmd_pipeline_barrier(
                commands,
                before,
                after,
                Default::default(),
                &[memory],
                &[],
                images,
            )
        };
    }
}

impl Deref for Scope<'_> {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.context.device
    }
}

impl Drop for Scope<'_> {
    fn drop(&mut self) {
        self.cleanups
            .take()
            .into_iter()
            .rev()
            .for_each(|cleanup| cleanup(&self.context.device));
    }
}
