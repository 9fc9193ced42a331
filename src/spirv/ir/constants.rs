//! Works out scalar constants, with specialisation constants at their defaults: array lengths depend on them.

use std::collections::HashMap;

use super::definitions::Definitions;
use super::instruction_set::Instruction;
use super::integers::Integer;
use crate::spirv::binary::{Id, Module};

/// Gives every scalar constant whose operands are known. A float is given as its bits.
pub fn evaluate(module: &Module, definitions: &Definitions) -> HashMap<Id, Integer> {
    let mut known = HashMap::new();
    for encoded in module
        .globals()
        .filter(|encoded| encoded.op().is_some_and(|op| op.is_constant()))
    {
        let (Some(id), Some(ty)) = (encoded.result(), encoded.result_type()) else {
            continue;
        };
        let width = definitions.width(ty).unwrap_or(1);
        if let Some(bits) = bits_of(encoded.decode(), width, definitions, &known) {
            known.insert(id, Integer::new(bits, width));
        }
    }
    known
}

fn bits_of(
    instruction: Instruction,
    width: u32,
    definitions: &Definitions,
    known: &HashMap<Id, Integer>,
) -> Option<u64> {
    use Instruction::*;
    let get = |id: Id| known.get(&id).copied();
    let mut buffer = Vec::new();
    Some(
        match instruction.embedded(&mut buffer).unwrap_or(instruction) {
            ConstantTrue { .. } | SpecConstantTrue { .. } => 1,
            ConstantFalse { .. } | SpecConstantFalse { .. } | ConstantNull { .. } => 0,
            Constant { value, .. } | SpecConstant { value, .. } => match *value {
                [word] => word.into(),
                [low, high] => u64::from(high) << 32 | u64::from(low),
                _ => return None,
            },
            CompositeExtract {
                composite, indexes, ..
            } => {
                let step = |id: Id, &index: &u32| match definitions.get(id)? {
                    ConstantComposite { constituents, .. }
                    | SpecConstantComposite { constituents, .. } => {
                        constituents.get(index as usize).copied()
                    }
                    _ => None,
                };
                get(indexes.iter().try_fold(composite, step)?)?.unsigned()
            }
            Select {
                condition,
                if_true,
                if_false,
                ..
            } => get(if get(condition)?.unsigned() != 0 {
                if_true
            } else {
                if_false
            })?
            .unsigned(),
            Unary { op, operand, .. } => get(operand)?.unary(op, width)?.unsigned(),
            Binary {
                op, left, right, ..
            } => get(left)?.binary(op, get(right)?)?.unsigned(),
            _ => return None,
        },
    )
}
