//! `spvkiln devices`.

use std::path::PathBuf;

use clap::Parser;

use super::device_flags::DeviceFlags;
use super::drivers::Drivers;
use super::report_path;
use crate::devices::vulkan::profile_file;
use crate::report;
use crate::support::diagnostic::{Result, printable};
use crate::support::files::{Inputs, write_whole};
use crate::support::terminal;

/// Lists the Vulkan devices of this machine, or of the one that --device names.
#[derive(Parser)]
#[command(
    name = "spvkiln-test",
    bin_name = "spvkiln devices",
    version,
    args_override_self = true
)]
pub struct Arguments {
    #[command(flatten)]
    reach: DeviceFlags,
    /// Write the list as JSON
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    json: Option<PathBuf>,
    /// Write the device that --device names as a profile, for `spvkiln build --profile`
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    save_profile: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (name, mut inputs) = (arguments.reach.name(), Inputs::default());
    inputs.add(
        arguments
            .reach
            .argument_file
            .iter()
            .chain(&arguments.reach.agent),
    );
    let mut reserved = inputs.reserved();
    arguments
        .json
        .iter()
        .chain(&arguments.save_profile)
        .try_for_each(|path| reserved.claim(path))?;
    let drivers = Drivers {
        flags: &arguments.reach,
        validate: false,
        jobs: Some(1),
    };
    let listed = match &arguments.save_profile {
        Some(path) => {
            let device = drivers.open(&name)?.device().clone();
            write_whole(path, profile_file(&device).as_bytes())?;
            Ok(vec![device])
        }
        None => drivers.list(name.machine.as_ref()),
    };
    let devices = listed.as_deref().unwrap_or_default();
    terminal::print(&String::from_iter(
        devices
            .iter()
            .map(|device| printable(&device.to_string()) + "\n"),
    ))?;
    if let Some(path) = &arguments.json {
        write_whole(path, report::json::devices(devices).as_ref())?;
    }
    Ok(listed.map(drop)?)
}
