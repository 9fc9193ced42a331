//! Turns what a module declares and does into the Vulkan features, extensions and properties that it needs.

use std::collections::BTreeSet;

use rspirv::spirv::{ExecutionMode, ExecutionModel, StorageClass};

use super::capabilities::{FloatAtomic, add_with_implied, indexing};
use super::vulkan_table::{self, TABLE, Way};
use crate::manifest::{Binding, ElementType, Needs};
use crate::spirv::binary::{Encoded, Id, Operand};
use crate::spirv::ir::{Index, Instruction};
use crate::spirv::reflect::reflect;
use crate::target::{TargetEnv, Version};

pub fn needs(index: &Index, target: TargetEnv) -> Needs {
    let mut needs = Needs::default();
    let mut capabilities = BTreeSet::new();
    for declared in index.module.capabilities() {
        needs.capabilities.insert(
            declared.map_or_else(|number| number.to_string(), |known| format!("{known:?}")),
        );
        declared
            .into_iter()
            .for_each(|known| add_with_implied(known, &mut capabilities));
    }
    needs.extensions.extend(index.module.extensions());
    let used = features_by_use(index);
    let by_capability = capabilities
        .iter()
        .map(|&capability| vulkan_table::ways(capability).to_vec());
    let by_extension = needs
        .extensions
        .iter()
        .filter_map(|name| TABLE.extensions.get(name));
    let lists: Vec<Vec<&Way>> = by_capability
        .chain(by_extension.map(|ways| ways.iter().collect()))
        .collect();
    for ways in lists {
        let chosen = choose(&ways, target.vulkan(), &used, &needs);
        for way in chosen {
            needs.features.extend(way.feature.clone());
            needs.properties.extend(way.property.clone());
            needs
                .subgroup_operations
                .extend(way.subgroup_operation.clone());
            if way.version.is_none_or(|version| version > target.vulkan()) {
                needs.device_extensions.extend(way.extension.clone());
            }
        }
    }
    for feature in &used {
        if !needs.properties.contains(feature) {
            add_feature(&mut needs, feature, target);
        }
    }
    if target == TargetEnv::Vulkan1_1Spirv1_4 {
        needs.device_extensions.insert("VK_KHR_spirv_1_4".into());
    }
    let absorbed = |name: &String| {
        TABLE
            .promotions
            .get(name)
            .is_some_and(|&version| version <= target.vulkan())
    };
    // This extension's capability has no feature to stand for it in core.
    needs
        .device_extensions
        .retain(|name| !absorbed(name) || name == "VK_EXT_shader_viewport_index_layer");
    needs
}

/// Adds a feature that no capability stands for, with the extension that brings it to an older target.
pub fn add_feature(needs: &mut Needs, feature: &str, target: TargetEnv) {
    let extension = match feature {
        "scalarBlockLayout" => Some("VK_EXT_scalar_block_layout"),
        "uniformBufferStandardLayout" => Some("VK_KHR_uniform_buffer_standard_layout"),
        "subgroupSizeControl" => Some("VK_EXT_subgroup_size_control"),
        "maintenance4" => Some("VK_KHR_maintenance4"),
        "shaderSubgroupExtendedTypes" => Some("VK_KHR_shader_subgroup_extended_types"),
        "shaderZeroInitializeWorkgroupMemory" => Some("VK_KHR_zero_initialize_workgroup_memory"),
        "shaderImageInt64Atomics" => Some("VK_EXT_shader_image_atomic_int64"),
        _ if feature.ends_with("Float16Atomics") => Some("VK_EXT_shader_atomic_float2"),
        _ if feature.contains("Float") && feature.ends_with("Atomics") => {
            Some("VK_EXT_shader_atomic_float")
        }
        _ => None,
    };
    needs.features.insert(feature.to_owned());
    let lacking = |name: &&str| {
        TABLE
            .promotions
            .get(*name)
            .is_none_or(|&version| version > target.vulkan())
    };
    needs
        .device_extensions
        .extend(extension.filter(lacking).map(str::to_owned));
}

/// The ways that the module's use points at; else the one that asks least of a device of `version`.
fn choose<'w>(
    ways: &[&'w Way],
    version: Version,
    used: &BTreeSet<String>,
    so_far: &Needs,
) -> Vec<&'w Way> {
    let name = |way: &Way| {
        way.feature
            .clone()
            .or(way.property.clone())
            .or(way.subgroup_operation.clone())
    };
    let by_use: Vec<&Way> = ways
        .iter()
        .copied()
        .filter(|way| name(way).is_some_and(|name| used.contains(&name)))
        .collect();
    if !by_use.is_empty() {
        return by_use;
    }
    let cost = |way: &&Way| {
        let in_core = way.version.is_some_and(|core| core <= version);
        let free = in_core && name(way).is_none();
        let out_of_reach = !in_core && way.extension.is_none();
        let already = way
            .feature
            .as_ref()
            .is_some_and(|feature| so_far.features.contains(feature));
        let vendor = way
            .extension
            .as_ref()
            .is_some_and(|name| !name.contains("_KHR_") && !name.contains("_EXT_"));
        (
            !free,
            out_of_reach,
            !already,
            vendor,
            name(way).is_none(),
            !in_core,
        )
    };
    ways.iter().copied().min_by_key(cost).into_iter().collect()
}

