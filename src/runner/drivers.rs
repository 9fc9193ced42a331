//! Lists and opens Vulkan devices.

use super::arguments::Arguments;
use crate::diagnostic::{Diagnostic, Result, printable};
use crate::output::write_whole;
use crate::terminal;
use crate::testing::device::{Choice, Device, DeviceKind};
use crate::testing::executor::Executor;
use crate::testing::report;
use crate::vulkan::{self, Connection};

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
        arguments.lavapipe_subgroup_size(),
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

pub fn open(arguments: &Arguments, choice: &Choice) -> Result<Box<dyn Executor>> {
    let size = arguments.lavapipe_subgroup_size();
    let sources = vulkan::sources(arguments.lavapipe.as_deref(), size, arguments.validate)?;
    match Connection::open(&sources, choice, arguments.timeout) {
        Ok(connection) => Ok(Box::new(connection)),
        Err(error) if *choice == Choice::Kind(DeviceKind::Lavapipe) => {
            Err(no_lavapipe(error).into())
        }
        Err(error) => Err(error.into()),
    }
}
