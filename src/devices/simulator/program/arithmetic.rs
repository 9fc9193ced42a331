//! Lowers the instructions that work on numbers, component by component.

use super::lowering::{Lowering, Result};
use super::steps::Register;
use crate::devices::simulator::number::{
    Float, FloatOp, IntegerOp, Operation, Primitive, Relation,
};
use crate::devices::simulator::unsupported::Unsupported;
use crate::spirv::binary::{Id, Opcode};
use crate::spirv::ir::{BinaryOp, UnaryOp};

const LESS: u8 = Relation::LESS;
const EQUAL: u8 = Relation::EQUAL;
const GREATER: u8 = Relation::GREATER;
const UNORDERED: u8 = Relation::UNORDERED;

/// The operation, and whether its operands change places.
fn on_integers(op: BinaryOp) -> Option<(IntegerOp, bool)> {
    use BinaryOp as B;
    use IntegerOp::*;
    Some(match op {
        B::IAdd => (Add, false),
        B::ISub => (Sub, false),
        B::IMul => (Mul, false),
        B::UDiv => (UDiv, false),
        B::SDiv => (SDiv, false),
        B::UMod => (UMod, false),
        B::SRem => (SRem, false),
        B::SMod => (SMod, false),
        B::ShiftLeftLogical => (ShiftLeft, false),
        B::ShiftRightLogical => (UShiftRight, false),
        B::ShiftRightArithmetic => (SShiftRight, false),
        B::BitwiseAnd | B::LogicalAnd => (And, false),
        B::BitwiseOr | B::LogicalOr => (Or, false),
        B::BitwiseXor => (Xor, false),
        B::IEqual | B::LogicalEqual => (Equal, false),
        B::INotEqual | B::LogicalNotEqual => (NotEqual, false),
        B::ULessThan => (ULess, false),
        B::ULessThanEqual => (ULessOrEqual, false),
        B::SLessThan => (SLess, false),
        B::SLessThanEqual => (SLessOrEqual, false),
        B::UGreaterThan => (ULess, true),
        B::UGreaterThanEqual => (ULessOrEqual, true),
        B::SGreaterThan => (SLess, true),
        B::SGreaterThanEqual => (SLessOrEqual, true),
        _ => return None,
    })
}

fn on_floats(op: BinaryOp) -> Option<FloatOp> {
    Some(match op {
        BinaryOp::FAdd => FloatOp::Add,
        BinaryOp::FSub => FloatOp::Sub,
        BinaryOp::FMul | BinaryOp::VectorTimesScalar | BinaryOp::MatrixTimesScalar => FloatOp::Mul,
        BinaryOp::FDiv => FloatOp::Div,
        BinaryOp::FRem => FloatOp::Rem,
        BinaryOp::FMod => FloatOp::Mod,
        _ => return None,
    })
}

fn relation(op: BinaryOp) -> Option<u8> {
    use BinaryOp::*;
    Some(match op {
        FOrdEqual => EQUAL,
        FOrdNotEqual | LessOrGreater => LESS | GREATER,
        FOrdLessThan => LESS,
        FOrdGreaterThan => GREATER,
        FOrdLessThanEqual => LESS | EQUAL,
        FOrdGreaterThanEqual => GREATER | EQUAL,
        FUnordEqual => UNORDERED | EQUAL,
        FUnordNotEqual => UNORDERED | LESS | GREATER,
        FUnordLessThan => UNORDERED | LESS,
        FUnordGreaterThan => UNORDERED | GREATER,
        FUnordLessThanEqual => UNORDERED | LESS | EQUAL,
        FUnordGreaterThanEqual => UNORDERED | GREATER | EQUAL,
        Ordered => LESS | EQUAL | GREATER,
        Unordered => UNORDERED,
        _ => return None,
    })
}

