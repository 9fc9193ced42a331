//! The calls that record, submit and wait for commands.

use std::ffi::c_void;

use ash::vk;

use crate::recorder::layer::capture::Groups;
use crate::recorder::layer::commands::CommandBuffer;
use crate::recorder::layer::descriptors::{Descriptors, Update};
use crate::recorder::layer::device::Device;
use crate::recorder::layer::objects::Objects;
use crate::recorder::layer::raw::{Allocator, slice};
use crate::recorder::layer::state::Pending;
use crate::recorder::spool::Miss;

const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;

fn computes(stages: vk::ShaderStageFlags) -> bool {
    stages.contains(vk::ShaderStageFlags::COMPUTE)
}

impl Device {
    /// Notes a command in what the layer knows of its buffer, if it `applies` to dispatches.
    pub(super) fn record(
        &self,
        commands: vk::CommandBuffer,
        applies: bool,
        note: impl FnOnce(&mut CommandBuffer, &Descriptors, &Objects),
    ) {
        if applies {
            self.observe(|state| {
                state
                    .command_buffers
                    .get_mut(&commands)
                    .map(|own| note(own, &state.descriptors, &state.objects))
            });
        }
    }

    unsafe fn push_writes(
        &self,
        commands: vk::CommandBuffer,
        applies: bool,
        layout: vk::PipelineLayout,
        set: u32,
        writes: &[vk::WriteDescriptorSet],
    ) {
        self.record(commands, applies, |own, descriptors, objects| {
            own.push_descriptors(
                layout,
                set,
                writes.iter().map(|write| Update::of(write)),
                descriptors,
                objects,
            )
        });
    }

    unsafe fn push_template(
        &self,
        commands: vk::CommandBuffer,
        template: vk::DescriptorUpdateTemplate,
        layout: vk::PipelineLayout,
        set: u32,
        data: *const c_void,
    ) {
        self.record(commands, true, |own, descriptors, objects| {
            if let Some(template) = descriptors
                .templates
                .get(&template)
                .filter(|template| template.bind_point == COMPUTE)
            {
                own.push_descriptors(layout, set, template.updates(data), descriptors, objects);
            }
        });
    }

    unsafe fn dispatch(
        &self,
        commands: vk::CommandBuffer,
        groups: Groups,
        dispatch: impl FnOnce(),
    ) {
        let capture = self
            .observe(|state| state.start_dispatch(commands, groups))
            .flatten();
        dispatch();
        if let Some(capture) = capture {
            self.observe(|_| capture.after_dispatch(commands));
        }
    }

    /// Follows a wait, and gives its result.
    unsafe fn harvest(
        &self,
        result: vk::Result,
        is_at_rest: impl Fn(&Pending) -> bool,
    ) -> vk::Result {
        if result == vk::Result::SUCCESS {
            self.write(|state| state.harvest(is_at_rest));
        }
        result
    }
}

