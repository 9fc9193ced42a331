//! Lowers variables, access chains, loads and stores.

use std::rc::Rc;

use rspirv::spirv::{Decoration, StorageClass};

use super::lowering::{Address, Lowering, Place, Pointer, Result, Value};
use super::memory_model::{Coherence, Scope};
use super::steps::{Access, Action, Array, Indexing, Name, Register};
use super::synchronisation::MemoryOperands;
use super::types::{Form, Type};
use crate::devices::simulator::address::{self, REGION_STRIDE};
use crate::devices::simulator::number::{IntegerOp, signed};
use crate::spirv::binary::Id;
use crate::spirv::ir::Instruction;

impl Lowering<'_> {
    pub fn target_of(&self, pointer: Id) -> Result<Rc<Type>> {
        self.ty(self.expect(self.index.pointee(pointer))?.1)
    }

    pub fn pointer(&mut self, id: Id) -> Result<Pointer> {
        self.named.insert(id);
        if let Value::Pointer(pointer) = self.value(id)? {
            return Ok(pointer);
        }
        let place = Place::Memory(Address {
            base: self.scalar(id)?,
            ..Address::default()
        });
        Ok(Pointer {
            target: self.target_of(id)?,
            name: self.name(self.index.name(id, None)),
            place,
        })
    }

    /// A variable in registers, which is unset unless it has an initialiser.
    pub fn local_variable(&mut self, id: Id, initialiser: Option<Id>) -> Result<Pointer> {
        let (target, first) = (self.target_of(id)?, self.program.registers);
        let registers = self.registers(self.count(&target)?);
        let pointer = Pointer {
            target,
            name: self.name(self.index.name(id, None)),
            place: Place::Local {
                first,
                dynamic: None,
            },
        };
        match initialiser {
            Some(value) => self
                .scalars(value)
                .and_then(|value| self.store(&pointer, &value))?,
            None => (registers.iter()).for_each(|&one| self.emit(Action::Forget, &[], &[one])),
        }
        Ok(pointer)
    }

    /// From what a pointer points at to the next element.
    fn pointer_stride(&self, pointer: Id) -> Result<u32> {
        let (class, target) = self.expect(self.index.pointee(pointer))?;
        let is_laid_out = class != StorageClass::Workgroup || self.has_shared_blocks;
        let declared = (self.index.type_of(pointer))
            .and_then(|ty| self.index.decoration(ty, None, Decoration::ArrayStride));
        Ok(declared
            .filter(|_| is_laid_out)
            .unwrap_or(self.ty(target)?.size))
    }

    /// In elements.
    pub fn pointer_difference(&mut self, ty: Id, [to, from]: [Id; 2]) -> Result<Vec<Register>> {
        let (stride, addresses) = (
            self.pointer_stride(to)?,
            [self.scalar(to)?, self.scalar(from)?],
        );
        let bytes = self.integer(IntegerOp::Sub, 64, addresses);
        let elements = self.with_constant(IntegerOp::SDiv, 64, bytes, stride.into());
        Ok(vec![self.resize(
            elements,
            64,
            self.primitive(ty)?.bits(),
            true,
        )])
    }

    pub fn access_chain(
        &mut self,
        base: Id,
        element: Option<Id>,
        indexes: &[Id],
    ) -> Result<Pointer> {
        let mut pointer = self.pointer(base)?;
        if let Some(element) = element {
            let stride = self.pointer_stride(base)?;
            self.step_by(&mut pointer, element, stride.into(), None)?;
        }
        for &index in indexes {
            let ty = pointer.target.clone();
            match ty.sequence() {
                Some((inner, length)) => {
                    self.enter_element(&mut pointer, index, inner, length)?;
                    pointer.target = inner.clone();
                }
                None => self
                    .number(index)
                    .and_then(|member| self.enter_member(&mut pointer, member))?,
            }
        }
        Ok(pointer)
    }

    fn enter_member(&mut self, pointer: &mut Pointer, member: u32) -> Result {
        let ty = pointer.target.clone();
        let (inner, before) = self.expect(ty.part(member))?;
        match &mut pointer.place {
            Place::Local { first, .. } => *first += before,
            Place::Memory(address) => {
                let (offset, strides) = self.member_layout(&ty, member)?;
                address.offset = address.offset.saturating_add(offset);
                address.strides = strides;
                address.is_descriptor = false;
                address.is_coherent |= self.is_coherent(ty.id, Some(member));
            }
        }
        let (outer, own) = (
            self.program.name(pointer.name),
            self.index.name(ty.id, Some(member)),
        );
        if !own.is_empty() {
            let dot = if outer.is_empty() { "" } else { "." };
            pointer.name = self.name(format!("{outer}{dot}{own}"));
        }
        pointer.target = inner;
        Ok(())
    }

    fn enter_element(
        &mut self,
        pointer: &mut Pointer,
        index: Id,
        inner: &Type,
        mut length: Option<u32>,
    ) -> Result {
        let stride = match &mut pointer.place {
            Place::Local { .. } => inner.count.into(),
            Place::Memory(address) if address.is_descriptor => {
                length = length.or(Some(address.descriptors));
                self.require_same_for_all(pointer.name, index)?;
                REGION_STRIDE
                    .saturating_mul(descriptors_in(inner))
                    .min(REGION_STRIDE << 20)
            }
            Place::Memory(address) => {
                let stride = self.stride(&pointer.target, address.strides)?;
                if let Form::Array(..) = pointer.target.form {
                    let (name, start) = (pointer.name, address.offset);
                    let array = address.array.get_or_insert(Array {
                        name,
                        start,
                        strides: [0; 3],
                    });
                    if array.name == name
                        && let Some(free) = array.strides.iter_mut().find(|stride| **stride == 0)
                    {
                        *free = stride.max(1);
                    }
                }
                stride.into()
            }
        };
        self.step_by(pointer, index, stride, length)
    }

    /// An index into an array of descriptors may differ between invocations only if it says so.
    fn require_same_for_all(&mut self, name: Name, index: Id) -> Result {
        let says_so = |id| self.index.is_decorated(id, None, Decoration::NonUniform);
        let may_differ = says_so(index) || self.result.is_some_and(says_so);
        let index = self.scalar(index)?;
        if !may_differ && self.constant_in(index).is_none() {
            self.emit(Action::SameForAll(name), &[index], &[]);
        }
        Ok(())
    }

    fn step_by(
        &mut self,
        pointer: &mut Pointer,
        index: Id,
        stride: u64,
        length: Option<u32>,
    ) -> Result {
        let (bits, index) = (self.primitive_of(index)?.bits(), self.scalar(index)?);
        let within = |&at: &i64| at >= 0 && at < length.map_or(i64::MAX, i64::from);
        let fixed = self
            .constant_in(index)
            .map(|at| signed(at, bits))
            .filter(within);
        let distance = fixed.and_then(|at| u32::try_from((at as u64).checked_mul(stride)?).ok());
        let is_own = match pointer.place {
            // The front end gives this name to its copy of a table.
            Place::Local { .. } => self.program.name(pointer.name) != "indexable",
            Place::Memory(address) => address.is_shared,
        };
        let is_scratch = is_own && length > Some(4);
        let action = Action::Index(Indexing {
            name: pointer.name,
            stride,
            length,
            bits,
            is_scratch,
        });
        match (&mut pointer.place, distance) {
            (Place::Local { .. }, _) if length.is_none() => return Err(self.malformed()),
            (Place::Local { first, .. }, Some(distance)) => *first += distance,
            (Place::Local { dynamic, .. }, None) => {
                let (base, reach) =
                    dynamic.unwrap_or_else(|| (self.constant(address::start(0)), 0));
                let further = length.unwrap_or(0).saturating_sub(1) * stride as u32;
                *dynamic = Some((self.make(action, &[base, index]), reach + further));
            }
            (Place::Memory(address), Some(distance)) => {
                address.offset = address.offset.saturating_add(distance);
            }
            (Place::Memory(address), None) => {
                address.base = self.make(action, &[address.base, index])
            }
        }
        Ok(())
    }

    pub fn access(
        &mut self,
        pointer: &Pointer,
        address: Address,
        coherence: Coherence,
    ) -> Result<Access> {
        self.program.has_incoherent_shared |=
            address.is_shared && (coherence.is_private || coherence.scope < Scope::Workgroup);
        Ok(Access {
            name: pointer.name,
            fields: self.fields(&pointer.target, address.offset, address.strides)?,
            array: address.array,
            coherence,
        })
    }

    /// What a variable's register holds now.
    fn current(&self, variable: Register) -> Register {
        self.known.get(&variable).copied().unwrap_or(variable)
    }

    pub fn load(&mut self, pointer: &Pointer) -> Result<Vec<Register>> {
        self.load_with(pointer, MemoryOperands::default())
    }

    pub fn store(&mut self, pointer: &Pointer, values: &[Register]) -> Result {
        self.store_with(pointer, values, MemoryOperands::default())
    }

    pub fn load_with(
        &mut self,
        pointer: &Pointer,
        operands: MemoryOperands,
    ) -> Result<Vec<Register>> {
        let count = self.count(&pointer.target)?;
        Ok(match pointer.place {
            Place::Local {
                first,
                dynamic: None,
            } => {
                let read = |variable: Register| {
                    if self.current(variable) == variable {
                        let value = self.make(Action::Read(pointer.name), &[variable]);
                        self.known.insert(variable, value);
                    }
                    self.current(variable)
                };
                (first..).take(count).map(read).collect()
            }
            Place::Local {
                first,
                dynamic: Some((offset, reach)),
            } => {
                self.make_room(count * reach as usize)?;
                let pick = |start: Register| {
                    let choices = (start..=start + reach).map(|variable| self.current(variable));
                    let inputs: Vec<_> = [offset].into_iter().chain(choices).collect();
                    self.make(Action::Pick(pointer.name), &inputs)
                };
                (first..).take(count).map(pick).collect()
            }
            // An image or a sampler is known by the address of its descriptor.
            Place::Memory(address) if is_opaque(&pointer.target) => vec![address.base; count],
            Place::Memory(address) => {
                let coherence = self.coherence(address.is_coherent, operands)?;
                let access = self.access(pointer, address, coherence)?;
                let outputs = self.registers(count);
                self.emit(Action::Load(access.into()), &[address.base], &outputs);
                outputs
            }
        })
    }

    pub fn store_with(
        &mut self,
        pointer: &Pointer,
        values: &[Register],
        operands: MemoryOperands,
    ) -> Result {
        self.expect((values.len() == pointer.target.count as usize).then_some(()))?;
        match pointer.place {
            Place::Local {
                first,
                dynamic: None,
            } => {
                for (variable, &value) in (first..).zip(values) {
                    self.emit(Action::Copy, &[value], &[variable]);
                    self.known.insert(variable, value);
                }
            }
            Place::Local {
                first,
                dynamic: Some((offset, reach)),
            } => {
                self.make_room(values.len() * reach as usize)?;
                for (start, &value) in (first..).zip(values) {
                    let choices = Vec::from_iter(start..=start + reach);
                    choices
                        .iter()
                        .for_each(|variable| _ = self.known.remove(variable));
                    self.emit(Action::Place, &[offset, value], &choices);
                }
            }
            Place::Memory(address) => {
                let coherence = self.coherence(address.is_coherent, operands)?;
                let access = self.access(pointer, address, coherence)?;
                self.emit(
                    Action::Store(access.into()),
                    &[&[address.base], values].concat(),
                    &[],
                );
            }
        }
        Ok(())
    }

    pub fn array_length(&mut self, structure: Id, member: u32) -> Result<Vec<Register>> {
        let mut pointer = self.pointer(structure)?;
        self.enter_member(&mut pointer, member)?;
        let Place::Memory(address) = pointer.place else {
            return Err(self.malformed());
        };
        let (stride, start) = (
            self.stride(&pointer.target, address.strides)?,
            self.address_in(address),
        );
        Ok(vec![
            self.make(Action::ArrayLength(stride.max(1)), &[start]),
        ])
    }

    /// The variable that an image came from.
    pub fn origin(&self, mut id: Id) -> Option<&Pointer> {
        loop {
            let from = match self.index.get(id) {
                Some(Instruction::Load { pointer, .. }) => pointer,
                Some(Instruction::Image { sampled_image, .. }) => sampled_image,
                Some(Instruction::SampledImage { image, .. }) => image,
                Some(Instruction::CopyObject { operand, .. }) => operand,
                _ => break,
            };
            if !self.index.is_defined_before(from, id) {
                break;
            }
            id = from;
        }
        match self.values.get(id.index()) {
            Some(Some(Value::Pointer(pointer))) => Some(pointer),
            _ => None,
        }
    }
}

fn is_opaque(ty: &Type) -> bool {
    matches!(
        ty.form,
        Form::Image(_) | Form::Sampler | Form::SampledImage(_)
    )
}

fn descriptors_in(ty: &Type) -> u64 {
    match &ty.form {
        Form::Array(inner, length) => {
            descriptors_in(inner).saturating_mul(length.unwrap_or(1).into())
        }
        _ => 1,
    }
}
