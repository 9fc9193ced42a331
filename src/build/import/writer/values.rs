//! All that a variant file must say of one variant.

use std::collections::BTreeMap;

use crate::build::import::command::Recipe;
use crate::build::source::{Language, identifiers};
use crate::build::variants::{BUILT_IN, entry_keys};
use crate::manifest::target::Optimization;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Setting,
    /// A macro that cannot be a parameter.
    Define,
    /// A macro that can.
    Parameter,
    /// A parameter that spvkiln reads.
    BuiltIn,
}

pub type Key = (Part, String);
pub type Values = BTreeMap<Key, String>;

impl Part {
    pub fn is_macro(self) -> bool {
        matches!(self, Self::Define | Self::Parameter)
    }

    pub fn is_parameter(self) -> bool {
        matches!(self, Self::Parameter | Self::BuiltIn)
    }
}

pub fn of(recipe: &Recipe) -> Values {
    let is_parameter = |head: &str| {
        identifiers(head).next() == Some(head)
            && !BUILT_IN.contains(&head)
            && !entry_keys().contains(&head)
    };
    let macros = recipe.macros.iter().map(|(head, value)| {
        (
            (
                if is_parameter(head) {
                    Part::Parameter
                } else {
                    Part::Define
                },
                head.clone(),
            ),
            value.clone(),
        )
    });
    let is_hlsl = recipe.language == Some(Language::Hlsl);
    let others = [
        (
            Part::BuiltIn,
            "OPTIMIZE",
            // The default is left to `-O`.
            (recipe.optimization != Optimization::DEFAULT).then(|| recipe.optimization.to_string()),
        ),
        (
            Part::BuiltIn,
            "VK_VERSION",
            Some(recipe.target.name().trim_start_matches("vulkan").into()),
        ),
        (Part::BuiltIn, "COMPILER", is_hlsl.then(|| "glslc".into())),
        (
            Part::BuiltIn,
            "ENTRY_POINT",
            recipe.entry_point.clone().filter(|_| is_hlsl),
        ),
        (
            Part::Setting,
            "stage",
            recipe.stage.map(|stage| stage.to_string()),
        ),
        (
            Part::Setting,
            "debug_info",
            recipe.debug.then(|| "source".into()),
        ),
    ];
    macros
        .chain(
            others
                .into_iter()
                .filter_map(|(part, key, value)| Some(((part, key.into()), value?))),
        )
        .collect()
}
