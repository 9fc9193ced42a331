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

impl<'a> Binding<'a> {
    pub fn new(
        (set, binding): (u32, u32),
        name: &'a str,
        descriptor_type: DescriptorType,
        count: u32,
    ) -> Self {
        let (vulkan_name, vulkan_value) = descriptor_type.vulkan();
        Self {
            set,
            binding,
            name,
            descriptor_type,
            vulkan_name,
            vulkan_value,
            count,
        }
    }
}

pub fn bindings(interface: &Interface) -> Vec<Binding<'_>> {
    let all = interface.bindings.iter();
    all.map(|found| {
        Binding::new(
            found.slot(),
            &found.name,
            found.descriptor_type,
            found.descriptors(),
        )
    })
    .collect()
}

pub fn constants(interface: &Interface) -> Vec<Constant<'_>> {
    let constants = interface.spec_constants.iter().map(|reflected| Constant {
        reflected,
        size: reflected.element.size(),
        bits: reflected.bits_of(&reflected.default).unwrap_or_default(),
    });
    constants.collect()
}
