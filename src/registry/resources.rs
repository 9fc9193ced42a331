//! Bindings and specialisation constants, as registry templates see them.

use serde::Serialize;

use crate::manifest::{DescriptorType, Interface, SpecConstant};

#[derive(Serialize)]
pub struct Binding<'a> {
    pub set: u32,
    pub binding: u32,
    pub name: &'a str,
    #[serde(rename = "type")]
    pub descriptor_type: DescriptorType,
    pub vulkan_name: String,
    pub vulkan_value: u32,
    pub count: u32,
}

#[derive(Serialize)]
pub struct Constant<'a> {
    #[serde(flatten)]
    pub reflected: &'a SpecConstant,
    /// Bytes, as `VkSpecializationMapEntry` wants.
    pub size: u32,
    /// The default's bytes, as a little-endian number.
    pub bits: u64,
}

pub fn bindings(interface: &Interface) -> Vec<Binding<'_>> {
    let bindings = interface.bindings.iter().map(|found| {
        let (vulkan_name, vulkan_value) = found.descriptor_type.vulkan();
        Binding {
            set: found.set,
            binding: found.binding,
            name: &found.name,
            descriptor_type: found.descriptor_type,
            vulkan_name,
            vulkan_value,
            count: found.count,
        }
    });
    bindings.collect()
}

pub fn constants(interface: &Interface) -> Vec<Constant<'_>> {
    let constants = interface.spec_constants.iter().map(|reflected| Constant {
        reflected,
        size: reflected.element.size(),
        bits: default_bits(reflected),
    });
    constants.collect()
}

fn default_bits(constant: &SpecConstant) -> u64 {
    use crate::manifest::ElementType::*;
    let value = &constant.default;
    let float = value
        .as_f64()
        .or_else(|| value.as_str()?.parse().ok())
        .unwrap_or_default();
    match constant.element {
        Float16 => half::f16::from_f64(float).to_bits().into(),
        Bfloat16 => half::bf16::from_f64(float).to_bits().into(),
        Float32 => (float as f32).to_bits().into(),
        Float64 => float.to_bits(),
        element => {
            let whole = value
                .as_u64()
                .or(value.as_i64().map(|signed| signed as u64))
                .or(value.as_bool().map(u64::from));
            whole.unwrap_or_default() & (u64::MAX >> (64 - 8 * element.size().max(1)))
        }
    }
}
