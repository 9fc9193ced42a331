//! Gives the members of a device's property structures the names that a profile knows them by.

use std::collections::{BTreeMap, BTreeSet};

use ash::vk;

pub fn of_floats(f: &vk::PhysicalDeviceFloatControlsProperties) -> BTreeSet<String> {
    let rows = [
        (
            "DenormPreserve",
            [
                f.shader_denorm_preserve_float16,
                f.shader_denorm_preserve_float32,
                f.shader_denorm_preserve_float64,
            ],
        ),
        (
            "DenormFlushToZero",
            [
                f.shader_denorm_flush_to_zero_float16,
                f.shader_denorm_flush_to_zero_float32,
                f.shader_denorm_flush_to_zero_float64,
            ],
        ),
        (
            "RoundingModeRTE",
            [
                f.shader_rounding_mode_rte_float16,
                f.shader_rounding_mode_rte_float32,
                f.shader_rounding_mode_rte_float64,
            ],
        ),
        (
            "RoundingModeRTZ",
            [
                f.shader_rounding_mode_rtz_float16,
                f.shader_rounding_mode_rtz_float32,
                f.shader_rounding_mode_rtz_float64,
            ],
        ),
        (
            "SignedZeroInfNanPreserve",
            [
                f.shader_signed_zero_inf_nan_preserve_float16,
                f.shader_signed_zero_inf_nan_preserve_float32,
                f.shader_signed_zero_inf_nan_preserve_float64,
            ],
        ),
    ];
    let mut names = BTreeSet::new();
    for (mode, values) in rows {
        let widths = [16, 32, 64]
            .into_iter()
            .zip(values)
            .filter(|(_, value)| *value != 0);
        names.extend(widths.map(|(width, _)| format!("shader{mode}Float{width}")));
    }
    for (name, level) in [
        ("denormBehaviorIndependence", f.denorm_behavior_independence),
        ("roundingModeIndependence", f.rounding_mode_independence),
    ] {
        use vk::ShaderFloatControlsIndependence as Level;
        names.extend((level != Level::NONE).then(|| format!("{name}:32_BIT_ONLY")));
        names.extend((level == Level::ALL).then(|| format!("{name}:ALL")));
    }
    names
}

pub fn limits(
    l: &vk::PhysicalDeviceLimits,
    sizes: &vk::PhysicalDeviceSubgroupSizeControlProperties,
    m: &vk::PhysicalDeviceMeshShaderPropertiesEXT,
) -> BTreeMap<String, Vec<u64>> {
    let rows: &[(&str, &[u32])] = &[
        ("maxBoundDescriptorSets", &[l.max_bound_descriptor_sets]),
        (
            "maxComputeSharedMemorySize",
            &[l.max_compute_shared_memory_size],
        ),
        ("maxComputeWorkGroupCount", &l.max_compute_work_group_count),
        (
            "maxComputeWorkGroupInvocations",
            &[l.max_compute_work_group_invocations],
        ),
        ("maxComputeWorkGroupSize", &l.max_compute_work_group_size),
        (
            "maxFragmentOutputAttachments",
            &[l.max_fragment_output_attachments],
        ),
        ("maxImageArrayLayers", &[l.max_image_array_layers]),
        ("maxImageDimension1D", &[l.max_image_dimension1_d]),
        ("maxImageDimension2D", &[l.max_image_dimension2_d]),
        ("maxImageDimension3D", &[l.max_image_dimension3_d]),
        (
            "maxPerStageDescriptorInputAttachments",
            &[l.max_per_stage_descriptor_input_attachments],
        ),
        (
            "maxPerStageDescriptorSampledImages",
            &[l.max_per_stage_descriptor_sampled_images],
        ),
        (
            "maxPerStageDescriptorSamplers",
            &[l.max_per_stage_descriptor_samplers],
        ),
        (
            "maxPerStageDescriptorStorageBuffers",
            &[l.max_per_stage_descriptor_storage_buffers],
        ),
        (
            "maxPerStageDescriptorStorageImages",
            &[l.max_per_stage_descriptor_storage_images],
        ),
        (
            "maxPerStageDescriptorUniformBuffers",
            &[l.max_per_stage_descriptor_uniform_buffers],
        ),
        ("maxPerStageResources", &[l.max_per_stage_resources]),
        ("maxPushConstantsSize", &[l.max_push_constants_size]),
        ("maxStorageBufferRange", &[l.max_storage_buffer_range]),
        ("maxSubgroupSize", &[sizes.max_subgroup_size]),
        ("maxTexelBufferElements", &[l.max_texel_buffer_elements]),
        ("maxUniformBufferRange", &[l.max_uniform_buffer_range]),
        ("maxVertexInputAttributes", &[l.max_vertex_input_attributes]),
        ("minSubgroupSize", &[sizes.min_subgroup_size]),
        (
            "-minTexelGatherOffset",
            &[l.min_texel_gather_offset.unsigned_abs()],
        ),
        ("-minTexelOffset", &[l.min_texel_offset.unsigned_abs()]),
        (
            "maxComputeWorkgroupSubgroups",
            &[sizes.max_compute_workgroup_subgroups],
        ),
        (
            "maxFragmentCombinedOutputResources",
            &[l.max_fragment_combined_output_resources],
        ),
        (
            "maxFragmentInputComponents",
            &[l.max_fragment_input_components],
        ),
        (
            "maxGeometryOutputVertices",
            &[l.max_geometry_output_vertices],
        ),
        (
            "maxGeometryShaderInvocations",
            &[l.max_geometry_shader_invocations],
        ),
        ("maxTessellationPatchSize", &[l.max_tessellation_patch_size]),
        ("maxTexelGatherOffset", &[l.max_texel_gather_offset]),
        ("maxTexelOffset", &[l.max_texel_offset]),
        (
            "maxVertexOutputComponents",
            &[l.max_vertex_output_components],
        ),
        ("maxMeshOutputPrimitives", &[m.max_mesh_output_primitives]),
        ("maxMeshOutputVertices", &[m.max_mesh_output_vertices]),
        ("maxMeshSharedMemorySize", &[m.max_mesh_shared_memory_size]),
        (
            "maxMeshWorkGroupInvocations",
            &[m.max_mesh_work_group_invocations],
        ),
        ("maxTaskPayloadSize", &[m.max_task_payload_size]),
        ("maxTaskSharedMemorySize", &[m.max_task_shared_memory_size]),
        (
            "maxTaskWorkGroupInvocations",
            &[m.max_task_work_group_invocations],
        ),
        ("maxMeshWorkGroupSize", &m.max_mesh_work_group_size),
        ("maxTaskWorkGroupSize", &m.max_task_work_group_size),
    ];
    // A structure that the device lacks is left as zeroes.
    rows.iter()
        .filter(|(_, values)| values[0] > 0)
        .map(|(name, values)| {
            (
                name.to_string(),
                values.iter().map(|&value| value.into()).collect(),
            )
        })
        .collect()
}
