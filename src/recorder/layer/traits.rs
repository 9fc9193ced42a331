//! What the layer keeps of how a device was made.

use ash::vk;

use super::raw::find;
use crate::dispatch::job::Robustness;

pub struct Traits {
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    /// `None` before Vulkan 1.1.
    pub subgroup_size: Option<u32>,
    pub robustness: Robustness,
    pub has_imageless_framebuffers: bool,
}

impl Traits {
    pub unsafe fn of(
        instance: ash::Instance,
        version: u32,
        physical: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo,
    ) -> Self {
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        if version.min(
            instance
                .get_physical_device_properties(physical)
                .api_version,
        ) >= vk::API_VERSION_1_1
        {
            instance.get_physical_device_properties2(
                physical,
                &mut vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups),
            );
        }
        let next = info.p_next;
        let core = info
            .p_enabled_features
            .as_ref()
            .or(find::<vk::PhysicalDeviceFeatures2>(next).map(|all| &all.features));
        let robust_images = [
            find::<vk::PhysicalDeviceRobustness2FeaturesEXT>(next)
                .map(|features| features.robust_image_access2),
            find::<vk::PhysicalDeviceImageRobustnessFeatures>(next)
                .map(|features| features.robust_image_access),
            find::<vk::PhysicalDeviceVulkan13Features>(next)
                .map(|features| features.robust_image_access),
        ];
        let imageless = [
            find::<vk::PhysicalDeviceImagelessFramebufferFeatures>(next)
                .map(|features| features.imageless_framebuffer),
            find::<vk::PhysicalDeviceVulkan12Features>(next)
                .map(|features| features.imageless_framebuffer),
        ];
        Self {
            instance,
            physical,
            subgroup_size: Some(subgroups.subgroup_size).filter(|&size| size > 0),
            robustness: Robustness {
                buffers: core.is_some_and(|core| core.robust_buffer_access == vk::TRUE),
                images: robust_images.contains(&Some(vk::TRUE)),
            },
            has_imageless_framebuffers: imageless.contains(&Some(vk::TRUE)),
        }
    }
}
