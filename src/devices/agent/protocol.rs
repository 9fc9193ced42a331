//! What a host asks of an agent.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::dispatch::device::Choice;
use crate::dispatch::job::{Enabled, Job};

/// The first argument of an agent. The host's [`VERSION`] follows it.
pub const AGENT_FLAG: &str = "--serve-as-agent";
/// The agent's first line. A login script may have printed something before it.
pub const GREETING: &str = "spvkiln-agent is ready";

/// A hash of the files that define the messages, so that no change to one can be forgotten.
pub const VERSION: u64 = hash(&[
    include_str!("protocol.rs"),
    include_str!("../../manifest/profile/mod.rs"),
    include_str!("../../dispatch/data/contents.rs"),
    include_str!("../../dispatch/device.rs"),
    include_str!("../../dispatch/job.rs"),
]);

/// FNV-1a, which can run as the program is compiled. Line ends do not count.
const fn hash(mut texts: &[&str]) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325;
    while let [text, later @ ..] = texts {
        let mut bytes = text.as_bytes();
        while let [byte, rest @ ..] = bytes {
            if *byte != b'\r' {
                hash = (hash ^ *byte as u64).wrapping_mul(0x100_0000_01b3);
            }
            bytes = rest;
        }
        texts = later;
    }
    hash
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    pub choice: Choice,
    /// For lavapipe.
    pub subgroup_size: u32,
    pub validate: bool,
    pub timeout: Duration,
}

/// Each is answered with a `Result` whose error is a `Diagnostic`.
#[derive(Serialize, Deserialize)]
pub enum Request<J = Box<Job>> {
    /// For the devices.
    List(Settings),
    /// For the chosen device.
    Open(Settings),
    /// Comes before each job, since the connection may be a new one.
    Prepare(Settings, Enabled),
    /// For an `Outcome`, and the time that the driver took.
    Execute(J),
}
