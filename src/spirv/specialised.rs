//! Works out the interface that a module has once its specialisation constants are set.

use rspirv::spirv::Op;

use super::binary::Module;
use super::ir::{Index, Instruction};
use super::passes::specialise;
use super::reflect::reflect;
use crate::manifest::{Binding, Interface, Member};

/// Gives `own`, which describes `module`, the work group, shared memory, matrices and array lengths that `constants` lead to.
pub fn specialise_interface(own: &mut Interface, module: &Module, constants: &[(u32, Vec<u8>)]) {
    if !constants.is_empty()
        && let Ok(before) = reflect(&Index::new(module))
        && let Ok(after) = reflect(&Index::new(&specialise(module, constants)))
    {
        // An optimised module has no names, and may lack bindings, so only what has changed is taken from it.
        for (before, after) in before
            .bindings
            .iter()
            .zip(&after.bindings)
            .filter(|(before, after)| before != after)
        {
            let same_slot = |binding: &&mut Binding| {
                (binding.set, binding.binding) == (before.set, before.binding)
            };
            let Some(binding) = own.bindings.iter_mut().find(same_slot) else {
                continue;
            };
            for (before, after) in before.declarations().zip(after.declarations()) {
                binding
                    .aliases
                    .iter_mut()
                    .for_each(|alias| resize_binding(alias, before, after));
                resize_binding(binding, before, after);
            }
        }
        if before.push_constants != after.push_constants {
            resize(
                &mut own.push_constants,
                &before.push_constants,
                &after.push_constants,
            );
            own.push_constant_size = end_of(&own.push_constants).next_multiple_of(4);
        }
        for entry in &mut own.entry_points {
            let same = after
                .entry_points
                .iter()
                .find(|other| other.name == entry.name);
            entry.local_size = same.map_or(entry.local_size, |same| same.local_size);
        }
        own.shared_memory_size = after.shared_memory_size;
        own.cooperative_matrices = after.cooperative_matrices;
    }
}

/// Whether `constants` leave an array with no element, which makes the module invalid.
pub fn has_empty_array(module: &Module, constants: &[(u32, Vec<u8>)]) -> bool {
    if module.every_global(Op::SpecConstant).next().is_none() {
        return false;
    }
    let module = specialise(module, constants);
    let index = Index::new(&module);
    module.every_global(Op::TypeArray).any(|array| {
        matches!(array, Instruction::TypeArray { length, .. } if index.signed_constant(length).is_some_and(|length| length < 1))
    })
}

fn resize_binding(binding: &mut Binding, before: &Binding, after: &Binding) {
    if binding.count == before.count {
        binding.count = after.count;
    }
    resize(&mut binding.members, &before.members, &after.members);
    binding.size = end_of(&binding.members);
}

fn resize(members: &mut [Member], before: &[Member], after: &[Member]) {
    let place = |member: &Member| {
        (
            member.offset,
            member.layout.element,
            member.layout.stride,
            member.layout.lengths.clone(),
        )
    };
    for (before, after) in before.iter().zip(after) {
        for member in members
            .iter_mut()
            .filter(|member| place(member) == place(before))
        {
            member.layout.lengths.clone_from(&after.layout.lengths);
            resize(
                &mut member.layout.members,
                &before.layout.members,
                &after.layout.members,
            );
        }
    }
}

fn end_of(members: &[Member]) -> u32 {
    members
        .iter()
        .map(|member| member.offset.saturating_add(member.layout.size()))
        .max()
        .unwrap_or(0)
}
