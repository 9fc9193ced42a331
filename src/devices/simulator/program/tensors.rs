//! Lowers tensor layouts and views, and the loads and stores of cooperative matrices through them.
//!
//! A layout is five rows of words, with one for each dimension, and then its clamp value. A view is two such rows, and
//! then the offset and the span of its clipped rows and columns.

use std::rc::Rc;

use rspirv::spirv::TensorClampMode;

use super::cooperative::MatrixShape;
use super::functions::Inliner;
use super::lowering::{Address, Lowering, Place, Pointer, Result, Value};
use super::matrix_elements::{Element, one};
use super::steps::{Action, Indexing, Register};
use super::synchronisation::MemoryOperands;
use super::types::{Form, Type};
use crate::devices::simulator::number::IntegerOp::{self, *};
use crate::devices::simulator::number::Primitive;
use crate::spirv::binary::Id;
use crate::spirv::ir::{Tensor, TensorOperation};

/// The rows of a layout.
const BLOCK: usize = 0;
const DIMENSION: usize = 1;
const STRIDE: usize = 2;
const OFFSET: usize = 3;
const SPAN: usize = 4;

/// Where one element of a matrix lies in a tensor.
struct Spot {
    is_unclipped: Register,
    /// False where a load gives the clamp value, or a store is dropped.
    is_inside: Register,
    index: Register,
    block: Vec<Register>,
    within_block: Vec<Register>,
}

