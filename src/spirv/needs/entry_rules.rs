//! The needs that follow from a module's stages and execution modes. The numbers are as in `rules.rs`.

use std::collections::{BTreeMap, BTreeSet};

use rspirv::spirv::{
    Capability, ExecutionMode as Mode, ExecutionModel as Model, FPFastMathMode, Op, StorageClass,
};

use super::block_layout::BlockLayout;
use super::need::Need;
use crate::manifest::target::{Stage, Version};
use crate::manifest::{Binding, ElementType};
use crate::spirv::binary::Id;
use crate::spirv::ir::{Index, Instruction};
use crate::spirv::reflect::{packed_size_of, reflect};

pub fn needs(index: &Index) -> Vec<Need> {
    let mut needs = Vec::new();
    for entry in index.module.every_global(Op::EntryPoint) {
        let Instruction::EntryPoint {
            execution_model: model,
            entry_point: function,
            ..
        } = entry
        else {
            continue;
        };
        let modes = modes_of(index, function);
        needs.extend(of_stage(index, model));
        needs.extend(
            modes
                .iter()
                .filter_map(|&(mode, parameters)| of_mode(index, model, mode, parameters)),
        );
        needs.extend(independence(
            "denormBehaviorIndependence",
            [Mode::DenormPreserve, Mode::DenormFlushToZero],
            &modes,
        ));
        needs.extend(independence(
            "roundingModeIndependence",
            [Mode::RoundingModeRTE, Mode::RoundingModeRTZ],
            &modes,
        ));
    }
    if BlockLayout::is_scalar_in_workgroup(index) {
        needs.push(Need::feature(
            "workgroupMemoryExplicitLayoutScalarBlockLayout",
        ));
    }
    needs
}

fn modes_of<'a>(index: &Index<'a>, function: Id) -> Vec<(Mode, &'a [u32])> {
    let own = |instruction| match instruction {
        Instruction::ExecutionMode {
            entry_point,
            mode,
            parameters,
        }
        | Instruction::ExecutionModeId {
            entry_point,
            mode,
            parameters,
        } => (entry_point == function).then_some((mode, parameters)),
        _ => None,
    };
    let all = [Op::ExecutionMode, Op::ExecutionModeId]
        .into_iter()
        .flat_map(|op| index.module.every_global(op));
    all.filter_map(own).collect()
}

fn of_stage(index: &Index, model: Model) -> Vec<Need> {
    let mut needs = Vec::new();
    let declares = |wanted| {
        index
            .module
            .capabilities()
            .any(|declared| declared == Ok(wanted))
    };
    // Vulkan goes by the declaration: a storage resource must be read-only, or have the feature.
    let can_store = || {
        reflect(index).is_ok_and(|interface| interface.bindings.iter().any(Binding::is_writable))
    };
    match model {
        Model::TaskEXT => {
            let payloads = index
                .module
                .every_global(Op::Variable)
                .filter_map(|variable| match variable {
                    Instruction::Variable {
                        result,
                        storage_class: StorageClass::TaskPayloadWorkgroupEXT,
                        ..
                    } => packed_size_of(index, index.pointee(result)?.1),
                    _ => None,
                });
            // 08758
            needs.extend([
                Need::feature("taskShader"),
                Need::Limit("maxTaskPayloadSize", payloads.map(u64::from).sum()),
            ]);
        }
        Model::MeshEXT => needs.push(Need::feature("meshShader")),
        // 06340, 06341
        Model::Fragment if can_store() => needs.push(Need::feature("fragmentStoresAndAtomics")),
        Model::Vertex
        | Model::Geometry
        | Model::TessellationControl
        | Model::TessellationEvaluation
            if can_store() =>
        {
            needs.push(Need::feature("vertexPipelineStoresAndAtomics"))
        }
        _ => {}
    }
    // 06342
    if declares(Capability::GroupNonUniformQuad)
        && !matches!(model, Model::Fragment | Model::GLCompute)
    {
        needs.push(Need::property("quadOperationsInAllStages"));
    }
    // 06322, 08985
    if (declares(Capability::CooperativeMatrixKHR) || declares(Capability::CooperativeMatrixNV))
        && let Some(stage) = Stage::of_model(model).filter(|&stage| stage != Stage::Compute)
    {
        needs.push(Need::Property(format!(
            "cooperativeMatrixSupportedStages:{stage}"
        )));
    }
    // 10770
    if declares(Capability::CooperativeMatrixKHR) && index.module.version() < Version(1, 6) {
        needs.push(Need::feature("computeFullSubgroups"));
    }
    // 06325
    if declares(Capability::InterpolationFunction) {
        needs.push(Need::property("shaderSampleRateInterpolationFunctions"));
    }
    needs
}

