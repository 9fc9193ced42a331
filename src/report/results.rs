//! All that a report of `check` or `test` is made from.

use serde::Serialize;

use crate::dispatch::device::Device;
use crate::judge::record::{Record, Status};

/// In seconds. `driver` and `runner` are summed over the workers.
#[derive(Default, Serialize)]
pub struct Time {
    pub wall: f64,
    pub driver: f64,
    pub runner: f64,
}

#[derive(Default)]
pub struct Report<'a> {
    /// A run that has failed early has no device and no results.
    pub device: Option<&'a Device>,
    /// The device that references ran on, if anything was compared.
    pub reference: Option<&'a Device>,
    pub results: Vec<Record>,
    /// The lines that were reached, and those that have code.
    pub lines: Option<(usize, usize)>,
    pub time: Time,
    /// Why the run as a whole has failed.
    pub error: Option<String>,
}

impl Report<'_> {
    pub fn count(&self, status: Status) -> usize {
        self.results
            .iter()
            .filter(|record| record.verdict.status == status)
            .count()
    }

    /// The error, if no variant shows it.
    pub fn own_error(&self) -> Option<&str> {
        self.error
            .as_deref()
            .filter(|_| !self.results.iter().any(|record| record.verdict.fails()))
    }
}
