//! All that decides one run, and where each part of it came from.

use std::rc::Rc;

use super::plan::Plan;
use crate::devices::simulator::program::Precision;
use crate::dispatch::job::Run;

/// A part of a scenario.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    Constants,
    WorkgroupSize,
    SubgroupSize,
    /// The number of workgroups, or what is drawn.
    Dispatch,
    /// The push constants and the uniform blocks.
    Uniforms,
    Data,
    /// Those of buffers and images.
    Lengths,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// The shader leaves no choice.
    Fixed,
    /// The user has said what it is.
    Given,
    /// A constant's default is a guess too, since the host may set another value.
    Guessed,
}

#[derive(Clone, Copy, Debug)]
pub struct Origins([Origin; 7]);

impl Origins {
    pub fn all(origin: Origin) -> Self {
        Self([origin; 7])
    }

    pub fn with(mut self, aspect: Aspect, origin: Origin) -> Self {
        self.0[aspect as usize] = origin;
        self
    }

    pub fn has_guesses(self) -> bool {
        self.0.contains(&Origin::Guessed)
    }

    pub fn is_guessed(self, aspect: Aspect) -> bool {
        self.0[aspect as usize] == Origin::Guessed
    }
}

pub struct Scenario {
    /// Its constants, its workgroup size and its resources.
    pub plan: Rc<Plan>,
    pub subgroup_size: u32,
    pub precision: Precision,
    /// Its dispatch and its values.
    pub run: Run,
    pub origins: Origins,
}
