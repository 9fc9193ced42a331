//! Works out scalar constants, with specialisation constants at their defaults: array lengths depend on them.

use rspirv::spirv::Op;

use super::{Index, Instruction};

/// The bits that `at` defines, zero-extended, if it is a scalar constant whose operands are known.
pub fn evaluate(at: &Instruction, index: &Index) -> Option<u64> {
    let bits = match at.op()? {
        Op::ConstantTrue | Op::SpecConstantTrue => 1,
        Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull => 0,
        Op::Constant | Op::SpecConstant => u64::from(at.word(2)) | u64::from(at.word(3)) << 32,
        Op::SpecConstantOp => operation(at, index)?,
        _ => return None,
    };
    Some(bits & (u64::MAX >> (64 - width(index.definition(at.word(0))?))))
}

fn width(ty: &Instruction) -> u32 {
    if ty.is(Op::TypeInt) || ty.is(Op::TypeFloat) { ty.word(1).clamp(1, 64) } else { 64 }
}

/// The constant `id` as a signed number.
pub fn signed(index: &Index, id: u32) -> Option<i64> {
    let spare = 64 - width(index.type_of(id)?);
    Some((index.constant(id)? << spare) as i64 >> spare)
}

fn operation(at: &Instruction, index: &Index) -> Option<u64> {
    let u = |n: usize| index.constant(at.word(3 + n));
    let s = |n: usize| signed(index, at.word(3 + n));
    Some(match Op::from_u32(at.word(2))? {
        Op::CompositeExtract => {
            let step = |id: u32, &part: &u32| Some(index.definition(id)?.word(2 + part as usize));
            index.constant(at.words_from(4).iter().try_fold(at.word(3), step)?)?
        }
        Op::UConvert => u(0)?,
        Op::SConvert => s(0)? as u64,
        Op::SNegate => u(0)?.wrapping_neg(),
        Op::Not => !u(0)?,
        Op::LogicalNot => u(0)? ^ 1,
        Op::IAdd => u(0)?.wrapping_add(u(1)?),
        Op::ISub => u(0)?.wrapping_sub(u(1)?),
        Op::IMul => u(0)?.wrapping_mul(u(1)?),
        Op::UDiv => u(0)?.checked_div(u(1)?)?,
        Op::SDiv => s(0)?.checked_div(s(1)?)? as u64,
        Op::UMod => u(0)?.checked_rem(u(1)?)?,
        Op::SRem => s(0)?.checked_rem(s(1)?)? as u64,
        Op::SMod => s(0)?.checked_rem(s(1)?)?.checked_add(s(1)?)?.checked_rem(s(1)?)? as u64,
        Op::ShiftLeftLogical => u(0)?.checked_shl(u(1)? as u32)?,
        Op::ShiftRightLogical => u(0)?.checked_shr(u(1)? as u32)?,
        Op::ShiftRightArithmetic => s(0)?.checked_shr(u(1)? as u32)? as u64,
        Op::BitwiseOr | Op::LogicalOr => u(0)? | u(1)?,
        Op::BitwiseAnd | Op::LogicalAnd => u(0)? & u(1)?,
        Op::BitwiseXor => u(0)? ^ u(1)?,
        Op::Select => u(if u(0)? != 0 { 1 } else { 2 })?,
        Op::IEqual | Op::LogicalEqual => (u(0)? == u(1)?).into(),
        Op::INotEqual | Op::LogicalNotEqual => (u(0)? != u(1)?).into(),
        Op::ULessThan => (u(0)? < u(1)?).into(),
        Op::ULessThanEqual => (u(0)? <= u(1)?).into(),
        Op::UGreaterThan => (u(0)? > u(1)?).into(),
        Op::UGreaterThanEqual => (u(0)? >= u(1)?).into(),
        Op::SLessThan => (s(0)? < s(1)?).into(),
        Op::SLessThanEqual => (s(0)? <= s(1)?).into(),
        Op::SGreaterThan => (s(0)? > s(1)?).into(),
        Op::SGreaterThanEqual => (s(0)? >= s(1)?).into(),
        _ => return None,
    })
}
