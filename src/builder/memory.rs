//! Arrays in buffers, in work group memory and in private memory, and their loads and stores.

use rspirv::spirv::{Decoration, MemoryAccess, Op, StorageClass};

use super::code::{Claim, Code, Reach, Section};
use super::types::Kind;
use super::{Builder, Checked, Operand, Result, Type, Value};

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
    variable: u32,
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
        self.call("storage_buffer", |code| code.buffer(name, slot, element, None, access))
    }

    /// A uniform buffer at `(set, binding)` that holds `length` of `element`, laid out as std140: at a
    /// stride of at least 16 bytes.
    #[track_caller]
    pub fn uniform_array(&self, name: &str, slot: (u32, u32), element: Type, length: u32) -> Result<Array> {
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
            element.must_be(element.lanes().is_some(), "a scalar or a vector")?;
            code.unbound_array(StorageClass::Workgroup, element, length)
        })
    }

    /// An array for each invocation, which starts as zeros. `length` is as for a work group array.
    #[track_caller]
    pub fn private_array(&self, element: Type, length: impl Into<Operand>) -> Result<Array> {
        let length = length.into();
        self.call("private_array", |code| code.unbound_array(StorageClass::Private, element, length))
    }

    /// The number of elements, as a `u32`.
    #[track_caller]
    pub fn length(&self, array: Array) -> Result<Value> {
        self.call("length", |code| {
            code.check_reach(array.builder, array.variable, "array")?;
            array.length.map_or_else(|| code.operation(Op::ArrayLength, Type::U32, &[array.variable, 0]), Ok)
        })
    }

    /// `array[index]`. The index is of any integer type.
    #[track_caller]
    pub fn load(&self, array: Array, index: impl Into<Operand>) -> Result<Value> {
        let index = index.into();
        self.call("load", |code| {
            let pointer = code.element(array, index, Access::Read)?;
            let value = code.operation(Op::Load, array.element, &[pointer])?;
            code.order_last_access(array);
            Ok(value)
        })
    }

    /// `array[index] = value`.
    #[track_caller]
    pub fn store(&self, array: Array, index: impl Into<Operand>, value: impl Into<Operand>) -> Result<()> {
        let (index, value) = (index.into(), value.into());
        self.call("store", |code| {
            let pointer = code.element(array, index, Access::Write)?;
            let value = code.take(value, array.element)?;
            code.push(Section::Body, Op::Store, &[pointer, value.id]);
            code.order_last_access(array);
            Ok(())
        })
    }
}

impl Code {
    /// Declares a block of these members, each a type's id and an offset. Returns the ids of the type and
    /// of the variable.
    pub fn block(&mut self, class: StorageClass, members: &[(u32, u32)]) -> Checked<(u32, u32)> {
        let types: Vec<u32> = members.iter().map(|&(ty, _)| ty).collect();
        let block = self.new_type(Op::TypeStruct, &types);
        self.decorate(block, Decoration::Block, &[]);
        for (member, &(_, offset)) in (0..).zip(members) {
            self.push(
                Section::Decorations,
                Op::MemberDecorate,
                &[block, member, Decoration::Offset as u32, offset],
            );
        }
        Ok((block, self.variable(class, block, None)?))
    }

