//! A module, and the device that it runs on.

use crate::dispatch::device::{Device, DeviceKind};
use crate::dispatch::executor::Executor;
use crate::scenarios::subject::Subject;

#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub executor: &'a dyn Executor,
    pub subject: &'a Subject,
}

impl<'a> Side<'a> {
    pub fn device(&self) -> &'a Device {
        self.executor.device()
    }

    pub fn on_lavapipe(&self) -> bool {
        self.device().kind == DeviceKind::Lavapipe
    }

    pub fn on_simulator(&self) -> bool {
        self.device().kind == DeviceKind::Simulator
    }

    /// Whether a bad input can hang or crash the device.
    pub fn is_fragile(&self) -> bool {
        !self.on_lavapipe() && !self.on_simulator()
    }

    pub fn subgroup_size(&self) -> u32 {
        self.subject
            .variant
            .required_subgroup_size
            .unwrap_or(self.device().subgroup_size)
    }
}
