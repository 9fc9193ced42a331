//! The devices of one run.

use super::arguments::Arguments;
use crate::devices::name::DeviceName;
use crate::devices::simulator::Simulator;
use crate::dispatch::executor::Executor;
use crate::support::diagnostic::{Diagnostic, Result};

/// As on most desktop GPUs.
const USUAL_SUBGROUP_SIZE: u32 = 32;

pub type OpenDriver<'a> = &'a dyn Fn(&DeviceName) -> Result<Box<dyn Executor>>;

pub struct Devices {
    pub tested: Box<dyn Executor>,
    pub other: Option<Box<dyn Executor>>,
}

impl Devices {
    pub fn simulator(subgroup_size: Option<u32>) -> Self {
        Self {
            tested: Box::new(Simulator::new(subgroup_size.unwrap_or(USUAL_SUBGROUP_SIZE))),
            other: None,
        }
    }

    /// Beside another device, the simulator has that one's subgroup size unless it is given its own.
    pub(super) fn open(arguments: &Arguments, open_driver: OpenDriver) -> Result<Self> {
        let drivers = arguments.devices().map(|name| {
            (!name.is_simulator())
                .then(|| open_driver(&name))
                .transpose()
        });
        let drivers: Vec<_> = drivers.collect::<Result<_>>()?;
        let theirs = drivers
            .iter()
            .flatten()
            .next()
            .map(|driver| driver.device().subgroup_size);
        let simulator = || Self::simulator(arguments.reach.subgroup_size.or(theirs)).tested;
        let mut opened = drivers
            .into_iter()
            .map(|driver| driver.unwrap_or_else(simulator));
        let (tested, other) = (
            opened.next().expect("--device has a default"),
            opened.next(),
        );
        if other
            .as_ref()
            .is_some_and(|other| other.device() == tested.device())
            && arguments.against.is_empty()
        {
            let message = format!(
                "--device and --against-device are both {}",
                tested.device().name()
            );
            return Err(Diagnostic::new(message)
                .note("add --device hardware")
                .into());
        }
        Ok(Self { tested, other })
    }

    pub fn all(&self) -> impl Iterator<Item = &dyn Executor> {
        [&self.tested]
            .into_iter()
            .chain(&self.other)
            .map(Box::as_ref)
    }
}
