//! The values that a kernel is given: built-ins, push constants, uniforms and specialisation constants.
//! All are in reach everywhere, wherever they are asked for.

use rspirv::spirv::{self, Decoration, StorageClass};

use super::code::{Code, Once, Reach};
use super::error::Result;
use super::kernel::Builder;
use super::refusal::{Checked, Claim, MOST_MEMBERS, Refusal, expect};
use super::types::{Kind, Type};
use super::values::{Operand, Value};
use crate::spirv::binary::Id;
use crate::spirv::ir::Instruction;

/// Where an invocation stands. The first four are `u32x3`, the others `u32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BuiltIn {
    GlobalInvocationId,
    LocalInvocationId,
    WorkgroupId,
    NumWorkgroups,
    LocalInvocationIndex,
    SubgroupSize,
    SubgroupId,
    NumSubgroups,
    SubgroupLocalInvocationId,
}

impl Builder {
    #[track_caller]
    pub fn built_in(&self, built_in: BuiltIn) -> Result<Value> {
        use spirv::BuiltIn as Spirv;
        let (decoration, lanes, of_subgroup) = match built_in {
            BuiltIn::GlobalInvocationId => (Spirv::GlobalInvocationId, 3, false),
            BuiltIn::LocalInvocationId => (Spirv::LocalInvocationId, 3, false),
            BuiltIn::WorkgroupId => (Spirv::WorkgroupId, 3, false),
            BuiltIn::NumWorkgroups => (Spirv::NumWorkgroups, 3, false),
            BuiltIn::LocalInvocationIndex => (Spirv::LocalInvocationIndex, 1, false),
            BuiltIn::SubgroupSize => (Spirv::SubgroupSize, 1, true),
            BuiltIn::SubgroupId => (Spirv::SubgroupId, 1, true),
            BuiltIn::NumSubgroups => (Spirv::NumSubgroups, 1, true),
            BuiltIn::SubgroupLocalInvocationId => (Spirv::SubgroupLocalInvocationId, 1, true),
        };
        self.call("built_in", |code| {
            if of_subgroup {
                code.needs_subgroups(&format!("{built_in:?}"))?;
            }
            code.built_in(decoration, Type::U32.vector(lanes))
        })
    }

    /// Declares the push constants, each aligned as in std430, and gives their values in order.
    #[track_caller]
    pub fn push_constants(&self, members: &[(&str, Type)]) -> Result<Vec<Value>> {
        self.call("push_constants", |code| {
            let (variable, values) = code.members(StorageClass::PushConstant, members)?;
            code.claim(Claim::PushConstants, variable)?;
            Ok(values)
        })
    }

    /// Declares a uniform buffer at `(set, binding)`, laid out as std140, and gives its members in order.
    #[track_caller]
    pub fn uniform_buffer(
        &self,
        name: &str,
        slot: (u32, u32),
        members: &[(&str, Type)],
    ) -> Result<Vec<Value>> {
        self.call("uniform_buffer", |code| {
            let (variable, values) = code.members(StorageClass::Uniform, members)?;
            code.name(variable, None, name)?;
            code.bind(variable, slot)?;
            Ok(values)
        })
    }

    /// A scalar that the pipeline may set through the constant id `id`.
    #[track_caller]
    pub fn spec_constant(
        &self,
        name: &str,
        id: u32,
        ty: Type,
        default: impl Into<Operand>,
    ) -> Result<Value> {
        let default = default.into();
        self.call("spec_constant", |code| {
            code.spec_constant(name, id, ty, default)
        })
    }

    /// Lets the constant id `id` set the work group's size along `axis` (0 to 2), and gives that size.
    #[track_caller]
    pub fn local_size_constant(&self, axis: usize, id: u32) -> Result<Value> {
        self.call("local_size_constant", |code| {
            let letter = ["x", "y", "z"].get(axis).ok_or(Refusal::NoAxis(axis))?;
            let default = code.local_size[axis].into();
            let size =
                code.spec_constant(&format!("local_size_{letter}"), id, Type::U32, default)?;
            code.claim(Claim::Axis(axis), size.id)?;
            Ok(size)
        })
    }
}

impl Code {
    pub fn built_in(&mut self, built_in: spirv::BuiltIn, ty: Type) -> Checked<Value> {
        let id = self.once(Once::BuiltIn(built_in), |code| {
            let type_id = code.type_id(ty)?;
            let variable = code.variable(StorageClass::Input, type_id, None);
            code.editor
                .decorate(variable, Decoration::BuiltIn, &[built_in as u32]);
            Ok(code.load_first(type_id, variable))
        })?;
        Ok(self.value(id, ty))
    }

    /// Declares a block of scalars and vectors. Returns its variable, and each member's value.
    fn members(
        &mut self,
        class: StorageClass,
        members: &[(&str, Type)],
    ) -> Checked<(Id, Vec<Value>)> {
        if !(1..=MOST_MEMBERS).contains(&members.len()) {
            return Err(Refusal::MemberCount(members.len()));
        }
        let (mut placed, mut end) = (Vec::new(), 0u32);
        for &(_, ty) in members {
            let (size, alignment) = ty.layout().ok_or(Refusal::NotInBuffers(ty))?;
            let offset = end.next_multiple_of(alignment);
            placed.push((self.type_id(ty)?, offset));
            end = offset + size;
        }
        let (block, variable) = self.block(class, &placed);
        let mut values = Vec::new();
        for (member, (&(name, ty), (type_id, _))) in (0..).zip(members.iter().zip(placed)) {
            self.name(block, Some(member), name)?;
            let pointer_type = self.editor.pointer_type(class, type_id);
            let indexes = &[self.editor.uint(member)];
            let pointer = self.define_first(pointer_type, |result_type, result| {
                Instruction::AccessChain {
                    result_type,
                    result,
                    base: variable,
                    indexes,
                }
            });
            let id = self.load_first(type_id, pointer);
            values.push(self.value(id, ty));
        }
        Ok((variable, values))
    }

    fn spec_constant(&mut self, name: &str, id: u32, ty: Type, default: Operand) -> Checked<Value> {
        expect("a scalar", ty, ty.lanes() == Some(1))?;
        let result_type = self.type_id(ty)?;
        let bits = default.bits_as(ty)?;
        let words = [bits as u32, (bits >> 32) as u32];
        let constant = self.editor.declare(|result| match (ty.kind, bits) {
            (Kind::Bool, 0) => Instruction::SpecConstantFalse {
                result_type,
                result,
            },
            (Kind::Bool, _) => Instruction::SpecConstantTrue {
                result_type,
                result,
            },
            _ => Instruction::SpecConstant {
                result_type,
                result,
                value: &words[..ty.bits.div_ceil(32) as usize],
            },
        });
        self.set_reach(constant, Reach::Specialized(bits));
        self.claim(Claim::SpecId(id), constant)?;
        self.name(constant, None, name)?;
        self.editor.decorate(constant, Decoration::SpecId, &[id]);
        Ok(self.value(constant, ty))
    }
}
