//! Reads what `test`, `bench` and `stats` are given: built folders, a build to compare with, and cases.

use std::path::PathBuf;

use super::device_flags::DeviceFlags;
use super::selection::Selection;
use crate::scenarios::builds::Builds;
use crate::scenarios::cases::{self, Case};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::files::Inputs;

pub struct Subjects {
    pub builds: Builds,
    pub others: Option<Builds>,
    pub cases: Vec<Case>,
    /// Every file of the run, which no report may replace.
    pub inputs: Inputs,
}

impl Subjects {
    /// Fails if a filter matches nothing, or if none of the chosen variants is in the other build.
    pub fn read(
        builds: &[PathBuf],
        against: &[PathBuf],
        cases: &[PathBuf],
        reach: &DeviceFlags,
        selection: Selection,
    ) -> Result<Self> {
        let builds = Builds::read(builds)?;
        let others = (!against.is_empty())
            .then(|| Builds::read(against))
            .transpose()?;
        let mut names = Vec::from_iter(builds.variants().map(|(variant, _)| variant.name.as_str()));
        selection.check(&names)?;
        names.retain(|name| selection.matches(name));
        if let Some(others) = &others
            && !names.is_empty()
            && names.iter().all(|name| others.find(name).is_none())
        {
            let error = Diagnostic::new("a comparison was asked for, and none could be made");
            return Err(error
                .note("the other build has none of these variants")
                .into());
        }
        let mut inputs = Inputs::default();
        let cases = cases::read_all(cases, &mut inputs)?;
        inputs.add(reach.argument_file.iter().chain(&reach.agent));
        inputs.add(others.iter().chain([&builds]).flat_map(Builds::files));
        Ok(Self {
            builds,
            others,
            cases,
            inputs,
        })
    }
}
