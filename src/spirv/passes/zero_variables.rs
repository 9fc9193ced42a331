//! Gives unset variables a first value, so that two right runs do not differ by what they happen to hold.

use rspirv::spirv::{Op, StorageClass};

use crate::spirv::binary::{Id, Module};
use crate::spirv::ir::{Editor, Index, Instruction};

/// Variables of these classes that have no first value start as zeroes. For work group memory the device
/// needs `shaderZeroInitializeWorkgroupMemory`. With function variables go the values that an optimiser
/// has left undefined in their place.
pub fn zero_variables(module: &Module, classes: &[StorageClass]) -> Module {
    let index = Index::new(module);
    let has_zero = |ty: Id| {
        use Op::*;
        let ty = index.without_arrays(ty);
        [
            TypeBool, TypeInt, TypeFloat, TypeVector, TypeMatrix, TypeStruct,
        ]
        .into_iter()
        .any(|op| index.is(ty, op))
    };
    let mut in_function = false;
    module.rewritten(|editor, encoded| {
        in_function |= encoded.is(Op::Function);
        // A global variable's first value must stand in front of it.
        let zero = |editor: &mut Editor, result_type: Id| {
            if in_function {
                editor.null(result_type)
            } else {
                editor.define(|result| Instruction::ConstantNull {
                    result_type,
                    result,
                })
            }
        };
        let replacement = match encoded.decode() {
            Instruction::Variable {
                result_type,
                result,
                storage_class,
                initializer: None,
            } if classes.contains(&storage_class)
                && let Some((_, ty)) = index.pointee(result).filter(|&(_, ty)| has_zero(ty)) =>
            {
                Instruction::Variable {
                    result_type,
                    result,
                    storage_class,
                    initializer: Some(zero(editor, ty)),
                }
            }
            Instruction::Undef {
                result_type,
                result,
            } if classes.contains(&StorageClass::Function) && has_zero(result_type) => {
                if in_function {
                    Instruction::CopyObject {
                        result_type,
                        result,
                        operand: zero(editor, result_type),
                    }
                } else {
                    Instruction::ConstantNull {
                        result_type,
                        result,
                    }
                }
            }
            unchanged => unchanged,
        };
        editor.emit(replacement);
    })
}
