//! The command line of `spvkiln-test`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{CommandFactory, Parser};

use super::selection::{Expected, Shard};
use crate::output::report_path;
use crate::simulator::SUBGROUP_SIZES;
use crate::testing::device::{Choice, DeviceKind};

const LAVAPIPE_SIZES: [u32; 3] = [4, 8, 16];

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
    #[arg(value_name = "OUT", required_unless_present = "devices")]
    pub builds: Vec<PathBuf>,
    /// A case file, or a folder to search for *.test.yaml and *.test.yml; may be repeated
    #[arg(long, value_name = "PATH")]
    pub cases: Vec<PathBuf>,
    /// Compare each variant with the one of the same name in another build; may be repeated
    #[arg(long, value_name = "OTHER_OUT")]
    pub against: Vec<PathBuf>,
    /// lavapipe, simulator, hardware, discrete, integrated, or part of a device's name
    #[arg(long, default_value = "lavapipe", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub device: String,
    /// Compare with the results of another device [default: lavapipe]
    #[arg(long, value_name = "DEVICE", num_args = 0..=1, default_missing_value = "lavapipe")]
    pub against_device: Option<String>,
    /// A folder that scripts/lavapipe made [env: SPVKILN_LAVAPIPE]
    #[arg(long, value_name = "DIR")]
    pub lavapipe: Option<PathBuf>,
    /// The subgroup size: 4, 8 or 16 for lavapipe [default: 8], and up to 128 for the simulator [default: 32]
    #[arg(long, value_name = "N", value_parser = simulated_size)]
    pub subgroup_size: Option<u32>,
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
    /// The time that one pipeline has to compile and run
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    pub timeout: Duration,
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
    /// Write the module and inputs of each failure under this folder
    #[arg(long, value_name = "DIR")]
    pub artifacts: Option<PathBuf>,
    /// A file that `spvkiln` took arguments from, and that no report may replace
    #[arg(long, hide = true)]
    pub argument_file: Vec<PathBuf>,
    /// List the devices, and run nothing
    #[arg(long, conflicts_with = "builds")]
    pub devices: bool,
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

impl Arguments {
    /// The device under test, then the one to compare with.
    pub fn choices(&self) -> impl Iterator<Item = Choice> {
        [&self.device]
            .into_iter()
            .chain(&self.against_device)
            .flat_map(|name| name.parse())
    }

    pub fn needs_no_driver(&self) -> bool {
        !self.devices
            && self
                .choices()
                .all(|choice| choice == Choice::Kind(DeviceKind::Simulator))
    }

    pub fn lavapipe_subgroup_size(&self) -> u32 {
        self.subgroup_size
            .filter(|size| LAVAPIPE_SIZES.contains(size))
            .unwrap_or(8)
    }

    /// Ends the program if the flags do not go together.
    pub fn checked(self) -> Self {
        let has_simulator = self
            .choices()
            .any(|choice| choice == Choice::Kind(DeviceKind::Simulator));
        let fault = match self.subgroup_size {
            Some(size) if !has_simulator && !LAVAPIPE_SIZES.contains(&size) => {
                "--subgroup-size: expected 4, 8 or 16, unless a device is the simulator"
            }
            _ if self.validate && self.needs_no_driver() => "--validate needs a Vulkan device",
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
        self.lavapipe
            .iter()
            .for_each(|folder| add("--lavapipe", path(folder)));
        self.against_device
            .iter()
            .for_each(|device| add("--against-device", device.clone()));
        let settings = [
            ("--device", self.device.clone(), "lavapipe"),
            (
                "--subgroup-size",
                self.subgroup_size
                    .map(|size| size.to_string())
                    .unwrap_or_default(),
                "",
            ),
            ("--timeout", self.timeout.as_secs_f64().to_string(), "60"),
        ];
        settings
            .into_iter()
            .filter(|(_, value, default)| value != default)
            .for_each(|(flag, value, _)| add(flag, value));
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
