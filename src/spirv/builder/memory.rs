//! Arrays in buffers, in work group memory and in private memory, and their loads and stores.

use rspirv::spirv::{Decoration, StorageClass};

use super::code::{Code, Once, Reach};
use super::error::Result;
use super::kernel::Builder;
use super::refusal::{Checked, Claim, Refusal, expect};
use super::types::{Kind, Type};
use super::values::{Operand, Value};
use crate::spirv::binary::Id;
use crate::spirv::ir::Instruction;

/// What a kernel may do with a storage buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    Read,
    Write,
    ReadWrite,
}

/// A buffer, a work group array or a private array. It belongs to the builder that made it.
#[derive(Clone, Copy, Debug)]
pub struct Array {
    builder: u64,
    variable: Id,
    pub(super) class: StorageClass,
    element: Type,
    /// `None` for a storage buffer, whose length is that of what is bound.
    length: Option<Value>,
    access: Access,
}

impl Array {
    pub fn element(self) -> Type {
        self.element
    }
}

impl Builder {
    /// A storage buffer at `(set, binding)` that holds any number of `element`, laid out as std430.
    #[track_caller]
    pub fn storage_buffer(
        &self,
        name: &str,
        slot: (u32, u32),
        element: Type,
        access: Access,
    ) -> Result<Array> {
        self.call("storage_buffer", |code| {
            code.buffer(name, slot, element, None, access)
        })
    }

    /// A uniform buffer at `(set, binding)` that holds `length` of `element`, laid out as std140: at a
    /// stride of at least 16 bytes.
    #[track_caller]
    pub fn uniform_array(
        &self,
        name: &str,
        slot: (u32, u32),
        element: Type,
        length: u32,
    ) -> Result<Array> {
        self.call("uniform_array", |code| {
            let length = code.array_length(length.into())?;
            code.buffer(name, slot, element, Some(length), Access::Read)
        })
    }

    /// An array that a work group shares; it starts undefined. `length` is a number, or a `u32` constant or
    /// specialisation constant.
    #[track_caller]
    pub fn workgroup_array(&self, element: Type, length: impl Into<Operand>) -> Result<Array> {
        let length = length.into();
        self.call("workgroup_array", |code| {
            expect("a scalar or a vector", element, element.lanes().is_some())?;
            code.unbound_array(StorageClass::Workgroup, element, length)
        })
    }

    /// An array for each invocation, which starts as zeros. `length` is as for a work group array.
    #[track_caller]
    pub fn private_array(&self, element: Type, length: impl Into<Operand>) -> Result<Array> {
        let length = length.into();
        self.call("private_array", |code| {
            code.unbound_array(StorageClass::Private, element, length)
        })
    }

    /// The number of elements, as a `u32`.
    #[track_caller]
    pub fn length(&self, array: Array) -> Result<Value> {
        self.call("length", |code| {
            code.check_reach(array.builder, array.variable, "array")?;
            match array.length {
                Some(length) => Ok(length),
                None => code.operation(Type::U32, |result_type, result| Instruction::ArrayLength {
                    result_type,
                    result,
                    structure: array.variable,
                    array_member: 0,
                }),
            }
        })
    }

    /// `array[index]`. The index is of any integer type.
    #[track_caller]
    pub fn load(&self, array: Array, index: impl Into<Operand>) -> Result<Value> {
        let index = index.into();
        self.call("load", |code| {
            let pointer = code.element(array, index, Access::Read)?;
            code.operation(array.element, |result_type, result| Instruction::Load {
                result_type,
                result,
                pointer,
                memory_access: None,
                parameters: &[],
            })
        })
    }

    /// `array[index] = value`.
    #[track_caller]
    pub fn store(
        &self,
        array: Array,
        index: impl Into<Operand>,
        value: impl Into<Operand>,
    ) -> Result<()> {
        let (index, value) = (index.into(), value.into());
        self.call("store", |code| {
            let pointer = code.element(array, index, Access::Write)?;
            let value = code.take(value, array.element)?;
            code.store(pointer, value.id);
            Ok(())
        })
    }
}

impl Code {
    /// Declares a block of these members, each a type's id and an offset. Returns the ids of the type and
    /// of the variable.
    pub fn block(&mut self, class: StorageClass, members: &[(Id, u32)]) -> (Id, Id) {
        let member_types: &Vec<Id> = &members.iter().map(|&(ty, _)| ty).collect();
        let block = self.editor.declare(|result| Instruction::TypeStruct {
            result,
            member_types,
        });
        self.editor.decorate(block, Decoration::Block, &[]);
        for (member, &(_, offset)) in (0..).zip(members) {
            self.editor
                .decorate_member(block, member, Decoration::Offset, &[offset]);
        }
        (block, self.variable(class, block, None))
    }

