//! Another machine, and a device on it, as `--device` names them.

use std::fmt;
use std::str::FromStr;

use crate::dispatch::device::{Choice, DeviceKind};

#[derive(Clone, Debug, PartialEq)]
pub enum Machine {
    Ssh(String),
    /// With no serial number, the one that adb chooses.
    Adb(Option<String>),
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Ssh(host) => write!(f, "ssh:{host}"),
            Self::Adb(Some(serial)) => write!(f, "adb:{serial}"),
            Self::Adb(None) => write!(f, "adb"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct DeviceName {
    /// With none, this one.
    pub machine: Option<Machine>,
    pub choice: Choice,
    /// As the user wrote it.
    pub text: String,
}

#[derive(Debug, thiserror::Error)]
pub enum BadName {
    #[error("a name is missing")]
    Empty,
    #[error(
        "a machine's name cannot start with `-`, or hold a space, a quote or another character that a shell reads"
    )]
    Unsafe,
}

/// ssh puts the name into any ProxyCommand, which a shell runs.
fn checked(name: &str) -> Result<String, BadName> {
    if name.is_empty() {
        Err(BadName::Empty)
    } else if name.starts_with('-')
        || !name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.:@/%+[]=".contains(c))
    {
        Err(BadName::Unsafe)
    } else {
        Ok(name.to_owned())
    }
}

impl FromStr for DeviceName {
    type Err = BadName;

    fn from_str(text: &str) -> Result<Self, BadName> {
        let (place, there) = text
            .split_once('#')
            .map_or((text, None), |(place, there)| (place, Some(there)));
        let machine = match place.split_once(':') {
            Some(("ssh", rest)) if rest.starts_with("//") => Some(Machine::Ssh(checked(place)?)),
            Some(("ssh", host)) => Some(Machine::Ssh(checked(host)?)),
            Some(("adb", serial)) => Some(Machine::Adb(Some(checked(serial)?))),
            _ => (place == "adb").then_some(Machine::Adb(None)),
        };
        let Ok(choice) = match if machine.is_some() { there } else { Some(text) } {
            Some("") => return Err(BadName::Empty),
            Some(name) => name.parse(),
            None => Ok(Choice::Any),
        };
        Ok(Self {
            machine,
            choice,
            text: text.to_owned(),
        })
    }
}

impl DeviceName {
    pub fn is_simulator(&self) -> bool {
        self.machine.is_none() && self.choice == Choice::Kind(DeviceKind::Simulator)
    }
}
