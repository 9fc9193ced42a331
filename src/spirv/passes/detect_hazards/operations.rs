//! Notes operands for which an operation's result is undefined, or up to the device.

use std::collections::BTreeSet;

use half::f16;
use rspirv::spirv::GlslStd450Op as Glsl;

use super::hazard::Hazard;
use super::recorder::Recorder;
use crate::manifest::ElementType;
use crate::spirv::analysis::Uses;
use crate::spirv::binary::{Encoded, Id};
use crate::spirv::ir::{BinaryOp, Index, Instruction, UnaryOp};

/// Emits the checks for `instruction`. `None` when an operand is of a kind that cannot be checked.
pub fn check<'a>(recorder: &mut Recorder<'a>, instruction: Instruction<'a>) -> Option<()> {
    use BinaryOp::*;
    let index = recorder.index;
    let width = |value: Id| Some(index.element_type(index.type_of(value)?).size() * 8);
    match instruction {
        Instruction::Binary {
            op, left, right, ..
        } => match op {
            SDiv | UDiv | UMod => note_if(recorder, Hazard::DivisionByZero, right, IEqual, 0.0),
            SMod | SRem => {
                note_if(recorder, Hazard::DivisionByZero, right, IEqual, 0.0)?;
                note_if(recorder, Hazard::NegativeRemainder, left, SLessThan, 0.0)?;
                note_if(recorder, Hazard::NegativeRemainder, right, SLessThan, 0.0)
            }
            FDiv | FMod | FRem => note_if(recorder, Hazard::FloatDomain, right, FUnordEqual, 0.0),
            ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => note_if(
                recorder,
                Hazard::Shift,
                right,
                UGreaterThanEqual,
                width(left)?.into(),
            ),
            _ => None,
        },
        Instruction::BitFieldSExtract {
            base,
            offset,
            count,
            ..
        }
        | Instruction::BitFieldUExtract {
            base,
            offset,
            count,
            ..
        }
        | Instruction::BitFieldInsert {
            base,
            offset,
            count,
            ..
        } => {
            let start = *recorder.as_words(offset).first()?;
            let count = *recorder.as_words(count).first()?;
            let end = recorder.compute(IAdd, start, count);
            let width = recorder.editor.uint(width(base)?);
            for bit in [start, end] {
                let past = recorder.test(UGreaterThan, bit, width);
                recorder.note_if(Hazard::Shift, past);
            }
            Some(())
        }
        Instruction::Unary {
            op: op @ (UnaryOp::ConvertFToS | UnaryOp::ConvertFToU),
            result,
            operand,
            ..
        } => {
            let is_signed = op == UnaryOp::ConvertFToS;
            // From 2^24 on, how a 32-bit float was rounded shows in the integer.
            let exact_bits = if width(operand)? == 64 { 53 } else { 24 };
            let top = 2f64.powi((width(result)? as i32 - i32::from(is_signed)).min(exact_bits));
            note_if(
                recorder,
                Hazard::Conversion,
                operand,
                FUnordGreaterThanEqual,
                top,
            )?;
            note_if(
                recorder,
                Hazard::Conversion,
                operand,
                FOrdLessThan,
                if is_signed { -top } else { 0.0 },
            )
        }
        _ => check_function(recorder, instruction),
    }
}

fn check_function<'a>(recorder: &mut Recorder<'a>, call: Instruction<'a>) -> Option<()> {
    use BinaryOp::*;
    let Instruction::ExtInst {
        result_type, set, ..
    } = call
    else {
        return None;
    };
    let domain = Hazard::FloatDomain;
    match recorder.index.glsl_call(call)? {
        (Glsl::Sqrt, &[x]) => note_if(recorder, domain, x, FUnordLessThan, 0.0),
        (Glsl::InverseSqrt | Glsl::Log | Glsl::Log2 | Glsl::Pow, &[x, ..]) => {
            note_if(recorder, domain, x, FUnordLessThanEqual, 0.0)
        }
        (Glsl::Acosh, &[x]) => note_if(recorder, domain, x, FUnordLessThan, 1.0),
        (Glsl::Asin | Glsl::Acos | Glsl::Atanh, &[x]) => {
            note_if(recorder, domain, x, FUnordLessThan, -1.0)?;
            note_if(recorder, domain, x, FUnordGreaterThan, 1.0)
        }
        (Glsl::FClamp, &[_, low, high]) | (Glsl::SmoothStep, &[low, high, _]) => {
            let (_, components) = recorder.index.components(result_type);
            let crossed = recorder.test_any(FUnordGreaterThan, components, low, high);
            recorder.note_if(domain, crossed);
            Some(())
        }
        (Glsl::Round, operands) => {
            let instruction = Glsl::Fract as u32;
            let fraction = recorder.editor.define(|result| Instruction::ExtInst {
                result_type,
                result,
                set,
                instruction,
                operands,
            });
            note_typed_if(
                recorder,
                Hazard::RoundingTie,
                (fraction, result_type),
                FOrdEqual,
                0.5,
            )
        }
        _ => None,
    }
}

/// Notes `hazard` when any component of `value` stands in the relation `op` to `limit`.
fn note_if(
    recorder: &mut Recorder,
    hazard: Hazard,
    value: Id,
    op: BinaryOp,
    limit: f64,
) -> Option<()> {
    note_typed_if(
        recorder,
        hazard,
        (value, recorder.index.type_of(value)?),
        op,
        limit,
    )
}

fn note_typed_if(
    recorder: &mut Recorder,
    hazard: Hazard,
    (value, ty): (Id, Id),
    op: BinaryOp,
    limit: f64,
) -> Option<()> {
    use ElementType::*;
    let element = recorder.index.element_type(ty);
    let bits = match element {
        Float16 => f16::from_f64(limit).to_bits().into(),
        Float32 => (limit as f32).to_bits().into(),
        Float64 => limit.to_bits(),
        Int8 | Int16 | Int32 | Int64 | Uint8 | Uint16 | Uint32 | Uint64 => limit as u64,
        _ => return None,
    };
    let (scalar, components) = recorder.index.components(ty);
    let mut limit = recorder.editor.number(scalar, element.size() * 8, bits);
    if components > 1 {
        limit = recorder.editor.repeated(ty, limit, components.min(16));
    }
    let holds = recorder.test_any(op, components, value, limit);
    recorder.note_if(hazard, holds);
    Some(())
}

/// The offsets of the instructions that depend on a division by a specialisation constant of zero.
pub fn after_constant_division_by_zero(index: &Index) -> BTreeSet<usize> {
    use BinaryOp::{SDiv, SMod, SRem, UDiv, UMod};
    let divides_by_zero = |encoded: &Encoded| {
        matches!(
            encoded.decode().embedded(&mut Vec::new()),
            Some(Instruction::Binary { op: SDiv | UDiv | SMod | SRem | UMod, right, .. }) if index.constant(right) == Some(0)
        )
    };
    let divisions: Vec<Encoded> = index.module.globals().filter(divides_by_zero).collect();
    if divisions.is_empty() {
        return BTreeSet::new();
    }
    Uses::of(index).dependents(divisions, |user| {
        user.op().is_some_and(|op| op.is_constant())
    })
}
