//! The fixed state of a graphics pipeline, and drawing off screen with it.

use ash::vk;

use super::context::Scope;
use super::error::DriverError;
use super::resources::{Handles, LAYOUT};
use crate::dispatch::data::Format;
use crate::dispatch::job::{Job, Kind};

fn description(format: Format) -> vk::AttachmentDescription {
    let attachment = vk::AttachmentDescription::default()
        .format(format.vulkan())
        .samples(vk::SampleCountFlags::TYPE_1);
    attachment.initial_layout(LAYOUT).final_layout(LAYOUT)
}

pub fn pipeline(
    scope: &Scope,
    job: &Job,
    layout: vk::PipelineLayout,
    flags: vk::PipelineCreateFlags,
    stages: &[vk::PipelineShaderStageCreateInfo],
) -> Result<(vk::Pipeline, vk::RenderPass), DriverError> {
    let (mut buffers, mut attributes) = (Vec::new(), Vec::new());
    let (mut attachments, mut references, mut blends) = (Vec::new(), Vec::new(), Vec::new());
    let mut depth = None;
    for resource in &job.resources {
        match resource.kind {
            Kind::Attribute {
                location,
                locations,
                format,
            } => {
                let (binding, size) = (buffers.len() as u32, format.size() as u32);
                buffers.push(
                    vk::VertexInputBindingDescription::default()
                        .binding(binding)
                        .stride(size * locations),
                );
                attributes.extend((0..locations).map(|n| vk::VertexInputAttributeDescription {
                    location: location + n,
                    binding,
                    format: format.vulkan(),
                    offset: n * size,
                }));
            }
            Kind::Attachment {
                location,
                components,
                picture,
            } => {
                let count = references.len().max(location as usize + 1);
                references.resize(
                    count,
                    vk::AttachmentReference {
                        attachment: vk::ATTACHMENT_UNUSED,
                        layout: LAYOUT,
                    },
                );
                blends.resize(count, vk::PipelineColorBlendAttachmentState::default());
                references[location as usize].attachment = attachments.len() as u32;
                blends[location as usize].color_write_mask =
                    vk::ColorComponentFlags::from_raw((1 << components) - 1);
                attachments.push(description(picture.format));
            }
            Kind::Depth(picture) => {
                depth = Some(vk::AttachmentReference {
                    attachment: attachments.len() as u32,
                    layout: LAYOUT,
                });
                attachments.push(description(picture.format));
            }
            _ => {}
        }
    }
    let subpass = vk::SubpassDescription::default().color_attachments(&references);
    let subpasses = [depth
        .as_ref()
        .map_or(subpass, |depth| subpass.depth_stencil_attachment(depth))];
    // A depth is written only if it is tested.
    let depth_state = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(depth.is_some())
        .depth_write_enable(depth.is_some())
        .depth_compare_op(vk::CompareOp::ALWAYS);
    let info = vk::RenderPassCreateInfo::default()
        .attachments(&attachments)
        .subpasses(&subpasses);
    let made = unsafe { scope.create_render_pass(&info, None) };
    let pass = scope.own("vkCreateRenderPass", made, ash::Device::destroy_render_pass)?;

    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&buffers)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport = vk::PipelineViewportStateCreateInfo::default()
        .viewport_count(1)
        .scissor_count(1);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .flags(flags)
        .stages(stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .depth_stencil_state(&depth_state)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(layout)
        .render_pass(pass);
    let made = unsafe { scope.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
    let made = made
        .map(|pipelines| pipelines[0])
        .map_err(|(_, error)| error);
    Ok((
        scope.own(
            "vkCreateGraphicsPipelines",
            made,
            ash::Device::destroy_pipeline,
        )?,
        pass,
    ))
}

/// One draw call and what it draws into.
pub struct Drawing {
    begin: vk::RenderPassBeginInfo<'static>,
    buffers: Vec<vk::Buffer>,
    vertices: u32,
}

impl Drawing {
    pub fn new(
        scope: &Scope,
        job: &Job,
        handles: &[Handles],
        pass: vk::RenderPass,
        vertices: u32,
        [width, height]: [u32; 2],
    ) -> Result<Self, DriverError> {
        let (mut views, mut buffers) = (Vec::new(), Vec::new());
        for (resource, handles) in job.resources.iter().zip(handles) {
            match resource.kind {
                Kind::Attachment { .. } | Kind::Depth(_) => views.push(handles.image_view),
                Kind::Attribute { .. } => buffers.push(handles.buffer),
                _ => {}
            }
        }
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(pass)
            .attachments(&views)
            .width(width)
            .height(height)
            .layers(1);
        let made = unsafe { scope.create_framebuffer(&info, None) };
        let begin = vk::RenderPassBeginInfo::default()
            .render_pass(pass)
            .framebuffer(scope.own(
                "vkCreateFramebuffer",
                made,
                ash::Device::destroy_framebuffer,
            )?)
            .render_area(vk::Extent2D { width, height }.into());
        Ok(Self {
            begin,
            buffers,
            vertices,
        })
    }

    pub fn record(&self, scope: &Scope, commands: vk::CommandBuffer) {
        let area = self.begin.render_area;
        let viewport = vk::Viewport::default()
            .width(area.extent.width as f32)
            .height(area.extent.height as f32)
            .max_depth(1.0);
        unsafe {
            scope.cmd_begin_render_pass(commands, &self.begin, vk::SubpassContents::INLINE);
            scope.cmd_set_viewport(commands, 0, &[viewport]);
            scope.cmd_set_scissor(commands, 0, &[area]);
            if !self.buffers.is_empty() {
                scope.cmd_bind_vertex_buffers(
                    commands,
                    0,
                    &self.buffers,
                    &vec![0; self.buffers.len()],
                );
            }
            scope.cmd_draw(commands, self.vertices, 1, 0, 0);
            scope.cmd_end_render_pass(commands);
        }
    }
}
