//! The flags by which `test`, `bench`, `stats` and `devices` reach a device.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::selection::Expected;
use crate::devices::name::DeviceName;
use crate::devices::simulator::SUBGROUP_SIZES;

pub const LAVAPIPE_SIZES: [u32; 3] = [4, 8, 16];

#[derive(Args)]
pub struct DeviceFlags {
    /// lavapipe, simulator, hardware, discrete, integrated, or part of a device's name; or ssh:HOST or adb[:SERIAL],
    /// and then #DEVICE if it has several [default: lavapipe]
    #[arg(long, value_name = "DEVICE")]
    pub device: Option<DeviceName>,
    /// The spvkiln-agent for the other machine [default: the one for its platform, beside this program]
    #[arg(long, value_name = "FILE")]
    pub agent: Option<PathBuf>,
    /// A folder that scripts/lavapipe made [env: SPVKILN_LAVAPIPE]
    #[arg(long, value_name = "DIR")]
    pub lavapipe: Option<PathBuf>,
    /// The subgroup size: 4, 8 or 16 for lavapipe [default: 8], and up to 128 for the simulator [default: 32]
    #[arg(long, value_name = "N", value_parser = simulated_size)]
    pub subgroup_size: Option<u32>,
    /// The time that one pipeline has to compile and run
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    pub timeout: Duration,
    /// A file that `spvkiln` took arguments from, and that no report may replace
    #[arg(long, hide = true)]
    pub argument_file: Vec<PathBuf>,
}

pub fn simulated_size(text: &str) -> Result<u32, Expected> {
    text.parse()
        .ok()
        .filter(|size| SUBGROUP_SIZES.contains(size))
        .ok_or(Expected("4, 8, 16, 32, 64 or 128"))
}

fn seconds(text: &str) -> Result<Duration, Expected> {
    let seconds = text
        .parse()
        .ok()
        .filter(|&seconds: &f64| seconds > 0.0 && seconds <= 1e6);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or(Expected("a number of seconds above 0, and at most 1000000"))
}

impl DeviceFlags {
    pub fn name(&self) -> DeviceName {
        self.device
            .clone()
            .unwrap_or_else(|| "lavapipe".parse().expect("that is a device's name"))
    }

    pub fn lavapipe_subgroup_size(&self) -> u32 {
        self.subgroup_size
            .filter(|size| LAVAPIPE_SIZES.contains(size))
            .unwrap_or(8)
    }
}
