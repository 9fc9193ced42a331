//! Works out what constants decide. Specialisation constants stay open, and so does whatever is undefined.
//!
//! A float is folded only if the result is exact and no operand is subnormal, so that no rounding mode or float
//! control could give another.

use rspirv::spirv::GlslStd450Op;

use super::builder::Builder;
use super::code::{Code, NO_ID};
use crate::manifest::ElementType;
use crate::spirv::binary::Id;
use crate::spirv::ir::{BinaryOp, Instruction, UnaryOp};

#[derive(Clone, Copy)]
struct Scalar {
    /// With nothing above `width`.
    bits: u64,
    width: u32,
    is_float: bool,
}

impl Scalar {
    fn signed(self) -> i64 {
        (self.bits << (64 - self.width)) as i64 >> (64 - self.width)
    }

    fn float(self) -> Option<f64> {
        let value = f32::from_bits(self.bits as u32);
        (self.is_float && value.is_normal()).then_some(value.into())
    }
}

fn exact_float(value: f64) -> Option<u64> {
    let narrow = value as f32;
    (narrow.is_normal() && f64::from(narrow) == value).then_some(narrow.to_bits().into())
}

fn unary(op: UnaryOp, a: Scalar) -> Option<u64> {
    let of_integer = |value: i128| {
        if value == 0 {
            Some(0)
        } else {
            exact_float(value as f64).filter(|_| value.abs() < 1 << 53)
        }
    };
    match op {
        UnaryOp::UConvert | UnaryOp::Bitcast => Some(a.bits),
        UnaryOp::SConvert => Some(a.signed() as u64),
        UnaryOp::SNegate => Some(a.bits.wrapping_neg()),
        UnaryOp::Not | UnaryOp::LogicalNot => Some(!a.bits),
        UnaryOp::ConvertSToF => of_integer(a.signed().into()),
        UnaryOp::ConvertUToF => of_integer(a.bits.into()),
        UnaryOp::FNegate => exact_float(-a.float()?),
        _ => None,
    }
}

fn binary(op: BinaryOp, a: Scalar, b: Scalar) -> Option<u64> {
    use BinaryOp::*;
    let (x, y, shift) = (
        a.signed(),
        b.signed(),
        (b.bits < u64::from(a.width)).then_some(b.bits),
    );
    // An `f64` holds a sum exactly if taking either term away gives the other.
    let sum = |a: f64, b: f64| exact_float(a + b).filter(|_| a + b - a == b && a + b - b == a);
    Some(match op {
        IAdd => a.bits.wrapping_add(b.bits),
        ISub => a.bits.wrapping_sub(b.bits),
        IMul => a.bits.wrapping_mul(b.bits),
        UDiv => a.bits.checked_div(b.bits)?,
        UMod => a.bits.checked_rem(b.bits)?,
        SDiv if y != 0 && y != -1 => (x / y) as u64,
        SMod | SRem if x >= 0 && y > 0 => (x % y) as u64,
        ShiftLeftLogical => a.bits << shift?,
        ShiftRightLogical => a.bits >> shift?,
        ShiftRightArithmetic => (x >> shift?) as u64,
        BitwiseAnd | LogicalAnd => a.bits & b.bits,
        BitwiseOr | LogicalOr => a.bits | b.bits,
        BitwiseXor | LogicalNotEqual => a.bits ^ b.bits,
        IEqual | LogicalEqual => (x == y).into(),
        INotEqual => (x != y).into(),
        ULessThan => (a.bits < b.bits).into(),
        ULessThanEqual => (a.bits <= b.bits).into(),
        UGreaterThan => (a.bits > b.bits).into(),
        UGreaterThanEqual => (a.bits >= b.bits).into(),
        SLessThan => (x < y).into(),
        SLessThanEqual => (x <= y).into(),
        SGreaterThan => (x > y).into(),
        SGreaterThanEqual => (x >= y).into(),
        FAdd => sum(a.float()?, b.float()?)?,
        FSub => sum(a.float()?, -b.float()?)?,
        FMul => exact_float(a.float()? * b.float()?)?,
        _ => return None,
    })
}