fn of_mode(index: &Index, model: Model, mode: Mode, parameters: &[u32]) -> Option<Need> {
    use Mode::*;
    Some(match (mode, parameters, model) {
        // 06434
        (LocalSizeId, ..) => Need::feature("maintenance4"),
        // 06293 to 06307
        (
            DenormPreserve
            | DenormFlushToZero
            | SignedZeroInfNanPreserve
            | RoundingModeRTE
            | RoundingModeRTZ,
            [width],
            _,
        ) => Need::Property(format!("shader{mode:?}Float{width}")),
        // 09559, 09561, 09563
        (FPFastMathDefault, &[ty, flags], _) => keeps_special_floats(
            index.constant(Id(flags))? as u32,
            index.element_type(Id(ty)),
        )?,
        // 06379
        (SubgroupUniformControlFlowKHR, ..) => Need::feature("shaderSubgroupUniformControlFlow"),
        (MaximallyReconvergesKHR, ..) => Need::feature("shaderMaximalReconvergence"),
        // 06767 to 06773
        (
            EarlyAndLateFragmentTestsAMD
            | StencilRefUnchangedFrontAMD
            | StencilRefUnchangedBackAMD
            | StencilRefGreaterFrontAMD
            | StencilRefGreaterBackAMD
            | StencilRefLessFrontAMD
            | StencilRefLessBackAMD,
            ..,
        ) => Need::feature("shaderEarlyAndLateFragmentTests"),
        // 10153
        (DerivativeGroupLinearKHR | DerivativeGroupQuadsKHR, ..) if model != Model::GLCompute => {
            Need::property("meshAndTaskShaderDerivatives")
        }
        // 06326, 06327
        (Isolines, ..) => Need::property("tessellationIsolines"),
        (PointMode, ..) => Need::property("tessellationPointMode"),
        // 07113 to 07116
        (OutputVertices, &[count], Model::MeshEXT | Model::MeshNV) => {
            Need::Limit("maxMeshOutputVertices", count.into())
        }
        (OutputPrimitivesEXT, &[count], _) => Need::Limit("maxMeshOutputPrimitives", count.into()),
        // These three are rules for making a pipeline.
        (OutputVertices, &[count], Model::Geometry) => {
            Need::Limit("maxGeometryOutputVertices", count.into())
        }
        (OutputVertices, &[count], _) => Need::Limit("maxTessellationPatchSize", count.into()),
        (Invocations, &[count], _) => Need::Limit("maxGeometryShaderInvocations", count.into()),
        _ => return None,
    })
}

/// What it takes to work on `element` under the fast-math `flags`.
pub fn keeps_special_floats(flags: u32, element: ElementType) -> Option<Need> {
    use ElementType::{Float16, Float32, Float64};
    let waived = FPFastMathMode::NSZ | FPFastMathMode::NOT_INF | FPFastMathMode::NOT_NAN;
    (flags & waived.bits() != waived.bits() && matches!(element, Float16 | Float32 | Float64)).then(
        || {
            Need::Property(format!(
                "shaderSignedZeroInfNanPreserveFloat{}",
                8 * element.size()
            ))
        },
    )
}

/// 06289 to 06292: whether floats of different widths have different ones of the two `rivals`.
fn independence(property: &str, rivals: [Mode; 2], modes: &[(Mode, &[u32])]) -> Option<Need> {
    let chosen = modes.iter().filter(|(mode, _)| rivals.contains(mode));
    let by_width = BTreeMap::from_iter(
        chosen.filter_map(|&(mode, parameters)| Some((*parameters.first()?, mode))),
    );
    let differ = |widths: &[u32]| {
        BTreeSet::from_iter(widths.iter().filter_map(|width| by_width.get(width))).len() > 1
    };
    let level = if differ(&[16, 64]) {
        "ALL"
    } else {
        "32_BIT_ONLY"
    };
    differ(&[16, 32, 64]).then(|| Need::Property(format!("{property}:{level}")))
}
