//! Sends each type and instruction of a single vendor to what lowers it.

use rspirv::spirv::TensorClampMode;

use super::functions::Inliner;
use super::lowering::{Lowering, Result};
use super::steps::Register;
use super::types::Form;
use crate::devices::simulator::number::{Float, FloatOp, IntegerOp, Primitive};
use crate::spirv::binary::{Encoded, Id};
use crate::spirv::ir::Vendor;

const MOST_DIMENSIONS: usize = 5;

impl Lowering<'_> {
    pub fn vendor_type(&mut self, instruction: Vendor) -> Result<Form> {
        Ok(match instruction {
            Vendor::TypeSmallFloat { exponent, fraction } => {
                Form::Scalar(Primitive::Float(match (exponent, fraction) {
                    (2, 1) => Float::E2M1,
                    (2, _) => Float::E2M3,
                    _ => Float::E3M2,
                }))
            }
            Vendor::TypeTensorLayout {
                dimensions,
                clamp_mode,
            } => {
                let dimensions = self.number(dimensions)? as usize;
                let clamp_mode = TensorClampMode::from_u32(self.number(clamp_mode)?);
                self.expect((1..=MOST_DIMENSIONS).contains(&dimensions).then_some(()))?;
                Form::TensorLayout {
                    dimensions,
                    clamp_mode: self.expect(clamp_mode)?,
                }
            }
            Vendor::TypeTensorView {
                has_dimensions,
                permutation,
            } => {
                let axes = permutation
                    .iter()
                    .map(|&axis| Ok(self.number(Id(axis))? as usize));
                let permutation = axes.collect::<Result<Vec<_>>>()?;
                let is_sound = (1..=MOST_DIMENSIONS).contains(&permutation.len())
                    && permutation.iter().all(|&axis| axis < permutation.len());
                self.expect(is_sound.then_some(()))?;
                Form::TensorView {
                    has_dimensions: self.number(has_dimensions)? != 0,
                    permutation,
                }
            }
            _ => return Err(self.malformed()),
        })
    }

    fn bitcast_extract(&mut self, ty: Id, base: Id, offset: Id) -> Result<Vec<Register>> {
        let from = self.primitive_of(base)?;
        let to = self.primitive(ty)?;
        let count = self.constant(to.bits().into());
        self.each([base, offset], |this, [base, offset]| {
            let whole = this.recast(&[base], from, Primitive::Integer(from.bits()))[0];
            let field = this.integer(IntegerOp::UExtract, from.bits(), [whole, offset, count]);
            this.recast(&[field], Primitive::Integer(to.bits()), to)[0]
        })
    }

    fn mixed_dot(&mut self, ty: Id, vectors: [Id; 2], accumulator: Id) -> Result<Vec<Register>> {
        let format = self.rounding(ty)?;
        let mut sum = self.scalar(accumulator)?;
        for [a, b] in self.zipped(vectors)? {
            sum = self.float(FloatOp::Fma, format, [a, b, sum]);
        }
        Ok(vec![sum])
    }
}

impl Inliner<'_> {
    pub fn vendor(&mut self, encoded: Encoded, instruction: Vendor) -> Result {
        if let Vendor::StoreTensor(tensor) = instruction {
            return self.store_tensor(tensor);
        }
        let lowering = &mut self.lowering;
        let (ty, id) = lowering.expect(encoded.result_type().zip(encoded.result()))?;
        let scalars = match instruction {
            Vendor::BitcastExtract { base, offset } => {
                lowering.bitcast_extract(ty, base, offset)?
            }
            Vendor::MixedDot {
                left,
                right,
                accumulator,
            } => lowering.mixed_dot(ty, [left, right], accumulator)?,
            Vendor::CreateTensor => lowering.create_tensor(ty)?,
            Vendor::ChangeTensor {
                operation,
                tensor,
                values,
            } => lowering.change_tensor(operation, tensor, values)?,
            Vendor::ConvertMatrix(matrix) => lowering.scalars(matrix)?.to_vec(),
            Vendor::LoadTensor(tensor) => self.load_tensor(tensor)?,
            Vendor::TransposeMatrix(matrix) => self.transpose_matrix(ty, matrix)?,
            Vendor::ReduceMatrix {
                matrix,
                mode,
                function,
            } => self.reduce_matrix(ty, matrix, mode, function)?,
            Vendor::MapMatrix {
                matrix,
                function,
                arguments,
            } => self.map_matrix(matrix, function, arguments)?,
            _ => return Err(lowering.malformed()),
        };
        let value = self.lowering.sized(ty, scalars)?;
        self.lowering.define(id, value)
    }
}
