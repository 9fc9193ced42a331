//! Gathers a module's entry points, variables and constants into its interface.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use rspirv::spirv::{Decoration, Op, StorageClass};
use serde_json::Value;

use super::bindings::{binding, join_image_and_sampler};
use super::entry_points::entry_point;
use super::error::{ReflectError, Unreflectable};
use super::layouts::{Layouts, aligned, packed_size};
use crate::manifest::{
    Binding, CooperativeMatrix, ElementType, Interface, MatrixRole, SpecConstant,
};
use crate::spirv::binary::Id;
use crate::spirv::ir::{Index, Instruction, Slot};

/// The interface as it would be with only the variables that `keeps` takes.
pub fn with_variables(
    index: &Index,
    keeps: &dyn Fn(Id) -> bool,
) -> Result<Interface, ReflectError> {
    let layouts = Layouts::new(index);
    let mut interface = Interface::default();
    let mut bindings: BTreeMap<Slot, Binding> = BTreeMap::new();
    let mut spec_constants = BTreeMap::new();
    let mut matrices = BTreeSet::new();
    for encoded in index.module.globals() {
        match encoded.decode() {
            _ if encoded.is(Op::EntryPoint) => {
                interface.entry_points.push(entry_point(&layouts, encoded)?)
            }
            Instruction::SpecConstant { result, .. }
            | Instruction::SpecConstantTrue { result, .. }
            | Instruction::SpecConstantFalse { result, .. } => {
                if let Some(constant) = spec_constant(index, result) {
                    // A local size's id may stand twice, once without a name.
                    let known = spec_constants
                        .entry(constant.id)
                        .or_insert_with(|| constant.clone());
                    if known.name.is_empty() {
                        *known = constant;
                    }
                }
            }
            Instruction::DecorationGroup { .. } => {
                return Err(encoded.damage(Unreflectable::DecorationGroup));
            }
            matrix @ Instruction::TypeCooperativeMatrixKHR { .. } => {
                matrices.extend(cooperative_matrix(index, matrix))
            }
            Instruction::Variable { result, .. } if keeps(result) => match index.pointee(result) {
                Some((StorageClass::PushConstant, ty)) => {
                    let layout = layouts.of(ty)?;
                    if layout.size() > interface.push_constant_size {
                        interface.push_constant_size = layout.size();
                        interface.push_constants = layout.members;
                    }
                }
                Some((StorageClass::Workgroup, ty)) => {
                    interface.shared_memory_size =
                        shared_memory_with(&layouts, interface.shared_memory_size, ty)?;
                }
                _ => {
                    let Some(binding) = binding(&layouts, encoded)? else {
                        continue;
                    };
                    match bindings.entry((binding.set, binding.binding)) {
                        Entry::Occupied(mut first) => first.get_mut().aliases.push(binding),
                        Entry::Vacant(slot) => _ = slot.insert(binding),
                    }
                }
            },
            _ => {}
        }
    }
    for entry in &interface.entry_points {
        for (id, axis) in entry.local_size_ids.iter().zip(["x", "y", "z"]) {
            let unnamed = id
                .and_then(|id| spec_constants.get_mut(&id))
                .filter(|found| found.name.is_empty());
            if let Some(constant) = unnamed {
                constant.name = format!("local_size_{axis}");
            }
        }
    }
    // A `VkPushConstantRange` is whole words.
    interface.push_constant_size = aligned(interface.push_constant_size, 4);
    interface.bindings = bindings.into_values().map(join_image_and_sampler).collect();
    interface.spec_constants = spec_constants.into_values().collect();
    interface.cooperative_matrices = matrices.into_iter().collect();
    Ok(interface)
}

/// The bytes of work group memory once a variable of `ty` joins those that take `total`.
fn shared_memory_with(layouts: &Layouts, total: u32, ty: Id) -> Result<u32, ReflectError> {
    let layout = layouts.of(ty)?;
    // Explicitly laid out blocks all start at offset 0.
    if layouts.index.is_decorated(ty, None, Decoration::Block) {
        return Ok(total.max(layout.size()));
    }
    let (size, alignment) = packed_size(&layout);
    Ok(aligned(total, alignment).saturating_add(size))
}

fn spec_constant(index: &Index, result: Id) -> Option<SpecConstant> {
    use ElementType::*;
    let id = index.decoration(result, None, Decoration::SpecId)?;
    let element = index.element_type(index.type_of(result)?);
    let bits = index.constant(result)?;
    // Through the shortest text, so that a default of 0.1 is not written as 0.10000000149.
    let float = |text: String| match text.parse().ok().and_then(serde_json::Number::from_f64) {
        Some(number) => Value::Number(number),
        None => Value::String(text.to_lowercase()),
    };
    let default = match element {
        Bool => Value::Bool(bits != 0),
        Int8 | Int16 | Int32 | Int64 => index.signed_constant(result)?.into(),
        Float16 => float(half::f16::from_bits(bits as u16).to_string()),
        Bfloat16 => float(half::bf16::from_bits(bits as u16).to_string()),
        Float32 => float(f32::from_bits(bits as u32).to_string()),
        Float64 => float(f64::from_bits(bits).to_string()),
        _ => bits.into(),
    };
    Some(SpecConstant {
        id,
        name: index.name(result, None),
        element,
        default,
    })
}

fn cooperative_matrix(index: &Index, ty: Instruction) -> Option<CooperativeMatrix> {
    let Instruction::TypeCooperativeMatrixKHR {
        component_type,
        scope,
        rows,
        columns,
        role,
        ..
    } = ty
    else {
        return None;
    };
    let value = |id| index.constant(id).map(|value| value as u32);
    Some(CooperativeMatrix {
        role: *MatrixRole::ALL.get(value(role)? as usize)?,
        element: index.element_type(component_type),
        rows: value(rows)?,
        columns: value(columns)?,
        scope: value(scope)?,
    })
}
