//! Sends each instruction within a block to what lowers it.

use rspirv::spirv::{CooperativeMatrixOperands, Op};

use super::images::{Extras, Sampling};
use super::lowering::{Lowering, Result, Value};
use super::steps::{Action, Register};
use super::synchronisation::MemoryOperands;
use crate::devices::simulator::number::{FloatOp, IntegerOp, Operation};
use crate::devices::simulator::unsupported::Unsupported;
use crate::spirv::binary::{Encoded, Id, Opcode};
use crate::spirv::ir::{Instruction, IntegerDotAddOp, IntegerDotOp};

impl Lowering<'_> {
    /// Every value has as many registers as its type says, so no step is short of operands.
    pub fn sized(&self, ty: Id, scalars: Vec<Register>) -> Result<Value> {
        let is_right = scalars.len() == self.count(&*self.ty(ty)?)?;
        self.expect(is_right.then(|| Value::Scalars(scalars.into())))
    }

    pub fn instruction(&mut self, encoded: Encoded) -> Result {
        use Instruction::*;
        let instruction = encoded.decode();
        let (Some(ty), Some(id)) = (encoded.result_type(), encoded.result()) else {
            return self.effect(instruction, encoded.opcode());
        };
        let value = match instruction {
            Variable { initializer, .. } => Value::Pointer(self.local_variable(id, initializer)?),
            AccessChain { base, indexes, .. } | InBoundsAccessChain { base, indexes, .. } => {
                Value::Pointer(self.access_chain(base, None, indexes)?)
            }
            PtrAccessChain {
                base,
                element,
                indexes,
                ..
            }
            | InBoundsPtrAccessChain {
                base,
                element,
                indexes,
                ..
            } => Value::Pointer(self.access_chain(base, Some(element), indexes)?),
            ImageTexelPointer {
                image,
                coordinate,
                sample,
                ..
            } => Value::Pointer(self.texel_pointer(id, image, coordinate, sample)?),
            CopyObject { operand, .. } if self.index.type_of(operand) == Some(ty) => {
                self.value(operand)?
            }
            ExtInst { set, .. } if self.index.glsl_call(instruction).is_none() => {
                return match self.index.get(set) {
                    Some(ExtInstImport { name, .. }) if name.starts_with("NonSemantic.") => Ok(()),
                    Some(ExtInstImport { name, .. }) => {
                        Err(Unsupported::InstructionSet(name.to_string()))
                    }
                    _ => Err(self.malformed()),
                };
            }
            _ => {
                let scalars = self.computed(instruction, encoded.opcode())?;
                self.sized(ty, scalars)?
            }
        };
        self.define(id, value)
    }

    /// An instruction with no result.
    fn effect(&mut self, instruction: Instruction, opcode: Opcode) -> Result {
        use Instruction::*;
        match instruction {
            Store {
                pointer,
                object,
                memory_access,
                parameters,
            } => {
                let pointer = self.pointer(pointer)?;
                let values = self.scalars(object)?;
                self.store_with(
                    &pointer,
                    &values,
                    MemoryOperands::of(memory_access, parameters),
                )
            }
            CopyMemory {
                target,
                source,
                memory_access,
                parameters,
            } => {
                let (target, source) = (self.pointer(target)?, self.pointer(source)?);
                let operands = MemoryOperands::of(memory_access, parameters);
                let values = self.load_with(&source, operands)?;
                self.store_with(&target, &values, operands)
            }
            AtomicStore { pointer, .. } => self.atomic(instruction, pointer).map(drop),
            ControlBarrier {
                execution,
                memory,
                semantics,
            } => self.barrier(Some(execution), memory, semantics),
            MemoryBarrier { memory, semantics } => self.barrier(None, memory, semantics),
            ImageWrite {
                image,
                coordinate,
                texel,
                image_operands,
                parameters,
            } => self.write_texel(
                image,
                coordinate,
                texel,
                &Extras::of(image_operands, parameters)?,
            ),
            CooperativeMatrixStoreKHR {
                pointer,
                object,
                memory_layout,
                stride,
                memory_operand,
                parameters,
            } => {
                let ty = self.type_of(object)?;
                let operands = MemoryOperands::of(memory_operand, parameters);
                self.move_matrix(&ty, Some(object), pointer, memory_layout, stride, operands)
                    .map(drop)
            }
            SetMeshOutputsEXT {
                vertex_count,
                primitive_count,
            } => self.hand_on_counts(&[vertex_count, primitive_count]),
            DemoteToHelperInvocation {} => {
                self.emit(Action::Demote, &[], &[]);
                Ok(())
            }
            Nop {}
            | Line { .. }
            | Label { .. }
            | SelectionMerge { .. }
            | LoopMerge { .. }
            | AssumeTrueKHR { .. }
            | LifetimeStart { .. }
            | LifetimeStop { .. } => Ok(()),
            _ if opcode == Op::NoLine.into() => Ok(()),
            _ => Err(Unsupported::Instruction(opcode)),
        }
    }

    pub fn hand_on_counts(&mut self, counts: &[Id]) -> Result<()> {
        let counts = counts.iter().map(|&count| self.scalar(count));
        let counts = counts.collect::<Result<Vec<_>>>()?;
        self.emit(Action::Counts, &counts, &[]);
        Ok(())
    }

    /// An instruction whose result is no pointer.
    pub fn computed(&mut self, instruction: Instruction, opcode: Opcode) -> Result<Vec<Register>> {
        use Instruction::*;
        if let Some(pointer) = instruction.atomic_pointer() {
            return self.atomic(instruction, pointer);
        }
        match instruction {
            Load {
                pointer,
                memory_access,
                parameters,
                ..
            } => {
                let pointer = self.pointer(pointer)?;
                self.load_with(&pointer, MemoryOperands::of(memory_access, parameters))
            }
            Unary {
                op,
                result_type,
                operand,
                ..
            } => self.unary(op, result_type, operand),
            Binary {
                op,
                result_type,
                left,
                right,
                ..
            } => self.binary(op, result_type, left, right),
            ExtInst { result_type, .. } => {
                let (function, operands) = self.expect(self.index.glsl_call(instruction))?;
                self.glsl(function, result_type, operands)
            }
            Select {
                condition,
                if_true,
                if_false,
                ..
            } => self.mapped(Operation::Select, [condition, if_true, if_false]),
            FmaKHR {
                result_type,
                operand_1,
                operand_2,
                operand_3,
                ..
            } => {
                let fma = Operation::Float(FloatOp::Fma, self.rounding(result_type)?);
                self.mapped(fma, [operand_1, operand_2, operand_3])
            }
            PtrEqual {
                operand_1,
                operand_2,
                ..
            } => self.mapped(
                Operation::Integer(IntegerOp::Equal, 64),
                [operand_1, operand_2],
            ),
            PtrNotEqual {
                operand_1,
                operand_2,
                ..
            } => self.mapped(
                Operation::Integer(IntegerOp::NotEqual, 64),
                [operand_1, operand_2],
            ),
            PtrDiff {
                result_type,
                operand_1,
                operand_2,
                ..
            } => self.pointer_difference(result_type, [operand_1, operand_2]),
            ArrayLength {
                structure,
                array_member,
                ..
            } => self.array_length(structure, array_member),
            IsHelperInvocationEXT { .. } => Ok(vec![self.make(Action::IsHelper, &[])]),
            CooperativeMatrixLoadKHR {
                result_type,
                pointer,
                memory_layout,
                stride,
                memory_operand,
                parameters,
                ..
            } => {
                let operands = MemoryOperands::of(memory_operand, parameters);
                self.move_matrix(
                    &*self.ty(result_type)?,
                    None,
                    pointer,
                    memory_layout,
                    stride,
                    operands,
                )
            }
            CooperativeMatrixMulAddKHR {
                result_type,
                a,
                b,
                c,
                cooperative_matrix_operands: flags,
                ..
            } => self.multiply_matrices(
                result_type,
                [a, b, c],
                flags.unwrap_or(CooperativeMatrixOperands::empty()),
            ),
            CooperativeMatrixLengthKHR { matrix_type, .. } => {
                Ok(vec![self.constant(self.ty(matrix_type)?.count.into())])
            }
            _ => self.on_composites(instruction, opcode),
        }
    }

    fn on_composites(&mut self, instruction: Instruction, opcode: Opcode) -> Result<Vec<Register>> {
        use Instruction::*;
        match instruction {
            Undef { result_type, .. } => Ok(self.undefined(self.count(&*self.ty(result_type)?)?)),
            CopyLogical { operand, .. }
            | ExpectKHR { value: operand, .. }
            | ArithmeticFenceEXT {
                target: operand, ..
            } => Ok(self.scalars(operand)?.to_vec()),
            CompositeConstruct {
                result_type,
                constituents,
                ..
            } => self.construct(result_type, constituents),
            CompositeConstructReplicateEXT {
                result_type, value, ..
            } => self.replicate(result_type, value),
            CompositeExtract {
                composite, indexes, ..
            } => self.extract(composite, indexes),
            CompositeInsert {
                object,
                composite,
                indexes,
                ..
            } => self.insert(object, composite, indexes),
            VectorShuffle {
                vector_1,
                vector_2,
                components,
                ..
            } => self.shuffle([vector_1, vector_2], components),
            VectorExtractDynamic { vector, index, .. } => self.extract_dynamic(vector, index),
            VectorInsertDynamic {
                vector,
                component,
                index,
                ..
            } => self.insert_dynamic(vector, component, index),
            Transpose { matrix, .. } => self.transpose(matrix),
            _ => self.on_bits(instruction, opcode),
        }
    }

    fn on_bits(&mut self, instruction: Instruction, opcode: Opcode) -> Result<Vec<Register>> {
        use Instruction::*;
        match instruction {
            BitFieldInsert {
                result_type,
                base,
                insert,
                offset,
                count,
                ..
            } => self.bit_field_insert(result_type, [base, insert, offset, count]),
            BitFieldSExtract {
                result_type,
                base,
                offset,
                count,
                ..
            } => self.bit_field(IntegerOp::SExtract, result_type, [base, offset, count]),
            BitFieldUExtract {
                result_type,
                base,
                offset,
                count,
                ..
            } => self.bit_field(IntegerOp::UExtract, result_type, [base, offset, count]),
            IntegerDot {
                op,
                result_type,
                left,
                right,
                ..
            } => {
                let operands = [
                    (left, op != IntegerDotOp::UDot),
                    (right, op == IntegerDotOp::SDot),
                ];
                self.integer_dot(result_type, operands, None)
            }
            IntegerDotAdd {
                op,
                result_type,
                left,
                right,
                accumulator,
                ..
            } => {
                let operands = [
                    (left, op != IntegerDotAddOp::UDotAccSat),
                    (right, op == IntegerDotAddOp::SDotAccSat),
                ];
                self.integer_dot(result_type, operands, Some(accumulator))
            }
            _ => self.on_images(instruction, opcode),
        }
    }

    fn on_images(&mut self, instruction: Instruction, opcode: Opcode) -> Result<Vec<Register>> {
        use Instruction::*;
        let is_implicit = matches!(
            instruction,
            ImageSampleImplicitLod { .. }
                | ImageSampleDrefImplicitLod { .. }
                | ImageSampleProjImplicitLod { .. }
                | ImageSampleProjDrefImplicitLod { .. }
        );
        // The sampling instructions differ only in a few fields.
        macro_rules! sampling {
            ($($name:ident { $($field:ident)? } => $reference:expr, $projects:expr, $gathers:expr;)*) => {
                match instruction {
                    $($name { result_type, sampled_image, coordinate, image_operands, parameters, $($field,)? .. } => {
                        let sampling = Sampling {
                            image: sampled_image,
                            coordinate,
                            reference: $reference,
                            projects: $projects,
                            is_implicit,
                            gathers: $gathers,
                            extras: Extras::of(image_operands.into(), parameters)?,
                        };
                        return self.sample(result_type, &sampling);
                    })*
                    _ => {}
                }
            };
        }
        sampling! {
            ImageSampleImplicitLod {} => None, false, None;
            ImageSampleExplicitLod {} => None, false, None;
            ImageSampleDrefImplicitLod { dref } => Some(dref), false, None;
            ImageSampleDrefExplicitLod { dref } => Some(dref), false, None;
            ImageSampleProjImplicitLod {} => None, true, None;
            ImageSampleProjExplicitLod {} => None, true, None;
            ImageSampleProjDrefImplicitLod { dref } => Some(dref), true, None;
            ImageSampleProjDrefExplicitLod { dref } => Some(dref), true, None;
            ImageGather { component } => None, false, Some(self.number(component)?.min(3) as usize);
            ImageDrefGather { dref } => Some(dref), false, Some(0);
        }
        match instruction {
            SampledImage { image, sampler, .. } => {
                Ok(vec![self.scalar(image)?, self.scalar(sampler)?])
            }
            Image { sampled_image, .. } => Ok(vec![self.array::<2>(sampled_image)?[0]]),
            ImageFetch {
                result_type,
                image,
                coordinate,
                image_operands,
                parameters,
                ..
            }
            | ImageRead {
                result_type,
                image,
                coordinate,
                image_operands,
                parameters,
                ..
            } => self.read_texel(
                result_type,
                image,
                coordinate,
                &Extras::of(image_operands, parameters)?,
            ),
            ImageQuerySize { image, .. } | ImageQuerySizeLod { image, .. } => {
                self.image_size(image)
            }
            ImageQueryLevels { .. } => Ok(vec![self.constant(1)]),
            ImageQuerySamples { image, .. } => self.image_samples(image),
            _ => self.subgroup(instruction, opcode),
        }
    }
}
