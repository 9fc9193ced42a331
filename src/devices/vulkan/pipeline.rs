//! Makes a job's pipeline, its layout and its descriptor sets.

use std::ffi::CString;

use ash::vk;

use super::context::Scope;
use super::error::{DriverError, During};
use super::resources::{Handles, LAYOUT};
use super::{graphics, violations};
use crate::dispatch::job::{Job, Purpose, Slot};
use crate::manifest::target::Stage;
use crate::spirv::binary::Module;

pub struct Pipeline {
    pub handle: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    /// Those that may use the resources.
    pub stage: vk::ShaderStageFlags,
    /// That of the job's module.
    pub own_stage: vk::ShaderStageFlags,
    /// Null for a compute pipeline.
    pub pass: vk::RenderPass,
    set_layouts: Vec<vk::DescriptorSetLayout>,
}

fn descriptor_type(slot: &Slot) -> vk::DescriptorType {
    vk::DescriptorType::from_raw(slot.descriptor_type.vulkan().1 as i32)
}

fn shader(scope: &Scope, module: &Module) -> Result<vk::ShaderModule, DriverError> {
    let made = unsafe {
        scope.create_shader_module(
            &vk::ShaderModuleCreateInfo::default().code(module.words()),
            None,
        )
    };
    let shader = scope.own(
        "vkCreateShaderModule",
        made,
        ash::Device::destroy_shader_module,
    )?;
    // A driver may do anything with an invalid module.
    if violations::any() {
        Err(DriverError::InvalidModule)
    } else {
        Ok(shader)
    }
}

/// What the description of a stage points at.
struct StageSetup {
    entry: CString,
    entries: Vec<vk::SpecializationMapEntry>,
    data: Vec<u8>,
}

impl StageSetup {
    fn new(entry: &str, constants: &[(u32, Vec<u8>)]) -> Result<Self, DriverError> {
        let (mut entries, mut data) = (Vec::new(), Vec::<u8>::new());
        for (id, bytes) in constants {
            entries.push(vk::SpecializationMapEntry {
                constant_id: *id,
                offset: data.len() as u32,
                size: bytes.len(),
            });
            data.extend(bytes);
            data.resize(data.len().next_multiple_of(8), 0);
        }
        let entry = CString::new(entry).map_err(|_| DriverError::EntryName)?;
        Ok(Self {
            entry,
            entries,
            data,
        })
    }

    fn constants(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default()
            .map_entries(&self.entries)
            .data(&self.data)
    }
}

impl Pipeline {
    pub fn new(scope: &Scope, job: &Job) -> Result<Self, DriverError> {
        use vk::ShaderStageFlags as Flags;
        let (stage, other) = match job.stage {
            Stage::Vertex => (Flags::VERTEX, Flags::FRAGMENT),
            Stage::Fragment => (Flags::FRAGMENT, Flags::VERTEX),
            _ => (Flags::COMPUTE, Flags::empty()),
        };
        let is_shared = job.has_real_partner();
        let users = if is_shared { stage | other } else { stage };
        let set_layout = |set| {
            let binding = |slot: &Slot| {
                vk::DescriptorSetLayoutBinding::default()
                    .binding(slot.binding)
                    .descriptor_type(descriptor_type(slot))
                    .descriptor_count(slot.resources.len() as u32)
                    .stage_flags(users)
            };
            let bindings: Vec<_> = job
                .slots
                .iter()
                .filter(|slot| slot.set == set)
                .map(binding)
                .collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let made = unsafe { scope.create_descriptor_set_layout(&info, None) };
            scope.own(
                "vkCreateDescriptorSetLayout",
                made,
                ash::Device::destroy_descriptor_set_layout,
            )
        };
        let sets = job.slots.iter().map(|slot| slot.set + 1).max().unwrap_or(0);
        let set_layouts = (0..sets).map(set_layout).collect::<Result<Vec<_>, _>>()?;
        let push = [vk::PushConstantRange {
            stage_flags: users,
            offset: 0,
            size: job.push_size,
        }];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&set_layouts)
            .push_constant_ranges(if job.push_size > 0 { &push } else { &[] });
        let made = unsafe { scope.create_pipeline_layout(&info, None) };
        let layout = scope.own(
            "vkCreatePipelineLayout",
            made,
            ash::Device::destroy_pipeline_layout,
        )?;

