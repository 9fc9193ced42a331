//! Opens the loader, and keeps a worker's instance and logical devices.

use std::ffi::{CStr, OsString};
use std::time::Duration;

use ash::vk;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::error::{DriverError, During};
use super::{describe, execute, violations};
use crate::dispatch::device::Device;
use crate::dispatch::job::{Enabled, Job, Outcome};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
/// Logical devices that a worker keeps. Each set of needs has its own.
const KEPT_CONTEXTS: usize = 6;

/// How a worker reaches Vulkan. Which drivers it then finds is up to its environment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    /// Tried in order; `None` is the system's.
    pub loaders: Vec<Option<OsString>>,
    pub validate: bool,
}

/// Lives as long as its worker, so nothing destroys it.
pub struct Instance {
    _entry: ash::Entry,
    raw: ash::Instance,
    handles: Vec<vk::PhysicalDevice>,
    pub devices: Vec<Device>,
    /// The one used last is at the end.
    contexts: Vec<Context>,
}

impl Instance {
    pub fn open(setup: &Setup) -> Result<Self, DriverError> {
        // Lavapipe's generated code calls libm by name, and looks for it among the global symbols.
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        unsafe {
            libc::dlopen(c"libm.so.6".as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL);
        }
        let entry = load(&setup.loaders)?;
        let offered =
            unsafe { entry.enumerate_instance_extension_properties(None) }.unwrap_or_default();
        let (mut layers, mut extensions, mut flags) =
            (vec![], vec![], vk::InstanceCreateFlags::empty());
        let portability = ash::khr::portability_enumeration::NAME;
        if offered
            .iter()
            .any(|extension| extension.extension_name_as_c_str() == Ok(portability))
        {
            extensions.push(portability.as_ptr());
            flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        if setup.validate {
            layers.push(VALIDATION_LAYER.as_ptr());
            extensions.push(ash::ext::debug_utils::NAME.as_ptr());
        }
        let application = vk::ApplicationInfo::default()
            .application_name(c"spvkiln")
            .api_version(vk::make_api_version(0, 1, 4, 0));
        let info = vk::InstanceCreateInfo::default()
            .flags(flags)
            .application_info(&application)
            .enabled_layer_names(&layers)
            .enabled_extension_names(&extensions);
        let raw = match unsafe { entry.create_instance(&info, None) } {
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => Err(DriverError::NoDriver),
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => Err(DriverError::NoLayers),
            other => other.during("vkCreateInstance"),
        }?;
        if setup.validate {
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
                .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
                .pfn_user_callback(Some(violations::record));
            unsafe {
                ash::ext::debug_utils::Instance::new(&entry, &raw)
                    .create_debug_utils_messenger(&info, None)
            }
            .during("vkCreateDebugUtilsMessengerEXT")?;
        }
        let all =
            unsafe { raw.enumerate_physical_devices() }.during("vkEnumeratePhysicalDevices")?;
        let described = |handle| Some((handle, describe::device(&entry, &raw, handle)?));
        let (handles, devices) = all.into_iter().filter_map(described).unzip();
        Ok(Self {
            _entry: entry,
            raw,
            handles,
            devices,
            contexts: Vec::new(),
        })
    }

    /// Makes the logical device for the next job. It has what was asked for and no more: a feature such as
    /// the memory model changes the rules for every module, and one job must not depend on those before it.
    pub fn prepare(&mut self, index: usize, enabled: &Enabled) -> Result<(), DriverError> {
        let context = match self
            .contexts
            .iter()
            .position(|context| context.enabled == *enabled)
        {
            Some(found) => self.contexts.remove(found),
            None => {
                self.contexts
                    .drain(..self.contexts.len().saturating_sub(KEPT_CONTEXTS - 1));
                let device = self.devices.get(index).ok_or(DriverError::DeviceGone)?;
                Context::new(&self.raw, self.handles[index], device, enabled.clone())?
            }
        };
        self.contexts.push(context);
        Ok(())
    }

    /// Runs `job` on the device that was last prepared. Also gives the time that was not the driver's.
    pub fn execute(&self, job: &Job) -> (Outcome, Duration) {
        let (mut outcome, mut own) = (Outcome::default(), Duration::ZERO);
        let context = self.contexts.last().ok_or(DriverError::NotPrepared);
        outcome.error = context
            .and_then(|context| execute::job(context, job, &mut outcome, &mut own))
            .err()
            .map(|error| error.to_string());
        outcome.violations = violations::take();
        (outcome, own)
    }
}

fn load(loaders: &[Option<OsString>]) -> Result<ash::Entry, DriverError> {
    let mut errors = Vec::new();
    for loader in loaders {
        match unsafe {
            loader
                .as_ref()
                .map_or_else(|| ash::Entry::load(), |path| ash::Entry::load_from(path))
        } {
            Ok(entry) => return Ok(entry),
            Err(error) => errors.push(error.to_string()),
        }
    }
    Err(DriverError::NoLoader(errors))
}