    pub fn bind(&mut self, variable: u32, (set, binding): (u32, u32)) -> Checked<()> {
        self.claim(Claim::Slot(set, binding), variable)?;
        self.decorate(variable, Decoration::DescriptorSet, &[set]);
        self.decorate(variable, Decoration::Binding, &[binding]);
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
        let (inner, (_, alignment)) = (self.type_id(element)?, element.layout()?);
        let (class, op, operands, stride) = match length {
            None => (StorageClass::StorageBuffer, Op::TypeRuntimeArray, vec![inner], alignment),
            Some(length) => (StorageClass::Uniform, Op::TypeArray, vec![inner, length.id], alignment.max(16)),
        };
        if length
            .and_then(|length| self.known(length))
            .is_some_and(|n| n * i128::from(stride) > i128::from(u32::MAX))
        {
            return Err("the buffer is larger than 4 GiB".into());
        }
        // The stride keeps this type apart from that of a private array, which must have none.
        let array = self.once(&[&[op as u32], &operands[..], &[stride]].concat(), |code| {
            let array = code.new_type(op, &operands);
            code.decorate(array, Decoration::ArrayStride, &[stride]);
            Ok(array)
        })?;
        let (block, variable) = self.block(class, &[(array, 0)])?;
        self.name(block, Some(0), name)?;
        self.bind(variable, slot)?;
        let forbidden = match access {
            Access::Read if length.is_none() => Some(Decoration::NonWritable),
            Access::Write => Some(Decoration::NonReadable),
            _ => None,
        };
        if let Some(decoration) = forbidden {
            self.push(Section::Decorations, Op::MemberDecorate, &[block, 0, decoration as u32]);
        }
        Ok(Array { builder: self.identity, variable, class, element, length, access })
    }

    fn array_length(&mut self, length: Operand) -> Checked<Value> {
        let length = self.take(length, Type::U32)?;
        match self.ids[length.id as usize] {
            Reach::Constant(0) | Reach::Specialized(0) => Err("an array's length is at least 1".into()),
            Reach::Constant(_) | Reach::Specialized(_) => Ok(length),
            _ => Err("an array's length is a constant or a specialisation constant".into()),
        }
    }

    fn unbound_array(&mut self, class: StorageClass, element: Type, length: Operand) -> Checked<Array> {
        let (inner, length) = (self.type_id(element)?, self.array_length(length)?);
        let ty = self.shared_type(Op::TypeArray, &[inner, length.id])?;
        let zeros = (class == StorageClass::Private).then(|| {
            let key = [Op::ConstantNull as u32, ty];
            self.once(&key, |code| Ok(code.result(Section::Globals, Op::ConstantNull, ty, &[])))
        });
        let variable = self.variable(class, ty, zeros.transpose()?)?;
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
    pub fn element(&mut self, array: Array, index: Operand, purpose: Access) -> Checked<u32> {
        self.check_reach(array.builder, array.variable, "array")?;
        match (array.access, purpose) {
            (Access::Read, Access::Write) => return Err("the buffer is read-only".into()),
            (Access::Write, Access::Read) => return Err("the buffer is write-only".into()),
            _ => {}
        }
        let ty = index.ty().unwrap_or(Type::U32);
        ty.must_be(ty.is_integer() && ty.lanes() == Some(1), "an integer index")?;
        let mut index = self.take(index, ty)?;
        let length = array.length.and_then(|length| self.known(length));
        match (self.known(index), length) {
            (Some(at @ ..0), _) => return Err(format!("the index {at} is negative")),
            (Some(at), Some(length)) if at >= length => {
                return Err(format!("the index {at} is outside an array of {length}"));
            }
            _ => {}
        }
        // SPIR-V reads every index as signed.
        if ty.kind == Kind::Unsigned && ty.bits < 32 {
            index = self.cast(index, Type::U32)?;
        }
        let inner = self.type_id(array.element)?;
        let pointer = self.pointer_type(array.class, inner)?;
        let chain = match array.class {
            StorageClass::StorageBuffer | StorageClass::Uniform => {
                vec![array.variable, self.word(0)?, index.id]
            }
            _ => vec![array.variable, index.id],
        };
        Ok(self.result(Section::Body, Op::AccessChain, pointer, &chain))
    }

    /// Under the Vulkan memory model, barriers order only the accesses that ask for it.
    pub fn order_last_access(&mut self, array: Array) {
        let shared = matches!(array.class, StorageClass::Workgroup | StorageClass::StorageBuffer);
        if let Some(last) = self.sections[Section::Body as usize].last_mut()
            && shared
            && array.access != Access::Read
        {
            last.under_vulkan_model =
                Some([&last.operands[..], &[MemoryAccess::NON_PRIVATE_POINTER.bits()]].concat());
        }
    }
}
