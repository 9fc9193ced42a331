//! Lowers the instructions that take bits as another type: casts, packing and unpacking.

use super::lowering::{Lowering, Result};
use super::steps::Register;
use crate::devices::simulator::number::{Float, FloatOp, IntegerOp, Operation, Primitive};
use crate::spirv::binary::Id;

/// A fraction that is stored as an integer of `bits` bits.
#[derive(Clone, Copy)]
pub struct Normalised {
    pub bits: u32,
    pub is_signed: bool,
}

impl Normalised {
    fn unit(self) -> f64 {
        f64::from((1u32 << (self.bits - u32::from(self.is_signed))) - 1)
    }
}

impl Lowering<'_> {
    /// The lowest part comes first.
    pub fn split(&mut self, value: Register, from: u32, to: u32) -> Vec<Register> {
        let count = self.constant(to.into());
        let part = |at: u32| {
            let offset = self.constant((at * to).into());
            self.integer(IntegerOp::UExtract, from, [value, offset, count])
        };
        (0..from / to).map(part).collect()
    }

    fn join(&mut self, parts: &[Register], from: u32) -> Register {
        let moved: Vec<_> = (0..)
            .zip(parts)
            .map(|(at, &part)| match at * from {
                0 => part,
                shift => self.with_constant(IntegerOp::ShiftLeft, 64, part, shift.into()),
            })
            .collect();
        self.fold(Operation::Integer(IntegerOp::Or, 64), &moved)
    }

    pub fn bitcast(&mut self, ty: Id, operand: Id) -> Result<Vec<Register>> {
        let (from, to) = (self.primitive_of(operand)?, self.primitive(ty)?);
        let values = self.scalars(operand)?;
        Ok(self.recast(&values, from, to))
    }

    pub fn recast(&mut self, values: &[Register], from: Primitive, to: Primitive) -> Vec<Register> {
        let mut values = values.to_vec();
        if let Primitive::Float(format) = from {
            for value in &mut values {
                *value = self.compute(Operation::Encode(format), [*value]);
            }
        }
        let (narrow, wide) = (from.bits().min(to.bits()), from.bits().max(to.bits()));
        if from.bits() > to.bits() {
            let parts = values.iter().map(|&value| self.split(value, wide, narrow));
            values = parts.collect::<Vec<_>>().concat();
        } else {
            let groups = values.chunks((wide / narrow) as usize);
            values = groups.map(|parts| self.join(parts, narrow)).collect();
        }
        if let Primitive::Float(format) = to {
            for value in &mut values {
                *value = self.compute(Operation::Decode(format), [*value]);
            }
        }
        values
    }

    pub fn pack_normalised(&mut self, operand: Id, form: Normalised) -> Result<Vec<Register>> {
        let Normalised { bits, is_signed } = form;
        let bounds = [if is_signed { -1.0 } else { 0.0 }, 1.0, form.unit()];
        let [least, most, unit] = bounds.map(|value| self.real(value));
        let parts = self.each([operand], |this, [value]| {
            let value = this.float(FloatOp::Max, Float::Single, [value, least]);
            let value = this.float(FloatOp::Min, Float::Single, [value, most]);
            let value = this.float(FloatOp::Mul, Float::Single, [value, unit]);
            let value = this.float(FloatOp::Round, Float::Single, [value]);
            this.compute(
                Operation::ToInteger {
                    to: bits,
                    is_signed,
                },
                [value],
            )
        })?;
        Ok(vec![self.join(&parts, bits)])
    }

    pub fn unpack_normalised(&mut self, operand: Id, form: Normalised) -> Result<Vec<Register>> {
        let [least, unit] = [-1.0, form.unit()].map(|value| self.real(value));
        let to_float = Operation::ToFloat {
            from: form.bits,
            to: Float::Single,
            is_signed: form.is_signed,
        };
        let packed = self.scalar(operand)?;
        let parts = self.split(packed, 32, form.bits);
        let unpack = |part| {
            let value = self.compute(to_float, [part]);
            let value = self.float(FloatOp::Div, Float::Single, [value, unit]);
            self.float(FloatOp::Max, Float::Single, [value, least])
        };
        Ok(parts.into_iter().map(unpack).collect())
    }
}
