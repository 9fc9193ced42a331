//! The functions of a device that the layer stands in front of. Each passes its call on, whatever else it does.

use std::ffi::CStr;

use ash::vk;

use super::device::Device;
use super::state::State;

pub struct Hook {
    /// Those of the core and of the extensions that it came from.
    pub names: &'static [&'static CStr],
    pub function: fn() -> *const (),
}

/// Defines functions and their list, `HOOKS`. In a body, `$device` is the device that the first argument belongs to,
/// and `$next` is the same function of the next layer.
macro_rules! hooks {
    (|$device:ident, $next:ident| $(
        $first_name:literal $(| $name:literal)*
        fn $function:ident($first:ident: $handle:ty $(, $argument:ident: $type:ty)* $(,)?) $(-> $result:ty)? $body:block
    )*) => {
        $(unsafe extern "system" fn $function($first: $handle $(, $argument: $type)*) $(-> $result)? {
            type Next = unsafe extern "system" fn($handle $(, $type)*) $(-> $result)?;
            let device = crate::recorder::layer::device::DEVICES.get(ash::vk::Handle::as_raw($first));
            // A hook is handed out only for a device that is known, and whose next layer has the function.
            let Some(($device, &next)) = device.as_ref().and_then(|device| Some((device, device.next.get($first_name)?))) else {
                return Default::default();
            };
            // Not every body needs the device.
            _ = $device;
            let $next = std::mem::transmute::<unsafe extern "system" fn(), Next>(next);
            $body
        })*

        pub const HOOKS: &[super::Hook] = &[
            $(super::Hook { names: &[$first_name $(, $name)*], function: || $function as *const () }),*
        ];
    };
}

mod commands;
mod objects;
mod unrecorded;

pub fn all() -> impl Iterator<Item = &'static Hook> {
    [objects::HOOKS, commands::HOOKS, unrecorded::HOOKS]
        .into_iter()
        .flatten()
}

impl Device {
    /// Does `work` if a call has succeeded, and gives the call's result.
    fn after<T>(&self, result: vk::Result, work: impl FnOnce(&mut State) -> T) -> vk::Result {
        if result == vk::Result::SUCCESS {
            self.observe(work);
        }
        result
    }
}
