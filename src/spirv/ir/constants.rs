//! Works out scalar constants, with specialisation constants at their defaults: array lengths depend on them.

use std::collections::HashMap;

use super::definitions::Definitions;
use super::instruction_set::{BinaryOp, Instruction, UnaryOp};
use crate::spirv::binary::{Id, Module};

#[derive(Clone, Copy)]
pub struct Constant {
    /// Zero-extended.
    pub bits: u64,
    width: u32,
}

impl Constant {
    pub fn signed(self) -> i64 {
        let spare = 64 - self.width;
        (self.bits << spare) as i64 >> spare
    }
}

/// Every scalar constant whose operands are known.
pub fn evaluate(module: &Module, definitions: &Definitions) -> HashMap<Id, Constant> {
    let mut known = HashMap::new();
    for encoded in module
        .globals()
        .filter(|encoded| encoded.op().is_some_and(|op| op.is_constant()))
    {
        let (Some(id), Some(ty)) = (encoded.result(), encoded.result_type()) else {
            continue;
        };
        if let Some(bits) = bits_of(encoded.decode(), definitions, &known) {
            let width = definitions.width(ty).map_or(64, |width| width.clamp(1, 64));
            known.insert(
                id,
                Constant {
                    bits: bits & u64::MAX >> (64 - width),
                    width,
                },
            );
        }
    }
    known
}

fn bits_of(
    instruction: Instruction,
    definitions: &Definitions,
    known: &HashMap<Id, Constant>,
) -> Option<u64> {
    use Instruction::*;
    let get = |id: Id| known.get(&id).copied();
    let mut buffer = Vec::new();
    Some(
        match instruction.embedded(&mut buffer).unwrap_or(instruction) {
            ConstantTrue { .. } | SpecConstantTrue { .. } => 1,
            ConstantFalse { .. } | SpecConstantFalse { .. } | ConstantNull { .. } => 0,
            Constant { value, .. } | SpecConstant { value, .. } => match *value {
                [word] => word.into(),
                [low, high] => u64::from(high) << 32 | u64::from(low),
                _ => return None,
            },
            CompositeExtract {
                composite, indexes, ..
            } => {
                let step = |id: Id, &index: &u32| match definitions.get(id)? {
                    ConstantComposite { constituents, .. }
                    | SpecConstantComposite { constituents, .. } => {
                        constituents.get(index as usize).copied()
                    }
                    _ => None,
                };
                get(indexes.iter().try_fold(composite, step)?)?.bits
            }
            Select {
                condition,
                if_true,
                if_false,
                ..
            } => {
                get(if get(condition)?.bits != 0 {
                    if_true
                } else {
                    if_false
                })?
                .bits
            }
            Unary { op, operand, .. } => unary(op, get(operand)?)?,
            Binary {
                op, left, right, ..
            } => binary(op, get(left)?, get(right)?)?,
            _ => return None,
        },
    )
}

fn unary(op: UnaryOp, operand: Constant) -> Option<u64> {
    Some(match op {
        UnaryOp::UConvert => operand.bits,
        UnaryOp::SConvert => operand.signed() as u64,
        UnaryOp::SNegate => operand.bits.wrapping_neg(),
        UnaryOp::Not => !operand.bits,
        UnaryOp::LogicalNot => operand.bits ^ 1,
        _ => return None,
    })
}

fn binary(op: BinaryOp, left: Constant, right: Constant) -> Option<u64> {
    use BinaryOp::*;
    let (a, b) = (left.bits, right.bits);
    let (signed_a, signed_b) = (left.signed(), right.signed());
    Some(match op {
        IAdd => a.wrapping_add(b),
        ISub => a.wrapping_sub(b),
        IMul => a.wrapping_mul(b),
        UDiv => a.checked_div(b)?,
        SDiv => signed_a.checked_div(signed_b)? as u64,
        UMod => a.checked_rem(b)?,
        SRem => signed_a.checked_rem(signed_b)? as u64,
        SMod => signed_a
            .checked_rem(signed_b)?
            .checked_add(signed_b)?
            .checked_rem(signed_b)? as u64,
        ShiftLeftLogical => a.checked_shl(b as u32)?,
        ShiftRightLogical => a.checked_shr(b as u32)?,
        ShiftRightArithmetic => signed_a.checked_shr(b as u32)? as u64,
        BitwiseOr | LogicalOr => a | b,
        BitwiseAnd | LogicalAnd => a & b,
        BitwiseXor => a ^ b,
        IEqual | LogicalEqual => (a == b).into(),
        INotEqual | LogicalNotEqual => (a != b).into(),
        ULessThan => (a < b).into(),
        ULessThanEqual => (a <= b).into(),
        UGreaterThan => (a > b).into(),
        UGreaterThanEqual => (a >= b).into(),
        SLessThan => (signed_a < signed_b).into(),
        SLessThanEqual => (signed_a <= signed_b).into(),
        SGreaterThan => (signed_a > signed_b).into(),
        SGreaterThanEqual => (signed_a >= signed_b).into(),
        _ => return None,
    })
}