/// Features and properties that follow from what the module does, rather than from what it declares.
fn features_by_use(index: &Index) -> BTreeSet<String> {
    use Instruction::*;
    let feature = |encoded: Encoded| match encoded.decode() {
        EntryPoint {
            execution_model, ..
        } => stage_feature(index, execution_model).map(str::to_owned),
        ExecutionMode {
            mode, parameters, ..
        }
        | ExecutionModeId {
            mode, parameters, ..
        } => execution_mode(mode, parameters),
        Variable {
            storage_class: StorageClass::Workgroup,
            initializer: Some(_),
            ..
        } => Some("shaderZeroInitializeWorkgroupMemory".into()),
        AccessChain { base, indexes, .. } | InBoundsAccessChain { base, indexes, .. } => {
            dynamic_indexing(index, base, *indexes.first()?)
        }
        _ if encoded
            .opcode()
            .grammar()?
            .opname
            .starts_with("GroupNonUniform") =>
        {
            has_extended_type(index, encoded).then(|| "shaderSubgroupExtendedTypes".into())
        }
        other => atomic_feature(index, other),
    };
    index.module.instructions().filter_map(feature).collect()
}

fn stage_feature(index: &Index, model: ExecutionModel) -> Option<&'static str> {
    use ExecutionModel::*;
    match model {
        TaskEXT => Some("taskShader"),
        MeshEXT => Some("meshShader"),
        Fragment if has_writable_resource(index) => Some("fragmentStoresAndAtomics"),
        Vertex | Geometry | TessellationControl | TessellationEvaluation
            if has_writable_resource(index) =>
        {
            Some("vertexPipelineStoresAndAtomics")
        }
        _ => None,
    }
}

/// glslang declares no capability for this. It is judged on the finished module, where unrolling may have
/// made the index a constant.
fn dynamic_indexing(index: &Index, base: Id, subscript: Id) -> Option<String> {
    let (class, outer) = index.pointee(base)?;
    let inner = index.without_arrays(outer);
    if inner == outer
        || index.slot(base).is_none()
        || index.definition(subscript)?.op()?.is_constant()
    {
        return None;
    }
    let [capability, _] = indexing(index, class, inner)?;
    Some(format!("shader{capability:?}"))
}

fn execution_mode(mode: ExecutionMode, parameters: &[u32]) -> Option<String> {
    use ExecutionMode::*;
    match (mode, parameters) {
        (LocalSizeId, _) => Some("maintenance4".into()),
        (
            DenormPreserve
            | DenormFlushToZero
            | SignedZeroInfNanPreserve
            | RoundingModeRTE
            | RoundingModeRTZ,
            [width],
        ) => Some(format!("shader{mode:?}Float{width}")),
        _ => None,
    }
}

/// Whether a subgroup instruction works on 8-, 16- or 64-bit integers, or on halves.
fn has_extended_type(index: &Index, encoded: Encoded) -> bool {
    let mut extended = false;
    index.each_operand(encoded, |operand| {
        if let Operand::Id(_, id) = operand {
            let element = index.type_of(id).map(|ty| index.element_type(ty));
            extended |= element
                .is_some_and(|element| element.size() != 4 && element != ElementType::Float64);
        }
    });
    extended
}

fn atomic_feature(index: &Index, instruction: Instruction) -> Option<String> {
    let (class, ty) = index.pointee(instruction.atomic_pointer()?)?;
    let place = match class {
        StorageClass::Workgroup => "Shared",
        StorageClass::Image => "Image",
        _ => "Buffer",
    };
    let operation = match FloatAtomic::of(instruction) {
        Some(FloatAtomic::Add) => "AtomicAdd",
        Some(FloatAtomic::MinMax) => "AtomicMinMax",
        None => "Atomics",
    };
    match index.get(ty)? {
        Instruction::TypeFloat { width, .. } => {
            Some(format!("shader{place}Float{width}{operation}"))
        }
        Instruction::TypeInt { width: 64, .. } => Some(format!("shader{place}Int64Atomics")),
        _ => None,
    }
}

/// Vulkan goes by the declaration: a graphics stage's storage resource must be read-only, or have the feature.
fn has_writable_resource(index: &Index) -> bool {
    reflect(index).is_ok_and(|interface| interface.bindings.iter().any(Binding::is_writable))
}
