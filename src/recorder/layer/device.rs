//! A device that the application has made, and the guard between the layer's faults and the application.

use std::ffi::CStr;
use std::io;
use std::mem::transmute;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use ash::vk;
use rustc_hash::FxHashMap;

use super::state::State;
use super::traits::Traits;

/// By the loader's table, to which a dispatchable object and all its children point first.
pub struct Table<T>(RwLock<Vec<(usize, Arc<T>)>>);

unsafe fn key(handle: u64) -> Option<usize> {
    (handle as *const usize).as_ref().copied()
}

impl<T> Table<T> {
    pub const fn new() -> Self {
        Self(RwLock::new(Vec::new()))
    }

    pub unsafe fn get(&self, handle: u64) -> Option<Arc<T>> {
        let key = key(handle)?;
        let all = self.0.read().unwrap_or_else(PoisonError::into_inner);
        all.iter()
            .find(|(known, _)| *known == key)
            .map(|(_, value)| value.clone())
    }

    pub unsafe fn insert(&self, handle: u64, value: Arc<T>) {
        self.0
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(key(handle).map(|key| (key, value)));
    }

    pub unsafe fn remove(&self, handle: u64) -> Option<Arc<T>> {
        let key = key(handle)?;
        let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
        all.extract_if(.., |(known, _)| *known == key)
            .next()
            .map(|(_, value)| value)
    }
}

pub static DEVICES: Table<Device> = Table::new();

pub type Functions = FxHashMap<&'static CStr, unsafe extern "system" fn()>;

pub struct Device {
    pub function: vk::PFN_vkGetDeviceProcAddr,
    /// The next layer's function for each hook, by the hook's first name.
    pub next: Functions,
    pub traits: Traits,
    /// `None` if the layer was not started by `spvkiln record`, or cannot write.
    state: Mutex<Option<State>>,
}

impl Device {
    pub unsafe fn new(
        handle: vk::Device,
        function: vk::PFN_vkGetDeviceProcAddr,
        next: Functions,
        traits: Traits,
    ) -> Self {
        let calls = ash::Device::load_with(
            |name| {
                transmute::<vk::PFN_vkVoidFunction, *const std::ffi::c_void>(function(
                    handle,
                    name.as_ptr(),
                ))
            },
            handle,
        );
        Self {
            function,
            next,
            state: Mutex::new(State::new(calls, &traits)),
            traits,
        }
    }

    /// After a panic the layer does nothing more, and frees nothing, since the device may still use it.
    pub fn observe<T>(&self, work: impl FnOnce(&mut State) -> T) -> Option<T> {
        let mut guard = self.state.lock().ok()?;
        let state = guard.as_mut().filter(|state| !state.has_failed)?;
        let result = catch_unwind(AssertUnwindSafe(|| work(state))).ok();
        if result.is_none() {
            state.fail("it has panicked");
        }
        result
    }

    /// The same for work that writes to the spool.
    pub fn write(&self, work: impl FnOnce(&mut State) -> io::Result<()>) {
        self.observe(|state| work(state).unwrap_or_else(|error| state.fail(&error.to_string())));
    }

    /// Frees all that the layer has made on the device, which must be idle.
    pub fn close(&self) {
        let state = self.state.lock().ok().and_then(|mut state| state.take());
        _ = catch_unwind(AssertUnwindSafe(|| drop(state)));
    }
}
