//! The needs that follow from what a module does, rather than from what it declares.
//!
//! Each rule gives the number of its "RuntimeSpirv" VUID in the SPIR-V appendix of the Vulkan specification.

use rspirv::dr::Operand as Enumerant;
use rspirv::spirv::{Decoration, Dim, ImageOperands, Op, Scope, StorageClass};

use super::capabilities::{FloatAtomic, indexing};
use super::entry_rules::{self, keeps_special_floats};
use super::need::Need;
use crate::manifest::ElementType;
use crate::spirv::binary::{Encoded, Id, Operand};
use crate::spirv::ir::{Index, Instruction};

pub fn needs_by_use(index: &Index) -> Vec<Need> {
    let mut needs = entry_rules::needs(index);
    for encoded in index.module.instructions() {
        needs.extend(of_declaration(index, encoded.decode()));
        needs.extend(of_operation(index, encoded));
    }
    needs
}

fn of_declaration(index: &Index, instruction: Instruction) -> Option<Need> {
    use Instruction::*;
    match instruction {
        Variable {
            result,
            initializer,
            ..
        } => of_variable(index, result, initializer.is_some()),
        AccessChain { base, indexes, .. } | InBoundsAccessChain { base, indexes, .. } => {
            dynamic_indexing(index, base, *indexes.first()?)
        }
        // 10164
        TypeCooperativeMatrixKHR { scope, .. } => (index.constant(scope)
            == Some(Scope::Workgroup as u64))
        .then(|| Need::feature("cooperativeMatrixWorkgroupScope")),
        other => atomic(index, other),
    }
}

fn of_variable(index: &Index, variable: Id, is_initialised: bool) -> Option<Need> {
    let (class, outer) = index.pointee(variable)?;
    let ty = index.without_arrays(outer);
    let name = match (class, index.get(ty)?) {
        // 06372
        (StorageClass::Workgroup, _) if is_initialised => "shaderZeroInitializeWorkgroupMemory",
        // 11806
        (StorageClass::Uniform, Instruction::TypeStruct { member_types, .. })
            if index.is_decorated(ty, None, Decoration::Block)
                && index.is(*member_types.last()?, Op::TypeRuntimeArray) =>
        {
            "shaderUniformBufferUnsizedArray"
        }
        // 09558
        (
            _,
            Instruction::TypeImage {
                dim: Dim::DimSubpassData,
                ..
            },
        ) if !index.is_decorated(variable, None, Decoration::InputAttachmentIndex) => {
            "dynamicRenderingLocalRead"
        }
        _ => return None,
    };
    Some(Need::feature(name))
}

fn ids(index: &Index, encoded: Encoded) -> Vec<Id> {
    let mut ids = Vec::new();
    index.each_operand(encoded, |operand| {
        if let Operand::Id(_, id) = operand {
            ids.push(id);
        }
    });
    ids
}

fn element_of(index: &Index, value: Id) -> Option<ElementType> {
    Some(index.element_type(index.type_of(value)?))
}

fn is_constant(index: &Index, value: Id) -> bool {
    index
        .definition(value)
        .and_then(Encoded::op)
        .is_some_and(Op::is_constant)
}

fn of_operation(index: &Index, encoded: Encoded) -> Vec<Need> {
    let Some(entry) = encoded.opcode().grammar() else {
        return Vec::new();
    };
    let first = || ids(index, encoded).first().copied();
    let name = match entry.opcode {
        _ if entry.opname.starts_with("GroupNonUniform") => {
            return of_subgroup_operation(index, entry.opcode, &ids(index, encoded));
        }
        _ if entry.opname.starts_with("Image") => {
            return of_image_operation(index, encoded, entry.opname.contains("Gather"));
        }
        Op::Decorate => return of_fast_math(index, encoded),
        // 06267, 06268
        Op::ReadClockKHR
            if first().and_then(|scope| index.constant(scope)) == Some(Scope::Subgroup as u64) =>
        {
            "shaderSubgroupClock".into()
        }
        Op::ReadClockKHR => "shaderDeviceClock".into(),
        // 10773
        Op::ExtInstWithForwardRefsKHR => "shaderRelaxedExtendedInstruction".into(),
        // 10977 to 10979
        Op::FmaKHR => {
            let size = first()
                .and_then(|value| element_of(index, value))
                .map_or(4, ElementType::size);
            format!("shaderFmaFloat{}", 8 * size)
        }
        // 10824
        Op::BitCount
        | Op::BitReverse
        | Op::BitFieldInsert
        | Op::BitFieldSExtract
        | Op::BitFieldUExtract
            if first()
                .and_then(|base| element_of(index, base))
                .is_some_and(|element| element.size() != 4) =>
        {
            "maintenance9".into()
        }
        _ => return Vec::new(),
    };
    vec![Need::Feature(name)]
}