hooks! { |device, next|
    c"vkCreateCommandPool"
    fn create_command_pool(
        handle: vk::Device, info: &vk::CommandPoolCreateInfo, allocator: Allocator, made: *mut vk::CommandPool,
    ) -> vk::Result {
        device.after(next(handle, info, allocator, made), |state| {
            state.protected_pools.extend(info.flags.contains(vk::CommandPoolCreateFlags::PROTECTED).then_some(*made))
        })
    }

    c"vkResetCommandPool"
    fn reset_command_pool(handle: vk::Device, pool: vk::CommandPool, flags: u32) -> vk::Result {
        device.write(|state| state.release_pool(pool, false));
        next(handle, pool, flags)
    }

    c"vkDestroyCommandPool"
    fn destroy_command_pool(handle: vk::Device, pool: vk::CommandPool, allocator: Allocator) {
        device.write(|state| state.release_pool(pool, true));
        next(handle, pool, allocator)
    }

    c"vkAllocateCommandBuffers"
    fn allocate_command_buffers(
        handle: vk::Device, info: &vk::CommandBufferAllocateInfo, made: *mut vk::CommandBuffer,
    ) -> vk::Result {
        device.after(next(handle, info, made), |state| {
            for &commands in slice(made, info.command_buffer_count) {
                state.command_buffers.insert(commands, CommandBuffer::new(info.command_pool));
            }
        })
    }

    c"vkFreeCommandBuffers"
    fn free_command_buffers(handle: vk::Device, pool: vk::CommandPool, count: u32, all: *const vk::CommandBuffer) {
        device.write(|state| state.release(slice(all, count), true));
        next(handle, pool, count, all)
    }

    c"vkResetCommandBuffer"
    fn reset_command_buffer(commands: vk::CommandBuffer, flags: u32) -> vk::Result {
        device.write(|state| state.release(&[commands], false));
        next(commands, flags)
    }

    c"vkBeginCommandBuffer"
    fn begin(commands: vk::CommandBuffer, info: &vk::CommandBufferBeginInfo) -> vk::Result {
        device.write(|state| state.release(&[commands], false));
        let is_simultaneous = info.flags.contains(vk::CommandBufferUsageFlags::SIMULTANEOUS_USE);
        device.record(commands, true, |own, _, _| own.is_simultaneous = is_simultaneous);
        next(commands, info)
    }

    c"vkCmdBindPipeline"
    fn bind_pipeline(commands: vk::CommandBuffer, point: vk::PipelineBindPoint, pipeline: vk::Pipeline) {
        if point == COMPUTE {
            let found = device.observe(|state| state.pipelines.made.get(&pipeline).cloned()).flatten();
            device.record(commands, true, |own, _, _| own.pipeline = found.unwrap_or(Err(Miss::NoModule)));
        }
        next(commands, point, pipeline)
    }

    c"vkCmdBindShadersEXT"
    fn bind_shaders(
        commands: vk::CommandBuffer, count: u32, stages: *const vk::ShaderStageFlags, shaders: *const c_void,
    ) {
        let applies = slice(stages, count).iter().copied().any(computes);
        device.record(commands, applies, |own, _, _| own.pipeline = Err(Miss::ShaderObject));
        next(commands, count, stages, shaders)
    }

    c"vkCmdBindDescriptorSets"
    fn bind_sets(
        commands: vk::CommandBuffer, point: vk::PipelineBindPoint, layout: vk::PipelineLayout, first: u32,
        count: u32, sets: *const vk::DescriptorSet, offset_count: u32, offsets: *const u32,
    ) {
        device.record(commands, point == COMPUTE, |own, descriptors, _| {
            own.bind_sets(first, slice(sets, count), slice(offsets, offset_count), descriptors)
        });
        next(commands, point, layout, first, count, sets, offset_count, offsets)
    }

    c"vkCmdBindDescriptorSets2" | c"vkCmdBindDescriptorSets2KHR"
    fn bind_sets2(commands: vk::CommandBuffer, info: &vk::BindDescriptorSetsInfoKHR) {
        let sets = slice(info.p_descriptor_sets, info.descriptor_set_count);
        device.record(commands, computes(info.stage_flags), |own, descriptors, _| {
            own.bind_sets(info.first_set, sets, slice(info.p_dynamic_offsets, info.dynamic_offset_count), descriptors)
        });
        next(commands, info)
    }

    c"vkCmdPushConstants"
    fn push_constants(
        commands: vk::CommandBuffer, layout: vk::PipelineLayout, stages: vk::ShaderStageFlags, offset: u32,
        size: u32, bytes: *const u8,
    ) {
        device.record(commands, computes(stages), |own, _, _| own.push_constants(offset, slice(bytes, size)));
        next(commands, layout, stages, offset, size, bytes)
    }

    c"vkCmdPushConstants2" | c"vkCmdPushConstants2KHR"
    fn push_constants2(commands: vk::CommandBuffer, info: &vk::PushConstantsInfoKHR) {
        let bytes = slice(info.p_values.cast(), info.size);
        device.record(commands, computes(info.stage_flags), |own, _, _| own.push_constants(info.offset, bytes));
        next(commands, info)
    }

    c"vkCmdPushDescriptorSet" | c"vkCmdPushDescriptorSetKHR"
    fn push_set(
        commands: vk::CommandBuffer, point: vk::PipelineBindPoint, layout: vk::PipelineLayout, set: u32, count: u32,
        writes: *const vk::WriteDescriptorSet,
    ) {
        device.push_writes(commands, point == COMPUTE, layout, set, slice(writes, count));
        next(commands, point, layout, set, count, writes)
    }

    c"vkCmdPushDescriptorSet2" | c"vkCmdPushDescriptorSet2KHR"
    fn push_set2(commands: vk::CommandBuffer, info: &vk::PushDescriptorSetInfoKHR) {
        let writes = slice(info.p_descriptor_writes, info.descriptor_write_count);
        device.push_writes(commands, computes(info.stage_flags), info.layout, info.set, writes);
        next(commands, info)
    }

    c"vkCmdPushDescriptorSetWithTemplate" | c"vkCmdPushDescriptorSetWithTemplateKHR"
    fn push_template(
        commands: vk::CommandBuffer, template: vk::DescriptorUpdateTemplate, layout: vk::PipelineLayout, set: u32,
        data: *const c_void,
    ) {
        device.push_template(commands, template, layout, set, data);
        next(commands, template, layout, set, data)
    }

    c"vkCmdPushDescriptorSetWithTemplate2" | c"vkCmdPushDescriptorSetWithTemplate2KHR"
    fn push_template2(commands: vk::CommandBuffer, info: &vk::PushDescriptorSetWithTemplateInfoKHR) {
        device.push_template(commands, info.descriptor_update_template, info.layout, info.set, info.p_data);
        next(commands, info)
    }

    c"vkCmdBeginConditionalRenderingEXT"
    fn begin_condition(commands: vk::CommandBuffer, info: *const c_void) {
        device.record(commands, true, |own, _, _| own.is_conditional = true);
        next(commands, info)
    }

    c"vkCmdEndConditionalRenderingEXT"
    fn end_condition(commands: vk::CommandBuffer) {
        device.record(commands, true, |own, _, _| own.is_conditional = false);
        next(commands)
    }

    c"vkCmdDispatch"
    fn dispatch(commands: vk::CommandBuffer, x: u32, y: u32, z: u32) {
        device.dispatch(commands, Groups::Direct([x, y, z]), || next(commands, x, y, z))
    }

    c"vkCmdDispatchIndirect"
    fn dispatch_indirect(commands: vk::CommandBuffer, buffer: vk::Buffer, offset: u64) {
        device.dispatch(commands, Groups::Indirect(buffer, offset), || next(commands, buffer, offset))
    }

    c"vkCmdDispatchBase" | c"vkCmdDispatchBaseKHR"
    fn dispatch_base(commands: vk::CommandBuffer, i: u32, j: u32, k: u32, x: u32, y: u32, z: u32) {
        if [i, j, k] == [0; 3] {
            return device.dispatch(commands, Groups::Direct([x, y, z]), || next(commands, i, j, k, x, y, z));
        }
        device.record(commands, true, |own, _, _| own.tally.miss(Miss::Base));
        next(commands, i, j, k, x, y, z)
    }

    c"vkCmdExecuteCommands"
    fn execute(commands: vk::CommandBuffer, count: u32, secondaries: *const vk::CommandBuffer) {
        device.observe(|state| state.execute(commands, slice(secondaries, count)));
        next(commands, count, secondaries)
    }

    c"vkQueueSubmit"
    fn submit(queue: vk::Queue, count: u32, batches: *const vk::SubmitInfo, fence: vk::Fence) -> vk::Result {
        let all = slice(batches, count).iter().flat_map(|batch| slice(batch.p_command_buffers, batch.command_buffer_count));
        device.write(|state| state.submit(queue, all.copied()));
        next(queue, count, batches, fence)
    }

    c"vkQueueSubmit2" | c"vkQueueSubmit2KHR"
    fn submit2(queue: vk::Queue, count: u32, batches: *const vk::SubmitInfo2, fence: vk::Fence) -> vk::Result {
        let batches_given = slice(batches, count).iter();
        let all = batches_given.flat_map(|batch| slice(batch.p_command_buffer_infos, batch.command_buffer_info_count));
        device.write(|state| state.submit(queue, all.map(|info| info.command_buffer)));
        next(queue, count, batches, fence)
    }

    c"vkQueueWaitIdle"
    fn wait_for_queue(queue: vk::Queue) -> vk::Result {
        device.harvest(next(queue), |pending| pending.queue == queue)
    }

    c"vkDeviceWaitIdle"
    fn wait_for_device(handle: vk::Device) -> vk::Result {
        device.harvest(next(handle), |_| true)
    }

    c"vkWaitForFences"
    fn wait_for_fences(handle: vk::Device, count: u32, fences: *const vk::Fence, all: u32, timeout: u64) -> vk::Result {
        device.harvest(next(handle, count, fences, all, timeout), |_| false)
    }

    c"vkGetFenceStatus"
    fn fence_status(handle: vk::Device, fence: vk::Fence) -> vk::Result {
        device.harvest(next(handle, fence), |_| false)
    }

    c"vkWaitSemaphores" | c"vkWaitSemaphoresKHR"
    fn wait_for_semaphores(handle: vk::Device, info: *const c_void, timeout: u64) -> vk::Result {
        device.harvest(next(handle, info, timeout), |_| false)
    }

    c"vkGetSemaphoreCounterValue" | c"vkGetSemaphoreCounterValueKHR"
    fn semaphore_value(handle: vk::Device, semaphore: vk::Semaphore, value: *mut u64) -> vk::Result {
        device.harvest(next(handle, semaphore, value), |_| false)
    }
}