fn extreme(op: GlslStd450Op, a: Scalar, b: Scalar) -> Option<u64> {
    match op {
        GlslStd450Op::UMin => Some(a.bits.min(b.bits)),
        GlslStd450Op::UMax => Some(a.bits.max(b.bits)),
        GlslStd450Op::SMin => Some(a.signed().min(b.signed()) as u64),
        GlslStd450Op::SMax => Some(a.signed().max(b.signed()) as u64),
        _ => None,
    }
}

impl Code<'_> {
    /// The width of the types that are folded, and whether they are floats. A module that only stores narrower
    /// ones may not have constants of them.
    fn format(&self, ty: Id) -> Option<(u32, bool)> {
        match self.get(self.index.components(ty).0)? {
            Instruction::TypeBool { .. } => Some((1, false)),
            Instruction::TypeInt {
                width: width @ (32 | 64),
                ..
            } => Some((width, false)),
            _ => (self.index.element_type(ty) == ElementType::Float32).then_some((32, true)),
        }
    }

    fn scalar(&self, id: Id) -> Option<Scalar> {
        let (bits, (width, is_float)) = (self.bits(id)?, self.format(self.type_of(id))?);
        Some(Scalar {
            bits,
            width,
            is_float,
        })
    }

    fn component(&self, id: Id, at: u32) -> Option<Scalar> {
        self.scalar(id).or_else(|| match self.get(id)? {
            Instruction::ConstantComposite { constituents, .. } => {
                self.scalar(*constituents.get(at as usize)?)
            }
            _ => None,
        })
    }

    /// The value of an integer or a boolean, or that of all the components of a vector.
    fn uniform(&self, id: Id) -> Option<Scalar> {
        let first = self.component(id, 0).filter(|first| !first.is_float)?;
        let mut rest = 1..self.width(id)?;
        rest.all(|at| {
            self.component(id, at)
                .is_some_and(|other| other.bits == first.bits)
        })
        .then_some(first)
    }

    fn constant(&mut self, ty: Id, component: impl Fn(&Self, u32) -> Option<u64>) -> Option<Id> {
        let ((result_type, count), (width, _), result) =
            (self.index.components(ty), self.format(ty)?, NO_ID);
        let all: Vec<u64> = (0..count)
            .map(|at| component(self, at))
            .collect::<Option<_>>()?;
        let declare = |bits: u64| match width {
            1 => self.boolean(bits & 1 != 0),
            _ => self.declare(Instruction::Constant {
                result_type,
                result,
                value: &[bits as u32, (bits >> 32) as u32][..width as usize / 32],
            }),
        };
        match Vec::from_iter(all.into_iter().map(declare))[..] {
            [only] => Some(only),
            ref constituents => Some(self.declare(Instruction::ConstantComposite {
                result_type: ty,
                result,
                constituents,
            })),
        }
    }
}

