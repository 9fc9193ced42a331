//! Answers questions about a module's ids: what defines them, their types, names, decorations and values.

use std::collections::HashMap;

use rspirv::spirv::{Decoration, FPEncoding, GlslStd450Op, Op, StorageClass};

use super::annotations::Annotations;
use super::constants;
use super::definitions::Definitions;
use super::instruction_set::Instruction;
use super::integers::Integer;
use crate::manifest::ElementType;
use crate::spirv::binary::{self, Encoded, Id, Module, Operand};

/// A descriptor set and a binding in it.
pub type Slot = (u32, u32);

/// The module need not be valid, so each answer may be `None`.
pub struct Index<'a> {
    pub module: &'a Module,
    definitions: Definitions<'a>,
    annotations: Annotations<'a>,
    constants: HashMap<Id, Integer>,
}

impl<'a> Index<'a> {
    pub fn new(module: &'a Module) -> Self {
        let definitions = Definitions::of(module);
        let constants = constants::evaluate(module, &definitions);
        Self {
            module,
            definitions,
            annotations: Annotations::of(module),
            constants,
        }
    }

    pub fn definition(&self, id: Id) -> Option<Encoded<'a>> {
        self.definitions.encoded(id)
    }

    /// The decoded definition of `id`.
    pub fn get(&self, id: Id) -> Option<Instruction<'a>> {
        self.definitions.get(id)
    }

    /// Whether an `op` defines `id`.
    pub fn is(&self, id: Id, op: Op) -> bool {
        self.definition(id)
            .is_some_and(|definition| definition.is(op))
    }

    /// A walk that only ever steps to an earlier id cannot go round in a circle.
    pub fn is_defined_before(&self, earlier: Id, later: Id) -> bool {
        self.definition(earlier)
            .zip(self.definition(later))
            .is_some_and(|(a, b)| a.offset < b.offset)
    }

    pub fn type_of(&self, value: Id) -> Option<Id> {
        self.definitions.type_of(value)
    }

    /// The storage class and the pointed-to type of a pointer value.
    pub fn pointee(&self, pointer: Id) -> Option<(StorageClass, Id)> {
        match self.get(self.type_of(pointer)?)? {
            Instruction::TypePointer {
                storage_class,
                pointee,
                ..
            } => Some((storage_class, pointee)),
            _ => None,
        }
    }

    /// The variable or the parameter that a pointer leads into.
    pub fn root_of(&self, mut pointer: Id) -> Id {
        while let Some(
            Instruction::AccessChain { base, .. }
            | Instruction::InBoundsAccessChain { base, .. }
            | Instruction::CopyObject { operand: base, .. },
        ) = self.get(pointer)
            && self.is_defined_before(base, pointer)
        {
            pointer = base;
        }
        pointer
    }

    /// The type of an array's elements, a matrix's columns or a vector's components.
    pub fn inner_type(&self, ty: Id) -> Option<Id> {
        let inner = match self.get(ty)? {
            Instruction::TypeArray { element_type, .. }
            | Instruction::TypeRuntimeArray { element_type, .. } => element_type,
            Instruction::TypeMatrix { column_type, .. } => column_type,
            Instruction::TypeVector { component_type, .. } => component_type,
            _ => return None,
        };
        self.is_defined_before(inner, ty).then_some(inner)
    }

    pub fn without_arrays(&self, mut ty: Id) -> Id {
        while let Some(inner) = self
            .inner_type(ty)
            .filter(|_| self.is(ty, Op::TypeArray) || self.is(ty, Op::TypeRuntimeArray))
        {
            ty = inner;
        }
        ty
    }

    /// A vector's component type and count; any other type counts as one component.
    pub fn components(&self, ty: Id) -> (Id, u32) {
        match self.get(ty) {
            Some(Instruction::TypeVector {
                component_type,
                component_count,
                ..
            }) => (component_type, component_count),
            _ => (ty, 1),
        }
    }

    /// The type of a scalar, or of a vector's components.
    pub fn element_type(&self, ty: Id) -> ElementType {
        use ElementType::*;
        match self.get(self.components(ty).0) {
            Some(Instruction::TypeBool { .. }) => Bool,
            Some(Instruction::TypeInt {
                width, signedness, ..
            }) => match (width, signedness != 0) {
                (8, false) => Uint8,
                (16, false) => Uint16,
                (32, false) => Uint32,
                (64, false) => Uint64,
                (8, true) => Int8,
                (16, true) => Int16,
                (32, true) => Int32,
                (64, true) => Int64,
                _ => Opaque,
            },
            Some(Instruction::TypeFloat {
                width, encoding, ..
            }) => match (width, encoding) {
                (16, None) => Float16,
                (32, None) => Float32,
                (64, None) => Float64,
                (_, Some(FPEncoding::BFloat16KHR)) => Bfloat16,
                (_, Some(FPEncoding::Float8E4M3EXT)) => Float8E4M3,
                (_, Some(FPEncoding::Float8E5M2EXT)) => Float8E5M2,
                _ => Opaque,
            },
            Some(Instruction::TypePointer { .. }) => Pointer,
            Some(Instruction::TypeStruct { .. }) => Struct,
            _ => Opaque,
        }
    }

    /// Whether a switch on `selector` has literals of two words.
    pub fn is_wide(&self, selector: Id) -> bool {
        self.type_of(selector)
            .and_then(|ty| self.definitions.width(ty))
            == Some(64)
    }

    /// Calls `visit` with each operand of an instruction of any kind.
    pub fn each_operand(&self, encoded: Encoded<'a>, visit: impl FnMut(Operand<'a>)) {
        let wide_switch = encoded.is(Op::Switch)
            && matches!(encoded.decode(), Instruction::Switch { selector, .. } if self.is_wide(selector));
        // An instruction that is cut short is the validator's to report.
        let _ = binary::walk(encoded, wide_switch, visit);
    }

    /// Calls `visit` with each id that the instruction refers to, its result's type included.
    pub fn each_reference(&self, encoded: Encoded<'a>, mut visit: impl FnMut(Id)) {
        self.each_operand(encoded, |operand| {
            if let Operand::ResultType(id) | Operand::Id(_, id) = operand {
                visit(id);
            }
        });
    }

    /// The function and the operands of a call into GLSL.std.450.
    pub fn glsl_call(&self, instruction: Instruction<'a>) -> Option<(GlslStd450Op, &'a [Id])> {
        let Instruction::ExtInst {
            set,
            instruction,
            operands,
            ..
        } = instruction
        else {
            return None;
        };
        match self.get(set)? {
            Instruction::ExtInstImport { name, .. } if name == "GLSL.std.450" => {
                Some((GlslStd450Op::from_u32(instruction)?, operands))
            }
            _ => None,
        }
    }

    /// The text of an `OpString`.
    pub fn string(&self, id: Id) -> Option<String> {
        match self.get(id)? {
            Instruction::String { string, .. } => Some(string.to_string()),
            _ => None,
        }
    }

    /// The debug name of an id or of one of its members, or "".
    pub fn name(&self, id: Id, member: Option<u32>) -> String {
        self.annotations
            .name((id, member))
            .map(|name| name.to_string())
            .unwrap_or_default()
    }

    #[cfg(feature = "compiler")]
    pub fn name_text(&self, id: Id) -> Option<binary::Text<'a>> {
        self.annotations.name((id, None))
    }

    pub fn is_decorated(&self, id: Id, member: Option<u32>, decoration: Decoration) -> bool {
        self.annotations
            .decoration((id, member), decoration)
            .is_some()
    }

    /// Whether a variable has a decoration, or every member of its block has it.
    pub fn is_wholly_decorated(&self, variable: Id, decoration: Decoration) -> bool {
        let all_members_are = |(_, ty)| {
            let block = self.without_arrays(ty);
            let has_it = |member| self.is_decorated(block, Some(member), decoration);
            matches!(self.get(block), Some(Instruction::TypeStruct { member_types, .. })
                if !member_types.is_empty() && (0..member_types.len() as u32).all(has_it))
        };
        self.is_decorated(variable, None, decoration)
            || self.pointee(variable).is_some_and(all_members_are)
    }

    /// The parameter of a decoration that has one.
    pub fn decoration(&self, id: Id, member: Option<u32>, decoration: Decoration) -> Option<u32> {
        self.annotations
            .decoration((id, member), decoration)?
            .first()
            .copied()
    }

    /// Where a variable is bound.
    pub fn slot(&self, variable: Id) -> Option<Slot> {
        let set = self
            .decoration(variable, None, Decoration::DescriptorSet)
            .unwrap_or(0);
        Some((set, self.decoration(variable, None, Decoration::Binding)?))
    }

    /// The bits of a scalar constant, with specialisation constants at their defaults.
    pub fn constant(&self, id: Id) -> Option<u64> {
        self.constants.get(&id).map(|constant| constant.unsigned())
    }

    pub fn signed_constant(&self, id: Id) -> Option<i64> {
        self.constants.get(&id).map(|constant| constant.signed())
    }

    /// The value of an `OpConstant`, which no specialisation can change.
    pub fn fixed_constant(&self, id: Id) -> Option<u64> {
        self.constant(id).filter(|_| self.is(id, Op::Constant))
    }
}
