//! The command line of `spvkiln test`.

use std::path::PathBuf;

use clap::{CommandFactory, Parser};

use super::device_flags::{DeviceFlags, LAVAPIPE_SIZES};
use super::repeat::Parsed;
use super::suite_flags::SuiteFlags;
use crate::devices::name::DeviceName;
use crate::support::spelling::spelt;

spelt! {
    /// The arguments that make `spvkiln-test` do something other than test.
    Mode { Bench = "--bench", Devices = "--devices", Doctor = "--doctor", Stats = "--stats" }
}

/// Runs every variant of a build on a Vulkan device, or on the simulator.
#[derive(Parser)]
#[command(
    name = "spvkiln-test",
    bin_name = "spvkiln test",
    version,
    args_override_self = true
)]
pub struct Arguments {
    // This comes first, since the other fields take their values out of what was parsed.
    #[command(flatten)]
    pub parsed: Parsed,
    /// Folders that `spvkiln build -o` wrote
    #[arg(value_name = "OUT", required = true)]
    pub builds: Vec<PathBuf>,
    #[command(flatten)]
    pub suite: SuiteFlags,
    /// Compare each variant with the one of the same name in another build; may be repeated
    #[arg(long, value_name = "OTHER_OUT")]
    pub against: Vec<PathBuf>,
    #[command(flatten)]
    pub reach: DeviceFlags,
    /// Compare with the results of another device [default: lavapipe]
    #[arg(long, value_name = "DEVICE", num_args = 0..=1, default_missing_value = "lavapipe")]
    pub against_device: Option<DeviceName>,
    /// Run under the Khronos validation layers; an error of theirs fails the variant
    #[arg(long)]
    pub validate: bool,
    /// Variants to run at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: Option<u16>,
    /// Write the module and inputs of each failure under this folder
    #[arg(long, value_name = "DIR")]
    pub artifacts: Option<PathBuf>,
    /// Where the simulator's results are kept [default: spvkiln in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,
    /// Neither read nor write a cache
    #[arg(long, conflicts_with = "cache")]
    pub no_cache: bool,
    /// The cache's size limit
    #[arg(long, value_name = "MIB", default_value = "1024")]
    pub cache_size: u32,
    /// List the devices and run nothing, as `spvkiln devices` does
    // Here for the help alone: it is a `Mode`.
    #[arg(long = "devices")]
    _devices: bool,
}

impl Arguments {
    /// The device under test, then the one to compare with.
    pub fn devices(&self) -> impl Iterator<Item = DeviceName> {
        [self.reach.name()]
            .into_iter()
            .chain(self.against_device.clone())
    }

    pub fn needs_no_driver(&self) -> bool {
        self.devices().all(|name| name.is_simulator())
    }

    /// Ends the program if the flags do not go together.
    pub fn checked(self) -> Self {
        let has_simulator = self.devices().any(|name| name.is_simulator());
        let fault = match self.reach.subgroup_size {
            Some(size) if !has_simulator && !LAVAPIPE_SIZES.contains(&size) => {
                "--subgroup-size: expected 4, 8 or 16, unless a device is the simulator"
            }
            _ if self.validate && self.needs_no_driver() => "--validate needs a Vulkan device",
            _ if self.reach.agent.is_some()
                && self.devices().all(|name| name.machine.is_none()) =>
            {
                "--agent needs a device on another machine"
            }
            _ => return self,
        };
        Self::command()
            .error(clap::error::ErrorKind::ArgumentConflict, fault)
            .exit()
    }
}
