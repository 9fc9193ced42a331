//! Works out what constants decide. Specialisation constants stay open, and so does whatever is undefined.

use rspirv::spirv::Op;

use super::emitter::Emitter;
use super::floats;
use crate::spirv::binary::Id;
use crate::spirv::ir::{BinaryOp, Instruction, Integer, UnaryOp};
use crate::spirv::optimiser::ssa::Ssa;

/// Whether the operands of an operation on integers or booleans may change places and be grouped at will.
fn is_associative(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(
        op,
        IAdd | IMul | BitwiseAnd | BitwiseOr | BitwiseXor | LogicalAnd | LogicalOr
    )
}

/// Whether the operation gives zero for a left operand of zero, wherever it is defined.
fn keeps_zero(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(
        op,
        UDiv | SDiv
            | UMod
            | SRem
            | SMod
            | ShiftLeftLogical
            | ShiftRightLogical
            | ShiftRightArithmetic
    )
}

impl Emitter<'_, '_> {
    /// Gives a value that can stand for a pure instruction, if there is a simpler one.
    pub fn fold(&mut self, instruction: Instruction) -> Option<Id> {
        use Instruction::*;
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
                condition,
                if_true,
                if_false,
                ..
            } => match self.truth(condition) {
                Some(true) => Some(if_true),
                Some(false) => Some(if_false),
                None => (if_true == if_false).then_some(if_true),
            },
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
                indexes: &[position],
                ..
            } if self.ssa.shape(result_type).is_vector() => {
                Some(self.insert(result_type, composite, position, object))
            }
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
                let position = self
                    .ssa
                    .index_below(index, self.ssa.component_count(vector)?)?;
                Some(self.extract(result_type, vector, position))
            }
            ExtInst {
                result_type,
                operands,
                ..
            } if operands.iter().all(|&it| self.ssa.is_constant(it)) => {
                let (function, _) = self.ssa.index.glsl_call(instruction)?;
                self.ssa.constant(result_type, |ssa, position| {
                    let arguments = operands.iter().map(|&it| ssa.component(it, position));
                    let arguments = arguments.collect::<Option<Vec<_>>>()?;
                    Integer::call(function, &arguments).map(Integer::unsigned)
                })
            }
            _ => None,
        }
    }

    fn fold_unary(&mut self, op: UnaryOp, ty: Id, operand: Id) -> Option<Id> {
        let ssa = &mut *self.ssa;
        if !ssa.is_constant(operand) {
            let inverse = match op {
                UnaryOp::Bitcast => Op::Bitcast,
                UnaryOp::LogicalNot => Op::LogicalNot,
                _ => return None,
            };
            let Instruction::Unary { operand: inner, .. } = ssa.made_by(inverse, operand)? else {
                return None;
            };
            return (ssa.type_of(inner) == Some(ty)).then_some(inner);
        }
        let from = ssa.number(ssa.type_of(operand)?)?;
        let to = ssa.number(ty)?;
        let count = ssa.component_count(operand)?;
        ssa.constant(ty, |ssa, position| {
            let component = |position| ssa.component(operand, position);
            match op {
                UnaryOp::Any | UnaryOp::All => {
                    let combine = if op == UnaryOp::Any {
                        BinaryOp::LogicalOr
                    } else {
                        BinaryOp::LogicalAnd
                    };
                    let all = (1..count)
                        .try_fold(component(0)?, |all, at| all.binary(combine, component(at)?));
                    all.map(Integer::unsigned)
                }
                _ if from.is_float() || to.is_float() => {
                    floats::unary(op, component(position)?, from, to)
                }
                _ => component(position)?
                    .unary(op, to.width())
                    .map(Integer::unsigned),
            }
        })
    }

    fn fold_binary(&mut self, op: BinaryOp, ty: Id, left: Id, right: Id) -> Option<Id> {
        if matches!(op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr) {
            let is_neutral = |value| value == (op == BinaryOp::LogicalAnd);
            for (known, other) in [(left, right), (right, left)] {
                if let Some(value) = self.truth(known) {
                    return if is_neutral(value) {
                        Some(other)
                    } else {
                        self.ssa.constant(ty, |_, _| Some(value.into()))
                    };
                }
            }
        }
        match [left, right].map(|operand| self.ssa.is_constant(operand)) {
            [true, true] => of_constants(self.ssa, op, ty, left, right),
            [false, true] => self.with_constant(op, ty, left, right),
            // The constant goes to the right, so that equal sums are written alike.
            [true, false] if is_associative(op) => {
                let simpler = self.with_constant(op, ty, right, left);
                Some(simpler.unwrap_or_else(|| self.binary(op, ty, right, left)))
            }
            [true, false] if keeps_zero(op) && self.ssa.common_component(left)?.unsigned() == 0 => {
                self.ssa.constant(ty, |_, _| Some(0))
            }
            [false, false] if left == right => of_equals(self.ssa, op, ty, left),
            _ => None,
        }
    }

    fn binary(&mut self, op: BinaryOp, result_type: Id, left: Id, right: Id) -> Id {
        self.emit(|result| Instruction::Binary {
            op,
            result_type,
            result,
            left,
            right,
        })
    }

    /// Simplifies an operation on integers whose right operand is constant.
    fn with_constant(&mut self, op: BinaryOp, ty: Id, other: Id, constant: Id) -> Option<Id> {
        use BinaryOp::*;
        let ssa = &mut *self.ssa;
        let result = match (op, ssa.common_component(constant)?.signed()) {
            (IAdd | ISub | BitwiseOr | BitwiseXor, 0)
            | (ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic, 0)
            | (IMul | UDiv | SDiv, 1)
            | (BitwiseAnd, -1) => return (ssa.type_of(other) == Some(ty)).then_some(other),
            (IMul | BitwiseAnd | ULessThan, 0) | (UMod | SMod | SRem, 1) => 0,
            (BitwiseOr, -1) | (UGreaterThanEqual, 0) => u64::MAX,
            _ => return self.regrouped(op, ty, other, constant),
        };
        ssa.constant(ty, |_, _| Some(result))
    }

    /// Turns `(x + a) + b` into `x + (a + b)`, and does the like for the other associative operations.
    fn regrouped(&mut self, op: BinaryOp, ty: Id, other: Id, constant: Id) -> Option<Id> {
        let earlier = self
            .ssa
            .definition(other)
            .filter(|it| it.opcode().0 == op as u16);
        let Instruction::Binary { left, right, .. } =
            earlier.filter(|_| is_associative(op))?.decode()
        else {
            return None;
        };
        let both = of_constants(self.ssa, op, ty, right, constant)?;
        let simpler = self.with_constant(op, ty, left, both);
        Some(simpler.unwrap_or_else(|| self.binary(op, ty, left, both)))
    }
}

fn of_constants(ssa: &mut Ssa, op: BinaryOp, ty: Id, left: Id, right: Id) -> Option<Id> {
    let number = ssa.number(ssa.type_of(left)?)?;
    ssa.constant(ty, |ssa, position| {
        let a = ssa.component(left, position)?;
        let b = ssa.component(right, position)?;
        match number.is_float() {
            true => floats::binary(op, a, b, number.width()),
            false => a.binary(op, b).map(Integer::unsigned),
        }
    })
}

/// Simplifies an operation on integers that takes one value twice.
fn of_equals(ssa: &mut Ssa, op: BinaryOp, ty: Id, operand: Id) -> Option<Id> {
    use BinaryOp::*;
    let result = match op {
        BitwiseAnd | BitwiseOr | LogicalAnd | LogicalOr => {
            return (ssa.type_of(operand) == Some(ty)).then_some(operand);
        }
        ISub | BitwiseXor | INotEqual | ULessThan | UGreaterThan | SLessThan | SGreaterThan => 0,
        IEqual | ULessThanEqual | UGreaterThanEqual | SLessThanEqual | SGreaterThanEqual => 1,
        _ => return None,
    };
    ssa.constant(ty, |_, _| Some(result))
}
