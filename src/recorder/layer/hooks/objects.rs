//! The calls that make, change and destroy objects.
//!
//! An object is forgotten before it is destroyed, since another thread may get its handle at once.

use std::ffi::c_void;
use std::ptr::null;

use ash::vk::{self, Handle};

use crate::recorder::layer::device::DEVICES;
use crate::recorder::layer::objects::{copyable_image, with_copyable_buffer};
use crate::recorder::layer::pipelines::Code;
use crate::recorder::layer::raw::{Allocator, slice};
use crate::recorder::layer::state::State;

hooks! { |device, next|
    c"vkDestroyDevice"
    fn destroy_device(handle: vk::Device, allocator: Allocator) {
        device.write(|state| state.harvest(|_| true));
        device.close();
        DEVICES.remove(handle.as_raw());
        next(handle, allocator)
    }

    c"vkAllocateMemory"
    fn allocate_memory(
        handle: vk::Device, info: &vk::MemoryAllocateInfo, allocator: Allocator, made: *mut vk::DeviceMemory,
    ) -> vk::Result {
        device.after(next(handle, info, allocator, made), |state| {
            state.objects.add_memory(*made, !allocator.is_null())
        })
    }

    c"vkFreeMemory"
    fn free_memory(handle: vk::Device, memory: vk::DeviceMemory, allocator: Allocator) {
        let free = move || next(handle, memory, null());
        let defer = |state: &mut State| Some(state.objects.memories.remove(&memory)?.lifeline.as_ref()?.defer(free));
        if device.observe(defer).flatten() != Some(true) {
            next(handle, memory, allocator);
        }
    }

    c"vkCreateBuffer"
    fn create_buffer(
        handle: vk::Device, info: &vk::BufferCreateInfo, allocator: Allocator, made: *mut vk::Buffer,
    ) -> vk::Result {
        with_copyable_buffer(info, |info| {
            let result = next(handle, info, allocator, made);
            device.after(result, |state| state.objects.add_buffer(*made, info, !allocator.is_null()))
        })
    }

    c"vkGetDeviceBufferMemoryRequirements" | c"vkGetDeviceBufferMemoryRequirementsKHR"
    fn buffer_requirements(handle: vk::Device, asked: &vk::DeviceBufferMemoryRequirements, answer: *mut c_void) {
        with_copyable_buffer(&*asked.p_create_info, |info| next(handle, &asked.create_info(info), answer))
    }

    c"vkDestroyBuffer"
    fn destroy_buffer(handle: vk::Device, buffer: vk::Buffer, allocator: Allocator) {
        let destroy = move || next(handle, buffer, null());
        let defer = |state: &mut State| Some(state.objects.remove_buffer(buffer)?.lifeline.as_ref()?.defer(destroy));
        if device.observe(defer).flatten() != Some(true) {
            next(handle, buffer, allocator);
        }
    }

    c"vkBindBufferMemory"
    fn bind_buffer_memory(handle: vk::Device, buffer: vk::Buffer, memory: vk::DeviceMemory, offset: u64) -> vk::Result {
        device.after(next(handle, buffer, memory, offset), |state| state.objects.bind(buffer, memory, offset))
    }

    c"vkBindBufferMemory2" | c"vkBindBufferMemory2KHR"
    fn bind_buffer_memory2(handle: vk::Device, count: u32, infos: *const vk::BindBufferMemoryInfo) -> vk::Result {
        device.after(next(handle, count, infos), |state| {
            for info in slice(infos, count) {
                state.objects.bind(info.buffer, info.memory, info.memory_offset);
            }
        })
    }

    c"vkGetBufferDeviceAddress" | c"vkGetBufferDeviceAddressKHR" | c"vkGetBufferDeviceAddressEXT"
    fn buffer_address(handle: vk::Device, info: &vk::BufferDeviceAddressInfo) -> u64 {
        let address = next(handle, info);
        device.observe(|state| state.objects.add_address(info.buffer, address));
        address
    }

    c"vkCreateBufferView"
    fn create_buffer_view(
        handle: vk::Device, info: &vk::BufferViewCreateInfo, allocator: Allocator, made: *mut vk::BufferView,
    ) -> vk::Result {
        device.after(next(handle, info, allocator, made), |state| state.objects.add_buffer_view(*made, info))
    }

    c"vkDestroyBufferView"
    fn destroy_buffer_view(handle: vk::Device, object: vk::BufferView, allocator: Allocator) {
        device.observe(|state| state.objects.buffer_views.remove(&object));
        next(handle, object, allocator)
    }

    c"vkCreateImage"
    fn create_image(
        handle: vk::Device, info: &vk::ImageCreateInfo, allocator: Allocator, made: *mut vk::Image,
    ) -> vk::Result {
        let info = &copyable_image(info, &device.traits);
        device.after(next(handle, info, allocator, made), |state| state.objects.add_image(*made, info))
    }

    c"vkGetDeviceImageMemoryRequirements" | c"vkGetDeviceImageMemoryRequirementsKHR"
    fn image_requirements(handle: vk::Device, asked: &vk::DeviceImageMemoryRequirements, answer: *mut c_void) {
        next(handle, &asked.create_info(&copyable_image(&*asked.p_create_info, &device.traits)), answer)
    }

    c"vkDestroyImage"
    fn destroy_image(handle: vk::Device, object: vk::Image, allocator: Allocator) {
        device.observe(|state| state.objects.images.remove(&object));
        next(handle, object, allocator)
    }

    c"vkCreateSwapchainKHR"
    fn create_swapchain(
        handle: vk::Device, info: &vk::SwapchainCreateInfoKHR, allocator: Allocator, made: *mut vk::SwapchainKHR,
    ) -> vk::Result {
        device.after(next(handle, info, allocator, made), |state| {
            state.objects.swapchains.insert(*made, (info.image_format, info.image_extent, info.image_array_layers))
        })
    }

    c"vkGetSwapchainImagesKHR"
    fn swapchain_images(
        handle: vk::Device, swapchain: vk::SwapchainKHR, count: *mut u32, images: *mut vk::Image,
    ) -> vk::Result {
        device.after(next(handle, swapchain, count, images), |state| {
            state.objects.add_swapchain_images(swapchain, slice(images, *count))
        })
    }

    c"vkCreateImageView"
    fn create_image_view(
        handle: vk::Device, info: &vk::ImageViewCreateInfo, allocator: Allocator, made: *mut vk::ImageView,
    ) -> vk::Result {
        device.after(next(handle, info, allocator, made), |state| state.objects.add_image_view(*made, info))
    }

    c"vkDestroyImageView"
    fn destroy_image_view(handle: vk::Device, object: vk::ImageView, allocator: Allocator) {
        device.observe(|state| state.objects.image_views.remove(&object));
        next(handle, object, allocator)
    }

    c"vkCreateSampler"
    fn create_sampler(
        handle: vk::Device, info: &vk::SamplerCreateInfo, allocator: Allocator, made: *mut vk::Sampler,
    ) -> vk::Result {
        device.after(next(handle, info, allocator, made), |state| state.objects.add_sampler(*made, info))
    }

    c"vkDestroySampler"
    fn destroy_sampler(handle: vk::Device, object: vk::Sampler, allocator: Allocator) {
        device.observe(|state| state.objects.samplers.remove(&object));
        next(handle, object, allocator)
    }

    c"vkCreateDescriptorSetLayout"
    fn create_descriptor_set_layout(
        handle: vk::Device, info: &vk::DescriptorSetLayoutCreateInfo, allocator: Allocator,
        made: *mut vk::DescriptorSetLayout,
    ) -> vk::Result {
        device.after(next(handle, info, allocator, made), |state| {
            state.descriptors.add_layout(*made, info, &state.objects)
        })
    }

    c"vkDestroyDescriptorSetLayout"
    fn destroy_descriptor_set_layout(handle: vk::Device, object: vk::DescriptorSetLayout, allocator: Allocator) {
        device.observe(|state| state.descriptors.layouts.remove(&object));
        next(handle, object, allocator)
    }

    c"vkCreatePipelineLayout"
    fn create_pipeline_layout(
        handle: vk::Device, info: &vk::PipelineLayoutCreateInfo, allocator: Allocator, made: *mut vk::PipelineLayout,
    ) -> vk::Result {
        device.after(next(handle, info, allocator, made), |state| state.descriptors.add_pipeline_layout(*made, info))
    }

    c"vkDestroyPipelineLayout"
    fn destroy_pipeline_layout(handle: vk::Device, object: vk::PipelineLayout, allocator: Allocator) {
        device.observe(|state| state.descriptors.pipeline_layouts.remove(&object));
        next(handle, object, allocator)
    }

    c"vkCreateDescriptorUpdateTemplate" | c"vkCreateDescriptorUpdateTemplateKHR"
    fn create_descriptor_update_template(
        handle: vk::Device, info: &vk::DescriptorUpdateTemplateCreateInfo, allocator: Allocator,
        made: *mut vk::DescriptorUpdateTemplate,
    ) -> vk::Result {
        device.after(next(handle, info, allocator, made), |state| state.descriptors.add_template(*made, info))
    }

    c"vkDestroyDescriptorUpdateTemplate" | c"vkDestroyDescriptorUpdateTemplateKHR"
    fn destroy_descriptor_update_template(
        handle: vk::Device, object: vk::DescriptorUpdateTemplate, allocator: Allocator,
    ) {
        device.observe(|state| state.descriptors.templates.remove(&object));
        next(handle, object, allocator)
    }

    c"vkAllocateDescriptorSets"
    fn allocate_sets(
        handle: vk::Device, info: &vk::DescriptorSetAllocateInfo, made: *mut vk::DescriptorSet,
    ) -> vk::Result {
        device.after(next(handle, info, made), |state| state.descriptors.allocate(info, made))
    }

    c"vkFreeDescriptorSets"
    fn free_sets(
        handle: vk::Device, pool: vk::DescriptorPool, count: u32, sets: *const vk::DescriptorSet,
    ) -> vk::Result {
        device.observe(|state| state.descriptors.free(pool, slice(sets, count)));
        next(handle, pool, count, sets)
    }

    c"vkResetDescriptorPool"
    fn reset_descriptor_pool(handle: vk::Device, pool: vk::DescriptorPool, flags: u32) -> vk::Result {
        device.observe(|state| state.descriptors.free_all(pool));
        next(handle, pool, flags)
    }

    c"vkDestroyDescriptorPool"
    fn destroy_descriptor_pool(handle: vk::Device, object: vk::DescriptorPool, allocator: Allocator) {
        device.observe(|state| state.descriptors.free_all(object));
        next(handle, object, allocator)
    }

    c"vkUpdateDescriptorSets"
    fn update_sets(
        handle: vk::Device, count: u32, writes: *const vk::WriteDescriptorSet, copy_count: u32,
        copies: *const vk::CopyDescriptorSet,
    ) {
        device.observe(|state| state.descriptors.update(slice(writes, count), slice(copies, copy_count), &state.objects));
        next(handle, count, writes, copy_count, copies)
    }

    c"vkUpdateDescriptorSetWithTemplate" | c"vkUpdateDescriptorSetWithTemplateKHR"
    fn update_by_template(
        handle: vk::Device, set: vk::DescriptorSet, template: vk::DescriptorUpdateTemplate, data: *const c_void,
    ) {
        device.observe(|state| state.descriptors.update_by_template(set, template, data, &state.objects));
        next(handle, set, template, data)
    }

    c"vkCreateShaderModule"
    fn create_shader_module(
        handle: vk::Device, info: &vk::ShaderModuleCreateInfo, allocator: Allocator, made: *mut vk::ShaderModule,
    ) -> vk::Result {
        device.after(next(handle, info, allocator, made), |state| {
            state.pipelines.modules.extend(Code::of(info).map(|code| (*made, code)))
        })
    }

    c"vkDestroyShaderModule"
    fn destroy_shader_module(handle: vk::Device, object: vk::ShaderModule, allocator: Allocator) {
        device.observe(|state| state.pipelines.modules.remove(&object));
        next(handle, object, allocator)
    }

    c"vkCreateComputePipelines"
    fn create_pipelines(
        handle: vk::Device, cache: vk::PipelineCache, count: u32, infos: *const vk::ComputePipelineCreateInfo,
        allocator: Allocator, made: *mut vk::Pipeline,
    ) -> vk::Result {
        // Some may have been made though others were not.
        let result = next(handle, cache, count, infos, allocator, made);
        device.observe(|state| state.pipelines.add(slice(infos, count), slice(made, count), &device.traits));
        result
    }

    c"vkDestroyPipeline"
    fn destroy_pipeline(handle: vk::Device, object: vk::Pipeline, allocator: Allocator) {
        device.observe(|state| state.pipelines.made.remove(&object));
        next(handle, object, allocator)
    }
}
