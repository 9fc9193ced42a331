//! Runs a compute shader with one storage buffer on the first Vulkan device. Its objects go with the process.

use std::error::Error;

use ash::prelude::VkResult;
use ash::{Device, Entry, Instance, vk};

const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;

/// `contents` is the buffer at `binding`, before and after.
pub fn run_one_group(
    code: &[u32],
    push: &[u8],
    binding: u32,
    contents: &mut [u8],
) -> Result<(), Box<dyn Error>> {
    // SAFETY: each handle is made here and never destroyed, and the mapping is read only once the queue is idle.
    unsafe {
        // Unloading the library under a live instance would pull the driver from under its threads.
        let entry = Box::leak(Box::new(Entry::load()?));
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
        let instance = entry.create_instance(
            &vk::InstanceCreateInfo::default().application_info(&application),
            None,
        )?;
        let gpu = Gpu::open(&instance)?;
        let (buffer, mapped) = gpu.buffer(contents.len())?;
        mapped.copy_from(contents.as_ptr(), contents.len());
        let (set_layout, set) = gpu.bind(binding, buffer)?;
        let (layout, pipeline) = gpu.pipeline(code, set_layout, push.len() as u32)?;
        gpu.submit(|device, commands| {
            let point = vk::PipelineBindPoint::COMPUTE;
            device.cmd_bind_pipeline(commands, point, pipeline);
            device.cmd_bind_descriptor_sets(commands, point, layout, 0, &[set], &[]);
            device.cmd_push_constants(commands, layout, STAGE, 0, push);
            device.cmd_dispatch(commands, 1, 1, 1);
        })?;
        mapped.copy_to(contents.as_mut_ptr(), contents.len());
    }
    Ok(())
}

struct Gpu {
    device: Device,
    family: u32,
    memory: vk::PhysicalDeviceMemoryProperties,
}

impl Gpu {
    unsafe fn open(instance: &Instance) -> Result<Self, Box<dyn Error>> {
        unsafe {
            let physical = *instance
                .enumerate_physical_devices()?
                .first()
                .ok_or("there is no Vulkan device")?;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let computes = |family: &vk::QueueFamilyProperties| {
                family.queue_flags.contains(vk::QueueFlags::COMPUTE)
            };
            let family = families
                .iter()
                .position(computes)
                .ok_or("the device has no compute queue")? as u32;
            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
            Ok(Self {
                device: instance.create_device(physical, &info, None)?,
                family,
                memory: instance.get_physical_device_memory_properties(physical),
            })
        }
    }

    unsafe fn buffer(&self, size: usize) -> VkResult<(vk::Buffer, *mut u8)> {
        let info = vk::BufferCreateInfo::default()
            .size(size as u64)
            .usage(vk::BufferUsageFlags::STORAGE_BUFFER);
        let mappable =
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        unsafe {
            let buffer = self.device.create_buffer(&info, None)?;
            let needs = self.device.get_buffer_memory_requirements(buffer);
            let fits = |&index: &u32| {
                needs.memory_type_bits >> index & 1 == 1
                    && self.memory.memory_types[index as usize]
                        .property_flags
                        .contains(mappable)
            };
            let index = (0..self.memory.memory_type_count)
                .find(fits)
                .expect("Vulkan promises such a type");
            let info = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index(index);
            let memory = self.device.allocate_memory(&info, None)?;
            self.device.bind_buffer_memory(buffer, memory, 0)?;
            let mapped =
                self.device
                    .map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?;
            Ok((buffer, mapped.cast()))
        }
    }

    unsafe fn bind(
        &self,
        binding: u32,
        buffer: vk::Buffer,
    ) -> VkResult<(vk::DescriptorSetLayout, vk::DescriptorSet)> {
        let slot = vk::DescriptorSetLayoutBinding::default()
            .binding(binding)
            .descriptor_type(STORAGE);
        let slots = [slot.descriptor_count(1).stage_flags(STAGE)];
        let sizes = [vk::DescriptorPoolSize::default()
            .ty(STORAGE)
            .descriptor_count(1)];
        let whole = [vk::DescriptorBufferInfo::default()
            .buffer(buffer)
            .range(vk::WHOLE_SIZE)];
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots);
            let layouts = [self.device.create_descriptor_set_layout(&info, None)?];
            let info = vk::DescriptorPoolCreateInfo::default()
                .max_sets(1)
                .pool_sizes(&sizes);
            let pool = self.device.create_descriptor_pool(&info, None)?;
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool)
                .set_layouts(&layouts);
            let set = self.device.allocate_descriptor_sets(&info)?[0];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(binding);
            self.device
                .update_descriptor_sets(&[write.descriptor_type(STORAGE).buffer_info(&whole)], &[]);
            Ok((layouts[0], set))
        }
    }

    unsafe fn pipeline(
        &self,
        code: &[u32],
        set: vk::DescriptorSetLayout,
        push_size: u32,
    ) -> VkResult<(vk::PipelineLayout, vk::Pipeline)> {
        let sets = [set];
        let ranges = [vk::PushConstantRange::default()
            .stage_flags(STAGE)
            .size(push_size)];
        unsafe {
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&sets)
                .push_constant_ranges(&ranges);
            let layout = self.device.create_pipeline_layout(&info, None)?;
            let module = self
                .device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(STAGE)
                .module(module)
                .name(c"main");
            let infos = [vk::ComputePipelineCreateInfo::default()
                .stage(stage)
                .layout(layout)];
            let pipelines =
                self.device
                    .create_compute_pipelines(vk::PipelineCache::null(), &infos, None);
            Ok((layout, pipelines.map_err(|(_, error)| error)?[0]))
        }
    }

    /// Runs what `record` records, and waits until the host can read its results.
    unsafe fn submit(&self, record: impl FnOnce(&Device, vk::CommandBuffer)) -> VkResult<()> {
        let device = &self.device;
        let to_host = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::SHADER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ)];
        let (shader, host) = (
            vk::PipelineStageFlags::COMPUTE_SHADER,
            vk::PipelineStageFlags::HOST,
        );
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.family);
            let pool = device.create_command_pool(&info, None)?;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool)
                .command_buffer_count(1);
            let buffers = device.allocate_command_buffers(&info)?;
            device.begin_command_buffer(buffers[0], &Default::default())?;
            record(device, buffers[0]);
            device.cmd_pipeline_barrier(
                buffers[0],
                shader,
                host,
                Default::default(),
                &to_host,
                &[],
                &[],
            );
            device.end_command_buffer(buffers[0])?;
            let queue = device.get_device_queue(self.family, 0);
            device.queue_submit(
                queue,
                &[vk::SubmitInfo::default().command_buffers(&buffers)],
                vk::Fence::null(),
            )?;
            device.queue_wait_idle(queue)
        }
    }
}
