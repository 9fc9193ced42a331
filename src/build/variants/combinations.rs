//! Multiplies an entry's families by their axes, and names the results.

use super::axis::Axis;
use super::entry::{BUILT_IN, Entry, Family};
use super::setting::{VariantSetting, VariantSettings};
use super::{Parameters, Value};
use crate::manifest::{self, check_variant_name};
use crate::support::diagnostic::{Diagnostic, Location};

#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub name: String,
    /// The name before any suffix.
    pub family: String,
    /// The line of its `NAME` in the variant file; 0 when there is no such file.
    pub line: u32,
    pub parameters: Parameters,
    pub settings: VariantSettings,
    /// The computed names to which its own item gives a value, which wins.
    pub fixed: Vec<String>,
}

impl Variant {
    /// The one variant of a template that has no entry.
    pub fn only(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            family: name.to_owned(),
            line: 0,
            parameters: Parameters::new(),
            settings: VariantSettings::default(),
            fixed: Vec::new(),
        }
    }

    /// Takes what one of the entry's `computed` gave.
    pub fn assign(&mut self, name: &str, value: Value) {
        match name.parse() {
            Ok(setting) if !self.parameters.contains_key(name) => self.settings.set(setting, value),
            _ => _ = self.parameters.insert(name.to_owned(), value),
        }
    }

    /// The name with the parameters, for messages.
    pub fn label(&self) -> String {
        let set = self
            .parameters
            .iter()
            .filter(|(_, value)| **value != Value::None);
        label(
            &self.name,
            set.map(|(name, value)| (name, value.to_string())),
        )
    }
}

/// A variant's name with some of its parameters, for messages.
pub fn label<'a>(name: &str, parameters: impl IntoIterator<Item = (&'a String, String)>) -> String {
    let pair = |(name, value): (_, String)| format!("{name}={value:.40}");
    let pairs = Vec::from_iter(parameters.into_iter().map(pair));
    match pairs.is_empty() {
        true => name.to_owned(),
        false => format!("{name} ({})", pairs.join(", ")),
    }
}

impl Family {
    fn sets(&self, key: &str) -> bool {
        self.parameters.contains_key(key)
            || self
                .settings
                .iter()
                .any(|(setting, _)| setting.name() == key)
    }

    /// A family that sets a parameter itself does not run through that parameter's values.
    fn open_axes(&self) -> impl DoubleEndedIterator<Item = &Axis> {
        self.axes
            .iter()
            .filter(|axis| axis.combination || !self.parameters.contains_key(&axis.names[0]))
    }

    fn count(&self) -> usize {
        self.open_axes()
            .fold(1, |count, axis| count.saturating_mul(axis.choices.len()))
    }

    /// The last axis changes fastest.
    fn variant(&self, entry: &Entry, mut number: usize) -> Variant {
        let mut chosen = Vec::new();
        for axis in self.open_axes().rev() {
            chosen.push((axis, &axis.choices[number % axis.choices.len()]));
            number /= axis.choices.len();
        }
        let (mut name, mut parameters) = (self.name.clone(), entry.defaults.clone());
        parameters.remove("NAME");
        parameters.extend(self.parameters.clone());
        for (axis, (suffix, values)) in chosen.into_iter().rev() {
            parameters.extend(axis.names.iter().cloned().zip(values.iter().cloned()));
            if !suffix.is_empty() {
                name = format!("{name}_{suffix}");
            }
        }
        let mut settings = entry.settings.clone();
        for (setting, value) in &self.settings {
            settings.set(*setting, value.clone());
        }
        Variant {
            name,
            family: self.name.clone(),
            line: self.line,
            parameters,
            settings,
            fixed: entry
                .computed
                .iter()
                .map(|one| one.name.clone())
                .filter(|name| self.sets(name))
                .collect(),
        }
    }
}

impl Entry {
    pub fn is_set_by_item(&self, variant: &Variant, key: &str) -> bool {
        self.families
            .iter()
            .any(|family| family.line == variant.line && family.sets(key))
    }

    /// Where the entry as a whole gives a parameter or a setting its value.
    pub fn place_of_key(&self, key: &str) -> Option<Location> {
        let computed = self
            .computed
            .iter()
            .find(|one| one.name == key)
            .map(|one| &one.location);
        computed
            .or(self.setting_places.get(key))
            .or(self.places.get(key))
            .cloned()
    }

    /// The macros that `variant` defines, or `None` if its `defines` are no mapping.
    pub fn macros(&self, variant: &Variant) -> Option<Parameters> {
        let mut macros = variant.parameters.clone();
        macros.retain(|name, _| {
            self.define_parameters && (self.defines_built_ins || !BUILT_IN.contains(&name.as_str()))
        });
        match variant.settings.get(VariantSetting::Defines) {
            Some(Value::Dict(pairs)) => macros.extend(
                pairs
                    .iter()
                    .map(|(name, value)| (name.to_string(), value.clone())),
            ),
            Some(_) => return None,
            None => {}
        }
        Some(macros)
    }

    /// How many variants there are before `skip_if`; cheap, whatever the number.
    pub fn count(&self) -> usize {
        self.families
            .iter()
            .fold(0, |count, family| count.saturating_add(family.count()))
    }

    pub fn variants(&self) -> Result<Vec<Variant>, Diagnostic> {
        let numbered = self
            .families
            .iter()
            .flat_map(|family| (0..family.count()).map(move |number| (family, number)));
        let checked = |variant: Variant| match check_variant_name(&variant.name) {
            Ok(()) => Ok(variant),
            Err(cause) => Err(Diagnostic::new(cause)
                .at(self.file.line(variant.line))
                .note("a value's `SUFFIX` sets its part of the name")),
        };
        numbered
            .map(|(family, number)| checked(family.variant(self, number)))
            .collect()
    }

    /// Each parameter that an axis names, with the values that `variants` give it, in the order written.
    pub fn axes<'v>(
        &self,
        variants: impl Iterator<Item = &'v Variant> + Clone,
    ) -> Vec<manifest::Axis> {
        let mut axes: Vec<manifest::Axis> = Vec::new();
        for name in self
            .families
            .iter()
            .flat_map(|family| family.axes.iter())
            .flat_map(|axis| &axis.names)
        {
            if axes.iter().all(|axis| axis.name != *name) {
                let mut seen = std::collections::HashSet::new();
                let values = variants
                    .clone()
                    .filter_map(|variant| variant.parameters.get(name))
                    .map(Value::to_json);
                axes.push(manifest::Axis {
                    name: name.clone(),
                    values: values
                        .filter(|value| seen.insert(value.to_string()))
                        .collect(),
                });
            }
        }
        axes
    }
}
