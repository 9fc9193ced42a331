//! The part of `spvkiln doctor` that takes Vulkan.

use clap::Parser;

use super::checkup::tell_of;
use super::device_flags::DeviceFlags;
use super::drivers::Drivers;
use crate::devices::vulkan::Gpu;
use crate::dispatch::device::{Device, DeviceKind};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::environment::program_on_path;
use crate::support::terminal;

#[derive(Parser)]
pub struct Arguments {
    #[command(flatten)]
    reach: DeviceFlags,
}

fn listed(items: impl Iterator<Item = impl ToString>, advice: &str) -> Result<String, String> {
    let items = Vec::from_iter(items.map(|item| item.to_string()));
    if items.is_empty() {
        Err(advice.into())
    } else {
        Ok(items.join(", "))
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let list = |validate| {
        Drivers {
            flags: &arguments.reach,
            validate,
            jobs: Some(1),
        }
        .list(None)
    };
    let devices = list(false).unwrap_or_else(|error| {
        terminal::warn(&[Diagnostic {
            notes: Vec::new(),
            ..error
        }]);
        Vec::new()
    });
    let (lavapipe, others): (Vec<&Device>, Vec<_>) = devices
        .iter()
        .partition(|device| device.kind == DeviceKind::Lavapipe);
    tell_of(
        "lavapipe",
        listed(
            lavapipe.iter(),
            "`test` uses it by default; install mesa-vulkan-drivers and libvulkan1, set VK_DRIVER_FILES and LD_LIBRARY_PATH, or use --device simulator",
        ),
    )?;
    tell_of(
        "other devices",
        listed(
            others.iter(),
            "install your GPU's Vulkan driver, or use --device ssh:HOST or adb",
        ),
    )?;
    let layers = list(true).map(|_| "--validate works".to_owned());
    tell_of(
        "layers",
        layers.map_err(|_| "only --validate needs them; install vulkan-validationlayers".into()),
    )?;
    let gpus = Gpu::examples().filter(|gpu| gpu.drivers(None).is_ok());
    tell_of(
        "GPU compilers",
        listed(
            gpus,
            "only `stats --gpu` needs them; run scripts/mesa DIR, and set SPVKILN_MESA",
        ),
    )?;
    for (program, package) in [("ssh", "openssh-client"), ("adb", "adb")] {
        let found = program_on_path(program).map(|path| path.display().to_string());
        tell_of(
            program,
            found.ok_or(format!(
                "only --device {program} needs it; install {package}"
            )),
        )?;
    }
    Ok(())
}