impl Lowering<'_> {
    pub fn compare(&mut self, relation: u8, a: Register, b: Register) -> Register {
        self.compute(Operation::Compare(Relation(relation)), [a, b])
    }

    pub fn mapped<const N: usize>(
        &mut self,
        operation: Operation,
        operands: [Id; N],
    ) -> Result<Vec<Register>> {
        self.each(operands, |this, row| this.compute(operation, row))
    }

    pub fn binary(&mut self, op: BinaryOp, ty: Id, left: Id, right: Id) -> Result<Vec<Register>> {
        let primitive = self.primitive_of(left)?;
        let bits = primitive.bits();
        // A cooperative matrix of integers is scaled by this instruction too.
        let scales_integers =
            op == BinaryOp::MatrixTimesScalar && matches!(primitive, Primitive::Integer(_));
        if let Some((op, swaps)) = on_integers(if scales_integers { BinaryOp::IMul } else { op }) {
            let operands = if swaps { [right, left] } else { [left, right] };
            return self.mapped(Operation::Integer(op, bits), operands);
        }
        if let Some(op) = on_floats(op) {
            return self.mapped(Operation::Float(op, self.rounding(ty)?), [left, right]);
        }
        if let Some(relation) = relation(op) {
            return self.mapped(Operation::Compare(Relation(relation)), [left, right]);
        }
        let (low, high) = match op {
            BinaryOp::IAddCarry => (IntegerOp::Add, None),
            BinaryOp::ISubBorrow => (IntegerOp::Sub, None),
            BinaryOp::UMulExtended => (IntegerOp::Mul, Some(IntegerOp::UMulHigh)),
            BinaryOp::SMulExtended => (IntegerOp::Mul, Some(IntegerOp::SMulHigh)),
            _ => return self.product(op, ty, left, right),
        };
        let (mut lows, mut highs) = (Vec::new(), Vec::new());
        for [a, b] in self.zipped([left, right])? {
            let result = self.integer(low, bits, [a, b]);
            lows.push(result);
            highs.push(match (high, low) {
                (Some(high), _) => self.integer(high, bits, [a, b]),
                (None, IntegerOp::Add) => self.integer(IntegerOp::ULess, bits, [result, a]),
                (None, _) => self.integer(IntegerOp::ULess, bits, [a, b]),
            });
        }
        Ok([lows, highs].concat())
    }

    pub fn unary(&mut self, op: UnaryOp, ty: Id, operand: Id) -> Result<Vec<Register>> {
        use UnaryOp::*;
        let (from, to) = (
            self.primitive_of(operand)?.bits(),
            self.primitive(ty)?.bits(),
        );
        let is_signed = matches!(op, ConvertFToS | ConvertSToF | SConvert);
        let operation = match op {
            ConvertFToU | ConvertFToS => Operation::ToInteger { to, is_signed },
            ConvertSToF | ConvertUToF => Operation::ToFloat {
                from,
                to: self.rounding(ty)?,
                is_signed,
            },
            FConvert => return self.convert_floats(ty, operand),
            FNegate => Operation::Negate,
            BitReverse => Operation::Integer(IntegerOp::BitReverse, from),
            BitCount => Operation::Integer(IntegerOp::BitCount, from),
            UConvert | SConvert | ConvertPtrToU | ConvertUToPtr => {
                return self.each([operand], |this, [a]| this.resize(a, from, to, is_signed));
            }
            Bitcast => return self.bitcast(ty, operand),
            Any | All => {
                let op = if op == Any {
                    IntegerOp::Or
                } else {
                    IntegerOp::And
                };
                let values = self.scalars(operand)?;
                return Ok(vec![self.fold(Operation::Integer(op, 1), &values)]);
            }
            DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse
            | FwidthCoarse => return self.derivative(op, ty, operand),
            _ => {
                let values = self.scalars(operand)?;
                return values.iter().map(|&a| self.composed(op, from, a)).collect();
            }
        };
        self.mapped(operation, [operand])
    }

    /// The unary operations that are made of others.
    fn composed(&mut self, op: UnaryOp, bits: u32, a: Register) -> Result<Register> {
        Ok(match op {
            UnaryOp::SNegate => self.with_constant(IntegerOp::Mul, bits, a, u64::MAX),
            UnaryOp::Not | UnaryOp::LogicalNot => {
                self.with_constant(IntegerOp::Xor, bits, a, u64::MAX)
            }
            UnaryOp::IsNan => self.compare(UNORDERED, a, a),
            UnaryOp::IsInf => {
                let size = self.compute(Operation::Absolute, [a]);
                let infinity = self.real(f64::INFINITY);
                self.compare(EQUAL, size, infinity)
            }
            UnaryOp::QuantizeToF16 => {
                let half = self.float(FloatOp::Convert, Float::Half, [a]);
                let size = self.compute(Operation::Absolute, [half]);
                let least_normal = self.real(1.0 / 16384.0);
                let is_subnormal = self.compare(LESS, size, least_normal);
                let signed_zero = self.with_constant(IntegerOp::And, 64, half, 1 << 63);
                self.select(is_subnormal, signed_zero, half)
            }
            _ => return Err(Unsupported::Instruction(Opcode(op as u16))),
        })
    }

    pub fn bit_field(&mut self, op: IntegerOp, ty: Id, operands: [Id; 3]) -> Result<Vec<Register>> {
        self.mapped(Operation::Integer(op, self.primitive(ty)?.bits()), operands)
    }

    pub fn bit_field_insert(&mut self, ty: Id, operands: [Id; 4]) -> Result<Vec<Register>> {
        let bits = self.primitive(ty)?.bits();
        self.each(operands, |this, [base, insert, offset, count]| {
            let ones = this.constant(u64::MAX);
            let field = this.integer(IntegerOp::Deposit, bits, [ones, offset, count]);
            let rest = this.with_constant(IntegerOp::Xor, bits, field, u64::MAX);
            let kept = this.integer(IntegerOp::And, bits, [base, rest]);
            let moved = this.integer(IntegerOp::Deposit, bits, [insert, offset, count]);
            this.integer(IntegerOp::Or, bits, [kept, moved])
        })
    }

    /// Each operand comes with whether it is signed. An accumulator saturates.
    pub fn integer_dot(
        &mut self,
        ty: Id,
        operands: [(Id, bool); 2],
        accumulator: Option<Id>,
    ) -> Result<Vec<Register>> {
        let to = self.primitive(ty)?.bits();
        let mut sides = Vec::new();
        for (id, is_signed) in operands {
            let (values, bits) = (self.scalars(id)?, self.primitive_of(id)?.bits());
            let (values, from) = match values[..] {
                [packed] => (self.split(packed, bits, 8), 8),
                _ => (values.to_vec(), bits),
            };
            let widened = values.iter().map(|&a| self.resize(a, from, to, is_signed));
            sides.push(widened.collect::<Vec<_>>());
        }
        let products: Vec<_> = (sides[0].iter().zip(&sides[1]))
            .map(|(&a, &b)| self.integer(IntegerOp::Mul, to, [a, b]))
            .collect();
        let sum = self.fold(Operation::Integer(IntegerOp::Add, to), &products);
        let Some(accumulator) = accumulator else {
            return Ok(vec![sum]);
        };
        let add = if operands[0].1 {
            IntegerOp::SAddSaturating
        } else {
            IntegerOp::UAddSaturating
        };
        let accumulator = self.scalar(accumulator)?;
        Ok(vec![self.integer(add, to, [sum, accumulator])])
    }
}
