//! All that the layer knows of one device.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use super::capture::{Capture, History};
use super::commands::CommandBuffer;
use super::descriptors::Descriptors;
use super::objects::Objects;
use super::pipelines::Pipelines;
use super::raw::find;
use super::staging::Staging;
use crate::dispatch::job::Robustness;
use crate::recorder::spool::{Entry, FOLDER_VARIABLE, KEEP_VARIABLE, Keep, Miss, Tally, Writer};

/// How the device was made.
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

/// A dispatch that has been submitted, and whose copies have not been read.
pub struct Pending {
    pub number: u64,
    pub capture: Arc<Capture>,
    pub queue: vk::Queue,
}

pub struct State {
    pub calls: Arc<ash::Device>,
    pub keep: Keep,
    pub spool: Writer,
    pub has_failed: bool,
    pub objects: Objects,
    pub descriptors: Descriptors,
    pub pipelines: Pipelines,
    pub command_buffers: FxHashMap<vk::CommandBuffer, CommandBuffer>,
    pub protected_pools: Vec<vk::CommandPool>,
    pub staging: Staging,
    /// By the key of a pipeline.
    pub histories: FxHashMap<u64, History>,
    pub pending: Vec<Pending>,
    /// The dispatches that have been written.
    pub written: u64,
}

impl State {
    pub unsafe fn new(calls: ash::Device, traits: &Traits) -> Option<Self> {
        let keep = std::env::var(KEEP_VARIABLE).ok()?.parse().ok()?;
        let spool = Writer::create(Path::new(&std::env::var_os(FOLDER_VARIABLE)?))
            .inspect_err(|error| complain(&error.to_string()))
            .ok()?;
        let calls = Arc::new(calls);
        Some(Self {
            staging: Staging::new(
                calls.clone(),
                traits
                    .instance
                    .get_physical_device_memory_properties(traits.physical),
            ),
            calls,
            keep,
            spool,
            has_failed: false,
            objects: Objects::default(),
            descriptors: Descriptors::default(),
            pipelines: Pipelines::default(),
            command_buffers: FxHashMap::default(),
            protected_pools: Vec::new(),
            histories: FxHashMap::default(),
            pending: Vec::new(),
            written: 0,
        })
    }

    pub fn fail(&mut self, cause: &str) {
        self.has_failed = true;
        complain(cause);
        let mut tally = Tally::default();
        tally.miss(Miss::Fault);
        // The spool may be what has failed.
        _ = self.spool.entry(&Entry::Tally(tally));
    }
}

fn complain(cause: &str) {
    _ = writeln!(
        std::io::stderr(),
        "spvkiln: the layer records no more: {cause}"
    );
}