impl Builder<'_, '_> {
    /// A value that can stand for a pure instruction, if there is a simpler one.
    pub fn fold(&mut self, instruction: Instruction) -> Option<Id> {
        use Instruction::*;
        let code = &mut *self.code;
        match instruction {
            CopyObject { operand, .. } => Some(operand),
            Unary {
                op,
                result_type,
                operand,
                ..
            } => self.fold_unary(op, result_type, operand),
            Binary {
                op,
                result_type,
                left,
                right,
                ..
            } => self.fold_binary(op, result_type, left, right),
            Select {
                if_true, if_false, ..
            } if if_true == if_false => Some(if_true),
            Select {
                condition,
                if_true,
                if_false,
                ..
            } => Some(if code.uniform(condition)?.bits != 0 {
                if_true
            } else {
                if_false
            }),
            CompositeConstruct {
                result_type,
                constituents,
                ..
            } => Some(self.construct(result_type, constituents)),
            CompositeExtract {
                composite, indexes, ..
            } => self.extract_along(composite, indexes),
            CompositeInsert {
                result_type,
                object,
                composite,
                indexes: &[at],
                ..
            } if code.is_vector(result_type) => Some(self.insert(composite, at, object)),
            VectorShuffle {
                result_type,
                vector_1,
                vector_2,
                components,
                ..
            } => self.shuffle(result_type, [vector_1, vector_2], components),
            VectorExtractDynamic {
                result_type,
                vector,
                index,
                ..
            } => {
                let at = code
                    .bits(index)
                    .filter(|&at| at < u64::from(code.index.components(code.type_of(vector)).1))?;
                Some(self.extract(result_type, vector, at as u32))
            }
            ExtInst {
                result_type,
                operands: &[a, b],
                ..
            } => {
                let (op, _) = code.index.glsl_call(instruction)?;
                code.constant(result_type, |code, at| {
                    extreme(op, code.component(a, at)?, code.component(b, at)?)
                })
            }
            _ => None,
        }
    }

    fn fold_unary(&mut self, op: UnaryOp, ty: Id, operand: Id) -> Option<Id> {
        let code = &mut *self.code;
        match (op, code.get(operand)?) {
            (
                UnaryOp::Bitcast,
                Instruction::Unary {
                    op: UnaryOp::Bitcast,
                    operand,
                    ..
                },
            ) if code.type_of(operand) == ty => Some(operand),
            (
                UnaryOp::LogicalNot,
                Instruction::Unary {
                    op: UnaryOp::LogicalNot,
                    operand,
                    ..
                },
            ) => Some(operand),
            _ => {
                let (width, is_float) = code.format(ty).filter(|_| code.is_constant(operand))?;
                // Not every host keeps the bits of a NaN.
                let is_kept = |a: &Scalar| {
                    op != UnaryOp::Bitcast
                        || (a.width == width
                            && (!is_float || f32::from_bits(a.bits as u32).is_normal()))
                };
                code.constant(ty, |code, at| {
                    unary(op, code.component(operand, at).filter(is_kept)?)
                })
            }
        }
    }

    fn fold_binary(&mut self, op: BinaryOp, ty: Id, left: Id, right: Id) -> Option<Id> {
        use BinaryOp::*;
        let code = &mut *self.code;
        let (other, constant) = match [left, right].map(|operand| code.is_constant(operand)) {
            [true, true] => {
                return code.constant(ty, |code, at| {
                    binary(op, code.component(left, at)?, code.component(right, at)?)
                });
            }
            [false, true] => (left, right),
            [true, false]
                if matches!(
                    op,
                    IAdd | IMul | BitwiseAnd | BitwiseOr | BitwiseXor | LogicalAnd | LogicalOr
                ) =>
            {
                (right, left)
            }
            _ => return None,
        };
        let value = code.uniform(constant)?;
        let same = match (op, value.signed()) {
            (
                IAdd | ISub | BitwiseOr | BitwiseXor | LogicalOr | ShiftLeftLogical
                | ShiftRightLogical | ShiftRightArithmetic,
                0,
            )
            | (IMul | UDiv | SDiv, 1)
            | (BitwiseAnd | LogicalAnd, -1) => other,
            (IMul | BitwiseAnd | LogicalAnd, 0) | (BitwiseOr | LogicalOr, -1) => constant,
            (IAdd, _) => {
                let Instruction::Binary {
                    op: IAdd,
                    left,
                    right: earlier,
                    ..
                } = code.get(other)?
                else {
                    return None;
                };
                let right = code.constant(ty, |code, at| {
                    binary(IAdd, code.component(earlier, at)?, value)
                })?;
                return Some(self.emit(Instruction::Binary {
                    op,
                    result_type: ty,
                    result: NO_ID,
                    left,
                    right,
                }));
            }
            _ => return None,
        };
        (code.type_of(same) == ty).then_some(same)
    }
}
