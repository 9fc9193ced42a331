//! The twin's checks on single instructions: indexes, divisors, shifts, conversions and domains.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::hazard::Hazard;
use super::twin::Twin;
use super::usage;
use crate::runner::data::{Number, Scalar};
use crate::spirv::Instruction;

/// An index from which a byte offset can wrap round, even where access is robust.
const FAR_INDEX: u32 = 1 << 26;

/// A scalar or vector type of numbers.
#[derive(Clone, Copy)]
struct Numeric {
    id: u32,
    scalar_id: u32,
    scalar: Scalar,
    lanes: u32,
}

impl Twin<'_> {
    /// Emits the checks for `at`, and may replace its operands with harmless ones. `None` when an
    /// operand is of a kind that cannot be checked.
    pub(super) fn check(&mut self, at: &Instruction, operands: &mut [u32]) -> Option<()> {
        use Op::*;
        match at.op()? {
            AccessChain | InBoundsAccessChain => self.access_chain(operands),
            VectorExtractDynamic | VectorInsertDynamic => {
                let lanes = self.numeric(at.word(2))?.lanes;
                let length = self.edit.uint(lanes);
                self.bound(operands.last_mut()?, length, Hazard::IndexOutOfRange)
            }
            op @ (SDiv | UDiv | SMod | SRem | UMod) => {
                self.flag_if(Hazard::DivisionByZero, at.word(3), IEqual, 0.0)?;
                if matches!(op, SMod | SRem) {
                    self.flag_if(Hazard::NegativeRemainder, at.word(2), SLessThan, 0.0)?;
                    self.flag_if(Hazard::NegativeRemainder, at.word(3), SLessThan, 0.0)?;
                }
                Some(())
            }
            FDiv | FMod | FRem => self.flag_if(Hazard::FloatDomain, at.word(3), FUnordEqual, 0.0),
            ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => {
                let width = self.numeric(at.word(2))?.scalar.size() * 8;
                self.flag_if(Hazard::Shift, at.word(3), UGreaterThanEqual, width as f64)
            }
            BitFieldSExtract | BitFieldUExtract | BitFieldInsert => {
                let width = self.numeric(at.word(2))?.scalar.size() as u32 * 8;
                let &[offset, count] = operands.last_chunk()?;
                let parts = [*self.as_words(offset).first()?, *self.as_words(count).first()?];
                let (end, width) = (self.edit.word(IAdd, &parts), self.edit.uint(width));
                for value in [parts[0], end] {
                    let past = self.test(UGreaterThan, 1, &[value, width]);
                    self.flag(Hazard::Shift, 1, past);
                }
                Some(())
            }
            op @ (ConvertFToS | ConvertFToU) => {
                let bits = self.numeric(at.word(1))?.scalar.size() as i32 * 8;
                // From 2^24 on, how a 32-bit float was rounded shows in the integer.
                let exact = if self.numeric(at.word(2))?.scalar.size() == 8 { 53 } else { 24 };
                let top = 2f64.powi((bits - i32::from(op == ConvertFToS)).min(exact));
                self.flag_if(Hazard::Conversion, at.word(2), FUnordGreaterThanEqual, top)?;
                self.flag_if(
                    Hazard::Conversion,
                    at.word(2),
                    FOrdLessThan,
                    if op == ConvertFToS { -top } else { 0.0 },
                )
            }
            ExtInst if self.index.definition(at.word(2))?.string(1) == "GLSL.std.450" => self.function(at),
            _ => None,
        }
    }

    fn function(&mut self, at: &Instruction) -> Option<()> {
        use Op::*;
        let (x, domain) = (at.word(4), Hazard::FloatDomain);
        match Glsl::from_u32(at.word(3))? {
            Glsl::Sqrt => self.flag_if(domain, x, FUnordLessThan, 0.0),
            Glsl::InverseSqrt | Glsl::Log | Glsl::Log2 | Glsl::Pow => {
                self.flag_if(domain, x, FUnordLessThanEqual, 0.0)
            }
            Glsl::Acosh => self.flag_if(domain, x, FUnordLessThan, 1.0),
            Glsl::Asin | Glsl::Acos | Glsl::Atanh => {
                self.flag_if(domain, x, FUnordLessThan, -1.0)?;
                self.flag_if(domain, x, FUnordGreaterThan, 1.0)
            }
            Glsl::FClamp | Glsl::SmoothStep => {
                let low = if at.word(3) == Glsl::FClamp as u32 { 5 } else { 4 };
                let lanes = self.numeric(x)?.lanes;
                let crossed = self.test(FUnordGreaterThan, lanes, &[at.word(low), at.word(low + 1)]);
                self.flag(domain, lanes, crossed);
                Some(())
            }
            Glsl::Round => {
                let ty = self.numeric(x)?;
                let fraction = self.edit.value(ExtInst, ty.id, &[at.word(2), Glsl::Fract as u32, x]);
                self.flag_typed(Hazard::RoundingTie, fraction, ty, FOrdEqual, 0.5);
                Some(())
            }
            _ => None,
        }
    }

    fn access_chain(&mut self, operands: &mut [u32]) -> Option<()> {
        let (index, base) = (self.index, operands[2]);
        let mut ty = index.pointee(base)?.1;
        for step in 3..operands.len() {
            let constant = index.defined_as(operands[step], Op::Constant).map(|at| at.word(2));
            let length = match ty.op()? {
                Op::TypeStruct => {
                    ty = index.inner_type(ty, 1 + constant? as usize)?;
                    continue;
                }
                Op::TypeArray => index.defined_as(ty.word(2), Op::Constant).map(|at| at.word(2)),
                Op::TypeVector | Op::TypeMatrix => Some(ty.word(2)),
                Op::TypeRuntimeArray if step == 3 && usage::slot(index, base).is_some() => {
                    Some(crate::runner::plan::OPEN_DESCRIPTORS)
                }
                Op::TypeRuntimeArray => None,
                _ => return None,
            };
            match (length, constant) {
                (Some(length), Some(constant)) if constant < length => {}
                (Some(length), _) => {
                    let length = self.edit.uint(length);
                    self.bound(&mut operands[step], length, Hazard::IndexOutOfRange)?;
                }
                (None, _) if ty.is(Op::TypeArray) => {
                    let length = *self.as_words(ty.word(2)).first()?;
                    self.bound(&mut operands[step], length, Hazard::IndexOutOfRange)?;
                }
                (None, _) => {
                    let member =
                        index.constant(operands[step - 1]).filter(|_| step == 4 && !self.options.robust);
                    let length = match member {
                        Some(member) => self.edit.word(Op::ArrayLength, &[base, member as u32]),
                        None => self.edit.uint(FAR_INDEX),
                    };
                    // The index stays, so that the twin reads what the module reads.
                    self.bound(&mut { operands[step] }, length, Hazard::OutOfBounds)?;
                }
            }
            ty = index.inner_type(ty, 1)?;
        }
        Some(())
    }

    /// Notes an index that is not below `length`, and makes it 0 so that the twin itself is safe.
    fn bound(&mut self, index: &mut u32, length: u32, hazard: Hazard) -> Option<()> {
        let (word, zero) = (*self.as_words(*index).first()?, self.edit.uint(0));
        let outside = self.test(Op::UGreaterThanEqual, 1, &[word, length]);
        self.flag(hazard, 1, outside);
        *index = self.edit.word(Op::Select, &[outside, zero, word]);
        Some(())
    }

    /// The components of an integer value, each as a 32-bit word.
    pub(super) fn as_words(&mut self, id: u32) -> Vec<u32> {
        let Some(ty) = self.numeric(id) else { return Vec::new() };
        let component = |lane| {
            let part = if ty.lanes == 1 {
                id
            } else {
                self.edit.value(Op::CompositeExtract, ty.scalar_id, &[id, lane])
            };
            match ty.scalar {
                Scalar::Uint(4) => part,
                Scalar::Int(4) => self.edit.word(Op::Bitcast, &[part]),
                Scalar::Int(_) => self.edit.word(Op::SConvert, &[part]),
                _ => self.edit.word(Op::UConvert, &[part]),
            }
        };
        (0..ty.lanes).map(component).collect()
    }

    fn numeric(&self, value: u32) -> Option<Numeric> {
        let ty = self.index.type_of(value)?;
        let (inner, lanes) =
            if ty.is(Op::TypeVector) { (self.index.inner_type(ty, 1)?, ty.word(2)) } else { (ty, 1) };
        let plain = inner.is(Op::TypeInt) || (inner.is(Op::TypeFloat) && inner.operands.len() == 2);
        let scalar = Scalar::of(self.index.element_type(inner));
        plain.then_some(Numeric { id: ty.word(0), scalar_id: inner.word(0), scalar, lanes })
    }

    /// Notes `hazard` when `value` stands in the relation `op` to `limit`.
    fn flag_if(&mut self, hazard: Hazard, value: u32, op: Op, limit: f64) -> Option<()> {
        self.flag_typed(hazard, value, self.numeric(value)?, op, limit);
        Some(())
    }

    fn flag_typed(&mut self, hazard: Hazard, value: u32, ty: Numeric, op: Op, limit: f64) {
        let mut bytes = [0; 8];
        ty.scalar.write(Number::Float(limit), &mut bytes);
        let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        let words: Vec<u32> = words.take(ty.scalar.size().div_ceil(4)).collect();
        let mut limit = self.edit.constant(Op::Constant, ty.scalar_id, &words);
        if ty.lanes > 1 {
            limit = self.edit.constant(Op::ConstantComposite, ty.id, &vec![limit; ty.lanes.min(16) as usize]);
        }
        let condition = self.test(op, ty.lanes, &[value, limit]);
        self.flag(hazard, ty.lanes, condition);
    }
}
