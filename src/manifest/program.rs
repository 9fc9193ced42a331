//! Stages that make one pipeline, and the layout that serves them all.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::interface::{Binding, DescriptorType, Interface, Member};
use super::target::Stage;
use super::variant::Variant;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub name: String,
    /// In the order in which the stages run.
    pub variants: Vec<String>,
    /// Sorted by set, then binding.
    pub bindings: Vec<ProgramBinding>,
    /// One range from offset 0 serves all of `push_constant_stages`.
    pub push_constant_size: u32,
    pub push_constant_stages: Vec<Stage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgramBinding {
    pub set: u32,
    pub binding: u32,
    pub name: String,
    #[serde(rename = "type")]
    pub descriptor_type: DescriptorType,
    /// 0 for an array of open length.
    pub count: u32,
    pub stages: Vec<Stage>,
}

impl Program {
    pub fn new(name: &str, variants: &[&Variant]) -> Self {
        let stages_that = |declare: &dyn Fn(&Interface) -> bool| {
            let declaring = variants
                .iter()
                .filter(|variant| declare(&variant.interface));
            let mut stages = Vec::from_iter(declaring.map(|variant| variant.stage));
            stages.dedup();
            stages
        };
        let joint = joint_interface(variants);
        let binding = |joint: Binding| ProgramBinding {
            stages: stages_that(&|own| own.bindings.iter().any(|own| own.slot() == joint.slot())),
            set: joint.set,
            binding: joint.binding,
            count: joint.descriptors(),
            name: joint.name,
            descriptor_type: joint.descriptor_type,
        };
        Self {
            name: name.to_owned(),
            variants: variants
                .iter()
                .map(|variant| variant.name.clone())
                .collect(),
            bindings: joint.bindings.into_iter().map(binding).collect(),
            push_constant_size: joint.push_constant_size,
            push_constant_stages: stages_that(&|own| own.push_constant_size > 0),
        }
    }
}

/// The bindings and the push constants of stages that agree on them, with every member that any of them declares.
pub fn joint_interface(variants: &[&Variant]) -> Interface {
    let (mut joint, mut bindings) = (Interface::default(), BTreeMap::<_, Binding>::new());
    for interface in variants
        .iter()
        .flat_map(|variant| variant.shipped_interfaces())
    {
        joint.push_constant_size = joint.push_constant_size.max(interface.push_constant_size);
        add_members(&mut joint.push_constants, &interface.push_constants);
        for binding in &interface.bindings {
            let known = bindings
                .entry(binding.slot())
                .and_modify(|known| add_declaration(known, binding));
            known.or_insert_with(|| binding.clone());
        }
    }
    Interface {
        bindings: bindings.into_values().collect(),
        ..joint
    }
}

fn add_declaration(known: &mut Binding, other: &Binding) {
    // Only an image, a sampler and the two combined can differ.
    if known.descriptor_type != other.descriptor_type {
        known.descriptor_type = DescriptorType::CombinedImageSampler;
    }
    known.count = if known.count.min(other.count) == 0 {
        0
    } else {
        known.count.max(other.count)
    };
    known.size = known.size.max(other.size);
    known.image = known.image.take().or_else(|| other.image.clone());
    add_members(&mut known.members, &other.members);
    for declared in other.declarations() {
        if !known
            .declarations()
            .any(|own| (&own.name, own.access) == (&declared.name, declared.access))
        {
            let members = if declared == other {
                &known.members
            } else {
                &declared.members
            };
            known.aliases.push(Binding {
                aliases: Vec::new(),
                members: members.clone(),
                ..declared.clone()
            });
        }
    }
}

/// Of two arrays at one offset, the longer stays.
fn add_members(known: &mut Vec<Member>, others: &[Member]) {
    let reach = |member: &Member| {
        (
            member.layout.lengths.first() == Some(&0),
            member.layout.size(),
        )
    };
    for other in others {
        match known.iter_mut().find(|own| own.offset == other.offset) {
            Some(own) if reach(own) < reach(other) => own.layout = other.layout.clone(),
            Some(_) => {}
            None => known.push(other.clone()),
        }
    }
    known.sort_by_key(|member| member.offset);
}
