//! What the Vulkan loader asks of a layer: a place in the chains of calls for instances and devices.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::sync::Arc;

use ash::vk::{self, Handle};

use super::device::{DEVICES, Device, Table};
use super::hooks;
use super::traits::Traits;

#[repr(C)]
pub struct Negotiation {
    structure_type: u32,
    next: *mut c_void,
    version: u32,
    instance_function: Option<vk::PFN_vkGetInstanceProcAddr>,
    device_function: Option<vk::PFN_vkGetDeviceProcAddr>,
    physical_device_function: *const c_void,
}

/// The loader's part of a create info. For `function` 0, it leads to the next layer.
#[repr(C)]
struct ChainInfo {
    structure_type: vk::StructureType,
    next: *const c_void,
    function: u32,
    link: *const Link,
}

#[repr(C)]
struct Link {
    next: *const Link,
    instance_function: vk::PFN_vkGetInstanceProcAddr,
    /// Only in the chain of a device.
    device_function: Option<vk::PFN_vkGetDeviceProcAddr>,
}

struct Instance {
    calls: ash::Instance,
    function: vk::PFN_vkGetInstanceProcAddr,
    version: u32,
}

static INSTANCES: Table<Instance> = Table::new();

/// # Safety
/// Only the loader may call it.
pub unsafe fn negotiate(negotiation: &mut Negotiation) -> i32 {
    if negotiation.version < 2 {
        return vk::Result::ERROR_INITIALIZATION_FAILED.as_raw();
    }
    negotiation.version = 2;
    negotiation.instance_function = Some(instance_function);
    negotiation.device_function = Some(device_function);
    negotiation.physical_device_function = std::ptr::null();
    vk::Result::SUCCESS.as_raw()
}

/// Takes this layer's link, and leaves the rest for the next.
unsafe fn take_link<'a>(mut next: *const c_void, wanted: vk::StructureType) -> Option<&'a Link> {
    while !next.is_null() {
        let info = next.cast::<ChainInfo>().cast_mut();
        if (*info).structure_type == wanted && (*info).function == 0 {
            let link = (*info).link.as_ref()?;
            (*info).link = link.next;
            return Some(link);
        }
        next = (*info).next;
    }
    None
}

unsafe fn erased(function: *const ()) -> vk::PFN_vkVoidFunction {
    transmute::<*const (), vk::PFN_vkVoidFunction>(function)
}

unsafe extern "system" fn instance_function(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    erased(match CStr::from_ptr(name).to_bytes() {
        b"vkGetInstanceProcAddr" => instance_function as _,
        b"vkGetDeviceProcAddr" => device_function as _,
        b"vkCreateInstance" => create_instance as _,
        b"vkDestroyInstance" => destroy_instance as _,
        b"vkCreateDevice" => create_device as _,
        _ => return (INSTANCES.get(instance.as_raw())?.function)(instance, name),
    })
}

unsafe extern "system" fn device_function(
    handle: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    let theirs = (DEVICES.get(handle.as_raw())?.function)(handle, name)?;
    let name = CStr::from_ptr(name);
    if name == c"vkGetDeviceProcAddr" {
        return erased(device_function as _);
    }
    let hook = hooks::all().find(|hook| hook.names.contains(&name));
    hook.map_or(Some(theirs), |hook| erased((hook.function)()))
}

unsafe extern "system" fn create_instance(
    info: &vk::InstanceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    made: *mut vk::Instance,
) -> vk::Result {
    let link = take_link(info.p_next, vk::StructureType::LOADER_INSTANCE_CREATE_INFO);
    let Some((function, create)) = link.and_then(|link| {
        Some((
            link.instance_function,
            (link.instance_function)(vk::Instance::null(), c"vkCreateInstance".as_ptr())?,
        ))
    }) else {
        return vk::Result::ERROR_INITIALIZATION_FAILED;
    };
    let result = transmute::<unsafe extern "system" fn(), vk::PFN_vkCreateInstance>(create)(
        info, allocator, made,
    );
    if result == vk::Result::SUCCESS {
        let calls = ash::Instance::load(
            &ash::StaticFn {
                get_instance_proc_addr: function,
            },
            *made,
        );
        let version = info
            .p_application_info
            .as_ref()
            .map_or(0, |application| application.api_version);
        INSTANCES.insert(
            (*made).as_raw(),
            Arc::new(Instance {
                calls,
                function,
                version,
            }),
        );
    }
    result
}

unsafe extern "system" fn destroy_instance(
    handle: vk::Instance,
    allocator: Option<&vk::AllocationCallbacks>,
) {
    if let Some(instance) = INSTANCES.remove(handle.as_raw()) {
        instance.calls.destroy_instance(allocator);
    }
}

unsafe extern "system" fn create_device(
    physical: vk::PhysicalDevice,
    info: &vk::DeviceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    made: *mut vk::Device,
) -> vk::Result {
    let found = || {
        let instance = INSTANCES.get(physical.as_raw())?;
        let link = take_link(info.p_next, vk::StructureType::LOADER_DEVICE_CREATE_INFO)?;
        let create = (link.instance_function)(instance.calls.handle(), c"vkCreateDevice".as_ptr())?;
        Some((instance, link.device_function?, create))
    };
    let Some((instance, function, create)) = found() else {
        return vk::Result::ERROR_INITIALIZATION_FAILED;
    };
    let result = transmute::<unsafe extern "system" fn(), vk::PFN_vkCreateDevice>(create)(
        physical, info, allocator, made,
    );
    if result == vk::Result::SUCCESS {
        let traits = Traits::of(instance.calls.clone(), instance.version, physical, info);
        let next = hooks::all().filter_map(|hook| {
            Some((
                hook.names[0],
                hook.names
                    .iter()
                    .find_map(|name| function(*made, name.as_ptr()))?,
            ))
        });
        DEVICES.insert(
            (*made).as_raw(),
            Arc::new(Device::new(*made, function, next.collect(), traits)),
        );
    }
    result
}