/// `operands` start with the scope, and the value follows.
fn of_subgroup_operation(index: &Index, op: Op, operands: &[Id]) -> Vec<Need> {
    let is_extended = |&value: &Id| {
        element_of(index, value)
            .is_some_and(|element| element.size() != 4 && element != ElementType::Float64)
    };
    let is_broadcast = matches!(
        op,
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast
    );
    let rules = [
        // 06275
        (
            operands.iter().any(is_extended),
            "shaderSubgroupExtendedTypes",
        ),
        // 06276, 06277
        (
            is_broadcast
                && operands
                    .get(2)
                    .is_some_and(|&lane| !is_constant(index, lane)),
            "subgroupBroadcastDynamicId",
        ),
        // 09566
        (
            op == Op::GroupNonUniformRotateKHR && operands.len() > 3,
            "shaderSubgroupRotateClustered",
        ),
    ];
    rules
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, name)| Need::feature(name))
        .collect()
}

/// 10213, 06376, 06377, 06435 and 06436.
fn of_image_operation(index: &Index, encoded: Encoded, gathers: bool) -> Vec<Need> {
    let (mut needs, mut kind, mut offsets) = (Vec::new(), ImageOperands::empty(), Vec::new());
    index.each_operand(encoded, |operand| match operand {
        Operand::Enumerant(Enumerant::ImageOperands(bit)) => kind = bit,
        Operand::Id(_, id)
            if kind.intersects(
                ImageOperands::OFFSET | ImageOperands::CONST_OFFSET | ImageOperands::CONST_OFFSETS,
            ) =>
        {
            needs.extend(
                (kind == ImageOperands::OFFSET && !gathers).then(|| Need::feature("maintenance8")),
            );
            offsets.push(id);
        }
        _ => {}
    });
    // An array of vectors is the most that an offset can be.
    for _ in 0..2 {
        let parts = |&whole: &Id| match index.get(whole) {
            Some(Instruction::ConstantComposite { constituents, .. }) => constituents.to_vec(),
            _ => vec![whole],
        };
        offsets = offsets.iter().flat_map(parts).collect();
    }
    let [least, most] = if gathers {
        ["-minTexelGatherOffset", "maxTexelGatherOffset"]
    } else {
        ["-minTexelOffset", "maxTexelOffset"]
    };
    // Every device that has offsets at all has these.
    let beyond = offsets
        .iter()
        .filter_map(|&id| index.signed_constant(id))
        .filter(|offset| !(-8..=7).contains(offset));
    needs.extend(
        beyond.map(|offset| {
            Need::Limit(if offset < 0 { least } else { most }, offset.unsigned_abs())
        }),
    );
    needs
}

/// 09560, 09562 and 09564.
fn of_fast_math(index: &Index, decoration: Encoded) -> Vec<Need> {
    let Instruction::Decorate {
        target,
        decoration: Decoration::FPFastMathMode,
        parameters: &[flags],
    } = decoration.decode()
    else {
        return Vec::new();
    };
    let operands = index
        .definition(target)
        .map(|user| ids(index, user))
        .unwrap_or_default();
    let elements = operands
        .into_iter()
        .chain([target])
        .filter_map(|value| element_of(index, value));
    elements
        .filter_map(|element| keeps_special_floats(flags, element))
        .collect()
}

/// glslang declares no capability for this. It is judged on the finished module, where unrolling may have
/// made the index a constant.
fn dynamic_indexing(index: &Index, base: Id, subscript: Id) -> Option<Need> {
    let (class, outer) = index.pointee(base)?;
    let inner = index.without_arrays(outer);
    if inner == outer || index.slot(base).is_none() || is_constant(index, subscript) {
        return None;
    }
    let [capability, _] = indexing(index, class, inner)?;
    Some(Need::Feature(format!("shader{capability:?}")))
}

/// 06278, 06279, 06284 to 06288, and 06335 to 06339.
fn atomic(index: &Index, instruction: Instruction) -> Option<Need> {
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
    Some(Need::Feature(match index.get(ty)? {
        Instruction::TypeFloat { width, .. } => format!("shader{place}Float{width}{operation}"),
        Instruction::TypeInt { width: 64, .. } => format!("shader{place}Int64Atomics"),
        _ => return None,
    }))
}
