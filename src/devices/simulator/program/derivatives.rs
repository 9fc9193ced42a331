//! Lowers derivatives. Each four lanes are a square of pixels, row by row.

use rspirv::spirv::GlslStd450Op;

use super::lowering::{Lowering, Result};
use super::steps::{Across, Action, Register};
use crate::devices::simulator::number::{Float, FloatOp, IntegerOp, Operation};
use crate::spirv::binary::Id;
use crate::spirv::ir::UnaryOp;

/// The bit of a lane's number that says where it lies along each axis.
const X: u64 = 1;
const Y: u64 = 2;

impl Lowering<'_> {
    fn slope(&mut self, format: Float, value: Register, axis: u64, is_coarse: bool) -> Register {
        let (lane, cleared) = (self.lane(), if is_coarse { X | Y } else { axis });
        let near = self.with_constant(IntegerOp::And, 32, lane, !cleared);
        let far = self.with_constant(IntegerOp::Or, 32, near, axis);
        let ends =
            [far, near].map(|from| self.make(Action::Subgroup(Across::Neighbour), &[value, from]));
        self.float(FloatOp::Sub, format, ends)
    }

    pub fn derivative(&mut self, op: UnaryOp, ty: Id, operand: Id) -> Result<Vec<Register>> {
        use UnaryOp::*;
        let format = self.rounding(ty)?;
        self.emit(Action::WholeQuad { is_sample: false }, &[], &[]);
        let is_coarse = matches!(op, DPdxCoarse | DPdyCoarse | FwidthCoarse);
        self.each([operand], |this, [value]| match op {
            DPdx | DPdxFine | DPdxCoarse => this.slope(format, value, X, is_coarse),
            DPdy | DPdyFine | DPdyCoarse => this.slope(format, value, Y, is_coarse),
            _ => {
                let sizes = [X, Y].map(|axis| {
                    let slope = this.slope(format, value, axis, is_coarse);
                    this.compute(Operation::Absolute, [slope])
                });
                this.float(FloatOp::Add, format, sizes)
            }
        })
    }

    /// A pixel has one sample, at its centre. From there an offset follows the slopes.
    pub fn interpolate_at(
        &mut self,
        function: GlslStd450Op,
        ty: Id,
        input: Id,
        place: Option<Id>,
    ) -> Result<Vec<Register>> {
        let mut values = self
            .pointer(input)
            .and_then(|pointer| self.load(&pointer))?;
        if let (GlslStd450Op::InterpolateAtOffset, Some(offset)) = (function, place) {
            let (format, offset) = (self.rounding(ty)?, self.array::<2>(offset)?);
            for value in &mut values {
                let slopes = [X, Y].map(|axis| self.slope(format, *value, axis, false));
                let change = self.dot(format, &slopes, &offset);
                *value = self.float(FloatOp::Add, format, [*value, change]);
            }
        }
        Ok(values)
    }
}
