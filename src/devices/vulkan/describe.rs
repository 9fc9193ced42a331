//! Asks a physical device what it offers.

use std::collections::BTreeSet;
use std::ffi::{CStr, FromBytesUntilNulError};

use ash::vk;

use super::features::Chain;
use super::{formats, properties};
use crate::dispatch::data::Format;
use crate::dispatch::device::{Device, DeviceKind, MatrixShape};
use crate::manifest::ElementType;
use crate::manifest::profile::Profile;
use crate::manifest::target::{Stage, Version};

/// In the order of `VkSubgroupFeatureFlagBits`.
const SUBGROUP_OPERATIONS: [&str; 11] = [
    "basic",
    "vote",
    "arithmetic",
    "ballot",
    "shuffle",
    "shuffle_relative",
    "clustered",
    "quad",
    "partitioned",
    "rotate",
    "rotate_clustered",
];

fn text(name: Result<&CStr, FromBytesUntilNulError>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}

fn stages(flags: vk::ShaderStageFlags) -> BTreeSet<Stage> {
    Stage::ALL
        .iter()
        .copied()
        .filter(|stage| flags.as_raw() & stage.vulkan_bit() != 0)
        .collect()
}

/// `None` for a device older than Vulkan 1.1, which the runner cannot use.
pub fn device(
    entry: &ash::Entry,
    instance: &ash::Instance,
    handle: vk::PhysicalDevice,
) -> Option<Device> {
    let core = unsafe { instance.get_physical_device_properties(handle) };
    let version = Version(
        vk::api_version_major(core.api_version) as u8,
        vk::api_version_minor(core.api_version) as u8,
    );
    if version < Version(1, 1) {
        return None;
    }
    let mut profile = Profile::baseline(version.min(Version(1, 4)));
    profile.name = text(core.device_name_as_c_str());
    let extensions = unsafe { instance.enumerate_device_extension_properties(handle) }.ok()?;
    profile.extensions = extensions
        .iter()
        .map(|extension| text(extension.extension_name_as_c_str()))
        .collect();
    profile.features = Chain::query(instance, handle, &profile);

    let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
    let mut sizes = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
    let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
    let mut driver = vk::PhysicalDeviceDriverProperties::default();
    let mut meshes = vk::PhysicalDeviceMeshShaderPropertiesEXT::default();
    let mut cooperation = vk::PhysicalDeviceCooperativeMatrixPropertiesKHR::default();
    let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
    if profile.has_extension("VK_EXT_subgroup_size_control") {
        all = all.push_next(&mut sizes);
    }
    if profile.has_extension("VK_KHR_shader_float_controls") {
        all = all.push_next(&mut floats);
    }
    if profile.has_extension("VK_KHR_driver_properties") {
        all = all.push_next(&mut driver);
    }
    if profile.has_extension("VK_EXT_mesh_shader") {
        all = all.push_next(&mut meshes);
    }
    if profile.has_extension("VK_KHR_cooperative_matrix") {
        all = all.push_next(&mut cooperation);
    }
    unsafe { instance.get_physical_device_properties2(handle, &mut all) };

    let operations = SUBGROUP_OPERATIONS.iter().enumerate();
    profile.subgroup_operations = operations
        .filter(|(bit, _)| subgroups.supported_operations.as_raw() & 1 << bit != 0)
        .map(|(_, name)| name.to_string())
        .collect();
    profile.subgroup_stages = stages(subgroups.supported_stages);
    profile.required_subgroup_size_stages = stages(sizes.required_subgroup_size_stages);
    if profile.has_extension("VK_KHR_shader_float_controls") {
        profile.properties = properties::of_floats(&floats);
    }
    let cooperating = stages(cooperation.cooperative_matrix_supported_stages)
        .into_iter()
        .filter(|&stage| stage != Stage::Compute);
    profile
        .properties
        .extend(cooperating.map(|stage| format!("cooperativeMatrixSupportedStages:{stage}")));
    profile.properties.extend(
        (subgroups.quad_operations_in_all_stages != 0).then(|| "quadOperationsInAllStages".into()),
    );
    profile.limits = properties::limits(&core.limits, &sizes, &meshes);
    let name = profile.name.clone();
    let kind = match core.device_type {
        _ if driver.driver_id == vk::DriverId::MESA_LLVMPIPE || name.starts_with("llvmpipe") => {
            DeviceKind::Lavapipe
        }
        vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
        vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::Integrated,
        vk::PhysicalDeviceType::VIRTUAL_GPU => DeviceKind::Virtual,
        _ => DeviceKind::Software,
    };
    let support = |format: Format| {
        let found =
            unsafe { instance.get_physical_device_format_properties(handle, format.vulkan()) };
        (format, formats::uses(found))
    };
    Some(Device {
        kind,
        host: None,
        driver: format!(
            "{} {}",
            text(driver.driver_name_as_c_str()),
            text(driver.driver_info_as_c_str())
        ),
        subgroup_size: subgroups.subgroup_size,
        matrices: matrices(entry, instance, handle, &profile),
        formats: Format::all().map(support).collect(),
        profile,
    })
}

fn matrices(
    entry: &ash::Entry,
    instance: &ash::Instance,
    handle: vk::PhysicalDevice,
    profile: &Profile,
) -> Vec<MatrixShape> {
    use ElementType::*;
    if !profile.extensions.contains("VK_KHR_cooperative_matrix") {
        return Vec::new();
    }
    let element = |component: vk::ComponentTypeKHR| match component.as_raw() {
        1_000_141_000 => Bfloat16,
        1_000_491_002 => Float8E4M3,
        1_000_491_003 => Float8E5M2,
        index => {
            let core = [
                Float16, Float32, Float64, Int8, Int16, Int32, Int64, Uint8, Uint16, Uint32, Uint64,
            ];
            core.get(index as usize).copied().unwrap_or(Opaque)
        }
    };
    let extension = ash::khr::cooperative_matrix::Instance::new(entry, instance);
    let listed = unsafe { extension.get_physical_device_cooperative_matrix_properties(handle) }
        .unwrap_or_default();
    let shape = |found: &vk::CooperativeMatrixPropertiesKHR| MatrixShape {
        sizes: [found.m_size, found.n_size, found.k_size],
        elements: [found.a_type, found.b_type, found.c_type, found.result_type].map(element),
        scope: found.scope.as_raw() as u32,
    };
    listed.iter().map(shape).collect()
}