impl Lowering<'_> {
    fn word(&mut self, op: IntegerOp, a: Register, b: Register) -> Register {
        self.integer(op, 32, [a, b])
    }

    /// Takes the remainder off `number`. No length counts as zero.
    fn digit(&mut self, number: &mut Register, length: Register) -> Register {
        let length = self.with_constant(UMax, 32, length, 1);
        let remainder = self.word(UMod, *number, length);
        *number = self.word(UDiv, *number, length);
        remainder
    }

    fn packed_strides(&mut self, lengths: &[Register]) -> Vec<Register> {
        let mut strides = vec![self.constant(1); lengths.len()];
        for axis in (1..lengths.len()).rev() {
            strides[axis - 1] = self.word(Mul, strides[axis], lengths[axis]);
        }
        strides
    }

    pub fn create_tensor(&mut self, ty: Id) -> Result<Vec<Register>> {
        let ty = self.ty(ty)?;
        let mut words = vec![self.constant(0); ty.count as usize];
        match &ty.form {
            &Form::TensorLayout { dimensions, .. } => words[..dimensions].fill(self.constant(1)),
            Form::TensorView { permutation, .. } => {
                for span in [1, 3] {
                    words[2 * permutation.len() + span] = self.constant(u32::MAX.into());
                }
            }
            _ => return Err(self.malformed()),
        }
        Ok(words)
    }

    pub fn change_tensor(
        &mut self,
        operation: TensorOperation,
        tensor: Id,
        values: &[u32],
    ) -> Result<Vec<Register>> {
        use TensorOperation::*;
        let values = values
            .iter()
            .map(|&id| self.scalar(Id(id)))
            .collect::<Result<Vec<_>>>()?;
        let mut words = self.scalars(tensor)?.to_vec();
        let is_of_view = matches!(operation, SetViewDimension | SetViewStride | SetViewClip);
        let count = match (&self.type_of(tensor)?.form, is_of_view) {
            (&Form::TensorLayout { dimensions, .. }, false) => dimensions,
            (Form::TensorView { permutation, .. }, true) => permutation.len(),
            _ => return Err(self.malformed()),
        };
        let wanted = match operation {
            Slice => 2 * count,
            SetClampValue => 1,
            SetViewClip => 4,
            _ => count,
        };
        self.expect((values.len() == wanted).then_some(()))?;
        let changes = match operation {
            SetBlockSize => vec![(BLOCK, values)],
            SetStride => vec![(STRIDE, values)],
            SetClampValue => vec![(SPAN + 1, values)],
            SetViewStride => vec![(1, values)],
            SetViewClip => vec![(2, values)],
            SetViewDimension => vec![(1, self.packed_strides(&values)), (0, values)],
            SetDimension => {
                let blocks = Vec::from_iter(values.iter().zip(&words).map(|(&length, &block)| {
                    let padded = self.word(Add, length, block);
                    let mut number = self.with_constant(Sub, 32, padded, 1);
                    self.digit(&mut number, block);
                    number
                }));
                let zeros = vec![self.constant(0); count];
                vec![
                    (STRIDE, self.packed_strides(&blocks)),
                    (OFFSET, zeros),
                    (SPAN, values.clone()),
                    (DIMENSION, values),
                ]
            }
            Slice => {
                let moved =
                    |axis: usize| self.word(Add, words[OFFSET * count + axis], values[2 * axis]);
                vec![
                    (OFFSET, (0..count).map(moved).collect()),
                    (SPAN, values.iter().copied().skip(1).step_by(2).collect()),
                ]
            }
        };
        for (row, values) in changes {
            words[row * count..][..values.len()].copy_from_slice(&values);
        }
        Ok(words)
    }

    /// Gives whether the element is not clipped, and its number within the layout's span.
    fn through_view(
        &mut self,
        view: Id,
        span: &[Register],
        width: Register,
        at: Element,
    ) -> Result<[Register; 2]> {
        let ty = self.type_of(view)?;
        let Form::TensorView {
            has_dimensions,
            permutation,
        } = &ty.form
        else {
            return Err(self.malformed());
        };
        let words = self.scalars(view)?;
        let (own, clip) = words.split_at(2 * permutation.len());
        let row = self.word(Sub, at.row, clip[0]);
        let column = self.word(Sub, at.column, clip[2]);
        let tests = [
            (ULessOrEqual, clip[0], at.row),
            (ULess, row, clip[1]),
            (ULessOrEqual, clip[2], at.column),
            (ULess, column, clip[3]),
        ];
        let mut is_unclipped = self.constant(1);
        for (op, a, b) in tests {
            let holds = self.word(op, a, b);
            is_unclipped = self.integer(And, 1, [is_unclipped, holds]);
        }
        let width = self.word(UMin, width, clip[3]);
        let mut number = self.scaled_sum(row, width, column);
        let (lengths, strides) = match own.split_at(permutation.len()) {
            (lengths, strides) if *has_dimensions => (lengths, strides.to_vec()),
            _ if span.len() == permutation.len() => (span, self.packed_strides(span)),
            _ => return Err(self.malformed()),
        };
        let mut index = self.constant(0);
        for &axis in permutation.iter().rev() {
            let coordinate = self.digit(&mut number, lengths[axis]);
            index = self.scaled_sum(coordinate, strides[axis], index);
        }
        Ok([is_unclipped, index])
    }

    fn clamped_coordinate(
        &mut self,
        mode: TensorClampMode,
        coordinate: Register,
        length: Register,
    ) -> Register {
        let last = self.with_constant(Sub, 32, length, 1);
        let mut wrapped = |period: Register| {
            let period = self.with_constant(UMax, 32, period, 1);
            let wide = self.resize(coordinate, 32, 64, true);
            let periods = self.with_constant(Mul, 64, period, 1 << 31);
            let positive = self.integer(Add, 64, [wide, periods]);
            self.integer(UMod, 64, [positive, period])
        };
        match mode {
            TensorClampMode::Repeat => wrapped(length),
            TensorClampMode::ClampToEdge => {
                let raised = self.with_constant(SMax, 32, coordinate, 0);
                self.word(SMin, raised, last)
            }
            _ => coordinate,
        }
    }

    fn spot(
        &mut self,
        tensor: Tensor,
        shape: MatrixShape,
        at: Element,
        stores: bool,
    ) -> Result<Spot> {
        let Form::TensorLayout {
            dimensions,
            clamp_mode,
        } = self.type_of(tensor.layout)?.form
        else {
            return Err(self.malformed());
        };
        let words = self.scalars(tensor.layout)?;
        let row = |row: usize| &words[row * dimensions..][..dimensions];
        let width = self.constant(shape.columns.into());
        let [is_unclipped, mut number] = match tensor.view {
            Some(view) => self.through_view(view, row(SPAN), width, at)?,
            None => [self.constant(1), self.scaled_sum(at.row, width, at.column)],
        };
        let zero = self.constant(0);
        let mut spot = Spot {
            is_unclipped,
            is_inside: self.constant(1),
            index: zero,
            block: vec![zero; dimensions],
            within_block: vec![zero; dimensions],
        };
        for axis in (0..dimensions).rev() {
            let length = row(DIMENSION)[axis];
            let within_span = self.digit(&mut number, row(SPAN)[axis]);
            let mut coordinate = self.word(Add, within_span, row(OFFSET)[axis]);
            match clamp_mode {
                TensorClampMode::Undefined => {}
                mode if stores || mode == TensorClampMode::Constant => {
                    let is_inside = self.word(ULess, coordinate, length);
                    spot.is_inside = self.integer(And, 1, [spot.is_inside, is_inside]);
                }
                TensorClampMode::RepeatMirrored => {
                    let last = self.with_constant(Sub, 32, length, 1);
                    let period = self.word(Add, last, last);
                    let forwards =
                        self.clamped_coordinate(TensorClampMode::Repeat, coordinate, period);
                    let backwards = self.word(Sub, period, forwards);
                    coordinate = self.word(UMin, forwards, backwards);
                }
                mode => coordinate = self.clamped_coordinate(mode, coordinate, length),
            }
            spot.within_block[axis] = self.digit(&mut coordinate, row(BLOCK)[axis]);
            spot.block[axis] = coordinate;
            spot.index = self.scaled_sum(coordinate, row(STRIDE)[axis], spot.index);
        }
        Ok(spot)
    }

    /// Points at a `target` that lies `index` times `stride` bytes after `start`.
    fn tensor_element(
        &mut self,
        start: Id,
        target: Rc<Type>,
        index: Register,
        stride: usize,
    ) -> Result<(Pointer, Address)> {
        let start = self.pointer(start)?;
        let Place::Memory(mut address) = start.place else {
            return Err(self.malformed());
        };
        let indexing = Indexing {
            name: start.name,
            stride: stride as u64,
            length: None,
            bits: 32,
            is_scratch: false,
        };
        address.base = self.make(Action::Index(indexing), &[address.base, index]);
        Ok((
            Pointer {
                target,
                name: start.name,
                place: Place::Memory(address),
            },
            address,
        ))
    }
}

