//! What an entry says about a variant beside its parameters.
//!
//! These are no parameters, so that a template which has a parameter of such a name keeps it.

use std::collections::BTreeMap;

use crate::support::spelling::spelt;
use crate::support::yaml::Value;

spelt! {
    /// A key that an entry, an item of `shader_variants` or `computed` may set.
    VariantSetting {
        Stage = "stage",
        Defines = "defines",
        CompilerArgs = "compiler_args",
        DebugInfo = "debug_info",
        SpecConstants = "spec_constants",
        Program = "program",
    }
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct VariantSettings(BTreeMap<VariantSetting, Value>);

impl VariantSettings {
    /// `null` is as good as nothing.
    pub fn get(&self, setting: VariantSetting) -> Option<&Value> {
        self.0.get(&setting).filter(|value| **value != Value::None)
    }

    /// Later macros join the earlier ones. Any other value takes the place of the earlier one.
    pub fn set(&mut self, setting: VariantSetting, value: Value) {
        match (self.0.get_mut(&setting), value) {
            (Some(Value::Dict(known)), Value::Dict(more)) if setting == VariantSetting::Defines => {
                known.extend(more)
            }
            (_, value) => _ = self.0.insert(setting, value),
        }
    }

    /// The items of a list, or else the one value.
    pub fn items(&self, setting: VariantSetting) -> &[Value] {
        match self.get(setting) {
            Some(Value::List(items) | Value::Tuple(items)) => items,
            Some(one) => std::slice::from_ref(one),
            None => &[],
        }
    }
}
