//! Adds the `OpCapability` and `OpExtension` instructions that a module needs and lacks.

use std::collections::BTreeSet;

use rspirv::dr::Operand as Enumerant;
use rspirv::spirv::Capability;

use crate::manifest::target::Version;
use crate::manifest::vulkan_table;
use crate::spirv::binary::{Module, OwnedText};
use crate::spirv::ir::{Editor, Index, Instruction};
use crate::spirv::needs::{Requirement, add_with_implied, requirements};

/// The SPIR-V version that absorbed each extension, which rspirv's tables leave out. From the
/// specification's list of changes.
const ABSORBED: [(Version, &[&str]); 4] = [
    (
        Version(1, 3),
        &[
            "SPV_KHR_16bit_storage",
            "SPV_KHR_device_group",
            "SPV_KHR_multiview",
            "SPV_KHR_shader_draw_parameters",
            "SPV_KHR_storage_buffer_storage_class",
            "SPV_KHR_variable_pointers",
        ],
    ),
    (
        Version(1, 4),
        &[
            "SPV_GOOGLE_decorate_string",
            "SPV_GOOGLE_hlsl_functionality1",
            "SPV_KHR_float_controls",
            "SPV_KHR_no_integer_wrap_decoration",
        ],
    ),
    (
        Version(1, 5),
        &[
            "SPV_EXT_descriptor_indexing",
            "SPV_EXT_physical_storage_buffer",
            "SPV_KHR_8bit_storage",
            "SPV_KHR_physical_storage_buffer",
            "SPV_KHR_vulkan_memory_model",
        ],
    ),
    (
        Version(1, 6),
        &[
            "SPV_EXT_demote_to_helper_invocation",
            "SPV_KHR_integer_dot_product",
            "SPV_KHR_non_semantic_info",
            "SPV_KHR_terminate_invocation",
        ],
    ),
];

/// Declares what `module` uses and has not declared. A module that lacks nothing is left as it is.
pub fn declare_missing(module: Module) -> Module {
    let required = requirements(&Index::new(&module));
    let declared: Vec<Capability> = module.capabilities().flatten().collect();
    let capabilities = missing_capabilities(&declared, &required);

    let of_capabilities = declared.iter().chain(&capabilities);
    let of_capabilities =
        of_capabilities.map(|&capability| Enumerant::Capability(capability).required_extensions());
    // An instruction that needs a capability gets its extension through that capability; Shader brings none.
    let of_uses = required
        .iter()
        .filter(|use_| matches!(use_.capabilities[..], [] | [Capability::Shader]));
    let of_uses = of_uses.map(|use_| use_.extensions.clone());
    let mut present: BTreeSet<String> = module.extensions().collect();
    let absorbed = ABSORBED
        .iter()
        .filter(|(version, _)| *version <= module.version());
    present.extend(absorbed.flat_map(|(_, names)| names.iter().map(|name| name.to_string())));
    let mut extensions = Vec::new();
    for choices in fewest_choices_first(of_capabilities.chain(of_uses)) {
        if !choices.iter().any(|name| present.contains(*name)) {
            let best = choices
                .iter()
                .copied()
                .min_by_key(|name| vendor_rank(name))
                .unwrap_or(choices[0]);
            present.insert(best.to_owned());
            extensions.push(OwnedText::new(best));
        }
    }

    if capabilities.is_empty() && extensions.is_empty() {
        return module;
    }
    let mut editor = Editor::for_copy_of(&module);
    module
        .instructions()
        .for_each(|encoded| editor.copy(encoded));
    for capability in capabilities {
        editor.add(Instruction::Capability { capability });
    }
    for name in &extensions {
        editor.add(Instruction::Extension {
            name: name.as_text(),
        });
    }
    editor.finish()
}

fn missing_capabilities(declared: &[Capability], required: &[Requirement]) -> Vec<Capability> {
    let mut present = BTreeSet::new();
    declared
        .iter()
        .for_each(|&capability| add_with_implied(capability, &mut present));
    let mut added = Vec::new();
    for choices in fewest_choices_first(required.iter().map(|use_| use_.capabilities.clone())) {
        if !choices
            .iter()
            .any(|capability| present.contains(capability))
        {
            let rank = |&choice: &Capability| {
                (
                    vulkan_table::ways(choice).is_empty(),
                    vendor_rank(&format!("{choice:?}")),
                )
            };
            let best = choices
                .iter()
                .copied()
                .min_by_key(rank)
                .unwrap_or(choices[0]);
            add_with_implied(best, &mut present);
            added.push(best);
        }
    }
    // Declaring one capability declares those that it implies.
    let mut implied = BTreeSet::new();
    for parent in added
        .iter()
        .flat_map(|&capability| Enumerant::Capability(capability).required_capabilities())
    {
        add_with_implied(parent, &mut implied);
    }
    added.retain(|capability| *capability == Capability::Shader || !implied.contains(capability));
    added
}

/// What has no alternative is settled first, since it may settle the rest.
fn fewest_choices_first<T: Ord>(lists: impl Iterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    let mut lists: Vec<Vec<T>> = lists.filter(|list| !list.is_empty()).collect();
    lists.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    lists.dedup();
    lists
}

/// Core and Khronos names come before multi-vendor ones, and those before one vendor's.
fn vendor_rank(name: &str) -> u8 {
    match name {
        _ if ["NV", "AMD", "INTEL", "ARM", "QCOM"]
            .iter()
            .any(|vendor| name.contains(vendor)) =>
        {
            2
        }
        _ => name.contains("EXT").into(),
    }
}

#[cfg(test)]
mod tests {
    use rspirv::spirv::Decoration;

    use super::*;

    #[test]
    fn an_extension_is_declared_only_before_the_version_that_absorbed_it() {
        for (minor, expected) in [(1, 1), (2, 0), (5, 0)] {
            let mut editor = Editor::new(Version(1, minor));
            let target = editor.uint(4);
            editor.add(Instruction::DecorateId {
                target,
                decoration: Decoration::AlignmentId,
                parameters: &[target.0],
            });
            assert_eq!(
                declare_missing(editor.finish()).extensions().count(),
                expected,
                "1.{minor}"
            );
        }
    }
}