    pub fn bind(&mut self, variable: Id, (set, binding): (u32, u32)) -> Checked<()> {
        self.claim(Claim::Slot(set, binding), variable)?;
        self.editor
            .decorate(variable, Decoration::DescriptorSet, &[set]);
        self.editor
            .decorate(variable, Decoration::Binding, &[binding]);
        Ok(())
    }

    fn buffer(
        &mut self,
        name: &str,
        slot: (u32, u32),
        element: Type,
        length: Option<Value>,
        access: Access,
    ) -> Checked<Array> {
        let element_type = self.type_id(element)?;
        let (_, alignment) = element.layout().ok_or(Refusal::NotInBuffers(element))?;
        let (class, stride) = match length {
            None => (StorageClass::StorageBuffer, alignment),
            Some(_) => (StorageClass::Uniform, alignment.max(16)),
        };
        if length
            .and_then(|length| self.known(length))
            .is_some_and(|n| n * i128::from(stride) > i128::from(u32::MAX))
        {
            return Err(Refusal::BufferTooLarge);
        }
        let length_id = length.map(|length| length.id);
        let array = self.once(
            Once::StridedArray {
                element_type,
                length: length_id,
                stride,
            },
            |code| {
                let array = code.editor.declare(|result| match length_id {
                    Some(length) => Instruction::TypeArray {
                        result,
                        element_type,
                        length,
                    },
                    None => Instruction::TypeRuntimeArray {
                        result,
                        element_type,
                    },
                });
                code.editor
                    .decorate(array, Decoration::ArrayStride, &[stride]);
                Ok(array)
            },
        )?;
        let (block, variable) = self.block(class, &[(array, 0)]);
        self.name(block, Some(0), name)?;
        self.bind(variable, slot)?;
        let forbidden = match access {
            Access::Read if length.is_none() => Some(Decoration::NonWritable),
            Access::Write => Some(Decoration::NonReadable),
            _ => None,
        };
        if let Some(decoration) = forbidden {
            self.editor.decorate_member(block, 0, decoration, &[]);
        }
        Ok(Array {
            builder: self.identity,
            variable,
            class,
            element,
            length,
            access,
        })
    }

    fn array_length(&mut self, length: Operand) -> Checked<Value> {
        let length = self.take(length, Type::U32)?;
        match self.reach(length.id) {
            Reach::Constant(0) | Reach::Specialized(0) => Err(Refusal::EmptyArray),
            Reach::Constant(_) | Reach::Specialized(_) => Ok(length),
            _ => Err(Refusal::VariableLength),
        }
    }

    fn unbound_array(
        &mut self,
        class: StorageClass,
        element: Type,
        length: Operand,
    ) -> Checked<Array> {
        let element_type = self.type_id(element)?;
        let length = self.array_length(length)?;
        let ty = self.editor.intern(|result| Instruction::TypeArray {
            result,
            element_type,
            length: length.id,
        });
        let zeros = (class == StorageClass::Private).then(|| self.editor.null(ty));
        let variable = self.variable(class, ty, zeros);
        Ok(Array {
            builder: self.identity,
            variable,
            class,
            element,
            length: Some(length),
            access: Access::ReadWrite,
        })
    }

    /// A pointer to one element, for reading or for writing.
    pub fn element(&mut self, array: Array, index: Operand, purpose: Access) -> Checked<Id> {
        self.check_reach(array.builder, array.variable, "array")?;
        match (array.access, purpose) {
            (Access::Read, Access::Write) => return Err(Refusal::ReadOnly),
            (Access::Write, Access::Read) => return Err(Refusal::WriteOnly),
            _ => {}
        }
        let ty = index.ty().unwrap_or(Type::U32);
        expect(
            "an integer index",
            ty,
            ty.is_integer() && ty.lanes() == Some(1),
        )?;
        let mut index = self.take(index, ty)?;
        let length = array.length.and_then(|length| self.known(length));
        match (self.known(index), length) {
            (Some(index @ ..0), _) => return Err(Refusal::NegativeIndex(index)),
            (Some(index), Some(length)) if index >= length => {
                return Err(Refusal::IndexOutOfRange { index, length });
            }
            _ => {}
        }
        // SPIR-V reads every index as signed.
        if ty.kind == Kind::Unsigned && ty.bits < 32 {
            index = self.cast(index, Type::U32)?;
        }
        let inner = self.type_id(array.element)?;
        let pointer_type = self.editor.pointer_type(array.class, inner);
        let indexes = &match array.class {
            StorageClass::StorageBuffer | StorageClass::Uniform => {
                vec![self.editor.uint(0), index.id]
            }
            _ => vec![index.id],
        };
        let pointer = self.define(pointer_type, |result_type, result| {
            Instruction::AccessChain {
                result_type,
                result,
                base: array.variable,
                indexes,
            }
        });
        if matches!(
            array.class,
            StorageClass::Workgroup | StorageClass::StorageBuffer
        ) && array.access != Access::Read
        {
            self.deferred.shared_pointers.insert(pointer);
        }
        Ok(pointer)
    }
}