        let setup = StageSetup::new(&job.entry, &job.constants)?;
        let constants = setup.constants();
        let mut width = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        let mut own = vk::PipelineShaderStageCreateInfo::default()
            .stage(stage)
            .module(shader(scope, &job.module)?)
            .name(&setup.entry)
            .specialization_info(&constants);
        if job.stage == Stage::Compute && job.enabled.features.contains("computeFullSubgroups") {
            own = own.flags(vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS);
        }
        if let Some(size) = job.subgroup_size {
            width.required_subgroup_size = size;
            own = own.push_next(&mut width);
        }
        let flags = match job.purpose {
            Purpose::Statistics => vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR,
            Purpose::Results if job.partner.is_none() => vk::PipelineCreateFlags::DISPATCH_BASE,
            _ => vk::PipelineCreateFlags::empty(),
        };
        let (handle, pass) = match &job.partner {
            Some(partner) => {
                let setup = StageSetup::new(&partner.entry, &partner.constants)?;
                let constants = setup.constants();
                let partner = vk::PipelineShaderStageCreateInfo::default()
                    .stage(other)
                    .module(shader(scope, &partner.module)?)
                    .name(&setup.entry)
                    .specialization_info(&constants);
                graphics::pipeline(scope, job, layout, flags, &[own, partner])?
            }
            None => {
                let info = vk::ComputePipelineCreateInfo::default()
                    .flags(flags)
                    .stage(own)
                    .layout(layout);
                let made = unsafe {
                    scope.create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
                };
                let made = made
                    .map(|pipelines| pipelines[0])
                    .map_err(|(_, error)| error);
                (
                    scope.own(
                        "vkCreateComputePipelines",
                        made,
                        ash::Device::destroy_pipeline,
                    )?,
                    vk::RenderPass::null(),
                )
            }
        };
        Ok(Self {
            handle,
            layout,
            stage: users,
            own_stage: stage,
            pass,
            set_layouts,
        })
    }

    pub fn descriptor_sets(
        &self,
        scope: &Scope,
        job: &Job,
        handles: &[Handles],
    ) -> Result<Vec<vk::DescriptorSet>, DriverError> {
        if job.slots.is_empty() {
            return Ok(Vec::new());
        }
        let size = |slot| vk::DescriptorPoolSize {
            ty: descriptor_type(slot),
            descriptor_count: slot.resources.len() as u32,
        };
        let sizes: Vec<_> = job.slots.iter().map(size).collect();
        let info = vk::DescriptorPoolCreateInfo::default()
            .max_sets(self.set_layouts.len() as u32)
            .pool_sizes(&sizes);
        let made = unsafe { scope.create_descriptor_pool(&info, None) };
        let pool = scope.own(
            "vkCreateDescriptorPool",
            made,
            ash::Device::destroy_descriptor_pool,
        )?;
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool)
            .set_layouts(&self.set_layouts);
        let sets =
            unsafe { scope.allocate_descriptor_sets(&info) }.during("vkAllocateDescriptorSets")?;
        for slot in &job.slots {
            for (element, &index) in (0..).zip(&slot.resources) {
                let Handles {
                    buffer,
                    start,
                    buffer_view,
                    image_view,
                    sampler,
                    ..
                } = handles[index];
                let buffers = [vk::DescriptorBufferInfo {
                    buffer,
                    offset: start,
                    range: job.resources[index].size as u64,
                }];
                let images = [vk::DescriptorImageInfo {
                    sampler,
                    image_view,
                    image_layout: LAYOUT,
                }];
                let views = [buffer_view];
                // Vulkan reads only the list that belongs to the descriptor's type.
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(sets[slot.set as usize])
                    .dst_binding(slot.binding)
                    .dst_array_element(element)
                    .descriptor_type(descriptor_type(slot))
                    .buffer_info(&buffers)
                    .image_info(&images)
                    .texel_buffer_view(&views);
                unsafe { scope.update_descriptor_sets(&[write], &[]) };
            }
        }
        Ok(sets)
    }
}
