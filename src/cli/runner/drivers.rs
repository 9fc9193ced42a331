//! Opens Vulkan devices, here or on another machine.

use std::time::Duration;

use super::device_flags::DeviceFlags;
use crate::devices::agent::protocol::Settings;
use crate::devices::name::{DeviceName, Machine};
use crate::devices::remote::Link;
use crate::devices::vulkan::{self, Connection};
use crate::dispatch::device::{Choice, Device, DeviceKind};
use crate::dispatch::executor::Executor;
use crate::dispatch::job::{Job, Outcome};
use crate::support::diagnostic::{Diagnostic, Result};

/// Each costs a board a driver's memory, and one can be busy while another's bytes travel.
const USUAL_CONNECTIONS: usize = 2;

impl Executor for Connection {
    fn device(&self) -> &Device {
        self.device()
    }

    fn busy(&self) -> Duration {
        self.busy()
    }

    fn dispatch(&self, job: &Job) -> Outcome {
        self.dispatch(job)
    }
}

fn no_lavapipe(error: Diagnostic) -> Diagnostic {
    error.note("install lavapipe with scripts/setup or as Mesa's Vulkan drivers, or name it with --lavapipe or VK_DRIVER_FILES")
}

pub struct Drivers<'a> {
    pub flags: &'a DeviceFlags,
    pub validate: bool,
    /// How many variants the user wants run at once.
    pub jobs: Option<u16>,
}

impl Drivers<'_> {
    fn link(&self, machine: &Machine, choice: &Choice) -> Result<(Link, Vec<Device>), Diagnostic> {
        let settings = Settings {
            choice: choice.clone(),
            subgroup_size: self.flags.lavapipe_subgroup_size(),
            validate: self.validate,
            timeout: self.flags.timeout,
        };
        Link::new(
            machine,
            self.flags.agent.as_deref(),
            settings,
            self.jobs.map_or(USUAL_CONNECTIONS, usize::from),
        )
    }

    fn local(&self) -> Result<Vec<vulkan::DriverSet>, Diagnostic> {
        vulkan::sources(
            self.flags.lavapipe.as_deref(),
            self.flags.lavapipe_subgroup_size(),
            self.validate,
        )
    }

    /// Fails if there is none.
    pub fn list(&self, machine: Option<&Machine>) -> Result<Vec<Device>, Diagnostic> {
        if let Some(machine) = machine {
            return Ok(self.link(machine, &Choice::Any)?.1);
        }
        match vulkan::all_devices(&self.local()?) {
            (devices, notes) if devices.is_empty() => Err(no_lavapipe(Diagnostic {
                notes,
                ..Diagnostic::new("there is no Vulkan device")
            })),
            (devices, _) => Ok(devices),
        }
    }

    pub fn open(&self, name: &DeviceName) -> Result<Box<dyn Executor>> {
        if name.is_simulator() {
            return Err(
                Diagnostic::new("this takes a Vulkan device, and the simulator is none").into(),
            );
        } else if let Some(machine) = &name.machine {
            return Ok(Box::new(self.link(machine, &name.choice)?.0.open()?));
        }
        match Connection::open(&self.local()?, &name.choice, self.flags.timeout) {
            Ok(connection) => Ok(Box::new(connection)),
            Err(error) if name.choice == Choice::Kind(DeviceKind::Lavapipe) => {
                Err(no_lavapipe(error).into())
            }
            Err(error) => Err(error.into()),
        }
    }
}
