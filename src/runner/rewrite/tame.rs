//! Takes out of a module what would make two right runs differ, and sets its constants.

use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};

use super::editor::with_operands;
use crate::spirv::{Index, Instruction, Module, encode};

/// A copy in which `replace` may give other words for any instruction. It may take new ids from `bound`.
fn rewritten(module: &Module, mut replace: impl FnMut(&Instruction, &mut u32) -> Option<Vec<u32>>) -> Module {
    let (mut words, mut bound) = (module.header().to_vec(), module.bound());
    for at in module.instructions() {
        words.extend(replace(&at, &mut bound).unwrap_or_else(|| with_operands(&at, at.operands)));
    }
    words[3] = bound;
    Module::from_words(words).expect("whole instructions were copied")
}

/// Work group memory starts as zeroes. The device needs `shaderZeroInitializeWorkgroupMemory`.
pub fn with_zeroed_shared_memory(module: &Module) -> Module {
    let index = Index::new(module);
    rewritten(module, |at, bound| {
        let uninitialised = at.is(Op::Variable) && at.words_from(2) == [StorageClass::Workgroup as u32];
        let (_, ty) = index.pointee(at.word(1)).filter(|_| uninitialised)?;
        *bound += 1;
        let null = encode(Op::ConstantNull, &[ty.word(0), *bound - 1]);
        Some([null, with_operands(at, &[at.operands, &[*bound - 1]].concat())].concat())
    })
}

/// Each work group has one invocation. `gl_WorkGroupSize` keeps its value, since it sizes arrays.
pub fn with_one_invocation(module: &Module) -> Module {
    const SIZES: [u32; 2] = [ExecutionMode::LocalSize as u32, ExecutionMode::LocalSizeId as u32];
    let is_size = |at: &Instruction| {
        (at.is(Op::ExecutionMode) || at.is(Op::ExecutionModeId)) && SIZES.contains(&at.word(1))
    };
    let is_built_in = |at: &Instruction| {
        at.is(Op::Decorate) && at.words_from(1) == [Decoration::BuiltIn as u32, BuiltIn::WorkgroupSize as u32]
    };
    let mut single = rewritten(module, |at, _| (is_size(at) || is_built_in(at)).then(Vec::new));
    let mut functions: Vec<u32> =
        module.instructions().filter(|at| at.is(Op::EntryPoint)).map(|at| at.word(1)).collect();
    functions.dedup();
    let last = module.instructions().filter(|at| at.is(Op::EntryPoint)).last().map_or(0, |at| at.offset);
    for function in functions {
        single.insert(&encode(Op::ExecutionMode, &[function, SIZES[0], 1, 1, 1]), |at| at.offset > last);
    }
    single
}

/// The defaults of specialisation constants become `constants`, so that reflection sees what a driver will.
pub fn specialised(module: &Module, constants: &[(u32, Vec<u8>)]) -> Module {
    let index = Index::new(module);
    rewritten(module, |at, _| {
        let op = at
            .op()
            .filter(|op| matches!(op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse))?;
        let id = index.decoration(at.word(1), None, Decoration::SpecId)?;
        let mut bytes = constants.iter().find(|(given, _)| *given == id)?.1.clone();
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        let value: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        Some(match op {
            Op::SpecConstant => encode(op, &[&at.operands[..2], &value].concat()),
            _ if value == [0] => encode(Op::SpecConstantFalse, at.operands),
            _ => encode(Op::SpecConstantTrue, at.operands),
        })
    })
}
