//! Describes an entry point: its stage, its work group and the variables that pass between stages.

use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, StorageClass};

use super::error::{ReflectError, Unreflectable};
use super::layouts::Layouts;
use crate::manifest::target::Stage;
use crate::manifest::{EntryPoint, Layout, StageVariable};
use crate::spirv::binary::{Encoded, Id};
use crate::spirv::ir::{Index, Instruction};

pub fn entry_point(layouts: &Layouts, encoded: Encoded) -> Result<EntryPoint, ReflectError> {
    let unknown = || encoded.damage(Unreflectable::UnknownStage);
    let Instruction::EntryPoint {
        execution_model,
        entry_point,
        name,
        interface,
    } = encoded.decode()
    else {
        return Err(unknown());
    };
    let stage = Stage::of_model(execution_model).ok_or_else(unknown)?;
    let arrays_inputs = matches!(
        stage,
        Stage::TessellationControl | Stage::TessellationEvaluation | Stage::Geometry
    );
    let arrays_outputs = matches!(stage, Stage::TessellationControl | Stage::Mesh);
    let mut inputs = Vec::new();
    let mut outputs = Vec::new();
    for &variable in interface {
        match layouts.index.pointee(variable) {
            Some((StorageClass::Input, ty)) => {
                inputs.extend(stage_variables(layouts, variable, ty, arrays_inputs)?)
            }
            Some((StorageClass::Output, ty)) => {
                outputs.extend(stage_variables(layouts, variable, ty, arrays_outputs)?)
            }
            _ => {}
        }
    }
    for variables in [&mut inputs, &mut outputs] {
        variables.sort_by_key(|variable| (variable.location, variable.component));
    }
    let size = local_size(layouts.index, entry_point).filter(|_| stage.has_work_groups());
    Ok(EntryPoint {
        name: name.to_string(),
        stage,
        local_size: size.map(|size| size.map(|(value, _)| value)),
        local_size_ids: size.map(|size| size.map(|(_, id)| id)).unwrap_or_default(),
        inputs,
        outputs,
    })
}

/// The variable itself if it has a location, else those of its block's members that have one.
fn stage_variables(
    layouts: &Layouts,
    variable: Id,
    ty: Id,
    is_arrayed_by_stage: bool,
) -> Result<Vec<StageVariable>, ReflectError> {
    let index = layouts.index;
    let is_patch = index.is_decorated(variable, None, Decoration::Patch)
        || index.is_decorated(index.without_arrays(ty), Some(0), Decoration::Patch);
    let per_vertex = (is_arrayed_by_stage && !is_patch)
        || index.is_decorated(variable, None, Decoration::PerVertexKHR);
    let located = |id, member: Option<u32>, layout: Layout| {
        Some(StageVariable {
            location: index.decoration(id, member, Decoration::Location)?,
            component: index
                .decoration(id, member, Decoration::Component)
                .unwrap_or(0),
            per_vertex: per_vertex && member.is_none() && !layout.lengths.is_empty(),
            name: index.name(id, member),
            layout,
        })
    };
    let layout = layouts.of(ty)?;
    if let Some(whole) = located(variable, None, layout.clone()) {
        return Ok(vec![whole]);
    }
    let block = index.without_arrays(ty);
    Ok((0..)
        .zip(layout.members)
        .filter_map(|(number, member)| located(block, Some(number), member.layout))
        .collect())
}

/// Each dimension's default, and its specialisation constant.
fn local_size(index: &Index, function: Id) -> Option<[(u32, Option<u32>); 3]> {
    use Instruction::{ConstantComposite, ExecutionModeId, SpecConstantComposite};
    let constant = |id: Id| {
        (
            index.constant(id).unwrap_or(1) as u32,
            index.decoration(id, None, Decoration::SpecId),
        )
    };
    let (mut built_in, mut by_ids, mut by_literals) = (None, None, None);
    for encoded in index.module.globals() {
        match encoded.decode() {
            ConstantComposite {
                result,
                constituents: &[x, y, z],
                ..
            }
            | SpecConstantComposite {
                result,
                constituents: &[x, y, z],
                ..
            } if index.decoration(result, None, Decoration::BuiltIn)
                == Some(BuiltIn::WorkgroupSize as u32) =>
            {
                built_in.get_or_insert([x, y, z].map(constant));
            }
            ExecutionModeId {
                entry_point,
                mode: ExecutionMode::LocalSizeId,
                parameters: &[x, y, z],
            } if entry_point == function => {
                by_ids.get_or_insert([x, y, z].map(Id).map(constant));
            }
            Instruction::ExecutionMode {
                entry_point,
                mode: ExecutionMode::LocalSize,
                parameters: &[x, y, z],
            } if entry_point == function => {
                by_literals.get_or_insert([x, y, z].map(|size| (size, None)));
            }
            _ => {}
        }
    }
    // The built-in constant overrides both execution modes.
    built_in.or(by_ids).or(by_literals)
}
