//! Which variants a run is about.

use std::str::FromStr;

use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::globs::Globs;

#[derive(Debug, thiserror::Error)]
#[error("expected {0}")]
pub struct Expected(pub &'static str);

#[derive(Clone, Copy)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    /// `number` counts from 1.
    pub fn new(number: usize, count: usize) -> Option<Self> {
        (1..=count)
            .contains(&number)
            .then_some(Self { number, count })
    }

    pub fn holds(self, index: usize) -> bool {
        index % self.count + 1 == self.number
    }
}

impl FromStr for Shard {
    type Err = Expected;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once('/')
            .and_then(|(number, count)| Self::new(number.parse().ok()?, count.parse().ok()?))
            .ok_or(Expected("I/N, with I from 1 to N"))
    }
}

#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub filters: &'a [String],
    /// Bazel gives the same ones to every test, so they need not match anything.
    pub test_filters: &'a [String],
    pub shard: Option<Shard>,
}

impl Selection<'_> {
    pub fn has_filters(&self) -> bool {
        !self.filters.is_empty() || !self.test_filters.is_empty()
    }

    pub fn matches(&self, name: &str) -> bool {
        [self.filters, self.test_filters]
            .iter()
            .all(|filters| Globs::new(filters).matches(name))
    }

    /// Fails unless each filter matches one of `names`.
    pub fn check(&self, names: &[&str]) -> Result<()> {
        if names.is_empty() {
            return Err(Diagnostic::new("the build has no variants").into());
        }
        Globs::new(self.filters).check(names)
    }
}