impl Inliner<'_> {
    fn element_type(&self, matrix: Id) -> Result<(MatrixShape, Rc<Type>)> {
        let ty = self.lowering.type_of(matrix)?;
        let (element, _) = self.lowering.expect(ty.sequence())?;
        Ok((self.lowering.matrix_shape(&ty)?, element.clone()))
    }

    fn decoded(&mut self, tensor: Tensor, decoder: Id, spot: &Spot) -> Result<Register> {
        let lowering = &mut self.lowering;
        let function = lowering.expect(lowering.source.functions.get(&decoder))?;
        let block = lowering.target_of(*lowering.expect(function.parameters.first())?)?;
        let fields = lowering.fields(&block, 0, Default::default())?;
        let alignment = fields
            .iter()
            .map(|(_, primitive)| primitive.size())
            .max()
            .unwrap_or(1);
        let size = lowering.extent(&block)?.next_multiple_of(alignment.max(1));
        let (_, address) = lowering.tensor_element(tensor.pointer, block, spot.index, size)?;
        let mut arguments = vec![one(lowering.address_in(address))];
        arguments.extend(
            [&spot.block, &spot.within_block].map(|place| Value::Scalars(place[..].into())),
        );
        self.call_back(decoder, arguments)
    }

    pub fn load_tensor(&mut self, tensor: Tensor) -> Result<Vec<Register>> {
        let (shape, element) = self.element_type(tensor.object)?;
        let primitive = self.lowering.expect(element.primitive())?;
        let matrix = self
            .lowering
            .each([tensor.object], |this, old| this.make(Action::Copy, &old))?;
        self.each_element(shape, |this, at| {
            let spot = this.lowering.spot(tensor, shape, at, false)?;
            this.when(spot.is_unclipped, |this| {
                let lowering = &mut this.lowering;
                if lowering.constant_in(spot.is_inside).is_none() {
                    let words = lowering.scalars(tensor.layout)?;
                    let bits = lowering.resize(words[words.len() - 1], 32, primitive.bits(), false);
                    let outside =
                        lowering.recast(&[bits], Primitive::Integer(primitive.bits()), primitive)
                            [0];
                    lowering.set_element(&matrix, at, outside);
                }
                this.when(spot.is_inside, |this| {
                    let value = match tensor.decoder {
                        Some(decoder) => this.decoded(tensor, decoder, &spot)?,
                        None => {
                            let lowering = &mut this.lowering;
                            let (pointer, _) = lowering.tensor_element(
                                tensor.pointer,
                                element,
                                spot.index,
                                primitive.size(),
                            )?;
                            lowering.load_with(
                                &pointer,
                                MemoryOperands::of(Some(tensor.memory_access), tensor.parameters),
                            )?[0]
                        }
                    };
                    this.lowering.set_element(&matrix, at, value);
                    Ok(())
                })
            })
        })?;
        Ok(matrix)
    }

    pub fn store_tensor(&mut self, tensor: Tensor) -> Result {
        let (shape, element) = self.element_type(tensor.object)?;
        let matrix = self.lowering.scalars(tensor.object)?;
        self.each_element(shape, |this, at| {
            let spot = this.lowering.spot(tensor, shape, at, true)?;
            let is_stored = this
                .lowering
                .integer(And, 1, [spot.is_unclipped, spot.is_inside]);
            this.when(is_stored, |this| {
                let lowering = &mut this.lowering;
                let size = element.size as usize;
                let (pointer, _) =
                    lowering.tensor_element(tensor.pointer, element, spot.index, size)?;
                let value = lowering.element_of(&matrix, at);
                lowering.store_with(
                    &pointer,
                    &[value],
                    MemoryOperands::of(Some(tensor.memory_access), tensor.parameters),
                )
            })
        })
    }
}
