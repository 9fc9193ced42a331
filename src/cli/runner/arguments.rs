//! The command line of `spvkiln test`.

use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};

use super::device_flags::{DeviceFlags, LAVAPIPE_SIZES};
use super::report_path;
use super::selection::Shard;
use crate::devices::name::DeviceName;
use crate::manifest::target::spelt;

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
    /// Folders that `spvkiln build -o` wrote
    #[arg(value_name = "OUT", required = true)]
    pub builds: Vec<PathBuf>,
    /// A case file, or a folder to search for *.test.yaml and *.test.yml; may be repeated
    #[arg(long, value_name = "PATH")]
    pub cases: Vec<PathBuf>,
    /// Compare each variant with the one of the same name in another build; may be repeated
    #[arg(long, value_name = "OTHER_OUT")]
    pub against: Vec<PathBuf>,
    #[command(flatten)]
    pub reach: DeviceFlags,
    /// Compare with the results of another device [default: lavapipe]
    #[arg(long, value_name = "DEVICE", num_args = 0..=1, default_missing_value = "lavapipe")]
    pub against_device: Option<DeviceName>,
    /// Fail a variant that has a finding, even if that is only a warning
    #[arg(long)]
    pub deny_warnings: bool,
    /// Run under the Khronos validation layers; an error of theirs fails the variant
    #[arg(long)]
    pub validate: bool,
    /// Only the variants whose names match; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub filter: Vec<String>,
    /// Only the Ith of N parts, counted from 1
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Variants to run at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: Option<u16>,
    /// Write a JSON report
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    pub json: Option<PathBuf>,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    pub junit: Option<PathBuf>,
    /// Write the findings in SARIF
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    pub sarif: Option<PathBuf>,
    /// Write a report for people, as one page
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    pub html: Option<PathBuf>,
    /// Write the module and inputs of each failure under this folder
    #[arg(long, value_name = "DIR")]
    pub artifacts: Option<PathBuf>,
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

    /// The command that runs `variant` alone, as this run did.
    pub fn repeat(&self, variant: &str) -> String {
        let path = |path: &Path| path.display().to_string();
        let mut words: Vec<String> = self.builds.iter().map(|build| path(build)).collect();
        let mut add = |flag: &str, value: String| words.extend([flag.to_owned(), value]);
        self.cases
            .iter()
            .for_each(|cases| add("--cases", path(cases)));
        self.against
            .iter()
            .for_each(|other| add("--against", path(other)));
        self.against_device
            .iter()
            .for_each(|device| add("--against-device", device.text.clone()));
        self.reach
            .given()
            .into_iter()
            .for_each(|(flag, value)| add(flag, value));
        add("--filter", variant.to_owned());
        words.extend(self.validate.then(|| "--validate".to_owned()));
        words.extend(self.deny_warnings.then(|| "--deny-warnings".to_owned()));
        format!("spvkiln test {}", quoted(&words))
    }
}

/// As a shell would read them back.
pub fn quoted(words: &[String]) -> String {
    let quoted = |word: &String| {
        let is_plain = word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_./+=:,@".contains(c));
        if is_plain && !word.is_empty() {
            word.clone()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}
