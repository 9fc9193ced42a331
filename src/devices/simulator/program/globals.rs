//! Lowers what stands before the functions: types, constants and variables.

use std::rc::Rc;

use rspirv::spirv::{BuiltIn, Decoration, Dim, ExecutionMode, FPEncoding, Op, Scope, StorageClass};

use super::lowering::{Address, Lowering, Place, Pointer, Result, Value};
use super::steps::{Action, Register, SharedVariable};
use super::types::{Form, ImageType, Type};
use crate::devices::simulator::address::{self, FIRST_RESOURCE_REGION, NULL_REGION, PUSH_REGION};
use crate::devices::simulator::number::{Float, Primitive};
use crate::devices::simulator::unsupported::Unsupported;
use crate::dispatch::limits::SAMPLES;
use crate::manifest::Dimension;
use crate::manifest::target::Stage;
use crate::spirv::binary::{Encoded, Id};
use crate::spirv::ir::{Instruction, Vendor};

const DEEPEST_TYPE: u32 = 64;
/// Of all shared variables; no device has a tenth of it.
const MOST_SHARED_BYTES: usize = 4 << 20;
const MOST_MATRIX_ELEMENTS: u32 = 1 << 16;

impl Lowering<'_> {
    /// What cannot be lowered fails only the code that uses it.
    pub fn globals(&mut self) -> Result {
        for encoded in self.index.module.globals() {
            (self.site, self.result) = (encoded.offset as u32, None);
            if encoded.is(Op::TypeForwardPointer)
                && let Instruction::TypeForwardPointer { pointer_type, .. } = encoded.decode()
            {
                let ty = Type::new(pointer_type, Form::Pointer);
                self.types.insert(pointer_type, Ok(ty.into()));
            }
            let Some(id) = encoded.result() else {
                continue;
            };
            if encoded.result_type().is_none() {
                let ty = self.form(encoded).map(|form| Rc::new(Type::new(id, form)));
                let shallow = |ty: Rc<Type>| self.expect((ty.depth <= DEEPEST_TYPE).then_some(ty));
                self.types.insert(id, ty.and_then(shallow));
                continue;
            }
            let first_step = self.program.steps.len();
            let value = self.global_value(encoded, id);
            self.define(id, value.unwrap_or_else(Value::Unsupported))?;
            if encoded.op().is_some_and(|op| op.is_constant()) {
                self.set_doubts_aside(id, first_step);
            }
            self.make_room(0)?;
        }
        Ok(())
    }

    /// Only an unusual operation leaves a step behind. It counts where the constant is used, not here.
    fn set_doubts_aside(&mut self, id: Id, first_step: usize) {
        let steps = self.program.steps.split_off(first_step);
        for step in steps {
            match (&step.action, self.program.inputs(&step)) {
                (&Action::Compute(operation), &[a, b, c]) => {
                    self.doubtful.insert(id, (operation, [a, b, c]));
                }
                _ => self.program.steps.push(step),
            }
        }
    }

    fn form(&mut self, encoded: Encoded) -> Result<Form> {
        use Instruction::*;
        let unknown = Unsupported::Instruction(encoded.opcode());
        Ok(match encoded.decode() {
            TypeVoid { .. } => Form::Void,
            TypeBool { .. } => Form::Scalar(Primitive::BOOL),
            TypeInt {
                width: width @ (8 | 16 | 32 | 64),
                ..
            } => Form::Scalar(Primitive::Integer(width)),
            TypeFloat {
                width, encoding, ..
            } => Form::Scalar(Primitive::Float(match (width, encoding) {
                (16, None) => Float::Half,
                (32, None) => Float::Single,
                (64, None) => Float::Double,
                (_, Some(FPEncoding::BFloat16KHR)) => Float::Bfloat,
                (_, Some(FPEncoding::Float8E4M3EXT)) => Float::E4M3,
                (_, Some(FPEncoding::Float8E5M2EXT)) => Float::E5M2,
                _ => return Err(unknown),
            })),
            TypeVector {
                component_type,
                component_count: count @ 1..=16,
                ..
            } => Form::Vector(self.scalar_type(component_type)?, count),
            TypeMatrix {
                column_type,
                column_count: count @ 1..=4,
                ..
            } => {
                let column = self.ty(column_type)?;
                self.expect(matches!(column.form, Form::Vector(..)).then_some(()))?;
                Form::Matrix(column, count)
            }
            TypeArray {
                element_type,
                length,
                ..
            } => match self.number(length)? {
                0 => return Err(Unsupported::EmptyArray),
                length => Form::Array(self.ty(element_type)?, Some(length)),
            },
            TypeRuntimeArray { element_type, .. } => Form::Array(self.ty(element_type)?, None),
            TypeStruct { member_types, .. } => Form::Struct(
                member_types
                    .iter()
                    .map(|&member| self.ty(member))
                    .collect::<Result<_>>()?,
            ),
            TypePointer { .. } => Form::Pointer,
            TypeSampler { .. } => Form::Sampler,
            TypeImage {
                dim,
                arrayed,
                multisampled,
                ..
            } => Form::Image(ImageType {
                samples: if multisampled == 0 { 1 } else { SAMPLES },
                dimension: match dim {
                    Dim::Dim1D => Dimension::D1,
                    Dim::Dim2D => Dimension::D2,
                    Dim::Dim3D => Dimension::D3,
                    Dim::DimCube => Dimension::Cube,
                    Dim::DimBuffer => Dimension::Buffer,
                    Dim::DimSubpassData => Dimension::Subpass,
                    _ => return Err(Unsupported::Feature("rectangle and tile images")),
                },
                arrayed: arrayed != 0,
            }),
            TypeSampledImage { image_type, .. } => match self.ty(image_type)?.form {
                Form::Image(image) => Form::SampledImage(image),
                _ => return Err(self.malformed()),
            },
            TypeCooperativeMatrixKHR {
                component_type,
                scope,
                rows,
                columns,
                ..
            } => {
                let holders = match self.number(scope)? == Scope::Subgroup as u32 {
                    true => self.program.subgroup_size,
                    false => self
                        .local_size(self.entry_function()?)?
                        .into_iter()
                        .fold(1, u32::saturating_mul)
                        .max(1),
                };
                let (rows, columns) = (self.number(rows)?, self.number(columns)?);
                let elements = rows.saturating_mul(columns);
                if !(1..=MOST_MATRIX_ELEMENTS).contains(&elements) {
                    return Err(Unsupported::TooLarge("the size of a cooperative matrix"));
                }
                Form::Cooperative {
                    element: self.scalar_type(component_type)?,
                    rows,
                    columns,
                    holders,
                    share: elements.div_ceil(holders),
                }
            }
            other => self.vendor_type(Vendor::of(other).ok_or(unknown)?)?,
        })
    }

    fn scalar_type(&self, id: Id) -> Result<Rc<Type>> {
        let ty = self.ty(id)?;
        self.expect(matches!(ty.form, Form::Scalar(_)).then_some(ty))
    }

    fn global_value(&mut self, encoded: Encoded, id: Id) -> Result<Value> {
        use Instruction::*;
        let (mut buffer, instruction) = (Vec::new(), encoded.decode());
        let ty = self.expect(encoded.result_type())?;
        let scalars = match instruction {
            Variable {
                storage_class,
                initializer,
                ..
            } => {
                return self
                    .variable(id, storage_class, initializer)
                    .map(Value::Pointer);
            }
            ConstantTrue { .. } | SpecConstantTrue { .. } => self.scalar_constant(id, ty, &[1])?,
            ConstantFalse { .. } | SpecConstantFalse { .. } => {
                self.scalar_constant(id, ty, &[0])?
            }
            Constant { value, .. } | SpecConstant { value, .. } => {
                self.scalar_constant(id, ty, value)?
            }
            ConstantNull { .. } => vec![self.constant(0); self.count(&*self.ty(ty)?)?],
            ConstantComposite { constituents, .. } | SpecConstantComposite { constituents, .. } => {
                self.construct(ty, constituents)?
            }
            ConstantCompositeReplicateEXT { value, .. }
            | SpecConstantCompositeReplicateEXT { value, .. } => self.replicate(ty, value)?,
            Undef { .. } => self.undefined(self.count(&*self.ty(ty)?)?),
            SpecConstantOp { .. } => {
                let embedded = self.expect(instruction.embedded(&mut buffer))?;
                self.computed(embedded, encoded.opcode())?
            }
            _ => return Err(Unsupported::Instruction(encoded.opcode())),
        };
        self.sized(ty, scalars)
    }

    /// The job's value, if it gives one.
    fn scalar_constant(&mut self, id: Id, ty: Id, words: &[u32]) -> Result<Vec<Register>> {
        let spec_id = self.index.decoration(id, None, Decoration::SpecId);
        let given = (self.job.constants.iter()).find(|(given, _)| Some(*given) == spec_id);
        let stored = match given {
            Some((_, bytes)) => bytes
                .iter()
                .rfold(0, |sum, &byte| sum << 8 | u64::from(byte)),
            None => words
                .iter()
                .rfold(0, |sum, &word| sum << 32 | u64::from(word)),
        };
        Ok(vec![self.constant(self.primitive(ty)?.decode(stored))])
    }

    fn variable(
        &mut self,
        id: Id,
        class: StorageClass,
        initialiser: Option<Id>,
    ) -> Result<Pointer> {
        use StorageClass::*;
        let mut address = Address {
            is_coherent: self.is_coherent(id, None),
            is_shared: matches!(class, Workgroup | TaskPayloadWorkgroupEXT | Output),
            ..Address::default()
        };
        let region = match class {
            Output if self.job.stage == Stage::Mesh => {
                self.shared_region(id, initialiser.is_some(), true)?
            }
            // What a mesh stage is given is taken to be zeros.
            TaskPayloadWorkgroupEXT => self.shared_region(
                id,
                self.job.stage == Stage::Mesh,
                self.job.stage == Stage::Task,
            )?,
            Private | Output => return self.local_variable(id, initialiser),
            Input => return self.input(id),
            PushConstant => PUSH_REGION,
            Workgroup => self.shared_region(id, initialiser.is_some(), false)?,
            Uniform | StorageBuffer | UniformConstant => {
                let (slots, wanted) = (&self.job.slots, self.index.slot(id));
                let found = slots
                    .iter()
                    .position(|slot| Some((slot.set, slot.binding)) == wanted);
                address.is_descriptor = true;
                address.descriptors = found.map_or(0, |at| slots[at].resources.len() as u32);
                found.map_or(NULL_REGION, |at| self.region_after(at))
            }
            _ => return Err(Unsupported::StorageClass(class)),
        };
        address.base = self.constant(address::start(region));
        Ok(Pointer {
            target: self.target_of(id)?,
            name: self.name(self.index.name(id, None)),
            place: Place::Memory(address),
        })
    }

    /// The first region after those of so many of the job's slots.
    fn region_after(&self, slots: usize) -> usize {
        let descriptors = self.job.slots[..slots]
            .iter()
            .map(|slot| slot.resources.len());
        FIRST_RESOURCE_REGION + self.job.resources.len() + descriptors.sum::<usize>()
    }

    /// Blocks in shared memory all lie on top of each other.
    fn shared_region(&mut self, id: Id, starts_as_zero: bool, is_output: bool) -> Result<usize> {
        let target = self.target_of(id)?;
        let is_block = !is_output && self.index.is_decorated(target.id, None, Decoration::Block);
        self.has_shared_blocks |= is_block;
        let size = if is_block {
            self.extent(&target)?
        } else {
            target.size as usize
        };
        let shared = &mut self.program.shared;
        if size + shared.iter().map(|variable| variable.size).sum::<usize>() > MOST_SHARED_BYTES {
            return Err(Unsupported::TooLarge("shared memory"));
        }
        match shared
            .last_mut()
            .filter(|common| is_block && !common.is_output)
        {
            Some(common) => {
                common.size = common.size.max(size);
                common.starts_as_zero |= starts_as_zero;
            }
            None => shared.push(SharedVariable {
                size,
                starts_as_zero,
                is_output,
            }),
        }
        Ok(self.region_after(self.job.slots.len()) + self.program.shared.len() - 1)
    }

    pub fn local_size(&mut self, entry: Id) -> Result<[u32; 3]> {
        let mut size = [1; 3];
        for encoded in self.index.module.globals() {
            let built_in = |id| self.index.decoration(id, None, Decoration::BuiltIn);
            match encoded.decode() {
                Instruction::ExecutionMode {
                    entry_point,
                    mode: ExecutionMode::LocalSize,
                    parameters: &[x, y, z],
                } if entry_point == entry => size = [x, y, z],
                Instruction::ExecutionModeId {
                    entry_point,
                    mode: ExecutionMode::LocalSizeId,
                    parameters: &[x, y, z],
                } if entry_point == entry => {
                    size = [
                        self.number(Id(x))?,
                        self.number(Id(y))?,
                        self.number(Id(z))?,
                    ];
                }
                // This outweighs the execution mode, which stands before it.
                Instruction::ConstantComposite {
                    result,
                    constituents: &[x, y, z],
                    ..
                }
                | Instruction::SpecConstantComposite {
                    result,
                    constituents: &[x, y, z],
                    ..
                } if built_in(result) == Some(BuiltIn::WorkgroupSize as u32) => {
                    size = [self.number(x)?, self.number(y)?, self.number(z)?];
                }
                _ => {}
            }
        }
        Ok(size)
    }

    pub fn entry_function(&self) -> Result<Id> {
        let mut entries = self.index.module.every_global(Op::EntryPoint);
        let found = entries.find_map(|instruction| match instruction {
            Instruction::EntryPoint {
                entry_point, name, ..
            } if name == self.job.entry.as_str() => Some(entry_point),
            _ => None,
        });
        found.ok_or_else(|| Unsupported::NoEntryPoint(self.job.entry.clone()))
    }
}
