//! What linking needs of a variant that is a stage of programs, since it has no sources to point into.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::explain::template;
use crate::build::expand::{Listed, VariantSources};
use crate::manifest::Interface;
use crate::support::diagnostic::Location;

#[derive(Serialize, Deserialize)]
pub struct Membership {
    pub variant: String,
    pub programs: Listed<String>,
    /// Whether the profile, if there is one, lets a stage write a longer vector than the next one reads.
    pub may_narrow: bool,
    template: Location,
    declarations: BTreeMap<String, Location>,
}

/// The feature that allows narrowing.
pub const NARROWING: &str = "maintenance4";

impl Membership {
    pub fn of(sources: &VariantSources, interface: &Interface) -> Option<Self> {
        let programs = sources.variant.programs.clone()?;
        let variables = interface
            .entry_points
            .iter()
            .flat_map(|entry| entry.inputs.iter().chain(&entry.outputs));
        let blocks = interface
            .bindings
            .iter()
            .flat_map(|binding| &binding.members);
        let names = variables
            .map(|variable| &variable.name)
            .chain(interface.bindings.iter().map(|binding| &binding.name))
            .chain(
                blocks
                    .chain(&interface.push_constants)
                    .map(|member| &member.name),
            );
        let declaration = |name: &String| {
            // Other compilers name a variable by its whole path, as in `input.uv`.
            let word = name.rsplit('.').next()?;
            Some((name.clone(), sources.first_mention(word)?.at_word(word)))
        };
        Some(Self {
            variant: sources.variant.name.clone(),
            programs,
            may_narrow: sources
                .unit
                .fit
                .as_ref()
                .is_none_or(|fit| fit.profile.features.contains(NARROWING)),
            template: template(sources),
            declarations: names.filter_map(declaration).collect(),
        })
    }

    /// Where the shader declares `name`.
    pub fn place_of(&self, name: &str) -> Location {
        self.declarations
            .get(name)
            .unwrap_or(&self.template)
            .clone()
    }
}
