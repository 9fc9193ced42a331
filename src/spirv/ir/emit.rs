//! Short ways to write the instructions that passes need most.

use rspirv::spirv::{Decoration, StorageClass};

use super::editor::Editor;
use super::instruction_set::{BinaryOp, Instruction, UnaryOp};
use crate::spirv::binary::Id;

impl Editor {
    pub fn bool_type(&mut self) -> Id {
        self.intern(|result| Instruction::TypeBool { result })
    }

    pub fn int_type(&mut self, width: u32, signed: bool) -> Id {
        self.intern(|result| Instruction::TypeInt {
            result,
            width,
            signedness: signed.into(),
        })
    }

    pub fn uint_type(&mut self) -> Id {
        self.int_type(32, false)
    }

    pub fn float_type(&mut self, width: u32) -> Id {
        self.intern(|result| Instruction::TypeFloat {
            result,
            width,
            encoding: None,
        })
    }

    /// The scalar itself for a count of 1.
    pub fn vector_type(&mut self, component_type: Id, component_count: u32) -> Id {
        if component_count == 1 {
            return component_type;
        }
        self.intern(|result| Instruction::TypeVector {
            result,
            component_type,
            component_count,
        })
    }

    pub fn pointer_type(&mut self, storage_class: StorageClass, pointee: Id) -> Id {
        self.intern(|result| Instruction::TypePointer {
            result,
            storage_class,
            pointee,
        })
    }

    /// A constant of a scalar type of numbers that is `width` bits wide.
    pub fn number(&mut self, result_type: Id, width: u32, bits: u64) -> Id {
        let words = [bits as u32, (bits >> 32) as u32];
        let value = if width > 32 { &words[..] } else { &words[..1] };
        self.intern(|result| Instruction::Constant {
            result_type,
            result,
            value,
        })
    }

    pub fn uint(&mut self, value: u32) -> Id {
        let ty = self.uint_type();
        self.number(ty, 32, value.into())
    }

    pub fn boolean(&mut self, value: bool) -> Id {
        let result_type = self.bool_type();
        if value {
            self.intern(|result| Instruction::ConstantTrue {
                result_type,
                result,
            })
        } else {
            self.intern(|result| Instruction::ConstantFalse {
                result_type,
                result,
            })
        }
    }

    /// The constant that has `component` `count` times.
    pub fn repeated(&mut self, result_type: Id, component: Id, count: u32) -> Id {
        let constituents = &vec![component; count as usize];
        self.intern(|result| Instruction::ConstantComposite {
            result_type,
            result,
            constituents,
        })
    }

    pub fn null(&mut self, result_type: Id) -> Id {
        self.intern(|result| Instruction::ConstantNull {
            result_type,
            result,
        })
    }

    pub fn global_variable(
        &mut self,
        storage_class: StorageClass,
        ty: Id,
        initializer: Option<Id>,
    ) -> Id {
        let result_type = self.pointer_type(storage_class, ty);
        self.declare(|result| Instruction::Variable {
            result_type,
            result,
            storage_class,
            initializer,
        })
    }

    pub fn decorate(&mut self, target: Id, decoration: Decoration, parameters: &[u32]) {
        self.add(Instruction::Decorate {
            target,
            decoration,
            parameters,
        });
    }

    pub fn decorate_member(
        &mut self,
        structure_type: Id,
        member: u32,
        decoration: Decoration,
        parameters: &[u32],
    ) {
        self.add(Instruction::MemberDecorate {
            structure_type,
            member,
            decoration,
            parameters,
        });
    }

    pub fn unary(&mut self, op: UnaryOp, result_type: Id, operand: Id) -> Id {
        self.define(|result| Instruction::Unary {
            op,
            result_type,
            result,
            operand,
        })
    }

    pub fn binary(&mut self, op: BinaryOp, result_type: Id, left: Id, right: Id) -> Id {
        self.define(|result| Instruction::Binary {
            op,
            result_type,
            result,
            left,
            right,
        })
    }

    pub fn select(&mut self, result_type: Id, condition: Id, if_true: Id, if_false: Id) -> Id {
        self.define(|result| Instruction::Select {
            result_type,
            result,
            condition,
            if_true,
            if_false,
        })
    }

    pub fn extract(&mut self, result_type: Id, composite: Id, index: u32) -> Id {
        let indexes = &[index];
        self.define(|result| Instruction::CompositeExtract {
            result_type,
            result,
            composite,
            indexes,
        })
    }

    /// Each component of a vector of this component type and count, up to the 16 that SPIR-V allows; or a scalar itself.
    pub fn components(&mut self, value: Id, (component_type, count): (Id, u32)) -> Vec<Id> {
        match count {
            1 => vec![value],
            _ => (0..count.min(16))
                .map(|index| self.extract(component_type, value, index))
                .collect(),
        }
    }

    pub fn store(&mut self, pointer: Id, object: Id) {
        self.emit(Instruction::Store {
            pointer,
            object,
            memory_access: None,
            parameters: &[],
        });
    }
}
