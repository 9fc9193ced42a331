//! Gives the statistics of every driver the same four names.

use std::collections::BTreeMap;

use serde::Serialize;

pub const OCCUPANCY: &str = "occupancy";

/// Each of ours is the sum of those of the driver's names that it has, whatever their case.
pub const COMMON: [(&str, &[&str]); 4] = [
    (
        "registers",
        &[
            "VGPRs",
            "Registers used",
            "Number of GPRs",
            "GPRs",
            "Register Count",
            "Max live registers",
        ],
    ),
    (
        "spills",
        &[
            "Spilled VGPRs",
            "Spilled SGPRs",
            "STP Count",
            "Spills to memory",
            "Spills",
            "Spill Count",
        ],
    ),
    ("instructions", &["Instructions", "Instruction Count"]),
    (
        OCCUPANCY,
        &[
            "Subgroups per SIMD",
            "Max Waves Per Core",
            "Max warps/SM",
            "Threads",
            "Thread count",
        ],
    ),
];

#[derive(Default, Serialize)]
pub struct Statistics {
    #[serde(flatten)]
    common: BTreeMap<&'static str, f64>,
    /// All that the driver said, in its own words.
    driver: BTreeMap<String, f64>,
}

impl Statistics {
    pub fn new(driver: BTreeMap<String, f64>) -> Self {
        let sum = |names: &[&str]| {
            let meant = driver
                .iter()
                .filter(|(name, _)| names.iter().any(|known| known.eq_ignore_ascii_case(name)));
            meant
                .map(|(_, value)| *value)
                .reduce(|sum, value| sum + value)
        };
        Self {
            common: COMMON
                .iter()
                .filter_map(|&(ours, theirs)| Some((ours, sum(theirs)?)))
                .collect(),
            driver,
        }
    }

    /// By our name or the driver's.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.common.get(name).or(self.driver.get(name)).copied()
    }

    pub fn names(&self) -> Vec<&str> {
        self.common
            .keys()
            .copied()
            .chain(self.driver.keys().map(String::as_str))
            .collect()
    }
}

/// Whether `name` is a statistic of which more is better.
pub fn is_occupancy(name: &str) -> bool {
    COMMON.iter().any(|&(ours, theirs)| {
        ours == OCCUPANCY
            && (ours == name || theirs.iter().any(|known| known.eq_ignore_ascii_case(name)))
    })
}
