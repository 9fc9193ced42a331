//! Hides from SPIRV-Tools 2025.3 the instructions that it folds wrongly when their operands are constants.
//!
//! Each is disguised as a pure instruction that no valid module has, and for which there is no folding rule.

use rspirv::spirv::{Capability, GlslStd450Op as Glsl, Op};

use crate::spirv::binary::{Id, Module};
use crate::spirv::ir::{Index, Instruction, UnaryOp};

/// Pairs of an instruction and its disguise, which is valid only with a boolean result.
const UNARY: [(UnaryOp, UnaryOp); 4] = [
    // The folder takes one word for each component, whatever its width (SPIRV-Tools 6321 and 6377).
    (UnaryOp::Bitcast, UnaryOp::Any),
    // To fold `-x / c` it flips bit 31 of `c`, even in a half.
    (UnaryOp::FNegate, UnaryOp::All),
    // It makes a narrow constant even in a module that may only store such values. Only OpenCL has the disguises.
    (UnaryOp::SConvert, UnaryOp::IsFinite),
    (UnaryOp::UConvert, UnaryOp::IsNormal),
];

/// It takes any float that is not 32 bits wide for a double (SPIRV-Tools 6293 and 6297). `IMix` is reserved.
const MIX: (Glsl, Glsl) = (Glsl::FMix, Glsl::IMix);

pub fn mask(module: &Module) -> Module {
    let index = Index::new(module);
    let is_narrow = |ty: Id| (1..4).contains(&index.element_type(ty).size());
    let lacks = |wanted| {
        module
            .capabilities()
            .all(|capability| capability != Ok(wanted))
    };
    let is_only_stored = |ty: Id| match index.element_type(ty).size() {
        1 => lacks(Capability::Int8),
        2 => lacks(Capability::Int16),
        _ => false,
    };
    module.with_replaced(|encoded| match encoded.decode() {
        Instruction::Unary {
            op,
            result_type,
            result,
            operand,
        } => {
            let &(_, disguise) = UNARY.iter().find(|(faulty, _)| *faulty == op)?;
            let is_at_risk = match op {
                UnaryOp::SConvert | UnaryOp::UConvert => is_only_stored(result_type),
                _ => is_narrow(result_type) || index.type_of(operand).is_some_and(is_narrow),
            };
            is_at_risk.then_some(Instruction::Unary {
                op: disguise,
                result_type,
                result,
                operand,
            })
        }
        other => with_function(&index, other, MIX.0, MIX.1)
            .filter(|_| encoded.result_type().is_some_and(is_narrow)),
    })
}

pub fn unmask(module: &Module) -> Module {
    let index = Index::new(module);
    module.with_replaced(|encoded| match encoded.decode() {
        Instruction::Unary {
            op,
            result_type,
            result,
            operand,
        } if !index.is(result_type, Op::TypeBool) => {
            let &(op, _) = UNARY.iter().find(|(_, disguise)| *disguise == op)?;
            Some(Instruction::Unary {
                op,
                result_type,
                result,
                operand,
            })
        }
        other => with_function(&index, other, MIX.1, MIX.0),
    })
}

/// A call of `from`, as one of `to`.
fn with_function<'a>(
    index: &Index<'a>,
    call: Instruction<'a>,
    from: Glsl,
    to: Glsl,
) -> Option<Instruction<'a>> {
    let Instruction::ExtInst {
        result_type,
        result,
        set,
        operands,
        ..
    } = call
    else {
        return None;
    };
    (index.glsl_call(call)?.0 == from).then_some(Instruction::ExtInst {
        result_type,
        result,
        set,
        instruction: to as u32,
        operands,
    })
}
