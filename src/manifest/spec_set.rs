//! A set of specialisation constants that ships, and the sizes that follow from it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::defaults::is_default;
use super::interface::{CooperativeMatrix, Interface, SpecConstant};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpecSet {
    /// By the constant's name or its id, as the user wrote it. Any other constant keeps its default.
    pub values: BTreeMap<String, Value>,
    /// One for each entry point.
    pub local_sizes: Vec<Option<[u32; 3]>>,
    pub shared_memory_size: u32,
    pub push_constant_size: u32,
    /// One for each binding.
    pub descriptor_counts: Vec<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cooperative_matrices: Vec<CooperativeMatrix>,
}

impl SpecSet {
    /// `specialised` is the interface that the module has with these values.
    pub fn new(values: BTreeMap<String, Value>, specialised: Interface) -> Self {
        Self {
            values,
            local_sizes: specialised
                .entry_points
                .iter()
                .map(|entry| entry.local_size)
                .collect(),
            shared_memory_size: specialised.shared_memory_size,
            push_constant_size: specialised.push_constant_size,
            descriptor_counts: specialised
                .bindings
                .iter()
                .map(|binding| binding.count)
                .collect(),
            cooperative_matrices: specialised.cooperative_matrices,
        }
    }

    /// `interface` with the sizes that a device's limits count.
    pub fn applied_to(&self, interface: &Interface) -> Interface {
        let mut interface = Interface {
            shared_memory_size: self.shared_memory_size,
            push_constant_size: self.push_constant_size,
            cooperative_matrices: self.cooperative_matrices.clone(),
            ..interface.clone()
        };
        for (entry, size) in interface.entry_points.iter_mut().zip(&self.local_sizes) {
            entry.local_size = *size;
        }
        for (binding, count) in interface.bindings.iter_mut().zip(&self.descriptor_counts) {
            binding.count = *count;
        }
        interface
    }

    /// Such as `SIDE=96, FAST=true`.
    pub fn label(&self) -> String {
        let pairs = Vec::from_iter(
            self.values
                .iter()
                .map(|(name, value)| format!("{name}={value}")),
        );
        if pairs.is_empty() {
            "the default constants".into()
        } else {
            pairs.join(", ")
        }
    }
}

impl SpecConstant {
    /// Whether `key` is its name or its id.
    pub fn is_called(&self, key: &str) -> bool {
        self.name == key || key.parse() == Ok(self.id)
    }

    /// The value as a little-endian number, if the constant's type holds it.
    pub fn bits_of(&self, value: &Value) -> Option<u64> {
        use super::interface::ElementType::*;
        let bits = 8 * self.element.size().max(1);
        let float = value.as_f64().or_else(|| value.as_str()?.parse().ok());
        let kept = |stored: f64| float.filter(|float| stored.is_finite() || !float.is_finite());
        let range = match self.element {
            Float16 => {
                return Some(
                    half::f16::from_f64(kept(half::f16::from_f64(float?).into())?)
                        .to_bits()
                        .into(),
                );
            }
            Bfloat16 => {
                return Some(
                    half::bf16::from_f64(kept(half::bf16::from_f64(float?).into())?)
                        .to_bits()
                        .into(),
                );
            }
            Float32 => return Some((kept((float? as f32).into())? as f32).to_bits().into()),
            Float64 => return float.map(f64::to_bits),
            Bool => 0..2,
            Int8 | Int16 | Int32 | Int64 => -(1 << (bits - 1))..1 << (bits - 1),
            _ => 0..1i128 << bits,
        };
        let whole = value
            .as_number()
            .and_then(|number| number.as_i128())
            .or(value.as_bool().map(i128::from));
        whole
            .filter(|whole| range.contains(whole))
            .map(|whole| whole as u64 & (u64::MAX >> (64 - bits)))
    }

    /// The id, and the bytes that a pipeline is given for the default.
    pub fn default_entry(&self) -> (u32, Vec<u8>) {
        let bytes = self
            .bits_of(&self.default)
            .unwrap_or_default()
            .to_le_bytes();
        (self.id, bytes[..self.element.size() as usize].to_vec())
    }
}

impl Interface {
    /// Makes `values` the defaults, and gives what a pipeline must be given for each constant.
    pub fn take_constants(&mut self, values: &BTreeMap<String, Value>) -> Vec<(u32, Vec<u8>)> {
        for constant in &mut self.spec_constants {
            if let Some((_, value)) = values.iter().find(|(key, _)| constant.is_called(key)) {
                constant.default = value.clone();
            }
        }
        self.spec_constants
            .iter()
            .map(SpecConstant::default_entry)
            .collect()
    }
}
