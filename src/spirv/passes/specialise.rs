//! Sets the defaults of specialisation constants, so that reflection sees what a driver will.

use rspirv::spirv::Decoration;

use crate::spirv::binary::{Id, Module};
use crate::spirv::ir::{Index, Instruction};

/// `constants` holds constant ids, each with its value's little-endian bytes.
pub fn specialise(module: &Module, constants: &[(u32, Vec<u8>)]) -> Module {
    let index = Index::new(module);
    let as_words = |(id, bytes): &(u32, Vec<u8>)| {
        let word = |chunk: &[u8]| {
            chunk
                .iter()
                .rfold(0, |word, &byte| word << 8 | u32::from(byte))
        };
        (*id, bytes.chunks(4).map(word).collect())
    };
    let values: Vec<(u32, Vec<u32>)> = constants.iter().map(as_words).collect();
    let value_of = |constant: Id| {
        let id = index.decoration(constant, None, Decoration::SpecId)?;
        values
            .iter()
            .find(|(given, _)| *given == id)
            .map(|(_, words)| words.as_slice())
    };
    module.with_replaced(|encoded| match encoded.decode() {
        Instruction::SpecConstant {
            result_type,
            result,
            ..
        } => Some(Instruction::SpecConstant {
            result_type,
            result,
            value: value_of(result)?,
        }),
        Instruction::SpecConstantTrue {
            result_type,
            result,
        }
        | Instruction::SpecConstantFalse {
            result_type,
            result,
        } => Some(match value_of(result)? {
            [0] => Instruction::SpecConstantFalse {
                result_type,
                result,
            },
            _ => Instruction::SpecConstantTrue {
                result_type,
                result,
            },
        }),
        _ => None,
    })
}
