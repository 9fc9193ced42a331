//! Chooses and opens the devices that a command line asks for.

use super::arguments::Arguments;
use crate::diagnostic::{Diagnostic, Result, printable};
use crate::output::write_whole;
use crate::terminal;
use crate::testing::device::{Choice, Device, DeviceKind};
use crate::testing::executor::Executor;
use crate::testing::report;
use crate::vulkan::{self, Connection};

const LAVAPIPE: Choice = Choice::Kind(DeviceKind::Lavapipe);

fn no_lavapipe(error: Diagnostic) -> Diagnostic {
    error.note("install lavapipe with scripts/setup or as Mesa's Vulkan drivers, or name it with --lavapipe or VK_DRIVER_FILES")
}

pub fn list(arguments: &Arguments) -> Result<()> {
    let (mut devices, mut error) = (
        Vec::<Device>::new(),
        Diagnostic::new("there is no Vulkan device"),
    );
    for source in vulkan::sources(
        arguments.lavapipe.as_deref(),
        arguments.subgroup_size,
        false,
    )? {
        match vulkan::devices(&source) {
            Ok(found) => devices.extend(
                found
                    .into_iter()
                    .filter(|new| !devices.contains(new))
                    .collect::<Vec<_>>(),
            ),
            Err(cause) => error.notes.push(cause.to_string()),
        }
    }
    terminal::print(
        &devices
            .iter()
            .map(|device| printable(&device.to_string()) + "\n")
            .collect::<String>(),
    )?;
    if let Some(path) = &arguments.json {
        write_whole(path, report::json::devices(&devices).as_ref())?;
    }
    if devices.is_empty() {
        Err(no_lavapipe(error).into())
    } else {
        Ok(())
    }
}

/// The devices of one run.
pub struct Devices {
    pub tested: Connection,
    pub other: Option<Connection>,
    /// For screening, when neither of the others is lavapipe.
    spare: Option<Connection>,
}

impl Devices {
    pub fn open(arguments: &Arguments) -> Result<Self> {
        let sources = vulkan::sources(
            arguments.lavapipe.as_deref(),
            arguments.subgroup_size,
            arguments.validate,
        )?;
        let open = |name: &str| {
            let Ok(choice) = name.parse();
            let opened = Connection::open(&sources, &choice, arguments.timeout);
            if choice == LAVAPIPE {
                opened.map_err(no_lavapipe)
            } else {
                opened
            }
        };
        let (tested, other) = (
            open(&arguments.device)?,
            arguments.against_device.as_deref().map(open).transpose()?,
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
        let mut devices = Self {
            tested,
            other,
            spare: None,
        };
        if devices.lavapipe().is_none() {
            let warning = |error: Diagnostic| {
                terminal::warn(&[
                    error.note("generated inputs that need screening will not be run")
                ]);
            };
            devices.spare = open("lavapipe").map_err(warning).ok();
        }
        Ok(devices)
    }

    pub fn all(&self) -> impl Iterator<Item = &Connection> {
        [&self.tested]
            .into_iter()
            .chain(&self.other)
            .chain(&self.spare)
    }

    pub fn lavapipe(&self) -> Option<&Connection> {
        self.all()
            .find(|connection| connection.device().is(&LAVAPIPE))
    }
}
